//! Where vertex attributes are fetched from.

use std::collections::{BTreeMap, BTreeSet};

use ir_core::{IoSemantics, Scalar};
use ir_passes::io::{Direction, Interface};
use serde::Serialize;

use super::slots::Usage;
use crate::{Channels, Key, Numeric, VertexAttribute, VertexFormat};

/// The attributes that a vertex shader fetches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VertexInput {
    /// By location.
    pub attributes: BTreeMap<u16, VertexAttribute>,
    /// The buffers that they are in. Each has its descriptor at 16 times its position here.
    pub buffers: Vec<VertexBuffer>,
    /// The locations where the code reads a constant for a component that the key does not give.
    pub padded: Vec<u16>,
}

/// One vertex buffer that is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VertexBuffer {
    /// The API's number for it.
    pub binding: u32,
    /// The stride to put in its descriptor.
    pub stride: u32,
    /// If it is per instance, how many instances share an element.
    pub divisor: Option<u32>,
}

impl VertexInput {
    pub(super) fn new(inputs: &Usage, declared: &Interface, key: &Key) -> Self {
        let mut input = Self::default();
        for (&slot, used) in inputs {
            let Some(location) = slot.number() else {
                continue;
            };
            let first = IoSemantics::new(slot, used.read.trailing_zeros() as u8);
            let attribute = if key.attributes.is_empty() {
                let scalar = declared
                    .find(Direction::Input, first)
                    .and_then(|(_, variable)| variable.ty.scalar());
                Some(default_attribute(location, scalar.unwrap_or(Scalar::F32)))
            } else {
                key.attributes.get(&location).copied()
            };
            let mut given_components = 0;
            if let Some(attribute) = attribute {
                given_components = attribute.format.channels.count();
                input.attributes.insert(location, attribute);
            }
            if used.read >> given_components != 0 {
                input.padded.push(location);
            }
        }
        let bindings: BTreeSet<_> = input
            .attributes
            .values()
            .map(|attribute| attribute.binding)
            .collect();
        for binding in bindings {
            // Attributes that the shader does not read take room in the buffer too.
            let attributes = key.attributes.values().chain(input.attributes.values());
            let packed_stride = attributes
                .filter(|attribute| attribute.binding == binding)
                .map(|attribute| attribute.offset + attribute.format.channels.bytes())
                .max()
                .expect("the binding is that of an attribute");
            let given = key.bindings.get(&binding).copied().unwrap_or_default();
            input.buffers.push(VertexBuffer {
                binding,
                stride: given.stride.unwrap_or(packed_stride),
                divisor: given.divisor,
            });
        }
        input
    }
}

/// What a key without attributes means: location n is four dwords at the start of binding n.
fn default_attribute(location: u16, scalar: Scalar) -> VertexAttribute {
    let numeric = match scalar {
        Scalar::F16 | Scalar::F32 => Numeric::Float,
        Scalar::I16 | Scalar::I32 => Numeric::Sint,
        _ => Numeric::Uint,
    };
    let format = VertexFormat {
        channels: Channels::Rgba32,
        numeric,
    };
    VertexAttribute {
        binding: location.into(),
        offset: 0,
        format,
    }
}
