//! Carries out what `back` has decided: the producer gets the code, and the consumer loads its results.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use ir_builder::Builder;
use ir_core::{IoAccess, IoFlags, IoKind, IoSemantics, Location, Type, Value};

use super::mobility::Transport;
use crate::Fate;
use crate::analysis::assemble::{Picks, assemble};
use crate::analysis::demand::LaneSet;
use crate::analysis::term::{Term, lane_count};
use crate::interface::{Cell, Precision, Rate, SLOT_COMPONENTS};
use crate::motion::{Slice, SliceCopier};
use crate::pair::Pair;

/// New varyings lie from this location on, out of the way of all others, until they are packed.
pub(super) const FIRST_TEMPORARY_LOCATION: u16 = 1 << 15;
/// Each result gets enough temporary locations for a 4x4 matrix.
const LOCATIONS_PER_RESULT: u16 = 4;
pub(super) const MAX_RESULTS: usize = (FIRST_TEMPORARY_LOCATION / LOCATIONS_PER_RESULT) as usize;

/// What to move.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) results: Vec<MovedResult>,
    /// The varyings that are then unread.
    pub(super) freed: Vec<Cell>,
    /// The consumer's code that computes the results.
    pub(super) slice: Slice,
    /// The producer's term for each load that the slice reads.
    pub(super) leaves: HashMap<Term, Term>,
}

/// The lanes of one of the consumer's operations that become varyings.
#[derive(Clone, Copy)]
pub(super) struct MovedResult {
    pub(super) value: Value,
    pub(super) lanes: LaneSet,
    pub(super) transport: Transport,
}

/// A slot that carries up to four lanes of a result.
#[derive(Clone, Copy)]
struct NewSlot {
    io: IoSemantics,
    lanes: LaneSet,
}

pub(super) fn apply(pair: &mut Pair<'_>, plan: &Plan) {
    let numbered = (0..).zip(&plan.results);
    let slots: Vec<_> = numbered
        .map(|(number, result)| new_slots(pair, number, result))
        .collect();
    store_results(pair, plan, &slots);
    for (result, slots) in plan.results.iter().zip(&slots) {
        load_result(pair, result, slots);
    }
    for &cell in &plan.freed {
        pair.ledger.note(cell, Fate::MovedBack);
    }
}

/// The temporary slots of the plan's result `number`.
fn new_slots(pair: &Pair<'_>, number: u16, result: &MovedResult) -> Vec<NewSlot> {
    let transport = result.transport;
    let location = match transport.rate {
        Rate::Patch => Location::Patch,
        _ => Location::Generic,
    };
    let mut flags = pair.interface.outputs[transport.store].op.io.flags & IoFlags::PER_PRIMITIVE;
    flags |= IoFlags::MEDIUM_PRECISION.when(transport.precision == Precision::Medium);

    let first = FIRST_TEMPORARY_LOCATION + LOCATIONS_PER_RESULT * number;
    let count = result.lanes.len().div_ceil(SLOT_COMPONENTS) as u16;
    let mut lanes = result.lanes.iter();
    let slot = |index: u16| {
        let mut io = IoSemantics::new(location(first + index), 0);
        io.flags = flags;
        NewSlot {
            io,
            lanes: lanes.by_ref().take(SLOT_COMPONENTS as usize).collect(),
        }
    };
    (0..count).map(slot).collect()
}

/// Computes and stores each result in the producer, just after the last store that it depends on.
/// There all its operands exist, and it is written whenever they are.
fn store_results(pair: &mut Pair<'_>, plan: &Plan, slots: &[Vec<NewSlot>]) {
    // Results that follow the same store share their code, so each goes after the one before.
    let mut by_store = BTreeMap::new();
    for (result, slots) in plan.results.iter().zip(slots) {
        let value = result.value;
        let store = &pair.interface.outputs[result.transport.store];
        let (copier, cursor) = by_store.entry(result.transport.store).or_insert_with(|| {
            let copier = SliceCopier::new(pair.consumer, &plan.slice, &pair.options.resources);
            (copier, pair.producer.after(store.inst))
        });
        let mut b = Builder::at(pair.producer, store.inst);
        b.move_before(*cursor);
        for &NewSlot { io, lanes } in slots {
            let mut picks = Picks::new();
            for lane in lanes.iter() {
                let term = Term { value, lane };
                picks.push(Some(
                    copier.term(&mut b, term, &mut |_, leaf| plan.leaves[&leaf]),
                ));
            }
            let ty = pair.consumer.ty(value).with_components(lanes.len());
            let stored = assemble(&mut b, ty, &picks);
            let offset = b.imm_u32(0);
            b.emit_io(
                Type::VOID,
                IoAccess::store(store.op.kind, io, offset, stored),
            );
            for component in 0..lanes.len() as u8 {
                pair.ledger
                    .note(Cell::new(io.location, component), Fate::Added);
            }
        }
    }
}

/// Replaces the consumer's operation by loads, which are made as those of its operands were.
fn load_result(pair: &mut Pair<'_>, result: &MovedResult, slots: &[NewSlot]) {
    // Asked of the shader, since an earlier result may have replaced the load's vertex index.
    let operand_load = result
        .transport
        .load
        .and_then(|load| pair.consumer.io_access(pair.interface.inputs[load].inst));
    let kind = operand_load.map_or(IoKind::Input, |load| load.kind);
    let mut b = Builder::at(pair.consumer, result.value.inst());
    let ty = b.ty(result.value);
    let offset = b.imm_u32(0);
    let mut picks = Picks::from_elem(None, lane_count(ty) as usize);
    for &NewSlot { io, lanes } in slots {
        let value = b.emit_io(
            ty.with_components(lanes.len()),
            IoAccess::load(kind, io, offset),
        );
        for (lane, original) in (0..).zip(lanes.iter()) {
            picks[original as usize] = Some(Term { value, lane });
        }
    }
    let whole = assemble(&mut b, ty, &picks);
    b.replace(result.value, whole);
}
