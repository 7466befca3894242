//! What is reachable, how each construct is left, and which parameters need a phi.
//!
//! One walk over each function finds all three. It also lists the labels that are reached in a way
//! that SPIR-V forbids, for `legalize` to mend:
//!
//! - the end of an `if`, or a case, that is jumped to from inside a nested construct;
//! - a loop's continue part that leaves the loop other than by a test on its back edge.

use std::ops::Range;

use ir_core::intrinsics::DiscardIf;
use ir_core::{AluOp, Flags, Function, Inst, Label, Op, Shader, Table, Value};

/// The control flow of every function. Unreachable code is left out, and never looked at.
pub(in crate::write) struct Flow {
    /// The reachable instructions and markers of all functions.
    order: Vec<Inst>,
    /// Each function's part of `order`.
    bodies: Table<Function, Range<usize>>,
    nesting: Table<Label, Nesting>,
    /// The constructs, in the order that they open.
    heads: Vec<Label>,
    jumps: Vec<Jump>,
    /// The head of a list, in `jumps`, of the jumps to each label.
    last_jump: Table<Label, Option<u32>>,
    /// For a parameter that gets the same value by every edge, that value. It needs no phi.
    only_value: Table<Value, Option<Value>>,
    /// Whether a value is the only value of some parameter.
    replaces_param: Table<Value, bool>,
    /// Labels that are reached in a way that SPIR-V forbids, inner ones first.
    pub(super) illegal_labels: Vec<Label>,
    /// The parameters and selects whose types are not numeric, in program order.
    pub(super) choices: Vec<Value>,
    /// Every flag that any instruction or parameter has.
    pub(in crate::write) flags: Flags,
}

/// Where a construct stands. Keyed by its head.
#[derive(Clone, Copy, Default)]
struct Nesting {
    parent: Option<Label>,
    /// How many constructs are around it. A function's body has depth 0.
    depth: u32,
    /// Whether a jump goes to one of its labels from inside another construct.
    left_early: bool,
    /// The innermost loop. Like the next two, it may be this construct itself.
    in_loop: Option<Label>,
    /// The innermost `block` that is left early.
    in_block: Option<Label>,
    /// The innermost construct that is written as a loop or a switch.
    breakable: Option<Label>,
}

/// A reachable jump.
#[derive(Clone, Copy)]
pub(in crate::write) struct Jump {
    pub(in crate::write) inst: Inst,
    /// The head of the innermost construct around it.
    pub(super) inside: Label,
    /// Which region of the target's construct it lies in, at any depth.
    from_region: Label,
    /// The previous jump to the same label.
    earlier: Option<u32>,
}

/// A region that the walk is in.
///
/// Its *escape* is the depth of the outermost construct that control goes to from inside it. That
/// tells whether a continue part leaves its loop.
struct OpenRegion {
    region: Label,
    escape: u32,
    /// The least escape of the regions before it in its construct.
    earlier_escape: u32,
}

/// The escape of a region that nothing has left so far.
const NO_ESCAPE: u32 = u32::MAX;
/// The escape of a region that returns or discards.
const LEAVES_FUNCTION: u32 = 0;

impl Flow {
    pub(in crate::write) fn new(shader: &Shader) -> Self {
        let mut flow = Self {
            order: Vec::with_capacity(shader.inst_bound()),
            bodies: Table::new(),
            nesting: Table::with_bound(shader.label_bound()),
            heads: Vec::new(),
            jumps: Vec::with_capacity(shader.label_bound()),
            last_jump: Table::with_bound(shader.label_bound()),
            only_value: Table::new(),
            replaces_param: Table::new(),
            illegal_labels: Vec::new(),
            choices: Vec::new(),
            flags: Flags::NONE,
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
        flow.find_enclosing_constructs(shader);
        flow
    }

    /// Fills in what each construct lies in. A parent opens before its children, and so is done
    /// first.
    fn find_enclosing_constructs(&mut self, shader: &Shader) {
        for &head in &self.heads {
            let outer = self.nesting[head]
                .parent
                .map_or_else(Nesting::default, |parent| self.nesting[parent]);
            let nesting = &mut self.nesting[head];
            let op = shader.label_op(head);
            let is_loop = op == Op::Loop(head);
            let is_block = op == Op::Block(head) && nesting.left_early;
            let is_breakable = is_loop || op == Op::Switch(head) || nesting.left_early;
            nesting.in_loop = is_loop.then_some(head).or(outer.in_loop);
            nesting.in_block = is_block.then_some(head).or(outer.in_block);
            nesting.breakable = is_breakable.then_some(head).or(outer.breakable);
        }
    }

    /// Records `inst`, and returns the next reachable instruction.
    #[inline]
    fn visit(&mut self, shader: &Shader, inst: Inst, open: &mut Vec<OpenRegion>) -> Option<Inst> {
        let op = shader.op(inst);
        self.order.push(inst);
        self.flags |= shader.flags(inst);
        let Some(label) = op.label() else {
            let escape = match op {
                Op::Alu(AluOp::Select) if !shader.ty(inst).is_numeric() => {
                    self.choices.push(inst.value());
                    return shader.next(inst);
                }
                Op::Jump(target) => self.jump(shader, inst, target, open),
                Op::Return | Op::Unreachable => LEAVES_FUNCTION,
                Op::Intrinsic(..) if shader.is::<DiscardIf>(inst) => LEAVES_FUNCTION,
                _ => return shader.next(inst),
            };
            let innermost = open.last_mut()?;
            innermost.escape = innermost.escape.min(escape);
            return shader.next(inst);
        };
        for &param in shader.params(label) {
            self.flags |= shader.flags(param);
            if !shader.ty(param).is_numeric() {
                self.choices.push(param);
            }
        }
        if op.is_head() {
            let parent = open.last().map(|outer| shader.head(outer.region));
            self.nesting[label] = Nesting {
                parent,
                depth: open.len() as u32,
                ..Nesting::default()
            };
            self.heads.push(label);
            open.push(OpenRegion {
                region: label,
                escape: NO_ESCAPE,
                earlier_escape: NO_ESCAPE,
            });
            return shader.next(inst);
        }

        self.close_region(shader, label, open)
    }

    /// Ends the innermost region at `label`, and returns the next reachable instruction.
    fn close_region(
        &mut self,
        shader: &Shader,
        label: Label,
        open: &mut Vec<OpenRegion>,
    ) -> Option<Inst> {
        let marker = shader.marker(label);
        let op = shader.op(marker);
        let closed = open.pop()?;
        let head = shader.head(label);
        let mut escape = closed.escape.min(closed.earlier_escape);
        if let Op::Continue(part) = shader.label_op(closed.region) {
            // The loop's back edge has been seen now.
            self.find_trivial_phis(shader, head);
            if self.is_jumped_to(part) && closed.escape <= self.nesting[head].depth {
                self.illegal_labels.push(part);
            }
        }
        self.find_trivial_phis(shader, label);
        let reached = self.is_reached(shader, label);
        let is_only_for_direct_jumps = matches!(
            (op, shader.label_op(head)),
            (Op::Case(_), _) | (Op::End(_), Op::If(_))
        );
        if is_only_for_direct_jumps && self.jumps_to(label).any(|jump| jump.inside != head) {
            self.illegal_labels.push(label);
        }
        if let Op::End(_) = op {
            // An end that nothing reaches is written as `OpUnreachable`, which is one more way out.
            if !reached {
                escape = LEAVES_FUNCTION;
            }
            let outer = open.last_mut()?;
            outer.escape = outer.escape.min(escape);
        } else {
            open.push(OpenRegion {
                region: label,
                escape: NO_ESCAPE,
                earlier_escape: escape,
            });
        }
        let region = open.last()?.region;
        if reached {
            shader.next(marker)
        } else {
            // Skip to the end of the region.
            Some(shader.marker(shader.next_label(region)))
        }
    }

    /// Records a jump, and returns its escape. The jumps that a continue part may make have none.
    fn jump(&mut self, shader: &Shader, inst: Inst, target: Label, open: &[OpenRegion]) -> u32 {
        let region = open.last().expect("a jump is inside a body").region;
        let head = shader.head(target);
        let inside = shader.head(region);
        let from_region = open[self.nesting[head].depth as usize].region;
        let earlier = self.last_jump[target].replace(self.jumps.len() as u32);
        self.jumps.push(Jump {
            inst,
            inside,
            from_region,
            earlier,
        });
        self.nesting[head].left_early |= inside != head;
        if target == head || is_back_edge_test(shader, region, target) {
            return NO_ESCAPE;
        }
        self.nesting[head].depth
    }

    /// Finds the parameters of `label` that get the same value by every edge.
    fn find_trivial_phis(&mut self, shader: &Shader, label: Label) {
        if shader.params(label).is_empty() {
            return;
        }
        // The marker of a loop or a case holds the values that come in without a jump.
        let marker_is_edge = match shader.label_op(label) {
            Op::Loop(_) => true,
            Op::Case(_) => is_selected(shader, label),
            _ => false,
        };
        let entry = marker_is_edge.then(|| shader.marker(label));
        for (position, &param) in shader.params(label).iter().enumerate() {
            let jumps = self.jumps_to(label).map(|jump| jump.inst);
            let edges = entry.into_iter().chain(jumps);
            // An edge that hands a parameter back to itself brings nothing new.
            let values = edges
                .map(|edge| self.resolve(shader.src(edge, position)))
                .filter(|&value| value != param);
            if let Some(value) = all_the_same(values) {
                self.only_value[param] = Some(value);
                self.replaces_param[value] = true;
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
        while let Some(only) = self.only_value[value] {
            value = only;
        }
        value
    }

    pub(in crate::write) fn needs_phi(&self, param: Value) -> bool {
        self.only_value[param].is_none()
    }

    /// Whether code outside the region of `value` may use it without a phi.
    pub(in crate::write) fn leaves_its_region(&self, value: Value) -> bool {
        self.replaces_param[value]
    }

    pub(super) fn is_jumped_to(&self, label: Label) -> bool {
        self.last_jump[label].is_some()
    }

    pub(super) fn is_reached(&self, shader: &Shader, label: Label) -> bool {
        match shader.label_op(label) {
            Op::Case(_) => is_selected(shader, label) || self.is_jumped_to(label),
            Op::Continue(_) | Op::End(_) => self.is_jumped_to(label),
            _ => true,
        }
    }

    pub(super) fn is_left_early(&self, head: Label) -> bool {
        self.nesting[head].left_early
    }

    pub(super) fn parent(&self, head: Label) -> Option<Label> {
        self.nesting[head].parent
    }

    pub(in crate::write) fn heads(&self) -> &[Label] {
        &self.heads
    }

    pub(super) fn jumps(&self) -> &[Jump] {
        &self.jumps
    }

    /// The reachable jumps to `label`, latest first.
    pub(in crate::write) fn jumps_to(&self, label: Label) -> impl Iterator<Item = Jump> + Clone {
        let at = |index: Option<u32>| index.map(|index| self.jumps[index as usize]);
        std::iter::successors(at(self.last_jump[label]), move |jump| at(jump.earlier))
    }

    /// For each switch whose end is reached by several jumps, all from one case: another case of
    /// it.
    pub(super) fn idle_cases(&self, shader: &Shader) -> impl Iterator<Item = Label> {
        let switches = self
            .heads
            .iter()
            .filter(|&&head| shader.label_op(head) == Op::Switch(head));
        switches.filter_map(|&head| {
            let mut exits = self.jumps_to(shader.end(head)).map(|jump| jump.from_region);
            let exiting_case = exits.next()?;
            if exits.next()? != exiting_case || exits.any(|case| case != exiting_case) {
                return None;
            }
            shader
                .cases(head)
                .find(|&case| case != exiting_case && is_selected(shader, case))
        })
    }

    /// The construct at whose end a jump to `target` has to stop first, if there is one. `inside`
    /// is the head of the innermost construct around the jump.
    ///
    /// SPIR-V can also leave a loop from a switch inside it, but naga then leaves only the switch.
    /// A loop can be continued from a switch, unless that stands for a block: SPIRV-Cross writes
    /// such a switch as a loop of its own.
    pub(super) fn blocker(&self, shader: &Shader, inside: Label, target: Label) -> Option<Label> {
        let head = shader.head(target);
        let Nesting {
            in_loop,
            in_block,
            breakable,
            ..
        } = self.nesting[inside];
        let is_between = |other: Label| self.nesting[other].depth > self.nesting[head].depth;
        let continues = in_loop == Some(head) && target != shader.end(head);
        if continues && !in_block.is_some_and(is_between) {
            return None;
        }
        breakable.filter(|&other| is_between(other))
    }
}

/// The one value that `values` consists of, if it is not empty.
fn all_the_same(mut values: impl Iterator<Item = Value>) -> Option<Value> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

/// Whether the switch itself can go to `case`, which otherwise is only fallen into.
pub(super) fn is_selected(shader: &Shader, case: Label) -> bool {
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

/// Whether `region` is the side of an `if` that only jumps to the loop's end `target`, where the
/// `if` does nothing else and is followed directly by the back edge. That is `do { } while (c)`,
/// and the one way in which SPIR-V lets a continue part leave its loop.
pub(super) fn is_back_edge_test(shader: &Shader, region: Label, target: Label) -> bool {
    let head = shader.head(region);
    let end = shader.end(region);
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
