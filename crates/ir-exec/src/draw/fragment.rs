//! Fragment shaders, at chosen points of a primitive.

use ir_core::intrinsics::{LoadBarycentric, LoadSystemValue, Sampling};
use ir_core::{BuiltIn, Location, Qualifiers, Scalar, Stage};

use super::vertex::Primitive;
use super::{Draw, Site};
use crate::machine::group::{Group, Quad, Raster};
use crate::model::outputs::{Fact, Slot};
use crate::program::Program;
use crate::{Outputs, Source, Stop};

const QUADS_PER_PRIMITIVE: u32 = 2;

impl Draw<'_, '_> {
    /// Shades a few quads inside `primitive`, wherever it lies: nothing is clipped or culled.
    pub(super) fn fragments(
        &mut self,
        program: &Program<'_>,
        batch: u32,
        mut primitive: Primitive,
    ) -> Result<(), Stop> {
        while let [.., last] = primitive.vertices[..]
            && primitive.vertices.len() < 3
        {
            primitive.vertices.push(last);
            primitive
                .feed
                .iter_mut()
                .for_each(|feed| feed.vertices.extend(feed.vertices.last().cloned()));
        }
        let (number, size) = (
            primitive.number,
            (4 * QUADS_PER_PRIMITIVE).min(self.device.subgroup_size),
        );
        let raster = self.raster(program, (batch, number), &primitive);
        // The last pixel of every other primitive lies outside it.
        let helpers = u64::from(number % 2) << (size - 1);
        let mut group = self.execute(
            program,
            Group {
                raster,
                helpers,
                ..primitive.into_group(size)
            },
        )?;
        for index in (0..size).filter(|index| helpers >> index & 1 == 0) {
            // A demoted fragment stays discarded, whatever undefined thing it does as a helper.
            let discarded = group.discarded.contains(&index);
            if !discarded && group.lost.contains(&index) {
                continue;
            }
            let mut outputs = match discarded {
                true => Outputs::default(),
                false => self.collect(Source::Fragment(index), group.vertices.remove(&index))?,
            };
            outputs.note(Fact::Discarded, Scalar::Bool, discarded.into());
            self.observe(
                Stage::Fragment,
                Site::Fragment {
                    batch,
                    primitive: number,
                    index,
                },
                &outputs,
            );
        }
        Ok(())
    }

    fn raster(&mut self, program: &Program<'_>, key: (u32, u32), primitive: &Primitive) -> Raster {
        let world = &mut *self.device.world;
        let seed = world.seed;
        let quad = |quad: u32| {
            let [a, b] = ["a", "b"].map(|which| 0.1 + 0.8 * seed.unit((which, key, quad)));
            let pixel = ["x", "y"]
                .map(|axis| 2 * seed.below((axis, key, quad), if quad == 0 { 4 } else { 32 }));
            Quad {
                pixel,
                weights: [a, (1.0 - a) * b],
            }
        };
        let corner = |corner: usize| {
            let position = |component| {
                let outputs = primitive.feed.as_ref()?.vertices.get(corner)?;
                outputs
                    .load(
                        Slot::builtin(BuiltIn::POSITION, component).into(),
                        Scalar::F32,
                    )
                    .float(Scalar::F32)
            };
            let (z, w) = position(2)
                .zip(position(3))
                .filter(|(z, w)| z.is_finite() && (0.01..1e6).contains(w))?;
            Some([(z / w).clamp(0.0, 1.0) as f32, (1.0 / w) as f32])
        };
        let stand_in = |corner: usize| {
            [
                seed.unit(("z", key, corner)) as f32,
                1.0 / (1.0 + corner as f32 / 2.0),
            ]
        };
        // Later runs keep the first one's corners, so that a position which differs in its last bit,
        // or was undefined, does not move every fragment.
        let corners = *world
            .corners
            .entry(key)
            .or_insert_with(|| match [0, 1, 2].map(corner) {
                [Some(a), Some(b), Some(c)] => [a, b, c],
                _ => [0, 1, 2].map(stand_in),
            });
        Raster {
            quads: (0..QUADS_PER_PRIMITIVE).map(quad).collect(),
            slopes: [[0.021, 0.006], [-0.008, 0.017]],
            corners,
            front_facing: (seed.0 / 2).wrapping_add(key.1.into()) % 2 == 0,
            sample: [0, 2, 3][seed.below(("sample", key), 3) as usize],
            sample_shading: *world
                .sample_shading
                .get_or_insert_with(|| runs_for_each_sample(program)),
        }
    }
}

fn runs_for_each_sample(program: &Program<'_>) -> bool {
    let shader = program.shader;
    let asks = |which| matches!(which, BuiltIn::SAMPLE_ID | BuiltIn::SAMPLE_POSITION);
    let declared = program
        .ports
        .iter()
        .flat_map(|(_, port)| &port.leaves)
        .any(|leaf| {
            leaf.qualifiers.contains(Qualifiers::SAMPLE)
                || matches!(leaf.slot.location(), Some(Location::BuiltIn(which)) if asks(which))
        });
    declared
        || shader.all_insts().any(|inst| {
            shader
                .intrinsic(inst)
                .is_some_and(|LoadSystemValue { which }| asks(which))
                || shader
                    .intrinsic(inst)
                    .is_some_and(|LoadBarycentric { place, .. }| place == Sampling::Sample)
        })
}
