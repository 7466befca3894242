//! What an instruction does besides computing its result.

use crate::intrinsics::{Access, CopyDeref, Load, LoadSystemValue, Store};
use crate::{BuiltIn, Inst, Modes, Op, Shader, Value};

crate::flags! {
    /// What passes may assume about an instruction.
    pub struct Traits {
        /// It can go if its result is unused.
        CAN_ELIMINATE = 0,
        /// Its result depends on its sources alone, so it can move, and two can be merged. It may
        /// still be undefined to run it where it did not run before, like a load out of bounds.
        CAN_REORDER = 1,
        /// Its result or effect depends on which other invocations run it at the same time.
        CONVERGENT = 2,
        /// It reads a value that the hardware or the driver supplies.
        SYSTEM_VALUE = 3,
        /// The invocation ends here. The next instruction is `unreachable`.
        NO_RETURN = 4,
        /// It is allowed only while I/O is in semantic form.
        SEMANTIC_IO = 5,
        /// It is allowed only while I/O is in legacy form.
        LEGACY_IO = 6,
        /// It is allowed only while I/O is in a driver's form.
        DRIVER_IO = 7,
        /// Its result can differ between invocations whose sources are equal.
        DIVERGENT = 8,
        /// Its result is the same in all active invocations of a subgroup, whatever its sources.
        UNIFORM = 9,
    }
}

/// The memory that an instruction touches, and what passes may do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Effects {
    /// Memory that it may read.
    pub reads: Modes,
    /// Memory that it may write.
    pub writes: Modes,
    /// What passes may assume.
    pub traits: Traits,
}

impl Effects {
    /// A function of its sources.
    pub const PURE: Self = Self::new(
        Modes::NONE,
        Modes::NONE,
        Traits::CAN_ELIMINATE.with(Traits::CAN_REORDER),
    );
    /// The worst case.
    pub const ANYTHING: Self = Self::new(
        Modes::ALL,
        Modes::ALL,
        Traits::CONVERGENT.with(Traits::DIVERGENT),
    );

    /// Effects from their parts.
    pub const fn new(reads: Modes, writes: Modes, traits: Traits) -> Self {
        Self {
            reads,
            writes,
            traits,
        }
    }

    /// Whether all of `traits` hold.
    #[inline]
    pub const fn has(self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }
}

impl Shader {
    /// What `inst` does. For an access through a deref, that depends on the deref's mode.
    ///
    /// Markers and terminators touch no memory, and can be neither eliminated nor reordered.
    #[inline]
    pub fn effects(&self, inst: impl Into<Inst>) -> Effects {
        let inst = inst.into();
        match self.op(inst) {
            Op::Intrinsic(opcode, _) => {
                self.narrow_effects(inst, self.intrinsic_info(opcode).effects())
            }
            Op::Opaque(opaque) => self[opaque].effects,
            Op::Call(_) => Effects::ANYTHING,
            Op::Local(_) => Effects::new(Modes::NONE, Modes::NONE, Traits::CAN_ELIMINATE),
            op if op.is_control() => Effects::new(Modes::NONE, Modes::NONE, Traits::NONE),
            _ => Effects::PURE,
        }
    }

    /// The effects of an intrinsic, where its operands say more than its declaration.
    fn narrow_effects(&self, inst: Inst, mut effects: Effects) -> Effects {
        const MOVABLE: Traits = Traits::CAN_ELIMINATE.with(Traits::CAN_REORDER);
        if let Some(load) = self.intrinsic(inst) {
            return self.load_effects(load);
        }
        // These are common, and none of the tests below can hold for them.
        if effects.has(Traits::SEMANTIC_IO) {
            return effects;
        }
        if let Some(Store { pointer, .. }) = self.intrinsic(inst) {
            effects.writes = self.modes_of(pointer);
        } else if let Some(CopyDeref { target, source, .. }) = self.intrinsic(inst) {
            effects.reads = self.modes_of(source);
            effects.writes = self.modes_of(target);
        } else if let Some(LoadSystemValue { which }) = self.intrinsic(inst) {
            if which.can_change() {
                effects.traits = effects.traits.without(Traits::CAN_REORDER);
            }
        } else if effects.traits.intersects(MOVABLE)
            && self.access(inst).is_some_and(Access::is_volatile)
        {
            effects.traits = effects.traits.without(MOVABLE);
        }
        effects
    }

    #[inline]
    fn load_effects(
        &self,
        Load {
            pointer, access, ..
        }: Load,
    ) -> Effects {
        let mut reads = self.modes_of(pointer);
        // The same bytes may be bound as a storage buffer too, and this load is to see them.
        let sees_stores = Access::ALIASED | Access::NON_PRIVATE;
        if reads == Modes::UBO && (access.is_ordered() || access.intersects(sees_stores)) {
            reads |= Modes::DEVICE;
        }
        if access.is_volatile() {
            return Effects::new(reads, Modes::NONE, Traits::NONE);
        }

        let builtin = || self[self.as_variable(pointer)?].attrs.builtin();
        let can_change =
            !Modes::READ_ONLY.contains(reads) || builtin().is_some_and(BuiltIn::can_change);
        let traits = Traits::CAN_ELIMINATE | Traits::CAN_REORDER.when(!can_change);
        Effects::new(reads, Modes::NONE, traits)
    }

    /// The memory that `pointer` may point into. In code that is not yet validated, it may be no pointer.
    #[inline]
    fn modes_of(&self, pointer: Value) -> Modes {
        self.mode(pointer).map_or(Modes::ALL, crate::Mode::set)
    }
}
