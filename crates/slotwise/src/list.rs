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
        // `str::lines` knows `\n` and `\r\n`, but not `\r` alone.
        let lines = self.text.lines().flat_map(|line| line.split('\r'));
        let numbered = lines.zip(1..);
        numbered.filter_map(|(text, number)| self.parse_line(text, number).transpose())
    }

    /// Gives `None` for a blank line or a comment.
    fn parse_line(&self, text: &str, number: usize) -> Result<Option<ListLine>, ListError> {
        let names = split_names(text).ok_or(ListError { line: number })?;
        if names.is_empty() {
            return Ok(None);
        }
        let stages = names.iter().map(|name| self.folder.join(name)).collect();
        Ok(Some(ListLine { number, stages }))
    }
}

/// The names on a line, or `None` if a quote is never closed. Unlike in a shell, a backslash is
/// part of a name, as it is on Windows.
fn split_names(line: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    let mut rest = line;
    loop {
        rest = rest.trim_start();
        let (quoted, after_quote) = match rest.chars().next() {
            None | Some('#') => return Some(names),
            Some(quote @ ('"' | '\'')) => rest[1..].split_once(quote)?,
            Some(_) => ("", rest),
        };
        // What follows a quote belongs to the same name, as in `"two words.spv":main`.
        let end = after_quote.find(char::is_whitespace);
        let (bare, after_name) = after_quote.split_at(end.unwrap_or(after_quote.len()));
        names.push(format!("{quoted}{bare}"));
        rest = after_name;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<Result<ListLine, ListError>> {
        PipelineList::new(text, Path::new("in")).lines().collect()
    }

    fn line(number: usize, names: &[&str]) -> Result<ListLine, ListError> {
        let stages = names.iter().map(|name| Path::new("in").join(name));
        Ok(ListLine {
            number,
            stages: stages.collect(),
        })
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
        assert_eq!(
            read("\"a b\nc"),
            [Err(ListError { line: 1 }), line(2, &["c"])]
        );
    }
}
