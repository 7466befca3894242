//! `cargo xtask c`: installs, tests and times the C library.

mod bench;
mod comparison;
pub(crate) mod install;
mod test;
mod tree;

use anyhow::Result;

use crate::generate;

/// Install, test or time the C library
#[derive(Debug, clap::Subcommand)]
pub(crate) enum CLibrary {
    Install(install::Install),
    Test(test::Test),
    Bench(bench::Bench),
    /// Write only the header and its list of numbers, of all that `docs` writes
    Header,
}

impl CLibrary {
    pub(crate) fn run(&self) -> Result<()> {
        match self {
            Self::Install(install) => install.run(),
            Self::Test(test) => test.run(),
            Self::Bench(bench) => bench.run(),
            Self::Header => generate::write_c_header(),
        }
    }
}
