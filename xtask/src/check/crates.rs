//! The rules on what crates depend on and speak of.

use std::collections::HashSet;
use std::fs;

use anyhow::Result;
use slotwise::Target;

use crate::generate::Declared;
use crate::workspace::{self, Package, cargo, root};

/// A crate may depend on those of earlier rows. A name that ends in `-` is a prefix.
const ROWS: &[&[&str]] = &[
    &["slotwise-ir-core"],
    &["slotwise-ir-builder"],
    &["slotwise-ir-passes", "slotwise-ir-exec"],
    &["slotwise-ir-spirv", "slotwise-linker"],
    &["slotwise-ir-backend"],
    &[BACKEND],
    &["slotwise"],
];
const BACKEND: &str = "slotwise-backend-";

fn row(name: &str) -> Option<usize> {
    let matches =
        |known: &&str| *known == name || (known.ends_with('-') && name.starts_with(known));
    ROWS.iter().position(|row| row.iter().any(matches))
}

pub(super) fn layering(packages: &[Package]) -> Vec<String> {
    let mut faults = Vec::new();
    for package in packages.iter().filter(|package| package.is_under("crates")) {
        let Some(own) = row(&package.name) else {
            faults.push(format!("{} is in no row", package.name));
            continue;
        };
        let ours = package
            .dependencies
            .iter()
            .filter(|dependency| dependency.path.is_some());
        let wrong = ours
            .filter(|dependency| dependency.kind.as_deref() != Some("dev"))
            .filter(|dependency| row(&dependency.name).is_none_or(|theirs| theirs >= own));
        faults.extend(wrong.map(|other| format!("{} depends on {}", package.name, other.name)));
    }
    faults
}

pub(super) fn driver_words(packages: &[Package], sets: &[Declared]) -> Result<Vec<String>> {
    let drivers = sets.iter().filter(|declared| declared.driver.is_some());
    let intrinsics: HashSet<_> = drivers
        .flat_map(|declared| declared.set.intrinsics())
        .map(|info| info.name())
        .collect();
    let mut faults = Vec::new();
    let shared = |package: &&Package| row(&package.name).is_some_and(|it| Some(it) < row(BACKEND));
    for package in packages.iter().filter(shared) {
        for file in workspace::files(&package.manifest_path.with_file_name("src"), "rs")? {
            for (line, number) in fs::read_to_string(&file)?.lines().zip(1..) {
                if let Some(word) = driver_word(line, &intrinsics) {
                    faults.push(format!(
                        "{}:{number}: `{word}`",
                        file.strip_prefix(root())?.display()
                    ));
                }
            }
        }
    }
    Ok(faults)
}

fn driver_word<'t>(line: &'t str, intrinsics: &HashSet<&str>) -> Option<&'t str> {
    let is_driver = |part: &str| {
        Target::NAMES
            .iter()
            .any(|name| name.eq_ignore_ascii_case(part))
    };
    let mut words = line.split(|c: char| !(c.is_alphanumeric() || c == '_'));
    words.find(|word| intrinsics.contains(word) || word.split('_').any(is_driver))
}

/// Lines of the API's listings that name another project's crate, whose next release would be a break.
pub(super) fn foreign_types(packages: &[Package]) -> Result<Vec<String>> {
    let dependencies = packages.iter().flat_map(|package| &package.dependencies);
    let foreign = dependencies.filter(|it| it.path.is_none() && it.name != "serde");
    let foreign: HashSet<_> = foreign.map(|it| it.name.replace('-', "_")).collect();
    let mut faults = Vec::new();
    for file in workspace::files(&root().join("docs/api"), "txt")? {
        let listing = fs::read_to_string(file)?;
        faults.extend(
            listing
                .lines()
                .filter(|line| names_crate(line, &foreign))
                .map(str::to_owned),
        );
    }
    Ok(faults)
}

/// The first word of a line is the item's own path.
fn names_crate(line: &str, crates: &HashSet<String>) -> bool {
    let paths = line
        .split(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':'))
        .skip(1);
    paths
        .filter_map(|path| path.split_once("::"))
        .any(|(first, _)| crates.contains(first))
}

pub(super) fn backends_alone(packages: &[Package]) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for package in packages
        .iter()
        .filter(|package| package.name.starts_with(BACKEND))
    {
        let tree = package.tree()?;
        let wrong = |line: &&str| line.starts_with(BACKEND) || line.contains("legacy_io");
        let wrong = tree.lines().skip(1).filter(wrong);
        faults.extend(wrong.map(|line| format!("{} is built with {line}", package.name)));
        let built = judges::run(cargo().args(["check", "--quiet", "--package", &package.name]));
        faults.extend(built.err());
    }
    Ok(faults)
}

/// The backends and example drivers. One that is built without `legacy_io` cannot name its
/// intrinsics, so the I/O that it lowers is semantic.
pub(super) fn io_forms(packages: &[Package]) -> Result<Vec<(&str, &str)>> {
    let is_driver = |it: &&Package| it.name.starts_with(BACKEND) || it.name.contains("driver");
    let form = |tree: String| {
        if tree.contains("legacy_io") {
            "legacy or semantic"
        } else {
            "semantic"
        }
    };
    packages
        .iter()
        .filter(is_driver)
        .map(|it| Ok((&*it.name, form(it.tree()?))))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;
    use crate::workspace::Dependency;

    fn package(name: &str, uses: &str, kind: Option<&str>) -> Package {
        let (kind, path) = (kind.map(str::to_owned), Some(PathBuf::new()));
        Package {
            name: name.to_owned(),
            manifest_path: root().join("crates/any/Cargo.toml"),
            dependencies: vec![Dependency {
                name: uses.to_owned(),
                kind,
                path,
            }],
        }
    }

    #[test]
    fn a_crate_may_use_only_earlier_rows_outside_its_tests() {
        let faults = layering(&[
            package("slotwise-linker", "slotwise-ir-passes", None),
            package("slotwise-ir-passes", "slotwise-ir-exec", Some("dev")),
            package("slotwise-backend-a", "slotwise-backend-b", None),
            package("stray", "slotwise-ir-core", None),
        ]);
        assert_eq!(
            faults,
            [
                "slotwise-backend-a depends on slotwise-backend-b",
                "stray is in no row"
            ]
        );
    }

    #[test]
    fn a_foreign_crate_is_found_in_a_signature_and_not_in_our_own_paths() {
        let crates = HashSet::from(["half".to_owned()]);
        assert!(names_crate("widen: fn(Option<half::f16>) -> f32", &crates));
        assert!(!names_crate(
            "half::widen: fn(ir_core::Bits) -> f32",
            &crates
        ));
    }

    #[test]
    fn a_driver_is_found_as_a_word_and_not_inside_one() {
        let intrinsics = HashSet::from(["ald_nv"]);
        assert_eq!(driver_word("fn for_nak()", &intrinsics), Some("for_nak"));
        assert_eq!(
            driver_word("// as `ald_nv` does", &intrinsics),
            Some("ald_nv")
        );
        assert_eq!(driver_word("snake_case", &intrinsics), None);
    }
}
