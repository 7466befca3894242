//! Which values are the same in all active invocations of a subgroup.
//!
//! A value leaves a construct only as a parameter, so the analysis is reachability in one graph.
//! Its nodes are values, jumps and markers. A head marker is divergent when the construct *splits*:
//! invocations that enter it together can take different ways through it.

use std::iter::successors;

use hashbrown::HashMap;
use ir_builder::Progress;
use ir_core::intrinsics::{Load, LoadSystemValue, Reduce, Scan};
use ir_core::{BuiltIn, Flags, Handle, Inst, Label, Mode, Op, Shader, Traits, Type};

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
        use BuiltIn as B;
        const UNIFORM: [BuiltIn; 10] = [
            B::NUM_WORKGROUPS,
            B::WORKGROUP_SIZE,
            B::WORKGROUP_ID,
            B::SUBGROUP_SIZE,
            B::NUM_SUBGROUPS,
            B::SUBGROUP_ID,
            B::BASE_VERTEX,
            B::BASE_INSTANCE,
            B::DRAW_INDEX,
            B::DEVICE_INDEX,
        ];
        let effects = shader.effects(inst);
        let is_own = |Load { pointer, .. }| {
            use Mode::*;
            matches!(
                shader.mode(pointer),
                Some(Function | Private | Input | Output | Other(_))
            )
        };
        if effects.has(Traits::UNIFORM)
            || shader
                .intrinsic(inst)
                .is_some_and(|it: LoadSystemValue| UNIFORM.contains(&it.which))
            || matches!(
                shader.intrinsic(inst),
                Some(Reduce {
                    scan: Scan::Reduce,
                    cluster: 0,
                    ..
                })
            )
        {
            Self::Uniform
        } else if effects.has(Traits::DIVERGENT) || shader.intrinsic(inst).is_some_and(is_own) {
            Self::Divergent
        } else {
            Self::FollowsSources
        }
    }
}

/// Sets [`Flags::UNIFORM`] on each result and parameter that is uniform, and clears it on the rest.
/// `rule` is [`Divergence::of`], or a backend's refinement of it.
#[tracing::instrument(level = "debug", skip_all)]
pub fn mark_uniform(shader: &mut Shader, rule: impl Fn(&Shader, Inst) -> Divergence) -> Progress {
    let nodes = shader.inst_bound();
    let mut graph = Graph {
        nodes,
        edges: Vec::with_capacity(2 * nodes),
        ..Graph::default()
    };
    let mut values = Vec::with_capacity(nodes);
    for inst in shader.all_insts() {
        graph.add(shader, inst, &rule);
        let params = shader
            .op(inst)
            .label()
            .map_or(&[][..], |label| shader.params(label));
        values.extend(params.iter().map(|param| param.inst()));
        values.extend((shader.ty(inst) != Type::VOID).then_some(inst));
    }
    let (divergent, mut progress) = (graph.reach(), Progress::Unchanged);
    for value in values {
        let old = shader.flags(value);
        let new = old.without(Flags::UNIFORM) | Flags::UNIFORM.when(!divergent[value.index()]);
        shader.set_flags(value, new);
        progress |= (old != new).into();
    }
    progress
}

#[derive(Default)]
struct Graph {
    nodes: usize,
    /// If the first is divergent, so is the second.
    edges: Vec<(usize, usize)>,
    seeds: Vec<usize>,
    /// The heads of the constructs that the walk is in.
    open: Vec<Label>,
    /// For a construct and a label beyond it: the node for a jump from the one to the other.
    crossings: HashMap<(Label, Label), usize>,
}

impl Graph {
    fn add(&mut self, shader: &Shader, inst: Inst, rule: impl Fn(&Shader, Inst) -> Divergence) {
        let (op, node) = (shader.op(inst), inst.index());
        let pass = |edges: &mut Vec<_>, label| {
            let pairs = shader.srcs(inst).zip(shader.params(label));
            edges.extend(pairs.map(|(argument, param)| (argument.index(), param.index())));
        };
        match op {
            Op::Loop(head) => pass(&mut self.edges, head),
            Op::Jump(target) => {
                pass(&mut self.edges, target);
                self.cross(shader, target);
            }
            Op::Case(label) | Op::Continue(label) | Op::End(label) => {
                pass(&mut self.edges, label);
                // A divergent break does not part the invocations that go round again.
                let head = shader.marker(shader.head(label)).index();
                let parted = if op == Op::Continue(label) {
                    node
                } else {
                    head
                };
                self.edges.push((node, head));
                self.edges.extend(
                    shader
                        .params(label)
                        .iter()
                        .map(|param| (parted, param.index())),
                );
            }
            _ => {
                match if op.is_control() {
                    Divergence::FollowsSources
                } else {
                    rule(shader, inst)
                } {
                    Divergence::Uniform => {}
                    Divergence::Divergent => self.seeds.push(node),
                    Divergence::FollowsSources => {
                        self.edges
                            .extend(shader.srcs(inst).map(|src| (src.index(), node)));
                    }
                }
            }
        }
        if op.is_head() {
            self.open.extend(op.label());
        } else if let Op::End(_) = op {
            self.open.pop();
        }
    }

    /// A jump is divergent if a construct that it leaves splits. Jumps to one label share nodes.
    fn cross(&mut self, shader: &Shader, target: Label) {
        let (owner, mut inner) = (shader.head(target), None);
        for &head in self.open.iter().rev().take_while(|&&head| head != owner) {
            let node = *self.crossings.entry((head, target)).or_insert(self.nodes);
            self.edges
                .extend(inner.replace(node).map(|inner| (inner, node)));
            if node != self.nodes {
                return;
            }
            self.nodes += 1;
            self.edges.push((shader.marker(head).index(), node));
        }
        self.edges
            .extend(inner.map(|inner| (inner, shader.marker(target).index())));
    }

    fn reach(mut self) -> Vec<bool> {
        // For each node, its last edge; each edge then leads on to the one before it.
        let mut last = vec![usize::MAX; self.nodes];
        for (position, (from, _)) in self.edges.iter_mut().enumerate() {
            *from = std::mem::replace(&mut last[*from], position);
        }
        let mut reached = vec![false; self.nodes];
        while let Some(node) = self.seeds.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                let from = successors(self.edges.get(last[node]), |edge| self.edges.get(edge.0));
                self.seeds.extend(from.map(|edge| edge.1));
            }
        }
        reached
    }
}
