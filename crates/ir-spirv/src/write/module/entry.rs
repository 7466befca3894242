//! Entry points, their interfaces and their execution modes.

use ir_core::{BuiltIn, EntryPoint, Mode, Op, OpaqueOperand, Shader, Stage, Value};
use spirv::{Capability, Decoration, Op as Spv};

use crate::tables;
use crate::write::words::{Id, Operands, text};
use crate::write::{Cause, Writer};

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
            let interface: Vec<Id> = self
                .interface(entry)
                .into_iter()
                .map(|v| self.value(v))
                .collect();
            let operands = [model, function]
                .into_iter()
                .chain(text(shader.name(entry.name)));
            self.sections
                .entry_points
                .push_all(Spv::EntryPoint, operands.chain(interface));
            for mode in &entry.modes {
                let mut operands = Operands::from_slice(&[function, mode.kind.number()]);
                operands.extend_from_slice(&mode.numbers);
                operands.extend(
                    mode.values
                        .iter()
                        .map(|&value| self.value(shader.resolve(value))),
                );
                let literal = mode.values.is_empty();
                modes.insert((
                    if literal {
                        Spv::ExecutionMode
                    } else {
                        Spv::ExecutionModeId
                    },
                    operands,
                ));
            }
            sizes.extend(
                entry
                    .workgroup_size
                    .map(|size| self.value(shader.resolve(size))),
            );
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
        let is_listed = |&v: &Value| {
            self.is_at_least((1, 4))
                || matches!(mode_of(shader, v), Some(Mode::Input | Mode::Output))
        };
        let mut variables =
            IndexSet::with_capacity_and_hasher(entry.interface.len() + 4, <_>::default());
        variables.extend(
            entry
                .interface
                .iter()
                .map(|&v| shader.resolve(v))
                .filter(is_listed),
        );
        let mut functions = IndexSet::from_iter([entry.function]);
        let mut next = 0;
        while let Some(&function) = functions.get_index(next) {
            functions.extend(self.uses.callees(function));
            self.uses
                .variables(function)
                .iter()
                .copied()
                .filter(is_listed)
                .for_each(|v| _ = variables.insert(v));
            next += 1;
        }
        let mut next = 0;
        while let Some(&variable) = variables.get_index(next) {
            let initializer = shader
                .as_variable(variable)
                .and_then(|v| shader[v].initializer);
            if let Some(other) =
                initializer.filter(|&it| shader.as_variable(it).is_some() && is_listed(&it))
            {
                variables.insert(other);
            }
            next += 1;
        }
        variables
    }
}

/// The capabilities and extensions of a shader that declares none, as hand-written text may.
pub(super) fn implied_features(shader: &Shader) -> (IndexSet<u32>, IndexSet<&'static str>) {
    let (mut capabilities, mut extensions) = (IndexSet::default(), IndexSet::default());
    if !shader.origin.capabilities.is_empty() {
        return (capabilities, extensions);
    }
    capabilities.insert(Capability::Shader as u32);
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
        capabilities.insert(capability as u32);
        extensions.extend(extension);
    }
    (capabilities, extensions)
}
