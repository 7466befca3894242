//! The interface check: do these stages form a pipeline, and does every input have an output?

use std::collections::BTreeMap;

use ir_builder::require_stage;
use ir_core::{IoFlags, Location, Shader, Stage};
use ir_passes::io::{Interface as Declared, Leaf, Piece, is_passthrough};

use crate::declarations::varyings;
use crate::interface::Cell;
use crate::shape::Shape;
use crate::{Declaration, LinkError, Mismatch};

/// Checks that `stages` are in pipeline order, and that each input that the application declares
/// has an output of the same type in every component. Unread outputs are fine.
pub fn check(stages: &[Shader]) -> Result<(), LinkError> {
    checked_declarations(stages, Shape::Chain).map(drop)
}

/// [`check`] for the stages that [`link_shared`](crate::link_shared) takes.
pub fn check_shared(stages: &[Shader]) -> Result<(), LinkError> {
    checked_declarations(stages, Shape::of_shared(stages)).map(drop)
}

/// [`check`], which also gives what each stage declares. A stage alone has nothing to match.
pub(crate) fn checked_declarations(
    stages: &[Shader],
    shape: Shape,
) -> Result<Vec<Declared>, LinkError> {
    let mut declared = Vec::new();
    let mut previous: Option<Stage> = None;
    for (position, shader) in stages.iter().enumerate() {
        let stage = require_stage(shader, "link").map_err(LinkError::in_stage(position))?;
        if let Some(first) = previous
            && !first.can_precede(stage)
        {
            return Err(LinkError::Order {
                position,
                first,
                second: stage,
            });
        }
        if shape.producer_of(position + 1) == position {
            previous = Some(stage);
        }
        declared.push(if shape.has_interfaces(stages.len()) {
            Declared::of(shader).map_err(LinkError::in_stage(position))?
        } else {
            Declared::default()
        });
    }

    let mut mismatches = Vec::new();
    for position in 1..stages.len() {
        let producer_position = shape.producer_of(position);
        let producer = &stages[producer_position];
        let outputs = outputs_by_cell(producer, &declared[producer_position]);
        for input in varyings(&declared[position].inputs) {
            let Some(cell) = first_difference(input, &outputs) else {
                continue;
            };
            mismatches.push(Mismatch {
                position,
                producer_position,
                location: cell.location(),
                component: cell.component(),
                input: describe(&stages[position], input),
                output: nearest(&outputs, cell).map(|leaf| describe(producer, leaf)),
            });
        }
    }
    if !mismatches.is_empty() {
        return Err(LinkError::Mismatches(mismatches));
    }
    Ok(declared)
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

/// The output that is declared in some component, and the slot's worth of it that lies there.
struct Output<'d> {
    leaf: &'d Leaf,
    piece: &'d Piece,
}

/// The output in each 32-bit component.
type Outputs<'d> = BTreeMap<Cell, Output<'d>>;

fn outputs_by_cell<'d>(producer: &Shader, declared: &'d Declared) -> Outputs<'d> {
    let mut outputs = BTreeMap::new();
    for leaf in handed_on(producer, declared).filter(|leaf| leaf.io.location.is_varying()) {
        for piece in &leaf.pieces {
            for component in piece.components() {
                outputs.insert(
                    Cell::new(piece.io.location, component),
                    Output { leaf, piece },
                );
            }
        }
    }
    outputs
}

/// The first component of `input` that has no output of the same type and rate.
fn first_difference(input: &Leaf, outputs: &Outputs<'_>) -> Option<Cell> {
    let is_per_primitive = |piece: &Piece| piece.io.flags.contains(IoFlags::PER_PRIMITIVE);
    for piece in &input.pieces {
        let matches = |output: &Output<'_>| {
            output.piece.ty.scalar() == piece.ty.scalar()
                && is_per_primitive(output.piece) == is_per_primitive(piece)
        };
        for component in piece.components() {
            let cell = Cell::new(piece.io.location, component);
            if !outputs.get(&cell).is_some_and(matches) {
                return Some(cell);
            }
        }
    }
    None
}

/// The output that the author most likely meant for `cell`: one that is there or in an earlier
/// component, or that differs only in being `patch` or not.
fn nearest<'d>(outputs: &Outputs<'d>, cell: Cell) -> Option<&'d Leaf> {
    let number = cell.location().number()?;
    for location in [
        cell.location(),
        Location::Generic(number),
        Location::Patch(number),
    ] {
        for component in (0..=cell.component()).rev() {
            if let Some(output) = outputs.get(&Cell::new(location, component)) {
                return Some(output.leaf);
            }
        }
    }
    None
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
