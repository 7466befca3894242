//! Reads the constant file, and lays out the driver's tables in it.
//!
//! The constant file is a bank of read-only registers that the driver fills for each stage, and that
//! instructions take as operands. It is small, so a section gets only as many vec4s as the code
//! reads, and a value's place is known only when the rest of the stage is lowered. Until then it has
//! an intrinsic of its own, which this module resolves:
//!
//! ```text
//! %stride = load_vs_vertex_stride_ir3    =>    %stride = load_const_ir3 0, base=4 × section + 1
//! ```

pub(crate) mod budget;
mod inline_blocks;
mod push_constants;
mod uniforms;

use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, Inst, Shader, Type, Value, Values};
use ir_passes::target::fit_accesses;

use super::Context;
use super::resources::image_offsets::lower_image_strides;
use crate::hardware::parameters::{IMAGE_DWORDS, primitive};
use crate::hardware::{DWORD_BYTES, VEC4_DWORDS, accesses};
use crate::intrinsics::{Ir3Op, LoadConstIr3, LoadPrimitiveLocationIr3};
use crate::layout::ConstantFile;

/// What promotion leaves free for the driver's immediates.
const IMMEDIATE_VEC4S: u32 = 16;
/// The bases that a load with a dynamic offset can encode (`ir3_nir_analyze_ubo_ranges.c`).
const RELATIVE_BASES: u32 = 1 << 9;

/// Loads the dword `base` of the file.
pub(super) fn load_dword(b: &mut Builder<'_>, ty: Type, base: u32) -> Value {
    let offset = b.imm_u32(0);
    b.emit(ty, LoadConstIr3 { offset, base })
}

/// Loads the dword `base + offset`. A constant offset goes into the base.
pub(super) fn load_relative(b: &mut Builder<'_>, ty: Type, offset: Value, base: u32) -> Value {
    match b.const_u32(offset) {
        Some(dwords) => load_dword(b, ty, base.wrapping_add(dwords)),
        None => {
            let encoded = base % RELATIVE_BASES;
            let offset = b.iadd_imm(offset, base - encoded);
            b.emit(
                ty,
                LoadConstIr3 {
                    offset,
                    base: encoded,
                },
            )
        }
    }
}

/// Loads whole dwords, from `offset` bytes past the dword `base`.
fn load_bytes(b: &mut Builder<'_>, ty: Type, offset: Value, base: u32) -> Value {
    let first = b.ushr_imm(offset, DWORD_BYTES.ilog2());
    from_dwords(b, ty, |b, ty, dword| {
        load_relative(b, ty, first, base + dword)
    })
}

/// Builds a value with 32-bit components. `load` is given their type, and the position of one.
fn from_dwords(
    b: &mut Builder<'_>,
    ty: Type,
    mut load: impl FnMut(&mut Builder<'_>, Type, u32) -> Value,
) -> Value {
    assert_eq!(ty.bits(), u32::BITS, "loads have been fitted to dwords");
    let scalar = ty.with_components(1);
    let dwords: Values = (0..ty.components())
        .map(|dword| load(b, scalar, dword))
        .collect();
    b.vector(&dwords)
}

/// The dwords that the code reads of each of the last three sections.
#[derive(Default)]
struct TableSizes {
    image_dimensions: u32,
    primitive_parameters: u32,
    primitive_map: u32,
}

impl TableSizes {
    fn of(shader: &Shader, file: &ConstantFile) -> Self {
        let mut sizes = Self::default();
        if let Some(last) = file.images.last() {
            sizes.image_dimensions = IMAGE_DWORDS * last.end_index();
        }
        for inst in shader.all_insts() {
            if let Some(dword) = primitive_parameter(shader, inst) {
                let end = dword + shader.ty(inst).components();
                sizes.primitive_parameters = sizes.primitive_parameters.max(end);
            } else if let Some(LoadPrimitiveLocationIr3 { index, count, .. }) =
                shader.intrinsic(inst)
            {
                sizes.primitive_map = sizes.primitive_map.max(index + count);
            }
        }
        sizes
    }

    fn total_vec4s(&self) -> u32 {
        self.image_dimensions.div_ceil(VEC4_DWORDS)
            + self.primitive_parameters.div_ceil(VEC4_DWORDS)
            + self.primitive_map.div_ceil(VEC4_DWORDS)
    }
}

/// Lays out the sections after the driver parameters, and resolves what lives in them.
pub(super) fn lower(
    shader: &mut Shader,
    context: &Context<'_>,
    file: &mut ConstantFile,
) -> Result<(), PassError> {
    let stage = context.stage();
    // The file has only dwords, and the loads of a driver's own step have not been fitted yet.
    fit_accesses(shader, accesses::rule(context.key.storage_descriptors));
    push_constants::lower(shader, context, file);
    inline_blocks::lower(shader, &context.bound.inline_blocks, file);

    // Uniforms come next in the file, but get only the room that the tables leave.
    file.images = context.bound.images.clone();
    let tables = TableSizes::of(shader, file);
    let share = context.budget.share(stage);
    let taken = file
        .length()
        .saturating_add(tables.total_vec4s() + IMMEDIATE_VEC4S);
    uniforms::promote(shader, share.saturating_sub(taken), file);

    file.image_dimensions = file.reserve(tables.image_dimensions);
    file.primitive_parameters = file.reserve(tables.primitive_parameters);
    file.primitive_map = file.reserve(tables.primitive_map);
    PassError::check_limit(
        "vec4s of constants",
        file.vec4s_reserved(),
        context.budget.most(stage),
    )?;
    file.limit = share.max(file.length());

    lower_image_strides(shader, file.image_dimensions.first);
    resolve_primitive_tables(shader, file);
    Ok(())
}

fn resolve_primitive_tables(shader: &mut Shader, file: &ConstantFile) {
    rewrite_each(shader, |b, inst| {
        if let Some(parameter) = primitive_parameter(b, inst) {
            let first = file.primitive_parameters.first_dword() + parameter;
            let value = from_dwords(b, b.ty(inst), |b, ty, dword| {
                load_dword(b, ty, first + dword)
            });
            Rewrite::Value(value)
        } else if let Some(LoadPrimitiveLocationIr3 { offset, index, .. }) = b.intrinsic(inst) {
            let entry = file.primitive_map.first_dword() + index;
            Rewrite::Value(load_relative(b, Type::U32, offset, entry))
        } else {
            Rewrite::Keep
        }
    });
}

/// The first dword of the primitive parameters that `inst` reads, if it reads any.
fn primitive_parameter(shader: &Shader, inst: Inst) -> Option<u32> {
    if let Some(LoadSystemValue { which }) = shader.intrinsic(inst) {
        return (which == BuiltIn::PATCH_VERTICES).then_some(primitive::PATCH_VERTICES);
    }
    match shader.intrinsic_of(inst)? {
        Ir3Op::LoadVsPrimitiveStrideIr3(_) => Some(primitive::PRIMITIVE_STRIDE),
        Ir3Op::LoadVsVertexStrideIr3(_) => Some(primitive::VERTEX_STRIDE),
        Ir3Op::LoadHsPatchStrideIr3(_) => Some(primitive::PATCH_STRIDE),
        Ir3Op::LoadTessParamBaseIr3(_) => Some(primitive::PARAM_BASE),
        Ir3Op::LoadTessFactorBaseIr3(_) => Some(primitive::FACTOR_BASE),
        _ => None,
    }
}
