//! From the records of debug information and loop hints.

use super::{Reader, Result, damaged, pick};
use crate::binary::schema::{self as stored, NodeId, Remark};
use crate::{
    DebugKind, DebugNode, DebugNodeDecl, DebugOperand, DebugPlace, DebugRecord, Described,
    Function, Inst, LoopHints, Op, SourcePos,
};

impl Reader<'_> {
    pub(super) fn debug_node(&mut self, record: &stored::DebugNode) -> Result<()> {
        let mut decl = DebugNodeDecl::new(DebugKind::from_number(record.kind), Vec::new());
        decl.is_note = record.is_note;
        decl.set = self.name(record.set)?;
        for operand in &record.operands {
            decl.operands.push(match *operand {
                // It may come later, so the validator checks that it exists.
                stored::DebugOperand::Node(id) => DebugOperand::Node(DebugNode::at(id as usize)),
                stored::DebugOperand::Text(text) => DebugOperand::Text(self.name(text)?),
                stored::DebugOperand::Number(number) => DebugOperand::Number(number),
                stored::DebugOperand::Global(id) => DebugOperand::Global(pick(&self.values, id)?),
                stored::DebugOperand::Void => DebugOperand::Void,
                stored::DebugOperand::Src => DebugOperand::Src,
                stored::DebugOperand::Gone => DebugOperand::Gone,
            });
        }
        self.nodes.push(self.shader.add_debug_node(decl));
        Ok(())
    }

    /// Reads a step that is no instruction. `cursor` is the next marker of `function`.
    pub(super) fn remark(
        &mut self,
        remark: &Remark,
        function: Function,
        cursor: Inst,
    ) -> Result<()> {
        let previous = self.shader.before(cursor);
        match remark {
            Remark::Function(id) => self.shader[function].debug = Some(pick(&self.nodes, *id)?),
            Remark::Record(record) => {
                // It waits at the marker, for the next instruction to take it.
                let record = self.record(record)?;
                self.shader.add_debug_record(cursor, record);
            }
            Remark::Place(place) => {
                let position = self.shader.position(self.shader.loc(previous));
                let loc = self.shader.intern_debug_loc(position, self.place(place)?);
                self.shader.set_loc(previous, loc);
            }
            Remark::LoopHints { mask, operands } => {
                let Op::Loop(head) = self.shader.op(previous) else {
                    return Err(damaged("it has the hints of a loop where there is none"));
                };
                let hints = LoopHints {
                    mask: *mask,
                    operands: operands.clone(),
                };
                self.shader.set_loop_hints(head, Some(hints));
            }
        }
        Ok(())
    }

    fn record(&mut self, stored: &stored::DebugRecord) -> Result<DebugRecord> {
        let mut values = Vec::new();
        for &id in &stored.values {
            values.push(match id {
                Some(id) => self.shader.describe(pick(&self.values, id)?),
                None => Described::GONE,
            });
        }
        let position = self.position(stored.position.as_ref())?;
        let place = self.place(&stored.place)?;
        let loc = self.shader.intern_debug_loc(position, place);
        let node = pick(&self.nodes, stored.node)?;
        let mut record = DebugRecord::new(self.word(stored.event)?, node, &values, loc);
        record.path = stored.path.clone();
        record.expression = self.optional_node(stored.expression)?;
        Ok(record)
    }

    fn optional_node(&self, id: Option<NodeId>) -> Result<Option<DebugNode>> {
        id.map(|id| pick(&self.nodes, id)).transpose()
    }

    fn place(&self, stored: &stored::DebugPlace) -> Result<DebugPlace> {
        Ok(DebugPlace {
            scope: self.optional_node(stored.scope)?,
            inlined_at: self.optional_node(stored.inlined_at)?,
            source: self.optional_node(stored.source)?,
            end_line: stored.end_line,
            end_column: stored.end_column,
        })
    }

    pub(super) fn position(
        &mut self,
        stored: Option<&stored::SourcePos>,
    ) -> Result<Option<SourcePos>> {
        let Some(&stored::SourcePos { file, line, column }) = stored else {
            return Ok(None);
        };
        let file = self.name(file)?;
        Ok(Some(SourcePos { file, line, column }))
    }
}
