//! Wrong addresses are caught, and limits are named.

use backend_aco::intrinsics::{ExportAmd, LoadBufferAmd};
use backend_aco::{Key, PipelineKey};
use ir_builder::{Rewrite, rewrite};
use ir_core::intrinsics::StoreShared;
use ir_exec::Verdict;

use crate::Case;
use crate::examples::{FRAGMENT, VERTEX, tessellated};

#[track_caller]
fn assert_caught(case: &Case, spoil: impl FnOnce(&mut backend_aco::Compiled<backend_aco::Layout>)) {
    let mut compiled = case.checked();
    spoil(&mut compiled);
    let verdict = case.judge(&compiled);
    assert!(matches!(verdict, Verdict::Differs(_)), "{verdict:?}");
}

#[test]
fn a_shifted_ring_or_lds_address_is_caught() {
    let case = tessellated("quads");
    assert_caught(&case, |compiled| {
        rewrite(&mut compiled.stages[2], |b, load: LoadBufferAmd| {
            Rewrite::Value(b.emit(b.current_type(), LoadBufferAmd { base: load.base + 4, ..load }))
        });
    });
    assert_caught(&case, |compiled| {
        rewrite(&mut compiled.stages[0], |b, store: StoreShared| {
            let offset = b.iadd_imm(store.offset, 4);
            b.effect(StoreShared { offset, ..store });
            Rewrite::Remove
        });
    });
}

#[test]
fn a_shifted_export_or_a_wrong_layout_is_caught() {
    let case = Case::parse(&[VERTEX, FRAGMENT]);
    for moved in [14, 20, 33] {
        assert_caught(&case, |compiled| {
            rewrite(&mut compiled.stages[0], |b, export: ExportAmd| {
                b.effect(ExportAmd {
                    target: export.target + u32::from(export.target == moved),
                    ..export
                });
                Rewrite::Remove
            });
        });
    }
    assert_caught(&case, |it| it.layout.fragment.as_mut().unwrap().inputs[0].word |= 0x400);
    assert_caught(&case, |it| it.layout.fragment.as_mut().unwrap().input_enable = 0x20);
    assert_caught(&case, |it| it.layout.vertex_input.buffers.swap(0, 1));
}

#[test]
fn each_limit_is_named() {
    let vertex = |from, to| Case::parse(&[&VERTEX.replace(from, to)]);
    let workgroup = |header: &str| Case::parse(&[&format!("entry {header}\nfn @main() {{\n}}")]);
    for (case, limit) in [
        (vertex("location=5", "location=32"), "varying components"),
        (vertex("location=2", "location=32"), "vertex attributes"),
        (Case::parse(&[&FRAGMENT.replace("location=2", "location=8")]), "colour attachments"),
        (tessellated("quads").with("patch_vertices=33"), "patch vertices"),
        (
            tessellated("quads").with("patch_vertices=32").with("patches=9"),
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
        (
            workgroup(r#"compute "main" @main() [local_size(33, 32, 1)]"#),
            "invocations in a workgroup",
        ),
        (workgroup(r#"miss "main" @main()"#), "a miss shader on AMD"),
    ] {
        let error = case.compile().unwrap_err().to_string();
        assert!(error.contains(limit), "`{error}` does not name `{limit}`");
    }
}

#[test]
fn a_format_that_does_not_exist_is_refused() {
    let error = Key::default().set("attributes.0.format=r32_unorm").unwrap_err().to_string();
    assert!(error.contains("r32_unorm") && error.contains("vertex format"), "{error}");
}
