//! Replaces the varyings that one side of a stage declares.

use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{
    Attr, Attrs, ExecModeKind, IoFlags, Length, Qualifiers, Shader, Stage, Table, Type, Variable,
};

use super::varying::{Delivery, StageUse, Varying};
use crate::io::declared::can_be_interpolated;
use crate::io::{Arraying, Direction, Leaf};

/// `gl_MaxPatchVertices`, the length that tessellation inputs are declared with.
const MAX_PATCH_VERTICES: u32 = 32;

/// The vertices that a fragment shader can read one by one: those of a triangle.
const FRAGMENT_VERTICES: u32 = 3;

/// The vertices of each kind of primitive that a geometry shader can take.
const GEOMETRY_VERTICES: [(ExecModeKind, u32); 5] = [
    (ExecModeKind::INPUT_POINTS, 1),
    (ExecModeKind::INPUT_LINES, 2),
    (ExecModeKind::TRIANGLES, 3),
    (ExecModeKind::INPUT_LINES_ADJACENCY, 4),
    (ExecModeKind::INPUT_TRIANGLES_ADJACENCY, 6),
];

/// The variables that hold a side's generic and patch varyings before they are replaced.
pub(super) struct OldVariables(Table<Variable, bool>);

impl OldVariables {
    pub(super) fn of(leaves: &[Leaf]) -> Self {
        let mut is_old = Table::new();
        for leaf in leaves.iter().filter(|leaf| leaf.io.location.is_varying()) {
            is_old[leaf.variable] = true;
        }
        Self(is_old)
    }

    pub(super) fn contains(&self, variable: Variable) -> bool {
        self.0[variable]
    }
}

/// Declares `varyings`, which the stage `producer` writes, in place of the `old` ones of one side.
/// `name` is given a position among them.
pub(super) fn replace_varyings(
    shader: &mut Shader,
    direction: Direction,
    producer: Stage,
    old: &[Leaf],
    varyings: &[Varying],
    name: impl Fn(usize) -> String,
) {
    let source_had = |qualifier| {
        old.iter()
            .any(|leaf| leaf.io.location.is_varying() && leaf.qualifiers.contains(qualifier))
    };
    // `sample` needs a capability, which only a stage that already said it is sure to have.
    let may_sample = source_had(Qualifiers::SAMPLE);
    // Vulkan wants `Invariant` on both sides, but GLSL ES forbids it on a fragment input. So an
    // input repeats it from its output if the source's inputs did, and otherwise never has it.
    let repeats_invariance = direction == Direction::Input && source_had(Qualifiers::INVARIANT);
    for (position, varying) in varyings.iter().enumerate() {
        let stage_use = match direction {
            Direction::Input => varying.input,
            Direction::Output => varying
                .output
                .or_else(|| unwritten_output(producer, varying)),
        };
        let Some(stage_use) = stage_use else { continue };
        let mut ty = type_for_one_vertex(shader, varying);
        if stage_use.arraying != Arraying::None {
            let length = outer_length(shader, direction, stage_use.arraying, old);
            ty = shader.array_type(ty, length, None);
        }
        let name = shader.intern_name(&name(position));
        let variable = shader.add_variable(name, direction.mode(), ty);
        let mut attrs = attrs_of(varying, direction, stage_use);
        if !may_sample {
            attrs.qualifiers = attrs.qualifiers.without(Qualifiers::SAMPLE);
        }
        let is_invariant = varying
            .output
            .is_some_and(|output| output.flags.contains(IoFlags::INVARIANT));
        attrs.qualifiers |= Qualifiers::INVARIANT.when(repeats_invariance && is_invariant);
        // GLSL ES 3.00 wants a vertex shader's integer outputs flat, whichever stage reads them.
        let is_integer_from_vertex = producer == Stage::Vertex && varying.scalar.is_int();
        attrs.qualifiers |= Qualifiers::FLAT.when(is_integer_from_vertex);
        shader[variable].attrs = attrs;
        let pointer = shader[variable].pointer();
        shader.entry_points[0].interface.push(pointer);
    }
    let old = OldVariables::of(old);
    shader.retain_variables(|_, variable| !old.contains(variable));
}

fn type_for_one_vertex(shader: &mut Shader, varying: &Varying) -> Type {
    let vector = varying.vector();
    match varying.slots.len() as u32 {
        1 => vector,
        columns if varying.is_matrix => Type::matrix(varying.scalar, vector.components(), columns),
        count => shader.array_type(vector, Length::Fixed(count), None),
    }
}

/// Vulkan wants an output for every input, even if nothing writes it.
fn unwritten_output(producer: Stage, varying: &Varying) -> Option<StageUse> {
    let flags = varying.input?.flags;
    let arraying = if flags.contains(IoFlags::PER_PRIMITIVE) {
        Arraying::PerPrimitive
    } else if producer.shares_outputs() && !varying.is_patch {
        Arraying::PerVertex
    } else {
        Arraying::None
    };
    Some(StageUse { arraying, flags })
}

/// The length of the array of vertices, primitives or views: the longest that the source declared,
/// or else what the stage implies.
fn outer_length(shader: &Shader, direction: Direction, arraying: Arraying, old: &[Leaf]) -> Length {
    let length_of = |leaf: &Leaf| Some(shader.as_array(shader[leaf.variable].ty())?.length);
    let known_count = |length: &Length| match length {
        Length::Fixed(count) => *count,
        _ => 0,
    };
    let arrays = old.iter().filter(|leaf| leaf.arraying == arraying);
    if let Some(longest) = arrays.filter_map(length_of).max_by_key(known_count) {
        return longest;
    }
    let entry = &shader.entry_points[0];
    let implied = match (direction, entry.stage, arraying) {
        (_, _, Arraying::PerPrimitive) => entry.mode_number(ExecModeKind::OUTPUT_PRIMITIVES),
        (Direction::Output, ..) => entry.mode_number(ExecModeKind::OUTPUT_VERTICES),
        (Direction::Input, Stage::Fragment, _) => Some(FRAGMENT_VERTICES),
        (Direction::Input, Stage::Geometry, _) => GEOMETRY_VERTICES
            .into_iter()
            .find_map(|(primitive, count)| entry.mode(primitive).map(|_| count)),
        (Direction::Input, ..) => None,
    };
    // SPIR-V has no empty arrays.
    Length::Fixed(implied.unwrap_or(MAX_PATCH_VERTICES).max(1))
}

fn attrs_of(varying: &Varying, direction: Direction, stage_use: StageUse) -> Attrs {
    let mut attrs = Attrs::default();
    attrs.set(Attr::Location, varying.slots.start);
    if varying.components.start != 0 {
        attrs.set(Attr::Component, varying.components.start);
    }
    let is_output = direction == Direction::Output;
    if is_output && varying.stream != 0 {
        attrs.set(Attr::Stream, varying.stream.into());
    }
    if let Some(xfb) = varying.xfb.filter(|_| is_output) {
        attrs.set(Attr::XfbBuffer, xfb.buffer.into());
        attrs.set(Attr::Offset, xfb.offset.into());
        if xfb.stride != 0 {
            attrs.set(Attr::XfbStride, xfb.stride.into());
        }
    }
    let per_primitive = stage_use.flags.contains(IoFlags::PER_PRIMITIVE);
    let delivery = match varying.delivery {
        Delivery::Unconstrained => Qualifiers::NONE,
        Delivery::Flat => Qualifiers::FLAT,
        Delivery::PerVertex if is_output => Qualifiers::NONE,
        Delivery::PerVertex => {
            Qualifiers::PER_VERTEX | Qualifiers::FLAT.when(!can_be_interpolated(varying.vector()))
        }
        Delivery::Interpolated(mode, sampling) => {
            Qualifiers::NO_PERSPECTIVE.when(mode == Interpolation::Linear)
                | Qualifiers::CENTROID.when(sampling == Some(Sampling::Centroid))
                | Qualifiers::SAMPLE.when(sampling == Some(Sampling::Sample))
        }
    };
    attrs.qualifiers = delivery
        | Qualifiers::SAMPLE.when(varying.forces_samples)
        | Qualifiers::PATCH.when(varying.is_patch)
        | Qualifiers::PER_PRIMITIVE.when(per_primitive)
        | Qualifiers::PER_VIEW.when(stage_use.arraying == Arraying::PerView)
        | Qualifiers::RELAXED.when(stage_use.flags.contains(IoFlags::MEDIUM_PRECISION))
        | Qualifiers::INVARIANT.when(stage_use.flags.contains(IoFlags::INVARIANT));
    attrs
}
