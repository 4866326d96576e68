//! Arguments from files, and repeated calls on them.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use terrace_ir::{Context, Result};

use super::arrays::{self, Source};
use crate::cli::failure::Failure;
use crate::cli::session::Session;
use crate::jit::{Array, Function, Input, Passing, Signature};

const ALIGNMENT: usize = 64;

/// An array, and the copy of it that calls get, which starts on a cache line.
pub(super) struct Argument {
    array: Array,
    passing: Passing,
    storage: Vec<u8>,
    /// Whether a call may have written to the copy.
    is_stale: bool,
}

impl Argument {
    /// The copy, with the array's contents.
    fn input(&mut self) -> Input<'_> {
        let start = self.storage.as_ptr().align_offset(ALIGNMENT);
        let bytes = &mut self.storage[start..][..self.array.data.len()];
        if std::mem::replace(&mut self.is_stale, self.passing == Passing::MemRef) {
            bytes.copy_from_slice(&self.array.data);
        }
        Input::from_bytes(self.array.dtype, &self.array.shape, bytes)
    }
}

/// Reads an array per argument, and checks it. `outputs` are the files that are to take results.
pub(super) fn read(
    session: &Session,
    ctx: &Context,
    signature: &Signature,
    paths: &[PathBuf],
    outputs: &[PathBuf],
) -> Result<Vec<Argument>, Failure> {
    let refuse = |cause: String| session.check(ctx, Err(signature.error(cause)));
    let sources = paths.iter().map(|path| Source::open(path)).collect::<Result<Vec<_>, _>>()?;
    let names: Vec<String> = sources.iter().flat_map(Source::names).collect();
    let (expected, found) = (signature.arguments.len(), names.len());
    if found != expected {
        return refuse(format!(
            "the function needs an `--input` array per argument: expected {expected}, found {found}"
        ));
    }
    if let Err(cause) = arrays::check_outputs(outputs, signature.results.len()) {
        return refuse(cause);
    }
    let arrays = sources.into_iter().map(Source::into_arrays).collect::<Result<Vec<_>, _>>()?;
    let mut arguments = Vec::new();
    for (array, slot) in arrays.into_iter().flatten().zip(&signature.arguments) {
        let storage = vec![0; array.data.len() + ALIGNMENT];
        arguments.push(Argument { storage, array, passing: slot.passing, is_stale: true });
    }
    let inputs: Vec<_> = arguments.iter_mut().map(Argument::input).collect();
    session.check(ctx, signature.check_inputs(&inputs, &|position| names[position].clone()))?;
    Ok(arguments)
}

/// Gives the results of the last of `calls` calls, and the time of the fastest.
#[allow(unsafe_code, reason = "running the user's program is the command's job")]
pub(super) fn best_of(
    calls: NonZeroUsize,
    function: &Function,
    arguments: &mut [Argument],
) -> Result<(Vec<Array>, Duration)> {
    let (mut results, mut best) = (Vec::new(), Duration::MAX);
    for call in 1..=calls.get() {
        let mut inputs: Vec<_> = arguments.iter_mut().map(Argument::input).collect();
        // SAFETY: what the program does with memory is its author's business, as with any compiler.
        let returned = unsafe { function.invoke(&mut inputs) }?;
        best = best.min(returned.elapsed);
        if call == calls.get() {
            results = returned.arrays();
        }
    }
    Ok((results, best))
}
