//! Rewrites of scalar code that is about to be selected.
//!
//! The optimiser's rule table never adds an instruction, and sees whole vectors and operations such as
//! `fpow`. Once those are split and expanded, new patterns show, and most are worth rewriting only if
//! nothing else needs their inner values. So this pass keeps use counts, and each rule leaves fewer or
//! cheaper operations, of those that the target has.
//!
//! | module | rules |
//! |---|---|
//! | [`float`] | negations, saturation, reciprocals, small powers, constant blends |
//! | [`sums`] | orders a sum so that each of its products can be fused |
//! | [`int`] | shifts, masks and conversions |

mod float;
mod int;
mod sums;

use ir_builder::{Builder, Progress};
use ir_core::{AluOp, Flags, Inst, Op, Shader, Table, Type, Value, Values};

use super::AluSet;
use crate::algebra::FloatRules;
use crate::edit::replace_value;

/// How many rewrites the pass may make for each instruction, so that it ends whatever the rules do.
const REWRITES_PER_INST: usize = 4;

/// Shortens scalar code that has only the arithmetic of `alu`, and no dead or repeated instruction.
/// With `exact`, no result changes its bits. Run it before [`fuse_multiply_add`](super::fuse_multiply_add).
#[tracing::instrument(level = "debug", skip_all)]
pub fn shorten_scalars(shader: &mut Shader, alu: &AluSet, exact: bool) -> Progress {
    let mut state = State {
        alu,
        floats: FloatRules::new(shader, exact),
        uses: Table::with_bound(shader.inst_bound()),
        blocks: Table::with_bound(shader.inst_bound()),
        block: 0,
    };
    for inst in shader.all_insts() {
        state.count_sources(shader, inst);
    }

    let budget = shader.inst_bound() * REWRITES_PER_INST;
    let mut rewrites = 0;
    for function in shader.functions_to_edit() {
        let mut inst = shader.body_start(function);
        while let Some(mut next) = shader.next(inst) {
            let op = shader.op(inst);
            state.block += u32::from(op.is_control());
            state.blocks[inst.value()] = state.block;
            if let Op::Alu(op) = op
                && shader.ty(inst).is_scalar()
                && rewrites < budget
                && let Some(resume) = state.rewrite(shader, inst, op)
            {
                rewrites += 1;
                next = resume;
            }
            inst = next;
        }
    }
    (rewrites > 0).into()
}

struct State<'a> {
    alu: &'a AluSet,
    floats: FloatRules,
    uses: Table<Value, u32>,
    /// The basic block of each instruction that has been visited, counting from 1.
    blocks: Table<Value, u32>,
    block: u32,
}

impl State<'_> {
    fn count_sources(&mut self, shader: &Shader, inst: Inst) {
        for src in shader.srcs(inst) {
            self.uses[src] += 1;
        }
    }

    /// Applies a rule to `inst`, and returns where to go on: at the code that the rule added.
    fn rewrite(&mut self, shader: &mut Shader, inst: Inst, op: AluOp) -> Option<Inst> {
        let previous = shader.before(inst);
        let mut site = Site {
            ty: shader.ty(inst),
            root: inst.value(),
            b: Builder::replacing(shader, inst),
            state: self,
        };
        let value = site.float(op).or_else(|| site.int(op))?;
        let value = site.b.bitcast(value, site.ty);

        for added in shader
            .range(shader.after(previous), inst)
            .filter(|&added| added != inst)
        {
            self.count_sources(shader, added);
        }
        let old_srcs: Values = shader.srcs(inst).collect();
        self.uses[value] += self.uses[inst.value()];
        replace_value(shader, inst.value(), value);
        let mut resume = shader.after(previous);
        self.release(shader, &old_srcs);
        while shader.is_removed(resume) {
            resume = shader.after(resume);
        }
        Some(resume)
    }

    /// Takes one use from each of `values`, and removes the arithmetic that then has none.
    fn release(&mut self, shader: &mut Shader, values: &[Value]) {
        let mut pending = values.to_vec();
        while let Some(value) = pending.pop() {
            self.uses[value] -= 1;
            if self.uses[value] == 0
                && matches!(shader.op(value), Op::Alu(_))
                && !shader.is_global(value)
            {
                pending.extend(shader.srcs(value));
                shader.remove(value.inst());
            }
        }
    }
}

/// The instruction that rules are tried on. A rule adds code only once it is sure to apply.
struct Site<'a, 's> {
    b: Builder<'s>,
    state: &'a State<'a>,
    root: Value,
    ty: Type,
}

impl Site<'_, '_> {
    /// Whether the target has `op` on the root's type.
    fn has(&self, op: AluOp) -> bool {
        self.state.alu.has(op, self.ty.bits())
    }

    /// The sources of `value`, if it is the scalar operation `op`.
    fn sources<const N: usize>(&self, value: Value, op: AluOp) -> Option<[Value; N]> {
        let is_it = self.b.op(value) == Op::Alu(op) && self.b.ty(value).is_scalar();
        is_it.then(|| std::array::from_fn(|position| self.b.src(value, position)))
    }

    /// The other source and the constant's bits, if `value` is `op` with a constant. Unless `op` is
    /// commutative, the constant is second.
    fn with_constant(&self, value: Value, op: AluOp) -> Option<(Value, u64)> {
        let [first, second] = self.sources(value, op)?;
        let swapped = || {
            Some((
                second,
                self.b.const_bits(first).filter(|_| op.is_commutative())?,
            ))
        };
        self.b
            .const_bits(second)
            .map(|bits| (first, bits))
            .or_else(swapped)
    }

    /// Whether `value` goes once its one user does, and its work can move here without entering a loop.
    fn is_private(&self, value: Value) -> bool {
        self.state.uses[value] == 1 && self.state.blocks[value] == self.state.block
    }

    /// Whether none of `restrictions` binds the root or any of `inner`, and they round as usual.
    fn allows(&self, restrictions: Flags, inner: &[Value]) -> bool {
        let floats = &self.state.floats;
        inner.iter().chain([&self.root]).all(|value| {
            !floats
                .restrictions(&self.b, value.inst())
                .intersects(restrictions)
                && !floats.rounds_otherwise(&self.b, value.inst())
        })
    }

    /// Gives new code the stricter flags of the root and of the `inner` values that it also replaces.
    fn cover(&mut self, inner: &[Value]) {
        let mut flags = self.b.flags(self.root);
        for &value in inner {
            flags = flags.merge(self.b.flags(value));
        }
        self.b.use_flags(flags & Flags::INHERITED);
    }
}
