//! The slots and components that a valid module's user-defined outputs take.

use std::collections::{HashMap, HashSet};

use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use super::spirv::{Binary, text};

type Decorations = HashMap<Decoration, u32>;

#[derive(Default)]
struct Outputs<'m> {
    /// The opcode of each type, constant and variable, and its operands but its own id.
    definitions: HashMap<u32, (Op, Vec<u32>)>,
    /// By id and member.
    decorations: HashMap<(u32, Option<u32>), Decorations>,
    entry: Option<&'m [u32]>,
    /// Whether it is per patch, its location and its component.
    used: HashSet<(bool, u32, u32)>,
}

impl Binary {
    /// The first entry point's distinct output locations, and 32-bit components. `None` for a
    /// stage that feeds no other.
    pub(crate) fn output_usage(&self) -> Option<[u64; 2]> {
        use ExecutionModel::*;
        let mut outputs = Outputs::new(self);
        let entry = outputs.entry?;
        let arrayed = match ExecutionModel::from_u32(entry[0])? {
            TessellationControl | MeshEXT | MeshNV => true,
            Vertex | TessellationEvaluation | Geometry => false,
            _ => return None,
        };
        for &variable in &entry[3 + text(&entry[2..]).len() / 4..] {
            outputs.add_variable(variable, arrayed);
        }
        let slots: HashSet<_> = outputs
            .used
            .iter()
            .map(|&(patch, slot, _)| (patch, slot))
            .collect();
        Some([slots.len() as u64, outputs.used.len() as u64])
    }

    /// Where the first entry point's stage comes in a pipeline.
    pub(crate) fn rank(&self) -> Option<u32> {
        use ExecutionModel::*;
        let (_, entry) = self.code().find(|(op, _)| *op == Op::EntryPoint)?;
        Some(match ExecutionModel::from_u32(entry[0])? {
            TaskEXT | TaskNV => Vertex as u32,
            MeshEXT | MeshNV => Geometry as u32,
            other => other as u32,
        })
    }
}

impl<'m> Outputs<'m> {
    fn new(binary: &'m Binary) -> Self {
        let mut this = Self::default();
        for (op, operands) in binary.code() {
            let (target, decoration) = match (op, operands) {
                (Op::Decorate, [id, rest @ ..]) => ((*id, None), rest),
                (Op::MemberDecorate, [id, member, rest @ ..]) => ((*id, Some(*member)), rest),
                (Op::EntryPoint, _) => {
                    this.entry.get_or_insert(operands);
                    continue;
                }
                (Op::Constant | Op::SpecConstant | Op::Variable, [ty, id, rest @ ..]) => {
                    this.definitions.insert(*id, (op, [&[*ty], rest].concat()));
                    continue;
                }
                (_, [id, rest @ ..]) if op.is_type() => {
                    this.definitions.insert(*id, (op, rest.to_vec()));
                    continue;
                }
                _ => continue,
            };
            if let Some(kind) = Decoration::from_u32(decoration[0]) {
                let value = decoration.get(1).copied().unwrap_or(0);
                this.decorations
                    .entry(target)
                    .or_default()
                    .insert(kind, value);
            }
        }
        this
    }

    fn decorations(&self, id: u32, member: Option<u32>) -> Decorations {
        self.decorations
            .get(&(id, member))
            .cloned()
            .unwrap_or_default()
    }

    fn add_variable(&mut self, variable: u32, arrayed: bool) {
        let Some((Op::Variable, operands)) = self.definitions.get(&variable) else {
            return;
        };
        if operands[1] != StorageClass::Output as u32 {
            return;
        }
        let given = self.decorations(variable, None);
        let mut ty = self.definitions[&operands[0]].1[1];
        if let (Op::TypeArray, array) = &self.definitions[&ty] {
            let first_member = self.decorations(array[0], Some(0));
            let patch = [&given, &first_member]
                .iter()
                .any(|it| it.contains_key(&Decoration::Patch));
            if arrayed && !patch {
                ty = array[0];
            }
        }
        self.lay_out(
            ty,
            given.get(&Decoration::Location).copied().unwrap_or(0),
            &given,
        );
    }

    /// Lays a type out from `location`, and gives the first location after it.
    fn lay_out(&mut self, ty: u32, mut location: u32, given: &Decorations) -> u32 {
        if given.contains_key(&Decoration::BuiltIn) {
            return location;
        }
        let (op, operands) = self.definitions[&ty].clone();
        match op {
            Op::TypeStruct => {
                for (&member, index) in operands.iter().zip(0..) {
                    let own = self.decorations(ty, Some(index));
                    let start = own.get(&Decoration::Location).copied().unwrap_or(location);
                    location = self.lay_out(
                        member,
                        start,
                        &given.clone().into_iter().chain(own).collect(),
                    );
                }
            }
            Op::TypeArray | Op::TypeMatrix => {
                // A length that is computed from specialisation constants counts as one.
                let length = self
                    .definitions
                    .get(&operands[1])
                    .map_or(1, |it| *it.1.last().unwrap_or(&1));
                for _ in 0..if op == Op::TypeArray {
                    length
                } else {
                    operands[1]
                } {
                    location = self.lay_out(operands[0], location, given);
                }
            }
            _ => {
                let (scalar, count) = if op == Op::TypeVector {
                    (operands[0], operands[1])
                } else {
                    (ty, 1)
                };
                let (op, scalar) = &self.definitions[&scalar];
                let wide = *op == Op::TypePointer || scalar.first() == Some(&64);
                let first = given.get(&Decoration::Component).copied().unwrap_or(0);
                let end = first + (count << u32::from(wide));
                let patch = given.contains_key(&Decoration::Patch);
                self.used
                    .extend((first..end).map(|at| (patch, location + at / 4, at % 4)));
                location += end.div_ceil(4);
            }
        }
        location
    }
}
