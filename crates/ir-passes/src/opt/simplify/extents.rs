//! How much of each uniform buffer is known to be bound.
//!
//! An application need bind only as much of a block as the shader really reads, and no descriptor at
//! all for one that it does not read. So a load may run where the source did not run it only if every
//! invocation that gets there has already read further into that buffer. After a load of the member
//! at offset 64, say, the one at offset 16 is safe to load anywhere in that scope.

use ir_core::{Attr, Op, Shader, Table, Value, Variable};

use super::scopes::{Scope, Scopes};
use crate::analysis::parts::known_index;

/// A position in a block. Members do not overlap, so positions are ordered as their addresses are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    member_offset: u32,
    /// The element of that member, if it is an array.
    element: u32,
}

/// The part of a buffer that a pointer may point at.
struct Span {
    buffer: Variable,
    first: Position,
    last: Position,
}

/// A load that every invocation in `scope` has run, and where it started.
#[derive(Clone, Copy)]
struct Read {
    start: Position,
    scope: Scope,
}

/// For each buffer, the furthest read.
#[derive(Default)]
pub(super) struct Extents(Table<Variable, Option<Read>>);

impl Extents {
    pub(super) fn reset(&mut self) {
        self.0.reset(0);
    }

    /// Notes that all invocations in the current scope have read through `pointer`.
    pub(super) fn note_read(&mut self, shader: &Shader, scopes: &Scopes, pointer: Value) {
        let Some(span) = Span::of(shader, pointer) else {
            return;
        };
        let furthest = self.furthest(scopes, span.buffer);
        if furthest.is_none_or(|furthest| furthest < span.first) {
            self.0[span.buffer] = Some(Read {
                start: span.first,
                scope: scopes.current(),
            });
        }
    }

    /// Whether all that `pointer` points at lies before something that has been read.
    pub(super) fn covers(&self, shader: &Shader, scopes: &Scopes, pointer: Value) -> bool {
        let Some(span) = Span::of(shader, pointer) else {
            return false;
        };
        let furthest = self.furthest(scopes, span.buffer);
        furthest.is_some_and(|furthest| span.last < furthest)
    }

    fn furthest(&self, scopes: &Scopes, buffer: Variable) -> Option<Position> {
        let read = self.0[buffer]?;
        scopes.is_open(read.scope).then_some(read.start)
    }
}

impl Span {
    /// The member of a block that `pointer` points into, or only its element if that is known.
    fn of(shader: &Shader, pointer: Value) -> Option<Self> {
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
