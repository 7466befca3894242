//! Position, parameter and primitive exports.
//!
//! An export instruction is the only way to hand data to the rasteriser. Each thread exports at most
//! one primitive and one vertex. A varying is called a *parameter*. A vertex with a position and one
//! varying takes these:
//!
//! ```text
//! export_amd %position, target=12, flags=done
//! export_amd %varying, target=32
//! ```

use std::ops::Range;

use ir_backend::slot::{LAYER, POINT_SIZE, POSITION, SHADING_RATE, VIEWPORT};
use ir_builder::Builder;
use ir_core::intrinsics::Ordering;
use ir_core::{Location, Stage, Value};

use super::build::pack_fields;
use super::lds;
use super::outputs::{Dwords, Outputs, to_vector, written_mask};
use crate::hardware::{Bits, misc, rate, target};
use crate::intrinsics::{ExportAmd, ExportFlags};
use crate::layout::{ArgumentKind, RasterLayout};

/// What is exported for the components of the position that the shader does not write.
const DEFAULT_POSITION: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Exports the dwords that are given.
pub(super) fn export(b: &mut Builder<'_>, target: u32, dwords: Dwords, flags: ExportFlags) {
    let channels = if flags.contains(ExportFlags::COMPRESSED) {
        // Each of the two dwords holds two channels.
        written_mask([dwords[0], dwords[0], dwords[1], dwords[1]])
    } else {
        written_mask(dwords)
    };
    let value = to_vector(b, dwords);
    b.effect(ExportAmd {
        value,
        target,
        channels,
        flags,
    });
}

/// Exports a primitive that is one dword, with the fields of [`crate::hardware::primitive`].
pub(super) fn export_packed_primitive(b: &mut Builder<'_>, packed: Value) {
    let dwords = [Some(packed), None, None, None];
    export(b, target::PRIMITIVE, dwords, ExportFlags::DONE);
}

/// Exports a vertex's positions, the last of them marked as done, and then its parameters.
pub(super) fn export_vertex(b: &mut Builder<'_>, raster: &RasterLayout, outputs: &Outputs) {
    let mut position = outputs.slot(POSITION);
    for (dword, default) in position.iter_mut().zip(DEFAULT_POSITION) {
        dword.get_or_insert_with(|| b.imm_u32(default.to_bits()));
    }
    let mut positions = vec![(target::POSITION, position)];
    if let Some(target) = raster.misc_target() {
        positions.push((target, misc_dwords(b, raster, outputs)));
    }
    for (number, target) in (0..).zip(raster.distance_targets()) {
        positions.push((target, outputs.slot(Location::ClipCull(number))));
    }
    for (index, &(target, dwords)) in positions.iter().enumerate() {
        let is_last = index + 1 == positions.len();
        if is_last && raster.waits_for_stores {
            lds::release(b, Ordering::BUFFER | Ordering::IMAGE);
        }
        export(b, target, dwords, ExportFlags::DONE.when(is_last));
    }
    export_parameters(b, raster, outputs, 0..raster.vertex_parameters);
}

/// The export that has the point size, the shading rate, and the layer with the viewport.
fn misc_dwords(b: &mut Builder<'_>, raster: &RasterLayout, outputs: &Outputs) -> Dwords {
    let point_size = outputs
        .scalar(POINT_SIZE)
        .filter(|_| raster.writes_point_size);
    let mut dwords = [point_size, None, None, None];
    // A mesh has the others in its primitive export.
    if raster.stage == Stage::Mesh {
        return dwords;
    }
    let rate = shading_rate(b, outputs);
    if raster.writes_shading_rate {
        dwords[misc::RATE_DWORD as usize] = Some(pack_fields(b, &[(rate, misc::RATE)]));
    }
    if raster.writes_layer || raster.writes_viewport {
        let fields = [
            (layer(b, raster, outputs), misc::LAYER),
            (outputs.scalar(VIEWPORT), misc::VIEWPORT),
        ];
        dwords[misc::LAYER_DWORD as usize] = Some(pack_fields(b, &fields));
    }
    dwords
}

/// Exports the parameters that have these numbers.
fn export_parameters(
    b: &mut Builder<'_>,
    raster: &RasterLayout,
    outputs: &Outputs,
    numbers: Range<u32>,
) {
    for number in numbers {
        let (&slot, _) = raster
            .parameters
            .iter()
            .find(|&(_, &entry)| u32::from(entry) == number)
            .expect("parameters are numbered without gaps");
        let dwords = outputs.slot(slot);
        export(b, target::PARAMETER + number, dwords, ExportFlags::NONE);
    }
}

/// The shading rate, if it is written, in the hardware's form. That has nothing coarser than two
/// pixels each way, so four become two.
pub(super) fn shading_rate(b: &mut Builder<'_>, outputs: &Outputs) -> Option<Value> {
    let api_rate = outputs.scalar(SHADING_RATE)?;
    let mut is_coarse = |axis: Bits| {
        let bits = b.iand_imm(api_rate, axis.mask() << axis.first);
        let one = b.imm_u32(1);
        Some(b.umin(bits, one))
    };
    let fields = [
        (is_coarse(rate::API_X), rate::X),
        (is_coarse(rate::API_Y), rate::Y),
    ];
    Some(pack_fields(b, &fields))
}

/// The layer that is exported, if any is.
pub(super) fn layer(
    b: &mut Builder<'_>,
    raster: &RasterLayout,
    outputs: &Outputs,
) -> Option<Value> {
    if raster.layer_is_view {
        Some(ArgumentKind::ViewIndex.load(b))
    } else {
        outputs.scalar(LAYER)
    }
}

/// Exports the parameters that belong to a primitive.
pub(super) fn export_primitive_parameters(
    b: &mut Builder<'_>,
    raster: &RasterLayout,
    outputs: &Outputs,
) {
    let first = raster.vertex_parameters;
    export_parameters(
        b,
        raster,
        outputs,
        first..first + raster.primitive_parameters,
    );
}
