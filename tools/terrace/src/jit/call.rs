//! Calls compiled code.
//!
//! The entry point takes an array of pointers, one per argument and then one per result. Each points at a scalar or at
//! a memref descriptor: the allocation, the aligned data, an offset, the sizes and the strides, all of 64 bits.

#![allow(unsafe_code, reason = "this module is the boundary to machine code")]

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::time::{Duration, Instant};

use terrace_execution_passes::internal::{KERNEL_TIMES, timed_kernels};
use terrace_ir::{Ir, Loc, Result, Strides};
use terrace_native::{Executable, Image};
use terrace_to_llvm::{ENTRY_POINT, STOP_THREADS};

#[cfg(feature = "vulkan")]
use super::gpu::{Gpu, Runtime};
use super::signature::{Passing, Signature, Slot};
use super::values::Data;
use super::{Array, Compiler, Element, Input, Inputs, Outputs, for_each_offset};

/// The words of a descriptor before its sizes.
const HEADER_WORDS: usize = 3;

unsafe extern "C" {
    fn free(pointer: *mut c_void);
}

/// A compiled function. It needs neither the IR nor the store, and any thread may call it.
pub struct Function {
    signature: Signature,
    executable: Executable,
    #[cfg(feature = "vulkan")]
    runtime: Option<Runtime>,
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Function").field("executable", &self.executable).finish_non_exhaustive()
    }
}

impl Function {
    /// `compiler` has made `image` of `lowered`, for this processor, with an entry point for a function of `signature`.
    #[cfg_attr(not(feature = "vulkan"), allow(unused_variables, reason = "only a device needs them"))]
    pub(crate) fn load(compiler: &Compiler, signature: Signature, lowered: &Ir, image: &Image) -> Result<Function> {
        #[cfg(feature = "vulkan")]
        if let Some(gpu) = &compiler.gpu {
            let (runtime, executable) = Runtime::load(gpu, lowered, image, compiler.options.time_kernels)?;
            return Ok(Function { signature, executable, runtime: Some(runtime) });
        }
        let executable = image.load()?;
        match executable.function(ENTRY_POINT) {
            Some(_) => Ok(Function {
                signature,
                executable,
                #[cfg(feature = "vulkan")]
                runtime: None,
            }),
            None => Err(signature.error(format!("the pipeline left no `{ENTRY_POINT}` to call"))),
        }
    }

    /// Calls the function, as in `let sums: Vec<f32> = f.call((&a, &b, 2))?`.
    ///
    /// # Errors
    /// Nothing runs unless the number, element types and shapes of the arguments, and the results that the caller
    /// expects, fit the function's type. Dynamic sizes must also agree wherever they reach a linalg op or a cast in
    /// the function's first block. An error of the device stops the program.
    ///
    /// # Ends the process
    /// If a check fails while the program runs: a `cf.assert`, one of dynamic sizes that meet further in, or one that
    /// [`checked`](super::Options::checked) adds. A later version may return an error instead.
    ///
    /// # Safety
    /// The program can do all that C can, so the caller vouches for it: it stays within its arrays, returns only
    /// memrefs that are still allocated, and does not race with another call on its globals.
    pub unsafe fn call<'a, R: Outputs>(&self, arguments: impl Inputs<'a>) -> Result<R> {
        R::FORMS.map_or(Ok(()), |forms| self.signature.check_outputs(forms))?;
        let mut inputs = arguments.into_inputs();
        // SAFETY: the caller vouches for the program.
        let returned = unsafe { self.invoke(&mut inputs) }?;
        Ok(R::from_arrays(returned.arrays()))
    }

    /// [`call`](Self::call), but the results stay where the program left them.
    ///
    /// # Safety
    /// As for `call`.
    pub(crate) unsafe fn invoke<'a>(&'a self, inputs: &'a mut [Input]) -> Result<Returned<'a>> {
        let Signature { arguments, results, .. } = &self.signature;
        let shapes = self.signature.check_inputs(inputs, &|position| format!("input #{position}"))?;
        let mut descriptors: Vec<_> = inputs.iter_mut().zip(&shapes).map(|(it, shape)| descriptor(it, shape)).collect();
        let mut words: Vec<_> = results.iter().map(|slot| vec![0_i64; HEADER_WORDS + 2 * slot.shape.len()]).collect();
        let pointer = |(words, slot): (&mut Vec<i64>, &Slot)| match slot.passing {
            Passing::Scalar => std::ptr::with_exposed_provenance_mut(words[0] as usize),
            Passing::Tensor | Passing::MemRef => words.as_mut_ptr().cast::<c_void>(),
        };
        let mut slots: Vec<_> = descriptors.iter_mut().zip(arguments).map(pointer).collect();
        slots.extend(words.iter_mut().map(|words| words.as_mut_ptr().cast::<c_void>()));
        let start = Instant::now();
        // SAFETY: there is a slot of the right form for each argument and result, and the caller vouches for the rest.
        let outcome = unsafe { self.enter(&mut slots, inputs, &words) };
        let elapsed = start.elapsed();
        terrace_native::internal::flush_c_output();
        for (input, slot) in inputs.iter_mut().zip(arguments) {
            if let (Data::Exclusive(bytes), Passing::MemRef) = (&mut input.data, slot.passing) {
                normalize(bytes, slot);
            }
        }
        outcome.map(|()| Returned { slots: results, words, elapsed, inputs: PhantomData })
    }

    /// Calls the entry point.
    ///
    /// # Safety
    /// As for `call`. `slots` must point at the `inputs` and the `results`.
    #[cfg_attr(not(feature = "vulkan"), allow(unused_variables, reason = "only a device needs them"))]
    unsafe fn enter(&self, slots: &mut [*mut c_void], inputs: &[Input], results: &[Vec<i64>]) -> Result<()> {
        let entry = self.executable.function(ENTRY_POINT).expect("the pipeline adds it");
        #[cfg(feature = "vulkan")]
        if let Some(runtime) = &self.runtime {
            let arguments = || inputs.iter().map(Input::bytes).zip(&self.signature.arguments);
            let arrays: Vec<_> = arguments().filter(|it| it.1.passing != Passing::Scalar).map(|it| it.0).collect();
            let outputs = || {
                let written = arguments().filter(|it| it.1.passing == Passing::MemRef && !it.0.is_empty());
                let results = results.iter().zip(&self.signature.results).filter(|it| it.1.passing != Passing::Scalar);
                written.map(|it| it.0.as_ptr().addr()).chain(results.map(|it| it.0[1] as usize)).collect()
            };
            // SAFETY: the caller vouches for the program, and so for its results being alive.
            return unsafe { runtime.call((&self.executable, entry, self.signature.loc), slots, &arrays, outputs) };
        }
        // SAFETY: the caller vouches for it.
        unsafe { entry.call(slots) };
        Ok(())
    }

    /// The device of its kernels, and what that did in the last call.
    #[cfg(feature = "vulkan")]
    pub fn activity(&self) -> Option<(&Gpu, terrace_vulkan::Counters)> {
        self.runtime.as_ref().map(Runtime::activity)
    }

    /// The places of the kernels that are timed. `lowered` is the module that it was compiled from.
    pub(crate) fn timed_kernels(&self, lowered: &Ir) -> Vec<Loc> {
        #[cfg(feature = "vulkan")]
        if let Some(runtime) = &self.runtime {
            return runtime.sites().into();
        }
        timed_kernels(lowered, lowered.root())
    }

    /// The nanoseconds and the runs of each kernel since this was last asked. `kernels` is their number.
    pub(crate) fn take_kernel_times(&self, kernels: usize) -> Vec<[u64; 2]> {
        #[cfg(feature = "vulkan")]
        if let Some(runtime) = &self.runtime {
            return runtime.take_times();
        }
        let mut words = vec![std::ptr::null_mut(); 2 * kernels];
        if let Some(take) = self.executable.function(KERNEL_TIMES) {
            // SAFETY: `time-kernels` wrote this function, which stores two words for each kernel.
            unsafe { take.call(&mut words) };
        }
        words.chunks_exact(2).map(|pair| [pair[0].addr() as u64, pair[1].addr() as u64]).collect()
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        if let Some(stop) = self.executable.function(STOP_THREADS) {
            // SAFETY: the run-time support has this function, which reads no argument, and no call is running.
            unsafe { stop.call(&mut []) };
        }
    }
}

fn descriptor(input: &mut Input, shape: &[i64]) -> Vec<i64> {
    let address = match &mut input.data {
        Data::Exclusive(bytes) => bytes.as_mut_ptr().expose_provenance(),
        _ => input.bytes().as_ptr().expose_provenance(),
    } as i64;
    [&[address, address, 0][..], shape, &Strides::row_major(shape).strides].concat()
}

/// Clears the upper bits of each `i1`, which compiled code leaves open.
fn normalize(bytes: &mut [u8], slot: &Slot) {
    if slot.dtype == bool::DTYPE {
        bytes.iter_mut().for_each(|byte| *byte &= 1);
    }
}

/// The results of a call. Dropping them frees the tensors.
pub(crate) struct Returned<'a> {
    slots: &'a [Slot],
    words: Vec<Vec<i64>>,
    pub(crate) elapsed: Duration,
    /// A memref may view an argument.
    inputs: PhantomData<&'a mut [u8]>,
}

impl Returned<'_> {
    pub(crate) fn arrays(&self) -> Vec<Array> {
        // SAFETY: the call has filled in each slot, and the arguments are still alive.
        self.words.iter().zip(self.slots).map(|(words, slot)| unsafe { read(words, slot) }).collect()
    }
}

impl Drop for Returned<'_> {
    fn drop(&mut self) {
        for (words, _) in self.words.iter().zip(self.slots).filter(|(_, slot)| slot.passing == Passing::Tensor) {
            // SAFETY: a tensor result is a fresh allocation from `malloc`.
            unsafe { free(std::ptr::with_exposed_provenance_mut(words[0] as usize)) };
        }
    }
}

/// Copies a result out of its slot.
///
/// # Safety
/// Unless the result is a scalar, `words` must describe live memory.
unsafe fn read(words: &[i64], slot: &Slot) -> Array {
    let (size, (sizes, strides)) = (slot.dtype.size, words[HEADER_WORDS..].split_at(slot.shape.len()));
    let shape: Vec<_> = sizes.iter().map(|&size| size.max(0) as usize).collect();
    let mut data = Vec::new();
    if slot.passing == Passing::Scalar {
        data.extend_from_slice(&words[0].to_ne_bytes()[..size]);
    } else {
        let base = std::ptr::with_exposed_provenance::<u8>(words[1] as usize);
        // A row of adjacent elements is copied at once.
        let outer = shape.len() - usize::from(strides.last() == Some(&1) && !shape.contains(&0));
        let run = size * shape[outer..].iter().product::<usize>();
        for_each_offset(&shape[..outer], &strides.iter().map(|&it| it as isize).collect::<Vec<_>>(), |offset| {
            let start = base.wrapping_offset((words[2] as isize + offset) * size as isize);
            // SAFETY: the caller vouches for the descriptor, and these are some of its elements.
            data.extend_from_slice(unsafe { std::slice::from_raw_parts(start, run) });
        });
    }
    normalize(&mut data, slot);
    Array { dtype: slot.dtype, shape, data }
}
