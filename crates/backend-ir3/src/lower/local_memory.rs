//! Vertex attributes, and the local memory that leads into control and geometry shaders.

use ir_builder::{Builder, PassError, Rewrite, try_rewrite_each};
use ir_core::{BuiltIn, IoAccess, IoKind, Location, Shader, Stage, Type, Value, Values};
use ir_passes::target::gather_outputs;

use super::{Context, preloaded};
use crate::hardware::HeaderField;
use crate::intrinsics::*;
use crate::layout::{LocalLayout, Preload, StageLayout, map_index};

/// One field of the header, which is named after the stage that reads local memory.
pub(super) fn header(
    b: &mut Builder<'_>,
    layout: &mut StageLayout,
    reader: Stage,
    field: HeaderField,
) -> Value {
    layout.preload(Preload::Header, 0);
    let whole = match reader {
        Stage::TessControl => b.emit(Type::U32, LoadTcsHeaderIr3 {}),
        _ => b.emit(Type::U32, LoadGsHeaderIr3 {}),
    };
    let shifted = b.ushr_imm(whole, field.shift);
    b.iand_imm(shifted, field.mask())
}

/// The first byte of one vertex of this invocation's primitive.
fn vertex_start(
    b: &mut Builder<'_>,
    context: &Context<'_>,
    layout: &mut StageLayout,
    reader: Stage,
    vertex: Value,
) -> Value {
    let primitive = header(
        b,
        layout,
        reader,
        HeaderField::primitive(context.stage, context.key.a650),
    );
    let primitive_stride = b.emit(Type::U32, LoadVsPrimitiveStrideIr3 {});
    let vertex_stride = b.emit(Type::U32, LoadVsVertexStrideIr3 {});
    let (first, past) = (
        b.imul(primitive, primitive_stride),
        b.imul(vertex, vertex_stride),
    );
    b.iadd(first, past)
}

/// Where the producer keeps the slot that `access` reaches. A dynamic offset picks the entry of the
/// map, as a producer leaves no room for the elements of an array that it does not write.
pub(super) fn mapped(b: &mut Builder<'_>, access: IoAccess) -> Result<Value, PassError> {
    let (index, count) = (map_index(access.io.location)?, access.io.slots.into());
    Ok(b.emit(
        Type::U32,
        LoadPrimitiveLocationIr3 {
            offset: access.offset,
            index,
            count,
        },
    ))
}

/// Writes a vertex to local memory as the shader ends.
pub(super) fn store_outputs(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    let local = LocalLayout::of(shader, context.next_vertices)?;
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            let vertex = header(b, layout, context.next, HeaderField::VERTEX);
            let offset = vertex_start(b, context, layout, context.next, vertex);
            let neighbours = outputs.chunk_by(|a, b| {
                a.io.location == b.io.location && a.io.component + 1 == b.io.component
            });
            for run in neighbours {
                let Some(slot) = local.map.offset(run[0].io.location) else {
                    continue;
                };
                let dwords: Values = run
                    .iter()
                    .map(|it| b.bitcast(it.value, Type::U32))
                    .collect();
                let (value, base) = (b.vector(&dwords), slot + 4 * u32::from(run[0].io.component));
                b.effect(StoreSharedIr3 {
                    value,
                    offset,
                    base,
                });
            }
            Ok(())
        },
    )?;
    layout.local = Some(local);
    Ok(())
}

/// Lowers the inputs that are not in the tessellation buffers.
pub(super) fn load_inputs(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    try_rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Ok(Rewrite::Keep);
        };
        let (ty, component) = (b.ty(inst), u32::from(access.io.component));
        Ok(Rewrite::Value(match (access.kind, access.io.location) {
            (IoKind::Input, Location::Attribute(n)) => {
                preloaded(b, layout, ty, Preload::Attribute(n), component)
            }
            (IoKind::Input, Location::BuiltIn(id @ BuiltIn::PRIMITIVE_ID)) => {
                b.system_value(ty, id)
            }
            (IoKind::PerVertexInput(vertex), _) if context.stage != Stage::TessEval => {
                let (start, slot) = (
                    vertex_start(b, context, layout, context.stage, vertex),
                    mapped(b, access)?,
                );
                let offset = b.iadd(start, slot);
                b.emit(
                    ty,
                    LoadSharedIr3 {
                        offset,
                        base: 4 * component,
                    },
                )
            }
            _ => return Ok(Rewrite::Keep),
        }))
    })
    .map(drop)
}
