//! `opt` on one file.

use crate::{Desk, Ran};

#[test]
fn each_way_in_and_out_gives_the_same_bytes() {
    let desk = Desk::new();
    let original = desk.read("examples/lit.frag.spv");
    desk.ok("opt examples/lit.frag.spv -o new/folder/a.spv");
    let expected = desk.read("new/folder/a.spv");
    assert!(expected.len() < original.len());

    assert_eq!(
        Ran::of(&mut desk.command("opt - -o -"), &original).stdout,
        expected
    );
    assert_eq!(
        Ran::of(&mut desk.command("opt -o -"), &original).stdout,
        expected
    );
    desk.ok("opt examples/lit.frag.spv -o new");
    assert_eq!(desk.read("new/lit.frag.spv"), expected);
    desk.write(
        "big.spv",
        original
            .chunks(4)
            .flat_map(|word| word.iter().rev())
            .copied()
            .collect::<Vec<_>>(),
    );
    assert_eq!(desk.run("opt big.spv -o -").stdout, expected);
    desk.ok("opt examples/lit.frag.spv -o examples/lit.frag.spv");
    assert_eq!(desk.read("examples/lit.frag.spv"), expected);
}

#[test]
fn an_old_output_gets_the_right_bytes_and_a_new_time() {
    let desk = Desk::new();
    desk.ok("opt examples/lit.frag.spv -o a.spv");
    let right = desk.read("a.spv");
    let mut wrong = right.clone();
    wrong[right.len() - 1] ^= 1;
    for old in [&right, &wrong] {
        desk.write("a.spv", old);
        let file = std::fs::File::options()
            .write(true)
            .open(desk.path("a.spv"))
            .unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        drop(file);
        desk.ok("opt examples/lit.frag.spv -o a.spv");
        assert_eq!(desk.read("a.spv"), right);
        assert!(desk.path("a.spv").metadata().unwrap().modified().unwrap() > std::time::UNIX_EPOCH);
    }
}

#[test]
#[cfg(unix)]
fn a_replaced_file_keeps_its_link_and_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::new();
    desk.write("real.spv", "old");
    std::fs::set_permissions(desk.path("real.spv"), PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("real.spv", desk.path("link.spv")).unwrap();
    desk.ok("opt examples/lit.frag.spv -o link.spv");
    assert!(desk.path("link.spv").is_symlink() && desk.read("real.spv").len() > 100);
    assert_eq!(
        desk.path("real.spv")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
}

#[test]
fn a_constant_is_baked_by_name_or_id_and_the_rest_stay() {
    let desk = Desk::new();
    desk.ok("opt examples/lit.frag.spv --spec SPECULAR=false -o name.sir");
    desk.ok("opt examples/lit.frag.spv --spec 0=false -o id.sir");
    let text = String::from_utf8(desk.read("name.sir")).unwrap();
    assert_eq!(desk.read("id.sir"), text.as_bytes());
    assert!(
        !text.contains("SPECULAR") && !text.contains("fpow") && text.contains("SHININESS"),
        "{text}"
    );
    let pruned = "opt examples/lit.frag.spv --spec 0=false --remove-unused -o pruned.sir";
    desk.ok(pruned);
    assert!(!desk.ok("print pruned.sir").contains("SHININESS"));
}

#[test]
fn the_flags_of_spirv_opt_are_taken() {
    let desk = Desk::new();
    let plain = desk.run("opt examples/lit.frag.spv -o -").stdout;
    for flags in [
        "-O",
        "-Os --target-env=vulkan1.3 --scalar-block-layout --skip-validation",
        "--preserve-bindings --preserve-interface --preserve-spec-constants --validate-after-all",
        "--max-id-bound=5000000 --before-hlsl-legalization --loop-invariant-code-motion",
        "--set-spec-const-default-value=77:1",
        "--merge-return --ccp --scalar-replacement=100 --ccp --scalar-replacement",
    ] {
        let ran = desk.run(&format!("opt {flags} examples/lit.frag.spv -o -"));
        assert!(ran.stdout == plain, "{flags}: {}", ran.stderr);
    }
    assert!(desk.ok("opt --version").contains(env!("CARGO_PKG_VERSION")));
    let old = "opt --target-env=vulkan1.1 examples/lit.frag.spv -o -";
    desk.refuses(old, 1, &["lit.frag.spv", "SPIR-V 1.6", "vulkan1.1"]);

    let stripped = desk
        .run("opt --strip-debug examples/lit.frag.spv -o -")
        .stdout;
    let is_named = |bytes: &[u8]| bytes.windows(6).any(|window| window == b"albedo");
    assert!(is_named(&plain) && !is_named(&stripped) && !stripped.is_empty());

    let mut command = desk.command("opt examples/lit.frag.spv -o - --freeze-spec-const");
    let frozen = Ran::of(
        command.args(["--set-spec-const-default-value", "0:false 0x1:0x1p3"]),
        &[],
    );
    assert_eq!(
        frozen.stdout,
        desk.run("opt examples/lit.frag.spv -o - --spec 0=false --spec 1=8")
            .stdout
    );
    assert_eq!(frozen.status, Some(0));
}

#[test]
fn a_module_with_an_unknown_opcode_is_copied_with_a_warning() {
    let desk = Desk::new();
    let mut bytes = desk.read("examples/lit.frag.spv");
    let before_the_end = bytes.len() - 4;
    bytes.splice(
        before_the_end..before_the_end,
        0x0001_fff0_u32.to_le_bytes(),
    );
    desk.write("new.spv", &bytes);
    let ran = desk.run("opt new.spv -o -");
    assert!(
        ran.status == Some(0) && ran.stdout == bytes,
        "{}",
        ran.stderr
    );
    assert!(ran.stderr.starts_with("warning: new.spv: ") && ran.stderr.contains("copied"));
    desk.refuses("opt new.spv --spec 0=true -o -", 1, &["new.spv", "65520"]);
}

#[test]
fn passes_can_be_watched() {
    let desk = Desk::new();
    let log = |flags| {
        desk.run(&format!("opt examples/lit.frag.spv -o a.spv {flags}"))
            .stderr
    };
    let count = |flags| log(flags).matches("; after ").count();
    assert_eq!(count("--print-after inline"), 1);
    assert!((2..count("--print-after all")).contains(&count("--print-changed")));
    assert_eq!(log("--print-all"), log("--print-after all"));
    assert!(log("--print-after polish").starts_with("warning: no pass `polish` ran"));
    assert!(
        log("--time-passes")
            .lines()
            .any(|line| line.ends_with("1        1  inline"))
    );
    assert!(log("--trace").contains("optimize"));
}
