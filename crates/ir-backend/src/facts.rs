//! What lowering a stage needs to know besides its code.

use std::sync::Arc;

use ir_builder::PassError;
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, Location, Qualifiers, ResourceLayout, Shader, Stage};
use ir_passes::io::{Direction, Interface};

use crate::driver::resources::StageResources;
use crate::{Assumptions, CompileError, DescriptorTable, TessDomain};

/// What the source, the neighbours and the key say of one stage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StageFacts {
    /// Its position in the pipeline.
    pub position: usize,
    /// Which stage it is.
    pub stage: Stage,
    /// Its interface as the source declared it, before any varying moved.
    pub declared: Interface,
    /// The distances that come in. The producer decides how many clip, since a stage may read cull
    /// distances without declaring the clip distances before them.
    pub input_distances: Distances,
    /// The distances that go out.
    pub output_distances: Distances,
    /// Whether it is a fragment shader that asks to run for each sample.
    pub per_sample: bool,
    /// The pipeline's domain.
    pub tess_domain: TessDomain,
    /// The invocations in a subgroup.
    pub subgroup_size: u32,
    /// The state that every backend's key has.
    pub assumed: Assumptions,
    /// The resource layout, which the stage fits.
    pub resources: Arc<ResourceLayout>,
    /// Where the descriptors of that layout lie.
    pub descriptors: Arc<DescriptorTable>,
}

impl StageFacts {
    /// The facts of each of `stages`, from those of their sources.
    pub(crate) fn gather(
        stages: &[Shader],
        sources: Vec<SourceFacts>,
        resources: &[StageResources],
        assumed: &Assumptions,
    ) -> Vec<Self> {
        let tess_domain = TessDomain::declared_by(stages).unwrap_or(assumed.tess_domain);
        // How many clip distances the stage before writes, where that is known.
        let mut producer_clips = assumed.input_clip_distances.map(u32::from);

        let mut all = Vec::with_capacity(stages.len());
        for (position, (shader, source)) in stages.iter().zip(sources).enumerate() {
            let mut input_distances = Distances::declared(&source.interface, Direction::Input);
            let output_distances = Distances::declared(&source.interface, Direction::Output);
            if let Some(clips) = producer_clips {
                input_distances.clip = clips;
            }
            producer_clips = Some(output_distances.clip);
            let stage = shader
                .stage()
                .expect("a prepared stage has one entry point");
            all.push(Self {
                position,
                stage,
                declared: source.interface,
                input_distances,
                output_distances,
                per_sample: source.per_sample,
                tess_domain,
                subgroup_size: assumed.subgroup_size_of(stage),
                assumed: *assumed,
                resources: resources[position].layout.clone(),
                descriptors: resources[position].descriptors.clone(),
            });
        }
        all
    }

    /// The distances on one side.
    pub fn distances(&self, side: Direction) -> Distances {
        if side == Direction::Input {
            self.input_distances
        } else {
            self.output_distances
        }
    }

    /// Says that `error` arose in this stage.
    pub fn blame(&self, error: PassError) -> CompileError {
        CompileError::in_stage(self.position, error)
    }
}

/// What a stage's source asks for, before linking removes any of it.
pub(crate) struct SourceFacts {
    interface: Interface,
    per_sample: bool,
}

impl SourceFacts {
    pub(crate) fn of(shader: &Shader) -> Result<Self, PassError> {
        let interface = Interface::of(shader)?;
        Ok(Self {
            per_sample: asks_for_sample_shading(shader, &interface),
            interface,
        })
    }
}

/// In Vulkan, a fragment shader runs for each sample if it has a `Sample` input, or the sample's id
/// or position.
fn asks_for_sample_shading(shader: &Shader, declared: &Interface) -> bool {
    if shader.stage() != Some(Stage::Fragment) {
        return false;
    }
    let is_per_sample = |which| matches!(which, BuiltIn::SAMPLE_ID | BuiltIn::SAMPLE_POSITION);

    let has_sample_input = declared
        .inputs
        .iter()
        .any(|leaf| leaf.qualifiers.contains(Qualifiers::SAMPLE));
    let declares_sample_value = declared.system_values.iter().any(|&(which, variable)| {
        is_per_sample(which) || shader[variable].attrs.has(Qualifiers::SAMPLE)
    });
    // IR that was already semantic may load a system value that it does not declare.
    let loads_sample_value = || {
        shader
            .all_insts()
            .filter_map(|inst| shader.intrinsic::<LoadSystemValue>(inst))
            .any(|load| is_per_sample(load.which))
    };
    has_sample_input || declares_sample_value || loads_sample_value()
}

/// Clip distances, and the cull distances that hardware keeps after them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Distances {
    /// How many clip.
    pub clip: u32,
    /// How many cull.
    pub cull: u32,
}

/// Which of the first eight packed distances the hardware should clip by, and which cull by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DistanceMasks {
    /// A bit for each distance that clips.
    pub clip: u8,
    /// A bit for each distance that culls.
    pub cull: u8,
}

impl Distances {
    fn declared(interface: &Interface, side: Direction) -> Self {
        let (clip, cull) = interface.distance_counts(side);
        Self { clip, cull }
    }

    /// The masks for `shader`, whose outputs are semantic.
    ///
    /// A mask is empty if the shader writes no distance of its kind, since front ends declare both
    /// kinds whether or not the source has them.
    pub fn masks(self, shader: &Shader) -> DistanceMasks {
        let written = self.written_by(shader);
        let lowest_bits = |count: u32| !u8::MAX.unbounded_shl(count);
        let if_written = |mask: u8| if mask & written == 0 { 0 } else { mask };
        DistanceMasks {
            clip: if_written(lowest_bits(self.clip)),
            cull: if_written(lowest_bits(self.cull).unbounded_shl(self.clip)),
        }
    }

    /// A bit for each of the first eight packed distances that `shader` may write.
    fn written_by(self, shader: &Shader) -> u8 {
        let mut written = 0;
        for (inst, access) in shader.io_accesses() {
            if !access.is_store() {
                continue;
            }
            let components = access.mask.bits(access.ty(shader, inst).components()) as u8;
            for location in access.io.locations() {
                let (packed, first) = self.pack(location, access.io.component.into());
                if let Location::ClipCull(slot) = packed {
                    written |= components.unbounded_shl(4 * u32::from(slot) + first);
                }
            }
        }
        written
    }

    /// The slot and the component that one has once the distances are packed. With three clip
    /// distances, `cull0.y` becomes `clip_cull1.x`. What is no distance stays where it is.
    pub fn pack(self, slot: Location, component: u32) -> (Location, u32) {
        let index = match slot {
            Location::Clip(number) => 4 * u32::from(number) + component,
            Location::Cull(number) => 4 * u32::from(number) + component + self.clip,
            _ => return (slot, component),
        };
        (Location::ClipCull((index / 4) as u16), index % 4)
    }
}
