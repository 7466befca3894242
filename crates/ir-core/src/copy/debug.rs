//! Copying debug information. It follows code within a shader and through a sweep. Another shader
//! has other scopes and variables, so only source positions go there.

use super::Copier;
use crate::{DebugOperand, Described, Op, Shader, Value};

impl Copier<'_> {
    /// Copies the records of the instructions that have been copied. That waits for the end of the
    /// code, since a record may name a value that has since moved behind it.
    pub(super) fn copy_records(&mut self, dest: &mut Shader) {
        for (original, copy) in std::mem::take(&mut self.described_insts) {
            let records: Vec<_> = self.source(dest).debug_records(original).cloned().collect();
            for mut record in records {
                for described in &mut record.values {
                    let value = self.source(dest).described_value(*described);
                    let copy = value.and_then(|value| self.weak_lookup(dest, value));
                    *described = copy.map_or(Described::GONE, |copy| dest.describe(copy));
                }
                record.loc = self.import_loc(dest, record.loc);
                dest.add_debug_record(copy, record);
            }
        }
    }

    /// Copies every node of `from`, so that each keeps its handle.
    pub(super) fn copy_nodes(&mut self, from: &Shader, dest: &mut Shader) {
        for node in from.debug_nodes() {
            let mut decl = from[node].clone();
            decl.set = self.name(dest, decl.set);
            for operand in &mut decl.operands {
                match *operand {
                    DebugOperand::Text(text) => {
                        *operand = DebugOperand::Text(self.name(dest, text))
                    }
                    DebugOperand::Global(value) => {
                        let value = from.debug_global(value);
                        let copy = value.and_then(|value| self.weak_lookup(dest, value));
                        *operand = copy.map_or(DebugOperand::Gone, DebugOperand::Global);
                    }
                    _ => {}
                }
            }
            dest.add_debug_node(decl);
        }
    }

    /// What stands for `original`. Debug information brings nothing along for its own sake, but
    /// what costs no code.
    fn weak_lookup(&mut self, dest: &mut Shader, original: Value) -> Option<Value> {
        let is_at_hand = self.from.is_none_or(|from| {
            let is_reference = matches!(
                from.op(original),
                Op::TypeRef | Op::FunctionRef(_) | Op::StringRef(_)
            );
            self.values[original].is_some() || from.is_constant(original) || is_reference
        });
        is_at_hand.then(|| self.lookup(dest, original))
    }
}
