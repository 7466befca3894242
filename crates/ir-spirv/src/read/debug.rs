//! Source lines, source-level debug information, and other non-semantic instructions.
//!
//! A declaration becomes a node, a scope or a line becomes the location of what follows it, and
//! `DebugDeclare` and `DebugValue` become records. None of it changes what the shader computes, so
//! an operand that makes no sense is read as optimised out, and is no reason to refuse a module.

use std::borrow::Cow;

use hashbrown::HashMap;
use ir_core::{
    DebugEvent, DebugKind, DebugNode, DebugNodeDecl, DebugOperand, DebugPlace, DebugRecord,
    Described, Name, Op as IrOp, SourcePos, Type,
};
use spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op};

use super::Reader;
use super::error::Fallible;
use super::ids::{Def, ExtendedSet};
use super::stream::{Instruction, first, text};
use crate::tables::DEBUG_SET;

/// What reading debug information remembers.
#[derive(Default)]
pub(super) struct DebugState {
    /// The operands that name an id which was not defined yet.
    forward: Vec<ForwardOperand>,
    /// The bytes of each `OpString` that is not UTF-8, by its id. Compilers cut long source text
    /// wherever an instruction is full, even inside a character.
    broken_strings: HashMap<u32, Vec<u8>>,
    /// Each source that has text, with all of its pieces.
    texts: Vec<(DebugNode, Vec<u8>)>,
}

struct ForwardOperand {
    node: DebugNode,
    position: usize,
    id: u32,
}

impl Reader<'_> {
    /// Reads an `OpString`.
    pub(super) fn debug_string(&mut self, inst: Instruction) -> Fallible {
        let ([id], rest) = first(inst.operands)?;
        let (text, _) = text(rest, &mut self.text_buffer)?;
        let name = self.shader.intern_name(&text);
        if let Cow::Owned(_) = text {
            let bytes = self.text_buffer.clone();
            self.debug.broken_strings.insert(id, bytes);
        }
        self.ids.define(id, Def::String(name))
    }

    /// Reads an `OpLine` or an `OpNoLine`.
    pub(super) fn line(&mut self, inst: Instruction) -> Fallible {
        let mut position = None;
        if inst.op() == Some(Op::Line) {
            let ([file, line, column], _) = first(inst.operands)?;
            let Def::String(file) = self.ids.def(file) else {
                return Err(self.ids.misuse(file, "a file name"));
            };
            position = Some(SourcePos { file, line, column });
        }
        self.loc = self.shader.intern_debug_loc(position, self.current_scope());
        Ok(())
    }

    /// The place of the last `DebugScope`, without any line.
    fn current_scope(&self) -> DebugPlace {
        let current = self.shader.debug_place(self.loc);
        let mut place = DebugPlace::default();
        place.scope = current.scope;
        place.inlined_at = current.inlined_at;
        place
    }

    /// Reads the extended instruction `inst` if it is non-semantic, and returns whether it was.
    pub(super) fn debug_info(&mut self, inst: Instruction) -> Fallible<bool> {
        let ([_, id, set, number], operands) = first(inst.operands)?;
        let node = match self.ids.def(set) {
            Def::Set(ExtendedSet::ShaderDebugInfo, set) => self.debug_op(set, number, operands),
            Def::Set(ExtendedSet::NonSemantic, set) if self.cursor.is_some() => {
                self.note(set, number, operands);
                None
            }
            Def::Set(ExtendedSet::NonSemantic, set) => Some(self.node(set, number, operands)),
            Def::Set(ExtendedSet::Dropped, _) => None,
            _ => return Ok(false),
        };
        self.ids.define(id, node.map_or(Def::Other, Def::Node))?;
        Ok(true)
    }

    /// Reads an instruction of the debug set, and returns the node that it declares, if any.
    fn debug_op(&mut self, set: Name, number: u32, operands: &[u32]) -> Option<DebugNode> {
        use DebugOp::*;
        match DebugOp::from_u32(number) {
            Some(DebugScope | DebugNoScope | DebugLine | DebugNoLine) if self.cursor.is_none() => {}
            Some(DebugScope | DebugNoScope) => self.set_scope(operands),
            Some(DebugLine | DebugNoLine) => self.set_line(operands),
            Some(DebugDeclare) => self.record(DebugEvent::Declare, operands),
            Some(DebugValue) => self.record(DebugEvent::Assign, operands),
            Some(DebugFunctionDefinition) => {
                if let &[node, function] = operands
                    && let Def::Function(function) = self.ids.def(function)
                {
                    self.shader[function].debug = self.node_named(node);
                }
            }
            Some(DebugSourceContinued) => {
                let piece = operands.first().and_then(|&id| self.string_bytes(id));
                if let Some(((_, text), piece)) = self.debug.texts.last_mut().zip(piece) {
                    text.extend(piece);
                }
            }
            op => {
                let is_usual = self.shader.name(set) == DEBUG_SET;
                let node = self.node(if is_usual { Name::NONE } else { set }, number, operands);
                if let (Some(DebugSource), &[_file, text]) = (op, operands) {
                    let text = self.string_bytes(text).map(|text| (node, text));
                    self.debug.texts.extend(text);
                }
                return Some(node);
            }
        }
        None
    }

    fn string_bytes(&self, id: u32) -> Option<Vec<u8>> {
        let Def::String(name) = self.ids.def(id) else {
            return None;
        };
        let broken = self.debug.broken_strings.get(&id).cloned();
        broken.or_else(|| Some(self.shader.name(name).into()))
    }

    fn node_named(&self, id: u32) -> Option<DebugNode> {
        match self.ids.def(id) {
            Def::Node(node) => Some(node),
            _ => None,
        }
    }

    fn node(&mut self, set: Name, number: u32, ids: &[u32]) -> DebugNode {
        let operands = ids.iter().map(|&id| self.debug_operand(id)).collect();
        let mut decl = DebugNodeDecl::new(DebugKind::from_number(number), operands);
        decl.set = set;
        let node = self.shader.add_debug_node(decl);
        for (position, &id) in ids.iter().enumerate() {
            if self.ids.def(id) == Def::Undefined {
                self.debug
                    .forward
                    .push(ForwardOperand { node, position, id });
            }
        }
        node
    }

    fn debug_operand(&mut self, id: u32) -> DebugOperand {
        match self.ids.def(id) {
            Def::Node(node) => DebugOperand::Node(node),
            Def::String(text) => DebugOperand::Text(text),
            Def::Type(Type::VOID) => DebugOperand::Void,
            Def::Type(ty) => DebugOperand::Global(self.shader.type_ref(ty)),
            Def::Function(function) => DebugOperand::Global(self.shader.function_ref(function)),
            Def::Value(value) if self.shader.is_global(value) => match self.shader.op(value) {
                IrOp::Const(_) if self.shader.ty(value) == Type::U32 => {
                    DebugOperand::Number(self.shader.const_u32(value).expect("it is a constant"))
                }
                // The cast only gives a variable's pointer its stride.
                IrOp::Cast => DebugOperand::Global(self.shader.src(value, 0)),
                _ => DebugOperand::Global(value),
            },
            _ => DebugOperand::Gone,
        }
    }

    /// Without operands, it ends the scope.
    fn set_scope(&mut self, operands: &[u32]) {
        let mut place = self.shader.debug_place(self.loc);
        let mut nodes = operands.iter().map(|&id| self.node_named(id));
        place.scope = nodes.next().flatten();
        place.inlined_at = nodes.next().flatten();
        let position = self.shader.position(self.loc);
        self.loc = self.shader.intern_debug_loc(position, place);
    }

    /// Without operands, it ends the line.
    fn set_line(&mut self, operands: &[u32]) {
        let mut place = self.current_scope();
        let mut position = None;
        if let &[source, line, end_line, column, end_column] = operands
            && let Some(source) = self.node_named(source)
            && let Some(&DebugOperand::Text(file)) = self.shader[source].operands.first()
        {
            let numbers = [line, end_line, column, end_column];
            let [line, end_line, column, end_column] =
                numbers.map(|id| self.constant(id).unwrap_or(0));
            position = Some(SourcePos { file, line, column });
            place.source = Some(source);
            place.end_line = end_line;
            place.end_column = end_column;
        }
        self.loc = self.shader.intern_debug_loc(position, place);
    }

    /// The value of `id`, as it is. Bringing it into scope would change the code.
    fn described(&self, id: u32) -> Described {
        match self.ids.def(id) {
            Def::Value(value) if self.shader.op(value) != IrOp::Undef => {
                self.shader.describe(value)
            }
            _ => Described::GONE,
        }
    }

    fn record(&mut self, event: DebugEvent, operands: &[u32]) {
        let &[variable, value, expression, ref indexes @ ..] = operands else {
            return;
        };
        let Some(variable) = self.node_named(variable) else {
            return;
        };
        let mut record = DebugRecord::new(event, variable, &[self.described(value)], self.loc);
        record.expression = self.node_named(expression);
        match indexes.iter().map(|&id| self.constant(id)).collect() {
            Some(path) => record.path = path,
            // Some part has changed, and a record cannot say which.
            None => record.values[0] = Described::GONE,
        }
        self.add_record(record);
    }

    /// Reads an instruction of another non-semantic set, inside a function.
    fn note(&mut self, set: Name, number: u32, ids: &[u32]) {
        let node = self.node(set, number, ids);
        self.shader[node].is_note = true;
        let mut values = Vec::new();
        for (position, &id) in ids.iter().enumerate() {
            if matches!(self.ids.def(id), Def::Value(value) if !self.shader.is_global(value)) {
                self.shader[node].operands[position] = DebugOperand::Src;
                values.push(self.described(id));
            }
        }
        self.add_record(DebugRecord::new(DebugEvent::Note, node, &values, self.loc));
    }

    /// The record waits at the cursor, for the next instruction to take it.
    fn add_record(&mut self, record: DebugRecord) {
        if let Some(cursor) = self.cursor {
            self.shader.add_debug_record(cursor, record);
        }
    }

    /// Fills in what could be known only once the whole module was read.
    pub(super) fn finish_debug_info(&mut self) {
        for ForwardOperand { node, position, id } in std::mem::take(&mut self.debug.forward) {
            self.shader[node].operands[position] = self.debug_operand(id);
        }
        for (source, bytes) in std::mem::take(&mut self.debug.texts) {
            let text = self.shader.intern_name(&String::from_utf8_lossy(&bytes));
            self.shader[source].operands[1] = DebugOperand::Text(text);
        }
    }
}
