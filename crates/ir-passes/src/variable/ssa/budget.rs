//! Keeping SSA construction linear in the size of the shader.
//!
//! A label's parameter needs an argument on every jump there. So if each of a thousand cases writes
//! another local, they take a million arguments as values, and a thousand stores in memory. Where
//! that could happen, a dry run counts the steps of each local's searches, and changes nothing. The
//! locals that need too many stay in memory.

use ir_core::{Label, Shader, Table};

use super::Promotion;
use super::reaching::{Definition, Origin, edges_to, find_origin};
use crate::analysis::regions::{Point, Regions};
use crate::variable::survey::{Survey, UseKind};

/// With no more pairs of a local and a label or jump than this, there is no dry run.
const SURELY_CHEAP: usize = 1 << 16;
/// The steps that finding a local's values may take, for each of its uses.
const STEPS_PER_USE: usize = 32;
/// The locals that need more share this many steps, and [`STEPS_PER_USE`] for each use of any local.
const SHARED_STEPS: usize = 1 << 16;

/// Whether even a parameter for every local at every label would be affordable.
pub(super) fn is_surely_cheap(shader: &Shader, survey: &Survey) -> bool {
    survey.locals.len() * (shader.label_bound() + survey.regions.jump_count()) <= SURELY_CHEAP
}

/// The positions of the locals in `promotion` that the budget does not reach.
pub(super) fn unaffordable_locals(shader: &Shader, promotion: &Promotion<'_>) -> Vec<usize> {
    let survey = promotion.survey;
    // For each local, the points that need its value.
    let mut reads = vec![Vec::new(); survey.locals.len()];
    let mut use_counts = vec![0; survey.locals.len()];
    for usage in &survey.uses {
        use_counts[usage.local] += 1;
        let needs_value = match usage.kind {
            UseKind::Load => true,
            UseKind::Store => {
                let store = shader
                    .intrinsic(usage.inst)
                    .expect("the survey found a store");
                !survey.locals[usage.local].is_overwritten_by(store)
            }
            UseKind::Declaration | UseKind::Step => false,
        };
        if needs_value {
            reads[usage.local].push(usage.point);
        }
    }

    let mut dry_run = DryRun::new(shader, &survey.regions);
    let mut cost =
        |local, limit| dry_run.cost(promotion.definitions_of(local), &reads[local], limit);
    let mut costly = Vec::new();
    for (local, promoted) in promotion.locals.iter().enumerate() {
        if promoted.is_some() && cost(local, STEPS_PER_USE * use_counts[local]).is_none() {
            costly.push(local);
        }
    }

    // The costly ones go all together or not at all. If as many went as fit, each later run of this
    // pass would spend the budget again on the next few.
    let mut steps_left = SHARED_STEPS + STEPS_PER_USE * survey.uses.len();
    for &local in &costly {
        match cost(local, steps_left) {
            Some(steps) => steps_left -= steps,
            None => return costly,
        }
    }
    Vec::new()
}

/// Makes the searches that promotion would, one local at a time.
struct DryRun<'s> {
    shader: &'s Shader,
    regions: &'s Regions,
    /// Counts the calls of [`DryRun::cost`], so that `param_made_in` never has to be cleared.
    run: u32,
    /// For each label, the latest run that would have given it a parameter.
    param_made_in: Table<Label, u32>,
    /// The points whose values have yet to be found.
    pending: Vec<Point>,
}

impl<'s> DryRun<'s> {
    fn new(shader: &'s Shader, regions: &'s Regions) -> Self {
        Self {
            shader,
            regions,
            run: 0,
            param_made_in: Table::with_bound(shader.label_bound()),
            pending: Vec::new(),
        }
    }

    /// The steps that it takes to find which of `definitions` reach `reads`, unless that is more
    /// than `limit`. Each argument that a jump would need takes at least one.
    fn cost(&mut self, definitions: &[Definition], reads: &[Point], limit: usize) -> Option<usize> {
        self.run += 1;
        self.pending.clear();
        self.pending.extend(reads);
        let mut steps = 0;
        while let Some(point) = self.pending.pop() {
            let origin = find_origin(self.shader, self.regions, definitions, point, &mut steps);
            if let Origin::Param(label) = origin
                && self.param_made_in[label] != self.run
            {
                self.param_made_in[label] = self.run;
                // A label can have thousands of jumps, and one more than the limit is enough to fail.
                let edges = edges_to(self.shader, self.regions, label).take(limit + 1);
                self.pending.extend(edges.map(|edge| edge.point));
            }
            if steps + self.pending.len() > limit {
                return None;
            }
        }
        Some(steps)
    }
}
