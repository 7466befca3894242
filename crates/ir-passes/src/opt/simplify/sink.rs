//! Sinking what both arms of an if end with to after it.
//!
//! ```text
//! if %c {                          %v = if %c {
//!   store @out, %a                   yield %a
//! } else {                 =>      } else {
//!   store @out, %b                   yield %b
//! }                                }
//!                                  store @out, %v
//! ```
//!
//! The arms are then often empty enough to [flatten](super::flatten). The same goes for two ALU
//! operations that make one result of the if, and differ in one operand.
//!
//! Each invocation runs one of the two instructions just before it leaves the if, and now runs the
//! same just after. Only the company differs: the invocations of both arms run it together. That
//! rules out a store whose descriptor index has to be uniform, and one that the other arm may be
//! waiting for.

use ir_core::intrinsics::Store;
use ir_core::{Flags, Inst, Label, Op, Shader, Value, Values};

use super::Walk;
use super::memory::is_only_for_stores;
use crate::analysis::uniformity::needs_uniform_index;
use crate::edit::replace_value;

/// The most instructions that are sunk out of one if.
const MAX_SUNK: usize = 16;
/// Which source of a `store` is the value.
const STORE_VALUE_SRC: usize = 1;
/// Which source of a semantic output store is the value.
const OUTPUT_VALUE_SRC: usize = 0;

/// The last instructions of the two arms, where one after the if can replace them.
struct Pair {
    insts: [Inst; 2],
    /// The one source in which they differ, if they do.
    differing_src: Option<usize>,
    /// Which result of the if they are, unless they are stores.
    result: Option<usize>,
}

impl Walk<'_> {
    /// Sinks pairs of instructions from the ends of the arms of the if `head`, while there are any.
    pub(super) fn sink_common_code(&mut self, head: Label) {
        if !self.options.restructure {
            return;
        }
        let end = self.shader.end(head);
        let Some(yields) = self.arm_yields(head) else {
            return;
        };
        // An invocation that gets to the end by a third jump has run neither instruction.
        if self.state.jumps.get(end).nth(yields.len()).is_some() {
            return;
        }
        for _ in 0..MAX_SUNK {
            let Some(pair) = last_pair(self.shader, yields) else {
                return;
            };
            sink(self.shader, pair, yields, end);
            self.changed = true;
        }
    }
}

/// The instructions just before `yields`, if they can be sunk.
fn last_pair(shader: &Shader, yields: [Inst; 2]) -> Option<Pair> {
    let insts = yields.map(|jump| shader.before(jump));
    let [in_then, in_else] = insts;
    if shader.op(in_then) != shader.op(in_else) || shader.ty(in_then) != shader.ty(in_else) {
        return None;
    }
    let src_pairs = shader.srcs(in_then).zip(shader.srcs(in_else));
    let mut differing = src_pairs
        .enumerate()
        .filter_map(|(position, (ours, theirs))| (ours != theirs).then_some(position));
    let differing_src = differing.next();
    if differing.next().is_some() {
        return None;
    }
    let operands = differing_src.map(|position| insts.map(|inst| shader.src(inst, position)));

    let result = if let Op::Alu(_) = shader.op(in_then) {
        // An operand that stops being a constant can make an operation much slower.
        if operands
            .iter()
            .flatten()
            .any(|&src| shader.is_constant(src))
        {
            return None;
        }
        Some(sole_result(shader, yields, insts)?)
    } else {
        let value_src = value_src_of_movable_store(shader, in_then)?;
        if differing_src.is_some_and(|position| position != value_src) {
            return None;
        }
        None
    };
    let can_pass = operands.is_none_or(|operands| can_be_result(shader, operands));
    can_pass.then_some(Pair {
        insts,
        differing_src,
        result,
    })
}

/// Which source of `inst` is the value, if it is a store that may leave its arm.
fn value_src_of_movable_store(shader: &Shader, inst: Inst) -> Option<usize> {
    if let Some(store) = shader.intrinsic::<Store>(inst) {
        let can_move = !store.access.is_ordered() && !needs_uniform_index(shader, inst);
        return can_move.then_some(STORE_VALUE_SRC);
    }
    let access = shader.io_access(inst)?;
    access.is_store().then_some(OUTPUT_VALUE_SRC)
}

/// Whether the two arms can yield these values as one result.
fn can_be_result(shader: &Shader, [in_then, in_else]: [Value; 2]) -> bool {
    let ty = shader.ty(in_then);
    ty == shader.ty(in_else)
        && ty.is_scalar_or_vector()
        && shader.origin.can_compute(ty)
        && !is_only_for_stores(shader, in_then)
        && !is_only_for_stores(shader, in_else)
}

/// The position at which each of `yields` passes its instruction, if both pass it only there.
fn sole_result(shader: &Shader, yields: [Inst; 2], insts: [Inst; 2]) -> Option<usize> {
    let [then_value, else_value] = insts.map(Inst::value);
    let arguments = shader.srcs(yields[0]).zip(shader.srcs(yields[1]));
    let mut result = None;
    for (position, (from_then, from_else)) in arguments.enumerate() {
        match (from_then == then_value, from_else == else_value) {
            (false, false) => {}
            (true, true) if result.is_none() => result = Some(position),
            _ => return None,
        }
    }
    result
}

/// Replaces `pair` by one instruction after `end`. The source in which they differ becomes a result.
fn sink(shader: &mut Shader, pair: Pair, yields: [Inst; 2], end: Label) {
    let [in_then, in_else] = pair.insts;
    let srcs: Values = shader.srcs(in_then).collect();
    let after_if = shader.after(shader.marker(end));
    let sunk = shader.insert(after_if, shader.op(in_then), shader.ty(in_then), &srcs);
    shader.set_flags(sunk, shader.flags(in_then).merge(shader.flags(in_else)));
    shader.set_loc(sunk, shader.loc(in_then));

    if let Some(position) = pair.differing_src {
        let then_src = srcs[position];
        let else_src = shader.src(in_else, position);
        let param = shader.add_param(end, shader.ty(then_src));
        let relaxed = shader.flags(then_src) & shader.flags(else_src) & Flags::RELAXED;
        shader.set_flags(param, relaxed);
        shader.push_src(yields[0], then_src);
        shader.push_src(yields[1], else_src);
        shader.set_src(sunk, position, param);
    }
    if let Some(result) = pair.result {
        replace_value(shader, shader.params(end)[result], sunk.value());
        shader.retain_params(end, |position| position != result);
        for jump in yields {
            shader.retain_srcs(jump, |position| position != result);
        }
    }
    shader.remove(in_then);
    shader.remove(in_else);
}
