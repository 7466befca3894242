//! Stand-ins for instructions whose real meaning the executor does not know.
//!
//! Where a result depends on the sources alone, any function of them will do, since both sides of a
//! comparison get the same one.

use std::hash::Hash;

use ir_core::intrinsics::WriteMask;
use ir_core::{Modes, OpaqueDecl, OpaqueOperand, Scalar, Traits, Value};

use crate::inputs::seed::Role;
use crate::machine::Machine;
use crate::{Stop, Word};

impl Machine<'_, '_> {
    pub(super) fn made_up(&mut self, decl: &OpaqueDecl) -> Result<(), Stop> {
        let shader = self.shader;
        let inst = self.inst;
        let effects = decl.effects;
        let name = shader.name(decl.mnemonic);
        let set = shader.name(decl.set);
        if let Some(action) = name.strip_prefix("RayQuery") {
            return self.ray_query(action);
        }
        let is_numeric = |value: Value| shader.ty(value).is_numeric();
        let is_function = effects.has(Traits::CAN_REORDER)
            && (effects.reads | effects.writes) == Modes::NONE
            && is_numeric(inst.value())
            && shader.srcs(inst).all(is_numeric);
        // A backend may have replaced it by what it really does.
        if !is_function || self.device.world.has_model {
            return Err(self.unsupported());
        }
        // The instruction's number and its literal operands say which function it is.
        let operands = decl
            .operands
            .iter()
            .take_while(|&&operand| operand != OpaqueOperand::Note);
        let literals: Vec<_> = operands
            .filter(|operand| matches!(operand, OpaqueOperand::Word(_)))
            .collect();
        self.set_each(|machine, lane, component| {
            let number = machine.digest(lane, (set, decl.number, &literals, component), 0);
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
            // The query variable keeps a digest of the ray, which is all sources but the variable.
            "InitializeKHR" => self.for_each_lane(|machine, lane| {
                let ray = machine.digest(lane, action, 1);
                machine.words = vec![ray.map(f64::to_bits).into()];
                machine.store(lane, query, WriteMask::ALL)
            }),
            "ProceedKHR" => self.set_all(false.into()),
            "TerminateKHR" => Ok(()),
            _ if action.starts_with("Get") && self.shader.ty(self.inst).is_numeric() => self
                .for_each_lane(|machine, lane| {
                    machine.load(lane, query, None)?;
                    let ray = machine.words.first().and_then(|ray| ray.float(Scalar::F64));
                    for component in 0..machine.program.plans[machine.inst].cells {
                        let word =
                            ray.and_then(|ray| machine.ray_answer(lane, action, component, ray));
                        machine.set(lane, component, word.unwrap_or(Word::UNDEFINED));
                    }
                    Ok(())
                }),
            _ => Err(self.unsupported()),
        }
    }

    /// One component of what the query `action` finds along the ray that has this digest.
    fn ray_answer(&self, lane: u32, action: &str, component: u32, ray: f64) -> Option<Word> {
        let question = self.digest(lane, (action, component), 1)?;
        Some(match action {
            // About half of all rays hit.
            "GetIntersectionTypeKHR" => (libm::sin(ray) > 0.0).into(),
            _ => self.arbitrary(0.5 + 0.4 * libm::sin(ray + question)),
        })
    }

    /// A number that depends on `key` and on the sources from `first` on, if they are defined. It is
    /// smooth in the floats, so that a change to one stands out from rounding.
    fn digest(&self, lane: u32, key: impl Hash, first: usize) -> Option<f64> {
        let seed = self.device.world.seed;
        let mut mixed = seed.bits(key);
        let mut sum = 0.0;
        for src in self.shader.srcs(self.inst).skip(first) {
            let scalar = self.scalar_of(src);
            for word in self.get(lane, src) {
                let bits = word.bits()?;
                // A float is a term of the sum. An integer changes the weights.
                if scalar.is_float() {
                    mixed = seed.bits((mixed, 0u64));
                    sum += (1.0 + seed.unit(mixed)) * scalar.float_value(bits);
                } else {
                    mixed = seed.bits((mixed, bits));
                    sum += 1.0 + seed.unit(mixed);
                }
            }
        }
        Some(sum + seed.unit(mixed))
    }

    /// A scalar of the result's type that depends on `number`.
    fn arbitrary(&self, number: f64) -> Word {
        // An integer result ignores changes much smaller than one part in this many.
        const RESOLUTION: f64 = 64.0;
        let scalar = self.scalar_of(self.inst);
        if scalar.is_float() {
            return Word::from_float(scalar, number);
        }
        let key = (number * RESOLUTION) as i64;
        self.device.world.seed.value(key, scalar, Role::Plain)
    }
}
