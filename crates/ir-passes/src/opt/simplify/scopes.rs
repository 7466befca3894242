//! Which values the walk can use where it stands, and which invocations are running there.
//!
//! A [`Scope`] is one region of a construct. It is open while the walk is inside it. A value or a
//! fact that belongs to an open scope was made on every path to the walk's position, so this stands
//! in for dominance. Nothing is erased when a scope closes: tables keep their stale entries, and
//! ask [`Scopes::is_open`] when they look one up.
//!
//! An [`Epoch`] names a set of invocations. It changes wherever some may part from the others, and
//! comes back after a construct that none can leave early:
//!
//! ```text
//! a()                  ; scope 1, epoch 1
//! if %c { b() }        ; scope 2, epoch 2
//! c()                  ; scope 1, epoch 1: all who ran a() are here again
//! if %d { return }
//! d()                  ; scope 1, a new epoch: some have left
//! ```

use ir_core::{Label, Table, Value};

/// One visit to a region. The default is the module's scope, which never closes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Scope(u32);

/// Two points of the walk have the same epoch only if the same invocations run both, together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Epoch(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    Closed,
    /// Its code has moved out of its construct, and is now part of its parent.
    Merged,
}

#[derive(Clone, Copy)]
pub(super) struct ScopeData {
    state: State,
    pub(super) parent: Scope,
    /// The label that opens its region. The module has none.
    pub(super) region: Option<Label>,
    /// The epoch just before its construct.
    pub(super) outer_epoch: Epoch,
    /// The epoch at its own start.
    pub(super) first_epoch: Epoch,
}

#[derive(Default)]
pub(super) struct Scopes {
    scopes: Vec<ScopeData>,
    /// The scope that defines each value. Constants and variables keep the default, the module's.
    homes: Table<Value, Scope>,
    current: Scope,
    epoch: Epoch,
    epoch_count: u32,
}

impl Scopes {
    /// Leaves only the module's scope, for a shader with `inst_bound` instructions.
    pub(super) fn reset(&mut self, inst_bound: usize) {
        self.scopes.clear();
        self.homes.reset(inst_bound);
        self.current = Scope::default();
        self.open(None, self.epoch);
    }

    /// The innermost open scope.
    #[inline]
    pub(super) fn current(&self) -> Scope {
        self.current
    }

    #[inline]
    pub(super) fn epoch(&self) -> Epoch {
        self.epoch
    }

    /// Notes that other invocations may be running from here on.
    pub(super) fn next_epoch(&mut self) {
        self.epoch_count += 1;
        self.epoch = Epoch(self.epoch_count);
    }

    /// Notes that the invocations of an earlier epoch are together again.
    pub(super) fn resume_epoch(&mut self, epoch: Epoch) {
        self.epoch = epoch;
    }

    /// Opens a scope inside the current one, and returns it.
    pub(super) fn open(&mut self, region: Option<Label>, outer_epoch: Epoch) -> Scope {
        let scope = Scope(self.scopes.len() as u32);
        self.scopes.push(ScopeData {
            state: State::Open,
            parent: self.current,
            region,
            outer_epoch,
            first_epoch: self.epoch,
        });
        self.current = scope;
        scope
    }

    /// Closes scopes until `outer` is the current one.
    pub(super) fn close_to(&mut self, outer: Scope) {
        while self.current != outer {
            debug_assert_ne!(self.current, Scope::default(), "`outer` was not open");
            let data = &mut self.scopes[self.current.0 as usize];
            data.state = State::Closed;
            self.current = data.parent;
        }
    }

    /// Notes that the code of a closed scope has moved out of its construct. Its values and facts
    /// then hold again, for as long as its parent is open.
    pub(super) fn merge_into_parent(&mut self, scope: Scope) {
        self.scopes[scope.0 as usize].state = State::Merged;
    }

    #[inline]
    pub(super) fn data(&self, scope: Scope) -> ScopeData {
        self.scopes[scope.0 as usize]
    }

    /// The scope that now holds the code of `scope`: itself, unless it has been merged.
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

    /// Notes that the current scope defines `value`.
    #[inline]
    pub(super) fn define(&mut self, value: Value) {
        self.homes[value] = self.current;
    }

    pub(super) fn define_all(&mut self, values: &[Value]) {
        for &value in values {
            self.define(value);
        }
    }

    /// Notes that `scope` defines `value`, which has been moved or made there.
    pub(super) fn define_in(&mut self, value: Value, scope: Scope) {
        self.homes[value] = scope;
    }

    /// The scope that holds the definition of `value`.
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
