//! Load and store forwarding, and dead stores.
//!
//! The walk keeps a short list of [`Fact`]s, each saying "this memory holds this value". A load or a
//! store adds one. They allow three rewrites:
//!
//! ```text
//! store @a, %x
//! %y = load @a        ; a fact has the value, so %y is %x
//! store @a, %y        ; that value is there already, so this store goes
//! store @a, %z        ; nothing has read the first store from memory, so that one goes
//! ```
//!
//! # Why a fact is true when it is used
//!
//! - It is used only while its scope is open, so the access that made it is on every path here.
//! - Each write that the walk passes drops the facts that it may [overlap](super::alias), for good.
//!   A store in one arm of an if therefore also counts after the if.
//! - A write later in a loop has not been passed yet, but comes before the next iteration. So
//!   entering a loop drops the facts about every kind of memory that the loop writes.
//! - A shader has no data races, so what other invocations write becomes visible only at a barrier,
//!   an atomic, or a volatile or coherent access. Each of those counts as a write.
//!
//! An overwritten store is dead only if both stores have the same epoch, so that every invocation
//! which ran the first also runs the second.
//!
//! Other reads, such as image loads, make no facts. Two equal ones are merged if their kind of
//! memory has the same [`Version`] at both.

use ir_builder::Builder;
use ir_core::intrinsics::{Access, DerefOp, WriteMask};
use ir_core::{AluOp, Effects, Flags, Inst, IoFlags, Label, Modes, Op, Shader, Traits, Value};

use super::alias::{MemoryRef, Overlap, with_aliases};
use super::numbering::Context;
use super::scopes::{Epoch, Scope, Scopes};
use super::{Added, Walk};
use crate::analysis::parts::known_index;
use crate::analysis::writes::Writes;

/// How many facts are kept. Each access is compared with all of them, so this keeps the walk linear.
const MAX_FACTS: usize = 32;
/// How many kinds of memory there are.
const MODE_COUNT: usize = Modes::ALL.bits().count_ones() as usize;
/// Memory about which no facts are kept. What is not modelled may be shared in ways that are not
/// either. A load of an input or a uniform is pure, and so gets here only if its value can change.
const UNPREDICTABLE: Modes = Modes::OTHER.with(Modes::INPUT).with(Modes::UBO);

/// Changes whenever some memory may have been written.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(u32);

/// Which kind of access a fact was learnt from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LearntFrom {
    Load,
    Store,
}

/// A store that nothing can have read from memory yet.
#[derive(Clone, Copy)]
struct UnreadStore {
    inst: Inst,
    epoch: Epoch,
}

/// `target` holds `value`, for as long as `scope` is open.
struct Fact {
    target: MemoryRef,
    value: Value,
    learnt_from: LearntFrom,
    scope: Scope,
    /// The store that put it there, while that could still turn out to be dead.
    unread_store: Option<UnreadStore>,
}

/// The value of a load, as a fact gives it.
struct Forwarded<'steps> {
    /// What the memory holds, or what something around it holds.
    whole: Value,
    /// The constant derefs from there to what is loaded.
    steps: &'steps [Value],
    learnt_from: LearntFrom,
}

/// What the walk knows about the contents of memory.
#[derive(Default)]
pub(super) struct Memory {
    /// Oldest first.
    facts: Vec<Fact>,
    /// For each kind of memory, by its bit in [`Modes`], the latest write.
    versions: [Version; MODE_COUNT],
    latest_version: Version,
    /// Whether any fact or version has been relied on in this function. Until then, a loop has
    /// nothing to make stale, and `writes` need not be computed for it.
    in_use: bool,
    writes: Writes,
}

impl Memory {
    pub(super) fn reset(&mut self) {
        self.forget_all();
        self.writes = Writes::default();
    }

    pub(super) fn forget_all(&mut self) {
        self.clobber(Modes::ALL);
        self.in_use = false;
    }

    pub(super) fn enter_loop(&mut self, shader: &Shader, head: Label) {
        if self.in_use {
            let written = self.writes.in_loop(shader, head);
            self.clobber(written);
        }
    }

    /// Whether `modes` are all device memory, in a shader that writes none.
    fn is_constant_device_memory(&mut self, shader: &Shader, modes: Modes) -> bool {
        Modes::DEVICE.contains(modes) && !self.writes.any_to_device_memory(shader)
    }

    /// The latest write to any of `modes`.
    fn version(&self, modes: Modes) -> Version {
        let versions = mode_bits(modes).map(|bit| self.versions[bit]);
        versions.fold(Version::default(), Version::max)
    }

    fn advance_version(&mut self, modes: Modes) {
        self.latest_version.0 += 1;
        for bit in mode_bits(with_aliases(modes)) {
            self.versions[bit] = self.latest_version;
        }
    }

    /// Notes that anything in `modes` may have been written.
    fn clobber(&mut self, modes: Modes) {
        self.advance_version(modes);
        let written = with_aliases(modes);
        self.facts
            .retain(|fact| !written.intersects(fact.target.modes()));
    }

    /// Notes that anything in `modes` may have been read.
    fn note_read_of_modes(&mut self, modes: Modes) {
        let read = with_aliases(modes);
        for fact in &mut self.facts {
            if read.intersects(fact.target.modes()) {
                fact.unread_store = None;
            }
        }
    }

    /// Notes that `target` has been read.
    fn note_read(&mut self, shader: &Shader, target: &MemoryRef) {
        for fact in &mut self.facts {
            if fact.unread_store.is_some()
                && fact.target.overlap(shader, target) != Overlap::Disjoint
            {
                fact.unread_store = None;
            }
        }
    }

    fn drop_closed_scopes(&mut self, scopes: &Scopes) {
        self.facts.retain(|fact| scopes.is_open(fact.scope));
    }

    fn remember(&mut self, fact: Fact) {
        if self.facts.len() == MAX_FACTS {
            self.facts.remove(0);
        }
        self.facts.push(fact);
        self.in_use = true;
    }

    /// What a load of `target` gives, by the newest fact that says so. With `may_extract`, that may
    /// be a part of the fact's value.
    fn look_up<'steps>(
        &self,
        shader: &Shader,
        target: &'steps MemoryRef,
        may_extract: bool,
    ) -> Option<Forwarded<'steps>> {
        // With robust access, a store beyond what is bound of a buffer is dropped, and a load from
        // there gives zero. That can happen anywhere in a storage buffer.
        let may_drop_stores = target.modes() == Modes::SSBO;
        for fact in self.facts.iter().rev() {
            if fact.learnt_from == LearntFrom::Store
                && (may_drop_stores || is_only_for_stores(shader, shader.resolve(fact.value)))
            {
                continue;
            }
            let steps = match fact.target.overlap(shader, target) {
                Overlap::Same => &[],
                Overlap::Contains { common_steps } if may_extract => {
                    &target.steps()[common_steps..]
                }
                _ => continue,
            };
            let is_constant = |&step: &Value| known_index(shader, step).is_some();
            if steps.iter().all(is_constant) {
                return Some(Forwarded {
                    whole: fact.value,
                    steps,
                    learnt_from: fact.learnt_from,
                });
            }
        }
        None
    }

    /// Whether storing `value` to `target` would change nothing.
    fn already_holds(&self, shader: &Shader, target: &MemoryRef, value: Value) -> bool {
        // That an output is written at all can matter, so a store of what was read there stays.
        let needs_earlier_store = target.modes() == Modes::OUTPUT;
        self.facts.iter().any(|fact| {
            shader.resolve(fact.value) == value
                && (!needs_earlier_store || fact.unread_store.is_some())
                && fact.target.overlap(shader, target) == Overlap::Same
        })
    }
}

/// The position of each bit of `modes`.
#[inline]
fn mode_bits(modes: Modes) -> impl Iterator<Item = usize> {
    let mut bits = modes.bits();
    std::iter::from_fn(move || {
        if bits == 0 {
            return None;
        }
        let lowest = bits.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// Whether `value` is a conversion with its own rounding mode, which SPIR-V lets only stores use.
pub(super) fn is_only_for_stores(shader: &Shader, value: Value) -> bool {
    matches!(shader.op(value), Op::Alu(AluOp::F2FRte | AluOp::F2FRtz))
}

impl Walk<'_> {
    /// Visits an instruction that reads or writes memory that can change.
    pub(super) fn visit_memory_access(
        &mut self,
        inst: Inst,
        effects: Effects,
        srcs: &[Value],
    ) -> Added {
        let shader = &*self.shader;
        let memory = &mut self.state.memory;
        let deref_op = shader.intrinsic_of(inst);
        let access = match deref_op {
            Some(DerefOp::Load(load)) => Some(load.access),
            Some(DerefOp::Store(store)) => Some(store.access),
            _ => shader.access(inst),
        };
        let is_ordered = access.is_some_and(Access::is_ordered);
        let is_plain = !is_ordered && !(effects.reads | effects.writes).intersects(UNPREDICTABLE);
        let is_plain_read = is_plain
            && access.is_some()
            && effects.has(Traits::CAN_ELIMINATE)
            && !effects.has(Traits::CONVERGENT);

        if is_plain_read && memory.is_constant_device_memory(shader, effects.reads) {
            self.merge_with_equal(inst, srcs, Context::Pure);
            return Added::Nothing;
        }
        match deref_op {
            Some(DerefOp::Load(load)) if is_plain => {
                let target = MemoryRef::deref(shader, load.pointer, load.access);
                return self.visit_load(inst, target);
            }
            Some(DerefOp::Store(store)) if is_plain => {
                let target = MemoryRef::deref(shader, store.pointer, store.access);
                self.visit_store(inst, target, store.value, store.mask);
                return Added::Nothing;
            }
            _ => {}
        }
        // A framebuffer fetch reads the attachment, and not what this invocation has stored.
        if let Some(output) = shader.io_access(inst)
            && !output.io.flags.contains(IoFlags::FB_FETCH)
        {
            let target = MemoryRef::output(output, output.ty(shader, inst));
            let Some(value) = output.value else {
                return self.visit_load(inst, target);
            };
            self.visit_store(inst, target, value, output.mask);
            return Added::Nothing;
        }

        // Of any other access, only the kinds of memory that it touches are known.
        memory.note_read_of_modes(effects.reads);
        if !effects.writes.is_empty() {
            memory.clobber(effects.writes);
        } else if is_ordered {
            // It may have seen another invocation's store, which later loads must see too.
            memory.clobber(effects.reads);
        } else if is_plain_read {
            memory.in_use = true;
            let version = memory.version(effects.reads);
            self.merge_with_equal(inst, srcs, Context::Memory(version));
        }
        Added::Nothing
    }

    fn visit_load(&mut self, load: Inst, target: MemoryRef) -> Added {
        let shader = &*self.shader;
        let scopes = &self.state.scopes;
        let memory = &mut self.state.memory;
        memory.drop_closed_scopes(scopes);

        let may_extract = self.options.restructure && shader.origin.can_compute(shader.ty(load));
        if let Some(forwarded) = memory.look_up(shader, &target, may_extract) {
            return self.replace_load(load, forwarded);
        }
        memory.note_read(shader, &target);
        memory.remember(Fact {
            target,
            value: load.value(),
            learnt_from: LearntFrom::Load,
            scope: scopes.current(),
            unread_store: None,
        });
        Added::Nothing
    }

    fn replace_load(&mut self, load: Inst, forwarded: Forwarded<'_>) -> Added {
        let is_relaxed = self.shader.flags(load).contains(Flags::RELAXED);
        if forwarded.learnt_from == LearntFrom::Load && !is_relaxed {
            // The earlier load now has to be as precise as this one.
            let flags = self.shader.flags(forwarded.whole).without(Flags::RELAXED);
            self.shader.set_flags(forwarded.whole, flags);
        }
        let mut b = Builder::replacing(self.shader, load);
        let mut value = b.resolve(forwarded.whole);
        for &step in forwarded.steps {
            let index = b
                .step_index(step)
                .expect("only constant steps are forwarded");
            value = b.extract(value, index);
        }
        self.replace(load, value);
        if forwarded.steps.is_empty() {
            Added::Nothing
        } else {
            Added::CodeBefore
        }
    }

    fn visit_store(&mut self, store: Inst, target: MemoryRef, value: Value, mask: WriteMask) {
        let shader = &mut *self.shader;
        let scopes = &self.state.scopes;
        let memory = &mut self.state.memory;
        memory.drop_closed_scopes(scopes);

        // An undefined value may as well be the one that is there, if nobody else can see it.
        let is_private = (Modes::FUNCTION | Modes::PRIVATE).contains(target.modes());
        let stores_nothing = is_private && shader.op(value) == Op::Undef;
        if stores_nothing || memory.already_holds(shader, &target, value) {
            shader.remove(store);
            self.changed = true;
            return;
        }

        let writes_all = mask == WriteMask::ALL;
        memory.facts.retain(|fact| {
            let overlap = target.overlap(shader, &fact.target);
            let overwrites =
                writes_all && matches!(overlap, Overlap::Same | Overlap::Contains { .. });
            if overwrites
                && let Some(earlier) = fact.unread_store
                && earlier.epoch == scopes.epoch()
            {
                shader.remove(earlier.inst);
                self.changed = true;
            }
            overlap == Overlap::Disjoint
        });
        memory.advance_version(target.modes());
        if writes_all {
            memory.remember(Fact {
                target,
                value,
                learnt_from: LearntFrom::Store,
                scope: scopes.current(),
                unread_store: Some(UnreadStore {
                    inst: store,
                    epoch: scopes.epoch(),
                }),
            });
        }
    }
}
