//! Instructions that the IR does not model.
//!
//! Where a result depends on the sources alone, any function of them will do, since both sides of a
//! comparison get the same one.

use std::hash::Hash;

use ir_core::intrinsics::WriteMask;
use ir_core::{Modes, OpaqueDecl, OpaqueOperand, Scalar, Traits, Value};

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
        if let Some(action) = name.strip_prefix("RayQuery") {
            return self.ray_query(action);
        }
        let is_numeric = |value: Value| shader.ty(value).is_numeric();
        let is_function = effects.has(Traits::CAN_REORDER)
            && (effects.reads | effects.writes) == Modes::NONE
            && is_numeric(inst.value())
            && shader.srcs(inst).all(is_numeric);
        if !is_function {
            return Err(self.unsupported());
        }
        let literals = decl
            .operands
            .iter()
            .take_while(|&&operand| operand != OpaqueOperand::Note);
        let literals: Vec<_> = literals
            .filter(|it| matches!(it, OpaqueOperand::Word(_)))
            .collect();
        self.set_each(|machine, lane, at| {
            let number = machine.digest(lane, (set, decl.number, &literals, at), 0);
            number.map_or(Word::UNDEFINED, |number| machine.arbitrary(number))
        })
    }

    /// A ray query in a scene of opaque triangles, where whatever it finds is a function of the ray.
    fn ray_query(&mut self, action: &str) -> Result<(), Stop> {
        let query = self
            .shader
            .srcs(self.inst)
            .next()
            .ok_or_else(|| self.unsupported())?;
        let query = self.deref(query)?;
        match action {
            "InitializeKHR" => self.each(|machine, lane| {
                let ray = machine.digest(lane, action, 1);
                machine.words = vec![ray.map(f64::to_bits).into()];
                machine.store(lane, query, WriteMask::ALL)
            }),
            "ProceedKHR" => self.set_each(|_, _, _| false.into()),
            "TerminateKHR" => Ok(()),
            _ if action.starts_with("Get") && self.shader.ty(self.inst).is_numeric() => {
                self.each(|machine, lane| {
                    machine.load(lane, query, None)?;
                    let ray = machine.words.first().and_then(|ray| ray.float(Scalar::F64));
                    for at in 0..machine.program.plans[machine.inst].cells {
                        let number = ray.zip(machine.digest(lane, (action, at), 1));
                        let word = number.map_or(Word::UNDEFINED, |(ray, own)| match action {
                            "GetIntersectionTypeKHR" => (libm::sin(ray) > 0.0).into(),
                            _ => machine.arbitrary(0.5 + 0.4 * libm::sin(ray + own)),
                        });
                        machine.set(lane, at, word);
                    }
                    Ok(())
                })
            }
            _ => Err(self.unsupported()),
        }
    }

    /// A number that depends on `key` and on the sources from `first` on, if they are defined. It is
    /// smooth in the floats, so that a change to one stands out from rounding.
    fn digest(&self, lane: u32, key: impl Hash, first: usize) -> Option<f64> {
        let seed = self.device.world.seed;
        let (mut mixed, mut sum) = (seed.bits(key), 0.0);
        for src in self.shader.srcs(self.inst).skip(first) {
            let scalar = self.scalar_of(src);
            for word in self.get(lane, src) {
                let bits = word.bits()?;
                mixed = seed.bits((mixed, if scalar.is_float() { 0 } else { bits }));
                let factor = if scalar.is_float() {
                    scalar.float_value(bits)
                } else {
                    1.0
                };
                sum += (1.0 + seed.unit(mixed)) * factor;
            }
        }
        Some(sum + seed.unit(mixed))
    }

    /// A scalar of the result's type that depends on `number`.
    fn arbitrary(&self, number: f64) -> Word {
        match self.scalar_of(self.inst) {
            scalar if scalar.is_float() => Word::from_float(scalar, number),
            scalar => self
                .device
                .world
                .seed
                .value((number * 64.0) as i64, scalar, Role::Plain),
        }
    }
}
