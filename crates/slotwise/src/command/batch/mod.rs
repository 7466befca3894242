//! Runs many jobs on many threads, going on past those that fail.

mod outcome;
mod summary;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use rayon::iter::{IntoParallelRefIterator, ParallelBridge, ParallelIterator};

pub(super) use self::outcome::{BeforeAfter, Outcome, Totals};
use self::summary::Summary;
use super::flags::count_up_to;
use super::interrupt;
use super::output::{Admission, JobFiles, Plan};

/// Jobs that do not depend on each other.
pub(crate) trait Batch: Sync {
    type Job: Send;

    /// What the line of totals calls a job.
    const NOUN: &'static str;

    /// The files that the run reads besides its jobs' own, such as a list.
    fn shared_inputs(&self) -> Vec<&Path>;

    /// The jobs, made as they are needed so that memory does not grow with their number. This is
    /// called more than once.
    fn jobs(&self) -> impl Iterator<Item = Result<Self::Job>> + Send;

    /// Says which job it is, in a message.
    fn name(&self, job: &Self::Job) -> String;

    /// Says what a job will read and write.
    fn files(&self, job: &Self::Job) -> JobFiles;

    /// Does a job, but for writing its files. An error names the job.
    fn run(&self, job: &Self::Job) -> Result<Outcome>;
}

/// How a batch is run.
#[derive(Debug, clap::Args)]
pub(crate) struct BatchFlags {
    /// Threads for a batch [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = count_up_to(u32::MAX), overrides_with = "jobs")]
    jobs: Option<u32>,
}

impl BatchFlags {
    /// Does every job, and ends with a line of totals. It fails if any job did.
    pub(crate) fn run<B: Batch>(&self, batch: &B) -> Result<()> {
        let summary = Mutex::new(Summary::new(B::NOUN, || batch.jobs().count()));
        let all_files = batch.jobs().flatten().map(|job| batch.files(&job));
        let plan = Plan::new(&batch.shared_inputs(), all_files);

        let run_and_show = |(index, job): (usize, Result<B::Job>)| {
            let result = job.and_then(|job| run_job(batch, &plan, &job));
            let mut summary = summary.lock().expect("showing a result does not panic");
            summary.add(index, result)
        };
        let mut jobs = batch.jobs().enumerate();
        if self.jobs == Some(1) {
            jobs.try_for_each(run_and_show)?;
        } else {
            let pool = self.thread_pool().context("cannot start threads")?;
            pool.install(|| jobs.par_bridge().try_for_each(run_and_show))?;
        }

        let summary = summary.into_inner();
        summary.expect("showing a result does not panic").finish()
    }

    /// Does `work` on every job, for a run that writes nothing until all are done. The results are
    /// in the order of the jobs.
    pub(crate) fn map<Job: Sync, Done: Send>(
        &self,
        jobs: &[Job],
        work: impl Fn(&Job) -> Done + Sync,
    ) -> Result<Vec<Done>> {
        if self.jobs == Some(1) || jobs.len() < 2 {
            return Ok(jobs.iter().map(work).collect());
        }
        let pool = self.thread_pool().context("cannot start threads")?;
        Ok(pool.install(|| jobs.par_iter().map(&work).collect()))
    }

    fn thread_pool(&self) -> Result<rayon::ThreadPool> {
        interrupt::prepare_for_threads()?;
        let mut builder = rayon::ThreadPoolBuilder::new();
        if let Some(count) = self.jobs {
            builder = builder.num_threads(count as usize);
        }
        Ok(builder.build()?)
    }
}

/// Does one job and writes its files, if the plan allows that.
fn run_job<B: Batch>(batch: &B, plan: &Plan, job: &B::Job) -> Result<Outcome> {
    let admission = plan.admit(|| batch.files(job));
    if admission.with_context(|| batch.name(job))? == Admission::Skip {
        return Ok(Outcome::default());
    }
    // A panic costs only this job.
    let Ok(result) = catch_unwind(AssertUnwindSafe(|| batch.run(job))) else {
        let name = batch.name(job);
        bail!("{name}: slotwise has a bug here; please report it");
    };
    let mut outcome = result?;
    outcome.write_files()?;
    Ok(outcome)
}
