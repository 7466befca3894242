//! The records of debug information and loop hints.

use super::Writer;
use crate::binary::schema::{self as stored, Action, Declaration, NodeId, Remark};
use crate::{DebugNode, DebugOperand, DebugPlace, DebugRecord, Function, Handle, Inst, Loc};

fn id(node: DebugNode) -> NodeId {
    node.index() as NodeId
}

fn stored_place(place: DebugPlace) -> stored::DebugPlace {
    stored::DebugPlace {
        scope: place.scope.map(id),
        inlined_at: place.inlined_at.map(id),
        source: place.source.map(id),
        end_line: place.end_line,
        end_column: place.end_column,
    }
}

fn step_of(remark: Remark) -> stored::Step {
    stored::Step {
        action: Action::Remark(remark),
        flags: None,
        position: None,
    }
}

impl Writer<'_> {
    pub(super) fn debug_node(&mut self, node: DebugNode) {
        let decl = &self.shader[node];
        let operands = decl.operands.iter().map(|&operand| match operand {
            DebugOperand::Node(node) => stored::DebugOperand::Node(id(node)),
            DebugOperand::Text(text) => stored::DebugOperand::Text(self.name(text)),
            DebugOperand::Number(number) => stored::DebugOperand::Number(number),
            DebugOperand::Global(value) => stored::DebugOperand::Global(self.values[value]),
            DebugOperand::Void => stored::DebugOperand::Void,
            DebugOperand::Src => stored::DebugOperand::Src,
            DebugOperand::Gone => stored::DebugOperand::Gone,
        });
        let record = stored::DebugNode {
            operands: operands.collect(),
            set: self.name(decl.set),
            kind: decl.kind.number(),
            is_note: decl.is_note,
        };
        self.declarations.push(Declaration::DebugNode(record));
    }

    pub(super) fn function_remark(&self, function: Function) -> Option<stored::Step> {
        let node = self.shader[function].debug?;
        Some(step_of(Remark::Function(id(node))))
    }

    /// Adds the steps that come before that of `inst`.
    pub(super) fn remarks_before(&mut self, inst: Inst, steps: &mut Vec<stored::Step>) {
        for record in self.shader.debug_records(inst) {
            steps.push(step_of(Remark::Record(self.record(record))));
        }
    }

    /// Adds the steps that come after that of `inst`.
    pub(super) fn remarks_after(&self, inst: Inst, steps: &mut Vec<stored::Step>) {
        let shader = self.shader;
        let place = shader.debug_place(shader.loc(inst));
        if place != DebugPlace::default() {
            steps.push(step_of(Remark::Place(stored_place(place))));
        }
        let label = shader.op(inst).label();
        if let Some(hints) = label.and_then(|label| shader.loop_hints(label)) {
            steps.push(step_of(Remark::LoopHints {
                mask: hints.mask,
                operands: hints.operands.clone(),
            }));
        }
    }

    fn record(&mut self, record: &DebugRecord) -> stored::DebugRecord {
        let values = record.values.iter().map(|&described| {
            let value = self.shader.described_value(described)?;
            Some(self.values[value])
        });
        stored::DebugRecord {
            values: values.collect(),
            event: self.text(record.event),
            node: id(record.node),
            path: record.path.clone(),
            expression: record.expression.map(id),
            position: self.position(record.loc),
            place: stored_place(self.shader.debug_place(record.loc)),
        }
    }

    pub(super) fn position(&mut self, loc: Loc) -> Option<stored::SourcePos> {
        let position = self.shader.position(loc)?;
        Some(stored::SourcePos {
            file: self.name(position.file),
            line: position.line,
            column: position.column,
        })
    }
}
