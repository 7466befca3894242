//! Computes an invocation's place in its workgroup from that of its thread.
//!
//! A compute thread has its x, y and z in special registers. A task or mesh thread has only a number.
//! Either way, threads fill warps in row order, and a derivative compares four lanes in a row.
//!
//! With `DerivativeGroupQuads` those four must be a block of 2 by 2 invocations. So the hardware
//! launches rows that are twice as long, and each stands for two rows of invocations (`nak_nir.c`):
//!
//! ```text
//! threads    0 1 2 3 4 5 6 7    =>    invocations    0 1 4 5
//!                                                    2 3 6 7
//! ```

use ir_backend::lowering::fit_system_value;
use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, ExecModeKind, Shader, Stage, Type, Value};

use crate::hardware::{WARP_SIZE, register};
use crate::lower::special_register;

/// A workgroup as its source declares it.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    size: [u32; 3],
    has_quads: bool,
    has_id_registers: bool,
}

/// In a task or mesh shader, `local_invocation_index` is left to stand for the thread's number.
pub(super) fn lower(shader: &mut Shader, shape: Shape) {
    rewrite(shader, |b, LoadSystemValue { which }| {
        let value = match which {
            BuiltIn::LOCAL_INVOCATION_ID => {
                let id = shape.invocation_id(b);
                b.vector(&id)
            }
            BuiltIn::LOCAL_INVOCATION_INDEX if shape.has_quads => {
                let id = shape.invocation_id(b);
                flatten(b, id, shape.size)
            }
            BuiltIn::LOCAL_INVOCATION_INDEX => shape.thread_number(b),
            BuiltIn::SUBGROUP_ID if shape.invocations() <= WARP_SIZE => b.imm_u32(0),
            BuiltIn::SUBGROUP_ID => {
                let thread = shape.thread_number(b);
                b.udiv_imm(thread, WARP_SIZE)
            }
            BuiltIn::NUM_SUBGROUPS => b.imm_u32(shape.invocations().div_ceil(WARP_SIZE)),
            _ => return Rewrite::Keep,
        };
        fit_system_value(b, value)
    });
}

impl Shape {
    pub(super) fn of(shader: &Shader, stage: Stage) -> Self {
        let entry = &shader.entry_points[0];
        // Text IR need not declare a size.
        let size = shader.workgroup_size(entry).unwrap_or([1; 3]);
        let is_even = size[0].is_multiple_of(2) && size[1].is_multiple_of(2);
        Self {
            size,
            has_quads: is_even && entry.mode(ExecModeKind::DERIVATIVE_GROUP_QUADS).is_some(),
            has_id_registers: stage == Stage::Compute,
        }
    }

    pub(super) fn invocations(self) -> u32 {
        self.size.iter().product()
    }

    /// The threads along each axis.
    pub(super) fn threads(self) -> [u32; 3] {
        let [width, height, depth] = self.size;
        if self.has_quads {
            [2 * width, height / 2, depth]
        } else {
            self.size
        }
    }

    fn thread_number(self, b: &mut Builder<'_>) -> Value {
        if !self.has_id_registers {
            return b.system_value(Type::U32, BuiltIn::LOCAL_INVOCATION_INDEX);
        }
        let id = self.thread_id(b);
        flatten(b, id, self.threads())
    }

    fn thread_id(self, b: &mut Builder<'_>) -> [Value; 3] {
        let threads = self.threads();
        let mut stride = 1;
        [0, 1, 2].map(|axis| {
            let extent = threads[axis as usize];
            if extent <= 1 {
                return b.imm_u32(0);
            }
            if self.has_id_registers {
                return special_register(b, register::LOCAL_ID + axis);
            }
            let number = self.thread_number(b);
            let steps = b.udiv_imm(number, stride);
            stride *= extent;
            // The last axis in use cannot wrap.
            if stride == self.invocations() {
                steps
            } else {
                b.umod_imm(steps, extent)
            }
        })
    }

    fn invocation_id(self, b: &mut Builder<'_>) -> [Value; 3] {
        let [x, y, z] = self.thread_id(b);
        if !self.has_quads {
            return [x, y, z];
        }
        let column = b.iand_imm(x, 1);
        let pair = b.ushr_imm(x, 1);
        let row = b.iand_imm(pair, 1);
        let left = b.iand_imm(pair, !1);
        let top = b.ishl_imm(y, 1);
        [b.ior(left, column), b.ior(top, row), z]
    }
}

/// The number of the place `id` in a grid of `size`, with x counting fastest.
fn flatten(b: &mut Builder<'_>, id: [Value; 3], size: [u32; 3]) -> Value {
    let mut number = id[2];
    for axis in [1, 0] {
        let earlier = b.imul_imm(number, size[axis]);
        number = b.iadd(earlier, id[axis]);
    }
    number
}
