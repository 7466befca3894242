//! An error names the limit.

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
fn a_mesh_entry_may_be_twice_as_large_as_a_geometry_entry() {
    let text = |stage, modes, store| {
        format!(
            "io semantic\nentry {stage} \"main\" @main() [{modes}, output_points, output_vertices(256)]\nfn @main() {{\n{store}\n}}"
        )
    };
    let mesh = |slot| {
        let store = format!("store_per_vertex_output 1, 0, 0, io=generic{slot}");
        Case::parse(&[&text(
            "mesh",
            "local_size(1, 1, 1), output_primitives(1)",
            store,
        )])
    };
    assert!(mesh(9).compile().unwrap().layout.stages[0].entry_bytes() > 32 << 10);
    mesh(12).assert_refused("bytes in a URB entry, and the limit is 65536");
    let geometry = text(
        "geometry",
        "input_points",
        "store_output 1, 0, io=generic9\nemit_vertex".into(),
    );
    Case::parse(&[&geometry]).assert_refused("bytes in a URB entry, and the limit is 32768");
}

#[test]
fn a_subgroup_size_that_the_hardware_lacks_is_refused() {
    Case::parse(&[&wide_pair(0..1)[0]])
        .with("subgroup_size=64")
        .assert_refused("8 or 16 or 32");
}
