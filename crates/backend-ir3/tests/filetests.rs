//! Runs the files under `filetests/`. [`filetest::backend`] lists their directives.

fn main() -> std::process::ExitCode {
    filetest::backend::run::<backend_ir3::Ir3>("tests/filetests")
}
