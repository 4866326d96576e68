//! Advice to Linux about the command's own code and data. On a small input, bringing them in is much of the time.
//!
//! A kernel that does not know an advice refuses it, which is harmless.
#![allow(unsafe_code, reason = "it advises the kernel")]

use std::fs::File;
use std::os::fd::AsRawFd;

const HUGE_PAGE: usize = 2 << 20;

// The linker and the C library's start file define these.
unsafe extern "C" {
    static __executable_start: u8;
    static __data_start: u8;
    static _edata: u8;
}

pub(crate) fn prepare() {
    cache_in_huge_pages();
    copy_data();
}

/// A program that was read from disk is cached in small pages, which are slow to map and to unmap. Huge ones stay in the
/// cache for later runs, in which this has nothing to do.
fn cache_in_huge_pages() -> Option<()> {
    let file = File::open("/proc/self/exe").ok()?;
    let loaded = (&raw const _edata).addr().checked_sub((&raw const __executable_start).addr())?;
    let whole = usize::try_from(file.metadata().ok()?.len()).ok()?;
    let size = loaded.next_multiple_of(HUGE_PAGE).min(whole - whole % HUGE_PAGE);
    // SAFETY: the mapping is new, and nothing reads it. The loader's own is not aligned to huge pages.
    unsafe {
        let access = libc::PROT_READ | libc::PROT_EXEC;
        let start = libc::mmap(std::ptr::null_mut(), size, access, libc::MAP_PRIVATE, file.as_raw_fd(), 0);
        (start != libc::MAP_FAILED).then(|| {
            libc::madvise(start, size, libc::MADV_COLLAPSE);
            libc::munmap(start, size);
        })
    }
}

/// Each op's definition holds caches. Once there are threads, the first write to a page of them interrupts the other cores.
fn copy_data() {
    // SAFETY: the advice changes no contents.
    unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let start = (&raw const __data_start).map_addr(|address| address - address % page);
        let size = (&raw const _edata).addr().saturating_sub(start.addr());
        libc::madvise(start.cast_mut().cast(), size, libc::MADV_POPULATE_WRITE);
    }
}
