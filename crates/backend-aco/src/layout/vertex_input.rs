//! Where vertex attributes are fetched from.

use std::collections::{BTreeMap, BTreeSet};

use ir_backend::serialize::as_text;
use ir_builder::PassError;
use ir_core::{IoSemantics, Scalar};
use ir_passes::io::{Direction, Interface};
use serde::{Deserialize, Serialize};

use super::slots::Usage;
use crate::hardware::descriptor;
use crate::{Channels, Key, Numeric, VertexAttribute, VertexFormat};

/// The attributes that a vertex shader fetches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VertexInput {
    /// By location.
    pub attributes: BTreeMap<u16, VertexAttribute>,
    /// The buffers that they are in. Each has its descriptor at 16 times its position here.
    pub buffers: Vec<VertexBuffer>,
    /// The locations where the code reads a constant for a component that the key does not give.
    pub padded: Vec<u16>,
    /// What the shader reads, by location.
    pub reads: BTreeMap<u16, AttributeRead>,
    /// Whether [`Layout::vertex_prolog`](super::Layout::vertex_prolog) fetches for the shader.
    pub has_prolog: bool,
}

/// How a vertex shader reads one location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AttributeRead {
    /// A bit for each component.
    pub components: u8,
    /// Whether it takes them as floats, or as signed or unsigned integers.
    #[serde(with = "as_text")]
    pub numeric: Numeric,
}

/// One vertex buffer that is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VertexBuffer {
    /// The API's number for it.
    pub binding: u32,
    /// The stride to put in its descriptor.
    pub stride: u32,
    /// If it is per instance, how many instances share an element.
    pub divisor: Option<u32>,
    /// For robust access, the one attribute that reads through this descriptor. The hardware checks
    /// only the element, so the driver counts the elements in which that attribute is whole.
    pub location: Option<u16>,
}

impl VertexInput {
    pub(super) fn new(inputs: &Usage, declared: &Interface, key: &Key) -> Result<Self, PassError> {
        let mut input = Self {
            has_prolog: key.dynamic_vertex_input,
            ..Self::default()
        };
        for (&slot, used) in inputs {
            let Some(location) = slot.number() else {
                continue;
            };
            let first = IoSemantics::new(slot, used.read.trailing_zeros() as u8);
            let variable = declared.find(Direction::Input, first);
            let numeric = match variable.and_then(|(_, variable)| variable.ty.scalar()) {
                None | Some(Scalar::F16 | Scalar::F32) => Numeric::Float,
                Some(Scalar::I16 | Scalar::I32) => Numeric::Sint,
                Some(_) => Numeric::Uint,
            };
            input.reads.insert(
                location,
                AttributeRead {
                    components: used.read,
                    numeric,
                },
            );
        }
        input.bind(key)?;
        Ok(input)
    }

    /// Finds what the shader reads among the attributes and the bindings of `key`.
    pub(super) fn bind(&mut self, key: &Key) -> Result<(), PassError> {
        self.attributes.clear();
        self.padded.clear();
        for (&location, read) in &self.reads {
            let attribute = if key.attributes.is_empty() {
                Some(default_attribute(location, read.numeric))
            } else {
                key.attributes.get(&location).copied()
            };
            let given_components =
                attribute.map_or(0, |attribute| attribute.format.channels.count());
            self.attributes
                .extend(attribute.map(|attribute| (location, attribute)));
            if read.components >> given_components != 0 {
                self.padded.push(location);
            }
        }
        let descriptors: BTreeSet<_> = self
            .attributes
            .iter()
            .map(|(&location, attribute)| {
                (
                    key.robustness.vertex_inputs.then_some(location),
                    attribute.binding,
                )
            })
            .collect();
        self.buffers = descriptors
            .into_iter()
            .map(|(location, binding)| self.buffer(key, binding, location))
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    fn buffer(
        &self,
        key: &Key,
        binding: u32,
        location: Option<u16>,
    ) -> Result<VertexBuffer, PassError> {
        // Attributes that the shader does not read take room in the buffer too.
        let attributes = key.attributes.values().chain(self.attributes.values());
        let packed_stride = attributes
            .filter(|attribute| attribute.binding == binding)
            .map(|attribute| attribute.offset + attribute.format.channels.bytes())
            .max()
            .expect("the binding is that of an attribute");
        let given = key.bindings.get(&binding).copied().unwrap_or_default();
        let stride = given.stride.unwrap_or(packed_stride);
        PassError::check_limit(
            "bytes of vertex stride",
            stride,
            descriptor::buffer::STRIDE.bits.mask(),
        )?;
        Ok(VertexBuffer {
            binding,
            stride,
            divisor: given.divisor,
            location,
        })
    }

    /// The position in [`Self::buffers`] of the descriptor that `location` is fetched through.
    pub fn buffer_of(&self, location: u16) -> Option<usize> {
        let binding = self.attributes.get(&location)?.binding;
        self.buffers.iter().position(|buffer| {
            buffer.binding == binding && buffer.location.is_none_or(|only| only == location)
        })
    }
}

/// What a key without attributes means: location n is four dwords at the start of binding n.
fn default_attribute(location: u16, numeric: Numeric) -> VertexAttribute {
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
