//! The resource layout: Vulkan's pipeline layout, as data.

pub(crate) mod binding;
pub(crate) mod error;
mod fit;
pub(crate) mod stages;
mod usage;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{DescriptorType, LayoutError, ResourceBinding, Stage, Stages};

/// The descriptors and push constants that a pipeline has, and the stages that may read each.
///
/// With serde it has this form, in which only `binding` and `type` of a binding must be given:
///
/// ```json
/// {
///   "bindings": [
///     { "set": 0, "binding": 0, "type": "uniform_buffer", "stages": ["vertex"], "dynamic": true },
///     { "set": 1, "binding": 0, "type": "combined_image_sampler", "count": 4 }
///   ],
///   "push_constants": [{ "stages": ["vertex", "fragment"], "offset": 0, "size": 64 }]
/// }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct ResourceLayout {
    /// In order of set and binding.
    bindings: Vec<ResourceBinding>,
    push_constants: Vec<PushConstantRange>,
}

/// Bytes of push constants that some stages may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PushConstantRange {
    /// The stages.
    #[serde(default = "Stages::all")]
    pub stages: Stages,
    /// The first byte.
    #[serde(default)]
    pub offset: u32,
    /// How many bytes.
    pub size: u32,
}

impl PushConstantRange {
    /// Its bytes.
    pub fn bytes(self) -> Range<u32> {
        self.offset..self.offset.saturating_add(self.size)
    }
}

/// A layout as it was written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Unchecked {
    bindings: Vec<ResourceBinding>,
    push_constants: Vec<PushConstantRange>,
}

impl TryFrom<Unchecked> for ResourceLayout {
    type Error = LayoutError;

    fn try_from(unchecked: Unchecked) -> Result<Self, LayoutError> {
        Self::new(unchecked.bindings, unchecked.push_constants)
    }
}

impl ResourceLayout {
    /// A layout of these bindings, in any order, and these ranges. It is an error if Vulkan would
    /// refuse them, as when a binding is listed twice.
    pub fn new(
        mut bindings: Vec<ResourceBinding>,
        push_constants: Vec<PushConstantRange>,
    ) -> Result<Self, LayoutError> {
        bindings.sort_by_key(ResourceBinding::number);
        for pair in bindings.windows(2) {
            if pair[0].number() == pair[1].number() {
                return Err(LayoutError::at(pair[0].number(), "is listed twice"));
            }
        }
        bindings.iter().try_for_each(ResourceBinding::check)?;
        for range in &push_constants {
            if range.size == 0 || !range.offset.is_multiple_of(4) || !range.size.is_multiple_of(4) {
                return Err(LayoutError::new(format!(
                    "the push constants at {} have {} bytes; both must be multiples of 4, and the \
                     size not 0",
                    range.offset, range.size
                )));
            }
        }
        Ok(Self {
            bindings,
            push_constants,
        })
    }

    /// The bindings, in order of set and binding.
    pub fn bindings(&self) -> &[ResourceBinding] {
        &self.bindings
    }

    /// The ranges of push constants.
    pub fn push_constants(&self) -> &[PushConstantRange] {
        &self.push_constants
    }

    /// The binding with this number.
    pub fn binding(&self, set: u32, binding: u32) -> Option<&ResourceBinding> {
        let bindings = &self.bindings;
        let position = bindings.binary_search_by_key(&(set, binding), ResourceBinding::number);
        Some(&bindings[position.ok()?])
    }

    /// Whether `stage` may read a binding.
    pub fn shows_binding(&self, stage: Stage, set: u32, binding: u32) -> bool {
        self.binding(set, binding)
            .is_some_and(|binding| binding.stages.contains(stage))
    }

    /// Whether `stage` may read all of these bytes of the push constants.
    pub fn shows_push_constants(&self, stage: Stage, bytes: Range<u32>) -> bool {
        let mut shown: Vec<Range<u32>> = self
            .push_constants
            .iter()
            .filter(|range| range.stages.contains(stage))
            .map(|range| range.bytes())
            .collect();
        shown.sort_by_key(|range| range.start);
        let mut covered_to = bytes.start;
        for range in shown {
            if range.start <= covered_to {
                covered_to = covered_to.max(range.end);
            }
        }
        covered_to >= bytes.end
    }

    /// The end of the last range of push constants.
    pub fn push_constant_bytes(&self) -> u32 {
        let ends = self.push_constants.iter().map(|range| range.bytes().end);
        ends.max().unwrap_or(0)
    }

    /// This layout, with its uniform buffers and push constants shown to `stages` too.
    #[must_use]
    pub fn showing_uniforms_to(mut self, stages: Stages) -> Self {
        for binding in &mut self.bindings {
            if binding.ty.serves(DescriptorType::UniformBuffer) {
                binding.stages = binding.stages | stages;
            }
        }
        // Vulkan lets a stage be in one range only.
        if let Some(offset) = self.push_constants.iter().map(|range| range.offset).min() {
            let ranges = self.push_constants.iter();
            let whole = PushConstantRange {
                stages: ranges.fold(stages, |all, range| all | range.stages),
                offset,
                size: self.push_constant_bytes() - offset,
            };
            self.push_constants = vec![whole];
        }
        self
    }
}
