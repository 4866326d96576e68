//! Patterns that may change types.

use super::{Converter, TypeConverter};
use crate::def::OpView;
use crate::rewrite::{Declined, Indexed, Pattern, short_type_name};
use crate::{Ir, Op, Result};

/// Like a [`Pattern`], but for a conversion. It is tried only on ops whose operand and result types are convertible.
///
/// The ops that it creates are converted in turn if they are not legal.
pub trait Conversion: Send + Sync + 'static {
    /// The ops to try: the wrapper of one op or of an interface, or [`Op`](struct@crate::Op) for all.
    type Root: OpView;
    /// What [`find`](Self::find) hands to [`apply`](Self::apply).
    type Match;
    /// Patterns with a higher benefit are tried first, and equal ones in the order in which they were added.
    const BENEFIT: u16 = 1;

    /// Decides whether to convert `root`, whose operands still have their old types.
    fn find(&self, ir: &Ir, root: Self::Root, types: &TypeConverter) -> Result<Self::Match, Declined>;

    /// Converts `root`. The cursor stands just before it, and [`Converter::converted`] gives its operands' new values.
    fn apply(&self, c: &mut Converter, root: Self::Root, found: Self::Match) -> Result<()>;

    /// The name in messages; by default that of the type.
    fn name(&self) -> &'static str {
        short_type_name::<Self>()
    }
}

/// Tries a pattern on an op: it declines, or is applied with some outcome.
type Rule = Box<dyn Fn(&mut Converter, Op) -> Result<Result<()>, Declined> + Send + Sync>;

/// The patterns of a conversion, indexed by the ops that they apply to.
#[derive(Default)]
pub struct ConversionSet(pub(super) Indexed<Rule>);

impl ConversionSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pattern. Adding one without fields a second time does nothing.
    pub fn add<C: Conversion>(&mut self, pattern: C) -> &mut Self {
        if self.0.lacks::<C>() {
            self.add_rule(pattern.name(), C::BENEFIT, move |c, root| {
                pattern.find(c, root, c.types()).map(|found| pattern.apply(c, root, found))
            });
        }
        self
    }

    /// Adds a pattern that is given as its two functions.
    pub fn add_fn<Root: OpView, Match>(
        &mut self,
        name: &'static str,
        find: impl Fn(&Ir, Root, &TypeConverter) -> Result<Match, Declined> + Send + Sync + 'static,
        apply: impl Fn(&mut Converter, Root, Match) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_rule(name, 1, move |c, root| find(c, root, c.types()).map(|found| apply(c, root, found)))
    }

    /// Adds a pattern that never declines. It is named for its root.
    pub fn add_always<Root: OpView>(
        &mut self,
        apply: impl Fn(&mut Converter, Root) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_rule(short_type_name::<Root>(), 1, move |c, root| Ok(apply(c, root)))
    }

    /// Adds an ordinary pattern, which changes no types: one that expands an op into others that can be converted.
    pub fn add_rewrite<P: Pattern>(&mut self, pattern: P) -> &mut Self {
        self.add_rule(pattern.name(), P::BENEFIT, move |c, root| {
            pattern.find(c, root).map(|found| pattern.apply(c, root, found))
        })
    }

    fn add_rule<Root: OpView>(
        &mut self,
        name: &'static str,
        benefit: u16,
        rule: impl Fn(&mut Converter, Root) -> Result<Result<()>, Declined> + Send + Sync + 'static,
    ) -> &mut Self {
        let erased = move |c: &mut Converter, op: Op| rule(c, op.cast(c).ok_or("it is another op")?);
        self.0.add::<Root>(name, benefit, Box::new(erased));
        self
    }
}
