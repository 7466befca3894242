//! Reads the specialisation constants of the workgroup size through its built-in.
//!
//! The passes see `gl_WorkGroupSize.x` as the constant behind it. SPIRV-Cross never declares that
//! constant in GLSL, where `local_size_x_id` stands for it, so code must take it from the vector.

use std::borrow::Cow;

use ir_core::intrinsics::{ImageOp, SubgroupOp};
use ir_core::{Inst, Op, Shader, Values};

/// Makes each function take those constants from the built-in. The shader is copied only if some
/// code uses one.
pub(in crate::write) fn read_workgroup_size_by_built_in(shader: &mut Cow<'_, Shader>) {
    // A module has one such built-in, which serves all its entry points.
    let size = shader
        .entry_points
        .iter()
        .find_map(|entry| entry.workgroup_size);
    let Some(size) = size.map(|size| shader.resolve(size)) else {
        return;
    };
    if shader.op(size) != Op::Construct {
        return;
    }
    let parts: Values = shader.srcs(size).collect();
    let is_spec_part =
        |shader: &Shader, src| matches!(shader.op(src), Op::Spec(_)) && parts.contains(&src);
    for function in shader.functions_to_edit() {
        let uses_any_part = |&inst: &Inst| {
            shader.srcs(inst).any(|src| is_spec_part(shader, src))
                && !may_need_constant(shader, inst)
        };
        let users: Vec<Inst> = shader.body(function).filter(uses_any_part).collect();
        for (axis, &part) in (0..).zip(&parts) {
            let uses_part = |&user: &Inst| shader.srcs(user).any(|src| src == part);
            if !is_spec_part(shader, part) || !users.iter().any(uses_part) {
                continue;
            }
            let shader = shader.to_mut();
            let first = shader.after(shader.body_start(function));
            let extract = shader
                .insert(first, Op::Extract(axis), shader.ty(part), &[size])
                .value();
            for &user in &users {
                let replace = |src| if src == part { extract } else { src };
                let srcs: Values = shader.srcs(user).map(replace).collect();
                shader.set_srcs(user, &srcs);
            }
        }
    }
}

/// Whether SPIR-V may want a source of `inst` to be a constant.
fn may_need_constant(shader: &Shader, inst: Inst) -> bool {
    matches!(shader.op(inst), Op::Opaque(_) | Op::Local(_))
        || matches!(shader.intrinsic_of(inst), Some(ImageOp::TexGather(_)))
        || matches!(
            shader.intrinsic_of(inst),
            Some(SubgroupOp::ReadInvocation(_) | SubgroupOp::QuadBroadcast(_))
        )
}
