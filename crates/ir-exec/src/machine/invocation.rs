//! The executor's side of the hardware-model interface.

use ir_core::intrinsics::Interpolation;
use ir_core::{BuiltIn, ExecModeKind, Inst, Location, Scalar, Shader, Stage, Value};

use super::group::MeshSize;
use super::{Lanes, Machine, Mask};
use crate::inputs::seed::Role;
use crate::inputs::world::{Space, input_address};
use crate::{Binding, Handled, Invocation, Memory, Model, Place, Stop, Word};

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
            let mut invocation = Lane {
                machine: self,
                lane,
            };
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
struct Lane<'m, 'a, 'w> {
    machine: &'m mut Machine<'a, 'w>,
    lane: u32,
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
        self.machine.group.primitive
    }

    fn input_vertices(&self) -> &[u32] {
        if self.stage() == Stage::TessEval {
            &[]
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
