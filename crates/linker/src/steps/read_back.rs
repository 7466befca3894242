//! Turns outputs that a stage uses only as its own variables into locals.
//!
//! ```text
//! before                           after
//! out n = normalize(v)             n = normalize(v)
//! out light = dot(out n, l)        out light = dot(n, l)
//! ```
//!
//! This is sound if the next stage and transform feedback do not read `n`, and no other invocation can.
//! In a control or mesh shader others can, so those are left alone.

use std::collections::BTreeSet;

use ir_core::Location;
use ir_passes::target::gather_outputs;

use crate::Fate;
use crate::pair::{Changed, Fan};

/// Frees the slots that nothing reads but the invocation that wrote them.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn localize_read_backs(fan: &mut Fan<'_>) -> Changed {
    let varyings = &fan.interface.varyings;
    let mut slots = BTreeSet::<Location>::new();
    for (cell, varying) in varyings {
        if varying.read_back {
            slots.insert(cell.location());
        }
    }
    for (cell, varying) in varyings {
        if varying.read || varying.captured || varying.opaque {
            slots.remove(&cell.location());
        }
    }
    let shares_outputs = fan
        .producer
        .stage()
        .is_none_or(|stage| stage.shares_outputs());
    if slots.is_empty() || shares_outputs {
        return Changed::NONE;
    }
    // This keeps the outputs in locals, and leaves it to the callback to store them. Here none does.
    let gathered = gather_outputs(
        fan.producer,
        |io| slots.contains(&io.location),
        |_, _| Ok(()),
    );
    // It refuses, before it changes anything, a stage with calls left. The outputs then stay.
    if gathered.is_err() {
        return Changed::NONE;
    }
    for &cell in varyings
        .keys()
        .filter(|cell| slots.contains(&cell.location()))
    {
        fan.ledger.note(cell, Fate::Unread);
    }
    Changed::PRODUCER
}
