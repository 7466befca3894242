//! What each shape costs at ten times its usual size, and how many times the usual cost that is.

#[path = "../tests/glslang/mod.rs"]
mod glslang;

use judges::Judges;
use scale::{Cost, Job, SHAPES};

const RUNS: usize = 7;

fn main() {
    let judges = Judges::installed().expect("this needs glslang; see tests/judges/README.md");
    println!("Each cell: CPU ms and heap MB at ten times the size, and the growth of both.\n");
    let names: String = Job::all()
        .map(|job| format!("{:>25}", job.name()))
        .collect();
    println!("{:15}{names}", "");
    for shape in SHAPES {
        let words = [1, 10].map(|times| glslang::compile(&judges, shape, times * shape.usual));
        let cells: String = Job::all().map(|job| cell(quickest(job, &words))).collect();
        println!("{:15}{cells}", shape.name);
    }
}

/// The sizes take turns, so that a change in the machine's load falls on both alike.
fn quickest(job: Job, words: &[Vec<u32>; 2]) -> [Cost; 2] {
    let runs: Vec<_> = (0..RUNS)
        .map(|run| words.each_ref().map(|it| job.run(it, run == 0)))
        .collect();
    [0, 1].map(|size| {
        runs.iter()
            .map(|run| run[size])
            .min_by_key(|cost| cost.time)
            .unwrap()
    })
}

fn cell([small, large]: [Cost; 2]) -> String {
    let (ms, mb) = (large.time.as_secs_f64() * 1e3, large.peak as f64 / 1e6);
    let time = large.time.div_duration_f64(small.time);
    format!(
        "{ms:7.0}{mb:5.1} {time:4.1}x {:4.1}x ",
        large.peak as f64 / small.peak as f64
    )
}
