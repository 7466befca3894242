//! The varying store, whose layout the fragment shader picks. Its locations are dwords.

use ir_backend::serialize::as_text;
use ir_builder::PassError;
use ir_core::{BuiltIn, Location};
use serde::Serialize;

use super::{NO_REGISTER, OutputRegister, StageLayout};
use crate::hardware::limits;

/// Stands where there is no location.
pub const NO_LOCATION: u32 = 0xff;

/// Where a fragment shader expects one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FragmentInput {
    /// The slot.
    #[serde(serialize_with = "as_text")]
    pub slot: Location,
    /// The location of its x.
    pub location: u32,
    /// The dwords that it takes.
    pub components: u32,
    /// The components that are flat.
    pub flat_mask: u32,
}

/// What the rasteriser makes of one location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VpcMode {
    /// It interpolates.
    Smooth = 0,
    /// It takes the provoking vertex's value.
    Flat = 1,
    /// It gives 0.
    Zero = 2,
    /// It gives 1.
    One = 3,
}

/// Copies component c of the mask from `register + c` to `location + c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VpcEntry {
    /// The first register.
    pub register: u32,
    /// The components.
    pub mask: u32,
    /// The first location.
    pub location: u32,
}

/// How the last geometry stage's registers reach the rasteriser and the fragment shader. A location
/// that is absent is [`NO_LOCATION`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Vpc {
    /// From 1 to 32 copies.
    pub entries: Vec<VpcEntry>,
    /// A bit for each location in use.
    pub used: [u32; 4],
    /// The dwords of each vertex.
    pub stride: u32,
    /// A [`VpcMode`] for each location, in two bits.
    pub modes: [u32; 8],
    /// Two bits for each location: 1 puts the point coordinate's s there, and 2 its t.
    pub point_coord: [u32; 8],
    /// The location of the position.
    pub position: u32,
    /// Of the point size.
    pub point_size: u32,
    /// Of the layer.
    pub layer: u32,
    /// Of the viewport.
    pub viewport: u32,
    /// Of the primitive's shading rate.
    pub shading_rate: u32,
    /// Of the primitive id, which the hardware fills unless an entry does.
    pub primitive_id: u32,
    /// Of the view index, which the hardware fills.
    pub view_index: u32,
    /// Of distances 0 to 3, and of 4 to 7.
    pub distances: [u32; 2],
}

impl Vpc {
    /// Joins the last geometry stage to a fragment shader. The code of neither depends on the
    /// result, so a driver can call this for stages that it compiled apart.
    pub fn link(
        producer: Option<&StageLayout>,
        fragment: Option<&StageLayout>,
    ) -> Result<Self, PassError> {
        let mut vpc = Self {
            entries: Vec::new(),
            used: [0; 4],
            stride: 0,
            modes: [0; 8],
            point_coord: [0; 8],
            position: NO_LOCATION,
            point_size: NO_LOCATION,
            layer: NO_LOCATION,
            viewport: NO_LOCATION,
            shading_rate: NO_LOCATION,
            primitive_id: NO_LOCATION,
            view_index: NO_LOCATION,
            distances: [NO_LOCATION; 2],
        };
        for input in fragment
            .iter()
            .flat_map(|it| &it.fragment)
            .flat_map(|it| &it.varyings)
        {
            vpc.add_input(input, producer.and_then(|it| it.output(input.slot)))?;
        }
        if let Some(producer) = producer {
            vpc.append_outputs(producer)?;
        }
        if vpc.entries.is_empty() {
            // The hardware hangs without an entry.
            vpc.append(NO_REGISTER, 1)?;
        }
        PassError::check_limit(
            "varying slots",
            vpc.entries.len() as u64,
            limits::VPC_ENTRIES,
        )?;
        Ok(vpc)
    }

    fn add_input(
        &mut self,
        input: &FragmentInput,
        source: Option<OutputRegister>,
    ) -> Result<(), PassError> {
        let (location, mask) = (self.reserve(input.components)?, (1 << input.components) - 1);
        self.entries.extend(source.map(|it| VpcEntry {
            register: it.register,
            mask,
            location,
        }));
        let mut flat = VpcMode::Flat;
        match input.slot {
            Location::BuiltIn(BuiltIn::PRIMITIVE_ID) => self.primitive_id = location,
            Location::BuiltIn(BuiltIn::VIEW_INDEX) => self.view_index = location,
            Location::BuiltIn(BuiltIn::LAYER | BuiltIn::VIEWPORT_INDEX) if source.is_none() => {
                flat = VpcMode::Zero;
            }
            Location::BuiltIn(BuiltIn::POINT_COORD) => {
                (0..input.components)
                    .for_each(|c| set_pair(&mut self.point_coord, location + c, c + 1));
            }
            _ => {}
        }
        for c in (0..input.components).filter(|c| input.flat_mask >> c & 1 == 1) {
            set_pair(&mut self.modes, location + c, flat as u32);
        }
        Ok(())
    }

    /// Adds what only fixed-function hardware reads.
    fn append_outputs(&mut self, producer: &StageLayout) -> Result<(), PassError> {
        use Location::{BuiltIn as Special, ClipCull, Generic};
        for output in producer.outputs.iter().flatten() {
            let captured = producer.captures.iter().filter(|it| it.slot == output.slot);
            let mask = captured.fold(0, |mask, it| mask | 1 << it.component);
            if mask != 0 && matches!(output.slot, Generic(_) | Special(BuiltIn::PRIMITIVE_ID)) {
                self.find_or_append(output.register, mask)?;
            }
        }
        let mut place = |which, components| match producer.output(Special(which)) {
            Some(output) => self.append(output.register, components),
            None => Ok(NO_LOCATION),
        };
        [
            self.layer,
            self.viewport,
            self.shading_rate,
            self.position,
            self.point_size,
        ] = [
            place(BuiltIn::LAYER, 1)?,
            place(BuiltIn::VIEWPORT_INDEX, 1)?,
            place(BuiltIn::PRIMITIVE_SHADING_RATE, 1)?,
            place(BuiltIn::POSITION, 4)?,
            place(BuiltIn::POINT_SIZE, 1)?,
        ];
        for half in 0..2 {
            if let Some(output) = producer.output(ClipCull(half)) {
                let enabled =
                    u32::from(producer.clip_mask | producer.cull_mask) >> (4 * half) & 0xf;
                self.distances[usize::from(half)] =
                    self.find_or_append(output.register, output.mask | enabled)?;
            }
        }
        Ok(())
    }

    fn reserve(&mut self, components: u32) -> Result<u32, PassError> {
        let first = self.stride;
        self.stride += components;
        PassError::check_limit("output components", self.stride, limits::OUTPUT_COMPONENTS)?;
        (first..self.stride).for_each(|at| self.used[at as usize / 32] |= 1 << (at % 32));
        Ok(first)
    }

    fn append(&mut self, register: u32, components: u32) -> Result<u32, PassError> {
        let location = self.reserve(components)?;
        self.entries.push(VpcEntry {
            register,
            mask: (1 << components) - 1,
            location,
        });
        Ok(location)
    }

    fn find_or_append(&mut self, register: u32, mask: u32) -> Result<u32, PassError> {
        match self
            .entries
            .iter()
            .find(|it| it.register == register && mask & !it.mask == 0)
        {
            Some(entry) => Ok(entry.location),
            None => self.append(register, mask.ilog2() + 1),
        }
    }

    /// The first location that a register is copied to.
    pub fn location_of(&self, register: u32) -> Option<u32> {
        self.entries
            .iter()
            .find_map(|it| Some(it.location + it.component(register, it.register)?))
    }

    /// The register that is copied to a location.
    pub fn register_at(&self, location: u32) -> Option<u32> {
        self.entries
            .iter()
            .find_map(|it| Some(it.register + it.component(location, it.location)?))
    }

    /// The mode of a location.
    pub fn mode(&self, location: u32) -> VpcMode {
        [VpcMode::Smooth, VpcMode::Flat, VpcMode::Zero, VpcMode::One]
            [pair(&self.modes, location) as usize]
    }

    /// The axis of the point coordinate that replaces a location.
    pub fn point_axis(&self, location: u32) -> Option<u32> {
        pair(&self.point_coord, location).checked_sub(1)
    }
}

impl VpcEntry {
    /// How far `number` is past `first`, if the mask has that component.
    fn component(self, number: u32, first: u32) -> Option<u32> {
        number
            .checked_sub(first)
            .filter(|&c| c < 4 && self.mask >> c & 1 == 1)
    }
}

fn pair(table: &[u32; 8], location: u32) -> u32 {
    table
        .get(location as usize / 16)
        .map_or(0, |word| word >> (location % 16 * 2) & 3)
}

fn set_pair(table: &mut [u32; 8], location: u32, bits: u32) {
    table[location as usize / 16] |= bits << (location % 16 * 2);
}
