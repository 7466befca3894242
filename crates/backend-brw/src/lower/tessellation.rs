//! The patch entry, which a control shader writes and an evaluation shader reads.

use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::{ExecModeKind, IoAccess, IoKind, Location, Shader, Type, Value};

use super::mode_number;
use super::urb::{Origin, load_pushed};
use crate::intrinsics::{LoadTessConfigIntel, LoadUrbInputHandleIntel, TessConfig};
use crate::layout::map::PATCH_BUILT_INS;
use crate::layout::{SlotMap, StageLayout};

/// The slots of a patch entry that can arrive in registers.
const PUSHED_SLOTS: u32 = 32;

pub(super) fn lower_control(shader: &mut Shader, layout: &mut StageLayout) {
    let (patch, vertices) = (
        &layout.outputs,
        mode_number(shader, ExecModeKind::OUTPUT_VERTICES),
    );
    layout.entry_slots = patch.patch_slots() + vertices * patch.vertex_slots();
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        match access.kind {
            IoKind::PerVertexInput(vertex) => {
                Origin::input_vertex(b, vertex).access(b, &layout.inputs, access)
            }
            IoKind::PerVertexOutput(vertex) => {
                let earlier = b.imul_imm(vertex, patch.vertex_slots());
                Origin::output(b).plus(b, earlier).access(b, patch, access)
            }
            IoKind::Output => Origin::output(b).access(b, patch, access),
            _ => Rewrite::Keep,
        }
    });
}

pub(super) fn lower_evaluation_inputs(shader: &mut Shader, layout: &mut StageLayout) {
    let patch = &layout.inputs;
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst).filter(|it| !it.kind.is_output()) else {
            return Rewrite::Keep;
        };
        let (offset, slot) = place(b, patch, access);
        let known = b
            .const_u32(offset)
            .zip(b.const_u32(access.offset))
            .zip(slot);
        let known = known.map(|((a, b), slot)| a.saturating_add(b).saturating_add(slot));
        if let Some(slot) = known.filter(|&slot| slot < PUSHED_SLOTS) {
            layout.pushed_pairs = layout.pushed_pairs.max(slot / 2 + 1);
            let slot = b.imm_u32(slot);
            return load_pushed(b, patch, slot, access.io);
        }
        let handle = b.emit(Type::U32, LoadUrbInputHandleIntel {});
        Origin { handle, offset }.access_at(b, patch, slot, access)
    });
}

/// An input's slot, as a value and a constant to add up.
fn place(b: &mut Builder<'_>, patch: &SlotMap, access: IoAccess) -> (Value, Option<u32>) {
    let location = access.io.location;
    let Some(vertex) = access.kind.index() else {
        return (b.imm_u32(0), patch.slot(location));
    };
    if patch.is_fixed() {
        return (
            b.imul_imm(vertex, patch.vertex_slots()),
            patch.slot(location),
        );
    }
    // Only the control shader knows how much it writes.
    let (start, slot) = match location {
        Location::Generic(number) => (TessConfig::PatchSlots, Some(number.into())),
        _ => (
            TessConfig::BuiltInSlot,
            PATCH_BUILT_INS.iter().position(|&it| it == location),
        ),
    };
    let [start, stride] = [start, TessConfig::VertexSlots]
        .map(|field| b.emit(Type::U32, LoadTessConfigIntel { field }));
    let earlier = b.imul(vertex, stride);
    (b.iadd(start, earlier), slot.map(|slot| slot as u32))
}
