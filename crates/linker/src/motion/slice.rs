//! A part of one stage's code, and its copy in another stage.

use hashbrown::{DefaultHashBuilder, HashMap, HashSet};
use indexmap::IndexMap;
use ir_builder::Builder;
use ir_core::{AluOp, Flags, Op, Shader, Value, Values};

use super::uniform::copy_load;
use crate::analysis::demand::{LaneSet, keeps_lanes, lanes_read, terms_read};
use crate::analysis::term::{Picks, Term, assemble};

/// Components of operations and uniform loads. Whatever they read that is neither in the slice nor
/// a constant is a leaf.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slice {
    lanes: IndexMap<Value, LaneSet, DefaultHashBuilder>,
    /// The operations whose copies have full precision, even if the original is `mediump`.
    widened: HashSet<Value>,
}

impl Slice {
    /// Returns whether `term` is new.
    pub(crate) fn insert(&mut self, term: Term) -> bool {
        let is_new = !self.contains(term);
        *self.lanes.entry(term.value).or_default() |= LaneSet::only(term.lane);
        is_new
    }

    /// Gives the copy of `value` full precision. Across interpolation an operation sees other
    /// numbers than it did, for which sixteen bits may not do.
    pub(crate) fn widen(&mut self, value: Value) {
        self.widened.insert(value);
    }

    pub(crate) fn contains(&self, term: Term) -> bool {
        self.lanes
            .get(&term.value)
            .is_some_and(|lanes| lanes.contains(term.lane))
    }

    /// About how long it takes to run. `shader` is the stage that it is part of.
    pub(crate) fn work(&self, shader: &Shader) -> u32 {
        self.lanes
            .iter()
            .map(|(&value, &lanes)| super::work(shader, value, lanes))
            .sum()
    }
}

/// Copies a slice to one place in another stage, narrowed to the components that it holds.
pub(crate) struct Transplant<'s> {
    from: &'s Shader,
    slice: &'s Slice,
    copies: HashMap<Value, Value>,
}

impl<'s> Transplant<'s> {
    pub(crate) fn new(from: &'s Shader, slice: &'s Slice) -> Self {
        Self {
            from,
            slice,
            copies: HashMap::new(),
        }
    }

    /// The copy of `term`. `leaf` says what stands for each leaf.
    pub(crate) fn term(
        &mut self,
        b: &mut Builder<'_>,
        term: Term,
        leaf: &mut dyn FnMut(&mut Builder<'_>, Term) -> Term,
    ) -> Term {
        let mut stack = Vec::from_iter(self.slice.contains(term).then_some(term.value));
        while let Some(&value) = stack.last() {
            let height = stack.len();
            if !self.copies.contains_key(&value) {
                stack.extend(self.uncopied_sources(value));
                if stack.len() > height {
                    continue;
                }
                let copy = self.copy(b, value, leaf);
                self.copies.insert(value, copy);
            }
            stack.pop();
        }
        self.ready(b, term, leaf)
    }

    fn uncopied_sources(&self, value: Value) -> impl Iterator<Item = Value> {
        let count = if let Op::Alu(op) = self.from.op(value) {
            op.arity()
        } else {
            0
        };
        let terms = (0..count)
            .flat_map(move |at| terms_read(self.from, value, self.slice.lanes[&value], at));
        let inner = terms
            .filter(|&term| self.slice.contains(term))
            .map(|term| term.value);
        inner.filter(|src| !self.copies.contains_key(src))
    }

    /// What stands for a term whose instruction, if it is in the slice, has been copied.
    fn ready(
        &self,
        b: &mut Builder<'_>,
        term: Term,
        leaf: &mut dyn FnMut(&mut Builder<'_>, Term) -> Term,
    ) -> Term {
        if self.from.is_global(term.value) {
            let scalar = self
                .from
                .ty(term.value)
                .scalar()
                .expect("a numeric constant");
            let value = match self.from.const_bits(term.value) {
                Some(bits) => b.constant(scalar, bits),
                None => b.undef(scalar.into()),
            };
            return Term { value, lane: 0 };
        }
        if !self.slice.contains(term) {
            return leaf(b, term);
        }
        let below = self.slice.lanes[&term.value]
            .iter()
            .take_while(|&lane| lane < term.lane)
            .count();
        let lane = if keeps_lanes(self.from, term.value) {
            below as u32
        } else {
            term.lane
        };
        Term {
            value: self.copies[&term.value],
            lane,
        }
    }

    fn copy(
        &self,
        b: &mut Builder<'_>,
        value: Value,
        leaf: &mut dyn FnMut(&mut Builder<'_>, Term) -> Term,
    ) -> Value {
        let (from, lanes) = (self.from, self.slice.lanes[&value]);
        let Op::Alu(mut op) = from.op(value) else {
            return copy_load(from, value, b);
        };
        let mut srcs = Values::new();
        for (position, src) in from.srcs(value).enumerate() {
            let (read, ty) = (lanes_read(from, value, lanes, position), from.ty(src));
            let (shape, ty) = match keeps_lanes(from, value) {
                true => (read, ty.with_components(read.len())),
                false => (LaneSet::all(ty), ty),
            };
            let mut pick = |lane| self.ready(b, Term::trace(from, src, lane), leaf);
            let picks: Picks = shape
                .iter()
                .map(|lane| read.contains(lane).then(|| pick(lane)))
                .collect();
            srcs.push(assemble(b, ty, &picks));
        }
        let mut ty = from.ty(value);
        if keeps_lanes(from, value) {
            ty = ty.with_components(lanes.len());
        }
        if op == AluOp::Scale && ty.is_scalar() {
            op = AluOp::FMul;
        }
        // Before SPIR-V 1.4, a vector select needs a condition for each component.
        if op == AluOp::Select && b.ty(srcs[0]).is_scalar() && ty.is_vector() {
            srcs[0] = b.splat(srcs[0], ty.components());
        }
        // No-wrap flags stay behind, since the guard that made them true does.
        let relaxed = Flags::RELAXED.when(!self.slice.widened.contains(&value));
        let outer = b.use_flags(from.flags(value) & (Flags::EXACT | Flags::STRICT_FLOAT | relaxed));
        let copy = b.alu_as(op, ty, &srcs);
        b.use_flags(outer);
        copy
    }
}
