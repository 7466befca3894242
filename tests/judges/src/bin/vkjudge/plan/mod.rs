//! The application's side of a pipeline, reflected from the original shaders alone.

pub(crate) mod bindings;
pub(crate) mod fields;
pub(crate) mod formats;
pub(crate) mod io;
pub(crate) mod launch;
pub(crate) mod resource;
pub(crate) mod specialisation;

use crate::spv::shader::{Shader, Stage};
use anyhow::{Result, bail};
use ash::vk;
use bindings::Binding;
use io::{Attribute, Colour};
use launch::Launch;
use resource::{ResourceId, Resources};
use specialisation::SpecConstant;
use spirv::{BuiltIn, StorageClass};

/// How many layers and viewports there are for a shader that selects one.
const SELECTABLE: u32 = 4;

pub(crate) struct Plan {
    pub(crate) resources: Resources,
    pub(crate) bindings: Vec<Binding>,
    pub(crate) push_constants: Option<ResourceId>,
    pub(crate) spec_constants: Vec<SpecConstant>,
    pub(crate) launch: Launch,
    /// `None` for a compute pipeline.
    pub(crate) graphics: Option<Graphics>,
    /// Integer inputs stay below this, so that they are safe as indices.
    pub(crate) integer_bound: u32,
}

pub(crate) struct Graphics {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) colours: Vec<Colour>,
    pub(crate) depth: ResourceId,
    pub(crate) layers: u32,
    pub(crate) multiview: bool,
    pub(crate) viewports: u32,
    /// Of the colour and depth targets. Only a pipeline with one can be run.
    pub(crate) samples: vk::SampleCountFlags,
}

impl Graphics {
    pub(crate) fn view_mask(&self) -> u32 {
        if self.multiview {
            (1 << self.layers) - 1
        } else {
            0
        }
    }
}

impl Plan {
    pub(crate) fn reflect(shaders: &[Shader]) -> Result<Self> {
        check_stages(shaders)?;
        let uses = |builtin| shaders.iter().any(|shader| shader.uses(builtin));
        let multiview = uses(BuiltIn::ViewIndex);
        let layers = match (multiview, uses(BuiltIn::Layer)) {
            (true, _) => 2,
            (false, true) => SELECTABLE,
            (false, false) => 1,
        };
        let mut resources = Resources::default();
        let bindings = bindings::reflect(shaders, layers, &mut resources)?;
        let views: Vec<_> = (shaders.iter())
            .flat_map(|shader| {
                shader
                    .variables(StorageClass::PushConstant)
                    .map(move |block| (shader, &*block.ty))
            })
            .collect();
        let push_constants =
            (!views.is_empty()).then(|| resources.block("push constants", &views, false));
        let graphics = match shaders[0].stage {
            Stage::Compute => None,
            _ => Some(Graphics {
                attributes: io::attributes(shaders, &mut resources)?,
                colours: io::colours(shaders, layers, &mut resources),
                depth: resources.depth(layers),
                layers,
                multiview,
                samples: vk::SampleCountFlags::TYPE_1,
                viewports: if uses(BuiltIn::ViewportIndex) {
                    SELECTABLE
                } else {
                    1
                },
            }),
        };
        let arrays = shaders
            .iter()
            .filter_map(|shader| shader.usage.shortest_indexed);
        let descriptor_arrays = bindings
            .iter()
            .map(|binding| binding.count)
            .filter(|&count| count > 1);
        Ok(Self {
            integer_bound: arrays
                .chain(descriptor_arrays)
                .min()
                .unwrap_or(u32::MAX)
                .max(2),
            launch: Launch::reflect(shaders),
            spec_constants: specialisation::reflect(shaders),
            resources,
            bindings,
            push_constants,
            graphics,
        })
    }
}

fn check_stages(shaders: &[Shader]) -> Result<()> {
    use Stage::{Compute, Fragment, Geometry, Mesh, Task, TessControl, TessEval, Vertex};
    let stages: Vec<Stage> = shaders.iter().map(|shader| shader.stage).collect();
    match stages.strip_suffix(&[Fragment]).unwrap_or(&stages) {
        [Compute]
        | [Vertex]
        | [Vertex, Geometry]
        | [Vertex, TessControl, TessEval]
        | [Vertex, TessControl, TessEval, Geometry]
        | [Mesh]
        | [Task, Mesh] => Ok(()),
        _ => bail!("{stages:?} is not a whole pipeline"),
    }
}
