//! Sampling, gathering and fetching from textures.

use ir_core::intrinsics::{Axis, Detail, ImageOp, TexFetch, TexFlags, TexGather};
use ir_core::{Dim, Stage, Value};

use super::Machine;
use super::raster::QUAD_LANES;
use crate::inputs::texture::{LEVELS, Texture, TexturePoint, dimensions, extent, is_arrayed};
use crate::{Stop, Word};

/// The greatest level of detail that a sample can have.
const MAX_LEVEL: f64 = 16.0;
/// The least squared step in texels from one pixel to the next. It keeps the logarithm finite.
const MIN_SQUARED_STEP: f64 = 1e-4;
/// How far a fetch moves for each texel, compared with a sample, so that neighbours clearly differ.
const FETCH_SCALE: f64 = 4.0;

/// The operands that all filtered accesses share.
#[derive(Clone, Copy)]
struct Lookup {
    texture: Value,
    coord: Value,
    dref: Option<Value>,
    offset: Option<Value>,
    flags: TexFlags,
}

/// The values of a [`Lookup`]'s operands in one lane.
struct Resolved {
    texture: Texture,
    point: TexturePoint,
    /// The depth to compare with.
    reference: Option<f64>,
}

/// The [`Lookup`] of any intrinsic that has its fields.
macro_rules! lookup {
    ($access:ident) => {
        Lookup {
            texture: $access.texture,
            coord: $access.coord,
            dref: $access.dref,
            offset: $access.offset,
            flags: $access.flags,
        }
    };
}

impl Machine<'_, '_> {
    pub(super) fn texture_op(&mut self, op: ImageOp) -> Result<(), Stop> {
        match op {
            ImageOp::TexSample(sample) => {
                self.sample(lookup!(sample), sample.min_lod, |machine, lane| {
                    let level = machine.implicit_level(lane, sample.texture, sample.coord)?;
                    Some(level + machine.float_or_zero(lane, sample.bias)?)
                })
            }
            ImageOp::TexSampleLod(sample) => {
                self.sample(lookup!(sample), sample.min_lod, |machine, lane| {
                    let Some((ddx, ddy)) = sample.ddx.zip(sample.ddy) else {
                        return machine.float_or_zero(lane, sample.lod);
                    };
                    machine.level(sample.texture, |axis, component| {
                        let gradient = if axis == Axis::X { ddx } else { ddy };
                        machine.float(lane, gradient, component)
                    })
                })
            }
            ImageOp::TexGather(gather) => {
                self.set_texels(|machine, lane| machine.gather_texels(lane, gather))
            }
            ImageOp::TexFetch(fetch) => self.set_texels(|machine, lane| machine.fetch(lane, fetch)),
            ImageOp::TexQueryLod(query) => self.set_each(|machine, lane, component| {
                let Some(mut level) = machine.implicit_level(lane, query.texture, query.coord)
                else {
                    return Word::UNDEFINED;
                };
                // The first component is the level that would be read, and the second the computed one.
                if component == 0 {
                    level = level.clamp(0.0, f64::from(LEVELS - 1));
                }
                Word::from_float(machine.scalar_of(machine.inst), level)
            }),
            _ => Err(self.unsupported()),
        }
    }

    fn float_or_zero(&self, lane: u32, value: Option<Value>) -> Option<f64> {
        value.map_or(Some(0.0), |value| self.float(lane, value, 0))
    }

    fn sample(
        &mut self,
        lookup: Lookup,
        min_lod: Option<Value>,
        level: impl Fn(&Self, u32) -> Option<f64>,
    ) -> Result<(), Stop> {
        self.set_texels(|machine, lane| {
            let Resolved {
                texture,
                mut point,
                reference,
            } = machine.resolve(lane, lookup)?;
            let min_level = machine.float_or_zero(lane, min_lod)?;
            point.level = level(machine, lane)?.max(min_level).clamp(0.0, MAX_LEVEL);
            Some(match reference {
                Some(reference) => [texture.shadow(point, reference); 4],
                None => texture.channels(point),
            })
        })
    }

    /// `None` if any operand is undefined.
    fn resolve(&self, lane: u32, lookup: Lookup) -> Option<Resolved> {
        let image = self.image_type(lookup.texture).ok()?;
        let axes = dimensions(image);
        let coord = |axis: usize| self.float(lane, lookup.coord, axis as u32);
        let divisor = if image.dim == Dim::Cube {
            // Only the direction counts.
            coord(0)?.abs().max(coord(1)?.abs()).max(coord(2)?.abs())
        } else if lookup.flags.contains(TexFlags::PROJECTIVE) {
            coord(axes)?
        } else {
            1.0
        };
        let mut point = TexturePoint::default();
        for (axis, size) in extent(image)
            .map(f64::from)
            .into_iter()
            .enumerate()
            .take(axes)
        {
            let offset = self.signed_or_zero(lane, lookup.offset, axis as u32)?;
            // A rectangle's coordinates count texels.
            let scale = if image.dim == Dim::Rect { size } else { 1.0 };
            point.coords[axis] = coord(axis)? / divisor / scale + offset as f64 / size;
        }
        if is_arrayed(image) {
            point.layer = libm::rint(coord(axes)?).max(0.0);
        }
        let reference = match lookup.dref {
            Some(dref) if image.dim == Dim::Cube => Some(self.float(lane, dref, 0)?),
            Some(dref) => Some(self.float(lane, dref, 0)? / divisor),
            None => None,
        };
        let texture = self.filtered_texture(lane, lookup.texture)?;
        Some(Resolved {
            texture,
            point,
            reference,
        })
    }

    /// The level of detail that follows from the derivatives of `coord`.
    fn implicit_level(&self, lane: u32, texture: Value, coord: Value) -> Option<f64> {
        let has_quads =
            self.program.stage() == Stage::Fragment || self.subgroup.all.count_ones() >= QUAD_LANES;
        if !has_quads {
            return Some(0.0);
        }
        self.level(texture, |axis, component| {
            let slope = self.derivative(lane, coord, component, axis, Detail::Any);
            slope.float(self.scalar_of(coord))
        })
    }

    /// The level of detail for coordinates that change as `slope` says.
    fn level(&self, texture: Value, slope: impl Fn(Axis, u32) -> Option<f64>) -> Option<f64> {
        let image = self.image_type(texture).ok()?;
        let squared_step = |axis| {
            let mut sum = 0.0;
            for (component, size) in (0..).zip(extent(image)).take(dimensions(image)) {
                let texels = slope(axis, component)? * f64::from(size);
                sum += texels * texels;
            }
            Some(sum)
        };
        let longest = squared_step(Axis::X)?.max(squared_step(Axis::Y)?);
        Some(0.5 * libm::log2(longest.max(MIN_SQUARED_STEP)))
    }

    fn gather_texels(&self, lane: u32, gather: TexGather) -> Option<[f64; 4]> {
        /// Where the four texels lie from the coordinate, in the order of the result.
        const CORNERS: [[f64; 2]; 4] = [[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]];
        let Resolved {
            texture,
            point: centre,
            reference,
        } = self.resolve(lane, lookup!(gather))?;
        let channel = match gather.component {
            Some(component) => self.word(lane, component, 0).u32()?,
            None => 0,
        };
        let size = extent(self.image_type(gather.texture).ok()?);
        let mut texels = [0.0; 4];
        for (corner, texel) in texels.iter_mut().enumerate() {
            let mut point = centre;
            for axis in 0..2 {
                let step = match gather.offsets {
                    // Each offset picks the lowest texel of a footprint of its own.
                    Some(offsets) => {
                        let offset = self.word(lane, offsets, (2 * corner + axis) as u32).u32()?;
                        f64::from(offset as i32) - 0.5
                    }
                    None => CORNERS[corner][axis],
                };
                point.coords[axis] += step / f64::from(size[axis]);
            }
            *texel = match reference {
                Some(reference) => texture.shadow(point, reference),
                None => texture.channel(point, channel),
            };
        }
        Some(texels)
    }

    fn fetch(&self, lane: u32, fetch: TexFetch) -> Option<[f64; 4]> {
        let texture = self.unfiltered_texture(lane, fetch.image)?;
        let image = self.image_type(fetch.image).ok()?;
        let axes = dimensions(image) as u32;
        let level = self.signed_or_zero(lane, fetch.lod.or(fetch.sample), 0)?;
        let mut point = TexturePoint {
            level: level as f64,
            ..TexturePoint::default()
        };
        for (axis, size) in (0..axes).zip(extent(image)) {
            let offset = self.signed_or_zero(lane, fetch.offset, axis)?;
            let texel = self.signed(lane, fetch.coord, axis)?.wrapping_add(offset);
            point.coords[axis as usize] = texel as f64 * FETCH_SCALE / f64::from(size);
        }
        if is_arrayed(image) {
            point.layer = self.signed(lane, fetch.coord, axes)? as f64;
        }
        Some(texture.channels(point))
    }
}
