//! Lets a texture instruction read its handle straight from a constant bank.
//!
//! That saves the load and a register. If it empties the second vector of operands, the first is
//! shared out between the two, since shorter vectors are easier to allocate (`nak_nir_lower_tex.c`).
//!
//! ```text
//! %handle = ldc_nv 1, 0, base=8
//! %c = tex_nv %uv, second=%handle    =>    %c = tex_nv %u, second=%v, options=bank|scalar, bank_handle=0x10008
//! ```

use ir_builder::{Builder, Rewrite};
use ir_core::{Shader, Value, Values};

use super::without_bitcasts;
use crate::hardware::texture::BANK_OFFSET_BITS;
use crate::intrinsics::{LdcNv, TexNv, TexOp, TexOptions};

pub(super) fn use_bank(b: &mut Builder<'_>, tex: TexNv) -> Rewrite {
    let is_first = tex.op.has_handle_first();
    let holder = if is_first {
        Some(tex.first)
    } else {
        tex.second
    };
    let Some(holder) = holder.filter(|_| !tex.options.contains(TexOptions::BANK)) else {
        return Rewrite::Keep;
    };
    let held = b.components(holder);
    let Some(bank_handle) = place_in_bank(b, held[0]) else {
        // Taking the vector apart may have added extracts.
        return Rewrite::Changed;
    };
    let rest = Values::from(&held[1..]);
    let (mut first, mut second) = if is_first {
        (
            rest,
            tex.second
                .map_or_else(Values::new, |second| b.components(second)),
        )
    } else {
        (b.components(tex.first), rest)
    };
    if first.is_empty() {
        first.push(b.imm_u32(0));
    }
    let can_share = matches!(tex.op, TexOp::Sample | TexOp::Fetch | TexOp::Gather);
    let shares = can_share && second.is_empty();
    if shares {
        let (earlier, later) = first.split_at(first.len().div_ceil(2));
        second = later.into();
        first = earlier.into();
    }
    let bound = TexNv {
        first: b.vector(&first),
        second: (!second.is_empty()).then(|| b.vector(&second)),
        options: tex.options | TexOptions::BANK | TexOptions::SCALAR.when(shares),
        bank_handle,
        ..tex
    };
    Rewrite::Value(b.emit(b.current_type(), bound))
}

/// The bank and the offset that `handle` is loaded from, if both are constant.
fn place_in_bank(shader: &Shader, handle: Value) -> Option<u32> {
    let load: LdcNv = shader.intrinsic(without_bitcasts(shader, handle))?;
    let bank = shader.const_u32(load.bank)?;
    (shader.const_u32(load.offset)? == 0).then_some(bank << BANK_OFFSET_BITS | load.base)
}
