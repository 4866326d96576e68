//! The store of uniqued data, and the handle through which everything reads it.
//!
//! Invariant: equal types, attributes and affine expressions of one store have equal handles. Handle numbers depend on
//! thread scheduling, so nothing may be sorted by them.

pub(crate) mod arena;
mod registry;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use self::arena::Table;
use crate::affine::AffineExprs;
use crate::attrs::Attrs;
use crate::def::{Dialect, OpDef, PerOp};
use crate::rewrite::{PatternSet, Watcher};
use crate::types::Types;
use crate::{AffineExpr, Attr, Name, Type};

/// Owns the types, attributes and names of a compilation, and knows its dialects.
pub struct Store {
    pub(crate) types: Table<Types>,
    pub(crate) attrs: Table<Attrs>,
    pub(crate) exprs: Table<AffineExprs>,
    dialects: Vec<&'static Dialect>,
    /// The default attributes of each op definition.
    defaults: PerOp<Box<[Option<Attr>]>>,
    pub(crate) canonicalization: OnceLock<PatternSet>,
    pub(crate) watcher: OnceLock<Arc<dyn Watcher>>,
    resources: Mutex<HashMap<Name, usize>>,
    resource_data: boxcar::Vec<(u32, Vec<u8>)>,
}

impl Store {
    /// Makes a store that knows `dialects`, the dialects that they need, and `builtin`.
    ///
    /// # Panics
    /// If two of them have the same name, which [`Dialect::check_together`] tells beforehand.
    pub fn new(dialects: &[&'static Dialect]) -> Self {
        let store = Self {
            types: Table::default(),
            attrs: Table::default(),
            exprs: Table::default(),
            dialects: Dialect::with_needs(dialects).unwrap_or_else(|clash| panic!("{clash}")),
            defaults: PerOp::default(),
            canonicalization: OnceLock::new(),
            watcher: OnceLock::new(),
            resources: Mutex::default(),
            resource_data: boxcar::Vec::new(),
        };
        Type::intern_constants(&store.context());
        Attr::intern_constants(&store.context());
        AffineExpr::intern_constants(&store.context());
        store
    }

    /// The handle that types, attributes and IR are made with.
    pub fn context(&self) -> Context<'_> {
        Context { store: self }
    }
}

/// A cheap, thread-safe handle to a [`Store`].
///
/// An `&Ir` or a `&Builder` coerces to `&Context`. What is read through it borrows the store for `'c`, not the IR, so
/// one can go on building while holding a shape or a name.
#[derive(Clone, Copy)]
pub struct Context<'c> {
    pub(crate) store: &'c Store,
}

impl<'c> Context<'c> {
    /// The attribute slots of a new op: the default of each attribute that has one.
    pub fn default_slots(&self, def: &'static OpDef) -> &'c [Option<Attr>] {
        let make = || def.attrs.iter().map(|field| field.default.map(|make| make(self))).collect();
        self.store.defaults.get_or_init(def, make)
    }

    /// Gives the resource `name`, which `dense_resource` attributes refer to, its alignment and contents.
    pub fn set_resource(&self, name: Name, alignment: u32, data: Vec<u8>) {
        let index = self.store.resource_data.push((alignment, data));
        self.store.resources.lock().unwrap_or_else(PoisonError::into_inner).insert(name, index);
    }

    /// The alignment and contents of the resource `name`, if it was given any.
    pub fn resource(&self, name: Name) -> Option<(u32, &'c [u8])> {
        let index = *self.store.resources.lock().unwrap_or_else(PoisonError::into_inner).get(&name)?;
        let (alignment, data) = &self.store.resource_data[index];
        Some((*alignment, data))
    }
}
