//! Which values are the same throughout a draw: constants, uniforms, and pure functions of those.
//!
//! The answers guide costs. They may miss a value, such as the result of a uniform branch.

use ir_core::{Inst, Modes, Op, Shader, Traits, Value};

/// How many instructions [`reads_only_uniforms`] looks through.
const MAX_STEPS: u32 = 24;

/// Whether the result of `inst` is the same throughout a draw if its sources are.
#[inline]
pub(crate) fn keeps_uniformity(shader: &Shader, inst: Inst) -> bool {
    match shader.op(inst) {
        Op::Alu(_) | Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) => true,
        Op::Member(_) | Op::Element => true,
        Op::Intrinsic(..) => {
            let effects = shader.effects(inst);
            let uniforms = Modes::UBO | Modes::PUSH_CONSTANT | Modes::UNIFORM;
            effects.has(Traits::CAN_REORDER)
                && !effects.reads.is_empty()
                && uniforms.contains(effects.reads)
        }
        _ => false,
    }
}

/// Whether `value` is a short expression of at least one uniform, and otherwise of constants.
pub(crate) fn reads_only_uniforms(shader: &Shader, value: Value) -> bool {
    let mut pending = smallvec::SmallVec::<[Value; 8]>::from_slice(&[value]);
    let mut has_uniform = false;
    for _ in 0..MAX_STEPS {
        let Some(value) = pending.pop() else {
            return has_uniform;
        };
        if !keeps_uniformity(shader, value.inst()) {
            return false;
        }
        has_uniform |= matches!(shader.op(value), Op::Intrinsic(..));
        let srcs = shader.srcs(value).take(MAX_STEPS as usize);
        pending.extend(srcs.filter(|&src| !shader.is_global(src)));
    }
    false
}
