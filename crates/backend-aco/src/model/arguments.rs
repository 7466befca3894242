//! Which workgroup and thread an invocation is, and what its registers hold.

use ir_core::{BuiltIn, Scalar, Stage};
use ir_exec::{Invocation, Memory, Place, Stop, Word};

use super::memory::{Buffer, Table};
use super::{AcoModel, Space, part};
use crate::NextStage;
use crate::hardware::{ancillary, limits, primitive};
use crate::intrinsics::AcoOp;
use crate::layout::Argument;

/// Where no other stage is merged with it, a workgroup of vertices is one triangle.
pub(super) const TRIANGLE_THREADS: u32 = 3;
pub(super) const TRIANGLE: u32 = 1 << primitive::corner(1).first | 2 << primitive::corner(2).first;

impl AcoModel {
    /// The LDS that an invocation sees, if it is part of a merged stage, and its thread.
    pub(super) fn place(&self, run: &dyn Invocation) -> Result<(Option<Space>, u32), Stop> {
        let (tessellation, geometry) = (
            self.layout.tessellation.as_ref(),
            self.layout.geometry.as_ref(),
        );
        let split =
            |stage, number: u32, each: u32| (Some(Space::Lds(stage, number / each)), number % each);
        Ok(match (run.stage(), self.stage(run)?.feeds) {
            (_, Some(NextStage::TessControl)) => {
                let it = part(tessellation)?;
                split(
                    Stage::TessControl,
                    run.index(),
                    it.patches * it.input_vertices,
                )
            }
            (Stage::TessControl, _) => {
                let it = part(tessellation)?;
                let number = run.primitive() * it.output_vertices + run.index();
                split(Stage::TessControl, number, it.patches * it.output_vertices)
            }
            (_, Some(NextStage::Geometry)) => {
                let it = part(geometry)?;
                split(
                    Stage::Geometry,
                    run.index(),
                    it.primitives * it.input_corners,
                )
            }
            (Stage::Geometry, _) if part(geometry)?.group_per_invocation => {
                split(Stage::Geometry, run.primitive(), 1)
            }
            (Stage::Geometry, _) => {
                let it = part(geometry)?;
                let number = run.primitive() * it.invocations + run.index();
                split(Stage::Geometry, number, it.primitives * it.invocations)
            }
            (_, Some(_)) => (None, run.index() % TRIANGLE_THREADS),
            _ => (None, run.index()),
        })
    }

    /// The value of an intrinsic that reads what the driver or the hardware supplies.
    pub(super) fn supplied(&self, run: &mut dyn Invocation, op: AcoOp) -> Result<Word, Stop> {
        let tessellation = || part(self.layout.tessellation.as_ref());
        let geometry = || part(self.layout.geometry.as_ref());
        Ok(Word::from(match op {
            AcoOp::LoadScalarArgAmd(it) => return self.argument(run, it.base, true),
            AcoOp::LoadVectorArgAmd(it) => return self.argument(run, it.base, false),
            AcoOp::LoadRingTessOffchipAmd(_) => Buffer::Offchip.descriptor(),
            AcoOp::LoadRingTessFactorsAmd(_) => Buffer::Factors.descriptor(),
            AcoOp::LoadRingTessOffchipOffsetAmd(_) | AcoOp::LoadRingTessFactorsOffsetAmd(_) => {
                run.primitive() / tessellation()?.patches * limits::RING_BYTES
            }
            AcoOp::LoadTessRelPatchIdAmd(_) => run.primitive() % tessellation()?.patches,
            AcoOp::LoadTcsNumPatchesAmd(_) => tessellation()?.patches,
            AcoOp::LoadHsOutPatchDataOffsetAmd(_) => tessellation()?.patch_data_offset,
            AcoOp::LoadLshsVertexStrideAmd(_) => tessellation()?.input_stride,
            AcoOp::LoadEsgsVertexStrideAmd(_) => geometry()?.input_stride,
            AcoOp::LoadGsVertexOffsetAmd(it) => {
                let threads = geometry()?.primitives * geometry()?.input_corners;
                let pair = run.input_vertices().iter().skip(2 * it.base as usize);
                pair.zip([0, 16])
                    .map(|(vertex, shift)| (vertex % threads) << shift)
                    .sum()
            }
            AcoOp::LoadStreamoutIndexAmd(_) => self.exporter(run),
            _ => return Err(Stop::fault("it uses an intrinsic of another stage")),
        }))
    }

    fn argument(&self, run: &mut dyn Invocation, base: u32, is_scalar: bool) -> Result<Word, Stop> {
        use BuiltIn as B;
        let argument = self.stage(run)?.arguments.get(base as usize);
        let argument = *part(argument.filter(|it| it.is_scalar() == is_scalar))?;
        let fragment = self
            .layout
            .fragment
            .as_ref()
            .filter(|_| run.stage() == Stage::Fragment);
        if fragment.is_some_and(|it| argument.enable_bit() & !it.input_enable != 0) {
            return Err(Stop::fault(format!(
                "it reads `{argument}`, which is not enabled"
            )));
        }
        let geometry = self.layout.geometry.as_ref();
        Ok(Word::from(match argument {
            Argument::System(B::PRIMITIVE_ID, _) if run.stage() == Stage::Vertex => {
                run.index() / TRIANGLE_THREADS
            }
            Argument::System(which, component) => return Ok(run.system_value(which, component)),
            Argument::VertexId => run.index(),
            Argument::Thread => self.place(run)?.1,
            Argument::GroupVertices | Argument::GroupPrimitives if let Some(it) = geometry => {
                it.primitives
                    * it.max_vertices
                    * if it.group_per_invocation {
                        1
                    } else {
                        it.invocations
                    }
            }
            Argument::GroupVertices => TRIANGLE_THREADS,
            Argument::GroupPrimitives => 1,
            Argument::PackedPrimitive => TRIANGLE,
            Argument::GeometryOutputs => part(geometry)?.outputs_offset,
            Argument::Barycentric(mode, place, at) => {
                run.barycentric(mode, Place::Standard(place))[at as usize].to_bits()
            }
            Argument::Ancillary => {
                let [rate, sample, layer] =
                    [B::SHADING_RATE, B::SAMPLE_ID, B::LAYER].map(|it| run.system_value(it, 0));
                let fields = [
                    (ancillary::RATE_X, rate.field(2, 2)),
                    (ancillary::RATE_Y, rate),
                    (ancillary::SAMPLE, sample),
                    (ancillary::LAYER, layer),
                ];
                return Ok(fields.into_iter().fold(Word::ZERO, |word, (at, it)| {
                    word.with_field(at.first, at.count, it)
                }));
            }
            Argument::PushConstant(dword) => {
                return Ok(run.read(Memory::PushConstants, (4 * dword).into(), Scalar::U32));
            }
            Argument::PushConstants => Table::PushConstants as u32,
            Argument::VertexBuffers => Table::VertexBuffers as u32,
            Argument::FeedbackBuffers => Table::FeedbackBuffers as u32,
        }))
    }
}
