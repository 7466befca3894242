//! The rule that a crate's top-level modules use each other in one direction only.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use anyhow::{Result, ensure};

use super::source::{Mention, SourceFile, mentions};

/// Stands for the items of `lib.rs`, which may use every module.
const CRATE_ROOT: &str = "crate";

/// For each module, the modules that it uses, with one file that shows each use.
type Uses = BTreeMap<String, BTreeMap<String, String>>;

/// Each use of one top-level module by another that is part of a cycle. Unit tests do not count.
pub(super) fn among_modules(sources: &[SourceFile], package: &str) -> Result<Vec<String>> {
    let uses = module_uses(sources, package)?;
    ensure!(uses.len() > 1, "{package} has no modules");
    let mut faults = Vec::new();
    for (user, used_modules) in &uses {
        for (used, file) in used_modules {
            if reaches(&uses, used, user) {
                faults.push(format!(
                    "{file}: `{user}` uses `{used}`, which leads back to it"
                ));
            }
        }
    }
    Ok(faults)
}

fn module_uses(sources: &[SourceFile], package: &str) -> Result<Uses> {
    let files: Vec<_> = sources
        .iter()
        .filter(|source| source.package == package)
        .filter_map(|source| Some((source, module_path(source.path_in_src()?))))
        .collect();
    let modules: BTreeSet<_> = files.iter().filter_map(|(_, path)| path.first()).collect();

    let mut uses = Uses::new();
    for (source, file_module) in &files {
        let Some(user) = file_module.first() else {
            let all = modules
                .iter()
                .map(|&name| (name.clone(), source.location()));
            uses.insert(CRATE_ROOT.to_owned(), all.collect());
            continue;
        };
        let used_modules = uses.entry(user.clone()).or_default();
        for mention in mentions(source.tokens()?) {
            let Some(path) = path_from_root(file_module, &mention) else {
                continue;
            };
            let used = match path.first() {
                Some(name) if modules.contains(name) => name,
                _ => CRATE_ROOT,
            };
            if used != user {
                used_modules
                    .entry(used.to_owned())
                    .or_insert_with(|| source.location());
            }
        }
    }
    Ok(uses)
}

/// The module that a file holds, by its path from `src`: `a/b.rs` and `a/b/mod.rs` hold `a::b`.
fn module_path(file: &Path) -> Vec<String> {
    let mut path: Vec<_> = file
        .with_extension("")
        .iter()
        .map(|part| part.to_string_lossy().into_owned())
        .collect();
    if path == ["lib"] || path.last().is_some_and(|name| name == "mod") {
        path.pop();
    }
    path
}

/// What a path that starts with `crate` or `super` names, from the root of the crate. No other path
/// can leave its top-level module, except through a `use` of one of these.
fn path_from_root(file_module: &[String], mention: &Mention) -> Option<Vec<String>> {
    let mut path = [file_module, &mention.inline_modules].concat();
    let is_in_test = path.iter().any(|module| module == "tests");
    // A lone `crate` or `super` is a visibility, as in `pub(crate)`.
    let [first, _, ..] = &mention.segments[..] else {
        return None;
    };
    if is_in_test || (first != "crate" && first != "super") {
        return None;
    }
    for segment in &mention.segments {
        match segment.as_str() {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            _ => path.push(segment.clone()),
        }
    }
    Some(path)
}

fn reaches(uses: &Uses, from: &str, to: &str) -> bool {
    let mut seen = BTreeSet::from([from]);
    let mut pending = VecDeque::from([from]);
    while let Some(module) = pending.pop_front() {
        for used in uses.get(module).into_iter().flat_map(BTreeMap::keys) {
            if seen.insert(used) {
                pending.push_back(used);
            }
        }
    }
    seen.contains(to)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The faults of a crate in which `a` uses `b`, `b` uses `c`, and `c/deep.rs` has this text.
    fn faults(text: &str) -> Vec<String> {
        let sources = [
            SourceFile::sample("p", "src/lib.rs", "pub use a::f;"),
            SourceFile::sample("p", "src/a.rs", "use crate::b::g;"),
            SourceFile::sample("p", "src/b/mod.rs", "use super::c::h;"),
            SourceFile::sample("p", "src/c/deep.rs", text),
        ];
        among_modules(&sources, "p").unwrap()
    }

    #[test]
    fn a_cycle_is_found_however_it_is_spelt() {
        for text in [
            "use crate::a::f;",
            "use crate::{c::h, a::f};",
            "fn h() { assert!(super::super::a::f()) }",
            "mod inner { use super::super::super::a; }",
        ] {
            let expected = [
                "p/src/a.rs: `a` uses `b`, which leads back to it",
                "p/src/b/mod.rs: `b` uses `c`, which leads back to it",
                "p/src/c/deep.rs: `c` uses `a`, which leads back to it",
            ];
            assert_eq!(faults(text), expected, "{text}");
        }
    }

    #[test]
    fn a_way_through_the_crates_root_counts() {
        let expected = "p/src/c/deep.rs: `c` uses `crate`, which leads back to it";
        assert!(faults("use crate::f;").contains(&expected.to_owned()));
    }

    #[test]
    fn comments_tests_and_a_modules_own_items_make_no_cycle() {
        let text = "
            /// See [`crate::a::f`].
            pub(crate) fn h() { super::a() }
            mod tests { use crate::a::f; }";
        assert_eq!(faults(text), [""; 0]);
    }
}
