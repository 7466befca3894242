//! Changes to a module that has been written, which only its final words can decide.

mod capabilities;
mod ids;
mod needs;

pub use capabilities::{trim_capabilities, trim_declared_capabilities};
pub use ids::canonicalize_ids;

use crate::grammar::{OPCODE_MASK, WORD_COUNT_SHIFT};

const HEADER_WORDS: usize = 5;

/// One instruction of a module.
#[derive(Clone, Copy)]
struct Instruction<'w> {
    /// The position in the module of its first operand.
    start: usize,
    opcode: u32,
    /// Every word after the first, including the result's type and id.
    operands: &'w [u32],
}

/// The instructions of a module, as far as they are whole.
fn instructions(words: &[u32]) -> impl Iterator<Item = Instruction<'_>> {
    let mut next = HEADER_WORDS;
    std::iter::from_fn(move || {
        let first = *words.get(next)?;
        let start = next + 1;
        let end = next + (first >> WORD_COUNT_SHIFT) as usize;
        let operands = words.get(start..end)?;
        next = end;
        Some(Instruction {
            start,
            opcode: first & OPCODE_MASK,
            operands,
        })
    })
}
