//! Reading modules, pipelines and text files, with errors that name the file.

mod pipeline;
mod source;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::de::IgnoredAny;
use slotwise::ir_core::limits;

pub(super) use self::pipeline::{Assemble, LoadedPipeline, StageFiles};
pub(super) use self::source::Source;

/// How much of a JSON file an error quotes.
const QUOTED_CHARACTERS: usize = 40;

/// Reads a list or a JSON file, or standard input for `-`.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let source = Source::whole_file(path.to_owned());
    let bytes = source.read()?;
    let text = slotwise::decode_text(&bytes).with_context(|| source.to_string())?;
    Ok(text.into_owned())
}

/// Reads a JSON file with `parse`. If it is not JSON at all, the error quotes the place.
pub(super) fn read_json<T, E>(path: &Path, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<T>
where
    anyhow::Error: From<E>,
{
    let text = read_text(path)?;
    let source = Source::whole_file(path.to_owned());
    if let Err(error) = serde_json::from_str::<IgnoredAny>(&text) {
        match quote_place(&text, &error).as_str() {
            "" => bail!("{source}: this is not valid JSON: {error}"),
            quoted => bail!("{source}: this is not valid JSON: {error}, at `{quoted}`"),
        }
    }
    parse(&text)
        .map_err(anyhow::Error::from)
        .with_context(|| source.to_string())
}

/// The text at a syntax error. There is none if the file ends too soon.
fn quote_place(text: &str, error: &serde_json::Error) -> String {
    let Some(line) = text.lines().nth(error.line().saturating_sub(1)) else {
        return String::new();
    };
    let start = line.floor_char_boundary(error.column().saturating_sub(1));
    line[start..].chars().take(QUOTED_CHARACTERS).collect()
}

/// A file that is too large is refused unread.
pub(super) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    limits::BYTES.check(size)?;
    read_stream(file, size)
}

/// A stream may never end, so reading stops one byte past the limit.
fn read_stream(stream: impl Read, expected_size: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected_size);
    let past_limit = limits::BYTES.most() as u64 + 1;
    stream.take(past_limit).read_to_end(&mut bytes)?;
    limits::BYTES.check(bytes.len())?;
    Ok(bytes)
}
