//! A fragment shader's input words and export formats.

use ir_builder::PassError;
use ir_core::intrinsics::StageOp;
use ir_core::{BuiltIn, ExecModeKind, IoFlags, IoKind, Location, Shader};
use ir_passes::io::{Interface, IoUsage};
use linker::backend::{as_text, shades_samples};
use serde::Serialize;

use super::raster::{LAYER, PRIMITIVE_ID, VIEWPORT};
use super::{Argument, Raster};
use crate::hardware::{limits, target};
use crate::{ColorFormat, Key};

pub(crate) const POINT_COORD: Location = Location::BuiltIn(BuiltIn::POINT_COORD);
pub(crate) const DEPTH: Location = Location::BuiltIn(BuiltIn::FRAG_DEPTH);
pub(crate) const STENCIL: Location = Location::BuiltIn(BuiltIn::FRAG_STENCIL_REF);
pub(crate) const SAMPLE_MASK: Location = Location::BuiltIn(BuiltIn::SAMPLE_MASK);

/// How a fragment shader gets its inputs, runs, and exports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fragment {
    /// The inputs, by number.
    pub inputs: Vec<FragmentInput>,
    /// `SPI_PS_INPUT_ENA`.
    pub input_enable: u32,
    /// How each attachment is exported.
    pub colors: [ColorFormat; 8],
    /// How the depth, the stencil reference and the sample mask are.
    pub depth_format: ColorFormat,
    /// Whether it exports the depth.
    pub writes_depth: bool,
    /// Whether it exports the stencil reference.
    pub writes_stencil: bool,
    /// Whether it exports the sample mask.
    pub writes_sample_mask: bool,
    /// Attachment 1 stands for the second source of blending.
    pub dual_source: bool,
    /// It can drop fragments.
    pub discards: bool,
    /// It runs for each sample.
    pub per_sample: bool,
    /// The depth and stencil tests come before it.
    pub early_tests: bool,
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
    /// The parameter belongs to the primitive.
    pub const PER_PRIMITIVE: u32 = 1 << 12;
    /// The rasteriser supplies the place within a point.
    pub const POINT_COORD: u32 = 1 << 17;
}

impl Fragment {
    pub(super) fn new(
        shader: &Shader,
        declared: &Interface,
        usage: &IoUsage,
        raster: Option<&Raster>,
        key: &Key,
    ) -> Result<Self, PassError> {
        let writes = |slot| usage.outputs.get(&slot).is_some_and(|it| it.written != 0);
        let dual_source = usage.outputs.values().any(|it| it.flags.contains(IoFlags::DUAL_SOURCE));
        let colors = std::array::from_fn(|attachment| match attachment {
            1 if dual_source => key.colors[0],
            _ if writes(Location::Color(attachment as u16)) => key.colors[attachment],
            _ => ColorFormat::None,
        });
        let [writes_depth, writes_stencil, writes_sample_mask] =
            [DEPTH, STENCIL, SAMPLE_MASK].map(writes);
        let mut operations = shader.all_insts().filter_map(|inst| shader.intrinsic_of(inst));
        Ok(Self {
            inputs: inputs(shader, usage, raster)?,
            input_enable: 0,
            colors,
            depth_format: match (writes_depth, writes_stencil, writes_sample_mask) {
                (true, _, true) => ColorFormat::Rgba32,
                (false, _, true) => ColorFormat::Uint16,
                (_, true, _) => ColorFormat::Rg32,
                (true, ..) => ColorFormat::R32,
                _ => ColorFormat::None,
            },
            writes_depth,
            writes_stencil,
            writes_sample_mask,
            dual_source,
            discards: operations.any(|op| matches!(op, StageOp::Demote(_) | StageOp::DemoteIf(_))),
            per_sample: shades_samples(shader, declared),
            early_tests: shader.entry_points[0].mode(ExecModeKind::EARLY_FRAGMENT_TESTS).is_some(),
        })
    }

    /// Sets the enable bits. The hardware hangs unless it has some weights to compute.
    pub(crate) fn enable(&mut self, arguments: &[Argument]) {
        const WEIGHTS: u32 = 0x7f;
        const PERSPECTIVE_CENTRE: u32 = 2;
        let bits = arguments.iter().fold(0, |bits, it| bits | it.enable_bit());
        self.input_enable = bits | if bits & WEIGHTS == 0 { PERSPECTIVE_CENTRE } else { 0 };
    }

    /// The number of the input that has a slot.
    pub fn input(&self, slot: Location) -> Option<u32> {
        self.inputs.iter().position(|input| input.slot == slot).map(|at| at as u32)
    }

    /// The target of an attachment. Those that are not exported take no number.
    pub fn color_target(&self, attachment: usize) -> Option<u32> {
        let is_exported = |format: &&ColorFormat| **format != ColorFormat::None;
        self.colors.get(attachment).filter(is_exported)?;
        Some(self.colors[..attachment].iter().filter(is_exported).count() as u32)
    }

    /// The target and the dword of the depth, the stencil reference or the sample mask.
    pub(crate) fn depth_place(&self, slot: Location) -> Option<(u32, u32)> {
        let written = [self.writes_depth, self.writes_stencil, self.writes_sample_mask];
        let at = [DEPTH, STENCIL, SAMPLE_MASK].iter().position(|&it| it == slot)?;
        let skipped = u32::from(self.depth_format.is_compressed());
        written[at].then(|| (target::DEPTH, at as u32 - skipped))
    }
}

fn inputs(
    shader: &Shader,
    usage: &IoUsage,
    raster: Option<&Raster>,
) -> Result<Vec<FragmentInput>, PassError> {
    use FragmentInput as Word;
    let per_primitive = |slot: Location| usage.inputs[&slot].flags.contains(IoFlags::PER_PRIMITIVE);
    let mut slots: Vec<_> = usage.inputs.keys().copied().filter(|&slot| slot != LAYER).collect();
    slots.sort_by_key(|&slot| match slot {
        PRIMITIVE_ID | VIEWPORT => 1,
        _ => 2 * u32::from(per_primitive(slot)),
    });
    PassError::check_limit("fragment inputs", slots.len() as u64, limits::PARAMETERS)?;
    let accesses = || shader.all_insts().filter_map(|inst| shader.io_access(inst));
    let slots_with = |test: fn(IoKind) -> bool| -> std::collections::BTreeSet<_> {
        accesses().filter(|it| test(it.kind)).map(|it| it.io.location).collect()
    };
    let interpolated = slots_with(|kind| matches!(kind, IoKind::Interpolated(_)));
    let by_vertex = slots_with(|kind| matches!(kind, IoKind::InputVertex(_)));
    let word = |number: u8, slot: Location| {
        let entry = raster.map_or(number, |it| it.parameter(slot));
        let parameter = u32::from(entry);
        match entry {
            _ if slot == POINT_COORD => Word::POINT_COORD | Word::CONSTANT,
            Raster::NO_PARAMETER => Word::CONSTANT,
            Raster::FIRST_CONSTANT.. => {
                Word::CONSTANT | u32::from(entry - Raster::FIRST_CONSTANT) << Word::CONSTANT_SHIFT
            }
            _ if raster.map_or(per_primitive(slot), |it| parameter >= it.vertex_parameters) => {
                parameter | Word::PER_PRIMITIVE
            }
            _ if interpolated.contains(&slot) => parameter,
            _ if by_vertex.contains(&slot) => parameter | Word::FLAT | Word::CONSTANT,
            _ => parameter | Word::FLAT,
        }
    };
    Ok((0..).zip(slots).map(|(number, slot)| Word { slot, word: word(number, slot) }).collect())
}
