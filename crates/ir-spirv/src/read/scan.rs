//! The first walk over a module: it finds everything that can be referred to before it is read.

use std::ops::Range;

use spirv::Op;

use super::error::{Fallible, ReadError, fault};
use super::flow::{Block, BlockId};
use super::ids::Def;
use super::stream::{HEADER_WORDS, Instruction, word};
use super::{Reader, effects};
use crate::grammar;

/// Where a module's parts are, by word offset.
#[derive(Default)]
pub(super) struct Outline {
    /// Module-level instructions that refer only to earlier ones.
    pub(super) declarations: Vec<u32>,
    /// Module-level instructions that may refer to anything.
    pub(super) late: Vec<u32>,
    pub(super) functions: Vec<FunctionOutline>,
}

/// Where a function's parts are.
pub(super) struct FunctionOutline {
    /// The offset of its `OpFunction`.
    pub(super) offset: usize,
    /// The offset of each `OpFunctionParameter`.
    pub(super) parameters: Vec<u32>,
    /// Its blocks, as positions in `Reader::blocks`.
    pub(super) blocks: Range<usize>,
}

/// The fault that explains all others, if there is one: a broken chain of instruction lengths, or
/// else an opcode that the grammar lacks.
#[cold]
pub(super) fn framing_error(words: &[u32]) -> Option<ReadError> {
    let mut offset = HEADER_WORDS;
    let mut first_unknown = None;
    let mut last_op = None;
    while offset < words.len() {
        let inst = match Instruction::at(words, offset) {
            Ok(inst) => inst,
            Err(fault) => return Some(ReadError::at(words, offset, fault)),
        };
        if grammar::layout(inst.opcode).is_none() {
            first_unknown.get_or_insert(offset);
        }
        last_op = inst.op();
        offset = inst.end();
    }
    // An unknown opcode is taken for a new instruction only if the module ends as modules do.
    let is_whole = matches!(
        last_op,
        Some(Op::FunctionEnd | Op::GraphEndARM | Op::ExtInst)
    );
    match first_unknown {
        Some(offset) if is_whole => Some(ReadError::unknown_opcode(words, offset)),
        Some(_) => Some(ReadError::whole(
            "the module is truncated: it does not end a function",
        )),
        None => None,
    }
}

impl<'w> Reader<'w> {
    /// Outlines the module, files each annotation under its target, and gives each block its id.
    pub(super) fn scan(&mut self) -> Fallible<Outline> {
        let mut outline = Outline::default();
        outline
            .declarations
            .reserve((self.words.len() / 6).min(1024));
        let mut offset = HEADER_WORDS;
        while offset < self.words.len() {
            let inst = self.visit(offset)?;
            offset = inst.end();
            match inst.op() {
                Some(Op::Function) => {
                    let function = self.scan_function(inst, &mut offset)?;
                    outline.functions.push(function);
                }
                Some(Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId)
                | Some(Op::Source | Op::SourceContinued | Op::SourceExtension)
                | Some(Op::ModuleProcessed | Op::GraphEntryPointARM) => {
                    outline.late.push(inst.offset as u32);
                }
                Some(Op::TypeForwardPointer) => {
                    self.ids.entry_mut(word(inst.operands, 0)?)?.def = Def::ForwardPointer(0);
                }
                Some(Op::Nop | Op::Line | Op::NoLine) => {}
                Some(op) if self.annotate(op, inst)? => {}
                op => {
                    // Tell a forward pointer where its declaration is.
                    if op == Some(Op::TypePointer)
                        && let Def::ForwardPointer(declaration) =
                            &mut self.ids.entry_mut(word(inst.operands, 0)?)?.def
                    {
                        *declaration = inst.offset as u32;
                    }
                    outline.declarations.push(inst.offset as u32);
                }
            }
        }
        Ok(outline)
    }

    /// Scans the function that `head` starts, and moves `next` past its end.
    fn scan_function(&mut self, head: Instruction, next: &mut usize) -> Fallible<FunctionOutline> {
        let first_block = self.blocks.len();
        let mut parameters = Vec::new();
        while *next < self.words.len() {
            let inst = self.visit(*next)?;
            *next = inst.end();
            match inst.op() {
                Some(Op::Label) => self.scan_block(inst, next)?,
                Some(Op::FunctionParameter) if self.blocks.len() == first_block => {
                    parameters.push(inst.offset as u32);
                }
                Some(Op::FunctionEnd) => {
                    let blocks = first_block..self.blocks.len();
                    return Ok(FunctionOutline {
                        offset: head.offset,
                        parameters,
                        blocks,
                    });
                }
                Some(Op::Nop | Op::Line | Op::NoLine | Op::ExtInst) => {}
                _ => fault!("it stands between the blocks of a function"),
            }
        }
        self.offset = head.offset;
        fault!("the module is truncated: this function has no end")
    }

    /// Scans the block that `label` starts, and moves `next` past its terminator.
    fn scan_block(&mut self, label: Instruction, next: &mut usize) -> Fallible {
        let id = word(label.operands, 0)?;
        self.ids
            .define(id, Def::Block(BlockId::at(self.blocks.len())))?;
        let mut block = Block::new(id, label.end());
        while *next < self.words.len() {
            let inst = self.visit(*next)?;
            *next = inst.end();
            match inst.op() {
                Some(Op::Phi) => block.phis_end = inst.end() as u32,
                Some(Op::SelectionMerge | Op::LoopMerge) => block.merge = inst.offset as u32,
                Some(Op::Label | Op::Function | Op::FunctionEnd) => {
                    fault!("the block before it has no terminator")
                }
                Some(op) if ends_block(op) => {
                    block.terminator = inst.offset as u32;
                    self.blocks.push(block);
                    return Ok(());
                }
                _ => {}
            }
        }
        self.offset = label.offset;
        fault!("the module is truncated: this block has no end")
    }
}

#[inline]
fn ends_block(op: Op) -> bool {
    matches!(op, Op::Branch | Op::BranchConditional | Op::Switch)
        || matches!(op, Op::Return | Op::ReturnValue | Op::Unreachable)
        || effects::ends_invocation(op)
}
