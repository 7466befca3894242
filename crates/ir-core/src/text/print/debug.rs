//! Printing: source-level debug information.

use std::fmt::{self, Formatter};

use super::{Printer, join};
use crate::{DebugNode, DebugOperand, DebugPlace, DebugRecord, Handle, Loc, Name};

fn reference(node: DebugNode) -> String {
    format!("!{}", node.index())
}

impl Printer<'_> {
    pub(super) fn debug_nodes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shader = self.shader;
        for node in shader.debug_nodes() {
            let decl = &shader[node];
            let operands = join(decl.operands.iter().map(|&operand| self.operand(operand)));
            write!(f, "debug {} = ", reference(node))?;
            let note = if decl.is_note { "note " } else { "" };
            if decl.set == Name::NONE {
                writeln!(f, "{note}{} ({operands})", decl.kind)?;
            } else {
                let set = shader.name(decl.set);
                writeln!(f, "{note}{} ({operands}), set={set:?}", decl.kind.number())?;
            }
        }
        for function in shader.functions() {
            if let Some(node) = shader[function].debug {
                let symbol = &self.functions[function];
                writeln!(f, "debug {symbol} = {}", reference(node))?;
            }
        }
        Ok(())
    }

    fn operand(&self, operand: DebugOperand) -> String {
        match operand {
            DebugOperand::Node(node) => reference(node),
            DebugOperand::Text(text) => format!("text {:?}", self.shader.name(text)),
            DebugOperand::Number(number) => format!("#{number}"),
            DebugOperand::Global(value) => self.value(value),
            DebugOperand::Void => "void".to_owned(),
            DebugOperand::Src => "src".to_owned(),
            DebugOperand::Gone => "gone".to_owned(),
        }
    }

    pub(super) fn record(&self, record: &DebugRecord) -> String {
        let values = record.values.iter().map(|&described| {
            let value = self.shader.described_value(described);
            value.map_or_else(|| "gone".to_owned(), |value| self.value(value))
        });
        let node = reference(record.node);
        let mut text = format!("debug {} {node} ({})", record.event, join(values));
        if !record.path.is_empty() {
            text += &format!(", path=({})", join(&record.path));
        }
        if let Some(expression) = record.expression {
            text += &format!(", expression={}", reference(expression));
        }
        text + &self.loc(record.loc)
    }

    /// ` at "file":line:column in (scope=!1)`, as far as those are known.
    pub(super) fn loc(&self, loc: Loc) -> String {
        let mut text = String::new();
        if let Some(at) = self.shader.position(loc) {
            let file = self.shader.name(at.file);
            text += &format!(" at {file:?}:{}:{}", at.line, at.column);
        }
        let place = self.shader.debug_place(loc);
        if place != DebugPlace::default() {
            let number = |number: u32| (number != 0).then(|| number.to_string());
            let fields = [
                ("scope", place.scope.map(reference)),
                ("inlined_at", place.inlined_at.map(reference)),
                ("source", place.source.map(reference)),
                ("end_line", number(place.end_line)),
                ("end_column", number(place.end_column)),
            ];
            let given = fields
                .into_iter()
                .filter_map(|(key, value)| Some(format!("{key}={}", value?)));
            text += &format!(" in ({})", join(given));
        }
        text
    }
}
