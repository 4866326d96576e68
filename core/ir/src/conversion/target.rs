//! Which ops a conversion may leave.

use crate::def::{Dialect, OpDef, OpView, PerOp};
use crate::{Ir, Op};

/// What a target says about one op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Legality {
    Legal,
    /// Legal, and so is all that it holds.
    Opaque,
    Illegal,
    Unknown,
}

/// The ops that a rule is about.
enum Subject {
    Ops(fn(&'static OpDef) -> bool),
    Dialect(&'static Dialect),
    Rest,
}

type Verdict<'a> = Box<dyn Fn(&Ir, Op) -> Legality + Send + Sync + 'a>;

/// Says which ops are legal. A rule about ops goes before one about their dialect, and a later rule before an earlier.
///
/// Ops that no rule covers are converted if a pattern applies. If none does, only a full conversion fails.
#[derive(Default)]
pub struct Target<'a> {
    rules: Vec<(Subject, Verdict<'a>)>,
    /// The position of the rule for each definition.
    index: PerOp<Option<usize>>,
}

fn legal_if(holds: bool) -> Legality {
    if holds { Legality::Legal } else { Legality::Illegal }
}

impl<'a> Target<'a> {
    /// A target with no rule.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the ops that are a `T` legal.
    #[must_use]
    pub fn legal<T: OpView>(self) -> Self {
        self.with(Subject::Ops(T::covers), |_, _| Legality::Legal)
    }

    /// Makes the ops that are a `T` legal, with all that they hold.
    #[must_use]
    pub fn legal_with_contents<T: OpView>(self) -> Self {
        self.with(Subject::Ops(T::covers), |_, _| Legality::Opaque)
    }

    /// Makes the ops that are a `T` illegal.
    #[must_use]
    pub fn illegal<T: OpView>(self) -> Self {
        self.with(Subject::Ops(T::covers), |_, _| Legality::Illegal)
    }

    /// Makes an op that is a `T` legal if it passes `test`, and illegal if not.
    #[must_use]
    pub fn legal_if<T: OpView>(self, test: impl Fn(&Ir, T) -> bool + Send + Sync + 'a) -> Self {
        self.with(Subject::Ops(T::covers), move |ir, op| legal_if(op.cast(ir).is_some_and(|op| test(ir, op))))
    }

    /// Makes the ops of `dialect` legal.
    #[must_use]
    pub fn legal_dialect(self, dialect: &'static Dialect) -> Self {
        self.with(Subject::Dialect(dialect), |_, _| Legality::Legal)
    }

    /// Makes the ops of `dialect` illegal.
    #[must_use]
    pub fn illegal_dialect(self, dialect: &'static Dialect) -> Self {
        self.with(Subject::Dialect(dialect), |_, _| Legality::Illegal)
    }

    /// Makes an op of `dialect` legal if it passes `test`, and illegal if not.
    #[must_use]
    pub fn legal_dialect_if(
        self,
        dialect: &'static Dialect,
        test: impl Fn(&Ir, Op) -> bool + Send + Sync + 'a,
    ) -> Self {
        self.with(Subject::Dialect(dialect), move |ir, op| legal_if(test(ir, op)))
    }

    /// Makes an op that no other rule covers legal if it passes `test`, and illegal if not.
    #[must_use]
    pub fn otherwise_legal_if(self, test: impl Fn(&Ir, Op) -> bool + Send + Sync + 'a) -> Self {
        self.with(Subject::Rest, move |ir, op| legal_if(test(ir, op)))
    }

    fn with(mut self, subject: Subject, verdict: impl Fn(&Ir, Op) -> Legality + Send + Sync + 'a) -> Self {
        self.rules.push((subject, Box::new(verdict)));
        Self { rules: self.rules, index: PerOp::default() }
    }

    pub(super) fn legality(&self, ir: &Ir, op: Op) -> Legality {
        let def = op.def(ir);
        let rank = |subject: &Subject| match *subject {
            Subject::Ops(covers) => covers(def).then_some(2),
            Subject::Dialect(dialect) => (def.is_registered() && std::ptr::eq(def.dialect, dialect)).then_some(1),
            Subject::Rest => Some(0),
        };
        let best = || Some(self.rules.iter().enumerate().filter_map(|(at, rule)| Some((rank(&rule.0)?, at))).max()?.1);
        self.index.get_or_init(def, best).map_or(Legality::Unknown, |rule| (self.rules[rule].1)(ir, op))
    }
}
