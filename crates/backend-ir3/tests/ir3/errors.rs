//! What the hardware lacks is an error that names it.

use backend_ir3::Ir3;

use crate::Case;
use crate::examples::{TESSELLATION, VERTEX};
use crate::stages::{GEOMETRY, IMAGES};

#[test]
fn the_shared_limits_are_named() {
    trial::shared_limits::<Ir3>();
}

#[test]
fn there_are_no_mesh_shaders() {
    let mesh = r#"
        entry mesh "main" @main() [local_size(1, 1, 1), output_vertices(3), output_primitives(1), output_triangles]
        fn @main() {
          set_mesh_outputs 0, 0
        }"#;
    Case::parse(&[mesh]).assert_refused("the mesh stage on Adreno GPUs");
}

#[test]
fn its_own_limits_are_named() {
    Case::parse(&[&TESSELLATION[1].replace("location=1", "location=30")])
        .assert_refused("patch components, and the limit is 120");
    Case::parse(&[&GEOMETRY.replace("output_vertices(5)", "output_vertices(257)")])
        .assert_refused("geometry vertices, and the limit is 256");
    Case::parse(&[&IMAGES.replace(", 3>", ", 400>")])
        .with("image_offsets=true")
        .assert_refused("vec4s of constants, and the limit is 256");
}

#[test]
fn a_bad_key_is_refused() {
    Case::parse(&[VERTEX])
        .with("subgroup_size=32")
        .assert_refused("64 or 128");
    Case::parse(&[VERTEX])
        .with("patch_vertices=33")
        .assert_refused("33 patch vertices");
}
