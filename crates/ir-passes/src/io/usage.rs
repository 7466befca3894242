//! Which slots and components a shader's code really touches.

use std::collections::BTreeMap;

use ir_builder::{PassError, require_io_form};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, IoFlags, IoForm, IoSemantics, Location, Shader};

use super::lanes::moved_type;

/// How one slot is used. A mask has a bit for each 32-bit component, x lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlotUsage {
    /// The components that are loaded.
    pub read: u8,
    /// The components that are stored.
    pub written: u8,
    /// Whether a dynamic offset can reach it.
    pub is_indirect: bool,
    /// Every flag that any access has.
    pub flags: IoFlags,
}

/// The slots that semantic accesses reach, in order of location.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct IoUsage {
    /// The inputs.
    pub inputs: BTreeMap<Location, SlotUsage>,
    /// The outputs.
    pub outputs: BTreeMap<Location, SlotUsage>,
    /// The system values, in order of first use.
    pub system_values: Vec<BuiltIn>,
}

impl IoUsage {
    /// Gathers the masks of a shader with semantic I/O.
    pub fn of(shader: &Shader) -> Result<Self, PassError> {
        require_io_form(shader, "IoUsage::of", IoForm::Semantic)?;
        let mut usage = Self::default();
        for inst in shader.all_insts() {
            if let Some(LoadSystemValue { which }) = shader.intrinsic(inst)
                && !usage.system_values.contains(&which)
            {
                usage.system_values.push(which);
            }
            let Some(access) = shader.io_access(inst) else {
                continue;
            };
            let (io, ty) = (access.io, moved_type(shader, inst, access));
            let width = IoSemantics::width(ty);
            let words =
                (0..ty.components() * width).filter(|word| access.mask.contains(word / width));
            let mask = words.fold(0, |mask, word| mask | 1 << word) << io.component;
            let side = if access.kind.is_output() {
                &mut usage.outputs
            } else {
                &mut usage.inputs
            };
            for location in (0..io.slots.into()).filter_map(|slot| io.location.offset_by(slot)) {
                let slot = side.entry(location).or_default();
                *(if access.value.is_some() {
                    &mut slot.written
                } else {
                    &mut slot.read
                }) |= mask;
                slot.is_indirect |= io.slots > 1;
                slot.flags |= io.flags;
            }
        }
        Ok(usage)
    }
}
