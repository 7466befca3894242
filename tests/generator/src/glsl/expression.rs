//! Random GLSL expressions. Floats stay small whole numbers, so that no rounding can change them.

use std::fmt;

use super::{VARIABLES, Writer};

/// Spreads a small input over all 32 bits, so that signedness makes a difference.
const SPREAD: &str = "2654435761u";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Uint,
    Int,
    Float,
    Bool,
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub(super) kind: Kind,
    pub(super) width: usize,
}

impl Type {
    pub(super) const UINT: Self = Self {
        kind: Kind::Uint,
        width: 1,
    };
    pub(super) const INT: Self = Self {
        kind: Kind::Int,
        width: 1,
    };
    pub(super) const FLOAT: Self = Self {
        kind: Kind::Float,
        width: 1,
    };
    pub(super) const BOOL: Self = Self {
        kind: Kind::Bool,
        width: 1,
    };

    pub(super) const fn pair(kind: Kind) -> Self {
        Self { kind, width: 2 }
    }

    fn of(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// A `uint` that depends on all of a variable of this type.
    pub(super) fn digest(self, variable: &str) -> String {
        match self.width {
            1 => format!("uint(int({variable}))"),
            _ => format!("uint(int({variable}.x) * 7 + int({variable}.y))"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scalar, prefix) = match self.kind {
            Kind::Uint => ("uint", "u"),
            Kind::Int => ("int", "i"),
            Kind::Float => ("float", ""),
            Kind::Bool => ("bool", "b"),
        };
        if self.width == 1 {
            f.write_str(scalar)
        } else {
            write!(f, "{prefix}vec{}", self.width)
        }
    }
}

impl Writer {
    /// A value that reads no variable.
    pub(super) fn initial_value(&mut self, ty: Type) -> String {
        if self.one_in(4) {
            return self.constant(ty);
        }
        let row = self.rng.u32(0..8).to_string();
        self.uniform(ty, &row)
    }

    fn constant(&mut self, ty: Type) -> String {
        format!("{ty}({})", self.pick(&[0, 1, 1, 2, 3, 7, -1, -5]))
    }

    /// A value from one row of the uniforms.
    pub(super) fn uniform(&mut self, ty: Type, row: &str) -> String {
        let first = self.rng.usize(0..=4 - ty.width);
        let lanes = &"xyzw"[first..first + ty.width];
        let word = format!("data.words[{row}].{lanes}");
        let number = format!("data.numbers[{row}].{lanes}");
        match ty.kind {
            Kind::Bool => format!("(({word} & 1u) == 0u)"),
            Kind::Float => format!("{ty}({word} & 7u)"),
            _ if self.rng.bool() => format!("{ty}({word} * {SPREAD})"),
            _ => format!("{ty}({number} - 3)"),
        }
    }

    /// A variable of this type, which can be assigned.
    pub(super) fn variable(&mut self, ty: Type) -> &'static str {
        let fitting: Vec<_> = VARIABLES
            .into_iter()
            .filter(|&(_, other)| other == ty)
            .collect();
        self.pick(&fitting).0
    }

    /// An index below `count`, a power of two. In a loop it is mostly a counter, as it stands.
    pub(super) fn index(&mut self, count: u32) -> String {
        if !self.counters.is_empty() && count >= 8 && !self.one_in(4) {
            return self.pick(&self.counters.clone()).0;
        }
        let ty = self.pick(&[Type::UINT, Type::INT]);
        format!("{} & {ty}({})", self.leaf(ty), count - 1)
    }

    fn leaf(&mut self, ty: Type) -> String {
        match self.rng.u32(0..10) {
            0 => self.constant(ty),
            1 | 2 => {
                let row = self.index(8);
                self.uniform(ty, &row)
            }
            3 if !self.counters.is_empty() => {
                format!("{ty}({})", self.pick(&self.counters.clone()).0)
            }
            4 if ty == Type::UINT => format!("table[{}]", self.index(4)),
            5 if ty == Type::UINT && self.is_compute => format!("cells[{}]", self.index(8)),
            6 if ty.width == 1 && ty != Type::BOOL => {
                format!(
                    "{}.{}",
                    self.variable(Type::pair(ty.kind)),
                    self.pick(&["x", "y"])
                )
            }
            _ => self.variable(ty).to_owned(),
        }
    }

    /// An expression with operations nested up to `depth` deep.
    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 || self.one_in(6) {
            return self.leaf(ty);
        }
        let depth = depth - 1;
        if self.one_in(10) {
            let condition = self.expression(Type::BOOL, depth);
            let [yes, no] = self.operands(ty, depth);
            return format!("({condition} ? {yes} : {no})");
        }
        if ty.width == 2 && self.one_in(4) {
            let [x, y] = self.operands(Type { width: 1, ..ty }, depth);
            return format!("{ty}({x}, {y})");
        }
        if ty.width == 2 && self.one_in(6) {
            return format!("{}.yx", self.expression(ty, depth));
        }
        match ty.kind {
            Kind::Bool => self.condition(depth),
            Kind::Float => self.float(ty, depth),
            Kind::Uint | Kind::Int => self.integer(ty, depth),
        }
    }

    fn operands(&mut self, ty: Type, depth: u32) -> [String; 2] {
        [self.expression(ty, depth), self.expression(ty, depth)]
    }

    /// Two integers. Often one is cast from the other signedness, which an optimiser looks through.
    fn integer_operands(&mut self, ty: Type, depth: u32) -> [String; 2] {
        let other = ty.of(if ty.kind == Kind::Uint {
            Kind::Int
        } else {
            Kind::Uint
        });
        [(); 2].map(|()| {
            if self.one_in(3) {
                format!("{ty}({})", self.expression(other, depth))
            } else {
                self.expression(ty, depth)
            }
        })
    }

    fn condition(&mut self, depth: u32) -> String {
        if self.one_in(8) {
            let ty = Type::pair(self.pick(&[Kind::Uint, Kind::Int]));
            let [left, right] = self.integer_operands(ty, depth);
            return format!("{}(lessThan({left}, {right}))", self.pick(&["any", "all"]));
        }
        let comparisons = ["<", "<=", ">", ">=", "==", "!="];
        let (operators, [left, right]) = match self.rng.u32(0..6) {
            0 => (
                &["&&", "||", "!=", "&& !"][..],
                self.operands(Type::BOOL, depth),
            ),
            1 => (&comparisons[..], self.operands(Type::FLOAT, depth)),
            2 | 3 => (&comparisons[..], self.integer_operands(Type::INT, depth)),
            _ => (&comparisons[..], self.integer_operands(Type::UINT, depth)),
        };
        format!("({left} {} {right})", self.pick(operators))
    }

    fn integer(&mut self, ty: Type, depth: u32) -> String {
        let [left, right] = self.integer_operands(ty, depth);
        let divisor = format!("(({right} & {ty}(7)) + {ty}(1))");
        match self.rng.u32(0..14) {
            0 => format!("({left} / {divisor})"),
            // GLSL leaves the remainder of a negative number undefined.
            1 if ty.kind == Kind::Int => format!("(({left} & 255) % {divisor})"),
            1 => format!("({left} % {divisor})"),
            2 | 3 => {
                let amount = ty.of(self.pick(&[Kind::Uint, Kind::Int]));
                format!(
                    "({left} {} ({amount}({right}) & {amount}(31)))",
                    self.pick(&["<<", ">>"])
                )
            }
            4 => format!(
                "({left} {} {})",
                self.pick(&["<<", ">>"]),
                self.rng.u32(1..32)
            ),
            5 => format!("{}({left}, {right})", self.pick(&["min", "max"])),
            6 => format!("clamp({left}, {ty}(2), {ty}(100))"),
            7 if ty.kind == Kind::Int => format!("{}({left})", self.pick(&["abs", "sign", "-"])),
            7 => format!("(~{left})"),
            8 => format!("{ty}(abs({}))", self.expression(ty.of(Kind::Float), depth)),
            9 if self.is_compute => match self.rng.u32(0..3) {
                0 => format!("bitfieldExtract({left}, 3, 5)"),
                1 => format!("bitfieldInsert({left}, {right}, 4, 9)"),
                _ => format!(
                    "{ty}({}({left}))",
                    self.pick(&["bitCount", "findMSB", "findLSB"])
                ),
            },
            _ => format!(
                "({left} {} {right})",
                self.pick(&["+", "+", "-", "*", "&", "|", "^"])
            ),
        }
    }

    fn float(&mut self, ty: Type, depth: u32) -> String {
        if self.one_in(3) {
            // The top six bits convert exactly, and to another value if the signedness is mistaken.
            let from = ty.of(self.pick(&[Kind::Uint, Kind::Int]));
            let [value, _] = self.integer_operands(from, depth);
            return format!("({ty}({value} & {from}(0xfc000000u)) / 67108864.0)");
        }
        let [left, right] = self.operands(ty, depth);
        match self.rng.u32(0..4) {
            0 => format!("{}({left}, {right})", self.pick(&["min", "max"])),
            _ => format!(
                "clamp({left} {} {right}, -64.0, 64.0)",
                self.pick(&["+", "-", "*"])
            ),
        }
    }
}
