//! The conversions between semantic and legacy I/O.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, rewrite_each};
use ir_core::intrinsics::WriteMask;
use ir_core::{Inst, IoAccess, IoFlags, IoForm, IoKind, IoSemantics, Shader, Stage, Value};

use super::intrinsics::{LegacyOp, LoadInputLegacy, LoadOutputLegacy, StoreOutputLegacy};
use super::locations::{DriverLocations, TypeSize};
use crate::io::{Direction, divide_by_stride, fold_io_offsets, lower_indirect_io, scalarize};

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
    lower_indirect_io(shader, |access| {
        !table.is_evenly_spaced(Direction::of(access.kind), access.io)
    })?;
    rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) if access.mask != WriteMask::ALL => scalarize(b, access, |_| {}),
        _ => Rewrite::Keep,
    });
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        make_legacy(b, inst, access, &table);
        Rewrite::Changed
    });
    shader.io_form = IoForm::Legacy;
    Ok(table)
}

/// Turns `inst`, which is `access`, into the legacy intrinsic.
fn make_legacy(b: &mut Builder<'_>, inst: Inst, access: IoAccess, table: &DriverLocations) {
    let slot = table.reached(Direction::of(access.kind), access.io)[0];
    let base = slot.driver_location;
    let stride = slot.size;
    let component = access.io.component.into();
    let offset = b.imul_imm(access.offset, stride);
    let index = access.kind.index();
    // There are fewer legacy intrinsics than kinds of access, so flags say what `index` counts.
    let mut io = access.io;
    io.flags |= match access.kind {
        IoKind::PerPrimitiveInput | IoKind::PerPrimitiveOutput(_) => IoFlags::PER_PRIMITIVE,
        IoKind::PerViewOutput(_) => IoFlags::PER_VIEW,
        _ => IoFlags::NONE,
    };
    if let Some(value) = access.value {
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
    } else if access.kind.is_output() {
        let load = LoadOutputLegacy {
            offset,
            index,
            base,
            component,
            stride,
            io,
        };
        b.set_intrinsic(inst, load);
    } else {
        let barycentric = match access.kind {
            IoKind::Interpolated(weights) => Some(weights),
            _ => None,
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

/// Drops the driver locations. It needs no side table, so any backend can take the result.
#[tracing::instrument(level = "debug", skip_all)]
pub fn legacy_io_to_semantic(shader: &mut Shader) -> Result<Progress, PassError> {
    if shader.io_form == IoForm::Semantic {
        return Ok(Progress::Unchanged);
    }
    require_io_form(shader, "legacy_io_to_semantic", IoForm::Legacy)?;
    rewrite_each(shader, |b, inst| {
        let access = match b.intrinsic_of(inst) {
            Some(LegacyOp::LoadInputLegacy(load)) => {
                let offset = divide_by_stride(b, load.offset, load.stride);
                IoAccess::load(input_kind(b, load), load.io, offset)
            }
            Some(LegacyOp::LoadOutputLegacy(load)) => {
                let offset = divide_by_stride(b, load.offset, load.stride);
                IoAccess::load(output_kind(load.io, load.index), load.io, offset)
            }
            Some(LegacyOp::StoreOutputLegacy(store)) => {
                let offset = divide_by_stride(b, store.offset, store.stride);
                let kind = output_kind(store.io, store.index);
                IoAccess::store(kind, store.io, offset, store.value)
            }
            None => return Rewrite::Keep,
        };
        b.set_io_access(inst, access);
        Rewrite::Changed
    });
    shader.io_form = IoForm::Semantic;
    fold_io_offsets(shader)?;
    Ok(Progress::Changed)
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
