//! How much of each uniform buffer is known to be bound.
//!
//! An application need bind only as much of a block as the shader really reads, and no descriptor at
//! all for one that it does not read. So a load may run where the source did not run it only if every
//! invocation that gets there has already read further into that buffer. After a load of the member
//! at offset 64, say, the one at offset 16 is safe to load anywhere in that scope.

use ir_core::{Shader, Table, Value, Variable};

use super::scopes::{Scope, Scopes};
use crate::analysis::spans::{Position, Span};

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
