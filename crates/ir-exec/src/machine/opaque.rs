//! Instructions that the IR does not model.

use ir_core::{Modes, OpaqueDecl, OpaqueOperand, Traits};

use super::Machine;
use crate::inputs::seed::Role;
use crate::{Stop, Word};

impl Machine<'_, '_> {
    pub(super) fn opaque(&mut self, decl: &OpaqueDecl) -> Result<(), Stop> {
        let (shader, inst, effects) = (self.shader, self.inst, decl.effects);
        let (name, set) = (shader.name(decl.mnemonic), shader.name(decl.set));
        if set.starts_with("NonSemantic.") || name.ends_with("InvocationInterlockEXT") {
            // Invocations never overlap in time here, so an interlock has nothing to order.
            return Ok(());
        }
        let is_numeric = |value: ir_core::Value| shader.ty(value).is_numeric();
        let is_function = effects.has(Traits::CAN_REORDER)
            && (effects.reads | effects.writes) == Modes::NONE
            && is_numeric(inst.value())
            && shader.srcs(inst).all(is_numeric);
        if !is_function {
            return Err(self.unsupported());
        }
        // Any function of the sources will do, since both sides of a comparison get the same one.
        let literals = decl.operands.iter().take_while(|&&operand| operand != OpaqueOperand::Note);
        let literals: Vec<_> =
            literals.filter(|operand| matches!(operand, OpaqueOperand::Word(_))).collect();
        let (seed, scalar) = (self.device.world.seed, self.scalar_of(inst));
        self.set_each(|machine, lane, at| {
            // A float result is smooth in the float sources, so that rounding does not hide a change.
            let (mut mixed, mut sum) = (seed.bits((set, decl.number, &literals, at)), 0.0);
            for src in shader.srcs(inst) {
                let own = machine.scalar_of(src);
                for word in machine.get(lane, src) {
                    let Some(bits) = word.bits() else { return Word::UNDEFINED };
                    let is_smooth = own.is_float() && scalar.is_float();
                    mixed = seed.bits((mixed, if is_smooth { 0 } else { bits }));
                    sum += seed.unit(mixed)
                        + if is_smooth {
                            (1.0 + seed.unit(mixed)) * own.float_value(bits)
                        } else {
                            0.0
                        };
                }
            }
            if scalar.is_float() {
                Word::from_float(scalar, sum)
            } else {
                seed.value(mixed, scalar, Role::Plain)
            }
        })
    }
}
