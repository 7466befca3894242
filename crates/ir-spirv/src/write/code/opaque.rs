//! Instructions that are carried through without being understood.

use ir_core::{Name, OpaqueDecl, OpaqueOperand, Shader, Traits, TypeKind, Value};
use spirv::Op as Spv;

use super::Outcome::{self, Done, New};
use crate::grammar;
use crate::write::words::{Operands, text};
use crate::write::{Writer, module};

impl Writer<'_> {
    pub(super) fn opaque(&mut self, value: Value, decl: &OpaqueDecl) -> Outcome {
        let shader = self.shader;
        let extended = decl.set != Name::NONE;
        let opcode = if extended {
            Spv::ExtInst as u32
        } else {
            decl.number
        };
        let Some(layout) = grammar::layout(opcode) else {
            return self.unwritable(value);
        };
        let mut operands = Operands::new();
        operands.extend(layout.has_type.then(|| self.ty(shader.ty(value))));
        let result = layout.has_result.then(|| self.ids.next());
        operands.extend(result);
        if extended {
            operands.extend([self.import(shader.name(decl.set)), decl.number]);
        }

        let mut srcs = shader.srcs(value);
        let mut encode = |writer: &mut Self, run: &[OpaqueOperand], words: &mut Operands| {
            for &operand in run {
                match operand {
                    OpaqueOperand::Word(word) => words.push(word),
                    OpaqueOperand::Text(name) => words.extend(text(shader.name(name))),
                    _ => words.extend(srcs.next().map(|src| writer.value(src))),
                }
            }
        };
        // The instruction's own operands come first. Each `Note` starts a decoration of its result.
        let mut runs = decl
            .operands
            .split(|&operand| operand == OpaqueOperand::Note);
        encode(self, runs.next().unwrap_or_default(), &mut operands);
        for note in runs {
            let mut words: Operands = result.into_iter().collect();
            encode(self, note, &mut words);
            let op = match note.get(1) {
                Some(OpaqueOperand::Src) => Spv::DecorateId,
                Some(OpaqueOperand::Text(_)) => Spv::DecorateString,
                _ => Spv::Decorate,
            };
            self.sections.decorations.push(op, &words);
        }

        if self.at_module_level {
            self.sections.push_declaration(opcode, &operands);
        } else if decl.effects.has(Traits::NO_RETURN) {
            self.exit(opcode, &operands);
        } else if opcode == Spv::UntypedVariableKHR as u32 {
            if !is_untyped_local(shader, value) {
                return self.unwritable(value);
            }
            self.untyped_local(&operands);
        } else {
            self.code().push_raw(opcode, &operands);
        }
        result.map_or(Done, New)
    }

    /// The declaration moves to the top of the function. The initialiser stays here, as inlining
    /// may have put it in a loop.
    fn untyped_local(&mut self, operands: &[u32]) {
        if let [ty, variable, class, data_type, initialiser] = *operands {
            self.locals
                .push(Spv::UntypedVariableKHR, &[ty, variable, class, data_type]);
            self.code().push(Spv::Store, &[variable, initialiser]);
        } else {
            self.locals.push(Spv::UntypedVariableKHR, operands);
        }
    }
}

/// Whether an `OpUntypedVariableKHR` has the shape that it needs to be declared and then stored to.
fn is_untyped_local(shader: &Shader, variable: Value) -> bool {
    let TypeKind::Opaque(ty) = shader.kind(shader.ty(variable)) else {
        return false;
    };
    let data_type = shader.srcs(variable).next();
    module::opcode(shader, ty) == Some(Spv::TypeUntypedPointerKHR as u32)
        && data_type.is_none_or(|data_type| shader.is_global(data_type))
}
