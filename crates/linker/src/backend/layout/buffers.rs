//! Numbers for the uniform and storage buffers of a pipeline.

use std::collections::BTreeSet;
use std::fmt;

use ir_builder::{PassError, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{BufferKind, MemoryOp, VulkanResourceIndex};
use ir_core::{Shader, Type};
use ir_exec::Binding;
use serde::Serialize;

/// The low bits of an index are the element of the binding's array, whose length may be unknown.
const ELEMENT_BITS: u32 = 20;

/// One binding that a pipeline reaches buffers through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct BufferBinding {
    /// The descriptor set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
    /// Whether it holds uniform or storage buffers.
    #[serde(serialize_with = "crate::backend::support::as_text")]
    pub kind: BufferKind,
    /// The index that loads and stores have for its first buffer. The others follow.
    pub first_index: u32,
}

/// The buffer bindings that a pipeline uses, in order of set and binding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct BufferTable(Vec<BufferBinding>);

impl BufferTable {
    /// The bindings of every `vulkan_resource_index` in `stages`.
    pub(crate) fn of(stages: &[Shader]) -> Result<Self, PassError> {
        let mut used = BTreeSet::new();
        for shader in stages {
            let indices = shader.all_insts().filter_map(|inst| shader.intrinsic(inst));
            used.extend(indices.map(|it: VulkanResourceIndex| (it.set, it.binding, it.kind)));
        }
        PassError::check_limit(
            "buffer bindings",
            used.len() as u64,
            1u32 << (31 - ELEMENT_BITS),
        )?;
        let entry = |(at, (set, binding, kind)): (u32, _)| BufferBinding {
            set,
            binding,
            kind,
            first_index: at << ELEMENT_BITS,
        };
        Ok(Self((0..).zip(used).map(entry).collect()))
    }

    /// The bindings.
    pub fn bindings(&self) -> &[BufferBinding] {
        &self.0
    }

    /// The descriptor that an index stands for.
    pub fn binding(&self, index: u32) -> Option<Binding> {
        let entry = self.0.get((index >> ELEMENT_BITS) as usize)?;
        Some(Binding {
            element: index - entry.first_index,
            ..Binding::new(entry.set, entry.binding)
        })
    }

    /// Replaces `vulkan_resource_index` and `vulkan_resource_reindex` by indices of this table.
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn lower(&self, shader: &mut Shader) -> Progress {
        rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
            Some(MemoryOp::VulkanResourceIndex(it)) => {
                let key = (it.set, it.binding, it.kind);
                let found = self
                    .0
                    .binary_search_by_key(&key, |at| (at.set, at.binding, at.kind));
                found.map_or(Rewrite::Keep, |at| {
                    let element = b.bitcast(it.element, Type::U32);
                    Rewrite::Value(b.iadd_imm(element, self.0[at].first_index))
                })
            }
            Some(MemoryOp::VulkanResourceReindex(it)) => {
                Rewrite::Value(b.iadd(it.buffer, it.delta))
            }
            _ => Rewrite::Keep,
        })
    }
}

/// A line for each binding.
impl fmt::Display for BufferTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(
            |BufferBinding {
                 set,
                 binding,
                 kind,
                 first_index,
             }| {
                writeln!(
                    f,
                    "buffer {first_index:#x}: {kind}, set {set}, binding {binding}"
                )
            },
        )
    }
}
