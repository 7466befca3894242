//! The words that a stored shader may hold, from the tables that declare them.
//!
//! Both stored forms hold names and not numbers, so renaming any of these would make old files
//! unreadable. The syntax around the words is kept by the samples in `crates/ir-core/tests/samples`.

use std::collections::BTreeMap;
use std::fmt::Display;

use anyhow::{Result, ensure};
use ir_core::intrinsic::{IndexKind, IntrinsicInfo};
use ir_core::{AluOp, BuiltIn, ExecModeKind, ImageFormat};

use super::Lines;
use crate::generate::DeclaredSet;

/// The types of index that are numbers, or have a syntax of their own and no table of words.
const INDICES_WITHOUT_WORDS: [&str; 5] = ["Align", "IoSemantics", "WriteMask", "bool", "u32"];

/// The SPIR-V registry hands out numbers in rising blocks, and is far below this.
const REGISTRY_LIMIT: u32 = 1 << 16;

pub(super) fn lines(sets: &[DeclaredSet]) -> Result<Lines> {
    let mut lines = Lines::new();
    for op in AluOp::ALL {
        lines.insert(format!("operation {op}, arity {}", op.arity()));
    }
    let words = words_by_type();
    for (type_name, words) in &words {
        lines.extend(
            words
                .iter()
                .map(|word| format!("word {word} of {type_name}")),
        );
    }
    for intrinsic in sets.iter().flat_map(|declared| declared.set.intrinsics()) {
        for index in intrinsic.indices() {
            let type_name = last_segment(index.type_name());
            if let IndexKind::Symbol(vocabulary) | IndexKind::Flags(vocabulary) = index.kind() {
                let words = vocabulary.words.iter().map(|(word, _)| word.to_lowercase());
                lines.extend(words.map(|word| format!("word {word} of {type_name}")));
                continue;
            }
            ensure!(
                words.contains_key(type_name) || INDICES_WITHOUT_WORDS.contains(&type_name),
                "add `{type_name}`, an index of `{}`, to {}",
                intrinsic.name(),
                file!()
            );
        }
        lines.extend(intrinsic_lines(intrinsic));
    }
    Ok(lines)
}

/// Sources are stored by position, so they share a line. The other operands are stored by name.
fn intrinsic_lines(intrinsic: &IntrinsicInfo) -> Vec<String> {
    let name = intrinsic.name();
    let sources: Vec<_> = intrinsic
        .srcs()
        .iter()
        .map(|source| source.name())
        .collect();
    let mut lines = vec![format!("intrinsic {name}({})", sources.join(", "))];
    for source in intrinsic.optional_srcs() {
        lines.push(format!("intrinsic {name}, source {}", source.name()));
    }
    for index in intrinsic.indices() {
        let type_name = last_segment(index.type_name());
        lines.push(format!(
            "intrinsic {name}, index {}: {type_name}",
            index.name()
        ));
    }
    lines
}

/// The words of each enum, set of flags and numbering that is not only an index, by the name of its type.
fn words_by_type() -> BTreeMap<&'static str, Vec<String>> {
    let mut words = BTreeMap::new();
    // `ALL` is a slice in an enum, and a set in a type of flags. Both have `iter`.
    macro_rules! add {
        ($($type:ty),* $(,)?) => {$(
            let all = <$type>::ALL.iter().map(|value| value.to_string());
            words.insert(last_segment(stringify!($type)), all.collect());
        )*};
    }
    add! {
        ir_core::Attr, ir_core::Dim, ir_core::Flags, ir_core::FunctionFlags, ir_core::ImageTraits,
        ir_core::IoFlags, ir_core::Modes, ir_core::Qualifiers, ir_core::Scalar, ir_core::Stage,
        ir_core::Traits,
    }
    words.insert("BuiltIn", named_numbers(BuiltIn::from_number));
    words.insert("ExecModeKind", named_numbers(ExecModeKind::from_number));
    words.insert("ImageFormat", named_numbers(ImageFormat::from_number));
    words
}

/// The names in one of SPIR-V's numberings. A number without a name prints as itself.
fn named_numbers<T: Display>(from_number: fn(u32) -> T) -> Vec<String> {
    (0..REGISTRY_LIMIT)
        .map(|number| from_number(number).to_string())
        .filter(|word| word.parse::<u32>().is_err())
        .collect()
}

fn last_segment(path: &str) -> &str {
    path.rsplit_once("::").map_or(path, |(_, last)| last).trim()
}
