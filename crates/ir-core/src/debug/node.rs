//! What the source declares, and where in it an instruction stands.

use std::ops::{Index, IndexMut};

use crate::support::handle::handle;
use crate::support::symbols::numbering;
use crate::{Handle, Name, Shader, Value};

handle! {
    /// A [`DebugNodeDecl`]. Unlike other handles, it keeps its meaning through a sweep.
    DebugNode
}

numbering! {
    /// What a [`DebugNode`] is: its number in `NonSemantic.Shader.DebugInfo.100`.
    pub struct DebugKind {
        INFO_NONE = 0, COMPILATION_UNIT = 1, TYPE_BASIC = 2, TYPE_POINTER = 3, TYPE_QUALIFIER = 4,
        TYPE_ARRAY = 5, TYPE_VECTOR = 6, TYPEDEF = 7, TYPE_FUNCTION = 8, TYPE_ENUM = 9,
        TYPE_COMPOSITE = 10, TYPE_MEMBER = 11, TYPE_INHERITANCE = 12, TYPE_PTR_TO_MEMBER = 13,
        TYPE_TEMPLATE = 14, TYPE_TEMPLATE_PARAMETER = 15, TYPE_TEMPLATE_TEMPLATE_PARAMETER = 16,
        TYPE_TEMPLATE_PARAMETER_PACK = 17, GLOBAL_VARIABLE = 18, FUNCTION_DECLARATION = 19,
        FUNCTION = 20, LEXICAL_BLOCK = 21, LEXICAL_BLOCK_DISCRIMINATOR = 22, INLINED_AT = 25,
        LOCAL_VARIABLE = 26, INLINED_VARIABLE = 27, OPERATION = 30, EXPRESSION = 31, MACRO_DEF = 32,
        MACRO_UNDEF = 33, IMPORTED_ENTITY = 34, SOURCE = 35, SOURCE_CONTINUED = 102,
        BUILD_IDENTIFIER = 105, STORAGE_PATH = 106, ENTRY_POINT = 107, TYPE_MATRIX = 108,
    }
}

/// One declaration of debug information, or an instruction of another non-semantic set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DebugNodeDecl {
    /// The instruction set, or none for `NonSemantic.Shader.DebugInfo.100`.
    pub set: Name,
    /// Its number in that set.
    pub kind: DebugKind,
    /// Its operands, in the order that its set gives them.
    pub operands: Vec<DebugOperand>,
    /// Whether it stands in the code, wherever a [`DebugEvent::Note`](crate::DebugEvent::Note) says.
    pub is_note: bool,
}

impl DebugNodeDecl {
    /// A declaration of `NonSemantic.Shader.DebugInfo.100`.
    pub fn new(kind: DebugKind, operands: Vec<DebugOperand>) -> Self {
        Self {
            set: Name::NONE,
            kind,
            operands,
            is_note: false,
        }
    }
}

/// One operand of a [`DebugNodeDecl`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DebugOperand {
    /// Another node, which may come later.
    Node(DebugNode),
    /// A string.
    Text(Name),
    /// A 32-bit number, such as a line. It is no constant of the shader.
    Number(u32),
    /// A module-level value, which this does not keep alive. See [`Shader::debug_global`].
    Global(Value),
    /// The result type of a function that has none.
    Void,
    /// In the node of a [`DebugEvent::Note`](crate::DebugEvent::Note), the record's next value.
    Src,
    /// Something that was optimised out.
    Gone,
}

/// Where in the source's scopes an instruction stands. It is part of a [`Loc`](crate::Loc).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DebugPlace {
    /// The innermost function or lexical block.
    pub scope: Option<DebugNode>,
    /// The call that the code was inlined at, which may name an outer call in turn.
    pub inlined_at: Option<DebugNode>,
    /// The source text that the position counts in.
    pub source: Option<DebugNode>,
    /// The last line of the statement, or 0.
    pub end_line: u32,
    /// Its last column, or 0.
    pub end_column: u32,
}

impl DebugPlace {
    pub(crate) fn nodes(self) -> impl Iterator<Item = DebugNode> {
        [self.scope, self.inlined_at, self.source]
            .into_iter()
            .flatten()
    }
}

impl Shader {
    /// Adds a node after all others.
    pub fn add_debug_node(&mut self, decl: DebugNodeDecl) -> DebugNode {
        let nodes = &mut self.debug_mut().nodes;
        nodes.push(decl);
        DebugNode::at(nodes.len() - 1)
    }

    /// The nodes, in the order that they were added.
    pub fn debug_nodes(&self) -> impl ExactSizeIterator<Item = DebugNode> + use<> {
        let count = self.debug.as_ref().map_or(0, |debug| debug.nodes.len());
        (0..count).map(DebugNode::at)
    }

    /// What now stands for the value of a [`DebugOperand::Global`], unless it was optimised out.
    pub fn debug_global(&self, value: Value) -> Option<Value> {
        let value = self.resolve(value);
        (self.is_global(value) && !self.is_gone(value)).then_some(value)
    }
}

impl Index<DebugNode> for Shader {
    type Output = DebugNodeDecl;

    fn index(&self, node: DebugNode) -> &DebugNodeDecl {
        let debug = self.debug.as_ref().expect("the node is this shader's");
        &debug.nodes[node.index()]
    }
}

impl IndexMut<DebugNode> for Shader {
    fn index_mut(&mut self, node: DebugNode) -> &mut DebugNodeDecl {
        &mut self.debug_mut().nodes[node.index()]
    }
}
