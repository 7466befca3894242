//! Status codes, and the error object.

use std::ffi::{CString, c_char};
use std::fmt::Display;

use slotwise::Error;
use slotwise::ir_backend::CompileError;
use slotwise::ir_builder::PassError;
use slotwise::linker::LinkError;

use crate::SLOTWISE_NONE;
use crate::boundary::c_string;

pub(crate) type Result<T, E = SlotwiseError> = std::result::Result<T, E>;

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum SlotwiseStatus {
    /// It did its job.
    Ok = 0,
    /// The call is wrong: a null pointer, a short struct, an index out of range.
    BadArgument = 1,
    /// A module or a stored result is damaged, invalid, too large, or not what it should be.
    BadInput = 2,
    /// A flag, key, entry point, constant or resource layout is wrong, or does not suit the shader.
    BadOption = 3,
    /// The stages do not fit together.
    Mismatch = 4,
    /// The target, slotwise or this build of it cannot do what is asked.
    Unsupported = 5,
    /// Verification found that the result behaves otherwise than the original.
    Differs = 6,
    /// Strict verification could not run the shaders.
    NotChecked = 7,
    /// What was looked for is not there.
    NotFound = 8,
    /// A bug in slotwise. Every handle is still as it was.
    Internal = 9,
}

/// Why a call failed.
#[derive(Clone, Debug)]
pub struct SlotwiseError {
    pub(crate) status: SlotwiseStatus,
    pub(crate) message: CString,
    /// The positions of the shaders at fault, among those given.
    stages: Vec<usize>,
}

impl SlotwiseError {
    pub(crate) fn new(status: SlotwiseStatus, message: impl Display) -> Self {
        Self {
            status,
            message: c_string(message),
            stages: Vec::new(),
        }
    }

    pub(crate) fn bad_argument(message: impl Display) -> Self {
        Self::new(SlotwiseStatus::BadArgument, message)
    }

    pub(crate) fn bad_option(message: impl Display) -> Self {
        Self::new(SlotwiseStatus::BadOption, message)
    }

    /// The same error, with `subject` and a colon before its message.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        let message = c_string(format_args!(
            "{subject}: {}",
            self.message.to_string_lossy()
        ));
        Self { message, ..self }
    }

    pub(crate) fn in_stages(self, stages: Vec<usize>) -> Self {
        Self { stages, ..self }
    }
}

impl From<Error> for SlotwiseError {
    fn from(error: Error) -> Self {
        Self::new(status_of(&error), &error).in_stages(error.stages())
    }
}

pub(crate) fn status_of(error: &Error) -> SlotwiseStatus {
    match error {
        Error::InStage { error, .. } => status_of(error),
        Error::Read(_)
        | Error::Text(_)
        | Error::Encoding
        | Error::Binary(_)
        | Error::TooLarge(_) => SlotwiseStatus::BadInput,
        Error::Pass(error)
        | Error::Link {
            error: LinkError::Stage { error, .. },
            ..
        }
        | Error::Compile {
            error: CompileError::Stage { error, .. },
            ..
        } => match error {
            PassError::Usage(_) | PassError::Layout(_) => SlotwiseStatus::BadOption,
            _ => SlotwiseStatus::Unsupported,
        },
        Error::TooNew { .. }
        | Error::EntryPoint { .. }
        | Error::UnknownConstant { .. }
        | Error::LinkWithoutOptimizer
        | Error::Compile { .. } => SlotwiseStatus::BadOption,
        Error::RepeatedStage { .. }
        | Error::MixedStages { .. }
        | Error::NotLinkedTogether { .. }
        | Error::Link { .. } => SlotwiseStatus::Mismatch,
        _ => SlotwiseStatus::Unsupported,
    }
}

/// The status that the call returned, or SLOTWISE_STATUS_BAD_ARGUMENT if `error` is null.
///
/// Threads may share `error`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_error_status(error: Option<&SlotwiseError>) -> SlotwiseStatus {
    error.map_or(SlotwiseStatus::BadArgument, |error| error.status)
}

/// What the command would say, with each shader's `name` in place of its file. It is never null.
///
/// `error` owns the string. Threads may share `error`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_error_message(error: Option<&SlotwiseError>) -> *const c_char {
    error.map_or(c"`error` is null".as_ptr(), |error| error.message.as_ptr())
}

/// The position, among the shaders given, of the `n`th at fault, or SLOTWISE_NONE past the last.
/// A mismatch has two, and a fault of the whole pipeline has none.
///
/// Threads may share `error`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_error_stage(error: Option<&SlotwiseError>, n: usize) -> u32 {
    let position = error.and_then(|error| error.stages.get(n));
    position.map_or(SLOTWISE_NONE, |&position| position as u32)
}

/// Frees `error`, which may be null. No other thread may be using it.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_error_destroy(error: Option<Box<SlotwiseError>>) {
    drop(error);
}
