//! Starts groups of threads as the hardware does, within its budgets.

use std::collections::BTreeSet;
use std::sync::Arc;

use ir_core::{BuiltIn, Shader, Stage};
use ir_exec::{Invocation, Stop, When, Word, Work};

use super::exports::ExportLog;
use super::geometry::CopyWaves;
use super::{AcoModel, Space, require, rule};
use crate::hardware::{limits, packed};
use crate::intrinsics::{IsSubgroupInvocationLtAmd, MbcntAmd};
use crate::layout::{Argument, HardwareStage, Layout, StageLayout};
use crate::{NextStage, Part};

/// The lanes without an invocation that run beside those of a stage whose wave can merge. The
/// hardware would fill the wave, but a few show as much.
const SPARE_THREADS: u32 = 3;
/// The primitives in a group of vertices, which then has room for those with six.
const PRIMITIVES_PER_GROUP: u32 = 32;

/// A part, as the executor runs it.
#[derive(Clone, Debug)]
pub(super) struct LoadedPart {
    shader: Arc<Shader>,
    arguments: Vec<Argument>,
    registers: Vec<u32>,
}

/// The parts that the driver builds from the layout.
#[derive(Debug)]
pub(super) struct Parts {
    prolog: Option<Arc<LoadedPart>>,
    epilog: Option<Arc<LoadedPart>>,
    copy: Option<Arc<LoadedPart>>,
}

impl Parts {
    pub(super) fn of(layout: &Layout) -> Self {
        let load = |part: Part| {
            Arc::new(LoadedPart {
                shader: Arc::new(part.shader),
                arguments: part.arguments,
                registers: part.registers,
            })
        };
        Self {
            prolog: layout.vertex_prolog().map(load),
            epilog: layout.color_epilog().map(load),
            copy: layout.copy_shader().map(load),
        }
    }
}

/// One workgroup of the hardware, or one wave of fragments.
#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub(super) work: Option<Work>,
    pub(super) threads: u32,
    /// How many of them have a vertex.
    pub(super) first_half: u32,
    /// How many have a primitive, or run a control or geometry shader.
    pub(super) second_half: u32,
    /// The part that is running, if the stage's own code is not.
    part: Option<Arc<LoadedPart>>,
    pub(super) copy: CopyWaves,
    pub(super) exports: ExportLog,
    /// Whether a barrier has made the first half's vertices visible.
    pub(super) has_inputs: bool,
    /// Whether a fragment shader has looked at the bit that says if there are centroid weights.
    pub(super) has_read_primitive_mask: bool,
    /// The waves whose stores to memory may not be done yet.
    pub(super) storing: BTreeSet<u32>,
}

impl AcoModel {
    pub(super) fn batch_size(&self, stage: Stage) -> Option<u32> {
        match (stage, self.layout.stage(stage)?.hardware_stage) {
            (_, HardwareStage::Hull) => Some(self.layout.tessellation.as_ref()?.patches),
            (Stage::Geometry, _) => {
                let geometry = self.layout.geometry.as_ref()?;
                (!geometry.group_per_invocation)
                    .then_some(geometry.primitives * geometry.invocations)
            }
            _ => Some(PRIMITIVES_PER_GROUP),
        }
    }

    pub(super) fn start_group(&mut self, work: Work) -> Result<u32, Stop> {
        self.earlier_groups += 1;
        self.group = Group {
            work: Some(work),
            ..Group::default()
        };
        self.ram.forget(|space| match space {
            Space::Lds | Space::Registers(_) | Space::Fragment(_) => true,
            Space::Vertex(_) | Space::Ring(_) => work.stage == Stage::Mesh,
            Space::Primitive(_) => matches!(work.stage, Stage::Mesh | Stage::Geometry),
            _ => false,
        });
        let stage = self.stage()?;
        self.check_budgets(stage)?;

        let invocations = work.invocations;
        let with_spares = (invocations + SPARE_THREADS)
            .min(limits::THREADS)
            .max(invocations);
        let whole_waves = |threads: u32| threads.next_multiple_of(stage.subgroup_size);
        let (threads, first_half, second_half) = match (work.stage, stage.hardware_stage) {
            (Stage::Mesh, _) => (
                whole_waves(require(self.layout.mesh.as_ref())?.threads),
                0,
                0,
            ),
            (Stage::Geometry, HardwareStage::Primitive) => {
                (whole_waves(self.most_emitted()?), 0, invocations)
            }
            _ if stage.is_second_half() => (with_spares, 0, invocations),
            _ if stage.is_first_half() => (with_spares, invocations, 0),
            // An indexed draw can have more primitives than vertices. Here the first ones repeat.
            (_, HardwareStage::Primitive) => (with_spares, invocations, invocations + 1),
            _ => (invocations, invocations, 0),
        };
        self.group.threads = threads;
        self.group.first_half = first_half;
        self.group.second_half = second_half;
        Ok(threads)
    }

    /// The most vertices that the running geometry invocations can emit.
    pub(super) fn most_emitted(&self) -> Result<u32, Stop> {
        let vertices = self.work().invocations * self.geometry()?.max_vertices;
        rule(
            vertices <= limits::THREADS,
            "a workgroup has more vertices than threads to export them",
        )?;
        Ok(vertices)
    }

    /// The numbers here are from `radv_shader_args.c` and `ac_nir_lower_ngg_mesh.c`.
    fn check_budgets(&self, stage: &StageLayout) -> Result<(), Stop> {
        let mut scalars = BTreeSet::new();
        let mut user_data = 0;
        for (argument, register) in stage.arguments.iter().zip(&stage.registers) {
            rule(
                !argument.is_scalar() || scalars.insert(register),
                "two arguments share a register",
            )?;
            user_data += u32::from(argument.kind.is_user_data());
        }
        // A wave that can merge has the ring table's address besides its user data.
        let most_user_data = match stage.hardware_stage {
            HardwareStage::Compute => 16,
            HardwareStage::Pixel | HardwareStage::LegacyVertex => 32,
            _ => 32 + 2,
        };
        rule(
            user_data.max(stage.user_data.count) <= most_user_data,
            "it has more user data than registers",
        )?;
        let most_lds = if stage.stage == Stage::Mesh {
            32 << 10
        } else {
            64 << 10
        };
        rule(
            stage.lds_bytes <= most_lds,
            "it has more LDS than it can address",
        )?;

        if stage.hardware_stage == HardwareStage::Primitive && !stage.is_first_half() {
            rule(
                self.raster()?.captures.is_empty(),
                "a primitive shader has transform feedback",
            )?;
        }
        if stage.stage == Stage::Geometry {
            let is_tessellated = self.layout.tessellation.is_some();
            rule(
                !(is_tessellated && self.geometry()?.group_per_invocation),
                "a workgroup for each geometry invocation hangs after tessellation",
            )?;
        }
        Ok(())
    }

    pub(super) fn begin_thread(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        if run.thread() != 0 || self.is_copying() {
            return Ok(());
        }
        if run.draw_state().view_mask != 0 {
            self.view = run.system_value(BuiltIn::VIEW_INDEX, 0).u32();
        }
        match self.work().stage {
            Stage::Vertex if let Some(location) = self.layout.vertex_input.padded.first() => {
                let why =
                    format!("the executor cannot leave components out of attribute {location}");
                return Err(Stop::unsupported(why));
            }
            Stage::Task => self.begin_task(run)?,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn start_part(&mut self, stage: Stage, when: When) -> Option<ir_exec::Part> {
        let was_in_part = self.group.part.take().is_some();
        let (part, threads) = match (stage, when) {
            (Stage::Vertex, When::Before) if !was_in_part => (self.parts.prolog.clone()?, None),
            (Stage::Fragment, When::After) if !was_in_part => (self.parts.epilog.clone()?, None),
            (Stage::Geometry, When::After) => {
                (self.parts.copy.clone()?, Some(self.start_copy_wave()?))
            }
            _ => return None,
        };
        let shader = part.shader.clone();
        self.group.part = Some(part);
        Some(ir_exec::Part { shader, threads })
    }

    /// Whether the copy shader is running.
    pub(super) fn is_copying(&self) -> bool {
        self.group.part.is_some() && self.work().stage == Stage::Geometry
    }

    /// The argument that the running code has at `base`, and its register.
    pub(super) fn argument_at(&self, base: u32) -> Result<(Argument, u32), Stop> {
        let stage = self.stage()?;
        let (arguments, registers) = match &self.group.part {
            Some(part) => (&part.arguments, &part.registers),
            None => (&stage.arguments, &stage.registers),
        };
        require(
            arguments
                .get(base as usize)
                .copied()
                .zip(registers.get(base as usize).copied()),
        )
    }

    pub(super) fn wave(&self, run: &dyn Invocation) -> Result<u32, Stop> {
        Ok(run.thread() / self.stage()?.subgroup_size)
    }

    pub(super) fn lane(&self, run: &dyn Invocation) -> Result<u32, Stop> {
        Ok(run.thread() % self.stage()?.subgroup_size)
    }

    /// How many of the group's first `threads` are in this thread's wave.
    pub(super) fn lanes_among(&self, run: &dyn Invocation, threads: u32) -> Result<u32, Stop> {
        let size = self.stage()?.subgroup_size;
        Ok(threads.saturating_sub(self.wave(run)? * size).min(size))
    }

    pub(super) fn wave_info(&self, run: &dyn Invocation) -> Result<u32, Stop> {
        let waves = self.group.threads.div_ceil(self.stage()?.subgroup_size);
        Ok(self.lanes_among(run, self.group.first_half)?
            | packed::SECOND_HALF_LANES.place(self.lanes_among(run, self.group.second_half)?)
            | packed::GEOMETRY_WAVE.place(self.geometry_wave())
            | packed::WAVE.place(self.wave(run)?)
            | packed::WAVES.place(waves))
    }

    /// The thread of its workgroup that a vertex or evaluation shader's invocation is, if a second
    /// half follows it.
    pub(super) fn first_half_thread(&self, run: &dyn Invocation) -> Result<u32, Stop> {
        if self.stage()?.feeds != Some(NextStage::TessControl) {
            return Ok(run.thread());
        }
        let layout = self.tessellation()?;
        Ok((self.work().first_vertex + run.thread()) % (layout.patches * layout.input_vertices))
    }

    pub(super) fn count_lower_lanes(
        &self,
        run: &mut dyn Invocation,
        count: MbcntAmd,
    ) -> Result<(), Stop> {
        let mask_bits = run.shader().ty(count.mask).bits();
        rule(
            mask_bits == self.stage()?.subgroup_size,
            "a mask of lanes does not have the size of the wave",
        )?;
        let lower_lanes = (1u64 << self.lane(run)?) - 1;
        let word = match run.src(count.mask)[0]
            .bits()
            .zip(run.src(count.start)[0].u32())
        {
            Some((mask, start)) => start.wrapping_add((mask & lower_lanes).count_ones()).into(),
            None => Word::UNDEFINED,
        };
        run.set_result(0, word);
        Ok(())
    }

    pub(super) fn is_among_first_lanes(
        &self,
        run: &mut dyn Invocation,
        test: IsSubgroupInvocationLtAmd,
    ) -> Result<(), Stop> {
        run.require_uniform(test.count)?;
        let count = run.u32(test.count)? as u8;
        let is_among = self.lane(run)? < count.into();
        run.set_result(0, is_among.into());
        Ok(())
    }
}
