//! Parameters on their way into a fragment shader, and its exports on their way out.

use ir_backend::model::narrowed;
use ir_backend::slot::{DEPTH, SAMPLE_MASK, STENCIL};
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, Location, Scalar, Value};
use ir_exec::{Invocation, Outputs, Place, SAMPLE_POSITIONS, Stop, Word, interpolate};

use super::exports::CORNERS;
use super::{AcoModel, Space, require, rule};
use crate::ColorFormat;
use crate::hardware::{Bits, COMPRESSED_STENCIL, SLOT_DWORDS, ancillary, rate, target};
use crate::intrinsics::AcoOp;
use crate::layout::ArgumentKind::{self, *};
use crate::layout::{Argument, FragmentInput, FragmentLayout};

const QUAD_LANES: u32 = 4;

/// The argument `fragment_state`. The executor gives every primitive three corners.
pub(super) fn state_word(run: &dyn Invocation) -> u32 {
    let samples = SAMPLE_POSITIONS.len() as u32;
    FragmentLayout::state_word(
        samples,
        if run.shades_samples() { samples } else { 1 },
        CORNERS,
    )
}

/// The corners of a triangle in the hardware's order, from those in the API's.
fn rotated<T>(mut corners: [T; 3], rotation: u32) -> [T; 3] {
    corners.rotate_right(rotation as usize);
    corners
}

impl AcoModel {
    /// How far the hardware has rotated the corners for one quad. That cannot be seen in a shader
    /// which has no argument for it, so there it only costs precision, and is left out.
    fn rotation(&self, run: &dyn Invocation, quad: u32) -> Result<u32, Stop> {
        let can_see = self.stage()?.arguments.contains(&ProvokingVertex.at(0));
        Ok(if can_see {
            (run.primitive() + quad) % CORNERS
        } else {
            0
        })
    }

    pub(super) fn fragment_argument(
        &mut self,
        run: &mut dyn Invocation,
        argument: Argument,
    ) -> Result<Word, Stop> {
        use {
            Interpolation::{Linear, Perspective},
            Sampling::{Centroid, Pixel, Sample},
        };
        let enabled = self.fragment()?.input_enable;
        if argument.enable_bit() & !enabled != 0 {
            return Err(Stop::fault(format!(
                "it reads `{argument}`, which is not enabled"
            )));
        }
        let Argument { kind, index } = argument;
        self.group.has_read_primitive_mask |= kind == PrimitiveMask;
        let centre_of_centroid = match kind {
            PerspectiveCentroid => Some(PerspectiveCentre),
            LinearCentroid => Some(LinearCentre),
            _ => None,
        };
        let may_lack = |centre: ArgumentKind| enabled & centre.at(0).enable_bit() != 0;
        rule(
            self.group.has_read_primitive_mask || !centre_of_centroid.is_some_and(may_lack),
            "it takes centroid weights for granted, which a fully covered wave lacks",
        )?;

        let rotation = self.rotation(run, run.lane() / QUAD_LANES)?;
        let weight = |run: &dyn Invocation, mode, place| {
            let [u, v] = run.barycentric(mode, Place::Standard(place));
            rotated([1.0 - u - v, u, v], rotation)[1 + index as usize]
        };
        Ok(match kind {
            PerspectiveSample => weight(run, Perspective, Sample).into(),
            PerspectiveCentre => weight(run, Perspective, Pixel).into(),
            PerspectiveCentroid => weight(run, Perspective, Centroid).into(),
            LinearSample => weight(run, Linear, Sample).into(),
            LinearCentre => weight(run, Linear, Pixel).into(),
            LinearCentroid => weight(run, Linear, Centroid).into(),
            PullModel => {
                let on_screen = run.barycentric(Linear, Place::Standard(Pixel));
                let inverse_w =
                    interpolate(Scalar::F32, run.inverse_w().map(Word::from), on_screen);
                let factor = if index < 2 {
                    weight(run, Perspective, Pixel)
                } else {
                    1.0
                };
                map_float(inverse_w, |inverse_w| inverse_w * f64::from(factor))
            }
            FragPosition if index == 3 => {
                map_float(run.system_value(BuiltIn::FRAG_COORD, index), f64::recip)
            }
            FragPosition => run.system_value(BuiltIn::FRAG_COORD, index),
            Face => run
                .system_value(BuiltIn::FRONT_FACING, 0)
                .map(|is_front| Scalar::F32.float_bits(if is_front != 0 { 1.0 } else { -1.0 })),
            Coverage => self.coverage(run),
            Ancillary => self.ancillary_word(run),
            // The executor's pixels are never all fully covered.
            PrimitiveMask => Word::ZERO,
            ProvokingVertex => {
                let quads = 0..self.stage()?.subgroup_size / QUAD_LANES;
                let fields = quads.map(|quad| Ok(self.rotation(run, quad)? << (2 * quad)));
                fields.sum::<Result<u32, Stop>>()?.into()
            }
            _ => Word::UNDEFINED,
        })
    }

    /// The samples of the whole pixel. While one is shaded, the others may be covered too.
    fn coverage(&self, run: &mut dyn Invocation) -> Word {
        let own = run.system_value(BuiltIn::SAMPLE_MASK, 0);
        if !run.shades_samples() {
            return own;
        }
        let all_samples = (1 << SAMPLE_POSITIONS.len()) - 1;
        own.map(|mask| if mask == 0 { 0 } else { all_samples })
    }

    fn ancillary_word(&self, run: &mut dyn Invocation) -> Word {
        let api_rate = run.system_value(BuiltIn::SHADING_RATE, 0);
        let layer = match self.view {
            Some(view) => view.into(),
            None => run.system_value(BuiltIn::LAYER, 0),
        };
        let sample = if run.shades_samples() {
            run.system_value(BuiltIn::SAMPLE_ID, 0)
        } else {
            Word::ZERO
        };
        let fields = [
            (ancillary::RATE_X, rate::API_X.of(api_rate)),
            (ancillary::RATE_Y, rate::API_Y.of(api_rate)),
            (ancillary::SAMPLE, sample),
            (ancillary::LAYER, layer),
        ];
        fields
            .into_iter()
            .fold(Word::ZERO, |word, (bits, value)| bits.replace(word, value))
    }

    /// Executes one of the loads of a fragment input.
    pub(super) fn fragment_input(&self, run: &mut dyn Invocation, op: AcoOp) -> Result<(), Stop> {
        let word = match op {
            AcoOp::LoadFlatInputAmd(load) => self.corners(run, load.base, load.component)?[0],
            AcoOp::LoadInputVertexAmd(load) => {
                self.corners(run, load.base, load.component)?[(load.vertex % CORNERS) as usize]
            }
            AcoOp::LoadInterpolatedInputAmd(load) => {
                let corners = self.corners(run, load.base, load.component)?;
                float_pair(run, load.barycentric).map_or(Word::UNDEFINED, |weights| {
                    interpolate(Scalar::F32, corners, weights)
                })
            }
            _ => unreachable!("other intrinsics are not sent here"),
        };
        run.set_result(0, word);
        Ok(())
    }

    /// One dword of an input at each corner, as its word says.
    fn corners(&self, run: &mut dyn Invocation, input: u32, dword: u32) -> Result<[Word; 3], Stop> {
        let layout = self.fragment()?;
        let word = require(layout.inputs.get(input as usize))?.word;
        let is_constant = word & FragmentInput::CONSTANT != 0;
        let is_flat = word & FragmentInput::FLAT != 0;
        let is_per_primitive = (input + layout.primitive_inputs) as usize >= layout.inputs.len();
        let target = target::PARAMETER + (word & FragmentInput::PARAMETER);
        let from_corner = |corner: usize| match run.input_vertices().get(corner) {
            Some(&vertex) => self.exported(Space::Vertex(vertex), target, dword),
            None => Word::UNDEFINED,
        };
        let everywhere = if word & FragmentInput::POINT_COORD != 0 {
            run.system_value(BuiltIn::POINT_COORD, dword)
        } else if is_constant && !is_flat {
            Word::ZERO
        } else if is_per_primitive {
            self.exported(Space::Primitive(run.primitive()), target, dword)
        } else if is_flat && !is_constant {
            from_corner(run.draw_state().provoking_corner())
        } else if word & FragmentInput::API_ORDER != 0 {
            return Ok([0, 1, 2].map(from_corner));
        } else {
            return Ok(rotated(
                [0, 1, 2].map(from_corner),
                self.rotation(run, run.lane() / QUAD_LANES)?,
            ));
        };
        Ok([everywhere; 3])
    }

    /// Checks that a wave which must end with an export has.
    pub(super) fn check_final_export(&self) -> Result<(), Stop> {
        let layout = self.fragment()?;
        let log = &self.group.exports;
        let needs_one = layout.state.discards || layout.has_interlock || log.has_any_export;
        rule(
            log.has_final_export || !needs_one || !log.has_ended,
            "a fragment shader lacks its final export",
        )
    }

    /// Reads the exports of the fragment in `lane`.
    pub(super) fn fragment_outputs(&self, lane: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let layout = self.fragment()?;
        let space = Space::Fragment(lane);
        for slot in [DEPTH, STENCIL, SAMPLE_MASK] {
            let Some(dword) = layout.depth_dword(slot) else {
                continue;
            };
            let is_shifted = slot == STENCIL && layout.depth_format.is_compressed();
            let first_bit = if is_shifted {
                COMPRESSED_STENCIL.first
            } else {
                0
            };
            let word = self.exported(space, target::DEPTH, dword);
            outputs.set(slot, 0, word.field(first_bit, u32::BITS));
        }
        for (attachment, &format) in layout.colors.iter().enumerate() {
            let is_second_source = layout.state.dual_source && attachment == 1;
            if is_second_source && format != ColorFormat::Rgba32 {
                let why = "the executor compares a second source only as four dwords";
                return Err(Stop::unsupported(why));
            }
            let slot = Location::Color(if is_second_source {
                0
            } else {
                attachment as u16
            });
            for component in 0..SLOT_DWORDS {
                // What the format drops or rounds is not the source's value any more.
                if format.channel(component).is_none() || format.is_compressed() {
                    outputs.ignore(slot, component);
                }
                let Some(word) = self.color(layout, space, attachment, component) else {
                    continue;
                };
                let word = narrowed(&self.layout.io, slot, component, word);
                if is_second_source {
                    outputs.set_dual_source(slot, component, word);
                } else {
                    outputs.set(slot, component, word);
                }
            }
        }
        Ok(())
    }

    /// One component of an attachment as 32 bits, if it is exported.
    fn color(
        &self,
        layout: &FragmentLayout,
        space: Space,
        attachment: usize,
        component: u32,
    ) -> Option<Word> {
        let target = layout.color_target(attachment)?;
        let format = layout.colors[attachment];
        let channel = format.channel(component)?;
        if !format.is_compressed() {
            return Some(self.exported(space, target, channel));
        }
        let pair = self.exported(space, target, channel / 2);
        Some(widen(format, Bits::half(channel % 2).of(pair)))
    }
}

/// An `f32x2` operand, if both components are defined.
fn float_pair(run: &dyn Invocation, value: Value) -> Option<[f32; 2]> {
    let float = |component: usize| run.src(value)[component].u32().map(f32::from_bits);
    Some([float(0)?, float(1)?])
}

fn map_float(word: Word, change: impl FnOnce(f64) -> f64) -> Word {
    word.float(Scalar::F32).map_or(Word::UNDEFINED, |value| {
        Word::from_float(Scalar::F32, change(value))
    })
}

/// The 32-bit value of a channel of a compressed format.
fn widen(format: ColorFormat, half: Word) -> Word {
    let float = |value: f64| Scalar::F32.float_bits(value);
    half.map(|bits| match format {
        ColorFormat::Fp16 => float(Scalar::F16.float_value(bits)),
        ColorFormat::Unorm16 => float(bits as f64 / f64::from(u16::MAX)),
        ColorFormat::Snorm16 => float((f64::from(bits as i16) / f64::from(i16::MAX)).max(-1.0)),
        ColorFormat::Sint16 => (bits as i16 as u32).into(),
        _ => bits,
    })
}
