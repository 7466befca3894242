//! All the outputs of one vertex, primitive or fragment, as dwords.
//!
//! A shader may store an output many times and in pieces, but an export sends a whole slot once. So
//! the stores are gathered first, and their last values are exported or put in LDS together.

use std::collections::BTreeMap;

use ir_builder::Builder;
use ir_core::intrinsics::WriteMask;
use ir_core::{IoFlags, Location, Shader, Type, Value};
use ir_passes::target::GatheredOutput;

use super::lds;
use crate::hardware::SLOT_DWORDS;
use crate::layout::SlotMap;

/// The dwords of a slot that are written.
pub(super) type Dwords = [Option<Value>; 4];

/// The slots that are written. The second source of blending is colour 1.
#[derive(Default)]
pub(super) struct Outputs(BTreeMap<Location, Dwords>);

/// A bit for each component of each slot that is written.
pub(super) type Written = BTreeMap<Location, u32>;

impl Outputs {
    /// The values that [`gather_all`] found.
    pub(super) fn gathered(b: &mut Builder<'_>, gathered: &[GatheredOutput]) -> Self {
        let mut outputs = Self::default();
        for &GatheredOutput { io, value, .. } in gathered {
            let is_second = io.flags.contains(IoFlags::DUAL_SOURCE);
            let slot = if is_second {
                Location::Color(1)
            } else {
                io.location
            };
            outputs.set(slot, io.component, b.bitcast(value, Type::U32));
        }
        outputs
    }

    /// Reads what is `written` from a record. `load` gives the dword that lies some bytes into it.
    pub(super) fn load(
        map: &SlotMap,
        written: &Written,
        mut load: impl FnMut(u32) -> Value,
    ) -> Self {
        let mut outputs = Self::default();
        for (&slot, &mask) in written {
            for component in (0..SLOT_DWORDS as u8).filter(|component| mask >> component & 1 == 1) {
                if let Some(bytes) = map.offset(slot, component) {
                    outputs.set(slot, component, load(bytes));
                }
            }
        }
        outputs
    }

    /// Writes the slots that `map` has to the record at `address` in LDS.
    pub(super) fn store(&self, b: &mut Builder<'_>, address: Value, map: &SlotMap) {
        for (&slot, &dwords) in &self.0 {
            if let Some(bytes) = map.offset(slot, 0) {
                let value = to_vector(b, dwords);
                let mask = WriteMask::new(written_mask(dwords), SLOT_DWORDS);
                lds::store(b, value, mask, address, bytes);
            }
        }
    }

    pub(super) fn set(&mut self, slot: Location, component: u8, value: Value) {
        self.0.entry(slot).or_default()[usize::from(component)] = Some(value);
    }

    pub(super) fn slot(&self, slot: Location) -> Dwords {
        self.0.get(&slot).copied().unwrap_or_default()
    }

    /// A built-in of one component, if it is written.
    pub(super) fn scalar(&self, slot: Location) -> Option<Value> {
        self.slot(slot)[0]
    }
}

/// What the stores of one stream write.
pub(super) fn written(shader: &Shader, stream: u8) -> Written {
    let mut written = Written::new();
    for (_, access) in shader.io_accesses() {
        let Some(value) = access.value.filter(|_| access.io.stream == stream) else {
            continue;
        };
        let mask = access.mask.bits(shader.ty(value).components()) << access.io.component;
        for slot in access.io.locations() {
            *written.entry(slot).or_default() |= mask;
        }
    }
    written
}

/// A bit for each dword that is written.
pub(super) fn written_mask(dwords: Dwords) -> u32 {
    let mut mask = 0;
    for (component, dword) in dwords.iter().enumerate() {
        mask |= u32::from(dword.is_some()) << component;
    }
    mask
}

/// A vector of four, which is undefined where nothing is written.
pub(super) fn to_vector(b: &mut Builder<'_>, dwords: Dwords) -> Value {
    let components = dwords.map(|dword| dword.unwrap_or_else(|| b.undef(Type::U32)));
    b.vector(&components)
}
