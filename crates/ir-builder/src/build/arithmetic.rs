//! Building ALU operations.

use ir_core::{AluOp, Op, Scalar, Signature, Type, Value, Values};

use crate::Builder;
use crate::eval::{Machine, Operand, expand};

/// Declares methods such as `fadd(a, b)`. Each line gives the sources, and then each method's name
/// with its operation.
macro_rules! shorthands {
    ($($srcs:tt: $($name:ident $op:ident),*;)*) => { $($(shorthands!(@one $name $op $srcs);)*)* };
    (@one $name:ident $op:ident ($($src:ident),*)) => {
        #[doc = concat!("[`AluOp::", stringify!($op), "`].")]
        pub fn $name(&mut self, $($src: Value),*) -> Value {
            self.alu(AluOp::$op, &[$($src),*])
        }
    };
}

/// Declares methods such as `iadd_imm(a, 4)`. `unless` names the constant that leaves `a` as it is.
macro_rules! with_immediate {
    ($($name:ident $op:ident $(unless $identity:literal)?,)*) => {$(
        #[doc = concat!("[`AluOp::", stringify!($op), "`] with a constant of the type of `a`.")]
        pub fn $name(&mut self, a: Value, b: u32) -> Value {
            $(if b == $identity {
                return a;
            })?
            let b = self.imm_int(self.ty(a), b.into());
            self.alu(AluOp::$op, &[a, b])
        }
    )*};
}

impl Builder<'_> {
    /// An ALU operation with a result of type `ty`.
    #[inline]
    pub fn alu_as(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Value {
        self.compute(Op::Alu(op), ty, srcs)
    }

    /// An ALU operation whose result type follows from its sources. An integer result has the
    /// signedness of the first source.
    ///
    /// # Panics
    /// On conversions, matrix products and others whose result is open: use [`Builder::alu_as`].
    pub fn alu(&mut self, op: AluOp, srcs: &[Value]) -> Value {
        use Signature::*;
        let first = self.ty(srcs[0]);
        let ty = match op.signature() {
            Float | Int | Bool | Shift | Bitfield | Ldexp | FloatVector => first,
            FloatTest | IntTest => first.with_scalar(Scalar::Bool),
            FloatReduce | BoolReduce => first.with_components(1),
            Select => self.ty(srcs[1]),
            Pack(_) => Type::U32,
            Unpack(count) => Type::vector(Scalar::F32, count),
            _ => match op {
                AluOp::Scale | AluOp::Refract | AluOp::Inverse | AluOp::InsertDynamic => first,
                AluOp::BitCount | AluOp::FindLsb | AluOp::FindUMsb | AluOp::FindSMsb => first,
                AluOp::ExtractDynamic | AluOp::Determinant => first.with_components(1),
                _ => panic!("`{op}` needs a result type"),
            },
        };
        self.alu_as(op, ty, srcs)
    }

    shorthands! {
        (a): fneg FNeg, fabs FAbs, frcp FRcp, ffloor FFloor, ineg INeg, inot INot, not Not;
        (a, b): fadd FAdd, fsub FSub, fmul FMul, fdiv FDiv, fmin FMin, fmax FMax, dot Dot;
        (a, b): iadd IAdd, isub ISub, imul IMul, udiv UDiv, umod UMod, umin UMin, umax UMax;
        (a, b): iand IAnd, ior IOr, ixor IXor, ishl IShl, ushr UShr, sshr SShr, and And, or Or;
        (a, b): ieq IEq, ine INe, ult ULt, uge UGe, slt SLt, sge SGe, feq FEq, flt FLt, fge FGe;
        (condition, if_true, if_false): select Select;
    }

    with_immediate! {
        iadd_imm IAdd unless 0,
        imul_imm IMul unless 1,
        udiv_imm UDiv unless 1,
        umod_imm UMod,
        iand_imm IAnd,
        ior_imm IOr unless 0,
        ishl_imm IShl unless 0,
        ushr_imm UShr unless 0,
        ieq_imm IEq,
        ine_imm INe,
        ult_imm ULt,
    }

    /// The same bits as type `ty`.
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty {
            value
        } else {
            self.alu_as(AluOp::Bitcast, ty, &[value])
        }
    }

    /// The same number with components of type `to`, reading an integer by its own signedness.
    /// Zero is false, and true is one.
    pub fn convert(&mut self, value: Value, to: Scalar) -> Value {
        let from = self.ty(value).scalar().expect("only numbers convert");
        let ty = self.ty(value).with_scalar(to);
        let op = match (from.is_float(), to.is_float()) {
            _ if from == to => return value,
            _ if from == Scalar::Bool => {
                let one_bits = if to.is_float() { to.float_bits(1.0) } else { 1 };
                let one = self.splat_constant(ty, one_bits);
                let zero = self.zero(ty);
                return self.select(value, one, zero);
            }
            _ if to == Scalar::Bool => {
                let zero = self.zero(ty.with_scalar(from));
                // The unordered comparison makes a NaN true.
                let differs = if from.is_float() {
                    AluOp::FNeU
                } else {
                    AluOp::INe
                };
                return self.alu(differs, &[value, zero]);
            }
            (true, true) => AluOp::F2F,
            (true, false) if to.is_signed() => AluOp::F2S,
            (true, false) => AluOp::F2U,
            (false, true) if from.is_signed() => AluOp::S2F,
            (false, true) => AluOp::U2F,
            (false, false) if from.bits() == to.bits() => AluOp::Bitcast,
            (false, false) if from.is_signed() => AluOp::S2S,
            (false, false) => AluOp::U2U,
        };
        self.alu_as(op, ty, &[value])
    }

    /// An ALU operation on numeric values, as scalar component-wise operations. The result is bit
    /// for bit what [`expand`] defines.
    pub fn scalarized(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Value {
        let lanes: Vec<_> = srcs.iter().map(|&src| self.components(src)).collect();
        let operands: Vec<_> = srcs
            .iter()
            .zip(&lanes)
            .map(|(&src, lanes)| Operand::new(self.ty(src), lanes))
            .collect();
        // An operation with two results returns them as a struct.
        let pair = self.as_struct(ty);
        let Some(members) = pair.map(|pair| [pair.members[0].ty, pair.members[1].ty]) else {
            let result = expand(self, op, &[ty], &operands);
            return self.assemble(ty, &result);
        };
        let result = expand(self, op, &members, &operands);
        let halves = result.chunks(result.len() / 2).zip(members);
        let parts: Values = halves
            .map(|(lanes, member)| self.assemble(member, lanes))
            .collect();
        self.construct(ty, &parts)
    }
}

impl Machine for Builder<'_> {
    type Lane = Value;

    fn apply(&mut self, op: AluOp, result: Scalar, srcs: &[Value]) -> Value {
        self.alu_as(op, result.into(), srcs)
    }

    fn literal(&mut self, scalar: Scalar, bits: u64) -> Value {
        self.constant(scalar, bits)
    }
}
