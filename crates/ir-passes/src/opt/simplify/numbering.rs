//! Value numbering, and hoisting of what is computed both in a construct and beside or after it.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::DefaultHashBuilder;
use hashbrown::hash_table::{Entry, HashTable};
use ir_core::{Inst, Op, Shader, Value};

use super::Walk;
use super::memory::Version;
use super::scopes::{Epoch, Scope};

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
    hash: u32,
    inst: Inst,
    epoch: Epoch,
    context: Context,
}

/// The latest instruction of each form, whether or not it is still in scope.
#[derive(Default)]
pub(super) struct Numbering {
    table: HashTable<Known>,
    hasher: DefaultHashBuilder,
}

impl Numbering {
    pub(super) fn reset(&mut self, expected: usize) {
        self.table.clear();
        self.table.reserve(expected, |known| spread(known.hash));
    }
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn commutes(op: Op) -> bool {
    matches!(op, Op::Alu(op) if op.is_commutative())
}

fn is_same(shader: &Shader, other: Inst, inst: Inst, srcs: &[Value]) -> bool {
    let op = shader.op(inst);
    if shader.op(other) != op || shader.ty(other) != shader.ty(inst) || shader.is_removed(other) {
        return false;
    }
    let swapped = || [srcs[1], srcs[0]].into_iter().chain(srcs[2..].iter().copied());
    shader.srcs(other).eq(srcs.iter().copied())
        || (commutes(op) && shader.srcs(other).eq(swapped()))
}

impl Walk<'_> {
    /// Replaces `inst` by an earlier equal, or else remembers it. Returns whether it was replaced.
    #[inline]
    pub(super) fn number(&mut self, inst: Inst, srcs: &[Value], context: Context) -> bool {
        let (shader, Numbering { table, hasher }) = (&*self.shader, &mut self.state.numbering);
        let (op, mut state) = (shader.op(inst), hasher.build_hasher());
        (op, shader.ty(inst)).hash(&mut state);
        match *srcs {
            [a, b, ..] if commutes(op) => (a.min(b), a.max(b)).hash(&mut state),
            _ => srcs.iter().for_each(|src| src.hash(&mut state)),
        }
        let hash = state.finish() as u32;
        let new = Known { hash, inst, epoch: self.state.scopes.epoch, context };
        let same = |known: &Known| known.hash == hash && is_same(shader, known.inst, inst, srcs);
        let slot = match table.entry(spread(hash), same, |known| spread(known.hash)) {
            Entry::Occupied(slot) => slot.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(new);
                return false;
            }
        };
        let (old, scopes) = (*slot, &mut self.state.scopes);
        if old.inst == inst || old.context != context {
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
    scopes: &super::scopes::Scopes,
    old: Known,
    srcs: &[Value],
) -> Option<(Inst, Scope, Epoch)> {
    let home = scopes.home(old.inst.value());
    let parents =
        std::iter::successors(Some(home), |&it| Some(scopes.holder(scopes.data(it).parent)));
    let outermost =
        parents.take(MAX_HOIST_LEVELS).find(|&it| scopes.is_open(scopes.data(it).parent))?;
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
        && scopes.epoch == ours.first_epoch;
    ((after_it || in_both_arms) && srcs.iter().all(|&src| scopes.is_available(src))).then_some((
        head,
        outer,
        theirs.outer_epoch,
    ))
}
