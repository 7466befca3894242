//! Instructions that the IR keeps opaque, and the intrinsics that they are lowered to.

use ir_core::Scalar;
use ir_exec::{Binding, Word};
use pretty_assertions::assert_eq;

use crate::state::{run_once, words};
use crate::{given, try_run};

const DECLARATIONS: &str = r#"
    const @bf16: void = opaque "TypeFloat" 22 (#16, #0)
    const @e4m3: void = opaque "TypeFloat" 22 (#8, #4214)
    const @e5m2: void = opaque "TypeFloat" 22 (#8, #4215)
    const @pair: void = opaque "TypeVector" 23 (type(opaque<@bf16>), #2)
    const @six: void = opaque "TypeVector" 23 (type(u32), #6)
    const @untyped: void = opaque "TypeUntypedPointerKHR" 4417 (#12)
    struct $Data [block] {
      v: array<u32, 8, stride=4> [offset=0]
    }
    var ssbo @data: $Data [set=0, binding=1]"#;

/// The `%r` that `body` makes.
#[track_caller]
fn result(body: &str) -> Option<u32> {
    let body = format!("{body}\nstore_ssbo %r, %out, 0");
    let results = run_once(
        DECLARATIONS,
        &body,
        r#""data": { "v": [10, 11, 12, 13, 14, 15, 16, 17] }"#,
    );
    words(&results, 0, Scalar::U32)[0].u32()
}

#[test]
fn integer_dot_products_extend_and_saturate_by_their_signs() {
    // The bytes are -1, 2, 0, 0 and -2, 3, 0, 0, or 255 and 254 where they are unsigned.
    for (name, packing, sum, expected) in [
        ("SDotAccSat", "s8", 1u32, 9),
        ("UDotAccSat", "u8", 1, 255 * 254 + 7),
        ("SUDotAccSat", "s8_u8", 1, -247i32 as u32),
        ("SDotAccSat", "s8", 0x7fff_fffe, 0x7fff_ffff),
        ("UDotAccSat", "u8", 0xffff_ff00, 0xffff_ffff),
        ("SUDotAccSat", "s8_u8", 0x8000_0001, 0x8000_0000),
    ] {
        let opaque = format!("%r: u32 = opaque \"{name}\" 0 (767, 1022, {sum}, #0)");
        let packed =
            format!("%r: u32 = packed_dot 767, 1022, {sum}, packing={packing}, saturate=true");
        assert_eq!(
            [result(&opaque), result(&packed)],
            [Some(expected); 2],
            "{name}"
        );
    }
    let wraps = "%r: u32 = packed_dot 131071, 196610, 4294967295, packing=s16, saturate=false";
    assert_eq!(result(wraps), Some(0));
    let vectors = r#"%r: u32 = opaque "SDot" 0 (i32x2(-2i32, 3i32), i32x2(5i32, 7i32))"#;
    assert_eq!(result(vectors), Some(11));
}

#[test]
fn small_floats_round_and_overflow_as_their_formats_say() {
    const SATURATED: &str = ", note, #4216";
    const TOWARD_ZERO: &str = ", note, #39, #1";
    for (format, value, decoration, expected) in [
        ("bf16", "1.00390625", "", Some(0x3f80)),
        ("bf16", "1.01171875", "", Some(0x3f82)),
        ("bf16", "1.01171875", TOWARD_ZERO, Some(0x3f81)),
        ("e4m3", "-1.4", "", Some(0xbb)),
        ("e4m3", "0.001953125", "", Some(0x01)),
        ("e4m3", "0.0", "", Some(0)),
        ("e4m3", "464.0", "", Some(0x7e)),
        ("e4m3", "465.0", "", None),
        ("e4m3", "465.0", SATURATED, Some(0x7e)),
        ("e5m2", "1000000.0", "", Some(0x7c)),
        ("e5m2", "1000000.0", SATURATED, Some(0x7b)),
    ] {
        let bits = if format == "bf16" { "u16" } else { "u8" };
        let body = format!(
            r#"%small: opaque<@{format}> = opaque "FConvert" 115 ({value}{decoration})
            %bits: {bits} = opaque "Bitcast" 124 (%small)
            %r: u32 = u2u %bits"#
        );
        assert_eq!(result(&body), expected, "{value} as {format}{decoration}");
    }
    let widened = r#"%small: opaque<@e5m2> = opaque "Bitcast" 124 (123u8)
        %wide: f32 = opaque "FConvert" 115 (%small)
        %r: u32 = f2u %wide"#;
    assert_eq!(result(widened), Some(57344));
}

#[test]
fn a_vector_of_small_floats_is_packed_in_memory() {
    let body = r#"%v: opaque<@pair> = opaque "FConvert" 115 (f32x2(1.0, -2.0))
        %swapped: opaque<@pair> = opaque "VectorShuffle" 79 (%v, %v, #1, #2)
        opaque "Store" 62 (@data, %swapped)
        %r: u32 = opaque "Load" 61 (@data)"#;
    assert_eq!(result(body), Some(0x3f80_c000));
}

#[test]
fn an_untyped_chain_steps_by_the_type_that_it_names() {
    let body = r#"%p: opaque<@untyped> = opaque "UntypedAccessChainKHR" 4419 (type(array<u32, 4, stride=8>), @data, 1)
        %old: u32 = opaque "AtomicIAdd" 234 (%p, 1, 0, 100)
        %v: opaque<@six> = opaque "Load" 61 (%p)
        %doubled: opaque<@six> = opaque "IAdd" 128 (%v, %v)
        %first: u32 = opaque "CompositeExtract" 81 (%v, #0)
        %last: u32 = opaque "CompositeExtract" 81 (%doubled, #5)
        %r: u32 = iadd %first, %last"#;
    assert_eq!(result(body), Some(112 + 34));
}

#[test]
fn pointers_compare_and_subtract_by_their_elements() {
    let pointers = "%array: ptr<ssbo, array<u32, 8, stride=4>> = member @data, 0
        %a: ptr<ssbo, u32> = element %array, 5
        %b: ptr<ssbo, u32> = element %array, 2";
    let difference = format!("{pointers}\n%r: u32 = opaque \"PtrDiff\" 403 (%b, %a)");
    assert_eq!(result(&difference), Some(-3i32 as u32));
    for (other, expected) in [("%a", 1), ("%b", 0), ("null(ptr<ssbo, u32>)", 0)] {
        let body = format!(
            "{pointers}\n%e: bool = opaque \"PtrEqual\" 401 (%a, {other})\n%r: u32 = select %e, 1, 0"
        );
        assert_eq!(result(&body), Some(expected));
    }
}

#[test]
fn the_median_of_three_is_the_middle_one() {
    for operands in ["1, 5, 9", "5, 9, 1", "9, 1, 5"] {
        assert_eq!(
            result(&format!("%r: u32 = opaque \"UMid3AMD\" 8 ({operands})")),
            Some(5)
        );
    }
}

#[test]
fn rotation_and_quad_votes_stay_in_their_clusters() {
    let in_each_lane = |body: &str| {
        let text = format!(
            r#"entry compute "main" @main() [local_size(8, 1, 1)]
            fn @main() {{
              %out: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=0
              %i: u32 = load_system_value which=subgroup_invocation
              begin_interlock
              {body}
              end_interlock
              %at: u32 = imul %i, 4
              store_ssbo %r, %out, %at
            }}"#
        );
        let results = try_run(&[&text], &given(r#"{ "workgroups": [1, 1, 1] }"#)).unwrap();
        std::array::from_fn(|lane| results.read(Binding::new(0, 0), 4 * lane as u64, Scalar::U32))
    };
    let rotated = in_each_lane(r#"%r: u32 = opaque "GroupNonUniformRotateKHR" 4431 (3, %i, 1, 4)"#);
    assert_eq!(rotated, [1u32, 2, 3, 0, 5, 6, 7, 4].map(Word::from));
    let voted = in_each_lane(
        r#"%is: bool = ieq %i, 5
        %any: bool = opaque "GroupNonUniformQuadAnyKHR" 5111 (%is)
        %r: u32 = select %any, 1, 0"#,
    );
    assert_eq!(voted, [0u32, 0, 0, 0, 1, 1, 1, 1].map(Word::from));
}
