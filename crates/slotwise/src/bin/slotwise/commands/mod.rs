//! The subcommands.

mod compile;
mod completions;
mod link;
mod opt;
mod print;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Opt(opt::Opt),
    Link(link::Link),
    Compile(compile::Compile),
    Print(print::Print),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Opt(command) => command.run(),
            Self::Link(command) => command.run(),
            Self::Compile(command) => command.run(),
            Self::Print(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
