//! Which register each argument arrives in, as in `radv_shader_args.c`.

use std::collections::BTreeSet;

use ir_core::Stage;
use serde::{Deserialize, Serialize};

use super::argument::{Argument, ArgumentKind};
use super::input_enable;

/// The kind of wave that runs a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HardwareStage {
    /// A vertex shader and then a control shader.
    Hull,
    /// A primitive shader (NGG): a vertex or evaluation shader and then any geometry shader, or a
    /// mesh shader. Its threads export vertices and primitives.
    Primitive,
    /// A vertex or evaluation shader and then a geometry shader, which writes to a ring.
    LegacyGeometry,
    /// A vertex, evaluation or copy shader. It exports vertices and writes transform feedback.
    LegacyVertex,
    /// A fragment shader.
    Pixel,
    /// A compute or task shader.
    Compute,
}

/// The first scalar register of the user data, in waves that can run two stages.
const MERGED_USER_DATA: u32 = 8;

impl HardwareStage {
    /// Whether its waves can run two stages. All their lanes then start active.
    pub fn can_merge(self) -> bool {
        matches!(self, Self::Hull | Self::Primitive | Self::LegacyGeometry)
    }

    /// The most registers of user data.
    pub fn user_data_limit(self) -> u32 {
        if self == Self::Compute { 16 } else { 32 }
    }
}

/// All that decides the registers of a wave.
pub(crate) struct Wave<'a> {
    pub(crate) hardware: HardwareStage,
    /// The stage whose argument is wanted.
    pub(crate) stage: Stage,
    /// The arguments of every stage and part that it runs.
    pub(crate) arguments: &'a BTreeSet<Argument>,
    /// `SPI_PS_INPUT_ENA`, for a fragment shader.
    pub(crate) input_enable: u32,
}

impl Wave<'_> {
    /// The number of the register that holds `argument`, unless this kind of wave lacks it.
    pub(crate) fn register(&self, argument: Argument) -> Option<u32> {
        if !argument.is_scalar() {
            return self.vector_register(argument);
        }
        if self.hardware.can_merge() && !self.is_packed(argument.kind) {
            return Some(self.fixed_scalar_register(argument.kind)? + argument.index);
        }
        let start = if self.hardware.can_merge() {
            MERGED_USER_DATA
        } else {
            0
        };
        let position = self
            .packed_scalars()
            .iter()
            .position(|&other| other == argument)?;
        Some(start + position as u32)
    }

    /// How many registers of user data the driver writes.
    pub(crate) fn user_data_count(&self) -> u32 {
        let packed = self.packed_scalars();
        packed
            .iter()
            .filter(|argument| argument.kind.is_user_data())
            .count() as u32
    }

    /// Whether scalars of this kind follow those before them, and have no fixed register.
    fn is_packed(&self, kind: ArgumentKind) -> bool {
        !self.hardware.can_merge() || (kind.is_user_data() && kind != ArgumentKind::RingTable)
    }

    fn packed_scalars(&self) -> Vec<Argument> {
        use ArgumentKind::*;
        let mut all = self.arguments.clone();
        // These come whole. The ring table is always there, since scratch memory needs it.
        for kind in [RingTable, TaskRingTable, NumWorkgroups] {
            if kind == RingTable || self.arguments.iter().any(|used| used.kind == kind) {
                all.extend((0..kind.dwords()).map(|index| kind.at(index)));
            }
        }
        if self.hardware == HardwareStage::Pixel {
            all.insert(PrimitiveMask.at(0));
        }
        all.into_iter()
            .filter(|argument| argument.is_scalar() && self.is_packed(argument.kind))
            .collect()
    }

    fn fixed_scalar_register(&self, kind: ArgumentKind) -> Option<u32> {
        use {ArgumentKind::*, HardwareStage::*};
        Some(match (self.hardware, kind) {
            (_, RingTable) => 0,
            (Hull, OffchipOffset)
            | (Primitive, GroupInfo)
            | (LegacyGeometry, GeometryRingOffset) => 2,
            (_, WaveInfo) => 3,
            (Hull, FactorOffset) | (_, OffchipOffset) => 4,
            _ => return None,
        })
    }

    fn vector_register(&self, argument: Argument) -> Option<u32> {
        use {ArgumentKind::*, HardwareStage::*};
        let Argument { kind, index } = argument;
        let first = match (self.hardware, kind) {
            (Pixel, Output) | (Compute, LocalId) | (Hull, PatchId) => 0,
            (Pixel, _) => return self.fragment_register(argument),
            (Compute, _) => return None,
            (Hull, PatchIds) => 1,
            (Primitive | LegacyGeometry, Corners) => return Some([0, 1, 4][index as usize]),
            (Primitive | LegacyGeometry, PrimitiveId) => 2,
            (Primitive | LegacyGeometry, GeometryInvocation) => 3,
            // The first half's registers follow the second half's.
            (Hull, _) => 2 + self.vertex_register(kind)?,
            (Primitive | LegacyGeometry, _) => 5 + self.vertex_register(kind)?,
            (LegacyVertex, _) => self.vertex_register(kind)?,
        };
        Some(first + index)
    }

    /// The place of `kind` among the registers of a vertex, evaluation or mesh shader.
    fn vertex_register(&self, kind: ArgumentKind) -> Option<u32> {
        use ArgumentKind::*;
        Some(match (self.stage, kind) {
            (Stage::Vertex | Stage::Mesh, VertexId) | (Stage::TessEval, TessCoord) => 0,
            (Stage::Vertex, VertexThread) => 1,
            (Stage::Vertex, VertexPrimitiveId) | (Stage::TessEval, TessPatch) => 2,
            (Stage::Vertex, InstanceId) | (Stage::TessEval, TessPatchId) => 3,
            (Stage::Vertex, Attribute) => 4,
            _ => return None,
        })
    }

    /// A fragment's arguments are packed in the order of their bits in `SPI_PS_INPUT_ENA`.
    fn fragment_register(&self, argument: Argument) -> Option<u32> {
        let own_bit = argument.enable_bit().checked_ilog2()?;
        let earlier_bits = (0..own_bit).map(|bit| self.input_enable & 1 << bit);
        let first: u32 = earlier_bits.map(input_enable::registers).sum();
        // Each component of the position has a bit of its own.
        let is_position = argument.kind == ArgumentKind::FragPosition;
        Some(first + if is_position { 0 } else { argument.index })
    }
}
