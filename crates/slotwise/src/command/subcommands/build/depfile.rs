//! The depfile: a rule in Make's syntax, which Ninja and CMake read too.

use std::path::Path;

use anyhow::{Result, bail};

/// Says that `target` depends on `inputs`.
///
/// Each input also gets a rule with nothing in it, so that Make goes on when one has been deleted.
pub(super) fn write(target: &Path, inputs: &[&Path]) -> Result<Vec<u8>> {
    let inputs: Vec<String> = inputs
        .iter()
        .map(|path| quoted(path))
        .collect::<Result<_>>()?;
    let mut text = format!("{}:", quoted(target)?);
    for input in &inputs {
        text += &format!(" \\\n  {input}");
    }
    text.push('\n');
    for input in &inputs {
        text += &format!("\n{input}:\n");
    }
    Ok(text.into_bytes())
}

/// A path, with the escapes that GCC writes.
fn quoted(path: &Path) -> Result<String> {
    let Some(name) = path
        .to_str()
        .filter(|name| !name.contains(char::is_control))
    else {
        bail!(
            "{}: a depfile cannot hold this name; rename the file",
            path.display()
        );
    };
    let mut quoted = String::with_capacity(name.len());
    for letter in name.chars() {
        match letter {
            ' ' | '#' => quoted.extend(['\\', letter]),
            // Elsewhere a colon follows a drive's letter, which both programs know.
            ':' if cfg!(unix) => quoted += "\\:",
            '$' => quoted += "$$",
            _ if std::path::is_separator(letter) => quoted.push('/'),
            _ => quoted.push(letter),
        }
    }
    Ok(quoted)
}
