//! Words that can stand for each other in stored IR, and lines to borrow.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use fastrand::Rng;
use ir_core::intrinsics::SHARED_SETS;
use ir_core::{AluOp, Attr, BuiltIn, Dim, ExecModeKind, Scalar, Stage};

use super::number;
use crate::seeds::PIPELINES;

/// Every distinct line of the seeds.
pub(super) static LINES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let texts: Vec<_> = PIPELINES
        .iter()
        .flatten()
        .map(ToString::to_string)
        .collect();
    // Lines that differ only in their numbers count once, or common ones would drown the rest.
    let lines = texts.iter().flat_map(|text| text.lines()).map(str::trim);
    let shapes = lines.map(|line| {
        (
            line.replace(|c: char| c.is_ascii_digit(), ""),
            line.to_owned(),
        )
    });
    shapes.collect::<BTreeMap<_, _>>().into_values().collect()
});

static GROUPS: LazyLock<Vec<BTreeSet<String>>> = LazyLock::new(|| {
    let mut groups: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let mut add = |group: &str, word: &dyn ToString| {
        groups
            .entry(group.to_owned())
            .or_default()
            .insert(word.to_string());
    };
    macro_rules! all_of {
        ($($kind:ident)*) => { $($kind::ALL.iter().for_each(|it| add(stringify!($kind), it));)* };
    }
    all_of!(Attr Dim Scalar Stage);
    for op in AluOp::ALL {
        add(&format!("{:?} {}", op.signature(), op.arity()), op);
        add(&format!("alu {}", op.arity()), op);
    }
    for set in SHARED_SETS
        .iter()
        .copied()
        .chain(slotwise::intrinsic_sets())
    {
        for info in set.intrinsics() {
            add(
                &format!("{} {}", set.name(), info.srcs().len()),
                &info.name(),
            );
            add(&format!("intrinsic {}", info.srcs().len()), &info.name());
        }
    }
    let is_named = |word: &String| !word.ends_with(|c: char| c.is_ascii_digit());
    for known in (0..64).chain(4400..6100) {
        let words = [
            BuiltIn::from_number(known).to_string(),
            ExecModeKind::from_number(known).to_string(),
        ];
        for (group, word) in ["builtin", "ExecModeKind"]
            .into_iter()
            .zip(words)
            .filter(|it| is_named(&it.1))
        {
            add(group, &word);
        }
    }
    MODES.iter().for_each(|word| add("mode", word));
    ["variables", "semantic", "legacy", "driver"]
        .iter()
        .for_each(|word| add("io form", word));
    QUALIFIERS.iter().for_each(|word| add("qualifier", word));
    for line in LINES.iter() {
        for [key, equals, value] in tokens(line).array_windows() {
            if *equals == "=" {
                add(key, value);
            }
        }
    }
    groups.into_values().collect()
});

const MODES: &[&str] = &[
    "function",
    "private",
    "input",
    "output",
    "uniform",
    "ubo",
    "ssbo",
    "push_constant",
    "shared",
    "global",
    "atomic_counter",
    "task_payload",
];

pub(super) const QUALIFIERS: &[&str] = &[
    "flat",
    "no_perspective",
    "centroid",
    "sample",
    "patch",
    "invariant",
    "per_primitive",
    "per_view",
    "per_vertex",
    "row_major",
    "volatile",
    "relaxed",
    "block",
    "exact",
    "non_uniform",
];

/// The text, cut into words and single other characters.
pub(super) fn tokens(mut text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_.+-#%@$^".contains(c);
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text.find(|c| !is_word(c)).unwrap_or(text.len());
        let token;
        (token, text) = text.split_at(word.max(first.len_utf8()));
        tokens.push(token);
    }
    tokens
}

/// Another word of the same kind as `word`, if its kind is known.
pub(super) fn like(word: &str, rng: &mut Rng) -> Option<String> {
    let (scalar, shape) = word.split_at(word.find('x').unwrap_or(word.len()));
    if scalar.parse::<Scalar>().is_ok() {
        let shapes = ["", "x2", "x3", "x4", "x2x2", "x3x4", "x4x4"];
        return Some(if rng.bool() {
            format!("{}{shape}", rng.choice(Scalar::ALL)?)
        } else {
            format!("{scalar}{}", rng.choice(shapes)?)
        });
    }
    if word.contains('.') && word.parse::<f32>().is_ok() {
        let floats = [
            "0.0",
            "-0.0",
            "1.0",
            "-1.0",
            "0.5",
            "2.0",
            "3e38",
            "1e-45",
            "f32#7fc00000",
            "f32#7f800000",
        ];
        return rng.choice(floats).map(str::to_owned);
    }
    let groups: Vec<_> = GROUPS.iter().filter(|group| group.contains(word)).collect();
    let digits = word.matches(|c: char| c.is_ascii_digit()).count();
    if digits > 0 && (groups.is_empty() || digits == word.len() || rng.bool()) {
        let (before, rest) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
        let (old, after) = rest.split_at(
            rest.find(|c: char| !c.is_ascii_digit())
                .unwrap_or(rest.len()),
        );
        return Some(format!(
            "{before}{}{after}",
            number(old.parse().unwrap_or(0), rng)
        ));
    }
    let group = rng.choice(groups)?;
    rng.choice(group).cloned()
}
