//! The interface that a shader declares, flattened for checks and tables.
//!
//! A variable is taken apart into a [`Leaf`] for each member that holds no struct, and a leaf into a
//! [`Piece`] for each slot. A `mat2` member of a block is one leaf with two pieces.

use ir_builder::{PassError, require_stage};
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{
    BuiltIn, IoFlags, IoKind, IoSemantics, Location, Mode, Qualifiers, Shader, Type, Variable,
};

use super::declared::DeclaredPart;

/// The most slots that a stage may declare. Hardware has 32 each way.
const MAX_INTERFACE_SLOTS: u32 = 4096;

/// Room for this many leaves on each side spares most shaders a second allocation.
const USUAL_LEAVES: usize = 8;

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
        match self {
            Self::Input => Mode::Input,
            Self::Output => Mode::Output,
        }
    }
}

/// What the outermost array of a variable counts, in stages that see several vertices, primitives or
/// views. Such an array takes no locations: all its elements have the same ones.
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
    /// Its type, without the outer array of vertices, primitives or views.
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

    /// Like [`Interface::of`], but with only the inputs or only the outputs.
    pub fn of_side(shader: &Shader, side: Direction) -> Result<Self, PassError> {
        let mut variables = io_variables(shader);
        variables.retain(|&variable| shader[variable].mode() == side.mode());
        Self::of_variables(shader, &variables)
    }

    fn of_variables(shader: &Shader, variables: &[Variable]) -> Result<Self, PassError> {
        let stage = require_stage(shader, "interface")?;
        let mut interface = Self::default();
        let mut slots = 0;
        for &variable in variables {
            let declared = DeclaredPart::of(shader, stage, variable)?;
            // Only a passthrough input gets here with no known size.
            slots += declared.slot_count(shader).unwrap_or(0);
            let what = "or more slots of inputs and outputs";
            PassError::check_limit(what, slots, MAX_INTERFACE_SLOTS)?;
            let name = shader.name(shader[variable].name);
            interface.add(shader, variable, declared, name.into())?;
        }
        Ok(interface)
    }

    /// The inputs or the outputs.
    pub fn leaves(&self, direction: Direction) -> &[Leaf] {
        match direction {
            Direction::Input => &self.inputs,
            Direction::Output => &self.outputs,
        }
    }

    /// What is declared at the first component of `io`.
    pub fn find(&self, direction: Direction, io: IoSemantics) -> Option<(&Leaf, &Piece)> {
        let is_second_source = io.flags.contains(IoFlags::DUAL_SOURCE);
        for leaf in self.leaves(direction) {
            for piece in &leaf.pieces {
                if piece.io.location == io.location
                    && piece.io.flags.contains(IoFlags::DUAL_SOURCE) == is_second_source
                    && piece.components().contains(&io.component)
                {
                    return Some((leaf, piece));
                }
            }
        }
        None
    }

    /// The declared numbers of clip and of cull distances.
    pub fn distance_counts(&self, direction: Direction) -> (u32, u32) {
        let length_of = |first_slot| {
            let leaves = self.leaves(direction).iter();
            let arrays = leaves.filter(|leaf| leaf.io.location == first_slot);
            arrays
                .map(|leaf| leaf.pieces.len() as u32)
                .fold(0, u32::max)
        };
        (length_of(Location::Clip(0)), length_of(Location::Cull(0)))
    }

    /// Adds the leaves and system values in `declared`, which is a part of `variable`.
    fn add(
        &mut self,
        shader: &Shader,
        variable: Variable,
        declared: DeclaredPart,
        name: String,
    ) -> Result<(), PassError> {
        if let Some(builtin) = declared.system_value() {
            self.system_values.push((builtin, variable));
            return Ok(());
        }
        if declared.is_oversized_builtin(shader) {
            return Ok(());
        }
        if shader
            .as_struct(shader.without_arrays(declared.ty))
            .is_some()
        {
            for (index, part) in declared.parts(shader) {
                let part_name = name_of_part(shader, &name, declared.ty, index, part);
                self.add(shader, variable, part, part_name)?;
            }
            return Ok(());
        }
        let leaves = match declared.direction {
            Direction::Input => &mut self.inputs,
            Direction::Output => &mut self.outputs,
        };
        if leaves.is_empty() {
            leaves.reserve(USUAL_LEAVES);
        }
        leaves.push(Leaf::new(shader, variable, declared, name)?);
        Ok(())
    }
}

impl Leaf {
    fn new(
        shader: &Shader,
        variable: Variable,
        declared: DeclaredPart,
        name: String,
    ) -> Result<Self, PassError> {
        let mut pieces = Vec::with_capacity(1);
        collect_pieces(shader, declared, &mut pieces)?;
        let mut io = match pieces.first() {
            Some(first) => first.io,
            None => declared.semantics()?,
        };
        if let Some(last_piece) = pieces.last()
            && let Some(last) = last_piece.io.location.number()
            && let Some(first) = io.location.number()
        {
            io.slots = last - first + 1;
        }
        Ok(Self {
            name,
            variable,
            ty: declared.ty,
            io,
            arraying: declared.arraying,
            interpolation: declared.interpolation(shader.without_arrays(declared.ty)),
            qualifiers: declared.qualifiers(),
            pieces,
        })
    }
}

/// How the source would spell `part`, which is part `index` of a `whole_type` called `whole`.
fn name_of_part(
    shader: &Shader,
    whole: &str,
    whole_type: Type,
    index: u32,
    part: DeclaredPart,
) -> String {
    let Some(decl) = shader.as_struct(whole_type) else {
        return format!("{whole}[{index}]");
    };
    match shader.name(decl.members[index as usize].name) {
        // A built-in, or a member of a block with no instance name, goes by its own name.
        member if whole.is_empty() || part.builtin().is_some() => member.into(),
        "" => format!("{whole}.{index}"),
        member => format!("{whole}.{member}"),
    }
}

fn collect_pieces(
    shader: &Shader,
    declared: DeclaredPart,
    pieces: &mut Vec<Piece>,
) -> Result<(), PassError> {
    if let Some(halves) = declared.halves(shader) {
        for half in halves {
            collect_pieces(shader, half, pieces)?;
        }
    } else if declared.ty.is_scalar_or_vector() {
        let io = declared.semantics()?;
        check_fit(io, declared.ty)?;
        pieces.push(Piece {
            io,
            ty: declared.ty,
        });
    } else {
        for (_, part) in declared.parts(shader) {
            collect_pieces(shader, part, pieces)?;
        }
    }
    Ok(())
}

/// Fails unless a value of type `ty` can lie at `io`.
pub(super) fn check_fit(io: IoSemantics, ty: Type) -> Result<(), PassError> {
    io.check(ty)
        .map_err(|why| PassError::unsupported(format!("a `{ty:?}` at `{io}`"), why))
}

/// The input and output variables that the entry points list.
pub(super) fn io_variables(shader: &Shader) -> Vec<Variable> {
    let mut variables = Vec::with_capacity(2 * USUAL_LEAVES);
    for entry in &shader.entry_points {
        for &listed in &entry.interface {
            if let Some(variable) = shader.as_variable(listed)
                && matches!(shader[variable].mode(), Mode::Input | Mode::Output)
            {
                variables.push(variable);
            }
        }
    }
    variables.sort_unstable();
    variables.dedup();
    variables
}
