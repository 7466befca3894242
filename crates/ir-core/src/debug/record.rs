//! What the source's variables hold at each point of the code.

use smallvec::SmallVec;

use crate::{DebugNode, Inst, Loc, Op, Shader, Type, Value};

crate::symbols! {
    /// What a [`DebugRecord`] says.
    pub enum DebugEvent {
        /// The variable lives in the memory that the value points at.
        Declare = "declare",
        /// The variable, or a part of it, has the value until the next record that runs says otherwise.
        Assign = "assign",
        /// An instruction of another non-semantic set stands here. Its node has the operands.
        Note = "note",
    }
}

/// A value that a record describes. It does not keep the value alive.
///
/// [`Shader::described_value`] follows it through replacements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Described(Option<(Value, Type)>);

impl Described {
    /// A value that was optimised out.
    pub const GONE: Self = Self(None);
}

/// Something that is true from one point of the code on. It stands just before an instruction.
///
/// | when | its records |
/// |---|---|
/// | an instruction is removed, replaced or moved alone | stay in place, before the next one |
/// | a terminator or a longer range is moved, or code is copied | go with it |
/// | a range is removed | leave their variables optimised out, since the code may have run |
/// | a branch or a case that never runs is removed | are removed |
///
/// A pass that makes conditional code unconditional calls [`Shader::blur_debug_records`], and one
/// that changes what a value means calls [`Shader::stop_describing`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DebugRecord {
    /// What it says.
    pub event: DebugEvent,
    /// The variable, or the note.
    pub node: DebugNode,
    /// One value, or for a note any number.
    pub values: SmallVec<[Described; 1]>,
    /// The members and elements that lead to the part of the variable that is meant.
    pub path: Vec<u32>,
    /// How to get from the value to the variable, if the source gave an expression.
    pub expression: Option<DebugNode>,
    /// Where in the source it stands.
    pub loc: Loc,
}

impl DebugRecord {
    /// A record about a whole variable, with no expression.
    pub fn new(event: DebugEvent, node: DebugNode, values: &[Described], loc: Loc) -> Self {
        Self {
            event,
            node,
            values: values.into(),
            path: Vec::new(),
            expression: None,
            loc,
        }
    }
}

impl Shader {
    /// `value`, for a record to hold.
    pub fn describe(&self, value: Value) -> Described {
        Described(Some((value, self.ty(value))))
    }

    /// What now stands for a described value, unless it was optimised out. It need not be in scope
    /// at the record before [`Shader::settle_debug_records`].
    pub fn described_value(&self, described: Described) -> Option<Value> {
        self.last_described_value(described)
            .filter(|&value| !self.is_gone(value))
    }

    /// [`Shader::described_value`], even if that has been removed since the last sweep.
    pub fn last_described_value(&self, described: Described) -> Option<Value> {
        let (mut value, ty) = described.0?;
        let altered = &self.debug.as_ref()?.altered;
        while !altered.contains(&value) {
            let Op::Alias(target) = self.op(value) else {
                // A pass that changes a value's type has changed what it holds.
                return (self.ty(value) == ty).then_some(value);
            };
            value = target;
        }
        None
    }

    /// Says that `value` is about to hold, or be replaced by, something that differs in a way that
    /// the code cannot see, such as in unused components. Its variables are then optimised out.
    #[inline]
    pub fn stop_describing(&mut self, value: Value) {
        if let Some(debug) = &mut self.debug {
            debug.altered.insert(value);
        }
    }

    /// The records just before `inst`, in order.
    #[inline]
    pub fn debug_records(&self, inst: Inst) -> impl DoubleEndedIterator<Item = &DebugRecord> {
        let debug = self.debug.as_ref();
        let records = debug.and_then(|debug| debug.records.get(&inst));
        records.into_iter().flatten()
    }

    /// Adds a record just before `inst`, after those that are there.
    pub fn add_debug_record(&mut self, inst: Inst, record: DebugRecord) {
        debug_assert!(!self.is_removed(inst) && !self.is_global(inst.value()));
        let records = self.debug_mut().records.entry(inst).or_default();
        records.push_back(record);
    }

    /// Removes the records just before `inst`, and returns them in order.
    pub fn take_debug_records(&mut self, inst: Inst) -> Vec<DebugRecord> {
        let debug = self.debug.as_mut();
        let records = debug.and_then(|debug| debug.records.remove(&inst));
        records.map(Vec::from).unwrap_or_default()
    }
}
