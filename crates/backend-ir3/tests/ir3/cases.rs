//! The pipelines that are written to trip a compiler up.

use std::path::Path;

use backend_ir3::{Key, Options, compile};
use ir_core::Shader;

use crate::Trial;

#[test]
fn every_case_keeps_its_results_or_needs_doubles() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/judges/cases");
    let list = std::fs::read_to_string(folder.join("pipelines.txt")).unwrap();
    let load = |file| {
        let mut shader = ir_spirv::read(&std::fs::read(folder.join(file)).unwrap()).unwrap().shader;
        ir_passes::algebra::freeze_spec_constants(&mut shader).unwrap();
        shader
    };
    let mut verified = 0;
    for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut source: Vec<Shader> = line.split_whitespace().map(load).collect();
        source.sort_by_key(Shader::stage);
        if line.starts_with("double-") {
            let error = compile(source, &Key::default(), &Options::default(), &mut ()).unwrap_err();
            assert!(error.to_string().contains("f64"), "{error}");
            continue;
        }
        for separate in [false, true] {
            Trial::new(source.clone(), Key::default(), separate).assert_same((line, separate));
        }
        verified += 1;
    }
    assert!(verified >= 19, "{verified}");
}
