//! Where each value needs a register.
//!
//! Sets of live values for every block can be as large as the square of the code. So each value
//! gets one range of positions in program order, which one walk finds: from its first write to its
//! last read. That covers every point where it is live, because edges lead forward, except those of
//! loops. A value that comes from outside a loop and is read inside is needed by the next iteration
//! too, so its range reaches to the end of that loop.
//!
//! A range also covers the arms of a branch that lie between its ends and do not read the value. A
//! register that a whole subgroup shares needs just that, since a divergent branch runs both arms.
//! [`Liveness::live_in_blocks`] gives the exact answer for one invocation.

use hashbrown::HashSet;
use ir_core::{Inst, Shader, Table, Type, Value};

use super::{BlockId, Blocks, Exit};
use crate::analysis::lists::Lists;

/// A point in a function, in program order. Each instruction, and each block's exit, reads its
/// sources at one position and writes at the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(pub u32);

impl Position {
    fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// The positions, both ends included, at which a value's register must hold nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveRange {
    /// The first write. For a parameter, that is the copy in the first predecessor of its block.
    pub start: Position,
    /// The last read or write, or the end of a loop that the value must survive.
    pub end: Position,
}

impl LiveRange {
    /// Whether the two values need different registers. A result does not overlap a source that its
    /// instruction reads for the last time.
    pub fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

/// The live ranges of one function's values.
pub struct Liveness {
    ranges: Table<Value, Option<LiveRange>>,
    inst_positions: Table<Inst, Position>,
    exit_positions: Table<BlockId, Position>,
    /// The block of each result and parameter.
    homes: Table<Value, Option<BlockId>>,
    /// The block of each read.
    readers: Lists<Value, BlockId>,
}

impl Liveness {
    /// Finds the ranges of all values in `blocks`.
    pub fn new(shader: &Shader, blocks: &Blocks) -> Self {
        let mut liveness = Self {
            ranges: Table::new(),
            inst_positions: Table::new(),
            exit_positions: Table::new(),
            homes: Table::new(),
            readers: Lists::default(),
        };
        liveness.number(blocks);

        // The loops around the current block, outermost first.
        let mut loops: Vec<LiveRange> = Vec::new();
        for id in blocks.ids() {
            let block = &blocks[id];
            let exit = liveness.exit_position(id);
            let start = block
                .insts
                .first()
                .map_or(exit, |&inst| liveness.position(inst));
            while loops.pop_if(|open| open.end < start).is_some() {}
            if let Some(last) = blocks.back_edge_to(id) {
                let end = liveness.exit_position(last).next();
                loops.push(LiveRange { start, end });
            }

            for &inst in &block.insts {
                let position = liveness.position(inst);
                for src in shader.srcs(inst) {
                    liveness.read(src, id, position, &loops);
                }
                if shader.ty(inst) != Type::VOID {
                    liveness.write(inst.value(), id, position.next());
                }
            }

            match block.exit {
                Exit::Jump { target, .. } => {
                    for copy in blocks.copies(shader, id) {
                        liveness.read(copy.from, id, exit, &loops);
                        liveness.write(copy.to, target, exit.next());
                    }
                }
                Exit::Branch {
                    condition: value, ..
                }
                | Exit::Switch {
                    selector: value, ..
                }
                | Exit::Return(Some(value)) => liveness.read(value, id, exit, &loops),
                Exit::Return(None) | Exit::Unreachable => {}
            }
        }
        liveness
    }

    /// The range of a result or a parameter. Constants and other module-level values have none.
    pub fn range(&self, value: Value) -> Option<LiveRange> {
        self.ranges[value]
    }

    /// Where an instruction of some block reads its sources.
    pub fn position(&self, inst: Inst) -> Position {
        self.inst_positions[inst]
    }

    /// Where the exit of `block` reads its condition, or the sources of its copies.
    pub fn exit_position(&self, block: BlockId) -> Position {
        self.exit_positions[block]
    }

    /// Whether the register of `value` is free once `inst` has read it.
    pub fn ends_at(&self, value: Value, inst: Inst) -> bool {
        self.range(value)
            .is_some_and(|range| range.end == self.position(inst))
    }

    /// The blocks, in order, from whose start some path leads to a read of `value` without passing
    /// its definition. A parameter is defined in its own block.
    ///
    /// It takes time in proportion to the reads of `value` and the edges into those blocks.
    pub fn live_in_blocks(&self, blocks: &Blocks, value: Value) -> Vec<BlockId> {
        let mut found = HashSet::new();
        let mut to_visit: Vec<_> = self.readers.get(value).collect();
        while let Some(block) = to_visit.pop() {
            if Some(block) != self.homes[value] && found.insert(block) {
                to_visit.extend(&blocks[block].predecessors);
            }
        }
        let mut in_order: Vec<_> = found.into_iter().collect();
        in_order.sort_unstable();
        in_order
    }

    fn number(&mut self, blocks: &Blocks) {
        let mut position = Position(0);
        for id in blocks.ids() {
            for &inst in &blocks[id].insts {
                self.inst_positions[inst] = position;
                position = position.next().next();
            }
            self.exit_positions[id] = position;
            position = position.next().next();
        }
    }

    fn write(&mut self, value: Value, home: BlockId, position: Position) {
        self.homes[value] = Some(home);
        let range = self.ranges[value].get_or_insert(LiveRange {
            start: position,
            end: position,
        });
        range.end = range.end.max(position);
    }

    fn read(&mut self, value: Value, block: BlockId, position: Position, loops: &[LiveRange]) {
        let Some(range) = &mut self.ranges[value] else {
            return;
        };
        let loops_around_write = loops.partition_point(|open| open.start < range.start);
        let needed_until = loops
            .get(loops_around_write)
            .map_or(position, |open| open.end);
        range.end = range.end.max(needed_until);
        self.readers.push(value, block);
    }
}
