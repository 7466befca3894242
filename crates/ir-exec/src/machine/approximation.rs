//! Other results that Vulkan's precision rules allow an operation to give.
//!
//! A nudge moves only an operation's final result. That misses a rounding inside it: `mod(x, y)` is
//! `x - y * floor(x / y)`, the quotient may be 2.5 units in the last place off, and so `mod(x, x)` may
//! be `x`. Each [`Approximation`] is one consistent way for a GPU to compute such operations.

use ir_builder::eval::{self, Number};
use ir_core::AluOp;

/// The units in the last place by which Vulkan lets every estimated operation be off.
const ESTIMATE_ULPS: i64 = 2;

/// One way of computing the operations that need not be correctly rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Approximation {
    /// A quotient is a product with the divisor's reciprocal.
    Reciprocal,
    /// Each estimated result is a little nearer to zero.
    Low,
    /// Each estimated result is a little further from zero.
    High,
    /// A multiply-add rounds its product.
    Unfused,
    /// A blend is `x + t * (y - x)`, with no rounding on the way, so that `mix(x, x, t)` is `x`.
    PreciseMix,
}

impl Approximation {
    pub(crate) const ALL: [Self; 5] = [
        Self::Reciprocal,
        Self::Low,
        Self::High,
        Self::Unfused,
        Self::PreciseMix,
    ];

    /// The result of `op` on `srcs`, given its `faithful` result.
    pub(super) fn result(self, op: AluOp, srcs: &[Number], faithful: Number) -> Number {
        self.other_result(op, srcs, faithful).unwrap_or(faithful)
    }

    fn other_result(self, op: AluOp, srcs: &[Number], faithful: Number) -> Option<Number> {
        use AluOp::*;
        let exactly = |op, srcs: &[Number]| eval::scalar(op, faithful.scalar(), srcs);
        match (self, op, srcs) {
            (_, FMod | FRem, &[x, y]) => {
                let quotient = self.result(FDiv, srcs, exactly(FDiv, srcs)?);
                let whole = exactly(if op == FMod { FFloor } else { FTrunc }, &[quotient])?;
                exactly(FSub, &[x, exactly(FMul, &[y, whole])?])
            }
            (Self::Reciprocal, FDiv, &[x, y]) => exactly(FMul, &[x, exactly(FRcp, &[y])?]),
            (Self::Unfused, FFma, &[a, b, c]) => exactly(FAdd, &[exactly(FMul, &[a, b])?, c]),
            (Self::PreciseMix, FMix, &[x, y, t]) => {
                let blend = x.float() + t.float() * (y.float() - x.float());
                Some(Number::from_float(faithful.scalar(), blend))
            }
            (Self::Low, ..) if is_estimated(op) => moved(faithful, -ESTIMATE_ULPS),
            (Self::High, ..) if is_estimated(op) => moved(faithful, ESTIMATE_ULPS),
            _ => None,
        }
    }
}

/// Whether Vulkan lets `op` be [`ESTIMATE_ULPS`] off, even where its true result is a float.
fn is_estimated(op: AluOp) -> bool {
    use AluOp::*;
    let is_algebraic = matches!(op, FDiv | FRcp | FSqrt | FRsq);
    let is_exponential = matches!(op, FExp | FExp2 | FLog | FLog2 | FPow);
    let is_circular = matches!(op, FSin | FCos | FTan | FAsin | FAcos | FAtan | FAtan2);
    let is_hyperbolic = matches!(op, FSinh | FCosh | FTanh | FAsinh | FAcosh | FAtanh);
    is_algebraic || is_exponential || is_circular || is_hyperbolic
}

/// The float whose magnitude is `ulps` greater, unless that or `number` is not finite, or the step
/// would pass zero.
fn moved(number: Number, ulps: i64) -> Option<Number> {
    let scalar = number.scalar();
    let moved = Number::new(
        scalar,
        number.bits().wrapping_add_signed(ulps) & scalar.mask(),
    );
    // Counting down from zero wraps round to the bits of a NaN.
    let is_ordinary = number.float().is_finite() && number.float() != 0.0;
    (is_ordinary && moved.float().is_finite()).then_some(moved)
}
