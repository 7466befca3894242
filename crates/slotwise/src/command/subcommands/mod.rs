//! The subcommands.

mod compile;
mod completions;
mod diff;
mod link;
mod opt;
mod print;
mod run;

// Only the flags of the one that is run are built: they are a tenth of a run on a small file.
#[derive(Debug, clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Optimise a module, or every SPIR-V file under a folder
    Opt(opt::Opt),
    /// Optimise the stages of a pipeline together, and say what became of each varying
    Link(link::Link),
    /// Link a pipeline, lower it for a GPU, and show where its inputs and outputs are
    Compile(compile::Compile),
    /// Print a module as text IR, after any passes that are named
    Print(print::Print),
    /// Execute a shader or a pipeline on the reference executor, and print its outputs
    Run(run::Run),
    /// Say whether two pipelines behave alike
    Diff(diff::Diff),
    /// Print a script that completes slotwise's arguments in a shell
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

#[cfg(test)]
mod tests {
    use clap::Subcommand;

    #[test]
    fn the_list_of_commands_says_what_each_says_of_itself() {
        let abouts = |all: &clap::Command| -> Vec<_> {
            all.get_subcommands()
                .map(|it| it.get_about().unwrap().to_string())
                .collect()
        };
        let mut all = super::Command::augment_subcommands(clap::Command::new("slotwise"));
        let listed = abouts(&all);
        all.build();
        assert_eq!(listed, abouts(&all)[..listed.len()]);
    }
}
