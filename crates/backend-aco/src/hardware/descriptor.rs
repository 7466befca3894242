//! Descriptors: their sizes and places as in `radv_descriptor_set.c`, and their fields as in
//! `gfx10-rsrc.json`.

use ir_backend::resources::{DescriptorTable, Footprint};
use ir_builder::PassError;
use ir_core::{DescriptorType, ResourceBinding, ResourceLayout};

use super::{Bits, DESCRIPTOR_BYTES};

/// The `field` of a `load_descriptor`. Each is a `u32x4`, and lies 16 times its number into the
/// descriptor.
pub mod descriptor_field {
    /// The first four dwords of an image, or all of a texel buffer or of a sampler.
    pub const LOW: u32 = 0;
    /// The other four dwords of an image.
    pub const HIGH: u32 = 1;
    /// The first four dwords of a multisampled texture's fragment mask (FMASK). Its second dword
    /// is 0 if the texture has none.
    pub const MASK_LOW: u32 = 2;
    /// The other four dwords of that.
    pub const MASK_HIGH: u32 = 3;
}

/// `MAX_SETS`.
const MAX_SETS: u32 = 32;
const IMAGE_BYTES: u32 = 32;
/// An image and its fragment mask.
const TEXTURE_BYTES: u32 = 2 * IMAGE_BYTES;
/// A texture and a sampler, rounded up to whole images.
const COMBINED_BYTES: u32 = 3 * IMAGE_BYTES;

/// The bytes from the start of a descriptor of type `ty` to its sampler.
pub(crate) fn sampler_offset(ty: DescriptorType) -> u32 {
    match ty {
        DescriptorType::Sampler => 0,
        _ => COMBINED_BYTES - DESCRIPTOR_BYTES,
    }
}

fn footprint(binding: &ResourceBinding) -> Footprint {
    use DescriptorType::*;
    match binding.ty {
        // They are in a table of their own.
        _ if binding.dynamic => Footprint::new(0, 1),
        InlineUniformBlock => Footprint::new(1, DESCRIPTOR_BYTES),
        StorageImage => Footprint::new(IMAGE_BYTES, IMAGE_BYTES),
        SampledImage | InputAttachment => Footprint::new(TEXTURE_BYTES, IMAGE_BYTES),
        // The resource layout does not say which types a mutable descriptor can take.
        CombinedImageSampler | Mutable => Footprint::new(COMBINED_BYTES, IMAGE_BYTES),
        _ => Footprint::new(DESCRIPTOR_BYTES, DESCRIPTOR_BYTES),
    }
}

/// Lays out each set. Images lie together, which saves padding. The last binding may have a
/// variable count, so its group goes last.
pub(crate) fn place(resources: &ResourceLayout) -> Result<DescriptorTable, PassError> {
    let is_image = |binding: &ResourceBinding| footprint(binding).align == IMAGE_BYTES;
    DescriptorTable::pack(resources, MAX_SETS, |binding| {
        let all = resources.bindings();
        let last = &all[all.partition_point(|other| other.set <= binding.set) - 1];
        let goes_last = is_image(binding) == is_image(last);
        footprint(binding).with_rank(goes_last.into())
    })
}

/// A field of a descriptor.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub(crate) dword: u32,
    pub(crate) bits: Bits,
}

const fn field(dword: u32, first: u32, count: u32) -> Field {
    Field {
        dword,
        bits: Bits::new(first, count),
    }
}

/// `SQ_BUF_RSRC_WORD*`.
pub(crate) mod buffer {
    use super::{Field, field};

    pub(crate) const STRIDE: Field = field(1, 16, 14);
    /// The size: in bytes, or in elements if there is a stride.
    pub(crate) const RECORDS: Field = field(2, 0, 32);
}

/// `SQ_IMG_RSRC_WORD*`. A size is held as one less.
pub(crate) mod image {
    use super::{Field, field};

    /// It has the format, so it is 0 only in a null descriptor.
    pub(crate) const PRESENCE: Field = field(1, 0, 32);
    pub(crate) const WIDTH_LOW: Field = field(1, 30, 2);
    pub(crate) const WIDTH_HIGH: Field = field(2, 0, 12);
    pub(crate) const HEIGHT: Field = field(2, 14, 14);
    pub(crate) const BASE_LEVEL: Field = field(3, 12, 4);
    /// In a multisampled image, the logarithm of its samples.
    pub(crate) const LAST_LEVEL: Field = field(3, 16, 4);
    pub(crate) const TYPE: Field = field(3, 28, 4);
    /// The depth or the last layer; in an image of [`TYPE_2D`], the pitch.
    pub(crate) const DEPTH: Field = field(4, 0, 13);
    pub(crate) const BASE_LAYER: Field = field(4, 16, 13);
    /// `ARRAY_PITCH`. It is 1 in a view of some slices of a 3D image.
    pub(crate) const SLICED: Field = field(5, 0, 4);
    pub(crate) const WRITE_COMPRESS: Field = field(6, 20, 1);

    /// `SQ_RSRC_IMG_2D`.
    pub(crate) const TYPE_2D: u32 = 9;
}

/// In a sampler: coordinates are truncated, as nearest filtering needs.
pub(crate) const TRUNCATE_COORDS: Field = field(0, 27, 1);

/// The entries of the ring table (`radv_constants.h`), which are buffer descriptors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ring {
    /// The geometry ring, as the copy shader reads it.
    GeometryRead = 3,
    /// The same, as the geometry shader writes it: interleaved by lane.
    GeometryWrite = 4,
    /// The levels, for the tessellator.
    Factors = 5,
    /// From the control to the evaluation shader.
    Offchip = 6,
    /// The mesh dispatch that each task workgroup launches.
    TaskDraw = 7,
    TaskPayload = 8,
    /// The outputs of a mesh that do not fit in LDS.
    MeshScratch = 9,
}

/// Where the ring table has the sample positions: those for 1 sample, then for 2, 4 and 8.
pub(crate) const SAMPLE_POSITIONS_OFFSET: u32 = 11 * DESCRIPTOR_BYTES;
/// Each is two floats.
pub(crate) const SAMPLE_POSITION_BYTES: u32 = 8;
