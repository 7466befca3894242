//! Real and random pipelines behave on the hardware model as their sources do.

use std::fs;
use std::path::Path;

use ir_passes::algebra::freeze_spec_constants;

use crate::Case;

#[test]
fn the_hard_cases() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/judges/cases");
    let list = fs::read_to_string(folder.join("pipelines.txt")).unwrap();
    for line in list.lines().filter(|line| !line.starts_with('#')) {
        println!("{line}");
        let read = |file| ir_spirv::read(&fs::read(folder.join(file)).unwrap()).unwrap().shader;
        let mut stages: Vec<_> = line.split_whitespace().map(read).collect();
        stages.iter_mut().for_each(|stage| _ = freeze_spec_constants(stage).unwrap());
        stages.sort_by_key(ir_core::Shader::stage);
        Case::of(stages).layout();
    }
}

#[test]
fn generated_programs() {
    for seed in 0..6 {
        println!("seed {seed}");
        let lanes = format!("subgroup_size={}", 32 << (seed % 2));
        Case::of(generator::pipeline(seed)).with(&lanes).layout();
        Case::of(vec![generator::compute(seed)]).with(&lanes).checked();
    }
}
