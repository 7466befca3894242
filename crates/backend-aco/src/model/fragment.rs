//! Parameters on their way into a fragment shader, and its exports on their way out.

use ir_backend::model::narrowed;
use ir_backend::slot::{DEPTH, SAMPLE_MASK, STENCIL};
use ir_core::{BuiltIn, Location, Scalar, Value};
use ir_exec::{Invocation, Outputs, Place, SAMPLE_POSITIONS, Stop, Word, interpolate};

use super::{AcoModel, Space, require};
use crate::ColorFormat;
use crate::hardware::{Bits, COMPRESSED_STENCIL, SLOT_DWORDS, target};
use crate::intrinsics::AcoOp;
use crate::layout::{FragmentInput, FragmentLayout, RasterLayout};

impl AcoModel {
    /// Executes one of the intrinsics that only fragment shaders have.
    pub(super) fn fragment_input(&self, run: &mut dyn Invocation, op: AcoOp) -> Result<(), Stop> {
        match op {
            AcoOp::LoadFlatInputAmd(load) => {
                let [provoking, ..] = self.corners(run, load.base, load.component)?;
                run.set_result(0, provoking);
            }
            AcoOp::LoadInputVertexAmd(load) => {
                let corners = self.corners(run, load.base, load.component)?;
                run.set_result(0, corners[load.vertex as usize % corners.len()]);
            }
            AcoOp::LoadInterpolatedInputAmd(load) => {
                let corners = self.corners(run, load.base, load.component)?;
                let word = match float_pair(run, load.barycentric) {
                    Some(weights) => interpolate(Scalar::F32, corners, weights),
                    None => Word::UNDEFINED,
                };
                run.set_result(0, word);
            }
            AcoOp::LoadBarycentricAtOffsetAmd(load) => {
                let offset = float_pair(run, load.offset);
                let weights =
                    offset.map(|offset| run.barycentric(load.mode, Place::Offset(offset)));
                set_float_pair(run, weights);
            }
            AcoOp::LoadSamplePositionAmd(load) => {
                let position = SAMPLE_POSITIONS.get(run.u32(load.sample)? as usize);
                set_float_pair(run, position.copied());
            }
            _ => unreachable!("other intrinsics are not sent here"),
        }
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
        let from_exporter = |exporter| self.exported(Space::Vertex(exporter), target, dword);
        let from_corner = |corner: usize| match run.input_vertices().get(corner) {
            Some(&vertex) => from_exporter(self.vertex(vertex).exporter),
            None => Word::UNDEFINED,
        };
        let everywhere = if word & FragmentInput::POINT_COORD != 0 {
            run.system_value(BuiltIn::POINT_COORD, dword)
        } else if is_constant && !is_flat {
            let constants = RasterLayout::CONSTANTS;
            let number = (word >> FragmentInput::CONSTANT_SHIFT) as usize % constants.len();
            constants[number][(dword % SLOT_DWORDS) as usize].into()
        } else if is_per_primitive {
            from_exporter(run.primitive())
        } else if is_flat && !is_constant {
            from_corner(0)
        } else {
            return Ok([0, 1, 2].map(from_corner));
        };
        Ok([everywhere; 3])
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

fn set_float_pair(run: &mut dyn Invocation, pair: Option<[f32; 2]>) {
    let words = pair.map_or([Word::UNDEFINED; 2], |pair| pair.map(Word::from));
    for (component, word) in (0..).zip(words) {
        run.set_result(component, word);
    }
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
