//! The interface check: do these stages form a pipeline, and does every input have an output?

use std::collections::BTreeMap;

use ir_builder::require_stage;
use ir_core::{IoFlags, Location, Shader, Stage};
use ir_passes::io::{Interface as Declared, Leaf, Piece, is_passthrough};

use crate::{Declaration, LinkError, Mismatch};

/// Checks that `stages` are in pipeline order, and that each input that the application declares
/// has an output of the same type in every component. Unread outputs are fine.
pub fn check(stages: &[Shader]) -> Result<(), LinkError> {
    checked_declarations(stages).map(drop)
}

/// [`check`], which also gives what each stage declares. A stage alone has nothing to match.
pub(crate) fn checked_declarations(stages: &[Shader]) -> Result<Vec<Declared>, LinkError> {
    let (mut declared, mut before) = (Vec::new(), None);
    for (position, shader) in stages.iter().enumerate() {
        let second = require_stage(shader, "link").map_err(LinkError::in_stage(position))?;
        if let Some(first) = before
            .replace(second)
            .filter(|&first| !first.can_precede(second))
        {
            return Err(LinkError::Order {
                position,
                first,
                second,
            });
        }
        declared.push(match stages.len() {
            1 => Declared::default(),
            _ => Declared::of(shader).map_err(LinkError::in_stage(position))?,
        });
    }
    let mut mismatches = Vec::new();
    for position in 1..stages.len() {
        let mut outputs = BTreeMap::new();
        let written = handed_on(&stages[position - 1], &declared[position - 1]);
        for leaf in written.filter(|leaf| is_generic(leaf)) {
            for piece in &leaf.pieces {
                outputs.extend(
                    piece
                        .components()
                        .map(|at| ((piece.io.location, at), (leaf, piece))),
                );
            }
        }
        for input in declared[position]
            .inputs
            .iter()
            .filter(|leaf| is_generic(leaf))
        {
            if let Some((location, component)) = first_difference(input, &outputs) {
                let output = nearest(&outputs, location, component);
                mismatches.push(Mismatch {
                    position,
                    location,
                    component,
                    input: describe(&stages[position], input),
                    output: output.map(|leaf| describe(&stages[position - 1], leaf)),
                });
            }
        }
    }
    if mismatches.is_empty() {
        Ok(declared)
    } else {
        Err(LinkError::Mismatches(mismatches))
    }
}

/// What a stage gives the next: its outputs, and the inputs that a geometry shader passes through.
pub(crate) fn handed_on<'d>(
    shader: &Shader,
    declared: &'d Declared,
) -> impl Iterator<Item = &'d Leaf> {
    let is_geometry = shader.stage() == Some(Stage::Geometry);
    let is_passed = move |leaf: &&Leaf| is_geometry && is_passthrough(shader, leaf.variable);
    declared
        .outputs
        .iter()
        .chain(declared.inputs.iter().filter(is_passed))
}

/// Whether it is a varying of the application's, and not a built-in.
pub(crate) fn is_generic(leaf: &Leaf) -> bool {
    matches!(leaf.io.location, Location::Generic(_) | Location::Patch(_))
}

/// What is declared in each component.
type Outputs<'a> = BTreeMap<(Location, u8), (&'a Leaf, &'a Piece)>;

fn first_difference(input: &Leaf, outputs: &Outputs<'_>) -> Option<(Location, u8)> {
    let kind = |piece: &Piece| (piece.ty.scalar(), piece.io.flags & IoFlags::PER_PRIMITIVE);
    input.pieces.iter().find_map(|piece| {
        let mut places = piece
            .components()
            .map(|component| (piece.io.location, component));
        places.find(|place| {
            outputs
                .get(place)
                .is_none_or(|output| kind(output.1) != kind(piece))
        })
    })
}

/// The output that the author most likely meant for this component.
fn nearest<'a>(outputs: &Outputs<'a>, location: Location, component: u8) -> Option<&'a Leaf> {
    let number = location.number()?;
    let slots = [location, Location::Generic(number), Location::Patch(number)];
    let mut places = slots
        .into_iter()
        .flat_map(|slot| (0..=component).rev().map(move |at| (slot, at)));
    places.find_map(|place| Some(outputs.get(&place)?.0))
}

fn describe(shader: &Shader, leaf: &Leaf) -> Declaration {
    let rate = match leaf.io.location {
        Location::Patch(_) => "patch ",
        _ if leaf.io.flags.contains(IoFlags::PER_PRIMITIVE) => "per-primitive ",
        _ => "",
    };
    Declaration {
        name: leaf.name.clone(),
        ty: format!("{rate}{}", shader.type_name(leaf.ty)),
    }
}
