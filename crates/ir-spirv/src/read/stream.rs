//! From bytes to instructions: the header, the byte order and the framing.

use std::borrow::Cow;

use super::error::{Fallible, Fault, ReadError, fault};
use super::limits;
use crate::grammar::{self, text_length};

/// The magic number, the version, the generator, the id bound and a reserved word.
pub(super) const HEADER_WORDS: usize = 5;

/// How much of a file that is not SPIR-V is searched for clues to what it is.
const SNIFFED_BYTES: usize = 4096;

/// The module's words, in the host's byte order.
pub(super) fn words_of(bytes: &[u8]) -> Result<Vec<u32>, ReadError> {
    let (chunks, rest) = bytes.as_chunks::<4>();
    let magic = chunks.first().map(|&first| u32::from_le_bytes(first));
    let swapped = magic == Some(spirv::MAGIC_NUMBER.swap_bytes());
    if magic != Some(spirv::MAGIC_NUMBER) && !swapped {
        return Err(ReadError::whole(describe_other_file(bytes)));
    }
    limits::BYTES.check(bytes.len()).map_err(ReadError::whole)?;
    if !rest.is_empty() {
        let size = bytes.len();
        let cause = format!("the module is truncated: {size} bytes is not a whole number of words");
        return Err(ReadError::whole(cause));
    }
    let chunks = chunks.iter().copied();
    Ok(if swapped {
        chunks.map(u32::from_be_bytes).collect()
    } else {
        chunks.map(u32::from_le_bytes).collect()
    })
}

/// What a file without the magic number seems to be.
fn describe_other_file(bytes: &[u8]) -> &'static str {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(SNIFFED_BYTES)]);
    let has = |clues: &[&str]| clues.iter().any(|clue| start.contains(clue));
    let magics = [
        spirv::MAGIC_NUMBER.to_le_bytes(),
        spirv::MAGIC_NUMBER.to_be_bytes(),
    ];
    if bytes.is_empty() {
        "the file is empty, not a SPIR-V module"
    } else if magics.iter().any(|magic| magic.starts_with(bytes)) {
        "the module is truncated: it ends inside its header"
    } else if start.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        "not a SPIR-V module: it does not start with the magic number 0x07230203"
    } else if start.starts_with("version https://git-lfs") {
        "this is a Git LFS pointer, not a SPIR-V module; fetch the file with `git lfs pull`"
    } else if has(&["; SPIR-V", "OpCapability", "OpMemoryModel"]) {
        "this is SPIR-V assembly text, not a binary module; assemble it with `spirv-as`"
    } else if has(&["#version", "void main", "gl_", "layout(", "layout ("]) {
        "this is GLSL source text, not a SPIR-V module; compile it with `glslang -V`"
    } else {
        "this is text, not a SPIR-V module; compile or assemble it first"
    }
}

/// The first five words.
pub(super) struct Header {
    pub(super) version: (u8, u8),
    pub(super) bound: u32,
}

impl Header {
    pub(super) fn parse(words: &[u32]) -> Fallible<Self> {
        if words.first() != Some(&spirv::MAGIC_NUMBER) {
            let start: Vec<u8> = words
                .iter()
                .take(SNIFFED_BYTES / 4)
                .flat_map(|word| word.to_ne_bytes())
                .collect();
            fault!("{}", describe_other_file(&start));
        }
        let [_magic, version, _generator, bound, _reserved, ..] = *words else {
            fault!("the module is truncated: it ends inside its header");
        };
        let [_, major, minor, _] = version.to_be_bytes();
        if major != 1 || minor > 6 {
            fault!("the module is SPIR-V {major}.{minor}; slotwise reads 1.0 to 1.6");
        }
        limits::BYTES.check(size_of_val(words))?;
        limits::ID_BOUND.check(bound as usize)?;
        Ok(Self {
            version: (major, minor),
            bound,
        })
    }
}

/// One instruction of the module.
#[derive(Clone, Copy)]
pub(super) struct Instruction<'w> {
    pub(super) offset: usize,
    pub(super) opcode: u32,
    /// Every word after the first.
    pub(super) operands: &'w [u32],
}

impl<'w> Instruction<'w> {
    /// The instruction that starts at `offset`, if all of it is there.
    #[inline]
    pub(super) fn at(words: &'w [u32], offset: usize) -> Fallible<Self> {
        let first = word(words, offset)?;
        let count = (first >> grammar::WORD_COUNT_SHIFT) as usize;
        match words.get(offset + 1..offset + count) {
            Some(operands) => Ok(Self {
                offset,
                opcode: first & grammar::OPCODE_MASK,
                operands,
            }),
            None if count == 0 => fault!("the module is corrupt: the instruction has no length"),
            None => {
                let left = words.len() - offset;
                fault!(
                    "the module is truncated: {left} of the instruction's {count} words are there"
                )
            }
        }
    }

    /// The opcode by name. One that the `spirv` crate lacks has no case of its own anywhere.
    #[inline]
    pub(super) fn op(self) -> Option<spirv::Op> {
        grammar::op(self.opcode)
    }

    /// The offset of the next instruction.
    #[inline]
    pub(super) fn end(self) -> usize {
        self.offset + 1 + self.operands.len()
    }
}

/// Operand `index`, or a fault if there are too few.
#[inline]
pub(super) fn word(words: &[u32], index: usize) -> Fallible<u32> {
    words.get(index).copied().ok_or_else(Fault::too_short)
}

/// The first `N` words and the rest, or a fault if there are too few.
#[inline]
pub(super) fn first<const N: usize>(words: &[u32]) -> Fallible<([u32; N], &[u32])> {
    words
        .split_first_chunk()
        .map(|(&first, rest)| (first, rest))
        .ok_or_else(Fault::too_short)
}

/// A literal of one or two words, of which the low one comes first.
#[inline]
pub(super) fn number(words: &[u32]) -> u64 {
    words
        .iter()
        .rev()
        .fold(0, |high, &low| high << 32 | u64::from(low))
}

/// The string at the start of `words`, and the words after it. It is borrowed from `buffer`
/// exactly when it is valid UTF-8.
pub(super) fn text<'b, 'w>(
    words: &'w [u32],
    buffer: &'b mut Vec<u8>,
) -> Fallible<(Cow<'b, str>, &'w [u32])> {
    let Some(length) = text_length(words) else {
        fault!("a string has no end")
    };
    buffer.clear();
    buffer.extend(words[..length].iter().flat_map(|word| word.to_le_bytes()));
    // The terminator is the first zero byte of the last word.
    let last_word = buffer.len() - 4;
    let tail = buffer[last_word..].iter().take_while(|&&byte| byte != 0);
    buffer.truncate(last_word + tail.count());
    let text = str::from_utf8(buffer).map_or_else(|_| String::from_utf8_lossy(buffer), Cow::from);
    Ok((text, &words[length..]))
}
