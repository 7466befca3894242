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
            let scalar = declared
                .find(Direction::Input, first)
                .and_then(|it| it.1.ty.scalar());
            let attribute = match key.attributes.is_empty() {
                true => Some(own_buffer(location, scalar.unwrap_or(Scalar::F32))),
                false => key.attributes.get(&location).copied(),
            };
            let given = attribute.map_or(0, |it| it.format.channels.shape().0);
            input
                .padded
                .extend((used.read >> given != 0).then_some(location));
            input.attributes.extend(attribute.map(|it| (location, it)));
        }
        let bindings: BTreeSet<_> = input.attributes.values().map(|it| it.binding).collect();
        for binding in bindings {
            let all = key.attributes.values().chain(input.attributes.values());
            let ends = all
                .filter(|it| it.binding == binding)
                .map(|it| it.offset + it.format.channels.shape().1);
            let given = key.bindings.get(&binding).copied().unwrap_or_default();
            let stride = given.stride.or(ends.max()).unwrap_or(0);
            input.buffers.push(VertexBuffer {
                binding,
                stride,
                divisor: given.divisor,
            });
        }
        input
    }
}

fn own_buffer(location: u16, scalar: Scalar) -> VertexAttribute {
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
