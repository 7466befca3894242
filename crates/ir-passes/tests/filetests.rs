//! Runs the files under `filetests/`.

fn main() -> std::process::ExitCode {
    filetest::Suite {
        passes: ir_passes::PASSES,
        sets: &[],
    }
    .run("tests/filetests")
}
