//! Vertex fetch.
//!
//! No fixed-function unit reads the vertex buffers. The shader does, with a buffer load that converts
//! from the attribute's format, which is why the key holds formats, offsets and divisors.
//!
//! ```text
//! load_input io=attribute1
//!     ->  %buffer = load_constant_amd vertex_buffers, 16 * (the buffer's position in the layout)
//!         %element = vertex_id_zero_based + base_vertex
//!         load_typed_buffer_amd %buffer, 0, 0, %element, base=(offset), channels=r8g8, numeric=unorm
//! ```
//!
//! If that state is dynamic, a prolog fetches, and the shader finds its attributes in registers.

use std::ops::Range;

use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::{Access, LoadInput};
use ir_core::{Shader, Type, Value, Values};

use super::arguments::{store_argument, table_descriptor};
use super::waves;
use crate::hardware::{DWORD_BYTES, SLOT_DWORDS};
use crate::intrinsics::{LoadBufferAmd, LoadTypedBufferAmd};
use crate::layout::ArgumentKind::{
    Attribute, BaseInstance, BaseVertex, InstanceId, VertexBuffers, VertexId,
};
use crate::layout::{Argument, StageLayout, VertexBuffer, VertexInput};
use crate::{Channels, Numeric, VertexAttribute};

pub(super) fn lower(shader: &mut Shader, input: &VertexInput) {
    rewrite(shader, |b, load: LoadInput| {
        let ty = b.current_type();
        let Some(location) = load.io.location.number() else {
            return Rewrite::Value(b.zero(ty));
        };
        let scalar = ty.with_components(1);
        let first = u32::from(load.io.component);
        let components = first..first + ty.components();
        let dwords = if input.has_prolog {
            components
                .map(|component| register(location, component).load_as(b, scalar))
                .collect()
        } else {
            fetch(b, input, location, scalar, components)
        };
        Rewrite::Value(b.vector(&dwords))
    });
}

/// Builds the vertex prolog.
pub(crate) fn vertex_prolog(b: &mut Builder<'_>, input: &VertexInput, stage: &StageLayout) {
    let has_vertex = if stage.hardware_stage.can_merge() {
        waves::has_vertex(b)
    } else {
        b.imm_bool(true)
    };
    b.if_then(has_vertex, |b| {
        for (&location, read) in input.reads.iter().filter(|(_, read)| read.components != 0) {
            let components = read.components.trailing_zeros()..read.components.ilog2() + 1;
            let dwords = fetch(b, input, location, Type::U32, components.clone());
            for (component, &dword) in components.zip(dwords.iter()) {
                store_argument(b, register(location, component), dword);
            }
        }
    });
}

fn register(location: u16, component: u32) -> Argument {
    Attribute.at(SLOT_DWORDS * u32::from(location) + component)
}

/// Fetches some components of an attribute, each as a `scalar`.
fn fetch(
    b: &mut Builder<'_>,
    input: &VertexInput,
    location: u16,
    scalar: Type,
    components: Range<u32>,
) -> Values {
    let Some(position) = input.buffer_of(location) else {
        return components.map(|_| b.zero(scalar)).collect();
    };
    let buffer = input.buffers[position];
    let source = Source {
        attribute: input.attributes[&location],
        descriptor: table_descriptor(b, VertexBuffers, position as u32),
        element: element_index(b, buffer),
        stride: buffer.stride,
        scalar,
    };
    let format = source.attribute.format;
    let is_stored = |component: &u32| *component < format.channels.count();
    let channels = components
        .clone()
        .filter(is_stored)
        .map(|component| format.channels.swizzle(component));
    let needed = channels.clone().min().unwrap_or(0)..channels.max().map_or(0, |last| last + 1);
    let loaded = source.load_channels(b, needed.clone());
    components
        .map(|component| match is_stored(&component) {
            true => loaded[(format.channels.swizzle(component) - needed.start) as usize],
            false => b.splat_constant(scalar, missing_component(format.numeric, component).into()),
        })
        .collect()
}

/// The element of `buffer` that this vertex reads.
fn element_index(b: &mut Builder<'_>, buffer: VertexBuffer) -> Value {
    let (from_base, base) = match buffer.divisor {
        None => (VertexId.load(b), BaseVertex),
        Some(0) => return BaseInstance.load(b),
        Some(divisor) => {
            let instance = InstanceId.load(b);
            (b.udiv_imm(instance, divisor), BaseInstance)
        }
    };
    let base = base.load(b);
    b.iadd(from_base, base)
}

/// One vertex's attribute in its buffer.
struct Source {
    attribute: VertexAttribute,
    descriptor: Value,
    element: Value,
    stride: u32,
    /// The type to give each channel.
    scalar: Type,
}

impl Source {
    /// Loads `channels`, which are numbered in the order of memory.
    fn load_channels(&self, b: &mut Builder<'_>, channels: Range<u32>) -> Values {
        if channels.is_empty() {
            return Values::new();
        }
        let stored = self.attribute.format.channels;
        let fetched = stored.fetched();
        // The hardware takes what lies past the stride to be out of bounds.
        let crosses_stride =
            self.stride != 0 && self.attribute.offset % self.stride + stored.bytes() > self.stride;
        if let Some(single) = stored
            .one_channel()
            .filter(|_| crosses_stride || fetched.count() < stored.count())
        {
            return channels
                .map(|channel| self.load(b, single, channel * single.bytes(), 1))
                .collect();
        }
        let first = if stored.has_dwords() {
            channels.start
        } else {
            0
        };
        let loaded = self.load(b, fetched, DWORD_BYTES * first, channels.end - first);
        b.components(loaded)[(channels.start - first) as usize..].into()
    }

    /// Loads the first `count` of the `channels` that start `skipped` bytes into the attribute.
    fn load(&self, b: &mut Builder<'_>, channels: Channels, skipped: u32, count: u32) -> Value {
        let offset = self.attribute.offset + skipped;
        let later_elements = offset.checked_div(self.stride).unwrap_or(0);
        let index = b.iadd_imm(self.element, later_elements);
        let base = offset - later_elements * self.stride;
        let descriptor = self.descriptor;
        let zero = b.imm_u32(0);
        let ty = self.scalar.with_components(count);
        // A typed load that is not aligned can hang the GPU, so dwords do without.
        if channels.has_dwords() {
            let access = Access::NONE;
            return b.emit(
                ty,
                LoadBufferAmd {
                    descriptor,
                    vector_offset: zero,
                    scalar_offset: zero,
                    index,
                    base,
                    access,
                },
            );
        }
        let numeric = self.attribute.format.numeric;
        b.emit(
            ty,
            LoadTypedBufferAmd {
                descriptor,
                vector_offset: zero,
                scalar_offset: zero,
                index,
                base,
                channels,
                numeric,
            },
        )
    }
}

/// The bits of a component that the format lacks, which Vulkan takes from (0, 0, 0, 1).
fn missing_component(numeric: Numeric, component: u32) -> u32 {
    match (component, numeric) {
        (3, Numeric::Uint | Numeric::Sint) => 1,
        (3, _) => 1f32.to_bits(),
        _ => 0,
    }
}
