//! A part of one stage's code, and its copy in another stage.
//!
//! A slice holds single lanes, but its copy keeps vectors whole. If it has lanes `y` and `w` of a `vec4`
//! sum, the copy is one `vec2` sum.

use hashbrown::{DefaultHashBuilder, HashMap, HashSet};
use indexmap::IndexMap;
use ir_builder::Builder;
use ir_core::{AluOp, Flags, Op, ResourceLayout, Shader, Value, Values};

use super::uniform::copy_load;
use crate::analysis::assemble::{Picks, assemble};
use crate::analysis::demand::{LaneSet, keeps_lanes, lanes_read, terms_read};
use crate::analysis::term::Term;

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

/// Gives the term that stands for a leaf of the slice in the other stage.
type LeafSource<'f> = dyn FnMut(&mut Builder<'_>, Term) -> Term + 'f;

/// Copies a slice to one place in another stage, narrowed to the components that it holds.
pub(crate) struct SliceCopier<'s> {
    from: &'s Shader,
    slice: &'s Slice,
    resources: &'s ResourceLayout,
    copies: HashMap<Value, Value>,
}

impl<'s> SliceCopier<'s> {
    pub(crate) fn new(from: &'s Shader, slice: &'s Slice, resources: &'s ResourceLayout) -> Self {
        Self {
            from,
            slice,
            resources,
            copies: HashMap::new(),
        }
    }

    /// The copy of `term`. `leaf` says what stands for each leaf.
    pub(crate) fn term(
        &mut self,
        b: &mut Builder<'_>,
        term: Term,
        leaf: &mut LeafSource<'_>,
    ) -> Term {
        // Sources are copied before their users. A slice may be too deep for recursion.
        let mut stack = Vec::new();
        if self.slice.contains(term) {
            stack.push(term.value);
        }
        while let Some(&value) = stack.last() {
            if !self.copies.contains_key(&value) {
                let height = stack.len();
                stack.extend(self.uncopied_sources(value));
                if stack.len() > height {
                    continue;
                }
                let copy = self.copy(b, value, leaf);
                self.copies.insert(value, copy);
            }
            stack.pop();
        }
        self.counterpart(b, term, leaf)
    }

    fn uncopied_sources(&self, value: Value) -> impl Iterator<Item = Value> {
        // A load is copied whole, with its deref.
        let count = match self.from.op(value) {
            Op::Alu(op) => op.arity(),
            _ => 0,
        };
        let lanes = self.slice.lanes[&value];
        let terms =
            (0..count).flat_map(move |position| terms_read(self.from, value, lanes, position));
        terms
            .filter(|&term| self.slice.contains(term) && !self.copies.contains_key(&term.value))
            .map(|term| term.value)
    }

    /// What stands for a term whose instruction, if it is in the slice, has been copied.
    fn counterpart(&self, b: &mut Builder<'_>, term: Term, leaf: &mut LeafSource<'_>) -> Term {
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
            return Term::of_scalar(value);
        }
        if !self.slice.contains(term) {
            return leaf(b, term);
        }
        // A narrowed copy has only the slice's lanes, moved together.
        let lane = if keeps_lanes(self.from, term.value) {
            let kept = self.slice.lanes[&term.value].iter();
            kept.take_while(|&lane| lane < term.lane).count() as u32
        } else {
            term.lane
        };
        Term {
            value: self.copies[&term.value],
            lane,
        }
    }

    fn copy(&self, b: &mut Builder<'_>, value: Value, leaf: &mut LeafSource<'_>) -> Value {
        let from = self.from;
        let lanes = self.slice.lanes[&value];
        let Op::Alu(mut op) = from.op(value) else {
            return copy_load(from, value, self.resources, b);
        };
        // Any other operation keeps its shape, with undefined lanes where nothing is read.
        let is_narrowed = keeps_lanes(from, value);
        let mut srcs = Values::new();
        for (position, src) in from.srcs(value).enumerate() {
            let read = lanes_read(from, value, lanes, position);
            let mut source_type = from.ty(src);
            let mut source_lanes = LaneSet::all(source_type);
            if is_narrowed {
                source_type = source_type.with_components(read.len());
                source_lanes = read;
            }
            let mut picks = Picks::new();
            for lane in source_lanes.iter() {
                let pick = || self.counterpart(b, Term::trace(from, src, lane), leaf);
                picks.push(read.contains(lane).then(pick));
            }
            srcs.push(assemble(b, source_type, &picks));
        }
        let mut ty = from.ty(value);
        if is_narrowed {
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
