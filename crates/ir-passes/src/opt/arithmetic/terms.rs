//! Regrouping a sum or a product: constants first, then uniforms, and scalars before vectors.
//!
//! ```text
//! %a = scale %v, %x            %s = fmul %x, %y
//! %r = scale %a, %y     =>     %r = scale %v, %s
//! ```
//!
//! A GPU works on scalars, so for three components that is four multiplications in place of six.
//!
//! The operations of one kind whose results have no other use form a tree. Its leaves are the
//! *terms*. They are sorted and combined again, if that takes less work. Without tuning only
//! products are regrouped: their relative error stays the same in any order, where a sum may cancel.

use ir_builder::{Builder, Progress};
use ir_core::{AluOp, Inst, Op, Shader, Value};
use smallvec::SmallVec;

use super::Facts;
use crate::edit::replace_value;
use crate::opt::{OptOptions, UniformWork};

/// The most operations in one tree.
const MAX_OPERATIONS: usize = 15;
/// How far before a tree's last operation the others may be. The new ones all stand there, so each
/// term has to stay in a register until then.
const MAX_DISTANCE: u32 = 32;
/// The fewest operations to save if the GPU may be an Adreno. It pads the wait for each scalar step
/// with instructions that do nothing, where the steps of a vector fill each other's waits.
const MIN_SAVING: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Sum,
    Product,
}

/// How often a value has to be computed, from never to in each invocation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rate {
    Constant,
    Uniform,
    Varying,
}

#[derive(Clone, Copy)]
struct Term {
    value: Value,
    /// Whether it is subtracted, or divided by.
    is_inverted: bool,
    /// Whether it is a scalar, or a vector of copies of one.
    is_scalar: bool,
    rate: Rate,
}

/// A count of scalar operations.
#[derive(Clone, Copy, Default)]
struct Work {
    uniform: u32,
    varying: u32,
}

impl Work {
    fn add(&mut self, rate: Rate, operations: u32) {
        match rate {
            Rate::Constant => {}
            Rate::Uniform => self.uniform += operations,
            Rate::Varying => self.varying += operations,
        }
    }

    fn is_less_than(self, old: Self, uniform_work: UniformWork) -> bool {
        let saves = |least| self.uniform + self.varying + least <= old.uniform + old.varying;
        match uniform_work {
            UniformWork::EachInvocation => saves(1),
            UniformWork::OncePerDraw => self.varying + MIN_SAVING <= old.varying,
            UniformWork::Unknown => saves(MIN_SAVING) && self.varying <= old.varying,
        }
    }
}

type Terms = SmallVec<[Term; 8]>;

/// One sum or product, as the source has it.
struct Tree {
    kind: Kind,
    root: Inst,
    operations: SmallVec<[Inst; 8]>,
    terms: Terms,
    work: Work,
}

/// What one run of [`regroup_terms`] did.
#[derive(Default)]
pub(in crate::opt) struct Regrouped {
    pub(in crate::opt) progress: Progress,
    /// Whether it took the scalar out of a vector of copies, which may now be dead. It leaves no
    /// other dead code.
    pub(in crate::opt) took_vectors_apart: bool,
}

/// Regroups each sum and product that is cheaper in another order.
#[tracing::instrument(level = "debug", skip_all)]
pub(in crate::opt) fn regroup_terms(shader: &mut Shader, options: &OptOptions) -> Regrouped {
    let uniform_work = options.costs().uniform_work;
    let kind_of = |shader: &Shader, inst| {
        let (kind, _) = operation(shader, inst)?;
        (kind == Kind::Product || options.tuning.is_some()).then_some(kind)
    };
    // One operation alone has no other grouping.
    let has_inner_operation = |&(root, kind): &(Inst, Kind)| {
        let mut srcs = shader.srcs(root);
        srcs.any(|src| kind_of(shader, src.inst()) == Some(kind))
    };
    let roots: Vec<_> = shader
        .all_insts()
        .filter_map(|inst| Some((inst, kind_of(shader, inst)?)))
        .filter(has_inner_operation)
        .collect();
    if roots.is_empty() {
        return Regrouped::default();
    }

    let facts = Facts::of(shader, options);
    let mut progress = Progress::Unchanged;
    let mut took_vectors_apart = false;
    // From the last, so that each tree is found from its top.
    for (root, kind) in roots.into_iter().rev() {
        let is_in_loop = facts.values[root.value()].loop_depth > 0;
        if shader.is_removed(root)
            || (is_in_loop && !options.costs().regroups_in_loops)
            || !facts.may_regroup(shader, root)
        {
            continue;
        }
        let mut tree = Tree {
            kind,
            root,
            operations: SmallVec::new(),
            terms: Terms::new(),
            work: Work::default(),
        };
        tree.add_operation(shader, &facts, root, false);
        if tree.operations.len() < 2 {
            continue;
        }
        let (scalars, vectors) = tree.groups(uniform_work);
        let width = shader.ty(root).components();
        if !work_of(&scalars, &vectors, width).is_less_than(tree.work, uniform_work) {
            continue;
        }
        let result = tree.emit(&mut Builder::replacing(shader, root), &scalars, &vectors);
        replace_value(shader, root.value(), result);
        // Only the tree used them.
        for &inst in &tree.operations {
            shader.remove(inst);
        }
        let is_made_of_copies =
            |term: &Term| shader.ty(term.value).is_vector() && !shader.is_global(term.value);
        took_vectors_apart |= scalars.iter().any(is_made_of_copies);
        progress = Progress::Changed;
    }
    Regrouped {
        progress,
        took_vectors_apart,
    }
}

/// The kind of `inst`, and whether it inverts its second source.
fn operation(shader: &Shader, inst: Inst) -> Option<(Kind, bool)> {
    match shader.op(inst) {
        Op::Alu(AluOp::FAdd) => Some((Kind::Sum, false)),
        Op::Alu(AluOp::FSub) => Some((Kind::Sum, true)),
        Op::Alu(AluOp::FMul) => Some((Kind::Product, false)),
        Op::Alu(AluOp::Scale) if shader.ty(inst).is_vector() => Some((Kind::Product, false)),
        Op::Alu(AluOp::FDiv) => Some((Kind::Product, true)),
        _ => None,
    }
}

fn rate_of(shader: &Shader, facts: &Facts, value: Value) -> Rate {
    if shader.is_constant(value) {
        Rate::Constant
    } else if facts.is_uniform(shader, value) {
        Rate::Uniform
    } else {
        Rate::Varying
    }
}

/// Whether all components of `value` are one scalar.
fn is_scalar_or_splat(shader: &Shader, value: Value) -> bool {
    let count = shader.ty(value).components();
    match shader.op(value) {
        _ if count == 1 => true,
        Op::Construct => {
            let first = shader.src(value, 0);
            shader.ty(first).is_scalar() && shader.srcs(value).all(|src| src == first)
        }
        Op::Shuffle(lanes) => (1..count).all(|lane| lanes.get(lane) == lanes.get(0)),
        _ => shader.splat_bits(value).is_some(),
    }
}

/// The work of combining each group in order, and then the two results.
fn work_of(scalars: &[Term], vectors: &[Term], width: u32) -> Work {
    let mut work = Work::default();
    // Each group is sorted by rate, so each step has the rate of the term that it adds.
    scalars
        .iter()
        .skip(1)
        .for_each(|term| work.add(term.rate, 1));
    vectors
        .iter()
        .skip(1)
        .for_each(|term| work.add(term.rate, width));
    if let (Some(scalar), Some(vector)) = (scalars.last(), vectors.last()) {
        work.add(scalar.rate.max(vector.rate), width);
    }
    work
}

impl Tree {
    fn add_operation(&mut self, shader: &Shader, facts: &Facts, inst: Inst, is_inverted: bool) {
        let (_, inverts_second) = operation(shader, inst).expect("a tree has only operations");
        self.operations.push(inst);
        let rate = rate_of(shader, facts, inst.value());
        self.work.add(rate, shader.ty(inst).components());
        self.add_operand(shader, facts, shader.src(inst, 0), is_inverted);
        self.add_operand(
            shader,
            facts,
            shader.src(inst, 1),
            is_inverted != inverts_second,
        );
    }

    fn add_operand(&mut self, shader: &Shader, facts: &Facts, value: Value, is_inverted: bool) {
        let fact = facts.values[value];
        let root = facts.values[self.root.value()];
        // What is computed outside a loop must not be drawn into it. A vector's scalar factor stays
        // whole, since one long chain of scalar steps would have to wait for each in turn.
        let belongs = operation(shader, value.inst()).is_some_and(|(kind, _)| kind == self.kind)
            && shader.ty(value) == shader.ty(self.root)
            && fact.uses == 1
            && fact.loop_depth == root.loop_depth
            && root.position <= fact.position + MAX_DISTANCE
            && self.operations.len() < MAX_OPERATIONS
            && facts.may_regroup(shader, value.inst());
        if belongs {
            return self.add_operation(shader, facts, value.inst(), is_inverted);
        }
        self.terms.push(Term {
            value,
            is_inverted,
            is_scalar: is_scalar_or_splat(shader, value),
            rate: rate_of(shader, facts, value),
        });
    }

    /// The terms to combine as scalars and those to combine as vectors, each sorted by rate.
    fn groups(&self, uniform_work: UniformWork) -> (Terms, Terms) {
        let free_rate = match uniform_work {
            UniformWork::OncePerDraw => Rate::Uniform,
            _ => Rate::Constant,
        };
        let mut terms = self.terms.clone();
        terms.sort_by_key(|term| term.rate);
        // A free scalar joins a free vector for nothing.
        let has_free_vector = terms
            .iter()
            .any(|term| !term.is_scalar && term.rate <= free_rate);
        terms
            .into_iter()
            .partition(|term| term.is_scalar && !(has_free_vector && term.rate <= free_rate))
    }

    fn emit(&self, b: &mut Builder<'_>, scalars: &[Term], vectors: &[Term]) -> Value {
        let scalar = self.emit_group(b, scalars);
        let vector = self.emit_group(b, vectors);
        let both = vector.into_iter().chain(scalar);
        let all = both.reduce(|vector, scalar| self.combine(b, vector, scalar));
        let all = all.expect("a tree has terms");
        debug_assert!(!all.is_inverted, "the leftmost term never is");
        let width = b.ty(self.root).components();
        widen(b, all.value, width)
    }

    fn emit_group(&self, b: &mut Builder<'_>, terms: &[Term]) -> Option<Term> {
        let mut combined = None;
        for &(mut term) in terms {
            if term.is_scalar {
                term.value = b.extract(term.value, 0);
            }
            combined = Some(match combined {
                Some(earlier) => self.combine(b, earlier, term),
                None => term,
            });
        }
        combined
    }

    /// One term that stands for both. It is inverted only if both are.
    fn combine(&self, b: &mut Builder<'_>, first: Term, second: Term) -> Term {
        let is_mixed = first.is_inverted != second.is_inverted;
        let width = |value| b.ty(value).components();
        let mut srcs = [first.value, second.value];
        let is_wider = width(second.value) > width(first.value);
        if (is_mixed && first.is_inverted) || (!is_mixed && is_wider) {
            srcs.reverse();
        }
        let [left_width, right_width] = srcs.map(width);
        let op = match self.kind {
            Kind::Sum if is_mixed => AluOp::FSub,
            Kind::Sum => AluOp::FAdd,
            Kind::Product if is_mixed => AluOp::FDiv,
            Kind::Product if left_width > right_width => AluOp::Scale,
            Kind::Product => AluOp::FMul,
        };
        if op != AluOp::Scale {
            srcs = srcs.map(|src| widen(b, src, left_width.max(right_width)));
        }
        Term {
            value: b.alu(op, &srcs),
            is_inverted: first.is_inverted && second.is_inverted,
            is_scalar: first.is_scalar && second.is_scalar,
            rate: first.rate.max(second.rate),
        }
    }
}

/// `value` with `width` components, if it is a scalar.
fn widen(b: &mut Builder<'_>, value: Value, width: u32) -> Value {
    if b.ty(value).is_scalar() {
        b.splat(value, width)
    } else {
        value
    }
}
