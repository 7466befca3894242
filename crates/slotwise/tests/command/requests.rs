//! Exit status 0 means that all that was asked was done.

use crate::{LIT, Scratch, byte_swapped, with_unknown_opcode};

#[test]
fn a_closed_pipe_loses_no_file_and_hides_no_failure() {
    const LINES: usize = 20;
    let scratch = Scratch::new();
    scratch.write("tiny.sir", "shader compute\nfn @main() {\n}\n");
    let good = "tiny.sir\n".repeat(LINES);
    scratch.write("good.txt", &good);
    scratch.write("bad.txt", good + "missing.spv\n");
    for (list, status) in [("good", 0), ("bad", 1)] {
        let result =
            scratch.run_with_closed_pipe(&format!("link --batch {list}.txt -o {list} --json"));
        assert_eq!(result.status, Some(status), "{result:?}");
        assert_eq!(scratch.names(list).len(), LINES, "{result:?}");
    }

    let result = scratch.run_with_closed_pipe(&format!("link {LIT} -o out --report -"));
    assert_eq!(result.status, Some(0));
    assert_eq!(scratch.names("out").len(), 2);
    scratch.ok("opt examples/blur.comp.spv --spec RADIUS=1 -o narrow.spv");
    let result = scratch.run_with_closed_pipe("diff examples/blur.comp.spv --against narrow.spv");
    assert_eq!(result.status, Some(1));
}

#[test]
fn a_flag_that_would_be_dropped_is_refused() {
    let scratch = Scratch::new();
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
        assert_eq!(scratch.run(arguments).status, Some(2), "{arguments}");
    }
}

#[test]
fn a_switch_and_a_limit_may_be_repeated() {
    let scratch = Scratch::new();
    let twice = "-O -Os -Os --exact --strip-debug --skip-validation -j 1 --target-env=vulkan1.3";
    scratch.ok(&format!(
        "opt examples/lit.frag.spv -o a.spv {twice} {twice}"
    ));
    scratch.ok("--trace run examples/lit.vert.spv --trace --trace --json --json --step-limit 1 --step-limit 1e6");
    let both = "opt examples/lit.frag.spv -o a.spv --target-env=vulkan1.0 --target-env=vulkan1.3";
    scratch.refuses(both, 1, &["vulkan1.0"]);
}

#[test]
fn a_module_that_is_copied_meets_each_request_or_fails() {
    let scratch = Scratch::new();
    let bytes = with_unknown_opcode(&scratch.read("examples/lit.frag.spv"));
    scratch.write("in/new.spv", &bytes);

    scratch.refuses(
        "opt in/new.spv -o a.spv --target-env=vulkan1.0",
        1,
        &["1.6", "vulkan1.0"],
    );
    scratch.refuses("opt in/new.spv -o a.spv --remove-unused", 1, &["65520"]);
    scratch.refuses(
        "opt in/new.spv -o a.spv --verify --strict",
        1,
        &["not checked"],
    );
    assert!(!scratch.path("a.spv").exists());
    let result = scratch.run("opt in -o out --verify --target-env=vulkan1.3");
    assert_eq!(result.status, Some(0), "{result:?}");
    assert!(
        result.stderr.ends_with("verified 0, not checked 1\n"),
        "{result:?}"
    );
}

#[test]
fn strict_verification_fails_for_what_cannot_be_run() {
    let scratch = Scratch::new();
    scratch.write("idle.sir", "shader vertex\nfn @main() {\n}\n");
    for command in ["opt", "link", "compile -t nak"] {
        scratch.refuses(
            &format!("{command} idle.sir -o out --verify --strict"),
            1,
            &["idle.sir: not checked"],
        );
        assert!(!scratch.path("out").exists());
        scratch.ok(&format!(
            "{command} examples/lit.vert.spv -o checked/ --verify --strict"
        ));
    }
}

#[test]
fn a_batch_never_compares_a_file_with_itself() {
    let scratch = Scratch::new();
    let absolute = scratch.path("examples/lit.vert.spv").display().to_string();
    scratch.write("empty/nothing", "");
    scratch.write("lists/absolute.txt", format!("\"{absolute}\""));
    scratch.write("lists/parent.txt", "../examples/lit.vert.spv");
    scratch.write(
        "examples/inside.txt",
        format!("\"{absolute}\"\n../examples/lit.vert.spv\nlit.vert.spv"),
    );
    scratch.write("here.txt", format!("\"{absolute}\""));
    for (list, against, cause) in [
        ("lists/absolute.txt", "empty", "outside the list's folder"),
        ("lists/parent.txt", "empty", "outside the list's folder"),
        ("here.txt", "empty", "empty/examples/lit.vert.spv"),
        ("examples/inside.txt", "examples", "with itself"),
    ] {
        let result = scratch.run(&format!("diff --batch {list} --against {against}"));
        assert_eq!(result.status, Some(1), "{list}: {result:?}");
        assert!(result.stderr.contains(cause), "{list}: {result:?}");
        assert!(!result.stderr.contains("verified"), "{list}: {result:?}");
    }

    scratch.ok("opt examples -o mirror");
    scratch.ok("diff --batch examples/inside.txt --against mirror --strict --seeds 1");
    scratch.ok("link --batch lists/parent.txt -o linked");
    scratch.ok("diff --batch lists/parent.txt --against linked --strict --seeds 1");
}

#[test]
fn a_tree_is_searched_by_contents() {
    let scratch = Scratch::new();
    let module = scratch.read("examples/lit.vert.spv");
    scratch.write("in/a.vert", &module);
    scratch.write("in/b", byte_swapped(&module));
    scratch.write("in/c.SPV", &module);
    scratch.write("in/short", "ab");
    scratch.write("in/source.vert", scratch.read("examples/lit.vert"));
    scratch.ok("opt in -o out");
    let expected = scratch.ok_bytes("opt examples/lit.vert.spv -o -");
    assert_eq!(scratch.names("out"), ["a.vert", "b", "c.SPV"]);
    for (name, bytes) in scratch.tree("out") {
        assert!(bytes == expected, "{name}");
    }
}
