//! Which values the forward walk can use where it stands, and which invocations are running.

use ir_core::{Label, Table, Value};

/// One visit to a region. The first is the module, which never closes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Scope(u32);

/// Two points of the walk have the same epoch only if the same invocations run both, together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Epoch(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    Closed,
    /// Its code is now part of the region around it.
    Merged,
}

#[derive(Clone, Copy)]
pub(super) struct ScopeData {
    state: State,
    pub(super) parent: Scope,
    pub(super) region: Option<Label>,
    /// The epoch just before its construct, and the one at its own start.
    pub(super) outer_epoch: Epoch,
    pub(super) first_epoch: Epoch,
}

#[derive(Default)]
pub(super) struct Scopes {
    scopes: Vec<ScopeData>,
    homes: Table<Value, Scope>,
    pub(super) current: Scope,
    pub(super) epoch: Epoch,
    epochs: u32,
}

impl Scopes {
    pub(super) fn reset(&mut self, bound: usize) {
        self.scopes.clear();
        self.homes.reset(bound);
        self.current = Scope::default();
        self.open(None, self.epoch);
    }

    pub(super) fn next_epoch(&mut self) {
        self.epochs += 1;
        self.epoch = Epoch(self.epochs);
    }

    pub(super) fn open(&mut self, region: Option<Label>, outer_epoch: Epoch) {
        let (parent, first_epoch) = (self.current, self.epoch);
        self.current = Scope(self.scopes.len() as u32);
        self.scopes.push(ScopeData {
            state: State::Open,
            parent,
            region,
            outer_epoch,
            first_epoch,
        });
    }

    /// Closes scopes until `outer` is the current one.
    pub(super) fn close_to(&mut self, outer: Scope) {
        while self.current != outer {
            let data = &mut self.scopes[self.current.0 as usize];
            data.state = State::Closed;
            self.current = data.parent;
        }
    }

    /// Notes that the code of a closed scope has moved out of its construct.
    pub(super) fn merge(&mut self, scope: Scope) {
        self.scopes[scope.0 as usize].state = State::Merged;
    }

    #[inline]
    pub(super) fn data(&self, scope: Scope) -> ScopeData {
        self.scopes[scope.0 as usize]
    }

    /// The scope that now holds the code of `scope`.
    #[inline]
    pub(super) fn holder(&self, mut scope: Scope) -> Scope {
        while self.data(scope).state == State::Merged {
            scope = self.data(scope).parent;
        }
        scope
    }

    #[inline]
    pub(super) fn is_open(&self, scope: Scope) -> bool {
        self.data(self.holder(scope)).state == State::Open
    }

    #[inline]
    pub(super) fn define(&mut self, value: Value) {
        self.homes[value] = self.current;
    }

    pub(super) fn rehome(&mut self, value: Value, scope: Scope) {
        self.homes[value] = scope;
    }

    #[inline]
    pub(super) fn home(&self, value: Value) -> Scope {
        self.holder(self.homes[value])
    }

    /// Whether a value that the walk has passed is certainly in scope.
    #[inline]
    pub(super) fn is_available(&self, value: Value) -> bool {
        self.is_open(self.homes[value])
    }
}
