//! `--report`: one self-contained HTML page that shows what became of each varying.

mod grid;

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use html_escape::encode_text;
use slotwise::Module;
use slotwise::ir_backend::PipelineLayout;
use slotwise::linker::{Change, InterfaceReport, Report};

use super::input::{StageFiles, read_file};
use super::locate::Locator;
use super::output::{Outputs, PlannedOutput};
use super::{escape, is_standard_stream};

/// How a page starts.
const DOCTYPE: &str = "<!doctype html>";

/// Where the page goes, if one is wanted.
#[derive(Debug, clap::Args)]
pub(crate) struct ReportFlag {
    /// Draw each interface, before and after, and any hardware layout, on one HTML page
    #[arg(long, value_name = "FILE.html", conflicts_with = "list")]
    report: Option<PathBuf>,
}

impl ReportFlag {
    /// Refuses to put the page in place of a file that is not a page. In `--report *.spv`, the flag
    /// takes the first shader for its value, and so that shader is not among the inputs.
    pub(crate) fn check(&self) -> Result<()> {
        let Some(path) = &self.report else {
            return Ok(());
        };
        if is_standard_stream(path)
            || !path.is_file()
            || Locator::default().locate(path).descriptor.is_some()
        {
            return Ok(());
        }
        let mut start = Vec::new();
        File::open(path)
            .and_then(|file| file.take(DOCTYPE.len() as u64).read_to_end(&mut start))
            .with_context(|| path.display().to_string())?;
        let is_named_as_page = path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm"));
        let is_module = || read_file(path).is_ok_and(|bytes| Module::from_bytes(&bytes).is_ok());
        ensure!(
            start.is_empty() || start == DOCTYPE.as_bytes() || (is_named_as_page && !is_module()),
            "{}: cannot write, since --report would replace a file that is not a page; give it a name of its own, as in `--report page.html`",
            path.display()
        );
        Ok(())
    }

    /// The page, if it was asked for.
    pub(crate) fn planned(&self) -> Option<PlannedOutput> {
        self.report.clone().map(PlannedOutput::new)
    }

    /// Adds the page to a job's files, if it was asked for.
    pub(crate) fn add(&self, outputs: &mut Outputs, page: impl FnOnce() -> Page) {
        if let Some(path) = &self.report {
            outputs.add(
                path.clone(),
                escape::lines(&page().html).into_owned().into_bytes(),
            );
        }
    }
}

/// A page so far. HTML lets its closing tags be left out.
#[derive(Debug)]
pub(crate) struct Page {
    html: String,
    painter: grid::Painter,
}

impl Page {
    pub(crate) fn new(files: &StageFiles) -> Self {
        let (title, style) = (text(files), include_str!("style.css"));
        let html = format!(
            "{DOCTYPE}\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>slotwise: {title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n"
        );
        Self {
            html,
            painter: grid::Painter::default(),
        }
    }

    /// Adds what the linker did.
    pub(crate) fn linking(mut self, report: &Report) -> Self {
        let change = |Change { before, after, .. }| format!("{before} → {after}");
        let [slots, components, instructions] =
            [report.slots(), report.components(), report.instructions()].map(change);
        self.html += &format!(
            "<p>Slots {slots}, components {components}, IR instructions {instructions}</p>\n"
        );
        report.interfaces.iter().fold(self, Self::interface)
    }

    /// Adds where a target has each input and output, and the rest of its layout as text.
    pub(crate) fn hardware(mut self, target: &str, layout: &impl PipelineLayout) -> Self {
        self = self.heading(format_args!("The layout for {target}"));
        for stage in layout
            .io()
            .grids()
            .chunk_by(|one, other| one.stage == other.stage)
        {
            let sides = stage.chunk_by(|one, other| one.direction == other.direction);
            self.html += "<div class=\"pair\">\n";
            for side in sides {
                let grids: String = side
                    .iter()
                    .map(|grid| self.painter.hardware(grid))
                    .collect();
                self.html += &format!("<div class=\"{}\">\n{grids}</div>\n", side[0].direction);
            }
            self.html += "</div>\n";
        }
        self = self.heading("What the driver programs");
        self.html += &format!("<pre>{}</pre>\n", text(layout));
        self
    }

    fn interface(mut self, interface: &InterfaceReport) -> Self {
        self = self.heading(format_args!(
            "{} → {}",
            interface.producer, interface.consumer
        ));
        if interface.varyings.is_empty() {
            self.html += "<p>No varyings.</p>\n";
            return self;
        }
        self.html += &format!(
            "<div class=\"pair\">\n{}</div>\n",
            self.painter.before_and_after(interface)
        );
        let rows = interface.varyings.iter().map(|varying| {
            let [before, after] = [varying.before, varying.after]
                .map(|place| place.map_or_else(String::new, |place| place.to_string()));
            [varying.name.clone(), before, after, varying.why.to_owned()]
        });
        self.table(["varying", "before", "after", "what happened"], rows)
    }

    fn heading(mut self, heading: impl Display) -> Self {
        self.html += &format!("<h2>{}</h2>\n", text(heading));
        self
    }

    fn table<const N: usize>(
        mut self,
        columns: [&str; N],
        rows: impl IntoIterator<Item = [impl Display; N]>,
    ) -> Self {
        let head = columns
            .map(|column| format!("<th>{}", text(column)))
            .concat();
        self.html += &format!("<table class=\"list\">\n<tr>{head}\n");
        for row in rows {
            self.html += &format!(
                "<tr>{}\n",
                row.map(|cell| format!("<td>{}", text(cell))).concat()
            );
        }
        self.html += "</table>\n";
        self
    }
}

/// Names come from the shader, so none may be read as markup.
fn text(value: impl Display) -> String {
    encode_text(&value.to_string()).into_owned()
}
