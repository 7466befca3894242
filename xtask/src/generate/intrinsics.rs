//! The reference page of the intrinsics, from their declarations.

use ir_core::intrinsic::{Class, IntrinsicInfo, IntrinsicSet};
use ir_core::intrinsics::SHARED_SETS;
use ir_core::{Modes, Traits};
use slotwise::Target;

/// How the doc comment of an intrinsic starts if nothing emits it any more.
const RETIRED: &str = "Retired:";

/// A set of intrinsics, and the backend that declares it, unless it is shared.
pub(crate) struct DeclaredSet {
    pub(crate) set: &'static IntrinsicSet,
    pub(crate) driver: Option<&'static str>,
}

/// Every set of the published crates.
pub(crate) fn declared_sets() -> Vec<DeclaredSet> {
    let sets = SHARED_SETS
        .iter()
        .copied()
        .chain(slotwise::intrinsic_sets());
    sets.map(|set| DeclaredSet {
        set,
        driver: driver_of(set),
    })
    .collect()
}

fn driver_of(set: &IntrinsicSet) -> Option<&'static str> {
    let declares = |target: &Target| {
        target
            .intrinsics()
            .iter()
            .any(|&own| std::ptr::eq(own, set))
    };
    let position = Target::ALL.iter().position(declares)?;
    Some(Target::NAMES[position])
}

pub(super) fn page(sets: &[DeclaredSet]) -> String {
    let mut text = String::from(
        "# Intrinsics\n\n\
         `cargo xtask docs` generates this page from the declarations. [The IR](ir.md) explains the \
         text form, and [the closed lists](operations.md) say which can remain in each target's \
         code. A retired intrinsic is no longer emitted, and stays so that stored IR opens.\n\n\
         | set | declared by | in use | retired |\n|---|---|--:|--:|\n",
    );
    for DeclaredSet { set, driver } in sets {
        let owner = driver.map_or("shared".to_owned(), |name| format!("`backend-{name}`"));
        let retired = set
            .intrinsics()
            .iter()
            .filter(|info| is_retired(info))
            .count();
        let in_use = set.intrinsics().len() - retired;
        text += &format!(
            "| [{0}](#{0}) | {owner} | {in_use} | {retired} |\n",
            set.name()
        );
    }
    for DeclaredSet { set, .. } in sets {
        let (retired, in_use): (Vec<_>, Vec<_>) =
            set.intrinsics().iter().partition(|info| is_retired(info));
        text += &format!("\n## {}\n\n{}\n", set.name(), prose(set.doc()));
        text.extend(in_use.into_iter().map(entry));
        if !retired.is_empty() {
            text += &format!("\n### Retired from {}\n\n", set.name());
        }
        for info in retired {
            let successor = prose(info.doc().trim_start_matches(RETIRED));
            text += &format!("- `{}`: {successor}\n", info.name());
        }
    }
    text
}

pub(super) fn is_retired(info: &IntrinsicInfo) -> bool {
    info.doc().starts_with(RETIRED)
}

fn entry(info: &IntrinsicInfo) -> String {
    let mut text = format!("\n### `{}`\n\n{}\n\n", info.name(), prose(info.doc()));
    for (kind, srcs) in [
        ("Source", info.srcs()),
        ("Optional source", info.optional_srcs()),
    ] {
        for src in srcs {
            text += &format!(
                "- {kind} `{}`, {}: {}\n",
                src.name(),
                src.class(),
                prose(src.doc())
            );
        }
    }
    for index in info.indices() {
        let ty = index.type_name().replace(' ', "");
        text += &format!(
            "- Index `{}`, `{ty}`: {}\n",
            index.name(),
            prose(index.doc())
        );
    }
    if info.result() != Class::Void {
        text += &format!("- Result: {}\n", info.result());
    }
    let effects = info.effects();
    for (verb, modes) in [("Reads", effects.reads), ("Writes", effects.writes)] {
        match modes {
            Modes::NONE => {}
            Modes::ALL => text += &format!("- {verb}: any memory\n"),
            _ => text += &format!("- {verb}: `{modes}`\n"),
        }
    }
    if effects.traits != Traits::NONE {
        text += &format!("- Flags: `{}`\n", effects.traits);
    }
    format!("{}\n", text.trim_end())
}

/// A doc comment as one paragraph, without its links, which only rustdoc can follow.
pub(super) fn prose(doc: &str) -> String {
    let joined = doc.split_whitespace().collect::<Vec<_>>().join(" ");
    // Each piece after the first starts inside a link: name`] or name`](target), and then more text.
    let mut pieces = joined.split("[`");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once("`]").unwrap_or((piece, ""));
        let split_at_target = rest.strip_prefix('(').and_then(|link| link.split_once(')'));
        let after_link = split_at_target.map_or(rest, |(_target, after)| after);
        text += &format!("`{name}`{after_link}");
    }
    text
}
