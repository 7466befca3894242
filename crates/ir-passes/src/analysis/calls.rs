//! Which function calls which. The validator rejects recursion, so the graph has no cycle.

use ir_core::{Function, Op, Shader, Table, Value};

use super::globals::named_at_module_level;

/// One call in a function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub(crate) callee: Function,
    /// How many constructs are around it.
    pub(crate) depth: u32,
}

/// What one function holds, and how the others use it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// How many instructions and markers it has.
    pub(crate) size: u64,
    /// How deeply its constructs nest.
    pub(crate) depth: u32,
    /// Whether it returns from inside a construct.
    pub(crate) returns_early: bool,
    pub(crate) calls: Vec<Call>,
    /// How many calls to it can be reached.
    pub(crate) sites: u64,
    /// The greatest nesting depth of those calls.
    pub(crate) deepest_site: u32,
    /// Whether it is an entry point or an opaque instruction names it, so that it has to stay.
    pub(crate) pinned: bool,
    /// Whether an entry point can reach it. If not, the other fields are not filled in.
    pub(crate) reached: bool,
    /// The functions that its opaque instructions name, until they have been taken as roots.
    named_functions: Vec<Function>,
}

/// The functions that the entry points can reach. Without entry points, that is all of them.
pub(crate) struct CallGraph {
    pub(crate) nodes: Table<Function, Node>,
    /// Each reachable function, after all that it calls.
    pub(crate) callees_first: Vec<Function>,
}

/// A function on the path of the depth-first search.
struct Visit {
    function: Function,
    /// How many of its calls have been followed.
    calls_done: usize,
}

impl CallGraph {
    pub(crate) fn new(shader: &Shader) -> Self {
        let mut graph = Self {
            nodes: Table::new(),
            callees_first: Vec::new(),
        };
        let mut roots = find_roots(shader);
        // A stack of its own, since a long chain of calls would overflow the real one.
        let mut path = Vec::new();
        while let Some(root) = roots.pop() {
            graph.nodes[root].pinned = true;
            path.extend(graph.reach(shader, root));
            while let Some(visit) = path.last_mut() {
                let caller = &mut graph.nodes[visit.function];
                if let Some(&call) = caller.calls.get(visit.calls_done) {
                    visit.calls_done += 1;
                    let callee = &mut graph.nodes[call.callee];
                    callee.sites += 1;
                    callee.deepest_site = callee.deepest_site.max(call.depth);
                    path.extend(graph.reach(shader, call.callee));
                } else {
                    roots.append(&mut caller.named_functions);
                    graph.callees_first.push(visit.function);
                    path.pop();
                }
            }
        }
        graph
    }

    /// Fills in what `function` holds and starts a visit to it, unless it has been reached before.
    fn reach(&mut self, shader: &Shader, function: Function) -> Option<Visit> {
        let node = &mut self.nodes[function];
        if node.reached {
            return None;
        }
        node.reached = true;
        let mut depth = 0;
        for inst in shader.body(function) {
            node.size += 1;
            match shader.op(inst) {
                Op::Block(_) | Op::If(_) | Op::Loop(_) | Op::Switch(_) => {
                    depth += 1;
                    node.depth = node.depth.max(depth);
                }
                // The body's own end is at depth 0.
                Op::End(_) if depth > 0 => depth -= 1,
                Op::Return => node.returns_early |= depth > 0,
                Op::Call(callee) => node.calls.push(Call { callee, depth }),
                Op::Opaque(_) => {
                    let named = shader.srcs(inst).filter_map(|src| as_function(shader, src));
                    node.named_functions.extend(named);
                }
                _ => {}
            }
        }
        Some(Visit {
            function,
            calls_done: 0,
        })
    }
}

/// The functions that something outside all functions needs.
fn find_roots(shader: &Shader) -> Vec<Function> {
    if shader.entry_points.is_empty() {
        return shader.functions().collect();
    }
    let entries = shader.entry_points.iter();
    let mut roots: Vec<Function> = entries.map(|entry| entry.function).collect();
    if shader.functions().nth(1).is_some() {
        let named = named_at_module_level(shader);
        roots.extend(named.filter_map(|value| as_function(shader, value)));
    }
    roots
}

fn as_function(shader: &Shader, value: Value) -> Option<Function> {
    match shader.op(value) {
        Op::FunctionRef(function) => Some(function),
        _ => None,
    }
}
