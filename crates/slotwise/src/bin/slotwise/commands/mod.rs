//! The subcommands.

mod compile;
mod completions;
mod diff;
mod link;
mod opt;
mod print;
mod run;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Opt(opt::Opt),
    Link(link::Link),
    Compile(compile::Compile),
    Print(print::Print),
    Run(run::Run),
    Diff(diff::Diff),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Opt(command) => command.run(),
            Self::Link(command) => command.run(),
            Self::Compile(command) => command.run(),
            Self::Print(command) => command.run(),
            Self::Run(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
