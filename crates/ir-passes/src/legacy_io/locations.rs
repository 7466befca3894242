//! The side table: which driver location each API slot has.

use std::collections::BTreeMap;

use ir_core::{IoFlags, IoSemantics, Location, Shader, Type};

use crate::io::Direction;

/// The driver's units that a scalar or vector takes. Anything under 1 counts as 1.
pub type TypeSize<'f> = &'f dyn Fn(Type) -> u32;

/// The [`TypeSize`] of a driver that counts vec4 slots.
pub fn vec4_size(ty: Type) -> u32 {
    scalar_size(ty).div_ceil(4)
}

/// The [`TypeSize`] of a driver that counts 32-bit components.
pub fn scalar_size(ty: Type) -> u32 {
    ty.components() * IoSemantics::width(ty)
}

/// One API slot that a shader uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DriverSlot {
    /// The slot as the API names it.
    pub location: Location,
    /// Whether it is the second source of dual-source blending.
    pub is_dual_source: bool,
    /// The `base` of accesses to it.
    pub driver_location: u32,
    /// The units up to the next slot.
    pub size: u32,
}

/// The driver locations of one shader. Each side counts from 0, in the order of [`Location`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DriverLocations {
    inputs: Vec<DriverSlot>,
    outputs: Vec<DriverSlot>,
}

impl DriverLocations {
    /// Numbers the slots that semantic accesses reach, each as wide as its last used component.
    pub(super) fn assign(shader: &Shader, type_size: TypeSize<'_>) -> Self {
        let mut inputs = SlotWidths::new();
        let mut outputs = SlotWidths::new();
        for (inst, access) in shader.io_accesses() {
            let widths = match Direction::of(access.kind) {
                Direction::Input => &mut inputs,
                Direction::Output => &mut outputs,
            };
            let end = u32::from(access.io.component) + scalar_size(access.ty(shader, inst));
            for location in access.io.locations() {
                let width = widths
                    .entry((location, is_dual_source(access.io)))
                    .or_default();
                *width = end.max(*width);
            }
        }
        Self {
            inputs: number_slots(inputs, type_size),
            outputs: number_slots(outputs, type_size),
        }
    }

    /// The slots of one side, by rising driver location.
    pub fn slots(&self, direction: Direction) -> &[DriverSlot] {
        match direction {
            Direction::Input => &self.inputs,
            Direction::Output => &self.outputs,
        }
    }

    /// The slots that an access with these semantics can reach.
    pub(super) fn reached(&self, direction: Direction, io: IoSemantics) -> &[DriverSlot] {
        let slots = self.slots(direction);
        let wanted = (io.location, is_dual_source(io));
        let first = slots.partition_point(|slot| (slot.location, slot.is_dual_source) < wanted);
        &slots[first..first + usize::from(io.slots)]
    }

    /// Whether the slots in reach of an access are of one size, with no other between them.
    pub(super) fn is_evenly_spaced(&self, direction: Direction, io: IoSemantics) -> bool {
        let slots = self.reached(direction, io);
        let is_like_first = |slot: &DriverSlot| {
            slot.size == slots[0].size && slot.is_dual_source == is_dual_source(io)
        };
        slots.iter().all(is_like_first)
    }
}

/// The components of each slot up to its last used one, by location and by whether it is the second
/// source of blending.
type SlotWidths = BTreeMap<(Location, bool), u32>;

fn number_slots(widths: SlotWidths, type_size: TypeSize<'_>) -> Vec<DriverSlot> {
    let mut slots = Vec::new();
    let mut driver_location = 0u32;
    for ((location, is_dual_source), width) in widths {
        let size = type_size(Type::U32.with_components(width)).max(1);
        slots.push(DriverSlot {
            location,
            is_dual_source,
            driver_location,
            size,
        });
        driver_location = driver_location.saturating_add(size);
    }
    slots
}

fn is_dual_source(io: IoSemantics) -> bool {
    io.flags.contains(IoFlags::DUAL_SOURCE)
}
