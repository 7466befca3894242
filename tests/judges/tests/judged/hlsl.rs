//! The raw output of DXC and glslang comes out legal, or gives an error that names its line.

use std::fs;
use std::path::{Path, PathBuf};

use ir_core::Shader;
use ir_exec::{Pipeline, Verdict};
use judges::read_words;
use slotwise::{Options, Strip};

use crate::Fixture;

const RAW: &[&str] = &[
    "-D",
    "-Od",
    "-g",
    "-e",
    "main",
    "-S",
    "frag",
    "--target-env",
    "vulkan1.0",
];

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("hlsl")
        .join(name)
}

fn files(name: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder(name)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    assert!(!paths.is_empty());
    paths
}

fn legalizing() -> Options {
    Options::default().legalize_hlsl(true)
}

fn read(file: &Path) -> Shader {
    ir_spirv::read_words(&read_words(file)).unwrap().shader
}

fn compare(first: &Shader, second: &Shader) -> Verdict {
    let options = ir_exec::Options::default();
    ir_exec::compare(&Pipeline::of(first), &Pipeline::of(second), &options)
}

#[test]
fn raw_modules_come_out_valid_and_behave_alike() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let sources = files("legal", "hlsl");
    let compiled = sources.iter().map(|source| fixture.compile(source, RAW));
    for raw in compiled.chain(files("dxc", "spv")) {
        let name = raw.display();
        let is_legal_as_it_is = fixture.judges.validate(&raw).is_ok();
        assert!(!is_legal_as_it_is, "{name} tests nothing");
        let legal = read(&fixture.optimize(&raw, &legalizing()));
        match compare(&read(&raw), &legal) {
            Verdict::Same { .. } => {}
            // The next test has these.
            Verdict::NotChecked(why) if why.contains("interpolates a copy") => {}
            verdict => panic!("{name}: {verdict}"),
        }
    }
}

#[test]
fn an_interpolated_copy_is_the_interpolated_input() {
    const SAME_IN_GLSL: &str = "#version 450
        layout(location = 0) in vec4 color;
        layout(location = 1) in vec2 uv[2];
        layout(location = 0) out vec4 result;
        void main() {
            vec2 sum = interpolateAtCentroid(uv[1]) + interpolateAtCentroid(color).zx;
            result = vec4(sum, interpolateAtSample(color, 2).y, 1);
        }";
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let source = fixture.new_path(Path::new("same.frag"));
    fs::write(&source, SAME_IN_GLSL).unwrap();
    let expected = read(&fixture.compile(&source, &[]));
    let raw = fixture.compile(&folder("legal/interpolate-parts.hlsl"), RAW);
    // No flag is needed for what no device could take.
    let legal = read(&fixture.optimize(&raw, &Options::default()));
    let verdict = compare(&expected, &legal);
    assert!(matches!(verdict, Verdict::Same { .. }), "{verdict}");
}

#[test]
fn variables_are_passed_by_reference() {
    const EXPECTED: &str = "
        shader compute
        struct $Pair [block] {
          first: u32 [offset=0]
          second: u32 [offset=16]
        }
        var ssbo @pair: $Pair [set=0, binding=0]
        fn @main() {
          %both: $Pair = construct 2, 6
          store @pair, %both
        }";
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let raw = fixture.new_path(Path::new("by-reference.spv"));
    let mut assembler = fixture.judges.tool("spirv-as");
    assembler.args(["--target-env", "vulkan1.0"]);
    judges::run(
        assembler
            .arg(folder("by-reference.spvasm"))
            .arg("-o")
            .arg(&raw),
    )
    .unwrap();
    let legal = read(&fixture.optimize(&raw, &legalizing()));
    let verdict = compare(&ir_core::text::parse(EXPECTED, &[]).unwrap(), &legal);
    assert!(matches!(verdict, Verdict::Same { .. }), "{verdict}");
}

#[test]
fn what_cannot_be_made_legal_names_its_line() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    for source in files("illegal", "hlsl") {
        let text = fs::read_to_string(&source).unwrap();
        let (line, words) = (1..)
            .zip(text.lines())
            .find_map(|(number, line)| Some((number, line.split_once("// error: ")?.1)))
            .unwrap();
        let raw = read_words(&fixture.compile(&source, RAW));
        let error = slotwise::optimize(&raw, &legalizing().strip(Strip::Debug)).unwrap_err();
        let message = error.to_string();
        assert!(message.contains(words), "{message}");
        assert!(message.contains(&format!(".hlsl:{line})")), "{message}");
    }
}
