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
            StageOp::Discard(discard) => self.discard(discard.kind),
            StageOp::DiscardIf(discard) => {
                let condition = self.value(discard.condition);
                self.only_if(condition, |writer| writer.discard(discard.kind));
            }
            StageOp::Demote(_) => self.demote(),
            StageOp::DemoteIf(demote) => {
                let condition = self.value(demote.condition);
                self.only_if(condition, Self::demote);
            }
            StageOp::IsHelper(_) => return self.plain(Spv::IsHelperInvocationEXT, value),
            StageOp::Derivative(derivative) => {
                let is_match =
                    |&(_, axis, detail): &_| axis == derivative.axis && detail == derivative.detail;
                return match tables::DERIVATIVES.into_iter().find(is_match) {
                    Some((op, ..)) => self.plain(op, value),
                    None => self.unwritable(value),
                };
            }
            StageOp::ShaderClock(clock) => {
                let ty = unsigned(self.shader.ty(value));
                let scope = self.scope(clock.scope);
                let time = self.op(Spv::ReadClockKHR, ty, &[scope]);
                return self.result_from(value, time, ty);
            }
            StageOp::EmitVertex(emit) => {
                self.on_stream(emit.stream, Spv::EmitVertex, Spv::EmitStreamVertex)
            }
            StageOp::EndPrimitive(end) => {
                self.on_stream(end.stream, Spv::EndPrimitive, Spv::EndStreamPrimitive);
            }
            StageOp::SetMeshOutputs(outputs) => {
                let counts = [outputs.vertices, outputs.primitives]
                    .map(|count| self.value_as(count, Type::U32));
                self.effect(Spv::SetMeshOutputsEXT, &counts);
            }
            StageOp::EmitMeshTasks(tasks) => {
                let groups =
                    [tasks.x, tasks.y, tasks.z].map(|count| self.value_as(count, Type::U32));
                let mut operands = Operands::from_slice(&groups);
                operands.extend(tasks.payload.map(|payload| self.value(payload)));
                self.exit(Spv::EmitMeshTasksEXT as u32, &operands);
            }
            _ => return self.unwritable(value),
        }
        Done
    }

    fn demote(&mut self) {
        self.effect(Spv::DemoteToHelperInvocation, &[]);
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
