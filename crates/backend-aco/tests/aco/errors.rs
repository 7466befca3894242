//! An error names the limit. `filetests/refused` has the refusals that only this backend makes.

use backend_aco::{Aco, Backend, Key, PipelineKey};

use crate::Case;
use crate::examples::tessellated;

#[test]
fn the_shared_limits_are_named() {
    trial::shared_limits::<Aco>();
}

#[test]
fn its_own_limits_are_named() {
    let empty_stage = |stage, modes| {
        let text = format!("entry {stage} \"main\" @main() [{modes}]\nfn @main() {{\n}}");
        Case::parse(&[&text])
    };
    tessellated("quads")
        .with("patch_vertices=33")
        .assert_refused("patch vertices");
    empty_stage(
        "geometry",
        "input_points, output_points, output_vertices(257)",
    )
    .assert_refused("geometry vertices");
    empty_stage("mesh", "local_size(1, 1, 1), output_primitives(257)")
        .assert_refused("mesh primitives");
}

#[test]
fn a_format_that_does_not_exist_is_refused() {
    let error = Key::default()
        .set("attributes.0.format=r32_unorm")
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("r32_unorm") && error.contains("vertex format"),
        "{error}"
    );
}

#[test]
fn code_that_is_already_lowered_is_refused() {
    let text = "shader compute\nfn @main() {\n%a: u32 = load_scalar_arg_amd base=7\nstore_ssbo %a, 0, 0\n}";
    let shader = ir_core::text::parse(text, Aco::SETS).unwrap();
    Case::of(vec![shader]).assert_refused("already has `load_scalar_arg_amd`");
}
