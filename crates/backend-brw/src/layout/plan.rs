//! From what each stage reads and writes to the maps of a pipeline.

use std::collections::BTreeSet;

use ir_builder::PassError;
use ir_core::{BuiltIn, IoKind, Location, Shader, Stage};
use ir_passes::io::{Direction, IoUsage};
use linker::backend::{IoTable, Options, TessDomain};

use super::map::{LAYER, PRIMITIVE_ID, VIEWPORT};
use super::{Arrangement, Capture, FragmentLayout, SlotMap, StageLayout, UrbSetup, VertexElement};
use crate::Key;
use crate::hardware::limits;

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
    usage: IoUsage,
    /// How many clip and cull distances it declares.
    pub(crate) output_distances: (u32, u32),
    stage: Stage,
    input_clips: u32,
    per_sample: bool,
    inputs: Side,
    outputs: Side,
}

pub(crate) fn is_indices(location: Location) -> bool {
    use BuiltIn as B;
    let all =
        [B::PRIMITIVE_POINT_INDICES, B::PRIMITIVE_LINE_INDICES, B::PRIMITIVE_TRIANGLE_INDICES];
    all.map(Location::BuiltIn).contains(&location)
}

impl Survey {
    pub(crate) fn new(
        shader: &Shader,
        usage: IoUsage,
        input_clips: u32,
        output_distances: (u32, u32),
        per_sample: bool,
    ) -> Self {
        let (mut inputs, mut outputs) = (Side::default(), Side::default());
        for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
            let side = if access.kind.is_output() { &mut outputs } else { &mut inputs };
            let set = match (access.kind, access.io.location) {
                (IoKind::PerPrimitiveOutput(_), _) => &mut side.primitive,
                (IoKind::PerPrimitiveInput, Location::Generic(_)) => &mut side.primitive,
                _ => &mut side.vertex,
            };
            let reach =
                (0..access.io.slots.into()).filter_map(|it| access.io.location.offset_by(it));
            set.extend(reach.filter(|&location| !is_indices(location)));
        }
        let stage = shader.entry_points[0].stage;
        Self { usage, output_distances, stage, input_clips, per_sample, inputs, outputs }
    }
}

/// Gives each stage its input and output maps.
pub(crate) fn assign_slots(
    stages: &[Shader],
    surveys: &[Survey],
    key: &Key,
    options: &Options,
) -> Vec<StageLayout> {
    let lines = TessDomain::declared_by(stages).unwrap_or(key.tess_domain) == TessDomain::Isolines;
    let has_mesh = key.mesh
        || surveys.iter().any(|it| it.stage == Stage::Mesh || !it.inputs.primitive.is_empty());
    let apart = if has_mesh { Arrangement::SeparateMesh } else { Arrangement::Separate };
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
        if own.stage == Stage::Fragment {
            let mut read = own.inputs.vertex.clone();
            read.retain(|location| ![LAYER, VIEWPORT].contains(location));
            let urb_setup = UrbSetup::new(&read, &layout.inputs, has_mesh);
            let per_sample = own.per_sample;
            layout.fragment = Some(FragmentLayout { urb_setup, per_sample, ..Default::default() });
        } else if !matches!(own.stage, Stage::Task | Stage::Compute) {
            let consumer = surveys.get(at + 1).filter(|_| !options.separate);
            let mut side = own.outputs.clone();
            // A dynamic index may reach slots that nothing writes, and needs them to be there.
            if let Some(Survey { inputs, .. }) = consumer {
                side.vertex.extend(inputs.vertex.iter().filter(|it| it.number().is_some()));
                side.primitive.extend(&inputs.primitive);
            }
            let arrangement = if consumer.is_some() { Arrangement::Fixed } else { apart };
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
    matches!(stage, Stage::TessControl | Stage::TessEval | Stage::Geometry | Stage::Fragment)
}

fn record_writes(survey: &Survey, layout: &mut StageLayout) {
    let outputs = &survey.usage.outputs;
    layout.written = outputs.iter().filter(|it| it.1.written != 0).map(|it| *it.0).collect();
    let written = |slot| outputs.get(&Location::ClipCull(slot)).map_or(0, |it| it.written);
    let distances = written(0) | written(1) << 4;
    layout.clip_distances = survey.output_distances.0 as u8;
    let clips = ((1u32 << survey.output_distances.0) - 1) as u8;
    (layout.clip_mask, layout.cull_mask) = (distances & clips, distances & !clips);
}

/// The dwords of a VUE that transform feedback captures.
pub(crate) fn captures(shader: &Shader, vue: &SlotMap) -> Result<Vec<Capture>, PassError> {
    let mut all = BTreeSet::new();
    for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
        let (Some(xfb), Some(value), io) = (access.io.xfb, access.value, access.io) else {
            continue;
        };
        let buffers = u32::from(xfb.buffer) + 1;
        PassError::check_limit("transform feedback buffers", buffers, limits::FEEDBACK_BUFFERS)?;
        for at in (0..shader.ty(value).components()).filter(|&at| access.mask.contains(at)) {
            all.extend(vue.dword(io.location, u32::from(io.component) + at).map(|dword| Capture {
                buffer: xfb.buffer,
                offset: u32::from(xfb.offset) + 4 * at,
                stride: xfb.stride,
                stream: io.stream,
                dword,
            }));
        }
    }
    Ok(all.into_iter().collect())
}

/// Completes the table's rows of a stage that has been lowered.
pub(crate) fn fill_addresses(table: &mut IoTable, survey: &Survey, layout: &StageLayout) {
    for row in table.rows_mut().iter_mut().filter(|row| row.stage == layout.stage) {
        let is_input = row.direction == Direction::Input;
        let clips = if is_input { survey.input_clips } else { survey.output_distances.0 };
        let distance = |first: u32| {
            let at = first + u32::from(row.component);
            (Location::ClipCull((at / 4) as u16), at % 4)
        };
        let (location, component) = match row.slot {
            Location::Clip(slot) => distance(4 * u32::from(slot)),
            Location::Cull(slot) => distance(4 * u32::from(slot) + clips),
            other => (other, row.component.into()),
        };
        let side = if is_input { &survey.inputs } else { &survey.outputs };
        let map = if is_input { &layout.inputs } else { &layout.outputs };
        let named = |what: &str, dword: u32| {
            format!("{what} {}.{}", dword / 4, char::from(b"xyzw"[dword as usize % 4]))
        };
        let address = match (location, &layout.fragment) {
            (Location::Attribute(number), _) => {
                let wanted = VertexElement::Attribute(number);
                let slot = layout.elements.iter().position(|&it| it == wanted);
                slot.map(|slot| named("element", 4 * slot as u32 + component))
            }
            (Location::Color(target), _) => Some(format!("target {target}")),
            _ if is_indices(location) => Some("dword 1".into()),
            _ if side.primitive.contains(&location) => {
                layout.primitives.dword(location, component).map(|it| named("primitive slot", it))
            }
            (_, Some(_)) if !is_input => Some("every target".into()),
            (LAYER | VIEWPORT, Some(_)) => Some("payload".into()),
            (_, Some(fragment)) => {
                let number = fragment.urb_setup.attributes.get(&location);
                number.map(|number| named("attribute", 4 * number + component))
            }
            (Location::Generic(number), _) if !map.is_fixed() && map.patch_slots() > 0 => {
                Some(named("vertex slot", 4 * u32::from(number) + component))
            }
            _ => map.dword(location, component).map(|dword| named("slot", dword)),
        };
        row.address = address.unwrap_or_else(|| "none".into());
    }
}
