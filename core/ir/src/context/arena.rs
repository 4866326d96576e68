//! Uniquing tables whose entries live as long as the table.
//!
//! Invariant: an entry's slices point into the table's own arenas or `blobs`, which are neither reset nor freed until
//! the table drops. So entries are stored as `'static`, and every reader shortens that to a borrow of the table.
#![allow(unsafe_code)]

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use bumpalo::Bump;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

const SHARDS: usize = 16;

/// A family of keys that differ only in the lifetime of their slices.
pub(crate) trait Family: 'static {
    type Key<'a>: Copy + Hash + Eq + Send + Sync;

    /// Copies the key's slices into `arena`.
    fn copy<'a>(key: Self::Key<'_>, arena: &'a Bump) -> Self::Key<'a>;

    /// Compiles only for a covariant key, which is what makes handing out stored keys sound.
    fn shorten<'a>(key: &'a Self::Key<'static>) -> &'a Self::Key<'a>;

    /// Compares keys of different lifetimes.
    fn same(a: &Self::Key<'_>, b: &Self::Key<'_>) -> bool;
}

#[derive(Default)]
struct Shard {
    /// Hashes are kept so that growing does not hash a large constant again.
    entries: HashTable<(u64, u32)>,
    arena: Bump,
}

pub(crate) struct Table<F: Family> {
    keys: boxcar::Vec<F::Key<'static>>,
    shards: [Mutex<Shard>; SHARDS],
    blobs: boxcar::Vec<Vec<u8>>,
}

impl<F: Family> Default for Table<F> {
    fn default() -> Self {
        Self { keys: boxcar::Vec::new(), shards: Default::default(), blobs: boxcar::Vec::new() }
    }
}

impl<F: Family> Table<F> {
    #[inline]
    pub(crate) fn get(&self, index: u32) -> &F::Key<'_> {
        F::shorten(self.keys.get(index as usize).expect("the handle belongs to another context"))
    }

    pub(crate) fn intern(&self, key: F::Key<'_>) -> u32 {
        self.find_or_add(key, |arena| F::copy(key, arena))
    }

    /// Interns the key that `describe` makes of `blob`, taking over the blob rather than copying it.
    pub(crate) fn intern_blob(&self, blob: Vec<u8>, describe: impl for<'a> Fn(&'a [u8]) -> F::Key<'a>) -> u32 {
        let (mut shard, hash) = self.lock(&describe(&blob));
        if let Some(index) = self.find(&shard, hash, &describe(&blob)) {
            return index;
        }
        // SAFETY: `blobs` never drops or changes an element before the table drops; see the module's invariant.
        let kept: &'static [u8] = unsafe { &*std::ptr::from_ref(self.keep(blob)) };
        self.add(&mut shard, hash, describe(kept))
    }

    /// Keeps `blob` for as long as the table lives.
    pub(crate) fn keep(&self, blob: Vec<u8>) -> &[u8] {
        &self.blobs[self.blobs.push(blob)]
    }

    #[inline]
    fn find_or_add(&self, key: F::Key<'_>, copy: impl FnOnce(&'static Bump) -> F::Key<'static>) -> u32 {
        let (mut shard, hash) = self.lock(&key);
        if let Some(index) = self.find(&shard, hash, &key) {
            return index;
        }
        // SAFETY: `Family::copy` is generic over the arena's lifetime, so it cannot keep the reference. What it
        // allocates does not move, and outlives every reader; see the module's invariant.
        let stored = copy(unsafe { &*std::ptr::from_ref(&shard.arena) });
        self.add(&mut shard, hash, stored)
    }

    #[inline]
    fn lock(&self, key: &F::Key<'_>) -> (std::sync::MutexGuard<'_, Shard>, u64) {
        let hash = FixedState::default().hash_one(key);
        // The hash table itself uses the lowest and the highest bits.
        let shard = &self.shards[(hash >> 40) as usize % SHARDS];
        (shard.lock().unwrap_or_else(PoisonError::into_inner), hash)
    }

    #[inline]
    fn find(&self, shard: &Shard, hash: u64, key: &F::Key<'_>) -> Option<u32> {
        shard.entries.find(hash, |&(other, index)| other == hash && F::same(self.get(index), key)).map(|entry| entry.1)
    }

    fn add(&self, shard: &mut Shard, hash: u64, key: F::Key<'static>) -> u32 {
        let index = u32::try_from(self.keys.push(key)).expect("fewer than 2^32 interned items");
        shard.entries.insert_unique(hash, (hash, index), |entry| entry.0);
        index
    }
}

/// Copies bytes to an address at which they can be read as any integer type up to 64 bits.
pub(crate) fn copy_aligned<'a>(bytes: &[u8], arena: &'a Bump) -> &'a [u8] {
    let words = arena.alloc_slice_fill_copy(bytes.len().div_ceil(8), 0u64);
    let copy = &mut bytemuck::cast_slice_mut(words)[..bytes.len()];
    copy.copy_from_slice(bytes);
    copy
}
