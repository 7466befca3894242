//! Basic blocks.

use slotwise::ir_core::{Op, Shader};
use slotwise::ir_passes::analysis::selection::{BlockId, Blocks, Exit, Liveness};

use super::{SlotwiseCode, id, optional_id};
use crate::SLOTWISE_NONE;
use crate::boundary::{Growing, Output, describe, item, required};
use crate::error::SlotwiseStatus;

/// How a block ends.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub enum SlotwiseExit {
    /// Gives `arguments` to the parameters of `successors[0]`, all at once, and goes there.
    Jump = 1,
    /// Goes to `successors[0]` if `condition` is true, and otherwise to `successors[1]`.
    Branch = 2,
    /// Ends the shader.
    Return = 3,
    /// No invocation gets here.
    Unreachable = 4,
}

/// Instructions that run one after another. Every edge leads to a later block, but the one back to
/// the head of each loop. A block with parameters or several predecessors is reached only by jumps.
/// What a block lacks is SLOTWISE_NONE.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseBlock {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// The values that its predecessors hand over: what NIR calls phis.
    pub params: *const u32,
    /// How many.
    pub param_count: usize,
    /// Its instructions, as values.
    pub insts: *const u32,
    /// How many.
    pub inst_count: usize,
    /// The blocks that can run just before it, in program order.
    pub predecessors: *const u32,
    /// How many.
    pub predecessor_count: usize,
    /// For a jump, a value for each parameter of the next block.
    pub arguments: *const u32,
    /// How many.
    pub argument_count: usize,
    /// How it ends.
    pub exit: SlotwiseExit,
    /// For a branch, the value that decides. The branch is uniform if that value is.
    pub condition: u32,
    /// The blocks that can run next.
    pub successors: [u32; 2],
    /// For a branch, the block where its two ways meet, if any invocation gets there.
    pub merge: u32,
    /// For the head of a loop, the block that jumps back to it.
    pub back_edge: u32,
    /// For the head of a loop, the block after the loop, if any invocation gets there.
    pub loop_exit: u32,
    /// Where its exit reads `condition` or `arguments`, on the scale of a value's `live_start`.
    pub exit_position: u32,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwiseBlock {}

pub(super) struct BlockRecord {
    params: Vec<u32>,
    insts: Vec<u32>,
    predecessors: Vec<u32>,
    arguments: Vec<u32>,
    exit: SlotwiseExit,
    condition: u32,
    successors: [u32; 2],
    merge: u32,
    back_edge: u32,
    loop_exit: u32,
    exit_position: u32,
}

impl BlockRecord {
    pub(super) fn new(
        shader: &Shader,
        graph: &Blocks,
        liveness: &Liveness,
        block: BlockId,
    ) -> Self {
        let after_construct = |label| graph.starting_at(shader.end(label));
        let own = &graph[block];
        let loop_head = own
            .label
            .filter(|&label| matches!(shader.label_op(label), Op::Loop(_)));
        let mut successors = own.successors();
        let mut record = Self {
            params: own.params(shader).iter().copied().map(id).collect(),
            insts: own.insts.iter().map(|inst| id(inst.value())).collect(),
            predecessors: own.predecessors.iter().copied().map(id).collect(),
            arguments: graph
                .copies(shader, block)
                .map(|copy| id(copy.from))
                .collect(),
            exit: SlotwiseExit::Unreachable,
            condition: SLOTWISE_NONE,
            successors: [successors.next(), successors.next()].map(optional_id),
            merge: SLOTWISE_NONE,
            back_edge: optional_id(graph.back_edge_to(block)),
            loop_exit: optional_id(loop_head.and_then(after_construct)),
            exit_position: liveness.exit_position(block).0,
        };
        record.exit = match own.exit {
            Exit::Jump { .. } => SlotwiseExit::Jump,
            Exit::Branch {
                condition,
                then_block,
                ..
            } => {
                record.condition = id(condition);
                record.merge = optional_id(graph[then_block].label.and_then(after_construct));
                SlotwiseExit::Branch
            }
            Exit::Return(_) => SlotwiseExit::Return,
            Exit::Unreachable => SlotwiseExit::Unreachable,
            Exit::Switch { .. } => unreachable!("no closed list has a switch"),
        };
        record
    }
}

/// Fills `block` with the one at `index`, which is below `block_count`.
///
/// `code` owns what that points at. Threads may share `code`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_code_block(
    code: Option<&SlotwiseCode>,
    index: u32,
    block: *mut SlotwiseBlock,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(block) }, || {
        let record = item(&required(code, "code")?.tables().blocks, index as usize)?;
        Ok(SlotwiseBlock {
            struct_size: 0,
            params: record.params.as_ptr(),
            param_count: record.params.len(),
            insts: record.insts.as_ptr(),
            inst_count: record.insts.len(),
            predecessors: record.predecessors.as_ptr(),
            predecessor_count: record.predecessors.len(),
            arguments: record.arguments.as_ptr(),
            argument_count: record.arguments.len(),
            exit: record.exit,
            condition: record.condition,
            successors: record.successors,
            merge: record.merge,
            back_edge: record.back_edge,
            loop_exit: record.loop_exit,
            exit_position: record.exit_position,
        })
    })
}
