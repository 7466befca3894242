//! Reading and writing slots of URB entries.

use std::collections::BTreeMap;

use ir_backend::slot::SHADING_RATE;
use ir_builder::{Builder, Rewrite};
use ir_core::{IoAccess, IoSemantics, Scalar, Type, Value, Values};
use ir_passes::target::GatheredOutput;

use super::four_dwords;
use crate::hardware::{RATE_1X1, RATE_EXPONENTS};
use crate::intrinsics::*;
use crate::layout::SlotMap;

pub(super) const SLOT: Type = Type::vector(Scalar::U32, 4);

/// A place in an entry, from which a map's slots count.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub(super) handle: Value,
    pub(super) offset: Value,
}

impl Origin {
    /// The start of the invocation's own entry.
    pub(super) fn output(b: &mut Builder<'_>) -> Self {
        Self {
            handle: b.emit(Type::U32, LoadUrbOutputHandleIntel {}),
            offset: b.imm_u32(0),
        }
    }

    /// The start of an input vertex's entry.
    pub(super) fn input_vertex(b: &mut Builder<'_>, vertex: Value) -> Self {
        let handle = b.emit(Type::U32, LoadUrbInputHandleIndexedIntel { vertex });
        Self {
            handle,
            offset: b.imm_u32(0),
        }
    }

    pub(super) fn plus(self, b: &mut Builder<'_>, slots: Value) -> Self {
        let offset = if b.const_u32(self.offset) == Some(0) {
            slots
        } else {
            b.iadd(self.offset, slots)
        };
        Self { offset, ..self }
    }

    /// The dynamic and the constant part of a slot's number.
    fn split(self, b: &mut Builder<'_>, slot: u32) -> (Value, u32) {
        match b.const_u32(self.offset) {
            Some(known) => (b.imm_u32(0), slot.wrapping_add(known)),
            None => (self.offset, slot),
        }
    }

    /// Writes the dwords that are given, of one slot or two.
    pub(super) fn store(self, b: &mut Builder<'_>, slot: u32, slots: &[[Option<Value>; 4]]) {
        let given = slots
            .as_flattened()
            .iter()
            .enumerate()
            .filter(|it| it.1.is_some());
        let channels = b.imm_u32(given.map(|(at, _)| 1 << at).sum());
        let value = four_dwords(b, slots[0]);
        let upper = slots.get(1).map(|&upper| four_dwords(b, upper));
        let (handle, (offset, base)) = (self.handle, self.split(b, slot));
        b.effect(StoreUrbVec4Intel {
            value,
            handle,
            offset,
            channels,
            upper,
            base,
        });
    }

    /// Writes one dword, whose number may be dynamic.
    pub(super) fn store_dword(self, b: &mut Builder<'_>, dword: Value, scalar: Value) {
        let (slot, channel, one) = (b.ushr_imm(dword, 2), b.iand_imm(dword, 3), b.imm_u32(1));
        let (channels, value) = (b.ishl(one, channel), four_dwords(b, [Some(scalar); 4]));
        let (handle, (offset, base)) = (self.handle, self.plus(b, slot).split(b, 0));
        b.effect(StoreUrbVec4Intel {
            value,
            handle,
            offset,
            channels,
            upper: None,
            base,
        });
    }

    pub(super) fn load(self, b: &mut Builder<'_>, slot: u32, is_output: bool) -> Value {
        let (handle, (offset, base)) = (self.handle, self.split(b, slot));
        match is_output {
            true => b.emit(
                SLOT,
                LoadUrbOutputVec4Intel {
                    handle,
                    offset,
                    base,
                },
            ),
            false => b.emit(
                SLOT,
                LoadUrbVec4Intel {
                    handle,
                    offset,
                    base,
                },
            ),
        }
    }

    /// Replaces a semantic access, whose location is at `slot` from here.
    pub(super) fn access_at(
        self,
        b: &mut Builder<'_>,
        map: &SlotMap,
        slot: Option<u32>,
        access: IoAccess,
    ) -> Rewrite {
        let (origin, io) = (self.plus(b, access.offset), access.io);
        match (access.value, slot) {
            (None, None) => {
                let ty = b.current_type();
                Rewrite::Value(b.undef(ty))
            }
            (None, Some(slot)) => {
                let whole = origin.load(b, slot, access.kind.is_output());
                pick(b, map, io, |b, channel| b.extract(whole, channel))
            }
            (Some(_), None) => Rewrite::Remove,
            (Some(value), Some(slot)) => {
                let mut dwords = [None; 4];
                for at in (0..b.ty(value).components()).filter(|&at| access.mask.contains(at)) {
                    let scalar = b.extract(value, at);
                    dwords[channel(map, io, at) as usize] = Some(encode(b, io, scalar));
                }
                origin.store(b, slot, &[dwords]);
                Rewrite::Remove
            }
        }
    }

    /// Replaces a semantic access, which `map` places.
    pub(super) fn access(self, b: &mut Builder<'_>, map: &SlotMap, access: IoAccess) -> Rewrite {
        self.access_at(b, map, map.slot(access.io.location), access)
    }

    /// Writes a whole VUE, two slots at a time where neighbours both hold something.
    pub(super) fn store_vue(self, b: &mut Builder<'_>, map: &SlotMap, outputs: &[GatheredOutput]) {
        let header = [RATE_1X1, 0, 0, 0].map(|unwritten| Some(b.imm_u32(unwritten)));
        let mut slots = BTreeMap::from([(0, header)]);
        for &GatheredOutput { io, value, .. } in outputs {
            if let Some(dword) = map.dword(io.location, io.component.into()) {
                slots.entry(dword / 4).or_default()[dword as usize % 4] =
                    Some(encode(b, io, value));
            }
        }
        while let Some((slot, lower)) = slots.pop_first() {
            match slots.remove(&(slot + 1)) {
                Some(upper) => self.store(b, slot, &[lower, upper]),
                None => self.store(b, slot, &[lower]),
            }
        }
    }
}

/// The dword, within its slot, of component `at` of an access.
fn channel(map: &SlotMap, io: IoSemantics, at: u32) -> u32 {
    let component = u32::from(io.component) + at;
    map.dword(io.location, component).unwrap_or(component) % 4
}

/// The current load's result, from the dwords of its slot that `read` gives.
fn pick(
    b: &mut Builder<'_>,
    map: &SlotMap,
    io: IoSemantics,
    mut read: impl FnMut(&mut Builder<'_>, u32) -> Value,
) -> Rewrite {
    let ty = b.current_type();
    let scalar = |at| {
        let dword = read(b, channel(map, io, at));
        let dword = decode(b, io, dword);
        b.bitcast(dword, ty.with_components(1))
    };
    let scalars: Values = (0..ty.components()).map(scalar).collect();
    Rewrite::Value(b.vector(&scalars))
}

/// Replaces the current load by one of the slot of the payload whose number is `slot`.
pub(super) fn load_pushed(
    b: &mut Builder<'_>,
    map: &SlotMap,
    slot: Value,
    io: IoSemantics,
) -> Rewrite {
    let start = b.imul_imm(slot, crate::hardware::SLOT_BYTES);
    pick(b, map, io, |b, channel| {
        let offset = b.iadd_imm(start, 4 * channel);
        b.emit(Type::U32, LoadAttributePayloadIntel { offset })
    })
}

/// The API's shading rate holds the logarithms of the height and, above it, the width.
fn encode(b: &mut Builder<'_>, io: IoSemantics, value: Value) -> Value {
    if io.location != SHADING_RATE {
        return value;
    }
    let logs = b.bitcast(value, Type::U32);
    let (width, height) = (b.iand_imm(logs, 0xc), b.iand_imm(logs, 0x3));
    let (x, y) = (
        b.ishl_imm(width, RATE_EXPONENTS[0] - 2),
        b.ishl_imm(height, RATE_EXPONENTS[1]),
    );
    let exponents = b.ior(x, y);
    b.iadd_imm(exponents, RATE_1X1)
}

fn decode(b: &mut Builder<'_>, io: IoSemantics, dword: Value) -> Value {
    if io.location != SHADING_RATE {
        return dword;
    }
    let logs = b.iadd_imm(dword, RATE_1X1.wrapping_neg());
    let (x, y) = (
        b.ushr_imm(logs, RATE_EXPONENTS[0] - 2),
        b.ushr_imm(logs, RATE_EXPONENTS[1]),
    );
    let width = b.iand_imm(x, 0xc);
    b.ior(width, y)
}
