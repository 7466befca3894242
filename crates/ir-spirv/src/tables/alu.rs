//! Arithmetic: core opcodes and `GLSL.std.450`.

use ir_core::AluOp;
use spirv::{GlslStd450Op, Op};

use super::two_way;

/// The name by which a module imports the standard extended instructions.
pub(crate) const GLSL_SET: &str = "GLSL.std.450";

two_way! {
    /// `Scale` on a matrix is `OpMatrixTimesScalar`, and `F2FRte` and `F2FRtz` are a decorated
    /// `OpFConvert`.
    alu_to_core, alu_from_core: AluOp = Op {
        FNeg = FNegate, FAdd = FAdd, FSub = FSub, FMul = FMul, FDiv = FDiv, FRem = FRem,
        FMod = FMod, FQuantize16 = QuantizeToF16, INeg = SNegate, IAdd = IAdd, ISub = ISub,
        IMul = IMul, UDiv = UDiv, SDiv = SDiv, UMod = UMod, SRem = SRem, SMod = SMod, INot = Not,
        IAnd = BitwiseAnd, IOr = BitwiseOr, IXor = BitwiseXor, BitReverse = BitReverse,
        IShl = ShiftLeftLogical, UShr = ShiftRightLogical, SShr = ShiftRightArithmetic,
        BitfieldInsert = BitFieldInsert, UBitfieldExtract = BitFieldUExtract,
        SBitfieldExtract = BitFieldSExtract, Not = LogicalNot, And = LogicalAnd, Or = LogicalOr,
        BEq = LogicalEqual, BNe = LogicalNotEqual, FEq = FOrdEqual, FNe = FOrdNotEqual,
        FLt = FOrdLessThan, FLe = FOrdLessThanEqual, FGt = FOrdGreaterThan,
        FGe = FOrdGreaterThanEqual, FEqU = FUnordEqual, FNeU = FUnordNotEqual,
        FLtU = FUnordLessThan, FLeU = FUnordLessThanEqual, FGtU = FUnordGreaterThan,
        FGeU = FUnordGreaterThanEqual, IsNan = IsNan, IsInf = IsInf, IEq = IEqual, INe = INotEqual,
        ULt = ULessThan, ULe = ULessThanEqual, UGt = UGreaterThan, UGe = UGreaterThanEqual,
        SLt = SLessThan, SLe = SLessThanEqual, SGt = SGreaterThan, SGe = SGreaterThanEqual,
        Select = Select, F2U = ConvertFToU, F2S = ConvertFToS, U2F = ConvertUToF,
        S2F = ConvertSToF, U2U = UConvert, S2S = SConvert, BitCount = BitCount, F2F = FConvert,
        Dot = Dot, Any = Any, All = All, UAddCarry = IAddCarry, USubBorrow = ISubBorrow,
        UMulExtended = UMulExtended, SMulExtended = SMulExtended, Bitcast = Bitcast,
        CopyLogical = CopyLogical, ExtractDynamic = VectorExtractDynamic,
        InsertDynamic = VectorInsertDynamic, Scale = VectorTimesScalar,
        MatTimesVec = MatrixTimesVector, VecTimesMat = VectorTimesMatrix,
        MatTimesMat = MatrixTimesMatrix, OuterProduct = OuterProduct, Transpose = Transpose,
    }
}

two_way! {
    /// An operation that is in neither table has to be expanded.
    alu_to_glsl, alu_from_glsl: AluOp = GlslStd450Op {
        FAbs = FAbs, FSign = FSign, FFma = Fma, FFloor = Floor, FCeil = Ceil, FTrunc = Trunc,
        FRound = Round, FRoundEven = RoundEven, FFract = Fract, FSqrt = Sqrt, FRsq = InverseSqrt,
        FExp = Exp, FExp2 = Exp2, FLog = Log, FLog2 = Log2, FPow = Pow, FSin = Sin, FCos = Cos,
        FTan = Tan, FAsin = Asin, FAcos = Acos, FAtan = Atan, FAtan2 = Atan2, FSinh = Sinh,
        FCosh = Cosh, FTanh = Tanh, FAsinh = Asinh, FAcosh = Acosh, FAtanh = Atanh,
        FRadians = Radians, FDegrees = Degrees, FMin = FMin, FMax = FMax, FClamp = FClamp,
        NMin = NMin, NMax = NMax, NClamp = NClamp, FMix = FMix, FStep = Step,
        FSmoothstep = SmoothStep, FLdexp = Ldexp, IAbs = SAbs, ISign = SSign, UMin = UMin,
        UMax = UMax, UClamp = UClamp, SMin = SMin, SMax = SMax, SClamp = SClamp,
        FindLsb = FindILsb, FindUMsb = FindUMsb, FindSMsb = FindSMsb, Length = Length,
        Distance = Distance, Cross = Cross, Normalize = Normalize, FaceForward = FaceForward,
        Reflect = Reflect, Refract = Refract, Modf = ModfStruct, Frexp = FrexpStruct,
        PackSnorm4x8 = PackSnorm4x8, PackUnorm4x8 = PackUnorm4x8, PackSnorm2x16 = PackSnorm2x16,
        PackUnorm2x16 = PackUnorm2x16, PackHalf2x16 = PackHalf2x16,
        UnpackSnorm4x8 = UnpackSnorm4x8, UnpackUnorm4x8 = UnpackUnorm4x8,
        UnpackSnorm2x16 = UnpackSnorm2x16, UnpackUnorm2x16 = UnpackUnorm2x16,
        UnpackHalf2x16 = UnpackHalf2x16, Determinant = Determinant, Inverse = MatrixInverse,
    }
}
