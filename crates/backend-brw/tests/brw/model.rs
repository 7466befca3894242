//! The hardware model passes right code and catches wrong code.

use backend_brw::Brw;
use backend_brw::intrinsics::{LoadFsInputFlatIntel, StoreUrbVec4Intel};
use trial::edit_last;

use crate::Case;
use crate::examples::{FRAGMENT, VERTEX};

fn cases() -> [Case; 2] {
    let linked = Case::parse(&[VERTEX, FRAGMENT]);
    [linked.clone(), linked.separate()]
}

#[test]
fn one_shifted_address_is_caught() {
    for case in cases() {
        case.assert_caught(|it| {
            edit_last(&mut it.stages[0], |it: &mut StoreUrbVec4Intel| it.base -= 1)
        });
        case.assert_caught(|it| {
            edit_last(&mut it.stages[1], |it: &mut LoadFsInputFlatIntel| {
                it.component ^= 1
            })
        });
    }
}

#[test]
fn a_wrong_layout_is_caught() {
    for case in cases() {
        case.assert_caught(|it| it.layout.stages[1].fragment.as_mut().unwrap().flat_mask = 0x3);
        case.assert_caught(|it| it.layout.stages[0].elements.swap(0, 1));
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
    trial::unwritten_distances::<Brw>(|it| (it.stages[0].clip_mask, it.stages[0].cull_mask));
}

#[test]
fn the_hard_cases_keep_their_results() {
    trial::hard_cases::<Brw>(|_| None);
}

#[test]
fn weights_follow_their_qualifier() {
    trial::weights_follow_their_qualifier::<Brw>();
}
