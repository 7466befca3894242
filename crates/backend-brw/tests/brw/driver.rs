//! What a driver does with the backend: cache layouts, compile stages apart, and bring its own
//! descriptors.

use backend_brw::intrinsics::SampleIntel;
use backend_brw::resources::DescriptorRef;
use backend_brw::{Backend, Brw, Layout, PipelineLayout};
use ir_builder::{Rewrite, rewrite_each};
use ir_exec::{Pipeline, Verdict};
use trial::all;

use crate::Case;
use crate::examples::{FRAGMENT, VERTEX};
use crate::preconditions::{case_of_file, file_case};

#[test]
fn layouts_survive_json() {
    let cases = [
        file_case!("mesh/primitive-outputs"),
        file_case!("mesh/payload"),
        file_case!("geometry/streams"),
        file_case!("tessellation/isoline-levels"),
        file_case!("views/replicated").with("view_mask=5"),
        file_case!("textures/bindless").with("binding_tables=false"),
        file_case!("uniforms/image-size").with("image_params=true"),
    ];
    for case in cases {
        let layout = case.compile().unwrap().layout;
        assert_eq!(
            serde_json::from_str::<Layout>(&layout.to_json()).unwrap(),
            layout
        );
    }
}

#[test]
fn a_driver_may_lower_descriptors_itself() {
    const OWN_INDEX: u32 = 9;
    let case = file_case!("textures/sample");
    let compiled = Brw::compile_with_descriptors(
        case.source.clone(),
        &case.key,
        &case.options,
        &mut |shader, facts| {
            rewrite_each(shader, |b, inst| match DescriptorRef::of(b, facts, inst) {
                Some(descriptor) => Rewrite::Value(b.iadd_imm(descriptor.element, OWN_INDEX)),
                None => Rewrite::Keep,
            });
            Ok(())
        },
        &mut (),
    )
    .unwrap();
    let fragment = &compiled.stages[1];
    let [sample] = all::<SampleIntel>(fragment)[..] else {
        panic!("{fragment}");
    };
    assert_eq!(fragment.const_u32(sample.surface), Some(OWN_INDEX));
    assert_eq!(compiled.layout.stages[1].tables.surfaces, []);
}

#[test]
fn stages_from_separate_calls_work_together() {
    for case in [
        Case::parse(&[VERTEX, FRAGMENT]),
        file_case!("mesh/primitive-outputs"),
    ] {
        let alone = |shader: &ir_core::Shader| Case::of(vec![shader.clone()]).compile().unwrap();
        let parts: Vec<_> = case.source.iter().map(alone).collect();
        let mut options = ir_exec::Options::default();
        parts[0].configure(&mut options);
        let lowered = Pipeline::of_parts(
            parts
                .iter()
                .map(|part| (&part.stages[..], Brw::model(&part.layout))),
        );
        let verdict = ir_exec::compare(&Pipeline::new(&case.source), &lowered, &options);
        assert!(matches!(verdict, Verdict::Same { .. }), "{verdict}");
    }
}

#[test]
fn views_pass_through_every_stage() {
    for case in [
        file_case!("tessellation/linked"),
        file_case!("geometry/strip"),
        file_case!("textures/input-attachment"),
    ] {
        for mask in [0b100, 0b1101] {
            case.clone().with(&format!("view_mask={mask}")).both_ways();
        }
    }
}

#[test]
fn a_stage_may_have_its_own_subgroup_size() {
    for size in [8, 32] {
        let case =
            file_case!("compute/computed-ids").with(&format!("subgroup_sizes.compute={size}"));
        let stage = &case.checked().layout.stages[0];
        assert_eq!([stage.subgroup_size, stage.dispatch_width], [size; 2]);
    }
}
