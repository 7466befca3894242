//! From what each stage reads and writes to the slot maps of a pipeline.
//!
//! Between linked stages the producer's map is packed, and the consumer gets a copy. An unlinked stage
//! builds its own map in a separate [`Arrangement`], where a location's slot does not depend on what
//! else is used.

use std::collections::BTreeSet;

use ir_backend::slot::{INDICES, LAYER, POINT_COORD, PRIMITIVE_ID, VIEWPORT};
use ir_backend::{FragmentState, Options, SampleShading, StageFacts, TessDomain};
use ir_builder::PassError;
use ir_core::{IoKind, Location, Shader, Stage};
use ir_passes::io::{Direction, IoUsage};

use super::map::{PRIMITIVE_HEADER, SECOND_POSITION};
use super::{Arrangement, Capture, FragmentLayout, Multiview, SlotMap, StageLayout, UrbSetup};
use crate::Key;
use crate::hardware::{GEOMETRY_WIDTH, SLOT_DWORDS};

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
    subgroup_size: u32,
    usage: IoUsage,
    clip_distances: u8,
    /// A bit for each of the eight distances that clips.
    clip_mask: u8,
    has_isolines: bool,
    captures: Vec<Capture>,
    fragment: Option<FragmentState>,
    inputs: Locations,
    outputs: Locations,
    /// The per-primitive varyings that a mesh shader keeps in its VUEs.
    pub(crate) remapped: Vec<Location>,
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
            subgroup_size: facts.subgroup_size,
            remapped: Vec::new(),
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

    /// Adds the inputs and outputs that carry the view from stage to stage.
    fn add_views(&mut self, multiview: Multiview) {
        if multiview.replicates && self.stage == Stage::Vertex {
            self.outputs.vertex.insert(SECOND_POSITION);
        }
        if matches!(
            self.stage,
            Stage::TessControl | Stage::TessEval | Stage::Geometry
        ) {
            self.inputs.vertex.insert(LAYER);
            self.outputs.vertex.insert(LAYER);
        }
    }

    /// Moves a mesh's per-primitive varyings to its VUEs, if its clip distances would corrupt them.
    fn remap_primitives_if_clipped(&mut self) {
        let is_distance = |location: &Location| matches!(location, Location::ClipCull(_));
        if self.outputs.vertex.iter().any(is_distance) {
            let is_varying = |location: &Location| !PRIMITIVE_HEADER.contains(location);
            self.remapped = self
                .outputs
                .primitive
                .iter()
                .copied()
                .filter(is_varying)
                .collect();
            self.outputs
                .primitive
                .retain(|location| !is_varying(location));
            self.outputs.vertex.extend(&self.remapped);
        }
    }

    /// Decides which of a fragment shader's inputs may come from a mesh primitive's record, and which
    /// from attributes. `producer` is the stage that it is linked with.
    fn sort_fragment_inputs(&mut self, producer: Option<&Self>, has_mesh: bool, key: &Key) {
        let Locations { vertex, primitive } = &mut self.inputs;
        if producer.is_some_and(|producer| !producer.remapped.is_empty()) {
            vertex.append(primitive);
            return;
        }
        if producer.is_none() && key.chip.loses_primitive_varyings() {
            // Only the draw shows whether the mesh shader has moved them.
            vertex.extend(primitive.iter());
        }
        let may_follow_mesh = producer.map_or(has_mesh, |producer| producer.stage == Stage::Mesh);
        if may_follow_mesh {
            primitive.extend(vertex.take(&PRIMITIVE_ID));
        }
    }

    /// The lanes of its threads.
    fn dispatch_width(&self) -> u32 {
        match (self.stage, self.fragment) {
            (Stage::Compute | Stage::Task | Stage::Mesh, _) => self.subgroup_size,
            // A wider write cannot carry a stencil reference, and hangs with a second source
            // (`brw_compile_fs.cpp`).
            (_, Some(state)) if state.dual_source || state.writes_stencil => 8,
            (_, Some(_)) => self.subgroup_size,
            (_, None) => GEOMETRY_WIDTH,
        }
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
pub(crate) fn assign_slots(
    stages: &mut [StageIo],
    multiview: Option<Multiview>,
    key: &Key,
    options: &Options,
) -> Vec<StageLayout> {
    let implies_mesh = |io: &StageIo| io.stage == Stage::Mesh || !io.inputs.primitive.is_empty();
    let planner = Planner {
        key,
        separate: options.separate,
        has_isolines: stages.iter().any(|io| io.has_isolines),
        has_mesh: key.mesh_shader || stages.iter().any(implies_mesh),
    };
    let mut previous: Option<&StageIo> = None;
    for io in &mut *stages {
        if let Some(multiview) = multiview {
            io.add_views(multiview);
        }
        if io.stage == Stage::Mesh && key.chip.loses_primitive_varyings() {
            io.remap_primitives_if_clipped();
        }
        if io.stage == Stage::Fragment {
            let linked = previous.filter(|_| !options.separate);
            io.sort_fragment_inputs(linked, planner.has_mesh, key);
        }
        previous = Some(io);
    }

    let mut layouts: Vec<StageLayout> = Vec::new();
    for (position, io) in stages.iter().enumerate() {
        let mut layout = StageLayout::new(io.stage, io.subgroup_size);
        layout.dispatch_width = io.dispatch_width();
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
                layout.primitives = producer.primitives.after_primitive_header();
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
        used.remove(&POINT_COORD);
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
    fn fragment(&self, io: &StageIo, mut state: FragmentState, vue: &SlotMap) -> FragmentLayout {
        state.per_sample |= self.key.sample_shading == SampleShading::On;
        let mut attributes = io.inputs.vertex.clone();
        // These come in the payload.
        attributes.remove(&LAYER);
        attributes.remove(&VIEWPORT);
        FragmentLayout {
            state,
            alpha_to_coverage: self.key.alpha_to_coverage,
            dynamic_sample_shading: self.key.sample_shading == SampleShading::Dynamic,
            urb_setup: UrbSetup::new(&attributes, vue, self.has_mesh),
            ..FragmentLayout::default()
        }
    }
}
