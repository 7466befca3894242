//! Grouping the uniform matrices of a chain, for a GPU that computes uniforms once for a draw.
//!
//! ```text
//! %w = mat_times_vec %b, %v            %m = mat_times_mat %a, %b
//! %r = mat_times_vec %a, %w     =>     %r = mat_times_vec %m, %v
//! ```
//!
//! If `%a` and `%b` are uniform, their product is free, and each invocation is left with one
//! transform. Where `%w` is needed too, `%r` at least no longer waits for it, and the shader that a
//! tiling GPU runs for positions alone drops it. The walk is forward, so a whole chain is grouped.
//!
//! The preamble's registers count against every invocation, so the order of its products matters
//! too. Adreno's compiler needs fewest if the outermost two matrices are multiplied first, in the
//! form that the source has them: 5 registers in place of 8 for a chain of three.

use hashbrown::HashMap;
use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::{AluOp, Inst, Shader, Value};

use super::Facts;
use super::chains::{Transform, matrix_type, top_left, untruncated_vector};

/// The most products that are made. Each takes up to 16 of the GPU's few uniform registers.
const MAX_PRODUCTS: usize = 32;
/// The most matrices that are multiplied afresh. A longer chain goes on from their product.
const MAX_FACTORS: usize = 4;

pub(super) fn group_uniform_matrices(shader: &mut Shader, mut facts: Facts) -> Progress {
    // For each new result, the transforms that it stands for, innermost first.
    let mut chains: HashMap<Value, Vec<Transform>> = HashMap::new();
    rewrite_each(shader, |b, inst| {
        let pair = uniform_pair(b, &facts, inst).filter(|_| chains.len() < MAX_PRODUCTS);
        let Some((outer, inner)) = pair else {
            return Rewrite::Keep;
        };
        let mut chain = match chains.get(&untruncated_vector(b, outer.vector)) {
            Some(chain) if chain.len() < MAX_FACTORS => chain.clone(),
            _ => vec![inner],
        };
        let mut whole = outer;
        for (position, &factor) in chain.iter().rev().enumerate() {
            let is_first_product = position == 0;
            whole = if is_first_product && whole.is_transposed && factor.is_transposed {
                compose_on_right(b, whole, factor)
            } else {
                compose_on_left(b, whole, factor)
            };
        }
        let result = whole.emit(b);
        facts.values[whole.matrix].is_uniform = true;
        facts.values[result] = facts.values[inst.value()];
        chain.push(outer);
        chains.insert(result, chain);
        Rewrite::Value(result)
    })
}

/// One transform that does `inner` and then `outer`, with its matrix on the left of the vector.
fn compose_on_left(b: &mut Builder<'_>, outer: Transform, inner: Transform) -> Transform {
    let left = left_factor(b, outer);
    let right = left_factor(b, inner);
    let inner_size = b.ty(left).columns();
    let inputs = b.ty(right).columns();
    let right = top_left(b, right, inner_size, inputs);
    Transform {
        matrix: product(b, left, right),
        is_transposed: false,
        vector: inner.vector,
    }
}

/// [`compose_on_left`] for two transforms whose matrices are on the right, as the result's is.
fn compose_on_right(b: &mut Builder<'_>, outer: Transform, inner: Transform) -> Transform {
    let inputs = b.ty(inner.matrix).components();
    let inner_size = b.ty(outer.matrix).components();
    let left = top_left(b, inner.matrix, inputs, inner_size);
    Transform {
        matrix: product(b, left, outer.matrix),
        is_transposed: true,
        vector: inner.vector,
    }
}

fn product(b: &mut Builder<'_>, left: Value, right: Value) -> Value {
    let ty = matrix_type(b.ty(left), b.ty(left).components(), b.ty(right).columns());
    b.alu_as(AluOp::MatTimesMat, ty, &[left, right])
}

/// The transform of `inst` and that of its vector, if it pays to make one of them.
fn uniform_pair(shader: &Shader, facts: &Facts, inst: Inst) -> Option<(Transform, Transform)> {
    let outer = Transform::of(shader, inst)?;
    let inner_result = untruncated_vector(shader, outer.vector);
    let inner = Transform::of(shader, inner_result.inst())?;
    let width = |vector| shader.ty(vector).components();
    // A swizzle names its vector twice.
    let own_uses = if inner_result == outer.vector { 1 } else { 2 };
    let inner_goes =
        facts.values[outer.vector].uses == 1 && facts.values[inner_result].uses == own_uses;
    let pays = facts.is_uniform(shader, outer.matrix)
        && facts.is_uniform(shader, inner.matrix)
        && !facts.is_uniform(shader, inner.vector)
        && (inner_goes || width(inner.vector) <= width(outer.vector));
    let is_allowed =
        facts.may_regroup(shader, inst) && facts.may_regroup(shader, inner_result.inst());
    (pays && is_allowed).then_some((outer, inner))
}

/// The matrix that does what `transform` does, from the left of a vector.
fn left_factor(b: &mut Builder<'_>, transform: Transform) -> Value {
    if !transform.is_transposed {
        return transform.matrix;
    }
    let ty = b.ty(transform.matrix);
    let swapped = matrix_type(ty, ty.columns(), ty.components());
    b.alu_as(AluOp::Transpose, swapped, &[transform.matrix])
}
