//! Entry points, their interfaces and their execution modes.

use ir_core::{BuiltIn, EntryPoint, Mode, Op, OpaqueOperand, Shader, Stage, Value};
use spirv::{Capability, Decoration, Op as Spv};

use crate::tables;
use crate::write::words::{Id, Operands, text};
use crate::write::{Cause, SPIRV_1_4, Writer};

type IndexSet<T> = indexmap::IndexSet<T, hashbrown::DefaultHashBuilder>;

/// The memory that a variable is in. One that is opaque has its storage class as its first operand.
fn mode_of(shader: &Shader, variable: Value) -> Option<Mode> {
    let Op::Opaque(opaque) = shader.op(variable) else {
        return shader.mode(variable);
    };
    let &OpaqueOperand::Word(class) = shader[opaque].operands.first()? else {
        return None;
    };
    tables::mode_from_spirv(spirv::StorageClass::from_u32(class)?)
}

impl Writer<'_> {
    pub(super) fn entry_points(&mut self) {
        let shader = self.shader;
        // Modes belong to a function, which several entry points may share.
        let mut modes: IndexSet<(Spv, Operands)> = IndexSet::default();
        let mut sizes: IndexSet<Id> = IndexSet::default();
        for entry in &shader.entry_points {
            let model = match tables::stage_to_spirv(entry.stage) {
                Some(model) => model as u32,
                None => self.fail(Cause::Unwritable(entry.stage.to_string())),
            };
            let function = self.function_id(entry.function);
            let mut operands = Operands::from_slice(&[model, function]);
            operands.extend(text(shader.name(entry.name)));
            for variable in self.interface(entry) {
                operands.push(self.value(variable));
            }
            self.sections.entry_points.push(Spv::EntryPoint, &operands);

            for mode in &entry.modes {
                let mut operands = Operands::from_slice(&[function, mode.kind.number()]);
                operands.extend_from_slice(&mode.numbers);
                for &value in &mode.values {
                    operands.push(self.value(shader.resolve(value)));
                }
                let op = if mode.values.is_empty() {
                    Spv::ExecutionMode
                } else {
                    Spv::ExecutionModeId
                };
                modes.insert((op, operands));
            }
            if let Some(size) = entry.workgroup_size {
                sizes.insert(self.value(shader.resolve(size)));
            }
        }
        for (op, operands) in modes {
            self.sections.modes.push(op, &operands);
        }
        for size in sizes {
            self.decorate(
                size,
                Decoration::BuiltIn,
                &[BuiltIn::WORKGROUP_SIZE.number()],
            );
        }
    }

    /// The variables that the entry point lists or uses. Before 1.4, only inputs and outputs count.
    fn interface(&self, entry: &EntryPoint) -> IndexSet<Value> {
        let shader = self.shader;
        let belongs = |variable: Value| {
            self.is_at_least(SPIRV_1_4)
                || matches!(mode_of(shader, variable), Some(Mode::Input | Mode::Output))
        };
        let mut variables = IndexSet::default();
        variables.reserve(entry.interface.len() + 4);
        for &listed in &entry.interface {
            let variable = shader.resolve(listed);
            if belongs(variable) {
                variables.insert(variable);
            }
        }

        // Both sets grow while they are walked, and so serve as their own work lists.
        let mut functions = IndexSet::from_iter([entry.function]);
        let mut next = 0;
        while let Some(&function) = functions.get_index(next) {
            functions.extend(self.uses.callees(function));
            for &variable in self.uses.variables(function) {
                if belongs(variable) {
                    variables.insert(variable);
                }
            }
            next += 1;
        }

        // A variable may start as a pointer to another.
        let mut next = 0;
        while let Some(&pointer) = variables.get_index(next) {
            if let Some(variable) = shader.as_variable(pointer)
                && let Some(initializer) = shader[variable].initializer
                && shader.as_variable(initializer).is_some()
                && belongs(initializer)
            {
                variables.insert(initializer);
            }
            next += 1;
        }
        variables
    }
}

#[derive(Default)]
pub(super) struct Features {
    pub(super) capabilities: IndexSet<u32>,
    pub(super) extensions: IndexSet<&'static str>,
}

/// What the stages of a shader need, if it declares no capabilities, as IR text may leave them out.
pub(super) fn implied_features(shader: &Shader) -> Features {
    let mut features = Features::default();
    if !shader.origin.capabilities.is_empty() {
        return features;
    }
    features.capabilities.insert(Capability::Shader as u32);
    for entry in &shader.entry_points {
        let (capability, extension) = match entry.stage {
            Stage::Vertex | Stage::Fragment | Stage::Compute => continue,
            Stage::TessControl | Stage::TessEval => (Capability::Tessellation, None),
            Stage::Geometry => (Capability::Geometry, None),
            Stage::Task | Stage::Mesh => (Capability::MeshShadingEXT, Some("SPV_EXT_mesh_shader")),
            Stage::LegacyTask | Stage::LegacyMesh => {
                (Capability::MeshShadingNV, Some("SPV_NV_mesh_shader"))
            }
            _ => (Capability::RayTracingKHR, Some("SPV_KHR_ray_tracing")),
        };
        features.capabilities.insert(capability as u32);
        features.extensions.extend(extension);
    }
    features
}
