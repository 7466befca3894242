//! Parameters on their way into a fragment shader, and its exports on their way out.

use ir_backend::model::narrowed;
use ir_backend::slot::{DEPTH, SAMPLE_MASK, STENCIL};
use ir_core::{BuiltIn, Location, Scalar, Value};
use ir_exec::{Invocation, Outputs, Place, SAMPLE_POSITIONS, Stop, Word, interpolate};

use super::{AcoModel, Space, part};
use crate::ColorFormat;
use crate::hardware::target;
use crate::intrinsics::AcoOp;
use crate::layout::{FragmentInput, RasterLayout};

impl AcoModel {
    /// Executes `op` if only fragment shaders have it, and says whether it did.
    pub(super) fn fragment_input(&self, run: &mut dyn Invocation, op: AcoOp) -> Result<bool, Stop> {
        let words = match op {
            AcoOp::LoadFlatInputAmd(it) => [self.corners(run, it.base, it.component)?[0]; 2],
            AcoOp::LoadInputVertexAmd(it) => {
                [self.corners(run, it.base, it.component)?[it.vertex as usize % 3]; 2]
            }
            AcoOp::LoadInterpolatedInputAmd(it) => {
                let corners = self.corners(run, it.base, it.component)?;
                [pair(run, it.barycentric)
                    .map_or(Word::UNDEFINED, |at| interpolate(Scalar::F32, corners, at));
                    2]
            }
            AcoOp::LoadBarycentricAtOffsetAmd(it) => {
                let weights = pair(run, it.offset)
                    .map(|offset| run.barycentric(it.mode, Place::Offset(offset)));
                weights.map_or([Word::UNDEFINED; 2], |weights| weights.map(Word::from))
            }
            AcoOp::LoadSamplePositionAmd(it) => {
                let position = SAMPLE_POSITIONS.get(run.u32(it.sample)? as usize);
                position.map_or([Word::UNDEFINED; 2], |position| position.map(Word::from))
            }
            _ => return Ok(false),
        };
        (0..run.result_type().components())
            .zip(words)
            .for_each(|(at, word)| run.set_result(at, word));
        Ok(true)
    }

    /// One dword of an input at each corner, as its word says.
    fn corners(&self, run: &mut dyn Invocation, input: u32, dword: u32) -> Result<[Word; 3], Stop> {
        let layout = part(self.layout.fragment.as_ref())?;
        let word = part(layout.inputs.get(input as usize))?.word;
        let is_per_primitive = (input + layout.primitive_inputs) as usize >= layout.inputs.len();
        let (has, parameter) = (|bit: u32| word & bit != 0, word & FragmentInput::PARAMETER);
        let from = |exporter| {
            self.exported(
                Space::Vertex(exporter),
                target::PARAMETER + parameter,
                dword,
            )
        };
        let corner = |at: usize| {
            run.input_vertices()
                .get(at)
                .map_or(Word::UNDEFINED, |&it| from(self.vertex(it).0))
        };
        let everywhere = match (has(FragmentInput::CONSTANT), has(FragmentInput::FLAT)) {
            _ if has(FragmentInput::POINT_COORD) => run.system_value(BuiltIn::POINT_COORD, dword),
            (true, false) => RasterLayout::CONSTANTS
                [(word >> FragmentInput::CONSTANT_SHIFT & 3) as usize][dword as usize % 4]
                .into(),
            _ if is_per_primitive => from(run.primitive()),
            (false, true) => corner(0),
            _ => return Ok([0, 1, 2].map(corner)),
        };
        Ok([everywhere; 3])
    }

    pub(super) fn fragment_outputs(&self, lane: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let layout = part(self.layout.fragment.as_ref())?;
        let exported = |target, dword| self.exported(Space::Fragment(lane), target, dword);
        for slot in [DEPTH, STENCIL, SAMPLE_MASK] {
            let Some((target, dword)) = layout.depth_place(slot) else {
                continue;
            };
            let is_high = slot == STENCIL && layout.depth_format.is_compressed();
            outputs.set(
                slot,
                0,
                exported(target, dword).field(if is_high { 16 } else { 0 }, 32),
            );
        }
        for (attachment, &format) in layout.colors.iter().enumerate() {
            let is_second = layout.state.dual_source && attachment == 1;
            let slot = Location::Color(if is_second { 0 } else { attachment as u16 });
            if is_second && format != ColorFormat::Rgba32 {
                return Err(Stop::unsupported(
                    "the executor compares a second source only as four dwords",
                ));
            }
            for component in 0..4 {
                let channel = format
                    .components()
                    .iter()
                    .position(|&it| u32::from(it) == component);
                // What the format drops or rounds is not the source's value any more.
                if !is_second && (channel.is_none() || format.is_compressed()) {
                    outputs.ignore(slot, component);
                }
                let Some((target, channel)) = layout.color_target(attachment).zip(channel) else {
                    continue;
                };
                let word = match (format.is_compressed(), channel as u32) {
                    (true, at) => widen(format, exported(target, at / 2).field(at % 2 * 16, 16)),
                    (false, at) => exported(target, at),
                };
                let set = if is_second {
                    Outputs::set_dual_source
                } else {
                    Outputs::set
                };
                set(
                    outputs,
                    slot,
                    component,
                    narrowed(&self.layout.io, slot, component, word),
                );
            }
        }
        Ok(())
    }
}

fn pair(run: &dyn Invocation, value: Value) -> Option<[f32; 2]> {
    let [x, y] = [0, 1].map(|at| run.src(value)[at].u32().map(f32::from_bits));
    Some([x?, y?])
}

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
