//! Calls compiled code.
//!
//! The entry point takes an array of pointers, one per argument and then one per result. Each points at a scalar or at
//! a memref descriptor: the allocation, the aligned data, an offset, the sizes and the strides, all of 64 bits.

#![allow(unsafe_code, reason = "this module is the boundary to machine code")]

use std::ffi::c_void;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use terrace_ir::Strides;
use terrace_x86::Entry;

use super::npy::{Array, for_each_offset};
use super::signature::{Passing, Signature, Slot};

const ALIGNMENT: usize = 64;
/// The words of a descriptor before its sizes.
const HEADER_WORDS: usize = 3;

unsafe extern "C" {
    fn free(pointer: *mut c_void);
}

/// Gives the results of the last of `calls` calls, and the time of the fastest.
///
/// `entry` must have been compiled for `signature`, and `inputs` checked against it.
pub(super) fn best_of(
    calls: NonZeroUsize,
    entry: Entry,
    signature: &Signature,
    inputs: &[Array],
) -> (Vec<Array>, Duration) {
    let mut arguments: Vec<_> =
        inputs.iter().zip(&signature.arguments).map(|(array, slot)| Argument::new(array, slot)).collect();
    let mut returned: Vec<_> = signature.results.iter().map(|slot| vec![0_i64; HEADER_WORDS + 2 * slot.rank]).collect();
    let (mut results, mut best) = (Vec::new(), Duration::MAX);
    for call in 1..=calls.get() {
        let mut slots: Vec<_> = arguments.iter_mut().map(|argument| argument.prepare(call == 1)).collect();
        slots.extend(returned.iter_mut().map(|words| words.as_mut_ptr().cast::<c_void>()));
        let start = Instant::now();
        // SAFETY: there is a slot of the right form for each argument and result. What the program itself does with
        // memory is its author's business, as with any compiler.
        unsafe { entry.call(&mut slots) };
        best = best.min(start.elapsed());
        let outcome = returned.iter().zip(&signature.results);
        if call == calls.get() {
            // SAFETY: the call has filled in each slot, and the arguments that a memref may view are still alive.
            results = outcome.clone().map(|(words, slot)| unsafe { read(words, slot) }).collect();
        }
        for (words, _) in outcome.filter(|(_, slot)| slot.passing == Passing::Tensor) {
            // SAFETY: a tensor result is a fresh allocation from `malloc`.
            unsafe { free(std::ptr::with_exposed_provenance_mut(words[0] as usize)) };
        }
    }
    terrace_x86::flush_c_output();
    (results, best)
}

/// An aligned copy of an input, with its descriptor.
struct Argument<'a> {
    array: &'a Array,
    passing: Passing,
    storage: Vec<u8>,
    descriptor: Vec<i64>,
}

impl<'a> Argument<'a> {
    fn new(array: &'a Array, slot: &Slot) -> Self {
        let shape = array.signed_shape();
        let descriptor = [&[0; HEADER_WORDS][..], &shape, &Strides::row_major(&shape).strides].concat();
        Argument { array, passing: slot.passing, storage: vec![0; array.data.len() + ALIGNMENT], descriptor }
    }

    /// The slot for a call. A memref gets back the contents that the previous call may have changed.
    fn prepare(&mut self, is_first: bool) -> *mut c_void {
        let start = self.storage.as_ptr().align_offset(ALIGNMENT);
        let data = &mut self.storage[start..][..self.array.data.len()];
        if is_first || self.passing == Passing::MemRef {
            data.copy_from_slice(&self.array.data);
        }
        if self.passing == Passing::Scalar {
            return data.as_mut_ptr().cast();
        }
        self.descriptor[..2].fill(data.as_mut_ptr().expose_provenance() as i64);
        self.descriptor.as_mut_ptr().cast()
    }
}

/// Copies a result out of its slot.
///
/// # Safety
/// Unless the result is a scalar, `words` must describe live memory.
unsafe fn read(words: &[i64], slot: &Slot) -> Array {
    let (size, (sizes, strides)) = (slot.dtype.size, words[HEADER_WORDS..].split_at(slot.rank));
    let shape: Vec<_> = sizes.iter().map(|&size| size.max(0) as usize).collect();
    let mut data = Vec::new();
    if slot.passing == Passing::Scalar {
        data.extend_from_slice(&words[0].to_le_bytes()[..size]);
    } else {
        let base = std::ptr::with_exposed_provenance::<u8>(words[1] as usize);
        for_each_offset(&shape, &strides.iter().map(|&stride| stride as isize).collect::<Vec<_>>(), |offset| {
            let element = base.wrapping_offset((words[2] as isize + offset) * size as isize);
            // SAFETY: the caller vouches for the descriptor, and the offset is that of one of its elements.
            data.extend_from_slice(unsafe { std::slice::from_raw_parts(element, size) });
        });
    }
    if slot.dtype.kind == 'b' {
        data.iter_mut().for_each(|byte| *byte &= 1);
    }
    Array { dtype: slot.dtype, shape, data }
}
