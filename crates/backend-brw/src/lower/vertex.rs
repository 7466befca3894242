//! Vertex inputs, and the VUE that a vertex or evaluation shader writes.

use ir_builder::{PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::StageOp;
use ir_core::{BuiltIn, Inst, Location, Shader};
use ir_passes::target::gather_outputs;

use super::urb::Origin;
use crate::hardware::SLOT_BYTES;
use crate::intrinsics::LoadAttributePayloadIntel;
use crate::layout::{StageLayout, VertexElement};

/// The element and its dword that an instruction reads.
fn source(shader: &Shader, inst: Inst) -> Option<(VertexElement, u32)> {
    Some(match shader.intrinsic_of(inst) {
        Some(StageOp::LoadVertexIdZeroBased(_)) => (VertexElement::Ids, 2),
        Some(StageOp::LoadSystemValue(it)) => match it.which {
            BuiltIn::BASE_VERTEX => (VertexElement::Ids, 0),
            BuiltIn::BASE_INSTANCE => (VertexElement::Ids, 1),
            BuiltIn::INSTANCE_ID => (VertexElement::Ids, 3),
            BuiltIn::DRAW_INDEX => (VertexElement::Draw, 0),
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
    elements.extend(
        shader
            .all_insts()
            .filter_map(|inst| Some(source(shader, inst)?.0)),
    );
    elements.sort_unstable();
    elements.dedup();
    layout.pushed_pairs = elements.len().div_ceil(2) as u32;
    rewrite_each(shader, |b, inst| {
        let Some((element, dword)) = source(b, inst) else {
            return Rewrite::Keep;
        };
        let slot = elements.partition_point(|&before| before < element) as u32;
        let offset = b.imm_u32(SLOT_BYTES * slot + 4 * dword);
        Rewrite::Value(b.emit(b.current_type(), LoadAttributePayloadIntel { offset }))
    });
}

pub(super) fn lower_outputs(
    shader: &mut Shader,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    layout.entry_slots = layout.outputs.slots();
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            Origin::output(b).store_vue(b, &layout.outputs, outputs);
            Ok(())
        },
    )
    .map(drop)
}
