//! LDS, buffers and the driver's tables.

use ir_backend::model::widened;
use ir_core::intrinsics::{MemoryOp, WriteMask};
use ir_core::{BuiltIn, Location, Scalar, Value};
use ir_exec::{Handled, Invocation, Memory, Outputs, Stop};

use super::{AcoModel, Space, part};
use crate::hardware::{SLOT_BYTES, limits};
use crate::intrinsics::{LoadBufferAmd, LoadConstantAmd, LoadTypedBufferAmd, StoreBufferAmd};

/// The addresses of the driver's tables.
pub(super) enum Table {
    PushConstants = 0x1000,
    VertexBuffers = 0x2000,
    FeedbackBuffers = 0x3000,
}

/// What a descriptor stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Buffer {
    Offchip,
    Factors,
    /// By its rank in the layout.
    Vertices(u8),
    Feedback(u8),
}

impl Buffer {
    /// What each dword of its descriptor holds.
    pub(super) fn descriptor(self) -> u32 {
        match self {
            Self::Offchip => 0x100,
            Self::Factors => 0x200,
            Self::Vertices(rank) => 0x300 | u32::from(rank),
            Self::Feedback(number) => 0x400 | u32::from(number),
        }
    }

    fn of(run: &dyn Invocation, descriptor: Value) -> Result<Self, Stop> {
        let word = run.u32(descriptor)?;
        let all = [
            Self::Offchip,
            Self::Factors,
            Self::Vertices(word as u8),
            Self::Feedback(word as u8),
        ];
        part(all.into_iter().find(|it| it.descriptor() == word))
    }
}

impl AcoModel {
    pub(super) fn access_lds(
        &mut self,
        run: &mut dyn Invocation,
        op: MemoryOp,
    ) -> Result<Handled, Stop> {
        let (offset, stored) = match op {
            MemoryOp::LoadShared(it) => (it.offset, None),
            MemoryOp::StoreShared(it) => (it.offset, Some((it.value, it.mask))),
            _ => return Ok(Handled::No),
        };
        let (space, size) = (part(self.place(run)?.0)?, self.stage(run)?.lds_bytes);
        let address = run.u32(offset)?.into();
        self.transfer(run, (space, size.into()), address, stored)?;
        Ok(Handled::Yes)
    }

    /// Stores a value, or else loads the result, in a space of `size` bytes.
    fn transfer(
        &mut self,
        run: &mut dyn Invocation,
        (space, size): (Space, u64),
        address: u64,
        stored: Option<(Value, WriteMask)>,
    ) -> Result<(), Stop> {
        let ty = stored.map_or(run.result_type(), |it| run.shader().ty(it.0));
        for component in 0..ty.components() {
            let at = address + u64::from(component * ty.bits() / 8);
            match stored {
                None => run.set_result(component, self.ram.read(space, at, ty.bits())),
                Some((_, mask)) if !mask.contains(component) => {}
                Some(_) if at >= size => {
                    return Err(Stop::fault(format!(
                        "it writes byte {at} of {space:?}, which has {size}"
                    )));
                }
                Some((value, _)) => {
                    self.ram
                        .write(space, at, ty.bits(), run.src(value)[component as usize])
                }
            }
        }
        Ok(())
    }

    fn access_buffer(
        &mut self,
        run: &mut dyn Invocation,
        [descriptor, vector_offset, scalar_offset, index]: [Value; 4],
        base: u32,
        stored: Option<(Value, WriteMask)>,
    ) -> Result<(), Stop> {
        let buffer = Buffer::of(run, descriptor)?;
        let start = u64::from(run.u32(scalar_offset)?);
        let (start, size) = match buffer {
            Buffer::Feedback(number) => {
                let captures = &part(self.layout.raster.as_ref())?.captures;
                let stride = part(captures.iter().find(|it| it.buffer == number))?.stride;
                (
                    start + u64::from(run.u32(index)?) * u64::from(stride),
                    stride,
                )
            }
            Buffer::Offchip => (start, part(self.layout.tessellation.as_ref())?.ring_bytes()),
            _ => (start, limits::RING_BYTES),
        };
        let address = start + u64::from(run.u32(vector_offset)?) + u64::from(base);
        self.transfer(
            run,
            (Space::Buffer(buffer), start + u64::from(size)),
            address,
            stored,
        )
    }

    pub(super) fn load_buffer(
        &mut self,
        run: &mut dyn Invocation,
        it: LoadBufferAmd,
    ) -> Result<(), Stop> {
        self.access_buffer(
            run,
            [it.descriptor, it.vector_offset, it.scalar_offset, it.index],
            it.base,
            None,
        )
    }

    pub(super) fn store_buffer(
        &mut self,
        run: &mut dyn Invocation,
        it: StoreBufferAmd,
    ) -> Result<(), Stop> {
        let place = [it.descriptor, it.vector_offset, it.scalar_offset, it.index];
        self.access_buffer(run, place, it.base, Some((it.value, it.mask)))
    }

    /// What the tessellator reads from the factor ring.
    pub(super) fn patch_outputs(&self, patch: u32, outputs: &mut Outputs) -> Result<(), Stop> {
        let layout = part(self.layout.tessellation.as_ref())?;
        let own = patch % layout.patches * 4 * layout.factors().len() as u32;
        let first = u64::from(patch / layout.patches * limits::RING_BYTES + own);
        for (address, &(slot, component)) in (first..).step_by(4).zip(layout.factors()) {
            outputs.set(
                slot,
                component.into(),
                self.ram.read(Space::Buffer(Buffer::Factors), address, 32),
            );
        }
        Ok(())
    }

    pub(super) fn load_constant(
        &self,
        run: &mut dyn Invocation,
        it: LoadConstantAmd,
    ) -> Result<(), Stop> {
        let (table, offset, ty) = (run.u32(it.table)?, run.u32(it.offset)?, run.result_type());
        let rank = (offset / SLOT_BYTES) as u8;
        for component in 0..ty.components() {
            let address = u64::from(offset) + u64::from(component * ty.bits() / 8);
            let word = match table {
                _ if table == Table::VertexBuffers as u32 => {
                    Buffer::Vertices(rank).descriptor().into()
                }
                _ if table == Table::FeedbackBuffers as u32 => {
                    Buffer::Feedback(rank).descriptor().into()
                }
                _ if table == Table::PushConstants as u32 => run.read(
                    Memory::PushConstants,
                    address,
                    ty.scalar().unwrap_or(Scalar::U32),
                ),
                _ => {
                    return Err(Stop::fault(
                        "it reads a table that the driver does not have",
                    ));
                }
            };
            run.set_result(component, word);
        }
        Ok(())
    }

    /// The executor has attributes only as converted values. A fetch gets those if its buffer,
    /// element, offset and format are an attribute's.
    pub(super) fn fetch(
        &self,
        run: &mut dyn Invocation,
        it: LoadTypedBufferAmd,
    ) -> Result<(), Stop> {
        let input = &self.layout.vertex_input;
        let Buffer::Vertices(rank) = Buffer::of(run, it.descriptor)? else {
            return part(None);
        };
        let buffer = part(input.buffers.get(usize::from(rank)))?;
        let [vertex, instance, first] = [
            BuiltIn::VERTEX_INDEX,
            BuiltIn::INSTANCE_ID,
            BuiltIn::BASE_INSTANCE,
        ]
        .map(|which| run.system_value(which, 0).u32().unwrap_or(0));
        let element = buffer.divisor.map_or(vertex, |each| {
            first.wrapping_add(instance.checked_div(each).unwrap_or(0))
        });
        let offset = it
            .base
            .wrapping_add(run.u32(it.vector_offset)?)
            .wrapping_add(run.u32(it.scalar_offset)?);
        let mut found = input
            .attributes
            .iter()
            .filter_map(|(&location, attribute)| {
                let (stored, (fetched, bytes)) = (attribute.format.channels, it.channels.shape());
                let skipped = offset
                    .checked_sub(attribute.offset)
                    .filter(|skipped| skipped % bytes == 0)?
                    / bytes
                    * fetched;
                let fits = (
                    attribute.binding,
                    stored.fetched(),
                    attribute.format.numeric,
                ) == (buffer.binding, it.channels, it.numeric);
                (fits && skipped < stored.shape().0).then_some((location, stored, skipped))
            });
        let (true, Some((location, stored, skipped))) =
            (run.u32(it.index)? == element, found.next())
        else {
            return Err(Stop::fault(format!(
                "it fetches no attribute at byte {offset} of binding {}",
                buffer.binding
            )));
        };
        if found.next().is_some() {
            return Err(Stop::unsupported(
                "the executor cannot make two attributes share their bytes",
            ));
        }
        for channel in 0..run.result_type().components() {
            let component = stored.swizzle(skipped + channel);
            let word = run.attribute(location.into(), component);
            run.set_result(
                channel,
                widened(
                    &self.layout.io,
                    Location::Attribute(location),
                    component,
                    word,
                ),
            );
        }
        Ok(())
    }
}
