//! Takes an input through `opt`, `link` and `compile`.

use std::fmt::Display;

use ir_builder::{Observer, Progress};
use ir_core::{IoForm, Op, Shader};
use slotwise::{Backend, ForBackend, Module, Options, Strip, Target, Transform, Tuning};

use crate::Form;

/// More would only repeat the same work.
const MAX_STAGES: usize = 5;

/// Reads, stores, optimises, links and compiles `input`. Any of those may refuse it. Returns whether
/// the reader took every stage.
///
/// # Panics
/// If one of them does, leaves invalid IR, or writes what cannot be read back.
pub fn check(form: Form, input: &[u8]) -> bool {
    let stages = form.stages(input).into_iter().take(MAX_STAGES);
    let read: Result<Vec<_>, _> = stages.map(|stage| form.read(stage)).collect();
    let Some(shaders) = accepted(read) else {
        return false;
    };
    let mut stages = Vec::new();
    for shader in shaders {
        Validator.after_pass("the reader", &shader, Progress::Changed);
        store(&shader);
        write_spirv(&shader, form);
        optimize(&shader, form);
        stages.extend(entry_points(&shader));
    }
    stages.truncate(MAX_STAGES);
    match slotwise::pipeline_order(&stages) {
        Ok(order) => link_and_compile(order.into_iter().map(|at| stages[at].shader()), form),
        Err(_) => {
            for stage in &stages {
                link_and_compile([stage.shader()], form);
            }
        }
    }
    true
}

/// The value, unless the work was refused. Refusing is allowed, but the error must have a message.
fn accepted<T>(outcome: Result<T, impl Display>) -> Option<T> {
    outcome
        .map_err(|error| assert_ne!(error.to_string(), "", "an error says nothing"))
        .ok()
}

/// Panics if a pass leaves invalid IR.
struct Validator;

impl Observer for Validator {
    fn after_pass(&mut self, pass: &'static str, shader: &Shader, progress: Progress) {
        if progress.changed()
            && let Err(error) = shader.validate()
        {
            panic!("after {pass}: {error}");
        }
    }
}

/// Checks that both stored forms of the shader can be read back.
fn store(shader: &Shader) {
    let printed = shader.to_string();
    for (form, stored) in [
        (Form::Text, printed.as_bytes()),
        (Form::Binary, &ir_core::binary::write(shader)),
    ] {
        if let Err(error) = form.read(stored) {
            panic!(
                "the {} form does not read back: {error}\n{printed}",
                form.name()
            );
        }
    }
}

/// Checks that the SPIR-V of a shader, which was read from the form `source`, can be read back.
fn write_spirv(shader: &Shader, source: Form) {
    let Some(words) = accepted(ir_spirv::write(shader)) else {
        return;
    };
    // Stored IR can say anything in an opaque instruction, and the writer takes its word for it.
    let is_opaque = |inst| matches!(shader.op(inst), Op::Opaque(_));
    let mut insts = shader.all_insts().chain(shader.globals().map(Into::into));
    match ir_spirv::read_words(&words) {
        Err(_) if shader.entry_points.is_empty() => {}
        Err(error) if source == Form::Spirv || !insts.any(is_opaque) => {
            panic!("SPIR-V does not read back: {error}\n{shader}")
        }
        _ => {}
    }
}

fn optimize(shader: &Shader, source: Form) {
    let plain = Options::default();
    let frozen = Options::default()
        .freeze_specs(true)
        .remove_unused(true)
        .exact(true);
    // These two tunings regroup in opposite directions.
    let tuning = [Tuning::Nvidia, Tuning::Adreno][shader.inst_bound() % 2];
    let tuned = Options::default().tune(tuning).legalize_hlsl(true);
    let mut module = Module::from(shader.clone());
    module.optimize(&tuned, &mut Validator);
    accepted(module.to_words(&tuned));
    transform(shader);

    let mut module = Module::from(shader.clone());
    // An atomic whose scope is a specialisation constant is read as opaque, so nothing checks its
    // types. With the constant frozen, a second reading does check them, and may rightly refuse.
    // So such a shader gets the same leniency as one from stored IR.
    let frozen_source = if shader.specs().next().is_some() {
        Form::Binary
    } else {
        source
    };
    for (options, source) in [(plain, source), (frozen, frozen_source)] {
        if accepted(module.specialize(&options)).is_none() {
            return;
        }
        Validator.after_pass("specialising", module.shader(), Progress::Changed);
        module.optimize(&options, &mut Validator);
        write_spirv(module.shader(), source);
    }
    store(module.shader());
    accepted(module.to_words(&Options::default().strip(Strip::Debug)));
}

/// Makes each of `spirv-opt`'s transforms on a copy of its own, since one may refuse the shader.
fn transform(shader: &Shader) {
    use Transform::*;
    for transforms in [
        &[SplitDescriptorArrays, SplitDescriptorStructs][..],
        &[SplitCombinedImageSamplers, ResolveBindingConflicts],
        &[RelaxFloatOps, ConvertRelaxedToHalf],
        &[EliminateDeadMembers, EliminateDeadInputComponents],
        &[RobustAccess],
        &[WrapOpKill, CanonicalizeIds],
    ] {
        let all = transforms.iter().copied();
        let options = all.fold(Options::default(), Options::transform);
        let mut module = Module::from(shader.clone());
        if accepted(module.transform(&options, &mut Validator)).is_some() {
            accepted(module.to_words(&options));
        }
    }
}

/// A module for each entry point, as the command makes for `FILE:ENTRY`.
fn entry_points(shader: &Shader) -> impl Iterator<Item = Module> {
    (0..shader.entry_points.len().min(MAX_STAGES)).filter_map(|index| {
        let mut shader = shader.clone();
        if shader.entry_points.len() > 1 {
            accepted(ir_passes::function::select_entry_point(&mut shader, index))?;
        }
        if shader.io_form == IoForm::Legacy {
            accepted(ir_passes::legacy_io::legacy_io_to_semantic(&mut shader))?;
        }
        Validator.after_pass("choosing an entry point", &shader, Progress::Changed);
        Some(shader.into())
    })
}

/// Links `stages`, which were read from the form `source`, and compiles them for each target.
fn link_and_compile<'s>(stages: impl IntoIterator<Item = &'s Shader>, source: Form) {
    let stages: Vec<_> = stages.into_iter().cloned().collect();
    let mut choices = vec![Options::default()];
    if stages.len() > 1 {
        choices.push(
            Options::default()
                .keep_locations(true)
                .move_uniforms(true)
                .separate(true),
        );
    }
    for options in &choices {
        let mut linked = stages.clone();
        let report = linker::link_to_variables(&mut linked, &options.for_linker(), &mut Validator);
        if let Some(report) = accepted(report) {
            // Printing must not panic either.
            report.to_string();
            for shader in &linked {
                write_spirv(shader, source);
            }
        }
        for target in Target::ALL {
            target.dispatch(Compile {
                stages: stages.clone(),
                options,
            });
        }
    }
}

struct Compile<'o> {
    stages: Vec<Shader>,
    options: &'o Options,
}

impl ForBackend for Compile<'_> {
    type Output = ();

    fn run<B: Backend>(self) {
        let options = self.options.for_backend();
        let compiled = B::compile(self.stages, &B::Key::default(), &options, &mut Validator);
        if let Some(compiled) = accepted(compiled) {
            compiled.layout.to_string();
            for shader in &compiled.stages {
                Validator.after_pass(B::NAME, shader, Progress::Changed);
            }
        }
    }
}
