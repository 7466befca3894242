//! The part of a buffer that a pointer may point at.

use ir_core::{Attr, Op, Shader, Value, Variable};

use super::parts::known_index;

/// A position in a block. Members do not overlap, so positions are ordered as their addresses are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    member_offset: u32,
    /// The element of that member, if it is an array.
    element: u32,
}

/// The part of a buffer that a pointer may point at.
pub(crate) struct Span {
    pub(crate) buffer: Variable,
    pub(crate) first: Position,
    pub(crate) last: Position,
}

impl Span {
    /// The member of a block that `pointer` points into, or only its element if that is known.
    pub(crate) fn of(shader: &Shader, pointer: Value) -> Option<Self> {
        let path = shader.deref_path(pointer);
        let buffer = shader.as_variable(path.root)?;
        let Op::Member(index) = shader.op(*path.steps.first()?) else {
            return None;
        };
        let member = &shader.as_struct(shader[buffer].ty())?.members[index as usize];
        let member_offset = member.attrs.get(Attr::Offset)?;
        let element = match path.steps.get(1) {
            Some(&step) if shader.as_array(member.ty).is_some() => known_index(shader, step),
            _ => None,
        };
        let position = |element| Position {
            member_offset,
            element,
        };
        // An element that is not known may be any of them.
        Some(Self {
            buffer,
            first: position(element.unwrap_or(u32::MIN)),
            last: position(element.unwrap_or(u32::MAX)),
        })
    }
}
