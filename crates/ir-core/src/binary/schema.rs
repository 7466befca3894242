//! The records, as `postcard` encodes them.
//!
//! The order of fields and variants is the format: variants may be added at the end, and any other
//! change needs a new version. A struct is encoded as the tuple of its fields. Whatever has a name in the text form is stored by that name, so that
//! the IR's own enums can change freely.

use serde::{Deserialize, Serialize};

/// A position in [`Module::strings`].
pub(super) type Text = u32;
/// Counts the types among [`Module::declarations`].
pub(super) type TypeId = u32;
/// Counts the values among [`Module::declarations`], then a function's own steps and parameters.
pub(super) type ValueId = u32;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Module {
    pub(super) strings: Vec<String>,
    pub(super) header: Header,
    /// Each distinct operation, once.
    pub(super) operations: Vec<Operation>,
    /// Types and module-level values, each after those that it is made of.
    pub(super) declarations: Vec<Declaration>,
    pub(super) structs: Vec<Struct>,
    pub(super) functions: Vec<Function>,
    pub(super) kept: Vec<ValueId>,
    pub(super) entry_points: Vec<EntryPoint>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) version: (u8, u8),
    pub(super) addressing: u32,
    pub(super) memory_model: u32,
    pub(super) capabilities: Vec<u32>,
    pub(super) extensions: Vec<String>,
    pub(super) storage_only: Vec<Text>,
    pub(super) io_form: Text,
    pub(super) constant_data: Vec<u8>,
    pub(super) shared_bytes: u32,
    pub(super) scratch_bytes: u32,
    pub(super) payload_bytes: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Declaration {
    Type(Type),
    Constant {
        scalar: Text,
        bits: u64,
    },
    Spec {
        field: Field,
        default: u64,
    },
    Variable {
        field: Field,
        mode: Text,
        initializer: Option<ValueId>,
    },
    Expression(Expression),
    /// Since version 2. Nodes come after the module-level values, and are numbered in order.
    DebugNode(DebugNode),
}

/// Counts the debug nodes among [`Module::declarations`].
pub(super) type NodeId = u32;

#[derive(Serialize, Deserialize)]
pub(super) struct DebugNode {
    pub(super) set: Text,
    pub(super) kind: u32,
    pub(super) operands: Vec<DebugOperand>,
    pub(super) is_note: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum DebugOperand {
    Node(NodeId),
    Text(Text),
    Number(u32),
    Global(ValueId),
    Void,
    Src,
    Gone,
}

#[derive(Serialize, Deserialize)]
pub(super) struct DebugPlace {
    pub(super) scope: Option<NodeId>,
    pub(super) inlined_at: Option<NodeId>,
    pub(super) source: Option<NodeId>,
    pub(super) end_line: u32,
    pub(super) end_column: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct DebugRecord {
    pub(super) event: Text,
    pub(super) node: NodeId,
    pub(super) values: Vec<Option<ValueId>>,
    pub(super) path: Vec<u32>,
    pub(super) expression: Option<NodeId>,
    pub(super) position: Option<SourcePos>,
    pub(super) place: DebugPlace,
}

/// A step that is no instruction.
#[derive(Serialize, Deserialize)]
pub(super) enum Remark {
    /// The function's own debug node.
    Function(NodeId),
    /// A record before the next instruction.
    Record(DebugRecord),
    /// The place of the instruction before.
    Place(DebugPlace),
    /// The hints of the loop that the instruction before opens.
    LoopHints { mask: u32, operands: Vec<u32> },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Type {
    Void,
    Numeric(Text),
    Array {
        element: TypeId,
        length: Length,
        stride: Option<u32>,
    },
    Struct(u32),
    Pointer {
        mode: Text,
        pointee: TypeId,
        stride: Option<u32>,
    },
    Image {
        dim: Text,
        texel: Text,
        traits: Text,
        format: u32,
        with_sampler: bool,
    },
    Sampler,
    Opaque(ValueId),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Length {
    Fixed(u32),
    Spec(ValueId),
    Runtime,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Attrs {
    pub(super) qualifiers: Text,
    /// The name and the number of each.
    pub(super) numbers: Vec<(Text, u32)>,
}

/// A member, a parameter, a variable or a specialisation constant.
#[derive(Serialize, Deserialize)]
pub(super) struct Field {
    pub(super) name: Text,
    pub(super) ty: TypeId,
    pub(super) attrs: Attrs,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Struct {
    pub(super) name: Text,
    pub(super) attrs: Attrs,
    pub(super) members: Vec<Field>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Operation {
    /// One that its name says all about.
    Plain(Text),
    /// An extract, an insert or a member.
    Part(Text, u32),
    Shuffle([Option<u32>; 4]),
    Local(Text),
    Call(u32),
    FunctionRef(u32),
    StringRef(Text),
    Intrinsic {
        name: Text,
        optional_srcs: Vec<Text>,
        /// The name and the text of each.
        indices: Vec<(Text, Text)>,
    },
    Opaque {
        mnemonic: Text,
        set: Text,
        number: u32,
        operands: Vec<Operand>,
        /// What it reads, what it writes, and its traits.
        effects: [Text; 3],
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Operand {
    Src,
    Word(u32),
    Text(Text),
    Note,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Expression {
    pub(super) operation: u32,
    pub(super) ty: TypeId,
    pub(super) srcs: Vec<ValueId>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Function {
    pub(super) name: Text,
    pub(super) params: Vec<Field>,
    pub(super) result: TypeId,
    pub(super) flags: Text,
    pub(super) steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    pub(super) action: Action,
    pub(super) flags: Option<Text>,
    pub(super) position: Option<SourcePos>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SourcePos {
    pub(super) file: Text,
    pub(super) line: u32,
    pub(super) column: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Case {
    pub(super) values: Vec<u64>,
    pub(super) default: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Action {
    Inst(Expression),
    /// A construct's head. It gives each of the construct's labels the function's next number.
    Open {
        kind: Text,
        cases: Vec<Case>,
        marker: Marker,
    },
    /// The next marker of the innermost construct.
    Advance(Marker),
    Jump {
        label: u32,
        srcs: Vec<ValueId>,
    },
    /// Since version 2.
    Remark(Remark),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Marker {
    pub(super) srcs: Vec<ValueId>,
    pub(super) params: Vec<Param>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Param {
    pub(super) ty: TypeId,
    pub(super) flags: Text,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ExecMode {
    pub(super) kind: u32,
    pub(super) numbers: Vec<u32>,
    pub(super) values: Vec<ValueId>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EntryPoint {
    pub(super) name: Text,
    pub(super) stage: Text,
    pub(super) function: u32,
    pub(super) modes: Vec<ExecMode>,
    pub(super) interface: Vec<ValueId>,
    pub(super) workgroup_size: Option<ValueId>,
}
