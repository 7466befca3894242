//! Lowers push constants to reads of the constant file, which is addressed by dword.
//!
//! ```text
//! %x: f32 = load_push_constant 20    =>    %x: f32 = load_const_ir3 0, base=4 × section + 5
//! ```

use ir_backend::lowering::push_constant_bytes;
use ir_builder::{Rewrite, rewrite};
use ir_core::intrinsics::LoadPushConstant;
use ir_core::{Shader, Stage};

use super::load_bytes;
use crate::hardware::{DWORD_BYTES, VEC4_BYTES, limits};
use crate::layout::{ConstantFile, Section};
use crate::lower::Context;

/// The end of the file can be shared by all graphics stages (`shared_consts_base_offset` and
/// `shared_consts_size` in `ir3_compiler.c`).
pub(super) const SHARED: Section = Section {
    first: 504,
    vec4s: 8,
};

pub(super) fn lower(shader: &mut Shader, context: &Context<'_>, file: &mut ConstantFile) {
    let bytes = push_constant_bytes(shader, limits::LIMITS.push_constant_bytes);
    if bytes == 0 {
        return;
    }
    let can_share = context.stage() != Stage::Compute && bytes <= VEC4_BYTES * SHARED.vec4s;
    file.push_constants = if context.key.shared_push_constants && can_share {
        SHARED
    } else {
        file.reserve_aligned(bytes.div_ceil(DWORD_BYTES))
    };

    let base = file.push_constants.first_dword();
    rewrite(shader, |b, load: LoadPushConstant| {
        Rewrite::Value(load_bytes(b, b.current_type(), load.offset, base))
    });
}
