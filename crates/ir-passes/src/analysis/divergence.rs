//! Which values are the same in all active invocations of a subgroup.
//!
//! Such a value is *uniform*, and a GPU can keep it in one scalar register or branch on it without
//! masking. Any other is *divergent*. That has three causes:
//!
//! ```text
//! %id = load_local_invocation_index                 ; it differs by its nature
//! %low = ult %id, 8                                 ; one of its sources does
//! %n = if %low { yield 1 } else { yield 2 }         ; invocations get to it by different ways
//! ```
//!
//! A value leaves a construct only as a parameter, so the last cause affects only parameters. The
//! analysis builds one graph, in which an edge means "if this is divergent, so is that", and marks
//! what can be reached from the values of the first kind. Its nodes are:
//!
//! | node | when it is divergent |
//! |---|---|
//! | a value | as above |
//! | a construct's head | it *splits*: invocations that enter together may take different ways |
//! | any other marker | some invocations may jump to its label while others do not |
//! | a *crossing* | the jumps from inside one construct to one label beyond it are divergent |
//!
//! What is not reached has no cause to differ, so values that only feed each other in a loop stay
//! uniform.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use ir_builder::Progress;
use ir_core::intrinsics::{Load, LoadSystemValue, Reduce, Scan};
use ir_core::{BuiltIn, Flags, Handle, Inst, Label, Mode, Op, Shader, Traits, Type};

/// The system values that are the same throughout a subgroup.
const UNIFORM_BUILT_INS: [BuiltIn; 10] = [
    BuiltIn::NUM_WORKGROUPS,
    BuiltIn::WORKGROUP_SIZE,
    BuiltIn::WORKGROUP_ID,
    BuiltIn::SUBGROUP_SIZE,
    BuiltIn::NUM_SUBGROUPS,
    BuiltIn::SUBGROUP_ID,
    BuiltIn::BASE_VERTEX,
    BuiltIn::BASE_INSTANCE,
    BuiltIn::DRAW_INDEX,
    BuiltIn::DEVICE_INDEX,
];

/// What an instruction's result does, whatever control flow it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Divergence {
    /// It is the same in all active invocations, whatever its sources.
    Uniform,
    /// It is the same where its sources are.
    FollowsSources,
    /// It can differ, whatever its sources.
    Divergent,
}

impl Divergence {
    /// What the declaration and the operands of `inst` say.
    pub fn of(shader: &Shader, inst: Inst) -> Self {
        let effects = shader.effects(inst);
        if effects.has(Traits::UNIFORM)
            || loads_uniform_built_in(shader, inst)
            || reduces_whole_subgroup(shader, inst)
        {
            Self::Uniform
        } else if effects.has(Traits::DIVERGENT) || loads_per_invocation_memory(shader, inst) {
            Self::Divergent
        } else {
            Self::FollowsSources
        }
    }
}

fn loads_uniform_built_in(shader: &Shader, inst: Inst) -> bool {
    let load = shader.intrinsic::<LoadSystemValue>(inst);
    load.is_some_and(|load| UNIFORM_BUILT_INS.contains(&load.which))
}

fn reduces_whole_subgroup(shader: &Shader, inst: Inst) -> bool {
    let reduce = shader.intrinsic::<Reduce>(inst);
    reduce.is_some_and(|reduce| reduce.scan == Scan::Reduce && reduce.cluster == 0)
}

/// Whether `inst` loads from memory in which one address means another place in each invocation.
fn loads_per_invocation_memory(shader: &Shader, inst: Inst) -> bool {
    let Some(Load { pointer, .. }) = shader.intrinsic(inst) else {
        return false;
    };
    matches!(
        shader.mode(pointer),
        Some(Mode::Function | Mode::Private | Mode::Input | Mode::Output | Mode::Other(_))
    )
}

/// Sets [`Flags::UNIFORM`] on each result and parameter that is uniform, and clears it on the rest.
/// `rule` is [`Divergence::of`], or a backend's refinement of it.
#[tracing::instrument(level = "debug", skip_all)]
pub fn mark_uniform(shader: &mut Shader, rule: impl Fn(&Shader, Inst) -> Divergence) -> Progress {
    let mut graph = Graph::new(shader);
    let mut values = Vec::with_capacity(shader.inst_bound());
    for inst in shader.all_insts() {
        graph.add(shader, inst, &rule);
        if let Some(label) = shader.op(inst).label() {
            values.extend(shader.params(label).iter().map(|param| param.inst()));
        }
        if shader.ty(inst) != Type::VOID {
            values.push(inst);
        }
    }

    let is_divergent = graph.find_divergent();
    let mut progress = Progress::Unchanged;
    for value in values {
        let old = shader.flags(value);
        let new = old.without(Flags::UNIFORM) | Flags::UNIFORM.when(!is_divergent[value.index()]);
        shader.set_flags(value, new);
        progress |= (old != new).into();
    }
    progress
}

/// A node of the graph. An instruction's has the instruction's index, and crossings come after those.
#[derive(Clone, Copy)]
struct Node(u32);

impl Node {
    fn of(inst: impl Into<Inst>) -> Self {
        Self(inst.into().index() as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// An entry in the linked list of the edges from one node.
struct Edge {
    to: Node,
    /// The position of the edge that was added before it from the same node.
    previous: Option<u32>,
}

struct Graph {
    /// For each node, the position in `edges` of the latest edge from it.
    last_edges: Vec<Option<u32>>,
    edges: Vec<Edge>,
    /// The nodes that are divergent by their nature.
    seeds: Vec<Node>,
    /// The heads of the constructs that the walk is in.
    open: Vec<Label>,
    /// By the head of the construct that is left, and the label that is jumped to.
    crossings: HashMap<(Label, Label), Node>,
}

impl Graph {
    fn new(shader: &Shader) -> Self {
        Self {
            last_edges: vec![None; shader.inst_bound()],
            // Most instructions have two sources.
            edges: Vec::with_capacity(2 * shader.inst_bound()),
            seeds: Vec::new(),
            open: Vec::new(),
            crossings: HashMap::new(),
        }
    }

    /// Notes that if `from` is divergent, so is `to`.
    fn add_edge(&mut self, from: Node, to: Node) {
        let previous = self.last_edges[from.index()].replace(self.edges.len() as u32);
        self.edges.push(Edge { to, previous });
    }

    fn add(&mut self, shader: &Shader, inst: Inst, rule: impl Fn(&Shader, Inst) -> Divergence) {
        let op = shader.op(inst);
        match op {
            Op::Loop(head) => self.add_arguments(shader, inst, head),
            Op::Jump(target) => {
                self.add_arguments(shader, inst, target);
                self.add_crossings(shader, target);
            }
            Op::Case(label) | Op::Continue(label) | Op::End(label) => {
                self.add_arguments(shader, inst, label);
                self.add_join(shader, label);
            }
            // An if or a switch splits if its condition is divergent.
            _ if op.is_control() => self.add_sources(shader, inst),
            _ => match rule(shader, inst) {
                Divergence::Uniform => {}
                Divergence::FollowsSources => self.add_sources(shader, inst),
                Divergence::Divergent => self.seeds.push(Node::of(inst)),
            },
        }
        if op.is_head() {
            self.open.extend(op.label());
        } else if let Op::End(_) = op {
            self.open.pop();
        }
    }

    fn add_sources(&mut self, shader: &Shader, inst: Inst) {
        for src in shader.srcs(inst) {
            self.add_edge(Node::of(src), Node::of(inst));
        }
    }

    /// A parameter of `label` is divergent if what `edge` passes for it is.
    fn add_arguments(&mut self, shader: &Shader, edge: Inst, label: Label) {
        for (argument, &param) in shader.srcs(edge).zip(shader.params(label)) {
            self.add_edge(Node::of(argument), Node::of(param));
        }
    }

    /// A construct splits if only some invocations jump to one of its labels. The parameters where
    /// they meet again are then divergent.
    fn add_join(&mut self, shader: &Shader, label: Label) {
        let marker = Node::of(shader.marker(label));
        let head = Node::of(shader.marker(shader.head(label)));
        self.add_edge(marker, head);
        // A divergent break splits a loop, but does not part the invocations that go round again.
        let cause = match shader.label_op(label) {
            Op::Continue(_) => marker,
            _ => head,
        };
        for &param in shader.params(label) {
            self.add_edge(cause, Node::of(param));
        }
    }

    /// A jump to `target` is divergent if a construct that it leaves splits. So this makes a chain
    /// of crossings, from the innermost construct out to the target's marker.
    ///
    /// Jumps to one label share their chains, which keeps many jumps out of a deep nest linear.
    fn add_crossings(&mut self, shader: &Shader, target: Label) {
        let owner = shader.head(target);
        let mut inner_crossing = None;
        for depth in (0..self.open.len()).rev() {
            let head = self.open[depth];
            if head == owner {
                break;
            }
            let crossing = match self.crossings.entry((head, target)) {
                Entry::Occupied(entry) => {
                    // The rest of the chain is there already.
                    let crossing = *entry.get();
                    if let Some(inner) = inner_crossing {
                        self.add_edge(inner, crossing);
                    }
                    return;
                }
                Entry::Vacant(entry) => *entry.insert(Node(self.last_edges.len() as u32)),
            };
            self.last_edges.push(None);
            self.add_edge(Node::of(shader.marker(head)), crossing);
            if let Some(inner) = inner_crossing {
                self.add_edge(inner, crossing);
            }
            inner_crossing = Some(crossing);
        }
        if let Some(outermost) = inner_crossing {
            self.add_edge(outermost, Node::of(shader.marker(target)));
        }
    }

    /// For each node, whether a seed reaches it.
    fn find_divergent(self) -> Vec<bool> {
        let mut is_divergent = vec![false; self.last_edges.len()];
        let mut pending = self.seeds;
        while let Some(node) = pending.pop() {
            if is_divergent[node.index()] {
                continue;
            }
            is_divergent[node.index()] = true;
            let mut next_edge = self.last_edges[node.index()];
            while let Some(position) = next_edge {
                let edge = &self.edges[position as usize];
                pending.push(edge.to);
                next_edge = edge.previous;
            }
        }
        is_divergent
    }
}
