//! One optimisation or one link of a build, and the results that it gives.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use slotwise::ir_core::{Shader, Stage};
use slotwise::linker::{InterfaceReport, Report};
use slotwise::{Form, Module, Needs, Options, Pipeline};

use super::manifest::{Kind, Permutation};
use super::modules::{LoadedEntry, Stages, has_constant};
use super::store::{Contents, Store};
use crate::command::batch::Outcome;
use crate::command::flags::VerifyFlags;
use crate::command::input::LoadedPipeline;
use crate::command::verify::verify_pairings;

/// What all the jobs of one entry start from.
pub(super) struct EntryJobs<'m> {
    loaded: LoadedEntry<'m>,
    /// The stages, with the work done that every permutation would repeat. The first job does it.
    prepared: OnceLock<Stages>,
}

/// Permutations of one entry that are built together. There is one, unless they share stages.
pub(super) struct Job<'m> {
    entry: &'m EntryJobs<'m>,
    permutations: Vec<Permutation<'m>>,
}

/// What every job needs.
pub(super) struct JobContext<'a> {
    pub(super) store: Store,
    pub(super) verify: &'a VerifyFlags,
    /// Whether to keep what became of each varying, for a page.
    pub(super) keeps_interfaces: bool,
}

/// A shader or a pipeline that the application can create.
pub(super) struct Product<'m> {
    pub(super) loaded: &'m LoadedEntry<'m>,
    pub(super) permutation: Permutation<'m>,
    /// In pipeline order.
    pub(super) modules: Vec<BuiltModule>,
    pub(super) needs: Needs,
    pub(super) interfaces: Vec<InterfaceReport>,
}

#[derive(Clone)]
pub(super) struct BuiltModule {
    /// The position among the entry's inputs of the one that it was made from.
    pub(super) input: usize,
    /// The name and the stage of each entry point.
    pub(super) entry_points: Vec<(String, Stage)>,
    pub(super) contents: Arc<Contents>,
}

impl<'m> EntryJobs<'m> {
    pub(super) fn new(loaded: LoadedEntry<'m>) -> Self {
        Self {
            loaded,
            prepared: OnceLock::new(),
        }
    }

    /// The entry's jobs, in the order of their first permutations.
    pub(super) fn jobs(&'m self) -> Vec<Job<'m>> {
        let LoadedEntry { entry, stages, .. } = &self.loaded;
        // Permutations share their other stages if they agree on all the constants of those.
        let splits_jobs = |name: &str| {
            let mut shared = stages
                .modules()
                .iter()
                .filter(|module| !is_fragment(module));
            entry.kind != Kind::SharedPipeline
                || is_fragment(&stages.modules()[0])
                || shared.any(|module| has_constant(module, name))
        };
        let constants = &entry.matrix.constants;
        let splitting: Vec<usize> = (0..constants.len())
            .filter(|&position| splits_jobs(&constants[position].name))
            .collect();

        let mut jobs = Vec::new();
        let mut job_for_values = HashMap::new();
        for permutation in entry.matrix.permutations() {
            let values = splitting
                .iter()
                .map(|&position| &permutation.value(position).text);
            let job = *job_for_values
                .entry(values.collect::<Vec<_>>())
                .or_insert_with(|| {
                    jobs.push(Job {
                        entry: self,
                        permutations: Vec::new(),
                    });
                    jobs.len() - 1
                });
            jobs[job].permutations.push(permutation);
        }
        jobs
    }

    /// The stages that a permutation is made from.
    fn stages(&self) -> &Stages {
        let LoadedEntry { entry, stages, .. } = &self.loaded;
        if entry.matrix.permutations().len() == 1 {
            return stages;
        }
        self.prepared.get_or_init(|| {
            let mut prepared = stages.clone();
            prepared.prepare_for_variants(&entry.options);
            prepared
        })
    }
}

fn is_fragment(module: &Module) -> bool {
    module.shader().stage() == Some(Stage::Fragment)
}

/// Where one of a job's modules came from.
#[derive(Clone, Copy)]
struct Provenance<'m> {
    /// The position among the entry's inputs.
    input: usize,
    permutation: Permutation<'m>,
}

impl<'m> Job<'m> {
    pub(super) fn loaded(&self) -> &'m LoadedEntry<'m> {
        &self.entry.loaded
    }

    /// Says which job it is, in a message.
    pub(super) fn name(&self) -> String {
        let name = &self.loaded().entry.name;
        match self.permutations[0].to_string().as_str() {
            "" => format!("`{name}`"),
            values => format!("`{name}` with {values}"),
        }
    }

    /// Warnings and the verdicts of `--verify` go to `outcome`.
    pub(super) fn run(
        &self,
        context: &JobContext<'_>,
        outcome: &mut Outcome,
    ) -> Result<Vec<Product<'m>>> {
        match self.loaded().entry.kind {
            Kind::Shader => Ok(vec![self.optimize(context, outcome)?]),
            Kind::Pipeline | Kind::SharedPipeline => self.link(context, outcome),
        }
    }

    fn options(&self) -> &'m Options {
        &self.loaded().entry.options
    }

    /// The modules of `stages` for this job: all of its first permutation, and then the fragment
    /// shaders of the others.
    fn specialize(&self, stages: &Stages) -> Result<(Vec<Module>, Vec<Provenance<'m>>)> {
        let mut modules = Vec::new();
        let mut provenances = Vec::new();
        for (number, &permutation) in self.permutations.iter().enumerate() {
            let mut options = self.options().clone();
            for (constant, value) in permutation.values() {
                options = options.specialize(&constant.name, &value.text);
            }
            let mut variant = stages.clone();
            variant.specialize(&options)?;
            for (module, &input) in variant.into_modules().into_iter().zip(stages.positions()) {
                if number == 0 || is_fragment(&module) {
                    modules.push(module);
                    provenances.push(Provenance { input, permutation });
                }
            }
        }
        Ok((modules, provenances))
    }

    fn optimize(&self, context: &JobContext<'_>, outcome: &mut Outcome) -> Result<Product<'m>> {
        let options = self.options();
        let source = &self.loaded().entry.inputs[0].source;
        let (mut modules, _) = self.specialize(self.entry.stages())?;
        let module = &mut modules[0];
        module.optimize(options, &mut ());
        let said_before = module.warnings().len();
        let transformed = module.transform(options, &mut ());
        transformed.with_context(|| source.to_string())?;
        outcome
            .warnings
            .extend(source.warnings(module).skip(said_before));
        let bytes = module
            .to_bytes(Form::Spirv, options)
            .with_context(|| source.to_string())?;

        if context.verify.is_asked() {
            let (originals, _) = self.specialize(&self.loaded().stages)?;
            let verification = context.verify.start([originals[0].shader()], options);
            verification
                .expect("it is asked for")
                .finish_with_files(source, &[&bytes], outcome)?;
        }
        Ok(Product {
            loaded: self.loaded(),
            permutation: self.permutations[0],
            needs: Needs::of(&[module.shader()], &[&bytes])?,
            modules: vec![BuiltModule::new(
                0,
                module.shader(),
                context.store.add(bytes),
            )],
            interfaces: Vec::new(),
        })
    }

    /// [`Job::specialize`], as a pipeline. Its order is that of the provenances.
    fn pipeline(&self, stages: &Stages) -> Result<(LoadedPipeline, Vec<Provenance<'m>>)> {
        let (modules, provenances) = self.specialize(stages)?;
        let inputs = &self.loaded().entry.inputs;
        let sources = provenances
            .iter()
            .map(|module| inputs[module.input].source.clone());
        let loaded = LoadedPipeline::of_modules(Pipeline::shared, sources.collect(), modules)?;
        debug_assert!(loaded.pipeline.positions().is_sorted());
        Ok((loaded, provenances))
    }

    fn link(&self, context: &JobContext<'_>, outcome: &mut Outcome) -> Result<Vec<Product<'m>>> {
        let options = self.options();
        let (
            LoadedPipeline {
                pipeline, files, ..
            },
            provenances,
        ) = self.pipeline(self.entry.stages())?;
        let blame = |error| files.blame(error);
        let pairings = pipeline.pairings();
        let linked = pipeline.link(options, &mut ()).map_err(blame)?;
        let warnings = linked.warnings().map(|text| format!("{files}: {text}"));
        outcome.warnings.extend(warnings);
        let results = linked.to_shareable_bytes(options).map_err(blame)?;
        if context.verify.is_asked() {
            let originals = self.pipeline(&self.loaded().stages)?.0.pipeline;
            verify_pairings(
                context.verify,
                options,
                &originals,
                files.in_order(),
                &results,
                outcome,
            )?;
        }

        let shaders: Vec<&Shader> = linked.shaders().collect();
        let mut built = Vec::with_capacity(shaders.len());
        for (index, bytes) in results.into_iter().enumerate() {
            let contents = context.store.add(bytes);
            built.push(BuiltModule::new(
                provenances[index].input,
                shaders[index],
                contents,
            ));
        }
        let mut products = Vec::with_capacity(pairings.len());
        for (number, pairing) in pairings.iter().enumerate() {
            let stages: Vec<_> = pairing.iter().map(|&index| shaders[index]).collect();
            let modules: Vec<_> = pairing.iter().map(|&index| built[index].clone()).collect();
            let files: Vec<_> = modules
                .iter()
                .map(|module| &module.contents.bytes[..])
                .collect();
            let last = *pairing.last().expect("a pipeline has a stage");
            let mut interfaces = Vec::new();
            if context.keeps_interfaces {
                interfaces = interfaces_of(linked.report(), number, pairings.len());
            }
            products.push(Product {
                loaded: self.loaded(),
                permutation: provenances[last].permutation,
                needs: Needs::of(&stages, &files)?,
                modules,
                interfaces,
            });
        }
        Ok(products)
    }
}

/// The interfaces of one of `count` pairings. A report ends with one for each.
fn interfaces_of(report: &Report, pairing: usize, count: usize) -> Vec<InterfaceReport> {
    let all = &report.interfaces;
    let (shared, own) = all.split_at(all.len().saturating_sub(count));
    shared.iter().chain(own.get(pairing)).cloned().collect()
}

impl BuiltModule {
    fn new(input: usize, shader: &Shader, contents: Arc<Contents>) -> Self {
        let entries = shader.entry_points.iter();
        let entry_points = entries.map(|entry| (shader.name(entry.name).to_owned(), entry.stage));
        Self {
            input,
            entry_points: entry_points.collect(),
            contents,
        }
    }
}
