//! The table of an IR's bodies, with how they nest and when each last changed.
//!
//! Both lie in the table and not in the bodies, so that lending a module, or asking what has changed in it, reads one
//! array and not thousands of scattered allocations.
//!
//! Invariant: the clock is not behind any entry, so a change makes its body the latest of all.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::body::{Body, BodyId};
use super::{Handle, Ir, Op, Region};

#[derive(Default)]
pub(super) struct Entry {
    /// Absent once it is erased, and while it is lent.
    pub(super) body: Option<Box<Body>>,
    /// While it is lent, whether its region had no block.
    was_empty: Option<bool>,
    /// The time of its last change.
    changed: u64,
    /// The first of the bodies whose top regions ops of this body own.
    first_child: Option<BodyId>,
    prev: Option<BodyId>,
    next: Option<BodyId>,
}

/// Entries on their way from one table to another.
pub(super) type Bodies = Vec<(BodyId, Entry)>;

impl Entry {
    pub(super) fn new() -> Self {
        Self { body: Some(Box::default()), ..Self::default() }
    }
}

impl Ir<'_> {
    /// A number that differs after any change in the isolated region around `at`, nested isolated regions aside.
    #[doc(hidden)]
    pub fn version(&self, at: impl Handle) -> u64 {
        self.entry(at.parts().0).changed
    }

    /// A time that no [`version`](Self::version) is later than, until something changes.
    pub(crate) fn now(&self) -> u64 {
        self.clock
    }

    /// The time of the last change in the regions of `op`, at any depth.
    pub(crate) fn last_change_in(&self, op: Op) -> u64 {
        self.bodies_under(op.regions(self)).map(|entry| entry.changed).max().unwrap_or(0)
    }

    /// A number that differs after any change to the attributes of `op`, or in its regions at any depth.
    pub(crate) fn fingerprint(&self, op: Op) -> u64 {
        // A function has dozens of slots, nearly all empty.
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        for (position, slot) in op.slots(self).iter().enumerate() {
            if let Some(attr) = slot {
                (position as u32, attr).hash(&mut hasher);
            }
        }
        (op.extra_attrs(self), self.last_change_in(op)).hash(&mut hasher);
        hasher.finish()
    }

    /// How many ops have been created in the isolated regions of `ops`, at any depth. Counting stops at `most`.
    pub(crate) fn size_of(&self, ops: impl IntoIterator<Item = Op>, most: usize) -> usize {
        let regions = ops.into_iter().flat_map(|op| op.regions(self)).filter(|region| region.is_isolated());
        let mut size = 0;
        for entry in regions.flat_map(|region| self.bodies_under(std::slice::from_ref(region))) {
            size += entry.body.as_ref().map_or(0, |body| body.ops.len());
            if size >= most {
                return most;
            }
        }
        size
    }

    /// The bodies of `regions`, and all that are nested in them.
    fn bodies_under(&self, regions: &[Region]) -> impl Iterator<Item = &Entry> {
        // With each, whether its siblings are wanted too.
        let mut pending: SmallVec<[(BodyId, bool); 8]> = regions.iter().map(|region| (region.body, false)).collect();
        std::iter::from_fn(move || {
            let (id, with_siblings) = pending.pop()?;
            let entry = self.entry(id);
            for next in [entry.next.filter(|_| with_siblings), entry.first_child].into_iter().flatten() {
                pending.push((next, true));
            }
            Some(entry)
        })
    }

    fn entry(&self, id: BodyId) -> &Entry {
        let own = self.bodies.get(id.get() as usize).filter(|entry| entry.body.is_some());
        own.unwrap_or_else(|| self.lender().entry(id))
    }

    /// Notes, for the workers on its siblings, whether the region of the body `id` was empty when it was lent just now.
    pub(super) fn note_lent(&mut self, id: BodyId, was_empty: bool) {
        self.entry_mut(id).was_empty = Some(was_empty);
    }

    /// That note, if the body `id` is with another worker.
    pub(super) fn was_empty_when_lent(&self, id: BodyId) -> Option<bool> {
        match self.bodies.get(id.get() as usize) {
            Some(entry) if entry.body.is_some() || entry.was_empty.is_some() => entry.was_empty,
            _ => self.borrowed.as_ref()?.outer.was_empty_when_lent(id),
        }
    }

    fn entry_mut(&mut self, id: BodyId) -> &mut Entry {
        &mut self.bodies[id.get() as usize]
    }

    #[inline(always)]
    pub(super) fn own_body(&self, id: BodyId) -> Option<&Body> {
        self.bodies.get(id.get() as usize)?.body.as_deref()
    }

    #[inline(always)]
    pub(super) fn body(&self, id: BodyId) -> &Body {
        self.own_body(id).unwrap_or_else(|| self.outer_body(id))
    }

    #[cold]
    fn outer_body(&self, id: BodyId) -> &Body {
        self.lender().body(id)
    }

    fn lender(&self) -> &Ir<'_> {
        match &self.borrowed {
            Some(borrowed) => borrowed.outer,
            None => panic!("use of a handle whose isolated region is erased, or lent to another thread"),
        }
    }

    #[inline]
    pub(super) fn body_mut(&mut self, id: BodyId) -> &mut Body {
        let Some(Entry { body: Some(body), changed, .. }) = self.bodies.get_mut(id.get() as usize) else {
            panic!("change to an isolated region that is erased, or outside the op that the pass runs on")
        };
        self.clock += 1;
        *changed = self.clock;
        body
    }

    pub(super) fn new_body(&mut self) -> BodyId {
        let id = BodyId::new(self.next_body.fetch_add(1, Ordering::Relaxed)).expect("fewer than 2^32 bodies");
        self.put_body(id, Entry::new());
        id
    }

    /// Notes that an op of `parent` owns the top region of `child`.
    pub(super) fn nest_body(&mut self, parent: BodyId, child: BodyId) {
        self.body_mut(parent);
        let next = self.entry_mut(parent).first_child.replace(child);
        (self.entry_mut(child).prev, self.entry_mut(child).next) = (None, next);
        if let Some(next) = next {
            self.entry_mut(next).prev = Some(child);
        }
    }

    /// Undoes [`nest_body`](Self::nest_body).
    pub(super) fn unnest_body(&mut self, parent: BodyId, child: BodyId) {
        self.body_mut(parent);
        let (prev, next) = (self.entry_mut(child).prev.take(), self.entry_mut(child).next.take());
        match prev {
            Some(prev) => self.entry_mut(prev).next = next,
            None => self.entry_mut(parent).first_child = next,
        }
        if let Some(next) = next {
            self.entry_mut(next).prev = prev;
        }
    }

    /// Moves the body `id` and all bodies nested in it to `into`.
    pub(super) fn take_bodies(&mut self, id: BodyId, into: &mut Bodies) {
        let (mut position, mut next) = (into.len(), Some(id));
        let top = position;
        loop {
            while let Some(id) = next {
                let entry = self.entry_mut(id);
                let body = Some(entry.body.take().expect("the isolated region is here"));
                next = entry.next.filter(|_| into.len() != top);
                into.push((id, Entry { body, ..*entry }));
            }
            let Some((_, entry)) = into.get(position) else { return };
            (position, next) = (position + 1, entry.first_child);
        }
    }

    /// Undoes [`take_bodies`](Self::take_bodies), here or in an IR that numbers its bodies with this one.
    pub(super) fn put_bodies(&mut self, bodies: &mut Bodies) {
        bodies.drain(..).for_each(|(id, entry)| self.put_body(id, entry));
    }

    fn put_body(&mut self, id: BodyId, entry: Entry) {
        let index = id.get() as usize;
        if self.bodies.len() <= index {
            self.bodies.resize_with(index + 1, Entry::default);
        }
        self.clock = self.clock.max(entry.changed);
        self.bodies[index] = entry;
    }
}
