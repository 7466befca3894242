//! Makes a release build of the command start sooner on Linux, where build systems run it once for
//! each shader and loading shared libraries would be a third of the time.
//!
//! Cargo can ask for a static link only for a whole build, which its macros cannot have. So the link
//! of this one binary is steered from here. `-C target-feature=-crt-static` turns that off.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// What rustc asks the linker for, and what it gets instead.
const LIBRARIES: [&str; 7] = [
    "c.so",
    "dl.so",
    "gcc_s.a",
    "m.so",
    "pthread.so",
    "rt.so",
    "util.so",
];
const ARCHIVES: &str = "-lm,-lpthread,-ldl,-lrt,-lutil,-lc,-lgcc_eh,-lgcc";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |key| env::var(key).unwrap_or_default();
    let is_wanted = setting("PROFILE") == "release"
        && setting("TARGET").ends_with("-linux-gnu")
        && setting("TARGET") == setting("HOST")
        && !setting("CARGO_ENCODED_RUSTFLAGS").contains("crt-static");
    if !is_wanted || !has_static_c_library() {
        return Ok(());
    }
    // The linker finds these empty scripts before the shared libraries.
    let folder = setting("OUT_DIR");
    for name in LIBRARIES {
        fs::write(
            Path::new(&folder).join(format!("lib{name}")),
            "/* Linked statically. */\n",
        )?;
    }
    let archives = format!("-Wl,-Bstatic,--start-group,{ARCHIVES},--end-group");
    for argument in ["-no-pie", "-static", &format!("-L{folder}"), &archives] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

/// Some distributions put it in a package of its own. `cc` echoes a name that it cannot find.
fn has_static_c_library() -> bool {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    let answer = Command::new(linker).arg("-print-file-name=libc.a").output();
    answer.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
}
