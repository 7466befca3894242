//! Intrinsics on derefs and parameters.

use super::{Access, Align, AtomicOp, Ordering, Scope, WriteMask};
use crate::validate::require;
use crate::{Length, Mode, Shader, Type, Value};

fn interpolates(shader: &Shader, pointer: Value, result: Type) -> Result<(), &'static str> {
    require(
        shader.pointee(pointer) == Some(result),
        "its result is not what the deref points at",
    )
}

crate::intrinsics! {
    /// Access to variables through derefs, before I/O and memory are lowered.
    pub static DEREF: DerefOp = "deref";

    /// Reads what a deref points at.
    load => Load {
        srcs: {
            /// What to read.
            pointer: Pointer,
        },
        indices: {
            /// How the access behaves.
            access: Access,
            /// The address's alignment.
            align: Align,
            /// The scope of `make_visible`.
            scope: Scope,
        },
        result: Any,
        reads: [ALL],
        flags: [CAN_ELIMINATE],
        check: |shader, this, ty| require(shader.pointee(this.pointer) == Some(ty), "its result is not what the deref points at"),
    }

    /// Writes what a deref points at.
    store => Store {
        srcs: {
            /// What to write.
            pointer: Pointer,
            /// The new contents.
            value: Any,
        },
        indices: {
            /// How the access behaves.
            access: Access,
            /// The address's alignment.
            align: Align,
            /// The scope of `make_available`.
            scope: Scope,
            /// Which components of a vector to write.
            mask: WriteMask,
        },
        writes: [ALL],
        check: |shader, this, _| {
            require(shader.pointee(this.pointer) == Some(shader.ty(this.value)), "its value is not what the deref points at")?;
            require(this.mask == WriteMask::ALL || shader.ty(this.value).is_vector(), "only a vector has a write mask")
        },
    }

    /// Copies between two derefs of one type, as a load and then a store would.
    copy => CopyDeref {
        srcs: {
            /// What to write.
            target: Pointer,
            /// What to read.
            source: Pointer,
        },
        indices: {
            /// How the write behaves.
            access: Access,
            /// How the read behaves.
            source_access: Access,
        },
        reads: [ALL],
        writes: [ALL],
        check: |shader, this, _| require(shader.pointee(this.target) == shader.pointee(this.source), "its derefs point at different types"),
    }

    /// An atomic operation on what a deref points at, which may be an atomic counter.
    deref_atomic => DerefAtomic {
        srcs: {
            /// The scalar to operate on.
            pointer: Pointer,
        },
        optional: {
            /// The operand.
            data: Vector,
            /// What compare-and-swap expects.
            compare: Scalar,
        },
        indices: {
            /// The operation.
            op: AtomicOp,
            /// The invocations that it is atomic among.
            scope: Scope,
            /// The order that it imposes.
            order: Ordering,
            /// The order when compare-and-swap finds something else.
            unequal_order: Ordering,
        },
        result: Any,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| {
            let operand = this.data.map_or(ty, |data| shader.ty(data));
            require(shader.pointee(this.pointer) == Some(operand), "it does not work on what the deref points at")?;
            this.op.check(shader, [this.data, this.compare], ty)
        },
    }

    /// A fragment input, interpolated inside the covered area.
    interp_at_centroid => InterpAtCentroid {
        srcs: {
            /// The input, or a part of it.
            pointer: Pointer,
        },
        result: Floats,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, DIVERGENT],
        check: |shader, this, ty| interpolates(shader, this.pointer, ty),
    }

    /// A fragment input, interpolated at one sample.
    interp_at_sample => InterpAtSample {
        srcs: {
            /// The input, or a part of it.
            pointer: Pointer,
            /// The sample's number.
            sample: U32,
        },
        result: Floats,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
        check: |shader, this, ty| interpolates(shader, this.pointer, ty),
    }

    /// A fragment input, interpolated at an offset from the pixel's centre.
    interp_at_offset => InterpAtOffset {
        srcs: {
            /// The input, or a part of it.
            pointer: Pointer,
            /// The offset, in pixels.
            offset: Floats,
        },
        result: Floats,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
        check: |shader, this, ty| {
            require(shader.ty(this.offset).components() == 2, "its offset does not have two components")?;
            interpolates(shader, this.pointer, ty)
        },
    }

    /// The number of elements in the run-time array that ends a storage block.
    array_length => ArrayLength {
        srcs: {
            /// The block.
            block: Pointer,
        },
        result: Int,
        flags: [CAN_ELIMINATE, CAN_REORDER],
        check: |shader, this, _| {
            let last = shader.pointee(this.block).and_then(|ty| shader.as_struct(ty)?.members.last());
            let unsized_tail = last.and_then(|last| shader.as_array(last.ty)).is_some_and(|a| a.length == Length::Runtime);
            require(unsized_tail && shader.mode(this.block) != Some(Mode::Function), "its block does not end in a run-time array")
        },
    }

    /// One argument of the current function.
    load_param => LoadParam {
        indices: {
            /// The parameter's position.
            index: u32,
        },
        result: Any,
        flags: [CAN_ELIMINATE, CAN_REORDER, DIVERGENT],
    }

    /// Does nothing.
    nop => Nop {
        flags: [CAN_ELIMINATE],
    }
}

impl Load {
    /// A load with no qualifiers.
    pub fn plain(pointer: Value) -> Self {
        Self {
            pointer,
            access: Access::NONE,
            align: Align::NATURAL,
            scope: Scope::None,
        }
    }
}

impl Store {
    /// A store of a whole value, with no qualifiers.
    pub fn plain(pointer: Value, value: Value) -> Self {
        let access = Access::NONE;
        let align = Align::NATURAL;
        Self {
            pointer,
            value,
            access,
            align,
            scope: Scope::None,
            mask: WriteMask::ALL,
        }
    }
}
