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

use std::ops::Range;

use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::LoadInput;
use ir_core::{BuiltIn, Shader, Type, Value, Values};

use super::Arguments;
use crate::intrinsics::LoadTypedBufferAmd;
use crate::layout::{Argument, VertexBuffer, VertexInput};
use crate::{Numeric, VertexAttribute};

pub(super) fn lower(shader: &mut Shader, args: &mut Arguments, input: &VertexInput) {
    rewrite(shader, |b, load: LoadInput| {
        let ty = b.current_type();
        let location = load.io.location.number();
        let Some(attribute) = location.and_then(|location| input.attributes.get(&location)) else {
            return Rewrite::Value(b.zero(ty));
        };
        let position = input
            .buffers
            .iter()
            .position(|buffer| buffer.binding == attribute.binding)
            .expect("the layout lists the buffer of each attribute");
        let descriptor = args.descriptor(b, Argument::VertexBuffers, position as u32);
        let index = element_index(b, args, input.buffers[position]);
        let first = u32::from(load.io.component);
        let components = first..first + ty.components();
        Rewrite::Value(fetch(b, attribute, descriptor, index, components))
    });
}

/// The element of `buffer` that this vertex reads.
fn element_index(b: &mut Builder<'_>, args: &mut Arguments, buffer: VertexBuffer) -> Value {
    let (from_base, base) = match buffer.divisor {
        None => (args.load(b, Argument::VertexId), BuiltIn::BASE_VERTEX),
        Some(0) => (b.imm_u32(0), BuiltIn::BASE_INSTANCE),
        Some(divisor) => {
            let instance = args.system(b, BuiltIn::INSTANCE_ID);
            (b.udiv_imm(instance, divisor), BuiltIn::BASE_INSTANCE)
        }
    };
    let base = args.system(b, base);
    b.iadd(from_base, base)
}

/// Fetches some components of an attribute, from element `index` of its buffer.
fn fetch(
    b: &mut Builder<'_>,
    attribute: &VertexAttribute,
    descriptor: Value,
    index: Value,
    components: Range<u32>,
) -> Value {
    let stored = attribute.format.channels;
    let fetched = stored.fetched();
    let numeric = attribute.format.numeric;
    let scalar_type = b.current_type().with_components(1);
    let zero = b.imm_u32(0);
    let load = |b: &mut Builder<'_>, ty: Type, skipped_bytes: u32| {
        let load = LoadTypedBufferAmd {
            descriptor,
            vector_offset: zero,
            scalar_offset: zero,
            index,
            base: attribute.offset + skipped_bytes,
            channels: fetched,
            numeric,
        };
        b.emit(ty, load)
    };

    // Where one load can read the whole format, it reads up to the last channel that is needed.
    let last_channel = components
        .clone()
        .filter(|&component| component < stored.count())
        .map(|component| stored.swizzle(component))
        .max();
    let all_channels = match last_channel {
        Some(last) if fetched.count() == stored.count() => {
            Some(load(b, scalar_type.with_components(last + 1), 0))
        }
        _ => None,
    };
    let mut scalars = Values::new();
    for component in components {
        scalars.push(if component >= stored.count() {
            b.splat_constant(scalar_type, missing_component(numeric, component).into())
        } else if let Some(channels) = all_channels {
            b.extract(channels, stored.swizzle(component))
        } else {
            load(b, scalar_type, component * fetched.bytes())
        });
    }
    b.vector(&scalars)
}

/// The bits of a component that the format lacks, which Vulkan takes from (0, 0, 0, 1).
fn missing_component(numeric: Numeric, component: u32) -> u32 {
    match (component, numeric) {
        (3, Numeric::Uint | Numeric::Sint) => 1,
        (3, _) => 1f32.to_bits(),
        _ => 0,
    }
}
