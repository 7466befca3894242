//! What an instruction does.

use crate::intrinsic::{Indices, Opcode};
use crate::{
    AluOp, Bits, Function, Inst, Label, Name, Opaque, Shader, Spec, Type, Value, Variable,
};

/// An operation. Each variant says what sources it takes.
///
/// Two instructions with equal operations, types and sources compute the same thing, as far as
/// their [`Effects`](crate::Effects) allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// A scalar constant. Module-level.
    Const(Bits),
    /// A constant made of one constant or undefined value for each part. Module-level.
    Composite,
    /// The all-zero constant of a type that is not numeric. Module-level.
    Null,
    /// Any value at all. Module-level.
    Undef,
    /// A specialisation constant. Module-level.
    Spec(Spec),
    /// The deref of a whole module-level variable. Module-level.
    Variable(Variable),
    /// The instruction's type, as a source for opaque instructions. Module-level.
    TypeRef,
    /// A function, as a source for opaque instructions. Module-level.
    FunctionRef(Function),
    /// A string, as a source for opaque instructions. Module-level.
    StringRef(Name),

    /// A parameter of this label. It is in no list: [`Shader::params`] finds it.
    Param(Label),
    /// What is left of an instruction after [`Shader::replace`]. No source accessor returns one.
    Alias(Value),

    /// Arithmetic, logic, comparison or conversion.
    Alu(AluOp),
    /// A composite from one source for each part. A vector may also take vectors, end to end.
    Construct,
    /// This part of the source.
    Extract(u32),
    /// The first source, with this part replaced by the second.
    Insert(u32),
    /// A vector picked from the components of two source vectors.
    Shuffle(Lanes),

    /// The deref of a new variable, which lives to the end of the enclosing region. It starts with
    /// the module-level source if there is one, and otherwise undefined.
    Local(Name),
    /// From the deref of a struct, the deref of this member.
    Member(u32),
    /// From the deref of an array, matrix or vector and an integer, the deref of that part.
    Element,
    /// From a deref and an integer, the deref that many pointer strides on.
    Offset,
    /// A deref from an address (`u64` or two 32-bit words) or from another deref.
    Cast,
    /// The address of a [`Mode::Global`](crate::Mode::Global) deref.
    Address,

    /// Calls a function with the sources as arguments, and has its result.
    Call(Function),
    /// An intrinsic. [`Shader::intrinsic`] reads it as its struct.
    Intrinsic(Opcode, Indices),
    /// An instruction that is not modelled.
    Opaque(Opaque),

    /// Opens a function's body, which has one region.
    Body(Label),
    /// Opens a construct with one region, which jumps can leave early.
    Block(Label),
    /// Opens the region that runs if the source is true.
    If(Label),
    /// Opens the region that runs otherwise. Every `If` has one.
    Else(Label),
    /// Opens a loop's body. The sources are the first values of the label's parameters, which are
    /// in scope in the body and in the continue part.
    Loop(Label),
    /// Opens a loop's continue part. Every loop has one, and only that part's own terminator may
    /// jump back to the `Loop` label.
    Continue(Label),
    /// Opens a switch on the integer source. Its first `Case` follows at once.
    Switch(Label),
    /// Opens a case. The sources are the values of the label's parameters when the switch picks
    /// this case; the previous case may jump here with others. Exactly one case is the default.
    Case(Label),
    /// Closes a construct. The label's parameters are the construct's results.
    End(Label),

    /// Terminator: goes to a label, with a source for each parameter. The label is the `End` of an
    /// enclosing construct (not of the body), the `Continue` of a loop whose body this is in, the
    /// next `Case` of an enclosing switch, or the `Loop` that this continue part belongs to.
    Jump(Label),
    /// Terminator: leaves the function, with the source as its result if it has one.
    Return,
    /// Terminator: no invocation gets here.
    Unreachable,
}

impl Op {
    /// The label, if this is a marker: an operation that opens a region or closes a construct.
    #[inline]
    pub fn label(self) -> Option<Label> {
        match self {
            Self::Body(label)
            | Self::Block(label)
            | Self::If(label)
            | Self::Else(label)
            | Self::Loop(label)
            | Self::Continue(label)
            | Self::Switch(label)
            | Self::Case(label)
            | Self::End(label) => Some(label),
            _ => None,
        }
    }

    /// Whether this is the first marker of a construct.
    #[inline]
    pub fn is_head(self) -> bool {
        matches!(
            self,
            Self::Body(_) | Self::Block(_) | Self::If(_) | Self::Loop(_) | Self::Switch(_)
        )
    }

    /// Whether this ends a region.
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(self, Self::Jump(_) | Self::Return | Self::Unreachable)
    }

    /// Whether this is a marker or a terminator.
    #[inline]
    pub fn is_control(self) -> bool {
        self.label().is_some() || self.is_terminator()
    }
}

/// The components that a shuffle picks, counted through its first source and on into the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lanes([u8; Type::MAX_COMPONENTS as usize]);

impl Lanes {
    const UNDEFINED: u8 = u8::MAX;

    /// One entry for each component of the result; `None` leaves it undefined.
    pub fn new(picks: impl IntoIterator<Item = Option<u32>>) -> Self {
        let mut lanes = [Self::UNDEFINED; Type::MAX_COMPONENTS as usize];
        for (lane, pick) in lanes.iter_mut().zip(picks) {
            // An index too large to store stays out of range, for the validator to find.
            *lane = pick.map_or(Self::UNDEFINED, |pick| {
                pick.min(u32::from(Self::UNDEFINED) - 1) as u8
            });
        }
        Self(lanes)
    }

    /// What component `index` of the result picks.
    #[inline]
    pub fn get(self, index: u32) -> Option<u32> {
        let lane = *self.0.get(index as usize)?;
        (lane != Self::UNDEFINED).then_some(lane.into())
    }
}

impl Shader {
    /// The word that stands for an instruction's operation in the text form and in messages.
    pub fn op_name(&self, inst: impl Into<Inst>) -> &str {
        self.name_of(self.op(inst))
    }

    pub(crate) fn name_of(&self, op: Op) -> &str {
        match op {
            Op::Const(_) => "const",
            Op::Composite => "composite",
            Op::Null => "null",
            Op::Undef => "undef",
            Op::Spec(_) => "spec",
            Op::Variable(_) => "var",
            Op::TypeRef => "type",
            Op::FunctionRef(_) => "fn",
            Op::StringRef(_) => "string",
            Op::Param(_) => "param",
            Op::Alias(_) => "alias",
            Op::Alu(op) => op.name(),
            Op::Construct => "construct",
            Op::Extract(_) => "extract",
            Op::Insert(_) => "insert",
            Op::Shuffle(_) => "shuffle",
            Op::Local(_) => "local",
            Op::Member(_) => "member",
            Op::Element => "element",
            Op::Offset => "offset",
            Op::Cast => "cast",
            Op::Address => "address",
            Op::Call(_) => "call",
            Op::Intrinsic(opcode, _) => self.intrinsic_info(opcode).name(),
            Op::Opaque(opaque) => self.name(self[opaque].mnemonic),
            Op::Body(_) => "body",
            Op::Block(_) => "block",
            Op::If(_) => "if",
            Op::Else(_) => "else",
            Op::Loop(_) => "loop",
            Op::Continue(_) => "continue",
            Op::Switch(_) => "switch",
            Op::Case(_) => "case",
            Op::End(_) => "end",
            Op::Jump(_) => "jump",
            Op::Return => "return",
            Op::Unreachable => "unreachable",
        }
    }
}
