//! Runs the files under `filetests/`.

fn main() -> std::process::ExitCode {
    filetest::Suite {
        passes: &[ir_spirv::PASSES],
        sets: &[],
    }
    .run("tests/filetests")
}
