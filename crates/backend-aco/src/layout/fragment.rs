//! A fragment shader's input words and export formats.

use ir_backend::StageFacts;
use ir_backend::serialize::as_text;
use ir_backend::slot::*;
use ir_builder::PassError;
use ir_core::{BuiltIn, IoFlags, IoKind, Location, Shader};
use ir_passes::io::IoUsage;
use serde::Serialize;

use super::{Argument, FragmentState, RasterLayout};
use crate::hardware::{limits, target};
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
    /// How the depth, the stencil reference and the sample mask are.
    pub depth_format: ColorFormat,
}

/// One input of a fragment shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FragmentInput {
    /// Its slot.
    #[serde(serialize_with = "as_text")]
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
        let writes = |slot| usage.outputs.get(&slot).is_some_and(|it| it.written != 0);
        let state = FragmentState::of(shader, facts);
        let colors = std::array::from_fn(|attachment| match attachment {
            1 if state.dual_source => key.colors[0],
            _ if writes(Location::Color(attachment as u16)) => key.colors[attachment],
            _ => ColorFormat::None,
        });
        let FragmentState {
            writes_depth,
            writes_stencil,
            writes_sample_mask,
            ..
        } = state;
        let (inputs, primitive_inputs) = inputs(shader, usage, raster)?;
        Ok(Self {
            state,
            inputs,
            primitive_inputs,
            input_enable: 0,
            colors,
            depth_format: match (writes_depth, writes_stencil, writes_sample_mask) {
                (true, _, true) => ColorFormat::Rgba32,
                (false, _, true) => ColorFormat::Uint16,
                (_, true, _) => ColorFormat::Rg32,
                (true, ..) => ColorFormat::R32,
                _ => ColorFormat::None,
            },
        })
    }

    /// Sets the enable bits. The hardware hangs unless it has some weights to compute, and needs
    /// perspective ones for the fragment's w.
    pub(crate) fn enable(&mut self, arguments: &[Argument]) {
        const ANY_WEIGHTS: u32 = 0x7f;
        const PERSPECTIVE: u32 = 0xf;
        const PERSPECTIVE_CENTRE: u32 = 2;
        let bits = arguments.iter().fold(0, |bits, it| bits | it.enable_bit());
        let reads_w = arguments.contains(&Argument::System(BuiltIn::FRAG_COORD, 3));
        let needed = if reads_w { PERSPECTIVE } else { ANY_WEIGHTS };
        self.input_enable = bits
            | if bits & needed == 0 {
                PERSPECTIVE_CENTRE
            } else {
                0
            };
    }

    /// The number of the input that has a slot.
    pub fn input(&self, slot: Location) -> Option<u32> {
        self.inputs
            .iter()
            .position(|input| input.slot == slot)
            .map(|at| at as u32)
    }

    /// The target of an attachment. Those that are not exported take no number.
    pub fn color_target(&self, attachment: usize) -> Option<u32> {
        let is_exported = |format: &&ColorFormat| **format != ColorFormat::None;
        self.colors.get(attachment).filter(is_exported)?;
        Some(self.colors[..attachment].iter().filter(is_exported).count() as u32)
    }

    /// The target and the dword of the depth, the stencil reference or the sample mask.
    pub(crate) fn depth_place(&self, slot: Location) -> Option<(u32, u32)> {
        let written = [
            self.state.writes_depth,
            self.state.writes_stencil,
            self.state.writes_sample_mask,
        ];
        let at = [DEPTH, STENCIL, SAMPLE_MASK]
            .iter()
            .position(|&it| it == slot)?;
        let skipped = u32::from(self.depth_format.is_compressed());
        written[at].then(|| (target::DEPTH, at as u32 - skipped))
    }
}

/// The inputs, and how many of them belong to the primitive.
fn inputs(
    shader: &Shader,
    usage: &IoUsage,
    raster: Option<&RasterLayout>,
) -> Result<(Vec<FragmentInput>, u32), PassError> {
    use FragmentInput as Word;
    let per_primitive = |slot: Location| match raster.map(|it| (it, it.parameter(slot))) {
        Some((it, entry)) if entry < RasterLayout::FIRST_CONSTANT => {
            u32::from(entry) >= it.vertex_parameters
        }
        _ => usage.inputs[&slot].flags.contains(IoFlags::PER_PRIMITIVE),
    };
    let mut slots: Vec<_> = usage
        .inputs
        .keys()
        .copied()
        .filter(|&slot| slot != LAYER)
        .collect();
    // These two go between the others, so that they can count as either kind.
    slots.sort_by_key(|&slot| {
        match (per_primitive(slot), matches!(slot, PRIMITIVE_ID | VIEWPORT)) {
            (false, between) => u32::from(between),
            (true, between) => 3 - u32::from(between),
        }
    });
    let primitive_inputs = slots.iter().filter(|&&slot| per_primitive(slot)).count() as u32;
    PassError::check_limit("fragment inputs", slots.len() as u64, limits::PARAMETERS)?;
    let accesses = || shader.all_insts().filter_map(|inst| shader.io_access(inst));
    let slots_with = |test: fn(IoKind) -> bool| -> std::collections::BTreeSet<_> {
        accesses()
            .filter(|it| test(it.kind))
            .map(|it| it.io.location)
            .collect()
    };
    let interpolated = slots_with(|kind| matches!(kind, IoKind::Interpolated(_)));
    let by_vertex = slots_with(|kind| matches!(kind, IoKind::InputVertex(_)));
    let word = |number: u8, slot: Location| {
        let entry = raster.map_or(number, |it| it.parameter(slot));
        let parameter = u32::from(entry);
        match entry {
            _ if slot == POINT_COORD => Word::POINT_COORD | Word::CONSTANT,
            RasterLayout::NO_PARAMETER => Word::CONSTANT,
            RasterLayout::FIRST_CONSTANT.. => {
                Word::CONSTANT
                    | u32::from(entry - RasterLayout::FIRST_CONSTANT) << Word::CONSTANT_SHIFT
            }
            _ if per_primitive(slot) || interpolated.contains(&slot) => parameter,
            _ if by_vertex.contains(&slot) => parameter | Word::FLAT | Word::CONSTANT,
            _ => parameter | Word::FLAT,
        }
    };
    let inputs = (0..).zip(slots).map(|(number, slot)| Word {
        slot,
        word: word(number, slot),
    });
    Ok((inputs.collect(), primitive_inputs))
}
