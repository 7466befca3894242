//! The conversions between semantic and legacy I/O.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, rewrite_each};
use ir_core::intrinsics::WriteMask;
use ir_core::{IoAccess, IoFlags, IoForm, IoKind, IoSemantics, Shader, Stage, Value};

use super::intrinsics::{LegacyOp, LoadInputLegacy, LoadOutputLegacy, StoreOutputLegacy};
use super::locations::{DriverLocations, TypeSize};
use crate::io::lower_indirect_io;
use crate::io::{Direction, exact_quotient, fold_io_offsets, scalarize};

/// Gives each slot a driver location, in the units of `type_size`, and each access a `base`.
///
/// A store with a write mask becomes scalar stores, and an indirect access to slots of different
/// sizes becomes branches.
#[tracing::instrument(level = "debug", skip_all)]
pub fn semantic_io_to_legacy(
    shader: &mut Shader,
    type_size: TypeSize<'_>,
) -> Result<DriverLocations, PassError> {
    require_io_form(shader, "semantic_io_to_legacy", IoForm::Semantic)?;
    fold_io_offsets(shader)?;
    let table = DriverLocations::assign(shader, type_size);
    lower_indirect_io(shader, |it| {
        !table.is_evenly_spaced(Direction::of(it.kind), it.io)
    })?;
    rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) if access.mask != WriteMask::ALL => scalarize(b, access, |_| {}),
        _ => Rewrite::Keep,
    });
    rewrite_each(shader, |b, inst| {
        let Some(IoAccess {
            kind,
            mut io,
            offset,
            value,
            ..
        }) = b.io_access(inst)
        else {
            return Rewrite::Keep;
        };
        let slot = table.reached(Direction::of(kind), io)[0];
        let (base, component, stride) = (slot.driver_location, io.component.into(), slot.size);
        let (offset, index) = (b.imul_imm(offset, stride), kind.index());
        io.flags |= match kind {
            IoKind::PerPrimitiveInput | IoKind::PerPrimitiveOutput(_) => IoFlags::PER_PRIMITIVE,
            IoKind::PerViewOutput(_) => IoFlags::PER_VIEW,
            _ => IoFlags::NONE,
        };
        match (value, kind) {
            (Some(value), _) => {
                let store = StoreOutputLegacy {
                    value,
                    offset,
                    index,
                    base,
                    component,
                    stride,
                    io,
                };
                b.set_intrinsic(inst, store);
            }
            _ if kind.is_output() => {
                b.set_intrinsic(
                    inst,
                    LoadOutputLegacy {
                        offset,
                        index,
                        base,
                        component,
                        stride,
                        io,
                    },
                );
            }
            _ => {
                let barycentric = if let IoKind::Interpolated(weights) = kind {
                    Some(weights)
                } else {
                    None
                };
                let load = LoadInputLegacy {
                    offset,
                    index,
                    barycentric,
                    base,
                    component,
                    stride,
                    io,
                };
                b.set_intrinsic(inst, load);
            }
        }
        Rewrite::Changed
    });
    shader.io_form = IoForm::Legacy;
    Ok(table)
}

/// Drops the driver locations. It needs no side table, so any backend can take the result.
#[tracing::instrument(level = "debug", skip_all)]
pub fn legacy_io_to_semantic(shader: &mut Shader) -> Result<Progress, PassError> {
    if shader.io_form == IoForm::Semantic {
        return Ok(Progress::Unchanged);
    }
    require_io_form(shader, "legacy_io_to_semantic", IoForm::Legacy)?;
    rewrite_each(shader, |b, inst| {
        let (kind, io, offset, stride, value) = match b.intrinsic_of(inst) {
            Some(LegacyOp::LoadInputLegacy(it)) => {
                (input_kind(b, it), it.io, it.offset, it.stride, None)
            }
            Some(LegacyOp::LoadOutputLegacy(it)) => (
                output_kind(it.io, it.index),
                it.io,
                it.offset,
                it.stride,
                None,
            ),
            Some(LegacyOp::StoreOutputLegacy(it)) => (
                output_kind(it.io, it.index),
                it.io,
                it.offset,
                it.stride,
                Some(it.value),
            ),
            None => return Rewrite::Keep,
        };
        let mut access = IoAccess::load(kind, io, exact_quotient(b, offset, stride));
        access.value = value;
        b.set_io_access(inst, access);
        Rewrite::Changed
    });
    shader.io_form = IoForm::Semantic;
    fold_io_offsets(shader).map(|_| Progress::Changed)
}

fn input_kind(b: &Builder<'_>, load: LoadInputLegacy) -> IoKind {
    match (load.barycentric, load.index) {
        (Some(weights), _) => IoKind::Interpolated(weights),
        (_, Some(vertex)) if b.stage() == Some(Stage::Fragment) => IoKind::InputVertex(vertex),
        (_, Some(vertex)) => IoKind::PerVertexInput(vertex),
        _ if load.io.flags.contains(IoFlags::PER_PRIMITIVE) => IoKind::PerPrimitiveInput,
        _ => IoKind::Input,
    }
}

fn output_kind(io: IoSemantics, index: Option<Value>) -> IoKind {
    match index {
        None => IoKind::Output,
        Some(index) if io.flags.contains(IoFlags::PER_PRIMITIVE) => {
            IoKind::PerPrimitiveOutput(index)
        }
        Some(index) if io.flags.contains(IoFlags::PER_VIEW) => IoKind::PerViewOutput(index),
        Some(index) => IoKind::PerVertexOutput(index),
    }
}
