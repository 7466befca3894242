//! Value numbering, and hoisting of what is computed both in a construct and beside or after it.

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

/// What must be the same, besides the instructions themselves, for two to have the same result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Nothing,
    Invocations(Epoch),
    Memory(Version),
}

#[derive(Clone, Copy)]
struct Known {
    inst: Inst,
    epoch: Epoch,
}

struct Hashed {
    hash: u32,
    known: Known,
    context: Context,
}

/// The latest instruction of each form, whether or not it is still in scope.
///
/// Equal instructions have the same newest source, and most values are the newest source of just
/// one instruction. So that one is kept beside the value, and only the rest are hashed.
#[derive(Default)]
pub(super) struct Numbering {
    first_users: Table<Value, Option<Known>>,
    others: HashTable<Hashed>,
    hasher: DefaultHashBuilder,
}

impl Numbering {
    pub(super) fn reset(&mut self, bound: usize) {
        self.first_users.reset(bound);
        // Clearing takes time for all the room that an earlier, larger shader needed.
        if self.others.capacity() > 4 * bound {
            self.others = HashTable::new();
        }
        self.others.clear();
        self.others
            .reserve((bound / 4).min(112), |it| spread(it.hash));
    }

    /// The entry of an instruction that equals `new`, or else none, once `new` has been added.
    #[inline]
    fn find_or_add(
        &mut self,
        shader: &Shader,
        new: Known,
        srcs: &[Value],
        context: Context,
    ) -> Option<&mut Known> {
        let newest = srcs
            .iter()
            .copied()
            .max_by_key(|&src| (!shader.is_global(src), src));
        if let (Some(newest), Context::Nothing) = (newest, context) {
            let slot = &mut self.first_users[newest];
            let Some(first) = *slot else {
                *slot = Some(new);
                return None;
            };
            if is_same(shader, first.inst, new.inst, srcs) {
                return slot.as_mut();
            }
        }
        let (op, mut state) = (shader.op(new.inst), self.hasher.build_hasher());
        (op, shader.ty(new.inst)).hash(&mut state);
        match *srcs {
            [a, b, ref rest @ ..] if commutes(op) => {
                (a.min(b), a.max(b), rest.first()).hash(&mut state)
            }
            _ => srcs.iter().for_each(|src| src.hash(&mut state)),
        }
        let hash = state.finish() as u32;
        let same = |it: &Hashed| it.hash == hash && is_same(shader, it.known.inst, new.inst, srcs);
        match self.others.entry(spread(hash), same, |it| spread(it.hash)) {
            Entry::Occupied(old) if old.get().context == context => Some(&mut old.into_mut().known),
            entry => {
                entry.insert(Hashed {
                    hash,
                    known: new,
                    context,
                });
                None
            }
        }
    }
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn commutes(op: Op) -> bool {
    matches!(op, Op::Alu(op) if op.is_commutative())
}

#[inline]
fn is_same(shader: &Shader, other: Inst, inst: Inst, srcs: &[Value]) -> bool {
    let op = shader.op(inst);
    if shader.ty(other) != shader.ty(inst) || shader.op(other) != op || shader.is_removed(other) {
        return false;
    }
    let swapped = || {
        [srcs[1], srcs[0]]
            .into_iter()
            .chain(srcs[2..].iter().copied())
    };
    shader.srcs(other).eq(srcs.iter().copied())
        || (commutes(op) && shader.srcs(other).eq(swapped()))
}

impl Walk<'_> {
    /// Replaces `inst` by an earlier equal, or else remembers it. Returns whether it was replaced.
    #[inline]
    pub(super) fn number(&mut self, inst: Inst, srcs: &[Value], context: Context) -> bool {
        let (shader, scopes) = (&*self.shader, &mut self.state.scopes);
        let new = Known {
            inst,
            epoch: scopes.epoch,
        };
        let Some(slot) = self.state.numbering.find_or_add(shader, new, srcs, context) else {
            return false;
        };
        let old = *slot;
        if old.inst == inst {
            *slot = new;
            return false;
        }
        if !scopes.is_available(old.inst.value()) {
            let place = (context == Context::Nothing)
                .then(|| hoisting_place(shader, scopes, old, srcs))
                .flatten();
            let Some((before, scope, epoch)) = place else {
                *slot = new;
                return false;
            };
            slot.epoch = epoch;
            scopes.rehome(old.inst.value(), scope);
            self.shader.move_range(old.inst, old.inst, before);
        }
        let merged = self.shader.flags(old.inst).merge(self.shader.flags(inst));
        self.shader.set_flags(old.inst, merged);
        self.shader.replace(inst.value(), old.inst.value());
        self.changed = true;
        true
    }
}

/// Where `old`, which is out of scope, can go to serve the walk's position too: before the
/// construct that holds it, if every invocation that gets there would compute it anyway.
fn hoisting_place(
    shader: &Shader,
    scopes: &Scopes,
    old: Known,
    srcs: &[Value],
) -> Option<(Inst, Scope, Epoch)> {
    let home = scopes.home(old.inst.value());
    let parents = std::iter::successors(Some(home), |&it| {
        Some(scopes.holder(scopes.data(it).parent))
    });
    let outermost = parents
        .take(MAX_HOIST_LEVELS)
        .find(|&it| scopes.is_open(scopes.data(it).parent))?;
    let (theirs, ours) = (scopes.data(outermost), scopes.data(scopes.current));
    let (region, outer) = (theirs.region?, scopes.holder(theirs.parent));
    let head = shader.marker(shader.head(region));
    // The parameters of a loop have a scope around its two regions, and nothing can go there.
    let inside_loop = matches!(shader.op(head), Op::Loop(_))
        && scopes.data(outer).region == Some(shader.head(region));
    if shader.is_removed(head) || inside_loop || matches!(shader.op(head), Op::Body(_)) {
        return None;
    }
    let after_it = scopes.epoch == theirs.outer_epoch;
    let in_both_arms = matches!(shader.op(head), Op::If(_))
        && ours.region == Some(shader.next_label(region))
        && old.epoch == theirs.first_epoch
        && scopes.epoch == ours.first_epoch
        && !needs_uniform_index(shader, old.inst);
    ((after_it || in_both_arms) && srcs.iter().all(|&src| scopes.is_available(src))).then_some((
        head,
        outer,
        theirs.outer_epoch,
    ))
}
