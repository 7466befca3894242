//! The forms that only some operands get: packed dot products, and arithmetic with constants.

use ir_builder::{Rewrite, fold, rewrite_each};
use ir_core::intrinsics::DotPacking;
use ir_core::{AluOp, Op, Shader, Values};
use ir_exec::Options;
use ir_passes::target::{AluSet, Widths, lower_alu};

use crate::{assert_alike, lowered, parse};

const WORDS: [u32; 8] = [
    0,
    1,
    0x7fff_ffff,
    0x8000_0000,
    0x8000_8000,
    0x8080_7f01,
    0x1234_fedc,
    u32::MAX,
];

/// The constant that a function returns, once its parameter is `argument`.
fn returned(mut shader: Shader, argument: u32) -> u64 {
    rewrite_each(&mut shader, |b, inst| {
        let srcs: Values = b.srcs(inst).collect();
        match (b.op(inst), b.ty(inst)) {
            (Op::Intrinsic(..), _) if b.op_name(inst) == "load_param" => {
                Rewrite::Value(b.imm_u32(argument))
            }
            (op, ty) => fold(b, op, ty, &srcs).map_or(Rewrite::Keep, Rewrite::Value),
        }
    });
    let exit = shader
        .all_insts()
        .find(|&inst| shader.op(inst) == Op::Return)
        .unwrap();
    shader
        .const_bits(shader.src(exit, 0))
        .unwrap_or_else(|| panic!("{shader}"))
}

fn exact_dot(a: u32, b: u32, packing: DotPacking) -> i64 {
    let bytes = |word: u32| word.to_le_bytes().map(i64::from).to_vec();
    let signed_bytes = |word: u32| {
        word.to_le_bytes()
            .map(|byte| i64::from(byte as i8))
            .to_vec()
    };
    let halves = |word: u32| vec![i64::from(word as u16), i64::from(word >> 16)];
    let signed_halves = |word: u32| vec![i64::from(word as i16), i64::from(word as i32 >> 16)];
    let lanes = match packing {
        DotPacking::U8 => [bytes(a), bytes(b)],
        DotPacking::S8 => [signed_bytes(a), signed_bytes(b)],
        DotPacking::S8U8 => [signed_bytes(a), bytes(b)],
        DotPacking::U16 => [halves(a), halves(b)],
        _ => [signed_halves(a), signed_halves(b)],
    };
    lanes[0].iter().zip(&lanes[1]).map(|(x, y)| x * y).sum()
}

#[test]
fn an_expanded_dot_product_wraps_or_saturates_exactly() {
    for &packing in DotPacking::ALL {
        for (a, b) in WORDS.into_iter().flat_map(|a| WORDS.map(|b| (a, b))) {
            let [wrapping, saturating] = [false, true].map(|saturate| {
                let text = format!(
                    "fn @f(sum: u32): u32 {{\n%sum: u32 = load_param index=0\n\
                     %r: u32 = packed_dot {a}, {b}, %sum, packing={packing}, saturate={saturate}\nreturn %r\n}}"
                );
                lowered(&parse(&text), "lower_packed_dots")
            });
            let product = exact_dot(a, b, packing);
            for sum in WORDS {
                let clamped = match packing {
                    DotPacking::U8 | DotPacking::U16 => {
                        (product + i64::from(sum)).min(u32::MAX.into())
                    }
                    _ => (product + i64::from(sum as i32)).clamp(i32::MIN.into(), i32::MAX.into()),
                };
                let found =
                    [&wrapping, &saturating].map(|shader| returned(shader.clone(), sum) as u32);
                assert_eq!(
                    found,
                    [sum.wrapping_add(product as u32), clamped as u32],
                    "{a:x} {b:x} {sum:x} {packing}"
                );
            }
        }
    }
}

#[test]
fn arithmetic_with_a_constant_keeps_its_value() {
    let mut bodies = Vec::new();
    for constant in [1u32, 2, 8, 20, 1 << 30, 1 << 31] {
        for op in ["umod", "smod", "srem", "sdiv", "imul"] {
            bodies.push(format!("%y: u32 = {op} %x, {constant}\n%r: u64 = u2u %y"));
        }
        for widen in ["s2s", "u2u"] {
            bodies.push(format!(
                "%y: u64 = {widen} %x\n%r: u64 = imul %y, {constant}u64"
            ));
        }
    }
    for body in bodies {
        let before = parse(&format!(
            "fn @f(x: u32): u64 {{\n%x: u32 = load_param index=0\n{body}\nreturn %r\n}}"
        ));
        let mut after = before.clone();
        let widening = [AluOp::S2S, AluOp::U2U];
        let set = AluSet::common().with(Widths::B64, &widening);
        lower_alu(&mut after, &set);
        for x in WORDS {
            assert_eq!(
                returned(after.clone(), x),
                returned(before.clone(), x),
                "{body} of {x:x}"
            );
        }
    }
}

#[test]
fn random_programs_keep_their_results_when_shortened_and_fused() {
    let mut options = Options::default();
    options.seeds = 2;
    for seed in 0..40 {
        let before = generator::compute(seed);
        let scalar = lowered(
            &before,
            "inline_all, variables_to_ssa, lower_to_scalars, lower_alu, remove_dead_code",
        );
        let after = lowered(
            &scalar,
            "shorten_scalars, fuse_multiply_add, lower_jumps, check_legal",
        );
        assert_alike(&[before], &[after], &options);
    }
}
