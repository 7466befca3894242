//! `slotwise completions`.

use clap::CommandFactory;

use crate::command::{Slotwise, console};

/// Print a script that completes slotwise's arguments in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  slotwise completions bash > slotwise.bash")]
pub(crate) struct Completions {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

impl Completions {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let mut script = Vec::new();
        let mut command = Slotwise::command();
        clap_complete::generate(self.shell, &mut command, "slotwise", &mut script);
        console::print_bytes(&script)
    }
}
