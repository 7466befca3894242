//! Gives the consumer another way to get the values of some varyings.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use ir_builder::Builder;
use ir_core::{AluOp, Flags, IoAccess, IoKind, ResourceLayout, Shader, Value};
use smallvec::SmallVec;

use crate::analysis::assemble::{Picks, assemble};
use crate::analysis::term::Term;
use crate::interface::{Access, Cell, Interface};
use crate::motion::{Slice, SliceCopier};
use crate::pair::{Changed, Pair};

/// Where the consumer finds a varying's value from now on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    /// A constant with these bits.
    Constant(u64),
    /// Another varying.
    Twin(Cell),
    /// A copy of this term of the producer, made by the recipe at this position.
    Computed { term: Term, recipe: usize },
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
    let substitution = Substitution {
        interface: &pair.interface,
        producer: pair.producer,
        resources: &pair.options.resources,
        sources,
        recipes,
    };
    // Old loads are replaced at the end, so that their shapes can be copied until then.
    let mut replacements = Vec::new();
    for load in &pair.interface.inputs {
        let has_source = |lane| sources.contains_key(&load.cell(lane));
        if !load.is_opaque() && load.live.iter().any(has_source) {
            let mut b = Builder::at(pair.consumer, load.inst);
            replacements.push((load.inst.value(), substitution.replacement(&mut b, load)));
        }
    }
    for &(old, new) in &replacements {
        pair.consumer.replace(old, new);
    }
    Changed::CONSUMER.when(!replacements.is_empty())
}

struct Substitution<'a> {
    interface: &'a Interface,
    producer: &'a Shader,
    resources: &'a ResourceLayout,
    sources: &'a BTreeMap<Cell, Source>,
    recipes: &'a [Recipe],
}

impl Substitution<'_> {
    /// The value that stands for `load`, put together lane by lane.
    fn replacement(&self, b: &mut Builder<'_>, load: &Access) -> Value {
        let mut carriers = CarrierLoads {
            interface: self.interface,
            kind: load.op.kind,
            made: SmallVec::new(),
        };
        // A copy of the load gives the lanes that are still passed.
        let mut load_copy = None;
        let mut copiers = BTreeMap::new();
        let mut picks = Picks::from_elem(None, load.ty.components() as usize);
        for lane in load.live.iter() {
            let term = match self.sources.get(&load.cell(lane)).copied() {
                None => {
                    let value =
                        *load_copy.get_or_insert_with(|| reload(b, load.inst.value(), load.op));
                    Term { value, lane }
                }
                Some(Source::Constant(bits)) => Term::of_scalar(b.constant(load.scalar(), bits)),
                Some(Source::Twin(cell)) => carriers.term(
                    b,
                    Carrier {
                        cell,
                        negated: false,
                    },
                ),
                Some(Source::Computed { term, recipe }) => {
                    let Recipe { slice, leaves } = &self.recipes[recipe];
                    let copier = copiers
                        .entry(recipe)
                        .or_insert_with(|| SliceCopier::new(self.producer, slice, self.resources));
                    copier.term(b, term, &mut |b, leaf| carriers.term(b, leaves[&leaf]))
                }
            };
            picks[lane as usize] = Some(term);
        }
        assemble(b, load.ty, &picks)
    }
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
struct CarrierLoads<'a> {
    interface: &'a Interface,
    kind: IoKind,
    made: SmallVec<[CarrierLoad; 4]>,
}

struct CarrierLoad {
    /// The position among the inputs of the load that it copies.
    input: usize,
    negated: bool,
    value: Value,
}

impl CarrierLoads<'_> {
    /// The scalar that `carrier` carries.
    fn term(&mut self, b: &mut Builder<'_>, carrier: Carrier) -> Term {
        let existing = self.interface.varyings[&carrier.cell]
            .load
            .expect("a carrier is read");
        let value = self.vector(b, existing.access, carrier.negated);
        Term {
            value,
            lane: existing.lane,
        }
    }

    /// A copy of the load at position `input`, or its negation.
    fn vector(&mut self, b: &mut Builder<'_>, input: usize, negated: bool) -> Value {
        let is_same = |made: &&CarrierLoad| made.input == input && made.negated == negated;
        if let Some(made) = self.made.iter().find(is_same) {
            return made.value;
        }
        let like = &self.interface.inputs[input];
        let op = IoAccess::load(self.kind, like.op.io, b.imm_u32(0));
        let mut value = reload(b, like.inst.value(), op);
        if negated {
            value = b.alu(AluOp::FNeg, &[value]);
        }
        self.made.push(CarrierLoad {
            input,
            negated,
            value,
        });
        value
    }
}
