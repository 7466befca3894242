//! What the declarations of two stages say that their code does not.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ir_core::{Location, Qualifiers, Shader, Stage};
use ir_passes::io::{Interface as Declared, Leaf};

use crate::Pin;
use crate::check::is_generic;
use crate::interface::Cell;
use crate::report::Ledger;

/// The slots that stay whether or not any code uses them.
pub(crate) fn declared_pins(
    outputs: &Declared,
    inputs: &Declared,
    consumer: &Shader,
) -> BTreeMap<Location, Pin> {
    let shades = consumer.stage() == Some(Stage::Fragment);
    let sampled = inputs
        .inputs
        .iter()
        .filter(|it| shades && it.qualifiers.contains(Qualifiers::SAMPLE));
    let captured = outputs.outputs.iter().filter(|leaf| leaf.io.xfb.is_some());
    let leaves = sampled
        .map(|leaf| (leaf, Pin::SampleShading))
        .chain(captured.map(|leaf| (leaf, Pin::TransformFeedback)));
    leaves
        .filter(|(leaf, _)| is_generic(leaf))
        .flat_map(|(leaf, pin)| {
            leaf.pieces
                .iter()
                .map(move |piece| (piece.io.location, pin))
        })
        .collect()
}

/// Whether lowering takes a varying apart, which leaves code that hides what is read of it.
pub(crate) fn has_composite_varyings(shader: &Shader, declared: &Declared) -> bool {
    let mut leaves = declared.inputs.iter().chain(&declared.outputs);
    leaves.any(|leaf| {
        leaf.pieces.len() > 1 || is_generic(leaf) && !shader[leaf.variable].ty().is_numeric()
    })
}

/// The names of the varyings that survive whole, by the cell where they now start.
pub(crate) fn surviving_names<'a>(
    leaves: &'a [Leaf],
    ledger: &Ledger,
) -> BTreeMap<Cell, Cow<'a, str>> {
    let mut names = BTreeMap::new();
    for leaf in leaves
        .iter()
        .filter(|leaf| is_generic(leaf) && !leaf.name.is_empty())
    {
        for (position, piece) in leaf.pieces.iter().enumerate() {
            let mut places = Cell::all_of(piece).map(|cell| ledger.place(cell));
            let Some(first) = places.next().flatten() else {
                continue;
            };
            if (1..)
                .zip(places)
                .all(|(lane, place)| place == Some(first.lane(piece.ty, lane)))
            {
                names.insert(first, piece_name(leaf, position));
            }
        }
    }
    names
}

/// The name of the varying that each cell came from, whether all of that survives or only a part.
pub(crate) fn component_names<'a>(
    leaves: &'a [Leaf],
    ledger: &Ledger,
) -> BTreeMap<Cell, Cow<'a, str>> {
    let mut names = BTreeMap::new();
    for leaf in leaves
        .iter()
        .filter(|leaf| is_generic(leaf) && !leaf.name.is_empty())
    {
        for (position, piece) in leaf.pieces.iter().enumerate() {
            for place in Cell::all_of(piece).filter_map(|cell| ledger.place(cell)) {
                names.insert(place, piece_name(leaf, position));
            }
        }
    }
    names
}

/// The columns of a matrix and the elements of an array are varyings of their own.
fn piece_name(leaf: &Leaf, position: usize) -> Cow<'_, str> {
    match position {
        0 => Cow::from(&leaf.name),
        _ => format!("{}_{position}", leaf.name).into(),
    }
}
