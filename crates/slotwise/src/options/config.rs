//! Files of flags, as `-Oconfig=FILE` names them.

use crate::decode_text;

/// The flag that names one.
pub(super) const FLAG: &str = "-Oconfig";

/// An argument in a file of flags.
pub(super) struct Word {
    pub(super) text: String,
    /// From 1.
    pub(super) line: usize,
}

/// The arguments in the file at `path`, or the rest of a sentence about the flag that names it.
///
/// White space separates arguments, quotes join them, and `#` begins a comment.
pub(super) fn read(path: &str) -> Result<Vec<Word>, String> {
    let unreadable = |why: String| format!("cannot read the spirv-opt flags in {path}: {why}");
    let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
    let text = decode_text(&bytes).map_err(|error| unreadable(error.to_string()))?;
    let text = text.replace("\r\n", "\n");
    let mut words = Vec::new();
    for (line, text) in (1..).zip(text.split(['\n', '\r'])) {
        let Some(arguments) = shlex::split(text) else {
            return Err(format!(
                "finds a quote that is not closed, or a last `\\`, at {path}:{line}"
            ));
        };
        words.extend(arguments.into_iter().map(|text| Word { text, line }));
    }
    Ok(words)
}
