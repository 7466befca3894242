//! Vertex fetch.
//!
//! The executor has attributes only as converted values, and not as bytes in buffers. A fetch gets
//! those values if its buffer, element, offset and format are an attribute's.

use ir_backend::model::widened;
use ir_core::{BuiltIn, Location};
use ir_exec::{Invocation, Stop};

use super::buffers::{Buffer, Descriptor};
use super::{AcoModel, require, rule};
use crate::intrinsics::LoadTypedBufferAmd;
use crate::layout::VertexBuffer;
use crate::{VertexAttribute, VertexFormat};

impl AcoModel {
    pub(super) fn fetch_typed(
        &self,
        run: &mut dyn Invocation,
        load: LoadTypedBufferAmd,
    ) -> Result<(), Stop> {
        let Buffer::Vertices(position) = Descriptor::of(run, load.descriptor)?.buffer else {
            return Err(Stop::fault("it fetches from what is no vertex buffer"));
        };
        let offset = load
            .base
            .wrapping_add(run.u32(load.vector_offset)?)
            .wrapping_add(run.u32(load.scalar_offset)?);
        let format = VertexFormat {
            channels: load.channels,
            numeric: load.numeric,
        };
        let element = run.u32(load.index)?;
        self.fetch(run, position, element, offset, Some(format))
    }

    /// Loads from `offset` in an element of a vertex buffer: in `format`, or else plain dwords.
    pub(super) fn fetch(
        &self,
        run: &mut dyn Invocation,
        position: u8,
        element: u32,
        offset: u32,
        format: Option<VertexFormat>,
    ) -> Result<(), Stop> {
        let input = &self.layout.vertex_input;
        let buffer = require(input.buffers.get(usize::from(position)))?;
        rule(
            buffer.stride == 0 || offset < buffer.stride,
            "it fetches past the stride, which is out of bounds",
        )?;
        let later_elements = element.wrapping_sub(own_element(run, buffer));
        let in_own_element = later_elements
            .checked_mul(buffer.stride)
            .and_then(|bytes| bytes.checked_add(offset));

        let mut matches = input
            .attributes
            .iter()
            .filter(|&(&location, attribute)| {
                attribute.binding == buffer.binding
                    && buffer.location.is_none_or(|only| only == location)
            })
            .filter_map(|(&location, attribute)| {
                Some((
                    location,
                    attribute,
                    first_channel(attribute, format, in_own_element?)?,
                ))
            });
        let Some((location, attribute, first)) = matches.next() else {
            let binding = buffer.binding;
            let why = format!("it fetches no attribute at byte {offset} of binding {binding}");
            return Err(Stop::fault(why));
        };
        if matches.next().is_some() {
            let why = "the executor cannot make two attributes share their bytes";
            return Err(Stop::unsupported(why));
        }

        let slot = Location::Attribute(location);
        for channel in 0..run.result_type().components() {
            let component = attribute.format.channels.swizzle(first + channel);
            let word = run.attribute(location.into(), component);
            run.set_result(channel, widened(&self.layout.io, slot, component, word));
        }
        Ok(())
    }
}

/// The element of `buffer` that Vulkan gives this vertex.
fn own_element(run: &mut dyn Invocation, buffer: &VertexBuffer) -> u32 {
    let mut system_value = |which| run.system_value(which, 0).u32().unwrap_or(0);
    let vertex = system_value(BuiltIn::VERTEX_INDEX);
    let instance = system_value(BuiltIn::INSTANCE_ID);
    let base_instance = system_value(BuiltIn::BASE_INSTANCE);
    match buffer.divisor {
        None => vertex,
        Some(0) => base_instance,
        Some(divisor) => base_instance.wrapping_add(instance / divisor),
    }
}

/// The channel of `attribute` that a load at `offset` starts at, if it reads that attribute in its
/// format.
fn first_channel(
    attribute: &VertexAttribute,
    loaded: Option<VertexFormat>,
    offset: u32,
) -> Option<u32> {
    let VertexFormat { channels, numeric } = attribute.format;
    let skipped_bytes = offset.checked_sub(attribute.offset)?;
    let is_one_by_one = match loaded {
        None => channels.has_dwords(),
        Some(loaded) if loaded.numeric != numeric => return None,
        Some(loaded) if loaded.channels == channels.fetched() && skipped_bytes == 0 => {
            return Some(0);
        }
        Some(loaded) => Some(loaded.channels) == channels.one_channel(),
    };
    let channel_bytes = channels.one_channel().filter(|_| is_one_by_one)?.bytes();
    (skipped_bytes.is_multiple_of(channel_bytes) && skipped_bytes < channels.bytes())
        .then_some(skipped_bytes / channel_bytes)
}
