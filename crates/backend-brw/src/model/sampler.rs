//! The sampler's messages. Which operands each takes is from Mesa's `brw_sampler.c`.

use ir_core::{Dim, ImageTraits, Scalar, Type, Value};
use ir_exec::{Image, Invocation, Lod, Lookup, Stop, Word};

use super::images::{SLICES_OUTSIDE_VIEW, is_storage, texel_at};
use super::{BrwModel, defined, require, set_results};
use crate::intrinsics::{
    FetchIntel, Heap, QuerySurfaceIntel, SampleExplicitIntel, SampleIntel, SamplerMessage,
};

/// How far from 1 the largest component of a cube's direction may be, after rounding.
const DIRECTION_TOLERANCE: f64 = 1e-3;

/// The operands that all filtering messages have.
struct Filter {
    sampler: Value,
    coord: Value,
    reference: Option<Value>,
    offset: Option<Value>,
}

/// The type of the texel that the current message gives, and whether it asks for residency too.
fn texel_type(run: &dyn Invocation) -> (Type, bool) {
    let ty = run.result_type();
    match run.shader().as_struct(ty) {
        Some(pair) => (pair.members[1].ty, true),
        None => (ty, false),
    }
}

fn texel_scalar(run: &dyn Invocation) -> Scalar {
    texel_type(run).0.scalar().expect("a texel is numeric")
}

fn set_texel(run: &mut dyn Invocation, image: &Image, channels: [Word; 4]) {
    let (ty, is_sparse) = texel_type(run);
    if is_sparse {
        // The other lanes get the opposite answer, so that reading a wrong bit shows.
        let own_bit = 1u32 << run.lane();
        run.set_result(
            0,
            Word::from(if image.is_resident { own_bit } else { !own_bit }),
        );
    }
    for (component, word) in (0..ty.components()).zip(channels) {
        run.set_result(u32::from(is_sparse) + component, word);
    }
}

/// Up to three floats of a source in one lane; 0 where it has no more.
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

/// The coordinates of one lane, as the executor takes them.
fn coords(run: &dyn Invocation, lane: u32, image: &Image, coord: Value) -> [f64; 3] {
    let mut coords = floats(run, lane, coord);
    if image.ty.dim == Dim::Rect {
        for (coord, texels) in coords.iter_mut().zip(image.extent) {
            *coord /= f64::from(texels.max(1));
        }
    }
    coords
}

fn float_or_zero(run: &dyn Invocation, value: Option<Value>) -> f64 {
    value.map_or(0.0, |value| run.float(run.lane(), value, 0))
}

/// What the model's images have as the MCS word of a texel.
fn mcs_word(run: &dyn Invocation, coord: Value) -> Option<u64> {
    let mut halves = run.src(coord).iter();
    halves.try_fold(0x9e37u64, |word, half| {
        Some(word << u16::BITS ^ half.bits()?)
    })
}

impl BrwModel {
    fn lookup(&self, run: &dyn Invocation, image: &Image, filter: &Filter) -> Result<Lookup, Stop> {
        let coords = coords(run, run.lane(), image, filter.coord);
        let mut axes = image.axes() as u32;
        if image.ty.dim == Dim::Cube {
            axes = 3;
            let longest = coords.into_iter().map(f64::abs).fold(0.0, f64::max);
            let is_defined = coords.iter().all(|coord| coord.is_finite()) && longest != 0.0;
            require(
                !is_defined || (longest - 1.0).abs() < DIRECTION_TOLERANCE,
                "a cube's direction is not normalised",
            )?;
        }
        require(
            filter.reference.is_none() || !texel_type(run).1,
            "a message that compares reports the wrong residency",
        )?;
        let mut offset = [0; 3];
        if let Some(header) = filter.offset {
            run.require_uniform(header)?;
            let nibbles = run.u32(header)?;
            offset = [8, 4, 0]
                .map(|first| (nibbles << (u32::BITS - 4 - first)) as i32 >> (u32::BITS - 4));
        }
        let has_layer = run.shader().ty(filter.coord).components() > axes;
        Ok(Lookup {
            sampler: self.state(run, filter.sampler, Heap::Sampler)?,
            coords,
            layer: if has_layer {
                run.float(run.lane(), filter.coord, axes)
            } else {
                0.0
            },
            offset,
            dref: filter
                .reference
                .map(|reference| run.float(run.lane(), reference, 0)),
            ..Lookup::default()
        })
    }

    pub(super) fn sample(
        &self,
        run: &mut dyn Invocation,
        message: SampleIntel,
    ) -> Result<(), Stop> {
        use SamplerMessage::{Sample, SampleB, SampleBC, SampleC};
        let SampleIntel {
            sampler,
            coord,
            reference,
            offset,
            ..
        } = message;
        let is_encodable = matches!(
            (message.message, message.bias, reference, message.min_lod),
            (Sample, None, None, _)
                | (SampleB, Some(_), None, _)
                | (SampleC, None, Some(_), _)
                | (SampleBC, Some(_), Some(_), None)
                | (SamplerMessage::Lod, None, None, None)
        );
        require(is_encodable, "the message has no place for these operands")?;
        let image = self.image(
            run,
            message.surface,
            message.dim,
            message.arrayed,
            Some(false),
        )?;
        let mut lookup = self.lookup(
            run,
            &image,
            &Filter {
                sampler,
                coord,
                reference,
                offset,
            },
        )?;
        lookup.bias = float_or_zero(run, message.bias);
        lookup.min_lod = float_or_zero(run, message.min_lod);

        let quad = run.quad().map(|lane| coords(run, lane, &image, coord));
        let scalar = texel_scalar(run);
        if message.message == SamplerMessage::Lod {
            let levels = run.query_lod(&image, quad);
            let to_word = |level: f64| {
                if level.is_nan() {
                    Word::UNDEFINED
                } else {
                    Word::from_float(scalar, level)
                }
            };
            set_results(run, levels.map(to_word));
        } else {
            let channels = run.sample(&image, &lookup, Lod::Implicit(quad), scalar);
            set_texel(run, &image, channels);
        }
        Ok(())
    }

    pub(super) fn sample_explicit(
        &self,
        run: &mut dyn Invocation,
        message: SampleExplicitIntel,
    ) -> Result<(), Stop> {
        use SamplerMessage::*;
        let SampleExplicitIntel {
            sampler,
            coord,
            reference,
            offset,
            ..
        } = message;
        let compares = matches!(message.message, SampleLC | SampleCLz | SampleDC | Gather4C);
        require(
            compares == reference.is_some(),
            "the message and its reference do not agree",
        )?;
        let image = self.image(
            run,
            message.surface,
            message.dim,
            message.arrayed,
            Some(false),
        )?;
        let lookup = self.lookup(
            run,
            &image,
            &Filter {
                sampler,
                coord,
                reference,
                offset,
            },
        )?;

        let scalar = texel_scalar(run);
        let channels = match (message.message, message.lod, message.ddx.zip(message.ddy)) {
            (SampleL | SampleLC, Some(_), None) | (SampleLz | SampleCLz, None, None) => {
                let level = float_or_zero(run, message.lod);
                run.sample(&image, &lookup, ir_exec::Lod::Explicit(level), scalar)
            }
            (SampleD | SampleDC, None, Some((ddx, ddy))) => {
                require(
                    !matches!(message.dim, Dim::D3 | Dim::Cube) && !message.arrayed,
                    "the sampler takes gradients only for one or two axes, and no layers",
                )?;
                let slopes = [ddx, ddy].map(|slopes| coords(run, run.lane(), &image, slopes));
                run.sample(&image, &lookup, ir_exec::Lod::Gradients(slopes), scalar)
            }
            (Gather4 | Gather4C, None, None) => {
                run.gather(&image, &lookup, message.channel, None, scalar)
            }
            _ => return Err(Stop::fault("the message has no place for these operands")),
        };
        set_texel(run, &image, channels);
        Ok(())
    }

    pub(super) fn fetch_texel(
        &self,
        run: &mut dyn Invocation,
        fetch: FetchIntel,
    ) -> Result<(), Stop> {
        use SamplerMessage::{Ld, Ld2dmsW, LdLz, LdMcs};
        let image = self.image(run, fetch.surface, fetch.dim, fetch.arrayed, None)?;
        let is_multisampled = image.ty.traits.contains(ImageTraits::MULTISAMPLED);
        let bits = run.shader().ty(fetch.coord).bits();
        let is_encodable = match (fetch.message, fetch.lod, fetch.sample, fetch.mcs) {
            (Ld, Some(_), None, None) | (LdLz, None, None, None) => !is_multisampled,
            (LdMcs, None, None, None) | (Ld2dmsW, None, Some(_), Some(_)) => {
                is_multisampled && bits == u16::BITS
            }
            _ => false,
        };
        require(
            is_encodable,
            "the message does not suit its operands or its surface",
        )?;

        let expected_mcs = mcs_word(run, fetch.coord).map_or(Word::UNDEFINED, Word::new);
        if fetch.message == LdMcs {
            set_results(
                run,
                [0, u32::BITS].map(|first| expected_mcs.field(first, u32::BITS)),
            );
            return Ok(());
        }
        let [level, sample] = [fetch.lod, fetch.sample]
            .map(|operand| operand.map_or(Some(0), |value| defined(run, value)));
        let (Some(mut texel), Some(level), Some(sample)) =
            (texel_at(run, &image, fetch.coord), level, sample)
        else {
            return Ok(());
        };
        if let Some(mcs) = fetch.mcs {
            let halves = [0, 1, 2, 3].map(|half| expected_mcs.field(half * u16::BITS, u16::BITS));
            require(
                run.src(mcs) == halves,
                "a sample is read with another texel's MCS word",
            )?;
        }
        texel.level = level as i32;
        texel.sample = sample as i32;
        let scalar = texel_scalar(run);
        let channels = run.read_texel(&image, texel, scalar);
        set_texel(run, &image, channels);
        Ok(())
    }

    pub(super) fn query_surface(
        &self,
        run: &mut dyn Invocation,
        query: QuerySurfaceIntel,
    ) -> Result<(), Stop> {
        let binding = self.state(run, query.surface, Heap::Surface)?;
        let is_texel_buffer = |image: &Image| image.ty.dim == Dim::Buffer;
        if query.dim == Dim::Buffer && !run.images(binding).iter().any(is_texel_buffer) {
            let size = run.buffer_size(binding);
            let padding = size.wrapping_neg() % 4;
            run.set_result(0, size.wrapping_add(2 * padding).into());
            return Ok(());
        }
        let image = self.image(run, query.surface, query.dim, query.arrayed, None)?;
        let mut answer = image.size(0);
        match (query.message, image.ty.dim) {
            (SamplerMessage::Sampleinfo, _) => {
                answer = [
                    image.samples.into(),
                    Word::UNDEFINED,
                    Word::UNDEFINED,
                    Word::UNDEFINED,
                ]
            }
            (SamplerMessage::Resinfo, dim) => {
                answer[3] = image.levels.into();
                match dim {
                    _ if image.is_null || !is_storage(&image) => {}
                    Dim::Cube => answer[2] = image.slices().into(),
                    Dim::D3 => answer[2] = (image.extent[2] + SLICES_OUTSIDE_VIEW).into(),
                    _ => {}
                }
            }
            _ => return Err(Stop::fault("the message is no query")),
        }
        set_results(run, answer);
        Ok(())
    }
}
