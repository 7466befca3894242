//! Modules, which are read once and used by many jobs.

use std::ffi::c_void;

use slotwise::{Error, Module};

use super::options::SlotwiseOptions;
use crate::boundary::{create, required, slice};
use crate::error::{Result, SlotwiseError, SlotwiseStatus};

/// A module that has been read and validated. No job changes it.
#[derive(Clone, Debug)]
pub struct SlotwiseModule {
    pub(crate) contents: Contents,
}

#[derive(Clone, Debug)]
pub(crate) enum Contents {
    Read(Box<Module>),
    /// SPIR-V with an instruction that slotwise does not know. As in the command, optimising it
    /// gives a copy, and anything else is an error.
    TooNew {
        words: Vec<u32>,
        error: SlotwiseError,
    },
}

impl Contents {
    /// # Safety
    /// Unless it is null, `code` points at `size` bytes.
    pub(super) unsafe fn read(code: *const c_void, size: usize) -> Result<Self> {
        let code = required(Some(code).filter(|code| !code.is_null()), "code")?;
        // SAFETY: The caller vouches for the bytes.
        let bytes = unsafe { slice(code.cast::<u8>(), size, "code") }?;
        match Module::from_bytes(bytes) {
            Ok(module) => Ok(Self::Read(Box::new(module))),
            Err(Error::Read(error)) if error.is_unknown_opcode() => Ok(Self::TooNew {
                words: slotwise::words_from_bytes(bytes)?,
                error: SlotwiseError::new(SlotwiseStatus::Unsupported, error),
            }),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn into_module(self) -> Result<Module> {
        match self {
            Self::Read(module) => Ok(*module),
            Self::TooNew { error, .. } => Err(error),
        }
    }
}

/// Reads `size` bytes of SPIR-V in either byte order, or of slotwise's text or binary IR. They need
/// no alignment. A job on the module gives the same bytes as the command does on the file.
///
/// `code` is not kept. You destroy `*module`. Any thread may call this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_module_read(
    code: *const c_void,
    size: usize,
    module: Option<&mut *mut SlotwiseModule>,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    create(module, error, || {
        // SAFETY: The header asks for `size` bytes.
        let contents = unsafe { Contents::read(code, size) }?;
        Ok(SlotwiseModule { contents })
    })
}

/// Makes a copy of `module` on which the work that every variant would repeat is done already, as
/// `slotwise build` does. Every specialisation constant stays. Use it in jobs with the same
/// --exact, --tune and -O0 as `options`. Their results behave as those from `module`, but may
/// differ in bytes.
///
/// You destroy `*prepared`. Threads may share `module` and `options`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_module_prepare(
    module: Option<&SlotwiseModule>,
    options: Option<&SlotwiseOptions>,
    prepared: Option<&mut *mut SlotwiseModule>,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    create(prepared, error, || {
        let options = required(options, "options")?;
        let mut copy = required(module, "module")?.clone();
        if let Contents::Read(module) = &mut copy.contents {
            module.prepare_for_variants(&options.job);
        }
        Ok(copy)
    })
}

/// Frees `module`, which may be null. No other thread may be using it.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_module_destroy(module: Option<Box<SlotwiseModule>>) {
    drop(module);
}
