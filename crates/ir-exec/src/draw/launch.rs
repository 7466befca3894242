//! Running a group of invocations, on the threads and with the parts that a model asks for.

use ir_core::Stage;

use super::Draw;
use crate::machine::group::Group;
use crate::machine::run_group;
use crate::pipeline::Entry;
use crate::program::Program;
use crate::{Stop, When, Work};

impl Draw<'_, '_> {
    /// Runs the invocations of `group`, and returns it with their outputs.
    pub(super) fn execute(
        &mut self,
        program: &Program<'_>,
        mut group: Group,
    ) -> Result<Group, Stop> {
        let stage = program.stage();
        let invocations = group.size;
        self.device.subgroup_size = self.options.subgroup_size_of(stage);
        group.size = self.threads(stage, &group)?;
        group.spare = group.size.saturating_sub(invocations);

        self.run_parts(stage, When::Before, &mut group)?;
        run_group(program, &mut self.device, &mut group)?;
        self.run_parts(stage, When::After, &mut group)?;
        if let Some(model) = &mut self.device.model {
            model.end_group(stage)?;
        }

        group.size = invocations;
        if self.observed.why_lost.is_none() {
            self.observed.why_lost = group.why_lost.take();
        }
        Ok(group)
    }

    /// The most primitives, patches or geometry invocations that the model runs together.
    pub(super) fn batch(&self, stage: Stage) -> Option<usize> {
        let batch = self.device.model.as_ref()?.batch(stage)?;
        let must_match_source = self.device.world.sees_subgroup.contains(&stage);
        (!must_match_source).then_some(batch.max(1) as usize)
    }

    /// How many threads run the invocations of `group`.
    fn threads(&mut self, stage: Stage, group: &Group) -> Result<u32, Stop> {
        let Some(model) = &mut self.device.model else {
            return Ok(group.size);
        };
        let last = group.members.last();
        let threads = model.threads(Work {
            stage,
            invocations: group.size,
            first_vertex: group.first,
            primitives: last.map_or(1, |last| last.primitive - group.primitive + 1),
            first_primitive: group.primitive,
        })?;
        Ok(match stage {
            Stage::Fragment => group.size,
            Stage::Compute | Stage::Task | Stage::Mesh => threads,
            _ => threads.max(group.size),
        })
    }

    fn run_parts(&mut self, stage: Stage, when: When, group: &mut Group) -> Result<(), Stop> {
        while let Some(model) = &mut self.device.model
            && let Some(part) = model.next_part(stage, when)
        {
            let Some(entry) = Entry::only(&part.shader) else {
                return Err(Stop::unsupported("a part needs exactly one entry point"));
            };
            let program = Program::new(entry.shader, entry.entry_point, self.device.world)?;
            let Some(size) = part.threads else {
                group.helpers |= group
                    .discarded
                    .iter()
                    .fold(0, |all, index| all | 1 << index);
                run_group(&program, &mut self.device, group)?;
                continue;
            };
            let mut own = Group {
                size,
                ..Group::default()
            };
            run_group(&program, &mut self.device, &mut own)?;
            if let Some(stop) = own.why_lost {
                return Err(stop);
            }
        }
        Ok(())
    }
}
