//! Words that can stand for each other in stored IR, and lines to borrow.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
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

/// Where SPIR-V numbers its built-ins and execution modes.
const CORE_NUMBERS: Range<u32> = 0..64;
const EXTENSION_NUMBERS: Range<u32> = 4400..6100;

/// Sets of words of one kind, such as the ALU operations with two sources.
static GROUPS: LazyLock<Vec<BTreeSet<String>>> = LazyLock::new(|| {
    let mut groups: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let mut add = |group: &str, word: &dyn ToString| {
        groups
            .entry(group.to_owned())
            .or_default()
            .insert(word.to_string());
    };
    macro_rules! all_of {
        ($($kind:ident)*) => { $($kind::ALL.iter().for_each(|word| add(stringify!($kind), word));)* };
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
    // A number without a name prints as digits, and is left out.
    let has_name = |word: &str| !word.ends_with(|c: char| c.is_ascii_digit());
    for number in CORE_NUMBERS.chain(EXTENSION_NUMBERS) {
        let built_in = BuiltIn::from_number(number).to_string();
        if has_name(&built_in) {
            add("builtin", &built_in);
        }
        let mode = ExecModeKind::from_number(number).to_string();
        if has_name(&mode) {
            add("ExecModeKind", &mode);
        }
    }
    for (group, words) in [
        ("mode", MODES),
        ("io form", IO_FORMS),
        ("qualifier", QUALIFIERS),
    ] {
        for word in words {
            add(group, word);
        }
    }
    // The values that the seeds give each `key=value`.
    for line in LINES.iter() {
        for [key, equals, value] in tokens(line).array_windows() {
            if *equals == "=" {
                add(key, value);
            }
        }
    }
    groups.into_values().collect()
});

const IO_FORMS: &[&str] = &["variables", "semantic", "legacy", "driver"];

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
        let word_length = text.find(|c| !is_word(c)).unwrap_or(text.len());
        let (token, rest) = text.split_at(word_length.max(first.len_utf8()));
        tokens.push(token);
        text = rest;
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
        return change_first_number(word, rng);
    }
    let group = rng.choice(groups)?;
    rng.choice(group).cloned()
}

/// `word` with another number in the place of its first run of digits, as in `generic3.x`.
fn change_first_number(word: &str, rng: &mut Rng) -> Option<String> {
    let (before, rest) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &rest[..rest.len() - after.len()];
    // A number that is too large for 32 bits is as good a start as zero.
    let new = number(digits.parse().unwrap_or(0), rng);
    Some(format!("{before}{new}{after}"))
}
