//! What the last stage before the rasteriser exports.

use std::collections::BTreeMap;

use ir_backend::serialize::{as_text, by_name};
use ir_backend::slot::{LAYER, POINT_SIZE, PRIMITIVE_ID, SHADING_RATE, VIEWPORT};
use ir_backend::{DistanceMasks, StageFacts};
use ir_builder::PassError;
use ir_core::intrinsics::MemoryOp;
use ir_core::{ExecModeKind, Inst, IoAccess, IoFlags, Location, Op, Shader, Stage, Value};
use serde::{Deserialize, Serialize};

use super::slots::Usage;
use super::{Argument, ArgumentKind, Capture, HardwareStage};
use crate::hardware::{SLOT_DWORDS, limits, target};
use crate::intrinsics::AcoOp;

/// What the last stage before the rasteriser exports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RasterLayout {
    /// Which stage that is.
    #[serde(with = "as_text")]
    pub stage: Stage,
    /// Whether points may be drawn. If not, the point size is not exported.
    pub draws_points: bool,
    /// Whether it sets the point size.
    pub writes_point_size: bool,
    /// Whether it sets the shading rate.
    pub writes_shading_rate: bool,
    /// Whether it picks a layer.
    pub writes_layer: bool,
    /// Whether it picks a viewport.
    pub writes_viewport: bool,
    /// A bit for each of the eight distances that clips.
    pub clip_mask: u8,
    /// A bit for each that culls.
    pub cull_mask: u8,
    /// Whether it writes distances, but only constants that never clip or cull. Both masks are then 0.
    pub drops_distances: bool,
    /// For each slot that is exported to the fragment shader, its parameter.
    #[serde(with = "by_name")]
    pub parameters: BTreeMap<Location, u8>,
    /// How many parameters a vertex has.
    pub vertex_parameters: u32,
    /// How many a primitive has. They come after a vertex's.
    pub primitive_parameters: u32,
    /// Whether the primitive id is a parameter although the source does not write it.
    pub implicit_primitive_id: bool,
    /// Whether the layer is the view index, for multiview.
    pub layer_is_view: bool,
    /// Whether it is a primitive shader that exports each primitive as it is given
    /// (`PRIMGEN_PASSTHRU_EN`).
    pub passthrough: bool,
    /// Whether it waits for its stores before its last position. With no parameter of the vertex to
    /// wait for, fragments could start before those stores are done.
    pub waits_for_stores: bool,
    /// What transform feedback captures. A buffer's descriptor is at 16 times its number.
    pub captures: Vec<Capture>,
}

/// What the stores to one slot of stream 0 have in common.
#[derive(Clone, Copy)]
struct SlotStores {
    /// Whether any is meant for the fragment shader, and not only for fixed-function hardware.
    is_varying: bool,
    per_primitive: bool,
}

impl RasterLayout {
    /// What [`RasterLayout::parameter`] gives for a slot that is not exported.
    pub const NO_PARAMETER: u8 = 255;

    /// `read` is what the fragment shader reads, if there is one.
    pub(super) fn new(
        shader: &Shader,
        facts: &StageFacts,
        hardware: HardwareStage,
        read: Option<&Usage>,
        separate: bool,
        may_draw_points: bool,
    ) -> Result<Self, PassError> {
        let stored = summarize_stores(shader);
        let drops_distances = has_only_harmless_distances(shader);
        let masks = match drops_distances {
            true => DistanceMasks::default(),
            false => facts.output_distances.masks(shader),
        };
        let layer_is_view = facts.assumed.view_mask != 0;
        let has_mode = |kind| shader.entry_points[0].mode(kind).is_some();
        let draws_points = may_draw_points
            || has_mode(ExecModeKind::POINT_MODE)
            || has_mode(ExecModeKind::OUTPUT_POINTS);
        let mut raster = Self {
            stage: shader.entry_points[0].stage,
            writes_point_size: stored.contains_key(&POINT_SIZE) && draws_points,
            draws_points,
            writes_shading_rate: stored.contains_key(&SHADING_RATE),
            writes_layer: layer_is_view || stored.contains_key(&LAYER),
            writes_viewport: stored.contains_key(&VIEWPORT),
            clip_mask: masks.clip,
            cull_mask: masks.cull,
            parameters: BTreeMap::new(),
            vertex_parameters: 0,
            primitive_parameters: 0,
            implicit_primitive_id: false,
            drops_distances,
            layer_is_view,
            passthrough: false,
            waits_for_stores: false,
            captures: Capture::all(shader),
        };
        // In a primitive shader, only the thread that has a primitive knows its id. An evaluation
        // shader knows it for each vertex.
        let is_primitive_shader = hardware == HardwareStage::Primitive;
        let has_id_per_primitive = is_primitive_shader && facts.stage == Stage::Vertex;
        raster.assign_parameters(
            &stored,
            read,
            separate || read.is_none(),
            has_id_per_primitive,
        )?;
        raster.passthrough = is_primitive_shader
            && matches!(facts.stage, Stage::Vertex | Stage::TessEval)
            && raster.primitive_parameters == 0;
        raster.waits_for_stores = raster.vertex_parameters == 0
            && hardware != HardwareStage::LegacyGeometry
            && shader.all_insts().any(|inst| writes_memory(shader, inst));
        Ok(raster)
    }

    /// Numbers the slots that the fragment shader reads or, if it is `unlinked`, might read.
    fn assign_parameters(
        &mut self,
        stored: &BTreeMap<Location, SlotStores>,
        read: Option<&Usage>,
        unlinked: bool,
        has_id_per_primitive: bool,
    ) -> Result<(), PassError> {
        let is_read = |slot| read.is_some_and(|read| read.contains_key(&slot));
        let is_vertex_or_evaluation = matches!(self.stage, Stage::Vertex | Stage::TessEval);
        let mut vertex = Vec::new();
        let mut primitive = Vec::new();
        for (&slot, stores) in stored {
            let is_wanted = if unlinked {
                stores.is_varying
            } else {
                is_read(slot)
            };
            if !is_wanted {
                continue;
            }
            // A fragment has its layer in a register, and the distances come last.
            if !matches!(slot, PRIMITIVE_ID | VIEWPORT | Location::Generic(_)) {
                continue;
            }
            if stores.per_primitive {
                primitive.push(slot);
            } else {
                vertex.push(slot);
            }
        }
        // Any fragment shader may read these, so an unlinked stage exports them while it has room.
        let lacks_id = is_vertex_or_evaluation && !stored.contains_key(&PRIMITIVE_ID);
        let implicit = lacks_id.then_some(PRIMITIVE_ID);
        let distances = stored
            .keys()
            .copied()
            .filter(|slot| matches!(slot, Location::ClipCull(_)));
        for slot in implicit.into_iter().chain(distances) {
            let has_room = vertex.len() + primitive.len() < limits::PARAMETERS as usize;
            if is_read(slot) || (unlinked && has_room) {
                if slot == PRIMITIVE_ID && has_id_per_primitive {
                    primitive.push(slot);
                } else {
                    vertex.push(slot);
                }
                self.implicit_primitive_id |= slot == PRIMITIVE_ID;
            }
        }
        self.vertex_parameters = vertex.len() as u32;
        self.primitive_parameters = primitive.len() as u32;
        let count = self.vertex_parameters + self.primitive_parameters;
        PassError::check_limit("parameter exports", count, limits::PARAMETERS)?;
        self.parameters
            .extend(vertex.into_iter().chain(primitive).zip(0..));
        Ok(())
    }

    /// The arguments that the hardware gives a wave which writes transform feedback.
    pub(crate) fn feedback_arguments(&self) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for in_buffer in self
            .captures
            .chunk_by(|one, other| one.buffer == other.buffer)
        {
            arguments.push(ArgumentKind::FeedbackOffset.at(in_buffer[0].buffer.into()));
        }
        if !arguments.is_empty() {
            arguments.push(ArgumentKind::FeedbackConfig.at(0));
            arguments.push(ArgumentKind::FeedbackIndex.at(0));
        }
        arguments
    }

    /// The parameter table's entry for a slot.
    pub fn parameter(&self, slot: Location) -> u8 {
        self.parameters
            .get(&slot)
            .copied()
            .unwrap_or(Self::NO_PARAMETER)
    }

    /// The target that has the point size, shading rate, layer and viewport, if there is one. A
    /// mesh has the last three in its primitive export.
    pub fn misc_target(&self) -> Option<u32> {
        let others = self.writes_shading_rate || self.writes_layer || self.writes_viewport;
        (self.writes_point_size || (others && self.stage != Stage::Mesh))
            .then_some(target::POSITION + 1)
    }

    /// The targets that have the distances.
    pub fn distance_targets(&self) -> std::ops::Range<u32> {
        let first = self.misc_target().unwrap_or(target::POSITION) + 1;
        let distances = u8::BITS - (self.clip_mask | self.cull_mask).leading_zeros();
        first..first + distances.div_ceil(SLOT_DWORDS)
    }
}

/// Whether the shader writes distances, and each is a finite constant that is not negative.
fn has_only_harmless_distances(shader: &Shader) -> bool {
    let is_harmless = |(_, store): (Inst, IoAccess)| {
        let value = store.value.expect("it is a store");
        let mut parts =
            (0..shader.ty(value).components()).filter(|&part| store.mask.contains(part));
        parts.all(|part| {
            let distance =
                constant_part(shader, value, part).map(|bits| f32::from_bits(bits as u32));
            distance.is_some_and(|distance| distance.is_finite() && distance >= 0.0)
        })
    };
    let mut stores = shader
        .io_accesses()
        .filter(|(_, access)| {
            access.is_store() && matches!(access.io.location, Location::ClipCull(_))
        })
        .peekable();
    stores.peek().is_some() && stores.all(is_harmless)
}

fn writes_memory(shader: &Shader, inst: Inst) -> bool {
    use AcoOp::{ImageAtomicAmd, ImageStoreAmd, SsboAtomicAmd, StoreSsboAmd};
    matches!(
        shader.intrinsic_of(inst),
        Some(MemoryOp::StoreGlobal(_) | MemoryOp::GlobalAtomic(_))
    ) || matches!(
        shader.intrinsic_of(inst),
        Some(StoreSsboAmd(_) | SsboAtomicAmd(_) | ImageStoreAmd(_) | ImageAtomicAmd(_))
    )
}

fn summarize_stores(shader: &Shader) -> BTreeMap<Location, SlotStores> {
    let mut stored = BTreeMap::new();
    for (_, access) in shader.io_accesses() {
        let io = access.io;
        if !access.is_store() || io.stream != 0 {
            continue;
        }
        for slot in io.locations() {
            let stores = stored.entry(slot).or_insert(SlotStores {
                is_varying: false,
                per_primitive: io.flags.contains(IoFlags::PER_PRIMITIVE),
            });
            stores.is_varying |= !io.flags.contains(IoFlags::NO_VARYING);
        }
    }
    stored
}

/// The bits of one component of `value`, if it is constant.
fn constant_part(shader: &Shader, value: Value, component: u32) -> Option<u64> {
    let has_scalars = matches!(shader.op(value), Op::Composite | Op::Construct)
        && shader.srcs(value).all(|part| shader.ty(part).is_scalar());
    let part = if has_scalars {
        shader.srcs(value).nth(component as usize)?
    } else {
        value
    };
    shader.splat_bits(part)
}
