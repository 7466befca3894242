//! Questions about the source's variables and scopes, so that no other crate counts operands.

use crate::{DebugKind, DebugNode, DebugNodeDecl, DebugOperand, DebugPlace, Name, Shader, Value};

impl DebugKind {
    /// What the name of each revision of the debug set starts with.
    pub const SET_PREFIX: &str = "NonSemantic.Shader.DebugInfo.";
}

/// A local or global variable of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceVariable {
    /// Its name.
    pub name: Name,
    /// The line that declares it.
    pub line: u32,
    /// The column, or 0.
    pub column: u32,
    /// The block, function or compilation unit that declares it.
    pub scope: DebugNode,
    /// For a global variable, the pointer to where it lives, unless that was optimised out.
    pub global: Option<Value>,
}

impl Shader {
    /// Whether a node is source-level debug information, and not of another non-semantic set.
    pub fn is_in_debug_set(&self, decl: &DebugNodeDecl) -> bool {
        decl.set == Name::NONE || self.name(decl.set).starts_with(DebugKind::SET_PREFIX)
    }

    /// What `node` is, unless it belongs to another non-semantic set.
    pub fn debug_kind(&self, node: DebugNode) -> Option<DebugKind> {
        let decl = &self[node];
        self.is_in_debug_set(decl).then_some(decl.kind)
    }

    /// The variable that `node` declares, if any.
    pub fn source_variable(&self, node: DebugNode) -> Option<SourceVariable> {
        use DebugOperand::{Global, Node, Number, Text};
        let [
            Text(name),
            _,
            _,
            Number(line),
            Number(column),
            Node(scope),
            ref rest @ ..,
        ] = self[node].operands[..]
        else {
            return None;
        };
        let global = match (self.debug_kind(node)?, rest) {
            (DebugKind::GLOBAL_VARIABLE, &[_, Global(pointer), ..]) => self.debug_global(pointer),
            (DebugKind::GLOBAL_VARIABLE | DebugKind::LOCAL_VARIABLE, _) => None,
            _ => return None,
        };
        Some(SourceVariable {
            name,
            line,
            column,
            scope,
            global,
        })
    }

    /// The scope that a block or a function stands in.
    pub fn outer_scope(&self, scope: DebugNode) -> Option<DebugNode> {
        let position = match self.debug_kind(scope)? {
            DebugKind::LEXICAL_BLOCK_DISCRIMINATOR => 2,
            DebugKind::LEXICAL_BLOCK => 3,
            DebugKind::FUNCTION => 5,
            _ => return None,
        };
        self.earlier_node(scope, position)
    }

    /// Where an inlined call stood: its scope, and the call that this was inlined at in turn.
    pub fn place_of_call(&self, call: DebugNode) -> DebugPlace {
        DebugPlace {
            scope: self.earlier_node(call, 1),
            inlined_at: self.earlier_node(call, 2),
            ..DebugPlace::default()
        }
    }

    /// What is outside a node is declared before it. That ends every chain, even in damaged input.
    fn earlier_node(&self, node: DebugNode, position: usize) -> Option<DebugNode> {
        match self[node].operands.get(position) {
            Some(&DebugOperand::Node(other)) if other < node => Some(other),
            _ => None,
        }
    }
}
