//! Storage images, and what all images share.

use ir_core::intrinsics::{ImageAtomic, ImageLoad, ImageOp, ImageStore};
use ir_core::{Dim, ImageFormat, ImageType, Scalar, Type, Value};

use super::Machine;
use super::memory::{Atomic, VectorAddresses};
use crate::inputs::texture::{
    self, LEVELS, SAMPLES, Texture, TexturePoint, dimensions, is_arrayed,
};
use crate::inputs::world::Space;
use crate::{Binding, Stop, Word};

/// An input attachment is read as a texture of this many pixels each way.
const ATTACHMENT_PIXELS: f64 = 64.0;
/// What reading a texture costs in each lane.
const STEPS_PER_TEXEL: u64 = 8;
/// The residency code of a sparse access. Every texel is resident.
const RESIDENT: u64 = 0;

impl Machine<'_, '_> {
    pub(super) fn image_op(&mut self, op: ImageOp) -> Result<(), Stop> {
        match op {
            ImageOp::CombineSampler(combine) => self.set_each(|machine, lane, _| {
                let image = machine.word(lane, combine.image, 0);
                let sampler = machine.word(lane, combine.sampler, 0);
                image.with_field(32, 32, sampler)
            }),
            ImageOp::ImageOf(part) => {
                self.set_each(|machine, lane, _| machine.word(lane, part.texture, 0))
            }
            ImageOp::TexSample(_)
            | ImageOp::TexSampleLod(_)
            | ImageOp::TexGather(_)
            | ImageOp::TexFetch(_)
            | ImageOp::TexQueryLod(_) => self.texture_op(op),
            ImageOp::SparseResident(query) => self.set_each(|machine, lane, _| {
                let code = machine.word(lane, query.code, 0);
                code.map(|code| (code == RESIDENT).into())
            }),
            ImageOp::ImageLoad(load) if self.image_type(load.image)?.dim == Dim::Subpass => {
                self.set_texels(|machine, lane| machine.read_attachment(lane, load))
            }
            ImageOp::ImageLoad(load) => self.image_load(load),
            ImageOp::ImageStore(store) => self.image_store(store),
            ImageOp::ImageAtomic(atomic) => self.image_atomic(atomic),
            ImageOp::ImageSize(query) => {
                let image = self.image_type(query.image)?;
                self.set_each(|machine, lane, component| {
                    let level = query
                        .lod
                        .map_or(Word::ZERO, |lod| machine.word(lane, lod, 0));
                    level.map(|level| {
                        let level = u32::try_from(level).unwrap_or(u32::MAX);
                        texture::image_size(image, level, component).into()
                    })
                })
            }
            ImageOp::ImageLevels(_) => self.set_all(LEVELS.into()),
            ImageOp::ImageSamples(_) => self.set_all(SAMPLES.into()),
            _ => Err(self.unsupported()),
        }
    }

    /// The channels of an input attachment at this fragment's pixel.
    fn read_attachment(&self, lane: u32, load: ImageLoad) -> Option<[f64; 4]> {
        let texture = self.unfiltered_texture(lane, load.image)?;
        let pixel = self.group.raster.pixel(self.index(lane));
        let [x, y] = pixel.map(|coord| f64::from(coord) / ATTACHMENT_PIXELS);
        let sample = self.signed_or_zero(lane, load.sample, 0)?;
        Some(texture.channels(TexturePoint {
            coords: [x, y, 0.0],
            layer: 0.0,
            level: sample as f64,
        }))
    }

    fn image_load(&mut self, load: ImageLoad) -> Result<(), Stop> {
        let image = self.image_type(load.image)?;
        let (first_cell, texel_type) = self.texel_result();
        let scalar = texel_type.scalar().unwrap_or(image.texel);
        self.for_each_lane(|machine, lane| {
            let handle = machine.word(lane, load.image, 0);
            // Undefined coordinates make only the value undefined, unlike those of a store.
            let texel = machine
                .texel(lane, handle, load.coord, load.sample, image)
                .unwrap_or(None);
            machine.set(lane, 0, Word::new(RESIDENT));
            for component in 0..texel_type.components() {
                let word = match texel {
                    Some(texel) if component < channels(image.format) => machine.read(
                        lane,
                        texel.space,
                        texel.addresses[component as usize],
                        scalar,
                    ),
                    Some(_) => missing_channel(scalar, component),
                    None => Word::UNDEFINED,
                };
                machine.set(lane, first_cell + component, word);
            }
            Ok(())
        })
    }

    fn image_store(&mut self, store: ImageStore) -> Result<(), Stop> {
        let image = self.image_type(store.image)?;
        let scalar = self.scalar_of(store.value);
        let count = self
            .shader
            .ty(store.value)
            .components()
            .min(channels(image.format));
        self.for_each_lane(|machine, lane| {
            let handle = machine.word(lane, store.image, 0);
            let Some(texel) = machine.texel(lane, handle, store.coord, store.sample, image)? else {
                return Ok(());
            };
            for (component, address) in (0..count).zip(texel.addresses) {
                let word = machine.word(lane, store.value, component);
                machine.write(lane, texel.space, address, scalar, word)?;
            }
            Ok(())
        })
    }

    fn image_atomic(&mut self, access: ImageAtomic) -> Result<(), Stop> {
        // An atomic takes a deref of the image, where other accesses take the image.
        let source = self.deref(access.image)?;
        let image = self
            .shader
            .pointee(access.image)
            .and_then(|ty| self.shader.as_image(ty));
        let image = image.ok_or_else(|| self.unsupported())?;
        let atomic = Atomic::new(access.op, access.data, access.compare);
        self.for_each_lane(|machine, lane| {
            machine.load(lane, source, None)?;
            let handle = machine.words[0];
            machine.set(lane, 0, Word::UNDEFINED);
            match machine.texel(lane, handle, access.coord, Some(access.sample), image)? {
                Some(texel) => machine.atomic(lane, texel, atomic),
                None => Ok(()),
            }
        })
    }

    pub(super) fn image_type(&self, image: Value) -> Result<ImageType, Stop> {
        self.shader
            .as_image(self.shader.ty(image))
            .ok_or_else(|| self.unsupported())
    }

    /// The descriptor in the lower half of `handle`.
    fn bound_at(&self, handle: Word) -> Option<Binding> {
        self.device.world.binding(handle.u32()?)
    }

    /// The texture that `image` stands for, without any sampler.
    pub(super) fn unfiltered_texture(&self, lane: u32, image: Value) -> Option<Texture> {
        Some(Texture {
            seed: self.device.world.seed,
            image: self.bound_at(self.word(lane, image, 0))?,
            sampler: None,
        })
    }

    /// The texture that a sampled image stands for.
    pub(super) fn filtered_texture(&self, lane: u32, sampled_image: Value) -> Option<Texture> {
        let sampler = self.bound_at(self.word(lane, sampled_image, 0).field(32, 32))?;
        Some(Texture {
            sampler: Some(sampler),
            ..self.unfiltered_texture(lane, sampled_image)?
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

    /// Sets the result from each lane's `channels`, which are `None` if an operand is undefined.
    pub(super) fn set_texels(
        &mut self,
        channels: impl Fn(&Self, u32) -> Option<[f64; 4]>,
    ) -> Result<(), Stop> {
        let (first_cell, texel_type) = self.texel_result();
        let scalar = texel_type.scalar().unwrap_or(Scalar::F32);
        let lanes = u64::from(self.subgroup.active.count_ones());
        self.device.spend(STEPS_PER_TEXEL * lanes)?;
        self.for_each_lane(|machine, lane| {
            // Unless the access is sparse, the texel overwrites this.
            machine.set(lane, 0, Word::new(RESIDENT));
            let channels = channels(machine, lane).unwrap_or([f64::NAN; 4]);
            for (cell, channel) in (first_cell..).zip(channels) {
                machine.set(lane, cell, texture::texel_component(scalar, channel));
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
    ) -> Result<Option<VectorAddresses>, Stop> {
        let undefined = || Stop::undefined("a texel's coordinates are undefined");
        let axes = dimensions(image) + usize::from(is_arrayed(image));
        let mut coords = [0; 3];
        for (axis, along) in (0..).zip(&mut coords).take(axes) {
            *along = self.signed(lane, coord, axis).ok_or_else(undefined)?;
        }
        let sample = self.signed_or_zero(lane, sample, 0).ok_or_else(undefined)?;
        let space = Space::Image(self.bound_at(handle).ok_or_else(undefined)?);
        let addresses = texture::texel_addresses(coords, sample);
        Ok(addresses.map(|addresses| VectorAddresses { space, addresses }))
    }
}

/// What a load gives for a component that the format lacks: 1 for alpha, and otherwise 0.
fn missing_channel(scalar: Scalar, component: u32) -> Word {
    const ALPHA: u32 = 3;
    if component < ALPHA {
        Word::ZERO
    } else if scalar.is_float() {
        Word::from_float(scalar, 1.0)
    } else {
        Word::new(1)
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
