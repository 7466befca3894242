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
        let mut widths = BTreeMap::new();
        for (inst, access) in shader
            .all_insts()
            .filter_map(|i| Some((i, shader.io_access(i)?)))
        {
            let (io, ty) = (access.io, shader.ty(access.value.unwrap_or(inst.value())));
            for location in (0..io.slots.into()).filter_map(|slot| io.location.offset_by(slot)) {
                let width = widths
                    .entry((access.kind.is_output(), location, is_dual(io)))
                    .or_insert(0);
                *width = (u32::from(io.component) + scalar_size(ty)).max(*width);
            }
        }
        let mut table = Self::default();
        for ((is_output, location, is_dual_source), width) in widths {
            let side = if is_output {
                &mut table.outputs
            } else {
                &mut table.inputs
            };
            let driver_location = side
                .last()
                .map_or(0, |last| last.driver_location.saturating_add(last.size));
            let size = type_size(Type::U32.with_components(width)).max(1);
            side.push(DriverSlot {
                location,
                is_dual_source,
                driver_location,
                size,
            });
        }
        table
    }

    /// The slots of one side, by rising driver location.
    pub fn slots(&self, direction: Direction) -> &[DriverSlot] {
        if direction == Direction::Input {
            &self.inputs
        } else {
            &self.outputs
        }
    }

    /// The slots that an access with these semantics can reach.
    pub(super) fn reached(&self, direction: Direction, io: IoSemantics) -> &[DriverSlot] {
        let slots = self.slots(direction);
        let first = slots
            .partition_point(|it| (it.location, it.is_dual_source) < (io.location, is_dual(io)));
        &slots[first..first + usize::from(io.slots)]
    }

    /// Whether the slots in reach of an access are of one size, with no other between them.
    pub(super) fn is_evenly_spaced(&self, direction: Direction, io: IoSemantics) -> bool {
        let slots = self.reached(direction, io);
        slots
            .iter()
            .all(|it| (it.size, it.is_dual_source) == (slots[0].size, is_dual(io)))
    }
}

fn is_dual(io: IoSemantics) -> bool {
    io.flags.contains(IoFlags::DUAL_SOURCE)
}
