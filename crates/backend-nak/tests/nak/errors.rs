//! The limits that all backends share, and bad keys. The refusals of this backend alone are file
//! tests, under `filetests/refused`.

use backend_nak::{Key, Nak, PipelineKey, TessDomain};

#[test]
fn the_shared_limits_are_named() {
    trial::shared_limits::<Nak>();
}

#[test]
fn a_key_is_read_from_json_and_settings() {
    let mut key = Key::from_json(r#"{"sm": 86}"#).unwrap();
    key.set("tess_domain=quads").unwrap();
    assert_eq!(key.sm, 86);
    assert_eq!(key.tess_domain, TessDomain::Quads);
    assert!(!key.task_shader);
    assert_eq!(Key::from_json(&key.to_json()).unwrap(), key);
}

#[test]
fn a_bad_setting_is_named_and_changes_nothing() {
    let original = Key::from_json(r#"{"sm": 86}"#).unwrap();
    let mut key = original.clone();
    for (setting, expected) in [
        ("colour=1", "unknown field"),
        ("sm=fast", "expected u32"),
        ("sm", "NAME=VALUE"),
    ] {
        let message = key.set(setting).unwrap_err().to_string();
        assert!(message.contains(expected), "{setting}: {message}");
    }
    assert_eq!(key, original);
}
