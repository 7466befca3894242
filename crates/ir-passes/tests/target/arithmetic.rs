//! Each ALU recipe, against the operation that it replaces, on awkward and on random operands.

use ir_builder::eval::{self, Number};
use ir_core::{AluOp, Scalar, Signature};
use ir_exec::{Binding, Options, Pipeline, run};

use crate::{assert_alike, lowered, parse};

const CASES: usize = 96;
const LOWER: &str = "lower_to_scalars(minimal, doubles), lower_alu(minimal, doubles), tidy, \
                     check_legal(minimal, doubles)";
const INTS: [Scalar; 4] = [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64];
const FLOATS: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];

/// A fixed, well-stirred sequence.
fn stir(seed: usize) -> u64 {
    (0..3).fold(seed as u64 + 1, |x, _| {
        (x ^ x >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

fn operand(op: AluOp, scalar: Scalar, position: usize, case: usize) -> Number {
    const SPECIAL: [f64; 14] = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        0.5,
        -2.5,
        3.5,
        1e-5,
        65504.0,
        4294967297.0,
        1e-310,
        1e300,
        f64::INFINITY,
        f64::NAN,
    ];
    let (random, pick) = (stir(case * 4 + position), stir(!(case * 4 + position) >> 1));
    let is_count = match op.signature() {
        Signature::Shift => position == 1,
        Signature::Bitfield => position + 2 >= op.arity(),
        _ => false,
    };
    let mask = scalar.mask();
    if scalar.is_float() {
        let special = SPECIAL[random as usize % SPECIAL.len()];
        let scale = [1.0, 1.0, 8.0, 1e12][pick as usize / 4 % if is_library(op) { 3 } else { 4 }];
        let plain = random as i32 as f64 / f64::from(i32::MAX) * scale;
        let takes = pick % 4 == 0 && (!is_library(op) || special == 0.0 || special.abs() == 1.0);
        return Number::from_float(scalar, if takes { special } else { plain });
    }
    Number::new(
        scalar,
        match pick % 4 {
            _ if is_count => [0, random % 9, random % 33, random % 65][pick as usize % 4],
            _ if op == AluOp::FLdexp => (((random % 600) as i64 - 300) >> (pick % 6)) as u64,
            0 => [0, 1, mask, mask >> 1, !(mask >> 1), 1 << 32, 7][random as usize % 7],
            1 => (random & mask) >> (pick / 4 % u64::from(scalar.bits())),
            _ => random,
        },
    )
}

/// Whether the API gives the operation an error bound, and no defined result at the extremes.
fn is_library(op: AluOp) -> bool {
    use AluOp::*;
    (FExp..=FAtanh).contains(&op) || matches!(op, FDiv | FMod | FRem | FSmoothstep)
}

fn is_close(op: AluOp, expected: Number, found: Number) -> bool {
    use AluOp::*;
    let scalar = expected.scalar();
    if !scalar.is_float() || expected == found {
        return expected == found;
    }
    let (expected, found) = (expected.float(), found.float());
    let place = 0.5f64.powi(if scalar == Scalar::F16 {
        10
    } else if scalar == Scalar::F32 {
        23
    } else {
        52
    });
    let allowed = match op {
        FDiv | FRcp | FRsq | FSqrt => 2.0 * place * expected.abs(),
        FMod | FRem | FSmoothstep => 16.0 * place * expected.abs().max(1.0),
        _ if is_library(op) => (2.0 * place).max(4e-6) * expected.abs().max(1.0),
        _ => return expected.is_nan() && found.is_nan(),
    };
    (expected.is_nan() && found.is_nan()) || (expected - found).abs() <= allowed
}

/// Runs the lowered operation on many operands. `fixed` makes the last of them a constant.
fn check(op: AluOp, result: Scalar, srcs: &[Scalar], fixed: Option<u64>) -> Result<(), String> {
    let mut body = String::new();
    for (at, &scalar) in srcs.iter().enumerate() {
        body += &format!("%at{at}: u32 = iadd %record, {}\n", 8 * at);
        body += &match scalar {
            Scalar::Bool => {
                format!("%w{at}: u32 = load_ssbo %in, %at{at}\n%s{at}: bool = ine %w{at}, 0\n")
            }
            _ => format!("%s{at}: {scalar} = load_ssbo %in, %at{at}\n"),
        };
    }
    let mut names: Vec<_> = (0..srcs.len()).map(|at| format!("%s{at}")).collect();
    if let Some(constant) = fixed {
        names[srcs.len() - 1] = format!("{constant}{result}");
    }
    body += &format!("%r: {result} = {op} {}\n", names.join(", "));
    body += match result {
        Scalar::Bool => "%word: u32 = select %r, 1, 0\nstore_ssbo %word, %out, %record",
        _ => "store_ssbo %r, %out, %record",
    };
    let shader = parse(&format!(
        r#"entry compute "main" @main() [local_size({CASES}, 1, 1)]
        fn @main() {{
          %in: u32 = vulkan_resource_index 0, kind=storage
          %out: u32 = vulkan_resource_index 0, kind=storage, binding=1
          %i: u32 = load_system_value which=local_invocation_index
          %record: u32 = imul %i, 32
          {body}
        }}"#
    ));
    let operands = |case| {
        (0..srcs.len()).map(move |at| match fixed {
            Some(constant) if at + 1 == srcs.len() => Number::new(result, constant),
            _ => operand(op, srcs[at], at, case),
        })
    };
    let record = |case| operands(case).map(Number::bits).chain([0; 4]).take(4);
    let mut options = Options::default();
    let bytes: Vec<u8> = (0..CASES)
        .flat_map(record)
        .flat_map(u64::to_le_bytes)
        .collect();
    options.inputs.set_buffer(Binding::new(0, 0), bytes);
    options
        .inputs
        .set_buffer(Binding::new(0, 1), vec![0; 32 * CASES]);
    options.inputs.set_workgroups([1; 3]);
    let results = run(&Pipeline::of(&lowered(&shader, LOWER)), &options, 0)
        .map_err(|it| format!("{op}: {it}"))?;
    for case in 0..CASES {
        let operands: Vec<_> = operands(case).collect();
        let Some(expected) = eval::scalar(op, result, &operands) else {
            continue;
        };
        if is_library(op) && !expected.float().is_finite() {
            continue;
        }
        let stored = if result == Scalar::Bool {
            Scalar::U32
        } else {
            result
        };
        let found = results
            .read(Binding::new(0, 1), 32 * case as u64, stored)
            .bits();
        if !found.is_some_and(|bits| is_close(op, expected, Number::new(result, bits))) {
            return Err(format!(
                "{op} of {operands:x?} is {found:x?}, not {expected:x?}"
            ));
        }
    }
    Ok(())
}

/// Every result and source type that a component-wise operation can have.
fn typings(op: AluOp) -> Vec<(Scalar, Vec<Scalar>)> {
    use {Scalar::*, Signature as S};
    let alike = |all: &[Scalar]| all.iter().map(|&it| (it, vec![it; op.arity()])).collect();
    let pairs = |to: &[Scalar], from: &[Scalar]| {
        to.iter()
            .flat_map(|&to| from.iter().map(move |&from| (to, vec![from; op.arity()])))
            .collect()
    };
    let counted = |all: &[Scalar], counts| {
        let srcs = |it, count| [vec![it; op.arity() - counts], vec![count; counts]].concat();
        all.iter()
            .zip([I64, I16, I32, I32])
            .map(|(&it, count)| (it, srcs(it, count)))
            .collect()
    };
    match op.signature() {
        S::Float => alike(&FLOATS),
        S::Int => alike(&INTS),
        S::Bool => alike(&[Bool]),
        S::FloatTest => pairs(&[Bool], &FLOATS),
        S::IntTest => pairs(&[Bool], &INTS),
        S::Shift => counted(&INTS, 1),
        S::Bitfield => counted(&INTS, 2),
        S::Ldexp => counted(&FLOATS, 1),
        S::FloatToInt => pairs(&INTS, &FLOATS),
        S::IntToFloat => pairs(&FLOATS, &INTS),
        S::IntToInt => pairs(&INTS, &INTS),
        S::FloatToFloat => pairs(&FLOATS, &FLOATS),
        S::Select => [Bool, U8, F16, U64, F64]
            .map(|it| (it, vec![Bool, it, it]))
            .into(),
        _ => Vec::new(),
    }
}

#[test]
fn every_scalar_operation_lowers_to_the_minimal_set_and_keeps_its_results() {
    let all = AluOp::ALL
        .iter()
        .flat_map(|&op| typings(op).into_iter().map(move |it| (op, it)));
    let wrong: Vec<_> = all
        .filter_map(|(op, (ty, srcs))| check(op, ty, &srcs, None).err())
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn division_by_a_constant_is_exact() {
    for scalar in [Scalar::U32, Scalar::U64] {
        for divisor in [1, 3, 7, 16, 641, scalar.mask() - 4, scalar.mask() / 2 + 2] {
            for op in [AluOp::UDiv, AluOp::SDiv, AluOp::SMod] {
                check(op, scalar, &[scalar; 2], Some(divisor)).unwrap();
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
