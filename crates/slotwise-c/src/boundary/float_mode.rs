//! Runs the library in the default floating-point mode.
//!
//! A game's threads often flush denormals to zero, and its debug builds trap on a division by zero.
//! Constant folding would then give other bytes than the command does, or stop the program.

/// Does `work` in the default mode, and then puts the caller's mode back.
pub(super) fn with_default<T>(work: impl FnOnce() -> T) -> T {
    let callers = register::get();
    register::set(register::DEFAULT);
    let result = out_of_line(work);
    register::set(callers);
    result
}

/// The compiler takes arithmetic to be independent of the mode, and could move it past a change.
#[inline(never)]
fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// MXCSR.
#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// Its value after a reset: every exception masked, rounding to nearest, denormals kept.
    pub(super) const DEFAULT: u32 = 0x1f80;

    pub(super) fn get() -> u32 {
        let mut mode = 0;
        // SAFETY: It writes four bytes, to `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack)) };
        mode
    }

    pub(super) fn set(mode: u32) {
        // SAFETY: The mode is the one that Rust assumes, or the caller's on the way back to it.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }
}

/// FPCR.
#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    /// No trap, rounding to nearest, denormals kept.
    pub(super) const DEFAULT: u64 = 0;

    pub(super) fn get() -> u64 {
        let mode;
        // SAFETY: It only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack)) };
        mode
    }

    pub(super) fn set(mode: u64) {
        // SAFETY: The mode is the one that Rust assumes, or the caller's on the way back to it.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
}

/// Elsewhere the mode is the caller's to keep at its default.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub(super) const DEFAULT: u32 = 0;

    pub(super) fn get() -> u32 {
        DEFAULT
    }

    pub(super) fn set(_mode: u32) {}
}
