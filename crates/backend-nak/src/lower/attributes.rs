//! Vertex, tessellation and geometry I/O, which is loads and stores of attributes.

use std::collections::BTreeSet;

use ir_builder::{Builder, PassError, Rewrite, try_rewrite_each};
use ir_core::intrinsics::StageOp;
use ir_core::{IoAccess, IoKind, Name, Op, Shader, Stage, Type, Value, Values};
use ir_passes::io::Direction;
use ir_passes::target::gather_outputs;

use super::{Context, byte, special_register};
use crate::hardware::register;
use crate::intrinsics::*;

pub(super) fn lower(shader: &mut Shader, context: &Context) -> Result<(), PassError> {
    if context.stage != Stage::TessControl {
        hold_outputs_that_are_read(shader)?;
    }
    let mut b = Builder::at_start(shader, shader.entry_points[0].function);
    let handle = (context.stage == Stage::Geometry).then(|| {
        let (handle, first) = (b.local(Name::NONE, Type::U32), b.imm_u32(0));
        b.store(handle, first);
        handle
    });
    // Where this primitive's vertices start in the map. It goes again if nothing needs it.
    let info = special_register(&mut b, register::INVOCATION_INFO);
    let (place, size) = (byte(&mut b, info, 0), byte(&mut b, info, 2));
    let stage = Attributes {
        context,
        handle,
        first_vertex: b.imul(place, size),
    };

    try_rewrite_each(shader, |b, inst| match (b.io_access(inst), handle) {
        (Some(access), _) => stage.access(b, access),
        (None, Some(handle)) => Ok(pass_handle(b, handle)),
        (None, None) => Ok(Rewrite::Keep),
    })
    .map(drop)
}

/// Only a control shader can load its own outputs.
fn hold_outputs_that_are_read(shader: &mut Shader) -> Result<(), PassError> {
    let accesses = shader.all_insts().filter_map(|inst| shader.io_access(inst));
    let reach = |io: ir_core::IoSemantics| {
        (0..io.slots).filter_map(move |slots| io.location.offset_by(slots.into()))
    };
    let (mut read, mut indirect) = (BTreeSet::new(), BTreeSet::new());
    for access in accesses.filter(|it| it.kind == IoKind::Output) {
        read.extend(reach(access.io).filter(|_| access.value.is_none()));
        indirect.extend(reach(access.io).filter(|_| access.io.slots > 1));
    }
    if read.is_empty() {
        return Ok(());
    }
    read.append(&mut indirect);
    let store = |b: &mut Builder<'_>, outputs: &[ir_passes::target::GatheredOutput]| {
        outputs.iter().for_each(|output| output.store(b));
        Ok(())
    };
    gather_outputs(shader, |io| read.contains(&io.location), store).map(drop)
}

/// A geometry shader stores through a handle, which each emit and each cut replaces.
fn pass_handle(b: &mut Builder<'_>, local: Value) -> Rewrite {
    let next = match b.intrinsic_of(b.current()) {
        Some(StageOp::EmitVertex(it)) => {
            let handle = b.load(local);
            b.emit(
                Type::U32,
                EmitVertexNv {
                    handle,
                    stream: it.stream,
                },
            )
        }
        Some(StageOp::EndPrimitive(it)) => {
            let handle = b.load(local);
            b.emit(
                Type::U32,
                EndPrimitiveNv {
                    handle,
                    stream: it.stream,
                },
            )
        }
        _ if b.op(b.current()) == Op::Return => {
            let handle = b.load(local);
            b.effect(FinalPrimitiveNv { handle });
            return Rewrite::Changed;
        }
        _ => return Rewrite::Keep,
    };
    b.store(local, next);
    Rewrite::Remove
}

struct Attributes<'a> {
    context: &'a Context,
    handle: Option<Value>,
    first_vertex: Value,
}

impl Attributes<'_> {
    fn vertex(&self, b: &mut Builder<'_>, access: IoAccess) -> Value {
        match (access.kind, self.handle) {
            (IoKind::PerVertexInput(vertex), _) => {
                let (offset, area) = (b.iadd(self.first_vertex, vertex), IsbeArea::Map);
                let read = IsberdNv {
                    offset,
                    range_base: 0,
                    range: 0,
                    area,
                    flags: IsbeFlags::NONE,
                };
                let handle = b.emit(ir_core::Scalar::U8.into(), read);
                b.convert(handle, ir_core::Scalar::U32)
            }
            // A load names the lane that owns the vertex.
            (IoKind::PerVertexOutput(vertex), _) if access.value.is_none() => {
                let [lane, own] = [register::LANE, register::INVOCATION_ID];
                let (lane, own) = (special_register(b, lane), special_register(b, own));
                let first = b.isub(lane, own);
                b.iadd(first, vertex)
            }
            (IoKind::PerVertexOutput(vertex), _) => vertex,
            (IoKind::Output, Some(handle)) => b.load(handle),
            _ => b.imm_u32(0),
        }
    }

    fn access(&self, b: &mut Builder<'_>, access: IoAccess) -> Result<Rewrite, PassError> {
        let ty = access.value.map_or(b.current_type(), |value| b.ty(value));
        let address = self
            .context
            .side(Direction::of(access.kind))
            .of(access.io)?;
        let is_patch = matches!(
            (self.context.stage, access.kind),
            (Stage::TessControl, IoKind::Output) | (Stage::TessEval, IoKind::Input)
        );
        let is_physical = access.io.slots > 1 && !is_patch;
        let space = AttributeFlags::OUTPUT.when(access.kind.is_output())
            | AttributeFlags::PATCH.when(is_patch);
        let flags = space | AttributeFlags::PHYS.when(is_physical);
        let (vertex, slots) = (self.vertex(b, access), b.imul_imm(access.offset, 16));
        let skipped = 16 * (u32::from(access.io.slots) - 1);

        let (mut left, mut loaded) = (access.mask.bits(ty.components()), Values::new());
        while left != 0 {
            let first = left.trailing_zeros();
            let (mut base, mut offset) = (address + 4 * first, slots);
            let run = (left >> first).trailing_ones();
            let count = if is_physical {
                1
            } else {
                run.min(widest_access(base))
            };
            left &= !(((1 << count) - 1) << first);
            let (mut range_base, mut range) = (base, skipped + 4 * count);
            if is_physical {
                (range_base, range) = (address, skipped + 4 * ty.components());
                (offset, base) = (
                    b.emit(
                        Type::U32,
                        Al2pNv {
                            offset,
                            base,
                            flags: space,
                        },
                    ),
                    0,
                );
            }
            if let Some(value) = access.value {
                let data = b.swizzle(value, first..first + count);
                b.effect(AstNv {
                    data,
                    vertex,
                    offset,
                    base,
                    range_base,
                    range,
                    flags,
                });
            } else {
                let load = AldNv {
                    vertex,
                    offset,
                    base,
                    range_base,
                    range,
                    flags,
                };
                loaded.push(b.emit(ty.with_components(count), load));
            }
        }
        Ok(if loaded.is_empty() {
            Rewrite::Remove
        } else {
            Rewrite::Value(b.vector(&loaded))
        })
    }
}

/// The most dwords that one access at `address` can move.
fn widest_access(address: u32) -> u32 {
    1 << (address / 4).trailing_zeros().min(2)
}

/// Loads attributes that the hardware supplies.
pub(super) fn load(
    b: &mut Builder<'_>,
    ty: Type,
    vertex: Value,
    base: u32,
    flags: AttributeFlags,
) -> Value {
    let (offset, range) = (b.imm_u32(0), 4 * ty.components());
    b.emit(
        ty,
        AldNv {
            vertex,
            offset,
            base,
            range_base: base,
            range,
            flags,
        },
    )
}
