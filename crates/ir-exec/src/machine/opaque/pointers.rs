//! Comparing pointers, and accesses through untyped ones. Either kind holds what a deref does.

use ir_core::intrinsics::{AtomicOp, WriteMask};
use ir_core::{Type, Value};

use super::Operation;
use crate::machine::Machine;
use crate::machine::compute::{NO_DESCRIPTOR, OUT_OF_BOUNDS};
use crate::machine::deref::Deref;
use crate::machine::memory::Atomic;
use crate::program::chain::Chain;
use crate::{Handled, Stop, Word};

impl Machine<'_, '_> {
    pub(super) fn pointer_op(&mut self, operation: &Operation<'_>) -> Result<Handled, Stop> {
        let shader = self.shader;
        if let Some(chain) = self.program.chain(self.inst) {
            self.set_each(|machine, lane, _| machine.follow(lane, &chain))?;
            return Ok(Handled::Yes);
        }
        let result = shader.ty(self.inst);
        match (operation.name, &operation.srcs[..]) {
            ("PtrEqual" | "PtrNotEqual", &[a, b]) => self.set_each(|machine, lane, _| {
                let is_wanted = |distance| (distance == 0) == (operation.name == "PtrEqual");
                machine
                    .distance(lane, a, b)
                    .map(|distance| u64::from(is_wanted(distance)))
                    .into()
            })?,
            ("PtrDiff", &[a, b]) => {
                let stride = self.program.pointer_stride(shader.ty(a)).max(1);
                self.set_each(|machine, lane, _| {
                    let distance = machine.distance(lane, a, b);
                    distance
                        .map(|bytes| (bytes / i64::from(stride)) as u64)
                        .into()
                })?;
            }
            ("BufferPointerEXT", &[descriptor]) => self.copy_value(descriptor, self.inst.value()),
            ("UntypedArrayLengthKHR", &[block_type, block]) => {
                self.array_length(block, shader.ty(block_type))?;
            }
            ("Load", &[pointer, ..]) => {
                let source = self.deref_as(pointer, result)?;
                self.load_result(source, |_, _| Ok(None))?;
            }
            ("Store", &[pointer, value, ..]) => {
                let target = self.deref_as(pointer, shader.ty(value))?;
                self.for_each_lane(|machine, lane| {
                    machine.store_value(lane, target, value, WriteMask::ALL)
                })?;
            }
            (name, &[pointer, ref rest @ ..]) => {
                let Some(atomic) = atomic(name, rest) else {
                    return Ok(Handled::No);
                };
                let target = self.deref_as(pointer, self.atomic_type(atomic))?;
                self.for_each_lane(|machine, lane| machine.deref_atomic(lane, target, atomic))?;
            }
            _ => return Ok(Handled::No),
        }
        Ok(Handled::Yes)
    }

    /// A pointer, typed or not, to a `pointee`.
    fn deref_as(&self, value: Value, pointee: Type) -> Result<Deref, Stop> {
        let mode = self.program.pointer_mode(self.shader.ty(value));
        let mode = mode.filter(|_| self.program.knows(pointee));
        Ok(Deref {
            value,
            mode: mode.ok_or_else(|| self.unsupported())?,
            pointee,
            cells: self.program.types.size(pointee).cells as usize,
        })
    }

    /// The bytes from `b` to `a`.
    fn distance(&self, lane: u32, a: Value, b: Value) -> Option<i64> {
        let [a, b] = [a, b].map(|pointer| self.word(lane, pointer, 0).bits());
        Some(a?.wrapping_sub(b?) as i64)
    }

    fn follow(&self, lane: u32, chain: &Chain) -> Word {
        let base = self.word(lane, chain.base, 0);
        let Some(mut pointer) = base.bits() else {
            return base;
        };
        for step in &chain.steps {
            let Some(index) = self.signed(lane, step.index, 0) else {
                return Word::UNDEFINED;
            };
            if step
                .bound
                .is_some_and(|bound| !(0..i64::from(bound)).contains(&index))
            {
                return if step.picks_descriptor {
                    NO_DESCRIPTOR
                } else {
                    OUT_OF_BOUNDS
                };
            }
            pointer = pointer.wrapping_add((index as u64).wrapping_mul(step.stride));
        }
        Word::new(pointer.wrapping_add(chain.offset))
    }
}

/// The atomic with this name. `operands` are those after its pointer.
fn atomic(name: &str, operands: &[Value]) -> Option<Atomic> {
    let op = match name.strip_prefix("Atomic")? {
        "Load" => AtomicOp::Load,
        "Store" => AtomicOp::Store,
        "Exchange" => AtomicOp::Exchange,
        "CompareExchange" => AtomicOp::CompareSwap,
        "IIncrement" => AtomicOp::Increment,
        "IDecrement" => AtomicOp::Decrement,
        "IAdd" => AtomicOp::Add,
        "ISub" => AtomicOp::Sub,
        "SMin" => AtomicOp::SMin,
        "UMin" => AtomicOp::UMin,
        "SMax" => AtomicOp::SMax,
        "UMax" => AtomicOp::UMax,
        "And" => AtomicOp::And,
        "Or" => AtomicOp::Or,
        "Xor" => AtomicOp::Xor,
        "FAddEXT" => AtomicOp::FAdd,
        "FMinEXT" => AtomicOp::FMin,
        "FMaxEXT" => AtomicOp::FMax,
        _ => return None,
    };
    Some(match *operands {
        [_scope, _order] => Atomic::new(op, None, None),
        [_scope, _order, data] => Atomic::new(op, Some(data), None),
        [_scope, _equal, _unequal, data, compare] => Atomic::new(op, Some(data), Some(compare)),
        _ => return None,
    })
}
