//! Puts off an interrupt while temporary files exist, so that none is left behind and the stages of a
//! pipeline are replaced together.
//!
//! The signals are blocked, not handled: one that the parent ignores, as `nohup` does, stays ignored.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

/// Threads share it while they have temporary files. An interrupt takes it whole.
static WRITING: RwLock<()> = RwLock::new(());

/// While one exists, an interrupt waits.
pub(crate) struct Delay {
    _writing: RwLockReadGuard<'static, ()>,
    _blocked: signals::Blocked,
}

impl Delay {
    pub(crate) fn start() -> Self {
        let _blocked = signals::Blocked::new();
        Self {
            _writing: WRITING.read().unwrap_or_else(PoisonError::into_inner),
            _blocked,
        }
    }
}

pub(crate) use signals::before_threads;

#[cfg(unix)]
mod signals {
    use nix::sys::signal::{SigSet, SigmaskHow, Signal, raise};

    fn interrupts() -> SigSet {
        Signal::SIGINT | Signal::SIGTERM | Signal::SIGHUP
    }

    /// The signals that this thread had blocked before.
    pub(super) struct Blocked(nix::Result<SigSet>);

    impl Blocked {
        /// `SIGXFSZ` stays blocked, so that a file past `ulimit -f` is an error like a full disk.
        pub(super) fn new() -> Self {
            let before = (interrupts() | Signal::SIGXFSZ).thread_swap_mask(SigmaskHow::SIG_BLOCK);
            Self(before.map(|mask| mask | Signal::SIGXFSZ))
        }
    }

    impl Drop for Blocked {
        fn drop(&mut self) {
            let _ = self.0.and_then(|mask| mask.thread_set_mask());
        }
    }

    /// A signal goes to any thread that takes it, so with several, one must be kept for them.
    pub(crate) fn before_threads() -> std::io::Result<()> {
        interrupts().thread_block()?;
        let listen = || -> nix::Result<()> {
            loop {
                let signal = interrupts().wait()?;
                let _alone = super::WRITING.write();
                raise(signal)?;
                SigSet::from(signal).thread_unblock()?;
                SigSet::from(signal).thread_block()?;
            }
        };
        std::thread::Builder::new().spawn(listen).map(drop)
    }
}

#[cfg(not(unix))]
mod signals {
    pub(super) struct Blocked;

    impl Blocked {
        pub(super) fn new() -> Self {
            Self
        }
    }

    pub(crate) fn before_threads() -> std::io::Result<()> {
        Ok(())
    }
}
