//! Keeps the varyings that make one texture coordinate side by side, and in order.
//!
//! Adreno starts a sample before the fragment shader runs, but only if its coordinate is neighbouring
//! components of a varying. Other GPUs interpolate those with one instruction. Moving `1 - uv.y` back
//! into the producer would otherwise leave the two halves of `uv` to be packed apart.
//!
//! This only changes which bundles the packer gets, and any bundles of one class are sound.

use std::collections::BTreeMap;

use ir_core::intrinsics::ImageOp;
use ir_core::{Shader, Value};
use smallvec::SmallVec;

use super::bins::Bundle;
use crate::analysis::term::Term;
use crate::interface::{Access, Cell, Class};
use crate::pair::Fan;

type Coordinate = SmallVec<[Cell; 4]>;

/// Marks the bundles that hold a texture coordinate, and joins those that make one together.
pub(super) fn join_coordinates(fan: &Fan<'_>, bundles: &mut Vec<Bundle>) {
    let coordinates = coordinates(fan);
    if coordinates.is_empty() {
        return;
    }
    let mut owners = BTreeMap::new();
    for (position, bundle) in bundles.iter().enumerate() {
        owners.extend(bundle.cells.iter().map(|&cell| (cell, position)));
    }
    let kind = |cell: &Cell| {
        let varying = &fan.interface.varyings[cell];
        (Class::of(varying, fan.options.packing), varying.scalar)
    };
    for cells in coordinates {
        let parts: Option<SmallVec<[usize; 4]>> =
            cells.iter().map(|cell| owners.get(cell).copied()).collect();
        let Some(mut parts) = parts else {
            continue;
        };
        parts.sort_unstable();
        parts.dedup();
        // The first coordinate that has a bundle decides.
        let is_free = |&part: &usize| {
            !bundles[part].is_coordinate
                && bundles[part].cells.iter().all(|cell| cells.contains(cell))
        };
        let size: usize = parts.iter().map(|&part| bundles[part].cells.len()).sum();
        let can_join = parts.len() > 1
            && size == cells.len()
            && parts.iter().all(is_free)
            && cells.iter().all(|cell| kind(cell) == kind(&cells[0]));
        for &part in &parts {
            bundles[part].is_coordinate = true;
            if can_join {
                bundles[part].cells.clear();
            }
        }
        if can_join {
            bundles[parts[0]].cells = cells;
        }
    }
    bundles.retain(|bundle| !bundle.cells.is_empty());
}

/// The cells of each coordinate that is made of 32-bit varyings alone.
fn coordinates(fan: &Fan<'_>) -> Vec<Coordinate> {
    let mut found = Vec::new();
    for (position, consumer) in fan.consumers.iter().enumerate() {
        let inputs = fan.interface.inputs.iter();
        let loads: BTreeMap<Value, &Access> = inputs
            .filter(|load| load.consumer == position && load.ty.bits() == 32)
            .map(|load| (load.inst.value(), load))
            .collect();
        for coordinate in sampled_coordinates(consumer) {
            let cell_of = |lane| {
                let term = Term::trace(consumer, coordinate, lane);
                Some(loads.get(&term.value)?.cell(term.lane))
            };
            let lanes = 0..consumer.ty(coordinate).components();
            found.extend(lanes.map(cell_of).collect::<Option<Coordinate>>());
        }
    }
    found
}

fn sampled_coordinates(shader: &Shader) -> impl Iterator<Item = Value> {
    shader
        .all_insts()
        .filter_map(|inst| match shader.intrinsic_of(inst)? {
            ImageOp::TexSample(sample) => Some(sample.coord),
            ImageOp::TexSampleLod(sample) => Some(sample.coord),
            _ => None,
        })
}
