//! What the hardware lacks is an error that names it.

use backend_ir3::{Options, compile};

use crate::examples::{FRAGMENT, TESSELLATION, VERTEX};
use crate::stages::{GEOMETRY, IMAGES};
use crate::{key, read};

#[track_caller]
fn refuses(stages: &[&str], settings: &[&str], words: &[&str]) {
    let options = Options::default().with_separate(true);
    let error = compile(read(stages), &key(settings), &options, &mut ()).unwrap_err().to_string();
    assert!(words.iter().all(|word| error.contains(word)), "{error}");
}

#[test]
fn there_are_no_mesh_shaders() {
    let mesh = r#"
        entry mesh "main" @main() [local_size(1, 1, 1), output_vertices(3), output_primitives(1), output_triangles]
        fn @main() {
          set_mesh_outputs 0, 0
        }"#;
    refuses(&[mesh], &[], &["a mesh shader on Adreno GPUs"]);
}

#[test]
fn limits_are_named() {
    refuses(&[&VERTEX.replace("location=2", "location=32")], &[], &["vertex attributes", "32"]);
    refuses(&[&VERTEX.replace("location=1", "location=32")], &[], &["varying components", "128"]);
    refuses(
        &[&FRAGMENT.replace("f32x3 [location=0]", "f32x3 [location=8]")],
        &[],
        &["colour outputs", "8"],
    );
    refuses(
        &[&TESSELLATION[1].replace("location=1", "location=30")],
        &[],
        &["patch components", "120"],
    );
    refuses(
        &[&GEOMETRY.replace("output_vertices(5)", "output_vertices(257)")],
        &[],
        &["geometry vertices", "256"],
    );
    let many = IMAGES.replace(", 3>", ", 400>");
    refuses(&[&many], &["image_offsets=true"], &["vec4s of constants", "256"]);
}

#[test]
fn a_bad_key_is_refused() {
    refuses(&[VERTEX], &["subgroup_size=32"], &["64 or 128"]);
    refuses(&[VERTEX], &["patch_vertices=33"], &["patch vertices", "32"]);
}
