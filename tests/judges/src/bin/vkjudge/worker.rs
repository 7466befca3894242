//! Runs one case in a child process, so that a driver's crash or hang is only that case's result.

use crate::cases::Case;
use crate::verdict::{Failure, Side, Verdict};
use crate::{diff, time};
use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

/// Starts each of the child's messages, since drivers and layers print to standard output too.
const MARK: &str = "\u{1}vkjudge ";
/// The limit is on CPU time, so that a busy machine causes no timeouts. A deadlock uses none, and
/// is stopped after this many times as long by the clock.
const WALL_FACTOR: u32 = 10;

static TIME_LIMIT: OnceLock<u32> = OnceLock::new();

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Task {
    Diff(diff::Options),
    Time(time::Options),
}

#[derive(Serialize, Deserialize)]
enum Message<T> {
    Running(Side),
    Done(Result<T, Failure>),
}

#[derive(clap::Args)]
pub(crate) struct Isolation {
    /// CPU seconds allowed for each compilation or run
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=86400))]
    timeout: u32,
}

impl Isolation {
    /// The outer error means that no case can run, as when there is no driver.
    pub(crate) fn run<T: DeserializeOwned>(
        &self,
        task: &Task,
        case: &Case,
    ) -> Result<Result<T, Failure>> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg("worker")
            .arg(serde_json::to_string(&(task, case, self.timeout))?);
        // One lavapipe thread gives atomics and races the same order in A and B.
        if std::env::var_os("LP_NUM_THREADS").is_none() {
            command.env("LP_NUM_THREADS", "0");
        }
        if matches!(task, Task::Time(_)) {
            command.env("MESA_SHADER_CACHE_DISABLE", "true");
        }
        let output = command
            .stderr(Stdio::inherit())
            .output()
            .context("cannot start a worker")?;
        let mut running = None;
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            match line
                .split_once(MARK)
                .map(|(_, json)| serde_json::from_str(json))
                .transpose()?
            {
                Some(Message::Running(side)) => running = Some(side),
                Some(Message::Done(result)) => return Ok(result),
                None => eprintln!("{line}"),
            }
        }
        let Some(side) = running else {
            bail!("the worker could not start ({})", output.status)
        };
        Ok(Err(match output.status.signal() {
            Some(libc::SIGXCPU | libc::SIGALRM) => {
                Failure::new(Verdict::Timeout, side, format!("over {} s", self.timeout))
            }
            _ => Failure::new(Verdict::Crashed, side, output.status),
        }))
    }
}

/// The child's whole life.
pub(crate) fn main(job: &str) -> Result<()> {
    let (task, case, limit): (Task, Case, u32) = serde_json::from_str(job)?;
    TIME_LIMIT.get_or_init(|| limit);
    match task {
        Task::Diff(options) => send(&Message::Done(diff::judge::run(&case, &options)?)),
        Task::Time(options) => send(&Message::Done(time::measure(&case, &options)?)),
    }
    Ok(())
}

/// Says whom to blame if the process now dies, and restarts the time limit.
pub(crate) fn now_running(side: Side) {
    send(&Message::<()>::Running(side));
    let Some(&seconds) = TIME_LIMIT.get() else {
        return;
    };
    let deadline =
        time::cpu_time(libc::CLOCK_PROCESS_CPUTIME_ID).as_secs() + u64::from(seconds) + 1;
    // SAFETY: these calls only read the structures they are given.
    unsafe {
        libc::setrlimit(
            libc::RLIMIT_CORE,
            &libc::rlimit {
                rlim_cur: 0,
                rlim_max: 0,
            },
        );
        libc::setrlimit(
            libc::RLIMIT_CPU,
            &libc::rlimit {
                rlim_cur: deadline,
                rlim_max: libc::RLIM_INFINITY,
            },
        );
        libc::alarm(seconds * WALL_FACTOR);
    }
}

fn send<T: Serialize>(message: &Message<T>) {
    println!(
        "{MARK}{}",
        serde_json::to_string(message).expect("messages are plain data")
    );
}
