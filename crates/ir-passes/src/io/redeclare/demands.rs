//! What the accesses and the old declarations of a stage demand of its varyings.
//!
//! A *demand* is the smallest [`Varying`] that would serve one access, or keep one promise of the
//! source.

use indexmap::IndexSet;
use ir_core::intrinsics::{IoOp, Sampling};
use ir_core::{IoAccess, IoFlags, IoKind, Qualifiers, Scalar, Shader, Stage, Type};

use super::varying::{Delivery, StageUse, Varying};
use crate::io::components::component_semantics;
use crate::io::{Arraying, Direction, Leaf};

pub(super) type Demands = IndexSet<Varying, hashbrown::DefaultHashBuilder>;

/// Adds what each access to one side of a stage demands. Returns whether any has an offset.
pub(super) fn add_accesses(shader: &Shader, side: Direction, demands: &mut Demands) -> bool {
    let mut has_offset = false;
    for (inst, access) in shader.io_accesses() {
        if Direction::of(access.kind) == side {
            has_offset |= access.io.slots > 1 || shader.const_bits(access.offset) != Some(0);
            demands.extend(demand_of(shader, access, access.ty(shader, inst)));
        }
    }
    has_offset
}

/// `None` if `access`, of type `ty`, touches no varying.
fn demand_of(shader: &Shader, access: IoAccess, ty: Type) -> Option<Varying> {
    let touched = access.mask.bits(ty.components());
    let last = touched.checked_ilog2()?;
    let first = touched.trailing_zeros();
    let io = component_semantics(access.io, ty, first);
    let mut demand = Varying::at(io, ty.with_components(last - first + 1))?;
    let arraying = match access.kind {
        IoKind::PerPrimitiveOutput(_) => Arraying::PerPrimitive,
        IoKind::PerViewOutput(_) => Arraying::PerView,
        kind if kind.index().is_some() => Arraying::PerVertex,
        _ => Arraying::None,
    };
    let is_per_primitive = matches!(
        access.kind,
        IoKind::PerPrimitiveInput | IoKind::PerPrimitiveOutput(_)
    );
    let stage_use = StageUse {
        arraying,
        flags: io.flags | IoFlags::PER_PRIMITIVE.when(is_per_primitive),
    };
    if access.kind.is_output() {
        demand.output = Some(stage_use);
        demand.xfb = io.xfb.filter(|_| access.is_store());
    } else {
        demand.input = Some(stage_use);
        demand.delivery = delivery_of(shader, access.kind)?;
    }
    Some(demand)
}

/// `None` for interpolation with computed weights, which no declaration can serve.
fn delivery_of(shader: &Shader, load: IoKind) -> Option<Delivery> {
    Some(match load {
        IoKind::Interpolated(weights) => match shader.intrinsic_of(weights)? {
            IoOp::LoadBarycentric(barycentric) => {
                Delivery::Interpolated(barycentric.mode, Some(barycentric.place))
            }
            // At a sample or an offset, which fixes only the mode.
            _ => Delivery::Interpolated(shader.index_of(weights)?, None),
        },
        IoKind::InputVertex(_) => Delivery::PerVertex,
        _ if shader.stage() == Some(Stage::Fragment) => Delivery::Flat,
        _ => Delivery::Unconstrained,
    })
}

/// Adds each captured output as a whole, written or not, since it is part of the record's layout.
/// One is left out if linking has given its place to an output that is not captured.
pub(super) fn add_captures(old_outputs: &[Leaf], demands: &mut Demands) {
    for leaf in old_outputs {
        for piece in leaf.pieces.iter().filter(|piece| piece.io.xfb.is_some()) {
            let Some(mut whole) = Varying::at(piece.io, piece.ty) else {
                continue;
            };
            whole.xfb = piece.io.xfb;
            whole.output = Some(StageUse {
                arraying: leaf.arraying,
                flags: piece.io.flags,
            });
            let writes_here =
                |demand: &&Varying| demand.output.is_some() && demand.overlaps(&whole);
            let mut writers = demands.iter().filter(writes_here).peekable();
            if writers.peek().is_none() || writers.any(|writer| writer.xfb.is_some()) {
                demands.insert(whole);
            }
        }
    }
}

/// Adds an input declared `sample` if the source had one and none is left, since that alone makes a
/// shader run for each sample.
pub(super) fn add_sample_shading(old_inputs: &[Leaf], demands: &mut Demands) {
    let is_sampled = |demand: &Varying| {
        matches!(
            demand.delivery,
            Delivery::Interpolated(_, Some(Sampling::Sample))
        )
    };
    let Some(stand_in) = old_inputs.iter().find_map(first_component_if_sampled) else {
        return;
    };
    if demands.iter().any(is_sampled) {
        return;
    }
    // If another input has taken its slot, that one gets the qualifier.
    let reads_slot = |demand: &&Varying| demand.input.is_some() && demand.shares_slot(&stand_in);
    let reader = demands.iter().find(reads_slot).cloned();
    let mut kept = reader.unwrap_or(stand_in);
    kept.forces_samples = true;
    demands.insert(kept);
}

/// A demand for the first component of `input`, if that is a varying that is declared `sample`.
fn first_component_if_sampled(input: &Leaf) -> Option<Varying> {
    if !input.qualifiers.contains(Qualifiers::SAMPLE) {
        return None;
    }
    let piece = input.pieces[0];
    let mut demand = Varying::at(piece.io, piece.ty.with_components(1))?;
    demand.delivery = match input.interpolation {
        Some((mode, sampling)) => Delivery::Interpolated(mode, Some(sampling)),
        None => Delivery::Flat,
    };
    demand.input = Some(StageUse {
        arraying: input.arraying,
        flags: piece.io.flags,
    });
    Some(demand)
}

/// Adds, as a whole, each output that is in use and that a stage cannot take apart. Such a varying
/// never moves, and has to keep the shape that the source gave it.
pub(super) fn add_storage_only(
    old_outputs: &[Leaf],
    can_compute: impl Fn(Scalar) -> bool,
    demands: &mut Demands,
) {
    for piece in old_outputs.iter().flat_map(|leaf| &leaf.pieces) {
        let Some(whole) = Varying::at(piece.io, piece.ty) else {
            continue;
        };
        if !can_compute(whole.scalar) && demands.iter().any(|used| used.overlaps(&whole)) {
            demands.insert(whole);
        }
    }
}
