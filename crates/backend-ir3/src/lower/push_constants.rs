//! Lowers push constants to reads of the constant file.
//!
//! The file is addressed by dword, so a wider value is put together from two, and a narrower one is
//! shifted out of its dword:
//!
//! ```text
//! %h: u16 = load_push_constant 6    =>    %dword: u32 = load_const_ir3 0, base=1
//!                                         %low: u32 = ushr %dword, 16
//!                                         %h: u16 = u2u %low
//! ```

use ir_backend::lowering::push_constant_bytes;
use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::LoadPushConstant;
use ir_core::{Scalar, Shader, Stage, Type, Value, Values};

use super::Context;
use super::constants::{from_dwords, load_relative};
use crate::hardware::{DWORD_BYTES, VEC4_BYTES, limits};
use crate::layout::{ConstantFile, Section};

/// The end of the file can be shared by all graphics stages (`shared_consts_base_offset` and
/// `shared_consts_size` in `ir3_compiler.c`).
const SHARED: Section = Section {
    first: 504,
    vec4s: 8,
};
/// Sharing costs the stages before the rasteriser twice its size (`geom_shared_consts_size_quirk`).
const SHARED_COST_BEFORE_RASTERISER: u32 = 16;

pub(super) fn lower(shader: &mut Shader, context: &Context<'_>, file: &mut ConstantFile) {
    let bytes = push_constant_bytes(shader, limits::LIMITS.push_constant_bytes);
    if bytes == 0 {
        return;
    }
    let can_share = context.stage() != Stage::Compute && bytes <= VEC4_BYTES * SHARED.vec4s;
    file.push_constants = if context.key.shared_push_constants && can_share {
        SHARED
    } else {
        file.reserve(bytes.div_ceil(DWORD_BYTES))
    };

    let base = file.push_constants.first_dword();
    rewrite(shader, |b, load: LoadPushConstant| {
        let ty = b.current_type();
        if ty.bits() < u32::BITS {
            return Rewrite::Value(load_narrow(b, ty, load.offset, base));
        }
        let first = b.ushr_imm(load.offset, DWORD_BYTES.ilog2());
        let value = from_dwords(b, ty, |b, ty, dword| {
            load_relative(b, ty, first, base + dword)
        });
        Rewrite::Value(value)
    });
}

/// How much less of its constant file a stage has for its own sections.
pub(super) fn vec4s_lost_to_sharing(stage: Stage, file: &ConstantFile) -> u32 {
    if file.push_constants != SHARED {
        0
    } else if stage == Stage::Fragment {
        SHARED.vec4s
    } else {
        SHARED_COST_BEFORE_RASTERISER
    }
}

/// Loads 8-bit or 16-bit components, from `offset` bytes past the dword `base`.
fn load_narrow(b: &mut Builder<'_>, ty: Type, offset: Value, base: u32) -> Value {
    let unsigned = if ty.bits() == 16 {
        Scalar::U16
    } else {
        Scalar::U8
    };
    let mut components = Values::new();
    for component in 0..ty.components() {
        let byte = b.iadd_imm(offset, component * ty.bits() / u8::BITS);
        let dword_offset = b.ushr_imm(byte, DWORD_BYTES.ilog2());
        let byte_in_dword = b.iand_imm(byte, DWORD_BYTES - 1);
        let dword = load_relative(b, Type::U32, dword_offset, base);
        let shift = b.ishl_imm(byte_in_dword, u8::BITS.ilog2());
        let shifted = b.ushr(dword, shift);
        let bits = b.convert(shifted, unsigned);
        components.push(b.bitcast(bits, ty.with_components(1)));
    }
    b.vector(&components)
}
