//! Each table against its backend's closed list, and against the project's own shaders.
//!
//! `cargo test -p slotwise-example-selector --all-features` tests every target.

use std::collections::BTreeMap;
use std::process::Command;

use pretty_assertions::assert_eq;
use selector::api::ir_passes::target::Widths;
use selector::api::{LeftToDriver, Operation, PipelineKey};
use selector::{Table, Target};

const FEATURES: [LeftToDriver; 3] = [
    LeftToDriver::RAY_QUERIES,
    LeftToDriver::COOPERATIVE_MATRICES,
    LeftToDriver::DEBUG_PRINTF,
];

/// Asserts that the table has what can remain in any stage, with the default key or with one of
/// `settings`, and nothing else.
fn assert_covers_the_closed_list<T: Target>(settings: &[&str]) {
    let mut keys = vec![T::Key::default()];
    for setting in settings {
        let mut key = T::Key::default();
        key.set(setting).unwrap();
        keys.push(key);
    }
    let mut listed: BTreeMap<String, Widths> = BTreeMap::new();
    for key in &keys {
        for &stage in T::HARDWARE.stages {
            let instructions = T::instruction_set(stage, key);
            for operation in instructions.operations() {
                let widths = listed.entry(operation.name().to_owned()).or_default();
                if let Operation::Alu(_, more) = operation {
                    *widths |= more;
                }
            }
            let left = FEATURES
                .iter()
                .filter(|&&feature| instructions.left_to_driver().contains(feature));
            listed.extend(left.map(|feature| (feature.to_string(), Widths::NONE)));
        }
    }

    let mut tabled: BTreeMap<String, Widths> = BTreeMap::new();
    for row in Table::parse(T::TABLE).unwrap().rows() {
        *tabled.entry(row.name.to_owned()).or_default() |= row.widths;
    }
    assert_eq!(tabled, listed);
}

/// Asserts that the command takes each of the project's pipelines, unless the GPU lacks a feature.
fn assert_selects_the_cases<T: Target>() {
    for flags in [&[][..], &["--separate"]] {
        let list = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../tests/judges/cases/pipelines.txt"
        );
        let mut command = Command::new(env!("CARGO_BIN_EXE_selector"));
        let output = command
            .args(["--target", T::NAME, "--batch", list])
            .args(flags)
            .output()
            .unwrap();

        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(
            errors.lines().all(|line| line.contains("`shaderFloat64`")),
            "{errors}"
        );
        let selected = String::from_utf8(output.stdout)
            .unwrap()
            .matches("; pipeline")
            .count();
        let lines = std::fs::read_to_string(list).unwrap();
        assert_eq!(
            selected + errors.lines().count(),
            lines.lines().filter(|line| line.contains(".spv")).count()
        );
    }
}

#[test]
#[cfg(feature = "nak")]
fn nak() {
    assert_covers_the_closed_list::<backend_nak::Nak>(&["sm=80", "sm=120"]);
    assert_selects_the_cases::<backend_nak::Nak>();
}

#[test]
#[cfg(feature = "ir3")]
fn ir3() {
    assert_covers_the_closed_list::<backend_ir3::Ir3>(&["a650=true", "image_offsets=true"]);
    assert_selects_the_cases::<backend_ir3::Ir3>();
}

#[test]
#[cfg(feature = "brw")]
fn brw() {
    assert_covers_the_closed_list::<backend_brw::Brw>(&["chip=meteor_lake", "image_params=true"]);
    assert_selects_the_cases::<backend_brw::Brw>();
}

#[test]
#[cfg(feature = "aco")]
fn aco() {
    assert_covers_the_closed_list::<backend_aco::Aco>(&[
        "subgroup_size=32",
        "dynamic_vertex_input=true",
        "dynamic_color_formats=true",
    ]);
    assert_selects_the_cases::<backend_aco::Aco>();
}
