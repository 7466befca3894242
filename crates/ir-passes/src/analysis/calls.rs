//! Which function calls which.

use ir_core::{Function, Op, Shader, Table, Value};

use super::globals::named_at_module_level;

/// What one function holds, and how the others use it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// Its instructions and markers.
    pub(crate) size: u64,
    /// How deeply its constructs nest.
    pub(crate) depth: u32,
    /// Whether it returns from inside a construct.
    pub(crate) returns_early: bool,
    /// The functions that it calls, each with the nesting depth of the call.
    pub(crate) calls: Vec<(Function, u32)>,
    /// The functions that its opaque instructions name.
    references: Vec<Function>,
    /// How many calls to it can be reached.
    pub(crate) sites: u64,
    /// The greatest nesting depth of those calls.
    pub(crate) deepest_site: u32,
    /// Whether it is an entry point or an opaque instruction names it, so that it has to stay.
    pub(crate) pinned: bool,
    /// Whether an entry point can reach it.
    pub(crate) reached: bool,
}

/// The functions that the entry points can reach. Without entry points, that is all of them.
pub(crate) struct CallGraph {
    pub(crate) nodes: Table<Function, Node>,
    /// Each reachable function, after all that it calls.
    pub(crate) callees_first: Vec<Function>,
}

fn as_function(shader: &Shader, value: Value) -> Option<Function> {
    if let Op::FunctionRef(function) = shader.op(value) {
        Some(function)
    } else {
        None
    }
}

impl CallGraph {
    pub(crate) fn new(shader: &Shader) -> Self {
        let mut roots: Vec<_> = shader
            .entry_points
            .iter()
            .map(|entry| entry.function)
            .collect();
        if roots.is_empty() {
            roots.extend(shader.functions());
        } else if shader.functions().nth(1).is_some() {
            roots.extend(named_at_module_level(shader).filter_map(|it| as_function(shader, it)));
        }
        let mut graph = Self {
            nodes: Table::new(),
            callees_first: Vec::new(),
        };
        let mut path = Vec::new();
        while let Some(root) = roots.pop() {
            graph.nodes[root].pinned = true;
            graph.enter(shader, root, &mut path);
            while let Some((function, next)) = path.pop() {
                if let Some(&(callee, depth)) = graph.nodes[function].calls.get(next) {
                    path.push((function, next + 1));
                    let node = &mut graph.nodes[callee];
                    node.sites += 1;
                    node.deepest_site = node.deepest_site.max(depth);
                    graph.enter(shader, callee, &mut path);
                } else {
                    roots.append(&mut graph.nodes[function].references);
                    graph.callees_first.push(function);
                }
            }
        }
        graph
    }

    fn enter(&mut self, shader: &Shader, function: Function, path: &mut Vec<(Function, usize)>) {
        let node = &mut self.nodes[function];
        if std::mem::replace(&mut node.reached, true) {
            return;
        }
        path.push((function, 0));
        let mut depth = 0;
        for inst in shader.body(function) {
            node.size += 1;
            match shader.op(inst) {
                Op::Block(_) | Op::If(_) | Op::Loop(_) | Op::Switch(_) => {
                    depth += 1;
                    node.depth = node.depth.max(depth);
                }
                Op::End(_) => depth = depth.saturating_sub(1),
                Op::Return => node.returns_early |= depth > 0,
                Op::Call(callee) => node.calls.push((callee, depth)),
                Op::Opaque(_) => {
                    node.references
                        .extend(shader.srcs(inst).filter_map(|it| as_function(shader, it)));
                }
                _ => {}
            }
        }
    }
}
