//! Lowered IR that the first release stored must still open.
//!
//! `stored/TARGET` has stages as that release's `compile` wrote them, in both forms. Together they
//! have each intrinsic that it could leave in that target's code. Never make them again.

use std::fs;
use std::path::Path;

use pretty_assertions::assert_eq;
use slotwise::Module;
use slotwise::ir_core::{IoForm, Shader};

fn open(path: &Path) -> Shader {
    let module = Module::from_bytes(&fs::read(path).unwrap());
    let shader = module
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
        .into_shader();
    shader.validate().unwrap();
    shader
}

/// The lines of the functions of some text IR.
fn code(text: &str) -> Vec<&str> {
    text.lines()
        .skip_while(|line| !line.starts_with("fn "))
        .collect()
}

#[test]
fn lowered_ir_of_the_first_release_opens_with_the_same_code() {
    for target in ["nak", "ir3", "brw", "aco"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/stored")
            .join(target);
        let files = fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let texts: Vec<_> = files
            .filter(|path| path.extension().unwrap() == "sir")
            .collect();
        assert!(!texts.is_empty());

        for path in texts {
            let stored = fs::read_to_string(&path).unwrap();
            for form in ["sir", "sirb"] {
                let shader = open(&path.with_extension(form));
                assert_eq!(shader.io_form, IoForm::Driver);
                assert_eq!(
                    code(&shader.to_string()),
                    code(&stored),
                    "{}",
                    path.display()
                );
            }
        }
    }
}
