//! Orders a sum so that each of its products can be fused.
//!
//! A sum of two products fuses with only one of them. If the whole sum has a term that is no product,
//! starting with that term saves an instruction. A matrix times a position is the common case:
//!
//! ```text
//! ((a * x + b * y) + c * z) + d     fmul, ffma, ffma, fadd
//! ((d + a * x) + b * y) + c * z     ffma, ffma, ffma
//! ```

use arrayvec::ArrayVec;
use ir_core::AluOp::{FAdd, FFma, FMul, FNeg};
use ir_core::{Flags, Op, Value};

use super::Site;

/// The most terms that are looked at. They all stay live until the new sum, so this bounds the cost
/// in registers too.
const MAX_TERMS: usize = 8;

const RESTRICTIONS: Flags = Flags::NO_REASSOCIATE.with(Flags::NO_CONTRACT);

/// A tree of sums, flattened.
#[derive(Default)]
struct Sum {
    /// The terms, from left to right.
    terms: ArrayVec<Value, MAX_TERMS>,
    /// The sums that join them.
    sums: ArrayVec<Value, MAX_TERMS>,
    /// How many of those add two products.
    unfused: usize,
}

impl Site<'_, '_> {
    pub(super) fn reordered_sum(&mut self) -> Option<Value> {
        if !self.has(FFma) || !self.allows(RESTRICTIONS, &[]) {
            return None;
        }
        let mut sum = Sum::default();
        self.flatten(self.root, &mut sum);
        if sum.unfused == 0 {
            return None;
        }
        let (products, others): (ArrayVec<Value, MAX_TERMS>, ArrayVec<Value, MAX_TERMS>) = sum
            .terms
            .iter()
            .copied()
            .partition(|&term| self.is_fusable(term));
        // A sum of products alone has to start with a plain one.
        if sum.unfused == 1 && others.is_empty() {
            return None;
        }
        self.cover(&sum.sums);
        others
            .into_iter()
            .chain(products)
            .reduce(|so_far, term| self.b.fadd(so_far, term))
    }

    fn flatten(&self, value: Value, sum: &mut Sum) {
        // Each sum adds one term to the first.
        let has_room = sum.sums.len() + 1 < MAX_TERMS;
        let is_inner = || {
            value == self.root || (self.is_private(value) && self.allows(RESTRICTIONS, &[value]))
        };
        let Some([left, right]) = self.sources(value, FAdd).filter(|_| has_room && is_inner())
        else {
            sum.terms.push(value);
            return;
        };
        sum.sums.push(value);
        sum.unfused += usize::from(self.is_fusable(left) && self.is_fusable(right));
        self.flatten(left, sum);
        self.flatten(right, sum);
    }

    /// Whether `term` is a product, or a negated one, that only its sum needs.
    fn is_fusable(&self, term: Value) -> bool {
        let product = self.sources(term, FNeg).map_or(term, |[positive]| positive);
        self.b.op(product) == Op::Alu(FMul)
            && self.state.uses[term] == 1
            && self.state.uses[product] == 1
            && self.allows(Flags::NO_CONTRACT, &[product])
    }
}
