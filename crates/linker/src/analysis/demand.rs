//! Which components of each value have an effect.
//!
//! This is dead-code analysis for single lanes. If a shader loads a `vec4`, doubles it and stores only
//! `x`, then only lane 0 of the product is *demanded*, and so only lane 0 of the load. It errs towards
//! demanding too much, which costs a varying and is never wrong.

use std::ops::{BitOr, BitOrAssign};

use ir_core::{AluOp, Inst, Op, Shader, Table, Traits, Type, Value};

use super::term::{Term, copied_from, is_copy, lane_count};

/// Some scalars of a vector or a matrix. A value of any other type has all or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LaneSet(u16);

impl LaneSet {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn all(ty: Type) -> Self {
        Self::from_bits((1 << lane_count(ty)) - 1)
    }

    pub(crate) fn only(lane: u32) -> Self {
        Self(1 << lane)
    }

    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(bits as u16)
    }

    pub(crate) fn bits(self) -> u32 {
        self.0.into()
    }

    pub(crate) fn contains(self, lane: u32) -> bool {
        self.0 >> lane & 1 == 1
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = u32> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            if rest == 0 {
                return None;
            }
            let lane = rest.trailing_zeros();
            rest &= rest - 1;
            Some(lane)
        })
    }
}

impl BitOr for LaneSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for LaneSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<u32> for LaneSet {
    fn from_iter<I: IntoIterator<Item = u32>>(lanes: I) -> Self {
        lanes
            .into_iter()
            .map(Self::only)
            .fold(Self::NONE, Self::bitor)
    }
}

/// The components that matter, of every value of a shader.
pub(crate) struct Demand(Table<Value, LaneSet>);

impl Demand {
    /// One backward walk. Whatever a loop carries round counts as needed.
    pub(crate) fn of(shader: &Shader) -> Self {
        let mut demand = Self(Table::with_bound(shader.inst_bound()));
        for function in shader.functions() {
            for inst in shader.body(function).rev() {
                if demand.is_dead(shader, inst) {
                    continue;
                }
                let computes = matches!(shader.op(inst), Op::Alu(_) | Op::Intrinsic(..));
                for (position, src) in shader.srcs(inst).enumerate() {
                    // The first case is only a shortcut for the commonest source.
                    let lanes = if computes && lane_count(shader.ty(src)) == 1 {
                        LaneSet::only(0)
                    } else {
                        demand.on_src(shader, inst, position)
                    };
                    demand.0[src] |= lanes;
                }
            }
        }
        demand
    }

    pub(crate) fn lanes(&self, value: Value) -> LaneSet {
        self.0[value]
    }

    pub(crate) fn is_dead(&self, shader: &Shader, inst: Inst) -> bool {
        self.0[inst.value()].is_empty() && shader.effects(inst).has(Traits::CAN_ELIMINATE)
    }

    /// What a live instruction needs of one of its sources.
    pub(crate) fn on_src(&self, shader: &Shader, inst: Inst, position: usize) -> LaneSet {
        let ty = shader.ty(shader.src(inst, position));
        match shader.op(inst) {
            Op::Jump(label) if !matches!(shader.label_op(label), Op::Loop(_)) => {
                self.0[shader.params(label)[position]]
            }
            Op::Intrinsic(..) if position == 0 && ty.is_vector() => match shader.io_access(inst) {
                Some(store) if store.is_store() => {
                    LaneSet::from_bits(store.mask.bits(ty.components()))
                }
                _ => LaneSet::all(ty),
            },
            _ => lanes_read(shader, inst.value(), self.0[inst.value()], position),
        }
    }
}

/// The components of one source that go into `lanes` of `value`.
pub(crate) fn lanes_read(
    shader: &Shader,
    value: Value,
    lanes: LaneSet,
    position: usize,
) -> LaneSet {
    let source_type = shader.ty(shader.src(value, position));
    match shader.op(value) {
        Op::Alu(_) if source_type.is_vector() && keeps_lanes(shader, value) => lanes,
        Op::Alu(op) if source_type.is_matrix() => {
            matrix_lanes_read(op, shader.ty(value), lanes, position, source_type)
        }
        _ if is_copy(shader, value) => lanes_copied(shader, value, lanes, position),
        _ => LaneSet::all(source_type),
    }
}

/// [`lanes_read`] for a source of type `matrix`. Each scalar of a product needs one row of the left
/// factor, and one column of the right.
fn matrix_lanes_read(
    op: AluOp,
    result: Type,
    lanes: LaneSet,
    position: usize,
    matrix: Type,
) -> LaneSet {
    let result_row = |lane: u32| lane % result.components();
    let result_column = |lane: u32| lane / result.components();
    let lane_at = |column: u32, row: u32| column * matrix.components() + row;
    let whole_row = |row: u32| (0..matrix.columns()).map(move |column| lane_at(column, row));
    let whole_column = |column: u32| lane_at(column, 0)..lane_at(column + 1, 0);
    let lanes = lanes.iter();
    match (op, position) {
        (AluOp::MatTimesVec | AluOp::MatTimesMat, 0) => {
            lanes.map(result_row).flat_map(whole_row).collect()
        }
        (AluOp::MatTimesMat, _) => lanes.map(result_column).flat_map(whole_column).collect(),
        (AluOp::VecTimesMat, _) => lanes.flat_map(whole_column).collect(),
        (AluOp::Transpose, _) => lanes
            .map(|lane| lane_at(result_row(lane), result_column(lane)))
            .collect(),
        _ => LaneSet::all(matrix),
    }
}

/// [`lanes_read`] for a copy. The first two cases are quick forms of the last.
fn lanes_copied(shader: &Shader, copy: Value, lanes: LaneSet, position: usize) -> LaneSet {
    let size = |value| lane_count(shader.ty(value));
    match shader.op(copy) {
        Op::Extract(index) => LaneSet::from_bits(lanes.bits() << (index * size(copy))),
        Op::Construct | Op::Composite => {
            let first_lane: u32 = shader.srcs(copy).take(position).map(size).sum();
            let all = LaneSet::all(shader.ty(shader.src(copy, position)));
            LaneSet::from_bits((lanes.bits() >> first_lane) & all.bits())
        }
        _ => {
            let origins = lanes
                .iter()
                .filter_map(|lane| copied_from(shader, copy, lane));
            origins
                .filter(|origin| origin.position == position)
                .map(|origin| origin.lane)
                .collect()
        }
    }
}

/// Whether each component of the vector `value` needs only that component of its vector sources.
pub(crate) fn keeps_lanes(shader: &Shader, value: Value) -> bool {
    let ty = shader.ty(value);
    ty.is_vector()
        && match shader.op(value) {
            Op::Alu(AluOp::Bitcast) => ty.bits() == shader.ty(shader.src(value, 0)).bits(),
            Op::Alu(op) => op.is_componentwise() || op == AluOp::Scale,
            _ => false,
        }
}

/// The scalars of one source that go into `lanes` of `value`, where they are computed.
pub(crate) fn terms_read(
    shader: &Shader,
    value: Value,
    lanes: LaneSet,
    position: usize,
) -> impl Iterator<Item = Term> {
    let src = shader.src(value, position);
    let read = lanes_read(shader, value, lanes, position);
    read.iter().map(move |lane| Term::trace(shader, src, lane))
}

/// The scalars of all sources that go into `term`.
pub(crate) fn operand_terms(shader: &Shader, term: Term) -> impl Iterator<Item = Term> {
    let positions = 0..shader.srcs(term.value).len();
    positions.flat_map(move |position| {
        terms_read(shader, term.value, LaneSet::only(term.lane), position)
    })
}
