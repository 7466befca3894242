//! The hardware model passes right code and catches wrong code.

use backend_nak::Nak;
use backend_nak::intrinsics::{AstNv, FsOutNv, IpaNv};
use trial::edit_last;

use crate::Case;
use crate::examples::{FRAGMENT, VERTEX};

#[test]
fn one_shifted_address_is_caught() {
    let case = Case::parse(&[VERTEX, FRAGMENT]).separate();
    case.assert_caught(|compiled| {
        edit_last(&mut compiled.stages[0], |store: &mut AstNv| {
            store.base += 16
        })
    });
    case.assert_caught(|compiled| {
        edit_last(&mut compiled.stages[1], |load: &mut IpaNv| load.base -= 4)
    });
    case.assert_caught(|compiled| {
        edit_last(&mut compiled.stages[1], |store: &mut FsOutNv| {
            store.base += 4
        })
    });
}

#[test]
fn a_quotient_of_denormals_is_not_held_against_the_reciprocal() {
    let compute = r#"
        struct $Data [block] {
          given: u32 [offset=0]
          quotient: f32 [offset=4]
        }
        var ssbo @data: $Data [set=0, binding=0]
        entry compute "main" @main() [local_size(1, 1, 1)]
        fn @main() {
          %first: ptr<ssbo, u32> = member @data, 0
          %second: ptr<ssbo, f32> = member @data, 1
          %given: u32 = load %first
          %small: u32 = iand %given, 3
          %bits: u32 = ior %small, 4
          %divisor: f32 = bitcast %bits
          %dividend: f32 = bitcast %small
          %quotient: f32 = fdiv %dividend, %divisor
          store %second, %quotient
          store %first, %bits
        }"#;
    Case::parse(&[compute]).checked();
}

#[test]
fn a_header_that_lacks_an_output_is_caught() {
    let without_tint = VERTEX.replace("store @tint, %normal", "");
    let layout = Case::parse(&[&without_tint]).compile().unwrap().layout;
    let case = Case::parse(&[VERTEX, FRAGMENT]).separate();
    case.assert_caught(|compiled| {
        compiled.layout.stages[0].header = layout.stages[0].header.clone();
    });
}

#[test]
fn stages_from_separate_calls_run_together() {
    let verdict = Case::parse(&[VERTEX, FRAGMENT]).judge_apart();
    assert!(
        matches!(verdict, ir_exec::Verdict::Same { .. }),
        "{verdict}"
    );
}

#[test]
fn the_last_vertex_can_provoke() {
    let flat = FRAGMENT.replace("component=1", "component=1, flat");
    assert_ne!(flat, FRAGMENT);
    Case::parse(&[VERTEX, &flat])
        .with("provoking_vertex=last")
        .checked();
}

#[test]
fn random_programs_keep_their_results() {
    trial::random_programs::<Nak>(generator::compute, generator::pipeline, &[]);
}

#[test]
fn a_shader_may_return_early() {
    trial::geometry_returns_early::<Nak>();
    trial::mesh_returns_early::<Nak>();
}

#[test]
fn unwritten_distances_are_not_enabled() {
    trial::unwritten_distances::<Nak>(|layout| {
        (layout.stages[0].clip_mask, layout.stages[0].cull_mask)
    });
}

#[test]
fn the_hard_cases_keep_their_results() {
    trial::hard_cases::<Nak>(|_| None);
}

#[test]
fn weights_follow_their_qualifier() {
    trial::weights_follow_their_qualifier::<Nak>();
}

#[cfg(feature = "legacy_io")]
#[test]
fn legacy_io_gives_the_same_headers_and_results() {
    use ir_passes::legacy_io::{scalar_size, semantic_io_to_legacy};
    let case = Case::parse(&[VERTEX, FRAGMENT]).separate();
    let mut legacy = case.clone();
    for shader in &mut legacy.source {
        ir_passes::io::lower_io_semantics(shader).unwrap();
        semantic_io_to_legacy(shader, &scalar_size).unwrap();
    }
    let compiled = legacy.compile().unwrap();
    assert!(matches!(
        case.judge(&compiled),
        ir_exec::Verdict::Same { .. }
    ));
    assert_eq!(compiled.layout, case.checked().layout);
}
