//! What the driver and the hardware put in a thread's registers.

use ir_core::{BuiltIn, Scalar, Stage};
use ir_exec::{Invocation, Memory, Place, Stop, Word};

use super::memory::{Buffer, table};
use super::threads::{TRIANGLE, TRIANGLE_THREADS};
use super::{AcoModel, require};
use crate::hardware::{Bits, DWORD_BYTES, ancillary, limits, rate};
use crate::intrinsics::AcoOp;
use crate::layout::Argument;

impl AcoModel {
    /// The value of an intrinsic that reads what the driver or the hardware supplies.
    pub(super) fn supplied(&self, run: &mut dyn Invocation, op: AcoOp) -> Result<Word, Stop> {
        Ok(Word::from(match op {
            AcoOp::LoadScalarArgAmd(load) => return self.argument(run, load.base, true),
            AcoOp::LoadVectorArgAmd(load) => return self.argument(run, load.base, false),
            AcoOp::LoadRingTessOffchipAmd(_) => Buffer::Offchip.descriptor(),
            AcoOp::LoadRingTessFactorsAmd(_) => Buffer::Factors.descriptor(),
            AcoOp::LoadRingTessOffchipOffsetAmd(_) | AcoOp::LoadRingTessFactorsOffsetAmd(_) => {
                let workgroup = run.primitive() / self.tessellation()?.patches;
                workgroup * limits::RING_BYTES
            }
            AcoOp::LoadTessRelPatchIdAmd(_) => run.primitive() % self.tessellation()?.patches,
            AcoOp::LoadTcsNumPatchesAmd(_) => self.tessellation()?.patches,
            AcoOp::LoadHsOutPatchDataOffsetAmd(_) => self.tessellation()?.patch_data_offset,
            AcoOp::LoadLshsVertexStrideAmd(_) => self.tessellation()?.input_stride,
            AcoOp::LoadEsgsVertexStrideAmd(_) => self.geometry()?.input_stride,
            AcoOp::LoadGsVertexOffsetAmd(load) => self.input_threads(run, load.base)?,
            AcoOp::LoadStreamoutIndexAmd(_) => self.exporter(run),
            _ => return Err(Stop::fault("it uses an intrinsic of another stage")),
        }))
    }

    /// The threads that made one pair of a geometry shader's input vertices, 16 bits each.
    fn input_threads(&self, run: &dyn Invocation, pair: u32) -> Result<u32, Stop> {
        let layout = self.geometry()?;
        let group_size = layout.primitives * layout.input_corners;
        let vertices = run.input_vertices().iter().skip(2 * pair as usize);
        let mut packed = 0;
        for (half, vertex) in (0..2).zip(vertices) {
            packed |= (vertex % group_size) << Bits::half(half).first;
        }
        Ok(packed)
    }

    /// Argument number `base`, which must be of the right kind and enabled.
    fn argument(&self, run: &mut dyn Invocation, base: u32, is_scalar: bool) -> Result<Word, Stop> {
        let listed = self.stage(run)?.arguments.get(base as usize);
        let argument = *require(listed.filter(|argument| argument.is_scalar() == is_scalar))?;
        if run.stage() == Stage::Fragment
            && let Some(fragment) = &self.layout.fragment
            && argument.enable_bit() & !fragment.input_enable != 0
        {
            let why = format!("it reads `{argument}`, which is not enabled");
            return Err(Stop::fault(why));
        }
        Ok(Word::from(match argument {
            Argument::System(BuiltIn::PRIMITIVE_ID, _) if run.stage() == Stage::Vertex => {
                run.index() / TRIANGLE_THREADS
            }
            Argument::System(which, component) => return Ok(run.system_value(which, component)),
            Argument::VertexId => run.index(),
            Argument::Thread => self.thread(run)?.number,
            Argument::GroupVertices | Argument::GroupPrimitives
                if let Some(geometry) = &self.layout.geometry =>
            {
                geometry.primitives * geometry.vertices_per_primitive()
            }
            Argument::GroupVertices => TRIANGLE_THREADS,
            Argument::GroupPrimitives => 1,
            Argument::PackedPrimitive => TRIANGLE,
            Argument::GeometryOutputs => self.geometry()?.outputs_offset,
            Argument::Barycentric(mode, place, weight) => {
                run.barycentric(mode, Place::Standard(place))[weight as usize].to_bits()
            }
            Argument::Ancillary => return Ok(ancillary_word(run)),
            Argument::PushConstant(dword) => {
                let address = u64::from(DWORD_BYTES * dword);
                return Ok(run.read(Memory::PushConstants, address, Scalar::U32));
            }
            Argument::PushConstants => table::PUSH_CONSTANTS,
            Argument::VertexBuffers => table::VERTEX_BUFFERS,
            Argument::FeedbackBuffers => table::FEEDBACK_BUFFERS,
        }))
    }
}

fn ancillary_word(run: &mut dyn Invocation) -> Word {
    let api_rate = run.system_value(BuiltIn::SHADING_RATE, 0);
    let fields = [
        (ancillary::RATE_X, rate::API_X.of(api_rate)),
        (ancillary::RATE_Y, rate::API_Y.of(api_rate)),
        (ancillary::SAMPLE, run.system_value(BuiltIn::SAMPLE_ID, 0)),
        (ancillary::LAYER, run.system_value(BuiltIn::LAYER, 0)),
    ];
    let mut word = Word::ZERO;
    for (bits, value) in fields {
        word = bits.replace(word, value);
    }
    word
}
