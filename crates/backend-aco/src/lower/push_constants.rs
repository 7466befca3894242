//! Push constants, from arguments or from memory.
//!
//! A dword that arrives in a scalar register costs no load, but such registers are few, and hold
//! only whole dwords at known offsets. The rest is read through a pointer.
//!
//! ```text
//! load_push_constant 8    ->  the argument push_constant[2]
//! load_push_constant %at  ->  load_constant_amd (the argument push_constants), %at
//! ```

use std::collections::BTreeSet;
use std::ops::Range;

use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::LoadPushConstant;
use ir_core::{Inst, Shader, Type, Value, Values};

use super::Arguments;
use crate::hardware::DWORD_BYTES;
use crate::intrinsics::LoadConstantAmd;
use crate::layout::Argument;

/// The most dwords in registers if no pointer is needed: Mesa's `AC_MAX_INLINE_PUSH_CONSTS`.
const INLINE_DWORDS: usize = 32;
/// The most beside a pointer: Mesa's `AC_MAX_INLINE_PUSH_CONSTS_WITH_INDIRECT`.
const INLINE_DWORDS_WITH_POINTER: usize = 8;

pub(super) fn lower(shader: &mut Shader, args: &mut Arguments) {
    let inline = choose_inline_dwords(shader);
    rewrite(shader, |b, load: LoadPushConstant| {
        let ty = b.current_type();
        if let Some(dwords) = known_dwords(b, b.current(), load)
            && dwords.clone().all(|dword| inline.contains(&dword))
        {
            return Rewrite::Value(load_inline(b, args, ty, dwords));
        }
        let from_memory = LoadConstantAmd {
            table: args.load(b, Argument::PushConstants),
            offset: load.offset,
            align: load.align,
        };
        Rewrite::Value(b.emit(ty, from_memory))
    });
}

/// The lowest dwords that are read at known offsets, as many as there are registers for.
fn choose_inline_dwords(shader: &Shader) -> BTreeSet<u32> {
    let mut wanted = BTreeSet::new();
    let mut needs_pointer = false;
    for inst in shader.all_insts() {
        let Some(load) = shader.intrinsic::<LoadPushConstant>(inst) else {
            continue;
        };
        match known_dwords(shader, inst, load) {
            Some(dwords) => wanted.extend(dwords),
            None => needs_pointer = true,
        }
    }
    let room = if needs_pointer || wanted.len() > INLINE_DWORDS {
        INLINE_DWORDS_WITH_POINTER
    } else {
        INLINE_DWORDS
    };
    wanted.into_iter().take(room).collect()
}

/// The dwords that a load reads, if its offset is constant and its components are whole dwords.
fn known_dwords(shader: &Shader, inst: Inst, load: LoadPushConstant) -> Option<Range<u32>> {
    let ty = shader.ty(inst);
    let offset = shader.const_u32(load.offset)?;
    if !offset.is_multiple_of(DWORD_BYTES) || ty.bits() < u32::BITS {
        return None;
    }
    let first = offset / DWORD_BYTES;
    Some(first..first + ty.components() * ty.bits() / u32::BITS)
}

fn load_inline(b: &mut Builder<'_>, args: &mut Arguments, ty: Type, dwords: Range<u32>) -> Value {
    let words: Values = dwords
        .map(|dword| args.load(b, Argument::PushConstant(dword)))
        .collect();
    let mut components = Values::new();
    for component_words in words.chunks((ty.bits() / u32::BITS) as usize) {
        let joined = b.vector(component_words);
        components.push(b.bitcast(joined, ty.with_components(1)));
    }
    b.vector(&components)
}
