//! `--list-operations`: a target's closed list.

use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;
use slotwise::Backend;
use slotwise::ir_backend::Operation;
use slotwise::ir_core::Stages;

/// An operation, and the stages that it can remain in.
#[derive(Serialize)]
struct Row {
    name: &'static str,
    /// For arithmetic, the widths that it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    widths: Option<String>,
    stages: Stages,
}

/// The list for all of the target's stages, as a table or as JSON.
pub(super) fn list<B: Backend>(key: &B::Key, as_json: bool) -> Result<String> {
    B::check_key(key)?;
    let rows = rows::<B>(key);
    if as_json {
        let json = serde_json::json!({ "target": B::NAME, "operations": rows });
        return Ok(format!("{json:#}\n"));
    }
    let every_stage: Stages = B::HARDWARE.stages.iter().copied().collect();
    let mut text = String::new();
    for row in rows {
        text += row.name;
        if let Some(widths) = row.widths {
            write!(text, " {widths}")?;
        }
        if row.stages != every_stage {
            write!(text, " (only in {})", row.stages)?;
        }
        text.push('\n');
    }
    Ok(text)
}

fn rows<B: Backend>(key: &B::Key) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for &stage in B::HARDWARE.stages {
        for operation in B::instruction_set(stage, key).operations() {
            let name = operation.name();
            let widths = match operation {
                Operation::Alu(_, widths) => Some(widths.to_string()),
                _ => None,
            };
            let stages = Stages::only(stage);
            let is_same = |row: &&mut Row| row.name == name && row.widths == widths;
            match rows.iter_mut().find(is_same) {
                Some(row) => row.stages = row.stages | stages,
                None => rows.push(Row {
                    name,
                    widths,
                    stages,
                }),
            }
        }
    }
    rows.sort_by_key(|row| (row.widths.is_none(), row.name));
    rows
}
