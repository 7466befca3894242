//! Vertex inputs, and the VUE that a vertex or evaluation shader writes.
//!
//! A fixed-function unit fetches and converts the attributes, which are the layout's `elements`. It
//! supplies the vertex and instance ids the same way. Each dword takes a register, so it stores only the
//! components that are read, end to end. For a shader that reads xy of attribute 2, z of attribute 7
//! and the instance id:
//!
//! ```text
//! load_input io=attribute7.z     ->  load_attribute_payload_intel 8
//! load_system_value instance_id  ->  load_attribute_payload_intel 12
//! ```

use std::collections::BTreeSet;

use ir_backend::lowering::gather_all;
use ir_builder::{PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::StageOp;
use ir_core::{BuiltIn, Inst, Location, Shader, Type};
use ir_passes::analysis::components::used_components;

use super::urb::UrbAddress;
use crate::hardware::{DWORD_BYTES, PAIR_SLOTS, SLOT_DWORDS};
use crate::intrinsics::LoadAttributePayloadIntel;
use crate::layout::{StageLayout, VertexElement};

/// The element that an instruction reads, and the first dword of it.
fn element_read(shader: &Shader, inst: Inst) -> Option<(VertexElement, u32)> {
    Some(match shader.intrinsic_of(inst) {
        Some(StageOp::LoadVertexIdZeroBased(_)) => (VertexElement::Ids, VertexElement::VERTEX_ID),
        Some(StageOp::LoadSystemValue(load)) => match load.which {
            BuiltIn::BASE_VERTEX => (VertexElement::Ids, VertexElement::BASE_VERTEX),
            BuiltIn::BASE_INSTANCE => (VertexElement::Ids, VertexElement::BASE_INSTANCE),
            BuiltIn::INSTANCE_ID => (VertexElement::Ids, VertexElement::INSTANCE_ID),
            BuiltIn::DRAW_INDEX => (VertexElement::Draw, VertexElement::DRAW_INDEX),
            _ => return None,
        },
        _ => {
            let io = shader.io_access(inst)?.io;
            let Location::Attribute(number) = io.location else {
                return None;
            };
            (VertexElement::Attribute(number), io.component.into())
        }
    })
}

pub(super) fn lower_inputs(shader: &mut Shader, layout: &mut StageLayout) {
    let used = used_components(shader);
    // From the first component that is used to the last, so that one load still serves.
    let used_run = |shader: &Shader, inst: Inst| {
        let mask = u32::from(used[inst.value()]) & !(u32::MAX << shader.ty(inst).components());
        mask.trailing_zeros()..u32::BITS - mask.leading_zeros()
    };
    let mut read = BTreeSet::new();
    for inst in shader.all_insts() {
        if let Some((element, first)) = element_read(shader, inst) {
            read.extend(used_run(shader, inst).map(|part| (element, first + part)));
        }
    }
    let payload = Vec::from_iter(read);
    for dwords in payload.chunk_by(|one, other| one.0 == other.0) {
        layout.elements.push(dwords[0].0);
        layout
            .element_masks
            .push(dwords.iter().map(|(_, dword)| 1 << dword).sum());
    }
    // The inputs arrive in the entry that the outputs later overwrite.
    layout.entry_slots = (payload.len() as u32).div_ceil(SLOT_DWORDS);
    layout.pushed_pairs = layout.entry_slots.div_ceil(PAIR_SLOTS);

    rewrite_each(shader, |b, inst| {
        let Some((element, first)) = element_read(b, inst) else {
            return Rewrite::Keep;
        };
        let declared = b.current_type();
        // With one type, all reads of an id become one, and `(first + id) - first` can cancel.
        let ty = match element {
            VertexElement::Attribute(_) => declared,
            _ => Type::U32,
        };
        let run = used_run(b, inst);
        let mut scalars = vec![b.undef(ty.with_components(1)); ty.components() as usize];
        if !run.is_empty() {
            let position = payload
                .binary_search(&(element, first + run.start))
                .expect("every dword that is read was listed");
            let offset = b.imm_u32(DWORD_BYTES * position as u32);
            let loaded = b.emit(
                ty.with_components(run.len() as u32),
                LoadAttributePayloadIntel { offset },
            );
            scalars[run.start as usize..run.end as usize].copy_from_slice(&b.components(loaded));
        }
        let value = b.vector(&scalars);
        Rewrite::Value(b.bitcast(value, declared))
    });
}

/// Writes the whole VUE at the end, which takes fewer messages than one for each store.
pub(super) fn lower_outputs(
    shader: &mut Shader,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    layout.entry_slots = layout.entry_slots.max(layout.outputs.slots());
    gather_all(shader, |b, outputs| {
        UrbAddress::output(b).store_vue(b, &layout.outputs, outputs)
    })
}
