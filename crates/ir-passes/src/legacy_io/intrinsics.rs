//! The intrinsics of legacy I/O.

use ir_core::{IoSemantics, Type};

ir_core::intrinsics! {
    /// I/O by driver location. An access is at `base + offset`, in the driver's own units.
    pub static LEGACY_IO: LegacyOp = "legacy_io";

    /// Reads an input.
    load_input_legacy => LoadInputLegacy {
        srcs: {
            /// Units past `base`.
            offset: U32,
        },
        optional: {
            /// Which vertex.
            index: U32,
            /// Where and how to interpolate.
            barycentric: F32x2,
        },
        indices: {
            /// The driver location.
            base: u32,
            /// The first 32-bit component.
            component: u32,
            /// The units of `offset` that make one slot.
            stride: u32,
            /// Which input `base` stands for.
            io: IoSemantics,
        },
        result: Vector,
        reads: [INPUT],
        flags: [CAN_ELIMINATE, CAN_REORDER, LEGACY_IO, DIVERGENT],
        check: |_, load, ty| check_access(load.io, load.component, load.stride, ty),
    }

    /// Reads back an output.
    load_output_legacy => LoadOutputLegacy {
        srcs: {
            /// Units past `base`.
            offset: U32,
        },
        optional: {
            /// Which vertex, primitive or view.
            index: U32,
        },
        indices: {
            /// The driver location.
            base: u32,
            /// The first 32-bit component.
            component: u32,
            /// The units of `offset` that make one slot.
            stride: u32,
            /// Which output `base` stands for.
            io: IoSemantics,
        },
        result: Vector,
        reads: [OUTPUT],
        flags: [CAN_ELIMINATE, LEGACY_IO, DIVERGENT],
        check: |_, load, ty| check_access(load.io, load.component, load.stride, ty),
    }

    /// Writes an output.
    store_output_legacy => StoreOutputLegacy {
        srcs: {
            /// What to write.
            value: Vector,
            /// Units past `base`.
            offset: U32,
        },
        optional: {
            /// Which vertex, primitive or view.
            index: U32,
        },
        indices: {
            /// The driver location.
            base: u32,
            /// The first 32-bit component.
            component: u32,
            /// The units of `offset` that make one slot.
            stride: u32,
            /// Which output `base` stands for.
            io: IoSemantics,
        },
        writes: [OUTPUT],
        flags: [LEGACY_IO],
        check: |shader, store, _| {
            check_access(store.io, store.component, store.stride, shader.ty(store.value))
        },
    }
}

fn check_access(
    io: IoSemantics,
    component: u32,
    stride: u32,
    ty: Type,
) -> Result<(), &'static str> {
    if component != u32::from(io.component) || stride == 0 {
        return Err("its component is not that of its semantics, or its stride is 0");
    }
    io.check(ty)
}
