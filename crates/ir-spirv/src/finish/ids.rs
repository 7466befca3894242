//! Numbers ids by what they stand for, so that similar modules have similar bytes.
//!
//! The writer counts ids up, so one more instruction near the start changes nearly every later word.
//! Here an id comes from a hash instead, and a compressor finds long runs that modules have in common:
//!
//! - A declaration is hashed with its name, its decorations and all that it is made of.
//! - A result in a function is hashed with the instructions just before it, less their ids. So a change
//!   renumbers only its own neighbourhood.
//!
//! An id whose number is taken gets the next free one. Any one-to-one numbering means the same.

use std::ops::Range;

use hashbrown::HashMap;
use spirv::Op;

use super::{HEADER_WORDS, Instruction, instructions};
use crate::grammar::{self, Layout, Operand};
use crate::write::MAX_ID_BOUND;

/// Where the header has the bound on ids.
const BOUND_WORD: usize = 3;
/// The numbers that hashes pick from. They are apart so that code never displaces a declaration, and
/// small because a consumer's tables grow with the bound.
const DECLARATION_IDS: Range<u32> = 1..4096;
const CODE_IDS: Range<u32> = 4096..24_576;
/// How many of a hash's bits each later instruction pushes out, so that it remembers the last eight.
const FORGOTTEN_BITS: u32 = 8;

/// Renumbers the ids of a module that [`write()`](crate::write()) gave, so that many modules
/// compress better together. A module whose ids would pass SPIR-V's limit stays as it is.
#[tracing::instrument(level = "debug", skip_all)]
pub fn canonicalize_ids(words: &mut [u32]) {
    let Some(numbering) = Numbering::of(words) else {
        return;
    };
    let bound = numbering.new_ids.iter().max().map_or(1, |last| last + 1);
    if bound > MAX_ID_BOUND {
        return;
    }
    for position in numbering.id_positions {
        words[position] = numbering.new_ids[words[position] as usize];
    }
    words[BOUND_WORD] = bound;
}

/// One step of 64-bit FNV-1a, on words. It is spelt out since the output must never depend on the
/// host or on a library's version.
fn mix(hash: u64, word: u64) -> u64 {
    const PRIME: u64 = 0x100_0000_01b3;
    (hash ^ word).wrapping_mul(PRIME)
}

struct Numbering {
    /// Where the module has an id.
    id_positions: Vec<usize>,
    /// By the old id.
    new_ids: Vec<u32>,
    /// For each number that is taken, a later one to try.
    next_to_try: HashMap<u32, u32>,
}

impl Numbering {
    /// `None` if the grammar cannot tell which words are ids.
    fn of(words: &[u32]) -> Option<Self> {
        let bound = *words.get(..HEADER_WORDS)?.get(BOUND_WORD)? as usize;
        if bound > words.len() {
            return None;
        }
        let mut numbering = Self {
            id_positions: Vec::with_capacity(words.len()),
            new_ids: vec![0; bound],
            next_to_try: HashMap::with_capacity(bound),
        };
        // For each id outside functions, the hash of what is known of it so far.
        let mut hashes = vec![0u64; bound];
        // For each id, how many words a literal of its type takes.
        let mut literal_words = vec![1u8; bound];
        let mut recent_code = 0u64;
        let mut is_in_code = false;
        let mut operands = Vec::new();

        for inst in instructions(words) {
            let layout = grammar::layout(inst.opcode)?;
            let op = grammar::op(inst.opcode);
            is_in_code |= op == Some(Op::Function);
            split(inst, layout, &literal_words, &mut operands)?;

            let mut hash = mix(0, inst.opcode.into());
            let mut position = inst.start;
            for operand in &operands {
                let taken = match *operand {
                    Operand::Id(id) => {
                        numbering.id_positions.push(position);
                        hash = mix(hash, *hashes.get(id as usize)?);
                        position += 1;
                        continue;
                    }
                    Operand::Word(ref word) => std::slice::from_ref(word),
                    Operand::Text(text) => text,
                };
                hash = taken
                    .iter()
                    .fold(hash, |hash, &word| mix(hash, word.into()));
                position += taken.len();
            }

            if matches!(op, Some(Op::Name | Op::Decorate)) {
                // These come before their target, which is hashed with them.
                hashes[inst.operands[0] as usize] = hash;
            }
            if is_in_code {
                recent_code = (recent_code << FORGOTTEN_BITS) ^ (hash >> FORGOTTEN_BITS);
            }
            if !layout.has_result {
                continue;
            }
            let result = inst.operands[usize::from(layout.has_type)] as usize;
            if layout.has_type {
                literal_words[result] = literal_words[inst.operands[0] as usize];
            } else if op == Some(Op::TypeInt) {
                literal_words[result] = inst.operands[1].div_ceil(u32::BITS) as u8;
            }
            numbering.new_ids[result] = if is_in_code {
                numbering.take(recent_code, CODE_IDS)
            } else {
                hashes[result] = hash;
                numbering.take(hash, DECLARATION_IDS)
            };
        }
        Some(numbering)
    }

    /// The first free number from the one that `hash` picks in `range`. It may lie past the range.
    fn take(&mut self, hash: u64, range: Range<u32>) -> u32 {
        let wanted = range.start + (hash % u64::from(range.end - range.start)) as u32;
        let mut free = wanted;
        while let Some(&later) = self.next_to_try.get(&free) {
            free = later;
        }
        // Each number on the way now leads past this one, so that repeated code stays linear.
        let mut passed = wanted;
        while let Some(later) = self.next_to_try.insert(passed, free + 1) {
            passed = later;
        }
        free
    }
}

/// Puts all the operands of `inst` into `found`, its result's type and id included.
fn split<'w>(
    inst: Instruction<'w>,
    layout: &Layout,
    literal_words: &[u8],
    found: &mut Vec<Operand<'w>>,
) -> Option<()> {
    found.clear();
    let leading = usize::from(layout.has_type) + usize::from(layout.has_result);
    let (ids, rest) = inst.operands.split_at_checked(leading)?;
    found.extend(ids.iter().copied().map(Operand::Id));
    // The grammar does not have the layout of these two, since an operand decides it.
    match (grammar::op(inst.opcode), rest) {
        (Some(Op::SpecConstantOp), [opcode, operands @ ..]) => {
            found.push(Operand::Word(*opcode));
            grammar::split_into(grammar::layout(*opcode)?, operands, found)
        }
        (Some(Op::Switch), [selector, default, cases @ ..]) => {
            found.extend([Operand::Id(*selector), Operand::Id(*default)]);
            let width = usize::from(*literal_words.get(*selector as usize)?);
            for case in cases.chunks(width + 1) {
                let (label, literal) = case.split_last()?;
                found.extend(literal.iter().copied().map(Operand::Word));
                found.push(Operand::Id(*label));
            }
            Some(())
        }
        _ => grammar::split_into(layout, rest, found),
    }
}
