//! Fits loads and stores to the sizes and alignments that a GPU has.
//!
//! The target says, through an [`AccessRule`], which access it would make at the start of some
//! bytes. [`fit_accesses`] asks again and again until the bytes are covered:
//!
//! ```text
//! %v: f32x3 = load_ssbo %b, 4, align=4    =>    %x: f32 = load_ssbo %b, 4, align=4
//!                                               %yz: f32x2 = load_ssbo %b, 8, align=8
//! ```
//!
//! Before that, [`narrow_accesses`] drops what is loaded and not used, and [`merge_accesses`] joins
//! neighbours.

mod bytes;
mod explicit;
mod merge;
mod narrow;
mod split;

use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::Align;
use ir_core::{Inst, Shader, Type};

use self::explicit::ExplicitAccess;
pub use self::merge::merge_accesses;
pub use self::narrow::narrow_accesses;
pub use self::split::{split_load, split_store};

ir_core::symbols! {
    /// The memory that an explicit access reaches.
    pub enum MemorySpace {
        /// A uniform buffer.
        Ubo = "ubo",
        /// A storage buffer.
        Ssbo = "ssbo",
        /// Memory that is reached by address.
        Global = "global",
        /// A workgroup's shared memory.
        Shared = "shared",
        /// An invocation's scratch memory.
        Scratch = "scratch",
        /// The task payload.
        TaskPayload = "task_payload",
        /// The push constants.
        PushConstant = "push_constant",
        /// The shader's own constant data.
        ConstantData = "constant_data",
    }
}

/// Bytes that are still to be loaded or stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AccessRequest {
    /// Where they are.
    pub space: MemorySpace,
    /// Whether they are stored.
    pub is_store: bool,
    /// How many there are.
    pub bytes: u32,
    /// The width of the scalars that the code wants.
    pub bits: u32,
    /// The largest power of two that is known to divide their address.
    pub align: u32,
    /// Whether their offset is a constant.
    pub is_offset_constant: bool,
}

/// One access that the hardware has.
///
/// A load may be longer than what was asked for. It may also need more alignment than there is, if
/// it is one dword: the dword around the bytes is then loaded, and shifted. A store can do neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessShape {
    /// The width of each component.
    pub bits: u32,
    /// How many components, at most four.
    pub components: u32,
    /// The alignment that it needs.
    pub align: u32,
}

impl AccessShape {
    /// The dword that holds the first byte.
    pub const DWORD: Self = Self::new(32, 1, 4);

    /// A shape from its parts.
    pub const fn new(bits: u32, components: u32, align: u32) -> Self {
        Self {
            bits,
            components,
            align,
        }
    }

    /// An access of `bytes`, in dwords if it has any, and otherwise as one scalar. `bytes` is 1, 2,
    /// or a multiple of 4 up to 16.
    pub const fn of_bytes(bytes: u32, align: u32) -> Self {
        if bytes < 4 {
            Self::new(8 * bytes, 1, align)
        } else {
            Self::new(32, bytes / 4, align)
        }
    }

    /// How many bytes it moves.
    pub const fn bytes(self) -> u32 {
        self.components * self.bits / 8
    }

    /// Its type: of the scalar of `wanted` where the width suits, which saves a bitcast.
    fn type_like(self, wanted: Type) -> Type {
        if self.bits == wanted.bits() {
            wanted.with_components(self.components)
        } else {
            Type::vector(bytes::unsigned(self.bits), self.components)
        }
    }
}

/// The access that a target makes at the start of a request. Asked about an access that it gave,
/// it must give the same one.
pub type AccessRule = fn(AccessRequest) -> AccessShape;

/// Splits each explicit load and store into those that `rule` gives. No store keeps a write mask.
#[tracing::instrument(level = "debug", skip_all)]
pub fn fit_accesses(shader: &mut Shader, rule: AccessRule) -> Progress {
    rewrite_each(shader, |b, inst| {
        let Some(access) = ExplicitAccess::of(b, inst) else {
            return Rewrite::Keep;
        };
        if access.fits(b, inst, rule) {
            return Rewrite::Keep;
        }
        let ExplicitAccess {
            space,
            offset,
            align,
            ..
        } = access;
        let Some((value, mask)) = access.stored else {
            let ty = b.ty(inst);
            let load = |b: &mut Builder<'_>, ty, offset, align| {
                ExplicitAccess::emit_like(b, inst, ty, None, offset, align)
            };
            return Rewrite::Value(split_load(b, space, ty, offset, align, rule, load));
        };
        let store = |b: &mut Builder<'_>, value, offset, align| {
            ExplicitAccess::emit_like(b, inst, Type::VOID, Some(value), offset, align);
        };
        split_store(b, space, (value, mask), offset, align, rule, store);
        Rewrite::Remove
    })
}

/// Whether `inst` is no explicit load or store, or is one that `rule` gives.
pub fn access_fits(shader: &Shader, inst: Inst, rule: AccessRule) -> bool {
    ExplicitAccess::of(shader, inst).is_none_or(|access| access.fits(shader, inst, rule))
}

/// An access that states no alignment has that of its scalar.
fn known_alignment(align: Align, ty: Type) -> u32 {
    align.get().unwrap_or(1).max(ty.bits() / 8)
}

/// The alignment of an offset, if it is a constant.
fn constant_alignment(offset: Option<u64>) -> u32 {
    /// The most that a buffer or any other memory is known to be aligned to.
    const BASE_ALIGN: u64 = 16;

    offset.map_or(1, |offset| 1 << (offset | BASE_ALIGN).trailing_zeros())
}
