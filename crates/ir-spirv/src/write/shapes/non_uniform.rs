//! Decides which results are decorated `NonUniform`.
//!
//! In the IR the flag may be on an access alone. Vulkan wants the decoration on the pointer, image
//! or sampler that the access takes, and SPIRV-Cross looks for it on the way there. So it spreads
//! from each flagged value back to the variable that the resource was picked from.

use hashbrown::HashSet;
use ir_core::intrinsics::Load;
use ir_core::{Flags, Mode, Op, Shader, Table, TypeKind, Value};
use spirv::Decoration;

use crate::write::Writer;
use crate::write::code::is_step;
use crate::write::control::Flow;
use crate::write::words::Id;

#[derive(Default)]
pub(in crate::write) struct NonUniform {
    /// The values whose ids get the decoration.
    marked: Table<Value, bool>,
    /// The ids that have it. Several values may share one.
    decorated: HashSet<Id>,
}

impl NonUniform {
    pub(in crate::write) fn find(shader: &Shader, flow: &Flow) -> Self {
        let mut found = Self::default();
        if !flow.flags.contains(Flags::NON_UNIFORM) {
            return found;
        }
        let is_flagged = |value: &Value| shader.flags(*value).contains(Flags::NON_UNIFORM);
        for &inst in shader.functions().flat_map(|function| flow.body(function)) {
            let op = shader.op(inst);
            let value = inst.value();
            if let Some(label) = op.label() {
                for param in shader.params(label).iter().copied().filter(is_flagged) {
                    found.mark(shader, flow, param);
                }
            } else if is_flagged(&value) || (is_step(op) && found.marked[shader.src(inst, 0)]) {
                found.mark(shader, flow, value);
            }
        }
        found
    }

    /// Marks `value`, and the image, sampler and chain that it comes from.
    fn mark(&mut self, shader: &Shader, flow: &Flow, value: Value) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            let value = flow.resolve(value);
            if shader.is_global(value) || std::mem::replace(&mut self.marked[value], true) {
                continue;
            }
            if matches!(shader.op(value), Op::Intrinsic(..) | Op::Opaque(_)) {
                let srcs = shader.srcs(value);
                pending.extend(srcs.filter(|&src| may_select_resource(shader, flow, src)));
            }
        }
    }
}

/// Whether `value` is an image, a sampler or a deref that stands for one of several resources.
fn may_select_resource(shader: &Shader, flow: &Flow, value: Value) -> bool {
    use TypeKind::{Image, Opaque, Pointer, SampledImage, Sampler};
    let value = flow.resolve(value);
    match shader.kind(shader.ty(value)) {
        Image(_) | Sampler | SampledImage(_) | Opaque(_) => {
            let is_whole_variable = |load: Load| shader.is_global(flow.resolve(load.pointer));
            !shader.intrinsic(value).is_some_and(is_whole_variable)
        }
        Pointer(pointer) => !matches!(
            pointer.mode,
            Mode::Function | Mode::Private | Mode::Input | Mode::Output
        ),
        _ => false,
    }
}

impl Writer<'_> {
    /// Decorates `id`, which stands for all or part of `source`, if that is not uniform.
    #[inline(always)]
    pub(in crate::write) fn inherit_non_uniform(&mut self, id: Id, source: Value) {
        if self.flow.flags.contains(Flags::NON_UNIFORM) {
            self.decorate_if_marked(id, source);
        }
    }

    fn decorate_if_marked(&mut self, id: Id, source: Value) {
        if self.non_uniform.marked[self.flow.resolve(source)]
            && self.non_uniform.decorated.insert(id)
        {
            self.decorate(id, Decoration::NonUniform, &[]);
        }
    }
}
