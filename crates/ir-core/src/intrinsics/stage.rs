//! Intrinsics that belong to particular stages, and system values.

use super::Scope;
use crate::BuiltIn;
use crate::validate::require;

crate::symbols! {
    /// Which of two ways of ending a fragment the source used.
    pub enum DiscardKind {
        /// The original one, which some drivers treat as demotion.
        Kill = "kill",
        /// The one that always stops the invocation.
        Terminate = "terminate",
    }
}

crate::symbols! {
    /// The direction of a derivative.
    pub enum Axis {
        /// Along the window's x.
        X = "x",
        /// Along the window's y.
        Y = "y",
        /// The sum of both magnitudes.
        Width = "width",
    }
}

crate::symbols! {
    /// Which invocations of a quad a derivative compares.
    pub enum Detail {
        /// As the implementation likes.
        Any = "any",
        /// This invocation's own row or column.
        Fine = "fine",
        /// One row or column for the whole quad.
        Coarse = "coarse",
    }
}

crate::symbols! {
    /// A part of the blend constant.
    pub enum BlendPart {
        /// Red, as a float.
        R = "r",
        /// Green, as a float.
        G = "g",
        /// Blue, as a float.
        B = "b",
        /// Alpha, as a float.
        A = "a",
        /// All four as unorm bytes, red lowest.
        Rgba8 = "rgba8",
        /// Alpha as a unorm byte, four times.
        Aaaa8 = "aaaa8",
    }
}

fn is_stream(stream: u32) -> Result<(), &'static str> {
    require(
        stream < 4,
        "its stream is past the limit of 4 geometry streams",
    )
}

crate::intrinsics! {
    /// System values, and what only fragment, geometry, task or mesh shaders do.
    pub static STAGE: StageOp = "stage";

    /// A built-in input that no earlier stage writes. It has the type that the API gives it, with either
    /// signedness; the sample mask is its first word.
    load_system_value => LoadSystemValue {
        indices: {
            /// Which value.
            which: BuiltIn,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The vertex index, less the draw's base vertex.
    load_vertex_id_zero_based => LoadVertexIdZeroBased {
        result: U32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE, DIVERGENT],
    }

    /// The equation of one of OpenGL's user clip planes.
    load_user_clip_plane => LoadUserClipPlane {
        indices: {
            /// Which plane.
            plane: u32,
        },
        result: F32x4,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE],
    }

    /// What OpenGL's alpha test compares with.
    load_alpha_reference => LoadAlphaReference {
        result: F32,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE],
    }

    /// A part of the blend constant.
    load_blend_constant => LoadBlendConstant {
        indices: {
            /// Which component or packing.
            part: BlendPart,
        },
        result: Scalar,
        flags: [CAN_ELIMINATE, CAN_REORDER, SYSTEM_VALUE],
    }

    /// A counter that never decreases, as 64 bits.
    shader_clock => ShaderClock {
        indices: {
            /// The invocations that share the clock.
            scope: Scope,
        },
        result: Ints,
        reads: [VISIBLE],
        flags: [CAN_ELIMINATE, DIVERGENT],
        check: |_, _, ty| require(ty.bits() >= 32 && ty.bits() * ty.components() == 64, "its result is not 64 bits"),
    }

    /// Ends the invocation, and drops its fragment.
    discard => Discard {
        indices: {
            /// How the source spelt it.
            kind: DiscardKind,
        },
        reads: [VISIBLE],
        flags: [NO_RETURN, CONVERGENT],
    }

    /// `discard`, in the invocations where the condition holds.
    discard_if => DiscardIf {
        srcs: {
            /// Whether to do it.
            condition: Bool,
        },
        indices: {
            /// How the source spelt it.
            kind: DiscardKind,
        },
        reads: [VISIBLE],
        flags: [CONVERGENT],
    }

    /// Drops the fragment. The invocation runs on as a helper, and writes no more memory.
    demote => Demote {
        reads: [VISIBLE],
        flags: [CONVERGENT],
    }

    /// `demote`, in the invocations where the condition holds.
    demote_if => DemoteIf {
        srcs: {
            /// Whether to do it.
            condition: Bool,
        },
        reads: [VISIBLE],
        flags: [CONVERGENT],
    }

    /// Whether the invocation is a helper now.
    is_helper => IsHelper {
        result: Bool,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// How a value changes between neighbours in a quad.
    derivative => Derivative {
        srcs: {
            /// The value.
            value: Floats,
        },
        indices: {
            /// The direction.
            axis: Axis,
            /// Which neighbours to use.
            detail: Detail,
        },
        result: Floats,
        flags: [CAN_ELIMINATE, CONVERGENT],
        check: |shader, this, ty| require(shader.ty(this.value) == ty, "its result and its value differ in type"),
    }

    /// Emits the outputs as a vertex, and leaves them undefined.
    emit_vertex => EmitVertex {
        indices: {
            /// The stream.
            stream: u32,
        },
        reads: [OUTPUT],
        writes: [OUTPUT],
        check: |_, this, _| is_stream(this.stream),
    }

    /// Ends the current strip.
    end_primitive => EndPrimitive {
        indices: {
            /// The stream.
            stream: u32,
        },
        reads: [OUTPUT],
        check: |_, this, _| is_stream(this.stream),
    }

    /// `emit_vertex`, told which vertex it emits.
    emit_vertex_with_counter => EmitVertexWithCounter {
        srcs: {
            /// How many vertices the stream has had so far.
            count: U32,
        },
        indices: {
            /// The stream.
            stream: u32,
        },
        reads: [OUTPUT],
        writes: [OUTPUT],
        check: |_, this, _| is_stream(this.stream),
    }

    /// `end_primitive`, told how many vertices came before.
    end_primitive_with_counter => EndPrimitiveWithCounter {
        srcs: {
            /// How many vertices the stream has had so far.
            count: U32,
        },
        indices: {
            /// The stream.
            stream: u32,
        },
        reads: [OUTPUT],
        check: |_, this, _| is_stream(this.stream),
    }

    /// Says how many vertices a stream got, as the shader ends.
    set_vertex_count => SetVertexCount {
        srcs: {
            /// How many vertices the stream has had so far.
            count: U32,
        },
        indices: {
            /// The stream.
            stream: u32,
        },
        reads: [OUTPUT],
        check: |_, this, _| is_stream(this.stream),
    }

    /// Says how large the mesh is, before any of it is written.
    set_mesh_outputs => SetMeshOutputs {
        srcs: {
            /// The number of vertices.
            vertices: U32,
            /// The number of primitives.
            primitives: U32,
        },
        reads: [OUTPUT],
        writes: [OUTPUT],
        flags: [CONVERGENT],
    }

    /// Ends a task shader, and launches mesh workgroups.
    emit_mesh_tasks => EmitMeshTasks {
        srcs: {
            /// Mesh workgroups along x.
            x: U32,
            /// Mesh workgroups along y.
            y: U32,
            /// Mesh workgroups along z.
            z: U32,
        },
        optional: {
            /// The payload variable, while there is one.
            payload: Pointer,
        },
        reads: [VISIBLE],
        flags: [NO_RETURN, CONVERGENT],
    }
}
