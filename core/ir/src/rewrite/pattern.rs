//! Patterns: local rewrites that first decide, then change.

use std::sync::Arc;

use super::{Indexed, Rewrite, short_type_name};
use crate::def::{OpDef, OpView};
use crate::{Builder, Context, Ir, Op, Result};

/// Why a pattern does not apply. It converts from a string, so `option.ok_or("why")?` gives one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declined(pub &'static str);

impl From<&'static str> for Declined {
    #[inline]
    fn from(reason: &'static str) -> Self {
        Self(reason)
    }
}

impl std::fmt::Display for Declined {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

/// Declines for the reason `otherwise` unless `condition` holds: `require(rank == 2, "it is no matrix")?`.
#[inline]
pub fn require(condition: bool, otherwise: &'static str) -> Result<(), Declined> {
    if condition { Ok(()) } else { Err(Declined(otherwise)) }
}

/// A rewrite that starts from one op.
pub trait Pattern: Send + Sync + 'static {
    /// The ops to try: the wrapper of one op or of an interface, or [`Op`](struct@crate::Op) for all.
    type Root: OpView;
    /// What [`find`](Self::find) hands to [`apply`](Self::apply).
    type Match;
    /// Patterns with a higher benefit are tried first, and equal ones in the order in which they were added.
    const BENEFIT: u16 = 1;

    /// Decides whether to rewrite `root`.
    fn find(&self, ir: &Ir, root: Self::Root) -> Result<Self::Match, Declined>;

    /// Rewrites `root`. The builder stands just before it, and has its location. An error stops the driver.
    fn apply(&self, b: &mut Builder, root: Self::Root, found: Self::Match) -> Result<()>;

    /// The name in messages; by default that of the type.
    fn name(&self) -> &'static str {
        short_type_name::<Self>()
    }
}

/// Tries a pattern on an op, and tells whether it applied.
type Rule = Arc<dyn Fn(&mut Ir, Op) -> Result<bool> + Send + Sync>;

/// Patterns, indexed by the ops that they apply to. Build a set once, and share it between runs and threads.
#[derive(Clone, Default)]
pub struct PatternSet(Indexed<Rule>);

impl PatternSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The canonicalization patterns of all ops that the context knows.
    pub fn canonicalization(ctx: &Context) -> Self {
        let gather = || {
            let mut set = Self::new();
            let defs = ctx.dialects().iter().filter(|dialect| dialect.has_patterns).flat_map(|dialect| dialect.ops());
            defs.filter_map(|def| def.canonicalize).for_each(|add| add(&mut set));
            set
        };
        ctx.store.canonicalization.get_or_init(gather).clone()
    }

    /// Adds a pattern. Adding one without fields a second time does nothing.
    pub fn add<P: Pattern>(&mut self, pattern: P) -> &mut Self {
        if self.0.lacks::<P>() {
            let name = pattern.name();
            let rule = move |ir: &mut Ir, op| {
                attempt(ir, op, name, |ir, root| pattern.find(ir, root), |b, root, found| pattern.apply(b, root, found))
            };
            self.0.add::<P::Root>(name, P::BENEFIT, Arc::new(rule));
        }
        self
    }

    /// Adds a pattern that is given as its two functions.
    pub fn add_fn<Root: OpView, Match>(
        &mut self,
        name: &'static str,
        find: impl Fn(&Ir, Root) -> Result<Match, Declined> + Send + Sync + 'static,
        apply: impl Fn(&mut Builder, Root, Match) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.0.add::<Root>(name, 1, Arc::new(move |ir, op| attempt(ir, op, name, &find, &apply)));
        self
    }

    /// Drops the patterns whose names `keep` refuses.
    pub fn retain(&mut self, keep: impl FnMut(&str) -> bool) {
        self.0.retain(keep);
    }

    /// The names of the patterns for the ops of `def`, in the order in which they are tried.
    #[doc(hidden)]
    pub fn names_for(&self, def: &'static OpDef) -> impl Iterator<Item = &'static str> {
        self.0.for_op(def).map(|entry| entry.name)
    }

    /// Applies the best pattern that matches `op`, which is in a block, and gives its name.
    #[inline]
    pub fn rewrite(&self, ir: &mut Ir, op: Op) -> Result<Option<&'static str>> {
        for entry in self.0.for_op(op.def(ir)) {
            if (entry.rule)(ir, op)? {
                return Ok(Some(entry.name));
            }
        }
        Ok(None)
    }
}

#[inline]
fn attempt<Root: OpView, Match>(
    ir: &mut Ir,
    op: Op,
    name: &'static str,
    find: impl Fn(&Ir, Root) -> Result<Match, Declined>,
    apply: impl Fn(&mut Builder, Root, Match) -> Result<()>,
) -> Result<bool> {
    let Some(root) = op.cast::<Root>(ir) else { return Ok(false) };
    let found = match (find(ir, root), ir.watcher()) {
        (Ok(found), watcher) if watcher.is_none_or(|it| it.allows(ir, op, Rewrite::Pattern(name))) => found,
        (Err(reason), Some(watcher)) => {
            watcher.declined(ir, op, name, reason);
            return Ok(false);
        }
        _ => return Ok(false),
    };
    apply(&mut Builder::before(ir, op), root, found).map(|()| true)
}
