//! `slotwise opt`.

use slotwise::Module;
use slotwise::ir_exec::Verdict;

use super::output::SlotwiseOutput;
use super::verify::{Notes, Verification};
use crate::boundary::{create, required};
use crate::error::{Result, SlotwiseError, SlotwiseStatus};
use crate::input::module::Contents;
use crate::input::options::SlotwiseOptions;
use crate::input::shader::{Inputs, SlotwiseShader};

/// Where the header of a SPIR-V module has its version.
const VERSION_WORD: usize = 1;

/// Specialises, optimises and strips one module, as `slotwise opt` does. Its entry points, interface
/// and bindings stay as they are. A module with an instruction that is newer than slotwise comes
/// back as it is, with a warning, unless more than optimising was asked for.
///
/// You destroy `*output`. Threads may share every input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_optimize(
    shader: *const SlotwiseShader,
    options: Option<&SlotwiseOptions>,
    output: Option<&mut *mut SlotwiseOutput>,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    create(output, error, || {
        let options = required(options, "options")?;
        // SAFETY: The header asks for one shader.
        let Inputs {
            mut contents,
            names,
        } = unsafe { Inputs::load(shader, 1) }?;

        let mut notes = Notes::default();
        let words = match contents.pop().expect("one shader was loaded") {
            Contents::Read(module) => optimize(*module, options, &mut notes),
            Contents::TooNew { words, error } => copy(words, error, options, &mut notes),
        };
        let words = words.map_err(|error| names.blame_stage(0, error))?;
        for warning in &mut notes.warnings {
            *warning = names.warning(warning);
        }
        Ok(SlotwiseOutput::new(vec![words], None, notes))
    })
}

fn optimize(mut module: Module, options: &SlotwiseOptions, notes: &mut Notes) -> Result<Vec<u32>> {
    module.specialize(&options.job)?;
    let mut verification = Verification::start([module.shader()], options);
    verification.observe(|observer| {
        module.optimize(&options.job, observer);
        module.transform(&options.job, observer)
    })?;
    notes.warnings.extend_from_slice(module.warnings());
    let words = module.to_words(&options.job)?;
    verification.finish_with_words(&[&words], notes)?;
    Ok(words)
}

/// Passes on a module that is too new to read, if a copy is all that the options ask for.
fn copy(
    words: Vec<u32>,
    why_unread: SlotwiseError,
    options: &SlotwiseOptions,
    notes: &mut Notes,
) -> Result<Vec<u32>> {
    if !options.job.only_optimizes() {
        return Err(why_unread);
    }
    // The reader got past the header, so there is one.
    let [_, major, minor, _] = words[VERSION_WORD].to_be_bytes();
    options.job.check_version((major, minor))?;
    if options.verify {
        let why = "the module is newer than slotwise, and cannot be run";
        notes.record(Verdict::NotChecked(why.to_owned()), options.strict)?;
    }
    let why_unread = why_unread.message.to_string_lossy();
    notes
        .warnings
        .push(format!("{why_unread}; the module is copied as it is"));
    Ok(words)
}
