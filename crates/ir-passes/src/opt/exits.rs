//! Early exits from blocks, which inlined returns leave behind, as plain structured code.
//!
//! Going down, the code after an if that has one arm leave the block moves into the other arm.
//! Coming back up, a construct that its region ends with takes over the exits inside it, and hands
//! their arguments on as its results. Either way the same invocations run each instruction.

use ir_builder::Progress;
use ir_core::{Inst, Label, Op, Shader, Table, Type, Value, Values};

use crate::analysis::lists::Lists;
use crate::edit::add_param_like;
use crate::growth::MAX_NESTING;

/// A construct that takes over an exit passes all the exit's arguments on each of its own jumps.
const MAX_NEW_ARGUMENTS: usize = 1 << 14;

/// Nests the code of blocks so that fewer jumps leave them early.
#[tracing::instrument(level = "debug", skip_all)]
pub fn nest_early_exits(shader: &mut Shader) -> Progress {
    let mut progress = Progress::Unchanged;
    let mut nester = Nester::default();
    for function in shader.functions_to_edit() {
        nester.survey(shader, function);
        let mut inst = shader.body_start(function);
        while inst != shader.body_end(function) {
            progress |= nester.visit(shader, inst);
            inst = shader.after(inst);
        }
        nester.open.clear();
    }
    progress
}

/// A construct that the walk is inside.
struct Open {
    region: Label,
    /// How many exits had been passed at its start.
    exits_before: usize,
}

#[derive(Default)]
struct Nester {
    jumps: Lists<Label, Inst>,
    /// For each head, whether something inside leaves an enclosing block.
    holds_exit: Table<Label, bool>,
    /// For each head, how many constructs are around it.
    depths: Table<Label, usize>,
    /// How many more levels of nesting the function can take.
    headroom: u32,
    open: Vec<Open>,
    /// The jumps to the ends of blocks that have been passed.
    exits: Vec<Inst>,
}

/// The end of the block that `inst` leaves, if it is such a jump.
fn left_block(shader: &Shader, inst: Inst) -> Option<Label> {
    let Op::Jump(target) = shader.op(inst) else {
        return None;
    };
    matches!(shader.label_op(shader.head(target)), Op::Block(_)).then_some(target)
}

impl Nester {
    fn survey(&mut self, shader: &Shader, function: ir_core::Function) {
        // For each open construct, the depth of the outermost block that it leaves.
        let mut leaves = Vec::<usize>::new();
        let mut deepest = 0;
        for inst in shader.body(function) {
            match shader.op(inst) {
                Op::Jump(target) => {
                    self.jumps.push(target, inst);
                    if let (Some(_), Some(last)) = (left_block(shader, inst), leaves.last_mut()) {
                        *last = self.depths[shader.head(target)].min(*last);
                    }
                }
                Op::End(end) => {
                    let inner = leaves.pop().unwrap_or(0);
                    self.holds_exit[shader.head(end)] = inner < leaves.len();
                    leaves
                        .last_mut()
                        .into_iter()
                        .for_each(|last| *last = inner.min(*last));
                }
                op if op.is_head() => {
                    op.label()
                        .into_iter()
                        .for_each(|head| self.depths[head] = leaves.len());
                    leaves.push(usize::MAX);
                    deepest = deepest.max(leaves.len() as u32);
                }
                _ => {}
            }
        }
        self.headroom = MAX_NESTING.saturating_sub(deepest);
    }

    fn visit(&mut self, shader: &mut Shader, inst: Inst) -> Progress {
        let op = shader.op(inst);
        match (op, op.label()) {
            (Op::End(end), _) => {
                let open = self.open.pop().expect("an open construct");
                return self.take_over_exits(shader, end, open.exits_before);
            }
            (_, Some(head)) if op.is_head() => {
                let sunk = matches!(op, Op::If(_))
                    && self.holds_exit[head]
                    && self.sink_rest(shader, head);
                self.open.push(Open {
                    region: head,
                    exits_before: self.exits.len(),
                });
                return sunk.into();
            }
            (_, Some(label)) => self.open.last_mut().expect("an open construct").region = label,
            _ => self.exits.extend(left_block(shader, inst).map(|_| inst)),
        }
        Progress::Unchanged
    }

    /// Moves what follows an if, up to the exit that ends its region, to the ends of its arms.
    fn sink_rest(&mut self, shader: &mut Shader, head: Label) -> bool {
        let (end, region) = (shader.end(head), self.open.last().expect("a body").region);
        let (first, last) = (shader.after(shader.marker(end)), shader.terminator(region));
        let Some(exit) = left_block(shader, last) else {
            return false;
        };
        let arms = [head, shader.next_label(head)].map(|arm| shader.terminator(arm));
        let yields: Vec<Inst> = self.jumps.get(end).collect();
        if yields.is_empty() || !yields.iter().all(|jump| arms.contains(jump)) {
            return false;
        }
        let closing = shader.after(last);
        if first == last {
            for &jump in &yields {
                let arguments = substituted(shader, last, end, jump);
                shader.set_op(jump, Op::Jump(exit));
                shader.set_srcs(jump, &arguments);
            }
            shader.remove(last);
        } else if let [jump] = yields[..]
            && (self.open.len() as u32) < self.headroom
        {
            for (position, &result) in Values::from(shader.params(end)).iter().enumerate() {
                crate::edit::replace_value(shader, result, shader.src(jump, position));
            }
            shader.move_range(first, last, jump);
            shader.remove(jump);
        } else {
            return false;
        }
        shader.retain_params(end, |_| false);
        shader.insert(closing, Op::Unreachable, Type::VOID, &[]);
        self.jumps.clear(end);
        true
    }

    /// If nothing but an exit follows the construct, sends the same exits inside it to its end.
    fn take_over_exits(&mut self, shader: &mut Shader, end: Label, from: usize) -> Progress {
        let (head, after) = (shader.head(end), shader.after(shader.marker(end)));
        if let Op::Block(_) = shader.label_op(head) {
            // Which jumps go to a block's end has changed since the survey.
            self.jumps.clear(end);
            let own = self
                .exits
                .extract_if(from.., |&mut jump| shader.op(jump) == Op::Jump(end));
            own.for_each(|jump| self.jumps.push(end, jump));
        }
        let never_ends = shader.op(after) == Op::Unreachable && self.jumps.is_empty(end);
        let Some(Op::Jump(exit)) = self.exits[from..].last().map(|&jump| shader.op(jump)) else {
            return Progress::Unchanged;
        };
        let is_if = matches!(shader.label_op(head), Op::If(_));
        let ends_arm = |jump: Inst| {
            [head, shader.next_label(head)]
                .iter()
                .any(|&it| shader.terminator(it) == jump)
        };
        let suits = |&jump: &Inst| shader.op(jump) == Op::Jump(exit) && (!is_if || ends_arm(jump));
        if !(never_ends || shader.op(after) == Op::Jump(exit))
            || !self.exits[from..].iter().all(suits)
            || self.jumps.get(end).count() * shader.params(exit).len() > MAX_NEW_ARGUMENTS
        {
            return Progress::Unchanged;
        }
        for jump in self.jumps.get(end) {
            let arguments = substituted(shader, after, end, jump);
            shader.set_srcs(jump, &arguments);
        }
        shader.retain_params(end, |_| false);
        let results: Values = Values::from(shader.params(exit))
            .iter()
            .map(|&it| add_param_like(shader, end, it))
            .collect();
        self.exits
            .drain(from..)
            .for_each(|jump| shader.set_op(jump, Op::Jump(end)));
        shader.set_op(after, Op::Jump(exit));
        shader.set_srcs(after, &results);
        Progress::Changed
    }
}

/// The arguments of `exit` for an invocation that got to `end` by `jump`.
fn substituted(shader: &Shader, exit: Inst, end: Label, jump: Inst) -> Values {
    let argument = |src: Value| {
        let is_result = shader.op(src) == Op::Param(end);
        let position = is_result.then(|| shader.params(end).iter().position(|&it| it == src));
        position
            .flatten()
            .map_or(src, |position| shader.src(jump, position))
    };
    shader.srcs(exit).map(argument).collect()
}
