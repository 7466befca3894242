//! Gives the consumer another way to get the values of some varyings.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use ir_builder::Builder;
use ir_core::{AluOp, Flags, IoAccess, IoKind, Value};
use smallvec::SmallVec;

use crate::analysis::term::{Picks, Term, assemble};
use crate::interface::{Cell, Interface};
use crate::motion::{Slice, Transplant};
use crate::pair::{Changed, Pair};

/// Where the consumer finds a varying's value from now on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    /// A constant with these bits.
    Constant(u64),
    /// Another varying.
    Twin(Cell),
    /// A copy of this term of the producer, made by the recipe at this position.
    Computed(Term, usize),
}

/// Code of the producer, and the varyings that carry what it reads.
#[derive(Clone, Debug, Default)]
pub(super) struct Recipe {
    pub(super) slice: Slice,
    pub(super) leaves: HashMap<Term, Carrier>,
}

/// A varying from which the consumer can have one of the producer's scalars.
#[derive(Clone, Copy, Debug)]
pub(super) struct Carrier {
    pub(super) cell: Cell,
    /// The varying holds the scalar's negation.
    pub(super) negated: bool,
}

/// Rewrites every load of the cells in `sources`. Their stores are left for `remove_unread`.
pub(super) fn substitute(
    pair: &mut Pair<'_>,
    sources: &BTreeMap<Cell, Source>,
    recipes: &[Recipe],
) -> Changed {
    let (interface, producer) = (&pair.interface, &*pair.producer);
    // Old loads are replaced at the end, so that their shapes can be copied until then.
    let mut replacements = Vec::new();
    for load in interface.inputs.iter().filter(|load| !load.is_opaque()) {
        if !load
            .live
            .iter()
            .any(|lane| sources.contains_key(&load.cell(lane)))
        {
            continue;
        }
        let mut b = Builder::at(pair.consumer, load.inst);
        let mut loads = Reloads {
            interface,
            kind: load.op.kind,
            made: SmallVec::new(),
        };
        let (mut own, mut transplants) = (None, BTreeMap::new());
        let mut pick = |lane| match sources.get(&load.cell(lane)) {
            None => {
                let again = || reload(&mut b, load.inst.value(), load.op);
                Term {
                    value: *own.get_or_insert_with(again),
                    lane,
                }
            }
            Some(&Source::Constant(bits)) => Term {
                value: b.constant(load.scalar(), bits),
                lane: 0,
            },
            Some(&Source::Twin(cell)) => loads.term(
                &mut b,
                Carrier {
                    cell,
                    negated: false,
                },
            ),
            Some(&Source::Computed(term, at)) => {
                let Recipe { slice, leaves } = &recipes[at];
                let copy = transplants
                    .entry(at)
                    .or_insert_with(|| Transplant::new(producer, slice));
                copy.term(&mut b, term, &mut |b, leaf| loads.term(b, leaves[&leaf]))
            }
        };
        let lanes = 0..load.ty.components();
        let picks: Picks = lanes
            .map(|lane| load.live.contains(lane).then(|| pick(lane)))
            .collect();
        replacements.push((load.inst.value(), assemble(&mut b, load.ty, &picks)));
    }
    replacements
        .iter()
        .for_each(|&(old, new)| pair.consumer.replace(old, new));
    Changed::CONSUMER.when(!replacements.is_empty())
}

/// A load with the type and flags of `like`.
fn reload(b: &mut Builder<'_>, like: Value, op: IoAccess) -> Value {
    let outer = b.use_flags(b.flags(like) & Flags::INHERITED);
    let value = b.emit_io(b.ty(like), op);
    b.use_flags(outer);
    value
}

/// Loads of other varyings, at the vertex or place of the load being replaced. Each has the shape
/// of one that exists, so that value numbering can merge the two.
struct Reloads<'a> {
    interface: &'a Interface,
    kind: IoKind,
    made: SmallVec<[((usize, bool), Value); 4]>,
}

impl Reloads<'_> {
    fn term(&mut self, b: &mut Builder<'_>, Carrier { cell, negated }: Carrier) -> Term {
        let first = self.interface.varyings[&cell]
            .load
            .expect("a carrier is read");
        let key = (first.access, negated);
        let value = self
            .made
            .iter()
            .find(|made| made.0 == key)
            .map(|made| made.1)
            .unwrap_or_else(|| {
                let like = &self.interface.inputs[first.access];
                let op = IoAccess::load(self.kind, like.op.io, b.imm_u32(0));
                let loaded = reload(b, like.inst.value(), op);
                let value = if negated {
                    b.alu(AluOp::FNeg, &[loaded])
                } else {
                    loaded
                };
                self.made.push((key, value));
                value
            });
        Term {
            value,
            lane: first.lane,
        }
    }
}
