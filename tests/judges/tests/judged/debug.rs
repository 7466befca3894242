//! A front end's source-level debug information, through `opt` and `link`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use ir_core::{DebugEvent, Shader};
use ir_exec::Verdict;
use judges::{Pipeline, read_words};
use slotwise::{Options, Strip};

use crate::{Fixture, own_pipeline};

/// Between them they have calls, loops, early returns, switches, structs and arrays.
const CASES: [&str; 6] = [
    "inout-aliasing",
    "loop-swaps-values",
    "return-in-nested-loops",
    "struct-leaves-loop",
    "switch-fallthrough-continue",
    "varying-array-indirect",
];

impl Fixture {
    fn described(&self, name: &str) -> Pipeline {
        let mut pipeline = own_pipeline(name);
        for stage in &mut pipeline.stages {
            *stage = self.compile(&stage.with_extension(""), &["-gVS"]);
        }
        pipeline
    }

    fn compile_text(&self, name: &str, source: &str, flags: &[&str]) -> PathBuf {
        let path = self.new_path(Path::new(name));
        fs::write(&path, source).unwrap();
        self.compile(&path, flags)
    }
}

fn read(file: impl AsRef<Path>) -> Shader {
    ir_spirv::read_words(&read_words(file.as_ref()))
        .unwrap()
        .shader
}

/// The name and the line of each variable that has a value or a place somewhere.
fn variables_with_values(shader: &Shader) -> BTreeSet<(&str, u32)> {
    let records = shader
        .all_insts()
        .flat_map(|inst| shader.debug_records(inst));
    records
        .filter(|record| record.event != DebugEvent::Note)
        .filter(|record| shader.described_value(record.values[0]).is_some())
        .filter_map(|record| shader.source_variable(record.node))
        .map(|variable| (shader.name(variable.name), variable.line))
        .collect()
}

#[test]
fn it_stays_valid_and_true() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    for name in CASES {
        let pipeline = fixture.described(name);
        let original: Vec<Shader> = pipeline.stages.iter().map(read).collect();
        let mut results = vec![fixture.optimize_each(&pipeline, &Options::default())];
        if original.len() > 1 {
            results.push(fixture.link(&pipeline));
        }
        for files in results {
            let result: Vec<Shader> = files.iter().map(read).collect();
            let mut kept = result.iter().map(variables_with_values);
            assert!(kept.any(|variables| !variables.is_empty()), "{name}");
            let mut options = ir_exec::Options::default();
            options.seeds = 2;
            let [first, second] = [&original, &result].map(ir_exec::Pipeline::new);
            let verdict = ir_exec::compare(&first, &second, &options);
            assert!(matches!(verdict, Verdict::Same { .. }), "{name}: {verdict}");
        }
    }
}

const INLINED: &str = "#version 450
#extension GL_EXT_control_flow_attributes : require
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 color;
float twice(float half_of_it) { return half_of_it * 2.0; }
void main() {
    float size = twice(tint.x);
    float unused = tint.y * 3.0;
    [[dependency_length(4)]] for (float i = 0.0; i < tint.z; i++) size *= size;
    color = vec4(size); // größe
}
";

#[test]
fn text_calls_hints_and_used_variables_stay() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let file = fixture.compile_text("inlined.frag", INLINED, &["-gVS"]);
    let optimized = fixture.optimize(&file, &Options::default());
    let shader = read(&optimized);
    assert_eq!(
        variables_with_values(&shader),
        [("half_of_it", 5), ("i", 9), ("size", 7)].into()
    );
    assert!(shader.to_string().contains("// größe"));

    let listing = fixture.judges.disassemble(&optimized);
    let operands = listing.operands("OpExtInst");
    assert!(
        operands
            .iter()
            .flatten()
            .any(|word| word == "DebugInlinedAt")
    );
    assert_eq!(
        listing.operands("OpLoopMerge")[0][2..],
        ["DependencyLength", "4"]
    );

    let stripped = fixture.optimize(&file, &Options::default().strip(Strip::Debug));
    assert!(!read(&stripped).to_string().contains("größe"));
}
