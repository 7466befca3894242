//! The model stops code that computes right addresses, but that the hardware cannot run.

use backend_ir3::intrinsics::{LoadConstIr3, Umul16x16Ir3};
use backend_ir3::layout::{InvocationOrder, NO_REGISTER};
use ir_builder::{Rewrite, rewrite};

use crate::Case;
use crate::examples::{FRAGMENT, TESSELLATION, VERTEX};

#[test]
fn draw_parameters_avoid_the_first_vec4() {
    let vertex = r#"
        var input @draw: u32 [builtin=draw_index]
        var output @size: f32 [builtin=point_size]
        entry vertex "main" @main(@draw, @size)
        fn @main() {
          %draw: u32 = load @draw
          %size: f32 = u2f %draw
          store @size, %size
        }"#;
    // The code moves with the section, so only the place is wrong.
    Case::parse(&[vertex]).assert_caught(|compiled| {
        compiled.layout.stages[0].constants.driver_parameters.first = 0;
        trial::edit_nth(&mut compiled.stages[0], 0, |load: &mut LoadConstIr3| {
            load.base = 0
        });
    });
}

#[test]
fn a_chained_stage_gets_no_other_registers() {
    Case::parse(&TESSELLATION).assert_caught(|compiled| {
        let inputs = &mut compiled.layout.stages[1].inputs;
        inputs.last_mut().unwrap().register = 8;
    });
}

#[test]
fn the_stages_share_one_budget_of_constants() {
    let case = Case::parse(&TESSELLATION);
    let stages = case.checked().layout.stages;
    let limits = stages.iter().map(|stage| stage.constants.limit);
    assert!(limits.sum::<u32>() <= 512);
    case.assert_caught(|compiled| {
        for stage in &mut compiled.layout.stages {
            stage.constants.immediates = 132;
        }
    });
}

#[test]
fn there_is_no_full_product() {
    let compute = r#"
        entry compute "main" @main() [local_size(1, 1, 1)]
        fn @main() {
          %buffer: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=0
          %value: u32 = load_ssbo %buffer, 0
          %square: u32 = imul %value, %value
          store_ssbo %square, %buffer, 4
        }"#;
    Case::parse(&[compute]).assert_caught(|compiled| {
        rewrite(&mut compiled.stages[0], |builder, Umul16x16Ir3 { a, b }| {
            let [a, b] = [a, b].map(|factor| builder.iand_imm(factor, 0xffff));
            Rewrite::Value(builder.imul(a, b))
        });
    });
}

#[test]
fn the_varying_store_copies_from_a_register() {
    let vertex = "entry vertex \"main\" @main()\nfn @main() {\n}";
    let fragment = r#"
        var output @color: f32 [location=0]
        entry fragment "main" @main(@color) [origin_upper_left]
        fn @main() {
          store @color, 0.5
        }"#;
    Case::parse(&[vertex, fragment]).assert_caught(|compiled| {
        compiled.layout.vpc.as_mut().unwrap().entries[0].register = NO_REGISTER;
    });
}

#[test]
fn quads_need_the_tiled_order() {
    let compute = r#"
        entry compute "main" @main() [local_size(4, 4, 1), derivative_group_quads]
        fn @main() {
          %buffer: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=0
          store_ssbo 1, %buffer, 0
        }"#;
    Case::parse(&[compute]).assert_caught(|compiled| {
        compiled.layout.stages[0].compute.as_mut().unwrap().order = InvocationOrder::Linear;
    });
}

#[test]
fn forced_sample_shading_runs_for_each_sample() {
    let case = Case::parse(&[VERTEX, FRAGMENT]);
    case.clone().with("sample_shading=dynamic").both_ways();
    case.with("sample_shading=on").assert_caught(|compiled| {
        let fragment = compiled.layout.stages[1].fragment.as_mut().unwrap();
        fragment.state.per_sample = false;
    });
}

#[test]
fn flat_inputs_may_come_from_the_last_vertex() {
    let case = Case::parse(&[VERTEX, FRAGMENT]);
    case.with("provoking_vertex=last").both_ways();
}
