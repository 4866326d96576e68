//! A table keyed by id.

use foldhash::HashMap;

/// Compilers number ids densely, so those below a limit are found by indexing. The others are hashed, which keeps a
/// small binary with a huge id small in memory.
pub(super) struct IdMap<T> {
    limit: usize,
    low: Vec<Option<T>>,
    high: HashMap<u32, T>,
}

impl<T: Copy> IdMap<T> {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, low: Vec::new(), high: HashMap::default() }
    }

    #[inline]
    pub(super) fn get(&self, id: u32) -> Option<T> {
        match self.low.get(id as usize) {
            Some(&entry) => entry,
            None if self.high.is_empty() => None,
            None => self.high.get(&id).copied(),
        }
    }

    /// Sets the entry of `id`, and gives what it was.
    #[inline]
    pub(super) fn insert(&mut self, id: u32, value: T) -> Option<T> {
        let position = id as usize;
        if position >= self.low.len() {
            if position >= self.limit {
                return self.high.insert(id, value);
            }
            self.low.resize((position + 256).min(self.limit), None);
        }
        self.low[position].replace(value)
    }
}
