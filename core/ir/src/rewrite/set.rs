//! Rules indexed by the ops that they apply to. Pattern sets and conversion sets are both this.

use std::any::TypeId;
use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use crate::def::{OpDef, OpView, PerOp};

#[derive(Clone)]
pub(crate) struct Entry<R> {
    pub(crate) name: &'static str,
    pub(crate) rule: R,
    benefit: u16,
    covers: fn(&'static OpDef) -> bool,
}

pub(crate) struct Indexed<R> {
    entries: Vec<Entry<R>>,
    /// For each definition, the positions of the entries that cover it, best first. Clones share it until they change.
    index: OnceLock<Arc<PerOp<Box<[u32]>>>>,
    stateless: foldhash::HashSet<TypeId>,
}

impl<R> Default for Indexed<R> {
    fn default() -> Self {
        Self { entries: Vec::new(), index: OnceLock::new(), stateless: Default::default() }
    }
}

impl<R: Clone> Clone for Indexed<R> {
    fn clone(&self) -> Self {
        let index = self.index.get_or_init(Arc::default).clone().into();
        Self { entries: self.entries.clone(), index, stateless: self.stateless.clone() }
    }
}

impl<R> Indexed<R> {
    /// Whether adding a rule of type `T` adds anything: one without fields is needed only once.
    pub(crate) fn lacks<T: 'static>(&mut self) -> bool {
        size_of::<T>() != 0 || self.stateless.insert(TypeId::of::<T>())
    }

    pub(crate) fn add<Root: OpView>(&mut self, name: &'static str, benefit: u16, rule: R) {
        self.entries.push(Entry { name, rule, benefit, covers: Root::covers });
        self.index.take();
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) {
        if self.entries.extract_if(.., |entry| !keep(entry.name)).count() > 0 {
            self.index.take();
        }
    }

    /// The entries for ops of `def`: by falling benefit, and then in the order of adding.
    #[inline]
    pub(crate) fn for_op(&self, def: &'static OpDef) -> impl Iterator<Item = &Entry<R>> {
        let positions = self.index.get_or_init(Arc::default).get_or_init(def, || {
            let entry = |position: &u32| &self.entries[*position as usize];
            let mut found: Box<[u32]> = (0..self.entries.len() as u32).filter(|it| (entry(it).covers)(def)).collect();
            found.sort_by_key(|position| Reverse(entry(position).benefit));
            found
        });
        positions.iter().map(|&position| &self.entries[position as usize])
    }
}

/// The name of `T` without its path and its parameters.
pub(crate) fn short_type_name<T: ?Sized>() -> &'static str {
    let full = std::any::type_name::<T>();
    let path = full.split_once('<').map_or(full, |(path, _)| path);
    path.rsplit_once("::").map_or(path, |(_, name)| name)
}
