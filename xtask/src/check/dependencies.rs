//! The rules on what crates depend on.

use anyhow::Result;

use crate::workspace::{self, Package, cargo};

const BACKEND_PREFIX: &str = "slotwise-backend-";
const EXECUTOR: &str = "slotwise-ir-exec";
const LINKER: &str = "slotwise-linker";

/// The table of crates in `docs/architecture.md`. A crate may depend on those of earlier rows.
const ROWS: &[&[&str]] = &[
    &["slotwise-ir-core"],
    &["slotwise-ir-builder"],
    &["slotwise-ir-passes", EXECUTOR],
    &["slotwise-ir-spirv", LINKER],
    &["slotwise-ir-backend"],
    &[BACKEND_PREFIX],
    &["slotwise"],
    &["slotwise-c"],
];

/// What a driver must not have to build, if it turns a backend's default features off.
const OPTIONAL_FOR_DRIVERS: [&str; 2] = [EXECUTOR, "serde_json"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Features {
    Default,
    Minimal,
}

impl Features {
    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Default => &[],
            Self::Minimal => &["--no-default-features"],
        }
    }
}

fn is_backend(name: &str) -> bool {
    name.starts_with(BACKEND_PREFIX)
}

fn row(name: &str) -> Option<usize> {
    let entry = if is_backend(name) {
        BACKEND_PREFIX
    } else {
        name
    };
    ROWS.iter().position(|row| row.contains(&entry))
}

/// Whether the package with this name is below the backends, and so serves them all.
pub(super) fn is_shared(name: &str) -> bool {
    row(name).is_some() && row(name) < row(BACKEND_PREFIX)
}

/// Each dependency of a published crate that goes against [`ROWS`]. Tests may use anything.
pub(super) fn layering(packages: &[Package]) -> Vec<String> {
    let mut faults = Vec::new();
    for package in packages.iter().filter(|package| package.is_under("crates")) {
        let Some(own_row) = row(&package.name) else {
            faults.push(format!("{} is in no row", package.name));
            continue;
        };
        for dependency in &package.dependencies {
            if !dependency.is_in_workspace() || dependency.is_only_for_tests() {
                continue;
            }
            let is_earlier = row(&dependency.name).is_some_and(|row| row < own_row);
            // Every backend needs the linker, so it would bring the executor into every driver.
            let is_banned = package.name == LINKER && dependency.name == EXECUTOR;
            if !is_earlier || is_banned {
                faults.push(format!("{} depends on {}", package.name, dependency.name));
            }
        }
    }
    faults
}

/// Builds each backend by itself, with its default features and with none, and lists what is wrong.
///
/// Each build needs its own run of Cargo, which unites the features of all packages in one run.
pub(super) fn backends_alone(packages: &[Package]) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for backend in packages.iter().filter(|package| is_backend(&package.name)) {
        for features in [Features::Default, Features::Minimal] {
            for unwanted in unwanted_packages(&tree(backend, features)?, features) {
                faults.push(format!(
                    "{} with {features:?} features is built with {unwanted}",
                    backend.name
                ));
            }
            let mut lint = cargo();
            lint.args(["clippy", "--quiet", "--package", &backend.name]);
            lint.args(features.flags()).args(["--", "--deny=warnings"]);
            faults.extend(judges::run(&mut lint).err());
        }
    }
    Ok(faults)
}

/// The lines of a backend's [`tree`] that should not be there.
fn unwanted_packages(tree: &str, features: Features) -> Vec<&str> {
    let is_unwanted = |line: &&str| {
        let name = line.split(' ').next().unwrap_or(line);
        let is_optional = OPTIONAL_FOR_DRIVERS.contains(&name);
        is_backend(name)
            || line.contains("legacy_io")
            || (is_optional && features == Features::Minimal)
    };
    // The first line is the backend itself.
    tree.lines().skip(1).filter(is_unwanted).collect()
}

/// A line for each package that `package` is built with: its name, its version and its features.
fn tree(package: &Package, features: Features) -> Result<String> {
    workspace::run(
        cargo()
            .args(["tree", "--package", &package.name])
            .args(["--edges=normal,build", "--prefix=none", "--format={p} {f}"])
            .args(features.flags()),
    )
}

/// Whether this is a backend or an example of a driver.
pub(super) fn is_driver(package: &Package) -> bool {
    is_backend(&package.name) || (package.is_under("examples") && package.name.contains("driver"))
}

/// The forms of I/O that a driver can lower. Without the feature `legacy_io` it cannot name the
/// legacy intrinsics.
pub(super) fn io_forms(driver: &Package) -> Result<&'static str> {
    let has_legacy_io = tree(driver, Features::Default)?.contains("legacy_io");
    Ok(if has_legacy_io {
        "legacy or semantic"
    } else {
        "semantic"
    })
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;
    use crate::workspace::{Dependency, root};

    fn package(name: &str, dependency: &str, kind: Option<&str>) -> Package {
        Package {
            name: name.to_owned(),
            manifest_path: root().join("crates/any/Cargo.toml"),
            dependencies: vec![Dependency {
                name: dependency.to_owned(),
                kind: kind.map(str::to_owned),
                path: Some(PathBuf::new()),
            }],
        }
    }

    #[test]
    fn a_crate_may_use_only_earlier_rows_outside_its_tests() {
        let faults = layering(&[
            package(LINKER, "slotwise-ir-passes", None),
            package("slotwise-ir-passes", EXECUTOR, Some("dev")),
            package("slotwise-backend-a", "slotwise-ir-backend", None),
            package("slotwise-backend-a", "slotwise-backend-b", None),
            package(LINKER, "slotwise-ir-backend", None),
            package("stray", "slotwise-ir-core", None),
        ]);
        let expected = [
            "slotwise-backend-a depends on slotwise-backend-b",
            "slotwise-linker depends on slotwise-ir-backend",
            "stray is in no row",
        ];
        assert_eq!(faults, expected);
    }

    #[test]
    fn only_the_linkers_tests_may_use_the_executor() {
        let faults = layering(&[
            package(LINKER, EXECUTOR, Some("dev")),
            package(LINKER, EXECUTOR, None),
        ]);
        assert_eq!(faults, ["slotwise-linker depends on slotwise-ir-exec"]);
    }

    #[test]
    fn a_backend_brings_only_what_a_driver_asks_for() {
        let lines = [
            "slotwise-backend-a v1",
            "serde v1 derive",
            "slotwise-backend-b v1",
            "slotwise-ir-passes v1 legacy_io",
            "slotwise-ir-exec v1",
            "serde_json v1 std",
        ];
        let tree = lines.join("\n");
        assert_eq!(unwanted_packages(&tree, Features::Default), lines[2..4]);
        assert_eq!(unwanted_packages(&tree, Features::Minimal), lines[2..]);
    }
}
