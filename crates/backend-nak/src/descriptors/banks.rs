//! Chooses what a stage's constant banks hold.
//!
//! Reading a bank needs no address and no descriptor, and is the fastest load there is. There are
//! few banks, so they go to the uniform buffers and the sets that the most instructions read.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ir_backend::StageFacts;
use ir_backend::resources::{DescriptorRef, PlacedBinding};
use ir_core::intrinsics::LoadUbo;
use ir_core::{Shader, Stage};

use crate::hardware::limits;
use crate::layout::{Bank, SetBank};

/// The first bank after the root table's.
const FIRST_FREE_BANK: u32 = 1;

/// The bank of the shader's constant data, if it has any and that fits a bank.
pub(crate) fn constant_data_bank(shader: &Shader) -> Option<u32> {
    let bytes = shader.storage.constant_data.len();
    (1..=limits::BANK_BYTES as usize)
        .contains(&bytes)
        .then_some(FIRST_FREE_BANK)
}

/// The banks that a stage's descriptors need. They end up in its part of the layout.
#[derive(Clone, Debug, Default)]
pub struct BoundBanks {
    pub(crate) buffers: Vec<Bank>,
    pub(crate) sets: Vec<SetBank>,
}

/// What a bank could hold. Of two that are read equally often, the first in this order wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Set {
        slot: u32,
    },
    Buffer {
        set: u32,
        binding: u32,
        element: u32,
    },
}

impl BoundBanks {
    pub(super) fn choose(shader: &Shader, facts: &StageFacts) -> Self {
        let mut reads = BTreeMap::<Content, u32>::new();
        for inst in shader.all_insts() {
            let Some(descriptor) = DescriptorRef::of(shader, facts, inst) else {
                continue;
            };
            let buffer = shader
                .is::<LoadUbo>(inst)
                .then(|| bindable_buffer(shader, facts.stage, descriptor));
            if let Some(content) = buffer.flatten().or(bindable_set(descriptor.binding)) {
                *reads.entry(content).or_default() += 1;
            }
        }
        let mut ranked = Vec::from_iter(reads);
        ranked.sort_by_key(|&(_, count)| Reverse(count));

        let first = constant_data_bank(shader).map_or(FIRST_FREE_BANK, |bank| bank + 1);
        let end = if facts.stage == Stage::Compute {
            limits::COMPUTE_BANKS
        } else {
            limits::GRAPHICS_BANKS
        };
        let mut bound = Self::default();
        for (bank, (content, _)) in (first..end).zip(ranked) {
            match content {
                Content::Set { slot } => bound.sets.push(SetBank { bank, slot }),
                Content::Buffer {
                    set,
                    binding,
                    element,
                } => {
                    bound.buffers.push(Bank {
                        bank,
                        set,
                        binding,
                        element,
                    });
                }
            }
        }
        bound
    }

    /// The bank that holds the uniform buffer of `descriptor`.
    pub(super) fn of_buffer(&self, shader: &Shader, descriptor: DescriptorRef) -> Option<u32> {
        let declared = descriptor.binding.declared;
        let wanted = (
            declared.set,
            declared.binding,
            shader.const_u32(descriptor.element)?,
        );
        let holds = |bound: &&Bank| (bound.set, bound.binding, bound.element) == wanted;
        Some(self.buffers.iter().find(holds)?.bank)
    }

    /// The bank that holds all of `binding`, as part of its set.
    pub(super) fn of_set(&self, binding: PlacedBinding) -> Option<u32> {
        bindable_set(binding)?;
        Some(self.sets.iter().find(|set| set.slot == binding.slot)?.bank)
    }
}

/// The uniform buffer of `descriptor`, if the driver can bind it. A dispatch takes its banks'
/// addresses from the CPU, which knows those of dynamic buffers only.
fn bindable_buffer(shader: &Shader, stage: Stage, descriptor: DescriptorRef) -> Option<Content> {
    let declared = descriptor.binding.declared;
    if descriptor.binding.is_inline() || (stage == Stage::Compute && !declared.dynamic) {
        return None;
    }
    let element = shader.const_u32(descriptor.element)?;
    (element < declared.count).then_some(Content::Buffer {
        set: declared.set,
        binding: declared.binding,
        element,
    })
}

/// The set of `binding`, if the binding lies in the part of it that a bank shows.
fn bindable_set(binding: PlacedBinding) -> Option<Content> {
    let end = binding.offset + binding.stride * binding.declared.count;
    let is_shown = !binding.declared.dynamic && end <= limits::BANK_BYTES;
    is_shown.then_some(Content::Set { slot: binding.slot })
}
