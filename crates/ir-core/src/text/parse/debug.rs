//! Parsing: source-level debug information.

use super::line::{Line, ROUND};
use super::{Item, Parser, Result};
use crate::{
    DebugNode, DebugNodeDecl, DebugOperand, DebugPlace, DebugRecord, Described, Handle, Inst, Loc,
    SourcePos,
};

impl<'t> Parser<'t> {
    /// Declares the node of a `debug !N` line, so that an earlier one can name it.
    pub(super) fn declare_debug_node(&mut self, line: &mut Line<'t>) -> Result<()> {
        if !line.eat('!') {
            return Ok(());
        }
        let number: usize = line.parse("the number of a node")?;
        line.expect('=')?;
        let is_note = line.eat_word("note");
        let mut decl = DebugNodeDecl::new(line.parse("a kind of node")?, Vec::new());
        decl.is_note = is_note;
        let expected = self.shader.add_debug_node(decl).index();
        if number != expected {
            return Err(line.error(format!(
                "nodes are numbered in order, so this is `!{expected}`"
            )));
        }
        Ok(())
    }

    /// The round after the module-level values: the operands of nodes, and the node of each function.
    pub(super) fn read_debug_nodes(&mut self, item: &Item<'_, 't>) -> Result<()> {
        let mut head = item.head;
        let line = &mut head;
        if !line.eat_word("debug") {
            return Ok(());
        }
        if line.at('@') {
            let function = self.function(line)?;
            line.expect('=')?;
            self.shader[function].debug = Some(self.node(line)?);
            return line.finish();
        }
        let node = self.node(line)?;
        line.expect('=')?;
        line.eat_word("note");
        line.word("a kind of node")?;
        self.shader[node].operands = line.items(ROUND, |line| self.debug_operand(line))?;
        if line.eat(',') {
            if line.key() != Some("set") {
                return Err(line.error("expected `set=`"));
            }
            self.shader[node].set = self.quoted(line)?;
        }
        line.finish()
    }

    fn node(&self, line: &mut Line<'t>) -> Result<DebugNode> {
        line.expect('!')?;
        let number: usize = line.parse("the number of a node")?;
        if number >= self.shader.debug_nodes().len() {
            return Err(line.error(format!("there is no node `!{number}`")));
        }
        Ok(DebugNode::at(number))
    }

    fn debug_operand(&mut self, line: &mut Line<'t>) -> Result<DebugOperand> {
        Ok(if line.at('!') {
            DebugOperand::Node(self.node(line)?)
        } else if line.eat('#') {
            DebugOperand::Number(line.parse("a number")?)
        } else if line.eat_word("text") {
            DebugOperand::Text(self.quoted(line)?)
        } else if line.eat_word("void") {
            DebugOperand::Void
        } else if line.eat_word("src") {
            DebugOperand::Src
        } else if line.eat_word("gone") {
            DebugOperand::Gone
        } else {
            DebugOperand::Global(self.value(line)?)
        })
    }

    /// What follows `debug` in a function. The record goes just before `before`.
    pub(super) fn record(&mut self, before: Inst, line: &mut Line<'t>) -> Result<()> {
        let event = line.parse("`declare`, `assign` or `note`")?;
        let node = self.node(line)?;
        let values = line.items(ROUND, |line| {
            if line.eat_word("gone") {
                return Ok(Described::GONE);
            }
            self.value(line).map(|value| self.shader.describe(value))
        })?;
        let mut record = DebugRecord::new(event, node, &values, Loc::NONE);
        while line.eat(',') {
            match line.key() {
                Some("path") => record.path = line.items(ROUND, |line| line.parse("an index"))?,
                Some("expression") => record.expression = Some(self.node(line)?),
                _ => return Err(line.error("expected `path=` or `expression=`")),
            }
        }
        record.loc = self.loc(line)?;
        self.shader.add_debug_record(before, record);
        Ok(())
    }

    /// `at "file":line:column in (scope=!1)`, or either half, or nothing.
    pub(super) fn loc(&mut self, line: &mut Line<'t>) -> Result<Loc> {
        let mut position = None;
        if line.eat_word("at") {
            let file = self.quoted(line)?;
            let mut number = || {
                line.expect(':')?;
                line.parse("a number")
            };
            position = Some(SourcePos {
                file,
                line: number()?,
                column: number()?,
            });
        }
        let mut place = DebugPlace::default();
        if line.eat_word("in") {
            line.list(ROUND, |line| {
                match line.key() {
                    Some("scope") => place.scope = Some(self.node(line)?),
                    Some("inlined_at") => place.inlined_at = Some(self.node(line)?),
                    Some("source") => place.source = Some(self.node(line)?),
                    Some("end_line") => place.end_line = line.parse("a number")?,
                    Some("end_column") => place.end_column = line.parse("a number")?,
                    _ => return Err(line.error("expected a part of a place, such as `scope=`")),
                }
                Ok(())
            })?;
        }
        Ok(self.shader.intern_debug_loc(position, place))
    }
}
