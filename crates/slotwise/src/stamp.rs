//! Marks the stages that were linked with each other.
//!
//! Linking moves and removes varyings, so a linked stage beside any other partner draws a wrong
//! picture, often with no error from the driver. The two stages of each interface therefore carry
//! the same line of text, which ends in a hash of the whole linked pipeline:
//!
//! ```text
//! OpSourceExtension "slotwise-linked vertex fragment 5f0c9e1d2b7a4c38"
//! ```
//!
//! That instruction is valid in every version of SPIR-V, has no meaning to a driver or a
//! translator, and passes through the IR as any other does that the IR does not model.
//!
//! The hash is of the output, so that equal results have equal stamps however the input was saved.
//! But the output contains the stamp. So [`reserve`] gives the IR stamps with a blank hash, the stages
//! are written, and [`seal`] hashes the bytes and overwrites the blanks. That works because every
//! form of a module holds the text as it is.

use std::fmt::{self, Display};
use std::hash::Hasher;

use ir_core::{Op, OpaqueDecl, OpaqueOperand, Shader, Stage, Type, Value};
use linker::{Fate, Report};
use memchr::memmem;
use twox_hash::XxHash64;

const PREFIX: &str = "slotwise-linked ";
const HASH_DIGITS: usize = 16;
/// More than the length of any stamp's text.
const MAX_TEXT_BYTES: usize = 80;
const BLANK_HASH: u64 = 0;
/// The bits that are set in the hash of a stamp that more than two files may carry.
const SHARED_MARK: u64 = 0xffff << 48;
/// The instruction that holds a stamp's text.
const CARRIER: spirv::Op = spirv::Op::SourceExtension;

/// The mark that two neighbouring stages get when they are linked with each other.
///
/// Both files have the same stamp, and no stage of a different pipeline has it. So a build tool can
/// tell whether the file that it is about to replace is another file's partner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp {
    producer: Stage,
    consumer: Stage,
    hash: u64,
}

impl Stamp {
    /// The stamps in a file that slotwise wrote, in any [`Form`](crate::Form).
    ///
    /// This searches the bytes, and does not read them as a module. So a file that only quotes a
    /// stamp, such as a disassembly, seems to have it too.
    pub fn find_in(file: &[u8]) -> impl Iterator<Item = Self> {
        find_with_offsets(file).map(|(_, stamp)| stamp)
    }

    /// Whether more than two files may carry it, as when fragment shaders share a vertex shader.
    /// This is also true, by chance, of a few that only two do.
    pub fn may_be_shared(self) -> bool {
        self.hash & SHARED_MARK == SHARED_MARK
    }

    /// Reads the stamp at the start of `bytes`.
    fn parse(bytes: &[u8]) -> Option<Self> {
        let start = &bytes[..bytes.len().min(MAX_TEXT_BYTES)];
        let text = start.utf8_chunks().next()?.valid();
        let mut words = text.strip_prefix(PREFIX)?.split(' ');
        let producer = words.next()?.parse().ok()?;
        let consumer = words.next()?.parse().ok()?;
        let digits = words.next()?.get(..HASH_DIGITS)?;
        Some(Self {
            producer,
            consumer,
            hash: u64::from_str_radix(digits, 16).ok()?,
        })
    }

    /// The stamp that an entry of [`Shader::kept`] carries.
    fn of_note(shader: &Shader, note: Value) -> Option<Self> {
        let Op::Opaque(opaque) = shader.op(note) else {
            return None;
        };
        let declaration = &shader[opaque];
        match declaration.operands[..] {
            [OpaqueOperand::Text(text)] if declaration.number == CARRIER as u32 => {
                Self::parse(shader.name(text).as_bytes())
            }
            _ => None,
        }
    }

    /// Puts this stamp on a shader, in place of those that `is_outdated` picks.
    fn apply(self, shader: &mut Shader, is_outdated: impl Fn(Self) -> bool) {
        let mut kept = std::mem::take(&mut shader.kept);
        kept.retain(|&note| !Self::of_note(shader, note).is_some_and(&is_outdated));

        let mnemonic = shader.intern_name("SourceExtension");
        let text = shader.intern_name(&self.to_string());
        let mut declaration = OpaqueDecl::new(mnemonic, CARRIER as u32);
        declaration.operands.push(OpaqueOperand::Text(text));
        let opaque = shader.intern_opaque(declaration);
        kept.push(shader.global(Op::Opaque(opaque), Type::VOID, &[]));
        shader.kept = kept;
    }
}

impl Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{PREFIX}{} {} {:0HASH_DIGITS$x}",
            self.producer, self.consumer, self.hash
        )
    }
}

fn find_with_offsets(file: &[u8]) -> impl Iterator<Item = (usize, Stamp)> {
    let offsets = memmem::find_iter(file, PREFIX);
    offsets.filter_map(|offset| Some((offset, Stamp::parse(&file[offset..])?)))
}

fn stamps_of(shader: &Shader) -> impl Iterator<Item = Stamp> {
    let notes = shader.kept.iter();
    notes.filter_map(|&note| Stamp::of_note(shader, note))
}

/// Takes the entries that carry stamps out of [`Shader::kept`].
pub(crate) fn take_notes(shader: &mut Shader) -> Vec<Value> {
    let is_stamp = |&note: &Value| Stamp::of_note(shader, note).is_some();
    let (stamps, others) = shader.kept.iter().copied().partition(is_stamp);
    shader.kept = others;
    stamps
}

/// Gives stages that have just been linked, in pipeline order, stamps for [`seal`] to finish.
///
/// Linking leaves the first stage's inputs and the last one's outputs alone, so a stamp that an
/// earlier link put on either stays.
pub(crate) fn reserve(stages: &mut [Shader], report: &Report) {
    for interface in &report.interfaces {
        let stamp = Stamp {
            producer: interface.producer,
            consumer: interface.consumer,
            hash: BLANK_HASH,
        };
        // Several fragment shaders have an interface each, and all get their stamp from the first.
        let has_it = |shader: &Shader| stamps_of(shader).any(|old| old == stamp);
        if !stamp.producer.is_graphics() || stages.iter().any(has_it) {
            continue;
        }
        for shader in stages.iter_mut() {
            if shader.stage() == Some(stamp.producer) {
                stamp.apply(shader, |old| old.producer == stamp.producer);
            } else if shader.stage() == Some(stamp.consumer) {
                stamp.apply(shader, |old| old.consumer == stamp.consumer);
            }
        }
    }
}

/// Finishes the stamps that [`reserve`] began, in the stages' files, which are in pipeline order.
pub(crate) fn seal(files: &mut [Vec<u8>], report: &Report) {
    let mut hasher = XxHash64::default();
    for file in files.iter() {
        hasher.write(file);
    }
    let fragments = report
        .stages
        .iter()
        .filter(|stage| stage.stage == Stage::Fragment);
    let mark = if fragments.count() > 1 {
        SHARED_MARK
    } else {
        0
    };
    fill_blanks(files, hasher.finish() | mark);
}

/// [`seal`], with a hash of only what the stages must agree on: where each varying now lies.
pub(crate) fn seal_by_varyings(files: &mut [Vec<u8>], report: &Report) {
    let mut hasher = XxHash64::default();
    for varying in report
        .interfaces
        .iter()
        .flat_map(|interface| &interface.varyings)
    {
        // A duplicate has no place of its own.
        if let Some(place) = varying.after.filter(|_| varying.fate != Fate::Duplicate) {
            hasher.write(format!("{} {place}\n", varying.name).as_bytes());
        }
    }
    fill_blanks(files, hasher.finish() | SHARED_MARK);
}

fn fill_blanks(files: &mut [Vec<u8>], hash: u64) {
    for file in files {
        let blanks: Vec<_> = find_with_offsets(file)
            .filter(|(_, stamp)| stamp.hash == BLANK_HASH)
            .collect();
        for (offset, blank) in blanks {
            // Source text may quote a stamp in another spelling, and so with another length.
            if file[offset..].starts_with(blank.to_string().as_bytes()) {
                let text = Stamp { hash, ..blank }.to_string();
                file[offset..][..text.len()].copy_from_slice(text.as_bytes());
            }
        }
    }
}

/// Whether two neighbouring stages were linked with each other, or neither with any other.
pub(crate) fn are_partners(producer: &Shader, consumer: &Shader) -> bool {
    let on_outputs: Vec<_> = stamps_of(producer)
        .filter(|stamp| Some(stamp.producer) == producer.stage())
        .collect();
    let on_inputs: Vec<_> = stamps_of(consumer)
        .filter(|stamp| Some(stamp.consumer) == consumer.stage())
        .collect();
    let are_unlinked = on_outputs.is_empty() && on_inputs.is_empty();
    are_unlinked || on_outputs.iter().any(|stamp| on_inputs.contains(stamp))
}
