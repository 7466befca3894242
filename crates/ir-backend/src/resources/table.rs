//! Where each descriptor lies.

use std::fmt;

use ir_builder::PassError;
use ir_core::{DescriptorType, ResourceBinding, ResourceLayout, Stage, Stages};
use serde::{Deserialize, Serialize};

use crate::DRIVER_SET;

/// The room that one descriptor takes in its set's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint {
    /// Its bytes, which may be 0. For an inline block, 1: its count is its size.
    pub stride: u32,
    /// The alignment of the binding's first descriptor.
    pub align: u32,
    /// Bindings of a lower rank lie first. Those of one rank are in order of number.
    pub rank: u32,
}

impl Footprint {
    /// A footprint of rank 0.
    pub const fn new(stride: u32, align: u32) -> Self {
        Self {
            stride,
            align,
            rank: 0,
        }
    }

    /// This footprint, with another rank.
    #[must_use]
    pub const fn with_rank(self, rank: u32) -> Self {
        Self { rank, ..self }
    }
}

/// A binding, and where its descriptors lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlacedBinding {
    /// What the resource layout says of it.
    pub declared: ResourceBinding,
    /// The [`PlacedSet::slot`] of its set.
    pub slot: u32,
    /// The byte offset of its first descriptor in the set's memory.
    pub offset: u32,
    /// The bytes from one descriptor to the next.
    pub stride: u32,
    /// For dynamic buffers, the position of the first among all the pipeline's dynamic offsets, in
    /// the order that `vkCmdBindDescriptorSets` takes them.
    pub dynamic_index: Option<u32>,
}

impl PlacedBinding {
    /// Whether the set's memory holds a uniform buffer's contents here, and not descriptors.
    pub fn is_inline(&self) -> bool {
        self.declared.ty == DescriptorType::InlineUniformBlock
    }
}

/// One descriptor set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlacedSet {
    /// Its number in the API.
    pub set: u32,
    /// The number that the code knows it by. It is the same, except that [`DRIVER_SET`] takes the
    /// first one after the application's sets.
    pub slot: u32,
    /// The stages whose code has this arrangement of the set. They are all, unless stages were
    /// compiled apart with no resource layout, so that each has a layout of its own.
    pub stages: Stages,
    /// The size of its memory.
    pub bytes: u32,
    /// Its bindings, in order of number.
    pub bindings: Vec<PlacedBinding>,
}

/// A byte of a set's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DescriptorByte {
    /// The binding that it is part of.
    pub binding: PlacedBinding,
    /// Which of its descriptors. An inline block has only one.
    pub element: u32,
    /// How far into that descriptor or block.
    pub byte: u32,
}

/// Where every descriptor of a pipeline lies, for the driver to write it there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DescriptorTable(Vec<PlacedSet>);

impl DescriptorTable {
    /// Lays out each set's bindings end to end. It is an error if a set's slot is `max_sets` or
    /// more, or if the set takes 4 GiB.
    pub fn pack(
        resources: &ResourceLayout,
        max_sets: u32,
        footprint: impl Fn(&ResourceBinding) -> Footprint,
    ) -> Result<Self, PassError> {
        let numbers = resources.bindings().iter().map(|binding| binding.set);
        let last_own_set = numbers.filter(|&set| set != DRIVER_SET).max();
        let driver_slot = last_own_set.map_or(0, |set| set.saturating_add(1));

        let mut sets = Vec::new();
        let mut dynamic_count = 0;
        for bindings in resources.bindings().chunk_by(|a, b| a.set == b.set) {
            let set = bindings[0].set;
            let slot = if set == DRIVER_SET { driver_slot } else { set };
            let what = format_args!("descriptor sets, for set {set}");
            PassError::check_limit(what, u64::from(slot) + 1, max_sets)?;
            sets.push(pack_set(bindings, slot, &mut dynamic_count, &footprint)?);
        }
        Ok(Self(sets))
    }

    /// Adds the sets of a table that only `stage` was compiled with.
    pub(crate) fn add_for_stage(&mut self, stage: Stage, own: &Self) {
        self.0.extend(own.0.iter().map(|set| PlacedSet {
            stages: Stages::only(stage),
            ..set.clone()
        }));
    }

    /// The sets, in order of number.
    pub fn sets(&self) -> &[PlacedSet] {
        &self.0
    }

    /// The sets as the code of `stage` has them.
    pub fn sets_of(&self, stage: Stage) -> impl Iterator<Item = &PlacedSet> {
        self.0.iter().filter(move |set| set.stages.contains(stage))
    }

    /// Where the code of `stage` finds a binding.
    pub fn binding(&self, stage: Stage, set: u32, binding: u32) -> Option<PlacedBinding> {
        let set = self.sets_of(stage).find(|placed| placed.set == set)?;
        let bindings = &set.bindings;
        let position = bindings.binary_search_by_key(&binding, |placed| placed.declared.binding);
        Some(bindings[position.ok()?])
    }

    /// What lies `offset` bytes into the memory of the set in `slot`, for `stage`.
    pub fn byte_at(&self, stage: Stage, slot: u32, offset: u32) -> Option<DescriptorByte> {
        let set = self.sets_of(stage).find(|set| set.slot == slot)?;
        set.bindings.iter().find_map(|&binding| {
            let inside = offset.checked_sub(binding.offset)?;
            let element = inside.checked_div(binding.stride)?;
            let (element, byte) = match binding.is_inline() {
                _ if element >= binding.declared.count => return None,
                true => (0, inside),
                false => (element, inside % binding.stride),
            };
            Some(DescriptorByte {
                binding,
                element,
                byte,
            })
        })
    }

    /// The binding and the element that take dynamic offset `index`, for `stage`.
    pub fn dynamic_buffer(&self, stage: Stage, index: u32) -> Option<(PlacedBinding, u32)> {
        let mut bindings = self.sets_of(stage).flat_map(|set| &set.bindings);
        bindings.find_map(|&binding| {
            let element = index.checked_sub(binding.dynamic_index?)?;
            (element < binding.declared.count).then_some((binding, element))
        })
    }

    /// How many dynamic buffers there are.
    pub fn dynamic_count(&self) -> u32 {
        let bindings = self.0.iter().flat_map(|set| &set.bindings);
        let ends =
            bindings.filter_map(|placed| Some(placed.dynamic_index? + placed.declared.count));
        ends.max().unwrap_or(0)
    }
}

fn pack_set(
    declared: &[ResourceBinding],
    slot: u32,
    dynamic_count: &mut u32,
    footprint: impl Fn(&ResourceBinding) -> Footprint,
) -> Result<PlacedSet, PassError> {
    let mut bindings = Vec::with_capacity(declared.len());
    for binding in declared {
        bindings.push(PlacedBinding {
            declared: *binding,
            slot,
            offset: 0,
            stride: footprint(binding).stride,
            dynamic_index: binding.dynamic.then_some(*dynamic_count),
        });
        if binding.dynamic {
            let count = u64::from(*dynamic_count) + u64::from(binding.count);
            PassError::check_limit("dynamic buffers", count, u32::MAX)?;
            *dynamic_count = count as u32;
        }
    }

    let set = declared[0].set;
    let mut in_memory_order: Vec<&mut PlacedBinding> = bindings.iter_mut().collect();
    in_memory_order.sort_by_key(|placed| footprint(&placed.declared).rank);
    let mut end = 0u64;
    for placed in in_memory_order {
        let bytes = u64::from(placed.stride) * u64::from(placed.declared.count);
        if bytes != 0 {
            end = end.next_multiple_of(footprint(&placed.declared).align.max(1).into());
        }
        placed.offset = end as u32;
        end += bytes;
        PassError::check_limit(
            format_args!("bytes of descriptors in set {set}"),
            end,
            u32::MAX,
        )?;
    }
    Ok(PlacedSet {
        set,
        slot,
        stages: Stages::all(),
        bytes: end as u32,
        bindings,
    })
}

/// A line for each set and for each binding.
impl fmt::Display for DescriptorTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for set in &self.0 {
            write!(f, "set {}", set.set)?;
            if set.stages != Stages::all() {
                write!(f, " of the {} stage", set.stages)?;
            }
            writeln!(f, ": {} bytes, in slot {}", set.bytes, set.slot)?;
            for placed in &set.bindings {
                let declared = placed.declared;
                write!(f, "  binding {}: {}", declared.binding, declared.ty)?;
                if declared.count != 1 {
                    write!(f, "[{}]", declared.count)?;
                }
                if placed.stride != 0 {
                    write!(f, " at byte {}", placed.offset)?;
                }
                if let Some(index) = placed.dynamic_index {
                    write!(f, ", dynamic offset {index}")?;
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
