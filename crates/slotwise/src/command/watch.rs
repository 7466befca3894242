//! Printing, timing and validating each pass.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use ir_builder::{Observer, Progress};
use ir_core::Shader;

use super::console;

/// The flags that look at each pass. What they show goes to standard error.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Watching passes")]
pub(crate) struct Watch {
    /// Print the IR after each run of these passes, or of `all`
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    print_after: Vec<String>,
    /// `spirv-opt`'s name for `--print-after all`.
    #[arg(long, hide = true)]
    print_all: bool,
    /// Print the IR after each pass that changes it
    #[arg(long)]
    print_changed: bool,
    /// End with the time that each pass took
    #[arg(long, alias = "time-report")]
    time_passes: bool,
    /// Validate the IR after each pass
    #[arg(long)]
    validate_after_all: bool,
    #[arg(skip)]
    runs: Mutex<BTreeMap<&'static str, Runs>>,
}

#[derive(Debug, Default)]
struct Runs {
    count: u64,
    changed: u64,
    time: Duration,
}

impl Watch {
    /// Does one job under an observer that obeys the flags.
    pub(crate) fn observe<T>(&self, job: impl FnOnce(&mut dyn Observer) -> Result<T>) -> Result<T> {
        let idle = self.print_after.is_empty()
            && !(self.print_all
                || self.print_changed
                || self.time_passes
                || self.validate_after_all);
        if idle {
            return job(&mut ());
        }
        let mut watcher = Watcher {
            watch: self,
            started: Vec::new(),
            invalid: None,
        };
        let result = job(&mut watcher);
        watcher.invalid.map_or(result, Err)
    }

    /// Shows what all the jobs added up to.
    pub(crate) fn finish(&self) {
        let runs = self.runs.lock().expect("counting does not panic");
        for name in &self.print_after {
            if name != "all" && !runs.contains_key(name.as_str()) && !runs.is_empty() {
                let ran = runs.keys().copied().collect::<Vec<_>>().join(", ");
                console::warning(format_args!(
                    "no pass `{name}` ran; those that did are {ran}"
                ));
            }
        }
        if self.time_passes {
            let mut rows: Vec<_> = runs.iter().collect();
            rows.sort_by_key(|(_, runs)| std::cmp::Reverse(runs.time));
            console::note(format_args!(
                "{:>10} {:>8} {:>8}  pass",
                "ms", "runs", "changed"
            ));
            for (
                name,
                Runs {
                    count,
                    changed,
                    time,
                },
            ) in rows
            {
                let ms = time.as_secs_f64() * 1e3;
                console::note(format_args!("{ms:10.3} {count:8} {changed:8}  {name}"));
            }
        }
    }
}

struct Watcher<'w> {
    watch: &'w Watch,
    /// When each pass that is running began, the innermost last.
    started: Vec<Instant>,
    invalid: Option<anyhow::Error>,
}

impl Observer for Watcher<'_> {
    fn before_pass(&mut self, _: &'static str, _: &Shader) {
        self.started.push(Instant::now());
    }

    fn after_pass(&mut self, pass: &'static str, shader: &Shader, progress: Progress) {
        let time = self
            .started
            .pop()
            .map(|started| started.elapsed())
            .unwrap_or_default();
        let watch = self.watch;
        {
            let mut all = watch.runs.lock().expect("counting does not panic");
            let runs = all.entry(pass).or_default();
            runs.count += 1;
            runs.changed += u64::from(progress.changed());
            runs.time += time;
        }
        let asked = watch
            .print_after
            .iter()
            .any(|name| name == pass || name == "all");
        if asked || watch.print_all || (watch.print_changed && progress.changed()) {
            console::note(format_args!("; after {pass}\n{shader}"));
        }
        if watch.validate_after_all
            && self.invalid.is_none()
            && let Err(error) = shader.validate()
        {
            self.invalid = Some(anyhow!("`{pass}` left invalid IR: {error}"));
        }
    }
}
