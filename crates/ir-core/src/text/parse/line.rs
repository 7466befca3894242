//! Parsing: one line, as a stream of words, strings and punctuation.

use std::fmt::Display;
use std::str::FromStr;

use super::{ParseError, Result};

/// A line, and how far it has been read. A copy is a bookmark.
#[derive(Clone, Copy)]
pub(super) struct Line<'t> {
    number: usize,
    whole: &'t str,
    /// What is still to be read. It never starts with a blank.
    rest: &'t str,
    /// Where the last word or string began, which is what most errors are about.
    last: &'t str,
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.|+-#%@$^".contains(c)
}

impl<'t> Line<'t> {
    /// The lines that hold more than blanks and a comment.
    pub(super) fn all(text: &'t str) -> impl Iterator<Item = Self> {
        let lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .flat_map(|line| line.split('\r'));
        (1..)
            .zip(lines)
            .map(|(number, whole)| Self {
                number,
                whole,
                rest: whole.trim_start(),
                last: whole.trim_start(),
            })
            .filter(|line| !line.is_done())
    }

    pub(super) fn is_done(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(';')
    }

    fn advance(&mut self, bytes: usize) {
        self.last = self.rest;
        self.rest = self.rest[bytes..].trim_start();
    }

    /// An error at the word just read.
    pub(super) fn error(&self, message: impl Display) -> ParseError {
        let before = &self.whole[..self.whole.len() - self.last.len()];
        let column = before.chars().count() + 1;
        ParseError {
            line: self.number,
            column,
            text: self.whole.to_owned(),
            message: message.to_string(),
        }
    }

    /// An error at what comes next.
    pub(super) fn expected(&self, what: impl Display) -> ParseError {
        let at_next = Self {
            last: self.rest,
            ..*self
        };
        at_next.error(format!("expected {what}"))
    }

    /// Whether the line has a `{` outside its strings and its comment.
    pub(super) fn opens(mut self) -> bool {
        while let Some(at) = self.rest.find(['{', '"', ';']) {
            self.advance(at);
            // If no string starts here, this is a brace, a comment or a broken string.
            if self.string().is_err() {
                return self.at('{');
            }
        }
        false
    }

    pub(super) fn finish(&self) -> Result<()> {
        if self.is_done() {
            Ok(())
        } else {
            Err(self.expected("the end of the line"))
        }
    }

    pub(super) fn at(&self, start: char) -> bool {
        self.rest.starts_with(start)
    }

    /// Reads `punctuation` if that comes next, and says whether it did.
    pub(super) fn eat(&mut self, punctuation: char) -> bool {
        let is_next = self.at(punctuation);
        if is_next {
            self.advance(punctuation.len_utf8());
        }
        is_next
    }

    pub(super) fn expect(&mut self, punctuation: char) -> Result<()> {
        if self.eat(punctuation) {
            Ok(())
        } else {
            Err(self.expected(format!("`{punctuation}`")))
        }
    }

    /// The word that comes next, which is empty before punctuation.
    pub(super) fn peek(&self) -> &'t str {
        let end = self.rest.find(|c| !is_word(c)).unwrap_or(self.rest.len());
        &self.rest[..end]
    }

    pub(super) fn word(&mut self, what: &str) -> Result<&'t str> {
        match self.peek() {
            "" => Err(self.expected(what)),
            word => {
                self.advance(word.len());
                Ok(word)
            }
        }
    }

    /// Reads `word` if that comes next, and says whether it did.
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let is_next = self.peek() == word;
        if is_next {
            self.advance(word.len());
        }
        is_next
    }

    /// A word that begins with `sigil`.
    pub(super) fn symbol(&mut self, sigil: char) -> Result<&'t str> {
        if self.at(sigil) {
            self.word("a name")
        } else {
            Err(self.expected(format!("a name that begins with `{sigil}`")))
        }
    }

    /// Reads `key=`, if that is what comes next.
    pub(super) fn key(&mut self) -> Option<&'t str> {
        let mut ahead = *self;
        let key = ahead.word("a key").ok()?;
        if !ahead.eat('=') {
            return None;
        }
        // An error should point at the key, and not at the `=`.
        *self = Self {
            last: self.rest,
            ..ahead
        };
        Some(key)
    }

    pub(super) fn parse<T: FromStr<Err: Display>>(&mut self, what: &str) -> Result<T> {
        self.word(what)?
            .parse()
            .map_err(|error| self.error(format!("expected {what}: {error}")))
    }

    /// A quoted string, with Rust's escapes.
    pub(super) fn string(&mut self) -> Result<String> {
        let mut chars = self
            .rest
            .strip_prefix('"')
            .ok_or_else(|| self.expected("a quoted string"))?
            .chars();
        let mut text = String::new();
        loop {
            let next = match chars.next() {
                Some('"') => break,
                Some('\\') => unescape(&mut chars),
                other => other,
            };
            text.push(next.ok_or_else(|| {
                self.expected("a string that ends on its line, with valid escapes")
            })?);
        }
        self.advance(self.rest.len() - chars.as_str().len());
        Ok(text)
    }

    /// One or more items, with commas between them.
    pub(super) fn separated(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        item(self)?;
        while self.eat(',') {
            item(self)?;
        }
        Ok(())
    }

    /// A list between the two `brackets`, if the first comes next.
    pub(super) fn list(
        &mut self,
        [open, close]: [char; 2],
        item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.eat(open) && !self.eat(close) {
            self.separated(item)?;
            self.expect(close)?;
        }
        Ok(())
    }

    /// The items of a list between the two `brackets`. There are none unless the first comes next.
    pub(super) fn items<T>(
        &mut self,
        brackets: [char; 2],
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.list(brackets, |line| {
            items.push(item(line)?);
            Ok(())
        })?;
        Ok(items)
    }

    /// A bracketed set of flags, or none.
    pub(super) fn flags<T>(&mut self) -> Result<T>
    where
        T: FromStr<Err: Display> + Default + std::ops::BitOrAssign,
    {
        let mut flags = T::default();
        self.list(SQUARE, |line| {
            flags |= line.parse("a flag")?;
            Ok(())
        })?;
        Ok(flags)
    }
}

pub(super) const ROUND: [char; 2] = ['(', ')'];
pub(super) const SQUARE: [char; 2] = ['[', ']'];
pub(super) const ANGLE: [char; 2] = ['<', '>'];

fn unescape(chars: &mut std::str::Chars<'_>) -> Option<char> {
    Some(match chars.next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        'u' => {
            let (hex, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
            *chars = rest.chars();
            char::from_u32(u32::from_str_radix(hex, 16).ok()?)?
        }
        c @ ('\\' | '"' | '\'') => c,
        _ => return None,
    })
}
