//! How much of each uniform buffer is known to be bound.
//!
//! An application need bind only as much of a block as the shader really reads, and no descriptor at
//! all for one that it does not read. So a load may run where the source did not run it only if every
//! invocation that gets there has already read as far into that buffer.

use ir_core::{Attr, Op, Shader, Table, Value, Variable};

use super::scopes::{Scope, Scopes};
use crate::analysis::parts::known_index;

/// A place in a block: the offset of one of its members, and the element of that.
/// Members do not overlap, so places are ordered as their addresses are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    member_offset: u32,
    part: u32,
}

/// For each buffer, the furthest place that a load has started at, and the scope of that load.
#[derive(Default)]
pub(super) struct Extents(Table<Variable, Option<(Position, Scope)>>);

impl Extents {
    pub(super) fn reset(&mut self) {
        self.0.reset(0);
    }

    /// Notes that all invocations in the current scope have read through `pointer`.
    pub(super) fn note_read(&mut self, shader: &Shader, scopes: &Scopes, pointer: Value) {
        let Some((buffer, member_offset, part)) = locate(shader, pointer) else {
            return;
        };
        let start = Position {
            member_offset,
            part: part.unwrap_or(0),
        };
        if self
            .furthest(scopes, buffer)
            .is_none_or(|furthest| furthest < start)
        {
            self.0[buffer] = Some((start, scopes.current));
        }
    }

    /// Whether all that `pointer` points at lies before something that has been read.
    pub(super) fn covers(&self, shader: &Shader, scopes: &Scopes, pointer: Value) -> bool {
        locate(shader, pointer).is_some_and(|(buffer, member_offset, part)| {
            let last = Position {
                member_offset,
                part: part.unwrap_or(u32::MAX),
            };
            self.furthest(scopes, buffer)
                .is_some_and(|furthest| last < furthest)
        })
    }

    fn furthest(&self, scopes: &Scopes, buffer: Variable) -> Option<Position> {
        self.0[buffer]
            .filter(|&(_, scope)| scopes.is_open(scope))
            .map(|(position, _)| position)
    }
}

/// The buffer that `pointer` points into, the offset of the member, and which element of that
/// member if it is a known one of an array.
fn locate(shader: &Shader, pointer: Value) -> Option<(Variable, u32, Option<u32>)> {
    let path = shader.deref_path(pointer);
    let buffer = shader.as_variable(path.root)?;
    let Op::Member(index) = shader.op(*path.steps.first()?) else {
        return None;
    };
    let member = &shader.as_struct(shader[buffer].ty())?.members[index as usize];
    let element = path
        .steps
        .get(1)
        .filter(|_| shader.as_array(member.ty).is_some());
    let part = element.and_then(|&step| known_index(shader, step));
    Some((buffer, member.attrs.get(Attr::Offset)?, part))
}
