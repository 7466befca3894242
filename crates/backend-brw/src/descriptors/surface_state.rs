//! The fields of `RENDER_SURFACE_STATE` that code reads, from Mesa's `gen125.xml`.

/// Some bits of one dword of a surface state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bits {
    pub(crate) dword: u32,
    pub(crate) first: u32,
    pub(crate) count: u32,
}

const fn bits(dword: u32, first: u32, last: u32) -> Bits {
    Bits {
        dword,
        first,
        count: last - first + 1,
    }
}

pub(crate) const TILE_MODE: Bits = bits(0, 12, 13);
/// The rows of a layer, divided by 4.
pub(crate) const QPITCH: Bits = bits(1, 0, 14);
/// The bytes of a row, less 1.
pub(crate) const PITCH: Bits = bits(3, 0, 17);
/// The slices of the view, less 1.
pub(crate) const VIEW_EXTENT: Bits = bits(4, 7, 17);
pub(crate) const MIN_ARRAY_ELEMENT: Bits = bits(4, 18, 28);
/// The first of two dwords.
pub(crate) const ADDRESS_DWORD: u32 = 8;
/// A buffer has no auxiliary surface, so ANV keeps its size in the upper half of that address
/// (`isl_surface_state.c`).
pub(crate) const BUFFER_SIZE_DWORD: u32 = 11;
