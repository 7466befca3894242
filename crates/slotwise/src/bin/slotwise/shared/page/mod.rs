//! `--report`: one self-contained HTML page that shows what became of each varying.

mod grid;

use std::fmt::Display;
use std::path::PathBuf;

use html_escape::encode_text;
use linker::backend::PipelineLayout;
use linker::{Change, InterfaceReport, Report};

use super::input::Files;
use super::output::Outputs;

/// Where the page goes, if one is wanted.
#[derive(Debug, clap::Args)]
pub(crate) struct PageFlag {
    /// Draw each interface, before and after, and any hardware layout, on one HTML page
    #[arg(long, value_name = "FILE.html", conflicts_with = "list")]
    report: Option<PathBuf>,
}

impl PageFlag {
    /// Adds the page to a job's files, if it was asked for.
    pub(crate) fn add(&self, outputs: &mut Outputs, page: impl FnOnce() -> Page) {
        if let Some(path) = &self.report {
            outputs.add(path.clone(), page().html.into_bytes());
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
    pub(crate) fn new(files: &Files) -> Self {
        let (title, style) = (text(files), include_str!("style.css"));
        let html = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>slotwise: {title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n"
        );
        Self { html, painter: grid::Painter::default() }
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
        for stage in layout.io().grids().chunk_by(|one, other| one.stage == other.stage) {
            let sides = stage.chunk_by(|one, other| one.direction == other.direction);
            self.html += "<div class=\"pair\">\n";
            for side in sides {
                let grids: String = side.iter().map(|grid| self.painter.hardware(grid)).collect();
                self.html += &format!("<div class=\"{}\">\n{grids}</div>\n", side[0].direction);
            }
            self.html += "</div>\n";
        }
        self = self.heading("What the driver programs");
        self.html += &format!("<pre>{}</pre>\n", text(layout));
        self
    }

    fn interface(mut self, interface: &InterfaceReport) -> Self {
        self = self.heading(format_args!("{} → {}", interface.producer, interface.consumer));
        if interface.varyings.is_empty() {
            self.html += "<p>No varyings.</p>\n";
            return self;
        }
        self.html +=
            &format!("<div class=\"pair\">\n{}</div>\n", self.painter.before_and_after(interface));
        let rows = interface.varyings.iter().map(|varying| {
            let [before, after] =
                [&varying.before, &varying.after].map(|it| it.as_deref().unwrap_or(""));
            [varying.name.as_str(), before, after, varying.why]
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
        let head = columns.map(|column| format!("<th>{}", text(column))).concat();
        self.html += &format!("<table class=\"list\">\n<tr>{head}\n");
        for row in rows {
            self.html +=
                &format!("<tr>{}\n", row.map(|cell| format!("<td>{}", text(cell))).concat());
        }
        self.html += "</table>\n";
        self
    }
}

/// Names come from the shader, so none may be read as markup.
fn text(value: impl Display) -> String {
    encode_text(&value.to_string()).into_owned()
}
