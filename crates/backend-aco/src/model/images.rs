//! Image descriptors, and the texture unit.
//!
//! A descriptor has its sizes where the hardware has them. In place of an address, it has the
//! executor's number for the image.

use ir_core::{Dim, ImageTraits, Scalar, Type, Value};
use ir_exec::{Binding, Image, Invocation, Lod, Lookup, Stop, Texel, Word};

use super::buffers::{atomic_update, scalar_dwords};
use super::{require, rule, set_results};
use crate::hardware::Bits;
use crate::hardware::descriptor::{Field, TRUNCATE_COORDS, buffer, image};
use crate::intrinsics::{AcoOp, ImageDim, ImageFetchAmd, ImageSampleAmd};

/// The dwords of an image's descriptor, and of its fragment mask's after it.
const IMAGE_DWORDS: u32 = 8;
/// The fourth dword of a fragment mask's descriptor here, which no image's has.
const MASK_TAG: u32 = 0xa5a;
/// Some format, in the second dword.
const FORMAT: u32 = 1 << 20;
/// A sampler's last dword here, which no other descriptor has.
const SAMPLER_TAG: u32 = 0x5a5a;
/// Each view starts at this level and this layer of its image, so that code which forgets them shows.
const BASE_LEVEL: u32 = 1;
const BASE_LAYER: u32 = 2;
/// What a 2D image has in the field of the depth.
const PITCH: u32 = 63;
/// `SQ_RSRC_IMG_2D_ARRAY`, which stands here for every type but [`image::TYPE_2D`].
const OTHER_TYPE: u32 = 13;

fn is_multisampled(image: &Image) -> bool {
    image.ty.traits.contains(ImageTraits::MULTISAMPLED)
}

/// Every other multisampled texture has a fragment mask. It keeps each sample in the next fragment.
fn has_mask(image: &Image) -> bool {
    is_multisampled(image)
        && !image.is_null
        && (image.binding.binding + image.binding.element).is_multiple_of(2)
}

pub(super) fn sampler_dword(run: &mut dyn Invocation, binding: Binding, dword: u32) -> Word {
    [
        TRUNCATE_COORDS.bits.place(1),
        run.descriptor(binding),
        0,
        SAMPLER_TAG,
    ][dword as usize]
        .into()
}

/// One dword of an image's descriptor, which its fragment mask's follows.
pub(super) fn image_dword(run: &mut dyn Invocation, binding: Binding, dword: u32) -> Word {
    let number = run.descriptor(binding);
    let Some(image) = run
        .images(binding)
        .first()
        .copied()
        .filter(|_| dword < 2 * IMAGE_DWORDS)
    else {
        return Word::UNDEFINED;
    };
    let mut dwords = [0; IMAGE_DWORDS as usize];
    if dword >= IMAGE_DWORDS {
        dwords[3] = MASK_TAG;
        dwords[1] = if has_mask(&image) { FORMAT } else { 0 };
    } else {
        for (field, value) in fields(&image) {
            dwords[field.dword as usize] |= field.bits.place(value & field.bits.mask());
        }
    }
    // Both halves say which image they are of.
    dwords[0] = number;
    dwords[IMAGE_DWORDS as usize - 1] = number;
    dwords[(dword % IMAGE_DWORDS) as usize].into()
}

fn fields(of: &Image) -> Vec<(Field, u32)> {
    if of.is_null {
        return Vec::new();
    }
    if of.ty.dim == Dim::Buffer {
        return vec![(buffer::RECORDS, of.extent[0])];
    }
    let (base_level, last_level) = match is_multisampled(of) {
        true => (0, of.samples.ilog2()),
        false => (BASE_LEVEL, BASE_LEVEL + of.levels - 1),
    };
    let [last_x, last_y, last_z] = of.extent.map(|texels| (texels << base_level) - 1);
    let (kind, base_layer, depth) = match of.ty.dim {
        Dim::D3 => (OTHER_TYPE, 0, last_z),
        Dim::D2 if of.slices() == 1 && !is_multisampled(of) => (image::TYPE_2D, 0, PITCH),
        _ => (OTHER_TYPE, BASE_LAYER, BASE_LAYER + of.slices() - 1),
    };
    vec![
        (image::PRESENCE, FORMAT),
        (image::WIDTH_LOW, last_x),
        (image::WIDTH_HIGH, last_x >> image::WIDTH_LOW.bits.count),
        (image::HEIGHT, last_y),
        (image::BASE_LEVEL, base_level),
        (image::LAST_LEVEL, last_level),
        (image::TYPE, kind),
        (image::DEPTH, depth),
        (image::BASE_LAYER, base_layer),
        (image::WRITE_COMPRESS, 1),
    ]
}

/// Whether an instruction may take `image` to have the shape `dim`.
fn has_shape(image: &Image, dim: ImageDim) -> bool {
    let has_layer = image.is_arrayed() || matches!(image.ty.dim, Dim::Cube | Dim::Subpass);
    dim == match (image.ty.dim, has_layer, is_multisampled(image)) {
        (Dim::Cube, ..) if dim == ImageDim::Cube => dim,
        (Dim::Buffer, ..) => ImageDim::Buffer,
        (Dim::D3, ..) => ImageDim::D3,
        (Dim::D1, false, _) => ImageDim::D1,
        (Dim::D1, true, _) => ImageDim::D1Array,
        (_, false, false) => ImageDim::D2,
        (_, true, false) => ImageDim::D2Array,
        (_, false, true) => ImageDim::D2Msaa,
        (_, true, true) => ImageDim::D2MsaaArray,
    }
}

/// The image that both halves of a descriptor stand for, and whether it is its fragment mask's.
fn image_in(
    run: &dyn Invocation,
    low: Value,
    high: Option<Value>,
    dim: ImageDim,
) -> Result<(Image, bool), Stop> {
    let [number, .., tag] = scalar_dwords(run, low)?;
    let high_number = high
        .map(|high| scalar_dwords(run, high))
        .transpose()?
        .map(|[.., number]| number);
    rule(
        high_number == (dim != ImageDim::Buffer).then_some(number),
        "the halves of an image's descriptor do not belong together",
    )?;
    let is_mask = tag == MASK_TAG;
    let images = run.images(require(run.binding(number))?);
    let suits = |image: &&Image| {
        if is_mask {
            is_multisampled(image)
        } else {
            has_shape(image, dim)
        }
    };
    // A binding may be declared with several types of texel.
    let result = run.result_type().scalar();
    let image = images
        .iter()
        .filter(suits)
        .min_by_key(|image| Some(image.ty.texel) != result);
    let image =
        image.ok_or_else(|| Stop::fault(format!("it takes an image to have the shape `{dim}`")))?;
    Ok((*image, is_mask))
}

pub(super) fn execute(run: &mut dyn Invocation, op: AcoOp) -> Result<(), Stop> {
    match op {
        AcoOp::ImageSampleAmd(op) => sample(run, op)?,
        AcoOp::ImageFetchAmd(op) => fetch(run, op)?,
        AcoOp::ImageQueryLodAmd(op) => {
            let (image, _) = image_in(run, op.image, Some(op.image_high), op.dim)?;
            let levels = run.query_lod(
                &image,
                run.quad().map(|lane| place(run, lane, op.coords, op.dim).0),
            );
            set_results(
                run,
                levels.map(|level| {
                    if level.is_nan() {
                        Word::UNDEFINED
                    } else {
                        Word::from_float(Scalar::F32, level)
                    }
                }),
            );
        }
        AcoOp::ImageLoadAmd(op) => {
            let (image, _) = image_in(run, op.image, op.image_high, op.dim)?;
            if let Some(high) = op.image_high {
                let dword = scalar_dwords(run, high)?[image::WRITE_COMPRESS.dword as usize % 4];
                rule(
                    image::WRITE_COMPRESS.bits.get(dword) == 0,
                    "it loads from an image with write compression on",
                )?;
            }
            let texel = texel(run, op.coords, op.dim);
            read(run, &image, texel, op.channels, op.residency);
        }
        AcoOp::ImageStoreAmd(op) => {
            let (image, _) = image_in(run, op.image, op.image_high, op.dim)?;
            let texel = texel(run, op.coords, op.dim).ok_or_else(undefined_texel)?;
            let scalar = run.shader().ty(op.value).scalar().expect("it is numeric");
            let words = run.src(op.value).to_vec();
            run.write_texel(&image, texel, scalar, &words)?;
        }
        AcoOp::ImageAtomicAmd(op) => {
            let (image, _) = image_in(run, op.image, op.image_high, op.dim)?;
            let texel = texel(run, op.coords, op.dim).ok_or_else(undefined_texel)?;
            let update = atomic_update(run, op.op, op.data, op.compare);
            let old = run.texel_atomic(&image, texel, update)?;
            if run.result_type() != Type::VOID {
                run.set_result(0, old);
            }
        }
        _ => unreachable!("other intrinsics are not sent here"),
    }
    Ok(())
}

fn undefined_texel() -> Stop {
    Stop::undefined("it writes a texel at undefined coordinates")
}

fn result_scalar(run: &dyn Invocation) -> Scalar {
    run.result_type().scalar().expect("it is numeric")
}

/// Sets the result to the `channels` of a texel.
fn set_channels(run: &mut dyn Invocation, texel: [Word; 4], channels: u32) {
    let picked = (0..)
        .zip(texel)
        .filter(|(channel, _)| channels >> channel & 1 == 1);
    set_results(run, picked.map(|(_, word)| word));
}

fn set_residency(run: &mut dyn Invocation, image: &Image) {
    run.set_result(0, u32::from(!image.is_resident).into());
}

/// The texel at integer coordinates, if they are defined.
fn texel(run: &dyn Invocation, coords: Value, dim: ImageDim) -> Option<Texel> {
    let numbers: Vec<i32> = run
        .src(coords)
        .iter()
        .map(|word| Some(word.u32()? as i32))
        .collect::<Option<_>>()?;
    let (coords, layer, sample) = match (dim, &numbers[..]) {
        (ImageDim::D1 | ImageDim::Buffer, &[x]) => ([x, 0, 0], 0, 0),
        (ImageDim::D1Array, &[x, layer]) => ([x, 0, 0], layer, 0),
        (ImageDim::D2, &[x, y]) => ([x, y, 0], 0, 0),
        (ImageDim::D3, &[x, y, z]) => ([x, y, z], 0, 0),
        (ImageDim::D2Array, &[x, y, layer]) => ([x, y, 0], layer, 0),
        (ImageDim::D2Msaa, &[x, y, sample]) => ([x, y, 0], 0, sample),
        (ImageDim::D2MsaaArray, &[x, y, layer, sample]) => ([x, y, 0], layer, sample),
        _ => return None,
    };
    Some(Texel {
        coords,
        layer,
        level: 0,
        sample,
    })
}

fn read(
    run: &mut dyn Invocation,
    image: &Image,
    texel: Option<Texel>,
    channels: u32,
    residency: bool,
) {
    if residency {
        set_residency(run, image);
    } else if let Some(texel) = texel {
        let words = run.read_texel(image, texel, result_scalar(run));
        set_channels(run, words, channels);
    }
}

fn fetch(run: &mut dyn Invocation, op: ImageFetchAmd) -> Result<(), Stop> {
    let (image, is_mask) = image_in(run, op.image, op.image_high, op.dim)?;
    let samples = image.samples;
    if is_mask {
        let fragment = |sample: u32| {
            if sample < samples {
                (sample + 1) % samples
            } else {
                sample
            }
        };
        let mask: u32 = (0..u8::BITS)
            .map(|sample| fragment(sample) << (4 * sample))
            .sum();
        // A null descriptor reads as 0.
        run.set_result(0, if has_mask(&image) { mask } else { 0 }.into());
        return Ok(());
    }
    let level = op.lod.map_or(Some(0), |lod| run.src(lod)[0].u32());
    let texel = texel(run, op.coords, op.dim)
        .zip(level)
        .map(|(texel, level)| {
            let is_moved = has_mask(&image) && (texel.sample as u32) < samples;
            let sample = if is_moved {
                (texel.sample - 1).rem_euclid(samples as i32)
            } else {
                texel.sample
            };
            Texel {
                level: level as i32,
                sample,
                ..texel
            }
        });
    read(run, &image, texel, op.channels, op.residency);
    Ok(())
}

/// The direction that has the coordinates `s` and `t`, from -1 to 1, on a face of a cube, and
/// `major` along that face's axis.
fn direction(face: f64, [s, t]: [f64; 2], major: f64) -> [f64; 3] {
    match face {
        0.0 => [major, -t, -s],
        1.0 => [-major, -t, s],
        2.0 => [s, major, t],
        3.0 => [s, -major, -t],
        4.0 => [s, -t, major],
        5.0 => [-s, -t, -major],
        _ => [f64::NAN; 3],
    }
}

/// The first three floats of `value` in a lane, with 0 for those that it lacks.
fn floats(run: &dyn Invocation, lane: u32, value: Value) -> [f64; 3] {
    let count = run.shader().ty(value).components();
    [0, 1, 2].map(|axis| {
        if axis < count {
            run.float(lane, value, axis)
        } else {
            0.0
        }
    })
}

/// The coordinates and the layer that a lane samples at. The hardware cuts off a layer's fraction.
fn place(run: &dyn Invocation, lane: u32, coords: Value, dim: ImageDim) -> ([f64; 3], f64) {
    let [x, y, z] = floats(run, lane, coords);
    match dim {
        ImageDim::Cube => (
            direction(
                z.rem_euclid(8.0),
                [x, y].map(|coord| 2.0 * coord - 3.0),
                1.0,
            ),
            z.div_euclid(8.0),
        ),
        ImageDim::D1Array => ([x, 0.0, 0.0], y.floor()),
        ImageDim::D2Array => ([x, y, 0.0], z.floor()),
        _ => ([x, y, z], 0.0),
    }
}

fn sample(run: &mut dyn Invocation, op: ImageSampleAmd) -> Result<(), Stop> {
    let (image, _) = image_in(run, op.image, Some(op.image_high), op.dim)?;
    let [modes, number, _, tag] = scalar_dwords(run, op.sampler)?;
    rule(
        tag == SAMPLER_TAG,
        "it takes another kind of descriptor for a sampler's",
    )?;
    if op.residency {
        set_residency(run, &image);
        return Ok(());
    }
    let lane = run.lane();
    let float = |value: Option<Value>| value.map(|value| run.float(lane, value, 0));
    let Some(offset) = op.offset.map_or(Some(0), |offset| run.src(offset)[0].u32()) else {
        return Ok(());
    };
    let (coords, layer) = place(run, lane, op.coords, op.dim);
    let lookup = Lookup {
        sampler: require(run.binding(number))?,
        coords,
        layer,
        // Moved to the top of a byte and back, six bits extend their sign.
        offset: [0, 1, 2]
            .map(|axis| i32::from((Bits::new(u8::BITS * axis, 6).get(offset) << 2) as i8 >> 2)),
        dref: float(op.dref),
        bias: float(op.bias).unwrap_or(0.0),
        min_lod: float(op.min_lod).unwrap_or(Lookup::default().min_lod),
    };
    if op.gather {
        rule(
            TRUNCATE_COORDS.bits.get(modes) == 0,
            "it gathers with truncated coordinates",
        )?;
        rule(
            op.channels.is_power_of_two(),
            "it gathers more than one channel",
        )?;
        let texels = run.gather(
            &image,
            &lookup,
            op.channels.ilog2(),
            None,
            result_scalar(run),
        );
        set_results(run, texels);
        return Ok(());
    }
    let gradient = |value: Value| {
        let slopes = floats(run, lane, value);
        match op.dim {
            ImageDim::Cube => direction(
                run.float(lane, op.coords, 2).rem_euclid(8.0),
                [2.0 * slopes[0], 2.0 * slopes[1]],
                0.0,
            ),
            _ => slopes,
        }
    };
    let lod = match (float(op.lod), op.ddx.zip(op.ddy)) {
        (Some(lod), _) => Lod::Explicit(lod),
        (None, Some((ddx, ddy))) => Lod::Gradients([ddx, ddy].map(gradient)),
        (None, None) => Lod::Implicit(run.quad().map(|lane| place(run, lane, op.coords, op.dim).0)),
    };
    let texel = run.sample(&image, &lookup, lod, result_scalar(run));
    set_channels(run, texel, op.channels);
    Ok(())
}
