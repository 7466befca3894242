//! Lists of pipelines, for batches.

use std::io;
use std::path::{Path, PathBuf};

/// A text file that names one pipeline a line.
///
/// Names are separated by spaces or tabs, and are relative to the list. A name with spaces goes in
/// double or single quotes. A `#` where a name could start begins a comment.
#[derive(Clone, Debug)]
pub struct PipelineList {
    folder: PathBuf,
    text: String,
}

/// One pipeline of a [`PipelineList`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListLine {
    /// The line's number, from 1. Blank lines and comments count.
    pub number: usize,
    /// Each stage's path, joined to the list's folder.
    pub stages: Vec<PathBuf>,
}

/// A line of a [`PipelineList`] whose quote is never closed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: a quote is never closed")]
#[non_exhaustive]
pub struct ListError {
    /// The line's number, from 1.
    pub line: usize,
}

impl PipelineList {
    /// Reads a list: UTF-8, or UTF-16 with a byte-order mark.
    pub fn read(path: &Path) -> io::Result<Self> {
        let bytes = std::fs::read(path)?;
        let text = crate::decode_text(&bytes)
            .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
        Ok(Self::new(text, path.parent().unwrap_or(Path::new(""))))
    }

    /// A list whose names are relative to `folder`.
    pub fn new(text: impl Into<String>, folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            text: text.into(),
        }
    }

    /// The lines that name a pipeline.
    pub fn lines(&self) -> impl Iterator<Item = Result<ListLine, ListError>> + Send {
        let lines = self.text.lines().flat_map(|line| line.split('\r')).zip(1..);
        lines.filter_map(|(text, number)| match names(text) {
            None => Some(Err(ListError { line: number })),
            Some(names) if names.is_empty() => None,
            Some(names) => {
                let stages = names
                    .into_iter()
                    .map(|name| self.folder.join(name))
                    .collect();
                Some(Ok(ListLine { number, stages }))
            }
        })
    }
}

/// Unlike in a shell, a backslash is part of a name, as it is on Windows.
fn names(mut line: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    loop {
        line = line.trim_start();
        let quoted = match line.chars().next() {
            None | Some('#') => return Some(names),
            Some(quote @ ('"' | '\'')) => {
                let inside;
                (inside, line) = line[1..].split_once(quote)?;
                inside
            }
            Some(_) => "",
        };
        // What follows a quote belongs to it, as in `"two words.spv":main`.
        let bare;
        (bare, line) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        names.push(format!("{quoted}{bare}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<Result<(usize, Vec<PathBuf>), usize>> {
        let list = PipelineList::new(text, Path::new("in"));
        let lines = list.lines();
        lines
            .map(|line| {
                line.map(|line| (line.number, line.stages))
                    .map_err(|at| at.line)
            })
            .collect()
    }

    fn line(number: usize, names: &[&str]) -> Result<(usize, Vec<PathBuf>), usize> {
        Ok((
            number,
            names
                .iter()
                .map(|name| Path::new("in").join(name))
                .collect(),
        ))
    }

    #[test]
    fn comments_and_blank_lines_keep_their_numbers() {
        let text = "# all\r\n\r\n a\tb # two\r\nc#d\re";
        assert_eq!(
            read(text),
            [line(3, &["a", "b"]), line(4, &["c#d"]), line(5, &["e"])]
        );
    }

    #[test]
    fn quotes_hold_spaces() {
        let text = r##""a b":main '# c' it's"##;
        assert_eq!(read(text), [line(1, &["a b:main", "# c", "it's"])]);
    }

    #[test]
    fn an_open_quote_spoils_only_its_line() {
        assert_eq!(read("\"a b\nc"), [Err(1), line(2, &["c"])]);
    }
}
