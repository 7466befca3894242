//! The flags that `opt`, `link` and `compile` share.

use slotwise::Options;
use slotwise::ir_core::Shader;

use crate::command::verify::Verification;

/// What the optimiser may assume, and how its result is checked.
#[derive(Debug, clap::Args)]
pub(crate) struct OptimizeFlags {
    /// Keep every bit of every floating-point result
    #[arg(long)]
    exact: bool,
    /// Give a specialisation constant its value; the others stay symbolic
    #[arg(long, value_name = "ID|NAME=VALUE", value_parser = Assignment::parse)]
    spec: Vec<Assignment>,
    /// Run the result beside the original, and fail, naming the pass, if they differ
    #[arg(long)]
    verify: bool,
    /// With --verify, also fail if the result could not be checked
    #[arg(long, requires = "verify")]
    strict: bool,
}

/// One `--spec`. The value is read later, when the constant's type is known.
#[derive(Clone, Debug)]
struct Assignment {
    constant: String,
    value: String,
}

impl Assignment {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let (constant, value) = text
            .split_once('=')
            .ok_or("expected ID=VALUE or NAME=VALUE")?;
        Ok(Self {
            constant: constant.trim().to_owned(),
            value: value.trim().to_owned(),
        })
    }
}

impl OptimizeFlags {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default().exact(self.exact);
        for Assignment { constant, value } in &self.spec {
            options = options.specialize(constant, value);
        }
        options
    }

    pub(crate) fn specializes(&self) -> bool {
        !self.spec.is_empty()
    }

    pub(crate) fn verifies(&self) -> bool {
        self.verify
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.strict
    }

    /// With `--verify`, starts to verify a job whose stages are now `originals`.
    pub(crate) fn start_verification<'s>(
        &self,
        originals: impl IntoIterator<Item = &'s Shader>,
    ) -> Option<Verification> {
        self.verify
            .then(|| Verification::new(originals, self.exact, self.strict))
    }
}
