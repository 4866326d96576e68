//! Sets this process up for running a program in it.

#![allow(unsafe_code, reason = "it calls the C library")]

use std::sync::atomic::{AtomicBool, Ordering};

use libc::c_int;

const FAULTS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP];

/// Whether the program was compiled with `--checked`.
static IS_CHECKED: AtomicBool = AtomicBool::new(false);

/// Has `malloc` keep the memory that one call frees for the next, which then meets no page faults.
pub(super) fn keep_freed_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: these only set numbers that the allocator decides by.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, -1);
    }
}

/// While this lives, a fault ends the process with a message and status 1.
pub(super) struct FaultReports([libc::sigaction; FAULTS.len()]);

impl FaultReports {
    pub(super) fn start(is_checked: bool) -> Self {
        IS_CHECKED.store(is_checked, Ordering::Relaxed);
        // SAFETY: zeros are a valid `sigaction`, and the handler has the signature that these flags ask for.
        Self(FAULTS.map(|signal| unsafe {
            let [mut new, mut old]: [libc::sigaction; 2] = std::mem::zeroed();
            // Rust gives each of its threads a stack for signals, on which an overflow can be reported.
            (new.sa_sigaction, new.sa_flags) = (report as extern "C" fn(c_int) as usize, libc::SA_ONSTACK);
            libc::sigaction(signal, &new, &mut old);
            old
        }))
    }
}

impl Drop for FaultReports {
    fn drop(&mut self) {
        for (signal, old) in FAULTS.into_iter().zip(&self.0) {
            // SAFETY: this was the action before.
            unsafe { libc::sigaction(signal, old, std::ptr::null_mut()) };
        }
    }
}

extern "C" fn report(signal: c_int) {
    let cause = match signal {
        libc::SIGFPE => "error: the program divided an integer by zero, or the least integer by -1\n",
        libc::SIGILL | libc::SIGTRAP => "error: the program reached a trap, or code that is marked as unreachable\n",
        _ => "error: the program accessed memory that is not its own, or overflowed its stack\n",
    };
    let advice = match IS_CHECKED.load(Ordering::Relaxed) {
        false => "note: `terrace run --checked` finds the place of a bad index, shape or divisor\n",
        true => "note: `--checked` does not see raw pointers, freed buffers or deep recursion\n",
    };
    // SAFETY: the process ends here. Flushing is not safe in every state that a signal can meet, so it comes with an
    // alarm that ends a deadlock; what the program has printed is worth that.
    unsafe {
        libc::alarm(2);
        libc::fflush(std::ptr::null_mut());
        for text in [cause, advice] {
            libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len());
        }
        libc::_exit(1);
    }
}
