//! What optimising and linking give.

use std::ffi::c_char;

use slotwise::linker::Report;

use super::verify::{Notes, SlotwiseVerdict};
use crate::boundary::{Growing, Output, StringList, create, describe, guard, item, required};
use crate::bytes::SlotwiseBytes;
use crate::error::{SlotwiseError, SlotwiseStatus};

/// The SPIR-V that a job has made, and what it has to say.
#[derive(Debug)]
pub struct SlotwiseOutput {
    /// In the order of the shaders given.
    modules: Vec<Vec<u32>>,
    report: Option<Report>,
    warnings: StringList,
    verdict: SlotwiseVerdict,
}

impl SlotwiseOutput {
    pub(super) fn new(modules: Vec<Vec<u32>>, report: Option<Report>, notes: Notes) -> Self {
        Self {
            modules,
            report,
            warnings: StringList::new(notes.warnings),
            verdict: notes.verdict,
        }
    }
}

/// What an output holds.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseOutputInfo {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// One for each shader that was given.
    pub module_count: usize,
    /// The warnings that the command would print.
    pub warnings: *const *const c_char,
    /// How many.
    pub warning_count: usize,
    /// What verification found.
    pub verdict: SlotwiseVerdict,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwiseOutputInfo {}

/// Lends the SPIR-V for the shader that was given at `index`, in this machine's byte order.
///
/// `output` owns the words. Threads may share `output`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_output_words(
    output: Option<&SlotwiseOutput>,
    index: usize,
    words: Option<&mut *const u32>,
    word_count: Option<&mut usize>,
) -> SlotwiseStatus {
    guard(None, || {
        let module = item(&required(output, "output")?.modules, index)?;
        let word_count = required(word_count, "word_count")?;
        *required(words, "words")? = module.as_ptr();
        *word_count = module.len();
        Ok(())
    })
}

/// Fills `info`.
///
/// `output` owns what that points at. Threads may share `output`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_output_info(
    output: Option<&SlotwiseOutput>,
    info: *mut SlotwiseOutputInfo,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(info) }, || {
        let output = required(output, "output")?;
        Ok(SlotwiseOutputInfo {
            struct_size: 0,
            module_count: output.modules.len(),
            warnings: output.warnings.as_ptr(),
            warning_count: output.warnings.len(),
            verdict: output.verdict,
        })
    })
}

/// What became of each varying, as the JSON of `slotwise link --json` without its file names. An
/// output of `slotwise_optimize` has none, which is SLOTWISE_STATUS_NOT_FOUND.
///
/// You destroy `*json`. Threads may share `output`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_output_report(
    output: Option<&SlotwiseOutput>,
    json: Option<&mut *mut SlotwiseBytes>,
) -> SlotwiseStatus {
    create(json, None, || {
        let report = required(output, "output")?.report.as_ref();
        let not_linked = || SlotwiseError::new(SlotwiseStatus::NotFound, "nothing was linked");
        let json = serde_json::to_string_pretty(report.ok_or_else(not_linked)?);
        Ok(SlotwiseBytes::new(json.expect("a report is plain data")))
    })
}

/// Frees `output`, which may be null. No other thread may be using it.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_output_destroy(output: Option<Box<SlotwiseOutput>>) {
    drop(output);
}
