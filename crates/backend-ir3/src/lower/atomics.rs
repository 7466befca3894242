//! Brings atomics to the forms that the hardware has.
//!
//! Its atomics all read and write, take an integer operand, and order no other access. So an
//! increment, a decrement or a subtraction becomes a sum; a load or a store becomes a plain one,
//! which is whole at 32 bits; and an order becomes barriers around the operation:
//!
//! ```text
//! ssbo_atomic %buffer, 0, op=decrement, order=release    =>    barrier order=release|buffer
//!                                                              ssbo_atomic %buffer, 0, -1, op=add
//! ```

use ir_builder::{Builder, Rewrite};
use ir_core::intrinsics::*;
use ir_core::{Inst, Type, Value};

use crate::hardware::DWORD_BYTES;

/// How the plain access that stands for an atomic load or store behaves.
pub(super) const PLAIN_ACCESS: Access = Access::VOLATILE.with(Access::COHERENT);

/// An atomic operation, apart from the memory that it works on.
#[derive(Clone, Copy)]
pub(super) struct Atomic {
    pub(super) op: AtomicOp,
    pub(super) data: Option<Value>,
    pub(super) compare: Option<Value>,
    pub(super) scope: Scope,
    pub(super) order: Ordering,
}

/// What the hardware does for an [`Atomic`].
#[derive(Clone, Copy)]
pub(super) enum Form {
    Load,
    Store(Value),
    /// Its operands and its result are `u32`s.
    Update {
        op: AtomicOp,
        data: Value,
        compare: Option<Value>,
    },
}

impl Atomic {
    /// Builds it by `emit`, which gives a dword unless the form is a store. `memory` is the bit of an
    /// order for what it works on, which it always orders.
    pub(super) fn build(
        self,
        b: &mut Builder<'_>,
        memory: Ordering,
        emit: impl FnOnce(&mut Builder<'_>, Form) -> Value,
    ) -> Option<Value> {
        let form = self.form(b);
        self.fence(b, memory, Ordering::RELEASE, Ordering::MAKE_VISIBLE);
        let result = emit(b, form);
        self.fence(b, memory, Ordering::ACQUIRE, Ordering::MAKE_AVAILABLE);
        (self.op != AtomicOp::Store).then_some(result)
    }

    fn form(self, b: &mut Builder<'_>) -> Form {
        let data = self.data.map(|data| b.bitcast(data, Type::U32));
        let compare = self.compare.map(|compare| b.bitcast(compare, Type::U32));
        let (op, data) = match (self.op, data) {
            (AtomicOp::Increment, _) => (AtomicOp::Add, b.imm_u32(1)),
            (AtomicOp::Decrement, _) => (AtomicOp::Add, b.imm_u32(u32::MAX)),
            (_, None) => return Form::Load,
            (AtomicOp::Store, Some(data)) => return Form::Store(data),
            (AtomicOp::Sub, Some(data)) => (AtomicOp::Add, b.ineg(data)),
            (op, Some(data)) => (op, data),
        };
        Form::Update { op, data, compare }
    }

    /// The barrier for one `half` of the order, which has no use for the bit `of_other_half`.
    fn fence(self, b: &mut Builder<'_>, memory: Ordering, half: Ordering, of_other_half: Ordering) {
        let both = Ordering::ACQUIRE_RELEASE | Ordering::SEQUENTIAL;
        if !self.order.intersects(half | both) {
            return;
        }
        let directions = both | Ordering::ACQUIRE | Ordering::RELEASE;
        let rest = self
            .order
            .without(directions | of_other_half | Ordering::VOLATILE);
        b.effect(Barrier {
            execution: Scope::None,
            memory: self.scope,
            order: rest | memory | half,
        });
    }
}

/// Lowers `inst` if it is an atomic on a buffer, on shared memory or at an address.
pub(super) fn lower(b: &mut Builder<'_>, inst: Inst) -> Rewrite {
    let align = Align::bytes(DWORD_BYTES);
    let access = PLAIN_ACCESS;
    let mask = WriteMask::ALL;

    // The three kinds differ only in their names, and in the fields that say where the value lies.
    macro_rules! build {
        ($old:ident: $update:ident, $load:ident, $store:ident, $memory:ident, $($place:ident),+) => {{
            let $update { $($place,)+ op, data, compare, scope, order } = $old;
            let atomic = Atomic { op, data, compare, scope, order };
            atomic.build(b, Ordering::$memory, |b, form| match form {
                Form::Load => b.emit(Type::U32, $load { $($place,)+ align, access }),
                Form::Store(value) => b.emit(Type::VOID, $store { value, $($place,)+ align, access, mask }),
                Form::Update { op, data, compare } => {
                    let order = Ordering::NONE;
                    b.emit(Type::U32, $update { op, data: Some(data), compare, order, ..$old })
                }
            })
        }};
    }
    let result = match b.intrinsic_of(inst) {
        Some(MemoryOp::SsboAtomic(old)) => {
            build!(old: SsboAtomic, LoadSsbo, StoreSsbo, BUFFER, buffer, offset)
        }
        Some(MemoryOp::GlobalAtomic(old)) => {
            build!(old: GlobalAtomic, LoadGlobal, StoreGlobal, BUFFER, address)
        }
        Some(MemoryOp::SharedAtomic(old)) => {
            build!(old: SharedAtomic, LoadShared, StoreShared, SHARED, offset)
        }
        _ => return Rewrite::Keep,
    };
    match result {
        Some(dword) => Rewrite::Value(b.bitcast(dword, b.current_type())),
        None => Rewrite::Remove,
    }
}
