//! The key's state, whether it is known when compiling or only when drawing.

use backend_aco::{Aco, Backend, Compiled, Layout, PipelineLayout};
use ir_core::Stage;
use ir_exec::Verdict;
use pretty_assertions::assert_eq;

use crate::Case;
use crate::examples::{CONTROL, EVALUATION, FRAGMENT, VERTEX, tessellated};
use crate::stages::{GEOMETRY, uncaptured_geometry};

fn pipelines() -> [Case; 4] {
    [
        Case::parse(&[VERTEX, FRAGMENT]),
        Case::parse(&[VERTEX, &uncaptured_geometry(), FRAGMENT]),
        Case::parse(&[VERTEX, GEOMETRY, FRAGMENT]),
        tessellated("triangles"),
    ]
}

#[test]
fn each_kind_of_state_is_obeyed() {
    let settings = [
        "provoking_vertex=last",
        "provoking_vertex=dynamic",
        "sample_shading=on",
        "sample_shading=dynamic",
        "view_mask=6",
        "robustness.vertex_inputs=true",
        "subgroup_sizes.fragment=32",
    ];
    for case in pipelines() {
        for setting in settings {
            case.clone().with(setting).checked();
        }
    }
}

#[test]
fn a_layout_comes_back_from_json() {
    for case in pipelines() {
        let layout = case.compile().unwrap().layout;
        assert_eq!(
            serde_json::from_str::<Layout>(&layout.to_json()).unwrap(),
            layout
        );
    }
}

/// Compiles `case`, and shows that its code serves a draw that has these settings.
fn draw_with(case: Case, settings: &[&str]) -> Compiled<Layout> {
    let mut compiled = case.checked();
    let drawn = settings
        .iter()
        .fold(case, |case, setting| case.with(setting));
    compiled.layout = compiled.layout.with_draw_state(&drawn.key).unwrap();
    compiled.assumed.patch_vertices = drawn.key.patch_vertices;
    let verdict = drawn.judge(&compiled);
    assert!(matches!(verdict, Verdict::Same { .. }), "{verdict}");
    compiled
}

#[test]
fn a_prolog_fetches_dynamic_vertex_input() {
    let settings = [
        r#"attributes.0={"binding": 2, "offset": 4, "format": "b8g8r8a8_unorm"}"#,
        r#"attributes.1={"binding": 2, "offset": 8}"#,
        r#"attributes.2={"binding": 5, "format": "r16g16_snorm"}"#,
        "bindings.5.divisor=3",
    ];
    for case in pipelines().into_iter().take(2) {
        let compiled = draw_with(case.with("dynamic_vertex_input=true"), &settings);
        assert!(!compiled.stages[0].to_string().contains("buffer_amd"));
        let prolog = compiled.layout.vertex_prolog().unwrap();
        Aco::instruction_set(Stage::Vertex, &Default::default())
            .check(&prolog.shader)
            .unwrap();
        assert!(prolog.shader.to_string().contains("load_buffer_amd"));
    }
}

#[test]
fn an_epilog_exports_dynamic_colour_formats() {
    let case = Case::parse(&[VERTEX, FRAGMENT]).with("dynamic_color_formats=true");
    let compiled = draw_with(case, &["colors.0=none", "colors.2=rg32"]);
    assert_eq!(compiled.layout.stages[1].exports, []);
    let epilog = compiled.layout.color_epilog().unwrap();
    let exports: Vec<_> = epilog
        .exports
        .iter()
        .map(|export| (export.target, export.channels))
        .collect();
    assert_eq!(exports, [(0, 0x3)]);
}

#[test]
fn one_control_shader_serves_any_size_of_patch() {
    let case = tessellated("quads").with("dynamic_patch_vertices=true");
    let compiled = draw_with(case, &["patch_vertices=32"]);
    assert_eq!(compiled.layout.tessellation.unwrap().patches, 8);
}

#[test]
fn stages_from_separate_calls_run_together() {
    let geometry = uncaptured_geometry();
    let pipelines: [(&[&str], &str); 3] = [
        (&[VERTEX, FRAGMENT], "next_stage=fragment"),
        (&[VERTEX, &geometry, FRAGMENT], "next_stage=geometry"),
        (&[VERTEX, CONTROL, EVALUATION], "next_stage=tess_control"),
    ];
    for (texts, next_stage) in pipelines {
        let verdict = Case::parse(texts).with(next_stage).judge_apart();
        assert!(matches!(verdict, Verdict::Same { .. }), "{verdict}");
    }
}

#[test]
fn halves_with_different_subgroup_sizes_cannot_be_bound_together() {
    let layout_of = |text| {
        let case = Case::parse(&[text]).with("next_stage=geometry");
        case.with("subgroup_size=32").compile().unwrap().layout
    };
    // With transform feedback, the geometry shader gets 64 lanes.
    let error = layout_of(GEOMETRY)
        .bound_after(&layout_of(VERTEX))
        .unwrap_err();
    assert!(
        error.to_string().contains("subgroup_sizes.vertex"),
        "{error}"
    );
}
