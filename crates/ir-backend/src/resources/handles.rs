//! Traces an image or a sampler back to the descriptor that it was loaded from.

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::{CombineSampler, DescriptorPart, ImageOf, Load};
use ir_core::{Attr, Flags, Op, Scalar, Type, Value};

use super::DescriptorRef;
use crate::StageFacts;

/// The descriptor that holds `part` of `handle`: an image, a sampler, both, or the deref of one.
pub(super) fn trace(
    b: &mut Builder<'_>,
    facts: &StageFacts,
    mut handle: Value,
    part: DescriptorPart,
) -> Result<DescriptorRef, PassError> {
    // The mark for a non-uniform access may be on any step towards it.
    let mut flags = b.flags(b.current());
    let mut element = b.imm_u32(0);
    let variable = loop {
        flags |= b.flags(handle);
        if let Some(pair) = b.intrinsic::<CombineSampler>(handle) {
            handle = match part {
                DescriptorPart::Sampler => pair.sampler,
                _ => pair.image,
            };
            continue;
        }
        let index = match b.op(handle) {
            Op::Variable(variable) => break variable,
            _ if b.is::<ImageOf>(handle) || b.is::<Load>(handle) => None,
            Op::Element => Some(b.src(handle, 1)),
            Op::Extract(index) if b.as_array(b.ty(b.src(handle, 0))).is_some() => {
                Some(b.imm_u32(index))
            }
            _ => return Err(untraceable(b, handle)),
        };
        if let Some(index) = index {
            flags |= b.flags(index);
            let count = descriptors_in(b, b.pointee(handle).unwrap_or(b.ty(handle)));
            let index = b.convert(index, Scalar::U32);
            let skipped = b.imul_imm(index, count);
            element = match b.const_u32(element) {
                Some(0) => skipped,
                _ => b.iadd(skipped, element),
            };
        }
        handle = b.src(handle, 0);
    };

    let decl = &b[variable];
    let set = decl.attrs.get(Attr::Set).unwrap_or(0);
    let binding = decl.attrs.get(Attr::Binding);
    let is_bound = |&binding: &u32| {
        facts
            .descriptors
            .binding(facts.stage, set, binding)
            .is_some()
    };
    let Some(binding) = binding.filter(is_bound) else {
        let construct = format!(
            "the image or sampler `{}`, with no binding,",
            b.name(decl.name)
        );
        return Err(PassError::unsupported(
            construct,
            "declare it as a uniform with a binding",
        ));
    };
    Ok(DescriptorRef::new(
        b,
        facts,
        (set, binding),
        element,
        flags & Flags::NON_UNIFORM,
    ))
}

/// An array of arrays of descriptors is one flat array.
fn descriptors_in(b: &Builder<'_>, mut ty: Type) -> u32 {
    let mut count = 1u32;
    while let Some(array) = b.as_array(ty) {
        // Only the outermost array can be of unknown length, and that is never an element.
        count = count.saturating_mul(b.part_count(ty).unwrap_or(1));
        ty = array.element;
    }
    count
}

fn untraceable(b: &Builder<'_>, handle: Value) -> PassError {
    let construct = match b.op(handle) {
        Op::Param(_) | Op::Alu(_) => "an image or a sampler that is chosen at run time".to_owned(),
        Op::Local(_) => "an image or a sampler that is kept in a local variable".to_owned(),
        Op::Member(_) | Op::Extract(_) => "an image or a sampler in a struct".to_owned(),
        _ => format!(
            "an image or a sampler that comes from `{}`",
            b.op_name(handle)
        ),
    };
    PassError::unsupported(
        construct,
        "give it a binding of its own, or index an array of them",
    )
}
