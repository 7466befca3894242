//! Spelling out a reflection whose dot product the shader computes anyway.
//!
//! ```text
//! %d = dot %n, %l                    %d = dot %n, %l
//! %i = fneg %l                =>     %s = scale %n, (fadd %d, %d)
//! %r = reflect %i, %n                %r = fsub %s, %l
//! ```
//!
//! That is Phong lighting. A driver expands `reflect` too, but does not see that `dot(n, -l)` is
//! `-dot(n, l)`. The pass emits its own dot product, and `simplify` then merges the two.

use hashbrown::HashSet;
use ir_builder::{Progress, Rewrite, rewrite_each};
use ir_core::{AluOp, Op, Shader, Value};

use super::{may_have_alu, may_regroup};
use crate::algebra::FloatRules;
use crate::opt::OptOptions;

/// Expands each `reflect(-l, n)` in a shader that also has `dot(n, l)`.
#[tracing::instrument(level = "debug", skip_all)]
pub(in crate::opt) fn expand_reflections(shader: &mut Shader, options: &OptOptions) -> Progress {
    if !may_have_alu(shader, |op| op == AluOp::Reflect) {
        return Progress::Unchanged;
    }
    let floats = FloatRules::new(shader, options.exact);
    let operands = |a: Value, b: Value| [a.min(b), a.max(b)];
    let dots: HashSet<[Value; 2]> = shader
        .all_insts()
        .filter(|&inst| shader.op(inst) == Op::Alu(AluOp::Dot))
        .map(|dot| operands(shader.src(dot, 0), shader.src(dot, 1)))
        .collect();
    rewrite_each(shader, |b, inst| {
        if b.op(inst) != Op::Alu(AluOp::Reflect) || !may_regroup(b, &floats, inst) {
            return Rewrite::Keep;
        }
        let incident = b.src(inst, 0);
        let normal = b.src(inst, 1);
        if b.op(incident) != Op::Alu(AluOp::FNeg) || !b.ty(inst).is_vector() {
            return Rewrite::Keep;
        }
        let light = b.src(incident, 0);
        if !dots.contains(&operands(normal, light)) {
            return Rewrite::Keep;
        }
        let cosine = b.dot(normal, light);
        let twice = b.alu(AluOp::FAdd, &[cosine, cosine]);
        let along_normal = b.alu(AluOp::Scale, &[normal, twice]);
        Rewrite::Value(b.alu(AluOp::FSub, &[along_normal, light]))
    })
}
