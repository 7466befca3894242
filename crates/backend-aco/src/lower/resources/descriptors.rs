//! Reads descriptors where RADV has them.
//!
//! An argument points at each set's memory. Dynamic buffers have a table of their own, in which the
//! driver has applied their offsets. An inline block is read straight from its set.
//!
//! ```text
//! load_ubo (set 1, binding 2), %at  ->  %buffer = load_constant_amd descriptor_set[1], (its offset)
//!                                       load_ubo_amd %buffer, %at
//! ```
//!
//! The hardware checks each access against the size in the descriptor, and a null descriptor has the
//! size 0. So robust access takes no code.

use ir_backend::StageFacts;
use ir_backend::resources::DescriptorRef;
use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{Align, DescriptorPart, LoadDescriptor, LoadUbo, MemoryOp};
use ir_core::{Flags, Shader, Type, Value, Values};
use ir_passes::target::{MemorySpace, split_load};

use crate::hardware::DESCRIPTOR_BYTES;
use crate::hardware::descriptor::{buffer, sampler_offset};
use crate::hardware::instructions::access_shape;
use crate::intrinsics::{LoadConstantAmd, LoadSsboAmd, LoadUboAmd, SsboAtomicAmd, StoreSsboAmd};
use crate::layout::ArgumentKind::{DescriptorSet, DynamicBuffers};
use crate::lower::arguments::DESCRIPTOR;
use crate::lower::build::{add_scaled, replace_with};

#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_descriptors(shader: &mut Shader, facts: &StageFacts) -> Progress {
    rewrite_each(shader, |b, inst| {
        let Some(reference) = DescriptorRef::of(b, facts, inst) else {
            return Rewrite::Keep;
        };
        b.use_flags(b.flags(inst).without(Flags::NON_UNIFORM));
        if let Some(load) = b.intrinsic::<LoadDescriptor>(inst) {
            let start = match load.part {
                DescriptorPart::Sampler => sampler_offset(reference.binding.declared.ty),
                _ => 0,
            };
            return Rewrite::Value(load_dwords(
                b,
                reference,
                start + DESCRIPTOR_BYTES * load.field,
            ));
        }
        match b.intrinsic_of(inst) {
            Some(MemoryOp::LoadUbo(load)) if reference.binding.is_inline() => {
                Rewrite::Value(load_inline(b, reference, load))
            }
            Some(MemoryOp::GetBufferSize(_)) => {
                let descriptor = load_dwords(b, reference, 0);
                Rewrite::Value(b.extract(descriptor, buffer::RECORDS.dword))
            }
            // A pointer is for a cooperative matrix, which is refused.
            Some(MemoryOp::SsboPointer(_)) | None => Rewrite::Keep,
            Some(op) => lower_access(b, reference, op),
        }
    })
}

/// Loads the four dwords that start `inside` bytes into a descriptor.
fn load_dwords(b: &mut Builder<'_>, reference: DescriptorRef, inside: u32) -> Value {
    let (table, offset) = match reference.binding.dynamic_index {
        Some(index) => {
            let first = b.imm_u32(DESCRIPTOR_BYTES * index);
            (
                DynamicBuffers.load(b),
                add_scaled(b, first, reference.element, DESCRIPTOR_BYTES),
            )
        }
        None => (
            DescriptorSet.at(reference.binding.slot).load(b),
            reference.offset(b, inside),
        ),
    };
    let align = Align::bytes(DESCRIPTOR_BYTES);
    b.emit(
        DESCRIPTOR,
        LoadConstantAmd {
            table,
            offset,
            align,
        },
    )
}

fn load_inline(b: &mut Builder<'_>, reference: DescriptorRef, load: LoadUbo) -> Value {
    let table = DescriptorSet.at(reference.binding.slot).load(b);
    let offset = b.iadd_imm(load.offset, reference.binding.offset);
    // The block starts where a descriptor could.
    let align = load.align.offset_by(DESCRIPTOR_BYTES);
    let ty = b.current_type();
    split_load(
        b,
        MemorySpace::PushConstant,
        ty,
        offset,
        align,
        access_shape,
        |b, ty, offset, align| {
            b.emit(
                ty,
                LoadConstantAmd {
                    table,
                    offset,
                    align,
                },
            )
        },
    )
}

fn lower_access(b: &mut Builder<'_>, reference: DescriptorRef, op: MemoryOp) -> Rewrite {
    let ty = b.current_type();
    let results: &[Type] = if ty == Type::VOID { &[] } else { &[ty] };
    let values = DescriptorRef::uniformly(b, &[reference], results, |b, uniform| {
        let descriptor = load_dwords(b, uniform[0], 0);
        match access_through(b, descriptor, op) {
            Rewrite::Value(value) => [value].into(),
            _ => Values::new(),
        }
    });
    values
        .first()
        .map_or(Rewrite::Remove, |&value| Rewrite::Value(value))
}

fn access_through(b: &mut Builder<'_>, descriptor: Value, op: MemoryOp) -> Rewrite {
    match op {
        MemoryOp::LoadUbo(load) => replace_with(
            b,
            LoadUboAmd {
                descriptor,
                offset: load.offset,
                align: load.align,
            },
        ),
        MemoryOp::LoadSsbo(load) => replace_with(
            b,
            LoadSsboAmd {
                descriptor,
                offset: load.offset,
                align: load.align,
                access: load.access,
            },
        ),
        MemoryOp::StoreSsbo(store) => {
            let components = b.ty(store.value).components();
            assert_eq!(
                store.mask.bits(components).count_ones(),
                components,
                "a fitted store has no mask"
            );
            replace_with(
                b,
                StoreSsboAmd {
                    value: store.value,
                    descriptor,
                    offset: store.offset,
                    align: store.align,
                    access: store.access,
                },
            )
        }
        MemoryOp::SsboAtomic(atomic) => replace_with(
            b,
            SsboAtomicAmd {
                descriptor,
                offset: atomic.offset,
                data: atomic.data,
                compare: atomic.compare,
                op: atomic.op,
                scope: atomic.scope,
                order: atomic.order,
            },
        ),
        _ => unreachable!("nothing else reaches a buffer"),
    }
}
