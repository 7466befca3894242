//! The options that stand for a pipeline's state.

use ir_core::{Scalar, Stage};
use ir_exec::{Binding, Options, Pipeline, Word};
use pretty_assertions::assert_eq;

use crate::graphics::{COPY, VERTEX, colors, fragment, triangle_with};
use crate::{assert_differs, assert_same, given, parse, verdict};

/// What one workgroup of `size` leaves in the first word of a buffer, when `body` makes `%r`.
fn computed(size: u32, body: &str, seed: u64, change: impl FnOnce(&mut Options)) -> Word {
    let shader = parse(&format!(
        r#"entry compute "main" @main() [local_size({size}, 1, 1)]
        fn @main() {{
          %out: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=0
          {body}
          store_ssbo %r, %out, 0
        }}"#
    ));
    let mut options = given(r#"{ "workgroups": [1, 1, 1] }"#);
    change(&mut options);
    let results = ir_exec::run(&Pipeline::of(&shader), &options, seed).unwrap();
    results.read(Binding::new(0, 0), 0, Scalar::U32)
}

#[test]
fn a_stage_may_have_its_own_subgroup_size_of_up_to_128() {
    let count = "%b: u32x4 = ballot true\n%r: u32 = ballot_bit_count %b, scan=reduce";
    for (stage, expected) in [(Stage::Compute, 128u32), (Stage::Vertex, 32)] {
        let sized = |options: &mut Options| options.stage_subgroup_sizes = vec![(stage, 128)];
        assert_eq!(computed(128, count, 0, sized), expected.into());
    }
}

#[test]
fn some_seeds_give_a_dispatch_a_base() {
    let id = "%id: u32x3 = load_system_value which=workgroup_id\n%r: u32 = extract %id, 1";
    assert_eq!(computed(1, id, 1, |_| {}), Word::ZERO);
    assert_ne!(
        computed(1, id, 1, |options| options.dispatch_base = true),
        Word::ZERO
    );
}

#[test]
fn the_view_index_is_each_bit_of_the_mask_in_turn() {
    let view = "%r: u32 = load_system_value which=view_index";
    let drawn = |seed| computed(1, view, seed, |options| options.view_mask = 0b10_0100).u32();
    let views: std::collections::BTreeSet<_> = (0..16).filter_map(drawn).collect();
    assert_eq!(Vec::from_iter(views), [2, 5]);
}

#[test]
fn the_last_vertex_may_provoke() {
    let last = |options: &mut Options| options.provokes_last = Some(true);
    assert_eq!(
        colors(&triangle_with(&fragment(", flat", COPY), last)),
        [40.0; 8]
    );
}

#[test]
fn forced_sample_shading_moves_inputs_to_the_sample() {
    let compare = |forced| {
        let mut options = Options::default();
        options.forces_sample_shading = forced;
        let [centre, sample] = ["", ", sample"].map(|qualifier| fragment(qualifier, COPY));
        verdict(&[VERTEX, &centre], &[VERTEX, &sample], &options)
    };
    assert_same(&compare(Some(true)));
    assert_differs(&compare(Some(false)), "color");
    assert_differs(&compare(None), "color");
}
