//! Sampling, gathering and fetching from textures.

use ir_core::intrinsics::{Axis, Detail, ImageOp, TexFlags, TexGather};
use ir_core::{Dim, Value};

use super::Machine;
use crate::inputs::texture::{LEVELS, Spot, Texture, dimensions, extent, is_arrayed};
use crate::{Stop, Word};

/// The operands that all filtered accesses share.
#[derive(Clone, Copy)]
struct Lookup {
    texture: Value,
    coord: Value,
    dref: Option<Value>,
    offset: Option<Value>,
    flags: TexFlags,
}

/// A texture, a place in it, and any depth to compare with.
type Found = (Texture, Spot, Option<f64>);

macro_rules! lookup {
    ($it:ident) => {
        Lookup {
            texture: $it.texture,
            coord: $it.coord,
            dref: $it.dref,
            offset: $it.offset,
            flags: $it.flags,
        }
    };
}

impl Machine<'_, '_> {
    pub(super) fn texture_op(&mut self, op: ImageOp) -> Result<(), Stop> {
        use ImageOp::*;
        match op {
            TexSample(it) => {
                let lookup = lookup!(it);
                self.sample(lookup, it.min_lod, |m, lane| {
                    Some(
                        m.implicit_level(lane, it.texture, it.coord)?
                            + m.float_or_zero(lane, it.bias)?,
                    )
                })
            }
            TexSampleLod(it) => {
                let lookup = lookup!(it);
                self.sample(lookup, it.min_lod, |m, lane| match it.ddx.zip(it.ddy) {
                    Some((ddx, ddy)) => m.level(it.texture, |axis, at| {
                        m.float(lane, if axis == Axis::X { ddx } else { ddy }, at)
                    }),
                    None => m.float_or_zero(lane, it.lod),
                })
            }
            TexGather(it) => self.set_texels(|m, lane| m.gather_texels(lane, it)),
            TexFetch(it) => self.set_texels(|m, lane| {
                let level = it
                    .lod
                    .or(it.sample)
                    .map_or(Some(0), |level| m.signed(lane, level, 0))?;
                m.fetch(lane, it.image, it.coord, it.offset, level)
            }),
            TexQueryLod(it) => self.set_each(|m, lane, at| {
                let level = m.implicit_level(lane, it.texture, it.coord);
                let level = level.map(|level| {
                    if at == 0 {
                        level.clamp(0.0, f64::from(LEVELS - 1))
                    } else {
                        level
                    }
                });
                level.map_or(Word::UNDEFINED, |level| {
                    Word::from_float(m.scalar_of(m.inst), level)
                })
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
            let (texture, mut spot, reference) = machine.find(lane, lookup)?;
            spot.level = level(machine, lane)?
                .max(machine.float_or_zero(lane, min_lod)?)
                .clamp(0.0, 16.0);
            Some(match reference {
                Some(reference) => [texture.shadow(spot, reference); 4],
                None => [0, 1, 2, 3].map(|at| texture.channel(spot, at)),
            })
        })
    }

    fn find(&self, lane: u32, lookup: Lookup) -> Option<Found> {
        let image = self.image_type(lookup.texture).ok()?;
        let (axes, size) = (dimensions(image), extent(image).map(f64::from));
        let coord = |at: usize| self.float(lane, lookup.coord, at as u32);
        let divisor = match image.dim {
            Dim::Cube => coord(0)?.abs().max(coord(1)?.abs()).max(coord(2)?.abs()),
            _ if lookup.flags.contains(TexFlags::PROJECTIVE) => coord(axes)?,
            _ => 1.0,
        };
        let mut spot = Spot::default();
        for (axis, size) in size.into_iter().enumerate().take(axes) {
            let offset = lookup
                .offset
                .map_or(Some(0), |offset| self.signed(lane, offset, axis as u32))?;
            let scale = if image.dim == Dim::Rect { size } else { 1.0 };
            spot.coords[axis] = coord(axis)? / divisor / scale + offset as f64 / size;
        }
        if is_arrayed(image) {
            spot.layer = libm::rint(coord(axes)?).max(0.0);
        }
        let reference = match lookup.dref {
            Some(dref) => Some(
                self.float(lane, dref, 0)? / if image.dim == Dim::Cube { 1.0 } else { divisor },
            ),
            None => None,
        };
        Some((self.texture(lane, lookup.texture, true)?, spot, reference))
    }

    fn implicit_level(&self, lane: u32, texture: Value, coord: Value) -> Option<f64> {
        if self.program.stage() != ir_core::Stage::Fragment && self.sub.all.count_ones() < 4 {
            return Some(0.0);
        }
        self.level(texture, |axis, at| {
            self.derivative(lane, coord, at, axis, Detail::Any)
                .float(self.scalar_of(coord))
        })
    }

    /// The level of detail for coordinates that change as `slope` says.
    fn level(&self, texture: Value, slope: impl Fn(Axis, u32) -> Option<f64>) -> Option<f64> {
        let image = self.image_type(texture).ok()?;
        let squared = |axis| {
            let texels = |at: usize| Some(slope(axis, at as u32)? * f64::from(extent(image)[at]));
            (0..dimensions(image))
                .map(|at| texels(at).map(|step| step * step))
                .sum::<Option<f64>>()
        };
        Some(0.5 * libm::log2(squared(Axis::X)?.max(squared(Axis::Y)?).max(1e-4)))
    }

    fn gather_texels(&self, lane: u32, it: TexGather) -> Option<[f64; 4]> {
        const CORNERS: [[f64; 2]; 4] = [[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]];
        let lookup = lookup!(it);
        let (texture, centre, reference) = self.find(lane, lookup)?;
        let channel = it
            .component
            .map_or(Some(0), |component| self.word(lane, component, 0).u32())?;
        let (size, mut texels) = (extent(self.image_type(it.texture).ok()?), [0.0; 4]);
        for (corner, texel) in texels.iter_mut().enumerate() {
            let mut spot = centre;
            for axis in 0..2 {
                let step = match it.offsets {
                    Some(offsets) => {
                        f64::from(self.word(lane, offsets, (2 * corner + axis) as u32).u32()? as i32)
                            - 0.5
                    }
                    None => CORNERS[corner][axis],
                };
                spot.coords[axis] += step / f64::from(size[axis]);
            }
            *texel = reference.map_or_else(
                || texture.channel(spot, channel),
                |depth| texture.shadow(spot, depth),
            );
        }
        Some(texels)
    }

    fn fetch(
        &self,
        lane: u32,
        image: Value,
        coord: Value,
        offset: Option<Value>,
        level: i64,
    ) -> Option<[f64; 4]> {
        let (texture, image) = (
            self.texture(lane, image, false)?,
            self.image_type(image).ok()?,
        );
        let mut spot = Spot {
            level: level as f64,
            ..Spot::default()
        };
        for (axis, size) in (0..dimensions(image) as u32).zip(extent(image)) {
            let offset = offset.map_or(Some(0), |offset| self.signed(lane, offset, axis))?;
            spot.coords[axis as usize] =
                self.signed(lane, coord, axis)?.wrapping_add(offset) as f64 * 4.0 / f64::from(size);
        }
        if is_arrayed(image) {
            spot.layer = self.signed(lane, coord, dimensions(image) as u32)? as f64;
        }
        Some([0, 1, 2, 3].map(|at| texture.channel(spot, at)))
    }
}
