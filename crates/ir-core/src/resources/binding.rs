//! One binding of a resource layout.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::intrinsics::BufferKind;
use crate::{Dim, ImageTraits, LayoutError, Stages, TypeKind};

crate::symbols! {
    /// What a descriptor holds: `VkDescriptorType`, less whether a buffer's offset is dynamic.
    pub enum DescriptorType {
        /// A sampler.
        Sampler = "sampler",
        /// An image with a sampler.
        CombinedImageSampler = "combined_image_sampler",
        /// An image that is sampled or fetched from.
        SampledImage = "sampled_image",
        /// An image that is loaded from and stored to.
        StorageImage = "storage_image",
        /// A texel buffer that is fetched from.
        UniformTexelBuffer = "uniform_texel_buffer",
        /// A texel buffer that is loaded from and stored to.
        StorageTexelBuffer = "storage_texel_buffer",
        /// A uniform buffer.
        UniformBuffer = "uniform_buffer",
        /// A storage buffer.
        StorageBuffer = "storage_buffer",
        /// An input attachment.
        InputAttachment = "input_attachment",
        /// A uniform buffer's contents, in the set's own memory.
        InlineUniformBlock = "inline_uniform_block",
        /// An acceleration structure.
        AccelerationStructure = "acceleration_structure",
        /// Any of the others but an inline block, as the application chooses when it writes the set.
        Mutable = "mutable",
    }
}

impl DescriptorType {
    /// Whether a shader that needs a descriptor of type `needed` can use this one.
    pub fn serves(self, needed: Self) -> bool {
        match self {
            Self::Mutable => true,
            Self::CombinedImageSampler => {
                matches!(needed, Self::Sampler | Self::SampledImage) || needed == self
            }
            Self::InlineUniformBlock => needed == Self::UniformBuffer || needed == self,
            _ => needed == self,
        }
    }

    /// The least type that serves for both.
    pub(super) fn join(self, other: Self) -> Self {
        [self, other, Self::CombinedImageSampler]
            .into_iter()
            .find(|joined| joined.serves(self) && joined.serves(other))
            .unwrap_or(Self::Mutable)
    }

    /// What an image or a sampler of this type is bound as.
    pub fn of_handle(kind: TypeKind) -> Option<Self> {
        let (TypeKind::Image(image) | TypeKind::SampledImage(image)) = kind else {
            return (kind == TypeKind::Sampler).then_some(Self::Sampler);
        };
        let is_storage = image.traits.contains(ImageTraits::STORAGE);
        Some(match image.dim {
            Dim::Subpass => Self::InputAttachment,
            Dim::Buffer if is_storage => Self::StorageTexelBuffer,
            Dim::Buffer => Self::UniformTexelBuffer,
            _ if is_storage => Self::StorageImage,
            _ if kind == TypeKind::Image(image) => Self::SampledImage,
            _ => Self::CombinedImageSampler,
        })
    }
}

impl From<BufferKind> for DescriptorType {
    fn from(kind: BufferKind) -> Self {
        match kind {
            BufferKind::Uniform => Self::UniformBuffer,
            BufferKind::Storage => Self::StorageBuffer,
        }
    }
}

impl Serialize for DescriptorType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// It is read in any letter case, and as Vulkan spells it too.
impl<'de> Deserialize<'de> for DescriptorType {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?.to_ascii_lowercase();
        let name = name.trim().trim_start_matches("vk_descriptor_type_");
        if let Some(plain) = name.strip_suffix("_dynamic") {
            let advice =
                format!("write `{name}` as the type `{plain}`, with `dynamic` set to true");
            return Err(D::Error::custom(advice));
        }
        name.parse().map_err(D::Error::custom)
    }
}

/// One binding: `VkDescriptorSetLayoutBinding`, with its set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResourceBinding {
    /// The descriptor set.
    #[serde(default)]
    pub set: u32,
    /// The binding's number in it.
    pub binding: u32,
    /// What each descriptor holds.
    #[serde(rename = "type")]
    pub ty: DescriptorType,
    /// How many descriptors it has. For an inline block, how many bytes.
    #[serde(default = "one")]
    pub count: u32,
    /// The stages that may read it.
    #[serde(default = "Stages::all")]
    pub stages: Stages,
    /// Whether a buffer's offset is given when the set is bound.
    #[serde(default)]
    pub dynamic: bool,
    /// Whether its samplers are fixed by the layout, and never written by the application.
    #[serde(default)]
    pub immutable_samplers: bool,
}

fn one() -> u32 {
    1
}

impl ResourceBinding {
    /// The count that a derived layout gives an array whose length the shader leaves open.
    pub const OPEN_COUNT: u32 = 1 << 16;

    /// One descriptor that every stage may read.
    pub const fn new(set: u32, binding: u32, ty: DescriptorType) -> Self {
        Self {
            set,
            binding,
            ty,
            count: 1,
            stages: Stages::all(),
            dynamic: false,
            immutable_samplers: false,
        }
    }

    /// Its set and binding.
    pub fn number(&self) -> (u32, u32) {
        (self.set, self.binding)
    }

    /// How many elements a shader can choose among.
    pub fn elements(&self) -> u32 {
        match self.ty {
            DescriptorType::InlineUniformBlock => 1,
            _ => self.count,
        }
    }

    pub(super) fn check(&self) -> Result<(), LayoutError> {
        use DescriptorType::*;
        let ty = self.ty;
        let fault = if self.dynamic && !matches!(ty, UniformBuffer | StorageBuffer) {
            format!("is a dynamic `{ty}`; only uniform and storage buffers can be dynamic")
        } else if self.immutable_samplers && !matches!(ty, Sampler | CombinedImageSampler) {
            format!("has immutable samplers, but a `{ty}` has no sampler")
        } else if ty == InlineUniformBlock && !self.count.is_multiple_of(4) {
            "is an inline block, so its `count` is its size in bytes, and a multiple of 4"
                .to_owned()
        } else {
            return Ok(());
        };
        Err(LayoutError::at(self.number(), fault))
    }
}
