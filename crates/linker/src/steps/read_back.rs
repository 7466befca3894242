//! Turns outputs that a stage uses only as its own variables into locals.

use std::collections::BTreeSet;

use ir_core::Location;
use ir_passes::target::gather_outputs;

use crate::Fate;
use crate::pair::{Changed, Pair};

/// Frees the slots that nothing reads but the invocation that wrote them.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn localize_read_backs(pair: &mut Pair<'_>) -> Changed {
    let varyings = &pair.interface.varyings;
    let mut slots: BTreeSet<Location> = varyings
        .iter()
        .filter(|it| it.1.read_back)
        .map(|it| it.0.location())
        .collect();
    for (cell, _) in varyings
        .iter()
        .filter(|(_, it)| it.read || it.captured || it.opaque)
    {
        slots.remove(&cell.location());
    }
    if slots.is_empty()
        || pair
            .producer
            .stage()
            .is_none_or(|stage| stage.shares_outputs())
    {
        return Changed::NONE;
    }
    // It refuses, before it changes anything, a stage with calls left. The outputs then stay.
    if gather_outputs(
        pair.producer,
        |io| slots.contains(&io.location),
        |_, _| Ok(()),
    )
    .is_err()
    {
        return Changed::NONE;
    }
    for &cell in varyings
        .keys()
        .filter(|cell| slots.contains(&cell.location()))
    {
        pair.ledger.note(cell, Fate::Unread);
    }
    Changed::PRODUCER
}
