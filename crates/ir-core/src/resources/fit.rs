//! Derives a layout from shaders, and checks that shaders fit one.

use std::collections::BTreeMap;
use std::ops::Range;

use super::usage::{DescriptorUse, Usage};
use crate::{
    DescriptorType, LayoutError, PushConstantRange, ResourceBinding, ResourceLayout, Shader, Stage,
    Stages,
};

impl ResourceLayout {
    /// The least layout that all of `shaders` fit. It shows each resource only to the stages that
    /// use it, and has nothing dynamic, inline or immutable. A stage's push constants run from the
    /// first member that it reads to the last: any range that the stage works with has those.
    ///
    /// An array of unknown length gets [`ResourceBinding::OPEN_COUNT`] descriptors. A binding that
    /// is declared as several types gets one that serves for them all.
    pub fn derive<'s>(shaders: impl IntoIterator<Item = &'s Shader>) -> Self {
        let mut bindings = BTreeMap::new();
        let mut push_constants = BTreeMap::<Stage, Range<u32>>::new();
        for shader in shaders {
            for entry in &shader.entry_points {
                let usage = Usage::of(shader, entry);
                for used in usage.descriptors {
                    add_use(&mut bindings, entry.stage, &used);
                }
                let read = usage.read_push_constants.into_iter();
                for bytes in read.chain(usage.indexed_push_constants) {
                    let all = push_constants.entry(entry.stage).or_insert(bytes.clone());
                    *all = all.start.min(bytes.start)..all.end.max(bytes.end);
                }
            }
        }
        Self {
            bindings: bindings.into_values().collect(),
            push_constants: ranges_of(push_constants),
        }
    }

    /// Fails, naming the binding, unless the layout has all that `shader` uses, and shows it to
    /// the stage that uses it.
    pub fn check(&self, shader: &Shader) -> Result<(), LayoutError> {
        for entry in &shader.entry_points {
            let stage = entry.stage;
            let usage = Usage::of(shader, entry);
            for used in &usage.descriptors {
                let Some(fault) = self.fault_of(stage, used) else {
                    continue;
                };
                let name = match shader.name(used.name) {
                    "" => String::new(),
                    name => format!("(`{}`) ", name.escape_debug()),
                };
                return Err(LayoutError::at(used.number, name + &fault));
            }
            for bytes in usage.read_push_constants {
                if !self.shows_push_constants(stage, bytes.clone()) {
                    return Err(LayoutError::new(format!(
                        "bytes {} to {} of the push constants are in no range that the resource \
                         layout shows to the {stage} stage; widen its range",
                        bytes.start,
                        bytes.end.saturating_sub(1)
                    )));
                }
            }
        }
        Ok(())
    }

    /// Why `used` does not fit, as the end of a sentence about its binding.
    fn fault_of(&self, stage: Stage, used: &DescriptorUse) -> Option<String> {
        let (set, number) = used.number;
        let needed = used.ty;
        let Some(binding) = self.binding(set, number) else {
            return Some(format!(
                "is not in the resource layout; add it as a `{needed}`"
            ));
        };
        let count = used.count.unwrap_or(1);
        let is_inline = binding.ty == DescriptorType::InlineUniformBlock;
        Some(if !binding.ty.serves(needed) {
            format!(
                "is a `{}` in the resource layout, and a `{needed}` in the shader; change one",
                binding.ty
            )
        } else if !binding.stages.contains(stage) {
            format!("is hidden from the {stage} stage by the resource layout; add to its `stages`")
        } else if binding.elements() < count {
            format!(
                "has {} descriptors in the resource layout, and {count} in the shader; raise its \
                 `count`",
                binding.elements()
            )
        } else if is_inline && binding.count < used.block_bytes {
            format!(
                "is an inline block of {} bytes in the resource layout, and has {} in the shader; \
                 raise its `count`",
                binding.count, used.block_bytes
            )
        } else {
            return None;
        })
    }
}

fn add_use(
    bindings: &mut BTreeMap<(u32, u32), ResourceBinding>,
    stage: Stage,
    used: &DescriptorUse,
) {
    let (set, number) = used.number;
    let binding = bindings.entry(used.number).or_insert(ResourceBinding {
        stages: Stages::NONE,
        ..ResourceBinding::new(set, number, used.ty)
    });
    let count = used.count.unwrap_or(ResourceBinding::OPEN_COUNT);
    binding.ty = binding.ty.join(used.ty);
    binding.count = binding.count.max(count);
    binding.stages = binding.stages | Stages::only(stage);
}

/// A range in whole words for each stage. Stages with the same bytes share one.
fn ranges_of(stages: BTreeMap<Stage, Range<u32>>) -> Vec<PushConstantRange> {
    let mut ranges: Vec<PushConstantRange> = Vec::new();
    for (stage, bytes) in stages.into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
        let offset = bytes.start & !3;
        let size = (bytes.end - offset).saturating_add(3) & !3;
        let stages = Stages::only(stage);
        let mut known = ranges.iter_mut();
        match known.find(|range| range.offset == offset && range.size == size) {
            Some(range) => range.stages = range.stages | stages,
            None => ranges.push(PushConstantRange {
                stages,
                offset,
                size,
            }),
        }
    }
    ranges
}
