//! Trading memory for time in a command that is over in a moment.
//!
//! Such a command spends a third of its time on page faults, most of them in large lists that are mapped one by one as
//! they grow. In one stretch of huge pages they take next to none, and about a third more memory.
#![allow(unsafe_code, reason = "it advises the C library and the kernel")]

/// Prepares the heap of this thread for about `bytes` of allocations.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn expect(bytes: usize) {
    /// Below this, clearing huge pages costs more than it saves.
    const WORTHWHILE: usize = 4 << 20;
    /// glibc keeps blocks of up to 32 MiB in its heaps, and the first heap of a thread holds two of them.
    const BLOCK: usize = 30 << 20;
    const PAGE: usize = 4 << 10;

    if bytes < WORTHWHILE {
        return;
    }
    // SAFETY: the options change only where blocks come from, and the advice changes no contents.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, (BLOCK + PAGE) as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        // The blocks are freed untouched, and the advice stays with their addresses.
        for block in [(); 2].map(|()| Vec::<u8>::with_capacity(BLOCK)).iter_mut() {
            let start = block.as_mut_ptr().map_addr(|address| address.next_multiple_of(PAGE));
            libc::madvise(start.cast(), BLOCK - PAGE, libc::MADV_HUGEPAGE);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn expect(_: usize) {}
