//! The command's allocator: lists of free blocks, per thread and size, in front of the system's allocator.
//!
//! Most allocations are the arenas of small functions and short-lived lists. Here they cost a few instructions and no
//! header, and lie in huge pages, which saves most page faults. Blocks of medium size are rounded up to a power of two.
//! That wastes room, so they are ours only while the first stretch of [`pages`] lasts.
//!
//! Invariant: pages are never given back. So a block stays valid on any thread's list, also after the thread that
//! carved it has ended.
#![allow(unsafe_code, reason = "an allocator hands out raw memory")]

mod pages;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

use self::pages::HUGE_PAGE;

/// The step between small sizes, and the alignment of all our blocks.
const STEP: usize = 16;
const LARGEST_SMALL: usize = 1024;
const LARGEST_MEDIUM: usize = 256 << 10;
const FIRST_CHUNK: usize = 32 << 10;

pub(crate) struct Allocator;

/// The first free block of one size, which holds the address of the next.
struct List(Cell<*mut u8>);

impl List {
    #[inline]
    fn pop(&self) -> Option<*mut u8> {
        let first = Some(self.0.get()).filter(|first| !first.is_null())?;
        // SAFETY: `push` wrote the address of the next block into this one.
        self.0.set(unsafe { first.cast::<*mut u8>().read() });
        Some(first)
    }

    /// # Safety
    /// `block` is one of ours, of this list's size, and no longer used.
    #[inline]
    unsafe fn push(&self, block: *mut u8) {
        // SAFETY: no layout is empty, so the block has room for an address.
        unsafe { block.cast::<*mut u8>().write(self.0.replace(block)) };
    }
}

struct Heap {
    small: [List; LARGEST_SMALL / STEP + 1],
    medium: [List; LARGEST_MEDIUM.ilog2() as usize + 1],
    /// The start and the size of the unused part of the latest chunk, which small blocks are carved from.
    rest: Cell<(*mut u8, usize)>,
    /// The size of the next chunk that is this thread's alone.
    next_chunk: Cell<usize>,
}

thread_local! {
    // It has no destructor, so it can be used while a thread starts and ends.
    static HEAP: Heap = const {
        Heap {
            small: [const { List(Cell::new(null_mut())) }; _],
            medium: [const { List(Cell::new(null_mut())) }; _],
            rest: Cell::new((null_mut(), 0)),
            next_chunk: Cell::new(2 * FIRST_CHUNK),
        }
    };
}

/// Where a block comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// With its size in steps.
    Small(usize),
    /// With the logarithm of its size.
    Medium(usize),
    System,
}

impl Class {
    #[inline]
    fn wanted(layout: Layout) -> Self {
        match layout.size() {
            _ if layout.align() > STEP => Self::System,
            size @ ..=LARGEST_SMALL => Self::Small(size.div_ceil(STEP)),
            size @ ..=LARGEST_MEDIUM => Self::Medium(size.next_power_of_two().ilog2() as usize),
            _ => Self::System,
        }
    }

    #[inline]
    fn of(block: *mut u8, layout: Layout) -> Self {
        match Self::wanted(layout) {
            Self::Medium(_) if !pages::is_first(block) => Self::System,
            class => class,
        }
    }
}

impl Heap {
    #[inline]
    fn carve(&self, size: usize) -> *mut u8 {
        let (start, left) = Some(self.rest.get()).filter(|rest| rest.1 >= size).unwrap_or_else(|| self.new_chunk());
        if !start.is_null() {
            self.rest.set((start.wrapping_add(size), left - size));
        }
        start
    }

    /// The start, which is null if memory has run out, and the size of a new chunk.
    #[cold]
    fn new_chunk(&self) -> (*mut u8, usize) {
        let first = pages::take_first(FIRST_CHUNK);
        if !first.is_null() {
            return (first, FIRST_CHUNK);
        }
        let size = self.next_chunk.get();
        // Aligning a chunk wastes address space, so huge pages come a few at a time.
        self.next_chunk.set((2 * size).min(4 * HUGE_PAGE));
        match Layout::from_size_align(size, STEP) {
            // SAFETY: the size is not zero.
            Ok(layout) if size < HUGE_PAGE => (unsafe { System.alloc(layout) }, size),
            _ => (pages::huge(size), size),
        }
    }
}

/// # Safety
/// As for [`GlobalAlloc::alloc`].
#[inline(never)]
unsafe fn take_medium(layout: Layout, log: usize) -> *mut u8 {
    let ours = HEAP.with(|heap| heap.medium[log].pop()).unwrap_or_else(|| pages::take_first(1 << log));
    // SAFETY: the caller's promises are passed on.
    if ours.is_null() { unsafe { System.alloc(layout) } } else { ours }
}

// SAFETY: a block's address and layout decide alike in every method whether it is ours or the system's. Ours are
// disjoint, aligned to `STEP`, at least as large as asked for, and on a list only while they are free.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Class::wanted(layout) {
            Class::Small(steps) => {
                HEAP.with(|heap| heap.small[steps].pop().unwrap_or_else(|| heap.carve(steps * STEP)))
            }
            // SAFETY: the caller's promises are passed on.
            Class::Medium(log) => unsafe { take_medium(layout, log) },
            // SAFETY: likewise.
            Class::System => unsafe { System.alloc(layout) },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives the block up, and its class says where it came from.
        unsafe {
            match Class::of(block, layout) {
                Class::Small(steps) => HEAP.with(|heap| heap.small[steps].push(block)),
                Class::Medium(log) => HEAP.with(|heap| heap.medium[log].push(block)),
                Class::System => System.dealloc(block, layout),
            }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on, and only the new block is written.
        unsafe {
            if Class::wanted(layout) == Class::System {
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
            match (Class::of(block, old), Class::wanted(new)) {
                (Class::System, Class::System | Class::Medium(_)) => System.realloc(block, old, size),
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
