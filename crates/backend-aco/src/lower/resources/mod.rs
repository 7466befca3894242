//! Buffers and images.
//!
//! Every instruction that reaches one takes its whole descriptor, in scalar registers. [`images`]
//! builds those instructions, and [`descriptors`] the loads that feed them.

mod cube;
mod descriptors;
mod images;
mod queries;

use ir_backend::lacks_feature;
use ir_builder::PassError;
use ir_core::intrinsics::{AtomicOp, ImageAtomic, MemoryOp};
use ir_core::{Shader, Type};

pub(crate) use self::descriptors::lower_descriptors;
pub(crate) use self::images::lower_images;
use crate::hardware::HARDWARE;

/// Refuses the atomic operations on floats that RADV lacks on this generation.
pub(crate) fn check_atomics(shader: &Shader) -> Result<(), PassError> {
    for inst in shader.all_insts() {
        let (memory, op) = match shader.intrinsic_of(inst) {
            Some(MemoryOp::SsboAtomic(atomic)) => ("Buffer", atomic.op),
            Some(MemoryOp::GlobalAtomic(atomic)) => ("Buffer", atomic.op),
            Some(MemoryOp::SharedAtomic(atomic)) => ("Shared", atomic.op),
            _ => match shader.intrinsic::<ImageAtomic>(inst) {
                Some(atomic) => ("Image", atomic.op),
                None => continue,
            },
        };
        let ty = shader.ty(inst);
        let kind = match op {
            AtomicOp::FAdd if memory == "Shared" && ty == Type::F32 => continue,
            AtomicOp::FAdd => "AtomicAdd",
            _ if !ty.is_float() || ty.bits() != 16 => continue,
            AtomicOp::FMin | AtomicOp::FMax => "AtomicMinMax",
            _ => "Atomics",
        };
        let feature = format!("shader{memory}Float{}{kind}", ty.bits());
        return Err(lacks_feature(feature, HARDWARE.name));
    }
    Ok(())
}
