//! Puts off an interrupt while temporary files exist, so that none is left behind and the stages of a
//! pipeline are replaced together.
//!
//! With one thread, it is enough to block the signals while writing. With several, they are blocked
//! in all threads for good. One more thread waits for a signal, then waits until no thread is
//! writing, and lets the signal through.
//!
//! No handler is installed, so a signal that the parent ignores, as `nohup` does, stays ignored.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

pub(super) use self::signals::prepare_for_threads;

/// Each thread holds this for reading while it has temporary files. An interrupt needs it alone.
static TEMPORARY_FILES: RwLock<()> = RwLock::new(());

/// While one exists, an interrupt waits.
pub(super) struct DelayInterrupts {
    _temporary_files: RwLockReadGuard<'static, ()>,
    _blocked: signals::Blocked,
}

impl DelayInterrupts {
    pub(super) fn start() -> Self {
        let blocked = signals::Blocked::new();
        let lock = TEMPORARY_FILES.read();
        Self {
            _temporary_files: lock.unwrap_or_else(PoisonError::into_inner),
            _blocked: blocked,
        }
    }
}

#[cfg(unix)]
mod signals {
    use nix::sys::signal::{SigSet, SigmaskHow, Signal, raise};

    fn interrupts() -> SigSet {
        Signal::SIGINT | Signal::SIGTERM | Signal::SIGHUP
    }

    /// Blocks interrupts in this thread until it is dropped.
    pub(super) struct Blocked {
        mask_to_restore: SigSet,
    }

    impl Blocked {
        /// It also blocks `SIGXFSZ`, for good, so that a file past `ulimit -f` is an error like a
        /// full disk.
        pub(super) fn new() -> Self {
            let before = (interrupts() | Signal::SIGXFSZ)
                .thread_swap_mask(SigmaskHow::SIG_BLOCK)
                .expect("blocking valid signals cannot fail");
            Self {
                mask_to_restore: before | Signal::SIGXFSZ,
            }
        }
    }

    impl Drop for Blocked {
        fn drop(&mut self) {
            let restored = self.mask_to_restore.thread_set_mask();
            restored.expect("setting a valid mask cannot fail");
        }
    }

    /// Call this before starting threads, which inherit the signals that it blocks.
    pub(crate) fn prepare_for_threads() -> std::io::Result<()> {
        interrupts().thread_block()?;
        std::thread::Builder::new().spawn(deliver_interrupts)?;
        Ok(())
    }

    fn deliver_interrupts() -> nix::Result<()> {
        loop {
            let signal = interrupts().wait()?;
            let _no_temporary_files = super::TEMPORARY_FILES.write();
            raise(signal)?;
            // The process ends here, unless it ignores this signal.
            SigSet::from(signal).thread_unblock()?;
            SigSet::from(signal).thread_block()?;
        }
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

    pub(crate) fn prepare_for_threads() -> std::io::Result<()> {
        Ok(())
    }
}
