//! From semantic I/O, system values and memory to Adreno's intrinsics.
//!
//! | module | lowers |
//! |---|---|
//! | `inputs` | vertex attributes, and the inputs of control and geometry shaders |
//! | `local_memory` | outputs that a control or geometry shader reads |
//! | `tessellation` | what passes from the control shader to the evaluation shader |
//! | `outputs`, `geometry` | outputs that go to the rasteriser |
//! | `fragment`, `weights` | a fragment shader's I/O |
//! | `system_values` | the system values of every stage |
//! | `push_constants`, `uniforms`, `constants` | what lives in the constant file |
//! | `storage`, `images` | the offsets of storage buffers and images |

mod constants;
mod consumer;
mod fragment;
mod geometry;
pub(crate) mod images;
mod inputs;
mod local_memory;
mod outputs;
mod push_constants;
mod storage;
mod system_values;
mod tessellation;
mod uniforms;
mod weights;

use std::ops::Range;

use ir_backend::StageFacts;
use ir_builder::{Builder, PassError};
use ir_core::{IoForm, Shader, Stage, Type, Value, Values};
use ir_passes::target::lower_io_to_32_bits;

pub(crate) use self::consumer::Consumer;
use crate::Key;
use crate::intrinsics::LoadInputRegIr3;
use crate::layout::{Preload, StageLayout};

/// What lowering a stage needs besides its code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Context<'a> {
    pub(crate) key: &'a Key,
    pub(crate) facts: &'a StageFacts,
    pub(crate) consumer: Consumer,
}

impl Context<'_> {
    fn stage(&self) -> Stage {
        self.facts.stage
    }
}

/// Lowers all that the driver lays out, and notes in `layout` where it went.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_io(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    match context.stage() {
        Stage::Compute => {}
        Stage::Fragment => fragment::lower(shader, context, layout)?,
        _ => lower_before_rasteriser(shader, context, layout)?,
    }
    shader.io_form = IoForm::Driver;
    if context.key.image_offsets {
        layout.constants.images = images::lower_image_offsets(shader)?;
    }
    // Each of these three adds its sections to the constant file, so they run in the file's order.
    push_constants::lower(shader, context, &mut layout.constants);
    system_values::lower(shader, context, layout);
    constants::lower_remaining_sections(shader, context.stage(), &mut layout.constants)?;

    storage::lower(shader);
    Ok(())
}

/// Lowers the I/O of a vertex, tessellation or geometry shader.
fn lower_before_rasteriser(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    lower_io_to_32_bits(shader)?;
    let stage = context.stage();
    // A control shader's outputs go to the tessellation buffers, below.
    if stage != Stage::TessControl {
        match context.consumer.stage {
            Stage::Fragment => outputs::lower(shader, context, layout)?,
            Stage::TessControl | Stage::Geometry => {
                local_memory::store_outputs(shader, context, layout)?;
            }
            next => {
                return Err(PassError::unsupported(
                    format!("a {next} shader straight after a {stage} shader"),
                    "add a control shader",
                ));
            }
        }
    }
    inputs::lower(shader, context, layout)?;
    if matches!(stage, Stage::TessControl | Stage::TessEval) {
        tessellation::lower(shader, context, layout)?;
    }
    Ok(())
}

/// Reads as many components of `preload` as `ty` has, from the component `first` on.
fn load_preloaded(
    b: &mut Builder<'_>,
    layout: &mut StageLayout,
    ty: Type,
    preload: Preload,
    first: u32,
) -> Value {
    let uniform = preload == Preload::WorkgroupId;
    let mut scalars = Values::new();
    for component in first..first + ty.components() {
        let register = layout.preload(preload, component);
        scalars.push(b.emit(ty.with_components(1), LoadInputRegIr3 { register, uniform }));
    }
    b.vector(&scalars)
}

/// The runs of neighbouring components in a write mask. The hardware's stores have no mask, so each
/// run needs one of its own: `0b1011` gives `0..2` and `3..4`.
fn written_runs(mut mask: u32) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        if mask == 0 {
            return None;
        }
        let first = mask.trailing_zeros();
        let end = first + (mask >> first).trailing_ones();
        mask &= u32::MAX << end;
        Some(first..end)
    })
}
