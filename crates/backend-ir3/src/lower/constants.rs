//! The constant file: push constants, promoted buffer ranges and the driver's tables.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ir_backend::lowering::push_constant_bytes;
use ir_builder::{Builder, PassError, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{LoadPushConstant, LoadSystemValue, LoadUbo};
use ir_core::{BuiltIn, Inst, Scalar, Shader, Stage, Type, Value, Values};

use super::Context;
use super::images::{DIMENSIONS, lower_image_strides};
use crate::hardware::{limits, primitive};
use crate::intrinsics::{Ir3Op, LoadConstIr3};
use crate::layout::{ConstantFile, Section, UboRange};

const SHARED_PUSH_CONSTANTS: Section = Section {
    first: 504,
    vec4s: 8,
};
/// The graphics stages have 640 vec4s between them, so any five of this size fit together.
const SAFE_GRAPHICS_VEC4S: u32 = 128;
const ROOM_FOR_IMMEDIATES: u32 = 16;
const UBO_BYTES: u32 = 1 << 16;

pub(super) fn load_dword(b: &mut Builder<'_>, ty: Type, base: u32) -> Value {
    let offset = b.imm_u32(0);
    b.emit(ty, LoadConstIr3 { offset, base })
}

/// Loads `offset` dwords past `base`. A constant offset goes into the base.
pub(super) fn load_relative(b: &mut Builder<'_>, ty: Type, offset: Value, base: u32) -> Value {
    match b.const_u32(offset) {
        Some(past) => load_dword(b, ty, base.wrapping_add(past)),
        None => b.emit(ty, LoadConstIr3 { offset, base }),
    }
}

/// Builds a value of 32 or 64 bits a component from its dwords.
fn from_dwords(
    b: &mut Builder<'_>,
    ty: Type,
    mut dword: impl FnMut(&mut Builder<'_>, Type, u32) -> Value,
) -> Value {
    let scalar = ty.with_components(1);
    let component = |at| {
        if ty.bits() == 32 {
            return dword(b, scalar, at);
        }
        let halves = [0, 1].map(|half| dword(b, Type::U32, 2 * at + half));
        let halves = b.vector(&halves);
        b.bitcast(halves, scalar)
    };
    let components: Values = (0..ty.components()).map(component).collect();
    b.vector(&components)
}

pub(super) fn lower_push_constants(
    shader: &mut Shader,
    context: &Context<'_>,
    file: &mut ConstantFile,
) {
    let bytes = push_constant_bytes(shader, limits::LIMITS.push_constant_bytes);
    if bytes == 0 {
        return;
    }
    let can_share = context.stage != Stage::Compute && bytes <= 16 * SHARED_PUSH_CONSTANTS.vec4s;
    file.push_constants = match context.key.shared_push_constants && can_share {
        true => SHARED_PUSH_CONSTANTS,
        false => file.reserve(bytes.div_ceil(4)),
    };
    let base = 4 * file.push_constants.first;
    rewrite(shader, |b, load: LoadPushConstant| {
        let ty = b.current_type();
        if ty.bits() >= 32 {
            let offset = b.ushr_imm(load.offset, 2);
            return Rewrite::Value(from_dwords(b, ty, |b, ty, at| {
                load_relative(b, ty, offset, base + at)
            }));
        }
        let narrow = |at| {
            let byte = b.iadd_imm(load.offset, at * ty.bits() / 8);
            let (offset, within) = (b.ushr_imm(byte, 2), b.iand_imm(byte, 3));
            let (dword, shift) = (
                load_relative(b, Type::U32, offset, base),
                b.ishl_imm(within, 3),
            );
            let low = b.ushr(dword, shift);
            let bits = b.convert(
                low,
                if ty.bits() == 16 {
                    Scalar::U16
                } else {
                    Scalar::U8
                },
            );
            b.bitcast(bits, ty.with_components(1))
        };
        let components: Values = (0..ty.components()).map(narrow).collect();
        Rewrite::Value(b.vector(&components))
    });
}

/// Lays out the sections after the driver parameters, and resolves what lives in them.
pub(super) fn lower_tables(
    shader: &mut Shader,
    stage: Stage,
    file: &mut ConstantFile,
) -> Result<(), PassError> {
    let (mut parameters, mut map) = (0, 0);
    for inst in shader.all_insts() {
        if let Some(dword) = primitive_parameter(shader, inst) {
            parameters = parameters.max(dword + shader.ty(inst).components());
        } else if let Some(Ir3Op::LoadPrimitiveLocationIr3(it)) = shader.intrinsic_of(inst) {
            map = map.max(it.index + it.count);
        }
    }
    let dimensions = file
        .images
        .last()
        .map_or(0, |it| (it.first_index + it.count) * DIMENSIONS);
    let later: u32 = [dimensions, parameters, map]
        .map(|dwords| dwords.div_ceil(4))
        .iter()
        .sum();
    let size = if stage == Stage::Compute {
        limits::constant_vec4s(stage)
    } else {
        SAFE_GRAPHICS_VEC4S
    };
    promote_ubos(
        shader,
        size.saturating_sub(file.immediates + later + ROOM_FOR_IMMEDIATES),
        file,
    );
    file.image_dimensions = file.reserve(dimensions);
    file.primitive_parameters = file.reserve(parameters);
    file.primitive_map = file.reserve(map);
    let most = match (file.push_constants == SHARED_PUSH_CONSTANTS, stage) {
        (false, _) => limits::constant_vec4s(stage),
        (true, Stage::Fragment) => SHARED_PUSH_CONSTANTS.first,
        // The stages before the rasteriser lose twice the room.
        (true, _) => SHARED_PUSH_CONSTANTS.first - SHARED_PUSH_CONSTANTS.vec4s,
    };
    PassError::check_limit("vec4s of constants", file.immediates, most)?;

    lower_image_strides(shader, file.image_dimensions.first);
    rewrite_each(shader, |b, inst| {
        match (primitive_parameter(b, inst), b.intrinsic_of(inst)) {
            (Some(dword), _) => {
                let first = 4 * file.primitive_parameters.first + dword;
                Rewrite::Value(from_dwords(b, b.ty(inst), |b, ty, at| {
                    load_dword(b, ty, first + at)
                }))
            }
            (_, Some(Ir3Op::LoadPrimitiveLocationIr3(it))) => Rewrite::Value(load_relative(
                b,
                Type::U32,
                it.offset,
                4 * file.primitive_map.first + it.index,
            )),
            _ => Rewrite::Keep,
        }
    });
    Ok(())
}

fn primitive_parameter(shader: &Shader, inst: Inst) -> Option<u32> {
    if let Some(LoadSystemValue {
        which: BuiltIn::PATCH_VERTICES,
    }) = shader.intrinsic(inst)
    {
        return Some(primitive::PATCH_VERTICES);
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

/// The buffer and the dwords of a uniform load, if both are known.
fn known_dwords(shader: &Shader, inst: Inst) -> Option<(u32, Range<u32>)> {
    let (load, ty): (LoadUbo, _) = (shader.intrinsic(inst)?, shader.ty(inst));
    let offset = shader
        .const_u32(load.offset)
        .filter(|&at| at.is_multiple_of(4) && at < UBO_BYTES)?;
    let dwords = offset / 4..offset / 4 + ty.components() * ty.bits() / 32;
    (ty.bits() >= 32).then_some((shader.const_u32(load.buffer)?, dwords))
}

/// Moves up to `room` vec4s that are read at constant offsets into the file. The rest stay `load_ubo`.
fn promote_ubos(shader: &mut Shader, room: u32, file: &mut ConstantFile) {
    let loads = shader
        .all_insts()
        .filter_map(|inst| known_dwords(shader, inst));
    let wanted: BTreeSet<_> = loads
        .flat_map(|(buffer, dwords)| dwords.map(move |at| (buffer, at / 4)))
        .collect();
    let mut places = BTreeMap::new();
    for (buffer, vec4) in wanted.into_iter().take(room as usize) {
        let section = file.reserve(4);
        places.insert((buffer, vec4), section.first);
        match file.ubo_ranges.last_mut() {
            Some(last)
                if (last.buffer, last.offset / 16 + last.section.vec4s) == (buffer, vec4) =>
            {
                last.section.vec4s += 1;
            }
            _ => file.ubo_ranges.push(UboRange {
                buffer,
                offset: 16 * vec4,
                section,
            }),
        }
    }
    rewrite_each(shader, |b, inst| {
        let promoted = known_dwords(b, inst).and_then(|(buffer, dwords)| {
            dwords
                .map(|at| Some(4 * places.get(&(buffer, at / 4))? + at % 4))
                .collect::<Option<Vec<_>>>()
        });
        promoted.map_or(Rewrite::Keep, |dwords| {
            Rewrite::Value(from_dwords(b, b.ty(inst), |b, ty, at| {
                load_dword(b, ty, dwords[at as usize])
            }))
        })
    });
}
