//! The intrinsics on images. This file reads their operands, and `texel` does the rest.

use ir_core::intrinsics::{ImageAtomic, ImageLoad, ImageOp, ImageStore, TexFetch};
use ir_core::{BuiltIn, Dim, ImageType, Scalar, Type, Value};

use super::Machine;
use super::memory::Atomic;
use crate::{Binding, Image, Stop, Texel, Word};

/// What reading a texture costs in each lane.
const STEPS_PER_TEXEL: u64 = 8;
/// The residency code of a sparse access whose texels are resident.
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
            | ImageOp::TexQueryLod(_) => self.texture_op(op),
            ImageOp::SparseResident(query) => self.set_each(|machine, lane, _| {
                let code = machine.word(lane, query.code, 0);
                code.map(|code| (code == RESIDENT).into())
            }),
            ImageOp::TexFetch(fetch) => {
                self.set_texels(fetch.image, |machine, lane, image, scalar| {
                    let texel = machine.fetched_texel(lane, image, fetch)?;
                    Some(machine.read_texel(image, texel, scalar))
                })
            }
            ImageOp::ImageLoad(load) => {
                self.set_texels(load.image, |machine, lane, image, scalar| {
                    let texel = machine.loaded_texel(lane, image, load)?;
                    Some(machine.read_texel(image, texel, scalar))
                })
            }
            ImageOp::ImageStore(store) => self.image_store(store),
            ImageOp::ImageAtomic(atomic) => self.image_atomic(atomic),
            ImageOp::ImageSize(query) => self.set_texels(query.image, |machine, lane, image, _| {
                let level = machine.signed_or_zero(lane, query.lod, 0)?;
                Some(image.size(u32::try_from(level).unwrap_or(u32::MAX)))
            }),
            ImageOp::ImageLevels(query) => {
                self.set_texels(query.image, |_, _, image, _| Some([image.levels.into(); 4]))
            }
            ImageOp::ImageSamples(query) => self.set_texels(query.image, |_, _, image, _| {
                Some([image.samples.into(); 4])
            }),
            _ => Err(self.unsupported()),
        }
    }

    fn fetched_texel(&self, lane: u32, image: &Image, fetch: TexFetch) -> Option<Texel> {
        let mut texel = self.texel(lane, image, fetch.coord, fetch.sample)?;
        texel.level = self.signed_or_zero(lane, fetch.lod, 0)? as i32;
        for (axis, coord) in (0..).zip(&mut texel.coords).take(image.axes()) {
            *coord = coord.wrapping_add(self.signed_or_zero(lane, fetch.offset, axis)? as i32);
        }
        Some(texel)
    }

    fn loaded_texel(&mut self, lane: u32, image: &Image, load: ImageLoad) -> Option<Texel> {
        let mut texel = self.texel(lane, image, load.coord, load.sample)?;
        if image.ty.dim == Dim::Subpass {
            // An input attachment is read from the fragment's own pixel, in its view or its layer.
            let pixel = self.group.raster.pixel(self.index(lane));
            for (coord, start) in texel.coords.iter_mut().zip(pixel) {
                *coord = coord.wrapping_add_unsigned(start);
            }
            let which = match self.device.world.state.view_mask {
                0 => BuiltIn::LAYER,
                _ => BuiltIn::VIEW_INDEX,
            };
            texel.layer = self.system_value(lane, which, 0, Scalar::U32).u32()? as i32;
        }
        Some(texel)
    }

    fn image_store(&mut self, store: ImageStore) -> Result<(), Stop> {
        let ty = self.image_type(self.shader.ty(store.image))?;
        let scalar = self.scalar_of(store.value);
        self.for_each_lane(|machine, lane| {
            let handle = machine.word(lane, store.image, 0);
            let image = machine.image(handle, ty).ok_or_else(undefined_texel)?;
            let texel = machine.texel(lane, &image, store.coord, store.sample);
            let texel = texel.ok_or_else(undefined_texel)?;
            let words = [0, 1, 2, 3].map(|channel| machine.word(lane, store.value, channel));
            machine.write_texel(lane, &image, texel, scalar, &words)
        })
    }

    fn image_atomic(&mut self, access: ImageAtomic) -> Result<(), Stop> {
        // An atomic takes a deref of the image, where other accesses take the image.
        let source = self.deref(access.image)?;
        let ty = self.image_type(self.shader.pointee(access.image).unwrap_or_default())?;
        let atomic = Atomic::new(access.op, access.data, access.compare);
        self.for_each_lane(|machine, lane| {
            machine.load(lane, source, None)?;
            let image = machine
                .image(machine.words[0], ty)
                .ok_or_else(undefined_texel)?;
            let texel = machine.texel(lane, &image, access.coord, Some(access.sample));
            let texel = texel.ok_or_else(undefined_texel)?;
            for channel in 0..machine.atomic_type(atomic).components() {
                let step = machine.atomic_step(lane, channel, atomic);
                let old = machine.texel_atomic(lane, &image, texel, channel as usize, step)?;
                machine.set(lane, channel, old);
            }
            Ok(())
        })
    }

    fn image_type(&self, ty: Type) -> Result<ImageType, Stop> {
        self.shader.as_image(ty).ok_or_else(|| self.unsupported())
    }

    /// The descriptor in the lower half of `handle`.
    pub(super) fn bound_at(&self, handle: Word) -> Option<Binding> {
        self.device.world.binding(handle.u32()?)
    }

    fn image(&self, handle: Word, ty: ImageType) -> Option<Image> {
        Some(
            self.device
                .world
                .descriptors
                .image(self.bound_at(handle)?, ty),
        )
    }

    /// Where the texel starts in the result, which may have a residency code first, and its type.
    fn texel_result(&self) -> (u32, Type) {
        let ty = self.shader.ty(self.inst);
        self.shader
            .as_struct(ty)
            .and_then(|decl| decl.members.get(1))
            .map_or((0, ty), |texel| (1, texel.ty))
    }

    /// Sets the result to what `read` finds in each lane's image. It gets the type of the result's
    /// components, and gives `None` if an operand is undefined.
    pub(super) fn set_texels(
        &mut self,
        handle: Value,
        read: impl Fn(&mut Self, u32, &Image, Scalar) -> Option<[Word; 4]>,
    ) -> Result<(), Stop> {
        let ty = self.image_type(self.shader.ty(handle))?;
        let (first_cell, texel_type) = self.texel_result();
        let scalar = texel_type.scalar().unwrap_or(ty.texel);
        let lanes = u64::from(self.subgroup.active.count_ones());
        self.device.spend(STEPS_PER_TEXEL * lanes)?;
        self.for_each_lane(|machine, lane| {
            let image = machine.image(machine.word(lane, handle, 0), ty);
            // Unless the access is sparse, the texel overwrites this.
            let code = image
                .filter(|image| !image.is_null)
                .map(|image| match image.is_resident {
                    true => RESIDENT,
                    false => RESIDENT + 1,
                });
            machine.set(lane, 0, code.into());
            let words = image.and_then(|image| read(machine, lane, &image, scalar));
            for (cell, word) in (first_cell..).zip(words.unwrap_or_default()) {
                machine.set(lane, cell, word.field(0, scalar.bits()));
            }
            Ok(())
        })
    }

    /// The texel that `coord` and `sample` name, if they are defined.
    fn texel(
        &self,
        lane: u32,
        image: &Image,
        coord: Value,
        sample: Option<Value>,
    ) -> Option<Texel> {
        let mut texel = Texel {
            sample: self.signed_or_zero(lane, sample, 0)? as i32,
            ..Texel::default()
        };
        for (axis, along) in (0..).zip(&mut texel.coords).take(image.axes()) {
            *along = self.signed(lane, coord, axis)? as i32;
        }
        if image.is_arrayed() || image.ty.dim == Dim::Cube {
            texel.layer = self.signed(lane, coord, image.axes() as u32)? as i32;
        }
        Some(texel)
    }
}

fn undefined_texel() -> Stop {
    Stop::undefined("a texel's coordinates are undefined")
}
