//! Makes images and samplers again in each block that uses them.
//!
//! SPIR-V wants `OpSampledImage`, and each load of an image or a sampler, in the block of its user.
//! The passes merge and move them like any other value, so they are written on demand instead of
//! where they stand. That is sound because descriptors do not change while a shader runs.

use ir_core::intrinsics::{CombineSampler, ImageOf, Load};
use ir_core::{Flags, Mode, Op, Shader, TypeKind, Value};

use crate::write::Writer;
use crate::write::module::opcode;
use crate::write::words::Id;

/// Whether `value` is an image or a sampler that each of its users' blocks makes for itself.
#[inline(always)]
pub(in crate::write) fn is_made_in_each_block(shader: &Shader, value: Value) -> bool {
    !shader.ty(value).is_numeric() && is_descriptor(shader, value)
}

fn is_descriptor(shader: &Shader, value: Value) -> bool {
    let ty = shader.ty(value);
    let is_handle = matches!(
        shader.kind(ty),
        TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage(_)
    );
    if !is_handle {
        return false;
    }
    match shader.intrinsic::<Load>(value) {
        Some(load) => shader.mode(load.pointer) == Some(Mode::Uniform),
        // A load that is not modelled goes through an untyped pointer, into a descriptor heap.
        None if matches!(shader.op(value), Op::Opaque(_)) => {
            let leads_to_one = |src| shader.mode(src).is_none_or(|mode| mode == Mode::Uniform);
            opcode(shader, value) == Some(spirv::Op::Load as u32)
                && shader.srcs(value).all(leads_to_one)
        }
        // The image of a pair is written where it stands, so that these never form a long chain.
        None if let Some(ImageOf { texture }) = shader.intrinsic(value) => {
            shader.is::<Load>(texture)
        }
        None => shader.is::<CombineSampler>(value),
    }
}

impl Writer<'_> {
    /// The current block's id for a value that [`is_made_in_each_block`].
    pub(in crate::write) fn descriptor(&mut self, value: Value) -> Id {
        let shader = self.shader;
        self.once_in_block(value, shader.ty(value), |writer| {
            let id = writer.compute(value, shader.op(value)).id();
            writer.decorate_result(value, id, shader.flags(value) & Flags::RELAXED);
            writer.inherit_non_uniform(id, value);
            id
        })
    }
}
