//! The varying store (VPC), through which vertices reach the rasteriser and the fragment shader.
//!
//! Its *locations* are dwords. The fragment shader's inputs come first, as it laid them out. What only
//! fixed-function hardware reads is added after them, much as `tu_pipeline.cc` does.

use ir_backend::serialize::as_text;
use ir_backend::slot;
use ir_builder::PassError;
use ir_core::{BuiltIn, Location};
use serde::{Deserialize, Serialize};

use super::{OutputRegister, StageLayout};
use crate::hardware::{VEC4_DWORDS, component_mask, limits};

/// Stands where there is no location.
pub const NO_LOCATION: u32 = 0xff;

/// What each location has in the table of modes, and in that of the point coordinate.
const BITS_PER_LOCATION: u32 = 2;
pub(super) const LOCATIONS_PER_WORD: u32 = u32::BITS / BITS_PER_LOCATION;
/// In the table of the point coordinate, the code for s. That for t is the next, and 0 is for neither.
const POINT_COORD_S: u32 = 1;

/// Where a fragment shader expects one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FragmentInput {
    /// The slot.
    #[serde(with = "as_text")]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VpcEntry {
    /// The first register.
    pub register: u32,
    /// The components.
    pub mask: u32,
    /// The first location.
    pub location: u32,
}

/// How the registers of the last stage before the rasteriser reach it and the fragment shader. A
/// location that is absent is [`NO_LOCATION`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Vpc {
    /// From 1 to 32 copies.
    pub entries: Vec<VpcEntry>,
    /// A bit for each location that the fragment shader has an input at.
    pub used: [u32; 4],
    /// The dwords of each vertex.
    pub stride: u32,
    /// A [`VpcMode`] for each location, in two bits.
    pub modes: [u32; 8],
    /// Two bits for each location: 1 puts the point coordinate's s there, and 2 its t.
    pub point_coord: [u32; 8],
    /// The location of the position.
    pub position: u32,
    /// How many more positions follow it, one for each view after the first.
    pub extra_positions: u32,
    /// The location of the point size.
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
    /// Joins the last stage before the rasteriser to a fragment shader. The code of neither depends on
    /// the result, so a driver can call this for stages that it compiled apart.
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
            extra_positions: 0,
            point_size: NO_LOCATION,
            layer: NO_LOCATION,
            viewport: NO_LOCATION,
            shading_rate: NO_LOCATION,
            primitive_id: NO_LOCATION,
            view_index: NO_LOCATION,
            distances: [NO_LOCATION; 2],
        };
        if let Some(fragment) = fragment.and_then(|stage| stage.fragment.as_ref()) {
            for input in &fragment.varyings {
                let source = producer.and_then(|producer| producer.output(input.slot));
                vpc.add_fragment_input(input, source)?;
            }
        }
        if let Some(producer) = producer {
            vpc.add_captured_outputs(producer);
            vpc.add_rasteriser_inputs(producer);
        }
        // Some models hang if there is no entry, and one from no register counts as none. So this
        // copies whatever `r0.x` holds, as `tu_pipeline.cc` does.
        if vpc.entries.is_empty() {
            vpc.append(0, 1);
        }
        PassError::check_limit(
            "varying slots",
            vpc.entries.len() as u64,
            limits::VPC_ENTRIES,
        )?;
        Ok(vpc)
    }

    /// An input that no stage writes has no `source`. It keeps its locations, and gets no entry.
    fn add_fragment_input(
        &mut self,
        input: &FragmentInput,
        source: Option<OutputRegister>,
    ) -> Result<(), PassError> {
        let location = input.location;
        let end = location.saturating_add(input.components);
        PassError::check_limit(
            "fragment input components",
            end,
            limits::FRAGMENT_INPUT_COMPONENTS,
        )?;
        debug_assert!(location >= self.stride, "the inputs lie in order");
        if let Some(output) = source {
            self.stride = location;
            self.append(output.register, input.components);
        }
        self.stride = end;
        for dword in location..end {
            self.used[(dword / u32::BITS) as usize] |= 1 << (dword % u32::BITS);
        }

        let mut flat_mode = VpcMode::Flat;
        match input.slot {
            slot::PRIMITIVE_ID => self.primitive_id = location,
            Location::BuiltIn(BuiltIn::VIEW_INDEX) => self.view_index = location,
            // Vulkan defines these as 0 where no stage writes them.
            slot::LAYER | slot::VIEWPORT if source.is_none() => flat_mode = VpcMode::Zero,
            slot::POINT_COORD => {
                for axis in 0..input.components {
                    set_code(&mut self.point_coord, location + axis, POINT_COORD_S + axis);
                }
            }
            _ => {}
        }
        for component in 0..input.components {
            if input.flat_mask >> component & 1 == 1 {
                set_code(&mut self.modes, location + component, flat_mode as u32);
            }
        }
        Ok(())
    }

    /// Transform feedback reads the varying store, so what it captures must be there.
    fn add_captured_outputs(&mut self, producer: &StageLayout) {
        for output in producer.outputs.iter().flatten() {
            // The other built-ins are added for the rasteriser anyway.
            if !matches!(output.slot, Location::Generic(_) | slot::PRIMITIVE_ID) {
                continue;
            }
            let mut captured = 0;
            for capture in &producer.captures {
                if capture.slot == output.slot {
                    captured |= 1 << capture.component;
                }
            }
            if captured != 0 {
                self.find_or_append(output.register, captured);
            }
        }
    }

    fn add_rasteriser_inputs(&mut self, producer: &StageLayout) {
        let append_if_written = |vpc: &mut Self, slot, components| match producer.output(slot) {
            Some(output) => vpc.append(output.register, components),
            None => NO_LOCATION,
        };
        self.layer = append_if_written(self, slot::LAYER, 1);
        self.viewport = append_if_written(self, slot::VIEWPORT, 1);
        self.shading_rate = append_if_written(self, slot::SHADING_RATE, 1);
        self.position = append_if_written(self, slot::POSITION, VEC4_DWORDS);
        for &register in producer.view_positions.iter().skip(1) {
            self.append(register, VEC4_DWORDS);
            self.extra_positions += 1;
        }
        self.point_size = append_if_written(self, slot::POINT_SIZE, 1);

        // The clipper reads each distance that is enabled, whether or not it was written.
        let enabled = u32::from(producer.clip_mask | producer.cull_mask);
        for number in [0, 1] {
            if let Some(output) = producer.output(Location::ClipCull(number)) {
                let from_here = enabled >> (VEC4_DWORDS * u32::from(number));
                let needed = output.mask | (from_here & component_mask(VEC4_DWORDS));
                self.distances[usize::from(number)] = self.find_or_append(output.register, needed);
            }
        }
    }

    /// Copies registers to the next locations, and returns the first.
    fn append(&mut self, register: u32, components: u32) -> u32 {
        let location = self.stride;
        self.stride += components;
        self.entries.push(VpcEntry {
            register,
            mask: component_mask(components),
            location,
        });
        location
    }

    /// The first location of an entry that copies all the `needed` components from `register` on.
    fn find_or_append(&mut self, register: u32, needed: u32) -> u32 {
        let has_all =
            |entry: &&VpcEntry| entry.register == register && entry.mask & needed == needed;
        match self.entries.iter().find(has_all) {
            Some(entry) => entry.location,
            None => self.append(register, needed.ilog2() + 1),
        }
    }

    /// The first location that a register is copied to.
    pub fn location_of(&self, register: u32) -> Option<u32> {
        self.entries.iter().find_map(|entry| {
            let component = register.checked_sub(entry.register)?;
            entry.copies(component).then(|| entry.location + component)
        })
    }

    /// The register that is copied to a location.
    pub fn register_at(&self, location: u32) -> Option<u32> {
        self.entries.iter().find_map(|entry| {
            let component = location.checked_sub(entry.location)?;
            entry.copies(component).then(|| entry.register + component)
        })
    }

    /// The mode of a location.
    pub fn mode(&self, location: u32) -> VpcMode {
        const BY_CODE: [VpcMode; 4] = [VpcMode::Smooth, VpcMode::Flat, VpcMode::Zero, VpcMode::One];
        BY_CODE[code(&self.modes, location) as usize]
    }

    /// The axis of the point coordinate that replaces a location.
    pub fn point_axis(&self, location: u32) -> Option<u32> {
        code(&self.point_coord, location).checked_sub(POINT_COORD_S)
    }
}

impl VpcEntry {
    fn copies(self, component: u32) -> bool {
        component < VEC4_DWORDS && self.mask >> component & 1 == 1
    }
}

/// The bits that `table` has for a location, which are 0 for one beyond the store.
fn code(table: &[u32], location: u32) -> u32 {
    let Some(word) = table.get((location / LOCATIONS_PER_WORD) as usize) else {
        return 0;
    };
    let shift = location % LOCATIONS_PER_WORD * BITS_PER_LOCATION;
    word >> shift & ((1 << BITS_PER_LOCATION) - 1)
}

fn set_code(table: &mut [u32], location: u32, code: u32) {
    let shift = location % LOCATIONS_PER_WORD * BITS_PER_LOCATION;
    table[(location / LOCATIONS_PER_WORD) as usize] |= code << shift;
}
