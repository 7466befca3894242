//! Storage images, and what they share with textures.

use ir_core::{Dim, ImageTraits, Scalar, Value};
use ir_exec::{Binding, Image, Invocation, Stop, Texel, Word};

use super::Ir3Model;
use super::buffers::atomic_update;
use super::descriptors::DescriptorKind;
use crate::intrinsics::{ImageAtomicIr3, ImageLoadIr3, ImageSizeIr3, ImageStoreIr3};

/// What an instruction says of its image. A binding that is declared as several types has an image
/// of each, and this picks among them.
#[derive(Clone, Copy)]
pub(super) struct ImageShape {
    pub(super) dim: Dim,
    /// The traits that it has, of those in `known`.
    pub(super) traits: ImageTraits,
    pub(super) known: ImageTraits,
    /// The type of its texels, if the instruction moves any.
    pub(super) texel: Option<Scalar>,
}

impl ImageShape {
    pub(super) fn new(dim: Dim, is_arrayed: bool, texel: Option<Scalar>) -> Self {
        Self {
            dim,
            traits: ImageTraits::ARRAYED.when(is_arrayed),
            known: ImageTraits::ARRAYED,
            texel,
        }
    }

    pub(super) fn find(self, run: &dyn Invocation, binding: Binding) -> Result<Image, Stop> {
        let images = run.images(binding).into_iter().rev();
        images
            .filter(|image| image.ty.dim == self.dim && image.ty.traits & self.known == self.traits)
            .max_by_key(|image| Some(image.ty.texel) == self.texel)
            .ok_or_else(|| Stop::undefined("the descriptor has no image of the instruction's kind"))
    }
}

/// The components of an integer operand, and 0 for those that it lacks.
pub(super) fn integers<const N: usize>(
    run: &dyn Invocation,
    value: Option<Value>,
) -> Result<[i32; N], Stop> {
    let mut numbers = [0; N];
    for (number, word) in numbers
        .iter_mut()
        .zip(value.map_or(&[][..], |value| run.src(value)))
    {
        *number = word
            .u32()
            .ok_or_else(|| Stop::undefined("a texel's coordinate is undefined"))?
            as i32;
    }
    Ok(numbers)
}

pub(super) fn set_results(run: &mut dyn Invocation, words: [Word; 4]) {
    for (component, word) in (0..run.result_type().components()).zip(words) {
        run.set_result(component, word);
    }
}

/// Sets the result to the texel that `read` gives, or else to the residency code.
pub(super) fn set_texel(
    run: &mut dyn Invocation,
    image: &Image,
    residency: bool,
    read: impl FnOnce(&mut dyn Invocation, Scalar) -> [Word; 4],
) {
    if residency {
        run.set_result(0, u32::from(!image.is_resident).into());
    } else {
        let scalar = run.result_type().scalar().expect("a texel is of numbers");
        let texel = read(run, scalar);
        set_results(run, texel);
    }
}

/// The bytes per pixel, the y stride and the z stride of an image.
///
/// The executor's images have no memory layout, so these are made up from a hash of the binding.
/// Code that reads another image's strides then computes a wrong offset.
pub(super) fn strides(image: Binding) -> [u32; 3] {
    const HASH_FACTOR: u32 = 31;
    const HASH_RANGE: u32 = 251;
    let mut hash = 0;
    for part in [image.set, image.binding, image.element] {
        hash = (HASH_FACTOR * hash + part % HASH_RANGE) % HASH_RANGE;
    }
    let pixel = 4 << (hash % 3);
    let row = 4096 + 64 * hash;
    let layer = (1 << 20) + 4096 * hash;
    [pixel, row, layer]
}

/// Parts before the 6xx go to the offset, and use the coordinates only to check the bounds.
fn check_offset(
    run: &dyn Invocation,
    image: Binding,
    coords: [i32; 3],
    offset: Value,
) -> Result<(), Stop> {
    let terms = coords.into_iter().zip(strides(image));
    let expected = terms.fold(0u32, |sum, (position, stride)| {
        sum.wrapping_add(stride.wrapping_mul(position as u32))
    });
    if run.src(offset)[0].u32() != Some(expected) {
        return Err(Stop::fault(
            "an image is accessed at the offset of another texel",
        ));
    }
    Ok(())
}

impl Ir3Model {
    fn storage_image(
        &self,
        run: &dyn Invocation,
        handle: Value,
        mut shape: ImageShape,
    ) -> Result<Image, Stop> {
        shape.traits |= ImageTraits::STORAGE;
        shape.known |= ImageTraits::STORAGE;
        shape.find(
            run,
            self.operand(run, handle, DescriptorKind::StorageImage)?,
        )
    }

    pub(super) fn load_image(
        &self,
        run: &mut dyn Invocation,
        load: ImageLoadIr3,
    ) -> Result<(), Stop> {
        let shape = ImageShape::new(load.dim, load.arrayed, run.result_type().scalar());
        let image = self.storage_image(run, load.image, shape)?;
        // A load from an undefined place gives an undefined texel, and no harm.
        if run.src(load.coord).iter().all(|word| word.u32().is_some()) {
            let texel = texel_at(run, &image, load.coord, load.byte_offset)?;
            set_texel(run, &image, load.residency, |run, scalar| {
                run.read_texel(&image, texel, scalar)
            });
        }
        Ok(())
    }

    pub(super) fn store_image(
        &self,
        run: &mut dyn Invocation,
        store: ImageStoreIr3,
    ) -> Result<(), Stop> {
        let scalar = run
            .shader()
            .ty(store.value)
            .scalar()
            .expect("a texel is of numbers");
        let shape = ImageShape::new(store.dim, store.arrayed, Some(scalar));
        let image = self.storage_image(run, store.image, shape)?;
        let texel = texel_at(run, &image, store.coord, store.byte_offset)?;
        let words = run.src(store.value).to_vec();
        run.write_texel(&image, texel, scalar, &words)
    }

    pub(super) fn update_image(
        &self,
        run: &mut dyn Invocation,
        atomic: ImageAtomicIr3,
    ) -> Result<(), Stop> {
        let shape = ImageShape::new(atomic.dim, atomic.arrayed, Some(Scalar::U32));
        let image = self.storage_image(run, atomic.image, shape)?;
        let texel = texel_at(run, &image, atomic.coord, atomic.byte_offset)?;
        let mut update = atomic_update(run, atomic.op, atomic.data, atomic.compare);
        update.scalar = image.ty.texel;
        let before = run.texel_atomic(&image, texel, update)?;
        run.set_result(0, before);
        Ok(())
    }

    pub(super) fn image_size(
        &self,
        run: &mut dyn Invocation,
        query: ImageSizeIr3,
    ) -> Result<(), Stop> {
        let shape = ImageShape::new(query.dim, query.arrayed, None);
        let image = self.storage_image(run, query.image, shape)?;
        let mut size = image.size(0);
        size[image.axes()] = image.slices().into();
        set_results(run, size);
        Ok(())
    }
}

fn texel_at(
    run: &dyn Invocation,
    image: &Image,
    coord: Value,
    byte_offset: Option<Value>,
) -> Result<Texel, Stop> {
    let mut coords: [i32; 3] = integers(run, Some(coord))?;
    if let Some(offset) = byte_offset {
        check_offset(run, image.binding, coords, offset)?;
    }
    let layer = coords.get_mut(image.axes()).map_or(0, std::mem::take);
    Ok(Texel {
        coords,
        layer,
        ..Texel::default()
    })
}
