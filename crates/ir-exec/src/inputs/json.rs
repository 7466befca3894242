//! The JSON form of inputs.

use std::collections::BTreeMap;

use ir_core::{
    Attr, BuiltIn, Location, Mode, Qualifiers, Scalar, Shader, SpecDecl, Type, Value, Variable,
};
use serde::Deserialize;
use serde_json::Value as Json;

use super::world::{Space, World};
use crate::machine::io::{WHOLE_INPUTS, input_address};
use crate::model::outputs::Slot;
use crate::pipeline::Entry;
use crate::program::types::{MatrixLayout, Types};
use crate::program::{Program, memory_of};
use crate::{Binding, Stop, Word};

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

const DRAW_PARAMETERS: [BuiltIn; 5] = [
    BuiltIn::BASE_VERTEX,
    BuiltIn::BASE_INSTANCE,
    BuiltIn::INSTANCE_ID,
    BuiltIn::DRAW_INDEX,
    BuiltIn::VIEW_INDEX,
];

fn bad(name: &str, why: impl std::fmt::Display) -> Stop {
    Stop::Input(format!("the input `{name}` {why}"))
}

impl File {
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

    pub(super) fn give_specs(&self, chain: &[Entry<'_>], world: &mut World) -> Result<(), Stop> {
        for (name, json) in &self.spec {
            let mut specs = chain
                .iter()
                .flat_map(|&(shader, _)| shader.specs().map(move |spec| (shader, &shader[spec])));
            let found = specs.find_map(|(shader, decl)| {
                let id = id_if_called(shader, decl, name)?;
                Some((id, shader.ty(decl.value()).scalar()?))
            });
            let (id, scalar) =
                found.ok_or_else(|| bad(name, "is no specialisation constant's name or id"))?;
            world
                .specs
                .insert(id, number(json, scalar).map_err(|why| bad(name, why))?.bits);
        }
        Ok(())
    }

    pub(super) fn give(&self, programs: &[Program<'_>], world: &mut World) -> Result<(), Stop> {
        for (name, &number) in &self.draw {
            let names = DRAW_PARAMETERS.map(|which| which.to_string());
            let found = names.iter().position(|known| known == name);
            let which = DRAW_PARAMETERS
                [found.ok_or_else(|| bad(name, format!("is not one of {}", names.join(", "))))?];
            world.give(
                Space::Input(Location::BuiltIn(which)),
                0,
                Scalar::U32,
                number.into(),
            );
        }
        for buffer in &self.buffers {
            let at = |binding| {
                Space::Buffer(Binding {
                    set: buffer.set,
                    binding,
                    element: buffer.element,
                })
            };
            let space = buffer.binding.map_or(Space::PushConstants, at);
            let words = (buffer.u32.iter().map(|&number| (Scalar::U32, number)))
                .chain(
                    buffer
                        .i32
                        .iter()
                        .map(|&number| (Scalar::I32, number as u32)),
                )
                .chain(
                    buffer
                        .f32
                        .iter()
                        .map(|&number| (Scalar::F32, number.0.to_bits())),
                );
            for (address, (scalar, bits)) in (u64::from(buffer.offset)..).step_by(4).zip(words) {
                world.give(space, address, scalar, bits.into());
            }
            world
                .ends
                .extend(buffer.size.map(|size| (space, size.into())));
        }
        for (name, json) in &self.variables {
            let mut found = false;
            for (position, program) in programs.iter().enumerate() {
                let shader = program.shader;
                for variable in shader
                    .variables()
                    .filter(|&variable| is_called(shader, variable, name))
                {
                    found |= give_variable(program, variable, position == 0, json, world)
                        .map_err(|why| bad(name, why))?;
                }
            }
            if !found {
                return Err(bad(
                    name,
                    "names no buffer, uniform, push constants or input of the first stage",
                ));
            }
        }
        Ok(())
    }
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

/// Says whether the variable is one that can be given.
fn give_variable(
    program: &Program<'_>,
    variable: Variable,
    is_first: bool,
    json: &Json,
    world: &mut World,
) -> Result<bool, String> {
    let (shader, types) = (program.shader, &program.types);
    if let Some((space, start)) =
        memory_of(shader, variable).filter(|it| !matches!(it.0, Space::Image(_)))
    {
        let ty = shader[variable].ty();
        let blocks = match (space, shader.as_array(ty)) {
            (Space::Buffer(first), Some(array)) => {
                let spaces = (0..).map(|element| Space::Buffer(Binding { element, ..first }));
                spaces
                    .zip(list(json)?)
                    .map(|(space, json)| (space, array.element, json))
                    .collect()
            }
            _ => vec![(space, ty, json)],
        };
        for (space, ty, json) in blocks {
            let mut walk = Walk {
                types,
                scalars: Vec::new(),
                size: None,
            };
            walk.value((ty, MatrixLayout::default()), (start, 0), json)?;
            walk.scalars
                .iter()
                .for_each(|it| world.give(space, it.address, it.scalar, it.word));
            world.ends.extend(walk.size.map(|size| (space, size)));
        }
        return Ok(true);
    }
    let port = program
        .ports
        .iter()
        .find(|it| it.0 == variable && shader[variable].mode() == Mode::Input);
    let Some((_, port)) = port.filter(|_| is_first) else {
        return Ok(false);
    };
    for (vertex, json) in
        (0..).zip(list(json).map_err(|_| "needs a list, with a value for each vertex")?)
    {
        let mut walk = Walk {
            types,
            scalars: Vec::new(),
            size: None,
        };
        walk.value(
            (port.own_type(types, variable), MatrixLayout::default()),
            (0, 0),
            json,
        )?;
        for given in walk.scalars {
            let leaf = port.leaves[given.cell as usize];
            let first = if leaf
                .qualifiers
                .intersects(Qualifiers::PATCH | Qualifiers::PER_PRIMITIVE)
            {
                WHOLE_INPUTS
            } else {
                0
            };
            match leaf.slot {
                Slot::Io {
                    location: Location::BuiltIn(which),
                    ..
                } if port.arrayed == Default::default() => {
                    return Err(format!(
                        "is the system value `{which}`, which the executor supplies"
                    ));
                }
                Slot::Io {
                    location,
                    component,
                    ..
                } => {
                    world.give(
                        Space::Input(location),
                        input_address(first + vertex, component.into()),
                        given.scalar,
                        given.word,
                    );
                }
                _ => {}
            }
        }
    }
    Ok(true)
}

struct Given {
    address: u64,
    cell: u32,
    scalar: Scalar,
    word: Word,
}

/// Follows a JSON value through a type.
struct Walk<'t, 's> {
    types: &'t Types<'s>,
    scalars: Vec<Given>,
    /// Where the run-time array that was given ends.
    size: Option<u64>,
}

impl Walk<'_, '_> {
    fn value(
        &mut self,
        (ty, matrix): (Type, MatrixLayout),
        (address, cell): (u64, u32),
        json: &Json,
    ) -> Result<(), String> {
        let (types, shader) = (self.types, self.types.shader);
        let cell_of = |index| cell.saturating_add(types.cells_before(ty, index));
        if let Some(part) = shader.element_type(ty) {
            let (parts, stride, most) = (
                list(json)?,
                u64::from(types.stride(ty, matrix)),
                types.shape(ty).parts,
            );
            if parts.len() > most as usize {
                return Err(format!("has {} values where {most} fit", parts.len()));
            }
            if most == u32::MAX {
                self.size = Some(address + stride * parts.len() as u64);
            }
            let at = |index: u32| (address + stride * u64::from(index), cell_of(index));
            return (0..)
                .zip(parts)
                .try_for_each(|(index, json)| self.value((part, matrix), at(index), json));
        }
        if shader.as_struct(ty).is_none() {
            let scalar = ty.scalar().unwrap_or(Scalar::U64);
            self.scalars.push(Given {
                address,
                cell,
                scalar,
                word: number(json, scalar)?,
            });
            return Ok(());
        }
        for (name, json) in json
            .as_object()
            .ok_or_else(|| format!("has `{json}` where an object of members belongs"))?
        {
            let found = (0..)
                .zip(types.members(ty))
                .find(|(index, it)| shader.name(it.0.name) == name || name.parse() == Ok(*index));
            let (index, (member, offset, matrix)) =
                found.ok_or_else(|| format!("has no member `{name}`"))?;
            self.value(
                (member.ty, matrix),
                (address + u64::from(offset), cell_of(index)),
                json,
            )?;
        }
        Ok(())
    }
}

fn list(json: &Json) -> Result<&Vec<Json>, String> {
    json.as_array()
        .ok_or_else(|| format!("has `{json}` where a list belongs"))
}

/// The bits of the value of type `scalar` that `json` stands for.
fn number(json: &Json, scalar: Scalar) -> Result<Word, String> {
    let word = if scalar == Scalar::Bool {
        json.as_bool().map(Word::from)
    } else if scalar.is_float() {
        float(json, scalar)?
    } else if scalar.is_signed() {
        let fits = |&number: &i64| scalar.sign_extend(number as u64) == number;
        let number = json.as_i64().filter(fits);
        number.map(|number| Word::new(number as u64 & scalar.mask()))
    } else {
        // Buffers hold a `bool` as an unsigned integer.
        let number = json.as_u64().or(json.as_bool().map(u64::from));
        number
            .filter(|&number| number <= scalar.mask())
            .map(Word::new)
    };
    word.ok_or_else(|| format!("has `{json}` where a value of type {scalar} belongs"))
}

/// The float that `json` stands for, if any. JSON has no infinity or NaN, so a string may spell one.
/// A number that is too large for `scalar` is an error.
fn float(json: &Json, scalar: Scalar) -> Result<Option<Word>, String> {
    let Some(value) = json.as_f64().or_else(|| json.as_str()?.parse().ok()) else {
        return Ok(None);
    };
    let word = Word::from_float(scalar, value);
    // `value` cannot tell whether an infinity was meant, since "1e999" parses as one too.
    let is_spelt_as_word = json
        .as_str()
        .is_some_and(|text| !text.contains(|c: char| c.is_ascii_digit()));
    if scalar.float_value(word.bits).is_infinite() && !is_spelt_as_word {
        return Err(format!(
            "has `{json}`, which is too large for type {scalar}"
        ));
    }
    Ok(Some(word))
}
