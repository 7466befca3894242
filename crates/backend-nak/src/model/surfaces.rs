//! Storage images as the hardware sees them, and what texture instructions share with those.
//!
//! A multisampled one is a larger image with a block of texels for each pixel. The model's own
//! choice is to number a block's samples backwards, so that code which does not ask goes wrong.

use ir_core::{Dim, ImageTraits, Scalar, Type, Value};
use ir_exec::{Image, Invocation, Stop, Texel, Word};

use super::descriptors::DeviceTable;
use super::memory::atomic_update;
use crate::hardware::{OFFSET_BITS, OFFSET_STEPS};
use crate::intrinsics::{SuatomNv, SuldNv, SustNv, TexOptions};

/// The image that `handle` leads to, as a type that `suits` the instruction.
pub(super) fn find_image(
    run: &dyn Invocation,
    table: &DeviceTable,
    handle: u32,
    suits: impl Fn(&Image) -> bool,
) -> Result<Image, Stop> {
    let images = table
        .image(handle)
        .map_or_else(Vec::new, |binding| run.images(binding));
    let wants_floats = texel_type(run).is_float();
    let best = images
        .into_iter()
        .filter(suits)
        .min_by_key(|image| image.ty.texel.is_float() != wants_floats);
    best.ok_or_else(|| {
        Stop::fault(format!(
            "the handle {handle:#x} leads to no image of this kind"
        ))
    })
}

/// The type of the texel that the current instruction gives or takes.
fn texel_type(run: &dyn Invocation) -> Type {
    let shader = run.shader();
    if let Some(store) = shader.intrinsic::<SustNv>(run.inst()) {
        return shader.ty(store.value);
    }
    let result = run.result_type();
    shader
        .as_struct(result)
        .map_or(result, |pair| pair.members[1].ty)
}

/// What the channels of `image` are to be read or written as.
pub(super) fn result_scalar(run: &dyn Invocation, image: &Image) -> Scalar {
    match image.ty.texel {
        wide if wide.bits() == u64::BITS => wide,
        Scalar::I32 => Scalar::I32,
        _ => texel_type(run).scalar().expect("a texel is numeric"),
    }
}

/// Gives `channels` as dwords, after any residency code.
pub(super) fn set_texel(
    run: &mut dyn Invocation,
    image: &Image,
    options: TexOptions,
    mut channels: [Word; 4],
) {
    if image.ty.texel.bits() == u64::BITS {
        let [red, _, _, alpha] = channels;
        channels = [
            red.field(0, u32::BITS),
            red.field(u32::BITS, u32::BITS),
            Word::ZERO,
            alpha,
        ];
    }
    let is_sparse = options.contains(TexOptions::SPARSE);
    if is_sparse {
        run.set_result(0, u32::from(!image.is_resident).into());
    }
    for component in 0..texel_type(run).components() {
        run.set_result(
            component + u32::from(is_sparse),
            channels[component as usize],
        );
    }
}

/// The texels of one pixel along x and y.
fn block_of(image: &Image) -> [u32; 2] {
    let area = image.samples.max(1).ilog2();
    [1 << area.div_ceil(2), 1 << (area / 2)]
}

/// The size that the device's table has for a storage image.
pub(super) fn size(image: &Image, level: u32) -> [Word; 4] {
    let mut size = image.size(level);
    for (extent, texels) in size.iter_mut().zip(block_of(image)) {
        *extent = extent.map(|pixels| pixels * u64::from(texels));
    }
    if image.ty.dim == Dim::Cube {
        size[2] = image.slices().into();
    }
    size
}

/// The middle of a sample's texel, as a packed offset from the middle of its pixel.
pub(super) fn sample_position(image: &Image, sample: u32) -> u32 {
    let [width, height] = block_of(image);
    let texel = !sample % (width * height);
    let from_centre = |place: u32, extent: u32| {
        let from_corner = (2 * place + 1) * OFFSET_STEPS / (2 * extent);
        u32::from(from_corner.wrapping_sub(OFFSET_STEPS / 2) as u16)
    };
    from_centre(texel % width, width) | from_centre(texel / width, height) << OFFSET_BITS
}

/// The image and the texel that a surface instruction reaches, unless an operand is undefined.
fn locate(
    run: &dyn Invocation,
    table: &DeviceTable,
    [handle, coords]: [Value; 2],
    dim: Dim,
    options: TexOptions,
) -> Result<Option<(Image, Texel)>, Stop> {
    let numbers: Option<Vec<i32>> = run
        .src(coords)
        .iter()
        .map(|word| Some(word.u32()? as i32))
        .collect();
    let (Some(handle), Some(mut numbers)) = (run.src(handle)[0].u32(), numbers) else {
        return Ok(None);
    };
    let has_layer = options.contains(TexOptions::ARRAY);
    let image = find_image(run, table, handle, |image| {
        let shape = match image.ty.dim {
            Dim::Cube => (Dim::D2, true),
            Dim::Rect => (Dim::D2, false),
            own => (own, image.is_arrayed()),
        };
        shape == (dim, has_layer) && numbers.len() == image.axes() + usize::from(has_layer)
    })?;
    let mut texel = Texel::default();
    if has_layer {
        texel.layer = numbers.pop().expect("the count was checked");
    }
    texel.coords[..numbers.len()].copy_from_slice(&numbers);
    if image.ty.traits.contains(ImageTraits::MULTISAMPLED) {
        let [width, height] = block_of(&image).map(|texels| texels as i32);
        let [x, y, _] = texel.coords;
        texel.coords = [x.div_euclid(width), y.div_euclid(height), 0];
        texel.sample = width * height - 1 - (y.rem_euclid(height) * width + x.rem_euclid(width));
    }
    Ok(Some((image, texel)))
}

fn defined<T>(located: Option<T>) -> Result<T, Stop> {
    located.ok_or_else(|| Stop::undefined("an image or a texel is undefined"))
}

fn check_dwords(run: &dyn Invocation) -> Result<(), Stop> {
    let ty = texel_type(run);
    if ty.bits() != u32::BITS || !ty.components().is_power_of_two() {
        return Err(Stop::fault("a surface moves 1, 2 or 4 dwords"));
    }
    Ok(())
}

pub(super) fn load(
    run: &mut dyn Invocation,
    table: &DeviceTable,
    load: SuldNv,
) -> Result<(), Stop> {
    check_dwords(run)?;
    if let Some((image, texel)) = locate(
        run,
        table,
        [load.handle, load.coords],
        load.dim,
        load.options,
    )? {
        let channels = run.read_texel(&image, texel, result_scalar(run, &image));
        set_texel(run, &image, load.options, channels);
    }
    Ok(())
}

pub(super) fn store(
    run: &mut dyn Invocation,
    table: &DeviceTable,
    store: SustNv,
) -> Result<(), Stop> {
    check_dwords(run)?;
    let (image, texel) = defined(locate(
        run,
        table,
        [store.handle, store.coords],
        store.dim,
        store.options,
    )?)?;
    let scalar = result_scalar(run, &image);
    let channels = match *run.src(store.value) {
        [low, high] if scalar.bits() == u64::BITS => {
            vec![low.with_field(u32::BITS, u32::BITS, high)]
        }
        ref dwords => dwords.to_vec(),
    };
    run.write_texel(&image, texel, scalar, &channels)
}

pub(super) fn atomic(
    run: &mut dyn Invocation,
    table: &DeviceTable,
    atomic: SuatomNv,
) -> Result<(), Stop> {
    let (image, texel) = defined(locate(
        run,
        table,
        [atomic.handle, atomic.coords],
        atomic.dim,
        atomic.options,
    )?)?;
    let update = atomic_update(run, atomic.op, atomic.data, atomic.compare)?;
    let old = run.texel_atomic(&image, texel, update)?;
    run.set_result(0, old);
    Ok(())
}
