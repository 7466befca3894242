//! Emits the semantic access to a scalar or vector that lies within one slot.

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::{
    LoadBarycentric, LoadBarycentricAtOffset, LoadBarycentricAtSample, Sampling,
};
use ir_core::{Flags, IoAccess, IoFlags, IoKind, IoSemantics, Scalar, Stage, Type, Value};

use super::{Action, SamplePoint};
use crate::io::declared::DeclaredPart;
use crate::io::interface::check_fit;
use crate::io::{Arraying, Direction};

/// A part of a variable, and the dynamic indices on the way to it.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// The part that is meant if every dynamic index is 0.
    pub(super) part: DeclaredPart,
    /// The vertex, primitive or view.
    pub(super) vertex: Option<Value>,
    /// The slots that the dynamic indices add.
    pub(super) offset: Option<Value>,
    /// The most that `offset` can be.
    pub(super) max_offset: u32,
}

/// Does `action` at `position`, and returns what it loads.
pub(super) fn access_slot(
    b: &mut Builder<'_>,
    position: Position,
    action: Action,
) -> Result<Option<Value>, PassError> {
    let ty = position.part.ty;
    let mut io = position.part.semantics()?;
    io.slots = position.max_offset as u16 + 1;
    let offset = position.offset.unwrap_or_else(|| b.imm_u32(0));
    let kind = match position.part.direction {
        Direction::Output => output_kind(position),
        Direction::Input => input_kind(b, position, io, action),
    };
    match action {
        Action::Load(_) => {
            // Only stores are captured.
            io.xfb = None;
            check_fit(io, ty)?;
            Ok(Some(b.emit_io(ty, IoAccess::load(kind, io, offset))))
        }
        Action::Store(_, mask) if mask.bits(ty.components()) == 0 => Ok(None),
        Action::Store(value, mask) => {
            check_fit(io, ty)?;
            let mut store = IoAccess::store(kind, io, offset, value);
            store.mask = mask;
            b.emit_io(Type::VOID, store);
            Ok(None)
        }
    }
}

fn output_kind(position: Position) -> IoKind {
    let Some(index) = position.vertex else {
        return IoKind::Output;
    };
    match position.part.arraying {
        Arraying::PerVertex => IoKind::PerVertexOutput(index),
        Arraying::PerPrimitive => IoKind::PerPrimitiveOutput(index),
        Arraying::PerView => IoKind::PerViewOutput(index),
        Arraying::None => unreachable!("only an arrayed variable has a vertex index"),
    }
}

fn input_kind(b: &mut Builder<'_>, position: Position, io: IoSemantics, action: Action) -> IoKind {
    let is_fragment = position.part.stage == Stage::Fragment;
    match (position.vertex, action) {
        (Some(vertex), _) if is_fragment => IoKind::InputVertex(vertex),
        (Some(vertex), _) => IoKind::PerVertexInput(vertex),
        (None, _) if io.flags.contains(IoFlags::PER_PRIMITIVE) => IoKind::PerPrimitiveInput,
        (None, Action::Load(point)) if is_fragment => {
            barycentric(b, position.part, point).map_or(IoKind::Input, IoKind::Interpolated)
        }
        (None, _) => IoKind::Input,
    }
}

/// The weights to interpolate a fragment input with, unless it is flat.
fn barycentric(b: &mut Builder<'_>, input: DeclaredPart, point: SamplePoint) -> Option<Value> {
    let (mode, declared) = input.interpolation(input.ty)?;
    let ty = Type::F32.with_components(2);
    // The weights serve other inputs too, so they do not take this load's precision.
    let outer_flags = b.use_flags(Flags::NONE);
    let weights = match point {
        SamplePoint::AsDeclared => {
            let place = declared;
            b.emit(ty, LoadBarycentric { mode, place })
        }
        SamplePoint::Centroid => {
            let place = Sampling::Centroid;
            b.emit(ty, LoadBarycentric { mode, place })
        }
        SamplePoint::Sample(sample) => b.emit(ty, LoadBarycentricAtSample { sample, mode }),
        SamplePoint::Offset(offset) => {
            let offset = b.convert(offset, Scalar::F32);
            b.emit(ty, LoadBarycentricAtOffset { offset, mode })
        }
    };
    b.use_flags(outer_flags);
    Some(weights)
}
