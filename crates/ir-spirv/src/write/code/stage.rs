//! What only fragment, geometry, task or mesh shaders do.

use ir_core::intrinsics::{DiscardKind, StageOp};
use ir_core::{Type, Value};
use spirv::{Capability, Op as Spv};

use super::Outcome::{self, Done};
use crate::tables;
use crate::write::Writer;
use crate::write::shapes::unsigned;
use crate::write::words::Operands;

impl Writer<'_> {
    pub(super) fn stage_intrinsic(&mut self, value: Value, op: StageOp) -> Outcome {
        match op {
            StageOp::Discard(it) => self.discard(it.kind),
            StageOp::DiscardIf(it) => {
                let condition = self.value(it.condition);
                self.only_if(condition, |w| w.discard(it.kind));
            }
            StageOp::Demote(_) => return self.effect(Spv::DemoteToHelperInvocation, &[]),
            StageOp::DemoteIf(it) => {
                let condition = self.value(it.condition);
                self.only_if(condition, |w| {
                    _ = w.effect(Spv::DemoteToHelperInvocation, &[])
                });
            }
            StageOp::IsHelper(_) => return self.plain(Spv::IsHelperInvocationEXT, value),
            StageOp::Derivative(it) => {
                let is_it = |&(_, axis, detail): &_| (axis, detail) == (it.axis, it.detail);
                return match tables::DERIVATIVES.into_iter().find(is_it) {
                    Some((op, ..)) => self.plain(op, value),
                    None => self.unwritable(value),
                };
            }
            StageOp::ShaderClock(it) => {
                let ty = unsigned(self.shader.ty(value));
                let scope = self.scope(it.scope);
                let time = self.op(Spv::ReadClockKHR, ty, &[scope]);
                return self.result_from(value, time, ty);
            }
            StageOp::EmitVertex(it) => {
                self.on_stream(it.stream, Spv::EmitVertex, Spv::EmitStreamVertex)
            }
            StageOp::EndPrimitive(it) => {
                self.on_stream(it.stream, Spv::EndPrimitive, Spv::EndStreamPrimitive);
            }
            StageOp::SetMeshOutputs(it) => {
                let counts =
                    [it.vertices, it.primitives].map(|count| self.value_as(count, Type::U32));
                self.effect(Spv::SetMeshOutputsEXT, &counts);
            }
            StageOp::EmitMeshTasks(it) => {
                let groups = [it.x, it.y, it.z].map(|count| self.value_as(count, Type::U32));
                let mut operands = Operands::from_slice(&groups);
                operands.extend(it.payload.map(|payload| self.value(payload)));
                self.exit(Spv::EmitMeshTasksEXT as u32, &operands);
            }
            _ => return self.unwritable(value),
        }
        Done
    }

    fn discard(&mut self, kind: DiscardKind) {
        let op = if kind == DiscardKind::Kill {
            Spv::Kill
        } else {
            Spv::TerminateInvocation
        };
        self.exit(op as u32, &[]);
    }

    /// A shader that may use several streams names the stream every time.
    fn on_stream(&mut self, stream: u32, only: Spv, named: Spv) {
        if stream == 0 && !self.has_capability(Capability::GeometryStreams) {
            self.effect(only, &[]);
        } else {
            let stream = self.small_int(stream);
            self.effect(named, &[stream]);
        }
    }
}
