//! Atomic operations in the forms that the hardware has, for any memory.
//!
//! The instructions take an operand, give the old value and order nothing. So a step of 1 and a
//! subtraction become sums, a load and a store become plain coherent accesses, and the order that an
//! atomic asks for becomes barriers around it.

use ir_builder::Builder;
use ir_core::intrinsics::{Access, AtomicOp, Barrier, Ordering, Scope};
use ir_core::{AluOp, Type, Value};

/// How an atomic load or store reaches memory.
pub(crate) const ATOMIC_ACCESS: Access = Access::VOLATILE.with(Access::COHERENT);

/// What every atomic intrinsic has.
#[derive(Clone, Copy)]
pub(crate) struct Atomic {
    pub(crate) op: AtomicOp,
    pub(crate) data: Option<Value>,
    pub(crate) compare: Option<Value>,
    pub(crate) scope: Scope,
    pub(crate) order: Ordering,
}

/// The [`Atomic`] of an intrinsic that has its fields.
macro_rules! atomic_of {
    ($intrinsic:expr) => {
        $crate::atomics::Atomic {
            op: $intrinsic.op,
            data: $intrinsic.data,
            compare: $intrinsic.compare,
            scope: $intrinsic.scope,
            order: $intrinsic.order,
        }
    };
}
pub(crate) use atomic_of;

/// An atomic that the hardware has.
#[derive(Clone, Copy)]
pub(crate) enum Plain {
    Load,
    Store(Value),
    Update(Update),
}

/// A change to memory that gives the old value.
#[derive(Clone, Copy)]
pub(crate) struct Update {
    pub(crate) op: AtomicOp,
    pub(crate) data: Value,
    pub(crate) compare: Option<Value>,
}

impl Atomic {
    /// Builds the barriers, and between them whatever `access` does. `ty` is the result's type.
    pub(crate) fn lower<T>(
        self,
        b: &mut Builder<'_>,
        ty: Type,
        access: impl FnOnce(&mut Builder<'_>, Plain) -> T,
    ) -> T {
        let plain = self.plain(b, ty);
        self.barrier(b, Ordering::RELEASE, Ordering::MAKE_AVAILABLE);
        let result = access(b, plain);
        self.barrier(b, Ordering::ACQUIRE, Ordering::MAKE_VISIBLE);
        result
    }

    fn plain(self, b: &mut Builder<'_>, ty: Type) -> Plain {
        let data = || {
            self.data
                .expect("the validator checks an atomic's operands")
        };
        let (op, data) = match self.op {
            AtomicOp::Load => return Plain::Load,
            AtomicOp::Store => return Plain::Store(data()),
            AtomicOp::Increment => (AtomicOp::Add, b.imm_int(ty, 1)),
            AtomicOp::Decrement => (AtomicOp::Add, b.imm_int(ty, -1)),
            AtomicOp::Sub => (AtomicOp::Add, b.ineg(data())),
            op => (op, data()),
        };
        Plain::Update(Update {
            op,
            data,
            compare: self.compare,
        })
    }

    /// The barrier for one `side` of the order, if it has that. `transfer` belongs to that side.
    fn barrier(self, b: &mut Builder<'_>, side: Ordering, transfer: Ordering) {
        let both_sides = Ordering::ACQUIRE_RELEASE | Ordering::SEQUENTIAL;
        if !self.order.intersects(side | both_sides) {
            return;
        }
        let not_memory = both_sides
            | Ordering::ACQUIRE
            | Ordering::RELEASE
            | Ordering::MAKE_AVAILABLE
            | Ordering::MAKE_VISIBLE
            | Ordering::VOLATILE;
        b.effect(Barrier {
            execution: Scope::None,
            memory: self.scope,
            order: self.order.without(not_memory) | side | (self.order & transfer),
        });
    }
}

impl Update {
    /// What memory that held `old` is to hold, for where the hardware has no instruction.
    pub(crate) fn apply(self, b: &mut Builder<'_>, old: Value) -> Value {
        let op = match self.op {
            AtomicOp::Exchange => return self.data,
            AtomicOp::CompareSwap => {
                let expected = self.compare.expect("compare-and-swap has a comparand");
                let scalar = b.ty(old).scalar().expect("an atomic works on a number");
                let [old_bits, expected_bits] =
                    [old, expected].map(|value| b.bitcast(value, scalar.unsigned().into()));
                let matches = b.ieq(old_bits, expected_bits);
                return b.select(matches, self.data, old);
            }
            AtomicOp::Add => AluOp::IAdd,
            AtomicOp::SMin => AluOp::SMin,
            AtomicOp::UMin => AluOp::UMin,
            AtomicOp::SMax => AluOp::SMax,
            AtomicOp::UMax => AluOp::UMax,
            AtomicOp::And => AluOp::IAnd,
            AtomicOp::Or => AluOp::IOr,
            AtomicOp::Xor => AluOp::IXor,
            other => unreachable!("`{other}` was refused, or became another operation"),
        };
        b.alu(op, &[old, self.data])
    }
}
