//! `slotwise compile` for the Toy GPU.

fn main() -> std::process::ExitCode {
    slotwise::command::compile_main::<toy_backend::Toy>()
}
