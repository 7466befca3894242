//! One self-contained HTML page that shows what became of each varying.
//!
//! The page leaves out the closing tags that HTML does not require, such as those of cells and rows.

mod flag;
mod grid;

use std::fmt::Display;

use slotwise::ir_backend::PipelineLayout;
use slotwise::ir_core::SlotComponents;
use slotwise::linker::{Change, InterfaceReport, Report, VaryingReport};

pub(super) use self::flag::ReportFlag;
use self::grid::Painter;

/// How a page starts.
const DOCTYPE: &str = "<!doctype html>";
const STYLE: &str = include_str!("style.css");

/// A page so far.
#[derive(Debug)]
pub(crate) struct Page {
    html: String,
    painter: Painter,
}

impl Page {
    pub(crate) fn new(title: impl Display) -> Self {
        let title = as_text(title);
        let html = format!(
            "{DOCTYPE}\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>slotwise: {title}</title>\n<style>\n{STYLE}</style>\n<h1>{title}</h1>\n"
        );
        Self {
            html,
            painter: Painter::default(),
        }
    }

    /// Adds what the linker did.
    pub(crate) fn linking(mut self, report: &Report) -> Self {
        let show = |change: Change| format!("{} → {}", change.before, change.after);
        self.html += &format!(
            "<p>Slots {}, components {}, IR instructions {}</p>\n",
            show(report.slots()),
            show(report.components()),
            show(report.instructions())
        );
        self.interfaces(&report.interfaces)
    }

    /// Adds a table under a heading. The first row names the columns.
    pub(crate) fn table<const N: usize>(
        mut self,
        heading: impl Display,
        rows: &[[String; N]],
    ) -> Self {
        self.add_heading(heading);
        self.html += "<table class=\"list\">\n";
        for (number, row) in rows.iter().enumerate() {
            let tag = if number == 0 { "<th>" } else { "<td>" };
            self.html += "<tr>";
            for cell in row {
                self.html += &format!("{tag}{}", as_text(cell));
            }
            self.html += "\n";
        }
        self.html += "</table>\n";
        self
    }

    /// Adds a part that is folded away under `summary` until the reader opens it.
    pub(crate) fn folded(mut self, summary: impl Display, fill: impl FnOnce(Self) -> Self) -> Self {
        self.html += &format!("<details><summary>{}</summary>\n", as_text(summary));
        self = fill(self);
        self.html += "</details>\n";
        self
    }

    /// The page as a file.
    pub(crate) fn into_bytes(self) -> Vec<u8> {
        super::escape::lines(&self.html).into_owned().into_bytes()
    }

    /// Adds where a target has each input and output, and the rest of its layout as text.
    pub(crate) fn hardware(mut self, target: &str, layout: &impl PipelineLayout) -> Self {
        self.add_heading(format_args!("The layout for {target}"));
        // Each stage is a row, with its inputs on the left and its outputs on the right.
        let grids = layout.io().grids();
        for of_stage in grids.chunk_by(|one, other| one.stage == other.stage) {
            self.html += "<div class=\"pair\">\n";
            for of_side in of_stage.chunk_by(|one, other| one.direction == other.direction) {
                self.html += &format!("<div class=\"{}\">\n", of_side[0].direction);
                for grid in of_side {
                    self.html += &self.painter.hardware(grid);
                }
                self.html += "</div>\n";
            }
            self.html += "</div>\n";
        }
        self.add_heading("What the driver programs");
        self.html += &format!("<pre>{}</pre>\n", as_text(layout));
        self
    }

    /// Adds what became of the varyings, which several links may have in common.
    pub(crate) fn interfaces(mut self, interfaces: &[InterfaceReport]) -> Self {
        for interface in interfaces {
            self.add_interface(interface);
        }
        self
    }

    fn add_interface(&mut self, interface: &InterfaceReport) {
        self.add_heading(format!("{} → {}", interface.producer, interface.consumer));
        if interface.varyings.is_empty() {
            self.html += "<p>No varyings.</p>\n";
            return;
        }
        let before = self.painter.before_linking(interface);
        let after = self.painter.after_linking(interface);
        self.html += &format!("<div class=\"pair\">\n{before}{after}</div>\n");
        self.add_list(&interface.varyings);
    }

    fn add_list(&mut self, varyings: &[VaryingReport]) {
        let or_blank = |at: Option<SlotComponents>| at.map(as_text).unwrap_or_default();
        self.html += "<table class=\"list\">\n";
        self.html += "<tr><th>varying<th>before<th>after<th>what happened\n";
        for varying in varyings {
            self.html += &format!(
                "<tr><td>{}<td>{}<td>{}<td>{}\n",
                as_text(&varying.name),
                or_blank(varying.before),
                or_blank(varying.after),
                as_text(varying.why)
            );
        }
        self.html += "</table>\n";
    }

    fn add_heading(&mut self, heading: impl Display) {
        self.html += &format!("<h2>{}</h2>\n", as_text(heading));
    }
}

/// Names come from the shader, so none may be read as markup.
fn as_text(value: impl Display) -> String {
    html_escape::encode_text(&value.to_string()).into_owned()
}
