//! What the last stage before the rasteriser exports.

use std::collections::BTreeMap;

use ir_builder::PassError;
use ir_core::{BuiltIn, IoFlags, Location, Op, Shader, Stage, Value};
use linker::backend::as_text;
use serde::Serialize;

use super::slots::{Usage, by_name};
use crate::hardware::{limits, target};

pub(crate) const PRIMITIVE_ID: Location = Location::BuiltIn(BuiltIn::PRIMITIVE_ID);
pub(crate) const LAYER: Location = Location::BuiltIn(BuiltIn::LAYER);
pub(crate) const VIEWPORT: Location = Location::BuiltIn(BuiltIn::VIEWPORT_INDEX);
pub(crate) const RATE: Location = Location::BuiltIn(BuiltIn::PRIMITIVE_SHADING_RATE);
pub(crate) const POINT_SIZE: Location = Location::BuiltIn(BuiltIn::POINT_SIZE);
pub(crate) const POSITION: Location = Location::BuiltIn(BuiltIn::POSITION);

/// What the last stage before the rasteriser exports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Raster {
    /// Which stage that is.
    #[serde(serialize_with = "as_text")]
    pub stage: Stage,
    /// Whether it sets the point size.
    pub point_size: bool,
    /// Whether it sets the shading rate.
    pub shading_rate: bool,
    /// Whether it picks a layer.
    pub layer: bool,
    /// Whether it picks a viewport.
    pub viewport: bool,
    /// How many clip distances it exports.
    pub clip_distances: u32,
    /// How many cull distances follow them.
    pub cull_distances: u32,
    /// For each slot, its parameter, or [`Raster::FIRST_CONSTANT`] plus a constant's number.
    #[serde(serialize_with = "by_name")]
    pub parameters: BTreeMap<Location, u8>,
    /// How many parameters a vertex has.
    pub vertex_parameters: u32,
    /// How many a primitive has. They come after a vertex's.
    pub primitive_parameters: u32,
    /// Whether the primitive id is a parameter although the source does not write it.
    pub implicit_primitive_id: bool,
    /// What transform feedback captures.
    pub captures: Vec<Capture>,
}

/// One dword that transform feedback captures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Capture {
    /// The buffer. Its descriptor is at 16 times this.
    pub buffer: u8,
    /// The byte in a vertex's record.
    pub offset: u32,
    /// The stride to put in the descriptor.
    pub stride: u32,
    /// The stream.
    pub stream: u8,
    /// The output's slot.
    #[serde(serialize_with = "as_text")]
    pub slot: Location,
    /// Its component.
    pub component: u8,
}

/// What the stores to one slot of stream 0 have in common.
#[derive(Clone, Copy)]
struct Stored {
    is_varying: bool,
    per_primitive: bool,
    /// A bit for each of [`Raster::CONSTANTS`] that they all agree with.
    constants: u32,
}

impl Raster {
    /// The values that a fragment input can have without an export.
    pub const CONSTANTS: [[f32; 4]; 4] =
        [[0.0; 4], [0.0, 0.0, 0.0, 1.0], [1.0, 1.0, 1.0, 0.0], [1.0; 4]];
    /// What the parameter table has for the first of those.
    pub const FIRST_CONSTANT: u8 = 64;
    /// What it has for a slot that is not exported.
    pub const NO_PARAMETER: u8 = 255;

    /// `read` is what the fragment shader reads, if there is one.
    pub(super) fn new(
        shader: &Shader,
        distances: (u32, u32),
        read: Option<&Usage>,
        separate: bool,
    ) -> Result<Self, PassError> {
        let (stored, captures) = survey(shader);
        let last_buffer = captures.last().map_or(0, |it| u32::from(it.buffer));
        PassError::check_limit("transform feedback buffers", last_buffer + 1, 4u32)?;
        let has_distances = stored.keys().any(|it| matches!(it, Location::ClipCull(_)));
        let (clip_distances, cull_distances) = if has_distances { distances } else { (0, 0) };
        let mut raster = Self {
            stage: shader.entry_points[0].stage,
            point_size: stored.contains_key(&POINT_SIZE),
            shading_rate: stored.contains_key(&RATE),
            layer: stored.contains_key(&LAYER),
            viewport: stored.contains_key(&VIEWPORT),
            clip_distances,
            cull_distances,
            parameters: BTreeMap::new(),
            vertex_parameters: 0,
            primitive_parameters: 0,
            implicit_primitive_id: false,
            captures,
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
            let wanted = if unlinked { it.is_varying } else { is_read(slot) };
            match slot {
                Location::Generic(_) if wanted && is_plain && it.constants != 0 => {
                    let number = it.constants.trailing_zeros() as u8;
                    self.parameters.insert(slot, Self::FIRST_CONSTANT + number);
                }
                PRIMITIVE_ID | LAYER | VIEWPORT | Location::Generic(_) if wanted => {
                    if it.per_primitive { &mut primitive } else { &mut vertex }.push(slot);
                }
                _ => {}
            }
        }
        // Any fragment shader may read these, so an unlinked stage exports them while it has room.
        let implicit = (is_plain && !stored.contains_key(&PRIMITIVE_ID)).then_some(PRIMITIVE_ID);
        let distances = stored.keys().copied().filter(|it| matches!(it, Location::ClipCull(_)));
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
        self.parameters.extend(vertex.into_iter().chain(primitive).zip(0..));
        Ok(())
    }

    /// The parameter table's entry for a slot.
    pub fn parameter(&self, slot: Location) -> u8 {
        self.parameters.get(&slot).copied().unwrap_or(Self::NO_PARAMETER)
    }

    /// The target that has the point size, shading rate, layer and viewport, if there is one. A
    /// mesh has the last three in its primitive export.
    pub fn misc_target(&self) -> Option<u32> {
        let others = self.shading_rate || self.layer || self.viewport;
        (self.point_size || (others && self.stage != Stage::Mesh)).then_some(target::POSITION + 1)
    }

    /// The targets that have the distances.
    pub fn distance_targets(&self) -> std::ops::Range<u32> {
        let first = self.misc_target().unwrap_or(target::POSITION) + 1;
        first..first + (self.clip_distances + self.cull_distances).div_ceil(4)
    }
}

fn survey(shader: &Shader) -> (BTreeMap<Location, Stored>, Vec<Capture>) {
    let (mut stored, mut captures) = (BTreeMap::new(), Vec::new());
    for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
        let (Some(value), io) = (access.value, access.io) else { continue };
        let mut constants = 0xf;
        for at in (0..shader.ty(value).components()).filter(|&at| access.mask.contains(at)) {
            let (component, bits) = (io.component + at as u8, constant_part(shader, value, at));
            for (number, constant) in Raster::CONSTANTS.iter().enumerate() {
                let differs = bits != Some(constant[usize::from(component)].to_bits().into());
                constants &= !(u32::from(differs) << number);
            }
            captures.extend(io.xfb.map(|xfb| Capture {
                buffer: xfb.buffer,
                offset: u32::from(xfb.offset) + 4 * at,
                stride: xfb.stride.into(),
                stream: io.stream,
                slot: io.location,
                component,
            }));
        }
        let reach = (0..io.slots.into()).filter_map(|slots| io.location.offset_by(slots));
        for slot in reach.filter(|_| io.stream == 0) {
            let per_primitive = io.flags.contains(IoFlags::PER_PRIMITIVE);
            let first = Stored { is_varying: false, per_primitive, constants };
            let all = stored.entry(slot).or_insert(first);
            all.is_varying |= !io.flags.contains(IoFlags::NO_VARYING);
            all.constants &= constants;
        }
    }
    captures.sort_unstable();
    captures.dedup();
    (stored, captures)
}

fn constant_part(shader: &Shader, value: Value, component: u32) -> Option<u64> {
    let has_scalars = matches!(shader.op(value), Op::Composite | Op::Construct)
        && shader.srcs(value).all(|part| shader.ty(part).is_scalar());
    let part = if has_scalars { shader.srcs(value).nth(component as usize)? } else { value };
    shader.splat_bits(part)
}
