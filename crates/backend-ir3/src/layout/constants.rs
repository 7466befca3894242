//! The constant file.

use serde::Serialize;

/// Some vec4s of the constant file. A section that the code does not read is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Section {
    /// The first.
    pub first: u32,
    /// How many.
    pub vec4s: u32,
}

impl Section {
    /// How far into the section a dword of the file is, if it is inside.
    pub fn offset_of(self, dword: u32) -> Option<u32> {
        dword
            .checked_sub(4 * self.first)
            .filter(|&past| past < 4 * self.vec4s)
    }
}

/// A part of a uniform buffer that the driver copies into the constant file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UboRange {
    /// The buffer's index.
    pub buffer: u32,
    /// The first byte to copy.
    pub offset: u32,
    /// Where to.
    pub section: Section,
}

/// A binding of storage images whose dimensions the code reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ImageBinding {
    /// The descriptor set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
    /// The index of its first image. The others follow.
    pub first_index: u32,
    /// How many images it has.
    pub count: u32,
}

/// What the driver puts in one stage's constant file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ConstantFile {
    /// The push constants, from their first byte. A shared copy is at vec4 504.
    pub push_constants: Section,
    /// For a vertex shader: draw id 0, base vertex 1, base instance 2. For a compute shader: group
    /// count 0 to 2, base group 4 to 6.
    pub driver_parameters: Section,
    /// Parts of uniform buffers.
    pub ubo_ranges: Vec<UboRange>,
    /// Three dwords for each index of `images`: bytes per pixel, y stride, z stride.
    pub image_dimensions: Section,
    /// The images that have dimensions.
    pub images: Vec<ImageBinding>,
    /// Primitive stride 0, vertex stride 1, patch stride 2, patch vertices 3, the address of the
    /// varyings 4 and 5, and that of the levels 6 and 7.
    pub primitive_parameters: Section,
    /// The primitive map of the stage before.
    pub primitive_map: Section,
    /// The first vec4 that is free for the driver's immediates.
    pub immediates: u32,
}

impl ConstantFile {
    /// Sets aside the next vec4s.
    pub(crate) fn reserve(&mut self, dwords: u32) -> Section {
        let section = Section {
            first: self.immediates,
            vec4s: dwords.div_ceil(4),
        };
        self.immediates = self.immediates.saturating_add(section.vec4s);
        section
    }
}
