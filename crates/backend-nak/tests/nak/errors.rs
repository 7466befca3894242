//! Limits, missing features and bad keys.

use backend_nak::{Key, Nak, PipelineKey, TessDomain};

use crate::Case;

#[track_caller]
fn assert_refused(stage: &str, words: &str) {
    Case::parse(&[stage]).assert_refused(words);
}

#[test]
fn the_shared_limits_are_named() {
    trial::shared_limits::<Nak>();
}

#[test]
fn its_own_limits_are_named() {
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
        &format!("{geometry}\nfn @main() {{\n}}"),
        "1025 geometry vertices, and the limit is 1024",
    );
    assert_refused(
        shared,
        "49156 bytes of shared memory, and the limit is 49152",
    );
}

#[test]
fn what_the_hardware_lacks_is_named() {
    let fragment = |body| format!("io semantic\nshader fragment\nfn @main() {{\n{body}\n}}");
    assert_refused(
        &fragment("store_output 1, 0, io=frag_stencil_ref"),
        "`frag_stencil_ref`",
    );
    let reference = "%a: f32 = load_alpha_reference\nstore_output %a, 0, io=color0";
    assert_refused(&fragment(reference), "`load_alpha_reference`");
}

#[test]
fn a_key_is_read_from_json_and_settings() {
    let mut key = Key::from_json(r#"{"sm": 86}"#).unwrap();
    key.set("tess_domain=quads").unwrap();
    assert_eq!(
        (key.sm, key.tess_domain, key.task_shader),
        (86, TessDomain::Quads, false)
    );
    assert_eq!(Key::from_json(&key.to_json()).unwrap(), key);
    for (bad, expected) in [
        ("colour=1", "unknown field"),
        ("sm=fast", "expected u32"),
        ("sm", "NAME=VALUE"),
    ] {
        assert!(
            key.set(bad).unwrap_err().to_string().contains(expected),
            "{bad}"
        );
    }
    assert_eq!(key.sm, 86);
}
