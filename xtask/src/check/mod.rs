//! `cargo xtask check`: the rules that no one crate can check for itself.

mod crates;
mod intrinsics;

use anyhow::{Result, ensure};

use crate::{generate, workspace};

pub(crate) fn run() -> Result<()> {
    let packages = workspace::packages()?;
    let sets = generate::declared_sets();
    let checks = [
        (
            "each crate depends only on rows above its own",
            crates::layering(&packages),
        ),
        (
            "no shared crate names a driver or its intrinsics",
            crates::driver_words(&packages, &sets)?,
        ),
        (
            "intrinsics have their driver's suffix, and one declaration",
            intrinsics::names(&sets),
        ),
        (
            "semantic I/O has no base, range or component index",
            intrinsics::semantic_indices(&sets),
        ),
        (
            "each backend builds alone, without legacy_io",
            crates::backends_alone(&packages)?,
        ),
        (
            "the API has no other project's types",
            crates::foreign_types(&packages)?,
        ),
        ("generated files are fresh", generate::stale_docs()?),
    ];
    for (rule, faults) in &checks {
        println!(
            "{} {rule}",
            if faults.is_empty() {
                "ok    "
            } else {
                "FAILED"
            }
        );
        faults.iter().for_each(|fault| println!("         {fault}"));
    }
    for (driver, form) in crates::io_forms(&packages)? {
        println!("{driver} consumes {form} I/O");
    }
    ensure!(
        checks.iter().all(|(_, faults)| faults.is_empty()),
        "a rule is broken"
    );
    Ok(())
}
