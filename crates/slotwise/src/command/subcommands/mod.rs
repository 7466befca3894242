//! The subcommands. The doc comments of their structs and fields are the text of `--help`.

mod build;
mod compile;
mod completions;
mod diff;
mod link;
mod opt;
mod print;
mod run;

pub(super) use self::compile::CompileFlags;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Subcommand {
    Opt(opt::Opt),
    Link(link::Link),
    Build(build::Build),
    Compile(compile::Compile),
    Print(print::Print),
    Run(run::Run),
    Diff(diff::Diff),
    Completions(completions::Completions),
}

impl Subcommand {
    pub(super) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Opt(opt) => opt.run(),
            Self::Link(link) => link.run(),
            Self::Build(build) => build.run(),
            Self::Compile(compile) => compile.run(),
            Self::Print(print) => print.run(),
            Self::Run(run) => run.run(),
            Self::Diff(diff) => diff.run(),
            Self::Completions(completions) => completions.run(),
        }
    }
}
