//! `--report`, and the file that it names.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use slotwise::Module;

use super::{DOCTYPE, Page};
use crate::command::input::read_file;
use crate::command::is_standard_stream;
use crate::command::locate::Locator;
use crate::command::output::{Outputs, PlannedOutput};

/// Where the page goes, if one is wanted.
#[derive(Debug, clap::Args)]
pub(crate) struct ReportFlag {
    /// Draw each interface, before and after, and any hardware layout, on one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl ReportFlag {
    /// Refuses to put the page in place of a file that is not a page.
    ///
    /// The plan cannot catch that: in `--report *.spv` the flag takes the first shader for its
    /// value, and so that shader is not among the inputs.
    pub(crate) fn check(&self) -> Result<()> {
        let Some(path) = &self.report else {
            return Ok(());
        };
        let replaces_file = !is_standard_stream(path)
            && path.is_file()
            && Locator::default().locate(path).descriptor.is_none();
        let name = || path.display().to_string();
        ensure!(
            !replaces_file || is_page_or_empty(path).with_context(name)?,
            "{}: cannot write, since --report would replace a file that is not a page; give it a \
             name of its own, as in `--report page.html`",
            name()
        );
        Ok(())
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.report.as_deref()
    }

    /// The page, if it was asked for.
    pub(crate) fn planned(&self) -> Option<PlannedOutput> {
        self.report.clone().map(PlannedOutput::new)
    }

    /// Draws the page and adds it to a job's files, if it was asked for.
    pub(crate) fn add(&self, outputs: &mut Outputs, draw: impl FnOnce() -> Page) {
        if let Some(path) = &self.report {
            outputs.add(path.clone(), draw().into_bytes());
        }
    }
}

/// Whether a file is empty, starts as our pages do, or has a page's name and is no module.
fn is_page_or_empty(path: &Path) -> std::io::Result<bool> {
    let mut start = Vec::new();
    let file = File::open(path)?;
    file.take(DOCTYPE.len() as u64).read_to_end(&mut start)?;
    if start.is_empty() || start == DOCTYPE.as_bytes() {
        return Ok(true);
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_named_as_page = extension == "html" || extension == "htm";
    let is_module = || read_file(path).is_ok_and(|bytes| Module::from_bytes(&bytes).is_ok());
    Ok(is_named_as_page && !is_module())
}
