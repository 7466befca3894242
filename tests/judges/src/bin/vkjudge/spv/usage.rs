//! What a module's code does with its declarations.

use super::decls::Decls;
use super::module::{Inst, Module};
use super::types::Type;
use spirv::{BuiltIn, Decoration, Op, StorageClass};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(crate) struct Usage {
    /// Ids that some instruction takes as a pointer.
    pub(crate) accessed: HashSet<u32>,
    pub(crate) builtins: HashSet<BuiltIn>,
    /// Images and samplers that reach a depth comparison.
    pub(crate) compared: HashSet<u32>,
    /// Constants that decide an array length or a workgroup size.
    pub(crate) sizing: HashSet<u32>,
    /// The length of the shortest array, varyings aside, that is indexed by a run-time value.
    pub(crate) shortest_indexed: Option<u32>,
}

/// For each id, the ids that it was derived from.
#[derive(Default)]
struct Sources(HashMap<u32, Vec<u32>>);

impl Sources {
    fn add(&mut self, id: u32, from: &[u32]) {
        self.0.entry(id).or_default().extend(from);
    }

    fn closure(&self, mut pending: Vec<u32>) -> HashSet<u32> {
        let mut seen = HashSet::new();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(self.0.get(&id).into_iter().flatten());
            }
        }
        seen
    }
}

impl Usage {
    pub(crate) fn new(module: &Module, decls: &Decls) -> Self {
        let mut usage = Self::default();
        let varyings: HashSet<u32> = (decls.variables.iter())
            .filter(|variable| matches!(variable.class, StorageClass::Input | StorageClass::Output))
            .map(|variable| variable.id)
            .collect();
        let mut pointer_types = HashMap::new();
        for inst in module.insts() {
            usage.accessed.extend(pointer_operands(inst));
            let chain = matches!(inst.op, Op::AccessChain | Op::InBoundsAccessChain);
            if chain || matches!(inst.op, Op::Variable | Op::FunctionParameter) {
                pointer_types.insert(inst.arg(1), inst.arg(0));
            }
            if chain
                && let Some(&base) = pointer_types.get(&inst.arg(2))
                && let Type::Pointer(ty) = &*decls.ty(base)
            {
                usage.follow_chain(decls, ty, inst.rest(3), varyings.contains(&inst.arg(2)));
            }
        }
        let builtins = usage
            .accessed
            .iter()
            .filter_map(|&id| decls.decoration(id, Decoration::BuiltIn));
        usage
            .builtins
            .extend(builtins.filter_map(BuiltIn::from_u32));

        let sources = sources(module);
        let reaching = |root: fn(Inst) -> &[u32]| {
            sources.closure(module.insts().flat_map(root).copied().collect())
        };
        usage.compared = reaching(compared_operand);
        usage.sizing = reaching(sizing_operands);
        usage
    }

    fn follow_chain(&mut self, decls: &Decls, mut ty: &Type, indices: &[u32], varying: bool) {
        for index in indices.iter().map(|&id| decls.constant(id)) {
            match ty {
                Type::Array {
                    element, length, ..
                } => {
                    if index.is_none() && !varying {
                        self.shortest_indexed =
                            self.shortest_indexed.into_iter().chain(*length).min();
                    }
                    ty = element;
                }
                Type::Struct(members) => {
                    let Some(member) = index.and_then(|index| members.get(index as usize)) else {
                        return;
                    };
                    self.builtins.extend(member.builtin);
                    ty = &member.ty;
                }
                _ => return,
            }
        }
    }
}

fn span(inst: Inst<'_>, start: usize, length: usize) -> &[u32] {
    inst.args.get(start..start + length).unwrap_or(&[])
}

fn pointer_operands(inst: Inst<'_>) -> &[u32] {
    match inst.op {
        Op::Store | Op::AtomicStore => span(inst, 0, 1),
        Op::CopyMemory => span(inst, 0, 2),
        Op::Load
        | Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::CopyObject
        | Op::ImageTexelPointer
        | Op::ArrayLength => span(inst, 2, 1),
        Op::FunctionCall => inst.rest(3),
        Op::ExtInst => inst.rest(4),
        _ => &[],
    }
}

fn compared_operand(inst: Inst<'_>) -> &[u32] {
    match inst.op {
        Op::ImageSampleDrefImplicitLod
        | Op::ImageSampleDrefExplicitLod
        | Op::ImageSampleProjDrefImplicitLod
        | Op::ImageSampleProjDrefExplicitLod
        | Op::ImageDrefGather => span(inst, 2, 1),
        _ => &[],
    }
}

fn sizing_operands(inst: Inst<'_>) -> &[u32] {
    match inst.op {
        Op::TypeArray | Op::ExecutionModeId | Op::SpecConstantComposite => inst.rest(2),
        _ => &[],
    }
}

/// How handles and constants flow through loads, local variables and calls.
fn sources(module: &Module) -> Sources {
    let mut sources = Sources::default();
    let mut parameters: HashMap<u32, Vec<u32>> = HashMap::new();
    let mut function = 0;
    for inst in module.insts() {
        match inst.op {
            Op::Function => function = inst.arg(1),
            Op::FunctionParameter => parameters.entry(function).or_default().push(inst.arg(1)),
            Op::Load | Op::AccessChain | Op::CopyObject | Op::Image => {
                sources.add(inst.arg(1), span(inst, 2, 1))
            }
            Op::SampledImage => sources.add(inst.arg(1), inst.rest(2)),
            Op::SpecConstantOp => sources.add(inst.arg(1), inst.rest(3)),
            Op::Store => sources.add(inst.arg(0), span(inst, 1, 1)),
            _ => {}
        }
    }
    for call in module.insts().filter(|inst| inst.op == Op::FunctionCall) {
        for (&parameter, &argument) in parameters
            .get(&call.arg(2))
            .into_iter()
            .flatten()
            .zip(call.rest(3))
        {
            sources.add(parameter, &[argument]);
        }
    }
    sources
}
