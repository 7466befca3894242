//! Chooses the bindings that go in a stage's binding table and sampler table.
//!
//! An index in a table is a constant in the message, where a bindless handle takes arithmetic and a
//! register. But the driver writes every entry for each draw. So as in
//! `anv_nir_apply_pipeline_layout.c`, the bindings with the most uses for each element go first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ir_backend::StageFacts;
use ir_backend::resources::DescriptorRef;
use ir_core::intrinsics::{DescriptorPart, LoadDescriptor};
use ir_core::{Location, ResourceBinding, Shader, Stage};

use crate::Key;
use crate::hardware::limits::{BINDING_TABLE_ENTRIES, SAMPLER_TABLE_ENTRIES};
use crate::layout::TableEntry;

/// A set and a binding.
type Number = (u32, u32);

/// A binding table or a sampler table.
#[derive(Default)]
pub(super) struct Table {
    pub(super) entries: Vec<TableEntry>,
    first_entries: BTreeMap<Number, u32>,
}

/// How often the code reaches each binding.
#[derive(Default)]
struct Uses(BTreeMap<Number, (ResourceBinding, u64)>);

impl Table {
    /// The binding table and the sampler table of a stage.
    pub(super) fn choose(shader: &Shader, facts: &StageFacts, key: &Key) -> (Self, Self) {
        let mut surfaces = Self::default();
        let mut samplers = Self::default();
        if facts.stage == Stage::Fragment {
            let targets = 0..render_targets(shader);
            surfaces
                .entries
                .extend(targets.map(TableEntry::RenderTarget));
        }
        // The hardware has no tables for task and mesh shaders.
        if !key.binding_tables || matches!(facts.stage, Stage::Task | Stage::Mesh) {
            return (surfaces, samplers);
        }

        let mut surface_uses = Uses::default();
        let mut sampler_uses = Uses::default();
        for inst in shader.all_insts() {
            let Some(descriptor) = DescriptorRef::of(shader, facts, inst) else {
                continue;
            };
            let uses = match shader.intrinsic::<LoadDescriptor>(inst) {
                Some(load) if load.part == DescriptorPart::Sampler => &mut sampler_uses,
                None if descriptor.non_uniform || descriptor.binding.is_inline() => continue,
                _ => &mut surface_uses,
            };
            let declared = descriptor.binding.declared;
            uses.0.entry(declared.number()).or_insert((declared, 0)).1 += 1;
        }
        surfaces.fill(surface_uses, BINDING_TABLE_ENTRIES);
        samplers.fill(sampler_uses, SAMPLER_TABLE_ENTRIES);
        (surfaces, samplers)
    }

    fn fill(&mut self, uses: Uses, capacity: usize) {
        /// The uses for each element are a fixed-point number, with this many bits after the point.
        const FRACTION_BITS: u32 = 7;
        let mut bindings = Vec::from_iter(uses.0.into_values());
        bindings.sort_by_key(|(declared, uses)| {
            Reverse((uses << FRACTION_BITS).checked_div(declared.count.into()))
        });
        for (declared, _) in bindings {
            let first = self.entries.len();
            if declared.count as usize > capacity - first {
                continue;
            }
            let (set, binding) = declared.number();
            self.first_entries.insert((set, binding), first as u32);
            let elements = 0..declared.count;
            self.entries
                .extend(elements.map(|element| TableEntry::Descriptor {
                    set,
                    binding,
                    element,
                }));
        }
    }

    /// The index of element 0 of a descriptor's binding, if that is in the table.
    pub(super) fn first_entry(&self, descriptor: &DescriptorRef) -> Option<u32> {
        self.first_entries
            .get(&descriptor.binding.declared.number())
            .copied()
    }
}

/// A write names its target by an index of the binding table, and every thread ends with one.
fn render_targets(shader: &Shader) -> u32 {
    let locations = shader
        .io_accesses()
        .flat_map(|(_, access)| access.io.locations());
    let counts = locations.filter_map(|location| match location {
        Location::Color(target) => Some(u32::from(target) + 1),
        _ => None,
    });
    counts.max().unwrap_or(1)
}
