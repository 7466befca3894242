//! A linked stage stays with the stages that it was linked with.

use crate::{LIT, Scratch};

/// A folder whose `other.sir` is a second fragment shader for `lit.vert.spv`.
fn scratch_with_other() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("opt examples/lit.frag.spv --spec SPECULAR=false -o other.sir");
    scratch
}

const OTHER: &str = "examples/lit.vert.spv other.sir";

#[test]
fn every_command_refuses_a_linked_stage_beside_a_stranger() {
    let scratch = scratch_with_other();
    scratch.ok(&format!("link {LIT} -o one"));
    scratch.ok(&format!("link {OTHER} -o two"));
    for [vertex, fragment] in [
        ["one/lit.vert.spv", "two/other.sir"],
        ["one/lit.vert.spv", "examples/lit.frag.spv"],
        ["examples/lit.vert.spv", "one/lit.frag.spv"],
    ] {
        let diff = format!("diff {LIT} --against");
        for command in [
            "link -o out",
            "link --check",
            "compile -t nak",
            "compile -t nak --separate",
            "run",
            &diff,
        ] {
            let words = [vertex, fragment, "not linked with each other"];
            scratch.refuses(&format!("{command} {fragment} {vertex}"), 1, &words);
        }
    }
    scratch.ok("run two/lit.vert.spv two/other.sir");
    scratch.ok("run one/lit.frag.spv");
}

#[test]
fn the_stamp_survives_optimising_stripping_and_each_form() {
    let scratch = Scratch::new();
    scratch.ok(&format!("link {LIT} -o out"));
    for copy in ["a.spv", "a.sir", "a.sirb"] {
        scratch.ok(&format!(
            "opt out/lit.vert.spv --strip-debug --strip-nonsemantic -o {copy}"
        ));
        scratch.ok(&format!("link --check {copy} out/lit.frag.spv"));
        scratch.refuses(
            &format!("link --check {copy} examples/lit.frag.spv"),
            1,
            &["not linked"],
        );
    }
    scratch.ok("link a.sirb out/lit.frag.spv -o again");
    scratch.ok("link --check again/a.sirb again/lit.frag.spv");
    scratch.refuses(
        "link --check again/a.sirb out/lit.frag.spv",
        1,
        &["not linked"],
    );
    assert_eq!(
        scratch
            .ok("print again/a.sirb")
            .matches("slotwise-linked")
            .count(),
        1
    );
}

#[test]
fn the_ends_of_a_linked_part_take_any_neighbour() {
    let scratch = Scratch::new();
    for stage in ["vertex", "geometry", "fragment"] {
        scratch.write(
            format!("{stage}.sir"),
            format!("shader {stage}\nfn @main() {{\n}}\n"),
        );
    }
    scratch.ok("link vertex.sir geometry.sir -o front");
    scratch.ok("link --check front/vertex.sir front/geometry.sir fragment.sir");
    scratch.refuses(
        "link --check front/vertex.sir fragment.sir",
        1,
        &["not linked"],
    );

    scratch.ok("link front/geometry.sir fragment.sir -o back");
    scratch.ok("link --check front/vertex.sir back/geometry.sir back/fragment.sir");
    scratch.refuses(
        "link --check vertex.sir back/geometry.sir back/fragment.sir",
        1,
        &["not linked"],
    );
}

#[test]
fn a_shared_stage_is_not_replaced_under_its_partner() {
    let scratch = scratch_with_other();
    scratch.ok(&format!("link {LIT} -o out"));
    let before = scratch.tree("out");
    let words = [
        "out/lit.vert.spv: cannot write",
        "out/lit.frag.spv",
        "its own folder",
    ];
    scratch.refuses(&format!("link {OTHER} -o out"), 1, &words);
    assert!(scratch.tree("out") == before);

    // What only quotes the stamp is no partner.
    let quoted = scratch
        .ok("print out/lit.frag.spv")
        .replace("slotwise-ir", "a listing of");
    scratch.write("out/listing.txt", quoted);
    std::fs::remove_file(scratch.path("out/lit.frag.spv")).unwrap();
    scratch.ok(&format!("link {OTHER} -o out"));
}

#[test]
fn a_pipeline_that_was_edited_links_again_in_silence() {
    let scratch = Scratch::new();
    let build = || {
        for arguments in [
            &format!("link {LIT} -o linked"),
            &format!("compile -t nak {LIT} -o lowered"),
            "link --batch examples/pipelines.txt -o lines",
            "opt linked --strip-debug -o shipped",
        ] {
            let result = scratch.run(arguments);
            assert_eq!(result.status, Some(0), "{arguments}: {result:?}");
            assert!(
                !result.stderr.contains("warning"),
                "{arguments}: {result:?}"
            );
        }
        scratch.ok("link --check shipped/lit.vert.spv shipped/lit.frag.spv");
        scratch.tree("shipped")
    };
    let first = build();
    assert!(build() == first);
    scratch.ok("opt examples/lit.frag.spv --spec SPECULAR=false -o examples/lit.frag.spv");
    assert!(build() != first);
}

#[test]
fn a_partner_that_may_be_next_or_is_left_over_gets_a_warning() {
    let scratch = scratch_with_other();
    scratch.write("first.txt", LIT);
    scratch.write("second.txt", OTHER);
    scratch.write("tree/lit.vert.spv", scratch.read("examples/lit.vert.spv"));
    for (first, second, left) in [
        (
            format!("link {LIT} -o a"),
            "opt examples/lit.vert.spv -o a".to_owned(),
            "a/lit.frag.spv",
        ),
        (
            format!("link {LIT} -o b"),
            "opt tree -o b".to_owned(),
            "b/lit.frag.spv",
        ),
        (
            format!("link {LIT} -o c"),
            "print other.sir -o c/lit.frag.spv".to_owned(),
            "c/lit.vert.spv",
        ),
        (
            format!("compile -t nak {LIT} -o d"),
            format!("compile -t nak {OTHER} -o d"),
            "d/lit.frag.sir",
        ),
        (
            "link --batch first.txt -o e".to_owned(),
            "link --batch second.txt -o e".to_owned(),
            "e/1/lit.frag.spv",
        ),
    ] {
        scratch.ok(&first);
        let result = scratch.run(&second);
        let warning = format!("warning: {left}: it was linked with the old ");
        assert_eq!(result.status, Some(0), "{second}: {result:?}");
        assert!(result.stderr.starts_with(&warning), "{second}: {result:?}");
    }
}

#[test]
fn the_library_and_the_command_give_the_same_bytes() {
    let scratch = Scratch::new();
    scratch.ok(&format!("link {LIT} -o out"));
    let words = |folder| {
        ["lit.frag.spv", "lit.vert.spv"].map(|name| {
            slotwise::words_from_bytes(&scratch.read(&format!("{folder}/{name}"))).unwrap()
        })
    };
    let options = slotwise::Options::default();
    assert!(slotwise::link(&words("examples"), &options).unwrap() == words("out"));

    let mixed = slotwise::link(&[&words("out")[0], &words("examples")[1]], &options).unwrap_err();
    assert!(matches!(mixed, slotwise::Error::NotLinkedTogether { .. }));
    assert!(mixed.stages() == [1, 0]);
}
