//! The tool that slotwise is measured beside.

use std::path::Path;
use std::process::Command;

use judges::Judges;

pub(crate) fn spirv_opt(judges: &Judges, input: &Path, output: &Path) -> Command {
    let mut command = judges.tool("spirv-opt");
    command.args(["-O", "--target-env=vulkan1.4", "--scalar-block-layout"]);
    command.arg(input).arg("-o").arg(output);
    command
}
