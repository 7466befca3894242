//! The patch entry, which a control shader writes and an evaluation shader reads.
//!
//! One entry holds a whole patch, and the tessellator reads the levels from its first two slots:
//!
//! ```text
//! | outer levels | inner levels | patch varyings | vertex 0 | vertex 1 | ... |
//! ```
//!
//! So a per-vertex value of vertex v is v × `vertex_slots` after that of vertex 0. The invocations
//! of a control shader share the entry and may read it back, so each store is a URB write at once.

use ir_backend::lowering::fit_system_value;
use ir_builder::{Builder, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, ExecModeKind, IoAccess, IoKind, Location, Shader, Type, Value};

use super::mode_number;
use super::urb::{UrbAddress, load_pushed};
use crate::hardware::PAIR_SLOTS;
use crate::intrinsics::{LoadTessConfigIntel, TessConfig};
use crate::layout::map::PATCH_BUILT_INS;
use crate::layout::{SlotMap, StageLayout};

/// The most slots of a patch entry that are pushed, as in Mesa's `brw_nir.c`.
const PUSHED_SLOTS: u32 = 32;

pub(super) fn lower_control(shader: &mut Shader, layout: &mut StageLayout) {
    lower_patch_size(shader, TessConfig::InputVertices);
    let patch = &layout.outputs;
    let vertices = mode_number(shader, ExecModeKind::OUTPUT_VERTICES);
    layout.entry_slots = patch.patch_slots() + vertices * patch.vertex_slots();
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        match access.kind {
            IoKind::PerVertexInput(vertex) => {
                let vertex = clamp_to_patch(b, vertex);
                UrbAddress::input_vertex(b, vertex).lower_access(b, &layout.inputs, access)
            }
            IoKind::PerVertexOutput(vertex) => {
                let earlier_slots = b.imul_imm(vertex, patch.vertex_slots());
                let address = UrbAddress::output(b).plus(b, earlier_slots);
                address.lower_access(b, patch, access)
            }
            IoKind::Output => UrbAddress::output(b).lower_access(b, patch, access),
            _ => Rewrite::Keep,
        }
    });
}

/// The patch size can be dynamic state, so the driver always supplies it.
fn lower_patch_size(shader: &mut Shader, field: TessConfig) {
    rewrite(shader, |b, LoadSystemValue { which }| {
        if which != BuiltIn::PATCH_VERTICES {
            return Rewrite::Keep;
        }
        let size = b.emit(Type::U32, LoadTessConfigIntel { field });
        fit_system_value(b, size)
    });
}

/// A read past the patch's last vertex may give anything, but it must end. Its handle would be
/// garbage, which hangs the GPU (Mesa's `intel_nir_clamp_per_vertex_loads.c`).
fn clamp_to_patch(b: &mut Builder<'_>, vertex: Value) -> Value {
    if b.const_u32(vertex) == Some(0) {
        return vertex;
    }
    let field = TessConfig::InputVertices;
    let size = b.emit(Type::U32, LoadTessConfigIntel { field });
    let last = b.iadd_imm(size, 1u32.wrapping_neg());
    b.umin(last, vertex)
}

/// Pushes the inputs that are at a known slot near the start of the entry, and pulls the others.
pub(super) fn lower_evaluation_inputs(shader: &mut Shader, layout: &mut StageLayout) {
    lower_patch_size(shader, TessConfig::OutputVertices);
    let patch = &layout.inputs;
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst).filter(|access| !access.kind.is_output()) else {
            return Rewrite::Keep;
        };
        let input = InputSlot::of(b, patch, access);
        if let Some(slot) = input.constant(b, access)
            && slot < PUSHED_SLOTS
        {
            layout.pushed_pairs = layout.pushed_pairs.max(slot / PAIR_SLOTS + 1);
            let slot = b.imm_u32(slot);
            return Rewrite::Value(load_pushed(b, patch, slot, access.io));
        }
        let address = UrbAddress::input(b).plus(b, input.offset);
        address.lower_access_at(b, patch, input.base, access)
    });
}

/// Where an evaluation shader's input starts in the patch entry: at the sum of both fields.
struct InputSlot {
    offset: Value,
    /// `None` if the entry does not hold the input.
    base: Option<u32>,
}

impl InputSlot {
    fn of(b: &mut Builder<'_>, patch: &SlotMap, access: IoAccess) -> Self {
        let location = access.io.location;
        let base = patch.slot(location);
        let offset = match access.kind.index() {
            None => b.imm_u32(0),
            Some(vertex) if patch.is_fixed() => b.imul_imm(vertex, patch.vertex_slots()),
            Some(vertex) => return Self::unlinked(b, location, vertex),
        };
        Self { offset, base }
    }

    /// Only the control shader knows how much it writes, so the driver supplies the sizes.
    fn unlinked(b: &mut Builder<'_>, location: Location, vertex: Value) -> Self {
        let (start_field, base) = match location {
            Location::Generic(number) => (TessConfig::PatchSlots, Some(number.into())),
            _ => {
                let position = PATCH_BUILT_INS.iter().position(|&known| known == location);
                (TessConfig::BuiltInSlot, position.map(|slot| slot as u32))
            }
        };
        let mut load = |field| b.emit(Type::U32, LoadTessConfigIntel { field });
        let start = load(start_field);
        let stride = load(TessConfig::VertexSlots);
        let earlier_slots = b.imul(vertex, stride);
        Self {
            offset: b.iadd(start, earlier_slots),
            base,
        }
    }

    /// The slot that `access` reads, if it is known at compile time.
    fn constant(&self, shader: &Shader, access: IoAccess) -> Option<u32> {
        let offset = shader.const_u32(self.offset)?;
        let array_offset = shader.const_u32(access.offset)?;
        Some(
            offset
                .saturating_add(array_offset)
                .saturating_add(self.base?),
        )
    }
}
