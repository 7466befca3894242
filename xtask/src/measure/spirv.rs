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
        let read = || {
            let words = slotwise::words_from_bytes(&std::fs::read(path)?)?;
            let mut at = HEADER_WORDS;
            while let Some(word) = words.get(at) {
                ensure!(word >> 16 > 0, "an instruction of no length at word {at}");
                at += (word >> 16) as usize;
            }
            ensure!(at == words.len(), "it ends in the middle of an instruction");
            Ok(Self { words })
        };
        read().with_context(|| path.display().to_string())
    }

    /// Each opcode with its operands. An unknown one reads as `OpNop`.
    pub(super) fn code(&self) -> impl Iterator<Item = (Op, &[u32])> {
        judges::instructions(&self.words)
    }

    pub(crate) fn size(&self) -> Size {
        let mut non_semantic = HashSet::new();
        let (mut instructions, mut words, mut inside) = (0, HEADER_WORDS, false);
        for (op, operands) in self.code() {
            inside = op == Op::Function || (inside && op != Op::FunctionEnd);
            match (op, operands) {
                (Op::ExtInstImport, [id, name @ ..]) if text(name).starts_with(b"NonSemantic.") => {
                    non_semantic.insert(id);
                }
                (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, [_, _, set, ..])
                    if non_semantic.contains(set) => {}
                (Op::Source | Op::SourceContinued | Op::SourceExtension | Op::String, _) => {}
                (Op::Name | Op::MemberName | Op::Line | Op::NoLine | Op::ModuleProcessed, _) => {}
                _ => {
                    words += 1 + operands.len();
                    let work = !matches!(op, Op::Function | Op::FunctionParameter | Op::Label);
                    instructions += u64::from(inside && work);
                }
            }
        }
        Size {
            instructions,
            bytes: 4 * words as u64,
        }
    }
}

pub(super) fn text(words: &[u32]) -> Vec<u8> {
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
        assert_eq!(binary.output_usage(), Some([7, 19]));
    }
}
