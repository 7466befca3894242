//! Lowers a mesh shader's outputs to writes of the [buffer between stages](isbe).
//!
//! Any invocation may write any vertex or primitive, so the shader computes byte offsets itself.
//! The hardware expects attributes *skewed*: one dword of 32 vertices lies in a row of 128 bytes,
//! and only the dwords in use have rows. [`MeshArea`] describes that. Indices are single bytes in
//! the map area. These are the rules of `nak_nir_lower_mesh_intrinsics.c`.
//!
//! With only the position in use, 32 vertices take four rows, and vertex 33 is the second of the
//! second group:
//!
//! ```text
//! store_per_vertex_output %z, 33, 0, io=position.z    =>    isbewr_nv %z, 512 + 2 * 128 + 4
//! ```

use std::collections::BTreeSet;

use ir_backend::lowering::output_corners;
use ir_backend::slot;
use ir_builder::{Builder, PassError, Rewrite, try_rewrite_each};
use ir_core::intrinsics::SetMeshOutputs;
use ir_core::{ExecModeKind, IoAccess, IoKind, Op, Scalar, Shader, Stage, Type, Value, Values};
use ir_passes::io::Direction;

use super::{Context, launch, viewport_mask, workgroup};
use crate::hardware::address::Addresses;
use crate::hardware::{DWORD_BYTES, SLOT_BYTES, SLOT_DWORDS, WARP_SIZE, isbe};
use crate::intrinsics::{IsbeArea, IsbeFlags, IsberdNv, IsbewrNv};
use crate::layout::{MeshArea, MeshLayout};

pub(super) fn lower(shader: &mut Shader, context: &Context<'_>) -> Result<MeshLayout, PassError> {
    // A shader that does not set the counts makes nothing, and the buffer starts undefined.
    if !always_sets_outputs(shader) {
        let mut b = Builder::at_start(shader, shader.entry_points[0].function);
        let none = b.imm_u32(0);
        write_primitive_count(&mut b, none);
    }
    viewport_mask::lower(
        shader,
        declared_max(shader, ExecModeKind::OUTPUT_PRIMITIVES),
    );

    let addresses = context.addresses(Direction::Output);
    let layout = lay_out(shader, addresses)?;
    try_rewrite_each(shader, |b, inst| {
        if let Some(SetMeshOutputs { primitives, .. }) = b.intrinsic(inst) {
            write_primitive_count(b, primitives);
            Ok(Rewrite::Remove)
        } else if let Some(access) = b.io_access(inst) {
            lower_access(b, addresses, &layout, access)
        } else {
            Ok(Rewrite::Keep)
        }
    })?;
    workgroup::memory::lower(shader, Stage::Mesh, layout.shared_offset);
    Ok(layout)
}

/// Only the first invocation's count is the mesh's (`nvk_nir_lower_mesh_shader.c`).
fn write_primitive_count(b: &mut Builder<'_>, count: Value) {
    workgroup::in_first_invocation(b, |b| {
        launch::write_count(b, IsbeArea::Map, isbe::PRIMITIVE_COUNT, count);
    });
}

/// Whether no path through the shader can miss `set_mesh_outputs`.
fn always_sets_outputs(shader: &Shader) -> bool {
    let mut depth = 0;
    for inst in shader.all_insts() {
        match shader.op(inst) {
            Op::Body(_) => {}
            Op::Return => break,
            Op::End(_) => depth -= 1,
            op if op.is_head() => depth += 1,
            _ if depth == 0 && shader.is::<SetMeshOutputs>(inst) => return true,
            _ => {}
        }
    }
    false
}

/// The most vertices or primitives. A shader that does not declare it has room for none.
fn declared_max(shader: &Shader, kind: ExecModeKind) -> u32 {
    shader.entry_points[0].mode_number(kind).unwrap_or(0)
}

/// Gives a row to each dword that an access can reach.
fn lay_out(shader: &Shader, addresses: Addresses) -> Result<MeshLayout, PassError> {
    let mut per_vertex = BTreeSet::new();
    let mut per_primitive = BTreeSet::new();
    for (inst, access) in shader.io_accesses() {
        if is_index(access) {
            continue;
        }
        let first = addresses.of(access.io)?;
        let end = first + reachable_bytes(access, access.ty(shader, inst));
        let dwords = (first..end).step_by(DWORD_BYTES as usize);
        if is_per_primitive(access) {
            per_primitive.extend(dwords);
        } else {
            per_vertex.extend(dwords);
        }
    }
    let vertices = MeshArea {
        offset: 0,
        capacity: declared_max(shader, ExecModeKind::OUTPUT_VERTICES),
        addresses: Vec::from_iter(per_vertex),
    };
    let primitives = MeshArea {
        offset: vertices.end(),
        capacity: declared_max(shader, ExecModeKind::OUTPUT_PRIMITIVES),
        addresses: Vec::from_iter(per_primitive),
    };
    Ok(MeshLayout {
        shared_offset: primitives.end(),
        payload_offset: isbe::PAYLOAD,
        corners: output_corners(&shader.entry_points[0]),
        vertices,
        primitives,
    })
}

fn is_index(access: IoAccess) -> bool {
    slot::INDICES.contains(&access.io.location)
}

fn is_per_primitive(access: IoAccess) -> bool {
    matches!(access.kind, IoKind::PerPrimitiveOutput(_))
}

/// The bytes of attributes from an access's first dword to the last that it can reach. Every dword
/// between the two gets a row, so that a dynamic index can step over whole slots.
fn reachable_bytes(access: IoAccess, ty: Type) -> u32 {
    SLOT_BYTES * (u32::from(access.io.slots) - 1) + DWORD_BYTES * ty.components()
}

/// Where the components of an access lie in the buffer.
struct Target {
    /// What would read the first component.
    first: IsberdNv,
    /// The bytes from one component to the next.
    stride: u32,
    /// The type that each is kept as.
    stored_as: Scalar,
}

fn lower_access(
    b: &mut Builder<'_>,
    addresses: Addresses,
    layout: &MeshLayout,
    access: IoAccess,
) -> Result<Rewrite, PassError> {
    let ty = access.ty(b, b.current());
    let scalar = ty.scalar().expect("semantic I/O is of scalars and vectors");
    let Some(index) = access.kind.index() else {
        return Err(PassError::unsupported(
            format!("`{}` in a mesh shader", access.io),
            "remove it",
        ));
    };
    let target = if is_index(access) {
        Target {
            first: read_index(b, layout, access, index),
            stride: 1,
            stored_as: Scalar::U8,
        }
    } else {
        Target {
            first: read_attribute(b, layout, access, index, addresses.of(access.io)?),
            stride: MeshArea::ROW_BYTES,
            stored_as: scalar,
        }
    };

    let mut loaded = Values::new();
    for component in (0..ty.components()).filter(|&component| access.mask.contains(component)) {
        let read = IsberdNv {
            offset: b.iadd_imm(target.first.offset, component * target.stride),
            ..target.first
        };
        if let Some(value) = access.value {
            let written = b.extract(value, component);
            let data = b.convert(written, target.stored_as);
            b.effect(IsbewrNv {
                data,
                offset: read.offset,
                range_base: read.range_base,
                range: read.range,
                area: read.area,
                flags: read.flags,
            });
        } else {
            let data = b.emit(target.stored_as.into(), read);
            loaded.push(b.convert(data, scalar));
        }
    }
    Ok(if access.is_store() {
        Rewrite::Remove
    } else {
        Rewrite::Value(b.vector(&loaded))
    })
}

/// The read of the first index that `access` reaches of `primitive`.
fn read_index(
    b: &mut Builder<'_>,
    layout: &MeshLayout,
    access: IoAccess,
    primitive: Value,
) -> IsberdNv {
    let earlier_indices = b.imul_imm(primitive, layout.corners);
    let corner = u32::from(access.io.component);
    IsberdNv {
        offset: b.iadd_imm(earlier_indices, isbe::INDICES + corner),
        range_base: 0,
        range: 0,
        area: IsbeArea::Map,
        flags: IsbeFlags::OUTPUT,
    }
}

/// The read of the attribute at `address` of the vertex or primitive `index`. This is
/// [`MeshArea::offset_of`], for an index and a slot that are known only at run time.
fn read_attribute(
    b: &mut Builder<'_>,
    layout: &MeshLayout,
    access: IoAccess,
    index: Value,
    address: u32,
) -> IsberdNv {
    let area = if is_per_primitive(access) {
        &layout.primitives
    } else {
        &layout.vertices
    };
    let first_row = area
        .row_offset(address)
        .expect("`lay_out` gave a row to every dword that is accessed");

    let group = b.ushr_imm(index, WARP_SIZE.ilog2());
    let column = b.iand_imm(index, WARP_SIZE - 1);
    let group_offset = b.imul_imm(group, area.group_bytes());
    let column_offset = b.imul_imm(column, DWORD_BYTES);
    let index_offset = b.iadd(group_offset, column_offset);
    let slot_offset = b.imul_imm(access.offset, SLOT_DWORDS * MeshArea::ROW_BYTES);
    let dynamic_offset = b.iadd(index_offset, slot_offset);
    IsberdNv {
        offset: b.iadd_imm(dynamic_offset, first_row),
        range_base: address,
        range: reachable_bytes(access, access.ty(b, b.current())),
        area: IsbeArea::Attribute,
        flags: IsbeFlags::OUTPUT
            | IsbeFlags::SKEW
            | IsbeFlags::PER_PRIMITIVE.when(is_per_primitive(access)),
    }
}
