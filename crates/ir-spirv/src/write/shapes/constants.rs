//! Constants that a compiler would reject where they stand.
//!
//! Inlining and unrolling make constants of variables, also in code that a guard keeps from
//! running: `i < n ? a[i] : 0` becomes `a[-1]`. SPIR-V forbids a negative constant index, and GLSL,
//! HLSL and WGSL reject any that is out of range, a division by zero and a shift past the width.
//! Such an operand keeps its value, and is written so that it is no constant expression.

use ir_core::{AluOp, Op, Shader, Signature, Type, Value};
use spirv::Op as Spv;

use crate::write::Writer;
use crate::write::words::{Id, Operands};

/// Whether `test` holds for the bits of any scalar in a numeric constant. Translators take what is
/// undefined for zero.
fn any_scalar(shader: &Shader, value: Value, test: &impl Fn(u64) -> bool) -> bool {
    match shader.op(value) {
        Op::Const(_) => shader.const_bits(value).is_some_and(test),
        Op::Undef => test(0),
        Op::Composite => shader
            .srcs(value)
            .any(|part| any_scalar(shader, part, test)),
        _ => false,
    }
}

impl Writer<'_> {
    /// Whether `src`, at `position` among the sources of an `op` with a result of type `ty`, is a
    /// constant for which that operation is undefined.
    #[inline]
    pub(in crate::write) fn is_rejected_operand(
        &self,
        op: AluOp,
        position: usize,
        src: Value,
        ty: Type,
    ) -> bool {
        use AluOp::{SDiv, SMod, SRem, UDiv, UMod};
        if position != 1 || self.at_module_level {
            return false;
        }
        let src = self.flow.resolve(src);
        match op {
            UDiv | UMod | SDiv | SRem | SMod => any_scalar(self.shader, src, &|bits| bits == 0),
            _ if op.signature() == Signature::Shift => {
                any_scalar(self.shader, src, &|bits| bits >= u64::from(ty.bits()))
            }
            _ => false,
        }
    }

    /// The id of `index`, which picks a part of a `whole`.
    pub(in crate::write) fn index(&mut self, index: Value, whole: Type) -> Id {
        let shader = self.shader;
        let index = self.flow.resolve(index);
        if shader.const_bits(index).is_none() {
            return self.value_of_either_sign(index).id;
        }
        // An index is signed whatever its type, which bounds it even in an array of unknown length.
        let count = shader.part_count(whole).unwrap_or(i32::MAX.cast_unsigned());
        match shader.const_u32(index) {
            Some(part) if part < count => self.small_int(part),
            _ => {
                let id = self.value(index);
                self.disguise(id, shader.ty(index))
            }
        }
    }

    /// Whether `value` is a 32-bit float constant that holds an infinity or a NaN.
    pub(in crate::write) fn is_non_finite(&self, value: Value) -> bool {
        let ty = self.shader.ty(value);
        let is_non_finite = |bits: u64| !f32::from_bits(bits as u32).is_finite();
        ty.is_float() && ty.bits() == 32 && any_scalar(self.shader, value, &is_non_finite)
    }

    /// Makes such a constant from its bits, since naga takes only finite literals.
    pub(in crate::write) fn non_finite(&mut self, value: Value) -> Id {
        let shader = self.shader;
        let ty = shader.ty(value);
        self.once_in_block(value, ty, |writer| match shader.const_bits(value) {
            Some(bits) => {
                let bits = writer.splat(Type::U32, bits);
                writer.op(Spv::Bitcast, ty, &[bits])
            }
            None => {
                let parts: Operands = shader.srcs(value).map(|part| writer.value(part)).collect();
                writer.op(Spv::CompositeConstruct, ty, &parts)
            }
        })
    }
}
