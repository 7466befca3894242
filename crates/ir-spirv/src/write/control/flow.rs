//! What is reachable, how each construct is left, and which parameters need a phi.

use std::ops::Range;

use ir_core::intrinsics::DiscardIf;
use ir_core::{Function, Inst, Label, Op, Shader, Table, Value};

/// The control flow of every function. Unreachable code is left out, and never looked at.
pub(in crate::write) struct Flow {
    order: Vec<Inst>,
    bodies: Table<Function, Range<usize>>,
    nests: Table<Label, Nest>,
    /// The constructs, in the order that they open.
    heads: Vec<Label>,
    jumps: Vec<Jump>,
    last_jump: Table<Label, Option<usize>>,
    /// For a parameter that gets one value from everywhere, that value.
    same: Table<Value, Option<Value>>,
    /// The values that such a parameter stands for.
    stands_in: Table<Value, bool>,
    /// Labels that are reached in a way for which SPIR-V has no form, inner ones first.
    pub(super) misfits: Vec<Label>,
}

/// Where a construct stands. Keyed by its head.
#[derive(Clone, Copy, Default)]
struct Nest {
    parent: Option<Label>,
    depth: u32,
    /// Whether a jump leaves it from inside another construct.
    left_early: bool,
    /// The innermost loop, the innermost block that is left early, and the innermost construct that
    /// SPIR-V can break from. Each may be this one.
    in_loop: Option<Label>,
    in_block: Option<Label>,
    breakable: Option<Label>,
}

/// A reachable jump.
#[derive(Clone, Copy)]
pub(in crate::write) struct Jump {
    pub(in crate::write) inst: Inst,
    /// The head of the innermost construct around it.
    pub(super) inside: Label,
    /// The region that it leaves of the construct that it goes to.
    from_region: Label,
    /// The previous jump to the same label.
    earlier: Option<usize>,
}

/// A region that the walk is in.
struct Open {
    region: Label,
    /// The least depth that control escapes to, from this region and from those before it.
    escape: u32,
    earlier_escape: u32,
}

impl Flow {
    pub(in crate::write) fn new(shader: &Shader) -> Self {
        let mut flow = Self {
            order: Vec::with_capacity(shader.inst_bound()),
            bodies: Table::new(),
            nests: Table::with_bound(shader.label_bound()),
            heads: Vec::new(),
            jumps: Vec::new(),
            last_jump: Table::with_bound(shader.label_bound()),
            same: Table::new(),
            stands_in: Table::new(),
            misfits: Vec::new(),
        };
        let mut open = Vec::new();
        for function in shader.functions() {
            let start = flow.order.len();
            let mut next = Some(shader.body_start(function));
            while let Some(inst) = next {
                next = flow.visit(shader, inst, &mut open);
            }
            flow.bodies[function] = start..flow.order.len();
        }
        for &head in &flow.heads {
            let nest = flow.nests[head];
            let outer = nest
                .parent
                .map_or_else(Nest::default, |parent| flow.nests[parent]);
            let is_loop = matches!(shader.label_op(head), Op::Loop(_));
            let breaks = is_loop || nest.left_early || shader.label_op(head) == Op::Switch(head);
            flow.nests[head].in_loop = is_loop.then_some(head).or(outer.in_loop);
            let is_block = nest.left_early && shader.label_op(head) == Op::Block(head);
            flow.nests[head].in_block = is_block.then_some(head).or(outer.in_block);
            flow.nests[head].breakable = breaks.then_some(head).or(outer.breakable);
        }
        flow
    }

    /// Records `inst`, and returns the next reachable instruction.
    #[inline]
    fn visit(&mut self, shader: &Shader, inst: Inst, open: &mut Vec<Open>) -> Option<Inst> {
        let op = shader.op(inst);
        self.order.push(inst);
        let Some(label) = op.label() else {
            let escape = match op {
                Op::Jump(target) => self.jump(shader, inst, target, open),
                Op::Return | Op::Unreachable => 0,
                Op::Intrinsic(..) if shader.is::<DiscardIf>(inst) => 0,
                _ => return shader.next(inst),
            };
            let innermost = open.last_mut()?;
            innermost.escape = innermost.escape.min(escape);
            return shader.next(inst);
        };
        if op.is_head() {
            let parent = open.last().map(|outer| shader.head(outer.region));
            self.nests[label] = Nest {
                parent,
                depth: open.len() as u32,
                ..Nest::default()
            };
            self.heads.push(label);
            open.push(Open {
                region: label,
                escape: u32::MAX,
                earlier_escape: u32::MAX,
            });
            return shader.next(inst);
        }

        let closed = open.pop()?;
        let head = shader.head(label);
        let mut escape = closed.escape.min(closed.earlier_escape);
        if let Op::Continue(part) = shader.label_op(closed.region) {
            self.find_trivial(shader, head);
            if self.is_jumped_to(part) && closed.escape <= self.nests[head].depth {
                self.misfits.push(part);
            }
        }
        self.find_trivial(shader, label);
        let reached = self.is_reached(shader, label);
        let nested = || self.jumps_to(label).any(|jump| jump.inside != head);
        let fits = match (op, shader.label_op(head)) {
            (Op::Case(_), _) | (Op::End(_), Op::If(_)) => !nested(),
            _ => true,
        };
        if !fits {
            self.misfits.push(label);
        }
        if let Op::End(_) = op {
            // What follows an end that nothing reaches is, to SPIR-V, one more way out.
            if !reached {
                escape = 0;
            }
            let outer = open.last_mut()?;
            outer.escape = outer.escape.min(escape);
        } else {
            open.push(Open {
                region: label,
                escape: u32::MAX,
                earlier_escape: escape,
            });
        }
        let region = open.last()?.region;
        if reached {
            shader.next(inst)
        } else {
            Some(shader.marker(shader.next_label(region)))
        }
    }

    /// Records a jump, and returns the depth that it escapes to, if a continue part may not.
    fn jump(&mut self, shader: &Shader, inst: Inst, target: Label, open: &[Open]) -> u32 {
        let region = open.last().expect("a jump is inside a body").region;
        let head = shader.head(target);
        let inside = shader.head(region);
        let from_region = open[self.nests[head].depth as usize].region;
        let earlier = self.last_jump[target].replace(self.jumps.len());
        self.jumps.push(Jump {
            inst,
            inside,
            from_region,
            earlier,
        });
        self.nests[head].left_early |= inside != head;
        if target == head || is_back_edge_test(shader, region, target) {
            return u32::MAX;
        }
        self.nests[head].depth
    }

    fn find_trivial(&mut self, shader: &Shader, label: Label) {
        let enters = match shader.label_op(label) {
            Op::Loop(_) => true,
            Op::Case(_) => is_picked(shader, label),
            _ => false,
        };
        let entry = enters.then(|| shader.marker(label));
        for (index, &param) in shader.params(label).iter().enumerate() {
            let edges = entry
                .into_iter()
                .chain(self.jumps_to(label).map(|jump| jump.inst));
            let mut values = edges
                .map(|edge| self.resolve(shader.src(edge, index)))
                .filter(|&v| v != param);
            let first = values.next();
            if values.all(|value| Some(value) == first) {
                drop(values);
                self.same[param] = first;
                if let Some(value) = first {
                    self.stands_in[value] = true;
                }
            }
        }
    }

    /// The reachable instructions and markers of a function, in order. The marker of a label that
    /// is not reached is there, but not the rest of its region.
    pub(in crate::write) fn body(&self, function: Function) -> &[Inst] {
        &self.order[self.bodies[function].clone()]
    }

    /// How many instructions all the bodies have.
    pub(in crate::write) fn inst_count(&self) -> usize {
        self.order.len()
    }

    /// The value that stands for `value`: itself, unless it is a parameter that needs no phi.
    #[inline]
    pub(in crate::write) fn resolve(&self, mut value: Value) -> Value {
        while let Some(same) = self.same[value] {
            value = same;
        }
        value
    }

    pub(in crate::write) fn needs_phi(&self, param: Value) -> bool {
        self.same[param].is_none()
    }

    /// Whether code outside the region of `value` may use it without a phi.
    pub(in crate::write) fn leaves_its_region(&self, value: Value) -> bool {
        self.stands_in[value]
    }

    pub(super) fn is_jumped_to(&self, label: Label) -> bool {
        self.last_jump[label].is_some()
    }

    pub(super) fn is_reached(&self, shader: &Shader, label: Label) -> bool {
        match shader.label_op(label) {
            Op::Case(_) => is_picked(shader, label) || self.is_jumped_to(label),
            Op::Continue(_) | Op::End(_) => self.is_jumped_to(label),
            _ => true,
        }
    }

    pub(super) fn is_left_early(&self, head: Label) -> bool {
        self.nests[head].left_early
    }

    pub(super) fn parent(&self, head: Label) -> Option<Label> {
        self.nests[head].parent
    }

    pub(in crate::write) fn heads(&self) -> &[Label] {
        &self.heads
    }

    pub(super) fn jumps(&self) -> &[Jump] {
        &self.jumps
    }

    pub(in crate::write) fn jumps_to(&self, label: Label) -> impl Iterator<Item = Jump> + Clone {
        let at = |index: Option<usize>| index.map(|index| self.jumps[index]);
        std::iter::successors(at(self.last_jump[label]), move |jump| at(jump.earlier))
    }

    /// For each switch whose end is reached by several jumps, all from one case: another case.
    pub(super) fn idle_cases(&self, shader: &Shader) -> impl Iterator<Item = Label> {
        let switches = self
            .heads
            .iter()
            .filter(|&&head| shader.label_op(head) == Op::Switch(head));
        switches.filter_map(|&head| {
            let mut exits = self.jumps_to(shader.end(head)).map(|jump| jump.from_region);
            let busy = exits.next()?;
            if exits.next()? != busy || exits.any(|case| case != busy) {
                return None;
            }
            shader
                .cases(head)
                .find(|&case| case != busy && is_picked(shader, case))
        })
    }

    /// The construct that a jump from directly inside `inside` has to stop at, on its way to `target`.
    ///
    /// SPIR-V can also leave a loop from a switch inside it, but naga then leaves only the switch.
    /// A loop can be continued from a switch, unless that stands for a block: SPIRV-Cross writes
    /// such a switch as a loop of its own.
    pub(super) fn blocker(&self, shader: &Shader, inside: Label, target: Label) -> Option<Label> {
        let head = shader.head(target);
        let Nest {
            in_loop,
            in_block,
            breakable,
            ..
        } = self.nests[inside];
        let is_between = |other: Label| self.nests[other].depth > self.nests[head].depth;
        let continues = in_loop == Some(head) && target != shader.end(head);
        if continues && !in_block.is_some_and(is_between) {
            return None;
        }
        breakable.filter(|&other| is_between(other))
    }
}

/// Whether the switch itself can go to `case`.
pub(super) fn is_picked(shader: &Shader, case: Label) -> bool {
    let selectors = shader.selectors(case);
    selectors.default || !selectors.values.is_empty()
}

/// Where the region that `label` opens goes, if it is only a jump.
pub(super) fn lone_jump(shader: &Shader, label: Label) -> Option<Label> {
    match shader.op(shader.after(shader.marker(label))) {
        Op::Jump(target) => Some(target),
        _ => None,
    }
}

/// Whether `region` is the exit of an if that is the condition of a loop's back edge.
pub(super) fn is_back_edge_test(shader: &Shader, region: Label, target: Label) -> bool {
    let (head, end) = (shader.head(region), shader.end(region));
    let other = if region == head {
        shader.next_label(head)
    } else {
        head
    };
    shader.label_op(head) == Op::If(head)
        && shader.op(shader.after(shader.marker(end))) == Op::Jump(shader.head(target))
        && target == shader.end(target)
        && lone_jump(shader, region).is_some()
        && lone_jump(shader, other) == Some(end)
}
