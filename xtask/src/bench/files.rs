//! `opt` on single shaders, beside `spirv-opt -O`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Timer;
use super::table::{self, Row};
use crate::measure::process::Cost;
use crate::{peer, workspace};

pub(super) fn report(timer: &Timer, folder: &Path, files: &[PathBuf]) -> Result<()> {
    let judges = workspace::judges()?;
    let mut theirs = Cost::default();
    let mut their_start_up = Cost::default();
    let mut ours = Cost::default();
    // The three take turns, so that a change in the machine's load falls on all alike.
    for file in files {
        let mut spirv_opt = peer::spirv_opt(&judges, file, &timer.fresh_output());
        theirs.add(Cost::of(&mut spirv_opt)?);
        their_start_up.add(Cost::of(judges.tool("spirv-opt").arg("--version"))?);
        let mut slotwise = timer.slotwise();
        slotwise
            .arg("opt")
            .arg(file)
            .arg("-o")
            .arg(timer.fresh_output());
        ours.add(Cost::of(&mut slotwise)?);
    }
    let batch = |threads: &str| {
        timer.median_cost(|command| {
            command.arg("opt").arg(folder).args(["-j", threads]);
            command.arg("-o").arg(timer.fresh_output());
        })
    };
    let one_thread = batch("1")?;
    let two_threads = batch("2")?;
    // spirv-opt has no batch mode. This is what one could take at best.
    let their_work = theirs.cpu_seconds - their_start_up.cpu_seconds;

    println!(
        "{} files; spirv-opt fails on {}, and slotwise on {}",
        files.len(),
        theirs.failures,
        ours.failures
    );
    table::print_heading();
    Row::of_cost(theirs).print("spirv-opt -O, one process a file");
    Row::of_cost(ours)
        .against(theirs.cpu_seconds)
        .print("slotwise opt, one process a file");
    Row::of_seconds(their_work).print("spirv-opt -O, less its start-up");
    Row::of_cost(one_thread)
        .against(their_work)
        .print("slotwise opt DIR -j 1");
    println!(
        "\nA second thread: {:.3} s -> {:.3} s by the clock, {:.2} times as fast",
        one_thread.wall_seconds,
        two_threads.wall_seconds,
        one_thread.wall_seconds / two_threads.wall_seconds
    );
    Ok(())
}
