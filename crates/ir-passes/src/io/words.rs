//! Inputs and outputs as 32-bit components.
//!
//! Hardware passes 32-bit words between stages. None has wider ones, and Intel and Adreno have no
//! narrower ones.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, rewrite_each};
use ir_core::intrinsics::WriteMask;
use ir_core::{IoAccess, IoFlags, IoForm, Scalar, Shader, Type};

use super::components::touched_words;

/// Makes every semantic access one of 32-bit components. A 64-bit component becomes two words; a
/// narrower one or a `bool` is converted, by its value.
///
/// A 16-bit output that transform feedback captures is an error, since converting would change
/// the bytes that it writes. So is a value in the upper half of a component.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_io_to_32_bits(shader: &mut Shader) -> Result<Progress, PassError> {
    require_io_form(shader, "lower_io_to_32_bits", IoForm::Semantic)?;
    check_narrow_accesses(shader)?;
    Ok(rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        let ty = access.ty(b, inst);
        match ty.bits() {
            32 => Rewrite::Keep,
            64 => split_into_words(b, access, ty),
            _ => widen(b, access, ty),
        }
    }))
}

fn check_narrow_accesses(shader: &Shader) -> Result<(), PassError> {
    for (inst, access) in shader.io_accesses() {
        let io = access.io;
        let has_fixed_bytes = io.xfb.is_some() || io.flags.contains(IoFlags::HIGH_16_BITS);
        if has_fixed_bytes && access.ty(shader, inst).bits() < 32 {
            let construct = format!("the captured or packed 16-bit value `{io}`");
            return Err(PassError::unsupported(construct, "declare it with 32 bits"));
        }
    }
    Ok(())
}

fn split_into_words(b: &mut Builder<'_>, mut access: IoAccess, ty: Type) -> Rewrite {
    let words = Type::vector(Scalar::U32, 2 * ty.components());
    let Some(value) = access.value else {
        // The rewrite bitcasts the words to the load's type.
        return Rewrite::Value(b.emit_io(words, access));
    };
    access.mask = WriteMask::new(touched_words(access, ty), words.components());
    access.value = Some(b.bitcast(value, words));
    b.emit_io(Type::VOID, access);
    Rewrite::Remove
}

fn widen(b: &mut Builder<'_>, mut access: IoAccess, ty: Type) -> Rewrite {
    let narrow = ty.scalar().expect("an access is of a scalar or vector");
    let wide = match narrow {
        Scalar::F16 => Scalar::F32,
        signed if signed.is_signed() => Scalar::I32,
        _ => Scalar::U32,
    };
    let Some(value) = access.value else {
        let loaded = b.emit_io(ty.with_scalar(wide), access);
        return Rewrite::Value(b.convert(loaded, narrow));
    };
    access.value = Some(b.convert(value, wide));
    b.emit_io(Type::VOID, access);
    Rewrite::Remove
}
