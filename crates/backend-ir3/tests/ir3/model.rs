//! The hardware model passes right code and catches wrong code.

use backend_ir3::Ir3;
use backend_ir3::intrinsics::{
    LoadInputRegIr3, LoadSharedIr3, LoadVaryingIr3, StoreOutputRegIr3, StoreSharedIr3,
};
use backend_ir3::layout::VpcMode;
use trial::edit_nth;

use crate::Case;
use crate::examples::TESSELLATION;

#[test]
fn one_shifted_address_is_caught() {
    let case = Case::parse(&TESSELLATION).separate();
    case.assert_caught(|compiled| {
        edit_nth(&mut compiled.stages[0], 4, |load: &mut LoadInputRegIr3| {
            load.register += 40
        });
    });
    case.assert_caught(|compiled| {
        edit_nth(&mut compiled.stages[0], 2, |store: &mut StoreSharedIr3| {
            store.base += 4
        });
    });
    case.assert_caught(|compiled| {
        edit_nth(&mut compiled.stages[1], 0, |load: &mut LoadSharedIr3| {
            load.base += 4
        });
    });
    case.assert_caught(|compiled| {
        edit_nth(&mut compiled.stages[3], 0, |load: &mut LoadVaryingIr3| {
            load.location ^= 1
        });
    });
    case.assert_caught(|compiled| {
        edit_nth(
            &mut compiled.stages[3],
            0,
            |store: &mut StoreOutputRegIr3| store.register += 1,
        );
    });
}

#[test]
fn a_wrong_layout_is_caught() {
    let case = Case::parse(&TESSELLATION).separate();
    case.assert_caught(|compiled| {
        let local = compiled.layout.stages[0].local.as_mut().unwrap();
        local.map.entries[2].offset = 16;
    });
    case.assert_caught(|compiled| {
        let patch = compiled.layout.stages[1].patch.as_mut().unwrap();
        patch.map.entries[1].offset += 4;
    });
    case.assert_caught(|compiled| {
        let vpc = compiled.layout.vpc.as_mut().unwrap();
        vpc.modes[0] |= VpcMode::One as u32;
    });
    case.assert_caught(|compiled| compiled.layout.a650 = true);
}

#[test]
fn the_shared_limits_are_named() {
    trial::shared_limits::<Ir3>();
}

#[test]
fn random_programs_keep_their_results() {
    trial::random_programs::<Ir3>(generator::compute, generator::pipeline, &[64, 128]);
}

#[test]
fn a_shader_may_return_early() {
    trial::geometry_returns_early::<Ir3>();
}

#[test]
fn unwritten_distances_are_not_enabled() {
    trial::unwritten_distances::<Ir3>(|layout| {
        (layout.stages[0].clip_mask, layout.stages[0].cull_mask)
    });
}

#[test]
fn the_hard_cases_keep_their_results() {
    trial::hard_cases::<Ir3>(|line| line.starts_with("double-").then_some("shaderFloat64"));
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
