//! Handles, and dense tables keyed by them.

use std::marker::PhantomData;

use super::body::BodyId;

mod sealed {
    pub trait Parts {
        fn parts(self) -> (std::num::NonZeroU32, u32);
    }
}
pub(super) use sealed::Parts;

/// An [`Op`](struct@crate::Op), [`Block`](crate::Block), [`Region`](crate::Region) or [`Value`](crate::Value).
pub trait Handle: Copy + Parts {}

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $name {
            pub(super) body: super::body::BodyId,
            pub(super) index: u32,
        }

        impl $name {
            /// The entry `index` of `body`, unless `index` marks the end of a list.
            #[inline]
            #[allow(dead_code, reason = "not every kind of handle is kept in lists")]
            pub(super) fn linked(body: super::body::BodyId, index: u32) -> Option<Self> {
                (index != super::body::NONE).then_some(Self { body, index })
            }
        }

        impl std::hash::Hash for $name {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_u64(u64::from(self.body.get()) << 32 | u64::from(self.index));
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({}.{})", stringify!($name), self.body, self.index)
            }
        }

        impl super::side_table::Parts for $name {
            #[inline]
            fn parts(self) -> (super::body::BodyId, u32) {
                (self.body, self.index)
            }
        }

        impl super::Handle for $name {}
    };
}
pub(super) use handle;

/// A `V` for every handle, found by indexing and not by hashing. Unset entries read as the default.
///
/// It takes room for each isolated region that it touches, so a hash map suits a few scattered keys better.
pub struct SideTable<H, V> {
    /// The body of the latest write. Nearly every access goes there.
    current: (Option<BodyId>, Vec<V>),
    /// The body before that. Work in a function often touches the function's own op, which is in another body.
    previous: (Option<BodyId>, Vec<V>),
    others: foldhash::HashMap<BodyId, Vec<V>>,
    handles: PhantomData<H>,
}

impl<H, V> Default for SideTable<H, V> {
    fn default() -> Self {
        Self {
            current: (None, Vec::new()),
            previous: (None, Vec::new()),
            others: Default::default(),
            handles: PhantomData,
        }
    }
}

impl<H: Handle, V: Clone + Default> SideTable<H, V> {
    /// The entry of `handle`.
    #[inline]
    pub fn get(&self, handle: H) -> V {
        let (body, index) = handle.parts();
        let recent = [&self.current, &self.previous].into_iter().find(|recent| recent.0 == Some(body));
        let entries = recent.map(|recent| &recent.1).or_else(|| self.others.get(&body));
        entries.and_then(|entries| entries.get(index as usize)).cloned().unwrap_or_default()
    }

    /// The entry of `handle`, to change.
    #[inline]
    pub fn get_mut(&mut self, handle: H) -> &mut V {
        let (body, index) = handle.parts();
        if self.current.0 != Some(body) {
            self.switch_to(body);
        }
        let entries = &mut self.current.1;
        if entries.len() <= index as usize {
            entries.resize((index as usize + 1).max(2 * entries.len()), V::default());
        }
        &mut entries[index as usize]
    }

    /// Sets the entry of `handle`.
    #[inline]
    pub fn set(&mut self, handle: H, value: V) {
        *self.get_mut(handle) = value;
    }

    #[cold]
    fn switch_to(&mut self, body: BodyId) {
        std::mem::swap(&mut self.current, &mut self.previous);
        if self.current.0 == Some(body) {
            return;
        }
        let entries = self.others.remove(&body).unwrap_or_default();
        if let (Some(old), entries) = std::mem::replace(&mut self.current, (Some(body), entries)) {
            self.others.insert(old, entries);
        }
    }
}
