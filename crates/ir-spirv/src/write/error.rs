//! Why a shader could not be written.

/// A shader holds something that SPIR-V cannot say. The message names it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct WriteError(Cause);

impl From<Cause> for WriteError {
    fn from(cause: Cause) -> Self {
        Self(cause)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Cause {
    #[error("SPIR-V needs inputs and outputs as variables; run `raise_io_to_variables` first")]
    LoweredIo,
    #[error("there is no SPIR-V {0}.{1}; give `origin` a version from 1.0 to 1.6")]
    Version(u8, u8),
    #[error("a shader cannot have OpenCL's `Kernel` capability; take 6 out of `origin`")]
    Kernel,
    #[error("SPIR-V has no form for `{0}`; write the shader before it is lowered")]
    Unwritable(String),
    #[error("SPIR-V cannot compute `{0}` from specialisation constants; give them values first")]
    SpecOperation(String),
    #[error(
        "SPIR-V cannot choose between {what} at run time{place} with this module's capabilities; \
         choose an index, or move the access into each branch"
    )]
    Choice {
        what: &'static str,
        /// Empty, or the line in brackets.
        place: String,
    },
    #[error("`Op{0}` would take more than SPIR-V's 65,535 words; split it")]
    Overlong(&'static str),
    #[error("the module needs more than SPIR-V's {0} ids; split it, or inline and unroll less")]
    TooManyIds(u32),
    #[error("control flow nests deeper than SPIR-V's limit of {0}; flatten it, or inline less")]
    TooDeep(u32),
    #[error("`copy_logical` of more than {0} parts needs SPIR-V 1.4; target that version")]
    LargeCopy(u32),
}
