//! From semantic I/O, system values and uniforms to Intel's intrinsics.
//!
//! Each stage before the rasteriser writes its outputs to an *entry* of the URB (unified return
//! buffer), an on-chip memory that is addressed in 16-byte slots. A vertex's entry is called a VUE.
//! The next stage either *pulls* a slot with a message, or has it *pushed*: copied into its
//! registers, the *payload*, before it starts. [`urb`] builds both kinds of access.

mod fragment;
mod geometry;
mod images;
mod late;
mod mesh;
mod push;
mod tessellation;
mod urb;
mod vertex;
mod views;
mod workgroup;

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::ReadFirst;
use ir_core::{ExecModeKind, Location, Shader, Stage, Type, Value, Values};

pub(crate) use self::images::lower_images;
pub(crate) use self::late::lower_late;
pub(crate) use self::push::{driver_value, lower_uniforms};
pub(crate) use self::views::{lower_views, plan_views};
use crate::Key;
use crate::layout::StageLayout;

/// The dwords of a slot or of a colour that are written.
type Dwords = [Option<Value>; 4];

/// Lowers every input, output and system value by the maps in `layout`, and fills in the rest of it.
/// `remapped` has the per-primitive varyings that a mesh keeps in its VUEs.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_io(
    shader: &mut Shader,
    layout: &mut StageLayout,
    remapped: &[Location],
    key: &Key,
) -> Result<(), PassError> {
    match layout.stage {
        Stage::Vertex => {
            vertex::lower_inputs(shader, layout);
            vertex::lower_outputs(shader, layout)?;
        }
        Stage::TessControl => tessellation::lower_control(shader, layout),
        Stage::TessEval => {
            tessellation::lower_evaluation_inputs(shader, layout);
            vertex::lower_outputs(shader, layout)?;
        }
        Stage::Geometry => geometry::lower(shader, layout)?,
        Stage::Task => mesh::lower_task(shader, layout),
        Stage::Mesh => mesh::lower_mesh(shader, layout, remapped, key),
        Stage::Fragment => fragment::lower(shader, layout, key)?,
        _ => {}
    }
    if has_workgroups(layout.stage) {
        workgroup::lower(shader, layout, key);
    }
    Ok(())
}

/// The number of an execution mode, or 0 if the shader does not declare it.
fn mode_number(shader: &Shader, kind: ExecModeKind) -> u32 {
    shader.entry_points[0].mode_number(kind).unwrap_or(0)
}

/// A `u32x4` for a message, which is undefined where nothing is written.
fn to_vector(b: &mut Builder<'_>, dwords: Dwords) -> Value {
    let components = dwords.map(|dword| match dword {
        Some(scalar) => b.bitcast(scalar, Type::U32),
        None => b.undef(Type::U32),
    });
    b.vector(&components)
}

fn has_workgroups(stage: Stage) -> bool {
    matches!(stage, Stage::Compute | Stage::Task | Stage::Mesh)
}

/// Runs `body` with a `value` that is the same in all active lanes, as a message's header needs. It
/// gives values of the types `results`.
///
/// Unless `value` is a constant, this is a loop whose trips each serve the lanes that agree with the
/// first active one.
fn with_uniform(
    b: &mut Builder<'_>,
    value: Value,
    results: &[Type],
    body: impl FnOnce(&mut Builder<'_>, Value) -> Values,
) -> Values {
    if b.is_constant(value) {
        return body(b, value);
    }
    b.repeat(&[], results, |b, _, labels| {
        let first = b.emit(b.ty(value), ReadFirst { value });
        let agrees = b.ieq(value, first);
        b.if_then(agrees, |b| {
            let values = body(b, first);
            b.jump(labels.exit, &values);
        });
        Values::new()
    })
}
