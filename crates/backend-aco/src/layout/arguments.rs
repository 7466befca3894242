//! Shares out the registers of each wave.
//!
//! A wave has 16 or 32 registers of user data. What the stage cannot do without comes first, then
//! the addresses of the sets, and push constants get what is left. Two stages that run in one wave
//! share those registers. If they are compiled apart, both use [`FIXED_USER_DATA`].

use std::collections::BTreeSet;
use std::ops::Range;

use ir_backend::CompileError;
use ir_backend::resources::PlacedBinding;
use ir_builder::PassError;
use ir_core::intrinsics::{LoadPushConstant, LoadSystemValue};
use ir_core::{BuiltIn, DescriptorType, Inst, Shader, Stage};
use serde::{Deserialize, Serialize};

use super::ArgumentKind::{self, *};
use super::{Argument, HardwareStage, Layout};
use crate::hardware::DWORD_BYTES;
use crate::hardware::registers::Wave;
use crate::intrinsics::LoadScalarArgAmd;

/// The most push constants in registers: `AC_MAX_INLINE_PUSH_CONSTS`.
const INLINE_DWORDS: u32 = 32;
/// The most beside a pointer to the rest: `AC_MAX_INLINE_PUSH_CONSTS_WITH_INDIRECT`.
const INLINE_DWORDS_WITH_POINTER: u32 = 8;

/// All that either half of a wave can need, when neither knows the other.
const FIXED_USER_DATA: [ArgumentKind; 14] = [
    VertexBuffers,
    BaseVertex,
    DrawIndex,
    BaseInstance,
    DescriptorSets,
    PushConstants,
    DynamicBuffers,
    FeedbackBuffers,
    ViewIndex,
    TessState,
    GeometryState,
    GeometryInputStride,
    GeometryOutputs,
    NextAddress,
];

/// How a wave's user data is arranged. It is the same for both of its stages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UserData {
    /// How many registers it takes.
    pub count: u32,
    /// Whether they are those that stages which are compiled apart agree on.
    pub is_fixed: bool,
    /// Whether the addresses of the sets are in a table, and not in registers.
    pub indirect_sets: bool,
    /// The dwords of the push constants that may be in registers.
    pub inline_dwords: BTreeSet<u32>,
}

impl UserData {
    /// The arrangement for a wave that runs `shaders`, whose descriptors have been lowered.
    /// The driver reads `driver_sets` too.
    fn plan(hardware: HardwareStage, shaders: &[Shader], driver_sets: BTreeSet<Argument>) -> Self {
        let mut needs = Needs {
            sets: driver_sets,
            ..Needs::default()
        };
        if !hardware.can_merge() {
            needs.reserved.insert(RingTable);
        }
        for shader in shaders {
            needs.add(shader);
        }
        let reserved: u32 = needs.reserved.iter().map(|kind| kind.dwords()).sum();
        let has_push_constants = needs.needs_pointer || !needs.dwords.is_empty();
        let mut free = hardware.user_data_limit().saturating_sub(reserved);

        let sets = needs.sets.len() as u32;
        let indirect_sets = sets + u32::from(has_push_constants) > free;
        free = free.saturating_sub(if indirect_sets { 1 } else { sets });

        let all_fit = needs.dwords.len() as u32 <= free.min(INLINE_DWORDS);
        let room = if all_fit && !needs.needs_pointer {
            INLINE_DWORDS
        } else {
            free.saturating_sub(1).min(INLINE_DWORDS_WITH_POINTER)
        };
        Self {
            indirect_sets,
            inline_dwords: needs.dwords.into_iter().take(room as usize).collect(),
            ..Self::default()
        }
    }

    /// The dwords that the load `inst` reads, if its offset is constant.
    pub(crate) fn known_dwords(
        shader: &Shader,
        inst: Inst,
        load: LoadPushConstant,
    ) -> Option<Range<u32>> {
        let ty = shader.ty(inst);
        let offset = shader.const_u32(load.offset)?;
        let first = offset / DWORD_BYTES;
        let end = first + ty.components() * ty.bits() / u32::BITS;
        let is_whole = offset.is_multiple_of(DWORD_BYTES) && ty.bits() >= u32::BITS;
        (is_whole && end <= PushConstant.dwords()).then_some(first..end)
    }
}

/// The user data that some stages may come to need.
#[derive(Default)]
struct Needs {
    reserved: BTreeSet<ArgumentKind>,
    sets: BTreeSet<Argument>,
    /// The push constants that are read at known offsets.
    dwords: BTreeSet<u32>,
    /// Whether others are read too.
    needs_pointer: bool,
}

impl Needs {
    fn add(&mut self, shader: &Shader) {
        self.reserved.extend(match shader.entry_points[0].stage {
            Stage::Vertex => &[
                VertexBuffers,
                BaseVertex,
                DrawIndex,
                BaseInstance,
                FeedbackBuffers,
                ViewIndex,
            ][..],
            Stage::TessControl => &[TessState, ViewIndex],
            Stage::TessEval => &[TessState, FeedbackBuffers, ViewIndex],
            Stage::Geometry => &[GeometryState, ViewIndex],
            Stage::Task => &[
                TaskRingTable,
                NumWorkgroups,
                TaskRingEntry,
                DrawIndex,
                ViewIndex,
            ],
            Stage::Mesh => &[NumWorkgroups, TaskRingEntry, DrawIndex, ViewIndex],
            Stage::Fragment => &[FragmentState, NextAddress],
            _ => &[],
        });
        for inst in shader.all_insts() {
            if let Some(load) = shader.intrinsic::<LoadPushConstant>(inst) {
                match UserData::known_dwords(shader, inst, load) {
                    Some(dwords) => self.dwords.extend(dwords),
                    None => self.needs_pointer = true,
                }
            } else if let Some(LoadScalarArgAmd { base }) = shader.intrinsic(inst) {
                match Argument::from_code(base) {
                    Some(set) if set.kind == DescriptorSet => self.sets.extend([set]),
                    other => self.reserved.extend(other.map(|argument| argument.kind)),
                }
            } else if let Some(LoadSystemValue {
                which: BuiltIn::NUM_WORKGROUPS,
            }) = shader.intrinsic(inst)
            {
                self.reserved.insert(NumWorkgroups);
            }
        }
    }
}

impl Layout {
    /// The positions of the stages that each wave runs.
    pub(super) fn waves(&self) -> Vec<Range<usize>> {
        let mut waves = Vec::new();
        let mut start = 0;
        for stages in self.stages.chunk_by(|first, _| first.is_first_half()) {
            waves.push(start..start + stages.len());
            start += stages.len();
        }
        waves
    }

    pub(super) fn plan_user_data(&mut self, shaders: &[Shader], separate: bool) {
        for wave in self.waves() {
            let driver_sets = wave
                .clone()
                .flat_map(|position| self.acceleration_sets(position))
                .collect();
            let stages = &mut self.stages[wave.clone()];
            let is_merged = stages[0].is_first_half() || stages[0].is_second_half();
            let user_data = if is_merged && (separate || stages.len() == 1) {
                UserData {
                    is_fixed: true,
                    indirect_sets: true,
                    ..UserData::default()
                }
            } else {
                UserData::plan(stages[0].hardware_stage, &shaders[wave], driver_sets)
            };
            for stage in stages {
                stage.user_data = user_data.clone();
            }
        }
    }

    /// Gives a register to each argument, once all stages have listed theirs.
    pub(crate) fn assign_registers(&mut self) -> Result<(), CompileError> {
        for position in 0..self.stages.len() {
            for argument in self.unread_arguments(position) {
                let listed = &mut self.stages[position].arguments;
                if !listed.contains(&argument) {
                    listed.push(argument);
                }
            }
        }
        if let (Some(fragment), Some(stage)) = (&mut self.fragment, self.stages.last()) {
            fragment.enable_arguments(&stage.arguments);
        }
        for wave in self.waves() {
            let stages = &self.stages[wave.clone()];
            let mut arguments: BTreeSet<Argument> = stages
                .iter()
                .flat_map(|stage| stage.arguments.iter().copied())
                .collect();
            if stages[0].user_data.is_fixed {
                arguments.extend(FIXED_USER_DATA.map(|kind| kind.at(0)));
            }
            for position in wave {
                self.assign_stage_registers(position, &arguments)
                    .map_err(|error| CompileError::in_stage(position, error))?;
            }
        }
        Ok(())
    }

    fn assign_stage_registers(
        &mut self,
        position: usize,
        arguments: &BTreeSet<Argument>,
    ) -> Result<(), PassError> {
        let stage = &mut self.stages[position];
        let wave = Wave {
            hardware: stage.hardware_stage,
            stage: stage.stage,
            arguments,
            input_enable: self
                .fragment
                .as_ref()
                .map_or(0, |fragment| fragment.input_enable),
        };
        for &argument in &stage.arguments {
            stage.registers.push(wave.register(argument).ok_or_else(|| {
                let construct = format!("the argument `{argument}` in the {} stage", stage.stage);
                PassError::unsupported(construct, "the hardware has no register for it there")
            })?);
        }
        stage.user_data.count = wave.user_data_count();
        let limit = stage.hardware_stage.user_data_limit();
        PassError::check_limit("registers of user data", stage.user_data.count, limit)
    }

    /// The sets in which a stage can see an acceleration structure. Ray queries are left to the
    /// driver, which needs the addresses of those.
    fn acceleration_sets(&self, position: usize) -> Vec<Argument> {
        let stage = self.stages[position].stage;
        let is_structure = |placed: &PlacedBinding| {
            placed.declared.ty == DescriptorType::AccelerationStructure
                && placed.declared.stages.contains(stage)
        };
        self.descriptors
            .sets_of(stage)
            .filter(|set| set.bindings.iter().any(is_structure))
            .map(|set| DescriptorSet.at(set.slot))
            .collect()
    }

    /// The arguments that a stage's wave must have, whether or not its own code reads them.
    fn unread_arguments(&self, position: usize) -> Vec<Argument> {
        let stage = &self.stages[position];
        let mut kinds = Vec::new();
        if stage.stage == Stage::Vertex {
            // An indirect draw always writes it.
            kinds.push(BaseVertex);
            if self.vertex_input.has_prolog {
                kinds.extend([VertexBuffers, BaseInstance, VertexId, InstanceId]);
            }
        }
        if let (Stage::Fragment, Some(fragment)) = (stage.stage, &self.fragment) {
            kinds.push(PrimitiveMask);
            kinds.extend(fragment.has_epilog.then_some(NextAddress));
            kinds.extend(fragment.has_interlock.then_some(InterlockWave));
        }
        if stage.is_first_half() && stage.user_data.is_fixed {
            kinds.push(NextAddress);
        }
        let mut arguments: Vec<Argument> = kinds.into_iter().map(|kind| kind.at(0)).collect();
        for set in self.acceleration_sets(position) {
            arguments.push(if stage.user_data.indirect_sets {
                DescriptorSets.at(0)
            } else {
                set
            });
        }
        if let (HardwareStage::LegacyVertex, Some(raster)) = (stage.hardware_stage, &self.raster) {
            arguments.extend(raster.feedback_arguments());
        }
        arguments
    }
}
