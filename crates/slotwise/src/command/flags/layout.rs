//! `--layout` and `--print-layout`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use slotwise::ResourceLayout;

use crate::command::input::read_json;
use crate::command::pipelines::LineNumber;

/// The flags for a pipeline's resource layout.
#[derive(Debug, clap::Args)]
pub(crate) struct LayoutFlags {
    /// The resource layout, as JSON: every stage must fit it, and uniforms move only where it shows
    /// them [default: derived from the stages]
    #[arg(long, value_name = "FILE", conflicts_with = "--move-uniforms")]
    layout: Option<PathBuf>,
    /// Print the resource layout as --layout reads it, and do nothing else; in a batch, a line for
    /// each pipeline
    #[arg(long, conflicts_with_all = ["output", "report", "verify"])]
    pub(crate) print_layout: bool,
}

impl LayoutFlags {
    pub(crate) fn file(&self) -> Option<&Path> {
        self.layout.as_deref()
    }

    /// The layout that `--layout` names.
    pub(crate) fn read(&self) -> Result<Option<ResourceLayout>> {
        self.file().map(read_layout).transpose()
    }
}

pub(crate) fn read_layout(path: &Path) -> Result<ResourceLayout> {
    read_json(path, |text| serde_json::from_str(text))
}

/// What `--print-layout` prints for a pipeline.
pub(crate) fn layout_text(layout: &ResourceLayout, line: LineNumber) -> Result<String> {
    let json = match line {
        Some(line) => serde_json::json!({ "line": line, "layout": layout }).to_string(),
        None => serde_json::to_string_pretty(layout)?,
    };
    Ok(json + "\n")
}
