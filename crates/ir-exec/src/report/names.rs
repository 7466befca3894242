//! What to call inputs and outputs in a report.

use std::fmt;

use ir_core::{Location, Mode, Scalar, Shader, Stage, Variable};

use crate::Word;
use crate::draw::Site;
use crate::inputs::texture::texel_place;
use crate::inputs::world::Space;
use crate::machine::io::WHOLE_INPUTS;
use crate::model::outputs::{Fact, Field, Slot};
use crate::program::interface::path_to_cell;
use crate::program::{Program, memory_of};

const LETTERS: [&str; 4] = [".x", ".y", ".z", ".w"];

/// The names that a pipeline's source gives.
#[derive(Clone, Copy)]
pub(crate) struct Names<'p, 's>(pub(crate) &'p [Program<'s>]);

impl Names<'_, '_> {
    pub(crate) fn output(self, stage: Stage, field: Field) -> String {
        let program = self.0.iter().find(|program| program.stage() == stage);
        program
            .and_then(|program| declared(program, Mode::Output, field.slot))
            .unwrap_or_else(|| undeclared(field))
    }

    /// Where a scalar of memory is, and what it is called there.
    pub(crate) fn memory(self, space: Space, address: u64) -> (String, String) {
        let place = match space {
            Space::Input(location) => return self.input(location, address),
            Space::Buffer(at) | Space::Image(at) if at.set != u32::MAX => {
                format!("set {}, binding {}", at.set, at.binding)
            }
            Space::Numbered(kind, index) => format!("{kind} buffer {index}"),
            Space::Shared => "shared memory".to_owned(),
            Space::PushConstants => "push constants".to_owned(),
            Space::Global => return ("memory by address".to_owned(), format!("{address:#x}")),
            Space::Counters(binding) => format!("counters at binding {binding}"),
            Space::Payload => format!("payload of task {}", address >> 32),
            _ => "uniforms".to_owned(),
        };
        let address = if space == Space::Payload {
            address & u64::from(u32::MAX)
        } else {
            address
        };
        let (first, element) = match space {
            Space::Buffer(at) => (
                Space::Buffer(crate::Binding { element: 0, ..at }),
                Some(at.element),
            ),
            Space::Image(at) => (
                Space::Image(crate::Binding { element: 0, ..at }),
                Some(at.element),
            ),
            _ => (space, None),
        };
        let candidates = self.0.iter().flat_map(|program| {
            program.shader.variables().filter_map(move |variable| {
                let (_, start) = memory_of(program.shader, variable)
                    .filter(|it| it.0 == first && it.1 <= address)?;
                Some((program, variable, start))
            })
        });
        let Some((program, variable, start)) = candidates.min_by_key(|it| address - it.2) else {
            return (place, format!("byte {address}"));
        };
        let (shader, mut ty) = (program.shader, program.shader[variable].ty());
        let mut name = variable_name(shader, variable)
            .unwrap_or("memory")
            .to_owned();
        if let Some(element) = element.filter(|_| shader.as_array(ty).is_some()) {
            name += &format!("[{element}]");
            ty = shader.without_arrays(ty);
        }
        name += &match (space, texel_place(address)) {
            (Space::Image(_), ([x, y, z], 0, at)) => {
                format!("[{x}, {y}, {z}]{}", LETTERS[at as usize])
            }
            (Space::Image(_), ([x, y, z], sample, at)) => {
                format!("[{x}, {y}, {z}, sample {sample}]{}", LETTERS[at as usize])
            }
            _ => program.types.path_to(ty, address - start),
        };
        (place, name)
    }

    /// The name of the variable that starts `space`.
    pub(crate) fn variable(self, space: Space) -> Option<String> {
        self.0.iter().find_map(|program| {
            let shader = program.shader;
            let mut variables = shader.variables();
            let variable =
                variables.find(|&variable| memory_of(shader, variable) == Some((space, 0)))?;
            variable_name(shader, variable).map(str::to_owned)
        })
    }

    fn input(self, location: Location, address: u64) -> (String, String) {
        let (vertex, slot) = (
            (address / 16) as u32,
            Slot::new(location, (address % 16 / 4) as u32),
        );
        let name =
            declared(&self.0[0], Mode::Input, slot).unwrap_or_else(|| undeclared(slot.into()));
        match vertex.checked_sub(WHOLE_INPUTS) {
            Some(primitive) => (format!("primitive {primitive}"), name),
            None if matches!(location, Location::BuiltIn(which) if which.number() > 4) => {
                ("draw".to_owned(), location.to_string())
            }
            None => (format!("vertex {vertex}"), name),
        }
    }
}

fn variable_name(shader: &Shader, variable: Variable) -> Option<&str> {
    let block = shader
        .as_struct(shader.without_arrays(shader[variable].ty()))
        .map(|block| block.name);
    [shader[variable].name]
        .into_iter()
        .chain(block)
        .map(|name| shader.name(name))
        .find(|name| !name.is_empty())
}

fn declared(program: &Program<'_>, mode: Mode, slot: Slot) -> Option<String> {
    let (shader, interface) = (program.shader, &program.entry.interface);
    let is_listed = |variable: Variable| {
        interface.is_empty() || interface.contains(&shader[variable].pointer())
    };
    let mut ports = program
        .ports
        .iter()
        .filter(|it| shader[it.0].mode() == mode && is_listed(it.0));
    ports.find_map(|&(variable, ref port)| {
        let cell = port.leaves.iter().position(|leaf| leaf.slot == slot)?;
        let path = path_to_cell(
            &program.types,
            port.own_type(&program.types, variable),
            cell as u32,
        );
        match shader.name(shader[variable].name) {
            "" => path
                .strip_prefix('.')
                .filter(|path| path.len() > 1 && !path.starts_with(|c: char| c.is_ascii_digit()))
                .map(str::to_owned),
            name => Some(format!("{name}{path}")),
        }
    })
}

fn undeclared(field: Field) -> String {
    match field.slot {
        Slot::Fact(Fact::Discarded) => "discarded".to_owned(),
        Slot::Fact(Fact::Vertices) => "vertex count".to_owned(),
        Slot::Fact(Fact::Primitives) => "primitive count".to_owned(),
        Slot::Fact(Fact::StartsStrip) => "starts a strip".to_owned(),
        Slot::Fact(Fact::Meshes(axis)) => format!("mesh workgroups{}", LETTERS[usize::from(axis)]),
        Slot::Captured { buffer, offset } => {
            format!(
                "byte {} of feedback buffer {buffer}",
                offset + u32::from(field.shift / 8)
            )
        }
        Slot::Io {
            location,
            copy,
            component,
        } => {
            let copy = if copy == 0 {
                String::new()
            } else {
                format!("[{copy}]")
            };
            let half = if field.shift == 0 {
                ""
            } else {
                " (upper half)"
            };
            format!(
                "{location}{copy}{}{half}",
                LETTERS[usize::from(component % 4)]
            )
        }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Vertex(vertex) => write!(f, "vertex {vertex}"),
            Self::Patch(patch) => write!(f, "patch {patch}"),
            Self::PatchVertex { patch, vertex } => write!(f, "patch {patch}, vertex {vertex}"),
            Self::Geometry {
                primitive,
                invocation,
                stream,
            } => {
                write!(
                    f,
                    "primitive {primitive}, invocation {invocation}, stream {stream}"
                )
            }
            Self::Emitted {
                primitive,
                invocation,
                stream,
                vertex,
            } => {
                write!(
                    f,
                    "{}, vertex {vertex}",
                    Self::Geometry {
                        primitive,
                        invocation,
                        stream
                    }
                )
            }
            Self::Task(task) => write!(f, "task {task}"),
            Self::Mesh(mesh) => write!(f, "mesh {mesh}"),
            Self::MeshVertex { mesh, vertex } => write!(f, "mesh {mesh}, vertex {vertex}"),
            Self::MeshPrimitive { mesh, primitive } => {
                write!(f, "mesh {mesh}, primitive {primitive}")
            }
            Self::Fragment {
                batch: 0,
                primitive,
                index,
            } => {
                write!(f, "primitive {primitive}, fragment {index}")
            }
            Self::Fragment {
                batch,
                primitive,
                index,
            } => {
                write!(f, "mesh {batch}, primitive {primitive}, fragment {index}")
            }
        }
    }
}

/// A scalar as text.
pub(crate) fn show(scalar: Scalar, word: Word) -> String {
    match (word.field(0, scalar.bits()).bits(), scalar) {
        (None, _) => "undefined".to_owned(),
        (Some(bits), Scalar::Bool) => (bits != 0).to_string(),
        (Some(bits), Scalar::F64) => format!("{:?}", scalar.float_value(bits)),
        (Some(bits), _) if scalar.is_float() => format!("{:?}", scalar.float_value(bits) as f32),
        (Some(bits), _) if scalar.is_signed() => scalar.sign_extend(bits).to_string(),
        (Some(bits), _) => bits.to_string(),
    }
}
