//! Arithmetic from extensions: dot products, small floats, long vectors, and three-way minima.

use arrayvec::ArrayVec;
use ir_core::{AluOp, Scalar, Value};

use super::Operation;
use crate::machine::Machine;
use crate::machine::alu::TypedWord;
use crate::machine::dot::IntegerDot;
use crate::program::opaque_type::{Number, decoration};
use crate::state::small_float::Rounding;
use crate::{Handled, Stop, Word};

/// SPIR-V's numbers of two decorations, and of the rounding mode `RTZ`.
const ROUNDING_MODE: u32 = 39;
const SATURATED_CONVERSION: u32 = 4216;
const TOWARD_ZERO: u32 = 1;

impl Machine<'_, '_> {
    pub(super) fn number_op(&mut self, operation: &Operation<'_>) -> Result<Handled, Stop> {
        let mut values = operation.srcs.iter().copied().chain([self.inst.value()]);
        if !values.all(|value| Number::of(self.shader, self.shader.ty(value)).is_some()) {
            return Ok(Handled::No);
        }
        let name = operation.name;
        let srcs = &operation.srcs[..];
        if let Some(signs) = dot_signs(name) {
            self.integer_dot(operation, signs)?;
        } else if name == "Dot" || name.starts_with("FDot") {
            self.set_each(|machine, lane, _| machine.float_dot(lane, srcs))?;
        } else if let Some((kind, min, max)) = trinary(name)
            && let &[x, y, z] = srcs
        {
            let scalar = self.scalar_of(self.inst);
            self.set_each(|machine, lane, component| {
                let [x, y, z] = [x, y, z].map(|value| machine.word(lane, value, component));
                let apply = |op, a, b| machine.device.alu.same_type(op, scalar, [a, b]);
                match kind {
                    "Min" => apply(min, apply(min, x, y), z),
                    "Max" => apply(max, apply(max, x, y), z),
                    _ => apply(max, apply(min, x, y), apply(min, apply(max, x, y), z)),
                }
            })?;
        } else if let Some((op, count)) = componentwise(name)
            && srcs.len() == count
        {
            self.set_each(|machine, lane, component| {
                let operand = |&value| machine.operand(lane, value, component);
                let operands: ArrayVec<TypedWord, 3> = srcs.iter().map(operand).collect();
                machine.result_of(op, &operands)
            })?;
        } else {
            return Ok(Handled::No);
        }
        Ok(Handled::Yes)
    }

    fn kind_of(&self, value: Value) -> Number {
        Number::of(self.shader, self.shader.ty(value)).expect("all operands are numbers")
    }

    /// One component of a source. A small float becomes the `f32` of the same value.
    fn operand(&self, lane: u32, value: Value, component: u32) -> TypedWord {
        let word = self.broadcast(lane, value, component);
        match self.kind_of(value) {
            Number::Plain(scalar) => TypedWord { scalar, word },
            Number::Small(format) => {
                let widened = |bits| (format.decode(bits) as f32).to_bits().into();
                TypedWord {
                    scalar: Scalar::F32,
                    word: word.map(widened),
                }
            }
        }
    }

    /// `op` of `operands`, as a component of the result.
    fn result_of(&self, op: AluOp, operands: &[TypedWord]) -> Word {
        let decorated = |number| decoration(self.shader, self.inst, number);
        let toward_zero = decorated(ROUNDING_MODE).is_some_and(|mode| mode == [TOWARD_ZERO]);
        let op = if op == AluOp::F2F && toward_zero {
            AluOp::F2FRtz
        } else {
            op
        };
        let alu = self.device.alu;
        match self.kind_of(self.inst.value()) {
            Number::Plain(scalar) => alu.scalar(op, scalar, operands),
            Number::Small(format) => {
                let saturates = decorated(SATURATED_CONVERSION).is_some();
                let exact = alu.scalar(op, Scalar::F64, operands).float(Scalar::F64);
                format.encode(
                    exact.unwrap_or(f64::NAN),
                    Rounding {
                        toward_zero,
                        saturates,
                    },
                )
            }
        }
    }

    /// The dot product of two sources, plus any third. All of it is computed in at least 32 bits.
    fn float_dot(&self, lane: u32, srcs: &[Value]) -> Word {
        let &[a, b, ref addend @ ..] = srcs else {
            return Word::UNDEFINED;
        };
        let scalar = match self.kind_of(a).storage() {
            Scalar::F64 => Scalar::F64,
            _ => Scalar::F32,
        };
        let alu = self.device.alu;
        let wide = |value, component| {
            alu.scalar(AluOp::F2F, scalar, &[self.operand(lane, value, component)])
        };
        let mut word = addend.first().map_or(Word::ZERO, |&addend| wide(addend, 0));
        for component in 0..self.get(lane, a).len() as u32 {
            word = alu.same_type(
                AluOp::FFma,
                scalar,
                [wide(a, component), wide(b, component), word],
            );
        }
        self.result_of(AluOp::F2F, &[TypedWord { scalar, word }])
    }

    fn integer_dot(&mut self, operation: &Operation<'_>, signed: [bool; 2]) -> Result<(), Stop> {
        let &[a, b, ref accumulator @ ..] = &operation.srcs[..] else {
            return Err(self.unsupported());
        };
        let word_bits = self.kind_of(a).storage().bits();
        // The only literal is the format of four bytes in a word.
        let is_packed = !operation.literals.is_empty();
        let dot = IntegerDot {
            signed,
            word_bits,
            component_bits: if is_packed { 8 } else { word_bits },
            result_bits: self.scalar_of(self.inst).bits(),
        };
        self.set_each(|machine, lane, _| {
            let product = dot.exact(machine.get(lane, a), machine.get(lane, b));
            match accumulator.first() {
                None => dot.wrapped(product, Word::ZERO),
                // Only the last addition may overflow.
                Some(&sum) => {
                    let product = product.filter(|product| dot.range().contains(product));
                    dot.saturated(product, machine.word(lane, sum, 0))
                }
            }
        })
    }
}

/// For an integer dot product, whether each of its vectors is signed.
fn dot_signs(name: &str) -> Option<[bool; 2]> {
    match name.trim_end_matches("KHR").trim_end_matches("AccSat") {
        "SDot" => Some([true, true]),
        "UDot" => Some([false, false]),
        "SUDot" => Some([true, false]),
        _ => None,
    }
}

/// For a name such as `UMid3AMD`, `Mid` and the minimum and the maximum of its type.
fn trinary(name: &str) -> Option<(&str, AluOp, AluOp)> {
    match name.strip_suffix("3AMD")?.split_at_checked(1)? {
        ("F", kind) => Some((kind, AluOp::FMin, AluOp::FMax)),
        ("U", kind) => Some((kind, AluOp::UMin, AluOp::UMax)),
        ("S", kind) => Some((kind, AluOp::SMin, AluOp::SMax)),
        _ => None,
    }
}

/// The operation that an instruction does on each component, and its number of sources.
fn componentwise(name: &str) -> Option<(AluOp, usize)> {
    use AluOp::*;
    Some(match name {
        "FConvert" => (F2F, 1),
        "SConvert" => (S2S, 1),
        "UConvert" => (U2U, 1),
        "ConvertSToF" => (S2F, 1),
        "ConvertUToF" => (U2F, 1),
        "ConvertFToS" => (F2S, 1),
        "ConvertFToU" => (F2U, 1),
        "FNegate" => (FNeg, 1),
        "FAbs" => (FAbs, 1),
        "Not" => (INot, 1),
        "FAdd" => (FAdd, 2),
        "FSub" => (FSub, 2),
        "FMul" | "VectorTimesScalar" => (FMul, 2),
        "FDiv" => (FDiv, 2),
        "FMin" => (FMin, 2),
        "FMax" => (FMax, 2),
        "IAdd" => (IAdd, 2),
        "ISub" => (ISub, 2),
        "IMul" => (IMul, 2),
        "BitwiseAnd" => (IAnd, 2),
        "BitwiseOr" => (IOr, 2),
        "BitwiseXor" => (IXor, 2),
        "Fma" => (FFma, 3),
        _ => return None,
    })
}
