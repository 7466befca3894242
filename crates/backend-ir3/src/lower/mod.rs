//! From semantic I/O, system values, images and memory to Adreno's intrinsics.
//!
//! | module | lowers |
//! |---|---|
//! | `resources` | textures, images and descriptors |
//! | `lacking`, `atomics` | operations that the hardware has only in another form |
//! | `inputs` | vertex attributes, and the inputs of control and geometry shaders |
//! | `local_memory`, `chain` | outputs that a control or geometry shader reads |
//! | `tessellation` | what passes from the control shader to the evaluation shader |
//! | `outputs`, `geometry`, `streams`, `multiview` | outputs that go to the rasteriser |
//! | `fragment`, `weights`, `prefetch` | a fragment shader's I/O |
//! | `system_values`, `workgroup` | the system values of every stage |
//! | `constants` | what lives in the constant file |
//! | `late` | buffer accesses and arithmetic, once the code is scalar |

mod atomics;
mod chain;
pub(crate) mod constants;
mod consumer;
mod fragment;
mod geometry;
mod inputs;
mod lacking;
pub(crate) mod late;
mod local_memory;
mod multiview;
mod outputs;
mod prefetch;
pub(crate) mod resources;
mod streams;
mod system_values;
mod tessellation;
mod weights;
mod workgroup;

use std::ops::Range;

use ir_backend::StageFacts;
use ir_builder::{Builder, PassError};
use ir_core::{IoForm, Shader, Stage, Type, Value, Values};
use ir_passes::target::lower_io_to_32_bits;

use self::constants::budget::Budget;
pub(crate) use self::consumer::Consumer;
pub(crate) use self::lacking::lower_lacking_operations;
pub(crate) use self::multiview::view_count;
use self::resources::Bound;
use crate::Key;
use crate::intrinsics::{Imul24Ir3, LoadInputRegIr3};
use crate::layout::{Preload, RegisterFile, StageLayout};

/// What lowering a stage needs besides its code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Context<'a> {
    pub(crate) key: &'a Key,
    pub(crate) facts: &'a StageFacts,
    pub(crate) consumer: Consumer,
    pub(crate) bound: &'a Bound,
    pub(crate) budget: Budget,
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
        Stage::Compute => layout.compute = Some(workgroup::lower(shader, context.facts)),
        Stage::Fragment => fragment::lower(shader, context, layout)?,
        _ => lower_before_rasteriser(shader, context, layout)?,
    }
    shader.io_form = IoForm::Driver;
    layout.input_attachments = context.bound.input_attachments.clone();

    // The driver parameters are the first section of the constant file.
    system_values::lower(shader, context, layout);
    constants::lower(shader, context, &mut layout.constants)
}

/// Lowers the I/O of a vertex, tessellation or geometry shader.
fn lower_before_rasteriser(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    lower_io_to_32_bits(shader)?;
    let stage = context.stage();
    chain::fix_registers(context, layout);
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
    let uniform = preload.file() == RegisterFile::Shared;
    let mut scalars = Values::new();
    for component in first..first + ty.components() {
        let register = layout.preload(preload, component);
        scalars.push(b.emit(ty.with_components(1), LoadInputRegIr3 { register, uniform }));
    }
    b.vector(&scalars)
}

/// The product of two numbers that are known to have at most 23 bits, as the parts of an address in
/// local memory or a patch do. It is one instruction, where a full product is three.
fn small_product(b: &mut Builder<'_>, one: Value, other: Value) -> Value {
    match b.const_u32(one).or(b.const_u32(other)) {
        // Such a product folds, or becomes a shift.
        Some(factor) if factor.count_ones() <= 1 => b.imul(one, other),
        _ => b.emit(Type::U32, Imul24Ir3 { a: one, b: other }),
    }
}

/// A shading rate with its two fields exchanged, which converts it either way between SPIR-V's form
/// and the hardware's (`ir3_nir_lower_shading_rate.c`).
fn swap_rate_fields(b: &mut Builder<'_>, rate: Value) -> Value {
    const FIELD_BITS: u32 = 2;
    const FIELD_MASK: u32 = (1 << FIELD_BITS) - 1;
    let low = b.iand_imm(rate, FIELD_MASK);
    let raised = b.ishl_imm(low, FIELD_BITS);
    let high = b.ushr_imm(rate, FIELD_BITS);
    let lowered = b.iand_imm(high, FIELD_MASK);
    b.ior(raised, lowered)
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
