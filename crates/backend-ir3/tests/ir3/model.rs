//! The hardware model passes right code and catches wrong code.

use backend_ir3::intrinsics::*;
use backend_ir3::{Ir3, Layout};
use trial::edit_nth;

use crate::Case;
use crate::examples::TESSELLATION;

#[test]
fn one_shifted_address_is_caught() {
    let case = Case::parse(&TESSELLATION).separate();
    case.assert_caught(|it| {
        edit_nth(&mut it.stages[0], 4, |it: &mut LoadInputRegIr3| {
            it.register += 40
        })
    });
    case.assert_caught(|it| edit_nth(&mut it.stages[0], 2, |it: &mut StoreSharedIr3| it.base += 4));
    case.assert_caught(|it| edit_nth(&mut it.stages[1], 0, |it: &mut LoadSharedIr3| it.base += 4));
    case.assert_caught(|it| {
        edit_nth(&mut it.stages[3], 0, |it: &mut LoadVaryingIr3| {
            it.location ^= 1
        })
    });
    case.assert_caught(|it| {
        edit_nth(&mut it.stages[3], 0, |it: &mut StoreOutputRegIr3| {
            it.register += 1
        })
    });
}

#[test]
fn a_wrong_layout_is_caught() {
    let spoilers: [fn(&mut Layout); 4] = [
        |it| it.stages[0].local.as_mut().unwrap().map.entries[2].offset = 16,
        |it| it.stages[1].patch.as_mut().unwrap().map.entries[1].offset += 4,
        |it| it.vpc.as_mut().unwrap().modes[0] |= 3,
        |it| it.a650 = true,
    ];
    for spoil in spoilers {
        Case::parse(&TESSELLATION)
            .separate()
            .assert_caught(|it| spoil(&mut it.layout));
    }
}

#[test]
fn random_programs_keep_their_results() {
    trial::random_programs::<Ir3>(generator::compute, generator::pipeline, &[64]);
}

#[test]
fn a_shader_may_return_early() {
    trial::geometry_returns_early::<Ir3>();
}

#[test]
fn unwritten_distances_are_not_enabled() {
    trial::unwritten_distances::<Ir3>(|it| (it.stages[0].clip_mask, it.stages[0].cull_mask));
}

#[test]
fn the_hard_cases_keep_their_results() {
    trial::hard_cases::<Ir3>(|line| line.starts_with("double-").then_some("f64"));
}

#[cfg(feature = "legacy_io")]
#[test]
fn legacy_io_gives_the_same_layout() {
    use crate::examples::{FRAGMENT, VERTEX};
    let case = Case::parse(&[VERTEX, FRAGMENT]).separate();
    let mut legacy = case.clone();
    for shader in &mut legacy.source {
        ir_passes::io::lower_io_semantics(shader).unwrap();
        ir_passes::legacy_io::semantic_io_to_legacy(shader, &ir_passes::legacy_io::vec4_size)
            .unwrap();
    }
    assert_eq!(
        legacy.compile().unwrap().layout.vpc,
        case.checked().layout.vpc
    );
}
