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

use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, Inst, Shader, Stage, Type, Value, Values};

use super::images::lower_image_strides;
use super::{push_constants, uniforms};
use crate::hardware::parameters::{IMAGE_DWORDS, primitive};
use crate::hardware::{VEC4_DWORDS, limits};
use crate::intrinsics::{Ir3Op, LoadConstIr3, LoadPrimitiveLocationIr3};
use crate::layout::ConstantFile;

/// Uniforms are promoted only while a graphics stage's file stays within this many vec4s, because
/// the stages of a pipeline share a budget. It is a fifth of 640, the budget that `ir3_compiler.c`
/// gives for a vertex and a fragment shader. With all five stages that file gives 512, which
/// nothing here checks.
const GRAPHICS_STAGE_VEC4S: u32 = 128;
/// What promotion leaves free for the driver's immediates.
const IMMEDIATE_VEC4S: u32 = 16;

/// Loads the dword `base` of the file.
pub(super) fn load_dword(b: &mut Builder<'_>, ty: Type, base: u32) -> Value {
    let offset = b.imm_u32(0);
    b.emit(ty, LoadConstIr3 { offset, base })
}

/// Loads the dword `base + offset`. A constant offset goes into the base.
pub(super) fn load_relative(b: &mut Builder<'_>, ty: Type, offset: Value, base: u32) -> Value {
    match b.const_u32(offset) {
        Some(dwords) => load_dword(b, ty, base.wrapping_add(dwords)),
        None => b.emit(ty, LoadConstIr3 { offset, base }),
    }
}

/// Builds a value with 32-bit or 64-bit components. `load` is given a type, and the position of a
/// dword in the value.
pub(super) fn from_dwords(
    b: &mut Builder<'_>,
    ty: Type,
    mut load: impl FnMut(&mut Builder<'_>, Type, u32) -> Value,
) -> Value {
    debug_assert!(matches!(ty.bits(), 32 | 64));
    let scalar = ty.with_components(1);
    let mut components = Values::new();
    for component in 0..ty.components() {
        if ty.bits() == 32 {
            components.push(load(b, scalar, component));
        } else {
            let low = load(b, Type::U32, 2 * component);
            let high = load(b, Type::U32, 2 * component + 1);
            let halves = b.vector(&[low, high]);
            components.push(b.bitcast(halves, scalar));
        }
    }
    b.vector(&components)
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
pub(super) fn lower_remaining_sections(
    shader: &mut Shader,
    stage: Stage,
    file: &mut ConstantFile,
) -> Result<(), PassError> {
    // Uniforms come first in the file, but get only the room that the tables leave.
    let tables = TableSizes::of(shader, file);
    let budget = if stage == Stage::Compute {
        limits::constant_vec4s(stage)
    } else {
        GRAPHICS_STAGE_VEC4S
    };
    let taken = file.vec4s_reserved() + tables.total_vec4s() + IMMEDIATE_VEC4S;
    uniforms::promote(shader, budget.saturating_sub(taken), file);

    file.image_dimensions = file.reserve(tables.image_dimensions);
    file.primitive_parameters = file.reserve(tables.primitive_parameters);
    file.primitive_map = file.reserve(tables.primitive_map);
    let available =
        limits::constant_vec4s(stage) - push_constants::vec4s_lost_to_sharing(stage, file);
    PassError::check_limit("vec4s of constants", file.vec4s_reserved(), available)?;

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
