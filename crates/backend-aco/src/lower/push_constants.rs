//! Push constants, from arguments or from memory.
//!
//! A dword that arrives in a scalar register costs no load, but such registers are few, and hold
//! only whole dwords at known offsets. The rest is read through a pointer.
//!
//! ```text
//! load_push_constant 8    ->  the argument push_constant[2]
//! load_push_constant %at  ->  load_constant_amd (the argument push_constants), %at
//! ```

use std::ops::Range;

use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::LoadPushConstant;
use ir_core::{Shader, Type, Value, Values};

use crate::intrinsics::LoadConstantAmd;
use crate::layout::{ArgumentKind, UserData};

pub(super) fn lower(shader: &mut Shader, user_data: &UserData) {
    rewrite(shader, |b, load: LoadPushConstant| {
        let ty = b.current_type();
        if let Some(dwords) = UserData::known_dwords(b, b.current(), load)
            && dwords
                .clone()
                .all(|dword| user_data.inline_dwords.contains(&dword))
        {
            return Rewrite::Value(load_inline(b, ty, dwords));
        }
        let from_memory = LoadConstantAmd {
            table: ArgumentKind::PushConstants.load(b),
            offset: load.offset,
            align: load.align,
        };
        Rewrite::Value(b.emit(ty, from_memory))
    });
}

fn load_inline(b: &mut Builder<'_>, ty: Type, dwords: Range<u32>) -> Value {
    let words: Values = dwords
        .map(|dword| ArgumentKind::PushConstant.at(dword).load(b))
        .collect();
    let mut components = Values::new();
    for component_words in words.chunks((ty.bits() / u32::BITS) as usize) {
        let joined = b.vector(component_words);
        components.push(b.bitcast(joined, ty.with_components(1)));
    }
    b.vector(&components)
}
