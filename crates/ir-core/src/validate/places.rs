//! Where a reader found each thing that the validator can blame.

use super::Culprit;
use crate::{Function, Inst, Table, Type};

pub(crate) struct Places<Place> {
    pub(crate) insts: Table<Inst, Option<Place>>,
    pub(crate) types: Table<Type, Option<Place>>,
    pub(crate) functions: Table<Function, Option<Place>>,
    pub(crate) entry_points: Vec<Place>,
    pub(crate) kept: Vec<Place>,
}

impl<Place> Default for Places<Place> {
    fn default() -> Self {
        let (insts, types, functions) = Default::default();
        Self {
            insts,
            types,
            functions,
            entry_points: Vec::new(),
            kept: Vec::new(),
        }
    }
}

impl<Place: Copy> Places<Place> {
    pub(crate) fn of(&self, culprit: Culprit) -> Option<Place> {
        match culprit {
            Culprit::Inst(inst) => self.insts[inst],
            Culprit::Type(ty) => self.types[ty],
            Culprit::Function(function) => self.functions[function],
            Culprit::EntryPoint(position) => self.entry_points.get(position).copied(),
            Culprit::Kept(position) => self.kept.get(position).copied(),
        }
    }
}
