//! Unrolling loops whose trip count is known.

use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{Load, Store};
use ir_core::{
    Construct, Copier, Flags, Inst, Label, Modes, Op, Scalar, Shader, Table, Traits, Value, Values,
};

use super::Unroll;
use crate::analysis::{TripCount, TripCounts};
use crate::edit::add_param_like;
use crate::growth::Budget;

/// The most instructions that a loop nest may become.
const MAX_SIZE: u32 = 4096;
/// The most iterations and instructions of a loop that counts as short.
const SHORT_REPEATS: u32 = 32;
const SHORT_SIZE: u32 = 512;
/// The instructions that it takes to be a loop, besides its parameters.
const LOOP_OVERHEAD: u32 = 5;

/// Unrolls the innermost loops that `policy` picks, taking what that adds out of `budget`.
pub(super) fn unroll_within(shader: &mut Shader, policy: Unroll, budget: &mut Budget) -> Progress {
    if policy == Unroll::Never {
        return Progress::Unchanged;
    }
    let (counts, mut copier, mut kinds) = (TripCounts::new(shader), Copier::within(), Table::new());
    let mut latest = None;
    for &head in counts.loops() {
        let (span, flags) = (counts.span(shader, head), shader.flags(shader.marker(head)));
        let size = span.len() as u32;
        if flags.contains(Flags::DONT_UNROLL)
            || latest.is_some_and(|it| span.contains(&it))
            || size > MAX_SIZE
        {
            continue;
        }
        let limit = if policy == Unroll::Smaller {
            SHORT_REPEATS
        } else {
            u32::MAX
        };
        let Some(count) = counts.get(shader, head, limit.min(MAX_SIZE / size)) else {
            continue;
        };
        let (cost, growth) = (
            Cost::of(shader, head, count, &mut kinds),
            size * count.repeats,
        );
        let short = count.repeats <= SHORT_REPEATS && growth <= SHORT_SIZE;
        let faster = short || cost.indexes_registers || flags.contains(Flags::UNROLL);
        let wanted = cost.unrolled <= cost.rolled || (policy == Unroll::Faster && faster);
        if wanted && budget.try_spend(growth.into()) {
            unroll(shader, head, count, &mut copier);
            latest = Some(span.start);
        }
    }
    latest.is_some().into()
}

/// What becomes of a value in an unrolled loop.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// It is the same in each iteration.
    #[default]
    Invariant,
    /// It is another constant in each, or a constant path into a variable.
    Folds,
    Varies,
}

/// An estimate of a loop's instructions.
struct Cost {
    rolled: u32,
    unrolled: u32,
    /// Whether its counter indexes something that lives in registers once the index is constant.
    indexes_registers: bool,
}

impl Cost {
    fn of(shader: &Shader, head: Label, count: TripCount, kinds: &mut Table<Value, Kind>) -> Self {
        let (start, end) = (shader.marker(head), shader.marker(shader.end(head)));
        let (second, params) = (shader.next_label(head), shader.params(head));
        for (&param, first) in params.iter().zip(shader.srcs(start)) {
            let counts = shader.ty(param).is_int() && shader.is_constant(first);
            kinds[param] = if counts { Kind::Folds } else { Kind::Varies };
        }
        let rolled = LOOP_OVERHEAD + params.len() as u32;
        let mut cost = Self {
            rolled,
            unrolled: 0,
            indexes_registers: false,
        };
        let runs = count.repeats + u32::from(!precedes_work(shader, head, count.test));
        for inst in shader.range(shader.after(start), shader.before(end)) {
            let op = shader.op(inst);
            let weight = match op {
                Op::Else(_) | Op::End(_) | Op::Continue(_) | Op::Case(_) | Op::Member(_) => 0,
                Op::Jump(target) if shader.head(target) == head => 0,
                Op::Jump(target) if target == shader.end(count.test) => 0,
                _ => 1,
            };
            let results = op.label().map_or(&[][..], |label| shader.params(label));
            results
                .iter()
                .for_each(|&param| kinds[param] = Kind::Varies);
            let weight = weight
                + if op == Op::Continue(second) {
                    0
                } else {
                    results.len() as u32
                };
            let kind = if op == Op::If(count.test) {
                Kind::Folds
            } else {
                cost.kind(shader, inst, kinds)
            };
            kinds[inst.value()] = kind;
            cost.rolled += weight;
            cost.unrolled += match kind {
                Kind::Invariant => weight,
                Kind::Folds => 0,
                Kind::Varies => weight * runs,
            };
        }
        for inst in shader.range(start, end) {
            kinds[inst.value()] = Kind::Invariant;
        }
        cost
    }

    fn kind(&mut self, shader: &Shader, inst: Inst, kinds: &Table<Value, Kind>) -> Kind {
        let worst = shader
            .srcs(inst)
            .map(|src| kinds[src])
            .max()
            .unwrap_or_default();
        let known = |src: Value| kinds[src] == Kind::Folds || shader.is_constant(src);
        let own = Modes::FUNCTION | Modes::PRIVATE;
        let is_in = |modes: Modes, it| {
            shader
                .mode(it)
                .is_some_and(|mode| modes.contains(mode.set()))
        };
        if shader.is::<Load>(inst) || shader.is::<Store>(inst) {
            let pointer = shader.src(inst, 0);
            if kinds[pointer] == Kind::Folds && is_in(own, pointer) {
                // A table's element is a constant, and any other is whatever was stored.
                return Kind::Folds;
            }
        }
        match shader.op(inst) {
            Op::Element | Op::Member(_) if worst == Kind::Folds => {
                self.indexes_registers |= is_in(own | Modes::INPUT | Modes::OUTPUT, inst.value());
                if is_in(own, inst.value()) {
                    Kind::Folds
                } else {
                    Kind::Varies
                }
            }
            _ if !shader.effects(inst).has(Traits::CAN_REORDER) => Kind::Varies,
            _ if worst != Kind::Folds => worst,
            Op::Alu(_) | Op::Construct | Op::Extract(_)
                if shader
                    .srcs(inst)
                    .all(|src| known(src) && !shader.is::<Load>(src)) =>
            {
                Kind::Folds
            }
            _ => Kind::Varies,
        }
    }
}

/// Whether the exit test comes at the start of the body, so that the last pass does no work.
fn precedes_work(shader: &Shader, head: Label, test: Label) -> bool {
    let start = shader.range(shader.marker(head), shader.terminator(head));
    start.take(4).any(|inst| inst == shader.marker(test))
}

/// Replaces a loop by a block that holds, for each iteration, a block with the body and then the
/// continue part. The last iteration's test is made a constant, and the forward walk does the rest.
fn unroll(shader: &mut Shader, head: Label, count: TripCount, copier: &mut Copier) {
    let (second, end, start) = (
        shader.next_label(head),
        shader.end(head),
        shader.marker(head),
    );
    let back = shader.terminator(second);
    let outer = shader.insert_construct(start, Construct::Block, &[]);
    let exit = shader.end(outer);
    let cursor = shader.marker(exit);
    let mut carried: Values = shader.srcs(start).collect();
    for _ in 0..=count.repeats {
        copier.forget();
        copier.map_label(end, exit);
        shader
            .params(head)
            .iter()
            .zip(&carried)
            .for_each(|(&it, &now)| copier.map_value(it, now));
        let body = shader.insert_construct(cursor, Construct::Block, &[]);
        let body_end = shader.end(body);
        copier.map_label(second, body_end);
        for &param in &Values::from(shader.params(second)) {
            copier.map_value(param, add_param_like(shader, body_end, param));
        }
        let first = shader.after(start);
        copier.copy_range(
            shader,
            first,
            shader.terminator(head),
            shader.marker(body_end),
        );
        let first = shader.after(shader.marker(second));
        if first != back {
            copier.copy_range(shader, first, shader.before(back), cursor);
        }
        carried = shader
            .srcs(back)
            .map(|src| copier.mapped(src).unwrap_or(src))
            .collect();
    }
    let last_test = copier
        .mapped(shader.marker(count.test).value())
        .expect("the test was copied");
    let leaves = shader.constant(Scalar::Bool, count.leaves_on.into());
    shader.set_src(last_test.inst(), 0, leaves);
    Builder::at(shader, cursor).unreachable();
    for &result in &Values::from(shader.params(end)) {
        let new = add_param_like(shader, exit, result);
        shader.replace(result, new);
    }
    shader.remove_construct(head);
}
