//! The executor's side of the hardware-model interface.

use ir_core::intrinsics::{Axis, Detail, Interpolation};
use ir_core::{BuiltIn, ExecModeKind, Inst, Location, Scalar, Shader, Stage, Value};

use super::group::MeshSize;
use super::{Lanes, Machine, Mask};
use crate::inputs::seed::Role;
use crate::inputs::texture::texel_component;
use crate::inputs::world::{Space, input_address};
use crate::{
    AtomicUpdate, Binding, DrawState, Handled, Image, Invocation, Lod, Lookup, Memory, Model,
    Place, Stop, Texel, Word,
};

impl Machine<'_, '_> {
    /// Lets the model execute the current intrinsic, and says whether it did.
    #[inline]
    pub(super) fn offer_to_model(&mut self) -> Result<bool, Stop> {
        if self.device.model.is_none() {
            return Ok(false);
        }
        self.set_all(Word::UNDEFINED)?;
        self.ask_model(self.subgroup.active, |model, invocation| {
            model.intrinsic(invocation)
        })
    }

    /// Calls the model for each of `lanes` until it declines, and says whether it never did.
    pub(super) fn ask_model(
        &mut self,
        lanes: Mask,
        ask: impl Fn(&mut dyn Model, &mut dyn Invocation) -> Result<Handled, Stop>,
    ) -> Result<bool, Stop> {
        // The model is taken out of the machine, since the invocation that it gets borrows all of that.
        let Some(mut model) = self.device.model.take() else {
            return Ok(false);
        };
        let mut answer = Ok(true);
        for lane in Lanes(lanes) {
            let mut invocation = Lane::new(self, lane);
            answer = match ask(&mut *model, &mut invocation) {
                Ok(handled) => Ok(handled == Handled::Yes),
                Err(stop) => self.lose(lane, stop).map(|()| true),
            };
            if answer != Ok(true) {
                break;
            }
        }
        self.device.model = Some(model);
        answer
    }
}

/// One lane, as the [`Invocation`] that a model gets.
pub(super) struct Lane<'m, 'a, 'w> {
    machine: &'m mut Machine<'a, 'w>,
    lane: u32,
}

impl<'m, 'a, 'w> Lane<'m, 'a, 'w> {
    pub(super) fn new(machine: &'m mut Machine<'a, 'w>, lane: u32) -> Self {
        Self { machine, lane }
    }
}

impl From<Memory> for Space {
    fn from(memory: Memory) -> Self {
        match memory {
            Memory::Buffer(binding) => Self::Buffer(binding),
            Memory::PushConstants => Self::PushConstants,
            Memory::Global => Self::Global,
            Memory::Shared => Self::Shared,
            Memory::TaskPayload => Self::Payload,
            Memory::Scratch => Self::Scratch,
            Memory::ConstantData => Self::ConstantData,
            Memory::Driver(number) => Self::Driver(number),
        }
    }
}

impl crate::model::invocation::sealed::Sealed for Lane<'_, '_, '_> {}

impl Invocation for Lane<'_, '_, '_> {
    fn shader(&self) -> &Shader {
        self.machine.shader
    }

    fn inst(&self) -> Inst {
        self.machine.inst
    }

    fn stage(&self) -> Stage {
        self.machine.program.stage()
    }

    fn lane(&self) -> u32 {
        self.lane
    }

    fn index(&self) -> u32 {
        self.machine.vertex_number(self.lane)
    }

    fn primitive(&self) -> u32 {
        self.machine.primitive(self.lane)
    }

    fn input_vertices(&self) -> &[u32] {
        if matches!(self.stage(), Stage::Vertex | Stage::TessEval) {
            &[]
        } else if let Some(member) = self.machine.member(self.lane) {
            &member.input_vertices
        } else {
            &self.machine.group.input_vertices
        }
    }

    fn src(&self, value: Value) -> &[Word] {
        self.machine.get(self.lane, value)
    }

    fn src_in(&self, lane: u32, value: Value) -> Option<&[Word]> {
        self.machine
            .is_active(lane)
            .then(|| self.machine.get(lane, value))
    }

    fn register(&self, lane: u32, value: Value, component: u32) -> Word {
        match self.machine.has_lane(lane) {
            true => self.machine.word(lane, value, component),
            false => Word::UNDEFINED,
        }
    }

    fn derivative(&self, value: Value, component: u32, axis: Axis, detail: Detail) -> Word {
        self.machine
            .derivative(self.lane, value, component, axis, detail)
    }

    fn active_lanes(&self) -> u128 {
        self.machine.subgroup.active
    }

    fn is_helper(&self) -> bool {
        self.machine.is_helper(self.lane)
    }

    fn thread(&self) -> u32 {
        self.machine.index(self.lane)
    }

    fn is_spare(&self) -> bool {
        self.machine.is_spare(self.lane)
    }

    fn draw_state(&self) -> DrawState {
        self.machine.device.world.state
    }

    fn shades_samples(&self) -> bool {
        self.machine.group.raster.sample_shading
    }

    fn set_result(&mut self, component: u32, word: Word) {
        self.machine.set(self.lane, component, word);
    }

    fn system_value(&mut self, which: BuiltIn, component: u32) -> Word {
        use BuiltIn as B;
        let scalar = match which {
            B::FRAG_COORD | B::POINT_COORD | B::SAMPLE_POSITION | B::TESS_COORD => Scalar::F32,
            B::BARY_COORD | B::BARY_COORD_NO_PERSPECTIVE => Scalar::F32,
            B::TESS_LEVEL_OUTER | B::TESS_LEVEL_INNER => Scalar::F32,
            _ => Scalar::U32,
        };
        self.machine
            .system_value(self.lane, which, component, scalar)
    }

    fn attribute(&mut self, location: u32, component: u32) -> Word {
        if self.is_spare() {
            return Word::undefined_of_width(32);
        }
        let space = Space::Input(Location::Attribute(location as u16));
        let address = input_address(self.index(), component);
        self.machine
            .device
            .read(space, address, Scalar::F32, Role::Plain)
    }

    fn read(&mut self, memory: Memory, address: u64, scalar: Scalar) -> Word {
        self.machine.read(self.lane, memory.into(), address, scalar)
    }

    fn write(
        &mut self,
        memory: Memory,
        address: u64,
        scalar: Scalar,
        word: Word,
    ) -> Result<(), Stop> {
        self.machine
            .write(self.lane, memory.into(), address, scalar, word)
    }

    fn buffer_size(&mut self, binding: Binding) -> u32 {
        self.machine
            .device
            .world
            .buffer_size(Space::Buffer(binding))
    }

    fn atomic(&mut self, memory: Memory, address: u64, update: AtomicUpdate) -> Result<Word, Stop> {
        self.machine
            .atomic(self.lane, memory.into(), address, update)
    }

    fn address(&mut self, memory: Memory) -> u64 {
        match memory {
            Memory::Buffer(binding) if self.is_null(binding) => 0,
            _ => self.machine.device.addresses.of(memory),
        }
    }

    fn memory_at(&self, address: u64) -> (Memory, u64) {
        self.machine.device.addresses.resolve(address)
    }

    fn dynamic_offset(&self, binding: Binding) -> u32 {
        match self.is_null(binding) {
            true => 0,
            false => self
                .machine
                .device
                .world
                .descriptors
                .dynamic_offset(binding),
        }
    }

    fn is_bounded(&self, binding: Binding) -> bool {
        self.machine.device.world.is_robust(Space::Buffer(binding))
    }

    fn is_null(&self, binding: Binding) -> bool {
        let world = &self.machine.device.world;
        world.descriptors.is_null(binding) && !world.ends.contains_key(&Space::Buffer(binding))
    }

    fn images(&self, binding: Binding) -> Vec<Image> {
        let descriptors = &self.machine.device.world.descriptors;
        let types = descriptors.image_types(binding).iter();
        types.map(|&ty| descriptors.image(binding, ty)).collect()
    }

    fn sample(&self, image: &Image, lookup: &Lookup, lod: Lod, scalar: Scalar) -> [Word; 4] {
        let channels = self.machine.sample(self.lane, image, lookup, lod);
        channels.map(|channel| texel_component(scalar, channel))
    }

    fn gather(
        &self,
        image: &Image,
        lookup: &Lookup,
        channel: u32,
        offsets: Option<[[i32; 2]; 4]>,
        scalar: Scalar,
    ) -> [Word; 4] {
        let texels = self.machine.gather(image, lookup, channel, offsets);
        texels.map(|texel| texel_component(scalar, texel))
    }

    fn query_lod(&self, image: &Image, quad: [[f64; 3]; 4]) -> [f64; 2] {
        self.machine.query_lod(self.lane, image, quad)
    }

    fn read_texel(&mut self, image: &Image, texel: Texel, scalar: Scalar) -> [Word; 4] {
        self.machine.read_texel(image, texel, scalar)
    }

    fn write_texel(
        &mut self,
        image: &Image,
        texel: Texel,
        scalar: Scalar,
        words: &[Word],
    ) -> Result<(), Stop> {
        self.machine
            .write_texel(self.lane, image, texel, scalar, words)
    }

    fn texel_atomic(
        &mut self,
        image: &Image,
        texel: Texel,
        update: AtomicUpdate,
    ) -> Result<Word, Stop> {
        self.machine
            .texel_atomic(self.lane, image, texel, 0, update)
    }

    fn descriptor(&mut self, binding: Binding) -> u32 {
        self.machine.device.world.descriptor(binding)
    }

    fn binding(&self, descriptor: u32) -> Option<Binding> {
        self.machine.device.world.binding(descriptor)
    }

    fn barycentric(&self, mode: Interpolation, place: Place) -> [f32; 2] {
        self.machine
            .group
            .raster
            .barycentric(self.machine.index(self.lane), mode, place)
    }

    fn inverse_w(&self) -> [f32; 3] {
        self.machine
            .group
            .raster
            .corners
            .map(|corner| corner.inverse_w)
    }

    fn emit_vertex(&mut self, stream: u32) -> u32 {
        self.machine.emit_vertex(self.lane, stream)
    }

    fn end_primitive(&mut self, stream: u32) {
        self.machine.end_primitive(stream);
    }

    fn set_mesh_outputs(&mut self, vertices: u32, primitives: u32) {
        self.machine.group.mesh_size = MeshSize {
            vertices,
            primitives,
        };
    }

    fn set_mesh_primitives(&mut self, primitives: u32) {
        let entry = self.machine.program.entry;
        let declared = entry.mode_number(ExecModeKind::OUTPUT_VERTICES);
        self.set_mesh_outputs(declared.unwrap_or(0), primitives);
        self.machine.group.lacks_vertex_count = true;
    }

    fn launch_meshes(&mut self, count: [u32; 3]) {
        self.machine.group.launch = count;
    }

    fn demote(&mut self) {
        self.machine.demote(self.lane);
    }
}
