//! Limits, missing features and bad keys.

use backend_nak::{Key, Options, PipelineKey, TessDomain, compile};

use crate::examples::{FRAGMENT, VERTEX};
use crate::parse;

#[track_caller]
fn assert_refused(stage: &str, expected: &str) {
    let outcome = compile(parse(&[stage]), &Key::default(), &Options::default(), &mut ());
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn each_limit_is_named() {
    let geometry =
        r#"entry geometry "main" @main() [input_points, output_points, output_vertices(1025)]"#;
    let shared = r#"
        var shared @all: array<u32, 12289>
        entry compute "main" @main() [local_size(2, 1, 1)]
        fn @main() {
          %i: u32 = load_system_value which=local_invocation_index
          %mine: ptr<shared, u32> = element @all, %i
          %old: u32 = deref_atomic %mine, data=1, op=add
          store_ssbo %old, 0, 0
        }"#;
    assert_refused(
        &VERTEX.replace("location=1", "location=32"),
        "33 vertex attributes, and the limit is 32",
    );
    assert_refused(
        &VERTEX.replace("location=2", "location=32"),
        "132 varying components, and the limit is 128",
    );
    assert_refused(
        &FRAGMENT.replace("location=0", "location=8"),
        "9 colour outputs, and the limit is 8",
    );
    assert_refused(
        &format!("{geometry}\nfn @main() {{\n}}"),
        "1025 geometry vertices, and the limit is 1024",
    );
    let pushed =
        "shader compute\nfn @main() {\n%a: u32 = load_push_constant 256\nstore_ssbo %a, 0, 0\n}";
    assert_refused(pushed, "260 bytes of push constants, and the limit is 256");
    assert_refused(shared, "49156 bytes of shared memory, and the limit is 49152");
}

#[test]
fn what_the_hardware_lacks_is_named() {
    let fragment = |body| format!("io semantic\nshader fragment\nfn @main() {{\n{body}\n}}");
    assert_refused("shader miss\nfn @main() {\n}", "a miss shader on NVIDIA GPUs is not supported");
    assert_refused(&fragment("store_output 1, 0, io=frag_stencil_ref"), "`frag_stencil_ref`");
    let reference = "%a: f32 = load_alpha_reference\nstore_output %a, 0, io=color0";
    assert_refused(&fragment(reference), "`load_alpha_reference`");
}

#[test]
fn a_key_is_read_from_json_and_settings() {
    let mut key = Key::from_json(r#"{"sm": 86}"#).unwrap();
    key.set("tess_domain=quads").unwrap();
    assert_eq!((key.sm, key.tess_domain, key.task_shader), (86, TessDomain::Quads, false));
    assert_eq!(Key::from_json(&key.to_json()).unwrap(), key);
    for (bad, expected) in
        [("colour=1", "unknown field"), ("sm=fast", "expected u32"), ("sm", "NAME=VALUE")]
    {
        assert!(key.set(bad).unwrap_err().to_string().contains(expected), "{bad}");
    }
    assert_eq!(key.sm, 86);
}
