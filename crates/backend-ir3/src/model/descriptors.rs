//! Finds the descriptor that a handle names, in memory that is filled as the layout says.

use ir_core::{DescriptorType, Stage, Value};
use ir_exec::{Binding, Invocation, Stop};

use super::Ir3Model;
use crate::intrinsics::BindlessResourceIr3;
use crate::layout::{DESCRIPTOR_BYTES, DYNAMIC_BASE, Handle, TableBinding};

/// How an instruction reads a descriptor. One of another kind is garbage to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DescriptorKind {
    Texture,
    Sampler,
    StorageImage,
    UniformBuffer,
    StorageBuffer,
}

impl DescriptorKind {
    /// Whether the driver writes one of this kind, `byte` bytes into an element of type `ty`.
    fn lies_at(self, ty: DescriptorType, byte: u32) -> bool {
        use DescriptorType::*;
        match (self, ty) {
            (Self::Sampler, CombinedImageSampler | Mutable) => byte == DESCRIPTOR_BYTES,
            (Self::Sampler, Sampler)
            | (Self::Texture, CombinedImageSampler | SampledImage | UniformTexelBuffer)
            | (Self::StorageImage, StorageImage | StorageTexelBuffer)
            | (Self::UniformBuffer, UniformBuffer)
            | (Self::StorageBuffer, StorageBuffer)
            | (_, Mutable) => byte == 0,
            _ => false,
        }
    }
}

fn in_table(table: &[TableBinding], index: u32) -> Option<Binding> {
    table.iter().find_map(|placed| {
        let element = placed.element_at(index)?;
        Some(Binding {
            element,
            ..Binding::new(placed.set, placed.binding)
        })
    })
}

/// The operand `value` of the running instruction, as the hardware decodes it.
pub(super) fn decode(run: &dyn Invocation, value: Value) -> Result<Handle, Stop> {
    let bindless = run.shader().intrinsic::<BindlessResourceIr3>(value);
    if !bindless.is_some_and(|bindless| bindless.non_uniform) {
        run.require_uniform(value)?;
    }
    Ok(Handle {
        base: bindless.map(|bindless| bindless.base),
        index: run.u32(value)?,
    })
}

impl Ir3Model {
    /// The descriptor that the operand `value` names.
    pub(super) fn operand(
        &self,
        run: &dyn Invocation,
        value: Value,
        kind: DescriptorKind,
    ) -> Result<Binding, Stop> {
        self.descriptor(run.stage(), decode(run, value)?, kind)
    }

    pub(super) fn descriptor(
        &self,
        stage: Stage,
        handle: Handle,
        kind: DescriptorKind,
    ) -> Result<Binding, Stop> {
        let table = &self.layout.descriptors;
        let found = match handle.base {
            None if kind == DescriptorKind::Texture => {
                in_table(&self.stage(stage)?.input_attachments, handle.index)
            }
            None => None,
            Some(base) if base > DYNAMIC_BASE => {
                return Err(Stop::fault("there are only five bases"));
            }
            Some(DYNAMIC_BASE) if !self.layout.dynamic_buffers.is_empty() => {
                in_table(&self.layout.dynamic_buffers, handle.index).filter(|buffer| {
                    let placed = table.binding(stage, buffer.set, buffer.binding);
                    placed.is_some_and(|placed| kind.lies_at(placed.declared.ty, 0))
                })
            }
            Some(base) => handle
                .index
                .checked_mul(DESCRIPTOR_BYTES)
                .and_then(|offset| table.byte_at(stage, base, offset))
                .filter(|found| kind.lies_at(found.binding.declared.ty, found.byte))
                .map(|found| Binding {
                    element: found.element,
                    ..Binding::new(found.binding.declared.set, found.binding.declared.binding)
                }),
        };
        found.ok_or_else(|| Stop::undefined(format!("{handle} is no {kind:?}")))
    }
}
