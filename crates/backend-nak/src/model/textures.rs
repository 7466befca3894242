//! The texture unit: takes the registers of `tex_nv` apart, in the order of `nak_nir_lower_tex.c`.

use ir_core::{Dim, ImageTraits, Scalar, Value};
use ir_exec::{Binding, Image, Invocation, Lod, Lookup, Stop, Texel, Word};

use super::NakModel;
use super::surfaces::{self, find_image, result_scalar, set_texel};
use crate::hardware::texture::{
    BANK_OFFSET_BITS, GATHER_OFFSET_BITS, LAYER_BITS, LEVEL_STEPS, LEVELS_COMPONENT, MAX_LAYER,
    NO_BANK_HANDLES_SM, OFFSET_BITS, SAMPLES_COMPONENT,
};
use crate::intrinsics::{LodMode, TexNv, TexOp, TexOptions};
use crate::layout::BankAddress;

/// How far from 1 the longest coordinate of a cube's direction may be.
const DIRECTION_TOLERANCE: f64 = 1e-3;

/// One component of a source.
#[derive(Clone, Copy)]
struct Register {
    vector: Value,
    component: u32,
}

impl Register {
    fn bits(self, run: &dyn Invocation) -> Option<u32> {
        run.src(self.vector)[self.component as usize].u32()
    }

    fn float(self, run: &dyn Invocation, lane: u32) -> f64 {
        run.float(lane, self.vector, self.component)
    }
}

/// The registers of an instruction, by what they hold.
#[derive(Default)]
struct Operands {
    handle: Option<Register>,
    /// The layer, and above it the clamp or the offset of `txd`.
    layer: Option<Register>,
    coords: Vec<Register>,
    /// The level, the bias, or what a query asks about.
    level: Option<Register>,
    offsets: Vec<Register>,
    depth: Option<Register>,
    sample: Option<Register>,
    gradients: Vec<Register>,
}

/// Hands out the registers of one vector.
struct Queue(std::vec::IntoIter<Register>);

impl Queue {
    fn of(run: &dyn Invocation, vectors: impl IntoIterator<Item = Value>) -> Self {
        let registers = vectors.into_iter().flat_map(|vector| {
            (0..run.shader().ty(vector).components())
                .map(move |component| Register { vector, component })
        });
        Self(registers.collect::<Vec<_>>().into_iter())
    }

    fn take(&mut self, count: usize) -> Result<Vec<Register>, Stop> {
        if self.0.len() < count {
            return Err(Stop::fault("`tex_nv` has too few operands"));
        }
        Ok(self.0.by_ref().take(count).collect())
    }

    fn take_if(&mut self, is_present: bool) -> Result<Option<Register>, Stop> {
        Ok(self.take(is_present.into())?.pop())
    }
}

impl Operands {
    fn of(run: &dyn Invocation, tex: TexNv) -> Result<Self, Stop> {
        let has = |option| tex.options.contains(option);
        let (mut first, mut second) = if has(TexOptions::SCALAR) {
            (
                Queue::of(run, [tex.first].into_iter().chain(tex.second)),
                Queue::of(run, None),
            )
        } else {
            (Queue::of(run, [tex.first]), Queue::of(run, tex.second))
        };
        let axes = match tex.dim {
            Dim::D1 | Dim::Buffer => 1,
            Dim::D2 => 2,
            Dim::D3 | Dim::Cube => 3,
            other => {
                return Err(Stop::fault(format!(
                    "there is no texture of the kind `{other}`"
                )));
            }
        };
        let mut operands = Self::default();
        let holder = if tex.op.has_handle_first() {
            &mut first
        } else {
            &mut second
        };
        operands.handle = holder.take_if(!has(TexOptions::BANK))?;
        match tex.op {
            TexOp::Dimension | TexOp::SamplePosition => operands.level = first.take_if(true)?,
            // With no operand at all there is a 0.
            TexOp::TextureType => _ = first.take_if(has(TexOptions::BANK))?,
            TexOp::Gradients => {
                if axes > 2
                    || tex
                        .options
                        .intersects(TexOptions::COMPARE | TexOptions::CLAMP)
                {
                    return Err(Stop::fault(
                        "`txd` has no third axis, no depth and no clamp",
                    ));
                }
                operands.coords = first.take(axes)?;
                operands.layer =
                    first.take_if(has(TexOptions::ARRAY) || has(TexOptions::OFFSET))?;
                operands.gradients = second.take(2 * axes)?;
            }
            _ => {
                operands.layer = first.take_if(has(TexOptions::ARRAY) || has(TexOptions::CLAMP))?;
                operands.coords = first.take(axes)?;
                operands.level = second.take_if(matches!(tex.lod, LodMode::Bias | LodMode::Lod))?;
                let offsets = if has(TexOptions::TEXEL_OFFSETS) {
                    2
                } else {
                    has(TexOptions::OFFSET).into()
                };
                operands.offsets = second.take(offsets)?;
                operands.depth = second.take_if(has(TexOptions::COMPARE))?;
                operands.sample = second.take_if(has(TexOptions::MULTISAMPLE))?;
            }
        }
        if first.0.len() + second.0.len() != 0 {
            return Err(Stop::fault("`tex_nv` has too many operands"));
        }
        Ok(operands)
    }

    fn coords_in(&self, run: &dyn Invocation, lane: u32) -> [f64; 3] {
        std::array::from_fn(|axis| {
            self.coords
                .get(axis)
                .map_or(0.0, |coord| coord.float(run, lane))
        })
    }

    fn coords_in_quad(&self, run: &dyn Invocation) -> [[f64; 3]; 4] {
        run.quad().map(|lane| self.coords_in(run, lane))
    }

    /// The two halves of the layer's register.
    fn layer_and_above(&self, run: &dyn Invocation) -> Option<[u32; 2]> {
        let bits = bits_or_zero(run, self.layer)?;
        Some([bits & MAX_LAYER, bits >> LAYER_BITS])
    }

    fn offset(&self, run: &dyn Invocation, tex: TexNv) -> Option<[i32; 3]> {
        Some(match tex.op {
            _ if !tex.options.contains(TexOptions::OFFSET) => [0; 3],
            TexOp::Gradients => signed_fields(self.layer_and_above(run)?[1], OFFSET_BITS),
            TexOp::Gather => signed_fields(self.offsets[0].bits(run)?, GATHER_OFFSET_BITS),
            _ => signed_fields(self.offsets[0].bits(run)?, OFFSET_BITS),
        })
    }

    fn texel_offsets(&self, run: &dyn Invocation) -> Option<[[i32; 2]; 4]> {
        let &[low, high] = &self.offsets[..] else {
            return None;
        };
        let [x0, y0, x1, y1] = signed_fields(low.bits(run)?, GATHER_OFFSET_BITS);
        let [x2, y2, x3, y3] = signed_fields(high.bits(run)?, GATHER_OFFSET_BITS);
        Some([[x0, y0], [x1, y1], [x2, y2], [x3, y3]])
    }

    /// There is none if any operand is undefined, as in the other methods.
    fn texel(&self, run: &dyn Invocation, tex: TexNv) -> Option<Texel> {
        let mut coords = self.offset(run, tex)?;
        for (sum, coord) in coords.iter_mut().zip(&self.coords) {
            *sum = sum.wrapping_add_unsigned(coord.bits(run)?);
        }
        Some(Texel {
            coords,
            layer: self.layer_and_above(run)?[0] as i32,
            level: bits_or_zero(run, self.level)? as i32,
            sample: bits_or_zero(run, self.sample)? as i32,
        })
    }

    fn lookup(&self, run: &dyn Invocation, tex: TexNv, sampler: Binding) -> Option<Lookup> {
        let [layer, above_layer] = self.layer_and_above(run)?;
        let own = |register: Register| register.float(run, run.lane());
        let has_clamp = tex.options.contains(TexOptions::CLAMP);
        Some(Lookup {
            sampler,
            coords: self.coords_in(run, run.lane()),
            layer: layer.into(),
            offset: self.offset(run, tex)?,
            dref: self.depth.map(own),
            bias: self
                .level
                .filter(|_| tex.lod == LodMode::Bias)
                .map_or(0.0, own),
            min_lod: if has_clamp {
                f64::from(above_layer) / f64::from(LEVEL_STEPS)
            } else {
                0.0
            },
        })
    }

    fn lod(&self, run: &dyn Invocation, tex: TexNv) -> Lod {
        let own = |register: Option<&Register>| {
            register.map_or(0.0, |register| register.float(run, run.lane()))
        };
        match (tex.op, tex.lod) {
            (TexOp::Gradients, _) => Lod::Gradients(
                [0, 1].map(|along| [0, 1, 2].map(|axis| own(self.gradients.get(2 * axis + along)))),
            ),
            (_, LodMode::Zero | LodMode::Lod) => Lod::Explicit(own(self.level.as_ref())),
            _ => Lod::Implicit(self.coords_in_quad(run)),
        }
    }
}

fn bits_or_zero(run: &dyn Invocation, register: Option<Register>) -> Option<u32> {
    register.map_or(Some(0), |register| register.bits(run))
}

fn signed_fields<const N: usize>(packed: u32, bits: u32) -> [i32; N] {
    std::array::from_fn(|field| {
        ((packed >> (bits * field as u32) << (u32::BITS - bits)) as i32) >> (u32::BITS - bits)
    })
}

impl NakModel {
    pub(super) fn run_texture(&mut self, run: &mut dyn Invocation, tex: TexNv) -> Result<(), Stop> {
        let operands = Operands::of(run, tex)?;
        let handle = match operands.handle {
            Some(register) => register.bits(run),
            None => self.handle_in_bank(run, tex.bank_handle)?,
        };
        // An undefined operand leaves the result undefined.
        let Some(handle) = handle else {
            return Ok(());
        };
        if matches!(
            tex.op,
            TexOp::Dimension | TexOp::TextureType | TexOp::SamplePosition
        ) {
            let image = find_image(run, &self.table, handle, |_| true)?;
            if let Some(argument) = bits_or_zero(run, operands.level) {
                for (component, word) in (0..).zip(query(&image, tex.op, argument)) {
                    run.set_result(component, word);
                }
            }
            return Ok(());
        }

        let image = find_image(run, &self.table, handle, |image| is_texture_for(image, tex))?;
        let scalar = result_scalar(run, &image);
        let channels = if tex.op == TexOp::Fetch {
            operands
                .texel(run, tex)
                .map(|texel| run.read_texel(&image, texel, scalar))
        } else {
            let sampler = self.table.sampler(handle).ok_or_else(|| {
                Stop::fault(format!("the handle {handle:#x} leads to no sampler"))
            })?;
            let lookup = operands.lookup(run, tex, sampler);
            lookup
                .map(|lookup| filter(run, &image, &lookup, &operands, tex))
                .transpose()?
        };
        set_texel(
            run,
            &image,
            tex.options,
            channels.unwrap_or([Word::UNDEFINED; 4]),
        );
        Ok(())
    }

    fn handle_in_bank(
        &mut self,
        run: &mut dyn Invocation,
        bank_handle: u32,
    ) -> Result<Option<u32>, Stop> {
        if self.layout.sm >= NO_BANK_HANDLES_SM {
            return Err(Stop::fault("this shader model reads no handle from a bank"));
        }
        let address = BankAddress {
            bank: bank_handle >> BANK_OFFSET_BITS,
            offset: bank_handle % (1 << BANK_OFFSET_BITS),
        };
        Ok(self.read_bank(run, address, Scalar::U32)?.u32())
    }
}

fn is_texture_for(image: &Image, tex: TexNv) -> bool {
    let (dim, is_array) = match image.ty.dim {
        Dim::Subpass => (Dim::D2, true),
        Dim::Rect => (Dim::D2, false),
        dim => (dim, image.is_arrayed()),
    };
    let is_multisampled = image.ty.traits.contains(ImageTraits::MULTISAMPLED);
    dim == tex.dim
        && is_array == tex.options.contains(TexOptions::ARRAY)
        && is_multisampled == tex.options.contains(TexOptions::MULTISAMPLE)
}

/// The instructions that use a sampler.
fn filter(
    run: &dyn Invocation,
    image: &Image,
    lookup: &Lookup,
    operands: &Operands,
    tex: TexNv,
) -> Result<[Word; 4], Stop> {
    let longest = lookup
        .coords
        .iter()
        .fold(0.0, |longest, coord| coord.abs().max(longest));
    let is_direction = lookup.coords.iter().all(|coord| coord.is_finite()) && longest > 0.0;
    if tex.dim == Dim::Cube && is_direction && (longest - 1.0).abs() > DIRECTION_TOLERANCE {
        return Err(Stop::fault("a cube's direction is not normalised"));
    }
    let scalar = result_scalar(run, image);
    Ok(match tex.op {
        TexOp::Gather => run.gather(
            image,
            lookup,
            tex.component,
            operands.texel_offsets(run),
            scalar,
        ),
        TexOp::QueryLod => {
            let to_steps = |level: f64| match level.is_nan() {
                true => Word::UNDEFINED,
                // The upper half is not defined.
                false => Word::from(
                    (level * f64::from(LEVEL_STEPS)) as i16 as u32 ^ u32::MAX << u16::BITS,
                ),
            };
            let [level, unclamped] = run
                .query_lod(image, operands.coords_in_quad(run))
                .map(to_steps);
            [unclamped, level, Word::UNDEFINED, Word::UNDEFINED]
        }
        _ => run.sample(image, lookup, operands.lod(run, tex), scalar),
    })
}

/// What `txq` gives. `argument` is a level or a sample.
fn query(image: &Image, op: TexOp, argument: u32) -> [Word; 4] {
    let mut answer = [Word::UNDEFINED; 4];
    match op {
        TexOp::Dimension => {
            answer = if image.ty.traits.contains(ImageTraits::STORAGE) {
                surfaces::size(image, argument)
            } else {
                image.size(argument)
            };
            answer[LEVELS_COMPONENT as usize] = image.levels.into();
        }
        TexOp::TextureType => answer[SAMPLES_COMPONENT as usize] = image.samples.into(),
        _ => answer[0] = surfaces::sample_position(image, argument).into(),
    }
    answer
}
