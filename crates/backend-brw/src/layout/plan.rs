//! From what each stage reads and writes to the slot maps of a pipeline.
//!
//! Between linked stages the producer's map is packed, and the consumer gets a copy. An unlinked stage
//! builds its own map in a separate [`Arrangement`], where a location's slot does not depend on what
//! else is used.

use std::collections::BTreeSet;

use ir_backend::slot::{INDICES, LAYER, PRIMITIVE_ID, VIEWPORT};
use ir_backend::{FragmentState, Options, StageFacts, TessDomain};
use ir_builder::PassError;
use ir_core::{IoKind, Location, Shader, Stage};
use ir_passes::io::{Direction, IoUsage};

use super::{Arrangement, Capture, FragmentLayout, SlotMap, StageLayout, UrbSetup};
use crate::Key;
use crate::hardware::SLOT_DWORDS;

/// The locations of a stage's inputs, or of its outputs.
#[derive(Clone, Debug, Default)]
struct Locations {
    /// Those of vertices and patches.
    vertex: BTreeSet<Location>,
    /// Those of mesh primitives.
    primitive: BTreeSet<Location>,
}

/// What a stage reads and writes.
#[derive(Clone, Debug)]
pub(crate) struct StageIo {
    stage: Stage,
    usage: IoUsage,
    clip_distances: u8,
    /// A bit for each of the eight distances that clips.
    clip_mask: u8,
    has_isolines: bool,
    captures: Vec<Capture>,
    fragment: Option<FragmentState>,
    inputs: Locations,
    outputs: Locations,
}

impl StageIo {
    pub(crate) fn of(shader: &Shader, facts: &StageFacts) -> Result<Self, PassError> {
        let mut inputs = Locations::default();
        let mut outputs = Locations::default();
        for (_, access) in shader.io_accesses() {
            let set = match (access.kind, access.io.location) {
                (IoKind::PerPrimitiveOutput(_), _) => &mut outputs.primitive,
                (IoKind::PerPrimitiveInput, Location::Generic(_)) => &mut inputs.primitive,
                (kind, _) if kind.is_output() => &mut outputs.vertex,
                _ => &mut inputs.vertex,
            };
            // A mesh's indices have an array of their own.
            let locations = access.io.locations();
            set.extend(locations.filter(|location| !INDICES.contains(location)));
        }
        Ok(Self {
            stage: facts.stage,
            usage: IoUsage::of(shader)?,
            clip_distances: facts.output_distances.clip as u8,
            clip_mask: facts.output_distances.masks(shader).clip,
            has_isolines: facts.tess_domain == TessDomain::Isolines,
            captures: Capture::all(shader),
            fragment: (facts.stage == Stage::Fragment).then(|| FragmentState::of(shader, facts)),
            inputs,
            outputs,
        })
    }

    /// Whether an input or output belongs to a mesh's primitives.
    pub(super) fn is_per_primitive(&self, direction: Direction, slot: Location) -> bool {
        let locations = match direction {
            Direction::Input => &self.inputs,
            _ => &self.outputs,
        };
        locations.primitive.contains(&slot)
    }

    /// Tells the layout which outputs are written, which fixed-function hardware must know.
    fn record_writes(&self, layout: &mut StageLayout) {
        let mut distances = 0;
        for (&location, used) in &self.usage.outputs {
            if used.written != 0 {
                layout.written.insert(location);
            }
            if let Location::ClipCull(number @ (0 | 1)) = location {
                distances |= used.written << (SLOT_DWORDS * u32::from(number));
            }
        }
        layout.clip_distances = self.clip_distances;
        layout.clip_mask = distances & self.clip_mask;
        layout.cull_mask = distances & !self.clip_mask;
        layout.captures.clone_from(&self.captures);
    }
}

/// Gives each stage its input and output maps.
pub(crate) fn assign_slots(stages: &[StageIo], key: &Key, options: &Options) -> Vec<StageLayout> {
    let implies_mesh = |io: &StageIo| io.stage == Stage::Mesh || !io.inputs.primitive.is_empty();
    let planner = Planner {
        key,
        separate: options.separate,
        has_isolines: stages.iter().any(|io| io.has_isolines),
        has_mesh: key.mesh_shader || stages.iter().any(implies_mesh),
    };
    let mut layouts: Vec<StageLayout> = Vec::new();
    for (position, io) in stages.iter().enumerate() {
        let mut layout = StageLayout::new(io.stage);
        let producer = layouts.last().filter(|last| last.outputs.slots() > 0);
        if matches!(
            io.stage,
            Stage::TessControl | Stage::TessEval | Stage::Geometry | Stage::Fragment
        ) {
            planner.assign_inputs(io, producer, &mut layout);
        }
        if let Some(state) = io.fragment {
            layout.fragment = Some(planner.fragment(io, state, &layout.inputs));
        } else if !matches!(io.stage, Stage::Task | Stage::Compute) {
            planner.assign_outputs(io, stages.get(position + 1), &mut layout);
            io.record_writes(&mut layout);
        }
        layouts.push(layout);
    }
    layouts
}

/// What the maps of all stages depend on.
struct Planner<'a> {
    key: &'a Key,
    separate: bool,
    has_isolines: bool,
    /// Whether the fragment shader may follow a mesh shader.
    has_mesh: bool,
}

impl Planner<'_> {
    fn unlinked_arrangement(&self) -> Arrangement {
        if self.has_mesh {
            Arrangement::SeparateMesh
        } else {
            Arrangement::Separate
        }
    }

    fn assign_inputs(
        &self,
        io: &StageIo,
        producer: Option<&StageLayout>,
        layout: &mut StageLayout,
    ) {
        let reads_records = io.stage == Stage::Fragment && self.has_mesh;
        if let Some(producer) = producer
            && !self.separate
        {
            layout.inputs = producer.outputs.clone();
            if reads_records {
                layout.primitives = producer.primitives.clone();
            }
            return;
        }

        // The primitive id comes before the generics and moves them. So its slot depends on whether
        // the producer writes it, and not on whether this stage reads it.
        let has_primitive_id = match producer {
            Some(producer) => producer.outputs.slot(PRIMITIVE_ID).is_some(),
            None => self.key.input_primitive_id,
        };
        let mut used = io.inputs.vertex.clone();
        if has_primitive_id && !self.has_mesh {
            used.insert(PRIMITIVE_ID);
        } else {
            used.remove(&PRIMITIVE_ID);
        }
        let arrangement = self.unlinked_arrangement();
        layout.inputs = match io.stage {
            Stage::TessEval => SlotMap::patch(arrangement, &used, self.has_isolines),
            _ => SlotMap::vue(arrangement, &used),
        };
        if reads_records {
            layout.primitives = SlotMap::primitive(arrangement, &io.inputs.primitive);
        }
    }

    fn assign_outputs(&self, io: &StageIo, consumer: Option<&StageIo>, layout: &mut StageLayout) {
        let mut used = io.outputs.clone();
        let mut arrangement = self.unlinked_arrangement();
        if let Some(consumer) = consumer
            && !self.separate
        {
            arrangement = Arrangement::Fixed;
            // A dynamic index may reach slots that nothing writes, and needs them to be there.
            let read = consumer.inputs.vertex.iter();
            used.vertex
                .extend(read.filter(|location| location.number().is_some()));
            used.primitive.extend(&consumer.inputs.primitive);
        }
        layout.outputs = match io.stage {
            Stage::TessControl => SlotMap::patch(arrangement, &used.vertex, self.has_isolines),
            _ => SlotMap::vue(arrangement, &used.vertex),
        };
        if io.stage == Stage::Mesh {
            layout.primitives = SlotMap::primitive(arrangement, &used.primitive);
        }
    }

    /// The part of a fragment shader's state that is known before lowering.
    fn fragment(&self, io: &StageIo, state: FragmentState, vue: &SlotMap) -> FragmentLayout {
        let mut attributes = io.inputs.vertex.clone();
        // These come in the payload.
        attributes.remove(&LAYER);
        attributes.remove(&VIEWPORT);
        FragmentLayout {
            state,
            urb_setup: UrbSetup::new(&attributes, vue, self.has_mesh),
            ..FragmentLayout::default()
        }
    }
}
