//! The `slotwise` command.

fn main() -> std::process::ExitCode {
    slotwise::command::main()
}
