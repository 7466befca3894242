//! Small steps that several backends' lowerings take.

use std::ops::Range;

use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite};
use ir_core::intrinsics::{
    EmitMeshTasks, Interpolation, LoadBarycentric, LoadPushConstant, LoadSystemValue, Sampling,
};
use ir_core::{
    BuiltIn, EntryPoint, ExecModeKind, IoAccess, IoKind, IoSemantics, Location, Op, Qualifiers,
    Scalar, Shader, Type, Value,
};
use ir_passes::io::{GatheredOutput, gather_outputs};

use crate::TessDomain;

/// Two floats: barycentric weights, or a place in a pixel.
pub const F32X2: Type = Type::vector(Scalar::F32, 2);

/// The vertices of a geometry shader's input primitive.
pub fn input_corners(entry: &EntryPoint) -> u32 {
    let has = |kind| entry.mode(kind).is_some();
    if has(ExecModeKind::INPUT_POINTS) {
        1
    } else if has(ExecModeKind::INPUT_LINES) {
        2
    } else if has(ExecModeKind::INPUT_LINES_ADJACENCY) {
        4
    } else if has(ExecModeKind::INPUT_TRIANGLES_ADJACENCY) {
        6
    } else {
        3
    }
}

/// The vertices of a geometry or mesh shader's output primitive.
pub fn output_corners(entry: &EntryPoint) -> u32 {
    let has = |kind| entry.mode(kind).is_some();
    if has(ExecModeKind::OUTPUT_POINTS) {
        1
    } else if has(ExecModeKind::OUTPUT_LINE_STRIP) || has(ExecModeKind::OUTPUT_LINES) {
        2
    } else {
        3
    }
}

/// Where in the pixel the built-in `which` is declared to be interpolated.
pub fn declared_sampling(shader: &Shader, which: BuiltIn) -> Sampling {
    let declared = shader
        .variables()
        .map(|variable| shader[variable].attrs)
        .find(|attrs| attrs.builtin() == Some(which));
    match declared {
        Some(attrs) if attrs.has(Qualifiers::SAMPLE) => Sampling::Sample,
        Some(attrs) if attrs.has(Qualifiers::CENTROID) => Sampling::Centroid,
        _ => Sampling::Pixel,
    }
}

/// The third barycentric weight, `1 - pair.x - pair.y`. Hardware gives only two, as all three add
/// up to 1.
pub fn remaining_weight(b: &mut Builder<'_>, pair: Value) -> Value {
    let mut remaining = b.imm_f32(1.0);
    for &weight in b.components(pair).iter() {
        remaining = b.fsub(remaining, weight);
    }
    remaining
}

/// All three tessellation coordinates, from the two that the tessellator gives. The third is a
/// barycentric weight for triangles, and 0 for quads and isolines.
pub fn tess_coord(b: &mut Builder<'_>, xy: Value, domain: TessDomain) -> Value {
    let z = match domain {
        TessDomain::Triangles => remaining_weight(b, xy),
        TessDomain::Quads | TessDomain::Isolines => b.imm_f32(0.0),
    };
    b.vector(&[xy, z])
}

/// Replaces the current load of a system value by `value`, cut and converted to the type that the
/// shader declared, which may be signed, narrower or shorter than the hardware's.
pub fn fit_system_value(b: &mut Builder<'_>, value: Value) -> Rewrite {
    let declared = b.current_type();
    let cut = b.swizzle(value, 0..declared.components());
    match declared.scalar() {
        Some(scalar) => Rewrite::Value(b.convert(cut, scalar)),
        None => Rewrite::Value(cut),
    }
}

/// Turns a fragment's system values into inputs, for hardware that delivers them like varyings:
/// those of `flat`, and the point coordinate, which is interpolated by `point_mode`.
#[tracing::instrument(level = "debug", skip_all)]
pub fn system_values_to_inputs(
    shader: &mut Shader,
    flat: &[BuiltIn],
    point_mode: Interpolation,
) -> Progress {
    rewrite(shader, |b, LoadSystemValue { which }| {
        let kind = if flat.contains(&which) {
            IoKind::Input
        } else if which == BuiltIn::POINT_COORD {
            let centre = LoadBarycentric {
                mode: point_mode,
                place: Sampling::Pixel,
            };
            IoKind::Interpolated(b.emit(F32X2, centre))
        } else {
            return Rewrite::Keep;
        };
        let io = IoSemantics::new(Location::BuiltIn(which), 0);
        let offset = b.imm_u32(0);
        Rewrite::Value(b.emit_io(b.current_type(), IoAccess::load(kind, io, offset)))
    })
}

/// Removes every store to an output, and calls `finish` with their last values wherever a vertex or a
/// fragment is complete.
pub fn gather_all(
    shader: &mut Shader,
    mut finish: impl FnMut(&mut Builder<'_>, &[GatheredOutput]),
) -> Result<(), PassError> {
    gather_outputs(
        shader,
        |_| true,
        |b, gathered| {
            finish(b, gathered);
            Ok(())
        },
    )?;
    Ok(())
}

/// Replaces each `emit_mesh_tasks` by what `launch` builds from the grid's size, and a return.
pub fn lower_launches(shader: &mut Shader, mut launch: impl FnMut(&mut Builder<'_>, [Value; 3])) {
    rewrite(shader, |b, EmitMeshTasks { x, y, z, .. }| {
        launch(b, [x, y, z]);
        // `emit_mesh_tasks` ends the invocation, so the region's terminator is next.
        let terminator = b.after(b.current());
        debug_assert_eq!(b.op(terminator), Op::Unreachable);
        b.set_op(terminator, Op::Return);
        Rewrite::Remove
    });
}

/// The bytes that a value of type `ty` takes from `start` on.
pub fn bytes_at(start: u32, ty: Type) -> Range<u32> {
    let size = ty.components() * ty.bits().div_ceil(8);
    start..start.saturating_add(size)
}

/// How many bytes of push constants the code can read, of the `most` that there are. A dynamic
/// offset can reach them all.
pub fn push_constant_bytes(shader: &Shader, most: u32) -> u32 {
    let mut bytes = 0;
    for inst in shader.all_insts() {
        let Some(LoadPushConstant { offset, .. }) = shader.intrinsic(inst) else {
            continue;
        };
        let end = match shader.const_u32(offset) {
            Some(start) => bytes_at(start, shader.ty(inst)).end,
            None => most,
        };
        bytes = bytes.max(end);
    }
    bytes
}
