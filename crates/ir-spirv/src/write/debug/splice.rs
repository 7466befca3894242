//! Turns remarks into instructions, between those of the functions.

use ir_core::{DebugEvent, DebugNode, DebugOperand, DebugRecord, Loc, Type};
use spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op as Spv};

use super::{Remark, Subject};
use crate::write::Writer;
use crate::write::words::{Id, Operands, Section};

/// The functions with their debug instructions, as far as they have been copied.
#[derive(Default)]
struct Spliced {
    section: Section,
    /// The scope and the call that the last `DebugScope` of this block gave.
    scope: Option<(DebugNode, Option<DebugNode>)>,
    /// The operands of its last `DebugLine`.
    line: Option<(DebugNode, [u32; 4])>,
}

impl Writer<'_> {
    pub(super) fn splice_remarks(&mut self) {
        let code = std::mem::take(&mut self.sections.functions);
        let mut out = Spliced::default();
        let mut copied = 0;
        // A location is written only once some code has it.
        let mut next_loc = None;
        let remarks = std::mem::take(&mut self.debug.remarks);
        for (position, remark) in remarks.into_iter().chain([(code.len(), Remark::Block)]) {
            if position > copied {
                if let Some(loc) = next_loc.take() {
                    self.move_to(&mut out, loc);
                }
                out.section.append_part(&code, copied..position);
                copied = position;
            }
            match remark {
                Remark::Block => {
                    out.scope = None;
                    out.line = None;
                    next_loc = None;
                }
                Remark::Function(function) => {
                    let node = self.shader[function].debug;
                    if let Some(node) = node.and_then(|node| self.node_id(node)) {
                        let operands = [node, self.function_id(function)];
                        self.debug_op(&mut out, DebugOp::DebugFunctionDefinition, &operands);
                    }
                }
                Remark::Loc(loc) => next_loc = Some(loc),
                Remark::Record(record, subjects) => self.record(&mut out, &record, &subjects),
            }
        }
        self.sections.functions = out.section;
    }

    fn debug_op(&mut self, out: &mut Spliced, op: DebugOp, operands: &[Id]) {
        let set = self.debug_set();
        self.non_semantic_op(out, set, op as u32, operands);
    }

    fn non_semantic_op(&mut self, out: &mut Spliced, set: Id, number: u32, operands: &[Id]) {
        let head = [self.ty(Type::VOID), self.ids.next(), set, number];
        out.section.push_parts(Spv::ExtInst as u32, &head, operands);
    }

    /// Writes the scope and the line of `loc`, where those are known and have changed.
    fn move_to(&mut self, out: &mut Spliced, loc: Loc) {
        let place = self.shader.debug_place(loc);
        if let Some(scope) = place.scope
            && out.scope != Some((scope, place.inlined_at))
            && let Some(id) = self.node_id(scope)
        {
            let call = place.inlined_at.and_then(|call| self.node_id(call));
            let operands: Operands = [id].into_iter().chain(call).collect();
            self.debug_op(out, DebugOp::DebugScope, &operands);
            out.scope = Some((scope, place.inlined_at));
        }
        if let Some((source, position)) = place.source.zip(self.shader.position(loc))
            && let Some(id) = self.node_id(source)
        {
            let numbers = [
                position.line,
                place.end_line,
                position.column,
                place.end_column,
            ];
            if out.line != Some((source, numbers)) {
                let numbers_ids = numbers.map(|number| self.debug_number(number));
                let operands: Operands = [id].into_iter().chain(numbers_ids).collect();
                self.debug_op(out, DebugOp::DebugLine, &operands);
                out.line = Some((source, numbers));
            }
        }
    }

    fn subject_id(&mut self, subject: Subject) -> Option<Id> {
        match subject {
            Subject::Id(id) => Some(id),
            Subject::Global(value) | Subject::Behind(value) => self.debug_value(value),
            Subject::Gone => None,
        }
    }

    fn record(&mut self, out: &mut Spliced, record: &DebugRecord, subjects: &[Subject]) {
        if record.event == DebugEvent::Note {
            return self.note(out, record, subjects);
        }
        let Some(variable) = self.node_id(record.node) else {
            return;
        };
        let (op, value) = match (record.event, self.subject_id(subjects[0])) {
            (DebugEvent::Declare, None) => return,
            (DebugEvent::Declare, Some(pointer)) => (DebugOp::DebugDeclare, pointer),
            (_, Some(value)) => (DebugOp::DebugValue, value),
            // An undefined value is how SPIR-V says "optimised out".
            (_, None) => (
                DebugOp::DebugValue,
                self.constant(Spv::Undef, Type::U32, &[]),
            ),
        };
        let expression = match subjects[0] {
            Subject::Behind(_) => Some(self.deref_expression()),
            _ => record.expression.and_then(|node| self.node_id(node)),
        };
        let expression = expression.unwrap_or_else(|| self.empty_expression());
        let mut operands = Operands::from_slice(&[variable, value, expression]);
        operands.extend(record.path.iter().map(|&index| self.debug_number(index)));
        // A value that several paths meet in belongs to no line, and must not take the last one.
        if self.shader.position(record.loc).is_none() && out.line.take().is_some() {
            self.debug_op(out, DebugOp::DebugNoLine, &[]);
        }
        self.move_to(out, record.loc);
        self.debug_op(out, op, &operands);
    }

    /// Writes an instruction of another set, unless something that it describes is gone.
    fn note(&mut self, out: &mut Spliced, record: &DebugRecord, subjects: &[Subject]) {
        let decl = &self.shader[record.node];
        let mut subjects = subjects.iter();
        let operands = decl.operands.iter().map(|&operand| match operand {
            DebugOperand::Src => self.subject_id(*subjects.next()?),
            _ => self.debug_operand(operand),
        });
        if let Some(operands) = operands.collect::<Option<Operands>>() {
            let set = self.set_of(decl);
            self.move_to(out, record.loc);
            self.non_semantic_op(out, set, decl.kind.number(), &operands);
        }
    }
}
