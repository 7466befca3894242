//! The ids of compute, task and mesh invocations, and the end of their threads.
//!
//! Threads fill in order, so an invocation's *position* is its thread's number times the width, plus
//! its lane. That is its local index too, unless derivatives need each four lanes to be a square. The
//! hardware gives a local id only to a compute shader whose width and height are powers of two (Mesa's
//! `brw_nir_lower_cs_intrinsics.c`), and gives a task or a mesh only the number of its workgroup.

use ir_backend::lowering::fit_system_value;
use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::{Barrier, LoadSystemValue, MemoryOp, Ordering, Scope};
use ir_core::{BuiltIn, ExecModeKind, Op, Scalar, Shader, Stage, Type, Value, Values};
use ir_passes::function::lower_returns;

use super::driver_value;
use crate::Key;
use crate::intrinsics::{DriverField, LoadLocalInvocationIndexIntel, LoadWorkgroupIndexIntel};
use crate::layout::StageLayout;

const U32X3: Type = Type::vector(Scalar::U32, 3);

/// The extents of a stage's workgroup.
fn size(shader: &Shader) -> [u32; 3] {
    shader
        .workgroup_size(&shader.entry_points[0])
        .unwrap_or([1; 3])
}

/// The invocations of a stage's workgroup.
pub(super) fn invocations(shader: &Shader) -> u32 {
    size(shader).iter().product()
}

/// A builder just before the shader's only return, which this makes if there are several.
pub(super) fn at_end(shader: &mut Shader) -> Builder<'_> {
    lower_returns(shader);
    let end = shader
        .all_insts()
        .filter(|&inst| shader.op(inst) == Op::Return)
        .last();
    Builder::at(shader, end.expect("`lower_returns` leaves a return"))
}

pub(super) fn lower(shader: &mut Shader, layout: &mut StageLayout, key: &Key) {
    let size = size(shader);
    let is_compute = layout.stage == Stage::Compute;
    let has_quads = shader.entry_points[0]
        .mode(ExecModeKind::DERIVATIVE_GROUP_QUADS)
        .is_some();
    let workgroup = Workgroup {
        size,
        width: layout.dispatch_width,
        is_compute,
        has_quads,
    };
    let has_ids =
        is_compute && !has_quads && size[0].is_power_of_two() && size[1].is_power_of_two();

    rewrite(shader, |b, LoadSystemValue { which }| {
        let value = match which {
            BuiltIn::LOCAL_INVOCATION_ID if has_ids && size != [1; 3] => {
                layout.generates_local_ids = true;
                let id = b.system_value(U32X3, which);
                workgroup.zero_flat_axes(b, id)
            }
            BuiltIn::LOCAL_INVOCATION_ID => workgroup.local_id(b),
            BuiltIn::LOCAL_INVOCATION_INDEX => workgroup.local_index(b),
            BuiltIn::NUM_SUBGROUPS => b.imm_u32(invocations(b).div_ceil(workgroup.width)),
            BuiltIn::WORKGROUP_ID if !is_compute => id_in_grid(b),
            // The walker counts from 0, whatever the dispatch's base.
            BuiltIn::WORKGROUP_ID if key.dispatch_base => {
                let id = b.system_value(U32X3, which);
                let base = driver_vector(b, DriverField::BaseWorkgroup);
                b.iadd(id, base)
            }
            // The grid of a mesh comes with its payload, since a task shader may choose it.
            BuiltIn::NUM_WORKGROUPS if is_compute => driver_vector(b, DriverField::NumWorkgroups),
            BuiltIn::DRAW_INDEX => driver_value(b, DriverField::DrawIndex, 0),
            _ => return Rewrite::Keep,
        };
        fit_system_value(b, value)
    });
    fence_shared_writes(shader);
}

fn driver_vector(b: &mut Builder<'_>, field: DriverField) -> Value {
    let axes = [0, 1, 2].map(|axis| driver_value(b, field, axis));
    b.vector(&axes)
}

struct Workgroup {
    size: [u32; 3],
    /// The lanes of a thread.
    width: u32,
    is_compute: bool,
    /// Whether each four lanes are a square of invocations.
    has_quads: bool,
}

impl Workgroup {
    fn position(&self, b: &mut Builder<'_>) -> Value {
        if self.size == [1; 3] {
            return b.imm_u32(0);
        }
        if !self.is_compute {
            return b.emit(Type::U32, LoadLocalInvocationIndexIntel {});
        }
        let lane = b.system_value(Type::U32, BuiltIn::SUBGROUP_INVOCATION);
        if invocations(b) <= self.width {
            return lane;
        }
        let thread = b.system_value(Type::U32, BuiltIn::SUBGROUP_ID);
        let earlier_lanes = b.imul_imm(thread, self.width);
        b.iadd(earlier_lanes, lane)
    }

    fn local_index(&self, b: &mut Builder<'_>) -> Value {
        let position = self.position(b);
        if !self.has_quads {
            return position;
        }
        // Two rows take consecutive positions. Among those, bit 1 picks the row, and the other bits
        // count the columns.
        let row_length = self.size[0];
        let in_rows = b.umod_imm(position, 2 * row_length);
        let earlier_rows = b.isub(position, in_rows);
        let halved = b.ushr_imm(in_rows, 1);
        let is_lower_row = b.iand_imm(halved, 1);
        let left_column = b.iand_imm(halved, !1);
        let is_right_column = b.iand_imm(in_rows, 1);
        let column = b.ior(left_column, is_right_column);
        let upper_row = b.imul_imm(is_lower_row, row_length);
        let row_start = b.iadd(earlier_rows, upper_row);
        b.iadd(row_start, column)
    }

    fn local_id(&self, b: &mut Builder<'_>) -> Value {
        let mut rest = self.local_index(b);
        let mut id = Values::new();
        for (axis, extent) in self.size.into_iter().enumerate() {
            let is_last = self.size[axis + 1..].iter().all(|&later| later == 1);
            id.push(if is_last {
                rest
            } else {
                b.umod_imm(rest, extent)
            });
            rest = if is_last {
                b.imm_u32(0)
            } else {
                b.udiv_imm(rest, extent)
            };
        }
        b.vector(&id)
    }

    /// `id`, with a constant 0 along each axis of extent 1.
    fn zero_flat_axes(&self, b: &mut Builder<'_>, id: Value) -> Value {
        let mut axes = b.components(id);
        for (axis, extent) in axes.iter_mut().zip(self.size) {
            if extent == 1 {
                *axis = b.imm_u32(0);
            }
        }
        b.vector(&axes)
    }
}

/// A task's or a mesh's workgroup id. Division is slow, and most grids are one row.
fn id_in_grid(b: &mut Builder<'_>) -> Value {
    let number = b.emit(Type::U32, LoadWorkgroupIndexIntel {});
    let grid = b.system_value(U32X3, BuiltIn::NUM_WORKGROUPS);
    let [columns, rows] = [0, 1].map(|axis| b.extract(grid, axis));
    let is_in_first_row = b.ult(number, columns);
    let in_first_row = |b: &mut Builder<'_>| {
        let zero = b.imm_u32(0);
        [number, zero, zero].into()
    };
    let elsewhere = |b: &mut Builder<'_>| {
        let (row_in_grid, x) = divide(b, number, columns);
        let (z, y) = divide(b, row_in_grid, rows);
        [x, y, z].into()
    };
    let id = b.if_else(is_in_first_row, &[Type::U32; 3], in_first_row, elsewhere);
    b.vector(&id)
}

/// The quotient and the remainder.
fn divide(b: &mut Builder<'_>, dividend: Value, divisor: Value) -> (Value, Value) {
    let quotient = b.udiv(dividend, divisor);
    let whole = b.imul(quotient, divisor);
    (quotient, b.isub(dividend, whole))
}

/// A write to shared memory can still be on its way when its thread ends, and would then land in the
/// memory of the next workgroup (Mesa's `brw_nir_fence_shared_stores.c`).
fn fence_shared_writes(shader: &mut Shader) {
    if shader.storage.shared_bytes == 0 {
        return;
    }
    lower_returns(shader);
    let mut depth = 0;
    let mut is_pending = false;
    for inst in shader.all_insts() {
        match (shader.op(inst), shader.intrinsic_of(inst)) {
            (Op::Block(_) | Op::If(_) | Op::Loop(_) | Op::Switch(_), _) => depth += 1,
            (Op::End(end), _) if !matches!(shader.label_op(shader.head(end)), Op::Body(_)) => {
                depth -= 1
            }
            (_, Some(MemoryOp::StoreShared(_) | MemoryOp::SharedAtomic(_))) => is_pending = true,
            // Only a barrier that every path meets serves.
            (_, Some(MemoryOp::Barrier(barrier)))
                if depth == 0 && barrier.order.contains(Ordering::SHARED) =>
            {
                is_pending = false;
            }
            _ => {}
        }
    }
    if is_pending {
        at_end(shader).effect(Barrier {
            execution: Scope::None,
            memory: Scope::Workgroup,
            order: Ordering::RELEASE | Ordering::SHARED,
        });
    }
}
