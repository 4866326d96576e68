//! The command's allocator: lists of free small blocks, per thread and size, in front of the system's allocator.
//!
//! Most allocations are the arenas of small functions and short-lived lists. Here they cost a few instructions and no
//! header, and once there are many they lie in huge pages, which saves most page faults.
//!
//! Invariant: chunks are never given back. So a block stays valid on any thread's list, also after the thread that
//! carved it has ended.
#![allow(unsafe_code, reason = "an allocator hands out raw memory")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

/// The step between sizes, and the alignment of every small block.
const STEP: usize = 16;
const LARGEST_SMALL: usize = 1024;
const FIRST_CHUNK: usize = 64 << 10;
const HUGE_PAGE: usize = 2 << 20;

pub(crate) struct Allocator;

struct Heap {
    /// For each size, the first free block, which holds the address of the next.
    free: [Cell<*mut u8>; LARGEST_SMALL / STEP + 1],
    /// The start and the size of the unused part of the latest chunk.
    rest: Cell<(*mut u8, usize)>,
    next_chunk: Cell<usize>,
}

thread_local! {
    // It has no destructor, so it can be used while a thread starts and ends.
    static HEAP: Heap = const {
        Heap {
            free: [const { Cell::new(null_mut()) }; _],
            rest: Cell::new((null_mut(), 0)),
            next_chunk: Cell::new(FIRST_CHUNK),
        }
    };
}

/// The size of the small block for `layout`, in steps.
#[inline]
fn class(layout: Layout) -> Option<usize> {
    (layout.size() <= LARGEST_SMALL && layout.align() <= STEP).then(|| layout.size().div_ceil(STEP))
}

impl Heap {
    #[inline]
    fn take(&self, class: usize) -> *mut u8 {
        let first = self.free[class].get();
        if !first.is_null() {
            // SAFETY: `dealloc` wrote the address of the next block into this one.
            self.free[class].set(unsafe { first.cast::<*mut u8>().read() });
            return first;
        }
        let size = class * STEP;
        let (start, left) = Some(self.rest.get()).filter(|rest| rest.1 >= size).unwrap_or_else(|| self.new_chunk());
        if !start.is_null() {
            self.rest.set((start.wrapping_add(size), left - size));
        }
        start
    }

    /// The start, which is null if memory has run out, and the size of a new chunk.
    #[cold]
    fn new_chunk(&self) -> (*mut u8, usize) {
        let size = self.next_chunk.get();
        let is_huge = size >= HUGE_PAGE;
        // Aligning a chunk wastes address space, so huge pages come a few at a time.
        self.next_chunk.set((2 * size).min(4 * HUGE_PAGE));
        let Ok(layout) = Layout::from_size_align(size, if is_huge { HUGE_PAGE } else { STEP }) else {
            return (null_mut(), 0);
        };
        // SAFETY: the size is not zero.
        let start = unsafe { System.alloc(layout) };
        if is_huge && !start.is_null() {
            ask_for_huge_pages(start, size);
        }
        (start, size)
    }
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages(start: *mut u8, size: usize) {
    const MADV_HUGEPAGE: std::ffi::c_int = 14;
    unsafe extern "C" {
        fn madvise(start: *mut std::ffi::c_void, size: usize, advice: std::ffi::c_int) -> std::ffi::c_int;
    }
    // SAFETY: this advice changes no contents, and it is harmless if the kernel declines.
    unsafe { madvise(start.cast(), size, MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: *mut u8, _: usize) {}

// SAFETY: a layout's class decides alike in every method whether a block is ours or the system's. Ours are disjoint,
// aligned to `STEP`, at least as large as asked for, and on a list only while they are free.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match class(layout) {
            Some(class) => HEAP.with(|heap| heap.take(class)),
            // SAFETY: the caller's promises are passed on.
            None => unsafe { System.alloc(layout) },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match class(layout) {
            // SAFETY: no layout is empty, so the block has room for an address.
            Some(class) => HEAP.with(|heap| unsafe { block.cast::<*mut u8>().write(heap.free[class].replace(block)) }),
            // SAFETY: the caller's promises are passed on.
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on, and only the new block is written.
        unsafe {
            if class(layout).is_none() {
                return System.alloc_zeroed(layout);
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `block` has the layout `old`, and that `size` suits its alignment.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (class(old), class(new)) {
                (None, None) => System.realloc(block, old, size),
                (from, to) if from == to => block,
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, old.size().min(size));
                        self.dealloc(block, old);
                    }
                    moved
                }
            }
        }
    }
}
