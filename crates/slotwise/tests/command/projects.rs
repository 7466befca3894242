//! `slotwise build` under Ninja and Make.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::{Scratch, is_installed, json};

/// Runs a build tool, and gives all that it printed.
fn build(scratch: &Scratch, command: &str) -> String {
    let result = scratch.run_shell(command);
    let printed = String::from_utf8(result.stdout).unwrap() + &result.stderr;
    assert_eq!(result.status, Some(0), "{printed}");
    printed
}

fn time_of(scratch: &Scratch, name: &str) -> SystemTime {
    scratch.path(name).metadata().unwrap().modified().unwrap()
}

/// Makes `name` newer than `other`, however coarse the file system's clock is.
fn touch_after(scratch: &Scratch, name: &str, other: &str) {
    while time_of(scratch, name) <= time_of(scratch, other) {
        std::thread::sleep(Duration::from_millis(10));
        let file = File::options()
            .write(true)
            .open(scratch.path(name))
            .unwrap();
        file.set_modified(SystemTime::now()).unwrap();
    }
}

#[test]
fn the_ninja_example_rebuilds_only_what_has_changed() {
    const NINJA: &str = "ninja -C examples/ninja";
    const INDEX: &str = "examples/ninja/build/shaders/shaders.json";
    if !is_installed("ninja") || !is_installed("glslang") {
        return;
    }
    let scratch = Scratch::new();
    build(&scratch, "rm -rf examples/ninja/build");
    build(&scratch, NINJA);
    let index = json(scratch.read(INDEX));
    assert!(index["results"].as_array().unwrap().len() >= 256);
    assert!(build(&scratch, NINJA).contains("no work to do"));

    // Only the depfile says that the index depends on the layout.
    let built = time_of(&scratch, INDEX);
    touch_after(&scratch, "examples/ninja/resources.json", INDEX);
    assert!(build(&scratch, NINJA).contains(" 0 written"));
    assert_eq!(time_of(&scratch, INDEX), built);
    assert!(build(&scratch, NINJA).contains("no work to do"));
}

#[test]
fn make_and_ninja_follow_the_depfile_through_odd_names() {
    const MODULE: &str = "a b#$c.spv";
    const MAKEFILE: &str = "done:\n\tslotwise build --depfile d --touch done\n-include d\n";
    const NINJA_FILE: &str =
        "rule s\n command = slotwise build --depfile d --touch done\n depfile = d\nbuild done: s\n";
    for (tool, file, rules) in [
        ("make", "Makefile", MAKEFILE),
        ("ninja", "build.ninja", NINJA_FILE),
    ] {
        if !is_installed(tool) {
            continue;
        }
        let scratch = Scratch::new();
        let runs = || build(&scratch, tool).contains("1 result");
        scratch.write(file, rules);
        scratch.write(MODULE, scratch.read("examples/blur.comp.spv"));
        scratch.write("shaders.toml", format!("shader.a.input = '{MODULE}'"));
        assert_eq!([runs(), runs()], [true, false], "{tool}");
        touch_after(&scratch, MODULE, "done");
        assert_eq!([runs(), runs()], [true, false], "{tool}");

        // A module that is deleted along with its entry stops nothing.
        std::fs::remove_file(scratch.path(MODULE)).unwrap();
        scratch.write("shaders.toml", "shader.a.input = 'examples/blur.comp.spv'");
        assert_eq!([runs(), runs()], [true, false], "{tool}");
    }
}
