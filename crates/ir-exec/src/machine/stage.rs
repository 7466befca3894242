//! What only fragment, geometry, task or mesh shaders do.

use ir_core::intrinsics::{Axis, BlendPart, Detail, StageOp};
use ir_core::{AluOp, ExecModeKind, Scalar, Value};

use super::Machine;
use super::alu::Typed;
use super::group::Emitted;
use crate::{Stop, Word};

impl Machine<'_, '_> {
    pub(super) fn stage_op(&mut self, op: StageOp) -> Result<(), Stop> {
        let (scalar, seed) = (self.scalar_of(self.inst), self.device.world.seed);
        let state = |name: &str, at: u32| seed.unit((name, at)) as f32;
        match op {
            StageOp::LoadSystemValue(it) => {
                self.set_each(|m, lane, at| m.system_value(lane, it.which, at, scalar))
            }
            StageOp::LoadVertexIdZeroBased(_) => {
                self.set_each(|m, lane, _| (m.group.first + m.index(lane)).into())
            }
            StageOp::LoadUserClipPlane(it) => self.set_each(|_, _, at| {
                (2.0 * state("plane", it.plane.wrapping_mul(4) | at) - 1.0).into()
            }),
            StageOp::LoadAlphaReference(_) => self.set_each(|_, _, _| state("alpha", 0).into()),
            StageOp::LoadBlendConstant(it) => {
                let byte = |at| (state("blend", at) * 255.0).round() as u8;
                let word = match it.part {
                    BlendPart::Rgba8 => u32::from_le_bytes([0, 1, 2, 3].map(byte)).into(),
                    BlendPart::Aaaa8 => u32::from_le_bytes([byte(3); 4]).into(),
                    part => Word::from_float(scalar, state("blend", part as u32).into()),
                };
                self.set_each(|_, _, _| word)
            }
            // No two programs take the same time, so nothing that depends on it can be compared.
            StageOp::ShaderClock(_) => self.set_each(|_, _, _| Word::UNDEFINED),
            StageOp::Discard(_) => self.drop_fragments(None, true),
            StageOp::DiscardIf(it) => self.drop_fragments(Some(it.condition), true),
            StageOp::Demote(_) => self.drop_fragments(None, false),
            StageOp::DemoteIf(it) => self.drop_fragments(Some(it.condition), false),
            StageOp::IsHelper(_) => self.set_each(|m, lane, _| m.is_helper(lane).into()),
            StageOp::Derivative(it) => {
                self.set_each(|m, lane, at| m.derivative(lane, it.value, at, it.axis, it.detail))
            }
            StageOp::EmitVertex(it) => self.each(|m, lane| m.emit(lane, it.stream, None)),
            StageOp::EmitVertexWithCounter(it) => {
                self.each(|m, lane| m.emit(lane, it.stream, Some(it.count)))
            }
            StageOp::EndPrimitive(it) => self.each(|m, _| {
                m.end_primitive(it.stream);
                Ok(())
            }),
            StageOp::EndPrimitiveWithCounter(it) => self.each(|m, lane| {
                m.end_primitive(it.stream);
                m.check_count(lane, it.stream, it.count)
            }),
            StageOp::SetVertexCount(it) => {
                self.each(|m, lane| m.check_count(lane, it.stream, it.count))
            }
            StageOp::SetMeshOutputs(it) => self.each(|m, lane| {
                if m.index(lane) == 0 {
                    m.group.mesh_size = [
                        m.defined(lane, it.vertices)? as u32,
                        m.defined(lane, it.primitives)? as u32,
                    ];
                }
                Ok(())
            }),
            StageOp::EmitMeshTasks(it) => self.each(|m, lane| {
                if m.index(lane) == 0 {
                    m.group.launch = [
                        m.defined(lane, it.x)?,
                        m.defined(lane, it.y)?,
                        m.defined(lane, it.z)?,
                    ]
                    .map(|n| n as u32);
                }
                m.kill(1 << lane);
                Ok(())
            }),
            _ => Err(self.unsupported()),
        }
    }

    fn drop_fragments(&mut self, condition: Option<Value>, ends: bool) -> Result<(), Stop> {
        self.each(|machine, lane| {
            if condition.map_or(Ok(1), |condition| machine.defined(lane, condition))? != 0 {
                machine.demote(lane);
                machine.kill(u64::from(ends) << lane);
            }
            Ok(())
        })
    }

    pub(super) fn demote(&mut self, lane: u32) {
        if !self.is_helper(lane) {
            self.group.discarded.push(self.index(lane));
            self.sub.helpers |= 1 << lane;
        }
    }

    /// One component of a derivative. It is undefined unless the whole quad is active.
    pub(super) fn derivative(
        &self,
        lane: u32,
        value: Value,
        component: u32,
        axis: Axis,
        detail: Detail,
    ) -> Word {
        if self.sub.active >> (lane & !3) & 0xf != 0xf {
            return Word::UNDEFINED;
        }
        let scalar = self.scalar_of(value);
        let apply = |op, words: [Word; 2]| {
            self.device
                .alu
                .scalar(op, scalar, &words.map(|word| Typed { scalar, word }))
        };
        let base = if detail == Detail::Coarse {
            lane & !3
        } else {
            lane
        };
        let along = |bit: u32| {
            apply(
                AluOp::FSub,
                [base | bit, base & !bit].map(|lane| self.word(lane, value, component)),
            )
        };
        match axis {
            Axis::X => along(1),
            Axis::Y => along(2),
            _ => apply(
                AluOp::FAdd,
                [1, 2].map(|bit| apply(AluOp::FAbs, [along(bit); 2])),
            ),
        }
    }

    fn emit(&mut self, lane: u32, stream: u32, count: Option<Value>) -> Result<(), Stop> {
        count.map_or(Ok(()), |count| self.check_count(lane, stream, count))?;
        let most = self
            .program
            .entry
            .mode_number(ExecModeKind::OUTPUT_VERTICES)
            .unwrap_or(u32::MAX);
        if self.group.emitted.len() >= most as usize {
            return Err(Stop::undefined("it emits more vertices than it declares"));
        }
        self.emit_vertex(lane, stream);
        Ok(())
    }

    pub(super) fn emit_vertex(&mut self, lane: u32, stream: u32) -> u32 {
        let mut outputs = self
            .group
            .vertices
            .remove(&self.index(lane))
            .unwrap_or_default();
        outputs.show_only(|_, own| u32::from(own) == stream);
        let starts_strip =
            !std::mem::replace(&mut self.group.open_strips[stream as usize % 4], true);
        self.group.emitted.push(Emitted {
            stream,
            starts_strip,
            outputs,
        });
        self.group.emitted_before + self.group.emitted.len() as u32 - 1
    }

    pub(super) fn end_primitive(&mut self, stream: u32) {
        self.group.open_strips[stream as usize % 4] = false;
    }

    fn check_count(&self, lane: u32, stream: u32, count: Value) -> Result<(), Stop> {
        let emitted = self
            .group
            .emitted
            .iter()
            .filter(|vertex| vertex.stream == stream)
            .count();
        match Scalar::U32.mask() & self.defined(lane, count)? {
            count if count == emitted as u64 => Ok(()),
            count => Err(Stop::fault(format!(
                "it counts {count} vertices in stream {stream}, which has {emitted}"
            ))),
        }
    }
}
