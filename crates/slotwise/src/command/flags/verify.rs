//! `--verify` and `--strict`.

use slotwise::ir_core::Shader;
use slotwise::{Options, Transform};

use crate::command::verify::Verification;

/// How a result is checked.
#[derive(Debug, clap::Args)]
pub(crate) struct VerifyFlags {
    /// Run the result beside the original, and fail, naming the pass, if they differ
    #[arg(long)]
    verify: bool,
    /// With --verify, also fail if the result could not be checked
    #[arg(long, requires = "verify")]
    strict: bool,
}

impl VerifyFlags {
    pub(crate) fn is_asked(&self) -> bool {
        self.verify
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.strict
    }

    /// With `--verify`, starts to verify a job whose stages are now `originals`.
    pub(crate) fn start<'s>(
        &self,
        originals: impl IntoIterator<Item = &'s Shader>,
        options: &Options,
    ) -> Option<Verification> {
        self.verify.then(|| {
            let mut verification = Verification::new(originals, options.is_exact(), self.strict);
            verification.intended_difference = options.intended_difference();
            verification.options.long_arrays = options.asks_for(Transform::RobustAccess);
            verification
        })
    }
}
