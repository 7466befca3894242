//! The rule that the crates below the backends know of no particular one.

use std::collections::HashSet;

use slotwise::Target;

use super::dependencies;
use super::source::SourceFile;
use crate::generate::DeclaredSet;

/// Each line of a shared crate that names a backend, or one of its intrinsics. Comments count too.
pub(super) fn in_shared_crates(sources: &[SourceFile], sets: &[DeclaredSet]) -> Vec<String> {
    let intrinsics: HashSet<_> = sets
        .iter()
        .filter(|declared| declared.driver.is_some())
        .flat_map(|declared| declared.set.intrinsics())
        .map(|intrinsic| intrinsic.name())
        .collect();
    let mut faults = Vec::new();
    for source in sources {
        if !dependencies::is_shared(&source.package) || source.path_in_src().is_none() {
            continue;
        }
        for (line, number) in source.text.lines().zip(1..) {
            if let Some(word) = driver_word(line, &intrinsics) {
                faults.push(format!("{}:{number}: `{word}`", source.location()));
            }
        }
    }
    faults
}

/// The first word that is one of `intrinsics`, or has a backend's name between its underscores.
fn driver_word<'t>(line: &'t str, intrinsics: &HashSet<&str>) -> Option<&'t str> {
    let is_backend_name = |part: &str| {
        Target::NAMES
            .iter()
            .any(|name| name.eq_ignore_ascii_case(part))
    };
    line.split(|c: char| !(c.is_alphanumeric() || c == '_'))
        .find(|word| intrinsics.contains(word) || word.split('_').any(is_backend_name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_is_found_as_a_word_and_only_in_shared_code() {
        let text = "fn for_nak()\n// as `ald_nv` does\nsnake_case";
        let sources = [
            SourceFile::sample("slotwise-linker", "src/a.rs", text),
            SourceFile::sample("slotwise-linker", "tests/a.rs", text),
            SourceFile::sample("slotwise-backend-nak", "src/a.rs", text),
        ];
        assert_eq!(
            in_shared_crates(&sources, &crate::generate::declared_sets()),
            [
                "slotwise-linker/src/a.rs:1: `for_nak`",
                "slotwise-linker/src/a.rs:2: `ald_nv`"
            ]
        );
    }
}
