//! The header's enums of operations, of their sources and indices, and of the values of those.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use ir_core::intrinsic::{Class, Index, IndexInfo, IndexKind, IntrinsicInfo, Vocabulary};
use ir_core::{AluOp, BuiltIn, Flags, IoFlags, Scalar};
use slotwise::ir_backend::LeftToDriver;
use slotwise::ir_passes::target::Widths;

use super::numbers::{Counting, Family, Numbers};
use crate::generate::DeclaredSet;
use crate::generate::intrinsics::{is_retired, prose};

const SHARED: &str = "shared";
const COMMENT_WIDTH: usize = 108;

/// The operations that are neither arithmetic nor intrinsics, by their names in text IR.
const STRUCTURAL_OPS: &[(&str, &str)] = &[
    ("const", "A scalar constant, whose bits are `immediate`."),
    ("composite", "A constant made of its sources."),
    (
        "null",
        "The all-zero constant of a type that is not numeric.",
    ),
    ("undef", "Any value at all."),
    ("param", "A parameter of a block."),
    (
        "construct",
        "A vector or a struct of its sources. A vector may take vectors, end to end.",
    ),
    ("extract", "Part `immediate` of its source."),
    (
        "insert",
        "Its first source, with part `immediate` replaced by the second.",
    ),
    (
        "opaque",
        "A SPIR-V instruction of a feature that is left to the driver. Only those need the next nine.",
    ),
    ("var", "A pointer to a variable of the module."),
    ("local", "A pointer to a new variable."),
    (
        "member",
        "From a pointer to a struct, a pointer to member `immediate`.",
    ),
    (
        "element",
        "From a pointer to an array and an integer, a pointer to that element.",
    ),
    (
        "offset",
        "From a pointer and an integer, the pointer that many strides on.",
    ),
    (
        "cast",
        "A pointer from an address, or from another pointer.",
    ),
    ("type", "Its own type, as a source."),
    ("fn", "A function, as a source."),
    ("string", "The string `text`, as a source."),
];

/// The types of the fields of the library's own structs.
const FIELD_TYPES: [IndexKind; 6] = [
    Scalar::KIND,
    Flags::KIND,
    Widths::KIND,
    LeftToDriver::KIND,
    IoFlags::KIND,
    BuiltIn::KIND,
];

/// Every enum. A name that `numbers` lacks is added to it.
pub(super) fn text(sets: &[DeclaredSet], numbers: &mut Numbers) -> Result<String> {
    let mut ops = Enum::new(
        shared("Op"),
        "What a value does. docs/operations.md lists those that each target's code can have.",
    );
    ops.prefix = "OP".to_owned();
    for (name, doc) in STRUCTURAL_OPS {
        ops.add(numbers, name, &[(*doc).to_owned()])?;
    }
    for op in AluOp::ALL {
        ops.add(numbers, op.name(), &[prose(op.description())])?;
    }

    let mut srcs = BTreeSet::new();
    let mut indices = BTreeSet::new();
    let mut kinds = FIELD_TYPES.to_vec();
    for info in sets.iter().flat_map(|declared| declared.set.intrinsics()) {
        // One that was retired before it had a number has never reached a C program.
        if is_retired(info) && numbers.get(&ops.family, info.name()).is_none() {
            continue;
        }
        ops.add(numbers, info.name(), &intrinsic_doc(info))?;
        srcs.extend(
            info.srcs()
                .iter()
                .chain(info.optional_srcs())
                .map(|src| src.name()),
        );
        indices.extend(info.indices().iter().map(IndexInfo::name));
        kinds.extend(info.indices().iter().map(IndexInfo::kind));
    }

    let mut text = ops.finish();
    text += &operand_names("Src", "The sources of intrinsics.", &srcs, numbers)?;
    text += &operand_names(
        "Index",
        "The constant indices of intrinsics.",
        &indices,
        numbers,
    )?;
    let by_family: BTreeMap<_, _> = kinds
        .into_iter()
        .filter_map(|kind| Some((family_of(vocabulary(kind)?), kind)))
        .collect();
    for (family, kind) in by_family {
        text += &values(family, kind, numbers)?;
    }
    Ok(text)
}

fn operand_names(
    what: &str,
    doc: &str,
    names: &BTreeSet<&str>,
    numbers: &mut Numbers,
) -> Result<String> {
    let mut operands = Enum::new(shared(&format!("{what}Name")), doc);
    operands.prefix = what.to_uppercase();
    for name in names {
        operands.add(numbers, name, &[])?;
    }
    Ok(operands.finish())
}

/// The enum of one type of index.
fn values(family: Family, kind: IndexKind, numbers: &mut Numbers) -> Result<String> {
    let (doc, counting) = match kind {
        IndexKind::Symbol(_) => ("A value is one of these.", Some(Counting::Ones)),
        IndexKind::Flags(_) => ("A value has any of these bits.", Some(Counting::Bits)),
        _ => (
            "A value is one of these, or any other number that SPIR-V has for it.",
            None,
        ),
    };
    let mut values = Enum::new(family, doc);
    for &(name, word) in vocabulary(kind).expect("it has a family").words {
        let name = name.to_lowercase();
        let number = match counting {
            Some(counting) => numbers.assign(&values.family, &name, counting)?,
            None => word,
        };
        match counting {
            Some(Counting::Bits) => values.push(&name, format!("1 << {}", number.ilog2())),
            _ => values.push(&name, number.to_string()),
        }
    }
    Ok(values.finish())
}

fn intrinsic_doc(info: &IntrinsicInfo) -> Vec<String> {
    let mut paragraphs = vec![prose(info.doc())];
    for (kind, srcs) in [("", info.srcs()), (" optional,", info.optional_srcs())] {
        for src in srcs {
            let name = constant_name("SRC", src.name());
            paragraphs.push(format!(
                "- {name},{kind} {}: {}",
                src.class(),
                prose(src.doc())
            ));
        }
    }
    for index in info.indices() {
        let ty = match vocabulary(index.kind()) {
            Some(vocabulary) => type_name(&family_of(vocabulary)),
            None => index
                .type_name()
                .rsplit(':')
                .next()
                .unwrap_or_default()
                .trim()
                .to_owned(),
        };
        let name = constant_name("INDEX", index.name());
        paragraphs.push(format!("- {name}, {ty}: {}", prose(index.doc())));
    }
    if info.result() != Class::Void {
        paragraphs.push(format!("- Result: {}", info.result()));
    }
    paragraphs
}

fn vocabulary(kind: IndexKind) -> Option<Vocabulary> {
    match kind {
        IndexKind::Symbol(words) | IndexKind::Flags(words) | IndexKind::Registered(words) => {
            Some(words)
        }
        IndexKind::Number | IndexKind::Other => None,
    }
}

fn shared(name: &str) -> Family {
    Family {
        owner: SHARED.to_owned(),
        name: name.to_owned(),
    }
}

/// The library finds a type's numbers by the same rule, in `code/numbers.rs`.
fn family_of(vocabulary: Vocabulary) -> Family {
    let crate_name = vocabulary.module.split("::").next();
    let backend = crate_name.and_then(|name| name.strip_prefix("backend_"));
    Family {
        owner: backend.unwrap_or(SHARED).to_owned(),
        name: vocabulary.name.to_owned(),
    }
}

/// A backend's types have its name in theirs, since two backends may use the same one.
fn short_type_name(family: &Family) -> String {
    let backend = if family.owner == SHARED {
        ""
    } else {
        &family.owner
    };
    format!("{}{}", backend.to_upper_camel_case(), family.name)
}

fn type_name(family: &Family) -> String {
    format!("Slotwise{}", short_type_name(family))
}

fn constant_name(prefix: &str, name: &str) -> String {
    let word = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    format!("SLOTWISE_{prefix}_{}", word.to_uppercase())
}

/// A C enum that is being written.
struct Enum {
    family: Family,
    /// What its constants have between `SLOTWISE_` and their names.
    prefix: String,
    text: String,
}

impl Enum {
    fn new(family: Family, doc: &str) -> Self {
        Self {
            prefix: short_type_name(&family).to_shouty_snake_case(),
            text: format!("/** {doc} */\ntypedef enum {} {{\n", type_name(&family)),
            family,
        }
    }

    fn add(&mut self, numbers: &mut Numbers, name: &str, paragraphs: &[String]) -> Result<()> {
        let mut lines = Vec::new();
        for paragraph in paragraphs {
            // Neither may appear inside a C comment.
            let safe = paragraph.replace("*/", "* /").replace("/*", "/ *");
            lines.extend(
                textwrap::wrap(&safe, COMMENT_WIDTH)
                    .into_iter()
                    .map(String::from),
            );
        }
        match &lines[..] {
            [] => {}
            [line] => self.text += &format!("    /** {line} */\n"),
            _ => self.text += &format!("    /**\n     * {}\n     */\n", lines.join("\n     * ")),
        }
        let number = numbers.assign(&self.family, name, Counting::Ones)?;
        self.push(name, number.to_string());
        Ok(())
    }

    fn push(&mut self, name: &str, value: String) {
        self.text += &format!("    {} = {value},\n", constant_name(&self.prefix, name));
    }

    fn finish(self) -> String {
        format!("{}}} {};\n\n", self.text, type_name(&self.family))
    }
}
