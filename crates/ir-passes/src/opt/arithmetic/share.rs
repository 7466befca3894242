//! Regrouping a product of three uniform matrices around a product that the shader has anyway.
//!
//! ```text
//! %pv = mat_times_mat %p, %v
//! %pvm = mat_times_mat %pv, %m     =>     %vm = mat_times_mat %v, %m
//! %vm = mat_times_mat %v, %m              %pvm = mat_times_mat %p, %vm
//! ```
//!
//! That saves a whole product, and costs a GPU with a preamble nothing. The pass only regroups.
//! `simplify` then merges the two equal products.

use hashbrown::HashSet;
use ir_builder::{Progress, Rewrite, rewrite_each};
use ir_core::{AluOp, Op, Shader, Value};

use super::Facts;
use super::chains::matrix_type;

pub(super) fn share_products(shader: &mut Shader, facts: &Facts) -> Progress {
    let factors = |shader: &Shader, value: Value| {
        let is_product = shader.op(value) == Op::Alu(AluOp::MatTimesMat);
        (is_product && facts.is_uniform(shader, value) && facts.may_regroup(shader, value.inst()))
            .then(|| [shader.src(value, 0), shader.src(value, 1)])
    };
    let insts = shader.all_insts();
    let mut products: HashSet<_> = insts
        .filter_map(|inst| factors(shader, inst.value()))
        .collect();
    if products.len() < 3 {
        return Progress::Unchanged;
    }
    rewrite_each(shader, |b, inst| {
        let Some([left, right]) = factors(b, inst.value()) else {
            return Rewrite::Keep;
        };
        let own_factors = |value| factors(b, value).filter(|_| facts.values[value].uses == 1);
        let (old_pair, new_pair) = match (own_factors(left), own_factors(right)) {
            (Some([first, second]), _) => ([first, second], [second, right]),
            (None, Some([second, third])) => ([second, third], [left, second]),
            (None, None) => return Rewrite::Keep,
        };
        if old_pair == new_pair || !products.contains(&new_pair) {
            return Rewrite::Keep;
        }
        let is_left_regrouped = own_factors(left).is_some();
        products.remove(&old_pair);
        let [rows_of, columns_of] = new_pair.map(|factor| b.ty(factor));
        let ty = matrix_type(rows_of, rows_of.components(), columns_of.columns());
        let shared = b.alu_as(AluOp::MatTimesMat, ty, &new_pair);
        let srcs = if is_left_regrouped {
            [old_pair[0], shared]
        } else {
            [shared, old_pair[1]]
        };
        Rewrite::Value(b.alu_as(AluOp::MatTimesMat, b.ty(inst), &srcs))
    })
}
