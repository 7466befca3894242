//! Removes the stores that nothing reads.

use std::collections::BTreeSet;

use ir_core::intrinsics::{LoadSystemValue, WriteMask};
use ir_core::{BuiltIn, IoFlags, Location, Shader, Stage};

use crate::Fate;
use crate::analysis::demand::LaneSet;
use crate::interface::Access;
use crate::pair::{Changed, Pair};

/// Built-in locations, by [`family`].
type Builtins = BTreeSet<Location>;

/// Drops or masks each store that has unread components. A store that stays only for transform
/// feedback, a read-back or fixed-function hardware is marked as no varying.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn remove_unread(pair: &mut Pair<'_>) -> Changed {
    let mut changed = Changed::NONE;
    let (read_next, read_back) = (
        builtins_read(pair),
        builtin_loads(&pair.interface.outputs).collect::<Builtins>(),
    );
    for store in pair
        .interface
        .outputs
        .iter()
        .filter(|access| access.is_store())
    {
        let mut op = store.op;
        let (needed, read) = if store.is_generic() {
            let varyings = |lane| {
                store
                    .reach(lane)
                    .map(|cell| &pair.interface.varyings[&cell])
            };
            let needed = store
                .live
                .iter()
                .filter(|&lane| varyings(lane).any(|v| v.is_needed()));
            let mut needed: LaneSet = needed.collect();
            if store.storage_only && !needed.is_empty() {
                needed = store.live;
            }
            (needed, store.live.iter().flat_map(varyings).any(|v| v.read))
        } else {
            let builtin = family(op.io.location);
            let (read, fixed) = (
                read_next.contains(&builtin),
                feeds_fixed_function(builtin, pair.consumer),
            );
            op.io.flags |= IoFlags::NO_SYSTEM_VALUE.when(!fixed);
            let needed = read || fixed || op.io.xfb.is_some() || read_back.contains(&builtin);
            (if needed { store.live } else { LaneSet::NONE }, read)
        };
        for lane in store.live.iter().filter(|&lane| !needed.contains(lane)) {
            store
                .reach(lane)
                .for_each(|cell| pair.ledger.note(cell, Fate::Unread));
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
        Location::BuiltIn(BuiltIn::POSITION | BuiltIn::POINT_SIZE) | Location::ClipCull(_) => {
            consumer.stage() == Some(Stage::Fragment)
        }
        _ => true,
    }
}

/// The built-ins that the consumer reads, as inputs or as system values.
fn builtins_read(pair: &Pair<'_>) -> Builtins {
    let system_values = pair
        .consumer
        .all_insts()
        .filter_map(|inst| pair.consumer.intrinsic(inst));
    let system_values = system_values.map(|LoadSystemValue { which }| Location::BuiltIn(which));
    builtin_loads(&pair.interface.inputs)
        .chain(system_values)
        .collect()
}

fn builtin_loads(accesses: &[Access]) -> impl Iterator<Item = Location> {
    let loads = accesses
        .iter()
        .filter(|it| !it.is_store() && !it.is_generic() && !it.live.is_empty());
    loads.map(|load| family(load.op.io.location))
}

/// Distances count as one built-in, however they are packed.
fn family(location: Location) -> Location {
    match location {
        Location::Clip(_) | Location::Cull(_) | Location::ClipCull(_) => Location::ClipCull(0),
        other => other,
    }
}
