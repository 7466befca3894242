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
//! To write each stage only once, [`reserve`] gives the IR stamps with a blank hash, and [`seal`]
//! fills it in the bytes. Every form of a module holds the text as it is.

use std::fmt::{self, Display};
use std::hash::Hasher;

use ir_core::{Op, OpaqueDecl, OpaqueOperand, Shader, Stage, Type, Value};
use memchr::memmem;
use twox_hash::XxHash64;

const PREFIX: &str = "slotwise-linked ";
const HASH_DIGITS: usize = 16;
/// More than the longest stamp.
const MOST_BYTES: usize = 80;
const BLANK_HASH: u64 = 0;
const CARRIER: spirv::Op = spirv::Op::SourceExtension;

/// One interface of one linked pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    producer: Stage,
    consumer: Stage,
    hash: u64,
}

impl Stamp {
    /// Reads the stamp at the start of `bytes`.
    pub(crate) fn parse(bytes: &[u8]) -> Option<Self> {
        let start = &bytes[..bytes.len().min(MOST_BYTES)];
        let text = start.utf8_chunks().next()?.valid();
        let mut words = text.strip_prefix(PREFIX)?.split(' ');
        let producer = words.next()?.parse().ok()?;
        let consumer = words.next()?.parse().ok()?;
        let hash = u64::from_str_radix(words.next()?.get(..HASH_DIGITS)?, 16).ok()?;
        Some(Self {
            producer,
            consumer,
            hash,
        })
    }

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

        let mut declaration =
            OpaqueDecl::new(shader.intern_name("SourceExtension"), CARRIER as u32);
        declaration
            .operands
            .push(OpaqueOperand::Text(shader.intern_name(&self.to_string())));
        let opaque = shader.intern_opaque(declaration);
        kept.push(shader.global(Op::Opaque(opaque), Type::VOID, &[]));
        shader.kept = kept;
    }
}

impl Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            producer,
            consumer,
            hash,
        } = self;
        write!(f, "{PREFIX}{producer} {consumer} {hash:0HASH_DIGITS$x}")
    }
}

/// The stamps that a shader carries.
pub fn of_shader(shader: &Shader) -> impl Iterator<Item = Stamp> {
    shader
        .kept
        .iter()
        .filter_map(|&note| Stamp::of_note(shader, note))
}

/// The stamps in a file that slotwise wrote, found without reading it as a module. A file that
/// only quotes a stamp, such as a disassembly, seems to have it too.
pub fn in_bytes(bytes: &[u8]) -> impl Iterator<Item = Stamp> {
    located(bytes).map(|(_, stamp)| stamp)
}

fn located(bytes: &[u8]) -> impl Iterator<Item = (usize, Stamp)> {
    let offsets = memmem::find_iter(bytes, PREFIX);
    offsets.filter_map(|offset| Some((offset, Stamp::parse(&bytes[offset..])?)))
}

/// Gives stages that have just been linked, in pipeline order, stamps for [`seal`] to finish.
///
/// Linking leaves the first stage's inputs and the last one's outputs alone, so a stamp that an
/// earlier link put on either stays.
pub fn reserve(stages: &mut [Shader]) {
    for position in 1..stages.len() {
        let [producer, consumer] = [position - 1, position].map(|at| {
            stages[at]
                .stage()
                .expect("a linked stage has one entry point")
        });
        if producer.is_graphics() {
            let stamp = Stamp {
                producer,
                consumer,
                hash: BLANK_HASH,
            };
            stamp.apply(&mut stages[position - 1], |old| old.producer == producer);
            stamp.apply(&mut stages[position], |old| old.consumer == consumer);
        }
    }
}

/// Finishes the stamps that [`reserve`] began, in the stages' files, which are in pipeline order.
pub fn seal(files: &mut [Vec<u8>]) {
    let mut hasher = XxHash64::default();
    files.iter().for_each(|bytes| hasher.write(bytes));
    let hash = hasher.finish();
    for bytes in files {
        let blanks: Vec<_> = located(bytes)
            .filter(|(_, stamp)| stamp.hash == BLANK_HASH)
            .collect();
        for (offset, blank) in blanks {
            // A quoted stamp may be spelt in another way, and so have another length.
            if bytes[offset..].starts_with(blank.to_string().as_bytes()) {
                let text = Stamp { hash, ..blank }.to_string();
                bytes[offset..][..text.len()].copy_from_slice(text.as_bytes());
            }
        }
    }
}

/// Whether two neighbouring stages were linked with each other, or neither with any other.
pub(crate) fn are_partners(producer: &Shader, consumer: &Shader) -> bool {
    let sent: Vec<_> = of_shader(producer)
        .filter(|stamp| Some(stamp.producer) == producer.stage())
        .collect();
    let expected: Vec<_> = of_shader(consumer)
        .filter(|stamp| Some(stamp.consumer) == consumer.stage())
        .collect();
    let are_unlinked = sent.is_empty() && expected.is_empty();
    are_unlinked || sent.iter().any(|stamp| expected.contains(stamp))
}
