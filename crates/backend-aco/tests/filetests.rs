//! Runs the files under `filetests/`. [`filetest::backend`] lists their directives.

fn main() -> std::process::ExitCode {
    filetest::backend::run::<backend_aco::Aco>("tests/filetests")
}
