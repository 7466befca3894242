//! The texture unit (`emit_tex` in `ir3_compiler_nir.c`, and the workarounds in `ir3_nir.c`).

use ir_core::{Dim, ImageTraits, Stage, Value};
use ir_exec::{Binding, Image, Invocation, Lod, Lookup, Stop, Texel, Word};

use super::Ir3Model;
use super::descriptors::{DescriptorKind, decode};
use super::images::{ImageShape, integers, set_results, set_texel};
use crate::intrinsics::*;
use crate::layout::Preload;

/// The operands that every instruction with a sampler has.
struct Filtered {
    texture: Value,
    sampler: Value,
    coord: Value,
    dref: Option<Value>,
    layer: Option<Value>,
    offset: Option<Value>,
    dim: Dim,
}

macro_rules! filtered {
    ($op:ident) => {
        Filtered {
            texture: $op.texture,
            sampler: $op.sampler,
            coord: $op.coord,
            dref: $op.dref,
            layer: $op.layer,
            offset: $op.offset,
            dim: $op.dim,
        }
    };
}

fn floats_in(run: &dyn Invocation, lane: u32, value: Value) -> [f64; 3] {
    let count = run.shader().ty(value).components();
    [0, 1, 2].map(|axis| {
        if axis < count {
            run.float(lane, value, axis)
        } else {
            0.0
        }
    })
}

fn own_float(run: &dyn Invocation, value: Option<Value>) -> Option<f64> {
    value.map(|value| run.float(run.lane(), value, 0))
}

fn quad_coords(run: &dyn Invocation, coord: Value) -> [[f64; 3]; 4] {
    run.quad().map(|lane| floats_in(run, lane, coord))
}

/// There are no 1D textures, so the y must be in the one row that such a texture has.
fn check_row(run: &dyn Invocation, dim: Dim, coord: Value, middle: Word) -> Result<(), Stop> {
    if matches!(dim, Dim::D1 | Dim::Buffer) && run.src(coord).get(1) != Some(&middle) {
        return Err(Stop::fault("a 1D texture is read outside its row"));
    }
    Ok(())
}

fn finish_sample(
    run: &mut dyn Invocation,
    image: &Image,
    lookup: &Lookup,
    lod: Lod,
    residency: bool,
) {
    set_texel(run, image, residency, |run, scalar| {
        // The hardware's fault, which the lowering must work round.
        if lookup.min_lod > f64::from(image.levels.max(1) - 1) {
            return [Word::ZERO; 4];
        }
        run.sample(image, lookup, lod, scalar)
    });
}

impl Ir3Model {
    fn texture(
        &self,
        run: &dyn Invocation,
        handle: Value,
        mut shape: ImageShape,
    ) -> Result<Image, Stop> {
        if shape.dim != Dim::Subpass {
            shape.known |= ImageTraits::STORAGE;
        }
        shape.find(run, self.operand(run, handle, DescriptorKind::Texture)?)
    }

    fn lookup(&self, run: &dyn Invocation, op: Filtered) -> Result<(Image, Lookup), Stop> {
        check_row(run, op.dim, op.coord, 0.5f32.into())?;
        let mut shape = ImageShape::new(op.dim, op.layer.is_some(), run.result_type().scalar());
        shape.known |= ImageTraits::MULTISAMPLED;
        let lookup = Lookup {
            sampler: self.operand(run, op.sampler, DescriptorKind::Sampler)?,
            coords: floats_in(run, run.lane(), op.coord),
            layer: own_float(run, op.layer).unwrap_or(0.0).floor(),
            offset: integers(run, op.offset)?,
            dref: own_float(run, op.dref),
            ..Lookup::default()
        };
        Ok((self.texture(run, op.texture, shape)?, lookup))
    }

    pub(super) fn sample(&self, run: &mut dyn Invocation, op: SampleIr3) -> Result<(), Stop> {
        let (image, mut lookup) = self.lookup(run, filtered!(op))?;
        lookup.bias = own_float(run, op.bias).unwrap_or(0.0);
        lookup.min_lod = own_float(run, op.min_lod).unwrap_or(0.0);
        let lod = Lod::Implicit(quad_coords(run, op.coord));
        finish_sample(run, &image, &lookup, lod, op.residency);
        Ok(())
    }

    pub(super) fn sample_lod(
        &self,
        run: &mut dyn Invocation,
        op: SampleLodIr3,
    ) -> Result<(), Stop> {
        let (image, mut lookup) = self.lookup(run, filtered!(op))?;
        lookup.min_lod = own_float(run, op.min_lod).unwrap_or(0.0);
        let lod = match (own_float(run, op.lod), op.ddx, op.ddy) {
            (Some(lod), None, None) => Lod::Explicit(lod),
            (None, Some(ddx), Some(ddy)) => {
                Lod::Gradients([ddx, ddy].map(|slopes| floats_in(run, run.lane(), slopes)))
            }
            _ => {
                return Err(Stop::fault(
                    "a sample needs either a level of detail or both gradients",
                ));
            }
        };
        finish_sample(run, &image, &lookup, lod, op.residency);
        Ok(())
    }

    /// The hardware goes by the layout alone, so the instruction's coordinates must be what that gives.
    pub(super) fn prefetched(
        &self,
        run: &mut dyn Invocation,
        op: SamplePrefetchIr3,
    ) -> Result<(), Stop> {
        let stage = self.stage(Stage::Fragment)?;
        let listed = stage
            .fragment
            .as_ref()
            .and_then(|fragment| fragment.prefetches.get(op.number as usize));
        let register = stage.input_register(Preload::Prefetch(op.number as u8));
        let Some(prefetch) = listed.filter(|prefetch| Some(prefetch.register) == register) else {
            return Err(Stop::fault("the layout lacks a prefetch, or its registers"));
        };
        let weights = [self.full_register(run, 0)?, self.full_register(run, 1)?];
        for axis in 0..2 {
            if self.varying(run, prefetch.location + axis, Some(weights))
                != run.src(op.coord)[axis as usize]
            {
                return Err(Stop::fault(
                    "a texture is prefetched at other coordinates than the code's",
                ));
            }
        }
        let texture =
            self.descriptor(Stage::Fragment, prefetch.texture, DescriptorKind::Texture)?;
        let mut shape = ImageShape::new(Dim::D2, false, run.result_type().scalar());
        shape.known |= ImageTraits::MULTISAMPLED | ImageTraits::STORAGE;
        let image = shape.find(run, texture)?;
        let lookup = Lookup {
            sampler: self.descriptor(Stage::Fragment, prefetch.sampler, DescriptorKind::Sampler)?,
            coords: floats_in(run, run.lane(), op.coord),
            ..Lookup::default()
        };
        let lod = Lod::Implicit(quad_coords(run, op.coord));
        finish_sample(run, &image, &lookup, lod, false);
        Ok(())
    }

    pub(super) fn gather(&self, run: &mut dyn Invocation, op: GatherIr3) -> Result<(), Stop> {
        let (image, lookup) = self.lookup(run, filtered!(op))?;
        set_texel(run, &image, op.residency, |run, scalar| {
            run.gather(&image, &lookup, op.component, None, scalar)
        });
        Ok(())
    }

    pub(super) fn fetch(&self, run: &mut dyn Invocation, op: FetchIr3) -> Result<(), Stop> {
        check_row(run, op.dim, op.coord, 0u32.into())?;
        let is_attachment = op.dim == Dim::Subpass;
        let mut shape = ImageShape::new(
            op.dim,
            op.layer.is_some() && !is_attachment,
            run.result_type().scalar(),
        );
        shape.traits |= ImageTraits::MULTISAMPLED.when(op.sample.is_some());
        shape.known |= ImageTraits::MULTISAMPLED;
        let image = self.texture(run, op.texture, shape)?;
        let handle = decode(run, op.texture)?;
        let is_unsigned = !image.ty.texel.is_float() && !image.ty.texel.is_signed();
        if handle.base.is_none() && (handle.index % 2 == 1) != is_unsigned {
            return Err(Stop::fault(
                "an input attachment is read through the entry of another format",
            ));
        }
        // A fetch from an undefined place gives an undefined texel, and no harm.
        if let Ok(texel) = fetched_texel(run, op) {
            set_texel(run, &image, op.residency, |run, scalar| {
                run.read_texel(&image, texel, scalar)
            });
        }
        Ok(())
    }

    /// The first image in a descriptor that `suits`, for an instruction that says little of it.
    fn any_texture(
        run: &dyn Invocation,
        binding: Binding,
        suits: impl Fn(&Image) -> bool,
    ) -> Result<Image, Stop> {
        let found = run.images(binding).into_iter().find(suits);
        found.ok_or_else(|| Stop::undefined("the descriptor has no such texture"))
    }

    pub(super) fn query_lod(&self, run: &mut dyn Invocation, op: QueryLodIr3) -> Result<(), Stop> {
        check_row(run, op.dim, op.coord, 0.5f32.into())?;
        self.operand(run, op.sampler, DescriptorKind::Sampler)?;
        let binding = self.operand(run, op.texture, DescriptorKind::Texture)?;
        let image = Self::any_texture(run, binding, |image| image.ty.dim == op.dim)?;
        for (component, level) in (0..).zip(run.query_lod(&image, quad_coords(run, op.coord))) {
            if !level.is_nan() {
                run.set_result(component, (level as f32).into());
            }
        }
        Ok(())
    }

    /// The layers are in w, whatever the number of axes.
    pub(super) fn texture_size(
        &self,
        run: &mut dyn Invocation,
        op: TextureSizeIr3,
    ) -> Result<(), Stop> {
        let image = self.texture(run, op.texture, ImageShape::new(op.dim, op.arrayed, None))?;
        if let Some(level) = run.src(op.lod)[0].u32() {
            let mut size = image.size(level);
            size[image.axes()..3].fill(Word::UNDEFINED);
            set_results(run, size);
        }
        Ok(())
    }

    pub(super) fn texture_info(
        &self,
        run: &mut dyn Invocation,
        op: TextureInfoIr3,
    ) -> Result<(), Stop> {
        let binding = self.operand(run, op.texture, DescriptorKind::Texture)?;
        let is_multisampled = |image: &Image| image.ty.traits.contains(ImageTraits::MULTISAMPLED);
        if let Ok(image) = Self::any_texture(run, binding, |image| !is_multisampled(image)) {
            run.set_result(2, image.levels.into());
        }
        if let Ok(image) = Self::any_texture(run, binding, is_multisampled) {
            run.set_result(3, image.samples.into());
        }
        Ok(())
    }
}

fn fetched_texel(run: &dyn Invocation, op: FetchIr3) -> Result<Texel, Stop> {
    let coords: [i32; 3] = integers(run, Some(op.coord))?;
    let offset: [i32; 3] = integers(run, op.offset)?;
    let scalar = |value| integers(run, value).map(|[number]| number);
    Ok(Texel {
        coords: [0, 1, 2].map(|axis| coords[axis].wrapping_add(offset[axis])),
        layer: scalar(op.layer)?,
        level: scalar(op.lod)?,
        sample: scalar(op.sample)?,
    })
}
