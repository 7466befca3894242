//! Vertex fetch.
//!
//! The executor has attributes only as converted values, and not as bytes in buffers. A fetch gets
//! those values if its buffer, element, offset and format are an attribute's.

use ir_backend::model::widened;
use ir_core::{BuiltIn, Location};
use ir_exec::{Invocation, Stop};

use super::memory::Buffer;
use super::{AcoModel, require};
use crate::VertexAttribute;
use crate::intrinsics::LoadTypedBufferAmd;
use crate::layout::VertexBuffer;

impl AcoModel {
    pub(super) fn fetch(
        &self,
        run: &mut dyn Invocation,
        load: LoadTypedBufferAmd,
    ) -> Result<(), Stop> {
        let input = &self.layout.vertex_input;
        let buffer = require(match Buffer::of(run, load.descriptor)? {
            Buffer::Vertices(position) => input.buffers.get(usize::from(position)),
            _ => None,
        })?;
        let offset = load
            .base
            .wrapping_add(run.u32(load.vector_offset)?)
            .wrapping_add(run.u32(load.scalar_offset)?);
        let is_own_element = run.u32(load.index)? == own_element(run, buffer);

        let mut matches = input
            .attributes
            .iter()
            .filter(|(_, attribute)| attribute.binding == buffer.binding)
            .filter_map(|(&location, attribute)| {
                Some((location, attribute, first_channel(attribute, load, offset)?))
            });
        let Some((location, attribute, first)) = matches.next().filter(|_| is_own_element) else {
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
    load: LoadTypedBufferAmd,
    offset: u32,
) -> Option<u32> {
    let format = attribute.format;
    if format.channels.fetched() != load.channels || format.numeric != load.numeric {
        return None;
    }
    let skipped_bytes = offset.checked_sub(attribute.offset)?;
    if !skipped_bytes.is_multiple_of(load.channels.bytes()) {
        return None;
    }
    let channel = skipped_bytes / load.channels.bytes() * load.channels.count();
    (channel < format.channels.count()).then_some(channel)
}
