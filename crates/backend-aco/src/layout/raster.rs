//! What the last stage before the rasteriser exports.

use std::collections::BTreeMap;

use ir_backend::serialize::{as_text, by_name};
use ir_backend::slot::*;
use ir_backend::{DistanceMasks, Distances};
use ir_builder::PassError;
use ir_core::{IoFlags, Location, Op, Shader, Stage, Value};
use serde::Serialize;

use super::Capture;
use super::slots::Usage;
use crate::hardware::{limits, target};

/// What the last stage before the rasteriser exports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RasterLayout {
    /// Which stage that is.
    #[serde(serialize_with = "as_text")]
    pub stage: Stage,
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
    /// For each slot, its parameter, or [`RasterLayout::FIRST_CONSTANT`] plus a constant's number.
    #[serde(serialize_with = "by_name")]
    pub parameters: BTreeMap<Location, u8>,
    /// How many parameters a vertex has.
    pub vertex_parameters: u32,
    /// How many a primitive has. They come after a vertex's.
    pub primitive_parameters: u32,
    /// Whether the primitive id is a parameter although the source does not write it.
    pub implicit_primitive_id: bool,
    /// What transform feedback captures. A buffer's descriptor is at 16 times its number.
    pub captures: Vec<Capture>,
}

/// What the stores to one slot of stream 0 have in common.
#[derive(Clone, Copy)]
struct Stored {
    is_varying: bool,
    per_primitive: bool,
    /// A bit for each of [`RasterLayout::CONSTANTS`] that they all agree with.
    constants: u32,
}

impl RasterLayout {
    /// The values that a fragment input can have without an export.
    pub const CONSTANTS: [[f32; 4]; 4] = [
        [0.0; 4],
        [0.0, 0.0, 0.0, 1.0],
        [1.0, 1.0, 1.0, 0.0],
        [1.0; 4],
    ];
    /// What the parameter table has for the first of those.
    pub const FIRST_CONSTANT: u8 = 64;
    /// What it has for a slot that is not exported.
    pub const NO_PARAMETER: u8 = 255;

    /// `read` is what the fragment shader reads, if there is one.
    pub(super) fn new(
        shader: &Shader,
        distances: Distances,
        read: Option<&Usage>,
        separate: bool,
    ) -> Result<Self, PassError> {
        let stored = survey(shader);
        let DistanceMasks {
            clip: clip_mask,
            cull: cull_mask,
        } = distances.masks(shader);
        let mut raster = Self {
            stage: shader.entry_points[0].stage,
            writes_point_size: stored.contains_key(&POINT_SIZE),
            writes_shading_rate: stored.contains_key(&SHADING_RATE),
            writes_layer: stored.contains_key(&LAYER),
            writes_viewport: stored.contains_key(&VIEWPORT),
            clip_mask,
            cull_mask,
            parameters: BTreeMap::new(),
            vertex_parameters: 0,
            primitive_parameters: 0,
            implicit_primitive_id: false,
            captures: Capture::all(shader),
        };
        raster.assign_parameters(&stored, read, separate || read.is_none())?;
        Ok(raster)
    }

    fn assign_parameters(
        &mut self,
        stored: &BTreeMap<Location, Stored>,
        read: Option<&Usage>,
        unlinked: bool,
    ) -> Result<(), PassError> {
        let is_read = |slot| read.is_some_and(|read| read.contains_key(&slot));
        let is_plain = matches!(self.stage, Stage::Vertex | Stage::TessEval);
        let (mut vertex, mut primitive) = (Vec::new(), Vec::new());
        for (&slot, it) in stored {
            let wanted = if unlinked {
                it.is_varying
            } else {
                is_read(slot)
            };
            match slot {
                Location::Generic(_) if wanted && is_plain && it.constants != 0 => {
                    let number = it.constants.trailing_zeros() as u8;
                    self.parameters.insert(slot, Self::FIRST_CONSTANT + number);
                }
                PRIMITIVE_ID | LAYER | VIEWPORT | Location::Generic(_) if wanted => {
                    if it.per_primitive {
                        &mut primitive
                    } else {
                        &mut vertex
                    }
                    .push(slot);
                }
                _ => {}
            }
        }
        // Any fragment shader may read these, so an unlinked stage exports them while it has room.
        let implicit = (is_plain && !stored.contains_key(&PRIMITIVE_ID)).then_some(PRIMITIVE_ID);
        let distances = stored
            .keys()
            .copied()
            .filter(|it| matches!(it, Location::ClipCull(_)));
        for slot in implicit.into_iter().chain(distances) {
            let has_room = vertex.len() + primitive.len() < limits::PARAMETERS as usize;
            if is_read(slot) || (unlinked && has_room) {
                vertex.push(slot);
                self.implicit_primitive_id |= slot == PRIMITIVE_ID;
            }
        }
        (self.vertex_parameters, self.primitive_parameters) =
            (vertex.len() as u32, primitive.len() as u32);
        let count = self.vertex_parameters + self.primitive_parameters;
        PassError::check_limit("parameter exports", count, limits::PARAMETERS)?;
        self.parameters
            .extend(vertex.into_iter().chain(primitive).zip(0..));
        Ok(())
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
        first..first + distances.div_ceil(4)
    }
}

fn survey(shader: &Shader) -> BTreeMap<Location, Stored> {
    let mut stored = BTreeMap::new();
    for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
        let (Some(value), io) = (access.value, access.io) else {
            continue;
        };
        let mut constants = 0xf;
        for at in (0..shader.ty(value).components()).filter(|&at| access.mask.contains(at)) {
            let (component, bits) = (io.component + at as u8, constant_part(shader, value, at));
            for (number, constant) in RasterLayout::CONSTANTS.iter().enumerate() {
                let differs = bits != Some(constant[usize::from(component)].to_bits().into());
                constants &= !(u32::from(differs) << number);
            }
        }
        let reach = (0..io.slots.into()).filter_map(|slots| io.location.offset_by(slots));
        for slot in reach.filter(|_| io.stream == 0) {
            let per_primitive = io.flags.contains(IoFlags::PER_PRIMITIVE);
            let first = Stored {
                is_varying: false,
                per_primitive,
                constants,
            };
            let all = stored.entry(slot).or_insert(first);
            all.is_varying |= !io.flags.contains(IoFlags::NO_VARYING);
            all.constants &= constants;
        }
    }
    stored
}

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
