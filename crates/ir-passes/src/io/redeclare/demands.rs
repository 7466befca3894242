//! What the accesses and the old declarations of a stage demand of its varyings.

use std::ops::Range;

use indexmap::IndexSet;
use ir_builder::{Rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, IoOp, Sampling};
use ir_core::{
    Inst, IoAccess, IoFlags, IoKind, IoSemantics, Location, Op, Qualifiers, Scalar, Selectors,
    Shader, Stage, Type, Values, Variable,
};

use super::varying::{Delivery, Side, Varying};
use crate::io::{Arraying, Direction, Interface, Leaf};

pub(super) type Demands = IndexSet<Varying, hashbrown::DefaultHashBuilder>;

fn access_on(shader: &Shader, inst: Inst, side: Direction) -> Option<(IoAccess, Type)> {
    let access = shader
        .io_access(inst)
        .filter(|access| Direction::of(access.kind) == side)?;
    Some((
        access,
        access
            .value
            .map_or(shader.ty(inst), |value| shader.ty(value)),
    ))
}

fn demand(shader: &Shader, access: IoAccess, ty: Type) -> Option<Varying> {
    let written = access.mask.bits(ty.components());
    let (first, last) = (written.trailing_zeros(), written.checked_ilog2()?);
    let mut io = access.io;
    io.component += (first * IoSemantics::width(ty)) as u8;
    let mut varying = Varying::at(io, ty.with_components(last - first + 1))?;
    let arraying = match access.kind {
        IoKind::PerPrimitiveOutput(_) => Arraying::PerPrimitive,
        IoKind::PerViewOutput(_) => Arraying::PerView,
        kind if kind.index().is_some() => Arraying::PerVertex,
        _ => Arraying::None,
    };
    let of_primitive = matches!(
        access.kind,
        IoKind::PerPrimitiveInput | IoKind::PerPrimitiveOutput(_)
    );
    let side = Some(Side {
        arraying,
        flags: io.flags | IoFlags::PER_PRIMITIVE.when(of_primitive),
    });
    if access.kind.is_output() {
        varying.output = side;
        varying.xfb = io.xfb.filter(|_| access.value.is_some()).map(|mut xfb| {
            xfb.offset = xfb.offset.saturating_add((first * ty.bits() / 8) as u16);
            xfb
        });
        return Some(varying);
    }
    varying.input = side;
    varying.delivery = match access.kind {
        IoKind::Interpolated(weights) => match shader.intrinsic_of(weights)? {
            IoOp::LoadBarycentric(it) => Delivery::Interpolated(it.mode, Some(it.place)),
            _ => Delivery::Interpolated(shader.index_of(weights)?, None),
        },
        IoKind::InputVertex(_) => Delivery::PerVertex,
        _ if shader.stage() == Some(Stage::Fragment) => Delivery::Flat,
        _ => Delivery::Open,
    };
    Some(varying)
}

/// Adds what each access to one side of a stage demands. Returns whether any has an offset.
pub(super) fn of_accesses(shader: &Shader, side: Direction, demands: &mut Demands) -> bool {
    let mut has_offset = false;
    for (access, ty) in shader
        .all_insts()
        .filter_map(|inst| access_on(shader, inst, side))
    {
        has_offset |= access.io.slots > 1 || shader.const_bits(access.offset) != Some(0);
        demands.extend(demand(shader, access, ty));
    }
    has_offset
}

/// Adds each captured output as a whole, written or not, unless its place has been taken.
pub(super) fn of_captures(outputs: &[Leaf], demands: &mut Demands) {
    for leaf in outputs {
        for piece in leaf.pieces.iter().filter(|piece| piece.io.xfb.is_some()) {
            let Some(mut whole) = Varying::at(piece.io, piece.ty) else {
                continue;
            };
            whole.xfb = piece.io.xfb;
            whole.output = Some(Side {
                arraying: leaf.arraying,
                flags: piece.io.flags,
            });
            let writers = || {
                demands
                    .iter()
                    .filter(|it| it.output.is_some() && it.overlaps(&whole))
            };
            if writers().next().is_none() || writers().any(|it| it.xfb.is_some()) {
                demands.insert(whole);
            }
        }
    }
}

/// Adds an input declared `sample` if none is left, since that alone makes a shader run per sample.
pub(super) fn of_sample_shading(inputs: &[Leaf], demands: &mut Demands) {
    let is_sampled = |it: &Varying| {
        matches!(
            it.delivery,
            Delivery::Interpolated(_, Some(Sampling::Sample))
        )
    };
    let leaf = inputs
        .iter()
        .filter(|leaf| leaf.qualifiers.contains(Qualifiers::SAMPLE));
    let first = leaf
        .map(|leaf| (leaf, leaf.pieces[0]))
        .find_map(|(leaf, piece)| {
            Some((
                leaf,
                piece.io.flags,
                Varying::at(piece.io, piece.ty.with_components(1))?,
            ))
        });
    let Some((leaf, flags, mut kept)) = first.filter(|_| !demands.iter().any(is_sampled)) else {
        return;
    };
    match demands
        .iter()
        .find(|it| it.input.is_some() && it.shares_slot(&kept))
    {
        Some(reader) => kept = reader.clone(),
        None => {
            let interpolated = |(mode, place)| Delivery::Interpolated(mode, Some(place));
            kept.delivery = leaf.interpolation.map_or(Delivery::Flat, interpolated);
            kept.input = Some(Side {
                arraying: leaf.arraying,
                flags,
            });
        }
    }
    demands.insert(Varying {
        forces_samples: true,
        ..kept
    });
}

/// Adds, as a whole, each output that is in use and that a stage cannot take apart. Such a varying
/// never moves, and has to keep the shape that the source gave it.
pub(super) fn of_storage_only(
    outputs: &[Leaf],
    can_compute: impl Fn(Scalar) -> bool,
    demands: &mut Demands,
) {
    for piece in outputs.iter().flat_map(|leaf| &leaf.pieces) {
        let Some(whole) = Varying::at(piece.io, piece.ty) else {
            continue;
        };
        if !can_compute(whole.scalar) && demands.iter().any(|used| used.overlaps(&whole)) {
            demands.insert(whole);
        }
    }
}

/// The matrices and arrays that a stage builds from inputs in consecutive slots.
///
/// Only types that the source had among its `inputs` count, since WGSL has no such varyings.
pub(super) fn composites(shader: &Shader, inputs: &[Leaf]) -> Demands {
    let declared: Vec<Type> = inputs
        .iter()
        .map(|leaf| leaf.ty)
        .filter(|ty| !ty.is_scalar_or_vector())
        .collect();
    if declared.is_empty() {
        return Demands::default();
    }
    let composite = |inst: Inst| {
        let ty = Some(shader.ty(inst)).filter(|ty| declared.contains(ty))?;
        let mut whole = None::<Varying>;
        let vector = shader.element_type(ty)?;
        for part in shader.srcs(inst) {
            let (access, _) = access_on(shader, part.inst(), Direction::Input)?;
            let next = Varying::at(access.io, vector)?;
            match &mut whole {
                None => {
                    whole = Some(Varying {
                        is_matrix: ty.is_matrix(),
                        ..next
                    })
                }
                Some(whole) if whole.slots.end == next.slots.start => whole.slots.end += 1,
                Some(_) => return None,
            }
        }
        whole
    };
    shader
        .all_insts()
        .filter(|&inst| shader.op(inst) == Op::Construct)
        .filter_map(composite)
        .collect()
}

/// What the source declared in one slot that an indirect access spans.
#[derive(PartialEq, Eq)]
struct Element {
    scalar: Option<Scalar>,
    interpolation: Option<Option<(Interpolation, Sampling)>>,
    components: Range<u8>,
    /// If it is captured, the variable and the first location of the array or matrix that holds it.
    captured_in: Option<(Variable, Location)>,
}

impl Element {
    /// What `old` outputs and inputs declare `slot` slots past `io`.
    fn at(old: [&Interface; 2], mut io: IoSemantics, slot: u32) -> Option<Self> {
        io.location = io.location.offset_by(slot)?;
        let written = old[0].find(Direction::Output, io);
        let read = old[1].find(Direction::Input, io);
        let (leaf, piece) = written.or(read)?;
        Some(Self {
            scalar: piece.ty.scalar(),
            interpolation: read.map(|(leaf, _)| leaf.interpolation),
            components: piece.components(),
            captured_in: piece.io.xfb.map(|_| (leaf.variable, leaf.io.location)),
        })
    }
}

/// The offsets that an indirect access can have, unless one array can hold all that it spans.
fn offsets_to_branch_on(old: [&Interface; 2], io: IoSemantics) -> Option<Vec<u32>> {
    let elements: Vec<_> = (0..io.slots.into())
        .map(|slot| Element::at(old, io, slot))
        .collect();
    let first = elements[0].as_ref()?;
    // A captured variable keeps its size, and its elements must follow each other in one buffer.
    let any_captured = elements
        .iter()
        .flatten()
        .any(|element| element.captured_in.is_some());
    let is_like_first = |element: &Element| {
        element.scalar == first.scalar
            && element.interpolation == first.interpolation
            && (!any_captured || element.components == first.components)
    };
    let is_reachable = |&slot: &u32| elements[slot as usize].as_ref().is_some_and(is_like_first);
    let offsets: Vec<u32> = (0..io.slots.into()).filter(is_reachable).collect();
    let one_capture = elements
        .iter()
        .flatten()
        .all(|next| next.captured_in == first.captured_in);
    (offsets.len() < elements.len() || !one_capture).then_some(offsets)
}

/// Turns into a switch each indirect access whose slots one array cannot hold: those of an array
/// of structs whose members differ in type or interpolation, or are captured.
pub(super) fn split_mixed_arrays(shader: &mut Shader, side: Direction, old: [&Interface; 2]) {
    rewrite_each(shader, |b, inst| {
        let indirect = |(access, ty): &(IoAccess, Type)| {
            access.io.slots > 1 && Varying::at(access.io, *ty).is_some()
        };
        let Some((access, _)) = access_on(b, inst, side).filter(indirect) else {
            return Rewrite::Keep;
        };
        let (io, ty) = (access.io, b.current_type());
        let Some(alike) = offsets_to_branch_on(old, io) else {
            return Rewrite::Keep;
        };
        let case = |&slot: &u32| Selectors {
            values: vec![slot.into()],
            default: slot == 0,
        };
        let results = if access.value.is_some() {
            &[][..]
        } else {
            &[ty]
        };
        let results = b.switch(
            access.offset,
            results,
            alike.iter().map(case),
            |b, position| {
                let mut direct = access;
                direct.io.location = io
                    .location
                    .offset_by(alike[position])
                    .expect("a slot in reach");
                (direct.io.slots, direct.offset) = (1, b.imm_u32(0));
                let value = b.emit_io(ty, direct);
                results.iter().map(|_| value).collect::<Values>()
            },
        );
        results
            .first()
            .map_or(Rewrite::Remove, |&value| Rewrite::Value(value))
    });
}
