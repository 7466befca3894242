//! Why a pass could not do its job.

use std::fmt::Display;

use ir_core::{IoForm, LayoutError, Shader, Stage};

/// Why a pass stopped. The shader may then be partly lowered, and should be dropped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PassError {
    /// The shader is not ready for the pass.
    #[error("`{pass}` needs {needs}; run `{run}` first")]
    #[non_exhaustive]
    NotReady {
        /// The pass that refused.
        pass: &'static str,
        /// What it needs.
        needs: String,
        /// The pass that provides that.
        run: &'static str,
    },
    /// The shader uses something that cannot be handled.
    #[error("{construct} is not supported: {advice}")]
    #[non_exhaustive]
    Unsupported {
        /// What it uses.
        construct: String,
        /// What to do about it.
        advice: String,
    },
    /// The shader needs more of something than there is.
    #[error("the shader needs {needed} {what}, and the limit is {limit}")]
    #[non_exhaustive]
    Limit {
        /// What is counted.
        what: String,
        /// How many it needs.
        needed: u64,
        /// How many there are.
        limit: u64,
    },
    /// The shader does not fit the resource layout.
    #[error(transparent)]
    Layout(LayoutError),
    /// A pass was asked for by a name, or with arguments, that do not exist.
    #[error("{0}")]
    Usage(String),
}

impl PassError {
    /// [`PassError::NotReady`].
    pub fn not_ready(pass: &'static str, needs: impl Display, run: &'static str) -> Self {
        Self::NotReady {
            pass,
            needs: needs.to_string(),
            run,
        }
    }

    /// [`PassError::Unsupported`].
    pub fn unsupported(construct: impl Display, advice: impl Display) -> Self {
        Self::Unsupported {
            construct: construct.to_string(),
            advice: advice.to_string(),
        }
    }

    /// [`PassError::Limit`], if `needed` is over `limit`.
    pub fn check_limit(
        what: impl Display,
        needed: impl Into<u64>,
        limit: impl Into<u64>,
    ) -> Result<(), Self> {
        let needed = needed.into();
        let limit = limit.into();
        if needed <= limit {
            Ok(())
        } else {
            Err(Self::Limit {
                what: what.to_string(),
                needed,
                limit,
            })
        }
    }
}

/// Fails, naming the pass to run, unless the shader's I/O is in the form that `pass` works on.
pub fn require_io_form(shader: &Shader, pass: &'static str, form: IoForm) -> Result<(), PassError> {
    let run = match (shader.io_form, form) {
        (found, _) if found == form => return Ok(()),
        (IoForm::Driver, _) => {
            let construct = format!("`{pass}` on I/O that a backend has lowered");
            return Err(PassError::unsupported(
                construct,
                "run it before the backend",
            ));
        }
        (IoForm::Variables, _) => "lower_io_semantics",
        (IoForm::Legacy, _) => "legacy_io_to_semantic",
        (IoForm::Semantic, IoForm::Variables) => "raise_io_to_variables",
        (IoForm::Semantic, IoForm::Legacy) => "semantic_io_to_legacy",
        (IoForm::Semantic, _) => "compile",
    };
    let needs = format!("I/O in {form} form, not {}", shader.io_form);
    Err(PassError::not_ready(pass, needs, run))
}

/// The stage of the shader's only entry point, which `pass` cannot do without.
pub fn require_stage(shader: &Shader, pass: &'static str) -> Result<Stage, PassError> {
    shader
        .stage()
        .ok_or_else(|| match shader.entry_points.len() {
            0 => PassError::unsupported(
                format!("`{pass}` on a module with no entry point"),
                "give it a shader stage",
            ),
            count => PassError::not_ready(
                pass,
                format!("one entry point, not {count}"),
                "select_entry_point",
            ),
        })
}
