//! What comes from outside a shader's buffers: OpenGL's uniforms and counters, fixed-function state, and
//! the texels that a gather picks.

use ir_core::Scalar;
use ir_exec::{Binding, Results, Word};
use pretty_assertions::assert_eq;

use crate::{given, outputs_at, try_run};

/// Runs `body` in one invocation, with the buffer `%out` and the JSON members `variables`.
pub(crate) fn run_once(declarations: &str, body: &str, variables: &str) -> Results {
    let out = "%out: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=0";
    let text = format!("{declarations}\nshader compute\nfn @main() {{\n{out}\n{body}\n}}");
    let options = given(&format!(
        r#"{{ "workgroups": [1, 1, 1], "variables": {{ {variables} }} }}"#
    ));
    try_run(&[&text], &options).unwrap()
}

/// The four words at an offset in the buffer `%out`.
pub(crate) fn words(results: &Results, offset: u64, scalar: Scalar) -> [Word; 4] {
    [0, 4, 8, 12].map(|byte| results.read(Binding::new(0, 0), offset + byte, scalar))
}

pub(crate) fn floats(results: &Results, offset: u64) -> [f64; 4] {
    words(results, offset, Scalar::F32).map(|word| word.float(Scalar::F32).unwrap())
}

#[test]
fn a_loose_uniform_is_given_by_name() {
    let results = run_once(
        "var uniform @gain: f32 [location=3]\nvar uniform @tints: array<f32x4, 2> [location=4]",
        "%gain: f32 = load @gain
         %at: ptr<uniform, f32x4> = element @tints, 1
         %tint: f32x4 = load %at
         %both: f32x4 = insert %tint, %gain, 0
         store_ssbo %both, %out, 0",
        r#""gain": 9, "tints": [[1, 2, 3, 4], [5, 6, 7, 8]]"#,
    );
    assert_eq!(floats(&results, 0), [9.0, 6.0, 7.0, 8.0]);
}

#[test]
fn a_lowered_uniform_is_at_its_base_plus_its_offset() {
    let body = "%whole: f32x4 = load_uniform 0, base=16, range=16
        %last: f32 = load_uniform 8, base=20, range=12
        store_ssbo %whole, %out, 0
        store_ssbo %last, %out, 16";
    let results = run_once("", body, "");
    let whole = floats(&results, 0);
    assert_ne!(whole[2], whole[3]);
    assert_eq!(
        results
            .read(Binding::new(0, 0), 16, Scalar::F32)
            .float(Scalar::F32),
        Some(whole[3])
    );
}

#[test]
fn a_counter_is_one_word_by_deref_and_by_offset() {
    let results = run_once(
        "var atomic_counter @hits: array<u32, 2> [binding=2, offset=8]",
        "%at: ptr<atomic_counter, u32> = element @hits, 1
         %old: u32 = counter_atomic 12, data=40, op=exchange, binding=2
         %a: u32 = deref_atomic %at, op=increment
         %b: u32 = counter_atomic 12, data=5, op=add, binding=2
         %apart: u32 = counter_atomic 12, data=7, op=exchange, binding=3
         %c: u32 = deref_atomic %at, op=decrement
         %d: u32 = deref_atomic %at, op=increment
         %all: u32x4 = construct %a, %b, %c, %d
         store_ssbo %all, %out, 0",
        "",
    );
    assert_eq!(
        words(&results, 0, Scalar::U32),
        [40u32, 41, 46, 45].map(Word::from)
    );
    let [counter] = &outputs_at(&results, "counters at binding 2")[..] else {
        panic!("{results}")
    };
    assert!(counter.ends_with("= 46"), "{counter}");
}

#[test]
fn a_gather_takes_one_channel_of_four_texels_anticlockwise_from_the_lower_left() {
    let mut body = "%t: sampled_image<2d, f32> = load @t
        %g: f32x4 = tex_gather %t, f32x2(0.5, 0.5), component=2
        store_ssbo %g, %out, 64\n"
        .to_owned();
    // Half a texel each way, in a texture of 64 by 48.
    for (n, (x, y)) in [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)]
        .into_iter()
        .enumerate()
    {
        let u = 0.5 + x / 128.0;
        let v = 0.5 + y / 96.0;
        body += &format!("%s{n}: f32x4 = tex_sample_lod %t, f32x2({u}, {v}), lod=0.0\n");
        body += &format!("store_ssbo %s{n}, %out, {}\n", n * 16);
    }
    let results = run_once(
        "var uniform @t: sampled_image<2d, f32> [set=1, binding=0]",
        &body,
        "",
    );
    let gathered = floats(&results, 64);
    for (corner, texel) in gathered.into_iter().enumerate() {
        let sampled = floats(&results, corner as u64 * 16)[2];
        assert!(
            (texel - sampled).abs() < 1e-6,
            "corner {corner}: {texel} and {sampled}"
        );
        assert!(
            (texel - gathered[(corner + 1) % 4]).abs() > 1e-4,
            "{gathered:?}"
        );
    }
}

#[test]
fn the_packed_blend_constant_holds_its_components() {
    let body = "%r: f32 = load_blend_constant part=r
        %g: f32 = load_blend_constant part=g
        %b: f32 = load_blend_constant part=b
        %a: f32 = load_blend_constant part=a
        %all: f32x4 = construct %r, %g, %b, %a
        store_ssbo %all, %out, 0
        %rgba: u32 = load_blend_constant part=rgba8
        %aaaa: u32 = load_blend_constant part=aaaa8
        store_ssbo %rgba, %out, 16
        store_ssbo %aaaa, %out, 20";
    let results = run_once("", body, "");
    let bytes = floats(&results, 0).map(|part| (part * 255.0).round() as u8);
    assert!(bytes[0] != bytes[3], "{bytes:?}");
    let packed = [bytes, [bytes[3]; 4]]
        .map(u32::from_le_bytes)
        .map(Word::from);
    assert_eq!(words(&results, 16, Scalar::U32)[..2], packed);
}

#[test]
fn each_clip_plane_has_its_own_equation_throughout_a_run() {
    let load = |(n, plane)| {
        format!(
            "%p{n}: f32x4 = load_user_clip_plane plane={plane}\nstore_ssbo %p{n}, %out, {}\n",
            n * 16
        )
    };
    let results = run_once("", &[(0, 1), (1, 2), (2, 1)].map(load).concat(), "");
    let [first, other, again] = [0, 16, 32].map(|offset| floats(&results, offset));
    assert_eq!(first, again);
    assert!(
        first
            .iter()
            .all(|part| !other.contains(part) && part.abs() <= 1.0),
        "{first:?}"
    );
}
