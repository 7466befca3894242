//! The constant file: the read-only registers that the driver fills for each stage.

use serde::{Deserialize, Serialize};

use super::Handle;
use crate::hardware::{UPLOAD_VEC4S, VEC4_DWORDS};

/// Some vec4s of the constant file. A section that the code does not read is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Section {
    /// The number of the first vec4.
    pub first: u32,
    /// How many vec4s it has.
    pub vec4s: u32,
}

impl Section {
    pub(crate) fn first_dword(self) -> u32 {
        VEC4_DWORDS * self.first
    }

    /// How far into the section a dword of the file is, if it is inside.
    pub fn offset_of(self, dword: u32) -> Option<u32> {
        let offset = dword.checked_sub(self.first_dword())?;
        (offset < VEC4_DWORDS * self.vec4s).then_some(offset)
    }
}

/// A part of a uniform buffer that the driver copies into the constant file. Whatever lies past the
/// buffer's end, or in a buffer that is null or was never written, must be copied as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UboRange {
    /// The buffer.
    pub buffer: Handle,
    /// The first byte to copy.
    pub offset: u32,
    /// Where the copy lies in the file.
    pub section: Section,
}

/// An inline uniform block, which the driver copies from its set's memory into the constant file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InlineBlock {
    /// The slot of its set.
    pub slot: u32,
    /// Its byte offset in the set's memory.
    pub offset: u32,
    /// Its size.
    pub bytes: u32,
    /// Where the copy lies in the file. It ends where the code stops reading.
    pub section: Section,
}

/// A binding of storage images whose dimensions the code reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

impl ImageBinding {
    /// The index after its last image.
    pub(crate) fn end_index(&self) -> u32 {
        self.first_index + self.count
    }
}

/// What the driver puts in one stage's constant file. The numbers in the descriptions of the
/// parameters are dwords from the start of their section.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ConstantFile {
    /// The push constants, from their first byte. A shared copy is at vec4 504.
    pub push_constants: Section,
    /// For a vertex shader: draw id 0, base vertex 1, base instance 2. For a compute shader: group
    /// count 0 to 2, base group 4 to 6. For a fragment shader: whether it runs for each sample 0.
    pub driver_parameters: Section,
    /// Inline uniform blocks.
    pub inline_blocks: Vec<InlineBlock>,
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
    /// The vec4 at which the immediates must end, so that the pipeline's stages fit together.
    pub limit: u32,
}

impl ConstantFile {
    /// Sections are laid out from vec4 0 on, and the immediates follow the last.
    pub(crate) fn vec4s_reserved(&self) -> u32 {
        self.immediates
    }

    /// The vec4s that the stage takes of the pipeline's, before any immediates.
    pub(crate) fn length(&self) -> u32 {
        self.immediates.next_multiple_of(UPLOAD_VEC4S)
    }

    /// [`Self::reserve`] for a section that is uploaded by itself, or from memory. It starts at a
    /// whole unit of upload.
    pub(crate) fn reserve_aligned(&mut self, dwords: u32) -> Section {
        if dwords != 0 {
            self.immediates = self.length();
        }
        self.reserve(dwords)
    }

    /// Adds a section of whole vec4s that holds `dwords`.
    pub(crate) fn reserve(&mut self, dwords: u32) -> Section {
        let section = Section {
            first: self.immediates,
            vec4s: dwords.div_ceil(VEC4_DWORDS),
        };
        self.immediates = self.immediates.saturating_add(section.vec4s);
        section
    }
}
