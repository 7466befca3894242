//! The buffers and images that a pipeline runs on.

use super::fields::{Field, Flattened, Pointee, Role};
use super::formats::Format;
use crate::number::Number;
use crate::spv::shader::Shader;
use crate::spv::types::Type;
use ash::vk;
use std::collections::{BTreeMap, HashMap};

/// The width and height of every attachment.
pub(crate) const TARGET_SIZE: u32 = 64;

pub(crate) type ResourceId = usize;

pub(crate) struct Resource {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    pub(crate) size: u32,
    /// In address order. A texel is `lanes()` fields in a row.
    pub(crate) fields: Vec<Field>,
    /// Whether a shader can write it.
    pub(crate) observed: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Buffer,
    TexelBuffer(Format),
    Image(ImageShape),
}

#[derive(Clone, Copy)]
pub(crate) struct ImageShape {
    pub(crate) format: Format,
    pub(crate) view: vk::ImageViewType,
    pub(crate) extent: [u32; 3],
    pub(crate) layers: u32,
    pub(crate) levels: u32,
    pub(crate) multisampled: bool,
    pub(crate) usage: vk::ImageUsageFlags,
}

impl ImageShape {
    pub(crate) fn attachment(format: Format, layers: u32, usage: vk::ImageUsageFlags) -> Self {
        let view = if layers > 1 {
            vk::ImageViewType::TYPE_2D_ARRAY
        } else {
            vk::ImageViewType::TYPE_2D
        };
        Self {
            format,
            view,
            extent: [TARGET_SIZE, TARGET_SIZE, 1],
            layers,
            levels: 1,
            multisampled: false,
            usage,
        }
    }

    pub(crate) fn level_extent(&self, level: u32) -> [u32; 3] {
        self.extent.map(|size| (size >> level).max(1))
    }

    pub(crate) fn level_texels(&self, level: u32) -> u32 {
        self.level_extent(level).iter().product::<u32>() * self.layers
    }
}

impl Resource {
    /// How many fields make up one pixel or buffer element.
    pub(crate) fn lanes(&self) -> usize {
        match self.shape {
            Shape::Buffer => 1,
            Shape::TexelBuffer(format) | Shape::Image(ImageShape { format, .. }) => {
                format.lanes as usize
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Resources {
    pub(crate) all: Vec<Resource>,
    /// The buffer behind the device addresses of each stage's pointee types.
    pointees: HashMap<(vk::ShaderStageFlags, Pointee), ResourceId>,
}

impl Resources {
    pub(crate) fn add(
        &mut self,
        name: &str,
        shape: Shape,
        fields: Vec<Field>,
        observed: bool,
    ) -> ResourceId {
        let size = fields.last().map_or(4, Field::end).next_multiple_of(4);
        self.all.push(Resource {
            name: name.into(),
            shape,
            size,
            fields,
            observed,
        });
        self.all.len() - 1
    }

    /// A buffer that each stage may see through a type of its own. Where they disagree, the first wins.
    pub(crate) fn block(
        &mut self,
        name: &str,
        views: &[(&Shader, &Type)],
        observed: bool,
    ) -> ResourceId {
        let mut merged = BTreeMap::new();
        for &(shader, ty) in views.iter().rev() {
            let Flattened { fields, addresses } = Flattened::new(ty);
            merged.extend(fields.into_iter().map(|field| (field.offset, field)));
            for (offset, pointee) in addresses {
                let role = Role::Address(self.pointee(shader, pointee));
                merged.insert(
                    offset,
                    Field {
                        offset,
                        number: Number::Uint(8),
                        role,
                    },
                );
            }
        }
        self.add(
            name,
            Shape::Buffer,
            merged.into_values().collect(),
            observed,
        )
    }

    fn pointee(&mut self, shader: &Shader, (ty, stride): Pointee) -> ResourceId {
        let key = (shader.stage.flag(), (ty, stride));
        if let Some(&id) = self.pointees.get(&key) {
            return id;
        }
        // The id is taken before the content is known, because a type may point to itself.
        let name = format!("buffer behind address {}", self.pointees.len());
        let id = self.add(&name, Shape::Buffer, Vec::new(), true);
        self.pointees.insert(key, id);
        let element = shader.decls.ty(ty);
        let array = stride.map(|stride| Type::Array {
            element: element.clone(),
            length: None,
            stride,
        });
        // `block` adds the content as the last resource, and `swap_remove` moves that into `id`.
        self.block(&name, &[(shader, array.as_ref().unwrap_or(&element))], true);
        self.all.swap_remove(id);
        id
    }

    pub(crate) fn texels(
        &mut self,
        name: &str,
        shape: Shape,
        format: Format,
        count: u32,
        role: Role,
        observed: bool,
    ) -> ResourceId {
        let number = format.number;
        let fields = (0..count * format.lanes).map(|index| Field {
            offset: index * number.size(),
            number,
            role,
        });
        self.add(name, shape, fields.collect(), observed)
    }

    pub(crate) fn image(&mut self, name: &str, image: ImageShape) -> ResourceId {
        let target =
            vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
        let role = if image.usage.intersects(target) {
            Role::Background
        } else {
            Role::Texel
        };
        let observed = image
            .usage
            .intersects(target | vk::ImageUsageFlags::STORAGE)
            && !image.multisampled;
        let count = (0..image.levels)
            .map(|level| image.level_texels(level))
            .sum();
        self.texels(
            name,
            Shape::Image(image),
            image.format,
            count,
            role,
            observed,
        )
    }

    pub(crate) fn depth(&mut self, layers: u32) -> ResourceId {
        self.image(
            "depth",
            ImageShape::attachment(
                Format::DEPTH,
                layers,
                vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
            ),
        )
    }
}
