//! Inputs and outputs. Variables and semantic accesses both come down to the same slots.

use ir_core::intrinsics::{Interpolation, IoOp, Sampling};
use ir_core::{
    IoAccess, IoFlags, IoKind, IoSemantics, Location, Mode, Qualifiers, Scalar, Stage, Value,
};

use super::Machine;
use crate::inputs::seed::Role;
use crate::inputs::world::Space;
use crate::model::outputs::{Field, Slot};
use crate::program::interface::{Arrayed, Leaf, canonical};
use crate::{Outputs, Place, Stop, Word, interpolate};

/// Where the seeded inputs of whole patches and primitives start, counted in vertices.
pub(crate) const WHOLE_INPUTS: u32 = 1 << 20;

/// Whose input or output an access means.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    /// The invocation's own: its vertex, its patch, or for a fragment the provoking vertex.
    Own,
    Vertex(u32),
    Primitive(u32),
    Interpolated([f32; 2]),
}

impl Machine<'_, '_> {
    /// The scalar of an input or output variable that `pointer` points at.
    fn leaf(&self, pointer: u64) -> Result<(Mode, Owner, Leaf), Stop> {
        let found = self
            .program
            .ports
            .get((pointer >> 32) as usize)
            .filter(|it| !it.1.leaves.is_empty());
        let (variable, port) =
            found.ok_or_else(|| Stop::undefined("a deref points at no variable"))?;
        let (cell, count) = (pointer as u32, port.leaves.len() as u32);
        let leaf = port.leaves[(cell % count) as usize];
        let owner = match port.arrayed {
            Arrayed::ByVertex => Owner::Vertex(cell / count),
            Arrayed::ByPrimitive => Owner::Primitive(cell / count),
            Arrayed::No if leaf.qualifiers.contains(Qualifiers::PER_PRIMITIVE) => {
                Owner::Primitive(0)
            }
            Arrayed::No => Owner::Own,
        };
        Ok((self.shader[*variable].mode(), owner, leaf))
    }

    pub(super) fn load_port(
        &mut self,
        lane: u32,
        pointer: u64,
        place: Option<Place>,
    ) -> Result<Word, Stop> {
        let (mode, mut owner, leaf) = self.leaf(pointer)?;
        if mode == Mode::Output {
            return Ok(self
                .outputs(lane, owner)
                .load(leaf.slot.into(), leaf.scalar));
        }
        let has = |qualifier| leaf.qualifiers.contains(qualifier);
        if let (Stage::Fragment, Owner::Own) = (self.program.stage(), owner)
            && leaf.scalar.is_float()
            && !has(Qualifiers::FLAT)
        {
            let mode = if has(Qualifiers::NO_PERSPECTIVE) {
                Interpolation::Linear
            } else {
                Interpolation::Perspective
            };
            let sampling = match () {
                () if has(Qualifiers::SAMPLE) => Sampling::Sample,
                () if has(Qualifiers::CENTROID) => Sampling::Centroid,
                () => Sampling::Pixel,
            };
            let place = place.unwrap_or(Place::Standard(sampling));
            owner =
                Owner::Interpolated(self.group.raster.barycentric(self.index(lane), mode, place));
        }
        Ok(self.input(lane, owner, leaf.slot.into(), leaf.scalar, leaf.role))
    }

    pub(super) fn store_port(&mut self, lane: u32, pointer: u64, word: Word) -> Result<(), Stop> {
        let (_, owner, leaf) = self.leaf(pointer)?;
        let outputs = self.outputs(lane, owner);
        outputs.store(leaf.slot.into(), leaf.scalar, leaf.stream, word);
        if let Some((buffer, offset)) = leaf.capture {
            outputs.store(
                Field::captured(buffer, offset),
                leaf.scalar,
                leaf.stream,
                word,
            );
        }
        Ok(())
    }

    pub(super) fn semantic_access(&mut self, access: IoAccess) -> Result<(), Stop> {
        let (io, ty) = (
            access.io,
            self.shader.ty(access.value.unwrap_or(self.inst.value())),
        );
        let scalar = ty.scalar().ok_or_else(|| self.unsupported())?;
        self.each(|machine, lane| {
            let offset = machine.defined(lane, access.offset)? as u32;
            let index = access
                .kind
                .index()
                .map_or(Ok(0), |index| machine.defined(lane, index))?
                as u32;
            let owner = match access.kind {
                IoKind::PerVertexInput(_) | IoKind::InputVertex(_) | IoKind::PerVertexOutput(_) => {
                    Some(Owner::Vertex(index))
                }
                IoKind::PerPrimitiveInput | IoKind::PerPrimitiveOutput(_) => {
                    Some(Owner::Primitive(index))
                }
                IoKind::Interpolated(weights) => {
                    machine.pair(lane, weights).map(Owner::Interpolated)
                }
                _ => Some(Owner::Own),
            };
            let location = io
                .location
                .offset_by(offset)
                .filter(|_| offset < io.slots.into());
            let (Some(location), Some(owner)) = (location, owner) else {
                (0..4).for_each(|component| machine.set(lane, component, Word::UNDEFINED));
                return access.value.map_or(Ok(()), |_| {
                    Err(Stop::undefined("it writes past the end of an output"))
                });
            };
            let copy = match access.kind {
                IoKind::PerViewOutput(_) => index as u8,
                _ => io.flags.contains(IoFlags::DUAL_SOURCE).into(),
            };
            for at in (0..ty.components()).filter(|&at| access.mask.contains(at)) {
                let component = u32::from(io.component) + at * IoSemantics::width(ty);
                let (location, component) =
                    machine.unpacked(location, component, access.kind.is_output());
                let shift = if io.flags.contains(IoFlags::HIGH_16_BITS) {
                    16
                } else {
                    0
                };
                let field = Field {
                    slot: Slot::Io {
                        location,
                        copy,
                        component: component as u8,
                    },
                    shift,
                };
                let word = match access.value {
                    Some(value) => {
                        let word = machine.word(lane, value, at);
                        let outputs = machine.outputs(lane, owner);
                        outputs.store(field, scalar, io.stream, word);
                        if let Some(xfb) = io.xfb {
                            let offset = u32::from(xfb.offset) + at * scalar.bits().div_ceil(8);
                            outputs.store(
                                Field::captured(xfb.buffer.into(), offset),
                                scalar,
                                io.stream,
                                word,
                            );
                        }
                        continue;
                    }
                    None if io.flags.contains(IoFlags::FB_FETCH) => {
                        machine.seeded_input(machine.index(lane), field, scalar, Role::Plain)
                    }
                    None if access.kind.is_output() => {
                        machine.outputs(lane, owner).load(field, scalar)
                    }
                    None => machine.input(lane, owner, field, scalar, Role::Plain),
                };
                machine.set(lane, at, word);
            }
            Ok(())
        })
    }

    /// The one name by which the executor knows a component that has several.
    fn unpacked(&self, location: Location, component: u32, is_output: bool) -> (Location, u32) {
        match location {
            Location::BuiltIn(builtin) => (Location::BuiltIn(canonical(builtin)), component),
            Location::ClipCull(slot) => {
                let at = 4 * u32::from(slot) + component;
                match at.checked_sub(self.program.clip_count(if is_output {
                    Mode::Output
                } else {
                    Mode::Input
                })) {
                    Some(cull) => (Location::Cull((cull / 4) as u16), cull % 4),
                    None => (Location::Clip(slot), component),
                }
            }
            _ => (location, component),
        }
    }

    pub(super) fn barycentric_op(&mut self, op: IoOp) -> Result<(), Stop> {
        self.each(|machine, lane| {
            let (mode, place) = match op {
                IoOp::LoadBarycentric(it) => (it.mode, Place::Standard(it.place)),
                IoOp::LoadBarycentricAtSample(it) => {
                    (it.mode, machine.sample_place(lane, it.sample)?)
                }
                IoOp::LoadBarycentricAtOffset(it) => {
                    (it.mode, machine.offset_place(lane, it.offset)?)
                }
                _ => return Err(machine.unsupported()),
            };
            let weights = machine
                .group
                .raster
                .barycentric(machine.index(lane), mode, place);
            (0..)
                .zip(weights)
                .for_each(|(at, weight)| machine.set(lane, at, weight.into()));
            Ok(())
        })
    }

    pub(super) fn sample_place(&self, lane: u32, sample: Value) -> Result<Place, Stop> {
        let sample = self.defined(lane, sample)?;
        let exists = sample < crate::SAMPLE_POSITIONS.len() as u64;
        exists
            .then_some(Place::Sample(sample as u32))
            .ok_or_else(|| Stop::undefined("it interpolates at no sample"))
    }

    pub(super) fn offset_place(&self, lane: u32, offset: Value) -> Result<Place, Stop> {
        let snap = |at: f32| {
            self.device
                .offset_steps
                .map_or(at, |steps| (at * steps).trunc() / steps)
        };
        self.pair(lane, offset)
            .map(|offset| Place::Offset(offset.map(snap)))
            .ok_or_else(|| Stop::undefined("it interpolates at an undefined offset"))
    }

    fn pair(&self, lane: u32, value: Value) -> Option<[f32; 2]> {
        Some([
            self.float(lane, value, 0)? as f32,
            self.float(lane, value, 1)? as f32,
        ])
    }

    pub(super) fn outputs(&mut self, lane: u32, owner: Owner) -> &mut Outputs {
        let own = self.index(lane);
        match owner {
            Owner::Vertex(vertex) => self.group.vertices.entry(vertex).or_default(),
            Owner::Primitive(primitive) => self.group.primitives.entry(primitive).or_default(),
            _ if self.program.stage().shares_outputs() => &mut self.group.patch,
            _ => self.group.vertices.entry(own).or_default(),
        }
    }

    pub(super) fn input(
        &mut self,
        lane: u32,
        owner: Owner,
        field: Field,
        scalar: Scalar,
        role: Role,
    ) -> Word {
        match (owner, field.slot, self.program.stage()) {
            (Owner::Vertex(vertex), ..) => self.fed(Some(vertex), field, scalar, role),
            (
                _,
                Slot::Io {
                    location: Location::BuiltIn(which),
                    component,
                    ..
                },
                _,
            ) => self.system_value(lane, which, component.into(), scalar),
            (Owner::Interpolated(weights), ..) => {
                let values = [0, 1, 2].map(|vertex| self.fed(Some(vertex), field, scalar, role));
                // Hardware that divides by w and multiplies again rounds even three equal values.
                self.device
                    .alu
                    .rounded(scalar, interpolate(scalar, values, weights))
            }
            (_, _, Stage::Vertex) => {
                self.seeded_input(self.group.first + self.index(lane), field, scalar, role)
            }
            (Owner::Own, _, Stage::Fragment) => self.fed(Some(0), field, scalar, role),
            _ => self.fed(None, field, scalar, role),
        }
    }

    /// An input of one vertex, or of the whole patch or primitive.
    pub(super) fn fed(
        &mut self,
        vertex: Option<u32>,
        field: Field,
        scalar: Scalar,
        role: Role,
    ) -> Word {
        let undefined = Word::UNDEFINED.field(0, scalar.bits());
        match (&self.group.feed, vertex.map(|vertex| vertex as usize)) {
            (Some(feed), Some(vertex)) => feed
                .vertices
                .get(vertex)
                .map_or(undefined, |it| it.load(field, scalar)),
            (Some(feed), None) => feed.whole.load(field, scalar),
            (None, Some(vertex)) => match self.group.input_vertices.get(vertex) {
                Some(&number) => self.seeded_input(number, field, scalar, role),
                None => undefined,
            },
            (None, None) => {
                self.seeded_input(WHOLE_INPUTS + self.group.primitive, field, scalar, role)
            }
        }
    }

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

/// Where a component of a vertex lies in its [`Space::Input`].
pub(crate) fn input_address(vertex: u32, component: u32) -> u64 {
    16 * u64::from(vertex) + 4 * u64::from(component)
}
