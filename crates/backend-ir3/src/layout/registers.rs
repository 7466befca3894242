//! Inputs and outputs in registers, which are numbered 4 × register + component.

use ir_backend::serialize::as_text;
use ir_core::Location;
use serde::{Deserialize, Serialize};

use super::{Capture, StageLayout};
use crate::hardware::VEC4_DWORDS;

/// Stands where there is no register. It is `r63.x`, as in Mesa.
pub const NO_REGISTER: u32 = 252;

/// The first of the shared registers, `r48.x`.
const FIRST_SHARED_REGISTER: u32 = 48 * VEC4_DWORDS;

/// The kinds of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RegisterFile {
    /// 32 bits for each lane.
    Full,
    /// 16 bits for each lane. Half registers 2n and 2n + 1 are the two halves of full register n.
    Half,
    /// 32 bits for a whole subgroup, from `r48.x` on.
    Shared,
}

/// Something that the hardware can put in registers before a shader starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Preload {
    /// The vertex attribute at this location.
    Attribute(u16),
    /// The vertex index, with the base vertex added.
    VertexId,
    /// The instance index, with the base instance added.
    InstanceIndex,
    /// The view.
    ViewIndex,
    /// The primitive's number in the draw.
    PrimitiveId,
    /// What `load_tcs_header_ir3` or `load_gs_header_ir3` gives.
    Header,
    /// What `load_rel_patch_id_ir3` gives.
    RelPatchId,
    /// The first two tessellation coordinates.
    TessCoord,
    /// Perspective weights at the pixel's centre.
    PerspectivePixel,
    /// Perspective weights at the centroid.
    PerspectiveCentroid,
    /// Perspective weights at the sample.
    PerspectiveSample,
    /// Linear weights at the pixel's centre.
    LinearPixel,
    /// Linear weights at the centroid.
    LinearCentroid,
    /// Linear weights at the sample.
    LinearSample,
    /// `1 / w` at the pixel's centre.
    CenterInverseW,
    /// The fragment's coordinates: x and y in sixteenths of a pixel, and z and w as floats.
    FragCoord,
    /// Zero if the primitive faces the front, and otherwise all ones.
    Face,
    /// The sample's number.
    SampleId,
    /// The covered samples.
    SampleMask,
    /// The fragment's shading rate, with its two fields the other way round than in SPIR-V.
    ShadingRate,
    /// The invocation's place in its workgroup.
    LocalInvocationId,
    /// The workgroup's place, counted from the dispatch's base group.
    WorkgroupId,
    /// The texel of the [`Prefetch`](super::Prefetch) with this number.
    Prefetch(u8),
}

impl Preload {
    /// The kind of register that the hardware puts it in.
    pub fn file(self) -> RegisterFile {
        match self {
            Self::Face | Self::SampleId => RegisterFile::Half,
            Self::WorkgroupId => RegisterFile::Shared,
            _ => RegisterFile::Full,
        }
    }

    /// How many registers it fills.
    pub fn components(self) -> u32 {
        use Preload::*;
        match self {
            Attribute(_) | FragCoord | Prefetch(_) => 4,
            LocalInvocationId | WorkgroupId => 3,
            PerspectivePixel | PerspectiveCentroid | PerspectiveSample => 2,
            LinearPixel | LinearCentroid | LinearSample | TessCoord => 2,
            _ => 1,
        }
    }
}

/// Registers to fill before a shader starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InputRegister {
    /// What they are filled with.
    pub value: Preload,
    /// The register of its first component. The others follow.
    pub register: u32,
    /// The components that the shader reads.
    pub mask: u32,
    /// The kind of register.
    pub file: RegisterFile,
}

impl InputRegister {
    /// The first full register after those that it takes, or takes a half of.
    fn full_end(&self) -> u32 {
        let end = self.register + self.value.components();
        match self.file {
            RegisterFile::Full => end,
            RegisterFile::Half => end.div_ceil(2),
            RegisterFile::Shared => 0,
        }
    }
}

impl StageLayout {
    /// The first register of `value`, if the shader reads it.
    pub fn input_register(&self, value: Preload) -> Option<u32> {
        let input = self.inputs.iter().find(|input| input.value == value)?;
        Some(input.register)
    }

    /// The register of one component of `value`, which is set aside on first use.
    pub(crate) fn preload(&mut self, value: Preload, component: u32) -> u32 {
        let known = self.inputs.iter().position(|input| input.value == value);
        let position = known.unwrap_or(self.inputs.len());
        if known.is_none() {
            let first_free = self
                .inputs
                .iter()
                .map(InputRegister::full_end)
                .max()
                .unwrap_or(0);
            let file = value.file();
            let register = match file {
                RegisterFile::Full => first_free,
                RegisterFile::Half => 2 * first_free,
                // Only the workgroup's id lies there.
                RegisterFile::Shared => FIRST_SHARED_REGISTER,
            };
            self.inputs.push(InputRegister {
                value,
                register,
                mask: 0,
                file,
            });
        }
        let input = &mut self.inputs[position];
        input.mask |= 1 << component;
        input.register + component
    }

    /// The register that holds a captured dword. [`Vpc::location_of`](super::Vpc::location_of) finds
    /// that in the varying store.
    pub fn captured_register(&self, capture: &Capture) -> Option<u32> {
        Some(self.output(capture.slot)?.register + u32::from(capture.component))
    }

    /// The registers that hold `slot` for the varying store.
    pub fn output(&self, slot: Location) -> Option<OutputRegister> {
        let outputs = self.outputs.as_ref()?;
        outputs.iter().find(|output| output.slot == slot).copied()
    }
}

/// Four registers that hold one slot for the varying store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutputRegister {
    /// The slot.
    #[serde(with = "as_text")]
    pub slot: Location,
    /// The register of its x.
    pub register: u32,
    /// The components that are written.
    pub mask: u32,
}

/// The registers of one colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ColorRegister {
    /// The register of red, or [`NO_REGISTER`].
    pub register: u32,
    /// Whether they are [half registers](RegisterFile::Half).
    pub half: bool,
}

/// The registers that a fragment shader leaves its results in, each [`NO_REGISTER`] if unwritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FragmentOutputs {
    /// The colours.
    pub colors: [ColorRegister; 8],
    /// Four bits for each colour: the components that are written.
    pub color_mask: u32,
    /// The depth.
    pub depth: u32,
    /// The sample mask.
    pub sample_mask: u32,
    /// The stencil reference.
    pub stencil: u32,
}

impl FragmentOutputs {
    pub(crate) const NONE: Self = Self {
        colors: [ColorRegister {
            register: NO_REGISTER,
            half: false,
        }; 8],
        color_mask: 0,
        depth: NO_REGISTER,
        sample_mask: NO_REGISTER,
        stencil: NO_REGISTER,
    };
}
