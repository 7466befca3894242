//! Numbers for the uniform and storage buffers of a pipeline.
//!
//! Lowered code names a buffer by one integer. Its high bits count the pipeline's bindings, and its
//! low bits are the element of that binding's array, whose length may be unknown. So a dynamic index
//! into an array of buffers is a plain addition.

use std::collections::BTreeSet;
use std::fmt;

use ir_builder::{PassError, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{BufferKind, MemoryOp, VulkanResourceIndex};
use ir_core::{Shader, Type};
use serde::{Deserialize, Serialize};

use crate::CompileError;

/// The bits of an index that hold the element.
const ELEMENT_BITS: u32 = 20;
/// As many as leave an index's sign bit clear.
const MAX_BINDINGS: u32 = 1 << (31 - ELEMENT_BITS);

/// One buffer, as the application binds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Descriptor {
    /// The descriptor set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
    /// The element of the binding's array.
    pub element: u32,
}

#[cfg(feature = "model")]
impl From<Descriptor> for ir_exec::Binding {
    fn from(descriptor: Descriptor) -> Self {
        Self {
            set: descriptor.set,
            binding: descriptor.binding,
            element: descriptor.element,
        }
    }
}

/// One binding that a pipeline reaches buffers through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BufferBinding {
    /// The descriptor set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
    /// Whether it holds uniform or storage buffers.
    #[serde(with = "crate::serialize::as_text")]
    pub kind: BufferKind,
    /// The index that loads and stores have for its first buffer. The others follow.
    pub first_index: u32,
}

/// The buffer bindings that a pipeline uses, in order of set and binding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BufferTable(Vec<BufferBinding>);

impl BufferTable {
    /// The bindings of every `vulkan_resource_index` in `stages`.
    pub(crate) fn of(stages: &[Shader]) -> Result<Self, CompileError> {
        let mut used = BTreeSet::new();
        for (position, shader) in stages.iter().enumerate() {
            for inst in shader.all_insts() {
                if let Some(index) = shader.intrinsic::<VulkanResourceIndex>(inst) {
                    used.insert((index.set, index.binding, index.kind));
                }
            }
            PassError::check_limit("buffer bindings", used.len() as u64, MAX_BINDINGS)
                .map_err(|error| CompileError::in_stage(position, error))?;
        }
        let bindings = (0..)
            .zip(used)
            .map(|(number, (set, binding, kind))| BufferBinding {
                set,
                binding,
                kind,
                first_index: number << ELEMENT_BITS,
            });
        Ok(Self(bindings.collect()))
    }

    /// The bindings.
    pub fn bindings(&self) -> &[BufferBinding] {
        &self.0
    }

    /// The buffer that an index stands for.
    pub fn descriptor(&self, index: u32) -> Option<Descriptor> {
        let entry = self.0.get((index >> ELEMENT_BITS) as usize)?;
        Some(Descriptor {
            set: entry.set,
            binding: entry.binding,
            element: index - entry.first_index,
        })
    }

    /// [`BufferTable::descriptor`], as the executor takes it.
    #[cfg(feature = "model")]
    pub fn binding(&self, index: u32) -> Option<ir_exec::Binding> {
        self.descriptor(index).map(Into::into)
    }

    /// Replaces `vulkan_resource_index` and `vulkan_resource_reindex` by indices of this table. One
    /// of a binding that the table lacks is left, and is refused when the stage is finished.
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn lower(&self, shader: &mut Shader) -> Progress {
        rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
            Some(MemoryOp::VulkanResourceIndex(index)) => {
                let Some(entry) = self.find(&index) else {
                    return Rewrite::Keep;
                };
                let element = b.bitcast(index.element, Type::U32);
                Rewrite::Value(b.iadd_imm(element, entry.first_index))
            }
            Some(MemoryOp::VulkanResourceReindex(reindex)) => {
                Rewrite::Value(b.iadd(reindex.buffer, reindex.delta))
            }
            _ => Rewrite::Keep,
        })
    }

    fn find(&self, index: &VulkanResourceIndex) -> Option<&BufferBinding> {
        let wanted = (index.set, index.binding, index.kind);
        let position = self
            .0
            .binary_search_by_key(&wanted, |entry| (entry.set, entry.binding, entry.kind));
        Some(&self.0[position.ok()?])
    }
}

/// A line for each binding.
impl fmt::Display for BufferTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for entry in &self.0 {
            writeln!(
                f,
                "buffer {:#x}: {}, set {}, binding {}",
                entry.first_index, entry.kind, entry.set, entry.binding
            )?;
        }
        Ok(())
    }
}
