//! The interface that a shader declares, flattened for checks and tables.

use ir_builder::{PassError, require_stage};
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{
    BuiltIn, IoFlags, IoKind, IoSemantics, Location, Mode, Qualifiers, Shader, Type, Variable,
};

use super::place::{Place, slot_count};

/// The most slots that a stage may declare. Hardware has 32 each way.
const MAX_INTERFACE_SLOTS: u32 = 4096;

ir_core::symbols! {
    /// Which side of a stage.
    pub enum Direction {
        /// What it reads.
        Input = "input",
        /// What it writes.
        Output = "output",
    }
}

impl Direction {
    /// The side that an access reaches.
    pub fn of(kind: IoKind) -> Self {
        if kind.is_output() {
            Self::Output
        } else {
            Self::Input
        }
    }

    pub(super) fn mode(self) -> Mode {
        if self == Self::Output {
            Mode::Output
        } else {
            Mode::Input
        }
    }
}

/// What the outermost array of a variable counts, where it takes no locations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arraying {
    /// There is no such array.
    None,
    /// The vertices of a patch, a primitive or a mesh.
    PerVertex,
    /// The primitives of a mesh.
    PerPrimitive,
    /// The views.
    PerView,
}

/// A declared input or output with no struct in it: a scalar, vector or matrix, or arrays of one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Leaf {
    /// The name as the source would spell it, such as `lights[1].color`. Empty if it has none.
    pub name: String,
    /// The variable that it is, or is part of.
    pub variable: Variable,
    /// Its type, less the array that `arraying` speaks of.
    pub ty: Type,
    /// Its first location and component, its slot count, stream, flags and capture.
    pub io: IoSemantics,
    /// Whether there is one for each vertex, primitive or view.
    pub arraying: Arraying,
    /// How it is declared to be interpolated; `None` if it is flat, or cannot be interpolated.
    pub interpolation: Option<(Interpolation, Sampling)>,
    /// All qualifiers of the variable, and of the members on the way.
    pub qualifiers: Qualifiers,
    /// What it holds in each slot, in order. There is at least one.
    pub pieces: Vec<Piece>,
}

/// The part of a [`Leaf`] in one slot. Each element of a built-in array is a piece of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piece {
    /// What an access to all of it carries.
    pub io: IoSemantics,
    /// A scalar or vector type.
    pub ty: Type,
}

impl Piece {
    /// The 32-bit components of the slot that it takes.
    pub fn components(&self) -> std::ops::Range<u8> {
        let count = self.ty.components() * IoSemantics::width(self.ty);
        self.io.component..self.io.component + count as u8
    }
}

/// The inputs and outputs that a shader declares, whether it uses them or not.
///
/// Lowering keeps the declarations, so this is the same in every I/O form, until
/// [`redeclare_varyings`](super::redeclare_varyings) changes them. An extension's built-in that
/// does not fit one slot is left out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Interface {
    /// What an earlier stage or the application supplies, in declaration order.
    pub inputs: Vec<Leaf>,
    /// The outputs, in declaration order.
    pub outputs: Vec<Leaf>,
    /// The built-in inputs that no stage writes.
    pub system_values: Vec<(BuiltIn, Variable)>,
}

impl Interface {
    /// The interface of a shader's only entry point.
    pub fn of(shader: &Shader) -> Result<Self, PassError> {
        Self::of_variables(shader, &io_variables(shader))
    }

    /// The same, with nothing on the other side of the stage.
    pub fn of_side(shader: &Shader, side: Direction) -> Result<Self, PassError> {
        let mut variables = io_variables(shader);
        variables.retain(|&variable| shader[variable].mode() == side.mode());
        Self::of_variables(shader, &variables)
    }

    fn of_variables(shader: &Shader, variables: &[Variable]) -> Result<Self, PassError> {
        let stage = require_stage(shader, "interface")?;
        let (mut interface, mut slots) = (Self::default(), 0);
        for &variable in variables {
            let place = Place::of(shader, stage, variable)?;
            slots += slot_count(shader, place.ty).unwrap_or(0);
            PassError::check_limit(
                "or more slots of inputs and outputs",
                slots,
                MAX_INTERFACE_SLOTS,
            )?;
            interface.add(
                shader,
                variable,
                place,
                shader.name(shader[variable].name).into(),
            )?;
        }
        Ok(interface)
    }

    /// The inputs or the outputs.
    pub fn leaves(&self, direction: Direction) -> &[Leaf] {
        if direction == Direction::Input {
            &self.inputs
        } else {
            &self.outputs
        }
    }

    /// What is declared at the first component of `io`.
    pub fn find(&self, direction: Direction, io: IoSemantics) -> Option<(&Leaf, &Piece)> {
        let key = |io: IoSemantics| (io.location, io.flags & IoFlags::DUAL_SOURCE);
        let holds =
            |piece: &&Piece| key(piece.io) == key(io) && piece.components().contains(&io.component);
        let mut leaves = self.leaves(direction).iter();
        leaves.find_map(|leaf| Some((leaf, leaf.pieces.iter().find(holds)?)))
    }

    /// The declared numbers of clip and of cull distances.
    pub fn distance_counts(&self, direction: Direction) -> (u32, u32) {
        let count = |first| {
            let leaves = self
                .leaves(direction)
                .iter()
                .filter(|leaf| leaf.io.location == first);
            leaves
                .map(|leaf| leaf.pieces.len() as u32)
                .max()
                .unwrap_or(0)
        };
        (count(Location::Clip(0)), count(Location::Cull(0)))
    }

    fn add(
        &mut self,
        shader: &Shader,
        variable: Variable,
        place: Place,
        name: String,
    ) -> Result<(), PassError> {
        if let Some(builtin) = place.system_value() {
            self.system_values.push((builtin, variable));
            return Ok(());
        }
        if place.is_oversized_builtin(shader) {
            return Ok(());
        }
        let inner = shader.without_arrays(place.ty);
        if shader.as_struct(inner).is_some() {
            let members = shader.as_struct(place.ty).map(|decl| &decl.members);
            for (index, part) in (0..).map_while(|index| Some((index, place.part(shader, index)?)))
            {
                let name = match members.map(|members| shader.name(members[index as usize].name)) {
                    Some(member) if name.is_empty() || part.builtin().is_some() => member.into(),
                    Some("") => format!("{name}.{index}"),
                    Some(member) => format!("{name}.{member}"),
                    None => format!("{name}[{index}]"),
                };
                self.add(shader, variable, part, name)?;
            }
            return Ok(());
        }
        let mut pieces = Vec::with_capacity(1);
        collect_pieces(shader, place, &mut pieces)?;
        let mut io = pieces
            .first()
            .map_or_else(|| place.semantics(), |first| Ok(first.io))?;
        let last = pieces.last().and_then(|piece| piece.io.location.number());
        io.slots = last
            .zip(io.location.number())
            .map_or(1, |(last, first)| last - first + 1);
        let is_input = place.direction == Direction::Input;
        let leaves = if is_input {
            &mut self.inputs
        } else {
            &mut self.outputs
        };
        leaves.reserve(8usize.saturating_sub(leaves.len()));
        leaves.push(Leaf {
            name,
            variable,
            ty: place.ty,
            io,
            arraying: place.arraying,
            interpolation: place.interpolation(inner),
            qualifiers: place.qualifiers(),
            pieces,
        });
        Ok(())
    }
}

fn collect_pieces(shader: &Shader, place: Place, pieces: &mut Vec<Piece>) -> Result<(), PassError> {
    if let Some(halves) = place.halves(shader) {
        return halves
            .into_iter()
            .try_for_each(|half| collect_pieces(shader, half, pieces));
    }
    if place.ty.is_scalar_or_vector() {
        pieces.push(Piece {
            io: fitting(place.semantics()?, place.ty)?,
            ty: place.ty,
        });
        return Ok(());
    }
    let mut parts = (0..).map_while(|index| place.part(shader, index));
    parts.try_for_each(|part| collect_pieces(shader, part, pieces))
}

/// `io`, if a value of type `ty` can lie there.
pub(super) fn fitting(io: IoSemantics, ty: Type) -> Result<IoSemantics, PassError> {
    let refuse = |why| PassError::unsupported(format!("a `{ty:?}` at `{io}`"), why);
    io.check(ty).map(|()| io).map_err(refuse)
}

/// The input and output variables that the entry points list.
pub(super) fn io_variables(shader: &Shader) -> Vec<Variable> {
    let listed = shader
        .entry_points
        .iter()
        .flat_map(|entry| &entry.interface);
    let mut variables = Vec::with_capacity(16);
    listed
        .filter_map(|&value| shader.as_variable(value))
        .filter(|&variable| matches!(shader[variable].mode(), Mode::Input | Mode::Output))
        .for_each(|variable| variables.push(variable));
    variables.sort_unstable();
    variables.dedup();
    variables
}
