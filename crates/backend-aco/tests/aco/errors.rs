//! An error names the limit.

use backend_aco::{Aco, Backend, Key, PipelineKey};

use crate::Case;
use crate::examples::tessellated;

#[test]
fn the_shared_limits_are_named() {
    trial::shared_limits::<Aco>();
}

#[test]
fn its_own_limits_are_named() {
    let workgroup = |header: &str| Case::parse(&[&format!("entry {header}\nfn @main() {{\n}}")]);
    for (case, limit) in [
        (
            tessellated("quads").with("patch_vertices=33"),
            "patch vertices",
        ),
        (
            tessellated("quads")
                .with("patch_vertices=32")
                .with("patches=9"),
            "threads in a workgroup",
        ),
        (tessellated("quads").with("subgroup_size=16"), "32 or 64"),
        (
            workgroup(
                r#"geometry "main" @main() [input_points, output_points, output_vertices(257)]"#,
            ),
            "geometry vertices",
        ),
        (
            workgroup(r#"mesh "main" @main() [local_size(1, 1, 1), output_primitives(257)]"#),
            "mesh primitives",
        ),
    ] {
        case.assert_refused(limit);
    }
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
