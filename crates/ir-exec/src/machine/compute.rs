//! Instructions whose results depend on their sources alone: arithmetic, composites and derefs.
//!
//! These need only registers, so they also compute module-level values before any lane exists.

use std::ops::Range;

use arrayvec::ArrayVec;
use ir_builder::eval::{self, Operand};
use ir_core::{AluOp, Inst, Op, Scalar, Type};

use super::alu::{Alu, TypedWord};
use crate::Word;
use crate::program::{InstPlan, Program};

/// The deref of an element that is out of bounds. Reading it gives an undefined value, whereas
/// reading through a deref that is wholly undefined may do anything.
pub(super) const OUT_OF_BOUNDS: Word = Word {
    bits: 0,
    undefined: 1 << 63,
};

/// The same for an element of an array of descriptors. Lowered code that uses one may do anything.
pub(super) const NO_DESCRIPTOR: Word = Word {
    bits: 0,
    undefined: 1 << 62,
};

/// The most sources that an ALU operation has, and the most scalars in them: a 4x4 matrix each.
const MAX_SOURCES: usize = 4;
const MAX_SOURCE_SCALARS: usize = MAX_SOURCES * 16;

/// A source of an ALU operation.
struct AluSource<'p> {
    plan: &'p InstPlan,
    ty: Type,
    scalar: Scalar,
}

impl Program<'_> {
    /// Executes `inst` in each of `frames` if it is of a kind that this file knows, and says whether
    /// it was.
    #[inline]
    pub(crate) fn compute(
        &self,
        inst: Inst,
        registers: &mut [Word],
        frames: impl Iterator<Item = usize>,
        alu: Alu,
    ) -> bool {
        let shader = self.shader;
        let plan = &self.plans[inst];
        let src = |index, frame| self.plans[shader.src(inst, index).inst()].registers(frame);
        match shader.op(inst) {
            Op::Alu(op) => self.arithmetic(op, inst, registers, frames, alu),
            Op::Composite | Op::Construct => {
                for frame in frames {
                    let mut unfilled = plan.registers(frame);
                    for part in shader.srcs(inst) {
                        let from = self.plans[part.inst()].registers(frame);
                        let cells = from.len().min(unfilled.len());
                        registers.copy_within(from.start..from.start + cells, unfilled.start);
                        unfilled.start += cells;
                    }
                }
            }
            Op::Extract(_) => {
                for frame in frames {
                    let result = plan.registers(frame);
                    match part_of(src(0, frame), plan.step, result.len()) {
                        Some(part) => registers.copy_within(part, result.start),
                        None => registers[result].fill(Word::UNDEFINED),
                    }
                }
            }
            Op::Insert(_) => {
                for frame in frames {
                    let result = plan.registers(frame);
                    let inserted = src(1, frame);
                    registers.copy_within(src(0, frame), result.start);
                    if let Some(part) = part_of(result, plan.step, inserted.len()) {
                        registers.copy_within(inserted, part.start);
                    }
                }
            }
            Op::Shuffle(picks) => {
                for frame in frames {
                    let both = src(0, frame).chain(src(1, frame));
                    for (component, to) in (0..).zip(plan.registers(frame)) {
                        let from = picks
                            .get(component)
                            .and_then(|pick| both.clone().nth(pick as usize));
                        registers[to] = from.map_or(Word::UNDEFINED, |from| registers[from]);
                    }
                }
            }
            Op::Member(_) => {
                for frame in frames {
                    let parent = registers[src(0, frame).start];
                    registers[plan.registers(frame).start] = advance(parent, plan.step);
                }
            }
            op @ (Op::Element | Op::Offset) => {
                let index_type = cell_type(shader.ty(shader.src(inst, 1)));
                for frame in frames {
                    let parent = registers[src(0, frame).start];
                    let index = registers[src(1, frame).start].bits();
                    let index = index.map(|bits| index_type.sign_extend(bits) as u64);
                    registers[plan.registers(frame).start] = match index {
                        None => Word::UNDEFINED,
                        Some(index) if op == Op::Element && index >= plan.bound.into() => {
                            if plan.picks_descriptor || parent == NO_DESCRIPTOR {
                                NO_DESCRIPTOR
                            } else {
                                OUT_OF_BOUNDS
                            }
                        }
                        Some(index) => advance(parent, index.wrapping_mul(plan.step)),
                    };
                }
            }
            // On either side, an address is one 64-bit word or a vector of two 32-bit ones.
            Op::Cast | Op::Address => {
                for frame in frames {
                    let address = match registers[src(0, frame)] {
                        [low, high] => low.with_field(32, 32, high),
                        [whole] => whole,
                        _ => Word::UNDEFINED,
                    };
                    match &mut registers[plan.registers(frame)] {
                        [low, high] => {
                            *low = address.field(0, 32);
                            *high = address.field(32, 32);
                        }
                        whole => whole.fill(address),
                    }
                }
            }
            _ => return false,
        }
        true
    }

    fn arithmetic(
        &self,
        op: AluOp,
        inst: Inst,
        registers: &mut [Word],
        frames: impl Iterator<Item = usize>,
        mut alu: Alu,
    ) {
        let shader = self.shader;
        let plan = &self.plans[inst];
        let ty = shader.ty(inst);
        let mut srcs = ArrayVec::<AluSource<'_>, MAX_SOURCES>::new();
        for src in shader.srcs(inst) {
            let ty = shader.ty(src);
            srcs.push(AluSource {
                plan: &self.plans[src.inst()],
                ty,
                scalar: cell_type(ty),
            });
        }

        let casts_pointer = op == AluOp::Bitcast && !(ty.is_numeric() && srcs[0].ty.is_numeric());
        if op == AluOp::CopyLogical || casts_pointer {
            for frame in frames {
                for (to, from) in plan.registers(frame).zip(srcs[0].plan.registers(frame)) {
                    registers[to] = registers[from];
                }
            }
        } else if op.is_componentwise() {
            let result = cell_type(ty);
            let blank = |src: &AluSource<'_>| TypedWord {
                scalar: src.scalar,
                word: Word::ZERO,
            };
            let mut operands: ArrayVec<_, MAX_SOURCES> = srcs.iter().map(blank).collect();
            for frame in frames {
                for (component, to) in plan.registers(frame).enumerate() {
                    for (operand, src) in operands.iter_mut().zip(&srcs) {
                        // A scalar source serves every component.
                        let from = src.plan.registers(frame);
                        operand.word = registers[from.start + component.min(from.len() - 1)];
                    }
                    registers[to] = alu.scalar(op, result, &operands);
                }
            }
        } else {
            // An operation with two results gives them as a struct.
            let results: ArrayVec<Type, 2> = match shader.as_struct(ty) {
                Some(pair) => pair
                    .members
                    .iter()
                    .take(2)
                    .map(|member| member.ty)
                    .collect(),
                None => [ty].into_iter().collect(),
            };
            for frame in frames {
                let mut scalars = ArrayVec::<TypedWord, MAX_SOURCE_SCALARS>::new();
                for src in &srcs {
                    for &word in &registers[src.plan.registers(frame)] {
                        scalars.push(TypedWord {
                            scalar: src.scalar,
                            word,
                        });
                    }
                }
                let mut operands = ArrayVec::<_, MAX_SOURCES>::new();
                let mut start = 0;
                for src in &srcs {
                    let end = start + src.plan.cells as usize;
                    operands.push(Operand::new(src.ty, &scalars[start..end]));
                    start = end;
                }
                let computed = eval::expand(&mut alu, op, &results, &operands);
                for (to, scalar) in plan.registers(frame).zip(computed.iter()) {
                    registers[to] = scalar.word;
                }
            }
        }
    }
}

/// How the cells of a `ty` are read. Those of a pointer, a handle or a struct count as 64 bits.
#[inline]
pub(super) fn cell_type(ty: Type) -> Scalar {
    ty.scalar().unwrap_or(Scalar::U64)
}

/// The `cells` registers at `offset` in `whole`. They may be missing from an array whose length is
/// a specialisation constant.
#[inline]
fn part_of(whole: Range<usize>, offset: u64, cells: usize) -> Option<Range<usize>> {
    let start = whole.start + offset as usize;
    (start + cells <= whole.end).then_some(start..start + cells)
}

/// Moves a deref on. One that is undefined or [`OUT_OF_BOUNDS`] stays as it is.
#[inline]
fn advance(deref: Word, by: u64) -> Word {
    deref
        .bits()
        .map_or(deref, |bits| Word::new(bits.wrapping_add(by)))
}
