//! Descriptor bindings, merged across stages.

use super::fields::Role;
use super::formats::Format;
use super::resource::{ImageShape, ResourceId, Resources, Shape};
use crate::spv::decls::Variable;
use crate::spv::shader::Shader;
use crate::spv::types::{Image, Type};
use anyhow::{Result, bail};
use ash::vk::{self, DescriptorType as Kind};
use spirv::{Decoration, Dim, StorageClass};
use std::collections::BTreeMap;

/// The length of an unsized descriptor array, and the most resources behind any array.
const ARRAY_LENGTH: u32 = 8;
const TEXEL_BUFFER_LENGTH: u32 = 1024;

pub(crate) struct Binding {
    pub(crate) set: u32,
    pub(crate) binding: u32,
    pub(crate) kind: Kind,
    pub(crate) count: u32,
    /// The array's elements cycle through these. Empty for samplers and acceleration structures.
    pub(crate) resources: Vec<ResourceId>,
    /// Whether its sampler compares depth.
    pub(crate) compares: bool,
    pub(crate) input_attachment: Option<u32>,
}

/// One variable's view of a binding.
struct View<'a> {
    shader: &'a Shader,
    id: u32,
    ty: &'a Type,
    count: u32,
    kind: Kind,
}

impl<'a> View<'a> {
    fn new(shader: &'a Shader, variable: &'a Variable) -> Result<Self> {
        let mut ty = &*variable.ty;
        let mut count = 1;
        while let Type::Array {
            element, length, ..
        } = ty
        {
            ty = element;
            count *= length.unwrap_or(ARRAY_LENGTH);
        }
        let kind = match ty {
            Type::Struct(_)
                if variable.class == StorageClass::Uniform && !variable.buffer_block =>
            {
                Kind::UNIFORM_BUFFER
            }
            Type::Struct(_) => Kind::STORAGE_BUFFER,
            Type::Sampler => Kind::SAMPLER,
            Type::AccelerationStructure => Kind::ACCELERATION_STRUCTURE_KHR,
            Type::Image(Image {
                dim: Dim::DimSubpassData,
                ..
            }) => Kind::INPUT_ATTACHMENT,
            Type::Image(Image {
                dim: Dim::DimBuffer,
                storage: true,
                ..
            }) => Kind::STORAGE_TEXEL_BUFFER,
            Type::Image(Image {
                dim: Dim::DimBuffer,
                ..
            })
            | Type::SampledImage(Image {
                dim: Dim::DimBuffer,
                ..
            }) => Kind::UNIFORM_TEXEL_BUFFER,
            Type::Image(Image { storage: true, .. }) => Kind::STORAGE_IMAGE,
            Type::Image(_) => Kind::SAMPLED_IMAGE,
            Type::SampledImage(_) => Kind::COMBINED_IMAGE_SAMPLER,
            _ => bail!("a descriptor of unknown type"),
        };
        Ok(Self {
            shader,
            id: variable.id,
            ty,
            count,
            kind,
        })
    }

    fn accessed(&self) -> bool {
        self.shader.usage.accessed.contains(&self.id)
    }

    fn image(&self) -> Option<Image> {
        match *self.ty {
            Type::Image(image) | Type::SampledImage(image) => Some(image),
            _ => None,
        }
    }
}

pub(crate) fn reflect(
    shaders: &[Shader],
    layers: u32,
    resources: &mut Resources,
) -> Result<Vec<Binding>> {
    let mut slots: BTreeMap<(u32, u32), Vec<View>> = BTreeMap::new();
    for shader in shaders {
        for variable in &shader.decls.variables {
            let get = |decoration| shader.decls.decoration(variable.id, decoration);
            if let Some(binding) = get(Decoration::Binding) {
                let set = get(Decoration::DescriptorSet).unwrap_or(0);
                slots
                    .entry((set, binding))
                    .or_default()
                    .push(View::new(shader, variable)?);
            }
        }
    }
    slots
        .into_iter()
        .map(|(slot, views)| merge(slot, views, layers, resources))
        .collect()
}

/// The one binding that suits every variable declared at it, with new resources behind it.
fn merge(
    (set, binding): (u32, u32),
    mut views: Vec<View>,
    layers: u32,
    resources: &mut Resources,
) -> Result<Binding> {
    // A declaration that no code uses gives way to one that is used.
    views.sort_by_key(|view| !view.accessed());
    let samples = |kind| {
        [
            Kind::SAMPLER,
            Kind::SAMPLED_IMAGE,
            Kind::COMBINED_IMAGE_SAMPLER,
        ]
        .contains(&kind)
    };
    let mut kind = views[0].kind;
    let fits = |view: &View| view.kind == kind || (samples(view.kind) && samples(kind));
    if views.iter().any(|view| view.accessed() && !fits(view)) {
        bail!("set {set} binding {binding} is used as two kinds of descriptor");
    }
    views.retain(fits);
    if views.iter().any(|view| view.kind != kind) {
        kind = Kind::COMBINED_IMAGE_SAMPLER;
    }
    let count = views.iter().map(|view| view.count).max().unwrap_or(1);
    let compares = views
        .iter()
        .any(|view| view.shader.usage.compared.contains(&view.id));
    let image = views.iter().find_map(View::image);
    let blocks: Vec<_> = views.iter().map(|view| (view.shader, view.ty)).collect();

    let mut ids = Vec::new();
    for element in 0..count.min(ARRAY_LENGTH) {
        let suffix = if count > 1 {
            format!(" element {element}")
        } else {
            String::new()
        };
        let name = format!("set {set} binding {binding}{suffix}");
        ids.push(match (kind, image) {
            (Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER, _) => {
                resources.block(&name, &blocks, kind == Kind::STORAGE_BUFFER)
            }
            (_, Some(image)) if image.dim == Dim::DimBuffer => {
                let format = Format::declared(image.format, image.number)?;
                resources.texels(
                    &name,
                    Shape::TexelBuffer(format),
                    format,
                    TEXEL_BUFFER_LENGTH,
                    Role::Texel,
                    image.storage,
                )
            }
            (_, Some(image)) => resources.image(&name, image_shape(image, compares, layers)?),
            (_, None) => break,
        });
    }
    let index = views[0]
        .shader
        .decls
        .decoration(views[0].id, Decoration::InputAttachmentIndex);
    let input_attachment = (kind == Kind::INPUT_ATTACHMENT).then(|| index.unwrap_or(0));
    Ok(Binding {
        set,
        binding,
        kind,
        count,
        resources: ids,
        compares,
        input_attachment,
    })
}

fn image_shape(image: Image, compared: bool, target_layers: u32) -> Result<ImageShape> {
    use vk::ImageViewType as View;
    let format = match (compared, image.storage) {
        (true, _) => Format::DEPTH,
        (false, true) => Format::declared(image.format, image.number)?,
        (false, false) => Format::wide(image.number),
    };
    // A texture is not square, so that its width cannot pass for its height.
    let size = if image.storage { 32 } else { 16 };
    let height = if image.storage { size } else { size / 2 };
    let (view, extent, layers) = match (image.dim, image.arrayed) {
        (Dim::DimSubpassData, _) if image.multisampled => bail!("a multisampled input attachment"),
        (Dim::DimSubpassData, _) => {
            return Ok(ImageShape::attachment(
                format,
                target_layers,
                vk::ImageUsageFlags::INPUT_ATTACHMENT,
            ));
        }
        (Dim::Dim1D, false) => (View::TYPE_1D, [size, 1, 1], 1),
        (Dim::Dim1D, true) => (View::TYPE_1D_ARRAY, [size, 1, 1], 4),
        // The size of the reference executor's images.
        (Dim::Dim2D, false) if image.storage => (View::TYPE_2D, [64, 48, 1], 1),
        (Dim::Dim2D, false) => (View::TYPE_2D, [size, height, 1], 1),
        (Dim::Dim2D, true) => (View::TYPE_2D_ARRAY, [size, height, 1], 4),
        (Dim::Dim3D, _) => (View::TYPE_3D, [size / 2; 3], 1),
        (Dim::DimCube, false) => (View::CUBE, [size / 2, size / 2, 1], 6),
        (Dim::DimCube, true) => (View::CUBE_ARRAY, [size / 2, size / 2, 1], 12),
        (dim, _) => bail!("an image of dimension {dim:?}"),
    };
    Ok(ImageShape {
        format,
        view,
        extent,
        layers,
        levels: if image.storage || image.multisampled {
            1
        } else {
            3
        },
        multisampled: image.multisampled,
        usage: if image.storage {
            vk::ImageUsageFlags::STORAGE
        } else {
            vk::ImageUsageFlags::SAMPLED
        },
    })
}
