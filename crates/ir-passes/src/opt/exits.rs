//! Rewriting early exits from blocks as plain nested ifs.
//!
//! An *exit* is a jump to the end of a block. Inlined returns and unrolled breaks leave them behind.
//! SPIR-V has no block, so each one that stays costs a construct in the output. Two steps remove
//! most exits, and `simplify` then dissolves the block:
//!
//! ```text
//! block ^0 {                 block ^0 {                   block ^0 {
//!   if %c {                    if %c {                      %r = if %c {
//!     break ^0, 1                break ^0, 1                  yield 1
//!   }                 =>       } else {            =>       } else {
//!   %x = work()                  %x = work()                  %x = work()
//!   break ^0, %x                 break ^0, %x                 yield %x
//! }                            }                            }
//!                              unreachable                  break ^0, %r
//!                            }                            }
//! ```
//!
//! 1. On the way into an if that holds an exit, the code after it moves into the arm that goes on.
//! 2. On the way out of a construct that only an exit follows, the same exits inside it go to the
//!    construct's own end instead, and their arguments become its results.
//!
//! Neither step copies an instruction or changes which invocations run it, so derivatives and
//! subgroup operations see the same neighbours.

use ir_builder::Progress;
use ir_core::{Function, Inst, Label, Op, Shader, Table, Type, Value, Values};

use crate::analysis::lists::Lists;
use crate::debug::repeat_records_before_jump;
use crate::edit::{add_param_like, replace_value};
use crate::growth::MAX_NESTING;

/// The most arguments that step 2 may add to one construct. Each of the construct's own jumps has to
/// pass all the arguments of the exit.
const MAX_NEW_ARGUMENTS: usize = 1 << 14;

/// Nests the code of blocks so that fewer jumps leave them early.
#[tracing::instrument(level = "debug", skip_all)]
pub fn nest_early_exits(shader: &mut Shader) -> Progress {
    let mut progress = Progress::Unchanged;
    let mut nester = Nester::default();
    for function in shader.functions_to_edit() {
        nester.survey(shader, function);
        let mut inst = shader.body_start(function);
        let last = shader.body_end(function);
        while inst != last {
            match shader.op(inst) {
                Op::If(head) | Op::Loop(head) | Op::Switch(head) if !nester.has_any_exit[head] => {
                    inst = shader.marker(shader.end(head));
                }
                op if op.is_control() => progress |= nester.visit(shader, inst),
                _ => {}
            }
            inst = shader.after(inst);
        }
        nester.open.clear();
    }
    progress
}

/// A construct that the walk is inside.
struct OpenConstruct {
    /// The label of the region that the walk is in.
    region: Label,
    /// Where the exits inside it start in [`Nester::exits`].
    first_exit: usize,
}

/// A construct that the survey is inside.
#[derive(Default)]
struct SurveyedConstruct {
    /// The depth of the outermost block that something in it leaves.
    outermost_left: Option<u32>,
}

impl SurveyedConstruct {
    fn note_exit(&mut self, depth: u32) {
        self.outermost_left = Some(self.outermost_left.map_or(depth, |other| other.min(depth)));
    }
}

#[derive(Default)]
struct Nester {
    /// The jumps to each label.
    jumps: Lists<Label, Inst>,
    /// For each head, whether something inside leaves an enclosing block.
    holds_exit: Table<Label, bool>,
    /// For each head, whether anything inside leaves any block. The walk skips the others.
    has_any_exit: Table<Label, bool>,
    /// For each block, how many constructs are around it.
    depths: Table<Label, u32>,
    /// How many more levels of nesting the function can take.
    headroom: u32,
    open: Vec<OpenConstruct>,
    /// The exits that the walk has passed, from blocks that are still open.
    exits: Vec<Inst>,
}

/// The end of the block that `inst` leaves, if it is an exit.
fn exit_target(shader: &Shader, inst: Inst) -> Option<Label> {
    let Op::Jump(target) = shader.op(inst) else {
        return None;
    };
    matches!(shader.label_op(shader.head(target)), Op::Block(_)).then_some(target)
}

/// The last instruction of each arm of the if `head`.
fn arm_terminators(shader: &Shader, head: Label) -> [Inst; 2] {
    [head, shader.next_label(head)].map(|arm| shader.terminator(arm))
}

impl Nester {
    /// Finds the jumps of `function`, the constructs that hold exits, and the headroom.
    fn survey(&mut self, shader: &Shader, function: Function) {
        let mut open = Vec::<SurveyedConstruct>::new();
        let mut deepest = 0;
        for inst in shader.body(function) {
            let op = shader.op(inst);
            match op {
                Op::Jump(target) => {
                    self.jumps.push(target, inst);
                    if exit_target(shader, inst).is_some() {
                        let innermost = open.last_mut().expect("a jump is in a body");
                        innermost.note_exit(self.depths[shader.head(target)]);
                    }
                }
                Op::End(end) => {
                    let ended = open.pop().expect("an end has a head");
                    if let Some(depth) = ended.outermost_left {
                        self.has_any_exit[shader.head(end)] = true;
                        self.holds_exit[shader.head(end)] = (depth as usize) < open.len();
                        if let Some(outer) = open.last_mut() {
                            outer.note_exit(depth);
                        }
                    }
                }
                _ if op.is_head() => {
                    if let Op::Block(head) = op {
                        self.depths[head] = open.len() as u32;
                    }
                    open.push(SurveyedConstruct::default());
                    deepest = deepest.max(open.len() as u32);
                }
                _ => {}
            }
        }
        self.headroom = MAX_NESTING.saturating_sub(deepest);
    }

    fn visit(&mut self, shader: &mut Shader, inst: Inst) -> Progress {
        let op = shader.op(inst);
        let Some(label) = op.label() else {
            if exit_target(shader, inst).is_some() {
                self.exits.push(inst);
            }
            return Progress::Unchanged;
        };
        if let Op::End(end) = op {
            let construct = self.open.pop().expect("an end has a head");
            return self.take_over_exits(shader, end, construct.first_exit);
        }
        if !op.is_head() {
            let construct = self.open.last_mut().expect("a region is in a construct");
            construct.region = label;
            return Progress::Unchanged;
        }
        let progress = match op {
            Op::If(head) if self.holds_exit[head] => self.move_rest_into_arm(shader, head),
            _ => Progress::Unchanged,
        };
        self.open.push(OpenConstruct {
            region: label,
            first_exit: self.exits.len(),
        });
        progress
    }

    /// Step 1: moves the rest of the region after the if `head`, which must end with an exit, to
    /// where the if's arms go on.
    fn move_rest_into_arm(&mut self, shader: &mut Shader, head: Label) -> Progress {
        let end = shader.end(head);
        let region = self.open.last().expect("an if is in a body").region;
        let rest_first = shader.after(shader.marker(end));
        let exit = shader.terminator(region);
        let Some(target) = exit_target(shader, exit) else {
            return Progress::Unchanged;
        };
        let arm_ends = arm_terminators(shader, head);
        let yields: Vec<Inst> = self.jumps.get(end).collect();
        if yields.is_empty() || !yields.iter().all(|jump| arm_ends.contains(jump)) {
            return Progress::Unchanged;
        }

        let region_close = shader.after(exit);
        if rest_first == exit {
            // The rest is only the exit, so each arm can have its own.
            for &jump in &yields {
                repeat_records_before_jump(shader, exit, end, jump);
                let arguments = arguments_by_way_of(shader, exit, end, jump);
                shader.set_op(jump, Op::Jump(target));
                shader.set_srcs(jump, &arguments);
            }
            shader.remove_debug_records(exit, exit);
            shader.remove(exit);
        } else if let [jump] = yields[..]
            && (self.open.len() as u32) < self.headroom
        {
            for (position, &result) in Values::from(shader.params(end)).iter().enumerate() {
                replace_value(shader, result, shader.src(jump, position));
            }
            shader.move_debug_records(jump, rest_first);
            shader.move_range(rest_first, exit, jump);
            shader.remove(jump);
        } else {
            return Progress::Unchanged;
        }
        shader.retain_params(end, |_| false);
        shader.insert(region_close, Op::Unreachable, Type::VOID, &[]);
        self.jumps.clear(end);
        Progress::Changed
    }

    /// Step 2: sends the exits inside the construct that ends at `end` to that end, and leaves one
    /// exit after it. They are those from `first_exit` on.
    fn take_over_exits(&mut self, shader: &mut Shader, end: Label, first_exit: usize) -> Progress {
        if let Op::Block(_) = shader.label_op(shader.head(end)) {
            // The exits from this block stop here. They may not be those that the survey found.
            self.jumps.clear(end);
            let ends_here = |jump: &mut Inst| shader.op(*jump) == Op::Jump(end);
            for jump in self.exits.extract_if(first_exit.., ends_here) {
                self.jumps.push(end, jump);
            }
        }
        let Some(target) = self.common_target(shader, end, first_exit) else {
            return Progress::Unchanged;
        };

        let following = shader.after(shader.marker(end));
        for jump in self.jumps.get(end) {
            repeat_records_before_jump(shader, following, end, jump);
            let arguments = arguments_by_way_of(shader, following, end, jump);
            shader.set_srcs(jump, &arguments);
        }
        shader.remove_debug_records(following, following);
        shader.retain_params(end, |_| false);
        let mut results = Values::new();
        for &param in &Values::from(shader.params(target)) {
            results.push(add_param_like(shader, end, param));
        }
        for exit in self.exits.drain(first_exit..) {
            shader.set_op(exit, Op::Jump(end));
        }
        shader.set_op(following, Op::Jump(target));
        shader.set_srcs(following, &results);
        Progress::Changed
    }

    /// Where all the exits inside a construct go, if it can take them over: every invocation that
    /// reaches its end must go straight on to the same place.
    fn common_target(&self, shader: &Shader, end: Label, first_exit: usize) -> Option<Label> {
        let exits = &self.exits[first_exit..];
        let Op::Jump(target) = shader.op(*exits.last()?) else {
            return None;
        };
        let following = shader.op(shader.after(shader.marker(end)));
        let never_ends = following == Op::Unreachable && self.jumps.is_empty(end);
        if !never_ends && following != Op::Jump(target) {
            return None;
        }
        // A jump from deep inside an if to its end would be as awkward as the exit was.
        let head = shader.head(end);
        let is_if = matches!(shader.label_op(head), Op::If(_));
        let can_redirect = |exit: &Inst| {
            shader.op(*exit) == Op::Jump(target)
                && (!is_if || arm_terminators(shader, head).contains(exit))
        };
        if !exits.iter().all(can_redirect) {
            return None;
        }
        let new_arguments = self.jumps.get(end).count() * shader.params(target).len();
        (new_arguments <= MAX_NEW_ARGUMENTS).then_some(target)
    }
}

/// The arguments of `exit` for an invocation that got to `end` by `jump`: each result of that
/// construct is replaced by what `jump` passes for it.
fn arguments_by_way_of(shader: &Shader, exit: Inst, end: Label, jump: Inst) -> Values {
    let substitute = |argument: Value| {
        if shader.op(argument) != Op::Param(end) {
            return argument;
        }
        let mut results = shader.params(end).iter();
        let position = results.position(|&result| result == argument);
        shader.src(jump, position.expect("a label lists its parameters"))
    };
    shader.srcs(exit).map(substitute).collect()
}
