//! The two ends of a graphics pipeline: vertex attributes and colour outputs.

use super::fields::{Field, Role, matrix_role};
use super::formats::Format;
use super::launch::MAX_VERTICES;
use super::resource::{ImageShape, ResourceId, Resources, Shape};
use crate::number::Number;
use crate::spv::decls::Variable;
use crate::spv::shader::{Shader, Stage, find};
use crate::spv::types::Type;
use anyhow::{Result, ensure};
use ash::vk;
use spirv::{Decoration, StorageClass};
use std::collections::BTreeMap;

/// A vertex attribute, in a buffer of its own.
pub(crate) struct Attribute {
    pub(crate) location: u32,
    pub(crate) format: Format,
    pub(crate) resource: ResourceId,
}

pub(crate) struct Colour {
    pub(crate) location: u32,
    /// The components that the shader writes; the others would be undefined.
    pub(crate) mask: vk::ColorComponentFlags,
    pub(crate) dual_source: bool,
    pub(crate) resource: ResourceId,
}

/// One location of an input or output variable.
struct Slot {
    location: u32,
    number: Number,
    mask: u32,
    matrix_column: Option<u32>,
}

fn slots(shader: &Shader, variable: &Variable) -> Vec<Slot> {
    fn walk(ty: &Type, next: &mut Option<u32>, component: u32, slots: &mut Vec<Slot>) {
        let mut push = |number, lanes: u32, matrix_column| {
            if let Some(location) = next {
                slots.push(Slot {
                    location: *location,
                    number,
                    mask: ((1 << lanes) - 1) << component,
                    matrix_column,
                });
                *location += 1;
            }
        };
        match *ty {
            Type::Vector { number, lanes } => push(number, lanes, None),
            Type::Matrix {
                number,
                rows,
                columns,
            } => (0..columns).for_each(|column| push(number, rows, Some(column))),
            Type::Array {
                ref element,
                length,
                ..
            } => {
                (0..length.unwrap_or(0)).for_each(|_| walk(element, next, component, slots));
            }
            Type::Struct(ref members) => {
                for member in members {
                    *next = member.location.or(*next);
                    walk(&member.ty, next, component, slots);
                }
            }
            _ => {}
        }
    }
    let get = |decoration| shader.decls.decoration(variable.id, decoration);
    let mut slots = Vec::new();
    walk(
        &variable.ty,
        &mut get(Decoration::Location),
        get(Decoration::Component).unwrap_or(0),
        &mut slots,
    );
    slots
}

pub(crate) fn attributes(shaders: &[Shader], resources: &mut Resources) -> Result<Vec<Attribute>> {
    let Some(shader) = find(shaders, Stage::Vertex) else {
        return Ok(Vec::new());
    };
    let inputs = shader
        .variables(StorageClass::Input)
        .flat_map(|variable| slots(shader, variable));
    let inputs: BTreeMap<u32, Slot> = inputs.map(|slot| (slot.location, slot)).collect();
    let mut attributes = Vec::new();
    for (location, slot) in inputs {
        ensure!(slot.number.size() <= 4, "a 64-bit vertex attribute");
        let format = Format::wide(slot.number);
        let fields = (0..MAX_VERTICES * 4).map(|index| {
            let role = match (slot.matrix_column, index % 4) {
                (Some(column), lane) => matrix_role(column, lane),
                (None, 3) => Role::LastLane,
                // The first attribute is nearly always the position.
                (None, axis) if attributes.is_empty() => Role::Position {
                    vertex: (index / 4) as u16,
                    axis: axis as u8,
                },
                (None, _) => Role::Attribute,
            };
            Field {
                offset: index * 4,
                number: format.number,
                role,
            }
        });
        let resource = resources.add(
            &format!("attribute {location}"),
            Shape::Buffer,
            fields.collect(),
            false,
        );
        attributes.push(Attribute {
            location,
            format,
            resource,
        });
    }
    Ok(attributes)
}

pub(crate) fn colours(shaders: &[Shader], layers: u32, resources: &mut Resources) -> Vec<Colour> {
    let Some(shader) = find(shaders, Stage::Fragment) else {
        return Vec::new();
    };
    let mut colours = BTreeMap::new();
    for variable in shader
        .variables(StorageClass::Output)
        .filter(|variable| shader.usage.accessed.contains(&variable.id))
    {
        for Slot {
            location,
            number,
            mask,
            ..
        } in slots(shader, variable)
        {
            let colour = colours.entry(location).or_insert_with(|| {
                let format = Format::wide(number);
                let shape =
                    ImageShape::attachment(format, layers, vk::ImageUsageFlags::COLOR_ATTACHMENT);
                let resource = resources.image(&format!("colour {location}"), shape);
                Colour {
                    location,
                    mask: vk::ColorComponentFlags::empty(),
                    dual_source: false,
                    resource,
                }
            });
            colour.mask |= vk::ColorComponentFlags::from_raw(mask & 0xf);
            colour.dual_source |=
                shader.decls.decoration(variable.id, Decoration::Index) == Some(1);
        }
    }
    colours.into_values().collect()
}
