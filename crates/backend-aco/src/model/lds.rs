//! LDS.
//!
//! The executor runs the two halves of a wave one after the other, for the whole draw. So what the
//! first half stores is kept by vertex, and reaches the second half's LDS at its first barrier.

use ir_core::intrinsics::{MemoryOp, Scope};
use ir_core::{Stage, Type, Value};
use ir_exec::{Handled, Invocation, Stop};

use super::{AcoModel, Space, rule};
use crate::NextStage;
use crate::hardware::DWORD_BYTES;
use crate::layout::TessellationLayout;

/// The vertices that the first half of a wave leaves in LDS.
struct Inputs {
    start: u32,
    stride: u32,
}

impl AcoModel {
    /// Checks `op` if it is about LDS, and executes it in the stages that have none in the API.
    pub(super) fn access_lds(
        &mut self,
        run: &mut dyn Invocation,
        op: MemoryOp,
    ) -> Result<Handled, Stop> {
        let is_own = self.work().stage <= Stage::Geometry;
        match op {
            MemoryOp::Barrier(barrier)
                if is_own && barrier.execution == Scope::Workgroup && !self.group.has_inputs =>
            {
                self.receive_inputs()?;
                return Ok(Handled::No);
            }
            MemoryOp::LoadShared(load) => {
                let ty = run.result_type();
                check_alignment(run, load.offset, ty)?;
                if is_own {
                    let start = run.u32(load.offset)?;
                    self.load_words(run, Space::Lds, start.into());
                }
            }
            MemoryOp::StoreShared(store) => {
                let ty = run.shader().ty(store.value);
                check_alignment(run, store.offset, ty)?;
                if is_own {
                    let (space, start) =
                        self.store_place(run, run.u32(store.offset)?, bytes_of(ty))?;
                    self.store_words(run, space, start.into(), store.value, store.mask);
                }
            }
            _ => return Ok(Handled::No),
        }
        Ok(if is_own { Handled::Yes } else { Handled::No })
    }

    fn inputs(&self) -> Result<Inputs, Stop> {
        let stage = self.stage()?;
        Ok(
            if stage.stage == Stage::TessControl || stage.feeds == Some(NextStage::TessControl) {
                Inputs {
                    start: TessellationLayout::RESERVED_BYTES,
                    stride: self.tessellation()?.input_stride,
                }
            } else {
                Inputs {
                    start: 0,
                    stride: self.geometry()?.input_stride,
                }
            },
        )
    }

    /// Where a store of `bytes` at `offset` goes.
    fn store_place(
        &self,
        run: &dyn Invocation,
        offset: u32,
        bytes: u32,
    ) -> Result<(Space, u32), Stop> {
        let stage = self.stage()?;
        if !stage.is_first_half() {
            rule(
                offset.saturating_add(bytes) <= stage.lds_bytes,
                "it writes past its workgroup's LDS",
            )?;
            return Ok((Space::Lds, offset));
        }
        let Inputs { start, stride } = self.inputs()?;
        let inside = offset.wrapping_sub(start + self.first_half_thread(run)? * stride);
        rule(
            !run.is_spare() && inside.saturating_add(bytes) <= stride,
            "it writes LDS outside its own vertex",
        )?;
        Ok((Space::Handover(run.index()), inside))
    }

    fn receive_inputs(&mut self) -> Result<(), Stop> {
        self.group.has_inputs = true;
        let work = self.work();
        // The vertices of each primitive, and the primitives of the workgroup before this group's.
        let (corners, earlier) = match work.stage {
            Stage::TessControl => {
                let layout = self.tessellation()?;
                (layout.input_vertices, work.first_primitive % layout.patches)
            }
            Stage::Geometry => (self.geometry()?.input_corners, 0),
            _ => return Ok(()),
        };
        let Inputs { start, stride } = self.inputs()?;
        for vertex in 0..work.primitives * corners {
            let from = Space::Handover(work.first_primitive * corners + vertex);
            let record = start + (earlier * corners + vertex) * stride;
            for byte in (0..stride).step_by(DWORD_BYTES as usize) {
                let word = self.ram.read(from, byte.into(), u32::BITS);
                self.ram
                    .write(Space::Lds, (record + byte).into(), u32::BITS, word);
            }
        }
        Ok(())
    }
}

pub(super) fn bytes_of(ty: Type) -> u32 {
    ty.components() * ty.bits() / u8::BITS
}

/// An access to LDS must be aligned to its size.
fn check_alignment(run: &dyn Invocation, offset: Value, ty: Type) -> Result<(), Stop> {
    let size = bytes_of(ty).next_power_of_two();
    let is_aligned = run.src(offset)[0]
        .u32()
        .is_none_or(|offset| offset.is_multiple_of(size));
    rule(is_aligned, "an access to LDS is not aligned to its size")
}
