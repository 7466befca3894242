//! The slots and components that a valid module's user-defined outputs take.
//!
//! This follows "Location Assignment" and "Component Assignment" in the Vulkan specification.

use std::collections::{HashMap, HashSet};

use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use super::spirv::{Binary, string_bytes};

/// A location holds this many 32-bit components.
const COMPONENTS_PER_SLOT: u32 = 4;

/// What a stage's user-defined outputs take.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct OutputUsage {
    /// Distinct locations.
    pub(crate) slots: u64,
    /// 32-bit components. A 16-bit one counts as one, and a 64-bit one as two.
    pub(crate) components: u64,
}

impl Binary {
    /// The outputs of the first entry point. `None` for a stage that feeds no other.
    pub(crate) fn output_usage(&self) -> Option<OutputUsage> {
        use ExecutionModel::*;
        let entry = self.first_entry_point()?;
        let is_arrayed = match entry.model {
            TessellationControl | MeshEXT | MeshNV => true,
            Vertex | TessellationEvaluation | Geometry => false,
            _ => return None,
        };
        let declarations = Declarations::of(self);
        let mut used = HashSet::new();
        for &variable in entry.interface {
            declarations.add_output(variable, is_arrayed, &mut used);
        }
        let slots: HashSet<_> = used.iter().map(|component| component.slot).collect();
        Some(OutputUsage {
            slots: slots.len() as u64,
            components: used.len() as u64,
        })
    }

    /// A number that sorts the stages of a pipeline into the order in which data flows.
    pub(crate) fn pipeline_order(&self) -> Option<u32> {
        use ExecutionModel::*;
        // SPIR-V numbers the older stages in that order.
        let stands_for = match self.first_entry_point()?.model {
            TaskEXT | TaskNV => Vertex,
            MeshEXT | MeshNV => Geometry,
            other => other,
        };
        Some(stands_for as u32)
    }

    fn first_entry_point(&self) -> Option<EntryPoint<'_>> {
        let (_, operands) = self.instructions().find(|(op, _)| *op == Op::EntryPoint)?;
        let [model, _function, name_and_interface @ ..] = operands else {
            return None;
        };
        // The name ends with a zero byte, which takes a word of its own if the last one is full.
        let name_words = string_bytes(name_and_interface).len() / size_of::<u32>() + 1;
        Some(EntryPoint {
            model: ExecutionModel::from_u32(*model)?,
            interface: &name_and_interface[name_words..],
        })
    }
}

struct EntryPoint<'m> {
    model: ExecutionModel,
    /// The ids of its global variables.
    interface: &'m [u32],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Slot {
    is_per_patch: bool,
    location: u32,
}

#[derive(PartialEq, Eq, Hash)]
struct Component {
    slot: Slot,
    index: u32,
}

/// Each decoration, with its first operand if it has one.
type Decorations = HashMap<Decoration, Option<u32>>;

fn operand_of(decorations: &Decorations, kind: Decoration) -> Option<u32> {
    *decorations.get(&kind)?
}

/// The types, constants, variables and decorations of a module, by id.
#[derive(Default)]
struct Declarations<'m> {
    /// The opcode, and the operands after the id.
    types: HashMap<u32, (Op, &'m [u32])>,
    /// The lowest word of each scalar constant, or of a specialisation constant's default.
    constants: HashMap<u32, u32>,
    /// The pointer type of each output variable.
    outputs: HashMap<u32, u32>,
    /// By the id, and the member if it is a struct's member that is decorated.
    decorations: HashMap<(u32, Option<u32>), Decorations>,
}

impl<'m> Declarations<'m> {
    fn of(binary: &'m Binary) -> Self {
        let mut found = Self::default();
        for (op, operands) in binary.instructions() {
            match (op, operands) {
                (Op::Decorate, &[id, kind, ref rest @ ..]) => found.decorate(id, None, kind, rest),
                (Op::MemberDecorate, &[id, member, kind, ref rest @ ..]) => {
                    found.decorate(id, Some(member), kind, rest);
                }
                (Op::Constant | Op::SpecConstant, &[_type, id, value, ..]) => {
                    found.constants.insert(id, value);
                }
                (Op::Variable, &[pointer, id, class, ..])
                    if class == StorageClass::Output as u32 =>
                {
                    found.outputs.insert(id, pointer);
                }
                (_, [id, rest @ ..]) if op.is_type() => {
                    found.types.insert(*id, (op, rest));
                }
                _ => {}
            }
        }
        found
    }

    fn decorate(&mut self, id: u32, member: Option<u32>, kind: u32, operands: &[u32]) {
        if let Some(kind) = Decoration::from_u32(kind) {
            let decorations = self.decorations.entry((id, member)).or_default();
            decorations.insert(kind, operands.first().copied());
        }
    }

    fn decorations(&self, id: u32, member: Option<u32>) -> Decorations {
        self.decorations
            .get(&(id, member))
            .cloned()
            .unwrap_or_default()
    }

    /// Adds the components of `variable`, if it is an output. In a stage that `is_arrayed`, an
    /// output that is not per patch is an array with an element for each vertex, and counts once.
    fn add_output(&self, variable: u32, is_arrayed: bool, used: &mut HashSet<Component>) {
        let Some(pointer) = self.outputs.get(&variable) else {
            return;
        };
        let (_, &[_class, mut ty]) = self.types[pointer] else {
            panic!("a valid output has a pointer type");
        };
        let decorations = self.decorations(variable, None);
        if is_arrayed && let (Op::TypeArray, &[element, _length]) = self.types[&ty] {
            // glslang marks the members of a per-patch block, and not its variable.
            let first_member = self.decorations(element, Some(0));
            let is_per_patch = decorations.contains_key(&Decoration::Patch)
                || first_member.contains_key(&Decoration::Patch);
            if !is_per_patch {
                ty = element;
            }
        }
        // A block without a location has one on each member.
        let location = operand_of(&decorations, Decoration::Location).unwrap_or(0);
        self.lay_out(ty, location, &decorations, used);
    }

    /// Adds the components of a value that starts at `location`, and gives the next free location.
    fn lay_out(
        &self,
        ty: u32,
        mut location: u32,
        decorations: &Decorations,
        used: &mut HashSet<Component>,
    ) -> u32 {
        if decorations.contains_key(&Decoration::BuiltIn) {
            return location;
        }
        match self.types[&ty] {
            (Op::TypeStruct, members) => {
                for (&member, index) in members.iter().zip(0..) {
                    let own = self.decorations(ty, Some(index));
                    let start = operand_of(&own, Decoration::Location).unwrap_or(location);
                    let mut inherited = decorations.clone();
                    inherited.extend(own);
                    location = self.lay_out(member, start, &inherited, used);
                }
            }
            (Op::TypeArray, &[element, length]) => {
                // A length that is computed from specialisation constants counts as one.
                for _ in 0..self.constants.get(&length).copied().unwrap_or(1) {
                    location = self.lay_out(element, location, decorations, used);
                }
            }
            (Op::TypeMatrix, &[column, columns]) => {
                for _ in 0..columns {
                    location = self.lay_out(column, location, decorations, used);
                }
            }
            _ => {
                let first = operand_of(decorations, Decoration::Component).unwrap_or(0);
                let end = first + self.components_of(ty);
                for position in first..end {
                    let slot = Slot {
                        is_per_patch: decorations.contains_key(&Decoration::Patch),
                        location: location + position / COMPONENTS_PER_SLOT,
                    };
                    used.insert(Component {
                        slot,
                        index: position % COMPONENTS_PER_SLOT,
                    });
                }
                location += end.div_ceil(COMPONENTS_PER_SLOT);
            }
        }
        location
    }

    /// The 32-bit components of a scalar, a vector or an address.
    fn components_of(&self, ty: u32) -> u32 {
        match self.types[&ty] {
            (Op::TypeVector, &[scalar, count]) => count * self.components_of(scalar),
            (Op::TypeInt | Op::TypeFloat, [64, ..]) | (Op::TypePointer, _) => 2,
            _ => 1,
        }
    }
}
