//! Toy for the executor, which `--verify` runs the lowered code on.
//!
//! The model knows only the published [`Layout`], as the hardware knows only what the driver
//! programs. So it shows a wrong address in the code, and a wrong figure in the layout.

use ir_backend::ir_core::{DescriptorType, Location, Scalar, Stage, Value};
use ir_backend::ir_exec::{
    Binding, Handled, Invocation, Lod, Lookup, Memory, Model, Outputs, Ram, Source, Stop, Word,
    interpolate,
};
use ir_backend::model::{narrowed, widened};
use ir_backend::slot;

use crate::intrinsics::{LoadBufferToy, LoadHandleToy, SampleToy, ToyOp};
use crate::layout::{POSITION_SLOT, WORDS_IN_A_SLOT};
use crate::{HANDLE_BYTES, Layout};

const WORD_BITS: u32 = 32;
const WORD_BYTES: u64 = 4;

/// What a handle leads to. In the model it is the executor's number for the descriptor, with every
/// bit flipped for a sampler, so that the two halves of a combined descriptor differ.
#[derive(Clone, Copy)]
enum HandleKind {
    Resource,
    Sampler,
}

impl HandleKind {
    /// Turns a number into a handle, or back.
    fn convert(self, word: u32) -> u32 {
        match self {
            Self::Resource => word,
            Self::Sampler => !word,
        }
    }
}

/// The hardware, programmed with a layout.
#[derive(Clone, Debug)]
pub(crate) struct ToyModel {
    layout: Layout,
    /// A word that has not been written is undefined.
    memory: Ram<Space>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Space {
    /// The record of the vertex with this number.
    Record(u32),
    /// The colours of the fragment in this lane.
    Colors(u32),
}

impl ToyModel {
    pub(crate) fn new(layout: Layout) -> Self {
        let memory = Ram::new();
        Self { layout, memory }
    }

    fn read(&self, space: Space, word: u32) -> Word {
        let address = u64::from(word) * WORD_BYTES;
        self.memory.read(space, address, WORD_BITS)
    }

    fn write(&mut self, space: Space, word: u32, value: Word) {
        let address = u64::from(word) * WORD_BYTES;
        self.memory.write(space, address, WORD_BITS, value);
    }

    fn fetch_attribute(&self, invocation: &mut dyn Invocation, word: u32) -> Word {
        let slot = word / WORDS_IN_A_SLOT;
        let component = word % WORDS_IN_A_SLOT;
        let fetched = invocation.attribute(slot, component);
        // Vertex fetch turns a 16-bit attribute into a 32-bit one.
        let location = Location::Attribute(slot as u16);
        widened(&self.layout.io, location, component, fetched)
    }

    fn varying(&self, invocation: &dyn Invocation, word: u32, weights: Option<Value>) -> Word {
        let vertices = invocation.input_vertices();
        let corners = [0, 1, 2].map(|corner| self.read(Space::Record(vertices[corner]), word));
        let Some(weights) = weights else {
            return corners[0];
        };
        let weight = |index: usize| invocation.src(weights)[index].float(Scalar::F32);
        match [weight(0), weight(1)] {
            [Some(u), Some(v)] => interpolate(Scalar::F32, corners, [u as f32, v as f32]),
            _ => Word::UNDEFINED,
        }
    }

    /// A table holds what the driver would write there, by the layout.
    fn load_handle(
        &self,
        invocation: &mut dyn Invocation,
        load: LoadHandleToy,
    ) -> Result<(), Stop> {
        let offset = invocation.u32(load.offset)?;
        let found = self
            .layout
            .descriptors
            .byte_at(invocation.stage(), load.table, offset);
        let Some(place) = found.filter(|place| place.byte % HANDLE_BYTES == 0) else {
            return Err(Stop::fault("a handle is read from where none lies"));
        };
        let declared = place.binding.declared;
        let number = invocation.descriptor(Binding {
            set: declared.set,
            binding: declared.binding,
            element: place.element,
        });
        let is_sampler = declared.ty == DescriptorType::Sampler || place.byte == HANDLE_BYTES;
        let kind = if is_sampler {
            HandleKind::Sampler
        } else {
            HandleKind::Resource
        };
        invocation.set_result(0, kind.convert(number).into());
        Ok(())
    }

    fn hand_over_position(&self, vertex: u32, outputs: &mut Outputs) {
        for component in 0..WORDS_IN_A_SLOT {
            let word = POSITION_SLOT * WORDS_IN_A_SLOT + component;
            let value = self.read(Space::Record(vertex), word);
            outputs.set(slot::POSITION, component, value);
        }
    }

    /// Only the colours of the mask reach the framebuffer.
    fn hand_over_colors(&self, lane: u32, outputs: &mut Outputs) {
        let is_enabled = |color: &u32| self.layout.color_mask & (1 << color) != 0;
        for color in (0..u32::BITS).filter(is_enabled) {
            let location = Location::Color(color as u16);
            for component in 0..WORDS_IN_A_SLOT {
                let value = self.read(Space::Colors(lane), color * WORDS_IN_A_SLOT + component);
                let value = narrowed(&self.layout.io, location, component, value);
                outputs.set(location, component, value);
            }
        }
    }
}

impl Model for ToyModel {
    fn begin(&mut self, invocation: &mut dyn Invocation) -> Result<(), Stop> {
        if invocation.stage() == Stage::Fragment {
            // An earlier fragment has used this lane.
            let colors = Space::Colors(invocation.lane());
            self.memory.forget(|space| space == colors);
        }
        Ok(())
    }

    fn intrinsic(&mut self, invocation: &mut dyn Invocation) -> Result<Handled, Stop> {
        let Some(op) = invocation.shader().intrinsic_of(invocation.inst()) else {
            return Ok(Handled::No);
        };
        match op {
            ToyOp::LoadAttributeToy(load) => {
                let value = self.fetch_attribute(invocation, load.word);
                invocation.set_result(0, value);
            }
            ToyOp::StoreVertexToy(store) => {
                if store.word / WORDS_IN_A_SLOT >= self.layout.record_slots {
                    return Err(Stop::fault("a store is past the end of its record"));
                }
                let record = Space::Record(invocation.index());
                self.write(record, store.word, invocation.src(store.value)[0]);
            }
            ToyOp::LoadVaryingToy(load) => {
                let value = self.varying(invocation, load.word, load.barycentric);
                invocation.set_result(0, value);
            }
            ToyOp::StoreColorToy(store) => {
                let colors = Space::Colors(invocation.lane());
                self.write(colors, store.word, invocation.src(store.value)[0]);
            }
            ToyOp::LoadHandleToy(load) => self.load_handle(invocation, load)?,
            ToyOp::LoadBufferToy(load) => load_buffer(invocation, load)?,
            ToyOp::SampleToy(operands) => sample(invocation, operands)?,
        }
        Ok(Handled::Yes)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(vertex) => self.hand_over_position(vertex, outputs),
            Source::Fragment(lane) => self.hand_over_colors(lane, outputs),
            Source::Patch(_) | Source::Primitive(_) => {
                return Err(Stop::unsupported("Toy has no tessellation or mesh stage"));
            }
        }
        Ok(())
    }
}

/// The descriptor behind a handle, which must be of this kind.
fn descriptor(
    invocation: &dyn Invocation,
    handle: Value,
    kind: HandleKind,
) -> Result<Binding, Stop> {
    let binding = invocation.binding(kind.convert(invocation.u32(handle)?));
    binding.ok_or_else(|| Stop::fault("a handle is of the wrong kind"))
}

fn load_buffer(invocation: &mut dyn Invocation, load: LoadBufferToy) -> Result<(), Stop> {
    let buffer = Memory::Buffer(descriptor(invocation, load.handle, HandleKind::Resource)?);
    let offset = u64::from(invocation.u32(load.offset)?);
    if offset % WORD_BYTES != 0 || invocation.result_type().bits() != WORD_BITS {
        return Err(Stop::fault(
            "a load from a buffer is not of one aligned word",
        ));
    }
    let word = invocation.read(buffer, offset, Scalar::U32);
    invocation.set_result(0, word);
    Ok(())
}

fn sample(invocation: &mut dyn Invocation, operands: SampleToy) -> Result<(), Stop> {
    let images = invocation.images(descriptor(
        invocation,
        operands.image,
        HandleKind::Resource,
    )?);
    let Some(image) = images.first() else {
        return Err(Stop::fault("what is sampled is no image"));
    };
    let coords_in = |lane| {
        let [u, v] = [operands.u, operands.v].map(|value| invocation.float(lane, value, 0));
        [u, v, 0.0]
    };
    let lookup = Lookup {
        sampler: descriptor(invocation, operands.sampler, HandleKind::Sampler)?,
        coords: coords_in(invocation.lane()),
        ..Lookup::default()
    };
    let lod = Lod::Implicit(invocation.quad().map(coords_in));
    let texel = invocation.sample(image, &lookup, lod, Scalar::F32);
    for (component, word) in (0..).zip(texel) {
        invocation.set_result(component, word);
    }
    Ok(())
}
