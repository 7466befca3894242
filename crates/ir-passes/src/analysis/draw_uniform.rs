//! Which values are the same throughout a draw: constants, uniforms, and pure functions of those.
//!
//! The answers guide costs. They may miss a value, such as the result of a uniform branch.

use ir_core::intrinsics::{Load, LoadSystemValue};
use ir_core::{BuiltIn, Inst, Modes, Op, Shader, Traits, Value};

/// How many instructions [`reads_only_uniforms`] looks through.
const MAX_STEPS: u32 = 24;

/// Whether the result of `inst` is the same throughout a draw if its sources are.
#[inline]
pub(crate) fn keeps_uniformity(shader: &Shader, inst: Inst) -> bool {
    match shader.op(inst) {
        Op::Alu(_) | Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) => true,
        Op::Member(_) | Op::Element | Op::Offset | Op::Cast => true,
        Op::Intrinsic(..) => {
            let effects = shader.effects(inst);
            let uniforms = Modes::UBO | Modes::PUSH_CONSTANT | Modes::UNIFORM;
            let reads_uniforms = !effects.reads.is_empty() && uniforms.contains(effects.reads);
            effects.has(Traits::CAN_REORDER) && (reads_uniforms || is_draw_parameter(shader, inst))
        }
        _ => false,
    }
}

/// Whether `inst` loads a built-in that the draw command sets.
fn is_draw_parameter(shader: &Shader, inst: Inst) -> bool {
    let builtin = match shader.intrinsic(inst) {
        Some(Load { pointer, .. }) => shader
            .as_variable(pointer)
            .and_then(|variable| shader[variable].attrs.builtin()),
        None => shader
            .intrinsic(inst)
            .map(|load: LoadSystemValue| load.which),
    };
    matches!(
        builtin,
        Some(
            BuiltIn::BASE_VERTEX
                | BuiltIn::BASE_INSTANCE
                | BuiltIn::DRAW_INDEX
                | BuiltIn::NUM_WORKGROUPS
        )
    )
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
