//! What only fragment, geometry, task or mesh shaders do, and the clock.

use ir_core::Type;
use ir_core::intrinsics::{
    Demote, Derivative, Discard, DiscardKind, EmitMeshTasks, EmitVertex, EndPrimitive, IsHelper,
    SetMeshOutputs, ShaderClock,
};
use spirv::Op;

use super::{Modelled, or_opaque};
use crate::read::Reader;
use crate::read::stream::word;
use crate::tables;

impl Reader<'_> {
    pub(super) fn stage(&mut self, op: Op, ty: Type, operands: &[u32]) -> Modelled {
        // The opcodes that name no stream mean stream 0.
        let stream = || operands.first().map_or(Some(0), |&id| self.constant(id));
        match op {
            Op::Kill => self.intrinsic(
                ty,
                Discard {
                    kind: DiscardKind::Kill,
                },
            ),
            Op::TerminateInvocation => self.intrinsic(
                ty,
                Discard {
                    kind: DiscardKind::Terminate,
                },
            ),
            Op::DemoteToHelperInvocation => self.intrinsic(ty, Demote {}),
            Op::IsHelperInvocationEXT => self.intrinsic(ty, IsHelper {}),
            Op::EmitVertex | Op::EmitStreamVertex => self.intrinsic(
                ty,
                EmitVertex {
                    stream: or_opaque!(stream()),
                },
            ),
            Op::EndPrimitive | Op::EndStreamPrimitive => self.intrinsic(
                ty,
                EndPrimitive {
                    stream: or_opaque!(stream()),
                },
            ),
            Op::ReadClockKHR => self.intrinsic(
                ty,
                ShaderClock {
                    scope: or_opaque!(self.scope(word(operands, 0)?)),
                },
            ),
            Op::SetMeshOutputsEXT => {
                let ([vertices, primitives], _) = self.first_values(operands)?;
                self.intrinsic(
                    ty,
                    SetMeshOutputs {
                        vertices,
                        primitives,
                    },
                )
            }
            Op::EmitMeshTasksEXT => {
                let ([x, y, z], rest) = self.first_values(operands)?;
                let payload = self.values(rest)?.first().copied();
                self.intrinsic(ty, EmitMeshTasks { x, y, z, payload })
            }
            _ => {
                let (_, axis, detail) = or_opaque!(
                    tables::DERIVATIVES
                        .into_iter()
                        .find(|&(opcode, ..)| opcode == op)
                );
                let ([value], _) = self.first_values(operands)?;
                self.intrinsic(
                    ty,
                    Derivative {
                        value,
                        axis,
                        detail,
                    },
                )
            }
        }
    }
}
