//! A fragment shader's input words and export formats.

use std::collections::BTreeSet;

use ir_backend::StageFacts;
use ir_backend::serialize::as_text;
use ir_backend::slot::{DEPTH, LAYER, POINT_COORD, PRIMITIVE_ID, SAMPLE_MASK, STENCIL, VIEWPORT};
use ir_builder::PassError;
use ir_core::{IoFlags, IoKind, Location, Shader};
use ir_passes::io::IoUsage;
use serde::Serialize;

use super::{Argument, FragmentState, RasterLayout};
use crate::hardware::{input_enable, limits};
use crate::{ColorFormat, Key};

/// How a fragment shader gets its inputs, runs, and exports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FragmentLayout {
    /// What it has on any GPU. The second source of blending counts as attachment 1.
    pub state: FragmentState,
    /// The inputs, by number.
    pub inputs: Vec<FragmentInput>,
    /// How many of them, at the end, belong to the primitive: `NUM_PRIM_INTERP`.
    pub primitive_inputs: u32,
    /// `SPI_PS_INPUT_ENA`.
    pub input_enable: u32,
    /// How each attachment is exported.
    pub colors: [ColorFormat; 8],
    /// How the depth, the stencil reference and the sample mask are exported.
    pub depth_format: ColorFormat,
}

/// One input of a fragment shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FragmentInput {
    /// Its slot.
    #[serde(with = "as_text")]
    pub slot: Location,
    /// Its `SPI_PS_INPUT_CNTL`. Without the stage before, it is as if that exported just the inputs.
    pub word: u32,
}

impl FragmentInput {
    /// The bits that hold the parameter's number.
    pub const PARAMETER: u32 = 0x1f;
    /// There is no parameter. With [`FragmentInput::FLAT`]: each vertex's value comes as it is.
    pub const CONSTANT: u32 = 0x20;
    /// The first of the two bits that hold the constant's number.
    pub const CONSTANT_SHIFT: u32 = 8;
    /// The provoking vertex's value holds everywhere.
    pub const FLAT: u32 = 1 << 10;
    /// The rasteriser supplies the place within a point.
    pub const POINT_COORD: u32 = 1 << 17;
}

impl FragmentLayout {
    pub(super) fn new(
        shader: &Shader,
        facts: &StageFacts,
        usage: &IoUsage,
        raster: Option<&RasterLayout>,
        key: &Key,
    ) -> Result<Self, PassError> {
        let writes = |slot| {
            usage
                .outputs
                .get(&slot)
                .is_some_and(|used| used.written != 0)
        };
        let state = FragmentState::of(shader, facts);
        let colors = std::array::from_fn(|attachment| match attachment {
            1 if state.dual_source => key.colors[0],
            _ if writes(Location::Color(attachment as u16)) => key.colors[attachment],
            _ => ColorFormat::None,
        });
        let is_per_primitive = |slot| is_per_primitive(slot, usage, raster);
        let slots = input_slots(usage, is_per_primitive);
        PassError::check_limit("fragment inputs", slots.len() as u64, limits::PARAMETERS)?;
        let primitive_inputs = slots.iter().filter(|&&slot| is_per_primitive(slot)).count();
        Ok(Self {
            state,
            inputs: input_words(shader, &slots, raster, is_per_primitive),
            primitive_inputs: primitive_inputs as u32,
            input_enable: 0,
            colors,
            depth_format: depth_format(&state),
        })
    }

    /// Sets [`Self::input_enable`] for a shader that reads these arguments.
    pub(crate) fn enable_arguments(&mut self, arguments: &[Argument]) {
        let mut enabled = 0;
        for argument in arguments {
            enabled |= argument.enable_bit();
        }
        // The hardware requires some weights to be enabled, and perspective ones if the fragment's
        // w is (Mesa's `radv_shader.c`).
        let one_of = if enabled & input_enable::FRAG_COORD_W != 0 {
            input_enable::ANY_PERSPECTIVE
        } else {
            input_enable::ANY_WEIGHTS
        };
        if enabled & one_of == 0 {
            enabled |= input_enable::PERSPECTIVE_CENTRE;
        }
        self.input_enable = enabled;
    }

    /// The number of the input that has a slot.
    pub fn input(&self, slot: Location) -> Option<u32> {
        let number = self.inputs.iter().position(|input| input.slot == slot)?;
        Some(number as u32)
    }

    /// The target of an attachment. Those that are not exported take no number.
    pub fn color_target(&self, attachment: usize) -> Option<u32> {
        let is_exported = |format: &&ColorFormat| **format != ColorFormat::None;
        self.colors.get(attachment).filter(is_exported)?;
        Some(self.colors[..attachment].iter().filter(is_exported).count() as u32)
    }

    /// The dword of the depth export that has the depth, the stencil reference or the sample mask.
    pub(crate) fn depth_dword(&self, slot: Location) -> Option<u32> {
        // A compressed export has no depth, so the others move down.
        let stencil_dword = if self.depth_format.is_compressed() {
            0
        } else {
            1
        };
        match slot {
            DEPTH if self.state.writes_depth => Some(0),
            STENCIL if self.state.writes_stencil => Some(stencil_dword),
            SAMPLE_MASK if self.state.writes_sample_mask => Some(stencil_dword + 1),
            _ => None,
        }
    }
}

/// A format with room for what is written: depth in red, stencil in green, the sample mask in blue.
fn depth_format(state: &FragmentState) -> ColorFormat {
    if state.writes_sample_mask && state.writes_depth {
        ColorFormat::Rgba32
    } else if state.writes_sample_mask {
        // Only the depth needs more than 16 bits.
        ColorFormat::Uint16
    } else if state.writes_stencil {
        ColorFormat::Rg32
    } else if state.writes_depth {
        ColorFormat::R32
    } else {
        ColorFormat::None
    }
}

/// Whether an input belongs to the primitive. The stage before decides, if it exports the slot.
fn is_per_primitive(slot: Location, usage: &IoUsage, raster: Option<&RasterLayout>) -> bool {
    if let Some(raster) = raster
        && raster.parameter(slot) < RasterLayout::FIRST_CONSTANT
    {
        return u32::from(raster.parameter(slot)) >= raster.vertex_parameters;
    }
    usage.inputs[&slot].flags.contains(IoFlags::PER_PRIMITIVE)
}

/// The slots of the inputs, in the hardware's order: those of the primitive come last.
fn input_slots(usage: &IoUsage, is_per_primitive: impl Fn(Location) -> bool) -> Vec<Location> {
    let mut slots: Vec<_> = usage.inputs.keys().copied().collect();
    // The layer comes in a register.
    slots.retain(|&slot| slot != LAYER);
    // The primitive id and the viewport go at the border, so that they can count as either kind.
    slots.sort_by_key(|&slot| match (is_per_primitive(slot), slot) {
        (false, PRIMITIVE_ID | VIEWPORT) => 1,
        (true, PRIMITIVE_ID | VIEWPORT) => 2,
        (false, _) => 0,
        (true, _) => 3,
    });
    slots
}

/// Connects each of `slots` to the parameter or the constant that feeds it.
fn input_words(
    shader: &Shader,
    slots: &[Location],
    raster: Option<&RasterLayout>,
    is_per_primitive: impl Fn(Location) -> bool,
) -> Vec<FragmentInput> {
    let mut interpolated = BTreeSet::new();
    let mut read_by_vertex = BTreeSet::new();
    for (_, access) in shader.io_accesses() {
        match access.kind {
            IoKind::Interpolated(_) => interpolated.insert(access.io.location),
            IoKind::InputVertex(_) => read_by_vertex.insert(access.io.location),
            _ => continue,
        };
    }
    let mut inputs = Vec::new();
    for (number, &slot) in (0..).zip(slots) {
        let entry = raster.map_or(number, |raster| raster.parameter(slot));
        let word = if slot == POINT_COORD {
            FragmentInput::POINT_COORD | FragmentInput::CONSTANT
        } else if entry == RasterLayout::NO_PARAMETER {
            FragmentInput::CONSTANT
        } else if let Some(constant) = entry.checked_sub(RasterLayout::FIRST_CONSTANT) {
            FragmentInput::CONSTANT | u32::from(constant) << FragmentInput::CONSTANT_SHIFT
        } else if is_per_primitive(slot) || interpolated.contains(&slot) {
            u32::from(entry)
        } else if read_by_vertex.contains(&slot) {
            u32::from(entry) | FragmentInput::FLAT | FragmentInput::CONSTANT
        } else {
            u32::from(entry) | FragmentInput::FLAT
        };
        inputs.push(FragmentInput { slot, word });
    }
    inputs
}
