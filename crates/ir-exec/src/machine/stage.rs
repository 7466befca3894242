//! System values and pipeline state, and what only fragment, geometry, task or mesh shaders do.

use ir_core::intrinsics::{Axis, BlendPart, Detail, StageOp};
use ir_core::{AluOp, ExecModeKind, Scalar, Value};

use super::Machine;
use super::group::{Emitted, MeshSize, STREAMS};
use super::raster::{QUAD_LANES, quad_start};
use crate::state::choices::Choice;
use crate::{Stop, Word};

/// What becomes of an invocation whose fragment is dropped.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AfterDrop {
    Ends,
    RunsAsHelper,
}

impl Machine<'_, '_> {
    pub(super) fn stage_op(&mut self, op: StageOp) -> Result<(), Stop> {
        let scalar = self.scalar_of(self.inst);
        match op {
            StageOp::LoadSystemValue(load) => self.set_each(|machine, lane, component| {
                machine.system_value(lane, load.which, component, scalar)
            }),
            StageOp::LoadVertexIdZeroBased(_) => {
                self.set_each(|machine, lane, _| match machine.is_spare(lane) {
                    true => Word::UNDEFINED,
                    false => machine.vertex_number(lane).into(),
                })
            }
            StageOp::LoadUserClipPlane(load) => self.set_each(|machine, _, component| {
                let unit = machine.pipeline_state("plane", load.plane.wrapping_mul(4) | component);
                (2.0 * unit - 1.0).into()
            }),
            StageOp::LoadAlphaReference(_) => self.set_all(self.pipeline_state("alpha", 0).into()),
            StageOp::LoadBlendConstant(load) => {
                self.set_all(self.blend_constant(load.part, scalar))
            }
            // No two programs take the same time, so nothing that depends on it can be compared.
            StageOp::ShaderClock(_) => self.set_all(Word::UNDEFINED),
            StageOp::Discard(_) => self.drop_fragments(None, AfterDrop::Ends),
            StageOp::DiscardIf(discard) => {
                self.drop_fragments(Some(discard.condition), AfterDrop::Ends)
            }
            StageOp::Demote(_) => self.drop_fragments(None, AfterDrop::RunsAsHelper),
            StageOp::DemoteIf(demote) => {
                self.drop_fragments(Some(demote.condition), AfterDrop::RunsAsHelper)
            }
            StageOp::IsHelper(_) => {
                self.set_each(|machine, lane, _| machine.is_helper(lane).into())
            }
            StageOp::Derivative(of) => self.set_each(|machine, lane, component| {
                // It is undefined unless the whole quad is active.
                let quad = quad_start(lane);
                if !(quad..quad + QUAD_LANES).all(|lane| machine.is_active(lane)) {
                    return Word::UNDEFINED;
                }
                machine.derivative(lane, of.value, component, of.axis, of.detail)
            }),
            StageOp::EmitVertex(emit) => {
                self.for_each_lane(|machine, lane| machine.emit(lane, emit.stream))
            }
            StageOp::EmitVertexWithCounter(emit) => self.for_each_lane(|machine, lane| {
                machine.check_count(lane, emit.stream, emit.count)?;
                machine.emit(lane, emit.stream)
            }),
            StageOp::EndPrimitive(end) => {
                self.end_primitive(end.stream);
                Ok(())
            }
            StageOp::EndPrimitiveWithCounter(end) => self.for_each_lane(|machine, lane| {
                machine.end_primitive(end.stream);
                machine.check_count(lane, end.stream, end.count)
            }),
            StageOp::SetVertexCount(set) => {
                self.for_each_lane(|machine, lane| machine.check_count(lane, set.stream, set.count))
            }
            // For these two, only the first invocation's arguments count.
            StageOp::SetMeshOutputs(set) => self.for_each_lane(|machine, lane| {
                if machine.index(lane) == 0 {
                    machine.group.mesh_size = MeshSize {
                        vertices: machine.defined(lane, set.vertices)? as u32,
                        primitives: machine.defined(lane, set.primitives)? as u32,
                    };
                }
                Ok(())
            }),
            StageOp::EmitMeshTasks(emit) => self.for_each_lane(|machine, lane| {
                if machine.index(lane) == 0 {
                    machine.group.launch = [
                        machine.defined(lane, emit.x)? as u32,
                        machine.defined(lane, emit.y)? as u32,
                        machine.defined(lane, emit.z)? as u32,
                    ];
                }
                machine.terminate(lane);
                Ok(())
            }),
            _ => Err(self.unsupported()),
        }
    }

    /// A seeded number from 0 to 1, for state that the application sets.
    fn pipeline_state(&self, name: &str, index: u32) -> f32 {
        self.device.world.seed.unit((name, index)) as f32
    }

    fn blend_constant(&self, part: BlendPart, scalar: Scalar) -> Word {
        let byte = |channel| (self.pipeline_state("blend", channel) * 255.0).round() as u8;
        match part {
            BlendPart::Rgba8 => u32::from_le_bytes([0, 1, 2, 3].map(byte)).into(),
            BlendPart::Aaaa8 => u32::from_le_bytes([byte(3); 4]).into(),
            channel => {
                Word::from_float(scalar, self.pipeline_state("blend", channel as u32).into())
            }
        }
    }

    fn drop_fragments(&mut self, condition: Option<Value>, after: AfterDrop) -> Result<(), Stop> {
        self.for_each_lane(|machine, lane| {
            if let Some(condition) = condition
                && machine.defined(lane, condition)? == 0
            {
                return Ok(());
            }
            machine.demote(lane);
            if after == AfterDrop::Ends {
                machine.terminate(lane);
            }
            Ok(())
        })
    }

    pub(super) fn demote(&mut self, lane: u32) {
        if !self.is_helper(lane) {
            self.group.discarded.push(self.index(lane));
            self.subgroup.helpers |= 1 << lane;
        }
    }

    /// One component of a derivative, from the registers of the quad's lanes.
    pub(super) fn derivative(
        &self,
        lane: u32,
        value: Value,
        component: u32,
        axis: Axis,
        detail: Detail,
    ) -> Word {
        // The bit of a lane's number that steps along each axis.
        const X_BIT: u32 = 1;
        const Y_BIT: u32 = 2;
        let quad = quad_start(lane);
        if !self.has_lane(quad + QUAD_LANES - 1) {
            return Word::UNDEFINED;
        }
        let scalar = self.scalar_of(value);
        let alu = self.device.alu;
        // A coarse derivative is that of the quad's first row or column, and a fine one of the lane's.
        let is_coarse = detail == Detail::Coarse
            || (detail == Detail::Any && self.device.chooser.takes(Choice::CoarseDerivatives));
        let base = if is_coarse { quad } else { lane };
        let difference = |bit: u32| {
            let after = self.word(base | bit, value, component);
            let before = self.word(base & !bit, value, component);
            alu.same_type(AluOp::FSub, scalar, [after, before])
        };
        match axis {
            Axis::X => difference(X_BIT),
            Axis::Y => difference(Y_BIT),
            // `fwidth`.
            _ => {
                let magnitude = |bit| alu.same_type(AluOp::FAbs, scalar, [difference(bit)]);
                alu.same_type(AluOp::FAdd, scalar, [magnitude(X_BIT), magnitude(Y_BIT)])
            }
        }
    }

    fn emit(&mut self, lane: u32, stream: u32) -> Result<(), Stop> {
        let declared = self
            .program
            .entry
            .mode_number(ExecModeKind::OUTPUT_VERTICES);
        if declared.is_some_and(|most| self.group.emitted.len() >= most as usize) {
            return Err(Stop::undefined("it emits more vertices than it declares"));
        }
        self.emit_vertex(lane, stream);
        Ok(())
    }

    /// Makes a vertex of the lane's outputs, which are undefined afterwards. Returns its number.
    pub(super) fn emit_vertex(&mut self, lane: u32, stream: u32) -> u32 {
        let index = self.index(lane);
        let mut outputs = self.group.vertices.remove(&index).unwrap_or_default();
        outputs.show_only(|_, output_stream| u32::from(output_stream) == stream);
        let is_open = &mut self.group.open_strips[stream as usize % STREAMS];
        let starts_strip = !*is_open;
        *is_open = true;
        self.group.emitted.push(Emitted {
            stream,
            starts_strip,
            outputs,
        });
        self.group.emitted_before + self.group.emitted.len() as u32 - 1
    }

    pub(super) fn end_primitive(&mut self, stream: u32) {
        self.group.open_strips[stream as usize % STREAMS] = false;
    }

    /// Checks the count of vertices that lowered code keeps against the vertices that it has emitted.
    fn check_count(&self, lane: u32, stream: u32, count: Value) -> Result<(), Stop> {
        let emitted = self.group.emitted_count(stream);
        let count = self.defined(lane, count)? as u32;
        if count != emitted {
            return Err(Stop::fault(format!(
                "it counts {count} vertices in stream {stream}, which has {emitted}"
            )));
        }
        Ok(())
    }
}
