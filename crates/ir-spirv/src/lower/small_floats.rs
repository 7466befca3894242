//! Conversions and dot products of bfloat16 and the 8-bit floats, which are held as their bits.
//!
//! An `f32` holds each of their values exactly, so everything goes through one. Few GPUs convert in
//! hardware, so this uses integer arithmetic, and floats only where they are exact and normal.

use ir_builder::Builder;
use ir_core::{AluOp, Flags, Name, Scalar, Shader, Type, TypeKind, Value};
use spirv::{Decoration, FPEncoding, FPRoundingMode, Op as Spv};

use super::operation::{Operation, checked_alu};
use super::vectors::{assemble, lanes, shape};

const F32_MANTISSA_BITS: u32 = 23;
const F32_BIAS: u32 = 127;
const F32_INFINITY: u32 = 0x7f80_0000;
const F32_NAN: u32 = 0x7fc0_0000;
const F32_MAGNITUDE: u32 = 0x7fff_ffff;

/// The opcodes of `SPV_VALVE_mixed_float_dot_product`. Each is a dot product plus a third operand.
const MIXED_DOT_PRODUCTS: std::ops::RangeInclusive<u32> = 6916..=6918;

/// The layout of a float format: a sign, an exponent and a mantissa.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SmallFloat {
    bits: u32,
    mantissa_bits: u32,
    bias: u32,
    /// The bits of the largest finite value. Next comes infinity, or NaN if there is none.
    largest: u32,
    has_infinity: bool,
}

#[derive(Clone, Copy)]
struct Rounding {
    is_toward_zero: bool,
    /// Whether what is too large, infinity included, becomes the largest finite value.
    saturates: bool,
}

impl SmallFloat {
    const BFLOAT16: Self = Self {
        bits: 16,
        mantissa_bits: 7,
        bias: 127,
        largest: 0x7f7f,
        has_infinity: true,
    };
    const E4M3: Self = Self {
        bits: 8,
        mantissa_bits: 3,
        bias: 7,
        largest: 0x7e,
        has_infinity: false,
    };
    const E5M2: Self = Self {
        bits: 8,
        mantissa_bits: 2,
        bias: 15,
        largest: 0x7b,
        has_infinity: true,
    };

    /// The format of the opaque type `ty`, or of its components if it is a vector.
    pub(super) fn of(shader: &Shader, ty: Type) -> Option<Self> {
        let declared = declaration(shader, ty)?;
        match declared.opcode? {
            Spv::TypeVector | Spv::TypeVectorIdEXT => {
                Self::of_scalar(shader, *declared.original_src_types.first()?)
            }
            _ => Self::of_scalar(shader, ty),
        }
    }

    pub(super) fn of_scalar(shader: &Shader, ty: Type) -> Option<Self> {
        let declared = declaration(shader, ty)?;
        let (Some(Spv::TypeFloat), &[bits, encoding]) = (declared.opcode, &declared.words[..])
        else {
            return None;
        };
        let format = match FPEncoding::from_u32(encoding)? {
            FPEncoding::BFloat16KHR => Self::BFLOAT16,
            FPEncoding::Float8E4M3EXT => Self::E4M3,
            FPEncoding::Float8E5M2EXT => Self::E5M2,
        };
        (format.bits == bits).then_some(format)
    }

    /// The integer that holds its bits.
    pub(super) fn storage(self) -> Scalar {
        if self.bits == 8 {
            Scalar::U8
        } else {
            Scalar::U16
        }
    }

    fn sign_bit(self) -> u32 {
        1 << (self.bits - 1)
    }

    /// How many more bits the mantissa of an `f32` has.
    fn dropped_bits(self) -> u32 {
        F32_MANTISSA_BITS - self.mantissa_bits
    }

    /// What turns the format's exponent into that of an `f32`, in the place that it has there.
    fn rebias(self) -> u32 {
        (F32_BIAS - self.bias) << F32_MANTISSA_BITS
    }

    /// How many of the smallest positive value make 1.
    fn denormals_in_one(self) -> f32 {
        (1u32 << (self.bias - 1 + self.mantissa_bits)) as f32
    }

    fn decode(self, b: &mut Builder<'_>, stored: Value) -> Value {
        let bits = b.convert(stored, Scalar::U32);
        if self == Self::BFLOAT16 {
            let widened = b.ishl_imm(bits, self.dropped_bits());
            return b.bitcast(widened, Type::F32);
        }
        let magnitude = b.iand_imm(bits, self.sign_bit() - 1);
        let shifted = b.ishl_imm(magnitude, self.dropped_bits());
        let normal = b.iadd_imm(shifted, self.rebias());

        let steps = b.convert(magnitude, Scalar::F32);
        let step = b.imm_f32(self.denormals_in_one().recip());
        let denormal = b.fmul(steps, step);
        let denormal = b.bitcast(denormal, Type::U32);
        let is_denormal = b.ult_imm(magnitude, 1 << self.mantissa_bits);
        let finite = b.select(is_denormal, denormal, normal);

        let not_finite = match self.has_infinity {
            true => b.ior_imm(shifted, F32_INFINITY),
            false => b.imm_u32(F32_NAN),
        };
        let is_finite = b.ult_imm(magnitude, self.largest + 1);
        let unsigned = b.select(is_finite, finite, not_finite);
        let sign = b.iand_imm(bits, self.sign_bit());
        let sign = b.ishl_imm(sign, u32::BITS - self.bits);
        let signed = b.ior(unsigned, sign);
        b.bitcast(signed, Type::F32)
    }

    fn encode(self, b: &mut Builder<'_>, float: Value, rounding: Rounding) -> Value {
        let bits = b.bitcast(float, Type::U32);
        let magnitude = b.iand_imm(bits, F32_MAGNITUDE);
        let mut rounded = self.round(b, magnitude, rounding);

        let overflows_to_largest = rounding.saturates || rounding.is_toward_zero;
        let limit = b.imm_u32(self.largest + u32::from(!overflows_to_largest));
        rounded = b.umin(rounded, limit);
        if rounding.is_toward_zero && !rounding.saturates {
            let is_infinite = b.ieq_imm(magnitude, F32_INFINITY);
            let infinity = b.imm_u32(self.largest + 1);
            rounded = b.select(is_infinite, infinity, rounded);
        }
        let is_number = b.ult_imm(magnitude, F32_INFINITY + 1);
        let nan = b.imm_u32(self.sign_bit() - 1);
        let unsigned = b.select(is_number, rounded, nan);

        let high_bits = b.ushr_imm(bits, u32::BITS - self.bits);
        let sign = b.iand_imm(high_bits, self.sign_bit());
        let signed = b.ior(unsigned, sign);
        b.convert(signed, self.storage())
    }

    /// The format's bits for the bits of a positive `f32`, as if its exponent had no upper limit.
    fn round(self, b: &mut Builder<'_>, magnitude: Value, rounding: Rounding) -> Value {
        let mut normal = b.iadd_imm(magnitude, self.rebias().wrapping_neg());
        if !rounding.is_toward_zero {
            // Just under a half carries for all that lies above a tie. An odd last bit adds the rest.
            let kept = b.ushr_imm(normal, self.dropped_bits());
            let is_odd = b.iand_imm(kept, 1);
            normal = b.iadd(normal, is_odd);
            normal = b.iadd_imm(normal, (1 << (self.dropped_bits() - 1)) - 1);
        }
        normal = b.ushr_imm(normal, self.dropped_bits());
        if self == Self::BFLOAT16 {
            // Its denormals are those of an `f32`.
            return normal;
        }

        // A denormal counts steps of the smallest value. The limit keeps the conversion in range.
        let smallest_normal = self.rebias() + (1 << F32_MANTISSA_BITS);
        let limit = b.imm_u32(smallest_normal);
        let small = b.umin(magnitude, limit);
        let small = b.bitcast(small, Type::F32);
        let scale = b.imm_f32(self.denormals_in_one());
        let mut steps = b.fmul(small, scale);
        if !rounding.is_toward_zero {
            steps = b.alu(AluOp::FRoundEven, &[steps]);
        }
        let denormal = b.convert(steps, Scalar::U32);
        let is_denormal = b.ult_imm(magnitude, smallest_normal);
        b.select(is_denormal, denormal, normal)
    }
}

fn declaration(shader: &Shader, ty: Type) -> Option<Operation> {
    match shader.kind(ty) {
        TypeKind::Opaque(value) => Operation::read(shader, shader.resolve(value).inst()),
        _ => None,
    }
}

pub(super) fn lower(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    if operation.set != Name::NONE {
        return None;
    }
    let first_type = *operation.original_src_types.first()?;
    let has_small_floats = [first_type, operation.original_ty]
        .iter()
        .any(|&ty| SmallFloat::of(b, ty).is_some());
    if !has_small_floats && !MIXED_DOT_PRODUCTS.contains(&operation.number) {
        return None;
    }
    // The steps between two formats need all of an `f32`, whatever the result needs.
    let flags = b.use_flags(Flags::NONE);
    b.use_flags(flags.without(Flags::RELAXED));

    let (into_f32, out_of_f32) = match operation.opcode {
        Some(Spv::FConvert) => (AluOp::F2F, AluOp::F2F),
        Some(Spv::ConvertSToF) => (AluOp::S2F, AluOp::F2F),
        Some(Spv::ConvertUToF) => (AluOp::U2F, AluOp::F2F),
        Some(Spv::ConvertFToS) => (AluOp::F2F, AluOp::F2S),
        Some(Spv::ConvertFToU) => (AluOp::F2F, AluOp::F2U),
        Some(Spv::Dot) => return dot_product(b, operation),
        _ if MIXED_DOT_PRODUCTS.contains(&operation.number) => return dot_product(b, operation),
        _ => return None,
    };
    shape(b, operation.ty)?;
    let floats = source_as_floats(b, operation, 0, into_f32)?;
    result_from_floats(b, operation, &floats, out_of_f32)
}

fn dot_product(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    let x = source_as_floats(b, operation, 0, AluOp::F2F)?;
    let y = source_as_floats(b, operation, 1, AluOp::F2F)?;
    let mut sum = source_as_floats(b, operation, 2, AluOp::F2F).map(|addend| addend[0]);
    for (&x, &y) in x.iter().zip(&y) {
        sum = Some(match sum {
            Some(sum) => b.alu(AluOp::FFma, &[x, y, sum]),
            None => b.fmul(x, y),
        });
    }
    result_from_floats(b, operation, &[sum?], AluOp::F2F)
}

/// The components of a source as `f32`s. Unless they are small floats, `conversion` makes them so.
fn source_as_floats(
    b: &mut Builder<'_>,
    operation: &Operation,
    position: usize,
    conversion: AluOp,
) -> Option<Vec<Value>> {
    let lanes = lanes(b, *operation.srcs.get(position)?)?;
    let format = SmallFloat::of(b, operation.original_src_types[position]);
    let convert = |lane| match format {
        Some(format) => Some(format.decode(b, lane)),
        None => checked_alu(b, conversion, Type::F32, &[lane]),
    };
    lanes.into_iter().map(convert).collect()
}

/// The result, from its components as `f32`s. Unless it is of small floats, `conversion` makes it.
fn result_from_floats(
    b: &mut Builder<'_>,
    operation: &Operation,
    floats: &[Value],
    conversion: AluOp,
) -> Option<Value> {
    let is_toward_zero = match operation.decoration(Decoration::FPRoundingMode) {
        None => false,
        Some(&[mode]) if mode == FPRoundingMode::RTE as u32 => false,
        Some(&[mode]) if mode == FPRoundingMode::RTZ as u32 => true,
        // Vulkan has no other mode.
        Some(_) => return None,
    };
    let saturation = operation.decoration(Decoration::SaturatedToLargestFloat8NormalConversionEXT);
    let rounding = Rounding {
        is_toward_zero,
        saturates: saturation.is_some(),
    };
    let conversion = match conversion {
        AluOp::F2F if is_toward_zero => AluOp::F2FRtz,
        other => other,
    };
    let (lane_type, _) = shape(b, operation.ty)?;
    let format = SmallFloat::of(b, operation.original_ty);
    let convert = |&float: &Value| match format {
        Some(format) => Some(format.encode(b, float, rounding)),
        None => checked_alu(b, conversion, lane_type, &[float]),
    };
    let lanes: Vec<_> = floats.iter().map(convert).collect::<Option<_>>()?;
    assemble(b, operation.ty, &lanes)
}
