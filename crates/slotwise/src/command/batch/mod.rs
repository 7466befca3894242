//! Runs many jobs on many threads, going on past those that fail.

mod outcome;
mod report;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow};
use rayon::iter::{ParallelBridge, ParallelIterator};

pub(crate) use self::outcome::Outcome;
use self::report::Report;
use super::arguments::count_up_to;
use super::output::{Admission, Folders, JobFiles, Plan};

/// How a batch is run.
#[derive(Debug, clap::Args)]
pub(crate) struct Batch {
    /// Threads for a batch [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = count_up_to(u32::MAX), overrides_with = "jobs")]
    jobs: Option<u32>,
}

/// The most jobs, and the most bytes of input but for the last job's, that take each step together.
/// That keeps a step's code, and the kernel's, in the caches, and saves small files a sixth of their time.
const GROUP_JOBS: usize = 16;
const GROUP_BYTES: u64 = 128 << 10;

/// The steps of each job of a batch.
pub(crate) struct Steps<Name, Files, Load, Work> {
    /// Says which job it is, in a message.
    pub(crate) name: Name,
    /// Says what it will read and write.
    pub(crate) files: Files,
    /// Reads its inputs, and also says how many bytes they are.
    pub(crate) load: Load,
    pub(crate) work: Work,
}

/// A job with its inputs, or `None` for one whose work an earlier job does.
type Ready<Job, Loaded> = Option<(Job, Loaded)>;

impl Batch {
    /// Takes `steps` for each of `jobs()`, which are made as they are needed, and ends with a line
    /// of totals. `noun` says what a job is, and `common` are the files that the run reads besides.
    pub(crate) fn run<Job: Send, Jobs: Iterator<Item = Result<Job>> + Send, Loaded>(
        &self,
        noun: &'static str,
        common: &[&Path],
        jobs: impl Fn() -> Jobs,
        Steps {
            name,
            files,
            load,
            work,
        }: Steps<
            impl Fn(&Job) -> String + Sync,
            impl Fn(&Job) -> JobFiles + Sync,
            impl Fn(&Job) -> Result<(Loaded, u64)> + Sync,
            impl Fn(&Job, Loaded) -> Result<Outcome> + Sync,
        >,
    ) -> Result<()> {
        let report = Mutex::new(Report::new(noun, || jobs().count()));
        let plan = Plan::new(common, jobs().filter_map(|job| Some(files(&job.ok()?))));
        let together = |loaded: Vec<(usize, Result<Ready<Job, Loaded>>)>| {
            let work = |admitted| match admitted {
                Some((job, input)) => guarded(|| name(&job), || work(&job, input)),
                None => Ok(Outcome::default()),
            };
            let worked: Vec<_> = loaded
                .into_iter()
                .map(|(at, job)| (at, job.and_then(work)))
                .collect();
            let mut folders = Folders::default();
            worked.into_iter().try_for_each(|(index, result)| {
                let result = result.and_then(|outcome| outcome.write(&mut folders));
                report
                    .lock()
                    .expect("reporting does not panic")
                    .add(index, result)
            })
        };
        let one_share = |share: Vec<(usize, Result<Job>)>| {
            let (mut loaded, mut held) = (Vec::new(), 0);
            for (index, job) in share {
                let job = job.and_then(|job| {
                    let admission = plan.admit(|| files(&job)).with_context(|| name(&job))?;
                    if admission == Admission::Skip {
                        return Ok(None);
                    }
                    let (input, bytes) = guarded(|| name(&job), || load(&job))?;
                    held += bytes;
                    Ok(Some((job, input)))
                });
                loaded.push((index, job));
                if held >= GROUP_BYTES {
                    held = 0;
                    together(std::mem::take(&mut loaded))?;
                }
            }
            together(loaded)
        };
        match self.jobs.map_or(0, |count| count as usize) {
            1 => shares(jobs(), 1).try_for_each(one_share)?,
            threads => {
                super::interrupt::before_threads().context("cannot start threads")?;
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
                let pool = pool.context("cannot start threads")?;
                let shares = shares(jobs(), pool.current_num_threads());
                pool.install(|| shares.par_bridge().try_for_each(one_share))?
            }
        }
        report
            .into_inner()
            .expect("reporting does not panic")
            .finish()
    }
}

/// Numbered jobs, in the runs that a thread takes at once. With several threads those start short,
/// so that a few jobs are still spread over all of them.
fn shares<Job>(
    jobs: impl Iterator<Item = Job>,
    threads: usize,
) -> impl Iterator<Item = Vec<(usize, Job)>> {
    let (mut jobs, mut taken) = (jobs.enumerate(), 0usize);
    std::iter::from_fn(move || {
        let size = taken.checked_div(8 * (threads - 1)).unwrap_or(GROUP_JOBS);
        let share: Vec<_> = jobs.by_ref().take(size.clamp(1, GROUP_JOBS)).collect();
        taken += share.len();
        (!share.is_empty()).then_some(share)
    })
}

/// Turns a panic into the error of one job.
fn guarded<T>(name: impl Fn() -> String, step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| {
        Err(anyhow!(
            "{}: slotwise has a bug here; please report it",
            name()
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_jobs_are_spread_over_all_threads() {
        let sizes = |jobs, threads| {
            shares(0..jobs, threads)
                .map(|it| it.len())
                .collect::<Vec<_>>()
        };
        assert_eq!(sizes(20, 1), [16, 4]);
        assert_eq!(sizes(20, 4), [1; 20]);
        assert_eq!(sizes(1000, 4).into_iter().max(), Some(GROUP_JOBS));
    }
}
