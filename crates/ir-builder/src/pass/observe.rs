//! Watching a sequence of passes, to print, time or verify each one.

use ir_core::Shader;

use crate::{PassError, Progress};

/// Told about each pass that a pipeline of passes runs. `()` ignores them all.
pub trait Observer {
    /// `pass` is about to run on `shader`.
    fn before_pass(&mut self, _pass: &'static str, _shader: &Shader) {}

    /// `pass` has run, and left `shader` valid.
    fn after_pass(&mut self, _pass: &'static str, _shader: &Shader, _progress: Progress) {}
}

impl Observer for () {}

impl dyn Observer + '_ {
    /// Runs a pass under this observer.
    pub fn run(
        &mut self,
        name: &'static str,
        shader: &mut Shader,
        pass: impl FnOnce(&mut Shader) -> Progress,
    ) -> Progress {
        self.before_pass(name, shader);
        let progress = pass(shader);
        self.after_pass(name, shader, progress);
        progress
    }

    /// Runs a pass that can fail under this observer.
    pub fn try_run(
        &mut self,
        name: &'static str,
        shader: &mut Shader,
        pass: impl FnOnce(&mut Shader) -> Result<Progress, PassError>,
    ) -> Result<Progress, PassError> {
        self.before_pass(name, shader);
        let progress = pass(shader)?;
        self.after_pass(name, shader, progress);
        Ok(progress)
    }
}
