//! Where a reader found each thing that the validator can blame.

use super::Culprit;
use crate::{Function, Inst, Table, Type};

/// A `Position` is a line of text, or a record of the binary form.
pub(crate) struct Origins<Position> {
    pub(crate) insts: Table<Inst, Option<Position>>,
    pub(crate) types: Table<Type, Option<Position>>,
    pub(crate) functions: Table<Function, Option<Position>>,
    pub(crate) entry_points: Vec<Position>,
    pub(crate) kept: Vec<Position>,
}

impl<Position> Default for Origins<Position> {
    fn default() -> Self {
        Self {
            insts: Table::new(),
            types: Table::new(),
            functions: Table::new(),
            entry_points: Vec::new(),
            kept: Vec::new(),
        }
    }
}

impl<Position: Copy> Origins<Position> {
    pub(crate) fn of(&self, culprit: Culprit) -> Option<Position> {
        match culprit {
            Culprit::Inst(inst) => self.insts[inst],
            Culprit::Type(ty) => self.types[ty],
            Culprit::Function(function) => self.functions[function],
            Culprit::EntryPoint(position) => self.entry_points.get(position).copied(),
            // A reader refuses a broken one itself.
            Culprit::DebugNode(_) => None,
            Culprit::Kept(position) => self.kept.get(position).copied(),
        }
    }
}
