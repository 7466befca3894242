//! A module as a stream of instructions.

use anyhow::{Context, Result, ensure};
use spirv::{Capability, Op};
use std::path::Path;

const HEADER_WORDS: usize = 5;

/// One instruction. `args` holds every word after the opcode.
#[derive(Clone, Copy)]
pub(crate) struct Inst<'a> {
    pub(crate) op: Op,
    pub(crate) args: &'a [u32],
}

impl<'a> Inst<'a> {
    /// Argument `index`, or 0 (never a valid id) if the instruction is too short.
    pub(crate) fn arg(&self, index: usize) -> u32 {
        self.args.get(index).copied().unwrap_or(0)
    }

    /// The arguments from `index` on.
    pub(crate) fn rest(&self, index: usize) -> &'a [u32] {
        self.args.get(index..).unwrap_or(&[])
    }

    /// The literal string that starts at argument `index`.
    pub(crate) fn string(&self, index: usize) -> String {
        let bytes = self.rest(index).iter().flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>()).into()
    }
}

/// The words of a module whose instruction lengths add up.
pub(crate) struct Module {
    pub(crate) words: Vec<u32>,
}

impl Module {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| path.display().to_string())?;
        Self::parse(&bytes).with_context(|| path.display().to_string())
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let (chunks, tail) = bytes.as_chunks::<4>();
        let words: Vec<u32> = chunks.iter().copied().map(u32::from_le_bytes).collect();
        ensure!(
            tail.is_empty() && words.len() > HEADER_WORDS && words[0] == spirv::MAGIC_NUMBER,
            "not SPIR-V"
        );
        let mut at = HEADER_WORDS;
        while at < words.len() {
            let length = (words[at] >> 16) as usize;
            ensure!(
                length > 0 && at + length <= words.len(),
                "bad instruction at word {at}"
            );
            at += length;
        }
        Ok(Self { words })
    }

    pub(crate) fn declares(&self, capability: Capability) -> bool {
        self.insts()
            .any(|inst| inst.op == Op::Capability && inst.arg(0) == capability as u32)
    }

    /// Every instruction in order; one with an unknown opcode reads as `OpNop`.
    pub(crate) fn insts(&self) -> impl Iterator<Item = Inst<'_>> {
        let mut next = HEADER_WORDS;
        std::iter::from_fn(move || {
            let at = next;
            let first = *self.words.get(at)?;
            next += (first >> 16) as usize;
            let op = Op::from_u32(first & 0xffff).unwrap_or(Op::Nop);
            Some(Inst {
                op,
                args: &self.words[at + 1..next],
            })
        })
    }
}
