//! What lowering a stage needs to know besides its code.

use ir_builder::PassError;
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, Location, Qualifiers, Shader, Stage};
use ir_passes::io::{Direction, Interface};

use crate::backend::{Assumptions, CompileError, TessDomain};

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
}

impl StageFacts {
    pub(super) fn gather(
        stages: &[Shader],
        declared: Vec<Declared>,
        assumed: &Assumptions,
    ) -> Vec<Self> {
        let tess_domain = TessDomain::declared_by(stages).unwrap_or(assumed.tess_domain);
        let mut earlier_clips = assumed.input_clip_distances.map(u32::from);
        let of_stage = |(position, (shader, it)): (usize, (&Shader, Declared))| {
            let Declared {
                interface: declared,
                per_sample,
            } = it;
            let [own, outputs] = [Direction::Input, Direction::Output].map(|side| {
                let (clip, cull) = declared.distance_counts(side);
                Distances { clip, cull }
            });
            let clip = earlier_clips.replace(outputs.clip).unwrap_or(own.clip);
            Self {
                position,
                stage: shader.entry_points[0].stage,
                input_distances: Distances { clip, ..own },
                output_distances: outputs,
                per_sample,
                declared,
                tess_domain,
                subgroup_size: assumed.subgroup_size,
            }
        };
        stages
            .iter()
            .zip(declared)
            .enumerate()
            .map(of_stage)
            .collect()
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
        CompileError::in_stage(self.position)(error)
    }
}

/// What a stage's source asks for, before linking removes any of it.
pub(super) struct Declared {
    interface: Interface,
    per_sample: bool,
}

impl Declared {
    pub(super) fn of(shader: &Shader) -> Result<Self, PassError> {
        let interface = Interface::of(shader)?;
        Ok(Self {
            per_sample: shades_samples(shader, &interface),
            interface,
        })
    }
}

fn shades_samples(shader: &Shader, declared: &Interface) -> bool {
    let is_per_sample = |which| [BuiltIn::SAMPLE_ID, BuiltIn::SAMPLE_POSITION].contains(&which);
    let mut loads = shader
        .all_insts()
        .filter_map(|inst| shader.intrinsic::<LoadSystemValue>(inst));
    shader.stage() == Some(Stage::Fragment)
        && (declared
            .inputs
            .iter()
            .any(|leaf| leaf.qualifiers.contains(Qualifiers::SAMPLE))
            || declared.system_values.iter().any(|&(which, variable)| {
                is_per_sample(which) || shader[variable].attrs.has(Qualifiers::SAMPLE)
            })
            || loads.any(|load| is_per_sample(load.which)))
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

impl Distances {
    /// A bit for each of the first eight that clips, and one for each that culls. A mask is empty if
    /// `shader`, whose outputs are semantic, writes none of its kind: front ends declare both unasked.
    pub fn masks(self, shader: &Shader) -> (u8, u8) {
        let mut written = 0;
        for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
            let (Some(value), io) = (access.value, access.io) else {
                continue;
            };
            let components = access.mask.bits(shader.ty(value).components()) as u8;
            for slot in (0..io.slots).filter_map(|at| io.location.offset_by(at.into())) {
                if let (Location::ClipCull(n), first) = self.pack(slot, io.component.into()) {
                    written |= components.unbounded_shl(4 * u32::from(n) + first);
                }
            }
        }
        let [clips, culls] = [self.clip, self.cull].map(|count| !u8::MAX.unbounded_shl(count));
        let if_written = |mask: u8| if mask & written == 0 { 0 } else { mask };
        (
            if_written(clips),
            if_written(culls.unbounded_shl(self.clip)),
        )
    }

    /// The slot and the component that one has once the distances are packed.
    pub fn pack(self, slot: Location, component: u32) -> (Location, u32) {
        let at = match slot {
            Location::Clip(n) => 4 * u32::from(n) + component,
            Location::Cull(n) => 4 * u32::from(n) + component + self.clip,
            _ => return (slot, component),
        };
        (Location::ClipCull((at / 4) as u16), at % 4)
    }
}
