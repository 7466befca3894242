//! The intrinsics that take a sampler. This file reads their operands, and `filter` does the rest.

use ir_core::intrinsics::{ImageOp, TexFlags, TexGather};
use ir_core::{Stage, Value};

use super::Machine;
use super::raster::{QUAD_LANES, quad_start};
use crate::inputs::texture::texel_component;
use crate::{Image, Lod, Lookup, Stop};

/// The operands that all filtered accesses share.
#[derive(Clone, Copy)]
struct Operands {
    texture: Value,
    coord: Value,
    dref: Option<Value>,
    offset: Option<Value>,
    flags: TexFlags,
}

/// The [`Operands`] of any intrinsic that has its fields.
macro_rules! operands {
    ($access:ident) => {
        Operands {
            texture: $access.texture,
            coord: $access.coord,
            dref: $access.dref,
            offset: $access.offset,
            flags: $access.flags,
        }
    };
}

impl Machine<'_, '_> {
    pub(super) fn texture_op(&mut self, op: ImageOp) -> Result<(), Stop> {
        match op {
            ImageOp::TexSample(sample) => {
                self.set_filtered(operands!(sample), |machine, lane, image, mut lookup| {
                    lookup.bias = machine.number_or_zero(lane, sample.bias);
                    lookup.min_lod = machine.number_or_zero(lane, sample.min_lod);
                    let quad = machine.quad_coords(lane, image, sample.coord, sample.flags)?;
                    Some(machine.sample(lane, image, &lookup, Lod::Implicit(quad)))
                })
            }
            ImageOp::TexSampleLod(sample) => {
                self.set_filtered(operands!(sample), |machine, lane, image, mut lookup| {
                    lookup.min_lod = machine.number_or_zero(lane, sample.min_lod);
                    let gradient = |value| [0, 1, 2].map(|axis| machine.number(lane, value, axis));
                    let lod = match sample.ddx.zip(sample.ddy) {
                        Some((ddx, ddy)) => Lod::Gradients([ddx, ddy].map(gradient)),
                        None => Lod::Explicit(machine.number_or_zero(lane, sample.lod)),
                    };
                    Some(machine.sample(lane, image, &lookup, lod))
                })
            }
            ImageOp::TexGather(gather) => self
                .set_filtered(operands!(gather), |machine, lane, image, lookup| {
                    machine.gather_in(lane, gather, image, &lookup)
                }),
            ImageOp::TexQueryLod(query) => {
                self.set_texels(query.texture, |machine, lane, image, scalar| {
                    let quad = machine.quad_coords(lane, image, query.coord, TexFlags::NONE)?;
                    let [read, computed] = machine.query_lod(lane, image, quad);
                    Some([read, computed, 0.0, 0.0].map(|level| texel_component(scalar, level)))
                })
            }
            _ => Err(self.unsupported()),
        }
    }

    /// One component of a float, which is a NaN if it is undefined.
    pub(super) fn number(&self, lane: u32, value: Value, component: u32) -> f64 {
        self.float(lane, value, component).unwrap_or(f64::NAN)
    }

    fn number_or_zero(&self, lane: u32, value: Option<Value>) -> f64 {
        value.map_or(0.0, |value| self.number(lane, value, 0))
    }

    /// Sets the result from each lane's `channels`, which are `None` if an operand is undefined.
    fn set_filtered(
        &mut self,
        operands: Operands,
        channels: impl Fn(&Self, u32, &Image, Lookup) -> Option<[f64; 4]>,
    ) -> Result<(), Stop> {
        self.set_texels(operands.texture, |machine, lane, image, scalar| {
            let lookup = machine.lookup(lane, image, operands)?;
            let channels = channels(machine, lane, image, lookup)?;
            Some(channels.map(|channel| texel_component(scalar, channel)))
        })
    }

    fn lookup(&self, lane: u32, image: &Image, operands: Operands) -> Option<Lookup> {
        let Operands { coord, flags, .. } = operands;
        let mut offset = [0; 3];
        for (axis, step) in (0..).zip(&mut offset).take(image.axes()) {
            *step = self.signed_or_zero(lane, operands.offset, axis)? as i32;
        }
        let divisor = self.divisor(lane, image, coord, flags);
        Some(Lookup {
            sampler: self.bound_at(self.word(lane, operands.texture, 0).field(32, 32))?,
            coords: self.projected(lane, image, coord, flags),
            layer: self.number(lane, coord, image.sampled_axes() as u32),
            offset,
            dref: operands
                .dref
                .map(|dref| self.number(lane, dref, 0) / divisor),
            ..Lookup::default()
        })
    }

    /// What a projective access divides by: the component after the coordinates.
    fn divisor(&self, lane: u32, image: &Image, coord: Value, flags: TexFlags) -> f64 {
        match flags.contains(TexFlags::PROJECTIVE) {
            true => self.number(lane, coord, image.sampled_axes() as u32),
            false => 1.0,
        }
    }

    fn projected(&self, lane: u32, image: &Image, coord: Value, flags: TexFlags) -> [f64; 3] {
        let divisor = self.divisor(lane, image, coord, flags);
        let mut coords = [0.0; 3];
        for (axis, along) in (0..).zip(&mut coords).take(image.sampled_axes()) {
            *along = self.number(lane, coord, axis) / divisor;
            if divisor != 1.0 {
                *along = self.rounded_f32(*along);
            }
        }
        coords
    }

    /// A quotient as a GPU has it. Its rounding matters, since a level of detail magnifies it.
    fn rounded_f32(&self, value: f64) -> f64 {
        let scalar = ir_core::Scalar::F32;
        let word = self.device.alu.rounded(scalar, (value as f32).into());
        word.float(scalar).unwrap_or(f64::NAN)
    }

    /// The coordinates of each lane of the quad, if they are all active. Where invocations make no
    /// quads, the coordinates do not change.
    fn quad_coords(
        &self,
        lane: u32,
        image: &Image,
        coord: Value,
        flags: TexFlags,
    ) -> Option<[[f64; 3]; 4]> {
        let coords_of = |lane| self.projected(lane, image, coord, flags);
        let has_quads =
            self.program.stage() == Stage::Fragment || self.subgroup.all.count_ones() >= QUAD_LANES;
        if !has_quads {
            return Some([coords_of(lane); 4]);
        }
        let lanes = [0, 1, 2, 3].map(|within| quad_start(lane) + within);
        let is_whole = lanes.iter().all(|&lane| self.is_active(lane));
        is_whole.then(|| lanes.map(coords_of))
    }

    fn gather_in(
        &self,
        lane: u32,
        gather: TexGather,
        image: &Image,
        lookup: &Lookup,
    ) -> Option<[f64; 4]> {
        let channel = self.signed_or_zero(lane, gather.component, 0)? as u32;
        let Some(array) = gather.offsets else {
            return Some(self.gather(image, lookup, channel, None));
        };
        let pair = self.shader.element_type(self.shader.ty(array))?;
        let mut offsets = [[0; 2]; 4];
        for (cell, step) in (0..).zip(offsets.as_flattened_mut()) {
            *step = pair
                .scalar()?
                .sign_extend(self.word(lane, array, cell).bits()?) as i32;
        }
        Some(self.gather(image, lookup, channel, Some(offsets)))
    }
}
