//! Dialects: named sets of ops, types and attributes.

use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::{AttrDef, OpDef, TypeDef};
use crate::{Attr, Builder, Ir, Name, Op, Result, Type, Value};

/// A dialect. Its crate has one `static DIALECT`, which the derives there add their definitions to.
#[allow(clippy::type_complexity, reason = "each hook's signature reads best in place")]
pub struct Dialect {
    /// The prefix of its names.
    pub name: &'static str,
    /// The dialects whose ops or attributes it creates or embeds.
    pub needs: &'static [&'static Dialect],
    /// Creates an op that gives a constant, if it can. Folds and builders of this dialect's ops use it.
    pub materialize: Option<fn(&mut Builder, Attr, Type) -> Option<Value>>,
    /// Checks an attribute whose name has this dialect's prefix, on an op of any dialect.
    pub verify_attr: Option<fn(&Ir, Op, Name, Attr) -> Result<()>>,
    /// Gives the definitions of ops that are built from data. It is called once.
    pub generate_ops: Option<fn() -> Vec<&'static OpDef>>,
    #[doc(hidden)]
    pub contents: ManuallyDrop<OnceLock<Contents>>,
}

/// What a dialect holds, gathered when it is first used.
#[doc(hidden)]
#[derive(Default)]
pub struct Contents {
    ops: Vec<&'static OpDef>,
    ops_by_name: HashMap<&'static str, &'static OpDef>,
    types: Vec<&'static TypeDef>,
    attrs: Vec<&'static AttrDef>,
}

/// A definition that a derive hands to its dialect.
#[doc(hidden)]
pub enum Registration {
    Op(&'static OpDef),
    Type(&'static TypeDef),
    Attr(&'static AttrDef),
}

inventory::collect!(Registration);

impl Dialect {
    /// A dialect with nothing but a name: `static DIALECT: Dialect = Dialect { needs: &[..], ..Dialect::new("toy") }`.
    pub const fn new(name: &'static str) -> Self {
        let contents = ManuallyDrop::new(OnceLock::new());
        Self { name, needs: &[], materialize: None, verify_attr: None, generate_ops: None, contents }
    }

    /// Its ops, sorted by name.
    pub fn ops(&self) -> &[&'static OpDef] {
        &self.contents().ops
    }

    /// Its types, sorted by name.
    pub fn types(&self) -> &[&'static TypeDef] {
        &self.contents().types
    }

    /// Its attributes, sorted by name.
    pub fn attrs(&self) -> &[&'static AttrDef] {
        &self.contents().attrs
    }

    /// The op with the full name `name`.
    pub fn find_op(&self, name: &str) -> Option<&'static OpDef> {
        self.contents().ops_by_name.get(name).copied()
    }

    fn contents(&self) -> &Contents {
        self.contents.get_or_init(|| {
            let mut all = Contents { ops: self.generate_ops.map_or(Vec::new(), |make| make()), ..Contents::default() };
            for registration in inventory::iter::<Registration> {
                match *registration {
                    Registration::Op(def) if std::ptr::eq(def.dialect, self) => all.ops.push(def),
                    Registration::Type(def) if std::ptr::eq(def.dialect, self) => all.types.push(def),
                    Registration::Attr(def) if std::ptr::eq(def.dialect, self) => all.attrs.push(def),
                    _ => {}
                }
            }
            self.sort_and_check(&mut all.ops, |def| def.name);
            self.sort_and_check(&mut all.types, |def| def.name);
            self.sort_and_check(&mut all.attrs, |def| def.name);
            all.ops_by_name = all.ops.iter().map(|&def| (def.name, def)).collect();
            all
        })
    }

    fn sort_and_check<T>(&self, defs: &mut [T], name: fn(&T) -> &'static str) {
        defs.sort_by_key(name);
        for (position, def) in defs.iter().enumerate() {
            let prefix = name(def).split_once('.').map(|(prefix, _)| prefix);
            assert!(prefix == Some(self.name), "`{}` is defined in the dialect `{}`", name(def), self.name);
            assert!(position == 0 || name(&defs[position - 1]) != name(def), "`{}` is defined twice", name(def));
        }
    }
}
