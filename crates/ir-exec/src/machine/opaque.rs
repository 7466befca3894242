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
            let words = shader.srcs(inst).flat_map(|src| machine.get(lane, src));
            let mut words = words.map(|word| word.bits());
            let mixed = words.try_fold(0, |mixed, bits| Some(seed.bits((mixed, bits?))));
            mixed.map_or(Word::UNDEFINED, |mixed: u64| {
                seed.value((set, decl.number, &literals, at, mixed), scalar, Role::Plain)
            })
        })
    }
}
