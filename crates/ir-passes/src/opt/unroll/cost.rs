//! Estimating how large a loop is once it has been unrolled and simplified.
//!
//! One walk over the loop guesses the [`Fate`] of each value. The estimate only decides whether to
//! unroll, so an error here cannot make a shader wrong.

use ir_core::intrinsics::{Load, Store};
use ir_core::{Inst, Label, Modes, Op, Shader, Table, Traits, Value};

use crate::analysis::trips::TripCount;

/// The instructions that it takes to be a loop in SPIR-V, besides a phi for each parameter.
const LOOP_OVERHEAD: u32 = 5;
/// An exit test among this many first instructions of a loop is taken to come before its work.
const EARLY_TEST_INSTS: usize = 4;
/// Variables that turn into values once all their indices are constant.
const PROMOTABLE: Modes = Modes::FUNCTION.with(Modes::PRIVATE);

/// What becomes of a value when its loop is unrolled, from the best case to the worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// It is the same in each iteration, so its copies merge. So is all that is outside the loop.
    #[default]
    Invariant,
    /// In each iteration it is a constant, or a constant path into a variable, so no copy is left.
    Folds,
    /// Each iteration keeps its copy.
    Varies,
}

/// An estimate of a loop's instructions.
pub(super) struct Cost {
    pub(super) rolled: u32,
    pub(super) unrolled: u32,
    /// Whether its counter indexes something that lives in registers once the index is constant.
    pub(super) indexes_registers: bool,
}

/// Estimates loops, and keeps its table from one to the next.
#[derive(Default)]
pub(super) struct Estimator {
    fates: Table<Value, Fate>,
}

impl Estimator {
    /// The cost of the loop `head`. Counting stops once the unrolled size passes `limit`.
    pub(super) fn estimate(
        &mut self,
        shader: &Shader,
        head: Label,
        count: TripCount,
        limit: u32,
    ) -> Cost {
        let start = shader.marker(head);
        let end = shader.marker(shader.end(head));
        let params = shader.params(head);
        for (&param, initial) in params.iter().zip(shader.srcs(start)) {
            let is_counter = shader.ty(param).is_int() && shader.is_constant(initial);
            self.fates[param] = if is_counter {
                Fate::Folds
            } else {
                Fate::Varies
            };
        }

        let mut cost = Cost {
            rolled: LOOP_OVERHEAD + params.len() as u32,
            unrolled: 0,
            indexes_registers: false,
        };
        // If the test comes first, the last iteration leaves before it does any work.
        let copies = count.repeats + u32::from(!is_early_test(shader, head, count.test));
        let mut last_visited = start;
        for inst in shader.range(shader.after(start), shader.before(end)) {
            if cost.unrolled > limit.max(cost.rolled) {
                break;
            }
            last_visited = inst;
            let op = shader.op(inst);
            if let Some(label) = op.label() {
                for &param in shader.params(label) {
                    self.fates[param] = Fate::Varies;
                }
            }
            let fate = if op == Op::If(count.test) {
                Fate::Folds
            } else {
                self.fate_of(shader, inst)
            };
            self.fates[inst.value()] = fate;

            let weight = weight(shader, op, head, count.test);
            cost.rolled += weight;
            cost.unrolled += match fate {
                Fate::Invariant => weight,
                Fate::Folds => 0,
                Fate::Varies => weight * copies,
            };
            cost.indexes_registers |= self.indexes_registers(shader, inst);
        }

        for inst in shader.range(start, last_visited) {
            self.fates[inst.value()] = Fate::Invariant;
        }
        cost
    }

    fn worst_source(&self, shader: &Shader, inst: Inst) -> Fate {
        let fates = shader.srcs(inst).map(|src| self.fates[src]);
        fates.fold(Fate::Invariant, Fate::max)
    }

    fn fate_of(&self, shader: &Shader, inst: Inst) -> Fate {
        if shader.is::<Load>(inst) || shader.is::<Store>(inst) {
            let pointer = shader.src(inst, 0);
            if self.fates[pointer] == Fate::Folds && points_into(shader, pointer, PROMOTABLE) {
                // The access goes when the variable turns into values.
                return Fate::Folds;
            }
        }
        let worst = self.worst_source(shader, inst);
        let folds = match shader.op(inst) {
            Op::Element | Op::Member(_) if worst == Fate::Folds => {
                points_into(shader, inst.value(), PROMOTABLE)
            }
            _ if !shader.effects(inst).has(Traits::CAN_REORDER) => false,
            _ if worst != Fate::Folds => return worst,
            Op::Alu(_) | Op::Construct | Op::Extract(_) => shader
                .srcs(inst)
                .all(|src| self.becomes_constant(shader, src)),
            _ => false,
        };
        if folds { Fate::Folds } else { Fate::Varies }
    }

    fn becomes_constant(&self, shader: &Shader, value: Value) -> bool {
        // A load that goes leaves whatever was stored, which need not be a constant.
        shader.is_constant(value) || (self.fates[value] == Fate::Folds && !shader.is::<Load>(value))
    }

    fn indexes_registers(&self, shader: &Shader, inst: Inst) -> bool {
        let in_registers = PROMOTABLE | Modes::INPUT | Modes::OUTPUT;
        matches!(shader.op(inst), Op::Element | Op::Member(_))
            && self.worst_source(shader, inst) == Fate::Folds
            && points_into(shader, inst.value(), in_registers)
    }
}

/// About how many SPIR-V instructions `op` takes, in the loop `head` whose exit is the if `test`.
fn weight(shader: &Shader, op: Op, head: Label, test: Label) -> u32 {
    let own = match op {
        // A member deref shares an access chain with the steps around it.
        Op::Else(_) | Op::End(_) | Op::Continue(_) | Op::Case(_) | Op::Member(_) => 0,
        // These jumps are part of `LOOP_OVERHEAD`.
        Op::Jump(target) if shader.head(target) == head || target == shader.end(test) => 0,
        _ => 1,
    };
    let phis = match op.label() {
        Some(label) if label != shader.next_label(head) => shader.params(label).len() as u32,
        _ => 0,
    };
    own + phis
}

fn points_into(shader: &Shader, pointer: Value, modes: Modes) -> bool {
    let mode = shader.mode(pointer);
    mode.is_some_and(|mode| modes.contains(mode.set()))
}

/// Whether the if `test` comes at the start of the body of the loop `head`.
fn is_early_test(shader: &Shader, head: Label, test: Label) -> bool {
    let body = shader.range(shader.marker(head), shader.terminator(head));
    body.take(EARLY_TEST_INSTS)
        .any(|inst| inst == shader.marker(test))
}
