//! The language of the rule table.

use ir_core::{AluOp, Flags, Inst, Op, Shader, Type, Value};

/// How many names a rule can bind: `a` to `d`, and then `K` and `L`.
pub(super) const NAMES: usize = 6;

/// One side of a rule, or a part of one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pattern {
    /// Any value. Where a name comes twice, it must be the same value.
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

/// A summary of an instruction's sources, which one comparison can test against an [`Outline`].
///
/// The first three bytes are the kinds of the first three sources: an ALU operation's number, a
/// [`ConstantKind`] or `OTHER`. The last byte is 1 if the first two sources are the same value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape(u32);

impl Shape {
    const OTHER: u8 = ConstantKind::COMMON_BITS - 1;
    /// How many sources have a byte.
    const SOURCES: usize = 3;
    /// The position of the byte that compares the first two sources.
    const SAME: usize = 3;

    #[inline]
    pub(super) fn of(shader: &Shader, inst: Inst) -> Self {
        let mut bytes = [0; 4];
        let mut previous = None;
        for (position, src) in shader.srcs(inst).take(Self::SOURCES).enumerate() {
            bytes[position] = match shader.op(src) {
                Op::Alu(op) => op as u8,
                _ if shader.is_constant(src) => ConstantKind::of(shader, src) as u8,
                _ => Self::OTHER,
            };
            if position == 1 && previous == Some(src) {
                bytes[Self::SAME] = 1;
            }
            previous = Some(src);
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

/// The constants that most rules ask for, told from the rest.
#[derive(Clone, Copy)]
#[repr(u8)]
enum ConstantKind {
    /// All its bits are clear.
    Zero = Self::COMMON_BITS,
    One,
    /// Its sign bit is set.
    Negative,
    Other,
}

impl ConstantKind {
    /// The bits that every kind has, and no other byte of a [`Shape`].
    const COMMON_BITS: u8 = 0xfc;

    fn of(shader: &Shader, constant: Value) -> Self {
        let ty = shader.ty(constant);
        match shader.splat_bits(constant) {
            None => Self::Other,
            Some(0) => Self::Zero,
            one if one == bits(ty, 1.0) => Self::One,
            Some(bits) if bits >> (ty.bits() - 1) != 0 => Self::Negative,
            Some(_) => Self::Other,
        }
    }

    /// The kind of `number` in any type that can hold it.
    const fn of_number(number: f64) -> Self {
        if number.is_sign_negative() {
            Self::Negative
        } else if number == 0.0 {
            Self::Zero
        } else if number == 1.0 {
            Self::One
        } else {
            Self::Other
        }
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
        let mut shape = [0; 4];
        let mut mask = [0; 4];
        let mut position = 0;
        while position < operands.len() && position < Shape::SOURCES {
            (shape[position], mask[position]) = match operands[position] {
                Pattern::Any(_) => (0, 0),
                Pattern::Constant(_) => (ConstantKind::COMMON_BITS, ConstantKind::COMMON_BITS),
                Pattern::Number(number) => (ConstantKind::of_number(number) as u8, u8::MAX),
                Pattern::Op(op, _) => (op as u8, u8::MAX),
            };
            position += 1;
        }
        if let [Pattern::Any(a), Pattern::Any(b), ..] = *operands
            && a == b
        {
            shape[Shape::SAME] = 1;
            mask[Shape::SAME] = u8::MAX;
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

/// The bits of `number` as a scalar of `ty`, if that is numeric.
pub(super) fn bits(ty: Type, number: f64) -> Option<u64> {
    let scalar = ty.scalar()?;
    Some(if scalar.is_float() {
        scalar.float_bits(number)
    } else {
        number as i64 as u64 & scalar.mask()
    })
}

/// Builds a [`Pattern`]. A negative number goes in brackets, as `[-1.0]`, to be one token tree.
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
