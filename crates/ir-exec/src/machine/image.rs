//! Storage images, and what all images share.

use ir_core::intrinsics::ImageOp;
use ir_core::{Dim, ImageFormat, ImageType, Scalar, Type, Value};

use super::Machine;
use crate::inputs::texture::{self, LEVELS, SAMPLES, Spot, Texture, dimensions, is_arrayed};
use crate::inputs::world::Space;
use crate::{Binding, Stop, Word};

impl Machine<'_, '_> {
    pub(super) fn image_op(&mut self, op: ImageOp) -> Result<(), Stop> {
        use ImageOp::*;
        match op {
            CombineSampler(it) => self.set_each(|m, lane, _| {
                m.word(lane, it.image, 0)
                    .with_field(32, 32, m.word(lane, it.sampler, 0))
            }),
            ImageOf(it) => self.set_each(|m, lane, _| m.word(lane, it.texture, 0)),
            TexSample(_) | TexSampleLod(_) | TexGather(_) | TexFetch(_) | TexQueryLod(_) => {
                self.texture_op(op)
            }
            SparseResident(it) => {
                self.set_each(|m, lane, _| m.word(lane, it.code, 0).map(|code| (code == 0).into()))
            }
            ImageLoad(it) if self.image_type(it.image)?.dim == Dim::Subpass => {
                self.set_texels(|m, lane| {
                    let (texture, index) = (m.texture(lane, it.image, false)?, m.index(lane));
                    let pixel = m.group.raster.quad(index).pixel;
                    let [x, y] =
                        [0, 1].map(|axis| f64::from(pixel[axis] + (index >> axis & 1)) / 64.0);
                    let level = it
                        .sample
                        .map_or(Some(0), |sample| m.signed(lane, sample, 0))?
                        as f64;
                    Some([0, 1, 2, 3].map(|at| {
                        texture.channel(
                            Spot {
                                coords: [x, y, 0.0],
                                layer: 0.0,
                                level,
                            },
                            at,
                        )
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
                let count = self
                    .shader
                    .ty(it.value)
                    .components()
                    .min(channels(image.format));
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
                let image = self
                    .shader
                    .pointee(it.image)
                    .and_then(|ty| self.shader.as_image(ty));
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

    pub(super) fn image_type(&self, image: Value) -> Result<ImageType, Stop> {
        self.shader
            .as_image(self.shader.ty(image))
            .ok_or_else(|| self.unsupported())
    }

    fn bound_at(&self, handle: Word) -> Option<Binding> {
        self.device.world.binding(handle.u32()?)
    }

    pub(super) fn texture(&self, lane: u32, value: Value, filtered: bool) -> Option<Texture> {
        let handle = self.word(lane, value, 0);
        let sampler = if filtered {
            Some(self.bound_at(handle.field(32, 32))?)
        } else {
            None
        };
        Some(Texture {
            seed: self.device.world.seed,
            image: self.bound_at(handle)?,
            sampler,
        })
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
    pub(super) fn set_texels(
        &mut self,
        channels: impl Fn(&Self, u32) -> Option<[f64; 4]>,
    ) -> Result<(), Stop> {
        let (first, texel) = self.texel_result();
        let scalar = texel.scalar().unwrap_or(Scalar::F32);
        self.device
            .spend(8 * u64::from(self.sub.active.count_ones()))?;
        self.each(|machine, lane| {
            machine.set(lane, 0, Word::ZERO);
            for (at, channel) in (first..).zip(channels(machine, lane).unwrap_or([f64::NAN; 4])) {
                machine.set(lane, at, texture::texel(scalar, channel));
            }
            Ok(())
        })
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
            let along = |axis| {
                if axis < axes {
                    self.signed(lane, coord, axis)
                } else {
                    Some(0)
                }
            };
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
