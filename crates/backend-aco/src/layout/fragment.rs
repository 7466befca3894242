//! A fragment shader's input words and export formats.

use std::collections::BTreeSet;

use ir_backend::serialize::as_text;
use ir_backend::slot::{DEPTH, LAYER, POINT_COORD, PRIMITIVE_ID, SAMPLE_MASK, STENCIL, VIEWPORT};
use ir_backend::{SampleShading, StageFacts};
use ir_builder::PassError;
use ir_core::intrinsics::BeginInterlock;
use ir_core::{IoFlags, IoKind, Location, Shader};
use ir_passes::io::IoUsage;
use serde::{Deserialize, Serialize};

use super::{Argument, FragmentState, RasterLayout};
use crate::hardware::{fragment_state, input_enable, limits};
use crate::{ColorFormat, Key};

/// How a fragment shader gets its inputs, runs, and exports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// A bit for each component of each attachment that it writes.
    pub color_components: [u8; 8],
    /// Whether it leaves its outputs in registers for [`Layout::color_epilog`](super::Layout::color_epilog).
    pub has_epilog: bool,
    /// Whether it orders overlapping fragments, for which the driver enables primitive-ordered
    /// pixel shading.
    pub has_interlock: bool,
}

/// One input of a fragment shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// There is no parameter, and the input is 0. With [`FragmentInput::FLAT`]: each vertex's value
    /// comes as it is.
    pub const CONSTANT: u32 = 0x20;
    /// The provoking vertex's value holds everywhere.
    pub const FLAT: u32 = 1 << 10;
    /// Each vertex's value comes in the API's order of the corners: `ROTATE_PC_PTR`.
    pub const API_ORDER: u32 = 1 << 11;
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
        let mut state = FragmentState::of(shader, facts);
        state.per_sample |= key.sample_shading == SampleShading::On;
        let is_per_primitive = |slot| usage.inputs[&slot].flags.contains(IoFlags::PER_PRIMITIVE);
        let slots = input_slots(usage, is_per_primitive);
        PassError::check_limit("fragment inputs", slots.len() as u64, limits::PARAMETERS)?;
        let primitive_inputs = slots
            .iter()
            .skip_while(|&&slot| !is_per_primitive(slot))
            .count();
        let mut layout = Self {
            state,
            inputs: input_words(shader, &slots, is_per_primitive),
            primitive_inputs: primitive_inputs as u32,
            input_enable: 0,
            colors: key.colors,
            depth_format: depth_format(&state),
            color_components: color_components(shader),
            has_epilog: key.dynamic_color_formats,
            has_interlock: shader
                .all_insts()
                .any(|inst| shader.is::<BeginInterlock>(inst)),
        };
        layout.bind(key);
        if let Some(raster) = raster {
            layout.follow(raster);
        }
        Ok(layout)
    }

    /// Connects each input to the parameter that the stage before has for it.
    pub(super) fn follow(&mut self, raster: &RasterLayout) {
        let count = self.inputs.len() as u32;
        for (number, input) in (0..)
            .zip(&mut self.inputs)
            .filter(|(_, input)| input.slot != POINT_COORD)
        {
            let entry = raster.parameter(input.slot);
            input.word = if entry == RasterLayout::NO_PARAMETER {
                FragmentInput::CONSTANT
            } else if u32::from(entry) >= raster.vertex_parameters {
                // The hardware takes all inputs after the first such one to be the primitive's.
                self.primitive_inputs = self.primitive_inputs.max(count - number);
                entry.into()
            } else {
                input.word & !FragmentInput::PARAMETER | u32::from(entry)
            };
        }
    }

    /// Takes the formats of the attachments that are written from `key`.
    pub(super) fn bind(&mut self, key: &Key) {
        self.colors = std::array::from_fn(|attachment| match attachment {
            0 | 1 if self.state.dual_source => key.colors[0],
            _ if self.color_components[attachment] != 0 => key.colors[attachment],
            _ => ColorFormat::None,
        });
    }

    /// The argument `fragment_state`, for a draw with this many `samples` whose primitives have
    /// `corners` vertices. `invocations` is how often the shader runs for a pixel.
    ///
    /// # Panics
    /// Unless there are 1 to 8 samples, 1 to `samples` invocations and 1 to 3 corners.
    pub fn state_word(samples: u32, invocations: u32, corners: u32) -> u32 {
        assert!(samples <= 8 && (1..=samples).contains(&invocations) && (1..=3).contains(&corners));
        // Invocation n shades sample n, and every `invocations`th one after it.
        let shaded_samples = (0..fragment_state::SHADED_SAMPLES.count)
            .step_by(invocations as usize)
            .map(|sample| 1 << sample)
            .sum();
        fragment_state::SAMPLES.place(samples)
            | fragment_state::SHADED_SAMPLES.place(shaded_samples)
            | fragment_state::LAST_CORNER.place(corners - 1)
            | fragment_state::PER_SAMPLE.place((invocations > 1).into())
    }

    /// Sets [`Self::input_enable`] for a shader that reads these arguments.
    pub(crate) fn enable_arguments(&mut self, arguments: &[Argument]) {
        let mut enabled = 0;
        for argument in arguments {
            enabled |= argument.enable_bit();
        }
        // The hardware gives w only together with perspective weights. The centre's are left off
        // beside the centroid's, which they would make the code choose between.
        if enabled & input_enable::FRAG_COORD_W != 0
            && enabled & input_enable::PERSPECTIVE_CENTROID == 0
        {
            enabled |= input_enable::PERSPECTIVE_CENTRE;
        }
        // It also requires some weights or the line stipple, which fills the fewest registers
        // (Mesa's `radv_shader.c`).
        if enabled & input_enable::ANY_WEIGHTS == 0 {
            enabled |= input_enable::LINE_STIPPLE;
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

fn color_components(shader: &Shader) -> [u8; 8] {
    let mut written = [0; 8];
    for (inst, access) in shader.io_accesses() {
        if let (Location::Color(attachment), true) = (access.io.location, access.is_store()) {
            let is_second_source = access.io.flags.contains(IoFlags::DUAL_SOURCE);
            let components = access.mask.bits(access.ty(shader, inst).components()) as u8;
            written[usize::from(attachment) + usize::from(is_second_source)] |=
                components << access.io.component;
        }
    }
    written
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

/// The slots of the inputs, in the hardware's order: those of the primitive come last.
fn input_slots(usage: &IoUsage, is_per_primitive: impl Fn(Location) -> bool) -> Vec<Location> {
    let mut slots: Vec<_> = usage.inputs.keys().copied().collect();
    // The layer comes in a register.
    slots.retain(|&slot| slot != LAYER);
    // The viewport and the primitive id go at the border, so that the stage before can make either
    // both or the id alone belong to the primitive.
    slots.sort_by_key(|&slot| match slot {
        VIEWPORT => 1,
        PRIMITIVE_ID => 2,
        _ if is_per_primitive(slot) => 3,
        _ => 0,
    });
    slots
}

/// The word of each of `slots`, as if the stage before exported just those.
fn input_words(
    shader: &Shader,
    slots: &[Location],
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
        let word = if slot == POINT_COORD {
            FragmentInput::POINT_COORD | FragmentInput::CONSTANT
        } else if is_per_primitive(slot) || interpolated.contains(&slot) {
            number
        } else if read_by_vertex.contains(&slot) {
            number | FragmentInput::FLAT | FragmentInput::CONSTANT | FragmentInput::API_ORDER
        } else {
            number | FragmentInput::FLAT
        };
        inputs.push(FragmentInput { slot, word });
    }
    inputs
}
