//! The threads on which passes and the verifier run.

use std::thread;

use rayon::{ThreadBuilder, ThreadPoolBuilder};

use super::flags::Arguments;
use super::{STACK_BYTES, trace};

/// Makes this thread one of a new pool, unless it is in one already.
///
/// As one of the pool, it starts on parallel work at once. It does not wait for the others to start either, which on many
/// cores takes longer than a small input does.
pub(super) fn start(arguments: &Arguments) {
    if rayon::current_thread_index().is_some() {
        return;
    }
    let is_alone = arguments.is_on("mlir-disable-threading") || trace::is_on(arguments);
    let asked = || std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok().filter(|&count| count > 0);
    let count = if is_alone { 1 } else { asked().unwrap_or_else(crate::cores) };
    let mut workers = Vec::new();
    let pool = ThreadPoolBuilder::new().num_threads(count).use_current_thread().spawn_handler(|worker| {
        workers.push(worker);
        Ok(())
    });
    // Dropping the pool would end its threads.
    std::mem::forget(pool.build());
    spawn(workers);
}

/// Starts a thread for the last of `workers`, which starts the rest. Others do the work of one that fails to start.
fn spawn(mut workers: Vec<ThreadBuilder>) {
    let Some(last) = workers.pop() else { return };
    let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        spawn(workers.split_off(workers.len() / 2));
        spawn(workers);
        last.run();
    });
}
