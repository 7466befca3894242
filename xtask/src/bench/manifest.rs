//! `build` on the example project, beside `spirv-opt -O` on the same permutations.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;
use slotwise::Module;
use slotwise::ir_core::Attr;

use super::Timer;
use super::table::{self, Row};
use crate::measure::process::Cost;
use crate::workspace;

const PROJECT: &str = "examples/ninja";
const SOURCES: [&str; 3] = ["mesh.vert", "material.frag", "debug.frag"];
/// It runs its passes in this order, so the constants are ordinary ones before `-O` sees them.
const PEER_FLAGS: [&str; 4] = [
    "--freeze-spec-const",
    "--fold-spec-const-op-composite",
    "-O",
    "--target-env=vulkan1.3",
];

/// As much of a build's index as says what was built.
#[derive(Deserialize)]
struct Index {
    results: Vec<Permutation>,
}

#[derive(Deserialize)]
struct Permutation {
    constants: serde_json::Map<String, serde_json::Value>,
    stages: Vec<Stage>,
}

#[derive(Deserialize)]
struct Stage {
    source: String,
}

pub(super) fn report(timer: &Timer) -> Result<()> {
    let judges = workspace::judges()?;
    let project = workspace::root().join(PROJECT);
    let modules = timer.fresh_output();
    std::fs::create_dir(&modules)?;
    for name in SOURCES {
        let module = modules.join(format!("{name}.spv"));
        judges
            .compile_glsl(&project.join(name), &[], &module)
            .map_err(anyhow::Error::msg)?;
    }
    let configure = |command: &mut Command, output: &Path| {
        command
            .arg("build")
            .arg(project.join("shaders.toml"))
            .args(["-j", "1"]);
        command
            .arg("--input-dir")
            .arg(&modules)
            .arg("-o")
            .arg(output);
    };
    let built = timer.fresh_output();
    let mut first = timer.slotwise();
    configure(&mut first, &built);
    workspace::run(&mut first)?;
    let index: Index = serde_json::from_slice(&std::fs::read(built.join("shaders.json"))?)?;
    let ours = timer.median_cost(|command| configure(command, &timer.fresh_output()))?;

    let mut every_stage = Cost::default();
    let mut distinct_stages = Cost::default();
    let mut seen = HashSet::new();
    for permutation in &index.results {
        for Stage { source } in &permutation.stages {
            let input = modules.join(source);
            let defaults = defaults_for(&input, permutation)?;
            let mut spirv_opt = judges.tool("spirv-opt");
            spirv_opt
                .args(["--set-spec-const-default-value", &defaults])
                .args(PEER_FLAGS);
            spirv_opt.arg(&input).arg("-o").arg(timer.fresh_output());
            let cost = Cost::of(&mut spirv_opt)?;
            every_stage.add(cost);
            if seen.insert((source, defaults)) {
                distinct_stages.add(cost);
            }
        }
    }
    ensure!(
        every_stage.failures + ours.failures == 0,
        "a tool failed on {PROJECT}"
    );

    println!("\n{} permutations of {PROJECT}", index.results.len());
    table::print_heading();
    Row::of_cost(every_stage).print("spirv-opt -O, each stage of each");
    Row::of_cost(ours)
        .against(every_stage.cpu_seconds)
        .print("slotwise build -j 1");
    Row::of_cost(distinct_stages)
        .print(&format!("spirv-opt -O, the {} distinct stages", seen.len()));
    Row::of_cost(ours)
        .against(distinct_stages.cpu_seconds)
        .print("slotwise build -j 1");
    Ok(())
}

/// The values of those constants that a module has, as `spirv-opt` takes them: `0:true 1:4`.
fn defaults_for(module: &Path, permutation: &Permutation) -> Result<String> {
    let module = Module::from_bytes(&std::fs::read(module)?)?;
    let shader = module.shader();
    let mut pairs = Vec::new();
    for spec in shader.specs() {
        let value = permutation.constants.get(shader.name(shader[spec].name));
        if let Some((id, value)) = shader[spec].attrs.get(Attr::SpecId).zip(value) {
            pairs.push(format!("{id}:{value}"));
        }
    }
    Ok(pairs.join(" "))
}
