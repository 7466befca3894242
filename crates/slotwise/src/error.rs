//! What can go wrong.

use ir_core::Stage;

/// Why a job could not be done. A message counts stages from 1, as they were given, and
/// [`Error::stages`] says which are at fault.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not SPIR-V that slotwise can read.
    #[error(transparent)]
    Read(#[from] ir_spirv::ReadError),
    /// The input is text IR with a mistake in it.
    #[error(transparent)]
    Text(#[from] ir_core::text::ParseError),
    /// The input is text IR in an encoding that cannot be told.
    #[error("{}", crate::NotText)]
    Encoding,
    /// The input is binary IR that is damaged, or too new.
    #[error(transparent)]
    Binary(#[from] ir_core::binary::ReadError),
    /// The input is larger than any that is read.
    #[error(transparent)]
    TooLarge(#[from] ir_core::limits::PastLimit),
    /// The module's version of SPIR-V is too new for a `--target-env`.
    #[error(
        "the module is SPIR-V {}.{}, and {environment} takes {}.{} at most",
        .version.0, .version.1, .newest.0, .newest.1
    )]
    #[non_exhaustive]
    TooNew {
        /// The module's version, as major and minor.
        version: (u8, u8),
        /// The environment's name.
        environment: String,
        /// The newest version that it takes.
        newest: (u8, u8),
    },
    /// The IR cannot be written as SPIR-V.
    #[error(transparent)]
    Write(#[from] ir_spirv::WriteError),
    /// A pass could not do its job.
    #[error(transparent)]
    Pass(#[from] ir_builder::PassError),
    /// One entry point is needed, and there are none or several to choose from.
    #[error("{}", describe_choice(.asked.as_deref(), .choices))]
    #[non_exhaustive]
    EntryPoint {
        /// The name that was given, if any.
        asked: Option<String>,
        /// The names that each pick one entry point.
        choices: Vec<String>,
    },
    /// A value was given for a specialisation constant that no stage of the pipeline has.
    #[error("no stage has the specialisation constant {constant}")]
    #[non_exhaustive]
    UnknownConstant {
        /// Its id or name.
        constant: String,
    },
    /// A pipeline has two stages of one kind.
    #[error("both are {stage} shaders, and a pipeline has only one")]
    #[non_exhaustive]
    RepeatedStage {
        /// The kind.
        stage: Stage,
        /// Where the two are among the stages given.
        positions: [usize; 2],
    },
    /// Two stages cannot be in one pipeline.
    #[error("{} and {} shaders cannot be in one pipeline", .stages[0], .stages[1])]
    #[non_exhaustive]
    MixedStages {
        /// Their kinds.
        stages: [Stage; 2],
        /// Where the two are among the stages given.
        positions: [usize; 2],
    },
    /// One of two neighbouring stages has been linked, and not with the other.
    #[error(
        "the {} and {} shaders were not linked with each other, and a linked stage works only \
         with its own partner; use the results of one link, or the original stages",
        .stages[0], .stages[1]
    )]
    #[non_exhaustive]
    NotLinkedTogether {
        /// Their kinds.
        stages: [Stage; 2],
        /// Where the two are among the stages given.
        positions: [usize; 2],
    },
    /// Linking was asked for, and so was leaving the optimiser out.
    #[error("linking always optimises; leave out -O0, or treat each stage as a shader of its own")]
    LinkWithoutOptimizer,
    /// The stages cannot be linked.
    #[error("{}", .error.naming(&numbered(.positions)))]
    #[non_exhaustive]
    Link {
        /// Why not. It counts the stages in pipeline order.
        error: linker::LinkError,
        /// Where each of those is among the stages given.
        positions: Vec<usize>,
    },
    /// The stages cannot be lowered for a GPU.
    #[error("{}", .error.naming(&numbered(.positions)))]
    #[non_exhaustive]
    Compile {
        /// Why not. It counts the stages in pipeline order.
        error: ir_backend::CompileError,
        /// Where each of those is among the stages given.
        positions: Vec<usize>,
    },
    /// An error in one stage of a pipeline.
    #[error("stage {}: {error}", .position + 1)]
    #[non_exhaustive]
    InStage {
        /// Where it is among the stages given.
        position: usize,
        /// What is wrong with it.
        error: Box<Error>,
    },
}

impl Error {
    /// The positions, among the stages that were given, of those at fault. It is empty if the
    /// fault is the whole pipeline's, or there was only one module.
    pub fn stages(&self) -> Vec<usize> {
        match self {
            Self::RepeatedStage { positions, .. }
            | Self::MixedStages { positions, .. }
            | Self::NotLinkedTogether { positions, .. } => positions.to_vec(),
            Self::InStage { position, .. } => vec![*position],
            Self::Link { error, positions } => as_given(&error.stages(), positions),
            Self::Compile { error, positions } => as_given(&error.stages(), positions),
            _ => Vec::new(),
        }
    }

    pub(crate) fn in_stage(self, position: usize) -> Self {
        Self::InStage {
            position,
            error: Box::new(self),
        }
    }
}

/// Turns positions in pipeline order into positions among the stages given.
fn as_given(in_pipeline: &[usize], positions: &[usize]) -> Vec<usize> {
    in_pipeline.iter().map(|&stage| positions[stage]).collect()
}

fn numbered(positions: &[usize]) -> Vec<String> {
    positions
        .iter()
        .map(|position| format!("stage {}", position + 1))
        .collect()
}

fn describe_choice(asked: Option<&str>, choices: &[String]) -> String {
    let list = choices.join(", ");
    match asked {
        _ if choices.is_empty() => "the module has no entry point".to_owned(),
        Some(name) => format!("`{name}` does not pick one entry point; choose from {list}"),
        None => format!("there are several entry points; choose from {list}"),
    }
}
