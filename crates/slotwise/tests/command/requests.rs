//! Exit status 0 means that all that was asked was done.

use crate::{Desk, LIT, Ran};

fn with_closed_pipe(desk: &Desk, arguments: &str) -> Ran {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Ran::of(desk.command(arguments).stdout(writer), &[])
}

#[test]
fn a_closed_pipe_loses_no_file_and_hides_no_failure() {
    const LINES: usize = 20;
    let desk = Desk::new();
    desk.write("tiny.sir", "shader compute\nfn @main() {\n}\n");
    let good = "tiny.sir\n".repeat(LINES);
    desk.write("good.txt", &good);
    desk.write("bad.txt", good + "missing.spv\n");
    for (list, status) in [("good", 0), ("bad", 1)] {
        let ran = with_closed_pipe(&desk, &format!("link --batch {list}.txt -o {list} --json"));
        assert_eq!(
            (ran.status, desk.names(list).len()),
            (Some(status), LINES),
            "{ran:?}"
        );
    }

    let ran = with_closed_pipe(&desk, &format!("link {LIT} -o out --report -"));
    assert_eq!((ran.status, desk.names("out").len()), (Some(0), 2));
    desk.ok("opt examples/blur.comp.spv --spec RADIUS=1 -o narrow.spv");
    let ran = with_closed_pipe(&desk, "diff examples/blur.comp.spv --against narrow.spv");
    assert_eq!(ran.status, Some(1));
}

#[test]
fn a_flag_that_would_be_dropped_is_refused() {
    let desk = Desk::new();
    for arguments in [
        "opt a -o b -o c",
        "link --batch a --batch b -o out",
        "link a -o b --report c --report d",
        "compile -t nak -t brw a",
        "compile -t nak --key-file a --key-file b --print-key",
        "compile -t nak --print-key -o out",
        "print a -o b -o c",
        "print --list-passes -o a",
        "run a --inputs b --inputs c",
        "run a --seed 1 --seed 2",
        "diff --batch a --batch b --against examples",
        "opt a -o b --strict",
        "opt a -o b --set-spec-const-default-value 1:1\t0x1:2",
    ] {
        assert_eq!(desk.run(arguments).status, Some(2), "{arguments}");
    }
}

#[test]
fn a_switch_and_a_limit_may_be_repeated() {
    let desk = Desk::new();
    let twice = "-O -Os -Os --exact --strip-debug --skip-validation -j 1 --target-env=vulkan1.3";
    desk.ok(&format!(
        "opt examples/lit.frag.spv -o a.spv {twice} {twice}"
    ));
    desk.ok("--trace run examples/lit.vert.spv --trace --trace --json --json --step-limit 1 --step-limit 1e6");
    let both = "opt examples/lit.frag.spv -o a.spv --target-env=vulkan1.0 --target-env=vulkan1.3";
    desk.refuses(both, 1, &["vulkan1.0"]);
}

#[test]
fn a_module_that_is_copied_meets_each_request_or_fails() {
    let desk = Desk::new();
    let mut bytes = desk.read("examples/lit.frag.spv");
    let before_the_end = bytes.len() - 4;
    bytes.splice(
        before_the_end..before_the_end,
        0x0001_fff0_u32.to_le_bytes(),
    );
    desk.write("in/new.spv", &bytes);

    desk.refuses(
        "opt in/new.spv -o a.spv --target-env=vulkan1.0",
        1,
        &["1.6", "vulkan1.0"],
    );
    desk.refuses("opt in/new.spv -o a.spv --remove-unused", 1, &["65520"]);
    desk.refuses(
        "opt in/new.spv -o a.spv --verify --strict",
        1,
        &["not checked"],
    );
    assert!(!desk.path("a.spv").exists());
    let ran = desk.run("opt in -o out --verify --target-env=vulkan1.3");
    assert!(
        ran.status == Some(0) && ran.stderr.ends_with("verified 0, not checked 1\n"),
        "{ran:?}"
    );
}

#[test]
fn strict_verification_fails_for_what_cannot_be_run() {
    let desk = Desk::new();
    desk.write("idle.sir", "shader vertex\nfn @main() {\n}\n");
    for command in ["opt", "link", "compile -t nak"] {
        desk.refuses(
            &format!("{command} idle.sir -o out --verify --strict"),
            1,
            &["idle.sir: not checked"],
        );
        assert!(!desk.path("out").exists());
        desk.ok(&format!(
            "{command} examples/lit.vert.spv -o checked/ --verify --strict"
        ));
    }
}

#[test]
fn stored_ir_is_stripped_too() {
    let desk = Desk::new();
    for name in ["a.sir", "a.sirb", "A.SIR"] {
        let has_name = |flags| {
            desk.ok(&format!("opt examples/lit.frag.spv -o {name}{flags}"));
            desk.read(name).windows(6).any(|window| window == b"albedo")
        };
        assert_eq!(
            ["", " --strip-debug"].map(has_name),
            [true, false],
            "{name}"
        );
    }
    assert!(desk.read("A.SIR").starts_with(b"slotwise-ir"));
}

#[test]
fn a_batch_never_compares_a_file_with_itself() {
    let desk = Desk::new();
    let absolute = desk.path("examples/lit.vert.spv").display().to_string();
    desk.write("empty/nothing", "");
    desk.write("lists/absolute.txt", format!("\"{absolute}\""));
    desk.write("lists/parent.txt", "../examples/lit.vert.spv");
    desk.write(
        "examples/inside.txt",
        format!("\"{absolute}\"\n../examples/lit.vert.spv\nlit.vert.spv"),
    );
    desk.write("here.txt", format!("\"{absolute}\""));
    for (list, against, cause) in [
        ("lists/absolute.txt", "empty", "outside the list's folder"),
        ("lists/parent.txt", "empty", "outside the list's folder"),
        ("here.txt", "empty", "empty/examples/lit.vert.spv"),
        ("examples/inside.txt", "examples", "with itself"),
    ] {
        let ran = desk.run(&format!("diff --batch {list} --against {against}"));
        assert!(
            ran.status == Some(1) && ran.stderr.contains(cause),
            "{list}: {ran:?}"
        );
        assert!(!ran.stderr.contains("verified"), "{list}: {ran:?}");
    }

    desk.ok("opt examples -o mirror");
    desk.ok("diff --batch examples/inside.txt --against mirror --strict --seeds 1");
    desk.ok("link --batch lists/parent.txt -o linked");
    desk.ok("diff --batch lists/parent.txt --against linked --strict --seeds 1");
}

#[test]
fn a_tree_is_searched_by_contents() {
    let desk = Desk::new();
    let module = desk.read("examples/lit.vert.spv");
    let big_endian: Vec<_> = module
        .chunks(4)
        .flat_map(|word| word.iter().rev())
        .copied()
        .collect();
    desk.write("in/a.vert", &module);
    desk.write("in/b", big_endian);
    desk.write("in/c.SPV", &module);
    desk.write("in/short", "ab");
    desk.write("in/source.vert", desk.read("examples/lit.vert"));
    desk.ok("opt in -o out");
    let expected = desk.run("opt examples/lit.vert.spv -o -").stdout;
    assert!(
        desk.tree("out")
            == ["a.vert", "b", "c.SPV"].map(|name| (name.to_owned(), expected.clone()))
    );
}
