//! How much work to draw or dispatch, and of what kind.

use crate::spv::shader::{Shader, Stage, find};
use ash::vk::PrimitiveTopology as Topology;
use spirv::{BuiltIn, Decoration, ExecutionMode, StorageClass};

/// A multiple of every common primitive and patch size.
pub(crate) const MAX_VERTICES: u32 = 48;

/// A shader without attributes usually makes a full-screen triangle, or a quad of two.
const QUAD_VERTICES: u32 = 6;

pub(crate) enum Launch {
    Dispatch([u32; 3]),
    MeshTasks([u32; 3]),
    Draw {
        vertices: u32,
        instances: u32,
        /// The pipeline's variants take these in turn.
        topologies: Vec<Topology>,
        patch_size: u32,
    },
}

impl Launch {
    pub(crate) fn reflect(shaders: &[Shader]) -> Self {
        let first = &shaders[0];
        match first.stage {
            Stage::Compute => Self::Dispatch(workgroups(first)),
            Stage::Task | Stage::Mesh => Self::MeshTasks([2, 2, 1]),
            _ => {
                let outputs = [Stage::TessControl, Stage::TessEval]
                    .into_iter()
                    .find_map(|stage| {
                        find(shaders, stage)?
                            .mode(ExecutionMode::OutputVertices)?
                            .first()
                    });
                let patch_size = outputs.copied().unwrap_or(3);
                Self::Draw {
                    vertices: vertices(first).max(patch_size),
                    instances: if first.uses(BuiltIn::InstanceIndex) {
                        2
                    } else {
                        1
                    },
                    topologies: topologies(shaders),
                    patch_size,
                }
            }
        }
    }
}

/// More than one workgroup, along each axis that the shader seems to use.
fn workgroups(shader: &Shader) -> [u32; 3] {
    // Workgroups that cannot tell each other apart would only race.
    if !shader.uses(BuiltIn::WorkgroupId) && !shader.uses(BuiltIn::GlobalInvocationId) {
        return [1; 3];
    }
    let has_images = shader
        .variables(StorageClass::UniformConstant)
        .next()
        .is_some();
    match shader.mode(ExecutionMode::LocalSize) {
        Some([1, 1, 1]) if has_images => [16, 16, 1],
        Some([1, 1, 1]) => [32, 1, 1],
        Some(&[_, y, z]) => [2, y.min(2), z.min(2)],
        _ => [2, 2, 1],
    }
}

/// A shader that looks its vertices up in a table must not be taken past the end of it.
fn vertices(shader: &Shader) -> u32 {
    if !shader.uses(BuiltIn::VertexIndex) {
        return MAX_VERTICES;
    }
    let has_attributes = shader.variables(StorageClass::Input).any(|input| {
        shader
            .decls
            .decoration(input.id, Decoration::Location)
            .is_some()
    });
    shader
        .usage
        .shortest_indexed
        .unwrap_or(if has_attributes {
            MAX_VERTICES
        } else {
            QUAD_VERTICES
        })
        .min(MAX_VERTICES)
}

fn topologies(shaders: &[Shader]) -> Vec<Topology> {
    if find(shaders, Stage::TessControl).is_some() {
        return vec![Topology::PATCH_LIST];
    }
    if let Some(geometry) = find(shaders, Stage::Geometry) {
        let inputs = [
            (ExecutionMode::InputPoints, Topology::POINT_LIST),
            (ExecutionMode::InputLines, Topology::LINE_LIST),
            (
                ExecutionMode::InputLinesAdjacency,
                Topology::LINE_LIST_WITH_ADJACENCY,
            ),
            (
                ExecutionMode::InputTrianglesAdjacency,
                Topology::TRIANGLE_LIST_WITH_ADJACENCY,
            ),
        ];
        let input = inputs
            .into_iter()
            .find(|&(mode, _)| geometry.mode(mode).is_some());
        return vec![input.map_or(Topology::TRIANGLE_LIST, |(_, topology)| topology)];
    }
    let point_coord = shaders
        .iter()
        .any(|shader| shader.uses(BuiltIn::PointCoord));
    match (shaders[0].uses(BuiltIn::PointSize), point_coord) {
        (true, true) => vec![Topology::POINT_LIST],
        (true, false) => vec![Topology::TRIANGLE_LIST, Topology::POINT_LIST],
        (false, _) => vec![Topology::TRIANGLE_LIST],
    }
}
