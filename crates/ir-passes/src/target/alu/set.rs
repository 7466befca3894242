//! Which ALU operations a target has, at which widths.

use ir_core::{AluOp, Signature, Type};

ir_core::flags! {
    /// Widths that an operation works at.
    pub struct Widths {
        /// `bool`.
        B1 = 0,
        /// 8 bits.
        B8 = 1,
        /// 16 bits.
        B16 = 2,
        /// 32 bits.
        B32 = 3,
        /// 64 bits.
        B64 = 4,
        /// Two 16-bit components at once.
        PAIR16 = 5,
    }
}

impl Widths {
    /// The width that an operation of lowered code is listed under, by the table at [`AluSet`].
    pub fn of_operation(op: AluOp, result: Type, first_source: Type) -> Self {
        if op != AluOp::Bitcast && result.is_vector() {
            return Self::PAIR16;
        }
        Self::of(operation_width(op, result, first_source))
    }

    fn of(bits: u32) -> Self {
        match bits {
            1 => Self::B1,
            8 => Self::B8,
            16 => Self::B16,
            32 => Self::B32,
            _ => Self::B64,
        }
    }
}

/// The scalar operations that a target selects instructions for.
///
/// An operation is listed under one width, although its sources and its result may have several:
///
/// | operation | its width is that of |
/// |---|---|
/// | a selection | the result |
/// | a conversion between an integer and a float | the integer |
/// | any other conversion | the wider side |
/// | counting or finding bits | whichever side does not have 32 bits |
/// | anything else | the first source |
///
/// Shift counts, the offsets and sizes of bitfields, and exponents always have 32 bits. A bitcast
/// that keeps the width, or is between 64 bits and two 32-bit words, is always legal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AluSet {
    widths: [Widths; AluOp::ALL.len()],
}

impl AluSet {
    /// What every other operation can be lowered to: basic 32-bit arithmetic, logic, comparison and
    /// conversion, and `frcp`, `frsq`, `fsqrt`, `fexp2`, `flog2`, `fsin` and `fcos`.
    pub fn minimal() -> Self {
        use AluOp::*;
        let floats = [
            FNeg, FAbs, FAdd, FMul, FFma, FMin, FMax, FTrunc, FEq, FNeU, FLt, FGe,
        ];
        let special_functions = [FRcp, FRsq, FSqrt, FExp2, FLog2, FSin, FCos];
        let ints = [
            IAdd, ISub, IMul, IAnd, IOr, IXor, IShl, UShr, SShr, IEq, INe, ULt, SLt,
        ];
        let empty = Self {
            widths: [Widths::NONE; AluOp::ALL.len()],
        };
        empty
            .with(Widths::B1, &[Not, And, Or])
            .with(Widths::B32, &floats)
            .with(Widths::B32, &special_functions)
            .with(Widths::B32, &ints)
            .with(Widths::B32, &[Select, F2U, F2S, U2F, S2F])
            .with(Widths::B16 | Widths::B32, &[U2U, S2S, F2F])
    }

    /// [`AluSet::minimal`], and the 32-bit operations that most GPUs have: the other comparisons,
    /// minima and maxima, rounding, saturation, bit counting and bit reversal.
    pub fn common() -> Self {
        use AluOp::*;
        Self::minimal()
            .with(Widths::B1, &[BEq, BNe, Select])
            .with(
                Widths::B32,
                &[FFloor, FCeil, FRoundEven, FSat, F2FRte, F2FRtz],
            )
            .with(
                Widths::B32,
                &[INeg, IAbs, INot, UMin, UMax, SMin, SMax, UGe, SGe],
            )
            .with(Widths::B32, &[BitCount, BitReverse, FindUMsb])
    }

    /// This set, and the basic operations on doubles that the others can be lowered to.
    #[must_use]
    pub fn with_doubles(self) -> Self {
        use AluOp::*;
        self.with(
            Widths::B64,
            &[
                FNeg, FAbs, FAdd, FMul, FFma, FMin, FMax, FEq, FNeU, FLt, FGe, F2F,
            ],
        )
    }

    /// This set, and `ops` at `widths`.
    #[must_use]
    pub fn with(mut self, widths: Widths, ops: &[AluOp]) -> Self {
        for &op in ops {
            self.widths[op as usize] |= widths;
        }
        self
    }

    /// This set, less `ops` at `widths`.
    #[must_use]
    pub fn without(mut self, widths: Widths, ops: &[AluOp]) -> Self {
        for &op in ops {
            self.widths[op as usize] = self.widths[op as usize].without(widths);
        }
        self
    }

    /// The widths at which the target has `op`.
    pub fn widths(&self, op: AluOp) -> Widths {
        self.widths[op as usize]
    }

    /// Whether the target has `op` on scalars of this many bits.
    pub fn has(&self, op: AluOp, bits: u32) -> bool {
        self.widths[op as usize].contains(Widths::of(bits))
    }

    /// Whether the target has `op` with this result and these sources.
    pub(crate) fn allows(&self, op: AluOp, result: Type, srcs: &[Type]) -> bool {
        let types = || srcs.iter().copied().chain([result]);
        if op == AluOp::Bitcast {
            let is_two_words = |ty: Type| ty.bits() == 32 && ty.components() == 2;
            let splits_or_joins = || types().any(Type::is_scalar) && types().any(is_two_words);
            return types().all(Type::is_scalar) || splits_or_joins();
        }
        if !types().all(Type::is_scalar) {
            let is_pair = |ty: Type| ty.is_vector() && ty.bits() == 16 && ty.components() == 2;
            return self.widths[op as usize].contains(Widths::PAIR16) && types().all(is_pair);
        }
        // The width of a conversion need not be that of its double, so doubles are checked apart.
        let computes_doubles = op != AluOp::Select && types().any(|ty| ty == Type::F64);
        if computes_doubles && !self.has_doubles() {
            return false;
        }
        let counts = &srcs[first_count_source(op)..];
        counts.iter().all(|ty| ty.bits() == 32)
            && self.has(op, operation_width(op, result, srcs[0]))
    }

    pub(super) fn has_doubles(&self) -> bool {
        self.has(AluOp::FAdd, 64)
    }

    /// Whether any operation works on two 16-bit components at once.
    pub(crate) fn has_pairs(&self) -> bool {
        self.widths
            .iter()
            .any(|widths| widths.contains(Widths::PAIR16))
    }
}

/// The width that an operation is listed under, by the table at [`AluSet`].
pub(super) fn operation_width(op: AluOp, result: Type, first: Type) -> u32 {
    match op.signature() {
        Signature::Select => result.bits(),
        Signature::FloatToInt if op != AluOp::FExponent => result.bits(),
        // Counting or finding bits.
        Signature::IntToInt if !matches!(op, AluOp::U2U | AluOp::S2S) => {
            if first.bits() == 32 {
                result.bits()
            } else {
                first.bits()
            }
        }
        Signature::IntToInt | Signature::FloatToFloat => result.bits().max(first.bits()),
        _ => first.bits(),
    }
}

/// The position of the first source that is a shift count, a bitfield's offset or an exponent.
/// All later sources are such counts too.
pub(super) fn first_count_source(op: AluOp) -> usize {
    match op.signature() {
        Signature::Shift | Signature::Ldexp => 1,
        Signature::Bitfield => op.arity() - 2,
        _ => op.arity(),
    }
}
