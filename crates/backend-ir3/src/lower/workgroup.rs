//! Finds an invocation's subgroup and lane in a workgroup.
//!
//! No register holds the subgroup's number, so it is worked out from the local id and the order in
//! which the hardware deals invocations to lanes (`lower_subgroup_id` in `ir3_nir.c`). That is the
//! order of the local index, unless derivatives need each four lanes to be a square. Then the
//! hardware must go tile by tile:
//!
//! ```text
//! linear:  subgroup = index / lanes                      lane = index % lanes
//! tiled:   subgroup = tile × tile's size / lanes         lane = getfiberid
//! ```

use ir_backend::StageFacts;
use ir_backend::lowering::fit_system_value;
use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, ExecModeKind, Shader, Type, Value};

use super::small_product;
use crate::layout::{ComputeLayout, InvocationOrder};

pub(super) fn lower(shader: &mut Shader, facts: &StageFacts) -> ComputeLayout {
    let entry = &shader.entry_points[0];
    let size = shader.workgroup_size(entry).unwrap_or([1; 3]);
    let order = if entry.mode(ExecModeKind::DERIVATIVE_GROUP_QUADS).is_some() {
        InvocationOrder::Tiled
    } else if entry.mode(ExecModeKind::DERIVATIVE_GROUP_LINEAR).is_some() {
        InvocationOrder::Linear
    } else {
        InvocationOrder::Any
    };
    let is_tiled = order == InvocationOrder::Tiled;
    let lanes = facts.subgroup_size;
    let subgroups = size.iter().product::<u32>().div_ceil(lanes);

    let mut layout = ComputeLayout {
        order,
        derives_subgroup_id: false,
    };
    rewrite(shader, |b, LoadSystemValue { which }| {
        let value = match which {
            BuiltIn::NUM_SUBGROUPS => b.imm_u32(subgroups),
            BuiltIn::SUBGROUP_ID if subgroups == 1 => b.imm_u32(0),
            BuiltIn::SUBGROUP_ID => {
                layout.derives_subgroup_id = true;
                let tile = if is_tiled {
                    [size[0], size[1]].map(tile_extent)
                } else {
                    [1, 1]
                };
                let number = tile_number(b, size, tile);
                b.udiv_imm(number, lanes / (tile[0] * tile[1]))
            }
            BuiltIn::SUBGROUP_INVOCATION if !is_tiled => {
                layout.order = InvocationOrder::Linear;
                let index = tile_number(b, size, [1, 1]);
                b.iand_imm(index, lanes - 1)
            }
            _ => return Rewrite::Keep,
        };
        fit_system_value(b, value)
    });
    if layout.derives_subgroup_id && !is_tiled {
        layout.order = InvocationOrder::Linear;
    }
    layout
}

/// A tile's size along an axis on which the workgroup has `extent`.
fn tile_extent(extent: u32) -> u32 {
    if extent.is_multiple_of(4) { 4 } else { 2 }
}

/// The number of the invocation's tile, counted in rows. With tiles of one, that is its local index.
fn tile_number(b: &mut Builder<'_>, size: [u32; 3], [width, height]: [u32; 2]) -> Value {
    let id = b.system_value(Type::U32.with_components(3), BuiltIn::LOCAL_INVOCATION_ID);
    let mut number = b.imm_u32(0);
    let mut stride = 1;
    for (axis, tile) in (0..).zip([width, height, 1]) {
        let tiles = size[axis as usize].div_ceil(tile);
        if tiles > 1 {
            let place = b.extract(id, axis);
            let place = b.udiv_imm(place, tile);
            let factor = b.imm_u32(stride);
            let skipped = small_product(b, place, factor);
            number = b.iadd(number, skipped);
        }
        stride *= tiles;
    }
    number
}
