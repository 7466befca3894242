//! Removes the stores that nothing reads.
//!
//! ```text
//!            before                        after
//! producer   out a.xyzw = v; out b = f(x)  out a.xy = v.xy
//! consumer   color = g(in a.xy)            color = g(in a.xy)
//! ```
//!
//! Cleaning up then removes `f(x)`, and with it perhaps the producer's own input `x`.
//!
//! This is sound because an output has only four kinds of reader, and each is asked: the next stage, its
//! own stage, transform feedback, and for a built-in the fixed-function hardware. A store through a
//! dynamic index stays if any element that it can reach is needed.

use std::collections::BTreeSet;

use ir_core::intrinsics::{LoadSystemValue, WriteMask};
use ir_core::{BuiltIn, IoFlags, Location};

use crate::Fate;
use crate::analysis::demand::LaneSet;
use crate::interface::{Access, Interface};
use crate::pair::{Changed, Fan};

/// Built-in locations, by [`family`].
type Builtins = BTreeSet<Location>;

/// Who reads what one store writes.
struct Readers {
    /// The lanes that anything reads.
    needed: LaneSet,
    /// Whether the next stage reads any.
    in_consumer: bool,
}

/// Drops or masks each store that has unread components. A store that stays only for transform
/// feedback, a read-back or fixed-function hardware is marked as no varying.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn remove_unread(fan: &mut Fan<'_>) -> Changed {
    let mut changed = Changed::NONE;
    let read_by_consumer = builtins_read(fan);
    let read_back: Builtins = builtin_loads(&fan.interface.outputs).collect();
    for store in fan
        .interface
        .outputs
        .iter()
        .filter(|access| access.is_store())
    {
        let mut op = store.op;
        let Readers {
            needed,
            in_consumer,
        } = if store.is_varying() {
            readers_of_varying(fan.interface, store)
        } else {
            let builtin = family(op.io.location);
            let in_consumer = read_by_consumer.contains(&builtin);
            let in_hardware = feeds_fixed_function(builtin, fan.is_rasterised());
            op.io.flags |= IoFlags::NO_SYSTEM_VALUE.when(!in_hardware);
            let is_needed =
                in_consumer || in_hardware || op.io.xfb.is_some() || read_back.contains(&builtin);
            Readers {
                needed: if is_needed { store.live } else { LaneSet::NONE },
                in_consumer,
            }
        };
        for lane in store.live.iter().filter(|&lane| !needed.contains(lane)) {
            for cell in store.reach(lane) {
                fan.ledger.note(cell, Fate::Unread);
            }
        }
        if needed.is_empty() {
            fan.producer.remove(store.inst);
        } else {
            op.io.flags |= IoFlags::NO_VARYING.when(!in_consumer);
            op.mask = WriteMask::new(needed.bits(), store.ty.components());
            if op != store.op {
                fan.producer.set_io_access(store.inst, op);
            }
        }
        changed |= Changed::PRODUCER.when(needed != store.live);
    }
    changed
}

fn readers_of_varying(interface: &Interface, store: &Access) -> Readers {
    let mut needed = LaneSet::NONE;
    let mut in_consumer = false;
    for lane in store.live.iter() {
        for cell in store.reach(lane) {
            let varying = &interface.varyings[&cell];
            if varying.is_needed() {
                needed |= LaneSet::only(lane);
            }
            in_consumer |= varying.read;
        }
    }
    // Storing only some lanes would take the vector apart.
    if store.storage_only && !needed.is_empty() {
        needed = store.live;
    }
    Readers {
        needed,
        in_consumer,
    }
}

/// Whether something besides the next shader sees this built-in output.
fn feeds_fixed_function(location: Location, is_rasterised: bool) -> bool {
    match location {
        Location::BuiltIn(BuiltIn::PRIMITIVE_ID) => false,
        Location::BuiltIn(BuiltIn::POSITION | BuiltIn::POINT_SIZE) | Location::ClipCull(_) => {
            is_rasterised
        }
        _ => true,
    }
}

/// The built-ins that any consumer reads, as inputs or as system values.
fn builtins_read(fan: &Fan<'_>) -> Builtins {
    let system_values = fan.consumers.iter().flat_map(|consumer| {
        let insts = consumer.all_insts();
        insts.filter_map(|inst| consumer.intrinsic(inst))
    });
    let system_values = system_values.map(|LoadSystemValue { which }| Location::BuiltIn(which));
    builtin_loads(&fan.interface.inputs)
        .chain(system_values)
        .collect()
}

fn builtin_loads(accesses: &[Access]) -> impl Iterator<Item = Location> {
    let loads = accesses
        .iter()
        .filter(|access| !access.is_store() && !access.is_varying() && !access.live.is_empty());
    loads.map(|load| family(load.op.io.location))
}

/// Distances count as one built-in, however they are packed.
fn family(location: Location) -> Location {
    match location {
        Location::Clip(_) | Location::Cull(_) | Location::ClipCull(_) => Location::ClipCull(0),
        other => other,
    }
}
