//! The table that the benchmarks print.

use crate::measure::process::Cost;

const BYTES_PER_MEGABYTE: f64 = 1e6;

pub(super) fn print_heading() {
    println!();
    print_cells("", "CPU s", "peak MB", "speed-up");
}

/// One measurement.
pub(super) struct Row {
    cpu_seconds: f64,
    peak_bytes: Option<u64>,
    speed_up: Option<f64>,
}

impl Row {
    pub(super) fn of_seconds(cpu_seconds: f64) -> Self {
        Self {
            cpu_seconds,
            peak_bytes: None,
            speed_up: None,
        }
    }

    pub(super) fn of_cost(cost: Cost) -> Self {
        Self {
            peak_bytes: Some(cost.peak_bytes),
            ..Self::of_seconds(cost.cpu_seconds)
        }
    }

    /// This row, with its speed-up over a peer that took so long.
    pub(super) fn against(self, peer_seconds: f64) -> Self {
        Self {
            speed_up: Some(peer_seconds / self.cpu_seconds),
            ..self
        }
    }

    pub(super) fn print(self, label: &str) {
        let cell =
            |figure: Option<f64>| figure.map_or(String::new(), |figure| format!("{figure:.1}"));
        let seconds = format!("{:.3}", self.cpu_seconds);
        let megabytes = self
            .peak_bytes
            .map(|bytes| bytes as f64 / BYTES_PER_MEGABYTE);
        print_cells(label, &seconds, &cell(megabytes), &cell(self.speed_up));
    }
}

fn print_cells(label: &str, seconds: &str, peak: &str, speed_up: &str) {
    let line = format!("{label:44}{seconds:>10}{peak:>10}{speed_up:>10}");
    println!("{}", line.trim_end());
}
