//! Accesses out of bounds, and null descriptors.

use ir_core::Scalar;
use ir_exec::{Binding, Options, Word};
use pretty_assertions::assert_eq;

use crate::state::words;
use crate::{assert_differs, assert_same, given, try_run, verdict};

/// A compute shader with the buffers `%out` and `%in`, and the storage image `%image`.
fn shader(body: &str) -> String {
    format!(
        "struct $Words [block] {{\n v: array<u32, stride=4> [offset=0]\n}}
        struct $Block [block] {{\n v: array<u32x4, 16, stride=16> [offset=0]\n}}
        var ssbo @out: $Words [set=0, binding=0]
        var ssbo @in: $Words [set=0, binding=1]
        var ubo @block: $Block [set=0, binding=2]
        var uniform @image: image<2d, u32, traits=storage, format=r32ui> [set=0, binding=3]
        shader compute
        fn @main() {{
          %out: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=0
          %in: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=1
          %block: u32 = vulkan_resource_index 0, kind=uniform, set=0, binding=2
          %image: image<2d, u32, traits=storage, format=r32ui> = load @image
          {body}
        }}"
    )
}

/// The four words that `body` leaves in `%out`, when `%in` holds 1, 2 and 3.
fn with_three_words(body: &str) -> [Option<u32>; 4] {
    let mut options = given(
        r#"{ "workgroups": [1, 1, 1], "buffers": [{ "binding": 1, "u32": [1, 2, 3], "size": 12 }] }"#,
    );
    options.robust_storage_buffers = true;
    let results = try_run(&[&shader(body)], &options).unwrap();
    assert!(
        results
            .written(Binding::new(0, 1))
            .all(|(offset, _)| offset < 12)
    );
    words(&results, 0, Scalar::U32).map(Word::u32)
}

#[test]
fn a_load_past_the_end_gives_zero_and_a_vector_across_it_goes_either_way() {
    let load = |offset| format!("%v: u32x2 = load_ssbo %in, {offset}\nstore_ssbo %v, %out, 0");
    assert_eq!(with_three_words(&load(4))[..2], [Some(2), Some(3)]);
    assert_eq!(with_three_words(&load(8))[..2], [None, Some(0)]);
    assert_eq!(with_three_words(&load(12))[..2], [Some(0), Some(0)]);
}

#[test]
fn a_write_past_the_end_is_dropped_and_an_atomic_there_gives_nothing() {
    let body = "store_ssbo 7, %in, 12
        %old: u32 = ssbo_atomic %in, 16, data=1, op=add
        %untouched: u32 = load_ssbo %in, 20
        %v: u32x2 = construct %old, %untouched
        store_ssbo %v, %out, 0";
    assert_eq!(with_three_words(body)[..2], [None, Some(0)]);
}

/// Shows that only with `enable` does some seed make `access` give 0 where it otherwise would not.
#[track_caller]
fn assert_goes_out_of_bounds(prelude: &str, access: &str, enable: impl FnOnce(&mut Options)) {
    let first = shader(&format!("{access}\nstore_ssbo %r, %out, 0"));
    let second = shader(prelude);
    let mut options = Options::default();
    assert_same(&verdict(&[&first], &[&second], &options));
    enable(&mut options);
    assert_differs(&verdict(&[&first], &[&second], &options), "in the second");
}

#[test]
fn some_seeds_make_a_robust_resource_small() {
    let is_large =
        |query: &str| format!("{query}\n%large: bool = ult 20, %n\n%r: u32 = select %large, 1, 0");
    let always = "store_ssbo 1, %out, 0";
    let buffer = is_large("%n: u32 = get_buffer_size %in");
    assert_goes_out_of_bounds(always, &buffer, |options| {
        options.robust_storage_buffers = true
    });
    let image = is_large("%size: u32x2 = image_size %image\n%n: u32 = extract %size, 0");
    assert_goes_out_of_bounds(always, &image, |options| options.robust_images = true);
}

#[test]
fn a_null_descriptor_has_no_size() {
    let exists = "%n: u32 = image_samples %image\n%r: u32 = umin %n, 1";
    let always = "store_ssbo 1, %out, 0";
    assert_goes_out_of_bounds(always, exists, |options| options.null_descriptors = true);
}

#[test]
fn only_a_robust_image_drops_a_write_outside_it() {
    let store =
        shader("image_store %image, u32x2(500, 0), u32x4(9, 9, 9, 9)\nstore_ssbo 1, %out, 0");
    let nothing = shader("store_ssbo 1, %out, 0");
    let mut options = Options::default();
    assert_differs(&verdict(&[&store], &[&nothing], &options), "image");
    options.robust_images = true;
    assert_same(&verdict(&[&store], &[&nothing], &options));
}

#[test]
fn an_inline_block_has_no_end() {
    let load = shader("%r: u32 = load_ubo %block, 4096\nstore_ssbo %r, %out, 0");
    let zero = shader("store_ssbo 0, %out, 0");
    let mut options = Options::default();
    options.robust_uniform_buffers = true;
    assert_same(&verdict(&[&load], &[&zero], &options));
    options.inline_blocks = vec![Binding::new(0, 2)];
    assert_differs(&verdict(&[&load], &[&zero], &options), "out");
}
