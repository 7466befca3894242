//! The language of the rule table.

use ir_core::{AluOp, Flags, Inst, Op, Shader, Type};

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
    /// What `from` asks of the first three sources, so that most rules are refused at a glance.
    pub(super) outline: Outline,
}

/// The kind of each of three sources, a byte each, and whether the first two are one value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape(u32);

impl Shape {
    const CONSTANT: u8 = 0xff;
    const OTHER: u8 = 0xfe;

    #[inline]
    pub(super) fn of(shader: &Shader, inst: Inst) -> Self {
        let (mut bytes, mut first) = ([0; 4], None);
        for (at, src) in shader.srcs(inst).take(3).enumerate() {
            bytes[at] = match shader.op(src) {
                Op::Alu(op) => op as u8,
                _ if shader.is_constant(src) => Self::CONSTANT,
                _ => Self::OTHER,
            };
            bytes[3] |= u8::from(at == 1 && first == Some(src));
            first = Some(src);
        }
        Self(u32::from_le_bytes(bytes))
    }

    /// With the first two sources in each other's place.
    #[inline]
    pub(super) fn swapped(self) -> Self {
        let [a, b, c, same] = self.0.to_le_bytes();
        Self(u32::from_le_bytes([b, a, c, same]))
    }
}

const _: () = assert!(AluOp::ALL.len() <= Shape::OTHER as usize);

/// The shapes that a pattern can match.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outline {
    shape: u32,
    /// The bytes of `shape` that count.
    mask: u32,
}

impl Outline {
    pub(super) const fn of(operands: &[Pattern]) -> Self {
        let (mut shape, mut mask, mut at) = ([0; 4], [0; 4], 0);
        while at < operands.len() && at < 3 {
            (shape[at], mask[at]) = match operands[at] {
                Pattern::Any(_) => (0, 0),
                Pattern::Constant(_) | Pattern::Number(_) => (Shape::CONSTANT, 0xff),
                Pattern::Op(op, _) => (op as u8, 0xff),
            };
            at += 1;
        }
        if let [Pattern::Any(a), Pattern::Any(b), ..] = *operands
            && a == b
        {
            (shape[3], mask[3]) = (1, 1);
        }
        Self {
            shape: u32::from_le_bytes(shape),
            mask: u32::from_le_bytes(mask),
        }
    }

    #[inline]
    pub(super) fn admits(self, shape: Shape) -> bool {
        shape.0 & self.mask == self.shape
    }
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
                    outline: Outline::of(&[$(pattern!($operand)),*]),
                }),*] },)*
                _ => &[],
            }
        }
    };
}
pub(super) use {pattern, rules};
