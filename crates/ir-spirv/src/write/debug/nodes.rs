//! The module-level instructions of debug information.

use ir_core::{DebugKind, DebugNode, DebugNodeDecl, DebugOperand, Op, Table, Type, Value};
use spirv::Op as Spv;

use crate::tables::DEBUG_SET;
use crate::write::Writer;
use crate::write::words::{Id, Operands};

/// The most bytes of an `OpString`: it has 65,535 words, less its opcode, its id and a terminator.
const MAX_STRING_BYTES: usize = 4 * (u16::MAX as usize - 2) - 1;
/// The extension that lets a non-semantic instruction name a later one.
const FORWARD_EXTENSION: &str = "SPV_KHR_relaxed_extended_instruction";

/// Where a node is written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Placement {
    #[default]
    Globals,
    /// After the functions, since it names one.
    Last,
    /// Nowhere: it is a note, or what it describes is gone.
    Nowhere,
}

impl Writer<'_> {
    pub(super) fn debug_nodes(&mut self) {
        let shader = self.shader;
        let mut placements = Table::<DebugNode, Placement>::new();
        for node in shader.debug_nodes() {
            placements[node] = self.placement(&shader[node], &placements);
            if placements[node] != Placement::Nowhere {
                self.debug.nodes[node] = self.ids.next();
            }
        }
        for node in shader.debug_nodes() {
            match placements[node] {
                Placement::Nowhere => {}
                placement => self.debug_node(node, placement),
            }
        }
    }

    fn placement(&self, decl: &DebugNodeDecl, earlier: &Table<DebugNode, Placement>) -> Placement {
        let shader = self.shader;
        if shader.is_in_debug_set(decl) {
            // One `DebugInfoNone` serves for all, and is written when something needs it.
            let is_none = decl.kind == DebugKind::INFO_NONE;
            return if is_none {
                Placement::Nowhere
            } else {
                Placement::Globals
            };
        }
        if decl.is_note {
            return Placement::Nowhere;
        }
        let mut placement = Placement::Globals;
        for &operand in &decl.operands {
            let needed = match operand {
                DebugOperand::Node(other) => earlier[other],
                DebugOperand::Global(value) => match shader.debug_global(value) {
                    Some(value) if matches!(shader.op(value), Op::FunctionRef(_)) => {
                        Placement::Last
                    }
                    Some(value) if self.can_name(value) => Placement::Globals,
                    _ => Placement::Nowhere,
                },
                DebugOperand::Gone | DebugOperand::Src => Placement::Nowhere,
                _ => Placement::Globals,
            };
            match needed {
                Placement::Nowhere => return needed,
                Placement::Last => placement = needed,
                Placement::Globals => {}
            }
        }
        placement
    }

    fn debug_node(&mut self, node: DebugNode, placement: Placement) {
        let shader = self.shader;
        let decl = &shader[node];
        let id = self.debug.nodes[node];
        if let [file, DebugOperand::Text(text)] = decl.operands[..]
            && shader.is_in_debug_set(decl)
            && decl.kind == DebugKind::SOURCE
        {
            return self.debug_source(id, file, shader.name(text));
        }
        let mut operands = Operands::new();
        for &operand in &decl.operands {
            let id = self.debug_operand(operand);
            operands.push(id.unwrap_or_else(|| self.info_none()));
        }
        let looks_ahead = decl.operands.iter().any(
            |&operand| matches!(operand, DebugOperand::Node(other) if other >= node && self.debug.nodes[other] != 0),
        );
        let may_look_ahead = || {
            shader
                .origin
                .extensions
                .iter()
                .any(|name| name == FORWARD_EXTENSION)
        };
        let op = match looks_ahead && may_look_ahead() {
            true => Spv::ExtInstWithForwardRefsKHR,
            false => Spv::ExtInst,
        };
        let head = [
            self.ty(Type::VOID),
            id,
            self.set_of(decl),
            decl.kind.number(),
        ];
        let section = match placement {
            Placement::Last => &mut self.sections.after_functions,
            _ => &mut self.sections.globals,
        };
        section.push_parts(op as u32, &head, &operands);
    }

    /// Writes a source's text in as many pieces as it needs, cut between characters.
    fn debug_source(&mut self, id: Id, file: DebugOperand, mut text: &str) {
        let file = self.debug_operand(file).unwrap_or_else(|| self.info_none());
        let mut source = Some(id);
        while source.is_some() || !text.is_empty() {
            let (piece, rest) = text.split_at(text.floor_char_boundary(MAX_STRING_BYTES));
            text = rest;
            let string = self.ids.next();
            self.sections
                .strings
                .push_text(Spv::String, &[string], piece);
            match source.take() {
                Some(id) => self.debug_global(id, DebugKind::SOURCE, &[file, string]),
                None => {
                    let id = self.ids.next();
                    self.debug_global(id, DebugKind::SOURCE_CONTINUED, &[string]);
                }
            }
        }
    }

    fn debug_global(&mut self, id: Id, kind: DebugKind, operands: &[Id]) {
        let head = [self.ty(Type::VOID), id, self.debug_set(), kind.number()];
        let globals = &mut self.sections.globals;
        globals.push_parts(Spv::ExtInst as u32, &head, operands);
    }

    /// The id of an operand, unless it is gone.
    pub(super) fn debug_operand(&mut self, operand: DebugOperand) -> Option<Id> {
        match operand {
            DebugOperand::Node(node) => self.node_id(node),
            DebugOperand::Text(text) => Some(self.string(text)),
            DebugOperand::Number(number) => Some(self.debug_number(number)),
            DebugOperand::Global(value) => self.debug_value(self.shader.debug_global(value)?),
            DebugOperand::Void => Some(self.ty(Type::VOID)),
            DebugOperand::Src | DebugOperand::Gone => None,
        }
    }

    pub(super) fn node_id(&self, node: DebugNode) -> Option<Id> {
        Some(self.debug.nodes[node]).filter(|&id| id != 0)
    }

    pub(super) fn debug_number(&mut self, number: u32) -> Id {
        self.splat(Type::U32, number.into())
    }

    /// Whether a module-level value has an id, or can get one that needs nothing of the device.
    fn can_name(&self, value: Value) -> bool {
        let shader = self.shader;
        let is_reference = matches!(
            shader.op(value),
            Op::TypeRef | Op::FunctionRef(_) | Op::StringRef(_)
        );
        let is_plain_constant = shader.is_constant(value)
            && shader.mode(value).is_none()
            && (shader.origin.storage_only.is_empty() || shader.ty(value).bits() >= 32);
        self.written_id(value).is_some() || is_reference || is_plain_constant
    }

    pub(super) fn debug_value(&mut self, value: Value) -> Option<Id> {
        self.can_name(value).then(|| self.declared_value(value))
    }

    pub(super) fn set_of(&mut self, decl: &DebugNodeDecl) -> Id {
        if self.shader.is_in_debug_set(decl) {
            return self.debug_set();
        }
        self.import(self.shader.name(decl.set))
    }

    /// The id of the debug set, in the revision that the shader's nodes are of.
    pub(super) fn debug_set(&mut self) -> Id {
        if let Some(id) = self.debug.set {
            return id;
        }
        let shader = self.shader;
        let decls = shader.debug_nodes().map(|node| &shader[node]);
        let mut names = decls
            .filter(|decl| shader.is_in_debug_set(decl))
            .map(|decl| shader.name(decl.set));
        let name = names.find(|name| !name.is_empty()).unwrap_or(DEBUG_SET);
        let id = self.import(name);
        *self.debug.set.insert(id)
    }

    fn info_none(&mut self) -> Id {
        if let Some(id) = self.debug.info_none {
            return id;
        }
        let id = self.ids.next();
        self.debug_global(id, DebugKind::INFO_NONE, &[]);
        *self.debug.info_none.insert(id)
    }

    /// The expression that reads what a pointer points at.
    pub(super) fn deref_expression(&mut self) -> Id {
        /// Its number among the debug set's operations.
        const DEREF: u32 = 0;
        if let Some(id) = self.debug.deref_expression {
            return id;
        }
        let number = self.debug_number(DEREF);
        let operation = self.ids.next();
        self.debug_global(operation, DebugKind::OPERATION, &[number]);
        let id = self.ids.next();
        self.debug_global(id, DebugKind::EXPRESSION, &[operation]);
        *self.debug.deref_expression.insert(id)
    }

    /// The expression that leaves a value as it is.
    pub(super) fn empty_expression(&mut self) -> Id {
        if let Some(id) = self.debug.empty_expression {
            return id;
        }
        let id = self.ids.next();
        self.debug_global(id, DebugKind::EXPRESSION, &[]);
        *self.debug.empty_expression.insert(id)
    }
}
