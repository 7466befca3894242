//! Replaces varyings that are constant, never written, or the same as another.
//!
//! ```text
//!            before                                after
//! producer   out a = 0.5; out b = x; out c = x     (the same, until unread stores go)
//! consumer   f(in a, in b, in c, in d)             f(0.5, in b, in b, 0)
//! ```
//!
//! - A varying is a constant if every store writes that constant. On a path with no store it is
//!   undefined, so the constant is right there too, as 0 is for one that is never written.
//!   Interpolating three equal finite numbers gives that number.
//! - Two varyings are equal if they have the same [`Identity`].

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use ir_core::{IoFlags, IoKind, Op, Type};
use smallvec::SmallVec;

use super::substitute::{Source, substitute};
use crate::Fate;
use crate::analysis::segment::Segment;
use crate::analysis::term::Term;
use crate::interface::{Rate, Varying};
use crate::pair::{Changed, Pair};

/// All that decides which values the consumer gets from a varying, and what it may assume of them.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    rate: Rate,
    stream: u8,
    flags: IoFlags,
    non_uniform: bool,
    /// Equal values, written together to the same vertex, are equal at every emit and barrier.
    stores: SmallVec<[StoreIdentity; 1]>,
}

#[derive(PartialEq, Eq, Hash)]
struct StoreIdentity {
    segment: Segment,
    /// It includes the vertex or primitive that is written.
    kind: IoKind,
    value: Term,
}

impl Identity {
    fn of(pair: &Pair<'_>, varying: &Varying) -> Self {
        let stores = varying.stores.iter().map(|&store| {
            let access = &pair.interface.outputs[store.access];
            StoreIdentity {
                segment: access.segment,
                kind: access.op.kind,
                value: pair.interface.stored(pair.producer, store),
            }
        });
        Self {
            rate: varying.rate,
            stream: varying.stream,
            flags: varying.flags & (IoFlags::INVARIANT | IoFlags::MEDIUM_PRECISION),
            non_uniform: varying.non_uniform,
            stores: stores.collect(),
        }
    }
}

/// Makes the consumer use constants, and one of each set of equal varyings.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn propagate(pair: &mut Pair<'_>) -> Changed {
    let interface = &pair.interface;
    let mut sources = BTreeMap::new();
    let mut others = Vec::new();
    for (&cell, varying) in &interface.varyings {
        if !varying.is_replaceable() {
            continue;
        }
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
        let first = *firsts.entry(Identity::of(pair, varying)).or_insert(cell);
        if first != cell {
            sources.insert(cell, Source::Twin(first));
            pair.ledger.note_duplicate(cell, first);
        }
    }
    substitute(pair, &sources, &[])
}

/// The bits that every load of `varying` gives, and why.
fn constant(pair: &Pair<'_>, varying: &Varying) -> Option<(u64, Fate)> {
    let only = pair.interface.only_value(pair.producer, varying);
    if !varying.written || only.is_some_and(|term| pair.producer.op(term.value) == Op::Undef) {
        return Some((0, Fate::Unwritten));
    }
    let bits = pair.producer.const_bits(only?.value)?;
    if varying.rate.is_interpolated() && Type::of(varying.scalar).is_float() {
        // Interpolation makes NaN of an infinity, and may lose the sign of a zero.
        let number = varying.scalar.float_value(bits);
        let is_negative_zero = number == 0.0 && number.is_sign_negative();
        if !number.is_finite() || (is_negative_zero && pair.keeps_special_floats()) {
            return None;
        }
    }
    Some((bits, Fate::Constant))
}
