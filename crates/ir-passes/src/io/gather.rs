//! Holds outputs back until the vertex or the fragment is complete.
//!
//! A shader may write an output many times, in any branch, and read it back. Most hardware takes each
//! output once, at the end: AMD as a series of exports, Intel as messages, Adreno in registers. So the
//! stores go to locals, and the caller writes what those hold at the end.

use std::collections::BTreeMap;

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, rewrite_each};
use ir_core::intrinsics::StageOp;
use ir_core::{
    Inst, IoAccess, IoFlags, IoForm, IoKind, IoSemantics, Location, Name, Op, Shader, Stage, Type,
    Value, Values,
};

use super::components::{component_semantics, touched_components};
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

impl GatheredOutput {
    /// Writes the output with a semantic store.
    pub fn store(self, b: &mut Builder<'_>) {
        let offset = b.imm_u32(0);
        let store = IoAccess::store(IoKind::Output, self.io, offset, self.value);
        b.emit_io(Type::VOID, store);
    }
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
    let is_gathered = |access: &IoAccess| {
        // Such a load reads the framebuffer, and not what the shader wrote.
        let is_fetch = !access.is_store() && access.io.flags.contains(IoFlags::FB_FETCH);
        access.kind == IoKind::Output && !is_fetch && wanted(access.io)
    };
    lower_indirect_io(shader, is_gathered)?;
    lower_returns(shader);

    let mut locals = OutputLocals {
        function_start: shader.body_start(main),
        by_component: BTreeMap::new(),
    };
    rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) if is_gathered(&access) => locals.redirect(b, access),
        _ => Rewrite::Keep,
    });

    let is_geometry = shader.stage() == Some(Stage::Geometry);
    let insts: Vec<_> = shader.body(main).collect();
    for inst in insts {
        let stream = match shader.intrinsic_of(inst) {
            Some(StageOp::EmitVertex(emit)) => emit.stream,
            Some(StageOp::EmitVertexWithCounter(emit)) => emit.stream,
            None if shader.op(inst) == Op::Return && !is_geometry => 0,
            _ => continue,
        };
        let mut b = Builder::at(shader, inst);
        let outputs = locals.load_written(&mut b, stream);
        finish(&mut b, &outputs)?;
    }
    Ok(Progress::Changed)
}

/// What tells one output component from another. The order of the fields is that of the outputs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ComponentKey {
    location: Location,
    is_second_source: bool,
    component: u8,
    is_high_16_bits: bool,
    /// A local has one width, so accesses of different widths cannot share it.
    bits: u32,
}

impl ComponentKey {
    fn new(io: IoSemantics, ty: Type) -> Self {
        Self {
            location: io.location,
            is_second_source: io.flags.contains(IoFlags::DUAL_SOURCE),
            component: io.component,
            is_high_16_bits: io.flags.contains(IoFlags::HIGH_16_BITS),
            bits: ty.bits(),
        }
    }
}

struct OutputLocal {
    pointer: Value,
    /// The semantics of the last store, if there is any.
    stored_as: Option<IoSemantics>,
}

/// A scalar local for each output component that is accessed.
struct OutputLocals {
    function_start: Inst,
    by_component: BTreeMap<ComponentKey, OutputLocal>,
}

impl OutputLocals {
    /// Makes the current instruction, which is `access`, use the locals.
    fn redirect(&mut self, b: &mut Builder<'_>, access: IoAccess) -> Rewrite {
        let ty = access.ty(b, b.current());
        let scalar_type = ty.with_components(1);
        let mut loaded = Values::new();
        for index in touched_components(access, ty) {
            let io = component_semantics(access.io, ty, index);
            let entry = self.by_component.entry(ComponentKey::new(io, ty));
            let local = entry.or_insert_with(|| OutputLocal {
                pointer: Builder::following(b, self.function_start).local(Name::NONE, scalar_type),
                stored_as: None,
            });
            // The local has the type of the first access, and later ones may differ by a bitcast.
            if let Some(value) = access.value {
                let local_type = b.pointee(local.pointer).expect("a local is a pointer");
                let component = b.extract(value, index);
                let component = b.bitcast(component, local_type);
                b.store(local.pointer, component);
                local.stored_as = Some(io);
            } else {
                let component = b.load(local.pointer);
                loaded.push(b.bitcast(component, scalar_type));
            }
        }
        if access.is_store() {
            Rewrite::Remove
        } else {
            Rewrite::Value(b.vector(&loaded))
        }
    }

    /// Loads each output of `stream` that the shader stores anywhere.
    fn load_written(&self, b: &mut Builder<'_>, stream: u32) -> Vec<GatheredOutput> {
        let mut outputs = Vec::new();
        for local in self.by_component.values() {
            if let Some(io) = local.stored_as
                && u32::from(io.stream) == stream
            {
                let value = b.load(local.pointer);
                outputs.push(GatheredOutput { io, value });
            }
        }
        outputs
    }
}
