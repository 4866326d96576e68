//! Dialects: named sets of ops, types and attributes.

use std::fmt;
use std::mem::ManuallyDrop;
use std::panic::Location;
use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;

use super::{AttrDef, OpDef, TypeDef};
use crate::{Attr, Builder, Ir, Name, Op, Result, Type, Value};

/// A dialect. Its crate has one `static DIALECT`, which the derives there add their definitions to.
///
/// A later version may add fields, so a literal ends in `..Dialect::new(name)`.
#[allow(clippy::type_complexity, reason = "each hook's signature reads best in place")]
pub struct Dialect {
    /// The prefix of its names.
    pub name: &'static str,
    /// The introduction to its reference page, in Markdown.
    pub doc: &'static str,
    /// The dialects whose ops or attributes it creates or embeds.
    pub needs: &'static [&'static Dialect],
    /// Creates an op that gives a constant, if it can. Folds and builders of this dialect's ops use it.
    pub materialize: Option<fn(&mut Builder, Attr, Type) -> Option<Value>>,
    /// Checks an attribute whose name has this dialect's prefix, on an op of any dialect.
    pub verify_attr: Option<fn(&Ir, Op, Name, Attr) -> Result<()>>,
    /// Gives the definitions of ops that are built from data. It is called once.
    pub generate_ops: Option<fn() -> Vec<&'static OpDef>>,
    /// Whether any of its ops has canonicalization patterns. A large dialect without them sets this to `false`, so that
    /// it is not loaded only to be asked.
    pub has_patterns: bool,
    /// Where it is defined.
    #[doc(hidden)]
    pub origin: &'static Location<'static>,
    #[doc(hidden)]
    pub contents: ManuallyDrop<OnceLock<Contents>>,
}

/// A mistake in the definitions of dialects; see [`Dialect::check_together`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DialectError(String);

impl fmt::Display for DialectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for DialectError {}

impl fmt::Debug for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// What a dialect holds, gathered when it is first used.
#[doc(hidden)]
#[derive(Default)]
pub struct Contents {
    ops: Vec<&'static OpDef>,
    ops_by_name: HashMap<&'static str, &'static OpDef>,
    types: Vec<&'static TypeDef>,
    attrs: Vec<&'static AttrDef>,
    /// The first mistake in the definitions.
    flaw: Option<String>,
}

/// A definition that a derive hands to its dialect.
#[doc(hidden)]
pub enum Registration {
    Op(&'static OpDef),
    Type(&'static TypeDef),
    Attr(&'static AttrDef),
}

inventory::collect!(Registration);

/// Each registration with its dialect. The inventory is a list that is strewn over the program, so it is walked only once.
static REGISTRATIONS: LazyLock<Vec<(&Dialect, &Registration)>> = LazyLock::new(|| {
    let dialect = |registration: &Registration| match *registration {
        Registration::Op(def) => def.dialect,
        Registration::Type(def) => def.dialect,
        Registration::Attr(def) => def.dialect,
    };
    inventory::iter::<Registration>.into_iter().map(|it| (dialect(it), it)).collect()
});

impl Dialect {
    /// A dialect with nothing but a name: `static DIALECT: Dialect = Dialect { needs: &[..], ..Dialect::new("toy") }`.
    #[track_caller]
    pub const fn new(name: &'static str) -> Self {
        let contents = ManuallyDrop::new(OnceLock::new());
        Self {
            name,
            doc: "",
            needs: &[],
            materialize: None,
            verify_attr: None,
            generate_ops: None,
            has_patterns: true,
            origin: Location::caller(),
            contents,
        }
    }

    /// Tells what would keep the dialects `all` from sharing a store: two dialects with one name, or in one of `own`,
    /// a name that is defined twice or lacks the dialect's prefix.
    pub fn check_together(all: &[&'static Dialect], own: &[&'static Dialect]) -> Result<(), DialectError> {
        Self::with_needs(all).map_err(DialectError)?;
        let flaw = own.iter().find_map(|dialect| dialect.contents.get_or_init(|| dialect.gather()).flaw.clone());
        flaw.map(DialectError).map_or(Ok(()), Err)
    }

    /// Closes `dialects` over their needs, and sorts them by name.
    pub(crate) fn with_needs(dialects: &[&'static Dialect]) -> Result<Vec<&'static Dialect>, String> {
        let mut all = vec![&crate::builtin::DIALECT];
        let mut pending = dialects.to_vec();
        while let Some(dialect) = pending.pop() {
            match all.iter().find(|known| known.name == dialect.name) {
                Some(&known) if std::ptr::eq(known, dialect) => {}
                Some(known) => {
                    let (name, first, second) = (dialect.name, dialect.origin, known.origin);
                    return Err(format!("two dialects are named `{name}`: one at {first}, and one at {second}"));
                }
                None => {
                    all.push(dialect);
                    pending.extend(dialect.needs);
                }
            }
        }
        all.sort_by_key(|dialect| dialect.name);
        Ok(all)
    }

    /// Whether `prefix` is its name. The derives ask while they are compiled.
    #[doc(hidden)]
    pub const fn is_named(&self, prefix: &str) -> bool {
        let (mut own, mut other) = (self.name.as_bytes(), prefix.as_bytes());
        while let ([a, own_rest @ ..], [b, other_rest @ ..]) = (own, other)
            && *a == *b
        {
            (own, other) = (own_rest, other_rest);
        }
        own.is_empty() && other.is_empty()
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
        let contents = self.contents.get_or_init(|| self.gather());
        if let Some(flaw) = &contents.flaw {
            panic!("{flaw}");
        }
        contents
    }

    fn gather(&self) -> Contents {
        let mut all = Contents { ops: self.generate_ops.map_or(Vec::new(), |make| make()), ..Contents::default() };
        for (_, registration) in REGISTRATIONS.iter().filter(|(dialect, _)| std::ptr::eq(*dialect, self)) {
            match **registration {
                Registration::Op(def) => all.ops.push(def),
                Registration::Type(def) => all.types.push(def),
                Registration::Attr(def) => all.attrs.push(def),
            }
        }
        all.flaw = (self.sort_and_check(&mut all.ops, |def| def.name))
            .or(self.sort_and_check(&mut all.types, |def| def.name))
            .or(self.sort_and_check(&mut all.attrs, |def| def.name));
        if let Some(def) = all.ops.iter().find(|def| def.canonicalize.is_some() && !self.has_patterns) {
            all.flaw.get_or_insert(format!("`{}` has patterns, but its dialect's `has_patterns` is false", def.name));
        }
        all.ops_by_name = all.ops.iter().map(|&def| (def.name, def)).collect();
        all
    }

    fn sort_and_check<T>(&self, defs: &mut [T], name: fn(&T) -> &'static str) -> Option<String> {
        defs.sort_by_key(name);
        let mut names = defs.iter().map(name);
        if let Some(stray) = names.find(|name| name.strip_prefix(self.name).is_none_or(|rest| !rest.starts_with('.'))) {
            return Some(format!("`{stray}` is defined in the dialect `{0}`, so it must start with `{0}.`", self.name));
        }
        let twice = defs.windows(2).find(|pair| name(&pair[0]) == name(&pair[1]))?;
        Some(format!("`{}` is defined twice in the dialect at {}", name(&twice[0]), self.origin))
    }
}
