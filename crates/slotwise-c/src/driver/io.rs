//! Where each input and output is.

use std::ffi::{CString, c_char};

use slotwise::ir_backend::IoRow;
use slotwise::ir_core::Location;
use slotwise::ir_passes::io::Direction;

use super::compiled::SlotwiseCompiled;
use crate::boundary::{
    Growing, Output, StringList, c_string, describe, item, optional_pointer, required,
};
use crate::code::numbers;
use crate::error::SlotwiseStatus;
use crate::input::vulkan;

/// What the number of a location counts.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub enum SlotwiseLocationKind {
    /// There is no location.
    None = 0,
    /// The number is SPIR-V's for a built-in, as in `SlotwiseBuiltIn`.
    BuiltIn = 1,
    /// Fours of clip distances.
    Clip = 2,
    /// Fours of cull distances.
    Cull = 3,
    /// Fours of distances, with the cull distances packed after the clip distances.
    ClipCull = 4,
    /// Varyings.
    Generic = 5,
    /// Patch varyings.
    Patch = 6,
    /// Vertex attributes.
    Attribute = 7,
    /// Colour outputs.
    Color = 8,
}

/// A slot of four 32-bit components, as the API names it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseLocation {
    /// What the number counts.
    pub kind: SlotwiseLocationKind,
    /// Which one.
    pub number: u32,
}

impl SlotwiseLocation {
    pub(crate) fn new(location: Option<Location>) -> Self {
        use SlotwiseLocationKind as Kind;
        let (kind, number) = match location {
            None => (Kind::None, 0),
            Some(Location::BuiltIn(builtin)) => (Kind::BuiltIn, builtin.number()),
            Some(Location::Clip(number)) => (Kind::Clip, number.into()),
            Some(Location::Cull(number)) => (Kind::Cull, number.into()),
            Some(Location::ClipCull(number)) => (Kind::ClipCull, number.into()),
            Some(Location::Generic(number)) => (Kind::Generic, number.into()),
            Some(Location::Patch(number)) => (Kind::Patch, number.into()),
            Some(Location::Attribute(number)) => (Kind::Attribute, number.into()),
            Some(Location::Color(number)) => (Kind::Color, number.into()),
            Some(other) => unreachable!("`{other}` needs a `SlotwiseLocationKind`"),
        };
        Self { kind, number }
    }
}

/// Neighbouring components of one slot that belong to one input or output.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseIoRow {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// The name in the source, which may be empty.
    pub name: *const c_char,
    /// The `VkShaderStageFlagBits` of the stage that reads or writes it.
    pub stage: u32,
    /// Which side of that stage.
    pub is_output: bool,
    /// Whether it is the second source of dual-source blending.
    pub is_dual_source: bool,
    /// The location that the source declared, or none if the linker made the varying.
    pub api_location: SlotwiseLocation,
    /// Its slot after linking.
    pub slot: SlotwiseLocation,
    /// Its first 32-bit component in that slot.
    pub component: u32,
    /// How many 32-bit components it takes.
    pub component_count: u32,
    /// The `SlotwiseScalar` of each value, before any widening.
    pub scalar: u32,
    /// For a fragment input, how it is interpolated. Otherwise null.
    pub interpolation: *const c_char,
    /// Where the hardware has its first component, in words for people.
    pub address: *const c_char,
    /// For each place where the hardware has a component, what the backend calls that part of it.
    pub spaces: *const *const c_char,
    /// For each such place, the position in its space.
    pub dwords: *const u32,
    /// How many places. A component may have none, or several if it is copied on its way.
    pub place_count: usize,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwiseIoRow {}

/// What a [`SlotwiseIoRow`] points at.
pub(super) struct RowStrings {
    name: CString,
    interpolation: Option<CString>,
    address: CString,
    spaces: StringList,
    dwords: Vec<u32>,
}

impl RowStrings {
    fn new(row: &IoRow) -> Self {
        Self {
            name: c_string(&row.name),
            interpolation: row.interpolation.as_ref().map(c_string),
            address: c_string(&row.address),
            spaces: StringList::new(row.addresses.iter().map(|address| &address.space)),
            dwords: row.addresses.iter().map(|address| address.dword).collect(),
        }
    }
}

/// Fills `row` with the input or output at `index`, which is below `io_count`.
///
/// `compiled` owns what that points at. Threads may share `compiled`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_compiled_io(
    compiled: Option<&SlotwiseCompiled>,
    index: usize,
    row: *mut SlotwiseIoRow,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(row) }, || {
        let compiled = required(compiled, "compiled")?;
        let rows = compiled.description.io.rows();
        let row = item(rows, index)?;
        let all_strings = || rows.iter().map(RowStrings::new).collect();
        let strings = &compiled.io_strings.get_or_init(all_strings)[index];
        Ok(SlotwiseIoRow {
            struct_size: 0,
            name: strings.name.as_ptr(),
            stage: vulkan::stage_bit(row.stage),
            is_output: row.direction == Direction::Output,
            is_dual_source: row.dual_source,
            api_location: SlotwiseLocation::new(row.api_location),
            slot: SlotwiseLocation::new(Some(row.slot)),
            component: row.component.into(),
            component_count: row.components.into(),
            scalar: numbers::of(row.scalar),
            interpolation: optional_pointer(strings.interpolation.as_ref()),
            address: strings.address.as_ptr(),
            spaces: strings.spaces.as_ptr(),
            dwords: strings.dwords.as_ptr(),
            place_count: strings.dwords.len(),
        })
    })
}
