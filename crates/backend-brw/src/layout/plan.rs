//! From what each stage reads and writes to the maps of a pipeline.

use std::collections::BTreeSet;

use ir_backend::StageFacts;
use ir_backend::slot::{INDICES, LAYER, PRIMITIVE_ID, VIEWPORT};
use ir_backend::{FragmentState, Options, TessDomain};
use ir_builder::PassError;
use ir_core::{IoKind, Location, Shader, Stage};
use ir_passes::io::{Direction, IoUsage};

use super::{Arrangement, Capture, FragmentLayout, SlotMap, StageLayout, UrbSetup};
use crate::Key;

/// The locations on one side of a stage.
#[derive(Clone, Debug, Default)]
struct Side {
    /// Those of vertices and patches.
    vertex: BTreeSet<Location>,
    /// Those of mesh primitives.
    primitive: BTreeSet<Location>,
}

/// What a stage reads and writes.
#[derive(Clone, Debug)]
pub(crate) struct Survey {
    stage: Stage,
    usage: IoUsage,
    clip_distances: u8,
    /// The distances that clip.
    clip_mask: u8,
    has_lines: bool,
    captures: Vec<Capture>,
    fragment: Option<FragmentState>,
    inputs: Side,
    outputs: Side,
}

impl Survey {
    pub(crate) fn of(shader: &Shader, facts: &StageFacts) -> Result<Self, PassError> {
        let (mut inputs, mut outputs) = (Side::default(), Side::default());
        for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
            let side = if access.kind.is_output() {
                &mut outputs
            } else {
                &mut inputs
            };
            let set = match (access.kind, access.io.location) {
                (IoKind::PerPrimitiveOutput(_), _) => &mut side.primitive,
                (IoKind::PerPrimitiveInput, Location::Generic(_)) => &mut side.primitive,
                _ => &mut side.vertex,
            };
            let reach =
                (0..access.io.slots.into()).filter_map(|it| access.io.location.offset_by(it));
            set.extend(reach.filter(|&location| !INDICES.contains(&location)));
        }
        Ok(Self {
            stage: facts.stage,
            usage: IoUsage::of(shader)?,
            clip_distances: facts.output_distances.clip as u8,
            clip_mask: facts.output_distances.masks(shader).clip,
            has_lines: facts.tess_domain == TessDomain::Isolines,
            captures: Capture::all(shader),
            fragment: (facts.stage == Stage::Fragment).then(|| FragmentState::of(shader, facts)),
            inputs,
            outputs,
        })
    }

    /// Whether `slot` belongs to a mesh's primitives on one side of `stage`, if this is that stage.
    pub(super) fn is_per_primitive(&self, stage: Stage, side: Direction, slot: Location) -> bool {
        let side = if side == Direction::Input {
            &self.inputs
        } else {
            &self.outputs
        };
        self.stage == stage && side.primitive.contains(&slot)
    }
}

/// Gives each stage its input and output maps.
pub(crate) fn assign_slots(surveys: &[Survey], key: &Key, options: &Options) -> Vec<StageLayout> {
    let lines = surveys.iter().any(|it| it.has_lines);
    let has_mesh = key.mesh_shader
        || surveys
            .iter()
            .any(|it| it.stage == Stage::Mesh || !it.inputs.primitive.is_empty());
    let apart = if has_mesh {
        Arrangement::SeparateMesh
    } else {
        Arrangement::Separate
    };
    let maps = |arrangement, side: &Side, is_patch: bool| {
        let entry = match is_patch {
            true => SlotMap::patch(arrangement, &side.vertex, lines),
            false => SlotMap::vue(arrangement, &side.vertex),
        };
        (entry, SlotMap::primitive(arrangement, &side.primitive))
    };
    let mut layouts: Vec<StageLayout> = Vec::new();
    for (at, own) in surveys.iter().enumerate() {
        let mut layout = StageLayout::new(own.stage);
        let producer = layouts.last().filter(|it| it.outputs.slots() > 0);
        if takes_entries(own.stage) {
            let (entry, records) = match producer {
                Some(it) if !options.separate => (it.outputs.clone(), it.primitives.clone()),
                _ => {
                    let has_id = producer.map(|it| it.outputs.slot(PRIMITIVE_ID).is_some());
                    let mut side = own.inputs.clone();
                    side.vertex.remove(&PRIMITIVE_ID);
                    let is_moved = has_id.unwrap_or(key.input_primitive_id) && !has_mesh;
                    side.vertex.extend(is_moved.then_some(PRIMITIVE_ID));
                    maps(apart, &side, own.stage == Stage::TessEval)
                }
            };
            layout.inputs = entry;
            if own.stage == Stage::Fragment && has_mesh {
                layout.primitives = records;
            }
        }
        if let Some(state) = own.fragment {
            let mut read = own.inputs.vertex.clone();
            read.retain(|location| ![LAYER, VIEWPORT].contains(location));
            let urb_setup = UrbSetup::new(&read, &layout.inputs, has_mesh);

            layout.fragment = Some(FragmentLayout {
                state,
                urb_setup,
                ..Default::default()
            });
        } else if !matches!(own.stage, Stage::Task | Stage::Compute) {
            let consumer = surveys.get(at + 1).filter(|_| !options.separate);
            let mut side = own.outputs.clone();
            // A dynamic index may reach slots that nothing writes, and needs them to be there.
            if let Some(Survey { inputs, .. }) = consumer {
                side.vertex
                    .extend(inputs.vertex.iter().filter(|it| it.number().is_some()));
                side.primitive.extend(&inputs.primitive);
            }
            let arrangement = if consumer.is_some() {
                Arrangement::Fixed
            } else {
                apart
            };
            let (entry, records) = maps(arrangement, &side, own.stage == Stage::TessControl);
            layout.outputs = entry;
            if own.stage == Stage::Mesh {
                layout.primitives = records;
            }
            record_writes(own, &mut layout);
        }
        layouts.push(layout);
    }
    layouts
}

fn takes_entries(stage: Stage) -> bool {
    matches!(
        stage,
        Stage::TessControl | Stage::TessEval | Stage::Geometry | Stage::Fragment
    )
}

fn record_writes(survey: &Survey, layout: &mut StageLayout) {
    let outputs = &survey.usage.outputs;
    layout.written = outputs
        .iter()
        .filter(|it| it.1.written != 0)
        .map(|it| *it.0)
        .collect();
    let written = |slot| {
        outputs
            .get(&Location::ClipCull(slot))
            .map_or(0, |it| it.written)
    };
    let distances = written(0) | written(1) << 4;
    layout.clip_distances = survey.clip_distances;
    layout.captures.clone_from(&survey.captures);
    let clips = survey.clip_mask;
    (layout.clip_mask, layout.cull_mask) = (distances & clips, distances & !clips);
}
