//! The ALU operations and the shapes of their operands.

/// How an operation's sources and result relate. "Alike" means the same number of components and
/// the same width; integers may differ in signedness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Signature {
    /// Floats, all of the result's type.
    Float,
    /// Integers, all alike.
    Int,
    /// Booleans, all of the result's type.
    Bool,
    /// Floats of one type, to a boolean for each component.
    FloatTest,
    /// Integers that are alike, to a boolean for each component.
    IntTest,
    /// An integer like the result, and a count of any width for each component.
    Shift,
    /// Integers like the result, then a scalar offset and a scalar count.
    Bitfield,
    /// A float, and an integer exponent for each component.
    Ldexp,
    /// Float components to integer ones.
    FloatToInt,
    /// Integer components to float ones.
    IntToFloat,
    /// Integer components to integers of any width.
    IntToInt,
    /// Float components to floats of any width.
    FloatToFloat,
    /// A boolean, or one for each component, and two values of the result's type.
    Select,
    /// Floats of one type, to one scalar.
    FloatReduce,
    /// A boolean vector, to one boolean.
    BoolReduce,
    /// Float vectors of the result's type, where each component depends on all.
    FloatVector,
    /// Sources of one type, to a struct of two members of that shape.
    Pair,
    /// A float vector with this many components, to a 32-bit integer.
    Pack(u32),
    /// A 32-bit integer, to a float vector with this many components.
    Unpack(u32),
    /// A rule of its own, which the operation's description gives.
    Special,
}

macro_rules! alu_ops {
    ($($signature:expr => { $($variant:ident $name:literal $arity:literal $doc:literal,)* })*) => {
        crate::symbols! {
            /// An operation with no effects. Sources are called `a`, `b`, `c` and `d`.
            pub enum AluOp { $($(#[doc = $doc] $variant = $name,)*)* }
        }

        impl AluOp {
            /// How many sources it takes.
            #[inline]
            pub const fn arity(self) -> usize {
                match self { $($(Self::$variant => $arity,)*)* }
            }

            /// How its sources and result relate.
            #[inline]
            pub const fn signature(self) -> Signature {
                use Signature::*;
                match self { $($(Self::$variant => $signature,)*)* }
            }

            /// What it computes, in a line.
            pub const fn description(self) -> &'static str {
                match self { $($(Self::$variant => $doc,)*)* }
            }
        }
    };
}

alu_ops! {
    Float => {
        FNeg "fneg" 1 "`-a`.",
        FAbs "fabs" 1 "`a` without its sign.",
        FSign "fsign" 1 "-1, 0 or 1.",
        FAdd "fadd" 2 "`a + b`.",
        FSub "fsub" 2 "`a - b`.",
        FMul "fmul" 2 "`a * b`.",
        FDiv "fdiv" 2 "`a / b`.",
        FRem "frem" 2 "The remainder with the sign of `a`.",
        FMod "fmod" 2 "The remainder with the sign of `b`.",
        FFma "ffma" 3 "`a * b + c`, fused or not.",
        FRcp "frcp" 1 "`1 / a`.",
        FFloor "ffloor" 1 "Rounds down.",
        FCeil "fceil" 1 "Rounds up.",
        FTrunc "ftrunc" 1 "Rounds toward zero.",
        FRound "fround" 1 "Rounds to nearest; a tie may go either way.",
        FRoundEven "fround_even" 1 "Rounds to nearest, ties to even.",
        FFract "ffract" 1 "`a - floor(a)`.",
        FSqrt "fsqrt" 1 "The square root.",
        FRsq "frsq" 1 "`1 / sqrt(a)`.",
        FExp "fexp" 1 "e to the power `a`.",
        FExp2 "fexp2" 1 "2 to the power `a`.",
        FLog "flog" 1 "The natural logarithm.",
        FLog2 "flog2" 1 "The base-2 logarithm.",
        FPow "fpow" 2 "`a` to the power `b`; undefined if `a` is negative.",
        FSin "fsin" 1 "The sine.",
        FCos "fcos" 1 "The cosine.",
        FTan "ftan" 1 "The tangent.",
        FAsin "fasin" 1 "The arc sine.",
        FAcos "facos" 1 "The arc cosine.",
        FAtan "fatan" 1 "The arc tangent.",
        FAtan2 "fatan2" 2 "The angle of the point (`b`, `a`).",
        FSinh "fsinh" 1 "The hyperbolic sine.",
        FCosh "fcosh" 1 "The hyperbolic cosine.",
        FTanh "ftanh" 1 "The hyperbolic tangent.",
        FAsinh "fasinh" 1 "The inverse hyperbolic sine.",
        FAcosh "facosh" 1 "The inverse hyperbolic cosine.",
        FAtanh "fatanh" 1 "The inverse hyperbolic tangent.",
        FRadians "fradians" 1 "Degrees to radians.",
        FDegrees "fdegrees" 1 "Radians to degrees.",
        FMin "fmin" 2 "The lesser; either if one is NaN.",
        FMax "fmax" 2 "The greater; either if one is NaN.",
        FClamp "fclamp" 3 "`fmin(fmax(a, b), c)`; undefined if `b > c`.",
        NMin "nmin" 2 "The lesser; the other if one is NaN.",
        NMax "nmax" 2 "The greater; the other if one is NaN.",
        NClamp "nclamp" 3 "`nmin(nmax(a, b), c)`; undefined if `b > c`.",
        FSat "fsat" 1 "`nclamp(a, 0, 1)`.",
        FMix "fmix" 3 "`a * (1 - c) + b * c`.",
        FStep "fstep" 2 "0 if `b < a`, and otherwise 1.",
        FSmoothstep "fsmoothstep" 3 "A smooth step of `c` from the edge `a` to the edge `b`.",
        FQuantize16 "fquantize16" 1 "The nearest value that a normal half can hold, or zero.",
        FSignificand "fsignificand" 1 "`a` scaled by a power of two to a magnitude from 0.5 to below 1.",
    }
    Ldexp => {
        FLdexp "fldexp" 2 "`a` times 2 to the power `b`.",
    }
    Int => {
        INeg "ineg" 1 "`-a`.",
        IAbs "iabs" 1 "The magnitude of the signed `a`.",
        ISign "isign" 1 "-1, 0 or 1.",
        IAdd "iadd" 2 "`a + b`, wrapping.",
        ISub "isub" 2 "`a - b`, wrapping.",
        IMul "imul" 2 "The low half of `a * b`.",
        UMulHigh "umul_high" 2 "The high half of the unsigned product.",
        SMulHigh "smul_high" 2 "The high half of the signed product.",
        UDiv "udiv" 2 "The unsigned quotient; undefined if `b` is 0.",
        SDiv "sdiv" 2 "The signed quotient; undefined if `b` is 0 or it overflows.",
        UMod "umod" 2 "The unsigned remainder.",
        SRem "srem" 2 "The remainder with the sign of `a`.",
        SMod "smod" 2 "The remainder with the sign of `b`.",
        UMin "umin" 2 "The unsigned lesser.",
        UMax "umax" 2 "The unsigned greater.",
        UClamp "uclamp" 3 "`umin(umax(a, b), c)`; undefined if `b > c`.",
        SMin "smin" 2 "The signed lesser.",
        SMax "smax" 2 "The signed greater.",
        SClamp "sclamp" 3 "`smin(smax(a, b), c)`; undefined if `b > c`.",
        INot "inot" 1 "Flips every bit.",
        IAnd "iand" 2 "Bitwise and.",
        IOr "ior" 2 "Bitwise or.",
        IXor "ixor" 2 "Bitwise exclusive or.",
        BitReverse "bit_reverse" 1 "The bits in reverse order.",
    }
    Shift => {
        IShl "ishl" 2 "`a << b`; undefined unless `b` is less than the width.",
        UShr "ushr" 2 "`a >> b`, filling with zeros.",
        SShr "sshr" 2 "`a >> b`, filling with the sign.",
    }
    Bitfield => {
        BitfieldInsert "bitfield_insert" 4 "`a`, with `d` bits from bit `c` taken from the low end of `b`.",
        UBitfieldExtract "ubitfield_extract" 3 "`c` bits of `a` from bit `b`, zero-extended.",
        SBitfieldExtract "sbitfield_extract" 3 "`c` bits of `a` from bit `b`, sign-extended.",
    }
    Bool => {
        Not "not" 1 "Logical not.",
        And "and" 2 "Logical and.",
        Or "or" 2 "Logical or.",
        BEq "beq" 2 "Whether both are the same.",
        BNe "bne" 2 "Whether they differ.",
    }
    FloatTest => {
        FEq "feq" 2 "`a == b`; false on NaN.",
        FNe "fne" 2 "`a != b`; false on NaN.",
        FLt "flt" 2 "`a < b`; false on NaN.",
        FLe "fle" 2 "`a <= b`; false on NaN.",
        FGt "fgt" 2 "`a > b`; false on NaN.",
        FGe "fge" 2 "`a >= b`; false on NaN.",
        FEqU "fequ" 2 "`a == b`; true on NaN.",
        FNeU "fneu" 2 "`a != b`; true on NaN.",
        FLtU "fltu" 2 "`a < b`; true on NaN.",
        FLeU "fleu" 2 "`a <= b`; true on NaN.",
        FGtU "fgtu" 2 "`a > b`; true on NaN.",
        FGeU "fgeu" 2 "`a >= b`; true on NaN.",
        IsNan "is_nan" 1 "Whether `a` is NaN.",
        IsInf "is_inf" 1 "Whether `a` is infinite.",
    }
    IntTest => {
        IEq "ieq" 2 "`a == b`.",
        INe "ine" 2 "`a != b`.",
        ULt "ult" 2 "Unsigned `a < b`.",
        ULe "ule" 2 "Unsigned `a <= b`.",
        UGt "ugt" 2 "Unsigned `a > b`.",
        UGe "uge" 2 "Unsigned `a >= b`.",
        SLt "slt" 2 "Signed `a < b`.",
        SLe "sle" 2 "Signed `a <= b`.",
        SGt "sgt" 2 "Signed `a > b`.",
        SGe "sge" 2 "Signed `a >= b`.",
    }
    Select => {
        Select "select" 3 "`b` where `a` is true, and otherwise `c`. No pass makes one between images.",
    }
    FloatToInt => {
        F2U "f2u" 1 "Truncates to an unsigned integer; undefined out of range.",
        F2S "f2s" 1 "Truncates to a signed integer; undefined out of range.",
        FExponent "fexponent" 1 "The power of two that goes with `fsignificand`.",
    }
    IntToFloat => {
        U2F "u2f" 1 "The unsigned `a` as a float.",
        S2F "s2f" 1 "The signed `a` as a float.",
    }
    IntToInt => {
        U2U "u2u" 1 "Zero-extends or truncates.",
        S2S "s2s" 1 "Sign-extends or truncates.",
        BitCount "bit_count" 1 "How many bits are set.",
        FindLsb "find_lsb" 1 "The lowest set bit, or -1.",
        FindUMsb "find_umsb" 1 "The highest set bit, or -1.",
        FindSMsb "find_smsb" 1 "The highest bit that differs from the sign, or -1.",
    }
    FloatToFloat => {
        F2F "f2f" 1 "Changes width, rounding as the entry point says.",
        F2FRte "f2f_rte" 1 "Changes width, rounding to nearest even.",
        F2FRtz "f2f_rtz" 1 "Changes width, rounding toward zero.",
    }
    FloatReduce => {
        Dot "dot" 2 "The dot product.",
        Length "length" 1 "The Euclidean length.",
        Distance "distance" 2 "`length(a - b)`.",
    }
    BoolReduce => {
        Any "any" 1 "Whether any component is true.",
        All "all" 1 "Whether every component is true.",
    }
    FloatVector => {
        Cross "cross" 2 "The cross product of two 3-vectors.",
        Normalize "normalize" 1 "`a / length(a)`.",
        FaceForward "face_forward" 3 "`a` if `dot(c, b) < 0`, and otherwise `-a`.",
        Reflect "reflect" 2 "`a` mirrored in the plane with normal `b`.",
    }
    Pair => {
        Modf "modf" 1 "The fraction and the whole part of a float.",
        Frexp "frexp" 1 "`fsignificand` and `fexponent`.",
        UAddCarry "uadd_carry" 2 "The sum and the carry.",
        USubBorrow "usub_borrow" 2 "The difference and the borrow.",
        UMulExtended "umul_extended" 2 "The low and high halves of the unsigned product.",
        SMulExtended "smul_extended" 2 "The low and high halves of the signed product.",
    }
    Pack(4) => {
        PackSnorm4x8 "pack_snorm_4x8" 1 "Four floats from -1 to 1 as bytes, the first lowest.",
        PackUnorm4x8 "pack_unorm_4x8" 1 "Four floats from 0 to 1 as bytes.",
    }
    Pack(2) => {
        PackSnorm2x16 "pack_snorm_2x16" 1 "Two floats from -1 to 1 as 16-bit integers.",
        PackUnorm2x16 "pack_unorm_2x16" 1 "Two floats from 0 to 1 as 16-bit integers.",
        PackHalf2x16 "pack_half_2x16" 1 "Two floats as halves.",
    }
    Unpack(4) => {
        UnpackSnorm4x8 "unpack_snorm_4x8" 1 "Undoes `pack_snorm_4x8`.",
        UnpackUnorm4x8 "unpack_unorm_4x8" 1 "Undoes `pack_unorm_4x8`.",
    }
    Unpack(2) => {
        UnpackSnorm2x16 "unpack_snorm_2x16" 1 "Undoes `pack_snorm_2x16`.",
        UnpackUnorm2x16 "unpack_unorm_2x16" 1 "Undoes `pack_unorm_2x16`.",
        UnpackHalf2x16 "unpack_half_2x16" 1 "Undoes `pack_half_2x16`.",
    }
    Special => {
        Bitcast "bitcast" 1 "The same bits as another scalar or vector type, first component lowest.",
        CopyLogical "copy_logical" 1 "An array or struct as another type that differs only in layout.",
        ExtractDynamic "extract_dynamic" 2 "Component `b` of the vector `a`.",
        InsertDynamic "insert_dynamic" 3 "The vector `a`, with `b` as component `c`.",
        Refract "refract" 3 "`a` bent at the surface with normal `b`, by the scalar ratio `c`.",
        Scale "scale" 2 "The float vector or matrix `a` times the scalar `b`.",
        MatTimesVec "mat_times_vec" 2 "A matrix times a column vector.",
        VecTimesMat "vec_times_mat" 2 "A row vector times a matrix.",
        MatTimesMat "mat_times_mat" 2 "The matrix product.",
        OuterProduct "outer_product" 2 "The column vector `a` times the row vector `b`.",
        Transpose "transpose" 1 "A matrix with rows and columns swapped.",
        Determinant "determinant" 1 "The determinant of a square matrix.",
        Inverse "inverse" 1 "The inverse of a square matrix.",
    }
}

impl AluOp {
    /// Whether each component of the result depends only on that component of each source. A
    /// scalar source beside vectors, such as a bitfield's offset, serves every component.
    #[inline]
    pub const fn is_componentwise(self) -> bool {
        use Signature::*;
        !matches!(
            self.signature(),
            FloatReduce | BoolReduce | FloatVector | Pair | Pack(_) | Unpack(_) | Special
        )
    }

    /// Whether its first two sources can be swapped.
    #[inline]
    pub const fn is_commutative(self) -> bool {
        use AluOp::*;
        let is_float = matches!(
            self,
            FAdd | FMul | FFma | FMin | FMax | NMin | NMax | Dot | Distance
        );
        let is_integer = matches!(
            self,
            IAdd | IMul | UMulHigh | SMulHigh | UMin | UMax | SMin | SMax
        );
        let is_logic = matches!(self, IAnd | IOr | IXor | And | Or);
        let is_equality = matches!(self, BEq | BNe | FEq | FNe | FEqU | FNeU | IEq | INe);
        is_float || is_integer || is_logic || is_equality
    }
}
