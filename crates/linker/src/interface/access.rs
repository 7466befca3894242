//! The semantic loads and stores of one side of an interface.

use std::cell::OnceCell;

use ir_core::intrinsics::{Interpolation, IoOp, Sampling};
use ir_core::{Inst, IoAccess, IoFlags, IoKind, Location, Scalar, Shader, Type};
use ir_passes::io::Direction;

use super::Cell;
use crate::analysis::demand::{Demand, LaneSet};
use crate::analysis::segment::{Segment, walk_segments};

/// How a varying reaches the next stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Rate {
    /// Interpolated in this one way.
    Interpolated(Interpolation, Sampling),
    /// Interpolated at a place that the shader picks, or in more than one way.
    InterpolatedAt,
    /// A fragment gets the provoking vertex's value.
    Flat,
    /// Each vertex's own value, read by any stage.
    PerVertex,
    PerPrimitive,
    Patch,
}

impl Rate {
    pub(crate) fn is_interpolated(self) -> bool {
        matches!(self, Self::Interpolated(..) | Self::InterpolatedAt)
    }
}

/// A load or a store.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub(crate) inst: Inst,
    /// For an input, the position among the consumers of the one that it is in.
    pub(crate) consumer: usize,
    pub(crate) op: IoAccess,
    /// The type of what is loaded or stored.
    pub(crate) ty: Type,
    /// The components that a store writes, or that something uses of a load.
    pub(crate) live: LaneSet,
    pub(crate) segment: Segment,
    /// The stage may only load, store and convert this type, so it cannot take a vector of it apart.
    pub(crate) storage_only: bool,
}

impl Access {
    /// The accesses on one side of a stage, in program order. The first load fills `demand`.
    pub(crate) fn collect(
        shader: &Shader,
        side: Direction,
        demand: &OnceCell<Demand>,
    ) -> Vec<Self> {
        const USUAL_COUNT: usize = 16;
        let mut accesses = Vec::with_capacity(USUAL_COUNT);
        walk_segments(shader, |inst, segment| {
            let Some(op) = shader.io_access(inst) else {
                return;
            };
            if op.kind.is_output() != (side == Direction::Output) {
                return;
            }
            let ty = op.ty(shader, inst);
            let mut live = match op.value {
                Some(_) => LaneSet::from_bits(op.mask.bits(ty.components())),
                None => demand
                    .get_or_init(|| Demand::of(shader))
                    .lanes(inst.value()),
            };
            let storage_only = !shader.origin.can_compute(ty);
            if storage_only && !op.is_store() && !live.is_empty() {
                live = LaneSet::all(ty);
            }
            accesses.push(Self {
                inst,
                consumer: 0,
                op,
                ty,
                live,
                segment,
                storage_only,
            });
        });
        accesses
    }

    pub(crate) fn is_store(&self) -> bool {
        self.op.is_store()
    }

    pub(crate) fn scalar(&self) -> Scalar {
        self.ty.scalar().expect("I/O is numeric")
    }

    /// Whether it reaches a varying of the application's, and not a built-in.
    pub(crate) fn is_varying(&self) -> bool {
        self.op.io.location.is_varying()
    }

    /// Whether its components cannot be followed one by one.
    pub(crate) fn is_opaque(&self) -> bool {
        let io = self.op.io;
        io.slots > 1
            || self.storage_only
            || io
                .flags
                .intersects(IoFlags::PER_VIEW | IoFlags::HIGH_16_BITS)
            || matches!(self.op.kind, IoKind::PerViewOutput(_))
    }

    /// The cell of `lane`, at an offset of zero.
    pub(crate) fn cell(&self, lane: u32) -> Cell {
        Cell::of(self.op.io).lane(self.ty, lane)
    }

    /// Every cell that `lane` can reach: one in each slot of an array that is indexed dynamically.
    pub(crate) fn reach(&self, lane: u32) -> impl Iterator<Item = Cell> + use<> {
        let first = self.cell(lane);
        (0..self.op.io.slots).map(move |slots| first.slots_on(slots))
    }

    /// The rate as far as this access shows it. Only a load can tell how a value is interpolated.
    pub(crate) fn rate(&self, shader: &Shader) -> Rate {
        if matches!(self.op.io.location, Location::Patch(_)) {
            return Rate::Patch;
        }
        match self.op.kind {
            IoKind::Input => Rate::Flat,
            IoKind::Interpolated(weights) => match shader.intrinsic_of(weights) {
                Some(IoOp::LoadBarycentric(load)) => Rate::Interpolated(load.mode, load.place),
                _ => Rate::InterpolatedAt,
            },
            IoKind::PerPrimitiveInput | IoKind::PerPrimitiveOutput(_) => Rate::PerPrimitive,
            _ => Rate::PerVertex,
        }
    }
}
