//! Lowers push constants and uniform buffers to loads from constant banks.
//!
//! A bank is a buffer that the driver binds under a small number, and that `ldc_nv` reads with no
//! address or descriptor. Push constants are part of the [root table](crate::layout::RootTable),
//! which is always bound. Uniform buffers get the other banks in the order of first use. One that
//! finds none left, or that a dynamic index picks, stays `load_ubo`.
//!
//! One `ldc_nv` loads at most 8 bytes, and no more than its alignment (`nak_nir.c`):
//!
//! ```text
//! %v: f32x4 = load_ubo 0, 16, align=16    =>    %xy: f32x2 = ldc_nv 1, 0, base=16
//!                                               %zw: f32x2 = ldc_nv 1, 0, base=24
//! ```

use ir_backend::Descriptor;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Align, MemoryOp};
use ir_core::{AluOp, Op, Shader, Stage, Type, Value, Values};

use super::Context;
use crate::hardware::{MAX_CONSTANT_LOAD_BYTES, limits};
use crate::intrinsics::LdcNv;
use crate::layout::{Bank, BankAddress};

/// Bank 0 is kept for the root table.
const FIRST_BUFFER_BANK: u32 = 1;

/// Returns the banks that the driver must bind.
#[tracing::instrument(name = "lower_constants", level = "debug", skip_all)]
pub(super) fn lower(shader: &mut Shader, context: &Context<'_>) -> Vec<Bank> {
    let mut banks = Banks::new(context.stage());
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(MemoryOp::LoadPushConstant(load)) => {
            let start = context
                .root
                .place(context.stage(), context.root.push_constants);
            Rewrite::Value(load_from_bank(
                b,
                b.ty(inst),
                start,
                load.offset,
                load.align,
            ))
        }
        Some(MemoryOp::LoadUbo(load)) => {
            let bank = b
                .const_u32(load.buffer)
                .and_then(|index| context.buffers.descriptor(index))
                .and_then(|descriptor| banks.bind(descriptor));
            let Some(bank) = bank else {
                return Rewrite::Keep;
            };
            let start = BankAddress { bank, offset: 0 };
            Rewrite::Value(load_from_bank(
                b,
                b.ty(inst),
                start,
                load.offset,
                load.align,
            ))
        }
        _ => Rewrite::Keep,
    });
    banks.bound
}

/// Hands out one stage's banks.
struct Banks {
    bound: Vec<Bank>,
    /// How many the stage has, with the root table's.
    count: u32,
}

impl Banks {
    fn new(stage: Stage) -> Self {
        let count = if stage == Stage::Compute {
            limits::COMPUTE_BANKS
        } else {
            limits::GRAPHICS_BANKS
        };
        Self {
            bound: Vec::new(),
            count,
        }
    }

    /// The bank of a buffer, which gets one on first use if any is left.
    fn bind(&mut self, descriptor: Descriptor) -> Option<u32> {
        if let Some(known) = self
            .bound
            .iter()
            .find(|bank| bank.descriptor() == descriptor)
        {
            return Some(known.bank);
        }
        let next = FIRST_BUFFER_BANK + self.bound.len() as u32;
        if next == self.count {
            return None;
        }
        self.bound.push(Bank::new(next, descriptor));
        Some(next)
    }
}

/// Loads from `offset` bytes past the `field` of the root table.
pub(super) fn load_root(
    b: &mut Builder<'_>,
    context: &Context<'_>,
    ty: Type,
    field: u32,
    offset: Value,
) -> Value {
    let start = context.root.place(context.stage(), field);
    load_from_bank(b, ty, start, offset, Align::NATURAL)
}

/// Loads from `offset` bytes past `start`, in as few parts as the alignment allows.
fn load_from_bank(
    b: &mut Builder<'_>,
    ty: Type,
    start: BankAddress,
    offset: Value,
    align: Align,
) -> Value {
    let bank = b.imm_u32(start.bank);
    let scalar_bytes = ty.bits().div_ceil(8);
    let (offset, constant_bytes) = split_constant(b, offset);
    let base = start.offset.wrapping_add(constant_bytes);
    // An access that states no alignment has that of its scalar.
    let bytes_of = |align: Align| align.get().unwrap_or(scalar_bytes);
    let align = Align::bytes(bytes_of(align));

    let mut parts = Values::new();
    let mut done = 0;
    while done < ty.components() {
        let done_bytes = done * scalar_bytes;
        let align = align.offset_by(done_bytes);
        let max_bytes = bytes_of(align).min(MAX_CONSTANT_LOAD_BYTES);
        let max_count = (max_bytes / scalar_bytes).clamp(1, ty.components() - done);
        // A load's size is a power of two.
        let count = 1 << max_count.ilog2();
        let load = LdcNv {
            bank,
            offset,
            base: base.wrapping_add(done_bytes),
            align,
        };
        parts.push(b.emit(ty.with_components(count), load));
        done += count;
    }
    b.vector(&parts)
}

/// Splits an offset into a dynamic part, and a constant that `ldc_nv` can hold as its base.
fn split_constant(b: &mut Builder<'_>, offset: Value) -> (Value, u32) {
    let as_base = |b: &Builder<'_>, value| {
        b.const_u32(value)
            .filter(|&bytes| bytes < limits::BANK_BYTES)
    };
    if let Some(bytes) = as_base(b, offset) {
        return (b.imm_u32(0), bytes);
    }
    // The builder puts the constant of a sum second.
    if b.op(offset) == Op::Alu(AluOp::IAdd)
        && let Some(bytes) = as_base(b, b.src(offset, 1))
    {
        return (b.src(offset, 0), bytes);
    }
    (offset, 0)
}
