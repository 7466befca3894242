//! The JSON form of inputs.

use std::collections::BTreeMap;

use ir_core::{
    Attr, BuiltIn, Location, Mode, Qualifiers, Scalar, Shader, SpecDecl, Value, Variable,
};
use serde::Deserialize;
use serde_json::Value as Json;

use super::json_value::{Flattened, list, number};
use super::world::{PER_PRIMITIVE_BASE, Space, World, input_address};
use crate::model::outputs::Slot;
use crate::pipeline::Entry;
use crate::program::io_variable::{Arrayed, IoVariable};
use crate::program::{Program, VariableMemory, memory_of};
use crate::{Binding, Stop};

/// A file of inputs. `docs/executor.md` describes each field.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub(super) workgroups: Option<[u32; 3]>,
    pub(super) primitives: Option<u8>,
    spec: BTreeMap<String, Json>,
    draw: BTreeMap<String, u32>,
    variables: BTreeMap<String, Json>,
    buffers: Vec<Buffer>,
}

/// Numbers for a buffer, or without a binding for the push constants.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Buffer {
    set: u32,
    binding: Option<u32>,
    element: u32,
    offset: u32,
    size: Option<u32>,
    u32: Vec<u32>,
    i32: Vec<i32>,
    f32: Vec<FiniteF32>,
}

/// A JSON number that fits an `f32`. Serde's own `f32` turns a larger one into an infinity.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
struct FiniteF32(f32);

impl TryFrom<f64> for FiniteF32 {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        let rounded = value as f32;
        if rounded.is_infinite() {
            return Err(format!("`{value:e}` is too large for type f32"));
        }
        Ok(Self(rounded))
    }
}

/// What `draw` may give.
const DRAW_PARAMETERS: [BuiltIn; 5] = [
    BuiltIn::BASE_VERTEX,
    BuiltIn::BASE_INSTANCE,
    BuiltIn::INSTANCE_ID,
    BuiltIn::DRAW_INDEX,
    BuiltIn::VIEW_INDEX,
];

fn bad_input(name: &str, why: impl std::fmt::Display) -> Stop {
    Stop::Input(format!("the input `{name}` {why}"))
}

impl File {
    /// The variables and specialisation constants of `shader` that the file names.
    pub(super) fn named_values(&self, shader: &Shader) -> Vec<Value> {
        let mut values = Vec::new();
        for name in self.spec.keys() {
            let decls = shader.specs().map(|spec| &shader[spec]);
            let named = decls.filter(|decl| id_if_called(shader, decl, name).is_some());
            values.extend(named.map(SpecDecl::value));
        }
        for name in self.variables.keys() {
            let named = shader
                .variables()
                .filter(|&variable| is_called(shader, variable, name));
            values.extend(named.map(|variable| shader[variable].pointer()));
        }
        values
    }

    /// Puts the specialisation constants into `world`.
    pub(super) fn give_specs(&self, entries: &[Entry<'_>], world: &mut World) -> Result<(), Stop> {
        for (name, json) in &self.spec {
            let Some((id, scalar)) = entries
                .iter()
                .find_map(|entry| find_spec(entry.shader, name))
            else {
                return Err(bad_input(
                    name,
                    "is no specialisation constant's name or id",
                ));
            };
            let word = number(json, scalar).map_err(|why| bad_input(name, why))?;
            world.specs.insert(id, word.bits);
        }
        Ok(())
    }

    /// Puts the draw parameters, buffers and variables into `world`.
    pub(super) fn give(&self, programs: &[Program<'_>], world: &mut World) -> Result<(), Stop> {
        for (name, &value) in &self.draw {
            let space = Space::Input(Location::BuiltIn(draw_parameter(name)?));
            world.give(space, 0, Scalar::U32, value.into());
        }
        for buffer in &self.buffers {
            buffer.give(world);
        }
        for (name, json) in &self.variables {
            give_variables(programs, name, json, world).map_err(|why| bad_input(name, why))?;
        }
        Ok(())
    }
}

impl Buffer {
    fn give(&self, world: &mut World) {
        let space = match self.binding {
            Some(binding) => Space::Buffer(Binding {
                set: self.set,
                binding,
                element: self.element,
            }),
            None => Space::PushConstants,
        };
        let unsigned = self.u32.iter().map(|&value| (Scalar::U32, value));
        let signed = self.i32.iter().map(|&value| (Scalar::I32, value as u32));
        let floats = self
            .f32
            .iter()
            .map(|value| (Scalar::F32, value.0.to_bits()));
        let mut address = u64::from(self.offset);
        for (scalar, bits) in unsigned.chain(signed).chain(floats) {
            world.give(space, address, scalar, bits.into());
            address += 4;
        }
        if let Some(size) = self.size {
            world.ends.insert(space, size.into());
        }
    }
}

fn draw_parameter(name: &str) -> Result<BuiltIn, Stop> {
    let names = DRAW_PARAMETERS.map(|which| which.to_string());
    match names.iter().position(|known| known == name) {
        Some(position) => Ok(DRAW_PARAMETERS[position]),
        None => Err(bad_input(
            name,
            format!("is not one of {}", names.join(", ")),
        )),
    }
}

/// The id and the type of the specialisation constant that has `name` as its name or id.
fn find_spec(shader: &Shader, name: &str) -> Option<(u32, Scalar)> {
    shader.specs().find_map(|spec| {
        let id = id_if_called(shader, &shader[spec], name)?;
        let scalar = shader.ty(shader[spec].value()).scalar()?;
        Some((id, scalar))
    })
}

/// The id of a specialisation constant, if `name` is its name or that id.
fn id_if_called(shader: &Shader, decl: &SpecDecl, name: &str) -> Option<u32> {
    let id = decl.attrs.get(Attr::SpecId)?;
    (name.parse() == Ok(id) || shader.name(decl.name) == name).then_some(id)
}

/// Whether `name` is that of the variable, or of its block.
fn is_called(shader: &Shader, variable: Variable, name: &str) -> bool {
    let block = shader.as_struct(shader.without_arrays(shader[variable].ty()));
    shader.name(shader[variable].name) == name
        || block.is_some_and(|block| shader.name(block.name) == name)
}

/// Gives `json` to every variable that is called `name`, in all stages.
fn give_variables(
    programs: &[Program<'_>],
    name: &str,
    json: &Json,
    world: &mut World,
) -> Result<(), String> {
    let mut is_found = false;
    for (position, program) in programs.iter().enumerate() {
        let shader = program.shader;
        for variable in shader.variables() {
            if !is_called(shader, variable, name) {
                continue;
            }
            if let Some(memory) = memory_of(shader, variable)
                && !matches!(memory.space, Space::Image(_))
            {
                give_memory(program, variable, memory, json, world)?;
                is_found = true;
            } else if position == 0
                && shader[variable].mode() == Mode::Input
                && let Some(input) = program
                    .io_variables
                    .iter()
                    .find(|io| io.variable == variable)
            {
                give_stage_input(program, input, json, world)?;
                is_found = true;
            }
        }
    }
    if !is_found {
        return Err(
            "names no buffer, uniform, push constants or input of the first stage".to_owned(),
        );
    }
    Ok(())
}

/// Fills a buffer, the push constants or a loose uniform.
fn give_memory(
    program: &Program<'_>,
    variable: Variable,
    memory: VariableMemory,
    json: &Json,
    world: &mut World,
) -> Result<(), String> {
    let mut fill = |space, ty, json| {
        let flattened = Flattened::new(&program.types, ty, memory.start, json)?;
        for given in flattened.scalars {
            world.give(space, given.address, given.scalar, given.word);
        }
        if let Some(end) = flattened.end {
            world.ends.insert(space, end);
        }
        Ok(())
    };
    let ty = program.shader[variable].ty();
    if let Space::Buffer(first) = memory.space
        && let Some(array) = program.shader.as_array(ty)
    {
        // Each block of an array is a buffer of its own.
        for (element, json) in (0..).zip(list(json)?) {
            fill(
                Space::Buffer(Binding { element, ..first }),
                array.element,
                json,
            )?;
        }
        return Ok(());
    }
    fill(memory.space, ty, json)
}

/// Gives an input of the first stage its value for each vertex, or for each patch or primitive.
fn give_stage_input(
    program: &Program<'_>,
    input: &IoVariable,
    json: &Json,
    world: &mut World,
) -> Result<(), String> {
    let values = list(json).map_err(|_| "needs a list, with a value for each vertex")?;
    for (index, json) in (0..).zip(values) {
        for given in Flattened::new(&program.types, input.own_type, 0, json)?.scalars {
            let target = input.scalars[given.cell as usize];
            let Slot::Io {
                location,
                component,
                ..
            } = target.slot
            else {
                unreachable!("a variable's scalars lie in I/O slots");
            };
            if let Location::BuiltIn(which) = location
                && input.arrayed == Arrayed::No
            {
                return Err(format!(
                    "is the system value `{which}`, which the executor supplies"
                ));
            }
            let is_per_primitive = target
                .qualifiers
                .intersects(Qualifiers::PATCH | Qualifiers::PER_PRIMITIVE);
            let vertex = if is_per_primitive {
                PER_PRIMITIVE_BASE + index
            } else {
                index
            };
            let address = input_address(vertex, component.into());
            world.give(Space::Input(location), address, given.scalar, given.word);
        }
    }
    Ok(())
}
