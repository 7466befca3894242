//! Runs A and B on each seed and reaches a verdict.

use super::compare::Reference;
use super::executor::Executor;
use super::inputs::{Inputs, PROFILE_COUNT};
use super::{Evidence, Options};
use crate::cases::Case;
use crate::gpu::device::{Gpu, Robustness};
use crate::gpu::pipeline::Pipeline;
use crate::gpu::runner::{Contents, Runner};
use crate::plan::resource::Shape;
use crate::setup::Setup;
use crate::verdict::{Blame, Failure, Side, Verdict};
use crate::worker::now_running;
use anyhow::Result;
use spirv::Capability;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// How many times A is run on nudged inputs before a difference is held against B.
const NUDGED_RUNS: u32 = 8;
/// While few seeds have shown anything, up to this many times the asked number are tried.
const PERSISTENCE: u32 = 8;

pub(crate) fn run(case: &Case, options: &Options) -> Result<Result<Evidence, Failure>> {
    let gpu = Gpu::open(Robustness::On)?;
    Ok(Setup::new(&gpu, case).and_then(|setup| {
        // lavapipe crashes or loops for ever on these, whether or not the image is sparse.
        if setup
            .a
            .iter()
            .any(|shader| shader.module.declares(Capability::SparseResidency))
        {
            return Err(Failure::new(Verdict::Skipped, Side::A, "sparse residency"));
        }
        let runner = Runner::new(&gpu, &setup.plan, &setup.layout).or_skip()?;
        let inputs = Inputs {
            plan: &setup.plan,
            addresses: runner.addresses(),
            ordinary_seeds: options.seeds,
        };
        let executor = options
            .against_executor
            .then(|| Executor::new(&setup.plan, &case.a[0]));
        let executor = executor.transpose().or_skip()?;
        Judge {
            setup: &setup,
            options,
            runner,
            inputs,
            executor,
            pipelines: HashMap::new(),
        }
        .judge()
    }))
}

struct Judge<'a> {
    setup: &'a Setup<'a>,
    options: &'a Options,
    runner: Runner<'a>,
    inputs: Inputs<'a>,
    executor: Option<Executor<'a>>,
    /// Compiled on first use, and kept by side and variant.
    pipelines: HashMap<(Side, u32), Pipeline<'a>>,
}

impl<'a> Judge<'a> {
    fn judge(&mut self) -> Result<Evidence, Failure> {
        let mut evidence = Evidence::default();
        let mut unstable = None;
        for seed in 0..self.options.seeds * PERSISTENCE {
            if seed >= self.options.seeds
                && (evidence.seeds * 2 >= self.options.seeds || unstable.is_some())
            {
                break;
            }
            match self.try_seed(seed, &mut evidence) {
                // B can still be found wrong on a seed where A is steady.
                Err(failure) if failure.verdict == Verdict::Unstable => {
                    unstable = unstable.or(Some(failure))
                }
                result => result?,
            }
        }
        match unstable {
            Some(failure) => Err(failure),
            None if evidence.seeds == 0 => Err(Failure::new(
                Verdict::Vacuous,
                Side::A,
                "A wrote nothing finite on any seed",
            )),
            None => Ok(evidence),
        }
    }

    /// The seeds try every profile of inputs on one variant of the pipeline, and then move to the next.
    fn variant(&self, seed: u32) -> u32 {
        seed / PROFILE_COUNT % self.setup.compiler().variants()
    }

    fn execute(&mut self, side: Side, seed: u32, inputs: &Contents) -> Result<Contents, Failure> {
        now_running(side);
        let variant = self.variant(seed);
        let pipeline = match self.pipelines.entry((side, variant)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let shaders = match side {
                    Side::A => &self.setup.a,
                    Side::B => &self.setup.b,
                };
                entry.insert(
                    self.setup
                        .compiler()
                        .compile(shaders, variant)
                        .or_fail(side)?,
                )
            }
        };
        self.runner.run(pipeline, inputs).or_fail(side)
    }

    /// Runs A twice, to see that it is steady, and then B. Adds to `evidence` if they agree.
    fn try_seed(&mut self, seed: u32, evidence: &mut Evidence) -> Result<(), Failure> {
        let inputs = self.inputs.generate(seed);
        let a = self.execute(Side::A, seed, &inputs)?;
        let again = self.execute(Side::A, seed, &inputs)?;
        let plan = &self.setup.plan;
        let mut outputs = Vec::new();
        for (id, resource) in plan.resources.all.iter().enumerate() {
            if resource.observed {
                outputs.push((
                    id,
                    Reference {
                        resource,
                        before: &inputs[id],
                        after: &a[id],
                    },
                ));
            }
        }
        for (id, output) in &outputs {
            let wrong = output.differences(&again[*id], &[], self.options);
            if self.too_many(output, &wrong) {
                return Err(Failure::new(
                    Verdict::Unstable,
                    Side::A,
                    describe(seed, output, &again[*id], &wrong),
                ));
            }
        }

        let candidate = match &self.executor {
            Some(executor) => executor.run(self.variant(seed), &inputs, &a),
            None => Some((self.execute(Side::B, seed, &inputs)?, 0)),
        };
        let Some((b, undefined)) = candidate else {
            return Ok(());
        };
        let mut nudged = Vec::new();
        let mut values = 0;
        for (id, output) in &outputs {
            let plain = output.differences(&b[*id], &[], self.options);
            if self.too_many(output, &plain) {
                // Made only when first needed, and then shared by all outputs.
                if nudged.is_empty() && !self.options.exact {
                    for round in 0..NUDGED_RUNS {
                        let nudged_inputs = self.inputs.nudge(&inputs, round);
                        nudged.push(self.execute(Side::A, seed, &nudged_inputs)?);
                    }
                }
                let runs: Vec<&[u8]> = nudged.iter().map(|run| &run[*id][..]).collect();
                let wrong = output.differences(&b[*id], &runs, self.options);
                if self.too_many(output, &wrong) {
                    return Err(Failure::new(
                        Verdict::Differs,
                        Side::B,
                        describe(seed, output, &b[*id], &wrong),
                    ));
                }
            }
            evidence.excused += plain.len();
            // Depth is checked, but says nothing about a fragment shader that has colours to write.
            if !plan
                .graphics
                .as_ref()
                .is_some_and(|graphics| graphics.depth == *id && !graphics.colours.is_empty())
            {
                values += output.written().saturating_sub(plain.len());
            }
        }
        let values = values.saturating_sub(undefined);
        evidence.seeds += u32::from(values > 0);
        evidence.values += values;
        Ok(())
    }

    /// Whether more elements are `wrong` than may pass as outliers.
    fn too_many(&self, output: &Reference, wrong: &[usize]) -> bool {
        !wrong.is_empty()
            && (self.options.exact
                || wrong.len() as f64 > self.options.outliers * output.written() as f64)
    }
}

/// Says how `other` differs from A in the `wrong` elements, with the middle one as an example.
fn describe(seed: u32, output: &Reference, other: &[u8], wrong: &[usize]) -> String {
    let resource = output.resource;
    let element = wrong[wrong.len() / 2];
    let place = match resource.shape {
        Shape::Buffer => format!("byte {}", resource.fields[element].offset),
        Shape::TexelBuffer(_) => format!("texel {element}"),
        Shape::Image(image) => {
            format!(
                "({}, {})",
                element % image.extent[0] as usize,
                element / image.extent[0] as usize
            )
        }
    };
    let expected = output.values(element, output.after);
    let found = output.values(element, other);
    let count = wrong.len();
    let written = output.written();
    format!(
        "seed {seed}, {}: {count} wrong, {written} written; at {place} {expected:?} became {found:?}",
        resource.name
    )
}
