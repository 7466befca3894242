//! Replaces varyings that are constant, never written, or the same as another.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use ir_core::{IoFlags, Op, Type};
use smallvec::SmallVec;

use super::substitute::{Source, substitute};
use crate::Fate;
use crate::interface::{Rate, Varying};
use crate::pair::{Changed, Pair};

/// Makes the consumer use constants, and one of each set of equal varyings.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn propagate(pair: &mut Pair<'_>) -> Changed {
    let interface = &pair.interface;
    let (mut sources, mut others) = (BTreeMap::new(), Vec::new());
    for (&cell, varying) in interface.varyings.iter().filter(|it| it.1.is_replaceable()) {
        if let Some((bits, fate)) = constant(pair, varying) {
            sources.insert(cell, Source::Constant(bits));
            pair.ledger.note(cell, fate);
        } else if varying.rate != Rate::InterpolatedAt {
            others.push((cell, varying));
        }
    }

    // Of equal ones, keep one that stays anyway, or else the one in the widest vector.
    others.sort_by_key(|(cell, varying)| {
        let stays = varying.read_back || interface.pins.contains_key(&cell.location());
        let width = varying
            .load
            .map(|load| interface.inputs[load.access].live.len());
        Reverse((stays, width))
    });
    let mut firsts = HashMap::with_capacity(others.len());
    for (cell, varying) in others {
        // Equal values, written together to the same vertex, are equal at every emit and barrier.
        let history = varying.stores.iter().map(|&store| {
            let access = &interface.outputs[store.access];
            (
                access.site,
                access.op.kind,
                interface.stored(pair.producer, store),
            )
        });
        let flags = varying.flags & (IoFlags::INVARIANT | IoFlags::MEDIUM_PRECISION);
        let history: SmallVec<[_; 1]> = history.collect();
        let key = (
            varying.rate,
            varying.stream,
            flags,
            varying.non_uniform,
            history,
        );
        let first = *firsts.entry(key).or_insert(cell);
        if first != cell {
            sources.insert(cell, Source::Twin(first));
            pair.ledger.note_duplicate(cell, first);
        }
    }
    substitute(pair, &sources, &[])
}

/// The bits that every load of `varying` gives.
fn constant(pair: &Pair<'_>, varying: &Varying) -> Option<(u64, Fate)> {
    let only = pair.interface.only_value(pair.producer, varying);
    if !varying.written || only.is_some_and(|term| pair.producer.op(term.value) == Op::Undef) {
        return Some((0, Fate::Unwritten));
    }
    let bits = pair.producer.const_bits(only?.value)?;
    if varying.rate.is_interpolated() && Type::of(varying.scalar).is_float() {
        // Interpolation makes NaN of an infinity, and may lose the sign of a zero.
        let number = varying.scalar.float_value(bits);
        if !number.is_finite() || number == 0.0 && bits != 0 && pair.keeps_special_floats() {
            return None;
        }
    }
    Some((bits, Fate::Constant))
}
