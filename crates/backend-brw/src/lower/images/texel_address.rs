//! The address of a 64-bit texel, since typed atomics have only 32 bits before generation 20.
//!
//! The driver keeps an image that allows such atomics linear or in Tile4 (Mesa's
//! `brw_nir_lower_texel_address.c`). Either way its layers lie one below the other, as one tall image.
//! A tile is 4 KiB, and holds 32 rows of 128 bytes. Within it, the bits of the byte's column `u` and
//! of the row `v` are mixed (`isl.c`):
//!
//! ```text
//! address bit   11  10  9   8   7   6   5   4   3   2   1   0
//! from          v4  v3  u6  v2  u5  u4  v1  v0  u3  u2  u1  u0
//! ```

use ir_backend::resources::ImageAccess;
use ir_builder::Builder;
use ir_core::intrinsics::DescriptorPart;
use ir_core::{Dim, Scalar, Type, Value};

use super::image_field;
use crate::descriptors::field;

const TEXEL_BYTES: u32 = 8;
const TILE_ROW_BYTES: u32 = 128;
const TILE_ROWS: u32 = 32;

/// The runs of a column's bits within a tile, each with how far up it moves.
const COLUMN_RUNS: [(u32, u32); 3] = [(0x0f, 0), (0x30, 2), (0x40, 3)];
/// The same for a row.
const ROW_RUNS: [(u32, u32); 3] = [(0x03, 4), (0x04, 6), (0x18, 7)];

/// The address of the texel that `access` reaches, which must be within the image.
pub(super) fn of(b: &mut Builder<'_>, access: &ImageAccess) -> Value {
    let x = b.bitcast(access.coords[0], Type::U32);
    let column = b.imul_imm(x, TEXEL_BYTES);
    let offset = match access.ty.dim {
        Dim::Buffer => column,
        _ => {
            let row = row_in_image(b, access);
            let pitch = image_field(b, access, field::ROW_PITCH);
            let earlier_rows = b.imul(row, pitch);
            let linear = b.iadd(earlier_rows, column);
            let tiled = tiled_offset(b, column, row, pitch);
            let tile_mode = image_field(b, access, field::TILE_MODE);
            let is_linear = b.ieq_imm(tile_mode, 0);
            b.select(is_linear, linear, tiled)
        }
    };
    let base = access
        .image
        .load(b, Type::U64, DescriptorPart::Image, field::ADDRESS);
    let offset = b.convert(offset, Scalar::U64);
    b.iadd(base, offset)
}

fn row_in_image(b: &mut Builder<'_>, access: &ImageAccess) -> Value {
    let mut layer = image_field(b, access, field::FIRST_LAYER);
    if let Some(in_view) = access.coords.get(2).copied().or(access.layer) {
        layer = b.iadd(layer, in_view);
    }
    let layer_rows = image_field(b, access, field::LAYER_ROWS);
    let first_row = b.imul(layer, layer_rows);
    match access.coords.get(1) {
        Some(&y) => b.iadd(first_row, y),
        None => first_row,
    }
}

fn tiled_offset(b: &mut Builder<'_>, column: Value, row: Value, pitch: Value) -> Value {
    // A row of tiles takes as many bytes as its rows would if the image were linear.
    let top_row = b.iand_imm(row, !(TILE_ROWS - 1));
    let tiles_above = b.imul(top_row, pitch);
    let left_column = b.iand_imm(column, !(TILE_ROW_BYTES - 1));
    let tiles_beside = b.imul_imm(left_column, TILE_ROWS);
    let mut offset = b.iadd(tiles_above, tiles_beside);
    for (coord, runs) in [(column, COLUMN_RUNS), (row, ROW_RUNS)] {
        for (mask, shift) in runs {
            let run = b.iand_imm(coord, mask);
            let moved = b.ishl_imm(run, shift);
            offset = b.ior(offset, moved);
        }
    }
    offset
}
