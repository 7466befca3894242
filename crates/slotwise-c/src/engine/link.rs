//! `slotwise link`.

use slotwise::ir_core::{Stage, text};
use slotwise::{Form, Module, Pipeline, ir_exec};

use super::output::SlotwiseOutput;
use super::verify::{Notes, Verification, read_back};
use crate::boundary::{create, required};
use crate::error::{Result, SlotwiseError, SlotwiseStatus};
use crate::input::options::SlotwiseOptions;
use crate::input::shader::{Inputs, SlotwiseShader};

/// Which fragment shaders the other stages are linked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fragments {
    OneOrAny,
    AllGiven,
}

/// Specialises the stages of a pipeline and optimises them together, as `slotwise link` does. They
/// may come in any order, and `*output` has them in the same one. They work only with each other.
///
/// You destroy `*output`. Threads may share every input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_link(
    shaders: *const SlotwiseShader,
    count: usize,
    options: Option<&SlotwiseOptions>,
    output: Option<&mut *mut SlotwiseOutput>,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    create(output, error, || {
        let options = required(options, "options")?;
        // SAFETY: The header asks for `count` shaders.
        link(
            unsafe { Inputs::load(shaders, count) }?,
            Fragments::OneOrAny,
            options,
        )
    })
}

/// `slotwise_link`, as with --shared. Give all the fragment shaders that the other stages are ever
/// used with: several, or none for a depth pass.
///
/// You destroy `*output`. Threads may share every input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_link_shared(
    shaders: *const SlotwiseShader,
    count: usize,
    options: Option<&SlotwiseOptions>,
    output: Option<&mut *mut SlotwiseOutput>,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    create(output, error, || {
        let options = required(options, "options")?;
        // SAFETY: The header asks for `count` shaders.
        link(
            unsafe { Inputs::load(shaders, count) }?,
            Fragments::AllGiven,
            options,
        )
    })
}

fn link(inputs: Inputs, fragments: Fragments, options: &SlotwiseOptions) -> Result<SlotwiseOutput> {
    let assemble = match fragments {
        Fragments::OneOrAny => Pipeline::new,
        Fragments::AllGiven => Pipeline::shared,
    };
    let (pipeline, names) = inputs.into_pipeline(assemble, &options.job)?;
    let positions = pipeline.positions().to_vec();
    let mut notes = Notes::with_warnings(names.warnings_of(&pipeline));

    // Passes are followed through only one pipeline, so shared stages are compared at the end.
    let mut verification = Verification::default();
    let mut shared_originals = None;
    if fragments == Fragments::OneOrAny {
        verification = Verification::start(pipeline.modules().iter().map(Module::shader), options);
    } else if options.verify {
        shared_originals = Some(pipeline.clone());
    }

    let linked = verification.observe(|observer| pipeline.link(&options.job, observer));
    let linked = linked.map_err(|error| names.blame(error))?;
    notes
        .warnings
        .extend(linked.warnings().map(|text| names.warning(text)));
    let files = linked.to_bytes(|_| Form::Spirv, &options.job);
    let mut results = Vec::with_capacity(positions.len());
    for file in files.map_err(|error| names.blame(error))? {
        results.push(slotwise::words_from_bytes(&file)?);
    }

    let verified = match &shared_originals {
        Some(originals) => verify_pairings(originals, &results, options, &mut notes),
        None => verification.finish_with_words(&results, &mut notes),
    };
    verified.map_err(|error| names.blame_all(error))?;

    let mut as_given = vec![Vec::new(); results.len()];
    for (position, words) in positions.into_iter().zip(results) {
        as_given[position] = words;
    }
    Ok(SlotwiseOutput::new(
        as_given,
        Some(linked.report().clone()),
        notes,
    ))
}

/// Verifies each pipeline that can be made of shared stages. `results` are in pipeline order.
fn verify_pairings(
    originals: &Pipeline,
    results: &[Vec<u32>],
    options: &SlotwiseOptions,
    notes: &mut Notes,
) -> Result<()> {
    let results = read_back(results)?;
    // With no fragment shader, the executor would take the varyings for outputs of the pipeline.
    let idle_fragment =
        text::parse("shader fragment\nfn @main() {\n}", &[]).expect("it is valid IR");
    for pairing in originals.pairings() {
        let mut before = Vec::new();
        let mut after = Vec::new();
        for index in pairing {
            before.push(originals.modules()[index].shader());
            after.push(results[index].shader());
        }
        let last_stage = before.last().and_then(|shader| shader.stage());
        if last_stage.is_some_and(|stage| stage.can_precede(Stage::Fragment)) {
            before.push(&idle_fragment);
            after.push(&idle_fragment);
        }
        Verification::start(before, options)
            .finish(notes, |_| Ok(ir_exec::Pipeline::new(after)))?;
    }
    Ok(())
}
