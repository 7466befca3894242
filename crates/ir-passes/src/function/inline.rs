//! Inlining.
//!
//! What to inline is decided from the leaves up, where sizes are known, and done from the roots
//! down, so that each instruction of the result is visited once. The last call to a function takes
//! its body instead of a copy.

use ir_builder::{PassError, Progress};
use ir_core::intrinsics::{Access, Load, LoadParam};
use ir_core::{Copier, Function, FunctionFlags, Inst, Op, Parameter, Shader, Table, Value, Values};

use super::returns::lower_returns_in;
use crate::analysis::calls::{CallGraph, Node};
use crate::analysis::handles::Handles;
use crate::edit::replace_value;
use crate::growth::{Budget, MAX_NESTING};

/// The most instructions that [`inline_all`] makes.
const MAX_INSTRUCTIONS: u64 = 4_000_000;

/// Inlines calls until the shader has grown by four times its size or 100,000 instructions,
/// whichever is more, and removes the functions that are then unused. It obeys `dont_inline`,
/// and leaves a function whose returns choose between images, samplers or derefs, or whose
/// parameter is coherent or volatile where its argument is not.
#[tracing::instrument(level = "debug", skip_all)]
pub fn inline(shader: &mut Shader) -> Progress {
    inline_within(shader, &mut Budget::for_shader(shader))
}

/// [`inline`], taking what it adds out of `budget`.
pub(crate) fn inline_within(shader: &mut Shader, budget: &mut Budget) -> Progress {
    if shader.functions().nth(1).is_none() {
        return Progress::Unchanged;
    }
    let mut plan = Plan::new(shader);
    let mut handles = Handles::default();
    let loses_qualifiers = loses_qualifiers(shader);
    plan.choose(|function, node, growth| {
        let (decl, depth) = (&shader[function], node.deepest_site + node.depth);
        let picks_handle = node.returns_early && handles.are_in(shader, decl.result);
        !decl.flags.contains(FunctionFlags::DONT_INLINE)
            && !picks_handle
            && !loses_qualifiers[function]
            && depth <= MAX_NESTING
            && budget.try_spend(growth)
    });
    plan.carry_out(shader)
}

/// The functions with a parameter that is coherent or volatile where some argument is not. SPIR-V
/// says that only on declarations, so inlined code would have nowhere to say it.
fn loses_qualifiers(shader: &Shader) -> Table<Function, bool> {
    let binding = |parameter: &Parameter| {
        Access::declared_by(parameter.qualifiers) & (Access::COHERENT | Access::DECLARED_VOLATILE)
    };
    let mut loses = Table::new();
    let mut parameters = shader
        .functions()
        .flat_map(|function| &shader[function].params);
    if parameters.all(|parameter| binding(parameter).is_empty()) {
        return loses;
    }
    for caller in shader.functions() {
        let declared = |argument: Value| {
            let is_image = shader.as_image(shader.ty(argument)).is_some();
            let load = shader.intrinsic::<Load>(argument).filter(|_| is_image);
            let target = load.map_or(argument, |load| load.pointer);
            match shader.intrinsic(shader.deref_root(target)) {
                Some(LoadParam { index }) => binding(&shader[caller].params[index as usize]),
                None => shader.declared_access(target),
            }
        };
        for call in shader.body(caller) {
            let Op::Call(callee) = shader.op(call) else {
                continue;
            };
            let mut pairs = shader.srcs(call).zip(&shader[callee].params);
            loses[callee] |=
                pairs.any(|(argument, parameter)| !declared(argument).contains(binding(parameter)));
        }
    }
    loses
}

/// Inlines every call, for a target that has none, and removes the functions that are then unused.
///
/// # Errors
/// If that would make more than four million instructions. The shader is then unchanged.
#[tracing::instrument(level = "debug", skip_all)]
pub fn inline_all(shader: &mut Shader) -> Result<Progress, PassError> {
    if shader.functions().nth(1).is_none() {
        return Ok(Progress::Unchanged);
    }
    let mut plan = Plan::new(shader);
    plan.choose(|_, _, _| true);
    let size = plan
        .survivors()
        .map(|it| plan.graph.nodes[it].size)
        .fold(0, u64::saturating_add);
    PassError::check_limit(
        "instructions once its calls are inlined",
        size,
        MAX_INSTRUCTIONS,
    )?;
    Ok(plan.carry_out(shader))
}

struct Plan {
    graph: CallGraph,
    inlined: Table<Function, bool>,
}

impl Plan {
    fn new(shader: &Shader) -> Self {
        Self {
            graph: CallGraph::new(shader),
            inlined: Table::new(),
        }
    }

    /// Asks `wanted` about each called function, with the instructions that inlining it would add.
    /// Sizes and depths in the graph become those after inlining.
    fn choose(&mut self, mut wanted: impl FnMut(Function, &Node, u64) -> bool) {
        let nodes = &mut self.graph.nodes;
        for &function in &self.graph.callees_first {
            let (mut size, mut depth) = (nodes[function].size, nodes[function].depth);
            for &(callee, at) in nodes[function]
                .calls
                .iter()
                .filter(|call| self.inlined[call.0])
            {
                size = size.saturating_add(nodes[callee].size);
                // A function with any construct may need a block for its early returns.
                depth = depth.max(at + nodes[callee].depth + u32::from(nodes[callee].depth > 0));
            }
            let node = &mut nodes[function];
            (node.size, node.depth) = (size, depth);
            if node.sites > 0 {
                let growth = size.saturating_mul(node.sites - u64::from(!node.pinned));
                self.inlined[function] = wanted(function, node, growth);
            }
        }
    }

    fn survives(&self, function: Function) -> bool {
        let node = &self.graph.nodes[function];
        node.reached && (node.pinned || !self.inlined[function])
    }

    fn survivors(&self) -> impl Iterator<Item = Function> {
        self.graph
            .callees_first
            .iter()
            .copied()
            .filter(|&function| self.survives(function))
    }

    fn carry_out(mut self, shader: &mut Shader) -> Progress {
        let mut progress = Progress::Unchanged;
        for &function in self
            .graph
            .callees_first
            .iter()
            .filter(|&&it| self.inlined[it])
        {
            lower_returns_in(shader, function);
            progress = Progress::Changed;
        }
        let mut copier = Copier::within();
        for function in self.survivors().collect::<Vec<_>>() {
            let (mut inst, mut open_calls) = (shader.body_start(function), Vec::new());
            while let Some(next) = shader.next(inst) {
                match shader.op(next) {
                    Op::Call(callee) if self.inlined[callee] => {
                        self.expand(shader, next, callee, &mut copier);
                        open_calls.push(next);
                    }
                    // Replacing inner results first keeps chains of aliases short.
                    Op::Return if let Some(call) = open_calls.pop() => {
                        match shader.srcs(next).next() {
                            Some(result) => replace_value(shader, call.value(), result),
                            None => shader.remove(call),
                        }
                        shader.remove(next);
                    }
                    _ => inst = next,
                }
            }
        }
        progress
            | shader
                .retain_functions(|_, function| self.survives(function))
                .into()
    }

    /// Puts the body of `callee`, with its one return, just before `call`.
    fn expand(&mut self, shader: &mut Shader, call: Inst, callee: Function, copier: &mut Copier) {
        let first = shader.after(shader.body_start(callee));
        let last = shader.before(shader.body_end(callee));
        let before = shader.before(call);
        self.graph.nodes[callee].sites -= 1;
        let copied = self.graph.nodes[callee].sites > 0 || self.survives(callee);
        if copied {
            copier.copy_range(shader, first, last, call);
            copier.forget();
        } else {
            shader.move_range(first, last, call);
        }
        let arguments: Values = shader.srcs(call).collect();
        let (mut inst, exit) = (shader.after(before), shader.before(call));
        while inst != exit {
            if let Some(LoadParam { index }) = shader.intrinsic(inst) {
                replace_value(shader, inst.value(), arguments[index as usize]);
            } else if let (Op::Call(inner), true) = (shader.op(inst), copied) {
                self.graph.nodes[inner].sites += 1;
            }
            inst = shader.after(inst);
        }
    }
}
