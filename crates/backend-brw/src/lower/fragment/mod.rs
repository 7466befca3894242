//! A fragment shader's position, inputs and outputs.

mod input;
mod output;
mod weights;

use ir_backend::lowering::{F32X2, fit_system_value};
use ir_builder::{Builder, PassError, Rewrite, rewrite};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, ExecModeKind, Scalar, Shader, Type, Value};

use crate::Key;
use crate::intrinsics::{
    LoadFragCoordWIntel, LoadFragCoordZIntel, LoadFsConfigIntel, LoadPixelCoordIntel, fs_config,
};
use crate::layout::{FragmentLayout, StageLayout};

pub(super) fn lower(
    shader: &mut Shader,
    stage: &mut StageLayout,
    key: &Key,
) -> Result<(), PassError> {
    let layout = stage
        .fragment
        .as_mut()
        .expect("`assign_slots` gives a fragment shader its state");
    input::plan_attributes(shader, layout)?;
    output::lower(shader, layout, key)?;
    input::lower(shader, layout, &stage.primitives);
    weights::lower(shader, layout, key.sample_shading);
    rewrite(shader, |b, LoadSystemValue { which }| {
        if which != BuiltIn::FRAG_COORD {
            return Rewrite::Keep;
        }
        let position = frag_coord(b, layout);
        fit_system_value(b, position)
    });
    Ok(())
}

/// Whether the driver has set one of the [`fs_config`] bits.
fn has_config(b: &mut Builder<'_>, bit: u32) -> Value {
    let config = b.emit(Type::U32, LoadFsConfigIntel {});
    let masked = b.iand_imm(config, bit);
    b.ine_imm(masked, 0)
}

/// The payload has the pixel's integer corner. Vulkan wants its centre, or else the sample.
fn frag_coord(b: &mut Builder<'_>, layout: &FragmentLayout) -> Value {
    let mut within = b.imm_float(F32X2, 0.5);
    if layout.state.per_sample {
        within = b.system_value(F32X2, BuiltIn::SAMPLE_POSITION);
    } else if layout.dynamic_sample_shading {
        let sample = b.system_value(F32X2, BuiltIn::SAMPLE_POSITION);
        let is_per_sample = has_config(b, fs_config::PER_SAMPLE_DISPATCH);
        let is_per_sample = b.splat(is_per_sample, 2);
        within = b.select(is_per_sample, sample, within);
    }
    if b.entry_points[0]
        .mode(ExecModeKind::PIXEL_CENTER_INTEGER)
        .is_some()
    {
        let back = b.imm_float(F32X2, -0.5);
        within = b.fadd(within, back);
    }
    let pixel = b.emit(Type::vector(Scalar::U16, 2), LoadPixelCoordIntel {});
    let corner = b.convert(pixel, Scalar::F32);
    let xy = b.fadd(corner, within);
    let z = b.emit(Type::F32, LoadFragCoordZIntel {});
    let w = b.emit(Type::F32, LoadFragCoordWIntel {});
    b.vector(&[xy, z, w])
}
