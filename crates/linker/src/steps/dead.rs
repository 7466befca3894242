//! Removes the stores that nothing reads.

use ir_core::intrinsics::{LoadSystemValue, WriteMask};
use ir_core::{BuiltIn, IoFlags, Location, Shader, Stage};

use crate::Fate;
use crate::analysis::demand::LaneSet;
use crate::interface::Access;
use crate::pair::{Changed, Pair};

/// Drops or masks each store that has unread components. A store that stays only for transform
/// feedback, a read-back or fixed-function hardware is marked as no varying.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn remove_unread(pair: &mut Pair<'_>) -> Changed {
    let mut changed = Changed::NONE;
    for store in pair.interface.outputs.iter().filter(|access| access.is_store()) {
        let mut op = store.op;
        let (needed, read) = if store.is_generic() {
            let varyings = |lane| store.reach(lane).map(|cell| &pair.interface.varyings[&cell]);
            let needed = store.live.iter().filter(|&lane| varyings(lane).any(|v| v.is_needed()));
            let mut needed: LaneSet = needed.collect();
            if store.storage_only && !needed.is_empty() {
                needed = store.live;
            }
            (needed, store.live.iter().flat_map(varyings).any(|v| v.read))
        } else {
            let read = is_builtin_read(pair, store);
            let fixed = feeds_fixed_function(op.io.location, pair.consumer);
            op.io.flags |= IoFlags::NO_SYSTEM_VALUE.when(!fixed);
            let read_back = |load: &Access| !load.is_store() && overlap(load, store);
            let needed = read
                || fixed
                || op.io.xfb.is_some()
                || pair.interface.outputs.iter().any(read_back);
            (if needed { store.live } else { LaneSet::NONE }, read)
        };
        for lane in store.live.iter().filter(|&lane| !needed.contains(lane)) {
            store.reach(lane).for_each(|cell| pair.ledger.note(cell, Fate::Unread));
        }
        if needed.is_empty() {
            pair.producer.remove(store.inst);
        } else {
            op.io.flags |= IoFlags::NO_VARYING.when(!read);
            op.mask = WriteMask::new(needed.bits(), store.ty.components());
            if op != store.op {
                pair.producer.set_io_access(store.inst, op);
            }
        }
        changed |= Changed::PRODUCER.when(needed != store.live);
    }
    changed
}

/// Whether something besides the next shader sees this built-in output.
fn feeds_fixed_function(location: Location, consumer: &Shader) -> bool {
    match location {
        Location::BuiltIn(BuiltIn::PRIMITIVE_ID) => false,
        Location::BuiltIn(BuiltIn::POSITION | BuiltIn::POINT_SIZE)
        | Location::Clip(_)
        | Location::Cull(_)
        | Location::ClipCull(_) => consumer.stage() == Some(Stage::Fragment),
        _ => true,
    }
}

fn is_builtin_read(pair: &Pair<'_>, store: &Access) -> bool {
    let as_system_value = |builtin| {
        let mut loads = pair.consumer.all_insts().filter_map(|inst| pair.consumer.intrinsic(inst));
        loads.any(|LoadSystemValue { which }| which == builtin)
    };
    pair.interface.inputs.iter().any(|load| overlap(load, store))
        || match store.op.io.location {
            Location::BuiltIn(BuiltIn::POSITION | BuiltIn::POINT_SIZE) => false,
            Location::BuiltIn(builtin) => as_system_value(builtin),
            _ => false,
        }
}

/// Whether a load of a built-in may see a store. Distances count as one, however they are packed.
fn overlap(load: &Access, store: &Access) -> bool {
    let distance = |at| matches!(at, Location::Clip(_) | Location::Cull(_) | Location::ClipCull(_));
    let (from, to) = (load.op.io.location, store.op.io.location);
    !load.live.is_empty() && (from == to || distance(from) && distance(to))
}
