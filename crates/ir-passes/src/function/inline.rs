//! Inlining.
//!
//! ```text
//! fn @twice(x) {
//!   %x = load_param
//!   %sum = iadd %x, %x                 fn @main() {
//!   return %sum              =>          %sum = iadd %a, %a
//! }                                      store @out, %sum
//! fn @main() {                         }
//!   %r = call @twice, %a
//!   store @out, %r
//! }
//! ```
//!
//! A callee's early returns first become jumps out of a block, so that its body is one range of
//! instructions with one return at its end. That range is put before the call, the arguments replace
//! the parameters, and the returned value replaces the call. A local is an instruction in the range,
//! so each copy gets its own, and its initialiser runs each time as it did in the call.
//!
//! What to inline is decided from the leaves of the call graph up, where sizes are known. It is done
//! from the roots down, so that each instruction of the result is visited once. The last call to a
//! function takes its body instead of a copy, so a long chain of calls takes linear time.

use ir_builder::{PassError, Progress};
use ir_core::intrinsics::{Access, Load, LoadParam};
use ir_core::{Copier, Function, FunctionFlags, Inst, Op, Parameter, Shader, Table, Value, Values};

use super::returns::lower_returns_in;
use crate::analysis::calls::{CallGraph, Node};
use crate::analysis::handles::Handles;
use crate::debug::mark_inlined;
use crate::edit::replace_value;
use crate::growth::{Budget, MAX_NESTING};

/// The most instructions that [`inline_all`] makes.
const MAX_INSTRUCTIONS: u64 = 4_000_000;

/// Inlines calls, and removes the functions that are then unused.
///
/// It adds at most four times the shader's size or 100,000 instructions, whichever is more. It
/// leaves a function that is marked `dont_inline`, one whose returns choose between images, samplers
/// or derefs, and one whose parameter is coherent or volatile where its argument is not.
#[tracing::instrument(level = "debug", skip_all)]
pub fn inline(shader: &mut Shader) -> Progress {
    inline_within(shader, &mut Budget::for_shader(shader))
}

/// [`inline`], taking what it adds out of `budget`.
pub(crate) fn inline_within(shader: &mut Shader, budget: &mut Budget) -> Progress {
    if shader.functions().nth(1).is_none() {
        return Progress::Unchanged;
    }
    let mut handles = Handles::default();
    let loses_qualifiers = find_qualifier_losses(shader);
    let plan = Plan::new(shader, |function, node, growth| {
        let decl = &shader[function];
        // Its result would become a block's, and SPIR-V has no phi for a handle.
        let chooses_handle = node.returns_early && handles.are_in(shader, decl.result);
        !decl.flags.contains(FunctionFlags::DONT_INLINE)
            && !chooses_handle
            && !loses_qualifiers[function]
            && node.deepest_site + node.depth <= MAX_NESTING
            && budget.try_spend(growth)
    });
    plan.carry_out(shader)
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
    let plan = Plan::new(shader, |_, _, _| true);
    let sizes = plan
        .survivors()
        .map(|function| plan.graph.nodes[function].size);
    PassError::check_limit(
        "instructions once its calls are inlined",
        sizes.fold(0, u64::saturating_add),
        MAX_INSTRUCTIONS,
    )?;
    Ok(plan.carry_out(shader))
}

/// The functions with a parameter that is coherent or volatile where some argument is not. SPIR-V
/// says that only on declarations, so inlined code would have nowhere to say it.
fn find_qualifier_losses(shader: &Shader) -> Table<Function, bool> {
    let mut loses = Table::new();
    let mut parameters = shader
        .functions()
        .flat_map(|function| &shader[function].params);
    if parameters.all(|parameter| parameter_access(parameter).is_empty()) {
        return loses;
    }
    for caller in shader.functions() {
        for call in shader.body(caller) {
            let Op::Call(callee) = shader.op(call) else {
                continue;
            };
            for (argument, parameter) in shader.srcs(call).zip(&shader[callee].params) {
                let declared = argument_access(shader, caller, argument);
                loses[callee] |= !declared.contains(parameter_access(parameter));
            }
        }
    }
    loses
}

/// Whether a parameter is declared coherent or volatile.
fn parameter_access(parameter: &Parameter) -> Access {
    Access::declared_by(parameter.qualifiers) & (Access::COHERENT | Access::DECLARED_VOLATILE)
}

/// What is declared of the memory or the image that `caller` passes as `argument`.
fn argument_access(shader: &Shader, caller: Function, argument: Value) -> Access {
    // An image is declared by the variable that it was loaded from.
    let is_image = shader.as_image(shader.ty(argument)).is_some();
    let declared_by = match shader.intrinsic::<Load>(argument) {
        Some(load) if is_image => load.pointer,
        _ => argument,
    };
    match shader.intrinsic(shader.deref_root(declared_by)) {
        Some(LoadParam { index }) => parameter_access(&shader[caller].params[index as usize]),
        None => shader.declared_access(declared_by),
    }
}

/// Which functions to inline. Each is inlined at all its calls or at none.
struct Plan {
    /// Its sizes and depths are those after inlining.
    graph: CallGraph,
    inlined: Table<Function, bool>,
}

impl Plan {
    /// Asks `wanted` about each called function, with the instructions that inlining it would add.
    fn new(shader: &Shader, mut wanted: impl FnMut(Function, &Node, u64) -> bool) -> Self {
        let mut graph = CallGraph::new(shader);
        let mut inlined = Table::<Function, bool>::new();
        for &function in &graph.callees_first {
            let mut size = graph.nodes[function].size;
            let mut depth = graph.nodes[function].depth;
            for call in &graph.nodes[function].calls {
                if inlined[call.callee] {
                    let callee = &graph.nodes[call.callee];
                    // A function with any construct may need a block for its early returns.
                    let return_block = u32::from(callee.depth > 0);
                    size = size.saturating_add(callee.size);
                    depth = depth.max(call.depth + return_block + callee.depth);
                }
            }
            let node = &mut graph.nodes[function];
            node.size = size;
            node.depth = depth;
            if node.sites > 0 {
                // The last call takes the body itself, unless the function has to stay.
                let copies = if node.pinned {
                    node.sites
                } else {
                    node.sites - 1
                };
                inlined[function] = wanted(function, node, size.saturating_mul(copies));
            }
        }
        Self { graph, inlined }
    }

    /// Whether `function` is still there afterwards.
    fn survives(&self, function: Function) -> bool {
        let node = &self.graph.nodes[function];
        node.reached && (node.pinned || !self.inlined[function])
    }

    fn survivors(&self) -> impl Iterator<Item = Function> {
        let functions = self.graph.callees_first.iter().copied();
        functions.filter(|&function| self.survives(function))
    }

    fn carry_out(mut self, shader: &mut Shader) -> Progress {
        let mut progress = Progress::Unchanged;
        for &function in &self.graph.callees_first {
            if self.inlined[function] {
                lower_returns_in(shader, function);
                progress = Progress::Changed;
            }
        }
        let mut copier = Copier::within();
        let survivors: Vec<Function> = self.survivors().collect();
        for function in survivors {
            self.inline_into(shader, function, &mut copier);
        }
        let removed_any = shader.retain_functions(|_, function| self.survives(function));
        progress | removed_any.into()
    }

    /// Expands the chosen calls in `function`, and those in the code that this brings in.
    fn inline_into(&mut self, shader: &mut Shader, function: Function, copier: &mut Copier) {
        // The calls whose expanded bodies the walk is inside. Each stays, just after its body, until
        // the walk gets to that body's return.
        let mut open_calls = Vec::new();
        let mut last_done = shader.body_start(function);
        while let Some(inst) = shader.next(last_done) {
            match shader.op(inst) {
                Op::Call(callee) if self.inlined[callee] => {
                    self.expand(shader, inst, callee, copier);
                    open_calls.push(inst);
                }
                // Replacing inner results first keeps chains of aliases short.
                Op::Return if let Some(call) = open_calls.pop() => {
                    match shader.srcs(inst).next() {
                        Some(result) => replace_value(shader, call.value(), result),
                        None => shader.remove(call),
                    }
                    shader.remove(inst);
                }
                _ => last_done = inst,
            }
        }
    }

    /// Puts the body of `callee`, with its one return, just before `call`.
    fn expand(&mut self, shader: &mut Shader, call: Inst, callee: Function, copier: &mut Copier) {
        let first = shader.after(shader.body_start(callee));
        let last = shader.before(shader.body_end(callee));
        let before_call = shader.before(call);
        self.graph.nodes[callee].sites -= 1;
        let needs_copy = self.graph.nodes[callee].sites > 0 || self.survives(callee);
        if needs_copy {
            copier.copy_range(shader, first, last, call);
            copier.forget();
        } else {
            shader.move_range(first, last, call);
        }

        mark_inlined(shader, shader.after(before_call), call);

        let arguments: Values = shader.srcs(call).collect();
        let callee_return = shader.before(call);
        debug_assert_eq!(shader.op(callee_return), Op::Return);
        let mut inst = shader.after(before_call);
        while inst != callee_return {
            if let Some(LoadParam { index }) = shader.intrinsic(inst) {
                replace_value(shader, inst.value(), arguments[index as usize]);
            } else if needs_copy && let Op::Call(inner) = shader.op(inst) {
                // The copy is one more call, so an earlier one must not take that function's body.
                self.graph.nodes[inner].sites += 1;
            }
            inst = shader.after(inst);
        }
    }
}
