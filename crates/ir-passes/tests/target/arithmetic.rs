//! Each ALU recipe, against the operation that it replaces, on awkward and on random operands.

use ir_builder::eval::{self, Number};
use ir_core::{AluOp, Scalar, Shader, Signature};
use ir_exec::{Binding, Options, Pipeline, run};

use crate::operands::{is_approximate, operand};
use crate::{assert_alike, lowered, parse};

/// Each case is one invocation, with a record of operands in one buffer and of results in another.
const CASES: usize = 96;
const OPERAND_BYTES: usize = 8;
const RECORD_BYTES: usize = 4 * OPERAND_BYTES;

const LOWER: &str = "lower_to_scalars(minimal, doubles), lower_alu(minimal, doubles), tidy, \
                     check_legal(minimal, doubles)";
const INTS: [Scalar; 4] = [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64];
const FLOATS: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];

/// An operation at one choice of types.
struct Operation {
    op: AluOp,
    result: Scalar,
    srcs: Vec<Scalar>,
    /// A constant to use as the last source.
    last_constant: Option<u64>,
}

impl Operation {
    fn new(op: AluOp, result: Scalar, srcs: Vec<Scalar>) -> Self {
        Self {
            op,
            result,
            srcs,
            last_constant: None,
        }
    }

    fn operands(&self, case: usize) -> Vec<Number> {
        let mut operands = Vec::new();
        for (position, &scalar) in self.srcs.iter().enumerate() {
            operands.push(operand(self.op, scalar, position, case));
        }
        if let Some(constant) = self.last_constant {
            *operands.last_mut().unwrap() = Number::new(self.result, constant);
        }
        operands
    }

    fn shader(&self) -> Shader {
        let Self { op, result, .. } = self;
        let mut body = String::new();
        let mut names = Vec::new();
        for (n, &scalar) in self.srcs.iter().enumerate() {
            body += &format!("%at{n}: u32 = iadd %record, {}\n", OPERAND_BYTES * n);
            body += &match scalar {
                Scalar::Bool => {
                    format!("%w{n}: u32 = load_ssbo %in, %at{n}\n%s{n}: bool = ine %w{n}, 0\n")
                }
                _ => format!("%s{n}: {scalar} = load_ssbo %in, %at{n}\n"),
            };
            names.push(format!("%s{n}"));
        }
        if let Some(constant) = self.last_constant {
            *names.last_mut().unwrap() = format!("{constant}{result}");
        }
        body += &format!("%r: {result} = {op} {}\n", names.join(", "));
        body += match result {
            Scalar::Bool => "%word: u32 = select %r, 1, 0\nstore_ssbo %word, %out, %record",
            _ => "store_ssbo %r, %out, %record",
        };
        parse(&format!(
            r#"entry compute "main" @main() [local_size({CASES}, 1, 1)]
            fn @main() {{
              %in: u32 = vulkan_resource_index 0, kind=storage
              %out: u32 = vulkan_resource_index 0, kind=storage, binding=1
              %i: u32 = load_system_value which=local_invocation_index
              %record: u32 = imul %i, {RECORD_BYTES}
              {body}
            }}"#
        ))
    }

    /// Runs the lowered operation on every case, and compares with the operation's definition.
    fn check(&self) -> Result<(), String> {
        let Self { op, result, .. } = *self;
        let input = Binding::new(0, 0);
        let output = Binding::new(0, 1);
        let mut records = Vec::new();
        for case in 0..CASES {
            for operand in self.operands(case) {
                records.extend(operand.bits().to_le_bytes());
            }
            records.resize(RECORD_BYTES * (case + 1), 0);
        }
        let mut options = Options::default();
        options.inputs.set_buffer(input, records);
        options
            .inputs
            .set_buffer(output, vec![0; RECORD_BYTES * CASES]);
        options.inputs.set_workgroups([1; 3]);
        let shader = lowered(&self.shader(), LOWER);
        let results =
            run(&Pipeline::of(&shader), &options, 0).map_err(|error| format!("{op}: {error}"))?;

        let stored = if result == Scalar::Bool {
            Scalar::U32
        } else {
            result
        };
        for case in 0..CASES {
            let operands = self.operands(case);
            let Some(expected) = eval::scalar(op, result, &operands) else {
                continue;
            };
            if is_approximate(op) && !expected.float().is_finite() {
                continue;
            }
            let found = results
                .read(output, (RECORD_BYTES * case) as u64, stored)
                .bits();
            if !found.is_some_and(|bits| is_close(op, expected, Number::new(result, bits))) {
                return Err(format!(
                    "{op} of {operands:x?} is {found:x?}, not {expected:x?}"
                ));
            }
        }
        Ok(())
    }
}

/// Whether `found` is as near to `expected` as `op` must be. Most operations must be exact.
fn is_close(op: AluOp, expected: Number, found: Number) -> bool {
    use AluOp::*;
    if expected == found {
        return true;
    }
    let fraction_bits = match expected.scalar() {
        Scalar::F16 => 10,
        Scalar::F32 => 23,
        Scalar::F64 => 52,
        _ => return false,
    };
    let expected = expected.float();
    let found = found.float();
    if expected.is_nan() && found.is_nan() {
        return true;
    }
    let last_place = 0.5f64.powi(fraction_bits);
    let allowed = match op {
        FDiv | FRcp | FRsq | FSqrt => 2.0 * last_place * expected.abs(),
        FMod | FRem | FSmoothstep => 16.0 * last_place * expected.abs().max(1.0),
        _ if is_approximate(op) => (2.0 * last_place).max(4e-6) * expected.abs().max(1.0),
        _ => return false,
    };
    (expected - found).abs() <= allowed
}

/// `op` at every result and source type that it can have, if it is component-wise.
fn at_every_type(op: AluOp) -> Vec<Operation> {
    use Scalar::*;
    let one_type = |scalars: &[Scalar]| {
        let operation = |&scalar: &Scalar| Operation::new(op, scalar, vec![scalar; op.arity()]);
        scalars.iter().map(operation).collect()
    };
    let two_types = |results: &[Scalar], srcs: &[Scalar]| {
        let mut operations = Vec::new();
        for &result in results {
            for &src in srcs {
                operations.push(Operation::new(op, result, vec![src; op.arity()]));
            }
        }
        operations
    };
    // The last `counts` sources are counts, whose width need not be the value's.
    let with_counts = |scalars: &[Scalar], counts: usize| {
        let mut operations = Vec::new();
        for (&scalar, count_type) in scalars.iter().zip([I64, I16, I32, I32]) {
            let mut srcs = vec![scalar; op.arity() - counts];
            srcs.resize(op.arity(), count_type);
            operations.push(Operation::new(op, scalar, srcs));
        }
        operations
    };
    match op.signature() {
        Signature::Float => one_type(&FLOATS),
        Signature::Int => one_type(&INTS),
        Signature::Bool => one_type(&[Bool]),
        Signature::FloatTest => two_types(&[Bool], &FLOATS),
        Signature::IntTest => two_types(&[Bool], &INTS),
        Signature::Shift => with_counts(&INTS, 1),
        Signature::Bitfield => with_counts(&INTS, 2),
        Signature::Ldexp => with_counts(&FLOATS, 1),
        Signature::FloatToInt => two_types(&INTS, &FLOATS),
        Signature::IntToFloat => two_types(&FLOATS, &INTS),
        Signature::IntToInt => two_types(&INTS, &INTS),
        Signature::FloatToFloat => two_types(&FLOATS, &FLOATS),
        Signature::Select => [Bool, U8, F16, U64, F64]
            .map(|scalar| Operation::new(op, scalar, vec![Bool, scalar, scalar]))
            .into(),
        _ => Vec::new(),
    }
}

#[test]
fn every_scalar_operation_lowers_to_the_minimal_set_and_keeps_its_results() {
    let operations = AluOp::ALL.iter().flat_map(|&op| at_every_type(op));
    let faults: Vec<_> = operations
        .filter_map(|operation| operation.check().err())
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn division_by_a_constant_is_exact() {
    for scalar in [Scalar::U32, Scalar::U64] {
        for divisor in [1, 3, 7, 16, 641, scalar.mask() - 4, scalar.mask() / 2 + 2] {
            for op in [AluOp::UDiv, AluOp::SDiv, AluOp::SMod] {
                let mut division = Operation::new(op, scalar, vec![scalar; 2]);
                division.last_constant = Some(divisor);
                division.check().unwrap();
            }
        }
    }
}

#[test]
fn matrices_structs_and_pairs_become_scalars_with_the_same_bits() {
    let before = parse(
        r#"struct $Both {
          m: f32x2x2
          n: u64
        }
        entry compute "main" @main() [local_size(1, 1, 1)]
        fn @main() {
          %buffer: u32 = vulkan_resource_index 0, kind=storage
          %a: f32x2 = load_ssbo %buffer, 0
          %b: f32x2 = load_ssbo %buffer, 8
          %n: u64 = load_ssbo %buffer, 16
          %h: f16x3 = load_ssbo %buffer, 24
          %m: f32x2x2 = construct %a, %b
          %first: $Both = construct %m, %n
          %last: $Both = loop ^0 (%now: $Both = %first, %i: u32 = 0) {
            %done: bool = uge %i, 2
            if %done {
              break ^0, %now
            }
          } continue {
            %old: f32x2x2 = extract %now, 0
            %product: f32x2x2 = mat_times_mat %old, %m
            %changed: $Both = insert %now, %product, 0
            %odd: bool = ieq %i, 1
            %next: $Both = select %odd, %changed, %now
            %more: u32 = iadd %i, 1
            yield %next, %more
          }
          %result: f32x2x2 = extract %last, 0
          %column: f32x2 = mat_times_vec %result, %a
          %kept: u64 = extract %last, 1
          %twice: f16x3 = fadd %h, %h
          store_ssbo %column, %buffer, 0
          store_ssbo %kept, %buffer, 8
          store_ssbo %twice, %buffer, 24
        }"#,
    );
    let after = lowered(
        &before,
        "lower_to_scalars(pairs), lower_alu(pairs), tidy, check_legal(pairs)",
    );
    assert!(after.to_string().contains("f16x2 = fadd"), "{after}");
    let mut options = Options::default();
    options.exact = true;
    assert_alike(&[before], &[after], &options);
}
