//! An error names the limit.

use backend_brw::{Options, compile};

use crate::{key, shaders, wide_pair};

#[track_caller]
fn assert_refused(text: &str, settings: &[&str], words: &str) {
    let error =
        compile(shaders(&[text]), &key(settings), &Options::default(), &mut ()).unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn varyings_beyond_the_limits_are_refused() {
    assert_refused(&wide_pair(32..33)[0], &[], "varying components");
    assert_refused(&wide_pair(0..30)[1], &[], "fragment input components");
}

#[test]
fn execution_modes_beyond_the_limits_are_refused() {
    let cases = [
        ("tess_control", "output_vertices(33)", "patch vertices"),
        ("geometry", "triangles, output_points, output_vertices(257)", "geometry vertices"),
        ("compute", "local_size(64, 32, 1)", "invocations in a workgroup"),
        (
            "mesh",
            "local_size(1, 1, 1), output_vertices(256), output_primitives(1024), output_points",
            "bytes in a URB entry",
        ),
    ];
    for (stage, modes, words) in cases {
        assert_refused(
            &format!("entry {stage} \"main\" @main() [{modes}]\nfn @main() {{\n}}"),
            &[],
            words,
        );
    }
}

#[test]
fn a_subgroup_size_that_the_hardware_lacks_is_refused() {
    assert_refused(&wide_pair(0..1)[0], &["subgroup_size=64"], "8, 16 or 32");
}
