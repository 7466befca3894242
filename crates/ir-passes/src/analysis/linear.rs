//! An integer as a sum of multiples of other values, plus a constant.
//!
//! `(i + 1) * 4` and `i * 4` have the same terms, so they lie a known distance apart. All of it wraps
//! at the integer's own width, as its operations do, so the form is exact.

use arrayvec::ArrayVec;
use ir_core::{AluOp, Op, Shader, Value};

/// How many operations are looked through. Each adds at most one term.
const MAX_STEPS: usize = 7;

/// Values and their factors, in the order of the values.
pub(crate) type Terms = ArrayVec<(Value, u64), { MAX_STEPS + 1 }>;

pub(crate) struct LinearForm {
    pub(crate) terms: Terms,
    /// It is sign-extended.
    pub(crate) constant: i64,
}

impl LinearForm {
    /// The form of the scalar integer `value`.
    pub(crate) fn of(shader: &Shader, value: Value) -> Self {
        let scalar = shader.ty(value).scalar().expect("it is an integer");
        let mut constant = 0u64;
        let mut terms = Terms::new();
        let mut pending = Terms::from_iter([(value, 1)]);
        let mut steps = 0;
        while let Some((value, factor)) = pending.pop() {
            if let Some(bits) = shader.const_bits(value) {
                constant = constant.wrapping_add(bits.wrapping_mul(factor));
            } else if steps < MAX_STEPS
                && let Some(parts) = parts_of(shader, value)
            {
                steps += 1;
                pending.extend(
                    parts
                        .into_iter()
                        .map(|(part, times)| (part, factor.wrapping_mul(times))),
                );
            } else if let Some((_, total)) = terms.iter_mut().find(|(term, _)| *term == value) {
                *total = total.wrapping_add(factor) & scalar.mask();
            } else {
                terms.push((value, factor & scalar.mask()));
            }
        }
        terms.retain(|(_, factor)| *factor != 0);
        terms.sort_unstable();
        Self {
            terms,
            constant: scalar.sign_extend(constant),
        }
    }
}

/// The values, with their factors, that `value` is the sum of.
fn parts_of(shader: &Shader, value: Value) -> Option<ArrayVec<(Value, u64), 2>> {
    let Op::Alu(op) = shader.op(value) else {
        return None;
    };
    let first = shader.src(value, 0);
    let second = || shader.src(value, 1);
    let times = |part, factor| ArrayVec::from_iter([(part, factor)]);
    Some(match op {
        AluOp::IAdd => [(first, 1), (second(), 1)].into(),
        AluOp::ISub => [(first, 1), (second(), u64::MAX)].into(),
        AluOp::IMul => match shader.const_bits(first) {
            Some(factor) => times(second(), factor),
            None => times(first, shader.const_bits(second())?),
        },
        AluOp::IShl => times(first, 1u64.checked_shl(shader.const_u32(second())?)?),
        AluOp::Bitcast if shader.ty(first).is_int() && shader.ty(first).is_scalar() => {
            times(first, 1)
        }
        _ => return None,
    })
}
