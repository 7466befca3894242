//! Images and the operands of their operations, as plain numbers.
//!
//! A float that is undefined is a NaN here, and makes the result undefined.

use ir_core::{Dim, ImageTraits, ImageType};

use crate::{Binding, Word};

/// The faces of a cube.
const CUBE_FACES: u32 = 6;

/// The image that a descriptor holds. In a comparison, its size and counts depend on the descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// The descriptor.
    pub binding: Binding,
    /// The type that the shader declares.
    pub ty: ImageType,
    /// The texels of its first level along each axis; 1 along an axis that it lacks.
    pub extent: [u32; 3],
    /// Its array layers, or 1. A whole cube counts as one.
    pub layers: u32,
    /// Its mip levels.
    pub levels: u32,
    /// The samples of each texel.
    pub samples: u32,
    /// Whether a sparse access finds its texels resident.
    pub is_resident: bool,
    /// Whether the descriptor is null. All the numbers above are then 0.
    pub is_null: bool,
}

impl Image {
    /// Whether it has array layers.
    pub fn is_arrayed(&self) -> bool {
        self.ty.traits.contains(ImageTraits::ARRAYED)
    }

    /// How many integer coordinates pick a texel of a layer, or of a cube's face.
    pub fn axes(&self) -> usize {
        match self.ty.dim {
            Dim::D1 | Dim::Buffer => 1,
            Dim::D3 => 3,
            _ => 2,
        }
    }

    /// Its layers, with each face of a cube as one.
    pub fn slices(&self) -> u32 {
        match self.ty.dim {
            Dim::Cube => CUBE_FACES * self.layers,
            _ => self.layers,
        }
    }

    /// What `image_size` gives: the size of a mip level along each axis, and then the layers. It is
    /// undefined for a level that the image lacks.
    pub fn size(&self, level: u32) -> [Word; 4] {
        if self.is_null {
            return [Word::ZERO; 4];
        }
        if level >= self.levels {
            return [Word::UNDEFINED; 4];
        }
        std::array::from_fn(|axis| match axis < self.axes() {
            true => self.texels(level, axis).into(),
            false => self.layers.into(),
        })
    }

    /// The size of a mip level along one axis.
    pub(crate) fn texels(&self, level: u32, axis: usize) -> u32 {
        self.extent[axis].unbounded_shr(level).max(1)
    }

    /// How many float coordinates a sample takes, without the layer.
    pub(crate) fn sampled_axes(&self) -> usize {
        match self.ty.dim {
            Dim::Cube => 3,
            _ => self.axes(),
        }
    }
}

/// Where a texture is sampled or gathered. What the image's type has no use for is ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lookup {
    /// The sampler's descriptor. A combined image and sampler has the same one for both.
    pub sampler: Binding,
    /// From 0 to 1 across the image, after any projection. For a cube, a direction of any length.
    pub coords: [f64; 3],
    /// The layer or the cube, which need not be rounded or clamped.
    pub layer: f64,
    /// The texels to move by.
    pub offset: [i32; 3],
    /// The depth to compare with.
    pub dref: Option<f64>,
    /// What is added to the level of detail.
    pub bias: f64,
    /// The lowest level of detail to use.
    pub min_lod: f64,
}

/// How a sample's level of detail is found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lod {
    /// It is given.
    Explicit(f64),
    /// From how [`Lookup::coords`] change in one pixel along x, and along y.
    Gradients([[f64; 3]; 2]),
    /// From the [`Lookup::coords`] of each lane of the quad. The lengths of a cube's directions do
    /// not matter.
    Implicit([[f64; 3]; 4]),
}

/// One texel. What the image's type has no use for is ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Texel {
    /// Its coordinate along each of the image's [axes](Image::axes), with any offset added.
    pub coords: [i32; 3],
    /// Its layer. For a cube, the face plus six times the cube. An input attachment always has one.
    pub layer: i32,
    /// Its mip level.
    pub level: i32,
    /// Which of its samples.
    pub sample: i32,
}
