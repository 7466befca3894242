//! The uniform and storage buffers that a pipeline uses.

use std::collections::BTreeSet;
use std::fmt;

use ir_core::Shader;
use ir_core::intrinsics::{BufferKind, VulkanResourceIndex};
use serde::{Deserialize, Serialize};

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
}

/// The buffer bindings that a pipeline uses, in order of set and binding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BufferTable(Vec<BufferBinding>);

impl BufferTable {
    /// The bindings of every `vulkan_resource_index` in `stages`.
    pub(crate) fn of(stages: &[Shader]) -> Self {
        let mut used = BTreeSet::new();
        for shader in stages {
            for inst in shader.all_insts() {
                if let Some(VulkanResourceIndex {
                    set, binding, kind, ..
                }) = shader.intrinsic(inst)
                {
                    used.insert(BufferBinding { set, binding, kind });
                }
            }
        }
        Self(used.into_iter().collect())
    }

    /// The bindings.
    pub fn bindings(&self) -> &[BufferBinding] {
        &self.0
    }
}

/// A line for each binding.
impl fmt::Display for BufferTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for BufferBinding { set, binding, kind } in &self.0 {
            writeln!(f, "buffer: {kind}, set {set}, binding {binding}")?;
        }
        Ok(())
    }
}
