//! Passes a geometry shader's output handle through its emits.
//!
//! The hardware knows the vertex that is being built by a handle. Each store of an output takes it,
//! and each emit and each end of a strip takes it and gives the next one. It starts as 0, and the
//! shader hands the last one back as it ends (`nak_nir_lower_gs_intrinsics.c`).
//!
//! ```text
//! store_output %a, 0, io=generic0          ast_nv %a, 0, 0, base=0x80
//! emit_vertex                              %h1 = emit_vertex_nv 0
//! store_output %b, 0, io=generic0    =>    ast_nv %b, %h1, 0, base=0x80
//! emit_vertex                              %h2 = emit_vertex_nv %h1
//!                                          final_primitive_nv %h2
//! ```

use ir_builder::{Builder, Rewrite};
use ir_core::intrinsics::{EmitVertex, EndPrimitive, StageOp};
use ir_core::{Inst, Name, Op, Type, Value};

use crate::intrinsics::{EmitVertexNv, EndPrimitiveNv, FinalPrimitiveNv};

/// The local variable that holds the current handle. The optimiser turns it into values later.
#[derive(Clone, Copy)]
pub(super) struct OutputHandle {
    local: Value,
}

impl OutputHandle {
    /// `b` is at the start of the shader.
    pub(super) fn declare(b: &mut Builder<'_>) -> Self {
        let local = b.local(Name::NONE, Type::U32);
        let first = b.imm_u32(0);
        b.store(local, first);
        Self { local }
    }

    pub(super) fn load(self, b: &mut Builder<'_>) -> Value {
        b.load(self.local)
    }

    /// Lowers `inst` if it emits a vertex, ends a strip or ends the shader.
    pub(super) fn lower(self, b: &mut Builder<'_>, inst: Inst) -> Rewrite {
        if b.op(inst) == Op::Return {
            let handle = self.load(b);
            b.effect(FinalPrimitiveNv { handle });
            return Rewrite::Changed;
        }
        let next = match b.intrinsic_of(inst) {
            Some(StageOp::EmitVertex(EmitVertex { stream })) => {
                let handle = self.load(b);
                b.emit(Type::U32, EmitVertexNv { handle, stream })
            }
            Some(StageOp::EndPrimitive(EndPrimitive { stream })) => {
                let handle = self.load(b);
                b.emit(Type::U32, EndPrimitiveNv { handle, stream })
            }
            _ => return Rewrite::Keep,
        };
        b.store(self.local, next);
        Rewrite::Remove
    }
}
