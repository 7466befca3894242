//! What each descriptor holds: the size of a buffer, the shape of an image, or nothing.
//!
//! In a comparison these differ from one descriptor to the next, so that code which asks the wrong
//! one is caught. With robustness, some seeds make them so small that accesses go out of bounds.

use hashbrown::HashMap;
use ir_core::intrinsics::BufferKind;
use ir_core::{Dim, ImageFormat, ImageTraits, ImageType};

use super::seed::Seed;
use crate::{Binding, Image, Options};

/// How many elements a run-time array has, at least.
const RUNTIME_ELEMENTS: u32 = 24;
/// The size of a buffer with a run-time array, under [`Options::long_arrays`].
const LONG_BUFFER_BYTES: u32 = 1 << 31;
/// The size of a buffer that no variable declares.
pub(crate) const UNDECLARED_BYTES: u32 = 1024;
/// A driver may round a buffer's size up before it checks an access. These are the largest
/// `robustUniformBufferAccessSizeAlignment` and its storage counterpart of any backend's GPU.
const UNIFORM_SIZE_ALIGN: u32 = 64;
const STORAGE_SIZE_ALIGN: u32 = 4;
/// The largest alignment that Vulkan may demand of a dynamic offset.
const DYNAMIC_OFFSET_ALIGN: u32 = 256;

/// The shape of every image outside a comparison.
const EXTENT: [u32; 3] = [64, 48, 16];
const LEVELS: u32 = 5;
const LAYERS: u32 = 4;
const SAMPLES: u32 = 4;

/// Of this many seeds in a row, one has small resources, and one has null descriptors.
const ROBUST_PERIOD: u64 = 3;

/// What the declarations of a buffer's binding say.
#[derive(Clone, Copy, Debug, Default)]
struct DeclaredBuffer {
    /// The bytes before any run-time array.
    fixed_bytes: u32,
    /// The stride of that array, or 0.
    stride: u32,
    is_uniform: bool,
    is_storage: bool,
}

pub(crate) struct Descriptors {
    seed: Seed,
    /// Whether sizes differ between descriptors.
    varies: bool,
    robust_uniform_buffers: bool,
    robust_storage_buffers: bool,
    robust_images: bool,
    long_arrays: bool,
    null_descriptors: bool,
    inline_blocks: Vec<Binding>,
    /// These two are keyed by a binding's first descriptor.
    buffers: HashMap<Binding, DeclaredBuffer>,
    images: HashMap<Binding, Vec<ImageType>>,
}

impl Descriptors {
    pub(crate) fn new(seed: Seed, options: &Options, varies: bool) -> Self {
        Self {
            seed,
            varies,
            robust_uniform_buffers: options.robust_uniform_buffers,
            robust_storage_buffers: options.robust_storage_buffers,
            robust_images: options.robust_images,
            long_arrays: options.long_arrays,
            null_descriptors: options.null_descriptors,
            inline_blocks: options.inline_blocks.clone(),
            buffers: HashMap::new(),
            images: HashMap::new(),
        }
    }

    /// Notes a buffer of `fixed_bytes`, and then a run-time array with this `stride` unless it is 0.
    pub(crate) fn declare_buffer(
        &mut self,
        binding: Binding,
        kind: BufferKind,
        fixed_bytes: u32,
        stride: u32,
    ) {
        let declared = self.buffers.entry(binding).or_default();
        declared.is_uniform |= kind == BufferKind::Uniform;
        declared.is_storage |= kind == BufferKind::Storage;
        declared.fixed_bytes = declared.fixed_bytes.max(fixed_bytes);
        if declared.stride == 0 {
            declared.stride = stride;
        }
    }

    pub(crate) fn declare_image(&mut self, binding: Binding, ty: ImageType) {
        let types = self.images.entry(binding).or_default();
        if !types.contains(&ty) {
            types.push(ty);
        }
    }

    /// The types that a binding is declared with.
    pub(crate) fn image_types(&self, binding: Binding) -> &[ImageType] {
        self.images.get(&binding.first()).map_or(&[], Vec::as_slice)
    }

    /// A sampler, an input attachment and an inline block are never null.
    pub(crate) fn is_null(&self, binding: Binding) -> bool {
        if !self.null_descriptors || self.seed.0 % ROBUST_PERIOD != 2 {
            return false;
        }
        let may_be_null = match self.image_types(binding) {
            [] => {
                self.buffers.contains_key(&binding.first())
                    && !self.inline_blocks.contains(&binding.first())
            }
            types => types.iter().all(|ty| ty.dim != Dim::Subpass),
        };
        may_be_null && self.seed.below(("null", binding), 3) == 0
    }

    /// Whether a resource that is robust is also made small.
    fn is_small(&self, binding: Binding) -> bool {
        self.seed.0 % ROBUST_PERIOD == 1 && self.seed.below(("small", binding), 3) != 0
    }

    /// A number below `bound` that depends on the descriptor, or 0 outside a comparison.
    fn variation(&self, what: &str, binding: Binding, bound: u32) -> u32 {
        match self.varies {
            true => self.seed.below((what, binding), bound),
            false => 0,
        }
    }

    /// Whether any buffer can be robust. It keeps the checks off the usual path.
    #[inline]
    pub(crate) fn has_robust_buffers(&self) -> bool {
        self.robust_uniform_buffers || self.robust_storage_buffers || self.null_descriptors
    }

    /// Whether a load past the end of this buffer gives 0.
    pub(crate) fn is_robust_buffer(&self, binding: Binding) -> bool {
        let Some(declared) = self.buffers.get(&binding.first()) else {
            return false;
        };
        let is_checked = (self.robust_uniform_buffers || !declared.is_uniform)
            && (self.robust_storage_buffers || !declared.is_storage);
        (is_checked && !self.inline_blocks.contains(&binding.first())) || self.is_null(binding)
    }

    /// What a driver may round this buffer's size up to a multiple of.
    pub(crate) fn size_align(&self, binding: Binding) -> u32 {
        match self.buffers.get(&binding.first()) {
            Some(declared) if declared.is_uniform => UNIFORM_SIZE_ALIGN,
            _ => STORAGE_SIZE_ALIGN,
        }
    }

    /// A buffer's size in bytes, which no driver would round.
    pub(crate) fn buffer_size(&self, binding: Binding) -> u32 {
        let Some(declared) = self.buffers.get(&binding.first()) else {
            return UNDECLARED_BYTES;
        };
        if self.is_null(binding) {
            return 0;
        }
        if self.long_arrays && declared.stride != 0 {
            return LONG_BUFFER_BYTES;
        }
        let with_elements = |count: u32| {
            let array_bytes = declared.stride.saturating_mul(count);
            declared.fixed_bytes.saturating_add(array_bytes)
        };
        let bytes = if !(self.is_small(binding) && self.is_robust_buffer(binding)) {
            with_elements(RUNTIME_ELEMENTS + 4 * self.variation("elements", binding, 4))
        } else if declared.stride != 0 {
            with_elements(1 + self.seed.below(("elements", binding), 3))
        } else {
            1 + self.seed.below(("bytes", binding), declared.fixed_bytes)
        };
        let align = self.size_align(binding);
        bytes.checked_next_multiple_of(align).unwrap_or(bytes)
    }

    pub(crate) fn dynamic_offset(&self, binding: Binding) -> u32 {
        DYNAMIC_OFFSET_ALIGN * (1 + self.seed.below(("dynamic", binding), 64))
    }

    /// Whether a texel outside `image` reads as 0.
    pub(crate) fn is_robust_image(&self, image: &Image) -> bool {
        (self.robust_images && image.ty.dim != Dim::Subpass) || image.is_null
    }

    /// The image at `binding`, as one of type `ty`.
    pub(crate) fn image(&self, binding: Binding, ty: ImageType) -> Image {
        let mut image = Image {
            binding,
            ty,
            extent: [0; 3],
            layers: 0,
            levels: 0,
            samples: 0,
            is_resident: true,
            is_null: self.is_null(binding),
        };
        if image.is_null {
            return image;
        }
        let varied = |what, bound| self.variation(what, binding, bound);
        let steps = [varied("width", 8), varied("height", 8), varied("depth", 8)];
        if self.is_small(binding) && self.is_robust_image(&image) {
            image.extent = steps.map(|step| 2 + step / 2);
            image.layers = 1 + varied("layers", 2);
            image.levels = 1 + varied("levels", 2);
        } else {
            image.extent = [0, 1, 2].map(|axis| EXTENT[axis] + 2 * steps[axis]);
            image.layers = LAYERS + varied("layers", 4);
            image.levels = LEVELS + varied("levels", 3);
        }
        image.samples = SAMPLES << varied("samples", 2);
        image.is_resident = varied("resident", 3) != 1;

        let axes = image.axes();
        image.extent[axes..].fill(1);
        if ty.dim == Dim::Cube {
            image.extent[1] = image.extent[0];
        }
        if !image.is_arrayed() {
            image.layers = 1;
        }
        if ty.traits.contains(ImageTraits::MULTISAMPLED) {
            image.levels = 1;
        } else {
            image.samples = 1;
        }
        image
    }

    /// How many components a storage image keeps. Declarations of one binding may differ in their
    /// formats, and lowered code cannot tell which it came from, so the widest counts.
    pub(crate) fn channels(&self, image: &Image) -> usize {
        let declared = self.image_types(image.binding).iter();
        let widest = declared.map(|ty| channels(ty.format)).max();
        widest.unwrap_or(channels(image.ty.format))
    }
}

/// How many components a format stores.
fn channels(format: ImageFormat) -> usize {
    use ImageFormat as F;
    match format {
        F::R32F | F::R16F | F::R16 | F::R8 | F::R16_SNORM | F::R8_SNORM => 1,
        F::R32I | F::R16I | F::R8I | F::R32UI | F::R16UI | F::R8UI | F::R64UI | F::R64I => 1,
        F::RG32F | F::RG16F | F::RG16 | F::RG8 | F::RG16_SNORM | F::RG8_SNORM => 2,
        F::RG32I | F::RG16I | F::RG8I | F::RG32UI | F::RG16UI | F::RG8UI => 2,
        F::R11F_G11F_B10F => 3,
        _ => 4,
    }
}
