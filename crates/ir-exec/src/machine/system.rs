//! System values.

use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, ExecModeKind, Location, Scalar, Shader, Stage};

use super::io::sampling_of;
use super::raster::{QUAD_LANES, position_in_quad};
use super::{Lanes, Machine};
use crate::inputs::seed::Role;
use crate::inputs::world::Space;
use crate::model::outputs::Slot;
use crate::{Place, SAMPLE_POSITIONS, Word, interpolate};

/// The shading rates from 1x1 to 4x4 that a fragment may get, as SPIR-V's flags.
const SHADING_RATES: [u32; 7] = [0, 1, 4, 5, 6, 9, 10];
/// How many of those, at the start, have at most two pixels each way.
const RATES_UP_TO_TWO_PIXELS: u32 = 4;
/// A sample that every fragment covers, beside the one that its primitive shades.
const SECOND_COVERED_SAMPLE: u32 = 1;

impl Machine<'_, '_> {
    /// A number that belongs to the whole draw: the one given, or else a small seeded one.
    fn draw_parameter(&mut self, which: BuiltIn) -> u32 {
        let world = &mut *self.device.world;
        let space = Space::Input(Location::BuiltIn(which));
        if let Some(known) = world.known(space, 0, Scalar::U32).u32() {
            return known;
        }
        let bound = match which {
            BuiltIn::BASE_VERTEX | BuiltIn::DRAW_INDEX => 3,
            BuiltIn::SHADING_RATE if world.lacks_four_pixel_rates => RATES_UP_TO_TWO_PIXELS,
            BuiltIn::SHADING_RATE => SHADING_RATES.len() as u32,
            _ => 2,
        };
        let views = Lanes(world.state.view_mask.into());
        let number = match which {
            // Only lowered code knows that there is no multiview. Any other may be drawn with it.
            BuiltIn::VIEW_INDEX if world.state.view_mask != 0 || world.has_model => {
                let turn = world.seed.below(which, views.count() as u32);
                views.into_iter().nth(turn as usize).unwrap_or(0)
            }
            _ => world.seed.below(which, bound),
        };
        world.give(space, 0, Scalar::U32, number.into());
        number
    }

    /// One component of a system value. One that the executor does not know is a seeded input.
    pub(super) fn system_value(
        &mut self,
        lane: u32,
        which: BuiltIn,
        component: u32,
        scalar: Scalar,
    ) -> Word {
        use BuiltIn as B;
        let slot = Slot::builtin(which, component);
        let is_fragment = self.program.stage() == Stage::Fragment;
        match which {
            B::PRIMITIVE_ID | B::LAYER | B::VIEWPORT_INDEX if is_fragment => {
                self.passed_to_fragment(which, slot, scalar)
            }
            B::VERTEX_INDEX
            | B::VERTEX_ID
            | B::INSTANCE_INDEX
            | B::INSTANCE_ID
            | B::PRIMITIVE_ID
            | B::INVOCATION_ID
                if self.is_spare(lane) =>
            {
                Word::undefined_of_width(scalar.bits())
            }
            B::TESS_LEVEL_OUTER | B::TESS_LEVEL_INNER => {
                self.primitive_input(slot.into(), scalar, Role::Plain)
            }
            B::SUBGROUP_EQ_MASK => self.lane_mask(component, scalar, |other| other == lane),
            B::SUBGROUP_GE_MASK => self.lane_mask(component, scalar, |other| other >= lane),
            B::SUBGROUP_GT_MASK => self.lane_mask(component, scalar, |other| other > lane),
            B::SUBGROUP_LE_MASK => self.lane_mask(component, scalar, |other| other <= lane),
            B::SUBGROUP_LT_MASK => self.lane_mask(component, scalar, |other| other < lane),
            _ => {
                if let Some(number) = self.integer_system_value(lane, which, component) {
                    Word::from(number).field(0, scalar.bits())
                } else if let Some(word) = self.float_system_value(lane, which, component, scalar) {
                    word
                } else {
                    self.seeded_input(0, slot.into(), scalar, Role::Plain)
                }
            }
        }
    }

    fn integer_system_value(&mut self, lane: u32, which: BuiltIn, component: u32) -> Option<u32> {
        use BuiltIn as B;
        let index = self.index(lane);
        let axis = component as usize % 3;
        let subgroup_size = self.device.subgroup_size;
        Some(match which {
            B::VERTEX_INDEX | B::VERTEX_ID => {
                let base = self.draw_parameter(B::BASE_VERTEX);
                base.wrapping_add(self.vertex_number(lane))
            }
            B::INSTANCE_INDEX => {
                let base = self.draw_parameter(B::BASE_INSTANCE);
                base.wrapping_add(self.draw_parameter(B::INSTANCE_ID))
            }
            B::BASE_VERTEX | B::DRAW_INDEX | B::BASE_INSTANCE | B::INSTANCE_ID | B::VIEW_INDEX => {
                self.draw_parameter(which)
            }
            B::DEVICE_INDEX => 0,
            B::PRIMITIVE_ID => self.primitive(lane),
            B::INVOCATION_ID => self.vertex_number(lane),
            B::PATCH_VERTICES => self.group.patch_vertices,

            B::FRONT_FACING => self.group.raster.front_facing.into(),
            B::SAMPLE_ID => self.group.raster.sample,
            B::SAMPLE_MASK if component > 0 => 0,
            B::SAMPLE_MASK => self.coverage(index),
            B::HELPER_INVOCATION => self.is_helper(lane).into(),
            B::SHADING_RATE => {
                SHADING_RATES[self.draw_parameter(which) as usize % SHADING_RATES.len()]
            }
            // There is no fragment density map.
            B::FRAG_SIZE | B::FRAG_INVOCATION_COUNT => 1,

            B::NUM_WORKGROUPS => self.group.workgroup_count[axis],
            B::WORKGROUP_ID => self.group.workgroup_id[axis],
            B::WORKGROUP_SIZE => self.program.workgroup_size()[axis],
            B::LOCAL_INVOCATION_ID => self.local_id(index)[axis],
            B::GLOBAL_INVOCATION_ID => {
                let first =
                    self.group.workgroup_id[axis].wrapping_mul(self.program.workgroup_size()[axis]);
                first.wrapping_add(self.local_id(index)[axis])
            }
            B::LOCAL_INVOCATION_INDEX => {
                let [x, y, z] = self.local_id(index);
                let [width, height, _] = self.program.workgroup_size();
                (z * height + y) * width + x
            }

            B::SUBGROUP_SIZE => subgroup_size,
            B::SUBGROUP_INVOCATION => lane,
            B::SUBGROUP_ID => index / subgroup_size,
            B::NUM_SUBGROUPS => self.group.size.div_ceil(subgroup_size),
            _ => return None,
        })
    }

    fn float_system_value(
        &self,
        lane: u32,
        which: BuiltIn,
        component: u32,
        scalar: Scalar,
    ) -> Option<Word> {
        let index = self.index(lane);
        let axis = component as usize % 3;
        let raster = &self.group.raster;
        let value = match which {
            BuiltIn::TESS_COORD => match self.group.tess_coords.get(index as usize) {
                Some(coords) => coords[axis],
                None => return Some(Word::UNDEFINED),
            },
            BuiltIn::FRAG_COORD if component < 2 => self.window_coord(index, axis),
            BuiltIn::FRAG_COORD => {
                let is_depth = component == 2;
                let values = raster.corners.map(|corner| {
                    if is_depth {
                        corner.depth
                    } else {
                        corner.inverse_w
                    }
                });
                let sampling = if raster.sample_shading {
                    Sampling::Sample
                } else {
                    Sampling::Pixel
                };
                let weights =
                    raster.barycentric(index, Interpolation::Linear, Place::Standard(sampling));
                return Some(interpolate(Scalar::F32, values.map(Word::from), weights));
            }
            // Any two numbers from 0 to 1 that vary across the primitive will do.
            BuiltIn::POINT_COORD => {
                let centre = Place::Standard(Sampling::Pixel);
                raster.barycentric(index, Interpolation::Linear, centre)[axis % 2]
            }
            BuiltIn::BARY_COORD | BuiltIn::BARY_COORD_NO_PERSPECTIVE => {
                let mode = if which == BuiltIn::BARY_COORD {
                    Interpolation::Perspective
                } else {
                    Interpolation::Linear
                };
                let place = self.declared_place(declared_sampling(self.shader, which));
                let [u, v] = raster.barycentric(index, mode, place);
                [1.0 - u - v, u, v][axis]
            }
            BuiltIn::SAMPLE_POSITION => SAMPLE_POSITIONS[raster.sample as usize][axis % 2],
            _ => return None,
        };
        Some(Word::from_float(scalar, value.into()))
    }

    /// The x or y of `frag_coord`.
    fn window_coord(&self, index: u32, axis: usize) -> f32 {
        let raster = &self.group.raster;
        let within_pixel = if raster.sample_shading {
            SAMPLE_POSITIONS[raster.sample as usize][axis]
        } else {
            0.5
        };
        let coord = raster.pixel(index)[axis] as f32 + within_pixel;
        if self.program.has_mode(ExecModeKind::PIXEL_CENTER_INTEGER) {
            coord - 0.5
        } else {
            coord
        }
    }

    /// The samples that a fragment covers.
    fn coverage(&self, index: u32) -> u32 {
        let raster = &self.group.raster;
        let is_outside = self.group.helpers.unbounded_shr(index) & 1 == 1;
        if is_outside {
            0
        } else if raster.sample_shading {
            1 << raster.sample
        } else {
            1 << raster.sample | 1 << SECOND_COVERED_SAMPLE
        }
    }

    /// A built-in that a fragment gets from the stage before: from the primitive if that has it, and
    /// otherwise from the provoking vertex.
    fn passed_to_fragment(&mut self, which: BuiltIn, slot: Slot, scalar: Scalar) -> Word {
        let Some(inputs) = &self.group.inputs else {
            return self.primitive_input(slot.into(), Scalar::U32, Role::Plain);
        };
        let state = self.device.world.state;
        let provoking = inputs.vertices.get(state.provoking_corner());
        let mut candidates = std::iter::once(&inputs.whole).chain(provoking);
        match candidates.find(|outputs| outputs.has(slot)) {
            Some(outputs) => outputs.load(slot.into(), scalar),
            None if which == BuiltIn::PRIMITIVE_ID => Word::UNDEFINED,
            None if which == BuiltIn::LAYER && state.view_mask != 0 => {
                self.draw_parameter(BuiltIn::VIEW_INDEX).into()
            }
            None => Word::ZERO,
        }
    }

    /// One component of the mask of the lanes that `includes` accepts.
    fn lane_mask(&self, component: u32, scalar: Scalar, includes: impl Fn(u32) -> bool) -> Word {
        let mut mask = 0;
        for bit in 0..scalar.bits() {
            let lane = component * scalar.bits() + bit;
            if lane < self.device.subgroup_size && includes(lane) {
                mask |= 1 << bit;
            }
        }
        Word::new(mask)
    }

    /// Where an invocation is in its workgroup. For derivatives in quads, four lanes make a square.
    /// Lowered code has to arrange that itself, unless its model does.
    fn local_id(&self, index: u32) -> [u32; 3] {
        let [width, height, _] = self.program.workgroup_size();
        if self.program.has_mode(ExecModeKind::DERIVATIVE_GROUP_QUADS)
            && !self.device.is_lowered
            && width % 2 == 0
            && height % 2 == 0
        {
            let quad = index / QUAD_LANES;
            let quads_across = width / 2;
            let [right, down] = position_in_quad(index);
            let column = quad % quads_across * 2 + right;
            let row = quad / quads_across * 2 + down;
            return [column, row % height, row / height];
        }
        [
            index % width,
            index / width % height,
            index / width / height,
        ]
    }
}

/// Where in the pixel the declaration of the built-in `which` asks for its value.
fn declared_sampling(shader: &Shader, which: BuiltIn) -> Sampling {
    let mut all = shader.variables().map(|variable| &shader[variable].attrs);
    let declared = all.find(|attrs| attrs.builtin() == Some(which));
    declared.map_or(Sampling::Pixel, |attrs| sampling_of(attrs.qualifiers))
}
