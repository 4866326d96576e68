//! Watching rewrites one by one, and holding some back, to find a bad one.

use std::sync::Arc;

use super::Declined;
use crate::{Context, Ir, Op};

/// What is about to change an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rewrite {
    /// The op's own fold.
    Fold,
    /// The pattern of this name.
    Pattern(&'static str),
}

/// Sees the rewrites of all drivers. Calls come from the threads that run passes.
pub trait Watcher: Send + Sync {
    /// Decides whether `rewrite`, which has matched `op`, is applied. The IR is still as it was.
    fn allows(&self, ir: &Ir, op: Op, rewrite: Rewrite) -> bool;

    /// The pattern `name` does not match `op`.
    fn declined(&self, _ir: &Ir, _op: Op, _name: &'static str, _reason: Declined) {}

    /// A conversion is about to try its patterns on `op`. It cannot be held back, since the op must go.
    fn converting(&self, _ir: &Ir, _op: Op) {}

    /// The pattern `name` has converted the op last given to [`converting`](Self::converting) on this thread.
    fn converted(&self, _name: &'static str) {}
}

impl<'c> Context<'c> {
    /// Has `watcher` see all later rewrites of IR in this store. A store keeps the first watcher that it is given.
    pub fn watch_rewrites(&self, watcher: Arc<dyn Watcher>) {
        self.store.watcher.get_or_init(|| watcher);
    }

    #[inline]
    pub(crate) fn watcher(&self) -> Option<&'c dyn Watcher> {
        self.store.watcher.get().map(|watcher| &**watcher)
    }
}
