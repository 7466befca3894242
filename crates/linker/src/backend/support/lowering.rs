//! Steps that each backend's lowering takes.

use std::ops::Range;

use ir_builder::{Builder, Progress, Rewrite, rewrite};
use ir_core::intrinsic::IntrinsicSet;
use ir_core::intrinsics::{
    EmitMeshTasks, IMAGE, Interpolation, LoadBarycentric, LoadPushConstant, LoadSystemValue,
    MemoryOp, Sampling,
};
use ir_core::{
    BuiltIn, EntryPoint, ExecModeKind as Kind, Inst, IoAccess, IoKind, IoSemantics, Location, Op,
    Qualifiers, Scalar, Shader, Type, Value,
};

use crate::backend::TessDomain;

/// Two floats: barycentric weights, or a place in a pixel.
pub const PAIR: Type = Type::vector(Scalar::F32, 2);

/// The vertices of a geometry shader's input primitive.
pub fn input_corners(entry: &EntryPoint) -> u32 {
    let adjacent = [
        (Kind::INPUT_LINES_ADJACENCY, 4),
        (Kind::INPUT_TRIANGLES_ADJACENCY, 6),
    ];
    corners(
        entry,
        [(Kind::INPUT_POINTS, 1), (Kind::INPUT_LINES, 2)]
            .into_iter()
            .chain(adjacent),
    )
}

/// The vertices of a geometry or mesh shader's output primitive.
pub fn output_corners(entry: &EntryPoint) -> u32 {
    corners(
        entry,
        [
            (Kind::OUTPUT_POINTS, 1),
            (Kind::OUTPUT_LINE_STRIP, 2),
            (Kind::OUTPUT_LINES, 2),
        ],
    )
}

fn corners(entry: &EntryPoint, shapes: impl IntoIterator<Item = (Kind, u32)>) -> u32 {
    shapes
        .into_iter()
        .find(|shape| entry.mode(shape.0).is_some())
        .map_or(3, |shape| shape.1)
}

/// Where in the pixel the built-in `which` is declared to be interpolated.
pub fn declared_sampling(shader: &Shader, which: BuiltIn) -> Sampling {
    let mut declared = shader.variables().map(|it| shader[it].attrs);
    match declared.find(|it| it.builtin() == Some(which)) {
        Some(attrs) if attrs.has(Qualifiers::SAMPLE) => Sampling::Sample,
        Some(attrs) if attrs.has(Qualifiers::CENTROID) => Sampling::Centroid,
        _ => Sampling::Pixel,
    }
}

/// What the weights of a pair leave of 1.
pub fn remaining_weight(b: &mut Builder<'_>, pair: Value) -> Value {
    let one = b.imm_f32(1.0);
    b.components(pair)
        .iter()
        .fold(one, |rest, &weight| b.fsub(rest, weight))
}

/// All three tessellation coordinates, from the first two.
pub fn tess_coord(b: &mut Builder<'_>, xy: Value, domain: TessDomain) -> Value {
    let z = if domain == TessDomain::Triangles {
        remaining_weight(b, xy)
    } else {
        b.imm_f32(0.0)
    };
    b.vector(&[xy, z])
}

/// Replaces the current load of a system value by `value`, cut and converted to its type.
pub fn fit_system_value(b: &mut Builder<'_>, value: Value) -> Rewrite {
    let ty = b.current_type();
    let value = b.swizzle(value, 0..ty.components());
    Rewrite::Value(ty.scalar().map_or(value, |scalar| b.convert(value, scalar)))
}

/// Turns a fragment's system values into inputs: those of `flat`, and the point coordinate, which
/// is interpolated by `point_mode`.
#[tracing::instrument(level = "debug", skip_all)]
pub fn system_values_to_inputs(
    shader: &mut Shader,
    flat: &[BuiltIn],
    point_mode: Interpolation,
) -> Progress {
    rewrite(shader, |b, LoadSystemValue { which }| {
        let kind = match which {
            _ if flat.contains(&which) => IoKind::Input,
            BuiltIn::POINT_COORD => {
                let centre = LoadBarycentric {
                    mode: point_mode,
                    place: Sampling::Pixel,
                };
                IoKind::Interpolated(b.emit(PAIR, centre))
            }
            _ => return Rewrite::Keep,
        };
        let (io, offset) = (IoSemantics::new(Location::BuiltIn(which), 0), b.imm_u32(0));
        Rewrite::Value(b.emit_io(b.current_type(), IoAccess::load(kind, io, offset)))
    })
}

/// Replaces each `emit_mesh_tasks` by what `launch` builds from the grid's size, and a return.
pub fn lower_launches(shader: &mut Shader, mut launch: impl FnMut(&mut Builder<'_>, [Value; 3])) {
    rewrite(shader, |b, EmitMeshTasks { x, y, z, .. }| {
        launch(b, [x, y, z]);
        let unreachable = b.after(b.current());
        b.set_op(unreachable, Op::Return);
        Rewrite::Remove
    });
}

/// The bytes that a value of type `ty` takes from `start` on.
pub fn bytes_at(start: u32, ty: Type) -> Range<u32> {
    start..start.saturating_add(ty.components() * ty.bits().div_ceil(8))
}

/// How many bytes of push constants the code can read, of the `most` that there are.
pub fn push_constant_bytes(shader: &Shader, most: u32) -> u32 {
    let end = |inst| {
        let known = shader.const_u32(shader.intrinsic::<LoadPushConstant>(inst)?.offset);
        Some(known.map_or(most, |start| bytes_at(start, shader.ty(inst)).end))
    };
    shader.all_insts().filter_map(end).max().unwrap_or(0)
}

/// Whether the intrinsic `inst` is one of `own`, an image operation, or a memory operation that
/// needs no layout from the backend.
pub fn is_own_or_common(shader: &Shader, inst: Inst, own: &IntrinsicSet) -> bool {
    use MemoryOp::*;
    let Op::Intrinsic(opcode, _) = shader.op(inst) else {
        return false;
    };
    match shader.intrinsic_of(inst) {
        Some(LoadUniform(_) | LoadPushConstant(_) | CounterAtomic(_)) => false,
        Some(VulkanResourceIndex(_) | VulkanResourceReindex(_)) => false,
        Some(_) => true,
        None => [own, &IMAGE]
            .into_iter()
            .any(|set| std::ptr::eq(set, shader.intrinsic_set(opcode))),
    }
}
