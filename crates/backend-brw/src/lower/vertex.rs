//! Vertex inputs, and the VUE that a vertex or evaluation shader writes.
//!
//! A fixed-function unit fetches and converts the attributes, and pushes a slot for each of the
//! layout's `elements`. It supplies the vertex and instance ids the same way. For a shader that reads
//! attributes 2 and 7 and the instance id:
//!
//! ```text
//! load_input io=attribute7.y     ->  load_attribute_payload_intel 20
//! load_system_value instance_id  ->  load_attribute_payload_intel 44
//! ```

use ir_backend::lowering::gather_all;
use ir_builder::{PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::StageOp;
use ir_core::{BuiltIn, Inst, Location, Shader};

use super::urb::UrbAddress;
use crate::hardware::{DWORD_BYTES, PAIR_SLOTS, SLOT_BYTES};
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
    let elements = &mut layout.elements;
    for inst in shader.all_insts() {
        if let Some((element, _)) = element_read(shader, inst) {
            elements.push(element);
        }
    }
    elements.sort_unstable();
    elements.dedup();
    layout.pushed_pairs = (elements.len() as u32).div_ceil(PAIR_SLOTS);
    rewrite_each(shader, |b, inst| {
        let Some((element, dword)) = element_read(b, inst) else {
            return Rewrite::Keep;
        };
        let slot = elements
            .binary_search(&element)
            .expect("every element that is read was listed");
        let offset = b.imm_u32(SLOT_BYTES * slot as u32 + DWORD_BYTES * dword);
        Rewrite::Value(b.emit(b.current_type(), LoadAttributePayloadIntel { offset }))
    });
}

/// Writes the whole VUE at the end, which takes fewer messages than one for each store.
pub(super) fn lower_outputs(
    shader: &mut Shader,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    layout.entry_slots = layout.outputs.slots();
    gather_all(shader, |b, outputs| {
        UrbAddress::output(b).store_vue(b, &layout.outputs, outputs)
    })
}
