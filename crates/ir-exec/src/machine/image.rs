//! Textures and storage images.

use ir_core::intrinsics::{Axis, Detail, ImageOp, TexFlags, TexGather};
use ir_core::{Dim, ImageFormat, ImageType, Scalar, Type, Value};

use super::Machine;
use crate::inputs::texture::{
    self, LEVELS, SAMPLES, Spot, Texture, dimensions, extent, is_arrayed,
};
use crate::inputs::world::Space;
use crate::{Binding, Stop, Word};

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

impl Machine<'_, '_> {
    pub(super) fn image_op(&mut self, op: ImageOp) -> Result<(), Stop> {
        use ImageOp::*;
        match op {
            CombineSampler(it) => self.set_each(|m, lane, _| {
                m.word(lane, it.image, 0).with_field(32, 32, m.word(lane, it.sampler, 0))
            }),
            ImageOf(it) => self.set_each(|m, lane, _| m.word(lane, it.texture, 0)),
            TexSample(it) => {
                let lookup = Lookup {
                    texture: it.texture,
                    coord: it.coord,
                    dref: it.dref,
                    offset: it.offset,
                    flags: it.flags,
                };
                self.sample(lookup, it.min_lod, |m, lane| {
                    Some(
                        m.implicit_level(lane, it.texture, it.coord)?
                            + m.float_or_zero(lane, it.bias)?,
                    )
                })
            }
            TexSampleLod(it) => {
                let lookup = Lookup {
                    texture: it.texture,
                    coord: it.coord,
                    dref: it.dref,
                    offset: it.offset,
                    flags: it.flags,
                };
                self.sample(lookup, it.min_lod, |m, lane| match it.ddx.zip(it.ddy) {
                    Some((ddx, ddy)) => m.level(it.texture, |axis, at| {
                        m.float(lane, if axis == Axis::X { ddx } else { ddy }, at)
                    }),
                    None => m.float_or_zero(lane, it.lod),
                })
            }
            TexGather(it) => self.set_texels(|m, lane| m.gather_texels(lane, it)),
            TexFetch(it) => self.set_texels(|m, lane| {
                let level =
                    it.lod.or(it.sample).map_or(Some(0), |level| m.signed(lane, level, 0))?;
                m.fetch(lane, it.image, it.coord, it.offset, level)
            }),
            TexQueryLod(it) => self.set_each(|m, lane, at| {
                let level = m.implicit_level(lane, it.texture, it.coord);
                let level = level.map(|level| {
                    if at == 0 { level.clamp(0.0, f64::from(LEVELS - 1)) } else { level }
                });
                level.map_or(Word::UNDEFINED, |level| Word::from_float(m.scalar_of(m.inst), level))
            }),
            SparseResident(it) => {
                self.set_each(|m, lane, _| m.word(lane, it.code, 0).map(|code| (code == 0).into()))
            }
            ImageLoad(it) if self.image_type(it.image)?.dim == Dim::Subpass => {
                self.set_texels(|m, lane| {
                    let (texture, index) = (m.texture(lane, it.image, false)?, m.index(lane));
                    let pixel = m.group.raster.quad(index).pixel;
                    let [x, y] =
                        [0, 1].map(|axis| f64::from(pixel[axis] + (index >> axis & 1)) / 64.0);
                    let level =
                        it.sample.map_or(Some(0), |sample| m.signed(lane, sample, 0))? as f64;
                    Some([0, 1, 2, 3].map(|at| {
                        texture.channel(Spot { coords: [x, y, 0.0], layer: 0.0, level }, at)
                    }))
                })
            }
            ImageLoad(it) => {
                let (image, (first, texel)) = (self.image_type(it.image)?, self.texel_result());
                let scalar = texel.scalar().unwrap_or(image.texel);
                self.each(|m, lane| {
                    let found =
                        m.texel(lane, m.word(lane, it.image, 0), it.coord, it.sample, image);
                    m.set(lane, 0, Word::ZERO);
                    for at in 0..texel.components() {
                        let word = match found {
                            Ok(Some((space, addresses))) if at < channels(image.format) => {
                                m.read(lane, space, addresses[at as usize], scalar)
                            }
                            Ok(Some(_)) => texture::texel(
                                scalar,
                                if at < 3 {
                                    0.0
                                } else if scalar.is_float() {
                                    1.0
                                } else {
                                    0.25
                                },
                            ),
                            _ => Word::UNDEFINED,
                        };
                        m.set(lane, first + at, word);
                    }
                    Ok(())
                })
            }
            ImageStore(it) => {
                let (image, scalar) = (self.image_type(it.image)?, self.scalar_of(it.value));
                let count = self.shader.ty(it.value).components().min(channels(image.format));
                self.each(|m, lane| {
                    match m.texel(lane, m.word(lane, it.image, 0), it.coord, it.sample, image)? {
                        Some((space, addresses)) => {
                            (0..count).zip(addresses).try_for_each(|(at, address)| {
                                m.write(lane, space, address, scalar, m.word(lane, it.value, at))
                            })
                        }
                        None => Ok(()),
                    }
                })
            }
            ImageAtomic(it) => {
                let source = self.deref(it.image)?;
                let image = self.shader.pointee(it.image).and_then(|ty| self.shader.as_image(ty));
                let image = image.ok_or_else(|| self.unsupported())?;
                self.each(|m, lane| {
                    m.load(lane, source, None)?;
                    m.set(lane, 0, Word::UNDEFINED);
                    match m.texel(lane, m.words[0], it.coord, Some(it.sample), image)? {
                        Some((space, addresses)) => {
                            m.atomic(lane, space, addresses, (it.op, it.data, it.compare))
                        }
                        None => Ok(()),
                    }
                })
            }
            ImageSize(it) => {
                let image = self.image_type(it.image)?;
                self.set_each(|m, lane, at| {
                    let level = it.lod.map_or(Word::ZERO, |lod| m.word(lane, lod, 0));
                    level.map(|level| crate::image_size(image, level.min(31) as u32, at).into())
                })
            }
            ImageLevels(_) => self.set_each(|_, _, _| LEVELS.into()),
            ImageSamples(_) => self.set_each(|_, _, _| SAMPLES.into()),
            _ => Err(self.unsupported()),
        }
    }

    fn image_type(&self, image: Value) -> Result<ImageType, Stop> {
        self.shader.as_image(self.shader.ty(image)).ok_or_else(|| self.unsupported())
    }

    fn float_or_zero(&self, lane: u32, value: Option<Value>) -> Option<f64> {
        value.map_or(Some(0.0), |value| self.float(lane, value, 0))
    }

    fn bound_at(&self, handle: Word) -> Option<Binding> {
        self.device.world.binding(handle.u32()?)
    }

    fn texture(&self, lane: u32, value: Value, filtered: bool) -> Option<Texture> {
        let handle = self.word(lane, value, 0);
        let sampler = if filtered { Some(self.bound_at(handle.field(32, 32))?) } else { None };
        Some(Texture { seed: self.device.world.seed, image: self.bound_at(handle)?, sampler })
    }

    /// Where the texel starts in the result, which may have a residency code first, and its type.
    fn texel_result(&self) -> (u32, Type) {
        let ty = self.shader.ty(self.inst);
        self.shader
            .as_struct(ty)
            .and_then(|decl| decl.members.get(1))
            .map_or((0, ty), |texel| (1, texel.ty))
    }

    /// Sets the result from channels. All texels are resident.
    fn set_texels(
        &mut self,
        channels: impl Fn(&Self, u32) -> Option<[f64; 4]>,
    ) -> Result<(), Stop> {
        let (first, texel) = self.texel_result();
        let scalar = texel.scalar().unwrap_or(Scalar::F32);
        self.device.spend(8 * u64::from(self.sub.active.count_ones()))?;
        self.each(|machine, lane| {
            machine.set(lane, 0, Word::ZERO);
            for (at, channel) in (first..).zip(channels(machine, lane).unwrap_or([f64::NAN; 4])) {
                machine.set(lane, at, texture::texel(scalar, channel));
            }
            Ok(())
        })
    }

    fn sample(
        &mut self,
        lookup: Lookup,
        min_lod: Option<Value>,
        level: impl Fn(&Self, u32) -> Option<f64>,
    ) -> Result<(), Stop> {
        self.set_texels(|machine, lane| {
            let (texture, mut spot, reference) = machine.find(lane, lookup)?;
            spot.level =
                level(machine, lane)?.max(machine.float_or_zero(lane, min_lod)?).clamp(0.0, 16.0);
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
            let offset =
                lookup.offset.map_or(Some(0), |offset| self.signed(lane, offset, axis as u32))?;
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
            self.derivative(lane, coord, at, axis, Detail::Any).float(self.scalar_of(coord))
        })
    }

    /// The level of detail for coordinates that change as `slope` says.
    fn level(&self, texture: Value, slope: impl Fn(Axis, u32) -> Option<f64>) -> Option<f64> {
        let image = self.image_type(texture).ok()?;
        let squared = |axis| {
            let texels = |at: usize| Some(slope(axis, at as u32)? * f64::from(extent(image)[at]));
            (0..dimensions(image)).map(|at| texels(at).map(|step| step * step)).sum::<Option<f64>>()
        };
        Some(0.5 * libm::log2(squared(Axis::X)?.max(squared(Axis::Y)?).max(1e-4)))
    }

    fn gather_texels(&self, lane: u32, it: TexGather) -> Option<[f64; 4]> {
        const CORNERS: [[f64; 2]; 4] = [[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]];
        let lookup = Lookup {
            texture: it.texture,
            coord: it.coord,
            dref: it.dref,
            offset: it.offset,
            flags: it.flags,
        };
        let (texture, centre, reference) = self.find(lane, lookup)?;
        let channel =
            it.component.map_or(Some(0), |component| self.word(lane, component, 0).u32())?;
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
        let (texture, image) = (self.texture(lane, image, false)?, self.image_type(image).ok()?);
        let mut spot = Spot { level: level as f64, ..Spot::default() };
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

    /// The components of a storage image's texel, unless it is out of bounds.
    fn texel(
        &self,
        lane: u32,
        handle: Word,
        coord: Value,
        sample: Option<Value>,
        image: ImageType,
    ) -> Result<Option<(Space, [u64; 4])>, Stop> {
        let axes = (dimensions(image) + usize::from(is_arrayed(image))).min(3) as u32;
        let find = || {
            let along = |axis| if axis < axes { self.signed(lane, coord, axis) } else { Some(0) };
            let sample = sample.map_or(Some(0), |sample| self.signed(lane, sample, 0))?;
            Some((
                self.bound_at(handle)?,
                texture::texel_address([along(0)?, along(1)?, along(2)?], sample),
            ))
        };
        let (binding, address) =
            find().ok_or_else(|| Stop::undefined("a texel's coordinates are undefined"))?;
        Ok(address.map(|address| (Space::Image(binding), [0, 8, 16, 24].map(|at| address + at))))
    }
}

/// How many components a format stores.
fn channels(format: ImageFormat) -> u32 {
    use ImageFormat as F;
    match format {
        F::R32F | F::R16F | F::R16 | F::R8 | F::R16_SNORM | F::R8_SNORM => 1,
        F::R32I | F::R16I | F::R8I | F::R32UI | F::R16UI | F::R8UI | F::R64UI | F::R64I => 1,
        F::RG32F | F::RG16F | F::RG16 | F::RG8 | F::RG16_SNORM | F::RG8_SNORM => 2,
        F::RG32I | F::RG16I | F::RG8I | F::RG32UI | F::RG16UI | F::RG8UI => 2,
        F::R11F_G11F_B10F => 3,
        _ => 4,
    }
}
