//! Intrinsics on memory that is reached by offset or address.

use super::{Access, Align, AtomicOp, Ordering, Scope, WriteMask};

crate::symbols! {
    /// Which kind of buffer a descriptor holds.
    pub enum BufferKind {
        /// A uniform buffer.
        Uniform = "uniform",
        /// A storage buffer.
        Storage = "storage",
    }
}

crate::intrinsics! {
    /// Explicit memory, descriptors and barriers. Memory holds a `bool` as a 32-bit integer.
    pub static MEMORY: MemoryOp = "memory";

    /// Reads a loose uniform from the driver's uniform storage.
    load_uniform => LoadUniform {
        srcs: {
            /// The offset, in the units that the lowering was given.
            offset: U32,
        },
        indices: {
            /// Added to the offset.
            base: u32,
            /// How far past `base` it can read.
            range: u32,
        },
        result: Numbers,
        reads: [UNIFORM],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads a uniform buffer.
    load_ubo => LoadUbo {
        srcs: {
            /// The buffer's index.
            buffer: U32,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
        },
        result: Numbers,
        reads: [UBO],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads a storage buffer.
    load_ssbo => LoadSsbo {
        srcs: {
            /// The buffer's index.
            buffer: U32,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
        },
        result: Numbers,
        reads: [SSBO],
        flags: [CAN_ELIMINATE],
    }

    /// Writes a storage buffer.
    store_ssbo => StoreSsbo {
        srcs: {
            /// What to write.
            value: Numbers,
            /// The buffer's index.
            buffer: U32,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
            /// Which components to write.
            mask: WriteMask,
        },
        writes: [SSBO],
    }

    /// Reads shared memory.
    load_shared => LoadShared {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
        },
        result: Numbers,
        reads: [SHARED],
        flags: [CAN_ELIMINATE],
    }

    /// Writes shared memory.
    store_shared => StoreShared {
        srcs: {
            /// What to write.
            value: Numbers,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
            /// Which components to write.
            mask: WriteMask,
        },
        writes: [SHARED],
    }

    /// Reads this invocation's scratch memory.
    load_scratch => LoadScratch {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
        },
        result: Numbers,
        reads: [FUNCTION],
        flags: [CAN_ELIMINATE, DIVERGENT],
    }

    /// Writes this invocation's scratch memory.
    store_scratch => StoreScratch {
        srcs: {
            /// What to write.
            value: Numbers,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
            /// Which components to write.
            mask: WriteMask,
        },
        writes: [FUNCTION],
    }

    /// Reads memory at an address.
    load_global => LoadGlobal {
        srcs: {
            /// The address.
            address: U64,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
        },
        result: Numbers,
        reads: [GLOBAL],
        flags: [CAN_ELIMINATE],
    }

    /// Writes memory at an address.
    store_global => StoreGlobal {
        srcs: {
            /// What to write.
            value: Numbers,
            /// The address.
            address: U64,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
            /// Which components to write.
            mask: WriteMask,
        },
        writes: [GLOBAL],
    }

    /// Reads the task payload.
    load_task_payload => LoadTaskPayload {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
        },
        result: Numbers,
        reads: [TASK_PAYLOAD],
        flags: [CAN_ELIMINATE],
    }

    /// Writes the task payload.
    store_task_payload => StoreTaskPayload {
        srcs: {
            /// What to write.
            value: Numbers,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
            /// How the access behaves.
            access: Access,
            /// Which components to write.
            mask: WriteMask,
        },
        writes: [TASK_PAYLOAD],
    }

    /// Reads push constants.
    load_push_constant => LoadPushConstant {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
        },
        result: Numbers,
        reads: [PUSH_CONSTANT],
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// Reads the shader's own constant data.
    load_constant_data => LoadConstantData {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset or address.
            align: Align,
        },
        result: Numbers,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The size of a storage buffer, in bytes.
    get_buffer_size => GetBufferSize {
        srcs: {
            /// The buffer's index.
            buffer: U32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The index of the buffer at a set and binding. Only the driver knows what the number means.
    vulkan_resource_index => VulkanResourceIndex {
        srcs: {
            /// The element of the binding's array.
            element: U32,
        },
        indices: {
            /// The kind of descriptor.
            kind: BufferKind,
            /// The descriptor set.
            set: u32,
            /// The binding.
            binding: u32,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The index of another buffer of the same binding.
    vulkan_resource_reindex => VulkanResourceReindex {
        srcs: {
            /// The buffer's index.
            buffer: U32,
            /// How many elements further on.
            delta: U32,
        },
        indices: {
            /// The kind of descriptor.
            kind: BufferKind,
        },
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// An atomic operation on a storage buffer.
    ssbo_atomic => SsboAtomic {
        srcs: {
            /// The buffer's index.
            buffer: U32,
            /// The offset in bytes.
            offset: U32,
        },
        optional: {
            /// The operand.
            data: Numbers,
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
        },
        result: Any,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| this.op.check(shader, [this.data, this.compare], ty),
    }

    /// An atomic operation on shared memory.
    shared_atomic => SharedAtomic {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        optional: {
            /// The operand.
            data: Numbers,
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
        },
        result: Any,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| this.op.check(shader, [this.data, this.compare], ty),
    }

    /// An atomic operation at an address.
    global_atomic => GlobalAtomic {
        srcs: {
            /// The address.
            address: U64,
        },
        optional: {
            /// The operand.
            data: Numbers,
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
        },
        result: Any,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| this.op.check(shader, [this.data, this.compare], ty),
    }

    /// An atomic operation on the task payload.
    task_payload_atomic => TaskPayloadAtomic {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        optional: {
            /// The operand.
            data: Numbers,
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
        },
        result: Any,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| this.op.check(shader, [this.data, this.compare], ty),
    }

    /// An atomic operation on the counter at an offset in an atomic-counter buffer.
    counter_atomic => CounterAtomic {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        optional: {
            /// The operand.
            data: Numbers,
            /// What compare-and-swap expects.
            compare: Scalar,
        },
        indices: {
            /// The operation.
            op: AtomicOp,
            /// The binding.
            binding: u32,
        },
        result: Any,
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [DIVERGENT],
        check: |shader, this, ty| this.op.check(shader, [this.data, this.compare], ty),
    }

    /// Waits for other invocations, orders memory, or both.
    barrier => Barrier {
        indices: {
            /// The invocations that wait for each other, if any.
            execution: Scope,
            /// The invocations that memory is ordered among.
            memory: Scope,
            /// The order that it imposes.
            order: Ordering,
        },
        reads: [VISIBLE],
        writes: [VISIBLE],
        flags: [CONVERGENT],
    }

    /// A place in a storage buffer, as the pointer that a cooperative matrix's load or store takes.
    ssbo_pointer => SsboPointer {
        srcs: {
            /// The buffer's index.
            buffer: U32,
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset.
            align: Align,
        },
        result: Pointer,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// A place in shared memory, as the pointer that a cooperative matrix's load or store takes.
    shared_pointer => SharedPointer {
        srcs: {
            /// The offset in bytes.
            offset: U32,
        },
        indices: {
            /// The alignment of the offset.
            align: Align,
        },
        result: Pointer,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }
}
