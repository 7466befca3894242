//! Which components of each value have an effect.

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
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(u16::trailing_zeros)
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
                Some(store) if store.value.is_some() => {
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
    let ty = shader.ty(shader.src(value, position));
    match shader.op(value) {
        Op::Alu(_) if ty.is_vector() && keeps_lanes(shader, value) => lanes,
        Op::Alu(op) if ty.is_matrix() => {
            let rows = shader.ty(value).components();
            let row = |at: u32| (0..ty.columns()).map(move |column| column * ty.components() + at);
            let column = |at: u32| at * ty.components()..(at + 1) * ty.components();
            match (op, position) {
                (AluOp::MatTimesVec | AluOp::MatTimesMat, 0) => {
                    lanes.iter().flat_map(|lane| row(lane % rows)).collect()
                }
                (AluOp::MatTimesMat, _) => {
                    lanes.iter().flat_map(|lane| column(lane / rows)).collect()
                }
                (AluOp::VecTimesMat, _) => lanes.iter().flat_map(column).collect(),
                (AluOp::Transpose, _) => lanes
                    .iter()
                    .map(|lane| lane % rows * ty.components() + lane / rows)
                    .collect(),
                _ => LaneSet::all(ty),
            }
        }
        _ if is_copy(shader, value) => {
            let all = LaneSet::all(ty).bits();
            match shader.op(value) {
                Op::Extract(at) => {
                    LaneSet::from_bits(lanes.bits() << (at * lane_count(shader.ty(value))))
                }
                Op::Construct | Op::Composite => {
                    let before = shader.srcs(value).take(position);
                    let first: u32 = before.map(|src| lane_count(shader.ty(src))).sum();
                    LaneSet::from_bits(lanes.bits() >> first & all)
                }
                _ => {
                    let copies = lanes
                        .iter()
                        .filter_map(|lane| copied_from(shader, value, lane));
                    copies
                        .filter(|&(src, _)| src == position)
                        .map(|(_, lane)| lane)
                        .collect()
                }
            }
        }
        _ => LaneSet::all(ty),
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
    let (src, read) = (
        shader.src(value, position),
        lanes_read(shader, value, lanes, position),
    );
    read.iter().map(move |lane| Term::trace(shader, src, lane))
}
