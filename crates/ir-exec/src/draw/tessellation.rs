//! Tessellation control and evaluation shaders.
//!
//! There is no tessellator. The levels are compared as outputs, and each patch is evaluated at the
//! corners of one primitive, which the seed places.

use ir_core::{BuiltIn, ExecModeKind, Stage};

use super::vertex::{MAX_COUNT, Primitive, TRIANGLE_CORNERS};
use super::{Draw, Site};
use crate::inputs::seed::Seed;
use crate::machine::group::{Group, StageInputs};
use crate::model::outputs::Slot;
use crate::program::Program;
use crate::{Source, Stop};

impl Draw<'_, '_> {
    /// Runs the control shader on each patch.
    pub(super) fn control(
        &mut self,
        program: &Program<'_>,
        patches: Vec<Primitive>,
    ) -> Result<Vec<Primitive>, Stop> {
        let stage = Stage::TessControl;
        let is_last = self.is_last(stage);
        let size = output_patch_size(program);
        let levels = self.levels_in_use();
        let mut made = Vec::new();
        let batch = self.batch(stage).unwrap_or(1);
        let mut group = Group::default();
        for (position, input) in patches.iter().enumerate() {
            let patch = input.number;
            if position % batch == 0 {
                let together = patches[position..].iter().take(batch);
                let members: Vec<_> = together
                    .flat_map(|patch| (0..size).map(|id| patch.member(id)))
                    .collect();
                let fresh = input.clone().into_group(members.len() as u32);
                group = self.execute(program, Group { members, ..fresh })?;
            }
            let stored = std::mem::take(&mut group.patch);
            let whole = self.collect(Source::Patch(patch), Some(stored))?;
            let vertices: Vec<_> = (0..size)
                .map(|vertex| group.vertices.remove(&vertex).unwrap_or_default())
                .collect();
            if !is_last {
                let mut only_levels = whole.clone();
                only_levels.show_only(|slot, _| levels.contains(&slot));
                self.observe(stage, Site::Patch(patch), &only_levels);
            } else if self.device.model.is_some() {
                return Err(Stop::unsupported(
                    "a tess_control shader in a driver's form needs the stage after it",
                ));
            } else {
                self.observe(stage, Site::Patch(patch), &whole);
                for (vertex, outputs) in (0..).zip(&vertices) {
                    self.observe(stage, Site::PatchVertex { patch, vertex }, outputs);
                }
            }
            made.push(Primitive::of_list(
                patch,
                size,
                Some(StageInputs { vertices, whole }),
            ));
        }
        Ok(made)
    }

    /// The tessellation levels that the domain has.
    fn levels_in_use(&self) -> Vec<Slot> {
        let (outer, inner) = if self.has_tessellation_mode(ExecModeKind::ISOLINES) {
            (2, 0)
        } else if self.has_tessellation_mode(ExecModeKind::QUADS) {
            (4, 2)
        } else {
            (3, 1)
        };
        let outer = (0..outer).map(|index| Slot::builtin(BuiltIn::TESS_LEVEL_OUTER, index));
        let inner = (0..inner).map(|index| Slot::builtin(BuiltIn::TESS_LEVEL_INNER, index));
        outer.chain(inner).collect()
    }

    /// Either of the two stages may declare a mode.
    fn has_tessellation_mode(&self, kind: ExecModeKind) -> bool {
        let declares = |stage| {
            self.stage(stage)
                .is_some_and(|program| program.has_mode(kind))
        };
        declares(Stage::TessControl) || declares(Stage::TessEval)
    }

    /// Evaluates one primitive, of `corners` vertices, in each patch.
    pub(super) fn evaluate(
        &mut self,
        program: &Program<'_>,
        patches: Vec<Primitive>,
        corners: u32,
    ) -> Result<Vec<Primitive>, Stop> {
        let seed = self.device.world.seed;
        let is_triangle = self.has_tessellation_mode(ExecModeKind::TRIANGLES);
        let mut made = Vec::new();
        for patch in patches {
            let first = patch.number * corners;
            let vertices = first..first + corners;
            let group = Group {
                first,
                tess_coords: vertices
                    .map(|vertex| tess_coord(seed, vertex, is_triangle))
                    .collect(),
                ..patch.into_group(corners)
            };
            let group = self.execute(program, group)?;
            made.extend(self.assemble(Stage::TessEval, group, corners)?);
        }
        Ok(made)
    }
}

/// A seeded point of the domain.
fn tess_coord(seed: Seed, vertex: u32, is_triangle: bool) -> [f32; 3] {
    // With a power of two, the three coordinates of a triangle add up to exactly 1.
    const STEPS: u32 = 64;
    let u = seed.below(("u", vertex), STEPS + 1);
    let steps = if is_triangle {
        let v = seed.below(("v", vertex), STEPS + 1 - u);
        [u, v, STEPS - u - v]
    } else {
        [u, seed.below(("v", vertex), STEPS + 1), 0]
    };
    steps.map(|count| count as f32 / STEPS as f32)
}

pub(super) fn output_patch_size(control: &Program<'_>) -> u32 {
    let declared = control.entry.mode_number(ExecModeKind::OUTPUT_VERTICES);
    declared.unwrap_or(TRIANGLE_CORNERS).clamp(1, MAX_COUNT)
}
