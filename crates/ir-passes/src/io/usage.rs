//! Which slots and components a shader's code really touches.

use std::collections::BTreeMap;

use ir_builder::{PassError, require_io_form};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, IoAccess, IoFlags, IoForm, Location, Shader, Type};

use super::components::touched_words;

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
            if let Some(access) = shader.io_access(inst) {
                usage.add(access, access.ty(shader, inst));
            }
        }
        Ok(usage)
    }

    fn add(&mut self, access: IoAccess, ty: Type) {
        let mask = (touched_words(access, ty) as u8) << access.io.component;
        let side = if access.kind.is_output() {
            &mut self.outputs
        } else {
            &mut self.inputs
        };
        for location in access.io.locations() {
            let slot = side.entry(location).or_default();
            if access.is_store() {
                slot.written |= mask;
            } else {
                slot.read |= mask;
            }
            slot.is_indirect |= access.io.slots > 1;
            slot.flags |= access.io.flags;
        }
    }
}
