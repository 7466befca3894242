//! Inputs and outputs as 32-bit components.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, rewrite_each};
use ir_core::intrinsics::WriteMask;
use ir_core::{IoAccess, IoFlags, IoForm, Scalar, Shader, Type};

/// Makes every semantic access one of 32-bit components. A 64-bit component becomes two words; a
/// narrower one or a `bool` is converted, by its value.
///
/// A 16-bit output that transform feedback captures is an error, since converting would change
/// the bytes that it writes. So is a value in the upper half of a component.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_io_to_32_bits(shader: &mut Shader) -> Result<Progress, PassError> {
    require_io_form(shader, "lower_io_to_32_bits", IoForm::Semantic)?;
    let type_of = |s: &Shader, inst, it: &IoAccess| it.value.map_or(s.ty(inst), |v| s.ty(v));
    for inst in shader.all_insts() {
        if let Some(it) = shader.io_access(inst)
            && type_of(shader, inst, &it).bits() < 32
            && (it.io.xfb.is_some() || it.io.flags.contains(IoFlags::HIGH_16_BITS))
        {
            let construct = format!("the captured or packed 16-bit value `{}`", it.io);
            return Err(PassError::unsupported(construct, "declare it with 32 bits"));
        }
    }
    Ok(rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        match type_of(b, inst, &access) {
            ty if ty.bits() == 32 => Rewrite::Keep,
            ty if ty.bits() == 64 => split(b, access, ty),
            ty => convert(b, access, ty),
        }
    }))
}

fn split(b: &mut Builder<'_>, mut access: IoAccess, ty: Type) -> Rewrite {
    let words = Type::vector(Scalar::U32, 2 * ty.components());
    let Some(value) = access.value else {
        return Rewrite::Value(b.emit_io(words, access));
    };
    let written = (0..words.components()).filter(|word| access.mask.contains(word / 2));
    access.mask = WriteMask::new(written.map(|word| 1 << word).sum(), words.components());
    access.value = Some(b.bitcast(value, words));
    b.emit_io(Type::VOID, access);
    Rewrite::Remove
}

fn convert(b: &mut Builder<'_>, mut access: IoAccess, ty: Type) -> Rewrite {
    let Some(narrow) = ty.scalar() else {
        return Rewrite::Keep;
    };
    let wide = match narrow {
        Scalar::F16 => Scalar::F32,
        _ if narrow.is_signed() => Scalar::I32,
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
