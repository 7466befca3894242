//! The size of a SPIR-V module.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use judges::HEADER_WORDS;
use serde::{Deserialize, Serialize};
use spirv::Op;

/// How large a module is, or several together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Size {
    /// Those in function bodies, less labels, lines, parameters and non-semantic instructions.
    pub(crate) instructions: u64,
    /// The module, less names, source text, lines and non-semantic instructions.
    pub(crate) bytes: u64,
}

impl std::iter::Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), |sum, size| Self {
            instructions: sum.instructions + size.instructions,
            bytes: sum.bytes + size.bytes,
        })
    }
}

/// A module whose instructions' lengths add up.
pub(crate) struct Binary {
    words: Vec<u32>,
}

impl Binary {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let name = || path.display().to_string();
        Self::from_bytes(&std::fs::read(path).with_context(name)?).with_context(name)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let words = slotwise::words_from_bytes(bytes)?;
        let mut at = HEADER_WORDS;
        while let Some(&first_word) = words.get(at) {
            let length = judges::word_count(first_word);
            ensure!(length > 0, "an instruction of no length at word {at}");
            at += length;
        }
        ensure!(at == words.len(), "it ends in the middle of an instruction");
        Ok(Self { words })
    }

    /// Each opcode with its operands. An unknown one reads as `OpNop`.
    pub(super) fn instructions(&self) -> impl Iterator<Item = (Op, &[u32])> {
        judges::instructions(&self.words)
    }

    pub(crate) fn size(&self) -> Size {
        let mut non_semantic_sets = HashSet::new();
        let mut instructions = 0;
        let mut words = HEADER_WORDS;
        let mut is_in_function = false;
        for (op, operands) in self.instructions() {
            match (op, operands) {
                (Op::ExtInstImport, [id, name @ ..])
                    if string_bytes(name).starts_with(b"NonSemantic.") =>
                {
                    non_semantic_sets.insert(id);
                    continue;
                }
                (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, [_type, _id, set, ..])
                    if non_semantic_sets.contains(set) =>
                {
                    continue;
                }
                (Op::Source | Op::SourceContinued | Op::SourceExtension | Op::String, _) => {
                    continue;
                }
                (Op::Name | Op::MemberName | Op::Line | Op::NoLine | Op::ModuleProcessed, _) => {
                    continue;
                }
                (Op::Function, _) => is_in_function = true,
                (Op::FunctionEnd, _) => is_in_function = false,
                (Op::FunctionParameter | Op::Label, _) => {}
                _ => instructions += u64::from(is_in_function),
            }
            words += 1 + operands.len();
        }
        Size {
            instructions,
            bytes: (words * size_of::<u32>()) as u64,
        }
    }
}

/// The string that `words` start with, without the zero that ends it.
pub(super) fn string_bytes(words: &[u32]) -> Vec<u8> {
    words
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .take_while(|&byte| byte != 0)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_example_as_its_disassembly_reads() {
        let binary = Binary::read(&judges::root().join("examples/lit.vert.spv")).unwrap();
        assert_eq!(
            binary.size(),
            Size {
                instructions: 67,
                bytes: 2788
            }
        );
        let outputs = binary.output_usage().unwrap();
        assert_eq!(outputs.slots, 7);
        assert_eq!(outputs.components, 19);
    }
}
