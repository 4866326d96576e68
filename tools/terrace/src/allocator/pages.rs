//! Memory in huge pages, which is never given back.
//!
//! Touching one huge page costs a tenth as much as touching its 512 small ones. For a small input those faults would be
//! a fifth of the whole run, so the first few megabytes, which all threads share, are huge from the start.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) const HUGE_PAGE: usize = 2 << 20;
const FIRST_BYTES: usize = 3 * HUGE_PAGE;

/// The address of the first stretch, or 0 if there was no memory for it.
static FIRST: LazyLock<usize> = LazyLock::new(|| huge(FIRST_BYTES).expose_provenance());
static TAKEN: AtomicUsize = AtomicUsize::new(0);

/// The next `size` bytes of the first stretch, or null if they are not left. They are as aligned as all sizes have been.
#[inline]
pub(super) fn take_first(size: usize) -> *mut u8 {
    let advance = |taken: usize| Some(taken + size).filter(|&end| end <= FIRST_BYTES && *FIRST != 0);
    let taken = TAKEN.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance);
    taken.map_or(null_mut(), |offset| std::ptr::with_exposed_provenance_mut(*FIRST + offset))
}

/// Whether `block` came from [`take_first`].
#[inline]
pub(super) fn is_first(block: *mut u8) -> bool {
    *FIRST != 0 && block.addr().wrapping_sub(*FIRST) < FIRST_BYTES
}

/// `size` new bytes, or null if memory has run out. The size is a positive multiple of [`HUGE_PAGE`].
pub(super) fn huge(size: usize) -> *mut u8 {
    let Ok(layout) = Layout::from_size_align(size.max(HUGE_PAGE), HUGE_PAGE) else { return null_mut() };
    // SAFETY: the size is not zero.
    let start = unsafe { System.alloc(layout) };
    #[cfg(target_os = "linux")]
    if !start.is_null() {
        const MADV_HUGEPAGE: std::ffi::c_int = 14;
        unsafe extern "C" {
            fn madvise(start: *mut std::ffi::c_void, size: usize, advice: std::ffi::c_int) -> std::ffi::c_int;
        }
        // SAFETY: this advice changes no contents, and it is harmless if the kernel declines.
        unsafe { madvise(start.cast(), layout.size(), MADV_HUGEPAGE) };
    }
    start
}
