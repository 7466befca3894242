//! Holds outputs back until the vertex or the fragment is complete.

use std::collections::BTreeMap;

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, rewrite_each};
use ir_core::intrinsics::StageOp;
use ir_core::{
    Inst, IoAccess, IoFlags, IoForm, IoKind, IoSemantics, Location, Name, Op, Scalar, Shader,
    Stage, Type, Value, Values,
};

use super::lower_indirect_io;
use crate::function::lower_returns;
use crate::inlined::inlined_entry;

/// One component of an output, as it is when the vertex or the fragment is complete.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GatheredOutput {
    /// Which component.
    pub io: IoSemantics,
    /// Its scalar value, which is undefined on paths that did not write it.
    pub value: Value,
}

/// Keeps the outputs that `wanted` accepts in locals, and serves loads of them from there. `finish`
/// gets them in slot order, with a builder just before the shader's one return, or in a geometry
/// shader before each emit, where it gets only those of that stream.
///
/// Outputs with a vertex, primitive or view index stay as they are.
#[tracing::instrument(level = "debug", skip_all)]
pub fn gather_outputs(
    shader: &mut Shader,
    wanted: impl Fn(IoSemantics) -> bool,
    mut finish: impl FnMut(&mut Builder<'_>, &[GatheredOutput]) -> Result<(), PassError>,
) -> Result<Progress, PassError> {
    require_io_form(shader, "gather_outputs", IoForm::Semantic)?;
    let main = inlined_entry(shader, "gather_outputs")?;
    let held = |it: &IoAccess| {
        let fetches = it.value.is_none() && it.io.flags.contains(IoFlags::FB_FETCH);
        it.kind == IoKind::Output && !fetches && wanted(it.io)
    };
    lower_indirect_io(shader, held)?;
    lower_returns(shader);

    let (start, mut locals) = (shader.body_start(main), Locals::default());
    rewrite_each(shader, |b, inst| match b.io_access(inst).filter(held) {
        Some(access) => locals.redirect(b, start, access),
        None => Rewrite::Keep,
    });

    let emits = shader.stage() == Some(Stage::Geometry);
    for inst in shader.body(main).collect::<Vec<_>>() {
        let stream = match shader.intrinsic_of(inst) {
            Some(StageOp::EmitVertex(it)) => it.stream,
            Some(StageOp::EmitVertexWithCounter(it)) => it.stream,
            _ if shader.op(inst) == Op::Return && !emits => 0,
            _ => continue,
        };
        let mut b = Builder::at(shader, inst);
        let written = locals
            .0
            .values()
            .filter_map(|held| Some((held.written?, held.pointer)));
        let outputs: Vec<_> = written
            .filter(|(io, _)| u32::from(io.stream) == stream)
            .map(|(io, pointer)| GatheredOutput {
                io,
                value: b.load(pointer),
            })
            .collect();
        finish(&mut b, &outputs)?;
    }
    Ok(Progress::Changed)
}

impl GatheredOutput {
    /// Writes the output with a semantic store.
    pub fn store(self, b: &mut Builder<'_>) {
        let offset = b.imm_u32(0);
        b.emit_io(
            Type::VOID,
            IoAccess::store(IoKind::Output, self.io, offset, self.value),
        );
    }
}

struct Held {
    pointer: Value,
    written: Option<IoSemantics>,
}

/// By location, second source, component and upper half; then by width, which must not vary.
#[derive(Default)]
struct Locals(BTreeMap<(Location, bool, u8, bool, u32), Held>);

impl Locals {
    fn redirect(&mut self, b: &mut Builder<'_>, start: Inst, access: IoAccess) -> Rewrite {
        let ty = access.value.map_or(b.current_type(), |value| b.ty(value));
        let (scalar, mut loaded) = (ty.scalar().unwrap_or(Scalar::U32), Values::new());
        for index in (0..ty.components()).filter(|&index| access.mask.contains(index)) {
            let mut io = access.io;
            io.component += (index * IoSemantics::width(ty)) as u8;
            if let Some(xfb) = &mut io.xfb {
                xfb.offset = xfb.offset.wrapping_add((index * ty.bits() / 8) as u16);
            }
            let has = |flag| io.flags.contains(flag);
            let (second, high) = (has(IoFlags::DUAL_SOURCE), has(IoFlags::HIGH_16_BITS));
            let key = (io.location, second, io.component, high, ty.bits());
            let held = self.0.entry(key).or_insert_with(|| {
                let pointer = Builder::following(b, start).local(Name::NONE, scalar.into());
                Held {
                    pointer,
                    written: None,
                }
            });
            if let Some(value) = access.value {
                let value = b.extract(value, index);
                let value = b.bitcast(value, b.pointee(held.pointer).unwrap_or(ty));
                b.store(held.pointer, value);
                held.written = Some(io);
            } else {
                let value = b.load(held.pointer);
                loaded.push(b.bitcast(value, scalar.into()));
            }
        }
        if loaded.is_empty() {
            Rewrite::Remove
        } else {
            Rewrite::Value(b.vector(&loaded))
        }
    }
}
