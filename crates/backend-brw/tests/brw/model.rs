//! The hardware model passes right code and catches wrong code.

use backend_brw::Brw;
use backend_brw::intrinsics::{LoadFsInputFlatIntel, StoreUrbVec4Intel};
use trial::edit_last;

use crate::Case;
use crate::examples::{FRAGMENT, VERTEX};

fn linked_and_separate() -> [Case; 2] {
    let linked = Case::parse(&[VERTEX, FRAGMENT]);
    [linked.clone(), linked.separate()]
}

#[test]
fn one_shifted_address_is_caught() {
    for case in linked_and_separate() {
        case.assert_caught(|compiled| {
            edit_last(&mut compiled.stages[0], |store: &mut StoreUrbVec4Intel| {
                store.base -= 1
            })
        });
        case.assert_caught(|compiled| {
            edit_last(
                &mut compiled.stages[1],
                |load: &mut LoadFsInputFlatIntel| load.component ^= 1,
            )
        });
    }
}

#[test]
fn a_wrong_layout_is_caught() {
    for case in linked_and_separate() {
        case.assert_caught(|compiled| {
            compiled.layout.stages[1]
                .fragment
                .as_mut()
                .unwrap()
                .flat_mask = 0x3
        });
        case.assert_caught(|compiled| compiled.layout.stages[0].elements.swap(0, 1));
    }
}

#[test]
fn random_programs_keep_their_results() {
    trial::random_programs::<Brw>(generator::compute, generator::pipeline, &[8, 16, 32]);
}

#[test]
fn a_shader_may_return_early() {
    trial::geometry_returns_early::<Brw>();
    trial::mesh_returns_early::<Brw>();
}

#[test]
fn unwritten_distances_are_not_enabled() {
    trial::unwritten_distances::<Brw>(|layout| {
        (layout.stages[0].clip_mask, layout.stages[0].cull_mask)
    });
}

#[test]
fn the_hard_cases_keep_their_results() {
    trial::hard_cases::<Brw>(|_| None);
}
