//! The language of the rule table.

use ir_core::{AluOp, Flags, Type};

#[derive(Clone, Copy, Debug)]
pub(super) enum Pattern {
    /// Any value. One name means one value.
    Any(usize),
    /// Any constant.
    Constant(usize),
    /// This number in every component, as the type at hand. True is 1.
    Number(f64),
    /// The first two operands of a commutative operation match in either order.
    Op(AluOp, &'static [Pattern]),
}

#[derive(Debug)]
pub(super) struct Rule {
    pub(super) from: Pattern,
    /// At most one operation, over names, numbers and expressions of constants, so that no rule
    /// adds an instruction.
    pub(super) to: Pattern,
    /// The restrictions under which the rule is wrong. An exact rule has none.
    pub(super) assumes_no: Flags,
}

pub(super) fn bits(ty: Type, number: f64) -> Option<u64> {
    let scalar = ty.scalar()?;
    Some(if scalar.is_float() {
        scalar.float_bits(number)
    } else {
        number as i64 as u64 & scalar.mask()
    })
}

macro_rules! pattern {
    (a) => { Pattern::Any(0) };
    (b) => { Pattern::Any(1) };
    (c) => { Pattern::Any(2) };
    (d) => { Pattern::Any(3) };
    (K) => { Pattern::Constant(4) };
    (L) => { Pattern::Constant(5) };
    (($op:ident $($operand:tt)*)) => { Pattern::Op(AluOp::$op, &[$(pattern!($operand)),*]) };
    ([$number:literal]) => { Pattern::Number($number as f64) };
    ($number:literal) => { Pattern::Number($number as f64) };
}

/// Each line is `exact` or `inexact(what it ignores)`, the operands, and what they become.
macro_rules! rules {
    (@assumes exact) => { Flags::NONE };
    (@assumes inexact $($flag:ident)+) => { Flags::NONE$(.with(Flags::$flag))+ };
    ($($op:ident { $($exactness:ident $(($($flag:ident)|+))?: [$($operand:tt)*] => $to:tt;)* })*) => {
        pub(super) fn rules_for(op: AluOp) -> &'static [Rule] {
            match op {
                $(AluOp::$op => const { &[$(Rule {
                    from: pattern!(($op $($operand)*)),
                    to: pattern!($to),
                    assumes_no: rules!(@assumes $exactness $($($flag)+)?),
                }),*] },)*
                _ => &[],
            }
        }
    };
}
pub(super) use {pattern, rules};
