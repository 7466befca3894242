//! Replaces the varyings that one side of a stage declares.

use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{
    Attr, Attrs, ExecModeKind, IoFlags, Length, Location, Qualifiers, Shader, Stage, Table, Type,
    Variable,
};

use super::varying::{Delivery, Side, Varying};
use crate::io::{Arraying, Direction, Leaf};

/// `gl_MaxPatchVertices`, the length that tessellation inputs are declared with.
const MAX_PATCH_VERTICES: u32 = 32;

/// The variables that hold a side's generic and patch varyings before they are replaced.
pub(super) struct OldVariables(Table<Variable, bool>);

impl OldVariables {
    pub(super) fn of(leaves: &[Leaf]) -> Self {
        let mut is_old = Table::new();
        for leaf in leaves.iter().filter(|leaf| is_varying(leaf)) {
            is_old[leaf.variable] = true;
        }
        Self(is_old)
    }

    pub(super) fn contains(&self, variable: Variable) -> bool {
        self.0[variable]
    }
}

fn is_varying(leaf: &Leaf) -> bool {
    matches!(leaf.io.location, Location::Generic(_) | Location::Patch(_))
}

/// Declares `varyings`, which the stage `producer` writes, in place of the `old` ones of one side.
/// `name` is given a position among them.
pub(super) fn replace(
    shader: &mut Shader,
    direction: Direction,
    producer: Stage,
    old: &[Leaf],
    varyings: &[Varying],
    name: impl Fn(usize) -> String,
) {
    let had = |qualifier| {
        old.iter()
            .any(|leaf| is_varying(leaf) && leaf.qualifiers.contains(qualifier))
    };
    // `sample` needs a capability, which only a stage that already said it is sure to have.
    let may_sample = had(Qualifiers::SAMPLE);
    // Vulkan wants `Invariant` on both sides, but GLSL ES forbids it on a fragment input. So an
    // input repeats it from its output if the source's inputs did, and otherwise never has it.
    let repeats_invariance = direction == Direction::Input && had(Qualifiers::INVARIANT);
    for (position, varying) in varyings.iter().enumerate() {
        let side = match direction {
            Direction::Input => varying.input,
            Direction::Output => varying.output.or_else(|| unwritten(shader, varying)),
        };
        let Some(side) = side else { continue };
        let mut ty = varying.vector();
        match varying.slots.len() as u32 {
            1 => {}
            columns if varying.is_matrix => {
                ty = Type::matrix(varying.scalar, ty.components(), columns)
            }
            count => ty = shader.array_type(ty, Length::Fixed(count), None),
        }
        if side.arraying != Arraying::None {
            ty = shader.array_type(
                ty,
                outer_length(shader, direction, side.arraying, old),
                None,
            );
        }
        let name = shader.intern_name(&name(position));
        let variable = shader.add_variable(name, direction.mode(), ty);
        let mut attrs = attrs(varying, direction, side);
        attrs.qualifiers = attrs
            .qualifiers
            .without(Qualifiers::SAMPLE.when(!may_sample));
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

/// The output that an input needs, although nothing writes it.
fn unwritten(producer: &Shader, varying: &Varying) -> Option<Side> {
    let flags = varying.input?.flags;
    let arraying = match producer.stage()? {
        _ if flags.contains(IoFlags::PER_PRIMITIVE) => Arraying::PerPrimitive,
        stage if stage.shares_outputs() && !varying.is_patch => Arraying::PerVertex,
        _ => Arraying::None,
    };
    Some(Side { arraying, flags })
}

/// The length of the array of vertices, primitives or views.
fn outer_length(shader: &Shader, direction: Direction, arraying: Arraying, old: &[Leaf]) -> Length {
    let arrays = old.iter().filter(|leaf| leaf.arraying == arraying);
    let lengths =
        arrays.filter_map(|leaf| Some(shader.as_array(shader[leaf.variable].ty())?.length));
    let longest = lengths.max_by_key(|&length| {
        if let Length::Fixed(count) = length {
            count
        } else {
            0
        }
    });
    let entry = &shader.entry_points[0];
    let count = match (direction, entry.stage, arraying) {
        (_, _, Arraying::PerPrimitive) => entry.mode_number(ExecModeKind::OUTPUT_PRIMITIVES),
        (Direction::Output, ..) => entry.mode_number(ExecModeKind::OUTPUT_VERTICES),
        (_, Stage::Fragment, _) => Some(3),
        (_, Stage::Geometry, _) => [
            (ExecModeKind::INPUT_POINTS, 1),
            (ExecModeKind::INPUT_LINES, 2),
            (ExecModeKind::TRIANGLES, 3),
            (ExecModeKind::INPUT_LINES_ADJACENCY, 4),
            (ExecModeKind::INPUT_TRIANGLES_ADJACENCY, 6),
        ]
        .into_iter()
        .find_map(|(kind, count)| entry.mode(kind).map(|_| count)),
        _ => None,
    };
    longest.unwrap_or(Length::Fixed(count.unwrap_or(MAX_PATCH_VERTICES).max(1)))
}

fn attrs(varying: &Varying, direction: Direction, side: Side) -> Attrs {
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
    let per_primitive = side.flags.contains(IoFlags::PER_PRIMITIVE);
    let delivery = match varying.delivery {
        Delivery::Open => Qualifiers::NONE,
        Delivery::Flat => Qualifiers::FLAT,
        Delivery::PerVertex if is_output => Qualifiers::NONE,
        Delivery::PerVertex => {
            Qualifiers::PER_VERTEX | Qualifiers::FLAT.when(!interpolates(varying.vector()))
        }
        Delivery::Interpolated(mode, place) => {
            Qualifiers::NO_PERSPECTIVE.when(mode == Interpolation::Linear)
                | Qualifiers::CENTROID.when(place == Some(Sampling::Centroid))
                | Qualifiers::SAMPLE.when(place == Some(Sampling::Sample))
        }
    };
    attrs.qualifiers = delivery
        | Qualifiers::SAMPLE.when(varying.forces_samples)
        | Qualifiers::PATCH.when(varying.is_patch)
        | Qualifiers::PER_PRIMITIVE.when(per_primitive)
        | Qualifiers::PER_VIEW.when(side.arraying == Arraying::PerView)
        | Qualifiers::RELAXED.when(side.flags.contains(IoFlags::MEDIUM_PRECISION))
        | Qualifiers::INVARIANT.when(side.flags.contains(IoFlags::INVARIANT));
    attrs
}

fn interpolates(ty: Type) -> bool {
    ty.is_float() && ty.bits() < 64
}
