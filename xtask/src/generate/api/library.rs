//! Each published crate's API, from rustdoc's JSON, which sees what macros declare.
//!
//! `public-api` renders the items. They are shortened here, and a line also names what cannot be
//! added to without a break: an exhaustive type's members, and a trait's required items.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use public_api::PublicItem;
use public_api::tokens::Token;
use serde_json::Value as Json;

use crate::workspace::{self, cargo, root};

/// Stands between a type and the list of its traits.
pub(super) const IMPLEMENTS: &str = " implements ";

/// Traits that the compiler gives, and that nobody asks of these types.
const UNLISTED: [&str; 6] = [
    "Freeze",
    "RefUnwindSafe",
    "StructuralPartialEq",
    "Unpin",
    "UnsafeUnpin",
    "UnwindSafe",
];

pub(super) fn listings() -> Result<Vec<(String, BTreeSet<String>)>> {
    let packages = workspace::packages()?;
    let published = || packages.iter().filter(|package| package.is_under("crates"));
    // Only a nightly rustdoc writes JSON. Build scripts notice the pretence, hence a folder apart.
    let target = root().join("target/api");
    let mut doc = cargo();
    doc.args([
        "doc",
        "--quiet",
        "--no-deps",
        "--lib",
        "--no-default-features",
    ]);
    doc.args(["--features=slotwise/legacy_io", "--target-dir"])
        .arg(&target);
    doc.args(published().map(|package| format!("--package={}", package.name)));
    doc.env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTDOCFLAGS", "-Zunstable-options --output-format=json");
    workspace::run(&mut doc)?;
    let listings = published().map(|package| {
        let name = package.name.trim_start_matches("slotwise-");
        let json = target
            .join("doc")
            .join(name.replace('-', "_"))
            .with_extension("json");
        Ok((name.to_owned(), lines(&json)?))
    });
    listings.collect()
}

fn lines(file: &Path) -> Result<BTreeSet<String>> {
    let builder = public_api::Builder::from_rustdoc_json(file).omit_blanket_impls(true);
    let api = builder
        .build()
        .context("`public-api` and this rustdoc need the same JSON format")?;
    let docs = Docs(serde_json::from_slice(&fs::read(file)?)?);
    let own = docs.item(&docs.0["root"])["name"]
        .as_str()
        .context("a crate has a name")?;

    let parts: HashMap<_, _> = api
        .items()
        .map(|it| (it.id().0, Parts::of(it, own)))
        .collect();
    let mut lines = BTreeSet::new();
    let mut traits: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for public in api.items() {
        let item = docs.item(&public.id().0.into());
        let parent = public.parent_id().map(|id| id.0);
        let Parts { path, text } = Parts::of(public, own);
        if let Some(block) = item["inner"].get("impl") {
            let Some((name, ty)) = text.split_once(" for ") else {
                continue;
            };
            let name = name.split_once(' ').map_or(name, |(_, name)| name);
            let owner = &parts[&parent.context("an impl is listed under an item")?].path;
            if block["is_negative"] == true || UNLISTED.contains(&name) {
                continue;
            }
            let mut params = block["generics"]["params"].as_array().into_iter().flatten();
            let is_plain = params.all(|param| param["kind"].get("lifetime").is_some());
            if is_plain && owner.rsplit("::").next() == ty.split("<'").next() {
                traits.entry(owner).or_default().insert(name.to_owned());
            } else {
                lines.insert(format!("{owner}: {text}"));
            }
            continue;
        }
        // The trait says what methods and constants its impls have.
        let block = &docs.item(&parent.into())["inner"]["impl"];
        if !block["trait"].is_null() && item["inner"].get("assoc_type").is_none() {
            continue;
        }
        lines.insert(format!("{path}: {text}{}", docs.closed_parts(item)));
    }
    lines.extend(traits.into_iter().map(|(owner, traits)| {
        format!("{owner}{IMPLEMENTS}{}", Vec::from_iter(traits).join(" + "))
    }));
    Ok(lines)
}

/// An item's path in its crate, and the rest of its declaration.
struct Parts {
    path: String,
    text: String,
}

impl Parts {
    /// Any other path keeps only its last name, and its crate unless that is `own` or Rust's. So
    /// moving an item between private modules changes nothing.
    fn of(item: &PublicItem, own: &str) -> Self {
        let mut tokens: Vec<_> = item.tokens().collect();
        // `Type<T>::method` is one path.
        let at = |text| tokens.iter().position(|token| token.text() == text);
        if let (Some(open), Some(close)) = (at("<"), at(">"))
            && tokens[..open]
                .iter()
                .all(|token| !["(", ":"].contains(&token.text()))
            && tokens
                .get(close + 1)
                .is_some_and(|token| token.text() == "::")
        {
            tokens.drain(open..=close);
        }
        let is_impl = tokens
            .iter()
            .find(|it| matches!(it, Token::Keyword(_) | Token::Kind(_)));
        let is_impl = is_impl.is_some_and(|it| it.text() == "impl")
            && !tokens.iter().any(|it| it.text() == "pub");
        let mut path = is_impl.then(String::new);
        let mut text = String::new();
        for run in tokens.chunk_by(|a, b| a.text() == "::" || b.text() == "::") {
            let whole: String = run.iter().map(|token| token.text()).collect();
            let (first, last) = (run[0].text(), run[run.len() - 1].text());
            match run[0] {
                _ if first == "pub" => {}
                _ if path.is_none() && first == own => {
                    path = Some(
                        whole
                            .split_once("::")
                            .map_or(own, |(_, rest)| rest)
                            .to_owned(),
                    );
                }
                Token::Identifier(_) if run.len() > 1 => {
                    if ![own, "core", "alloc", "std"].contains(&first) {
                        text.extend([first, "::"]);
                    }
                    text += last;
                }
                _ => text += &whole,
            }
        }
        let text = text
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("fn (", "fn(")
            .replace("fn <", "fn<");
        let text = text.trim_start_matches(": ").replace(" : ", " ");
        let text = if text.is_empty() {
            "variant".to_owned()
        } else {
            text
        };
        Self {
            path: path.unwrap_or_default(),
            text,
        }
    }
}

/// rustdoc's JSON for one crate.
struct Docs(Json);

impl Docs {
    fn item(&self, id: &Json) -> &Json {
        &self.0["index"][id.to_string()]
    }

    /// The parts of an item that users' code may name in full, as ` { a, b }`; and what a
    /// re-export of another crate's item is.
    fn closed_parts(&self, item: &Json) -> String {
        let inner = &item["inner"];
        if let Some(source) = inner["use"]["source"].as_str() {
            return format!(" {source}");
        }
        if item["attrs"]
            .as_array()
            .is_some_and(|attrs| attrs.contains(&"non_exhaustive".into()))
        {
            return String::new();
        }
        let fields = &inner["struct"]["kind"]["plain"];
        if fields["has_stripped_fields"] == true {
            return " { .. }".to_owned();
        }
        let lists = [
            &fields["fields"],
            &inner["enum"]["variants"],
            &inner["variant"]["kind"]["struct"]["fields"],
            &inner["trait"]["items"],
        ];
        let Some(ids) = lists.into_iter().find_map(Json::as_array) else {
            return String::new();
        };
        let members = ids
            .iter()
            .map(|id| self.item(id))
            .filter(|member| !has_default(member));
        let names: BTreeSet<_> = members
            .filter_map(|member| member["name"].as_str())
            .collect();
        format!(" {{ {} }}", Vec::from_iter(names).join(", "))
    }
}

/// Whether a member of a trait may be left out of an impl.
fn has_default(member: &Json) -> bool {
    let inner = &member["inner"];
    inner["function"]["has_body"] == true || !inner["assoc_const"]["value"].is_null()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::super::breaks;
    use super::*;

    const SOURCE: &str = "
        macro_rules! symbols { ($($name:ident)*) => { #[non_exhaustive] pub enum Open { $($name),* } } }
        symbols!(Red Green);
        pub enum Closed { Yes, No }
        #[derive(Clone, Debug)] pub struct Point { pub x: u32, pub y: u32 }
        #[non_exhaustive] pub struct Options { pub exact: bool }
        pub struct Handle { index: u32 }
        impl From<u8> for Handle { fn from(_: u8) -> Self { todo!() } }
        pub trait Model { fn step(&self); fn end(&self) {} }
        mod inner { pub struct Moved; pub fn run(_: &Moved) -> u16 { 0 } }
        pub use inner::{Moved, run};
        pub use std::fmt::Write as Sink;";

    fn listing(source: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("sample.rs"), source).unwrap();
        let mut rustdoc = Command::new("rustdoc");
        rustdoc.current_dir(&folder).env("RUSTC_BOOTSTRAP", "1");
        rustdoc.args([
            "-Zunstable-options",
            "--output-format=json",
            "--edition=2024",
            "sample.rs",
        ]);
        workspace::run(&mut rustdoc).unwrap();
        Vec::from_iter(lines(&folder.path().join("doc/sample.json")).unwrap()).join("\n")
    }

    #[test]
    fn each_kind_of_break_takes_a_promise_away() {
        let old = listing(SOURCE);
        for (from, to, gone) in [
            ("Red Green", "Red", "Open::Green: variant"),
            ("Yes, No", "Yes, No, Maybe", "Closed: enum { No, Yes }"),
            (
                "pub enum Closed",
                "#[non_exhaustive] pub enum Closed",
                "Closed: enum { No, Yes }",
            ),
            ("pub y: u32", "pub y: u32, z: u32", "Point: struct { x, y }"),
            ("pub y: u32", "pub y: u64", "Point::y: u32"),
            ("Clone, Debug", "Debug", "Point implements Clone"),
            ("index: u32", "index: *const u32", "Handle implements Send"),
            ("u8", "i8", "Handle implements From<u8>"),
            (
                "fn end(&self) {}",
                "fn end(&self);",
                "Model: trait { step }",
            ),
            ("u16", "u64", "run: fn(&Moved) -> u16"),
            ("{Moved, run}", "Moved", "run: fn(&Moved) -> u16"),
            ("fmt::Write", "io::Write", "Sink: use std::fmt::Write"),
        ] {
            let found = breaks(&old, &listing(&SOURCE.replace(from, to)));
            assert!(
                found.iter().any(|it| it == gone),
                "{from} to {to}: {found:?} of\n{old}"
            );
        }
    }

    #[test]
    fn growth_and_private_changes_take_nothing_away() {
        let changes = [
            ("Red Green", "Red Blue Green"),
            ("pub exact: bool", "pub exact: bool, pub fast: bool"),
            ("index: u32", "index: u64, age: u8"),
            ("Clone, Debug", "Clone, Copy, Debug"),
            ("fn end(&self) {}", "fn end(&self) {} fn begin(&self) {}"),
            ("inner", "elsewhere"),
        ];
        let grown = changes
            .iter()
            .fold(SOURCE.to_owned(), |it, (from, to)| it.replace(from, to));
        let (old, new) = (listing(SOURCE), listing(&grown));
        assert_eq!(breaks(&old, &new), [""; 0]);
        assert!(new.contains("Open::Blue"), "{new}");
    }
}
