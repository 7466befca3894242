//! Parsing: the order of work.
//!
//! Names may be used before their declarations, except that module-level values come after those that
//! they are made of. So the text is read in rounds: the names of structs and functions; the
//! header and the module-level values; debug nodes; members, signatures and entry points; and the code. The parser
//! checks only spelling. The validator does the rest, and its errors are given their lines here.

mod body;
mod debug;
mod declaration;
mod line;
mod operand;

use hashbrown::HashMap;
use line::Line;

use crate::intrinsic::{Catalogue, IntrinsicSet};
use crate::validate::Origins;
use crate::{Function, Inst, Label, Shader, Table, Type, Value, limits};

/// Where and why text is not a valid shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ParseError {
    line: usize,
    column: usize,
    text: String,
    message: String,
}

impl ParseError {
    /// The line's number, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The place in the line, in characters from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The line itself.
    pub fn line_text(&self) -> &str {
        &self.text
    }

    /// What is wrong there.
    pub fn message(&self) -> &str {
        &self.message
    }
}

type Result<T> = std::result::Result<T, ParseError>;

/// Reads and validates a shader. It may use the shared intrinsics and those of `sets`.
pub fn parse(text: &str, sets: &[&'static IntrinsicSet]) -> Result<Shader> {
    let mut parser = Parser {
        intrinsics: Catalogue::new(sets),
        ..Parser::default()
    };
    let about_whole_text = |message| ParseError {
        line: 1,
        column: 1,
        text: String::new(),
        message,
    };
    limits::BYTES
        .check(text.len())
        .map_err(|past| about_whole_text(past.to_string()))?;
    let lines: Vec<_> = Line::all(text).collect();
    let first = lines
        .first()
        .ok_or_else(|| about_whole_text("there is no shader in the text".to_owned()))?;
    let items = split(&lines)?;
    for round in [
        Parser::read_names,
        Parser::read_globals,
        Parser::read_debug_nodes,
        Parser::read_signatures,
        Parser::read_code,
    ] {
        for item in &items {
            round(&mut parser, item)?;
        }
    }
    if let Err(error) = parser.shader.validate_stored() {
        let line = parser.lines.of(error.culprit).unwrap_or(*first);
        return Err(line.error(error));
    }
    Ok(parser.shader)
}

#[derive(Default)]
struct Parser<'t> {
    shader: Shader,
    intrinsics: Catalogue<'t>,
    structs: HashMap<&'t str, Type>,
    functions: HashMap<&'t str, Function>,
    globals: HashMap<&'t str, Value>,
    locals: HashMap<&'t str, Value>,
    lines: Origins<Line<'t>>,
    /// The jumps out of each case that wait for the next case to be read.
    fallthroughs: Table<Label, Vec<Inst>>,
    /// How deep in a type or a constant the parser is.
    nesting: usize,
}

/// A top-level line, and for a struct or a function the lines up to its closing brace.
struct Item<'i, 't> {
    head: Line<'t>,
    inside: &'i [Line<'t>],
}

fn split<'i, 't>(mut lines: &'i [Line<'t>]) -> Result<Vec<Item<'i, 't>>> {
    let mut items = Vec::new();
    while let Some((&head, rest)) = lines.split_first() {
        let mut length = 0;
        if matches!(head.peek(), "struct" | "fn") {
            let mut depth = 1usize;
            while depth > 0 {
                let line = rest
                    .get(length)
                    .ok_or_else(|| head.error("its `{` is never closed"))?;
                depth = depth + usize::from(line.opens()) - usize::from(line.at('}'));
                length += 1;
            }
        }
        items.push(Item {
            head,
            inside: &rest[..length],
        });
        lines = &rest[length..];
    }
    Ok(items)
}

/// Enters a name, unless it is taken.
fn bind<'t, T>(
    names: &mut HashMap<&'t str, T>,
    line: &Line<'t>,
    name: &'t str,
    meaning: T,
) -> Result<()> {
    match names.insert(name, meaning) {
        Some(_) => Err(line.error(format!("`{name}` is defined twice"))),
        None => Ok(()),
    }
}
