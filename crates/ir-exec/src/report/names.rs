//! What to call inputs and outputs in a report.

use std::fmt;

use ir_core::{BuiltIn, Location, Mode, Scalar, Shader, Stage, Variable};

use crate::Word;
use crate::draw::{GeometryStream, Site};
use crate::inputs::texture::TexelComponent;
use crate::inputs::world::{INPUT_BYTES, NO_SET, PER_PRIMITIVE_BASE, PrimitiveKey, Space};
use crate::model::outputs::{Fact, Field, Slot};
use crate::program::types::COMPONENT_NAMES;
use crate::program::{Program, VariableMemory, memory_of};
use crate::state::word::{lower_half, upper_half};

/// What a report calls one scalar.
pub(crate) struct Label {
    /// What it belongs to, such as `vertex 2` or `set 0, binding 1`.
    pub(crate) place: String,
    /// What it is called there, such as `lights[2].color.y`.
    pub(crate) name: String,
}

/// The names that a pipeline's source gives.
#[derive(Clone, Copy)]
pub(crate) struct Names<'p, 's> {
    pub(crate) programs: &'p [Program<'s>],
}

impl Names<'_, '_> {
    /// An output that `stage` has made.
    pub(crate) fn output(self, site: Site, stage: Stage, field: Field) -> Label {
        let program = self
            .programs
            .iter()
            .find(|program| program.stage() == stage);
        let program = program.expect("only a stage of the pipeline makes outputs");
        Label {
            place: site.to_string(),
            name: io_name(program, Mode::Output, field),
        }
    }

    /// A scalar of memory.
    pub(crate) fn memory(self, space: Space, mut address: u64) -> Label {
        let place = match space {
            Space::Input(location) => return self.input(location, address),
            Space::Global => {
                return Label {
                    place: "memory by address".to_owned(),
                    name: format!("{address:#x}"),
                };
            }
            Space::Buffer(binding) | Space::Image(binding) if binding.set != NO_SET => {
                format!("set {}, binding {}", binding.set, binding.binding)
            }
            Space::Numbered(kind, index) => format!("{kind} buffer {index}"),
            Space::Shared => "shared memory".to_owned(),
            Space::PushConstants => "push constants".to_owned(),
            Space::Counters(binding) => format!("counters at binding {binding}"),
            Space::Payload => {
                let task = upper_half(address);
                address = lower_half(address).into();
                format!("payload of task {task}")
            }
            _ => "uniforms".to_owned(),
        };
        let name = self.declared_memory(space, address);
        Label {
            place,
            name: name.unwrap_or_else(|| format!("byte {address}")),
        }
    }

    /// The name of a scalar of memory, from the variable that starts nearest before it.
    fn declared_memory(self, space: Space, address: u64) -> Option<String> {
        let (first_space, element) = match space {
            Space::Buffer(binding) => (Space::Buffer(binding.first()), Some(binding.element)),
            Space::Image(binding) => (Space::Image(binding.first()), Some(binding.element)),
            _ => (space, None),
        };
        let candidates = self.programs.iter().flat_map(|program| {
            program.shader.variables().filter_map(move |variable| {
                let memory = memory_of(program.shader, variable)?;
                let offset = address.checked_sub(memory.start)?;
                (memory.space == first_space).then_some((program, variable, offset))
            })
        });
        let (program, variable, offset) = candidates.min_by_key(|&(_, _, offset)| offset)?;

        let shader = program.shader;
        let mut ty = shader[variable].ty();
        let mut name = variable_name(shader, variable)
            .unwrap_or("memory")
            .to_owned();
        if let Some(element) = element
            && shader.as_array(ty).is_some()
        {
            name += &format!("[{element}]");
            ty = shader.without_arrays(ty);
        }
        name += &match space {
            Space::Image(_) => texel_path(address),
            _ => program.types.path_to_byte(ty, offset),
        };
        Some(name)
    }

    /// The name of the variable that starts `space`.
    pub(crate) fn variable(self, space: Space) -> Option<String> {
        let wanted = Some(VariableMemory { space, start: 0 });
        self.programs.iter().find_map(|program| {
            let shader = program.shader;
            let variable = shader
                .variables()
                .find(|&variable| memory_of(shader, variable) == wanted)?;
            variable_name(shader, variable).map(str::to_owned)
        })
    }

    /// An input of the first stage.
    fn input(self, location: Location, address: u64) -> Label {
        let vertex = (address / INPUT_BYTES) as u32;
        let component = (address % INPUT_BYTES / 4) as u32;
        let name = io_name(
            &self.programs[0],
            Mode::Input,
            Slot::new(location, component).into(),
        );
        if let Some(primitive) = vertex.checked_sub(PER_PRIMITIVE_BASE) {
            return Label {
                place: format!("primitive {primitive}"),
                name,
            };
        }
        // The built-ins that belong to a vertex are SPIR-V's first, up to the cull distance.
        if matches!(location, Location::BuiltIn(which) if which.number() > BuiltIn::CULL_DISTANCE.number())
        {
            return Label {
                place: "draw".to_owned(),
                name: location.to_string(),
            };
        }
        Label {
            place: format!("vertex {vertex}"),
            name,
        }
    }
}

/// Such as `[3, 4, 0].y`.
fn texel_path(address: u64) -> String {
    let texel = TexelComponent::at(address);
    let [x, y, z] = texel.coords;
    let component = COMPONENT_NAMES[texel.component as usize];
    match texel.sample {
        0 => format!("[{x}, {y}, {z}]{component}"),
        sample => format!("[{x}, {y}, {z}, sample {sample}]{component}"),
    }
}

/// The name of the variable, or else of its block.
fn variable_name(shader: &Shader, variable: Variable) -> Option<&str> {
    let decl = &shader[variable];
    let mut name = shader.name(decl.name);
    if name.is_empty() {
        let block = shader.as_struct(shader.without_arrays(decl.ty()))?;
        name = shader.name(block.name);
    }
    (!name.is_empty()).then_some(name)
}

/// The name of an input or output: the one that the source gives, or else its location.
fn io_name(program: &Program<'_>, mode: Mode, field: Field) -> String {
    let shader = program.shader;
    let interface = &program.entry.interface;
    for io in &program.io_variables {
        let decl = &shader[io.variable];
        let is_listed = interface.is_empty() || interface.contains(&decl.pointer());
        if decl.mode() != mode || !is_listed {
            continue;
        }
        let Some(cell) = io
            .scalars
            .iter()
            .position(|scalar| scalar.slot == field.slot)
        else {
            continue;
        };
        let path = program.types.path_to_cell(io.own_type, cell as u32);
        let name = shader.name(decl.name);
        if !name.is_empty() {
            return format!("{name}{path}");
        }
        // A block without a name goes by its member's. A bare component or position would say less
        // than the location does.
        if let Some(member) = path.strip_prefix('.')
            && member.len() > 1
            && !member.starts_with(|first: char| first.is_ascii_digit())
        {
            return member.to_owned();
        }
    }
    slot_name(field)
}

fn slot_name(field: Field) -> String {
    match field.slot {
        Slot::Fact(Fact::Discarded) => "discarded".to_owned(),
        Slot::Fact(Fact::Vertices) => "vertex count".to_owned(),
        Slot::Fact(Fact::Primitives) => "primitive count".to_owned(),
        Slot::Fact(Fact::StartsStrip) => "starts a strip".to_owned(),
        Slot::Fact(Fact::Meshes(axis)) => {
            format!("mesh workgroups{}", COMPONENT_NAMES[usize::from(axis)])
        }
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
            let mut name = location.to_string();
            if copy != 0 {
                name += &format!("[{copy}]");
            }
            name += COMPONENT_NAMES[usize::from(component % 4)];
            if field.shift != 0 {
                name += " (upper half)";
            }
            name
        }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Vertex(vertex) => write!(f, "vertex {vertex}"),
            Self::Patch(patch) => write!(f, "patch {patch}"),
            Self::PatchVertex { patch, vertex } => write!(f, "patch {patch}, vertex {vertex}"),
            Self::Stream(stream) => write!(f, "{stream}"),
            Self::EmittedVertex { stream, vertex } => write!(f, "{stream}, vertex {vertex}"),
            Self::Assembled => write!(f, "the geometry shader's output"),
            Self::AssembledVertex { primitive, corner } => {
                write!(f, "output primitive {primitive}, vertex {corner}")
            }
            Self::Task(task) => write!(f, "task {task}"),
            Self::Mesh(mesh) => write!(f, "mesh {mesh}"),
            Self::MeshVertex { mesh, vertex } => write!(f, "mesh {mesh}, vertex {vertex}"),
            Self::MeshPrimitive { mesh, primitive } => {
                write!(f, "mesh {mesh}, primitive {primitive}")
            }
            Self::Fragment {
                primitive: PrimitiveKey { mesh, primitive },
                index,
            } => {
                if mesh != 0 {
                    write!(f, "mesh {mesh}, ")?;
                }
                write!(f, "primitive {primitive}, fragment {index}")
            }
        }
    }
}

impl fmt::Display for GeometryStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            primitive,
            invocation,
            stream,
        } = self;
        write!(
            f,
            "primitive {primitive}, invocation {invocation}, stream {stream}"
        )
    }
}

/// A scalar as text.
pub(crate) fn show(scalar: Scalar, word: Word) -> String {
    let Some(bits) = word.field(0, scalar.bits()).bits() else {
        return "undefined".to_owned();
    };
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F64 => format!("{:?}", scalar.float_value(bits)),
        _ if scalar.is_float() => format!("{:?}", scalar.float_value(bits) as f32),
        _ if scalar.is_signed() => scalar.sign_extend(bits).to_string(),
        _ => bits.to_string(),
    }
}
