//! The command's flags, passes and JSON fields, as it shows them to a user.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::Result;
use serde_json::Value as Json;
use slotwise::Target;

use crate::workspace;

pub(super) fn listings() -> Result<[(String, BTreeSet<String>); 2]> {
    let binary = workspace::build("slotwise", "slotwise", "dev")?;
    let text = |args: &[&str]| workspace::run(Command::new(&binary).args(args));

    let mut flags = BTreeSet::new();
    let help = text(&["-h"])?;
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for command in commands
        .map_while(first_word)
        .filter(|command| *command != "help")
    {
        let help = text(&[command, "-h"])?;
        flags.extend(
            help.lines()
                .flat_map(arguments)
                .map(|flag| format!("{command} {flag}")),
        );
    }
    let passes = text(&["print", "--list-passes"])?;
    flags.extend(
        passes
            .lines()
            .filter_map(first_word)
            .map(|it| format!("print --passes {it}")),
    );

    // Between them, the project's own pipelines have every stage that a backend lowers.
    let scratch = tempfile::tempdir()?;
    let mut fields = BTreeSet::new();
    let mut add = |name: &str, json: String| {
        serde_json::from_str(&json).map(|json| add_fields(&mut fields, name, &json))
    };
    for pipeline in judges::own_pipelines() {
        let json = |args: &[&str]| {
            let mut command = Command::new(&binary);
            workspace::run(
                command
                    .current_dir(&scratch)
                    .args(args)
                    .arg("--json")
                    .args(&pipeline.stages),
            )
        };
        add("link --json: ", json(&["link", "-o", "linked"])?)?;
        if pipeline.name == "lit" {
            add("run --json: ", json(&["run"])?)?;
        }
        for target in Target::NAMES {
            // A target may lack a feature, such as 64-bit floats.
            if let Ok(layout) = json(&["compile", "--target", target]) {
                add(&format!("compile --target {target} --json: "), layout)?;
            }
        }
    }
    let list = workspace::root().join("examples/pipelines.txt");
    let mut batch = Command::new(&binary);
    batch
        .current_dir(&scratch)
        .args(["link", "--json", "-o", "linked", "--batch"])
        .arg(list);
    workspace::run(&mut batch)?
        .lines()
        .try_for_each(|line| add("link --json: ", line.to_owned()))?;
    for target in Target::NAMES {
        let key = text(&["compile", "--target", target, "--print-key"])?;
        add(&format!("compile --target {target} --print-key: "), key)?;
    }
    Ok([("command".to_owned(), flags), ("json".to_owned(), fields)])
}

fn first_word(line: &str) -> Option<&str> {
    line.split_whitespace().next()
}

/// The spellings, default and values of the argument that a line of `-h` is about.
fn arguments(line: &str) -> Vec<String> {
    let is_argument = line.starts_with("  ") && line.trim_start().starts_with(['-', '<', '[']);
    if !is_argument {
        return Vec::new();
    }
    let (head, help) = line
        .trim_start()
        .split_once("  ")
        .unwrap_or((line.trim_start(), ""));
    let mut found: Vec<_> = head.split(", ").map(str::to_owned).collect();
    let name = found
        .last()
        .and_then(|it| first_word(it))
        .unwrap_or_default()
        .to_owned();
    let note = |label| Some(help.split_once(label)?.1.split_once(']')?.0);
    found.extend(note("[default: ").map(|value| format!("{name} defaults to {value}")));
    let values = note("[possible values: ")
        .into_iter()
        .flat_map(|values| values.split(", "));
    found.extend(values.map(|value| format!("{name} takes {value}")));
    found
}

/// Adds the path and type of each leaf.
fn add_fields(fields: &mut BTreeSet<String>, path: &str, value: &Json) {
    let kind = match value {
        Json::Object(members) => {
            let add = |(name, value)| add_fields(fields, &format!("{path}.{name}"), value);
            return members.iter().for_each(add);
        }
        Json::Array(items) => {
            items
                .iter()
                .for_each(|item| add_fields(fields, &format!("{path}[]"), item));
            "list"
        }
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Number(_) => "number",
        Json::String(_) => "string",
    };
    fields.insert(format!("{path} {kind}"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_default_and_value_of_a_flag_is_a_line() {
        assert_eq!(
            arguments("  -s, --size <N>   The lanes [default: 8] [possible values: 4, 8]"),
            [
                "-s",
                "--size <N>",
                "--size defaults to 8",
                "--size takes 4",
                "--size takes 8"
            ]
        );
        assert_eq!(arguments("  slotwise opt - -o -"), [""; 0]);
    }

    #[test]
    fn each_field_is_a_line_with_its_type() {
        let mut fields = BTreeSet::new();
        add_fields(
            &mut fields,
            "",
            &serde_json::json!({ "io": [{ "at": 1 }, { "at": null }] }),
        );
        assert_eq!(
            Vec::from_iter(fields),
            [".io list", ".io[].at null", ".io[].at number"]
        );
    }
}
