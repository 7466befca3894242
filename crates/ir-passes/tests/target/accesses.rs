//! Narrowing, merging and splitting accesses, on random runs of loads and stores.

use std::fmt::Write;

use fastrand::Rng;
use ir_core::Shader;
use ir_core::intrinsics::{LoadSsbo, StoreSsbo};
use ir_exec::Options;
use ir_passes::target::{
    AccessRequest, AccessRule, AccessShape, access_fits, fit_accesses, merge_accesses,
    narrow_accesses,
};

use crate::{assert_alike, parse};

/// The bytes that the accesses of a program share, so that many overlap or touch.
const WINDOW: u32 = 48;

fn aligned(request: AccessRequest) -> AccessShape {
    let bytes = 1 << request.bytes.min(request.align).min(16).ilog2();
    AccessShape::of_bytes(bytes, bytes)
}

/// Loads are whole dwords, and may run past what is needed.
fn dwords(request: AccessRequest) -> AccessShape {
    match request.is_store {
        true => aligned(request),
        false if request.align < 4 => AccessShape::DWORD,
        false => AccessShape::new(32, request.bytes.div_ceil(4).min(4), 4),
    }
}

fn own_scalars(request: AccessRequest) -> AccessShape {
    let components = (request.bytes * 8 / request.bits).min(4);
    AccessShape::new(request.bits, components, request.bits / 8)
}

fn bytes(_: AccessRequest) -> AccessShape {
    AccessShape::new(8, 1, 1)
}

const RULES: [AccessRule; 4] = [aligned, dwords, own_scalars, bytes];

fn type_name(bits: u32, components: u32) -> String {
    match components {
        1 => format!("u{bits}"),
        _ => format!("u{bits}x{components}"),
    }
}

/// Accesses to buffer 0 from two bases that may be equal. What is loaded is stored to buffer 1 at the
/// end, and what is stored was loaded from buffer 2 at the start.
fn program(rng: &mut Rng) -> String {
    let mut start = String::from(
        "%random: u32 = load_ssbo 2, 0\n%near: u32 = iand %random, 16\n%far: u32 = iand %random, 48\n",
    );
    let mut middle = String::new();
    let mut end = String::new();
    let mut next_offset = 0u32;
    let mut is_store = rng.bool();
    for index in 0..12 {
        let bits = [8, 16, 32, 32, 32, 64][rng.usize(..6)];
        let components = [1, 1, 1, 2, 3, 4][rng.usize(..6)];
        let ty = type_name(bits, components);
        if rng.u32(..4) == 0 {
            next_offset = rng.u32(..WINDOW);
            is_store = rng.bool();
        }
        let offset = next_offset.next_multiple_of(bits / 8);
        next_offset = (offset + components * bits / 8) % WINDOW;
        let align =
            (1 << (offset | 16).trailing_zeros() >> u32::from(rng.u32(..4) == 0)).max(bits / 8);
        let base = if rng.u32(..6) == 0 { "%far" } else { "%near" };
        let own_place = 32 * (index + 1);

        writeln!(middle, "%at{index}: u32 = iadd {base}, {offset}").unwrap();
        if is_store {
            writeln!(start, "%v{index}: {ty} = load_ssbo 2, {own_place}").unwrap();
            write!(middle, "store_ssbo %v{index}, 0, %at{index}, align={align}").unwrap();
            if components > 1 && rng.u32(..3) == 0 {
                let letter = |(lane, letter)| {
                    if lane > 0 && lane < components && rng.bool() {
                        '_'
                    } else {
                        letter
                    }
                };
                write!(
                    middle,
                    ", mask={}",
                    (0..).zip("xyzw".chars()).map(letter).collect::<String>()
                )
                .unwrap();
            }
            middle.push('\n');
            continue;
        }
        writeln!(
            middle,
            "%v{index}: {ty} = load_ssbo 0, %at{index}, align={align}"
        )
        .unwrap();
        if components > 1 && rng.bool() {
            writeln!(
                end,
                "%p{index}: u{bits} = extract %v{index}, {}",
                rng.u32(..components)
            )
            .unwrap();
            writeln!(end, "store_ssbo %p{index}, 1, {own_place}").unwrap();
        } else {
            writeln!(end, "store_ssbo %v{index}, 1, {own_place}").unwrap();
        }
    }
    format!("shader compute [local_size(1, 1, 1)]\nfn @main() {{\n{start}{middle}{end}}}")
}

fn access_count(shader: &Shader) -> usize {
    let is_access = |&inst: &_| shader.is::<LoadSsbo>(inst) || shader.is::<StoreSsbo>(inst);
    shader.all_insts().filter(is_access).count()
}

#[test]
fn random_accesses_move_the_same_bytes_under_every_rule() {
    let mut options = Options::default();
    options.seeds = 3;
    let mut merged_away = 0;
    for seed in 0..100 {
        let before = parse(&program(&mut Rng::with_seed(seed)));
        for rule in RULES {
            let mut after = before.clone();
            narrow_accesses(&mut after);
            merge_accesses(&mut after, rule, &[]);
            merged_away += access_count(&before) - access_count(&after);
            fit_accesses(&mut after, rule);

            after
                .validate()
                .unwrap_or_else(|error| panic!("{error}\n{after}"));
            assert!(
                after
                    .all_insts()
                    .all(|inst| access_fits(&after, inst, rule)),
                "{after}"
            );
            assert_alike(std::slice::from_ref(&before), &[after], &options);
        }
    }
    assert!(merged_away > 100, "only {merged_away} accesses were merged");
}
