//! What each shape costs at ten times its usual size, and how many times the usual cost that is.

#[path = "../tests/glslang/mod.rs"]
mod glslang;

use judges::Judges;
use scale::{Cost, Job, SHAPES, Verify};

const RUNS: usize = 7;

fn main() {
    let judges = Judges::installed().expect("this needs glslang; see tests/judges/README.md");
    println!("Each cell: CPU ms and heap MB at ten times the size, and the growth of both.");
    println!("A * marks a result that is too large for the executor to verify.\n");
    let names: String = Job::all()
        .map(|job| format!("{:>25}", job.name()))
        .collect();
    println!("{:15}{names}", "");
    for shape in SHAPES {
        let usual = glslang::compile(&judges, shape, shape.usual);
        let large = glslang::compile(&judges, shape, 10 * shape.usual);
        let cells: String = Job::all().map(|job| cell(job, &usual, &large)).collect();
        println!("{:15}{cells}", shape.name);
    }
}

fn cell(job: Job, usual_words: &[u32], large_words: &[u32]) -> String {
    let mut usual_costs = vec![job.run(usual_words, Verify::Yes)];
    let mut large_costs = vec![job.run(large_words, Verify::IfPossible)];
    let mark = if large_costs[0].is_verified { ' ' } else { '*' };
    // The sizes take turns, so that a change in the machine's load falls on both alike.
    for _ in 1..RUNS {
        usual_costs.push(job.run(usual_words, Verify::No));
        large_costs.push(job.run(large_words, Verify::No));
    }
    let usual = quickest(usual_costs);
    let large = quickest(large_costs);

    let milliseconds = large.time.as_secs_f64() * 1e3;
    let megabytes = large.peak as f64 / 1e6;
    let time_growth = large.time.div_duration_f64(usual.time);
    let heap_growth = large.peak as f64 / usual.peak as f64;
    format!("{milliseconds:7.0}{megabytes:5.1} {time_growth:4.1}x {heap_growth:4.1}x{mark}")
}

fn quickest(costs: Vec<Cost>) -> Cost {
    costs
        .into_iter()
        .min_by_key(|cost| cost.time)
        .expect("there was a run")
}
