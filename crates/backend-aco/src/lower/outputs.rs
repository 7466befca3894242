//! All the outputs of one vertex, primitive or fragment, as dwords.

use std::collections::BTreeMap;

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::WriteMask;
use ir_core::{IoFlags, Location, Shader, Type, Value};
use ir_passes::target::{GatheredOutput, gather_outputs};

use super::{Arguments, load_lds, store_lds};
use crate::layout::{Argument, SlotMap};

/// The dwords of a slot that are written.
pub(super) type Dwords = [Option<Value>; 4];

/// The slots that are written. The second source of blending is colour 1.
#[derive(Default)]
pub(super) struct Outputs(BTreeMap<Location, Dwords>);

/// A bit for each component of each slot that is written.
pub(super) type Written = BTreeMap<Location, u32>;

impl Outputs {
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

    /// Reads what is `written` from the record at `address` in LDS.
    pub(super) fn load(
        b: &mut Builder<'_>,
        address: Value,
        map: &SlotMap,
        written: &Written,
    ) -> Self {
        let mut outputs = Self::default();
        for (&slot, &mask) in written {
            for component in (0..4).filter(|component| mask >> component & 1 == 1) {
                if let Some(bytes) = map.offset(slot, component) {
                    outputs.set(slot, component, load_lds(b, Type::U32, address, bytes));
                }
            }
        }
        outputs
    }

    /// Writes the slots that `map` has to the record at `address` in LDS.
    pub(super) fn store(&self, b: &mut Builder<'_>, address: Value, map: &SlotMap) {
        for (&slot, &dwords) in &self.0 {
            if let Some(bytes) = map.offset(slot, 0) {
                let (value, mask) = assemble(b, dwords);
                store_lds(b, value, WriteMask::new(mask, 4), address, bytes);
            }
        }
    }

    pub(super) fn set(&mut self, slot: Location, component: u8, value: Value) {
        self.0.entry(slot).or_default()[usize::from(component)] = Some(value);
    }

    pub(super) fn slot(&self, slot: Location) -> Dwords {
        self.0.get(&slot).copied().unwrap_or_default()
    }

    pub(super) fn scalar(&self, slot: Location) -> Option<Value> {
        self.slot(slot)[0]
    }
}

/// What the stores of one stream write.
pub(super) fn written(shader: &Shader, stream: u8) -> Written {
    let mut written = Written::new();
    for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
        let Some(value) = access.value.filter(|_| access.io.stream == stream) else {
            continue;
        };
        let mask = access.mask.bits(shader.ty(value).components()) << access.io.component;
        for slot in (0..access.io.slots).filter_map(|at| access.io.location.offset_by(at.into())) {
            *written.entry(slot).or_default() |= mask;
        }
    }
    written
}

/// A vector of four, and a bit for each component that is written.
pub(super) fn assemble(b: &mut Builder<'_>, dwords: Dwords) -> (Value, u32) {
    let mask = (0..)
        .zip(dwords)
        .map(|(at, dword)| u32::from(dword.is_some()) << at)
        .sum();
    let parts = dwords.map(|dword| dword.unwrap_or_else(|| b.undef(Type::U32)));
    (b.vector(&parts), mask)
}

/// Leaves each thread's outputs in LDS from byte `start` on, for the stage that it is merged with.
pub(super) fn hand_on(
    shader: &mut Shader,
    args: &mut Arguments,
    map: &SlotMap,
    start: u32,
) -> Result<(), PassError> {
    gather_outputs(
        shader,
        |_| true,
        |b, gathered| {
            let (start, thread) = (b.imm_u32(start), args.load(b, Argument::Thread));
            let address = super::element(b, start, thread, map.stride());
            Outputs::gathered(b, gathered).store(b, address, map);
            Ok(())
        },
    )
    .map(drop)
}
