//! An error names the limit. `filetests/refused` has the refusals that only this backend makes.

use backend_brw::Brw;

use crate::{Case, wide_pair};

#[test]
fn the_shared_limits_are_named() {
    trial::shared_limits::<Brw>();
}

#[test]
fn its_own_limits_are_named() {
    Case::parse(&[&wide_pair(0..30)[1]]).assert_refused("120 fragment input components");
    let entry = |stage, modes| {
        Case::parse(&[&format!(
            "entry {stage} \"main\" @main() [{modes}]\nfn @main() {{\n}}"
        )])
    };
    entry("geometry", "triangles, output_points, output_vertices(257)")
        .assert_refused("257 geometry vertices");
    entry("mesh", "local_size(1, 1, 1), output_primitives(257)")
        .assert_refused("257 mesh primitives");
}

#[test]
fn a_mesh_entry_may_take_64_kib() {
    // Unlinked, each of the 256 vertices has every slot up to this location's.
    let mesh = |location| {
        Case::parse(&[&format!(
            r#"io semantic
            entry mesh "main" @main() [local_size(1, 1, 1), output_primitives(1), output_points, output_vertices(256)]
            fn @main() {{
              store_per_vertex_output 1, 0, 0, io=generic{location}
            }}"#
        )])
    };
    assert!(mesh(9).compile().unwrap().layout.stages[0].entry_bytes() > 32 << 10);
    mesh(12).assert_refused("bytes in a URB entry, and the limit is 65536");
}
