//! The rules of debug information. Values may be out of scope, since that only optimises them out.

use super::{Culprit, ValidationError, Verdict, require};
use crate::{DebugEvent, DebugNode, DebugOperand, DebugRecord, Handle, Inst, Loc, Shader};

pub(super) fn check_debug_info(shader: &Shader) -> Result<(), ValidationError> {
    if !shader.has_debug_info() {
        return Ok(());
    }
    for node in shader.debug_nodes() {
        check_node(shader, node)
            .map_err(|rule| ValidationError::new(shader, Culprit::DebugNode(node), rule))?;
    }
    for inst in shader.all_insts() {
        check_inst(shader, inst)
            .map_err(|rule| ValidationError::new(shader, Culprit::Inst(inst), rule))?;
    }
    Ok(())
}

fn exists(shader: &Shader, node: DebugNode) -> bool {
    node.index() < shader.debug_nodes().len()
}

fn check_node(shader: &Shader, node: DebugNode) -> Verdict {
    let are_known = shader[node].operands.iter().all(|&operand| match operand {
        DebugOperand::Node(other) => exists(shader, other),
        _ => true,
    });
    require(are_known, "it names a node that does not exist")?;
    // Passes drop and copy nodes freely, which only these sets allow.
    let set = shader.name(shader[node].set);
    require(
        set.is_empty() || set.starts_with("NonSemantic."),
        "its set's name does not start with `NonSemantic.`",
    )
}

fn check_loc(shader: &Shader, loc: Loc) -> Verdict {
    let mut nodes = shader.debug_place(loc).nodes();
    require(
        nodes.all(|node| exists(shader, node)),
        "its place names a debug node that does not exist",
    )
}

fn check_inst(shader: &Shader, inst: Inst) -> Verdict {
    check_loc(shader, shader.loc(inst))?;
    shader
        .debug_records(inst)
        .try_for_each(|record| check_record(shader, record))
}

fn check_record(shader: &Shader, record: &DebugRecord) -> Verdict {
    check_loc(shader, record.loc)?;
    let mut nodes = record.expression.into_iter().chain([record.node]);
    require(
        nodes.all(|node| exists(shader, node)),
        "a debug record before it names a node that does not exist",
    )?;
    let operands = shader[record.node].operands.iter();
    let expected = match record.event {
        DebugEvent::Note => operands
            .filter(|&&operand| operand == DebugOperand::Src)
            .count(),
        _ => 1,
    };
    require(
        record.values.len() == expected,
        "a debug record before it has the wrong number of values",
    )
}
