//! Checking that the invocations agree on each operand that must be uniform.
//!
//! A disagreement does not stop the run, and each invocation still reaches the resource that it
//! selected. Many real shaders index by a value that the application keeps uniform and a seed does not.

use ir_core::{Handle, Stage};

use super::{Lanes, Machine};
use crate::inputs::seed::Seed;
use crate::inputs::world::Space;
use crate::program::resources::{OperandKind, UniformOperand};
use crate::state::uniformity::{Divergence, Resource, Selected};
use crate::state::word::{lower_half, upper_half};

impl Machine<'_, '_> {
    /// Records how the active lanes differ from each other, and from those that came before them.
    #[cold]
    pub(super) fn check_uniform_operands(&mut self) {
        let program = self.program;
        for &operand in &program.uniform_operands[&self.inst] {
            self.check_operand(operand);
        }
    }

    fn check_operand(&mut self, operand: UniformOperand) {
        let instance = self.dynamic_instance(operand);
        let mut latest = self.device.uniformity.latest.get(&instance).copied();
        for lane in Lanes(self.subgroup.active) {
            let Some(bits) = self.word(lane, operand.value, 0).bits() else {
                self.device.uniformity.violations.has_invalid_index |=
                    operand.kind != OperandKind::PushConstantDeref;
                continue;
            };
            let Some((resource, element)) = self.selected_by(operand.kind, bits) else {
                continue;
            };
            let is_helper = self.is_helper(lane);
            let selected = Selected {
                resource,
                element,
                subgroup: self.subgroup.number,
                is_helper,
            };
            if let Some(earlier) = latest
                && let Some(divergence) = selected.divergence_from(&earlier)
            {
                let divergence = match operand.kind {
                    OperandKind::PushConstantDeref => Divergence::Permitted,
                    _ => divergence,
                };
                // A pointer can be chosen from two bindings, and then both are involved.
                for resource in [earlier.resource, resource] {
                    let access = self.shader.op_name(self.inst);
                    let violations = &mut self.device.uniformity.violations;
                    violations.add(resource, divergence, self.program.stage(), access);
                }
            }
            // A helper must not hide a disagreement between the lanes on either side of it.
            if !is_helper || latest.is_none() {
                latest = Some(selected);
            }
        }
        if let Some(selected) = latest {
            self.device.uniformity.latest.insert(instance, selected);
        }
    }

    /// A hash that the subgroups of an invocation group share when they execute the same dynamic
    /// instance of the current instruction.
    fn dynamic_instance(&self, operand: UniformOperand) -> u64 {
        let stage = self.program.stage();
        let has_workgroups = matches!(stage, Stage::Compute | Stage::Task | Stage::Mesh);
        let workgroup = has_workgroups.then_some(self.device.uniformity.workgroups_started);
        let place = (
            stage,
            workgroup,
            self.inst.index(),
            operand.value.index(),
            operand.kind,
        );
        let mut hash = Seed(0).bits(place);
        for call in &self.subgroup.calls {
            hash = Seed(hash).bits(call.inst.index());
        }
        for open in &self.subgroup.loops {
            hash = Seed(hash).bits(open.iteration);
        }
        hash
    }

    /// The resource and the element that an operand's bits stand for. There is none for a handle made
    /// from a number, or a buffer that only a driver can relate to a binding.
    fn selected_by(&self, kind: OperandKind, bits: u64) -> Option<(Resource, u64)> {
        let world = &self.device.world;
        let binding = match kind {
            OperandKind::PushConstantElement => return Some((Resource::PushConstants, bits)),
            // Whether hardware needs a uniform offset is for its model to say.
            OperandKind::PushConstantOffset if self.device.is_lowered => return None,
            OperandKind::PushConstantOffset | OperandKind::PushConstantDeref => {
                return Some((Resource::PushConstantBytes, bits));
            }
            OperandKind::Deref | OperandKind::Sampler => world.binding(upper_half(bits))?,
            OperandKind::Handle => world.binding(lower_half(bits))?,
            OperandKind::BufferIndex(kind) => match self.buffer_space(kind, bits as u32) {
                Space::Buffer(binding) => binding,
                _ => return None,
            },
        };
        Some((
            Resource::Descriptors(binding.first()),
            binding.element.into(),
        ))
    }
}
