//! Keeps images, samplers and logical pointers out of phis and selects, where SPIR-V forbids them.
//!
//! If every candidate is reached in the same way from the same variable, the choice is made between
//! their indices, and the handle is made again afterwards:
//!
//! ```text
//! %a = load (element @textures, 1)          %i = select %c, 1, 4
//! %b = load (element @textures, 4)    =>    %t = load (element @textures, %i)
//! %t = select %c, %a, %b
//! ```
//!
//! This is sound because only steps that give the same handle whenever they run are repeated.

use ir_core::intrinsics::{CombineSampler, ImageOf, Load, LoadParam};
use ir_core::{AluOp, Flags, Inst, Label, Mode, Op, Shader, Type, TypeKind, Value, Values};
use spirv::Capability;

use super::Flow;
use crate::write::has_capability;

/// What values of this type are called, if the module may not choose between them.
pub(in crate::write) fn unchoosable(shader: &Shader, ty: Type) -> Option<&'static str> {
    let has = |capability| has_capability(shader, capability);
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
    let needs_choosing = |&value: &Value| {
        let is_written = match shader.op(value) {
            Op::Param(label) => flow.is_reached(shader, label) && flow.needs_phi(value),
            _ => true,
        };
        is_written && unchoosable(shader, shader.ty(value)).is_some()
    };
    let choices = flow.choices.iter().copied();
    choices.filter(needs_choosing).collect()
}

/// How a value is chosen.
enum Chooser {
    /// By the edge that is taken to this label.
    Edges(Label, Vec<Inst>),
    /// By the condition of a select.
    Condition(Value),
}

/// Replaces `choice`, if its candidates are alike. If not it stays, and writing it fails.
pub(super) fn choose_indices(shader: &mut Shader, flow: &Flow, choice: Value) {
    match shader.op(choice) {
        Op::Param(label) => replace_param(shader, flow, choice, label),
        _ => replace_select(shader, flow, choice),
    }
}

fn replace_select(shader: &mut Shader, flow: &Flow, select: Value) {
    let srcs: Values = shader.srcs(select).collect();
    let mut rebuild = Rebuild {
        chooser: Chooser::Condition(srcs[0]),
        before: select.inst(),
        flags: shader.flags(select),
        shader,
        flow,
    };
    if let Some(rebuilt) = rebuild.choose(&srcs[1..]) {
        shader.replace(select, rebuilt);
    }
}

fn replace_param(shader: &mut Shader, flow: &Flow, param: Value, label: Label) {
    let Some(position) = shader
        .params(label)
        .iter()
        .position(|&other| other == param)
    else {
        return;
    };
    // The marker of a loop or a case holds the values that come in without a jump.
    let marker = shader.marker(label);
    let entry = matches!(shader.op(marker), Op::Loop(_) | Op::Case(_)).then_some(marker);
    let jumps = flow.jumps_to(label).map(|jump| jump.inst);
    let edges: Vec<Inst> = entry.into_iter().chain(jumps).collect();
    let candidates: Vec<Value> = edges
        .iter()
        .map(|&edge| shader.src(edge, position))
        .collect();
    let mut rebuild = Rebuild {
        chooser: Chooser::Edges(label, edges),
        before: shader.after(marker),
        flags: shader.flags(param),
        shader,
        flow,
    };
    let Some(rebuilt) = rebuild.choose(&candidates) else {
        return;
    };
    shader.replace(param, rebuilt);
    shader.retain_params(label, |other| other != position);
    for jump in flow.jumps_to(label) {
        shader.retain_srcs(jump.inst, |other| other != position);
    }
}

/// Makes one chosen handle again.
struct Rebuild<'s> {
    shader: &'s mut Shader,
    flow: &'s Flow,
    chooser: Chooser,
    /// Where the new instructions go.
    before: Inst,
    /// The flags of the choice that is being replaced.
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
            .filter(|&value| shader.op(value) != Op::Undef)
            .collect();
        // The candidate that the others have to be like. An undefined one is like any.
        let model = *defined.first().unwrap_or(&candidates[0]);
        let op = shader.op(model);
        let ty = shader.ty(model);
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
                let src_type = self.shader.ty(self.shader.src(model, index));
                let undef = self.shader.undef(src_type);
                // An undefined candidate has no sources.
                let src_of = |&value| self.shader.srcs(value).nth(index).unwrap_or(undef);
                let src_candidates: Vec<Value> = candidates.iter().map(src_of).collect();
                srcs.push(self.choose(&src_candidates)?);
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
                let if_true = convert(self.shader, candidates[0], self.before);
                let if_false = convert(self.shader, candidates[1], self.before);
                let srcs = [*condition, if_true, if_false];
                self.shader
                    .insert(self.before, Op::Alu(AluOp::Select), ty, &srcs)
                    .value()
            }
            Chooser::Edges(label, edges) => {
                for (&edge, &candidate) in edges.iter().zip(candidates) {
                    // What a case's marker brings is computed before the switch.
                    let before = match self.shader.op(edge).label() {
                        Some(label) => self.shader.marker(self.shader.head(label)),
                        None => edge,
                    };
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
