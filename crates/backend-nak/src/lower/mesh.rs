//! Task and mesh output, which goes through the buffer between stages.

use std::collections::BTreeSet;

use ir_backend::lowering::{lower_launches, output_corners};
use ir_backend::slot::{CULL_PRIMITIVE, INDICES, VIEWPORT};
use ir_builder::{Builder, PassError, Rewrite, rewrite_each, try_rewrite_each};
use ir_core::intrinsics::*;
use ir_core::{
    ExecModeKind, IoAccess, IoKind, IoSemantics, Scalar, Shader, Stage, Type, Value, Values,
};
use ir_passes::function::lower_returns;

use super::{Context, special_register};

use crate::hardware::{WARP, address, isbe, register};
use crate::intrinsics::{IsbeArea, IsbeFlags, IsberdNv, IsbewrNv};
use crate::layout::{MeshArea, MeshLayout};

/// A dword of what launched this workgroup.
pub(super) fn launch_word(b: &mut Builder<'_>, at: u32) -> Value {
    let (offset, area) = (b.imm_u32(at), IsbeArea::Attribute);
    b.emit(
        Type::U32,
        IsberdNv {
            offset,
            range_base: 0,
            range: 0,
            area,
            flags: IsbeFlags::NONE,
        },
    )
}

/// The workgroup's number in its grid. Without a task shader, it comes as a vertex's id does.
pub(super) fn workgroup_index(b: &mut Builder<'_>, context: &Context) -> Value {
    let (offset, area) = (b.imm_u32(isbe::WORKGROUP_INDEX), IsbeArea::Attribute);
    let flags = IsbeFlags::SKEW.when(context.stage == Stage::Task || !context.has_task);
    b.emit(
        Type::U32,
        IsberdNv {
            offset,
            range_base: address::VERTEX_ID,
            range: 4,
            area,
            flags,
        },
    )
}

fn write_word(b: &mut Builder<'_>, area: IsbeArea, at: u32, data: Value) {
    let offset = b.imm_u32(at);
    b.effect(IsbewrNv {
        data,
        offset,
        range_base: 0,
        range: 0,
        area,
        flags: IsbeFlags::OUTPUT,
    });
}

pub(super) fn lower_task(shader: &mut Shader) {
    lower_launches(shader, |b, [x, y, z]| {
        let layer = b.imul(x, y);
        for (at, count) in (isbe::LAUNCH_TOTAL..)
            .step_by(4)
            .zip([b.imul(layer, z), x, y, z])
        {
            write_word(b, IsbeArea::Attribute, at, count);
        }
    });
}

pub(super) fn lower_mesh(shader: &mut Shader, context: &Context) -> Result<MeshLayout, PassError> {
    let entry = &shader.entry_points[0];
    let [vertices, primitives] = [
        ExecModeKind::OUTPUT_VERTICES,
        ExecModeKind::OUTPUT_PRIMITIVES,
    ]
    .map(|kind| entry.mode_number(kind).unwrap_or(0));
    let corners = output_corners(entry);
    merge_into_viewport_mask(shader, primitives);

    let mut used = [BTreeSet::new(), BTreeSet::new()];
    for inst in shader.all_insts() {
        let Some(it) = shader
            .io_access(inst)
            .filter(|it| !INDICES.contains(&it.io.location))
        else {
            continue;
        };
        let (first, ty) = (
            context.outputs.of(it.io)?,
            it.value.map_or(shader.ty(inst), |v| shader.ty(v)),
        );
        let dwords = (first..).step_by(4).take(reach(it, ty) as usize / 4);
        used[usize::from(matches!(it.kind, IoKind::PerPrimitiveOutput(_)))].extend(dwords);
    }
    let [per_vertex, per_primitive] = used.map(Vec::from_iter);
    let vertices = MeshArea {
        offset: 0,
        capacity: vertices,
        addresses: per_vertex,
    };
    let primitives = MeshArea {
        offset: vertices.end(),
        capacity: primitives,
        addresses: per_primitive,
    };
    let end = primitives.end();
    let layout = MeshLayout {
        vertices,
        primitives,
        corners,
        shared_offset: end,
    };

    try_rewrite_each(shader, |b, inst| {
        if let Some(SetMeshOutputs { primitives, .. }) = b.intrinsic(inst) {
            write_word(b, IsbeArea::Map, isbe::PRIMITIVE_COUNT, primitives);
            return Ok(Rewrite::Remove);
        }
        b.io_access(inst)
            .map_or(Ok(Rewrite::Keep), |it| access(b, context, &layout, it))
    })?;
    Ok(layout)
}

/// The bytes of attributes that an access can reach. All are in use, so their ranks are consecutive.
fn reach(access: IoAccess, ty: Type) -> u32 {
    16 * (u32::from(access.io.slots) - 1) + 4 * ty.components()
}

fn access(
    b: &mut Builder<'_>,
    context: &Context,
    layout: &MeshLayout,
    access: IoAccess,
) -> Result<Rewrite, PassError> {
    let ty = access.value.map_or(b.current_type(), |value| b.ty(value));
    let Some(index) = access.kind.index() else {
        return Err(PassError::unsupported(
            format!("`{}` in a mesh shader", access.io),
            "remove it",
        ));
    };
    let (mut range_base, mut range, mut flags) = (0, 0, IsbeFlags::OUTPUT);
    let (area, stored, stride, first) = if INDICES.contains(&access.io.location) {
        let start = b.imul_imm(index, layout.corners);
        (
            IsbeArea::Map,
            Scalar::U8,
            1,
            b.iadd_imm(start, isbe::INDICES + u32::from(access.io.component)),
        )
    } else {
        let per_primitive = matches!(access.kind, IoKind::PerPrimitiveOutput(_));
        let area = if per_primitive {
            &layout.primitives
        } else {
            &layout.vertices
        };
        (range_base, range) = (context.outputs.of(access.io)?, reach(access, ty));
        flags |= IsbeFlags::SKEW | IsbeFlags::PER_PRIMITIVE.when(per_primitive);
        let (group, lane) = (b.ushr_imm(index, WARP.ilog2()), b.iand_imm(index, WARP - 1));
        let (group, lane) = (b.imul_imm(group, area.group_bytes()), b.imul_imm(lane, 4));
        let (own, slots) = (
            b.iadd(group, lane),
            b.imul_imm(access.offset, 4 * MeshArea::ROW),
        );
        let dynamic = b.iadd(own, slots);
        let first = b.iadd_imm(dynamic, area.offset_of(0, range_base).unwrap_or(0));
        (
            IsbeArea::Attribute,
            ty.scalar().unwrap_or(Scalar::U32),
            MeshArea::ROW,
            first,
        )
    };
    let mut loaded = Values::new();
    for at in (0..ty.components()).filter(|&at| access.mask.contains(at)) {
        let offset = b.iadd_imm(first, at * stride);
        if let Some(value) = access.value {
            let data = b.extract(value, at);
            let data = b.convert(data, stored);
            b.effect(IsbewrNv {
                data,
                offset,
                range_base,
                range,
                area,
                flags,
            });
        } else {
            let data = b.emit(
                stored.into(),
                IsberdNv {
                    offset,
                    range_base,
                    range,
                    area,
                    flags,
                },
            );
            loaded.push(b.convert(data, ty.scalar().unwrap_or(stored)));
        }
    }
    Ok(if loaded.is_empty() {
        Rewrite::Remove
    } else {
        Rewrite::Value(b.vector(&loaded))
    })
}

/// The hardware has one mask of viewports for each primitive, which is empty if it is culled. The
/// viewport and the cull flag wait in shared memory, and the mask is written as the shader ends.
fn merge_into_viewport_mask(shader: &mut Shader, primitives: u32) {
    let is_merged = |it: &IoAccess| [VIEWPORT, CULL_PRIMITIVE].contains(&it.io.location);
    if !shader
        .all_insts()
        .filter_map(|inst| shader.io_access(inst))
        .any(|it| is_merged(&it))
    {
        return;
    }
    lower_returns(shader);
    let start = shader.storage.shared_bytes.next_multiple_of(4);
    shader.storage.shared_bytes = start + 8 * primitives;
    let (align, access, mask) = (Align::bytes(4), Access::NONE, WriteMask::ALL);
    let shadow = |b: &mut Builder<'_>, primitive, location| {
        let record = b.imul_imm(primitive, 8);
        b.iadd_imm(record, start + 4 * u32::from(location == CULL_PRIMITIVE))
    };
    rewrite_each(shader, |b, inst| {
        let Some((it, primitive)) = b
            .io_access(inst)
            .and_then(|it| Some((it, it.kind.index()?)))
        else {
            return Rewrite::Keep;
        };
        if !is_merged(&it) {
            return Rewrite::Keep;
        }
        let offset = shadow(b, primitive, it.io.location);
        let Some(value) = it.value else {
            return Rewrite::Value(b.emit(
                Type::U32,
                LoadShared {
                    offset,
                    align,
                    access,
                },
            ));
        };
        b.effect(StoreShared {
            value,
            offset,
            align,
            access,
            mask,
        });
        Rewrite::Remove
    });

    let main = shader.entry_points[0].function;
    let order = Ordering::ACQUIRE_RELEASE | Ordering::SHARED;
    let barrier = Barrier {
        execution: Scope::Workgroup,
        memory: Scope::Workgroup,
        order,
    };
    let mut b = Builder::at_start(shader, main);
    for_each_primitive(&mut b, primitives, |b, primitive| {
        let (value, offset) = (
            b.zero(Type::vector(Scalar::U32, 2)),
            shadow(b, primitive, VIEWPORT),
        );
        b.effect(StoreShared {
            value,
            offset,
            align,
            access,
            mask,
        });
    });
    b.effect(barrier);
    let last = b.terminator(b[main].body());
    b.move_before(last);
    b.effect(barrier);
    for_each_primitive(&mut b, primitives, |b, primitive| {
        let [viewport, culled] = [VIEWPORT, CULL_PRIMITIVE].map(|location| {
            let offset = shadow(b, primitive, location);
            b.emit(
                Type::U32,
                LoadShared {
                    offset,
                    align,
                    access,
                },
            )
        });
        let (kept, zero) = (b.ieq_imm(culled, 0), b.imm_u32(0));
        let bit = b.convert(kept, Scalar::U32);
        let (kind, io) = (
            IoKind::PerPrimitiveOutput(primitive),
            IoSemantics::new(CULL_PRIMITIVE, 0),
        );
        let value = b.ishl(bit, viewport);
        b.emit_io(Type::VOID, IoAccess::store(kind, io, zero, value));
    });
}

/// Runs `body` for each primitive, in the workgroup's first invocation.
fn for_each_primitive(b: &mut Builder<'_>, count: u32, body: impl FnOnce(&mut Builder<'_>, Value)) {
    let [x, y, z] = [0, 1, 2].map(|axis| special_register(b, register::LOCAL_ID + axis));
    let across = b.ior(x, y);
    let any = b.ior(across, z);
    let (is_first, count) = (b.ieq_imm(any, 0), b.imm_u32(count));
    b.if_then(is_first, |b| b.for_each(count, body));
}
