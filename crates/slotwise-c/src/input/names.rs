//! Puts the shaders' names into messages, where the command puts their files.

use slotwise::{Error, Pipeline};

use crate::error::{SlotwiseError, status_of};

/// What messages call the inputs of one job.
pub(crate) struct Names {
    /// In the order given.
    given: Vec<Option<String>>,
    /// The position of each among those given, in pipeline order once that is known.
    order: Vec<usize>,
}

impl Names {
    pub(super) fn new(given: Vec<Option<String>>) -> Self {
        Self {
            order: (0..given.len()).collect(),
            given,
        }
    }

    pub(super) fn set_order(&mut self, positions: &[usize]) {
        self.order = positions.to_vec();
    }

    fn name(&self, position: usize) -> String {
        let given = self.given[position].clone();
        given.unwrap_or_else(|| format!("stage {}", position + 1))
    }

    fn names(&self, positions: &[usize]) -> Vec<String> {
        positions
            .iter()
            .map(|&position| self.name(position))
            .collect()
    }

    /// What to put before a message about these shaders. A lone one without a name needs nothing.
    fn subject(&self, positions: &[usize], separator: &str) -> Option<String> {
        (self.given != [None]).then(|| self.names(positions).join(separator))
    }

    /// A warning about the whole job.
    pub(crate) fn warning(&self, text: &str) -> String {
        let subject = self.subject(&self.order, ", ");
        subject.map_or(text.to_owned(), |subject| format!("{subject}: {text}"))
    }

    /// The warnings that reading the stages gave.
    pub(crate) fn warnings_of(&self, pipeline: &Pipeline) -> Vec<String> {
        let mut warnings = Vec::new();
        for (module, name) in pipeline.modules().iter().zip(self.names(&self.order)) {
            warnings.extend(
                module
                    .warnings()
                    .iter()
                    .map(|text| format!("{name}: {text}")),
            );
        }
        warnings
    }

    pub(crate) fn blame_stage(&self, position: usize, error: SlotwiseError) -> SlotwiseError {
        self.blame_stages(vec![position], error)
    }

    pub(crate) fn blame_all(&self, error: SlotwiseError) -> SlotwiseError {
        self.blame_stages(Vec::new(), error)
    }

    fn blame_stages(&self, positions: Vec<usize>, error: SlotwiseError) -> SlotwiseError {
        let subject = if positions.is_empty() {
            self.subject(&self.order, ", ")
        } else {
            self.subject(&positions, " and ")
        };
        let error = error.in_stages(positions);
        match subject {
            Some(subject) => error.about(subject),
            None => error,
        }
    }

    /// An error of the pipeline, which knows the stages by their positions.
    pub(crate) fn blame(&self, error: Error) -> SlotwiseError {
        let positions = error.stages();
        let status = status_of(&error);
        let message = match error {
            Error::Link { error, .. } => error.naming(&self.names(&self.order)),
            Error::Compile { error, .. } => error.naming(&self.names(&self.order)),
            Error::InStage { error, .. } => return self.blame_stages(positions, (*error).into()),
            other => return self.blame_stages(positions, other.into()),
        };
        SlotwiseError::new(status, message).in_stages(positions)
    }
}
