//! The semantic loads and stores of one side of an interface.

use std::cell::OnceCell;

use ir_core::intrinsics::{Interpolation, IoOp, Sampling};
use ir_core::{Inst, IoAccess, IoFlags, IoKind, IoSemantics, Location, Scalar, Shader, Type};
use ir_passes::io::Piece;

use crate::analysis::demand::{Demand, LaneSet};
use crate::analysis::site::{Site, walk_sites};

/// Where one scalar lies between two stages. A 64-bit one also covers the next component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell {
    pub(crate) location: Location,
    pub(crate) component: u8,
}

impl Cell {
    /// The cell of each scalar of a declaration.
    pub(crate) fn all_of(piece: &Piece) -> impl Iterator<Item = Self> {
        let first = Self { location: piece.io.location, component: piece.io.component };
        (0..piece.ty.components()).map(move |lane| first.lane(piece.ty, lane))
    }

    /// The cell that `lane` of a value of type `ty` takes, if the value starts at this one.
    pub(crate) fn lane(self, ty: Type, lane: u32) -> Self {
        Self { component: self.component + (lane * IoSemantics::width(ty)) as u8, ..self }
    }
}

/// How a varying reaches the next stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Rate {
    Interpolated(Interpolation, Sampling),
    /// Interpolated at a place that the shader picks, or in more than one way.
    InterpolatedAt,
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
    pub(crate) op: IoAccess,
    /// The type of what is loaded or stored.
    pub(crate) ty: Type,
    /// The components that a store writes, or that something uses of a load.
    pub(crate) live: LaneSet,
    pub(crate) site: Site,
    /// The stage may not take a value of this type apart.
    pub(crate) storage_only: bool,
}

impl Access {
    /// The accesses to outputs, or to inputs, in program order. The first load fills `demand`.
    pub(crate) fn collect(shader: &Shader, outputs: bool, demand: &OnceCell<Demand>) -> Vec<Self> {
        let mut accesses = Vec::with_capacity(16);
        walk_sites(shader, |inst, site| {
            let Some(op) = shader.io_access(inst).filter(|op| op.kind.is_output() == outputs)
            else {
                return;
            };
            let ty = shader.ty(op.value.unwrap_or(inst.value()));
            let mut live = match op.value {
                Some(_) => LaneSet::from_bits(op.mask.bits(ty.components())),
                None => demand.get_or_init(|| Demand::of(shader)).lanes(inst.value()),
            };
            let storage_only = !shader.origin.can_compute(ty);
            if storage_only && op.value.is_none() && !live.is_empty() {
                live = LaneSet::all(ty);
            }
            accesses.push(Self { inst, op, ty, live, site, storage_only });
        });
        accesses
    }

    pub(crate) fn is_store(&self) -> bool {
        self.op.value.is_some()
    }

    pub(crate) fn scalar(&self) -> Scalar {
        self.ty.scalar().expect("I/O is numeric")
    }

    /// Whether it reaches a varying of the application's, and not a built-in.
    pub(crate) fn is_generic(&self) -> bool {
        matches!(self.op.io.location, Location::Generic(_) | Location::Patch(_))
    }

    /// Whether its components cannot be followed one by one.
    pub(crate) fn is_opaque(&self) -> bool {
        let io = self.op.io;
        io.slots > 1
            || self.storage_only
            || io.flags.intersects(IoFlags::PER_VIEW | IoFlags::HIGH_16_BITS)
            || matches!(self.op.kind, IoKind::PerViewOutput(_))
    }

    /// The cell of `lane`, at an offset of zero.
    pub(crate) fn cell(&self, lane: u32) -> Cell {
        Cell { location: self.op.io.location, component: self.op.io.component }.lane(self.ty, lane)
    }

    /// Every cell that `lane` can reach.
    pub(crate) fn reach(&self, lane: u32) -> impl Iterator<Item = Cell> + use<> {
        let first = self.cell(lane);
        (0..u32::from(self.op.io.slots))
            .filter_map(move |n| Some(Cell { location: first.location.offset_by(n)?, ..first }))
    }

    /// The rate that this access shows. A load from the next stage knows best.
    pub(crate) fn rate(&self, shader: &Shader) -> Rate {
        match self.op.kind {
            _ if matches!(self.op.io.location, Location::Patch(_)) => Rate::Patch,
            IoKind::Input => Rate::Flat,
            IoKind::Interpolated(weights) => match shader.intrinsic_of(weights) {
                Some(IoOp::LoadBarycentric(it)) => Rate::Interpolated(it.mode, it.place),
                _ => Rate::InterpolatedAt,
            },
            IoKind::PerPrimitiveInput | IoKind::PerPrimitiveOutput(_) => Rate::PerPrimitive,
            _ => Rate::PerVertex,
        }
    }
}
