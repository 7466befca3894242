//! Fragment shaders, at chosen points of a primitive.

use std::ops::Range;

use ir_core::intrinsics::{LoadBarycentric, LoadSystemValue, Sampling};
use ir_core::{BuiltIn, Location, Qualifiers, Scalar, Stage};

use super::vertex::{Primitive, TRIANGLE_CORNERS};
use super::{Draw, Site};
use crate::inputs::seed::Seed;
use crate::inputs::world::{Corner, PrimitiveKey};
use crate::machine::group::Group;
use crate::machine::raster::{QUAD_LANES, Quad, Raster};
use crate::model::outputs::{Fact, Slot};
use crate::program::Program;
use crate::{Outputs, Source, Stop};

const QUADS_PER_PRIMITIVE: u32 = 2;
/// The clip-space `w` for which a position's own depth is used. Outside it, clipping would matter.
const USABLE_W: Range<f64> = 0.01..1e6;
/// The samples that may be shaded. The remaining one is the second that every fragment covers.
const SHADED_SAMPLES: [u32; 3] = [0, 2, 3];

impl Draw<'_, '_> {
    /// Shades a few quads inside `primitive`, wherever it lies: nothing is clipped or culled. `mesh`
    /// is the mesh workgroup that made it, or 0.
    pub(super) fn fragments(
        &mut self,
        program: &Program<'_>,
        mesh: u32,
        mut primitive: Primitive,
    ) -> Result<(), Stop> {
        make_triangle(&mut primitive);
        let key = PrimitiveKey {
            mesh,
            primitive: primitive.number,
        };
        let size =
            (QUAD_LANES * QUADS_PER_PRIMITIVE).min(self.options.subgroup_size_of(Stage::Fragment));
        // The last pixel of every other primitive lies outside it.
        let helpers = u64::from(primitive.number % 2) << (size - 1);
        let group = Group {
            raster: self.raster(program, key, &primitive),
            helpers,
            ..primitive.into_group(size)
        };
        let mut group = self.execute(program, group)?;
        for index in (0..size).filter(|index| helpers >> index & 1 == 0) {
            // A demoted fragment stays discarded, whatever undefined thing it does as a helper.
            let is_discarded = group.discarded.contains(&index);
            let mut outputs = if is_discarded {
                Outputs::default()
            } else if group.lost.contains(&index) {
                continue;
            } else {
                self.collect(Source::Fragment(index), group.vertices.remove(&index))?
            };
            outputs.set_fact(Fact::Discarded, Scalar::Bool, is_discarded.into());
            self.observe(
                Stage::Fragment,
                Site::Fragment {
                    primitive: key,
                    index,
                },
                &outputs,
            );
        }
        Ok(())
    }

    fn raster(
        &mut self,
        program: &Program<'_>,
        key: PrimitiveKey,
        primitive: &Primitive,
    ) -> Raster {
        let world = &mut *self.device.world;
        let seed = world.seed;
        // Later runs keep the first one's corners, so that a position which differs in its last bit,
        // or was undefined, does not move every fragment.
        let corners = *world.corners.entry(key).or_insert_with(|| {
            match [0, 1, 2].map(|vertex| corner_from_position(primitive, vertex)) {
                [Some(a), Some(b), Some(c)] => [a, b, c],
                _ => [0, 1, 2].map(|vertex| seeded_corner(seed, key, vertex)),
            }
        });
        // Likewise, a pass that removes the last per-sample input must not move the others.
        let is_forced = world.state.forces_sample_shading;
        let sample_shading = *world
            .sample_shading
            .get_or_insert_with(|| is_forced || runs_for_each_sample(program));
        let sample_choice = seed.below(("sample", key), SHADED_SAMPLES.len() as u32);
        Raster {
            quads: (0..QUADS_PER_PRIMITIVE)
                .map(|quad| seeded_quad(seed, key, quad))
                .collect(),
            corners,
            // It alternates from one primitive to the next, and every two seeds.
            front_facing: (seed.0 / 2).wrapping_add(key.primitive.into()) % 2 == 0,
            sample: SHADED_SAMPLES[sample_choice as usize],
            sample_shading,
        }
    }
}

/// Repeats the last vertex of a point or a line, so that all primitives interpolate alike.
fn make_triangle(primitive: &mut Primitive) {
    let corners = TRIANGLE_CORNERS as usize;
    if primitive.vertices.len() >= corners {
        return;
    }
    let &last = primitive.vertices.last().expect("a primitive has a vertex");
    primitive.vertices.resize(corners, last);
    if let Some(inputs) = &mut primitive.inputs {
        let last = inputs
            .vertices
            .last()
            .expect("each vertex has outputs")
            .clone();
        inputs.vertices.resize(corners, last);
    }
}

/// A quad that lies inside its primitive, away from the edges.
fn seeded_quad(seed: Seed, key: PrimitiveKey, quad: u32) -> Quad {
    let [a, b] = ["a", "b"].map(|which| 0.1 + 0.8 * seed.unit((which, key, quad)));
    // The first quad is near the origin, so that its coordinates are in bounds as indices.
    let quads_across = if quad == 0 { 4 } else { 32 };
    Quad {
        pixel: ["x", "y"].map(|axis| 2 * seed.below((axis, key, quad), quads_across)),
        weights: [a, (1.0 - a) * b],
    }
}

/// The corner that a vertex's position gives, if it has a usable one.
fn corner_from_position(primitive: &Primitive, vertex: usize) -> Option<Corner> {
    let outputs = primitive.inputs.as_ref()?.vertices.get(vertex)?;
    let position = |component| {
        let slot = Slot::builtin(BuiltIn::POSITION, component);
        outputs.load(slot.into(), Scalar::F32).float(Scalar::F32)
    };
    let z = position(2).filter(|z| z.is_finite())?;
    let w = position(3).filter(|w| USABLE_W.contains(w))?;
    Some(Corner {
        depth: (z / w).clamp(0.0, 1.0) as f32,
        inverse_w: (1.0 / w) as f32,
    })
}

/// A stand-in for a position. Each vertex has another `w`, so that perspective correction shows.
fn seeded_corner(seed: Seed, key: PrimitiveKey, vertex: usize) -> Corner {
    let w = 1.0 + vertex as f32 / 2.0;
    Corner {
        depth: seed.unit(("z", key, vertex)) as f32,
        inverse_w: 1.0 / w,
    }
}

/// Whether the shader asks for sample shading, by a declaration or by a lowered load.
fn runs_for_each_sample(program: &Program<'_>) -> bool {
    let shader = program.shader;
    let is_per_sample = |which| matches!(which, BuiltIn::SAMPLE_ID | BuiltIn::SAMPLE_POSITION);
    let mut declared = program.io_variables.iter().flat_map(|io| &io.scalars);
    let declares = declared.any(|scalar| {
        scalar.qualifiers.contains(Qualifiers::SAMPLE)
            || matches!(scalar.slot.location(), Some(Location::BuiltIn(which)) if is_per_sample(which))
    });
    let loads_per_sample = |inst| {
        if let Some(LoadSystemValue { which }) = shader.intrinsic(inst) {
            is_per_sample(which)
        } else if let Some(LoadBarycentric { place, .. }) = shader.intrinsic(inst) {
            place == Sampling::Sample
        } else {
            false
        }
    };
    declares || shader.all_insts().any(loads_per_sample)
}
