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

use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::{AluOp, Inst, Shader, Value};

use super::Facts;
use super::chains::{Transform, matrix_type, top_left, untruncated_vector};

/// The most products that are made. Each takes up to 16 of the GPU's few uniform registers.
const MAX_PRODUCTS: u32 = 32;

pub(super) fn group_uniform_matrices(shader: &mut Shader, mut facts: Facts) -> Progress {
    let mut products = 0;
    rewrite_each(shader, |b, inst| {
        let pair = uniform_pair(b, &facts, inst).filter(|_| products < MAX_PRODUCTS);
        let Some((outer, inner)) = pair else {
            return Rewrite::Keep;
        };
        products += 1;
        let left = left_factor(b, outer);
        let right = left_factor(b, inner);
        let inputs = b.ty(right).columns();
        let inner_size = b.ty(left).columns();
        let right = top_left(b, right, inner_size, inputs);
        let ty = matrix_type(b.ty(left), b.ty(left).components(), inputs);
        let product = b.alu_as(AluOp::MatTimesMat, ty, &[left, right]);
        let result = b.alu_as(AluOp::MatTimesVec, b.ty(inst), &[product, inner.vector]);
        facts.values[product].is_uniform = true;
        facts.values[result] = facts.values[inst.value()];
        Rewrite::Value(result)
    })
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
