//! From semantic I/O and system values to memory accesses, exports and arguments.

mod arguments;
mod exports;
mod fragment_input;
mod fragment_output;
mod geometry;
mod mesh;
mod outputs;
mod system_values;
mod tessellation;
mod vertex_input;

use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{
    Access, Align, Barrier, LoadShared, Ordering, Scope, StoreShared, WriteMask,
};
use ir_core::{IoAccess, Op, Shader, Stage, Type, Value};

use self::arguments::Arguments;
pub(crate) use self::arguments::drop_unused_arguments;

use crate::NextStage;
use crate::hardware::Bits;
use crate::layout::{Argument, Layout, StageLayout};

/// Lowers every input, output, system value and push constant, and returns the arguments used.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_io(
    shader: &mut Shader,
    layout: &Layout,
    stage: &StageLayout,
) -> Result<Vec<Argument>, PassError> {
    let args = &mut Arguments::default();
    let Layout {
        tessellation,
        geometry,
        mesh,
        raster,
        fragment,
        ..
    } = layout;
    match stage.stage {
        Stage::Vertex => vertex_input::lower(shader, args, &layout.vertex_input),
        Stage::TessControl if let Some(it) = tessellation => {
            tessellation::lower_control(shader, args, it)
        }
        Stage::TessEval if let Some(it) = tessellation => {
            tessellation::lower_evaluation(shader, args, it)
        }
        Stage::Geometry if let (Some(it), Some(raster)) = (geometry, raster) => {
            geometry::lower(shader, args, it, raster)?;
        }
        Stage::Task => mesh::lower_task(shader),
        Stage::Mesh if let (Some(it), Some(raster)) = (mesh, raster) => {
            mesh::lower(shader, args, it, raster)?
        }
        Stage::Fragment if let Some(it) = fragment => {
            fragment_output::lower(shader, it)?;
            fragment_input::lower(shader, args, it);
        }
        _ => {}
    }
    match stage.feeds {
        Some(NextStage::TessControl) if let Some(it) = tessellation => {
            outputs::hand_on(
                shader,
                args,
                &it.inputs,
                crate::layout::TessellationLayout::RESERVED_BYTES,
            )?;
        }
        Some(NextStage::Geometry) if let Some(it) = geometry => {
            outputs::hand_on(shader, args, &it.inputs, 0)?
        }
        Some(_) if let Some(it) = raster => exports::lower_outputs(shader, args, it)?,
        _ => {}
    }
    system_values::lower(shader, args, layout);
    arguments::lower_push_constants(shader, args);
    shader.storage.shared_bytes = shader.storage.shared_bytes.max(stage.lds_bytes);
    Ok(args.list())
}

/// Adds code that every invocation runs last.
fn at_end(shader: &mut Shader, mut add: impl FnMut(&mut Builder<'_>)) {
    ir_passes::function::lower_returns(shader);
    rewrite_each(shader, |b, inst| {
        if b.op(inst) == Op::Return {
            add(b);
        }
        Rewrite::Keep
    });
}

/// `base + index * stride`.
fn element(b: &mut Builder<'_>, base: Value, index: Value, stride: u32) -> Value {
    let index = b.bitcast(index, Type::U32);
    let skipped = b.imul_imm(index, stride);
    b.iadd(base, skipped)
}

fn load_lds(b: &mut Builder<'_>, ty: Type, address: Value, bytes: u32) -> Value {
    let offset = b.iadd_imm(address, bytes);
    b.emit(
        ty,
        LoadShared {
            offset,
            align: Align::NATURAL,
            access: Access::NONE,
        },
    )
}

fn store_lds(b: &mut Builder<'_>, value: Value, mask: WriteMask, address: Value, bytes: u32) {
    let offset = b.iadd_imm(address, bytes);
    b.effect(StoreShared {
        value,
        offset,
        align: Align::NATURAL,
        access: Access::NONE,
        mask,
    });
}

/// Does `access` in LDS, `bytes` into the record at `record`. Without a place there, a load is
/// undefined and a store is dropped.
fn access_lds(b: &mut Builder<'_>, access: IoAccess, record: Value, bytes: Option<u32>) -> Rewrite {
    let (ty, address) = (
        b.current_type(),
        element(b, record, access.offset, crate::hardware::SLOT_BYTES),
    );
    match (access.value, bytes) {
        (None, Some(bytes)) => Rewrite::Value(load_lds(b, ty, address, bytes)),
        (None, None) => Rewrite::Value(b.undef(ty)),
        (Some(value), _) => {
            if let Some(bytes) = bytes {
                store_lds(b, value, access.mask, address, bytes);
            }
            Rewrite::Remove
        }
    }
}

fn lds_barrier(b: &mut Builder<'_>) {
    let order = Ordering::ACQUIRE_RELEASE | Ordering::SHARED;
    b.effect(Barrier {
        execution: Scope::Workgroup,
        memory: Scope::Workgroup,
        order,
    });
}

/// Outputs that invocations share are in LDS now, so a barrier on them must order that.
fn order_lds_with_outputs(shader: &mut Shader) {
    ir_builder::rewrite(shader, |b, barrier: Barrier| {
        if barrier.execution != Scope::Workgroup && !barrier.order.contains(Ordering::OUTPUT) {
            return Rewrite::Keep;
        }
        let order = barrier.order
            | Ordering::SHARED
            | Ordering::ACQUIRE_RELEASE.when(barrier.order.is_empty());
        b.effect(Barrier {
            order,
            memory: barrier.memory.max(Scope::Workgroup),
            ..barrier
        });
        Rewrite::Remove
    });
}

fn field(b: &mut Builder<'_>, word: Value, bits: Bits) -> Value {
    let shifted = b.ushr_imm(word, bits.first);
    b.iand_imm(shifted, bits.mask())
}

/// A dword with these fields, and 0 elsewhere.
fn pack(b: &mut Builder<'_>, fields: &[(Option<Value>, Bits)]) -> Value {
    let mut word = b.imm_u32(0);
    for &(value, bits) in fields {
        let Some(value) = value else { continue };
        let masked = b.iand_imm(value, bits.mask());
        let placed = b.ishl_imm(masked, bits.first);
        word = b.ior(word, placed);
    }
    word
}
