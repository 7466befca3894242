//! What a driver does for each variant of a shader that it has read and optimised once.

use std::hint::black_box;
use std::path::PathBuf;

use anyhow::Result;
use slotwise::{Module, Options};

use super::Timer;

const MICROSECONDS_PER_SECOND: f64 = 1e6;

/// Times those of `files` that have specialisation constants, if any do.
pub(super) fn report(timer: &Timer, files: &[PathBuf]) -> Result<()> {
    let options = Options::default().freeze_specs(true);
    let mut modules = Vec::new();
    for file in files {
        if let Ok(mut module) = Module::from_bytes(&std::fs::read(file)?)
            && module.shader().specs().next().is_some()
            && module.clone().specialize(&options).is_ok()
        {
            module.prepare_for_variants(&options);
            modules.push(module);
        }
    }
    if modules.is_empty() {
        return Ok(());
    }
    let seconds = timer.median_seconds(|| {
        for module in &modules {
            let mut variant = module.clone();
            variant.specialize(&options)?;
            variant.optimize(&options, &mut ());
            black_box(variant.to_words(&options)?);
        }
        Ok(())
    })?;
    let count = modules.len();
    let mean = seconds * MICROSECONDS_PER_SECOND / count as f64;
    println!(
        "\nSpecialising a shader that is read: {mean:.0} us to clone, optimise and write (mean of {count})"
    );
    Ok(())
}
