//! From semantic I/O, system values and memory to Adreno's intrinsics.

mod constants;
mod context;
mod fragment;
pub(crate) mod images;
mod outputs;
mod primitive;
mod storage;
mod system_values;
mod tessellation;
mod weights;

use ir_builder::{Builder, PassError};
use ir_core::{IoForm, Shader, Stage, Type, Value, Values};
use ir_passes::target::lower_io_to_32_bits;

pub(crate) use self::context::{Consumer, Context};
use crate::intrinsics::LoadInputRegIr3;
use crate::layout::{Preload, StageLayout};

/// Lowers all that the driver lays out, and records where it went.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_io(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    match context.stage {
        Stage::Compute => {}
        Stage::Fragment => fragment::lower(shader, context, layout)?,
        stage => {
            lower_io_to_32_bits(shader)?;
            match (stage, context.next) {
                (Stage::TessControl, _) => {}
                (_, Stage::Fragment) => outputs::to_registers(shader, context, layout)?,
                (_, Stage::TessControl | Stage::Geometry) => {
                    primitive::store_outputs(shader, context, layout)?
                }
                (_, next) => {
                    let construct = format!("a {next} shader straight after a {stage} shader");
                    return Err(PassError::unsupported(construct, "add a control shader"));
                }
            }
            primitive::load_inputs(shader, context, layout)?;
            if matches!(stage, Stage::TessControl | Stage::TessEval) {
                tessellation::lower(shader, context, layout)?;
            }
        }
    }
    shader.io_form = IoForm::Driver;
    if context.key.image_offsets {
        layout.constants.images = images::lower_image_offsets(shader)?;
    }
    // Each of these adds its sections to the constant file, in the file's order.
    constants::lower_push_constants(shader, context, &mut layout.constants);
    system_values::lower(shader, context, layout);
    constants::lower_tables(shader, context.stage, &mut layout.constants)?;
    storage::lower_storage_buffers(shader);
    Ok(())
}

/// Reads as many components of `value` as `ty` has, from `first` on.
fn preloaded(
    b: &mut Builder<'_>,
    layout: &mut StageLayout,
    ty: Type,
    value: Preload,
    first: u32,
) -> Value {
    let uniform = value == Preload::WorkgroupId;
    let read = |component| {
        let register = layout.preload(value, first + component);
        b.emit(ty.with_components(1), LoadInputRegIr3 { register, uniform })
    };
    let scalars: Values = (0..ty.components()).map(read).collect();
    b.vector(&scalars)
}

/// The runs of set bits in a write mask, since no store may have a hole.
fn runs(mut mask: u32) -> impl Iterator<Item = std::ops::Range<u32>> {
    std::iter::from_fn(move || {
        let first = (mask != 0).then(|| mask.trailing_zeros())?;
        let end = first + (mask >> first).trailing_ones();
        mask &= u32::MAX << end;
        Some(first..end)
    })
}
