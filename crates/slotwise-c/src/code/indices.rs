//! The constant indices of intrinsics.

use std::ffi::{CString, c_char};

use slotwise::ir_core::intrinsic::{Indices, Opcode};
use slotwise::ir_core::intrinsics::WriteMask;
use slotwise::ir_core::{IoSemantics, Location, Shader, Type, Value};

use super::SlotwiseCode;
use super::numbers::{self, Family};
use crate::SLOTWISE_NONE;
use crate::boundary::{
    Growing, Output, c_string, describe, guard, item, optional_pointer, required,
};
use crate::driver::io::SlotwiseLocation;
use crate::error::{SlotwiseError, SlotwiseStatus};

/// One constant index of an intrinsic.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseIndex {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// Which index: a `SlotwiseIndexName`.
    pub name: u32,
    /// A number, or of the enum that the comment on the operation names. An alignment is in bytes,
    /// or 0 for that of a component. A write mask has a bit for each component, and may have more.
    /// Read an `IoSemantics` or a `Location` with `slotwise_code_io_semantics`.
    pub value: u32,
    /// The value as text IR spells it, or null if that leaves it out as the default.
    pub text: *const c_char,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwiseIndex {}

/// Which input or output an intrinsic means.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseIoSemantics {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// The slot that an offset of 0 means.
    pub location: SlotwiseLocation,
    /// The first 32-bit component.
    pub component: u32,
    /// How many slots the offset can reach.
    pub slot_count: u32,
    /// The geometry stream.
    pub stream: u32,
    /// Its `SlotwiseIoFlags`.
    pub flags: u32,
    /// The transform-feedback buffer that captures it, or SLOTWISE_NONE.
    pub xfb_buffer: u32,
    /// Its byte offset in a vertex's record there.
    pub xfb_offset: u32,
    /// The bytes in each record.
    pub xfb_stride: u32,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwiseIoSemantics {}

pub(super) struct IndexRecord {
    name: u32,
    value: u32,
    text: Option<CString>,
}

impl IndexRecord {
    /// Every index of the intrinsic `inst`, in the order of its declaration.
    pub(super) fn all(shader: &Shader, inst: Value, opcode: Opcode, indices: Indices) -> Vec<Self> {
        // These are in the same order, without those that have their default.
        let mut spelled = shader.spelled_indices(opcode, indices).peekable();
        let mut records = Vec::new();
        for (index, word) in shader.encoded_indices(opcode, indices) {
            let text = spelled.next_if(|&(name, _)| name == index.name());
            records.push(Self {
                name: Family::INDEX.number(index.name()),
                value: match shader.index_named::<WriteMask>(inst, index.name()) {
                    Some(mask) => mask.bits(Type::MAX_COMPONENTS),
                    None => numbers::of_word(index.kind(), word),
                },
                text: text.map(|(_, text)| c_string(text)),
            });
        }
        records
    }
}

/// Fills `index` with the one at `position` of the intrinsic `id`. That is below its `index_count`.
///
/// `code` owns what `index` points at. Threads may share `code`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_code_index(
    code: Option<&SlotwiseCode>,
    id: u32,
    position: usize,
    index: *mut SlotwiseIndex,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(index) }, || {
        let intrinsic = required(code, "code")?.tables().values.get(id)?;
        let record = item(&intrinsic.indices, position)?;
        Ok(SlotwiseIndex {
            struct_size: 0,
            name: record.name,
            value: record.value,
            text: optional_pointer(record.text.as_ref()),
        })
    })
}

/// Finds the value of the index of the intrinsic `id` that has this `SlotwiseIndexName`. If the
/// operation has none, this gives SLOTWISE_STATUS_NOT_FOUND and `*value` is 0.
///
/// Threads may share `code`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_code_find_index(
    code: Option<&SlotwiseCode>,
    id: u32,
    name: u32,
    value: Option<&mut u32>,
) -> SlotwiseStatus {
    guard(None, || {
        let value = required(value, "value")?;
        *value = 0;
        let intrinsic = required(code, "code")?.tables().values.get(id)?;
        let found = intrinsic.indices.iter().find(|index| index.name == name);
        *value = found.ok_or_else(no_such_index)?.value;
        Ok(())
    })
}

/// Fills `semantics` from the `IoSemantics` or the `Location` among the indices of the intrinsic
/// `id`. If it has neither, this gives SLOTWISE_STATUS_NOT_FOUND.
///
/// Threads may share `code`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_code_io_semantics(
    code: Option<&SlotwiseCode>,
    id: u32,
    semantics: *mut SlotwiseIoSemantics,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(semantics) }, || {
        let code = required(code, "code")?;
        let inst = code.tables().values.get(id)?.value;
        let whole_slot = || Some(IoSemantics::new(code.shader.index_of::<Location>(inst)?, 0));
        let io = code
            .shader
            .index_of::<IoSemantics>(inst)
            .or_else(whole_slot);
        let io = io.ok_or_else(no_such_index)?;
        Ok(SlotwiseIoSemantics {
            struct_size: 0,
            location: SlotwiseLocation::new(Some(io.location)),
            component: io.component.into(),
            slot_count: io.slots.into(),
            stream: io.stream.into(),
            flags: numbers::of(io.flags),
            xfb_buffer: io.xfb.map_or(SLOTWISE_NONE, |xfb| xfb.buffer.into()),
            xfb_offset: io.xfb.map_or(0, |xfb| xfb.offset.into()),
            xfb_stride: io.xfb.map_or(0, |xfb| xfb.stride.into()),
        })
    })
}

fn no_such_index() -> SlotwiseError {
    SlotwiseError::new(SlotwiseStatus::NotFound, "it has no such index")
}
