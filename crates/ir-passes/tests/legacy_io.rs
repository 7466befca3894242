//! Runs the files under `legacy_io/`.

fn main() -> std::process::ExitCode {
    static SETS: &[&ir_core::intrinsic::IntrinsicSet] = &[&ir_passes::legacy_io::LEGACY_IO];
    filetest::Suite {
        passes: ir_passes::PASSES,
        sets: SETS,
    }
    .run("tests/legacy_io")
}
