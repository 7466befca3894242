//! What the driver and the hardware put in a thread's registers.

use ir_core::{BuiltIn, Scalar, Stage};
use ir_exec::{Invocation, Memory, Stop, Word};

use super::rings::{self, FIRST_TASK_POINTER};
use super::tables::{RING_TABLE_ADDRESS, TASK_RING_TABLE_ADDRESS, Table};
use super::{AcoModel, Space, require, rule};
use crate::hardware::{Bits, DWORD_BYTES, limits, packed};
use crate::intrinsics::StoreVectorArgAmd;
use crate::layout::ArgumentKind::*;
use crate::layout::{Argument, HardwareStage};

impl AcoModel {
    pub(super) fn load_argument(
        &mut self,
        run: &mut dyn Invocation,
        base: u32,
        is_scalar: bool,
    ) -> Result<(), Stop> {
        let (argument, register) = self.argument_at(base)?;
        rule(
            argument.is_scalar() == is_scalar,
            "it looks for an argument in the wrong kind of register",
        )?;
        let word = match argument.kind {
            Attribute | Output => self.ram.read(
                Space::Registers(run.thread()),
                (DWORD_BYTES * register).into(),
                u32::BITS,
            ),
            kind if kind.is_user_data() => self.user_data(run, argument)?,
            _ if run.stage() == Stage::Fragment => self.fragment_argument(run, argument)?,
            _ if is_scalar => self.system_scalar(run, argument)?,
            _ => self.of_thread(run, argument)?,
        };
        run.set_result(0, word);
        Ok(())
    }

    pub(super) fn store_argument(
        &mut self,
        run: &dyn Invocation,
        store: StoreVectorArgAmd,
    ) -> Result<(), Stop> {
        let (_, register) = self.argument_at(store.base)?;
        let byte = DWORD_BYTES * register;
        self.ram.write(
            Space::Registers(run.thread()),
            byte.into(),
            u32::BITS,
            run.src(store.value)[0],
        );
        Ok(())
    }

    fn user_data(&self, run: &mut dyn Invocation, argument: Argument) -> Result<Word, Stop> {
        let Argument { kind, index } = argument;
        let half_of = |address: u64| (address >> (u32::BITS * index)) as u32;
        Ok(Word::from(match kind {
            BaseVertex => return Ok(run.system_value(BuiltIn::BASE_VERTEX, 0)),
            BaseInstance => return Ok(run.system_value(BuiltIn::BASE_INSTANCE, 0)),
            DrawIndex => return Ok(run.system_value(BuiltIn::DRAW_INDEX, 0)),
            NumWorkgroups => return Ok(run.system_value(BuiltIn::NUM_WORKGROUPS, index)),
            PushConstant => {
                return Ok(run.read(
                    Memory::PushConstants,
                    (DWORD_BYTES * index).into(),
                    Scalar::U32,
                ));
            }
            ViewIndex => self.view.unwrap_or(0),
            RingTable => half_of(RING_TABLE_ADDRESS),
            TaskRingTable => half_of(TASK_RING_TABLE_ADDRESS),
            VertexBuffers => Table::VertexBuffers.address(),
            DescriptorSet => Table::Set(index).address(),
            DescriptorSets => Table::Sets.address(),
            PushConstants => Table::PushConstants.address(),
            DynamicBuffers => Table::DynamicBuffers.address(),
            FeedbackBuffers => Table::FeedbackBuffers.address(),
            TaskRingEntry if run.stage() == Stage::Task => FIRST_TASK_POINTER,
            TaskRingEntry => self.task_pointer,
            TessState => self.tessellation()?.state(run.stage()),
            GeometryState => {
                packed::PROVOKING_CORNER.place(run.draw_state().provoking_corner() as u32)
            }
            GeometryInputStride => self.geometry()?.input_stride / DWORD_BYTES,
            GeometryOutputs => self.geometry()?.outputs_offset,
            FragmentState => super::fragment::state_word(run),
            _ => return Ok(Word::UNDEFINED),
        }))
    }

    fn system_scalar(&self, run: &mut dyn Invocation, argument: Argument) -> Result<Word, Stop> {
        Ok(Word::from(match argument.kind {
            WorkgroupId => {
                rule(
                    run.stage() != Stage::Mesh,
                    "a mesh shader has no registers for its workgroup's id",
                )?;
                return Ok(run.system_value(BuiltIn::WORKGROUP_ID, argument.index));
            }
            GroupSize => {
                packed::COMPUTE_WAVE.place(self.wave(run)?)
                    | self.group.threads.div_ceil(self.stage()?.subgroup_size)
            }
            WaveInfo => self.wave_info(run)?,
            GroupInfo => self.group_info()?,
            GeometryRingOffset => rings::GEOMETRY_RING_OFFSET,
            FeedbackConfig | FeedbackIndex | FeedbackOffset => {
                self.feedback_argument(run, argument)?
            }
            // A control shader's group has the patches of one workgroup, and an evaluation shader's one patch.
            OffchipOffset | FactorOffset => {
                self.work().first_primitive / self.tessellation()?.patches * limits::RING_BYTES
            }
            _ => return Ok(Word::UNDEFINED),
        }))
    }

    fn group_info(&self) -> Result<u32, Stop> {
        let vertices = match self.work().stage {
            Stage::Geometry => self.most_emitted()?,
            _ => self.group.first_half,
        };
        Ok(packed::GROUP_NUMBER.place(self.group_number())
            | packed::GROUP_VERTICES.place(vertices)
            | packed::GROUP_PRIMITIVES.place(self.group.second_half))
    }

    /// The number that the hardware gives the running workgroup of a primitive shader.
    pub(super) fn group_number(&self) -> u32 {
        self.earlier_groups & packed::GROUP_NUMBER.mask()
    }

    /// A vector argument, which is undefined in a lane that lacks what it belongs to.
    fn of_thread(&self, run: &mut dyn Invocation, argument: Argument) -> Result<Word, Stop> {
        let Argument { kind, index } = argument;
        let stage = self.work().stage;
        if self.is_copying() {
            return Ok(self.copied_vertex(run)?.1.dword.into());
        }
        if matches!(kind, Corners | PrimitiveId) && stage != Stage::Geometry {
            return self.assembled_primitive(run, argument);
        }
        if run.is_spare() || (stage == Stage::Mesh && run.thread() != 0) {
            return Ok(Word::UNDEFINED);
        }
        Ok(Word::from(match kind {
            PatchId | PrimitiveId | TessPatchId if stage != Stage::Vertex => {
                return Ok(run.system_value(BuiltIn::PRIMITIVE_ID, 0));
            }
            InstanceId => return Ok(run.system_value(BuiltIn::INSTANCE_ID, 0)),
            TessCoord => return Ok(run.system_value(BuiltIn::TESS_COORD, index)),
            LocalId => return Ok(run.system_value(BuiltIn::LOCAL_INVOCATION_ID, index)),
            VertexId if stage == Stage::Mesh => workgroup_index(run)?,
            VertexId => run.index(),
            VertexThread => self.first_half_thread(run)?,
            VertexPrimitiveId if self.stage()?.hardware_stage == HardwareStage::LegacyVertex => {
                run.index() / super::exports::CORNERS
            }
            TessPatch => run.primitive() % self.tessellation()?.patches,
            PatchIds => {
                packed::PATCH.place(run.primitive() % self.tessellation()?.patches)
                    | packed::CONTROL_INVOCATION.place(run.index())
            }
            // The hardware has other things in the bits above it.
            GeometryInvocation => run.index() | !packed::GEOMETRY_INVOCATION.mask(),
            Corners => {
                let corners = self.geometry()?.input_corners;
                let first = (run.primitive() - self.work().first_primitive) * corners;
                corner_pair(first, index)
            }
            _ => return Ok(Word::UNDEFINED),
        }))
    }
}

/// One dword of the argument `corners`, for a primitive whose vertices start at thread `first`.
pub(super) fn corner_pair(first: u32, pair: u32) -> u32 {
    Bits::half(0).place(first + 2 * pair) | Bits::half(1).place(first + 2 * pair + 1)
}

/// The running workgroup's number in its dispatch, with x fastest.
pub(super) fn workgroup_index(run: &mut dyn Invocation) -> Result<u32, Stop> {
    let mut index = 0u32;
    for axis in (0..3).rev() {
        let size = require(run.system_value(BuiltIn::NUM_WORKGROUPS, axis).u32())?;
        let id = require(run.system_value(BuiltIn::WORKGROUP_ID, axis).u32())?;
        index = index.wrapping_mul(size).wrapping_add(id);
    }
    Ok(index)
}
