//! Keeps images, samplers and logical pointers out of phis and selects.
//!
//! Where every candidate is reached in the same way from the same variable, the choice is made
//! between their indices, and the handle is made again afterwards.

use ir_core::intrinsics::{CombineSampler, ImageOf, Load, LoadParam};
use ir_core::{AluOp, Flags, Inst, Label, Mode, Op, Shader, Type, TypeKind, Value, Values};
use spirv::Capability;

use super::Flow;

/// What values of this type are called, if the module may not choose between them.
pub(in crate::write) fn unchoosable(shader: &Shader, ty: Type) -> Option<&'static str> {
    let has = |capability| shader.origin.capabilities.contains(&(capability as u32));
    match shader.kind(ty) {
        TypeKind::Pointer(pointer) => match pointer.mode {
            Mode::Global => None,
            Mode::Ssbo | Mode::Shared if has(Capability::VariablePointers) => None,
            Mode::Ssbo if has(Capability::VariablePointersStorageBuffer) => None,
            _ => Some("pointers"),
        },
        TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage(_) => {
            (!has(Capability::BindlessTextureNV)).then_some("images or samplers")
        }
        _ => None,
    }
}

/// The parameters and selects that choose between handles, in program order.
pub(super) fn find_choices(shader: &Shader, flow: &Flow) -> Vec<Value> {
    let is_handle = |&value: &Value| unchoosable(shader, shader.ty(value)).is_some();
    let mut choices = Vec::new();
    for &inst in shader.functions().flat_map(|function| flow.body(function)) {
        let op = shader.op(inst);
        if let Some(label) = op.label().filter(|&label| flow.is_reached(shader, label)) {
            let params = shader.params(label).iter().copied().filter(is_handle);
            choices.extend(params.filter(|&param| flow.needs_phi(param)));
        } else if op == Op::Alu(AluOp::Select) {
            choices.extend(Some(inst.value()).filter(is_handle));
        }
    }
    choices
}

/// How a value is chosen.
enum Chooser {
    /// By the edge that is taken to this label.
    Edges(Label, Vec<Inst>),
    Condition(Value),
}

/// Replaces `choice`, if its candidates are alike. If not it stays, and writing it fails.
pub(super) fn choose_indices(shader: &mut Shader, flow: &Flow, choice: Value) {
    let Op::Param(label) = shader.op(choice) else {
        let srcs: Values = shader.srcs(choice).collect();
        let chooser = Chooser::Condition(srcs[0]);
        let flags = shader.flags(choice);
        let mut rebuild = Rebuild {
            shader,
            flow,
            chooser,
            before: choice.inst(),
            flags,
        };
        if let Some(rebuilt) = rebuild.choose(&srcs[1..]) {
            shader.replace(choice, rebuilt);
        }
        return;
    };
    let Some(index) = shader
        .params(label)
        .iter()
        .position(|&param| param == choice)
    else {
        return;
    };
    let marker = shader.marker(label);
    let entry = matches!(shader.op(marker), Op::Loop(_) | Op::Case(_)).then_some(marker);
    let edges = entry
        .into_iter()
        .chain(flow.jumps_to(label).map(|jump| jump.inst));
    let candidates: Vec<Value> = edges.clone().map(|edge| shader.src(edge, index)).collect();
    let (before, flags) = (shader.after(marker), shader.flags(choice));
    let chooser = Chooser::Edges(label, edges.collect());
    if let Some(rebuilt) = (Rebuild {
        shader,
        flow,
        chooser,
        before,
        flags,
    })
    .choose(&candidates)
    {
        shader.replace(choice, rebuilt);
        shader.retain_params(label, |at| at != index);
        flow.jumps_to(label)
            .for_each(|jump| shader.retain_srcs(jump.inst, |at| at != index));
    }
}

struct Rebuild<'s> {
    shader: &'s mut Shader,
    flow: &'s Flow,
    chooser: Chooser,
    before: Inst,
    flags: Flags,
}

impl Rebuild<'_> {
    /// The chosen one of `candidates`. This recurses once for each level of a variable's type.
    fn choose(&mut self, candidates: &[Value]) -> Option<Value> {
        let shader = &mut *self.shader;
        let resolve = |&value| shader.resolve(self.flow.resolve(value));
        let candidates: Vec<Value> = candidates.iter().map(resolve).collect();
        let defined: Vec<Value> = candidates
            .iter()
            .copied()
            .filter(|&v| shader.op(v) != Op::Undef)
            .collect();
        let model = *defined.first().unwrap_or(&candidates[0]);
        let (op, ty) = (shader.op(model), shader.ty(model));
        // Locals and a function's parameters are written at its start, so they too are at hand.
        let is_at_hand =
            shader.is_global(model) || matches!(op, Op::Local(_)) || shader.is::<LoadParam>(model);
        if is_at_hand && defined.iter().all(|&value| value == model) {
            return Some(model);
        }
        let flags = defined
            .iter()
            .fold(self.flags, |all, &value| all | shader.flags(value));
        let chosen = if unchoosable(shader, ty).is_none() {
            self.choose_plainly(&candidates, ty)
        } else {
            let is_alike = |&value: &Value| shader.op(value) == op && shader.ty(value) == ty;
            if !can_repeat(shader, model) || !defined.iter().all(is_alike) {
                return None;
            }
            let mut srcs = Values::new();
            for index in 0..shader.srcs(model).len() {
                let undef = self
                    .shader
                    .undef(self.shader.ty(self.shader.src(model, index)));
                let src = |&value| self.shader.srcs(value).nth(index).unwrap_or(undef);
                srcs.push(self.choose(&candidates.iter().map(src).collect::<Vec<_>>())?);
            }
            self.shader.insert(self.before, op, ty, &srcs).value()
        };
        self.shader.set_flags(chosen, flags & Flags::NON_UNIFORM);
        Some(chosen)
    }

    /// A phi or a select, of indices that may differ in type.
    fn choose_plainly(&mut self, candidates: &[Value], ty: Type) -> Value {
        let convert = |shader: &mut Shader, value: Value, before: Inst| {
            if shader.ty(value) == ty {
                return value;
            }
            shader
                .insert(before, Op::Alu(AluOp::S2S), ty, &[value])
                .value()
        };
        match &self.chooser {
            Chooser::Condition(condition) => {
                let [a, b] = [0, 1].map(|at| convert(self.shader, candidates[at], self.before));
                let srcs = [*condition, a, b];
                self.shader
                    .insert(self.before, Op::Alu(AluOp::Select), ty, &srcs)
                    .value()
            }
            Chooser::Edges(label, edges) => {
                for (&edge, &candidate) in edges.iter().zip(candidates) {
                    // What a case's marker brings is computed before the switch.
                    let head = self
                        .shader
                        .op(edge)
                        .label()
                        .map(|label| self.shader.head(label));
                    let before = head.map_or(edge, |head| self.shader.marker(head));
                    let argument = convert(self.shader, candidate, before);
                    self.shader.push_src(edge, argument);
                }
                self.shader.add_param(*label, ty)
            }
        }
    }
}

/// Whether the instruction gives the same handle when it runs again later.
fn can_repeat(shader: &Shader, value: Value) -> bool {
    let is_descriptor = |load: Load| shader.mode(load.pointer) == Some(Mode::Uniform);
    matches!(shader.op(value), Op::Member(_) | Op::Element)
        || shader.is::<CombineSampler>(value)
        || shader.is::<ImageOf>(value)
        || shader.intrinsic(value).is_some_and(is_descriptor)
}
