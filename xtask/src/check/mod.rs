//! `cargo xtask check`: the rules that no one crate can check for itself.
//!
//! Each rule is a function that lists its faults, and has a test in which it finds some.

mod cycles;
mod dependencies;
mod driver_names;
mod hidden;
mod intrinsics;
mod source;

use anyhow::{Result, ensure};

use self::source::SourceFile;
use crate::{generate, workspace};

/// A rule, and each place that breaks it.
struct Rule {
    statement: &'static str,
    faults: Vec<String>,
}

pub(crate) fn run() -> Result<()> {
    let packages = workspace::packages()?;
    let sources = SourceFile::read_all(&packages)?;
    let sets = generate::declared_sets();
    let rules = [
        Rule {
            statement: "each crate depends only on rows above its own, and the linker not on the executor",
            faults: dependencies::layering(&packages),
        },
        Rule {
            statement: "each backend builds alone, and without the executor or serde_json if asked",
            faults: dependencies::backends_alone(&packages)?,
        },
        Rule {
            statement: "hidden items serve only exported macros",
            faults: hidden::misuses(&sources)?,
        },
        Rule {
            statement: "the top-level modules of ir-passes form no cycle",
            faults: cycles::among_modules(&sources, "slotwise-ir-passes")?,
        },
        Rule {
            statement: "no shared crate names a driver or its intrinsics",
            faults: driver_names::in_shared_crates(&sources, &sets),
        },
        Rule {
            statement: "intrinsics have their driver's suffix, and one declaration",
            faults: intrinsics::names(&sets),
        },
        Rule {
            statement: "semantic I/O has no base, range or component index",
            faults: intrinsics::semantic_indices(&sets),
        },
        Rule {
            statement: "generated files are fresh",
            faults: generate::stale_docs()?,
        },
    ];
    for Rule { statement, faults } in &rules {
        let outcome = if faults.is_empty() { "ok" } else { "FAILED" };
        println!("{outcome:6} {statement}");
        for fault in faults {
            println!("         {fault}");
        }
    }
    for package in packages
        .iter()
        .filter(|package| dependencies::is_driver(package))
    {
        let forms = dependencies::io_forms(package)?;
        println!("{} consumes {forms} I/O", package.name);
    }
    ensure!(
        rules.iter().all(|rule| rule.faults.is_empty()),
        "a rule is broken"
    );
    Ok(())
}
