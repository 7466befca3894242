//! Instructions that are carried through without being understood.

use std::ops::Index;

use crate::support::handle::handle;
use crate::{Effects, Handle, Name, Shader};

handle! {
    /// An interned [`OpaqueDecl`].
    Opaque
}

/// Everything about an opaque instruction but its type and its sources.
///
/// Any deref among the sources escapes: the instruction may keep it, or return it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct OpaqueDecl {
    /// What to call it in the text form and in messages.
    pub mnemonic: Name,
    /// The extended instruction set that it comes from, or none.
    pub set: Name,
    /// Its number in that set, or in the source format itself.
    pub number: u32,
    /// Its operands, in the source's order.
    pub operands: Vec<OpaqueOperand>,
    /// The most that it can do.
    pub effects: Effects,
}

impl OpaqueDecl {
    /// An instruction with no operands, which may do anything.
    pub fn new(mnemonic: Name, number: u32) -> Self {
        Self {
            mnemonic,
            set: Name::NONE,
            number,
            operands: Vec::new(),
            effects: Effects::ANYTHING,
        }
    }
}

/// One operand of an opaque instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OpaqueOperand {
    /// The instruction's next source.
    Src,
    /// A literal word.
    Word(u32),
    /// A literal string.
    Text(Name),
    /// Starts a decoration of the result, made of the operands up to the next `Note`.
    Note,
}

impl Shader {
    /// The handle for [`Op::Opaque`](crate::Op::Opaque).
    pub fn intern_opaque(&mut self, decl: OpaqueDecl) -> Opaque {
        Opaque::at(self.opaques.insert_full(decl).0)
    }
}

impl Index<Opaque> for Shader {
    type Output = OpaqueDecl;

    fn index(&self, opaque: Opaque) -> &OpaqueDecl {
        &self.opaques[opaque.index()]
    }
}
