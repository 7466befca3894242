//! Inputs and outputs. Variables and semantic accesses both come down to the same slots.

use ir_core::intrinsics::{Interpolation, IoOp, Sampling};
use ir_core::{
    IoAccess, IoFlags, IoKind, IoSemantics, Location, Mode, Qualifiers, Scalar, Stage, Type, Value,
};

use super::Machine;
use super::raster::{MAX_OFFSET, MIN_OFFSET};
use crate::inputs::seed::Role;
use crate::inputs::world::{PER_PRIMITIVE_BASE, Space, input_address};
use crate::model::outputs::{Field, Slot};
use crate::program::io_variable::{Arrayed, IoScalar, canonical};
use crate::state::choices::Choice;
use crate::state::word::{lower_half, upper_half};
use crate::{Outputs, Place, Stop, Word, interpolate};

/// Whose input or output an access means.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    /// The invocation's own: its vertex, its patch, or for a fragment the provoking vertex.
    Own,
    Vertex(u32),
    Primitive(u32),
    /// The blend of a primitive's three vertices, by the weights of the last two.
    Interpolated([f32; 2]),
}

/// The scalar of an input or output variable that a deref points at.
struct IoTarget {
    mode: Mode,
    owner: Owner,
    io: IoScalar,
}

impl Machine<'_, '_> {
    fn io_target(&self, pointer: u64) -> Result<IoTarget, Stop> {
        let variable = self.program.io_variables.get(upper_half(pointer) as usize);
        let Some(variable) = variable.filter(|variable| !variable.scalars.is_empty()) else {
            return Err(Stop::undefined("a deref points at no variable"));
        };
        let cells_each = variable.scalars.len() as u32;
        let element = lower_half(pointer) / cells_each;
        let io = variable.scalars[(lower_half(pointer) % cells_each) as usize];
        let owner = match variable.arrayed {
            Arrayed::ByVertex => Owner::Vertex(element),
            Arrayed::ByPrimitive => Owner::Primitive(element),
            Arrayed::No if io.qualifiers.contains(Qualifiers::PER_PRIMITIVE) => Owner::Primitive(0),
            Arrayed::No => Owner::Own,
        };
        let mode = self.shader[variable.variable].mode();
        Ok(IoTarget { mode, owner, io })
    }

    /// Reads one scalar of a variable. `place` overrides where a fragment's input is interpolated.
    pub(super) fn load_io_variable(
        &mut self,
        lane: u32,
        pointer: u64,
        place: Option<Place>,
    ) -> Result<Word, Stop> {
        let IoTarget {
            mode,
            mut owner,
            io,
        } = self.io_target(pointer)?;
        if mode == Mode::Output {
            return Ok(self.outputs(lane, owner).load(io.slot.into(), io.scalar));
        }
        let is_interpolated = self.program.stage() == Stage::Fragment
            && matches!(owner, Owner::Own)
            && io.scalar.is_float()
            && !io.qualifiers.contains(Qualifiers::FLAT);
        if is_interpolated {
            let mode = if io.qualifiers.contains(Qualifiers::NO_PERSPECTIVE) {
                Interpolation::Linear
            } else {
                Interpolation::Perspective
            };
            let place = place.unwrap_or_else(|| self.declared_place(sampling_of(io.qualifiers)));
            let weights = self.group.raster.barycentric(self.index(lane), mode, place);
            owner = Owner::Interpolated(weights);
        }
        Ok(self.input(lane, owner, io.slot.into(), io.scalar, io.role))
    }

    pub(super) fn store_io_variable(
        &mut self,
        lane: u32,
        pointer: u64,
        word: Word,
    ) -> Result<(), Stop> {
        let IoTarget { owner, io, .. } = self.io_target(pointer)?;
        let outputs = self.outputs(lane, owner);
        outputs.store(io.slot.into(), io.scalar, io.stream, word);
        if let Some(captured) = io.capture {
            outputs.store(captured, io.scalar, io.stream, word);
        }
        Ok(())
    }

    /// Executes a load or a store of semantic I/O.
    pub(super) fn semantic_access(&mut self, access: IoAccess) -> Result<(), Stop> {
        let ty = access.ty(self.shader, self.inst);
        let scalar = ty.scalar().ok_or_else(|| self.unsupported())?;
        self.for_each_lane(|machine, lane| {
            let offset = machine.defined(lane, access.offset)? as u32;
            machine.semantic_access_in(lane, &access, offset, ty, scalar)
        })
    }

    /// Executes an access in one lane, `offset` slots past its location.
    pub(super) fn semantic_access_in(
        &mut self,
        lane: u32,
        access: &IoAccess,
        offset: u32,
        ty: Type,
        scalar: Scalar,
    ) -> Result<(), Stop> {
        let io = access.io;
        // The vertex, primitive or view.
        let index = match access.kind.index() {
            Some(index) => self.defined(lane, index)? as u32,
            None => 0,
        };
        let owner = match access.kind {
            IoKind::PerVertexInput(_) | IoKind::InputVertex(_) | IoKind::PerVertexOutput(_) => {
                Some(Owner::Vertex(index))
            }
            IoKind::PerPrimitiveInput | IoKind::PerPrimitiveOutput(_) => {
                Some(Owner::Primitive(index))
            }
            IoKind::Interpolated(weights) => {
                self.float_pair(lane, weights).map(Owner::Interpolated)
            }
            _ => Some(Owner::Own),
        };
        let is_in_bounds = offset < io.slots.into();
        let location = io.location.offset_by(offset).filter(|_| is_in_bounds);
        let (Some(location), Some(owner)) = (location, owner) else {
            if access.is_store() {
                return Err(Stop::undefined("it writes past the end of an output"));
            }
            for component in 0..ty.components() {
                self.set(lane, component, Word::UNDEFINED);
            }
            return Ok(());
        };
        let copy = match access.kind {
            IoKind::PerViewOutput(_) => index as u8,
            _ => io.flags.contains(IoFlags::DUAL_SOURCE).into(),
        };
        let shift = if io.flags.contains(IoFlags::HIGH_16_BITS) {
            16
        } else {
            0
        };

        // `element` counts the value's components, and `component` the slot's 32-bit ones.
        for element in (0..ty.components()).filter(|&element| access.mask.contains(element)) {
            let component = u32::from(io.component) + element * IoSemantics::width(ty);
            let (location, component) =
                self.canonical_slot(location, component, access.kind.is_output());
            let slot = Slot::Io {
                location,
                copy,
                component: component as u8,
            };
            let field = Field { slot, shift };
            if let Some(value) = access.value {
                let word = self.word(lane, value, element);
                let outputs = self.outputs(lane, owner);
                outputs.store(field, scalar, io.stream, word);
                if let Some(xfb) = io.xfb {
                    let offset = u32::from(xfb.offset) + element * scalar.bits().div_ceil(8);
                    let captured = Field::captured(xfb.buffer.into(), offset);
                    outputs.store(captured, scalar, io.stream, word);
                }
            } else {
                let word = if io.flags.contains(IoFlags::FB_FETCH) {
                    self.seeded_input(self.index(lane), field, scalar, Role::Plain)
                } else if access.kind.is_output() {
                    self.outputs(lane, owner).load(field, scalar)
                } else {
                    self.input(lane, owner, field, scalar, Role::Plain)
                };
                self.set(lane, element, word);
            }
        }
        Ok(())
    }

    /// The one name by which the executor knows a component that has several.
    fn canonical_slot(
        &self,
        location: Location,
        component: u32,
        is_output: bool,
    ) -> (Location, u32) {
        match location {
            Location::BuiltIn(builtin) => (Location::BuiltIn(canonical(builtin)), component),
            // The combined array has the clip distances, and then the cull distances.
            Location::ClipCull(slot) => {
                let mode = if is_output { Mode::Output } else { Mode::Input };
                let distance = 4 * u32::from(slot) + component;
                match distance.checked_sub(self.program.clip_count(mode)) {
                    Some(cull) => (Location::Cull((cull / 4) as u16), cull % 4),
                    None => (Location::Clip(slot), component),
                }
            }
            _ => (location, component),
        }
    }

    pub(super) fn barycentric_op(&mut self, op: IoOp) -> Result<(), Stop> {
        self.for_each_lane(|machine, lane| {
            let (mode, place) = match op {
                IoOp::LoadBarycentric(load) => (load.mode, machine.declared_place(load.place)),
                IoOp::LoadBarycentricAtSample(load) => {
                    (load.mode, machine.sample_place(lane, load.sample)?)
                }
                IoOp::LoadBarycentricAtOffset(load) => {
                    (load.mode, machine.offset_place(lane, load.offset)?)
                }
                _ => return Err(machine.unsupported()),
            };
            let weights = machine
                .group
                .raster
                .barycentric(machine.index(lane), mode, place);
            for (component, weight) in (0..).zip(weights) {
                let word = if weight.is_nan() {
                    Word::UNDEFINED
                } else {
                    weight.into()
                };
                machine.set(lane, component, word);
            }
            Ok(())
        })
    }

    /// Where an input that is declared with `sampling` is interpolated. Lowered code has dealt with
    /// sample shading itself.
    pub(super) fn declared_place(&self, sampling: Sampling) -> Place {
        let moves_to_sample = sampling == Sampling::Pixel
            && self.group.raster.sample_shading
            && !self.device.is_lowered
            && (self.device.world.state.forces_sample_shading
                || self.device.chooser.takes(Choice::InputsAtSample));
        Place::Standard(if moves_to_sample {
            Sampling::Sample
        } else {
            sampling
        })
    }

    pub(super) fn sample_place(&self, lane: u32, sample: Value) -> Result<Place, Stop> {
        let sample = self.defined(lane, sample)?;
        if sample >= crate::SAMPLE_POSITIONS.len() as u64 {
            return Err(Stop::undefined("it interpolates at no sample"));
        }
        Ok(Place::Sample(sample as u32))
    }

    pub(super) fn offset_place(&self, lane: u32, offset: Value) -> Result<Place, Stop> {
        let Some(mut offset) = self.float_pair(lane, offset) else {
            return Err(Stop::undefined("it interpolates at an undefined offset"));
        };
        // Each GPU has its own range. Weights that are NaNs make the interpolated value undefined.
        let is_beside_backend = self.device.world.has_model && !self.device.is_lowered;
        if is_beside_backend
            && !offset
                .iter()
                .all(|part| (MIN_OFFSET..=MAX_OFFSET).contains(part))
        {
            offset = [f32::NAN; 2];
        }
        if let Some(steps) = self.device.offset_steps {
            offset = offset.map(|part| (part * steps).trunc() / steps);
        }
        Ok(Place::Offset(offset))
    }

    fn float_pair(&self, lane: u32, value: Value) -> Option<[f32; 2]> {
        Some([
            self.float(lane, value, 0)? as f32,
            self.float(lane, value, 1)? as f32,
        ])
    }

    /// The outputs that `owner` means in this lane.
    pub(super) fn outputs(&mut self, lane: u32, owner: Owner) -> &mut Outputs {
        let own = self.index(lane);
        match owner {
            Owner::Vertex(vertex) => self.group.vertices.entry(vertex).or_default(),
            Owner::Primitive(primitive) => self.group.primitives.entry(primitive).or_default(),
            _ if self.program.stage().shares_outputs() => &mut self.group.patch,
            _ => self.group.vertices.entry(own).or_default(),
        }
    }

    /// One scalar of an input.
    fn input(&mut self, lane: u32, owner: Owner, field: Field, scalar: Scalar, role: Role) -> Word {
        if let Owner::Vertex(vertex) = owner {
            return self.vertex_input(vertex, field, scalar, role);
        }
        if let Slot::Io {
            location: Location::BuiltIn(which),
            component,
            ..
        } = field.slot
        {
            return self.system_value(lane, which, component.into(), scalar);
        }
        match (owner, self.program.stage()) {
            (Owner::Interpolated(weights), _) => {
                let values = [0, 1, 2].map(|vertex| self.vertex_input(vertex, field, scalar, role));
                // Hardware that divides by w and multiplies again rounds even three equal values.
                self.device
                    .alu
                    .rounded(scalar, interpolate(scalar, values, weights))
            }
            (_, Stage::Vertex) => self.seeded_input(self.vertex_number(lane), field, scalar, role),
            // A flat input comes from the provoking vertex.
            (Owner::Own, Stage::Fragment) => {
                let corner = self.device.world.state.provoking_corner();
                self.vertex_input(corner as u32, field, scalar, role)
            }
            _ => self.primitive_input(field, scalar, role),
        }
    }

    /// An input of one vertex of the patch or primitive.
    fn vertex_input(&mut self, vertex: u32, field: Field, scalar: Scalar, role: Role) -> Word {
        let word = match &self.group.inputs {
            Some(inputs) => {
                let outputs = inputs.vertices.get(vertex as usize);
                outputs.map(|outputs| outputs.load(field, scalar))
            }
            None => {
                let number = self.group.input_vertices.get(vertex as usize).copied();
                number.map(|number| self.seeded_input(number, field, scalar, role))
            }
        };
        word.unwrap_or(Word::undefined_of_width(scalar.bits()))
    }

    /// An input of the whole patch or primitive.
    pub(super) fn primitive_input(&mut self, field: Field, scalar: Scalar, role: Role) -> Word {
        match &self.group.inputs {
            Some(inputs) => inputs.whole.load(field, scalar),
            None => self.seeded_input(
                PER_PRIMITIVE_BASE + self.group.primitive,
                field,
                scalar,
                role,
            ),
        }
    }

    /// An input that no stage has written: the caller or the seed gives it.
    pub(super) fn seeded_input(
        &mut self,
        vertex: u32,
        field: Field,
        scalar: Scalar,
        role: Role,
    ) -> Word {
        let Slot::Io {
            location,
            component,
            ..
        } = field.slot
        else {
            return Word::UNDEFINED;
        };
        let address = input_address(vertex, component.into()) + u64::from(field.shift / 8);
        self.device
            .read(Space::Input(location), address, scalar, role)
    }
}

/// Where in the pixel a declaration with these qualifiers is interpolated.
pub(super) fn sampling_of(qualifiers: Qualifiers) -> Sampling {
    if qualifiers.contains(Qualifiers::SAMPLE) {
        Sampling::Sample
    } else if qualifiers.contains(Qualifiers::CENTROID) {
        Sampling::Centroid
    } else {
        Sampling::Pixel
    }
}
