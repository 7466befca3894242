//! `opt` on one file.

use crate::{Finished, Scratch, byte_swapped, holds_name, with_unknown_opcode};

#[test]
fn each_way_in_and_out_gives_the_same_bytes() {
    let scratch = Scratch::new();
    let original = scratch.read("examples/lit.frag.spv");
    scratch.ok("opt examples/lit.frag.spv -o new/folder/a.spv");
    let expected = scratch.read("new/folder/a.spv");
    assert!(expected.len() < original.len());

    for arguments in ["opt - -o -", "opt -o -"] {
        let result = Finished::with_input(&mut scratch.command(arguments), &original);
        assert_eq!(result.stdout, expected);
    }
    scratch.ok("opt examples/lit.frag.spv -o new");
    assert_eq!(scratch.read("new/lit.frag.spv"), expected);
    scratch.write("big.spv", byte_swapped(&original));
    assert_eq!(scratch.ok_bytes("opt big.spv -o -"), expected);
    scratch.ok("opt examples/lit.frag.spv -o examples/lit.frag.spv");
    assert_eq!(scratch.read("examples/lit.frag.spv"), expected);
}

#[test]
fn an_old_output_gets_the_right_bytes_and_a_new_time() {
    let scratch = Scratch::new();
    scratch.ok("opt examples/lit.frag.spv -o a.spv");
    let right = scratch.read("a.spv");
    let mut wrong = right.clone();
    wrong[right.len() - 1] ^= 1;
    for old in [&right, &wrong] {
        scratch.write("a.spv", old);
        let file = std::fs::File::options()
            .write(true)
            .open(scratch.path("a.spv"))
            .unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        drop(file);
        scratch.ok("opt examples/lit.frag.spv -o a.spv");
        assert_eq!(scratch.read("a.spv"), right);
        let metadata = scratch.path("a.spv").metadata().unwrap();
        assert!(metadata.modified().unwrap() > std::time::UNIX_EPOCH);
    }
}

#[test]
#[cfg(unix)]
fn a_replaced_file_keeps_its_link_and_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    scratch.write("real.spv", "old");
    std::fs::set_permissions(scratch.path("real.spv"), PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("real.spv", scratch.path("link.spv")).unwrap();
    scratch.ok("opt examples/lit.frag.spv -o link.spv");
    assert!(scratch.path("link.spv").is_symlink());
    assert!(scratch.read("real.spv").len() > 100);
    let permissions = scratch.path("real.spv").metadata().unwrap().permissions();
    assert_eq!(permissions.mode() & 0o777, 0o640);
}

#[test]
fn a_constant_is_baked_by_name_or_id_and_the_rest_stay() {
    let scratch = Scratch::new();
    scratch.ok("opt examples/lit.frag.spv --spec SPECULAR=false -o name.sir");
    scratch.ok("opt examples/lit.frag.spv --spec 0=false -o id.sir");
    let text = scratch.read_text("name.sir");
    assert_eq!(scratch.read("id.sir"), text.as_bytes());
    assert!(!text.contains("SPECULAR"), "{text}");
    assert!(!text.contains("fpow"), "{text}");
    assert!(text.contains("SHININESS"), "{text}");
    let pruned = "opt examples/lit.frag.spv --spec 0=false --remove-unused -o pruned.sir";
    scratch.ok(pruned);
    assert!(!scratch.ok("print pruned.sir").contains("SHININESS"));
}

#[test]
fn the_flags_of_spirv_opt_are_taken() {
    let scratch = Scratch::new();
    let plain = scratch.ok_bytes("opt examples/lit.frag.spv -o -");
    for flags in [
        "-O",
        "-Os --target-env=vulkan1.3 --scalar-block-layout --skip-validation",
        "--preserve-bindings --preserve-interface --preserve-spec-constants --validate-after-all",
        "--max-id-bound=5000000 --before-hlsl-legalization --loop-invariant-code-motion",
        "--set-spec-const-default-value=77:1",
        "--merge-return --ccp --scalar-replacement=100 --ccp --scalar-replacement",
    ] {
        let result = scratch.run(&format!("opt {flags} examples/lit.frag.spv -o -"));
        assert!(result.stdout == plain, "{flags}: {}", result.stderr);
    }
    assert!(
        scratch
            .ok("opt --version")
            .contains(env!("CARGO_PKG_VERSION"))
    );
    let old = "opt --target-env=vulkan1.1 examples/lit.frag.spv -o -";
    scratch.refuses(old, 1, &["lit.frag.spv", "SPIR-V 1.6", "vulkan1.1"]);
}

#[test]
fn new_defaults_and_freezing_do_what_spec_does() {
    let scratch = Scratch::new();
    let mut command = scratch.command("opt examples/lit.frag.spv -o - --freeze-spec-const");
    command.args(["--set-spec-const-default-value", "0:false 0x1:0x1p3"]);
    let frozen = Finished::of(&mut command);
    let baked = scratch.ok_bytes("opt examples/lit.frag.spv -o - --spec 0=false --spec 1=8");
    assert_eq!(frozen.status, Some(0));
    assert_eq!(frozen.stdout, baked);
}

#[test]
fn every_form_can_be_stripped() {
    let scratch = Scratch::new();
    // A variable, a struct, a member and a specialisation constant.
    let names = ["albedo", "Light", "fog_colour", "SHININESS"];
    for output in ["a.spv", "a.sir", "a.sirb", "A.SIR"] {
        let names_held = |flags| {
            scratch.ok(&format!("opt examples/lit.frag.spv -o {output}{flags}"));
            let file = scratch.read(output);
            names.map(|name| holds_name(&file, name))
        };
        assert_eq!(names_held(""), [true; 4], "{output}");
        assert_eq!(names_held(" --strip-debug"), [false; 4], "{output}");
        scratch.ok(&format!(
            "diff examples/lit.frag.spv --against {output} --strict"
        ));
    }
    assert!(scratch.read("A.SIR").starts_with(b"slotwise-ir"));
}

#[test]
fn ir_that_spirv_cannot_express_can_be_stripped() {
    let scratch = Scratch::new();
    scratch.ok("print examples/lit.frag.spv --passes optimize,lower_io_semantics -o semantic.sir");
    scratch.ok("opt semantic.sir --strip-debug -o stripped.sir");
    let stripped = scratch.ok("print stripped.sir");
    assert!(stripped.contains("store_output"), "{stripped}");
    assert!(!stripped.contains("albedo"), "{stripped}");
}

#[test]
fn a_module_with_an_unknown_opcode_is_copied_with_a_warning() {
    let scratch = Scratch::new();
    let bytes = with_unknown_opcode(&scratch.read("examples/lit.frag.spv"));
    scratch.write("new.spv", &bytes);
    let result = scratch.run("opt new.spv -o -");
    assert_eq!(result.status, Some(0), "{}", result.stderr);
    assert!(result.stdout == bytes, "{}", result.stderr);
    assert!(result.stderr.starts_with("warning: new.spv: "));
    assert!(result.stderr.contains("copied"));
    scratch.refuses("opt new.spv --spec 0=true -o -", 1, &["new.spv", "65520"]);
}

#[test]
fn passes_can_be_watched() {
    let scratch = Scratch::new();
    let log = |flags| {
        scratch
            .run(&format!("opt examples/lit.frag.spv -o a.spv {flags}"))
            .stderr
    };
    let count = |flags| log(flags).matches("; after ").count();
    assert_eq!(count("--print-after inline"), 1);
    assert!(count("--print-changed") >= 2);
    assert!(count("--print-changed") < count("--print-after all"));
    assert_eq!(log("--print-all"), log("--print-after all"));
    assert!(log("--print-after polish").starts_with("warning: no pass `polish` ran"));
    assert!(
        log("--time-passes")
            .lines()
            .any(|line| line.ends_with("1        1  inline"))
    );
    assert!(log("--trace").contains("optimize"));
}
