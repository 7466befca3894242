//! The path and type of each JSON field that the command writes for the project's own pipelines.
//!
//! Between them, those pipelines have every stage that a backend lowers.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::Value as Json;
use slotwise::Target;

use super::Lines;
use crate::workspace::{self, root};

pub(super) fn lines(slotwise: &Path) -> Result<Lines> {
    let scratch = tempfile::tempdir()?;
    let command = |args: &[&str]| {
        let mut command = Command::new(slotwise);
        command.current_dir(&scratch).args(args);
        command
    };
    let mut lines = Lines::new();
    let mut add = |label: &str, text: &str| -> Result<()> {
        add_fields(
            &mut lines,
            &format!("{label}: "),
            &serde_json::from_str(text)?,
        );
        Ok(())
    };

    for pipeline in judges::own_pipelines() {
        let json_of =
            |args: &[&str]| workspace::run(command(args).arg("--json").args(&pipeline.stages));
        add("link --json", &json_of(&["link", "-o", "linked"])?)?;
        if pipeline.name == "lit" {
            add("run --json", &json_of(&["run"])?)?;
        }
        for target in Target::NAMES {
            // A target may lack a feature, such as 64-bit floats.
            if let Ok(layout) = json_of(&["compile", "--target", target]) {
                add(&format!("compile --target {target} --json"), &layout)?;
            }
        }
    }

    let mut batch = command(&["link", "--json", "-o", "linked", "--batch"]);
    batch.arg(root().join("examples/pipelines.txt"));
    for report in workspace::run(&mut batch)?.lines() {
        add("link --json", report)?;
    }
    let manifest = root().join("examples/shaders.toml");
    workspace::run(command(&["build", "-o", "built"]).arg(manifest))?;
    let index = std::fs::read(scratch.path().join("built/shaders.json"))?;
    add(
        "build index",
        &without_own_names(serde_json::from_slice(&index)?),
    )?;
    for target in Target::NAMES {
        let args = ["compile", "--target", target, "--print-key"];
        add(&args.join(" "), &workspace::run(&mut command(&args))?)?;
    }
    Ok(lines)
}

/// A build's index, with its tables emptied whose keys are the project's own names.
fn without_own_names(mut index: Json) -> String {
    index["files"] = serde_json::json!({});
    for result in index["results"].as_array_mut().into_iter().flatten() {
        result["constants"] = serde_json::json!({});
    }
    index.to_string()
}

/// Adds a line for each list and each scalar in `value`, which is at `path`.
fn add_fields(lines: &mut Lines, path: &str, value: &Json) {
    let kind = match value {
        Json::Object(members) => {
            for (name, member) in members {
                add_fields(lines, &format!("{path}.{name}"), member);
            }
            return;
        }
        Json::Array(items) => {
            for item in items {
                add_fields(lines, &format!("{path}[]"), item);
            }
            "list"
        }
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Number(_) => "number",
        Json::String(_) => "string",
    };
    lines.insert(format!("{path} {kind}"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_field_is_a_line_with_its_type() {
        let mut lines = Lines::new();
        let json = serde_json::json!({ "io": [{ "at": 1 }, { "at": null }] });
        add_fields(&mut lines, "", &json);
        assert_eq!(
            Vec::from_iter(lines),
            [".io list", ".io[].at null", ".io[].at number"]
        );
    }
}
