//! System values.

use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, ExecModeKind, Location, Qualifiers, Scalar, Shader, Stage};

use super::Machine;
use crate::inputs::seed::Role;
use crate::model::outputs::Slot;
use crate::{Place, SAMPLE_POSITIONS, Word, interpolate};

impl Machine<'_, '_> {
    /// A number that belongs to the whole draw: the one given, or one below `bound`.
    pub(super) fn draw_parameter(&mut self, which: BuiltIn, bound: u32) -> u32 {
        use crate::inputs::world::Space;
        let (world, space) = (
            &mut *self.device.world,
            Space::Input(Location::BuiltIn(which)),
        );
        world.known(space, 0, Scalar::U32).u32().unwrap_or_else(|| {
            let number = world.seed.below(which, bound);
            world.give(space, 0, Scalar::U32, number.into());
            number
        })
    }

    pub(super) fn system_value(
        &mut self,
        lane: u32,
        which: BuiltIn,
        component: u32,
        scalar: Scalar,
    ) -> Word {
        use BuiltIn as B;
        let (index, axis, size) = (
            self.index(lane),
            component as usize % 3,
            self.device.subgroup_size,
        );
        let (group, raster) = (&*self.group, &self.group.raster);
        let (vertex, slot) = (group.first + index, Slot::builtin(which, component));
        let float = |value: f32| Word::from_float(scalar, value.into());
        let lanes = |test: fn(&u32, &u32) -> bool| {
            let first = component * scalar.bits();
            let bits =
                (0..scalar.bits()).filter(|bit| first + bit < size && test(&(first + bit), &lane));
            Word::new(bits.fold(0, |mask, bit| mask | 1 << bit))
        };
        let place = Place::Standard(if raster.sample_shading {
            Sampling::Sample
        } else {
            Sampling::Pixel
        });
        let weights = |mode| raster.barycentric(index, mode, place);
        let number = match which {
            B::VERTEX_INDEX | B::VERTEX_ID => {
                self.draw_parameter(B::BASE_VERTEX, 3).wrapping_add(vertex)
            }
            B::INSTANCE_INDEX => self
                .draw_parameter(B::BASE_INSTANCE, 2)
                .wrapping_add(self.draw_parameter(B::INSTANCE_ID, 2)),
            B::BASE_VERTEX | B::DRAW_INDEX => self.draw_parameter(which, 3),
            B::BASE_INSTANCE | B::INSTANCE_ID | B::VIEW_INDEX => self.draw_parameter(which, 2),
            B::PRIMITIVE_ID | B::LAYER | B::VIEWPORT_INDEX
                if self.program.stage() == Stage::Fragment =>
            {
                return match &group.feed {
                    Some(feed) => match [&feed.whole]
                        .into_iter()
                        .chain(feed.vertices.first())
                        .find(|it| it.has(slot))
                    {
                        Some(outputs) => outputs.load(slot.into(), scalar),
                        None if which == B::PRIMITIVE_ID => Word::UNDEFINED,
                        None => Word::ZERO,
                    },
                    None => self.fed(None, slot.into(), Scalar::U32, Role::Plain),
                };
            }
            B::PRIMITIVE_ID => group.primitive,
            B::INVOCATION_ID => vertex,
            B::PATCH_VERTICES => group.patch_vertices,
            B::TESS_LEVEL_OUTER | B::TESS_LEVEL_INNER => {
                return self.fed(None, slot.into(), scalar, Role::Plain);
            }
            B::TESS_COORD => {
                return group
                    .tess_coords
                    .get(index as usize)
                    .map_or(Word::UNDEFINED, |at| float(at[axis]));
            }
            B::FRAG_COORD if component < 2 => {
                let integer = self.program.has_mode(ExecModeKind::PIXEL_CENTER_INTEGER);
                let within = if raster.sample_shading {
                    SAMPLE_POSITIONS[raster.sample as usize][axis]
                } else {
                    0.5
                };
                let pixel = raster.quad(index).pixel[axis] + (index >> axis & 1);
                return float(pixel as f32 + within - if integer { 0.5 } else { 0.0 });
            }
            B::FRAG_COORD => {
                let values = raster
                    .corners
                    .map(|corner| corner[component as usize % 2].into());
                return interpolate(Scalar::F32, values, weights(Interpolation::Linear));
            }
            B::POINT_COORD => {
                return float(
                    raster.barycentric(
                        index,
                        Interpolation::Linear,
                        Place::Standard(Sampling::Pixel),
                    )[axis % 2],
                );
            }
            B::BARY_COORD | B::BARY_COORD_NO_PERSPECTIVE => {
                let mode = if which == B::BARY_COORD {
                    Interpolation::Perspective
                } else {
                    Interpolation::Linear
                };
                let place = Place::Standard(declared_sampling(self.shader, which));
                let [u, v] = raster.barycentric(index, mode, place);
                return float([1.0 - u - v, u, v][axis]);
            }
            B::FRONT_FACING => raster.front_facing.into(),
            B::SAMPLE_ID => raster.sample,
            B::SAMPLE_POSITION => return float(SAMPLE_POSITIONS[raster.sample as usize][axis % 2]),
            B::SAMPLE_MASK if component > 0 || group.helpers.unbounded_shr(index) & 1 == 1 => 0,
            B::SAMPLE_MASK if raster.sample_shading => 1 << raster.sample,
            B::SAMPLE_MASK => 1 << raster.sample | 0b0010,
            B::HELPER_INVOCATION => self.is_helper(lane).into(),
            B::SHADING_RATE => [0, 1, 4, 5, 6, 9, 10][self.draw_parameter(which, 7) as usize % 7],
            B::DEVICE_INDEX => 0,
            // There is no fragment density map.
            B::FRAG_SIZE | B::FRAG_INVOCATION_COUNT => 1,
            B::NUM_WORKGROUPS => group.workgroups[axis],
            B::WORKGROUP_ID => group.workgroup[axis],
            B::WORKGROUP_SIZE => self.program.workgroup_size()[axis],
            B::LOCAL_INVOCATION_ID => self.local_id(index)[axis],
            B::GLOBAL_INVOCATION_ID => group.workgroup[axis]
                .wrapping_mul(self.program.workgroup_size()[axis])
                .wrapping_add(self.local_id(index)[axis]),
            B::LOCAL_INVOCATION_INDEX => {
                let ([x, y, z], [width, height, _]) =
                    (self.local_id(index), self.program.workgroup_size());
                (z * height + y) * width + x
            }
            B::SUBGROUP_SIZE => size,
            B::SUBGROUP_INVOCATION => lane,
            B::SUBGROUP_ID => index / size,
            B::NUM_SUBGROUPS => group.size.div_ceil(size),
            B::SUBGROUP_EQ_MASK => return lanes(u32::eq),
            B::SUBGROUP_GE_MASK => return lanes(u32::ge),
            B::SUBGROUP_GT_MASK => return lanes(u32::gt),
            B::SUBGROUP_LE_MASK => return lanes(u32::le),
            B::SUBGROUP_LT_MASK => return lanes(u32::lt),
            _ => return self.seeded_input(0, slot.into(), scalar, Role::Plain),
        };
        Word::from(number).field(0, scalar.bits())
    }

    /// Where an invocation is in its workgroup. For derivatives in quads, four lanes make a square.
    fn local_id(&self, index: u32) -> [u32; 3] {
        let [width, height, _] = self.program.workgroup_size();
        if self.program.has_mode(ExecModeKind::DERIVATIVE_GROUP_QUADS)
            && width % 2 == 0
            && height % 2 == 0
        {
            let (quad, across) = (index / 4, width / 2);
            let row = quad / across * 2 + (index >> 1 & 1);
            return [quad % across * 2 + (index & 1), row % height, row / height];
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
    match shader
        .variables()
        .map(|it| shader[it].attrs)
        .find(|it| it.builtin() == Some(which))
    {
        Some(attrs) if attrs.has(Qualifiers::SAMPLE) => Sampling::Sample,
        Some(attrs) if attrs.has(Qualifiers::CENTROID) => Sampling::Centroid,
        _ => Sampling::Pixel,
    }
}
