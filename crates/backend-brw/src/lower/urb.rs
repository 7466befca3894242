//! Reading and writing slots of URB entries.
//!
//! A message names an entry by its handle, and a slot by the sum of a register and a constant. It
//! reads a whole slot, and writes the dwords that a mask selects. With `generic1` in slot 5:
//!
//! ```text
//! load_per_vertex_input %v, io=generic1.z
//!     ->  %handle = load_urb_input_handle_indexed_intel %v
//!         extract (load_urb_vec4_intel %handle, 0, base=5), 2
//! ```

use std::collections::BTreeMap;

use ir_backend::slot::SHADING_RATE;
use ir_builder::{Builder, Rewrite};
use ir_core::{IoAccess, IoSemantics, Scalar, Type, Value, Values};
use ir_passes::target::GatheredOutput;

use super::{Dwords, to_vector};
use crate::hardware::{DWORD_BYTES, SLOT_BYTES, SLOT_DWORDS, rate};
use crate::intrinsics::{
    LoadAttributePayloadIntel, LoadUrbInputHandleIndexedIntel, LoadUrbInputHandleIntel,
    LoadUrbOutputHandleIntel, LoadUrbOutputVec4Intel, LoadUrbVec4Intel, StoreUrbVec4Intel,
};
use crate::layout::SlotMap;

const SLOT: Type = Type::vector(Scalar::U32, SLOT_DWORDS);

/// What a VUE's header holds where the shader writes nothing: the shading rate, the layer, the
/// viewport and the point size. It is always written, since fixed-function hardware reads it.
pub(super) const DEFAULT_HEADER: [u32; 4] = [rate::ONE_BY_ONE, 0, 0, 0];

/// A slot of an entry, from which the slots of a [`SlotMap`] count.
#[derive(Clone, Copy)]
pub(super) struct UrbAddress {
    pub(super) handle: Value,
    /// In slots.
    pub(super) offset: Value,
}

impl UrbAddress {
    /// The start of the invocation's own entry.
    pub(super) fn output(b: &mut Builder<'_>) -> Self {
        Self {
            handle: b.emit(Type::U32, LoadUrbOutputHandleIntel {}),
            offset: b.imm_u32(0),
        }
    }

    /// The start of an evaluation shader's patch, or of the entry of a mesh shader's task.
    pub(super) fn input(b: &mut Builder<'_>) -> Self {
        Self {
            handle: b.emit(Type::U32, LoadUrbInputHandleIntel {}),
            offset: b.imm_u32(0),
        }
    }

    /// The start of an input vertex's entry.
    pub(super) fn input_vertex(b: &mut Builder<'_>, vertex: Value) -> Self {
        Self {
            handle: b.emit(Type::U32, LoadUrbInputHandleIndexedIntel { vertex }),
            offset: b.imm_u32(0),
        }
    }

    /// The address that is `slots` further on.
    pub(super) fn plus(self, b: &mut Builder<'_>, slots: Value) -> Self {
        let offset = if b.const_u32(self.offset) == Some(0) {
            slots
        } else {
            b.iadd(self.offset, slots)
        };
        Self { offset, ..self }
    }

    /// A message's `offset` and `base` for `slot`. All that is constant goes in the base.
    fn offset_and_base(self, b: &mut Builder<'_>, slot: u32) -> (Value, u32) {
        match b.const_u32(self.offset) {
            Some(known) => (b.imm_u32(0), slot.wrapping_add(known)),
            None => (self.offset, slot),
        }
    }

    /// Writes the dwords that are given of `slot` and, if there is an `upper`, of the slot after it.
    pub(super) fn store(
        self,
        b: &mut Builder<'_>,
        slot: u32,
        lower: Dwords,
        upper: Option<Dwords>,
    ) {
        let mut mask = 0;
        for (channel, dword) in lower.iter().chain(upper.iter().flatten()).enumerate() {
            mask |= u32::from(dword.is_some()) << channel;
        }
        let channels = b.imm_u32(mask);
        let value = to_vector(b, lower);
        let upper = upper.map(|dwords| to_vector(b, dwords));
        let (offset, base) = self.offset_and_base(b, slot);
        b.effect(StoreUrbVec4Intel {
            value,
            handle: self.handle,
            offset,
            channels,
            upper,
            base,
        });
    }

    /// Writes one dword, whose number may be dynamic. The value goes in every channel, and the mask
    /// picks one.
    pub(super) fn store_dword(self, b: &mut Builder<'_>, dword: Value, scalar: Value) {
        let (slot, channel) = slot_and_channel(b, dword);
        let one = b.imm_u32(1);
        let channels = b.ishl(one, channel);
        let value = to_vector(b, [Some(scalar); 4]);
        let (offset, base) = self.plus(b, slot).offset_and_base(b, 0);
        b.effect(StoreUrbVec4Intel {
            value,
            handle: self.handle,
            offset,
            channels,
            upper: None,
            base,
        });
    }

    /// Reads a slot that an earlier stage wrote.
    pub(super) fn load_input(self, b: &mut Builder<'_>, slot: u32) -> Value {
        let (offset, base) = self.offset_and_base(b, slot);
        let load = LoadUrbVec4Intel {
            handle: self.handle,
            offset,
            base,
        };
        b.emit(SLOT, load)
    }

    /// Reads back a slot of the stage's own entry.
    pub(super) fn load_output(self, b: &mut Builder<'_>, slot: u32) -> Value {
        let (offset, base) = self.offset_and_base(b, slot);
        let load = LoadUrbOutputVec4Intel {
            handle: self.handle,
            offset,
            base,
        };
        b.emit(SLOT, load)
    }

    /// Replaces the current access, which `map` places.
    pub(super) fn lower_access(
        self,
        b: &mut Builder<'_>,
        map: &SlotMap,
        access: IoAccess,
    ) -> Rewrite {
        self.lower_access_at(b, map, map.slot(access.io.location), access)
    }

    /// Replaces the current access, whose location is `slot` slots from here. Without a slot, a load
    /// is undefined and a store is dropped.
    pub(super) fn lower_access_at(
        self,
        b: &mut Builder<'_>,
        map: &SlotMap,
        slot: Option<u32>,
        access: IoAccess,
    ) -> Rewrite {
        let address = self.plus(b, access.offset);
        let io = access.io;
        match (access.value, slot) {
            (None, None) => {
                let ty = b.current_type();
                Rewrite::Value(b.undef(ty))
            }
            (None, Some(slot)) => {
                let whole = if access.kind.is_output() {
                    address.load_output(b, slot)
                } else {
                    address.load_input(b, slot)
                };
                Rewrite::Value(load_components(b, map, io, |b, channel| {
                    b.extract(whole, channel)
                }))
            }
            (Some(_), None) => Rewrite::Remove,
            (Some(value), Some(slot)) => {
                let mut dwords = Dwords::default();
                for part in (0..b.ty(value).components()).filter(|&part| access.mask.contains(part))
                {
                    let scalar = b.extract(value, part);
                    dwords[channel(map, io, part) as usize] = Some(encode(b, io, scalar));
                }
                address.store(b, slot, dwords, None);
                Rewrite::Remove
            }
        }
    }

    /// Writes a whole VUE, two slots at a time where neighbours both hold something.
    pub(super) fn store_vue(self, b: &mut Builder<'_>, map: &SlotMap, outputs: &[GatheredOutput]) {
        let header = DEFAULT_HEADER.map(|default| Some(b.imm_u32(default)));
        let mut slots = BTreeMap::from([(0, header)]);
        for &GatheredOutput { io, value, .. } in outputs {
            if let Some(dword) = map.dword(io.location, io.component.into()) {
                let dwords = slots.entry(dword / SLOT_DWORDS).or_default();
                dwords[(dword % SLOT_DWORDS) as usize] = Some(encode(b, io, value));
            }
        }
        while let Some((slot, lower)) = slots.pop_first() {
            self.store(b, slot, lower, slots.remove(&(slot + 1)));
        }
    }
}

/// The slot that holds a dword, and the dword's place in it.
pub(super) fn slot_and_channel(b: &mut Builder<'_>, dword: Value) -> (Value, Value) {
    let slot = b.ushr_imm(dword, SLOT_DWORDS.ilog2());
    let channel = b.iand_imm(dword, SLOT_DWORDS - 1);
    (slot, channel)
}

/// The dword, within its slot, of one part of an access's value. That is not its component in a
/// header, nor in the levels of isolines.
fn channel(map: &SlotMap, io: IoSemantics, part: u32) -> u32 {
    let component = u32::from(io.component) + part;
    // An unlinked evaluation shader reads slots that its own map need not have.
    map.dword(io.location, component).unwrap_or(component) % SLOT_DWORDS
}

/// The value of the current load, from the dwords that `read` gives for the channels of its slot.
fn load_components(
    b: &mut Builder<'_>,
    map: &SlotMap,
    io: IoSemantics,
    mut read: impl FnMut(&mut Builder<'_>, u32) -> Value,
) -> Value {
    let ty = b.current_type();
    let mut scalars = Values::new();
    for part in 0..ty.components() {
        let dword = read(b, channel(map, io, part));
        let dword = decode(b, io, dword);
        scalars.push(b.bitcast(dword, ty.with_components(1)));
    }
    b.vector(&scalars)
}

/// The value of the current load, from slot number `slot` of the payload.
pub(super) fn load_pushed(
    b: &mut Builder<'_>,
    map: &SlotMap,
    slot: Value,
    io: IoSemantics,
) -> Value {
    let start = b.imul_imm(slot, SLOT_BYTES);
    load_components(b, map, io, |b, channel| {
        let offset = b.iadd_imm(start, DWORD_BYTES * channel);
        b.emit(Type::U32, LoadAttributePayloadIntel { offset })
    })
}

/// An output in the hardware's form. Only the [shading rate](rate) differs from the API's.
fn encode(b: &mut Builder<'_>, io: IoSemantics, value: Value) -> Value {
    if io.location != SHADING_RATE {
        return value;
    }
    let api_rate = b.bitcast(value, Type::U32);
    let width = b.iand_imm(api_rate, rate::API_WIDTH_MASK);
    let height = b.iand_imm(api_rate, rate::API_HEIGHT_MASK);
    let width_exponent = b.ishl_imm(width, rate::WIDTH_SHIFT);
    let height_exponent = b.ishl_imm(height, rate::HEIGHT_SHIFT);
    let exponents = b.ior(width_exponent, height_exponent);
    b.iadd_imm(exponents, rate::ONE_BY_ONE)
}

/// The inverse of [`encode`].
fn decode(b: &mut Builder<'_>, io: IoSemantics, dword: Value) -> Value {
    if io.location != SHADING_RATE {
        return dword;
    }
    let exponents = b.iadd_imm(dword, rate::ONE_BY_ONE.wrapping_neg());
    let unmasked_width = b.ushr_imm(exponents, rate::WIDTH_SHIFT);
    let height = b.ushr_imm(exponents, rate::HEIGHT_SHIFT);
    let width = b.iand_imm(unmasked_width, rate::API_WIDTH_MASK);
    b.ior(width, height)
}
