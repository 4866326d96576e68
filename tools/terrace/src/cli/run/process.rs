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
pub(super) struct FaultReports(Vec<(c_int, libc::sigaction)>);

impl FaultReports {
    /// If the program `only_prints`, it also ends, quietly, once nobody reads what it prints.
    pub(super) fn start(is_checked: bool, only_prints: bool) -> Self {
        IS_CHECKED.store(is_checked, Ordering::Relaxed);
        let mut handlers: Vec<(c_int, extern "C" fn(c_int))> = FAULTS.map(|signal| (signal, report as _)).into();
        handlers.extend(only_prints.then_some((libc::SIGPIPE, end_if_unread as _)));
        // SAFETY: zeros are a valid `sigaction`, and the handler has the signature that these flags ask for.
        let install = |(signal, handler): (c_int, extern "C" fn(c_int))| unsafe {
            let [mut new, mut old]: [libc::sigaction; 2] = std::mem::zeroed();
            // Rust gives each of its threads a stack for signals, on which an overflow can be reported.
            (new.sa_sigaction, new.sa_flags) = (handler as usize, libc::SA_ONSTACK);
            libc::sigaction(signal, &new, &mut old);
            (signal, old)
        };
        Self(handlers.into_iter().map(install).collect())
    }
}

impl Drop for FaultReports {
    fn drop(&mut self) {
        for (signal, old) in &self.0 {
            // SAFETY: this was the action before.
            unsafe { libc::sigaction(*signal, old, std::ptr::null_mut()) };
        }
    }
}

/// Ends the process if the pipe that has closed is the standard output.
extern "C" fn end_if_unread(_: c_int) {
    if is_unread() {
        // SAFETY: it may be called in a handler.
        unsafe { libc::_exit(0) };
    }
}

/// Whether the standard output is a pipe that has closed.
fn is_unread() -> bool {
    let mut output = libc::pollfd { fd: libc::STDOUT_FILENO, events: 0, revents: 0 };
    // SAFETY: it may be called in a handler, and `output` is a list of one.
    unsafe { libc::poll(&mut output, 1, 0) == 1 }
}

/// Whether the C library has failed to write what the program printed, although it has a reader.
pub(super) fn has_lost_output() -> bool {
    unsafe extern "C" {
        #[cfg_attr(any(target_vendor = "apple", target_os = "freebsd"), link_name = "__stdoutp")]
        static mut stdout: *mut libc::FILE;
    }
    // SAFETY: the C library keeps this stream for as long as the process lives.
    unsafe { libc::ferror(stdout) != 0 && !is_unread() }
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
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::fflush(std::ptr::null_mut());
        for text in [cause, advice] {
            libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len());
        }
        libc::_exit(1);
    }
}
