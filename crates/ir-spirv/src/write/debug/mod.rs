//! Source-level debug information, and other non-semantic instructions.
//!
//! It must not change the code, not even which blocks are kept or which constants are shared. So
//! the walk over the code only leaves [`Remark`]s, which say what belongs where. Once the rest of
//! the module is written, [`nodes`] declares the debug information, and [`splice`] turns the
//! remarks into instructions between those of the functions.

mod nodes;
mod splice;

use ir_core::intrinsics::{Load, LoadParam};
use ir_core::{DebugEvent, DebugNode, DebugRecord, Function, Inst, Loc, Mode, Op, Table, Value};
use smallvec::SmallVec;

use super::Writer;
use super::words::Id;

/// Something of the debug information that stands between two instructions of a function.
#[derive(Clone, Debug)]
pub(super) enum Remark {
    /// A block starts, which ends any scope and line.
    Block,
    /// The function is this one of the source.
    Function(Function),
    /// The code from here on has this location.
    Loc(Loc),
    /// A record, with what stands for each of its values.
    Record(Box<DebugRecord>, SmallVec<[Subject; 1]>),
}

/// What stands for a described value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    Id(Id),
    /// A module-level value, which may not be declared yet.
    Global(Value),
    /// The image or sampler that this variable holds. Its loads are written only where they are used.
    Behind(Value),
    Gone,
}

impl Remark {
    /// What is still true of this remark on a path that may not have passed it.
    pub(super) fn blurred(&self) -> Option<Self> {
        let Self::Record(record, _) = self else {
            return None;
        };
        let gone = || Self::Record(record.clone(), [Subject::Gone].into());
        (record.event == DebugEvent::Assign).then(gone)
    }
}

/// The state of the debug information during one write.
#[derive(Default)]
pub(super) struct DebugIds {
    /// The remarks of all functions, each with the position in their section that it stands before.
    pub(super) remarks: Vec<(usize, Remark)>,
    /// The id of each node that is written.
    nodes: Table<DebugNode, Id>,
    /// The id of the debug set.
    set: Option<Id>,
    info_none: Option<Id>,
    empty_expression: Option<Id>,
    deref_expression: Option<Id>,
}

impl Writer<'_> {
    /// Leaves the remarks that stand before `inst`, and sets the location for its `OpLine`.
    pub(super) fn leave_remarks(&mut self, inst: Inst, op: Op) {
        let shader = self.shader;
        let loc = shader.loc(inst);
        if shader.debug_place(loc).source.is_some() {
            self.loc = Loc::NONE;
        }
        let is_in_block = self.is_written_in_place(inst);
        for record in shader.debug_records(inst) {
            let subjects = record.values.iter().map(|&described| {
                let value = shader.described_value(described);
                value.map_or(Subject::Gone, |value| self.subject(record.event, value))
            });
            let remark = Remark::Record(Box::new(record.clone()), subjects.collect());
            match op {
                _ if is_in_block => self.graph.add_remark(remark),
                Op::Jump(target) => self.remark_on_the_way(target, &remark),
                _ => {}
            }
        }
        if is_in_block && loc != Loc::NONE {
            self.graph.add_remark(Remark::Loc(loc));
        }
    }

    fn subject(&self, event: DebugEvent, value: Value) -> Subject {
        let shader = self.shader;
        let value = self.flow.resolve(value);
        // `DebugDeclare` takes only a variable or a parameter.
        let is_declarable = matches!(shader.op(value), Op::Local(_) | Op::Variable(_))
            || shader.is::<LoadParam>(value);
        if event == DebugEvent::Declare && !is_declarable {
            Subject::Gone
        } else if event == DebugEvent::Assign
            && let Some(Load { pointer, .. }) = shader.intrinsic(value)
            && shader.mode(pointer) == Some(Mode::Uniform)
            && shader.as_variable(pointer).is_some()
        {
            Subject::Behind(pointer)
        } else if shader.is_global(value) {
            Subject::Global(value)
        } else {
            self.written_id(value).map_or(Subject::Gone, Subject::Id)
        }
    }

    /// Writes all debug information. The rest of the module must be written, but for its header.
    pub(super) fn debug_info(&mut self) {
        if self.shader.has_debug_info() {
            self.debug_nodes();
            self.splice_remarks();
        }
    }
}
