//! Value numbering, and hoisting of what is computed both in a construct and beside or after it.
//!
//! An instruction is replaced by an earlier one with the same operation, type, sources and
//! [`Context`], if that one is in scope. If it is not, it may move in front of its construct:
//!
//! ```text
//! if %c {                          %x = fmul %a, %b
//!   %x = fmul %a, %b               if %c {
//!   use(%x)                =>        use(%x)
//! }                                }
//! %y = fmul %a, %b                 use(%x)
//! use(%y)
//! ```
//!
//! It moves only if every invocation that enters the construct would have computed it anyway: after
//! the construct, or in both arms of an if. So no invocation runs anything that it did not before,
//! which matters for loads that may be out of bounds and for divisions by zero.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::DefaultHashBuilder;
use hashbrown::hash_table::{Entry, HashTable};
use ir_core::{Inst, Op, Shader, Table, Value};

use super::Walk;
use super::memory::Version;
use super::scopes::{Epoch, Scope, Scopes};
use crate::analysis::uniformity::needs_uniform_index;

/// How many constructs one instruction is hoisted out of.
const MAX_HOIST_LEVELS: usize = 8;
/// The hash table starts with room for one in this many instructions.
const INSTS_PER_HASHED: usize = 4;
/// The most that it starts with room for: what 128 buckets hold at hashbrown's load factor of 7/8.
const MAX_INITIAL_CAPACITY: usize = 112;
/// A table with room for this many times the shader's instructions is dropped instead of cleared.
const OVERSIZE_FACTOR: usize = 4;

/// What must be the same, besides the instructions themselves, for two to have the same result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// Nothing: the result depends only on the sources.
    Pure,
    /// The invocations that run it.
    Invocations(Epoch),
    /// The contents of the memory that it reads.
    Memory(Version),
}

/// An instruction that the walk has passed, and the epoch in which it runs.
#[derive(Clone, Copy)]
struct Occurrence {
    inst: Inst,
    epoch: Epoch,
}

struct HashedOccurrence {
    hash: u32,
    occurrence: Occurrence,
    context: Context,
}

impl HashedOccurrence {
    fn table_hash(&self) -> u64 {
        widen_hash(self.hash)
    }
}

/// The latest instruction of each form, whether or not it is still in scope.
///
/// Equal instructions have the same newest source, and most values are the newest source of just
/// one instruction. So that one is kept beside the value, and only the rest are hashed.
#[derive(Default)]
pub(super) struct Numbering {
    /// For each value, the first pure instruction that has it as its newest source.
    first_users: Table<Value, Option<Occurrence>>,
    others: HashTable<HashedOccurrence>,
    hasher: DefaultHashBuilder,
}

impl Numbering {
    pub(super) fn reset(&mut self, inst_bound: usize) {
        self.first_users.reset(inst_bound);
        // Clearing takes time for all the room that an earlier, larger shader needed.
        if self.others.capacity() > OVERSIZE_FACTOR * inst_bound {
            self.others = HashTable::new();
        }
        self.others.clear();
        let capacity = (inst_bound / INSTS_PER_HASHED).min(MAX_INITIAL_CAPACITY);
        self.others.reserve(capacity, HashedOccurrence::table_hash);
    }

    /// The entry of an instruction that equals `new`. If there is none, `new` is added.
    #[inline]
    fn find_or_add(
        &mut self,
        shader: &Shader,
        new: Occurrence,
        srcs: &[Value],
        context: Context,
    ) -> Option<&mut Occurrence> {
        if context == Context::Pure
            && let Some(newest) = newest_source(shader, srcs)
        {
            let slot = &mut self.first_users[newest];
            let Some(first) = *slot else {
                *slot = Some(new);
                return None;
            };
            if is_equal(shader, first.inst, new.inst, srcs) {
                return slot.as_mut();
            }
        }

        let hash = hash_inst(&self.hasher, shader, new.inst, srcs);
        let matches = |old: &HashedOccurrence| {
            old.hash == hash && is_equal(shader, old.occurrence.inst, new.inst, srcs)
        };
        let table = &mut self.others;
        match table.entry(widen_hash(hash), matches, HashedOccurrence::table_hash) {
            Entry::Occupied(old) if old.get().context == context => {
                Some(&mut old.into_mut().occurrence)
            }
            // An equal instruction from another context is overwritten.
            entry => {
                entry.insert(HashedOccurrence {
                    hash,
                    occurrence: new,
                    context,
                });
                None
            }
        }
    }
}

/// The source that was made last. A constant has many users, so any other source counts as newer.
#[inline]
fn newest_source(shader: &Shader, srcs: &[Value]) -> Option<Value> {
    match *srcs {
        [only] => Some(only),
        [left, right] => {
            let newer = left.max(right);
            let older = left.min(right);
            let prefers_older = shader.is_global(newer) && !shader.is_global(older);
            Some(if prefers_older { older } else { newer })
        }
        _ => {
            let newness = |src: &Value| (!shader.is_global(*src), *src);
            srcs.iter().copied().max_by_key(newness)
        }
    }
}

/// A hash that is the same for instructions that [`is_equal`] accepts.
#[inline]
fn hash_inst(hasher: &DefaultHashBuilder, shader: &Shader, inst: Inst, srcs: &[Value]) -> u32 {
    let op = shader.op(inst);
    let mut state = hasher.build_hasher();
    (op, shader.ty(inst)).hash(&mut state);
    match *srcs {
        [left, right, ref rest @ ..] if commutes(op) => {
            (left.min(right), left.max(right), rest.first()).hash(&mut state);
        }
        _ => srcs.iter().for_each(|src| src.hash(&mut state)),
    }
    state.finish() as u32
}

/// Entries keep 32 bits of hash, to stay small. The table uses both ends of 64 bits.
fn widen_hash(hash: u32) -> u64 {
    (u64::from(hash) << 32) | u64::from(hash)
}

/// Whether the first two sources of `op` can change places.
fn commutes(op: Op) -> bool {
    matches!(op, Op::Alu(op) if op.is_commutative())
}

/// Whether `old` is still there, and computes the same as `new`, whose sources are `srcs`.
#[inline]
fn is_equal(shader: &Shader, old: Inst, new: Inst, srcs: &[Value]) -> bool {
    let op = shader.op(new);
    if shader.ty(old) != shader.ty(new) || shader.op(old) != op || shader.is_removed(old) {
        return false;
    }
    if shader.srcs(old).eq(srcs.iter().copied()) {
        return true;
    }
    match *srcs {
        [left, right, ref rest @ ..] if commutes(op) => {
            let swapped = [right, left].into_iter().chain(rest.iter().copied());
            shader.srcs(old).eq(swapped)
        }
        _ => false,
    }
}

impl Walk<'_> {
    /// Replaces `inst` by an earlier equal, or else remembers it. Returns whether it was replaced.
    #[inline]
    pub(super) fn merge_with_equal(
        &mut self,
        inst: Inst,
        srcs: &[Value],
        context: Context,
    ) -> bool {
        let shader = &mut *self.shader;
        let scopes = &mut self.state.scopes;
        let new = Occurrence {
            inst,
            epoch: scopes.epoch(),
        };
        let Some(entry) = self.state.numbering.find_or_add(shader, new, srcs, context) else {
            return false;
        };
        let old = *entry;
        if old.inst == inst {
            // The walk has come back to it, as it does to the arms of a flattened if.
            *entry = new;
            return false;
        }

        if !scopes.is_available(old.inst.value()) {
            let hoist = match context {
                Context::Pure => find_hoist(shader, scopes, old, srcs),
                Context::Invocations(_) | Context::Memory(_) => None,
            };
            let Some(hoist) = hoist else {
                *entry = new;
                return false;
            };
            entry.epoch = hoist.epoch;
            scopes.define_in(old.inst.value(), hoist.scope);
            shader.move_range(old.inst, old.inst, hoist.before);
        }

        // The one that stays must be as strict as either was.
        let flags = shader.flags(old.inst).merge(shader.flags(inst));
        shader.set_flags(old.inst, flags);
        shader.replace(inst.value(), old.inst.value());
        self.changed = true;
        true
    }
}

/// Where an instruction is hoisted to.
struct Hoist {
    /// The head marker of a construct.
    before: Inst,
    scope: Scope,
    epoch: Epoch,
}

/// Where `old`, which is out of scope, can go to serve the walk's position too: before the
/// construct that holds it, if every invocation that gets there would compute it anyway.
fn find_hoist(shader: &Shader, scopes: &Scopes, old: Occurrence, srcs: &[Value]) -> Option<Hoist> {
    let parent_of = |scope: Scope| scopes.holder(scopes.data(scope).parent);
    let home = scopes.home(old.inst.value());
    let outermost_closed = std::iter::successors(Some(home), |&scope| Some(parent_of(scope)))
        .take(MAX_HOIST_LEVELS)
        .find(|&scope| scopes.is_open(parent_of(scope)))?;
    let closed = scopes.data(outermost_closed);
    let destination = parent_of(outermost_closed);
    let region = closed.region?;
    let head = shader.head(region);
    let marker = shader.marker(head);

    let has_room_before = match shader.op(marker) {
        // It is in another function.
        Op::Body(_) => false,
        // From the continue part, the scope around the body is that of the loop's parameters. No
        // instruction can be there.
        Op::Loop(_) => scopes.data(destination).region != Some(head),
        _ => true,
    };
    if !has_room_before || shader.is_removed(marker) {
        return None;
    }

    let current = scopes.data(scopes.current());
    let runs_after_construct = scopes.epoch() == closed.outer_epoch;
    let runs_in_both_arms = matches!(shader.op(marker), Op::If(_))
        && current.region == Some(shader.next_label(region))
        && old.epoch == closed.first_epoch
        && scopes.epoch() == current.first_epoch
        && !needs_uniform_index(shader, old.inst);
    let can_move = (runs_after_construct || runs_in_both_arms)
        && srcs.iter().all(|&src| scopes.is_available(src));
    can_move.then_some(Hoist {
        before: marker,
        scope: destination,
        epoch: closed.outer_epoch,
    })
}
