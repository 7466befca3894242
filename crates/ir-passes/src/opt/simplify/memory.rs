//! Load and store forwarding, and dead stores.
//!
//! The walk remembers what the latest few loads and stores found or left in memory. Any other read
//! is merged only with an equal one that no write to its kind of memory lies between.

use ir_builder::Builder;
use ir_core::intrinsics::{Access, Align, DerefOp, Load, WriteMask};
use ir_core::{
    AluOp, Effects, Flags, Inst, IoFlags, Label, Mode, Modes, Op, Shader, Traits, Value,
};

use super::Walk;
use super::numbering::Context;
use super::place::{Place, Relation, with_aliases};
use super::scopes::{Epoch, Scope};
use crate::analysis::parts::known_index;
use crate::analysis::writes::Writes;

/// How many places are remembered, which keeps the walk linear.
const MAX_FACTS: usize = 32;

/// Changes whenever some memory may have been written.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(u32);

/// How it is known what a place holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Load,
    Store,
}

/// What a place holds, for as long as `scope` is open.
struct Fact {
    place: Place,
    value: Value,
    source: Source,
    scope: Scope,
    /// The store that put it there, while nothing can have read it.
    unread: Option<(Inst, Epoch)>,
}

#[derive(Default)]
pub(super) struct Memory {
    facts: Vec<Fact>,
    /// For each kind of memory, by its bit, the latest write.
    versions: [Version; Modes::ALL.bits().count_ones() as usize],
    clock: u32,
    /// Whether anything has been remembered, so that a loop can make it stale.
    in_use: bool,
    writes: Option<Writes>,
}

impl Memory {
    pub(super) fn reset(&mut self) {
        self.forget_all();
        self.writes = None;
    }

    pub(super) fn forget_all(&mut self) {
        self.clobber(Modes::ALL);
        self.in_use = false;
    }

    fn writes(&mut self, shader: &Shader) -> &Writes {
        self.writes.get_or_insert_with(|| Writes::new(shader))
    }

    pub(super) fn enter_loop(&mut self, shader: &Shader, head: Label) {
        if self.in_use {
            let written = self.writes(shader).in_loop(head);
            self.clobber(written);
        }
    }

    fn version(&self, modes: Modes) -> Version {
        let all = self.versions.iter().enumerate();
        all.filter(|(bit, _)| modes.bits() >> bit & 1 == 1)
            .map(|(_, &it)| it)
            .max()
            .unwrap_or_default()
    }

    fn advance(&mut self, modes: Modes) {
        self.clock += 1;
        let mut bits = with_aliases(modes).bits();
        while bits != 0 {
            self.versions[bits.trailing_zeros() as usize] = Version(self.clock);
            bits &= bits - 1;
        }
    }

    fn clobber(&mut self, modes: Modes) {
        self.advance(modes);
        self.facts
            .retain(|fact| !with_aliases(modes).intersects(fact.place.modes()));
    }

    fn observe(&mut self, modes: Modes) {
        let read = |fact: &&mut Fact| with_aliases(modes).intersects(fact.place.modes());
        self.facts
            .iter_mut()
            .filter(read)
            .for_each(|fact| fact.unread = None);
    }

    fn remember(&mut self, fact: Fact) {
        if self.facts.len() == MAX_FACTS {
            self.facts.remove(0);
        }
        self.facts.push(fact);
        self.in_use = true;
    }
}

/// Whether `value` is a conversion with its own rounding mode, which SPIR-V lets only stores use.
pub(super) fn is_only_for_stores(shader: &Shader, value: Value) -> bool {
    matches!(shader.op(value), Op::Alu(AluOp::F2FRte | AluOp::F2FRtz))
}

impl Walk<'_> {
    /// Makes a load of one component of a vector that never changes a load of the whole vector, so
    /// that the loads of its components merge. In a buffer, all of it must be known to be bound.
    /// Returns whether it did.
    #[inline]
    pub(super) fn widen_load(&mut self, inst: Inst) -> bool {
        let (shader, ty) = (&*self.shader, self.shader.ty(inst));
        if let (true, Some(load)) = (
            ty.is_scalar() && self.options.restructure,
            shader.intrinsic::<Load>(inst),
        ) && let Some(pointer) = shader.deref_parent(load.pointer)
            && let Some(vector) = shader.pointee(pointer).filter(|it| it.is_vector())
            && let Some(index) = known_index(shader, load.pointer)
            && shader.origin.can_compute(ty)
            && !shader.flags(load.pointer).contains(Flags::NON_UNIFORM)
            && load.align == Align::NATURAL
            && (shader.mode(pointer) != Some(Mode::Ubo)
                || index + 1 == vector.components()
                || self
                    .state
                    .extents
                    .covers(shader, &self.state.scopes, pointer))
        {
            let whole =
                Builder::replacing(self.shader, inst).emit(vector, Load { pointer, ..load });
            self.shader.set_op(inst, Op::Extract(index));
            self.mark_changed(inst);
            self.shader.set_srcs(inst, &[whole]);
            self.changed = true;
            return true;
        }
        false
    }

    /// Notes a load from memory that never changes.
    #[inline]
    pub(super) fn note_constant_load(&mut self, inst: Inst, effects: Effects) {
        if effects.reads == Modes::UBO
            && let Some(Load { pointer, .. }) = self.shader.intrinsic(inst)
        {
            self.state
                .extents
                .note_read(self.shader, &self.state.scopes, pointer);
        }
    }

    /// Visits an instruction that reads or writes memory that can change. Returns whether it added
    /// code before the instruction.
    pub(super) fn access_memory(&mut self, inst: Inst, effects: Effects, srcs: &[Value]) -> bool {
        let shader = &*self.shader;
        let deref = shader.intrinsic_of(inst);
        let access = match deref {
            Some(DerefOp::Load(load)) => Some(load.access),
            Some(DerefOp::Store(store)) => Some(store.access),
            _ => shader.access(inst),
        };
        let is_ordered = access.is_some_and(Access::is_ordered);
        // Memory that is not modelled may be shared in ways that are not either. An input or a
        // uniform gets here only if it changes.
        let unpredictable = Modes::OTHER | Modes::INPUT | Modes::UBO;
        let plain = !is_ordered && !(effects.reads | effects.writes).intersects(unpredictable);
        let pure_read = plain
            && access.is_some()
            && effects.has(Traits::CAN_ELIMINATE)
            && !effects.has(Traits::CONVERGENT);
        if pure_read
            && Modes::DEVICE.contains(effects.reads)
            && !self
                .state
                .memory
                .writes(shader)
                .anywhere()
                .intersects(Modes::DEVICE)
        {
            self.number(inst, srcs, Context::Nothing);
            return false;
        }
        match (deref, shader.io_access(inst)) {
            (Some(DerefOp::Load(it)), _) if plain => {
                return self.load(inst, Place::deref(shader, it.pointer, it.access));
            }
            (Some(DerefOp::Store(it)), _) if plain => {
                self.store(
                    inst,
                    Place::deref(shader, it.pointer, it.access),
                    it.value,
                    it.mask,
                );
            }
            (_, Some(it)) if !it.io.flags.contains(IoFlags::FB_FETCH) => match it.value {
                Some(value) => {
                    self.store(inst, Place::Output(it, shader.ty(value)), value, it.mask)
                }
                None => return self.load(inst, Place::Output(it, shader.ty(inst))),
            },
            _ => {
                let memory = &mut self.state.memory;
                memory.observe(effects.reads);
                if !effects.writes.is_empty() {
                    memory.clobber(effects.writes);
                } else if is_ordered {
                    // It may have seen another invocation's store, which later loads must see too.
                    memory.clobber(effects.reads);
                } else if pure_read {
                    memory.in_use = true;
                    let version = memory.version(effects.reads);
                    self.number(inst, srcs, Context::Memory(version));
                }
            }
        }
        false
    }

    fn load(&mut self, inst: Inst, place: Place) -> bool {
        let (shader, scopes, memory) = (&*self.shader, &self.state.scopes, &mut self.state.memory);
        memory.facts.retain(|fact| scopes.is_open(fact.scope));
        let steps: &[Value] = if let Place::Deref { steps, .. } = &place {
            steps
        } else {
            &[]
        };
        let can_extract = self.options.restructure && shader.origin.can_compute(shader.ty(inst));
        // With robust access, a store beyond what is bound of a buffer is dropped, and a load from
        // there gives zero. Any place in a storage buffer may be one.
        let may_drop_stores = place.modes() == Modes::SSBO;
        let is_usable = |fact: &&Fact| {
            fact.source == Source::Load
                || !(may_drop_stores || is_only_for_stores(shader, shader.resolve(fact.value)))
        };
        let known = memory
            .facts
            .iter()
            .rev()
            .filter(is_usable)
            .find_map(|fact| {
                let rest = match fact.place.relation(shader, &place) {
                    Relation::Same => &[],
                    Relation::Holds(depth) if can_extract => &steps[depth..],
                    _ => return None,
                };
                let constant = rest.iter().all(|&step| known_index(shader, step).is_some());
                constant.then_some((fact.value, fact.source, rest))
            });
        if let Some((whole, source, rest)) = known {
            if source == Source::Load && !self.shader.flags(inst).contains(Flags::RELAXED) {
                // The earlier load now has to be as precise as this one.
                self.shader
                    .set_flags(whole, self.shader.flags(whole).without(Flags::RELAXED));
            }
            let mut b = Builder::replacing(self.shader, inst);
            let value = rest.iter().fold(b.resolve(whole), |whole, &step| {
                let index = b.step_index(step).expect("a constant step");
                b.extract(whole, index)
            });
            self.replace(inst, value);
            return !rest.is_empty();
        }
        for fact in memory.facts.iter_mut().filter(|fact| fact.unread.is_some()) {
            if fact.place.relation(shader, &place) != Relation::Disjoint {
                fact.unread = None;
            }
        }
        let value = inst.value();
        let scope = scopes.current;
        memory.remember(Fact {
            place,
            value,
            source: Source::Load,
            scope,
            unread: None,
        });
        false
    }

    fn store(&mut self, inst: Inst, place: Place, value: Value, mask: WriteMask) {
        let (shader, scopes, memory) = (
            &mut *self.shader,
            &self.state.scopes,
            &mut self.state.memory,
        );
        memory.facts.retain(|fact| scopes.is_open(fact.scope));
        let whole = mask == WriteMask::ALL;
        let is_output = place.modes() == Modes::OUTPUT;
        // That an output is written at all can matter, so a store of what was read there stays.
        let already_there = memory.facts.iter().any(|fact| {
            shader.resolve(fact.value) == value
                && (!is_output || fact.unread.is_some())
                && fact.place.relation(shader, &place) == Relation::Same
        });
        let own = (Modes::FUNCTION | Modes::PRIVATE).contains(place.modes());
        if already_there || (own && shader.op(value) == Op::Undef) {
            shader.remove(inst);
            self.changed = true;
            return;
        }
        memory.facts.retain(|fact| {
            let relation = place.relation(shader, &fact.place);
            if let (Relation::Same | Relation::Holds(_), Some((dead, epoch))) =
                (relation, fact.unread)
                && whole
                && epoch == scopes.epoch
            {
                shader.remove(dead);
                self.changed = true;
            }
            relation == Relation::Disjoint
        });
        memory.advance(place.modes());
        if whole {
            let unread = Some((inst, scopes.epoch));
            memory.remember(Fact {
                place,
                value,
                source: Source::Store,
                scope: scopes.current,
                unread,
            });
        }
    }
}
