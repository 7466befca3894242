//! The command's subcommands, flags and passes, read from its own help.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Lines;
use crate::workspace;

pub(super) fn lines(slotwise: &Path) -> Result<Lines> {
    let output_of = |args: &[&str]| workspace::run(Command::new(slotwise).args(args));
    let mut lines = Lines::new();
    for subcommand in subcommands(&output_of(&["-h"])?) {
        for help_line in output_of(&[subcommand, "-h"])?.lines() {
            for fact in argument_facts(help_line) {
                lines.insert(format!("{subcommand} {fact}"));
            }
        }
    }
    let passes = output_of(&["print", "--list-passes"])?;
    for pass in passes.lines().filter_map(first_word) {
        lines.insert(format!("print --passes {pass}"));
    }
    Ok(lines)
}

fn subcommands(help: &str) -> impl Iterator<Item = &str> {
    let after_heading = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    after_heading
        .map_while(first_word)
        .filter(|name| *name != "help")
}

fn first_word(line: &str) -> Option<&str> {
    line.split_whitespace().next()
}

/// The spellings, the default and the values of the argument that a line of `-h` describes, if any.
fn argument_facts(line: &str) -> Vec<String> {
    let Some(indented) = line.strip_prefix("  ").map(str::trim_start) else {
        return Vec::new();
    };
    if !indented.starts_with(['-', '<', '[']) {
        return Vec::new();
    }
    let (spellings, description) = indented.split_once("  ").unwrap_or((indented, ""));
    let mut facts: Vec<_> = spellings.split(", ").map(str::to_owned).collect();
    let long_spelling = spellings.rsplit(", ").next();
    let name = long_spelling
        .and_then(first_word)
        .expect("the line is not blank");
    if let Some(default) = bracketed(description, "default") {
        facts.push(format!("{name} defaults to {default}"));
    }
    if let Some(values) = bracketed(description, "possible values") {
        facts.extend(
            values
                .split(", ")
                .map(|value| format!("{name} takes {value}")),
        );
    }
    facts
}

/// The value in `[label: value]`.
fn bracketed<'t>(description: &'t str, label: &str) -> Option<&'t str> {
    let (_, after_label) = description.split_once(&format!("[{label}: "))?;
    let (value, _) = after_label.split_once(']')?;
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_default_and_value_of_a_flag_is_a_line() {
        assert_eq!(
            argument_facts("  -s, --size <N>   The lanes [default: 8] [possible values: 4, 8]"),
            [
                "-s",
                "--size <N>",
                "--size defaults to 8",
                "--size takes 4",
                "--size takes 8"
            ]
        );
        assert_eq!(argument_facts("  slotwise opt - -o -"), [""; 0]);
    }
}
