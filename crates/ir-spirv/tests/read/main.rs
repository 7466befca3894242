//! The reader, on modules of our own.
//!
//! Each file in `cases/` continues the prelude of [`assemble`], and says with `filecheck`
//! directives what the IR must look like.

mod assemble;
mod bad_input;
mod scale;

use std::path::Path;

use pretty_assertions::assert_eq;

/// A file in `cases/`.
struct Case {
    name: String,
    text: String,
}

fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/read/cases");
    let mut paths: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
        .iter()
        .map(|path| Case {
            name: path.display().to_string(),
            text: std::fs::read_to_string(path).unwrap(),
        })
        .collect()
}

fn read(words: &[u32]) -> ir_spirv::Module {
    ir_spirv::read_words(words).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn each_case_reads_as_its_directives_say() {
    let mut failures = Vec::new();
    for Case { name, text } in cases() {
        let ir = match ir_spirv::read_words(&assemble::module(&text)) {
            Ok(module) => module.shader.to_string(),
            Err(error) => format!("error: {error}"),
        };
        let directives = format!("regex: V=%\\w+\n{text}");
        let checker = filecheck::CheckerBuilder::new()
            .text(&directives)
            .unwrap()
            .finish();
        assert!(!checker.is_empty(), "{name} checks nothing");
        if !checker.check(&ir, filecheck::NO_VARIABLES).unwrap() {
            failures.push(format!("{name}:\n{ir}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn each_case_survives_both_stored_forms() {
    for Case { name, text } in cases() {
        let shader = read(&assemble::module(&text)).shader;
        let printed = shader.to_string();
        let from_text = ir_core::text::parse(&printed, &[]).unwrap();
        assert_eq!(from_text.to_string(), printed, "{name}");
        let from_binary = ir_core::binary::read(&ir_core::binary::write(&shader), &[]).unwrap();
        assert_eq!(from_binary.to_string(), printed, "{name}");
    }
}

#[test]
fn what_the_writer_makes_of_each_case_reads_again() {
    for Case { name, text } in cases() {
        let written = ir_spirv::write(&read(&assemble::module(&text)).shader);
        let written = written.unwrap_or_else(|error| panic!("{name}: {error}"));
        ir_spirv::read_words(&written).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[test]
fn either_byte_order_gives_the_same_shader() {
    for Case { name, text } in cases() {
        let words = assemble::module(&text);
        let swapped: Vec<_> = words.iter().map(|word| word.swap_bytes()).collect();
        let expected = read(&words).shader.to_string();
        assert_eq!(read(&swapped).shader.to_string(), expected, "{name}");
        for order in [&words, &swapped] {
            let module = ir_spirv::read(&assemble::bytes(order)).unwrap();
            assert_eq!(module.shader.to_string(), expected, "{name}");
        }
    }
}

#[test]
fn debug_information_adds_no_instruction_and_no_warning() {
    let module = read(&assemble::module(
        r#"OpExtension "SPV_KHR_non_semantic_info"
        %info = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
        %file = OpString "blur.comp"
        %debug_source = OpExtInst %void %info 35 %file
        %line = OpExtInst %void %info 103 %debug_source %c2 %c2 %c1 %c1
        OpStore %out %b
        OpReturn"#,
    ));
    let shader = &module.shader;
    let plain = read(&assemble::module("OpStore %out %b\nOpReturn")).shader;
    let names = |shader: &ir_core::Shader| -> Vec<String> {
        shader
            .all_insts()
            .map(|inst| shader.op_name(inst).to_owned())
            .collect()
    };
    assert_eq!(names(shader), names(&plain));
    let store = shader
        .all_insts()
        .find(|&inst| shader.op_name(inst) == "store")
        .unwrap();
    let position = shader.position(shader.loc(store)).unwrap();
    assert_eq!(
        (shader.name(position.file), position.line, position.column),
        ("blur.comp", 2, 1)
    );
    assert!(module.warnings.is_empty());
}
