//! A linked stage stays with the stages that it was linked with.

use crate::{Desk, LIT};

/// A desk whose `other.sir` is a second fragment shader for `lit.vert.spv`.
fn desk_with_other() -> Desk {
    let desk = Desk::new();
    desk.ok("opt examples/lit.frag.spv --spec SPECULAR=false -o other.sir");
    desk
}

const OTHER: &str = "examples/lit.vert.spv other.sir";

#[test]
fn every_command_refuses_a_linked_stage_beside_a_stranger() {
    let desk = desk_with_other();
    desk.ok(&format!("link {LIT} -o one"));
    desk.ok(&format!("link {OTHER} -o two"));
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
            desk.refuses(&format!("{command} {fragment} {vertex}"), 1, &words);
        }
    }
    desk.ok("run two/lit.vert.spv two/other.sir");
    desk.ok("run one/lit.frag.spv");
}

#[test]
fn the_stamp_survives_optimising_stripping_and_each_form() {
    let desk = Desk::new();
    desk.ok(&format!("link {LIT} -o out"));
    for copy in ["a.spv", "a.sir", "a.sirb"] {
        desk.ok(&format!(
            "opt out/lit.vert.spv --strip-debug --strip-nonsemantic -o {copy}"
        ));
        desk.ok(&format!("link --check {copy} out/lit.frag.spv"));
        desk.refuses(
            &format!("link --check {copy} examples/lit.frag.spv"),
            1,
            &["not linked"],
        );
    }
    desk.ok("link a.sirb out/lit.frag.spv -o again");
    desk.ok("link --check again/a.sirb again/lit.frag.spv");
    desk.refuses(
        "link --check again/a.sirb out/lit.frag.spv",
        1,
        &["not linked"],
    );
    assert_eq!(
        desk.ok("print again/a.sirb")
            .matches("slotwise-linked")
            .count(),
        1
    );
}

#[test]
fn the_ends_of_a_linked_part_take_any_neighbour() {
    let desk = Desk::new();
    for stage in ["vertex", "geometry", "fragment"] {
        desk.write(
            format!("{stage}.sir"),
            format!("shader {stage}\nfn @main() {{\n}}\n"),
        );
    }
    desk.ok("link vertex.sir geometry.sir -o front");
    desk.ok("link --check front/vertex.sir front/geometry.sir fragment.sir");
    desk.refuses(
        "link --check front/vertex.sir fragment.sir",
        1,
        &["not linked"],
    );

    desk.ok("link front/geometry.sir fragment.sir -o back");
    desk.ok("link --check front/vertex.sir back/geometry.sir back/fragment.sir");
    desk.refuses(
        "link --check vertex.sir back/geometry.sir back/fragment.sir",
        1,
        &["not linked"],
    );
}

#[test]
fn a_shared_stage_is_not_replaced_under_its_partner() {
    let desk = desk_with_other();
    desk.ok(&format!("link {LIT} -o out"));
    let before = desk.tree("out");
    let words = [
        "out/lit.vert.spv: cannot write",
        "out/lit.frag.spv",
        "its own folder",
    ];
    desk.refuses(&format!("link {OTHER} -o out"), 1, &words);
    assert!(desk.tree("out") == before);

    // What only quotes the stamp is no partner.
    let quoted = desk
        .ok("print out/lit.frag.spv")
        .replace("slotwise-ir", "a listing of");
    desk.write("out/listing.txt", quoted);
    std::fs::remove_file(desk.path("out/lit.frag.spv")).unwrap();
    desk.ok(&format!("link {OTHER} -o out"));
}

#[test]
fn a_pipeline_that_was_edited_links_again_in_silence() {
    let desk = Desk::new();
    let build = || {
        for arguments in [
            &format!("link {LIT} -o linked"),
            &format!("compile -t nak {LIT} -o lowered"),
            "link --batch examples/pipelines.txt -o lines",
            "opt linked --strip-debug -o shipped",
        ] {
            let ran = desk.run(arguments);
            assert!(
                ran.status == Some(0) && !ran.stderr.contains("warning"),
                "{arguments}: {ran:?}"
            );
        }
        desk.ok("link --check shipped/lit.vert.spv shipped/lit.frag.spv");
        desk.tree("shipped")
    };
    let first = build();
    assert!(build() == first);
    desk.ok("opt examples/lit.frag.spv --spec SPECULAR=false -o examples/lit.frag.spv");
    assert!(build() != first);
}

#[test]
fn a_partner_that_may_be_next_or_is_left_over_gets_a_warning() {
    let desk = desk_with_other();
    desk.write("first.txt", LIT);
    desk.write("second.txt", OTHER);
    desk.write("tree/lit.vert.spv", desk.read("examples/lit.vert.spv"));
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
        desk.ok(&first);
        let ran = desk.run(&second);
        let warning = format!("warning: {left}: it was linked with the old ");
        assert!(
            ran.status == Some(0) && ran.stderr.starts_with(&warning),
            "{second}: {ran:?}"
        );
    }
}

#[test]
fn the_library_and_the_command_give_the_same_bytes() {
    let desk = Desk::new();
    desk.ok(&format!("link {LIT} -o out"));
    let words = |folder| {
        ["lit.frag.spv", "lit.vert.spv"].map(|name| {
            slotwise::words_from_bytes(&desk.read(&format!("{folder}/{name}"))).unwrap()
        })
    };
    let options = slotwise::Options::default();
    assert!(slotwise::link(&words("examples"), &options).unwrap() == words("out"));

    let mixed = slotwise::link(&[&words("out")[0], &words("examples")[1]], &options).unwrap_err();
    assert!(matches!(mixed, slotwise::Error::NotLinkedTogether { .. }) && mixed.stages() == [1, 0]);
}
