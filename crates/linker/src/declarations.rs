//! What the declarations of two stages say that their code does not.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ir_core::{Location, Qualifiers, Shader, Stage};
use ir_passes::io::{Interface as Declared, Leaf};

use crate::Pin;
use crate::interface::Cell;
use crate::report::Ledger;

/// The application's own varyings among `leaves`, without the built-ins.
pub(crate) fn varyings(leaves: &[Leaf]) -> impl Iterator<Item = &Leaf> {
    leaves.iter().filter(|leaf| leaf.io.location.is_varying())
}

/// The slots that stay whether or not any code uses them.
pub(crate) fn declared_pins(
    producer: &Declared,
    consumer: &Declared,
    consumer_shader: &Shader,
) -> BTreeMap<Location, Pin> {
    let mut pins = BTreeMap::new();
    let mut pin =
        |leaf: &Leaf, why| pins.extend(leaf.pieces.iter().map(|piece| (piece.io.location, why)));
    if consumer_shader.stage() == Some(Stage::Fragment) {
        // The declaration alone makes the shader run for each sample.
        for input in varyings(&consumer.inputs) {
            if input.qualifiers.contains(Qualifiers::SAMPLE) {
                pin(input, Pin::SampleShading);
            }
        }
    }
    pins.extend(capture_pins(producer));
    pins
}

/// The slots that transform feedback holds in place.
pub(crate) fn capture_pins(producer: &Declared) -> impl Iterator<Item = (Location, Pin)> {
    let captured = varyings(&producer.outputs).filter(|output| output.io.xfb.is_some());
    let pieces = captured.flat_map(|output| &output.pieces);
    pieces.map(|piece| (piece.io.location, Pin::TransformFeedback))
}

/// Whether lowering takes a varying apart, which leaves code that hides what is read of it.
pub(crate) fn has_composite_varyings(shader: &Shader, declared: &Declared) -> bool {
    let mut leaves = declared.inputs.iter().chain(&declared.outputs);
    leaves.any(|leaf| {
        let is_aggregate = || !shader[leaf.variable].ty().is_numeric();
        leaf.pieces.len() > 1 || (leaf.io.location.is_varying() && is_aggregate())
    })
}

/// The names of the varyings that survive whole, by the cell where they now start.
pub(crate) fn surviving_names<'a>(
    leaves: &'a [Leaf],
    ledger: &Ledger,
) -> BTreeMap<Cell, Cow<'a, str>> {
    let mut names = BTreeMap::new();
    for leaf in varyings(leaves).filter(|leaf| !leaf.name.is_empty()) {
        for (position, piece) in leaf.pieces.iter().enumerate() {
            let mut places = Cell::all_of(piece).map(|cell| ledger.place(cell));
            let Some(first) = places.next().flatten() else {
                continue;
            };
            let is_in_line = |(lane, place)| place == Some(first.lane(piece.ty, lane));
            if (1..).zip(places).all(is_in_line) {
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
    for leaf in varyings(leaves).filter(|leaf| !leaf.name.is_empty()) {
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
