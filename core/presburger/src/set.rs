//! Unions of conjunctions of constraints.

use crate::Expr;
use crate::effort::Effort;
use crate::piece::{self, Constraint, Piece};

/// A set of integer points. A variable that no constraint names may have any value, so sets need no dimension.
///
/// A set whose description would take too much work is *unknown*, and so is what is built from it. Questions about it are
/// answered with `None`.
#[derive(Clone, Debug)]
pub struct Set(Option<Vec<Piece>>);

impl Set {
    /// No point.
    pub fn empty() -> Self {
        Self(Some(Vec::new()))
    }

    /// All points.
    pub fn universe() -> Self {
        Self(Some(vec![Piece::new()]))
    }

    /// The points at which `expr == 0`.
    pub fn zero(expr: Expr) -> Self {
        Self(Constraint::new(expr, true).map(|only| vec![vec![only]]))
    }

    /// The points at which `expr >= 0`.
    pub fn nonnegative(expr: Expr) -> Self {
        Self(Constraint::new(expr, false).map(|only| vec![vec![only]]))
    }

    /// The points at which `lhs < rhs`.
    pub fn less(lhs: &Expr, rhs: &Expr) -> Self {
        Self::nonnegative(rhs.minus(lhs).minus(&1.into()))
    }

    /// The points that are in all of `sets`.
    pub fn all(sets: impl IntoIterator<Item = Set>) -> Self {
        sets.into_iter().fold(Self::universe(), |common, set| common.intersect(&set))
    }

    /// The points that are in either set.
    #[must_use]
    pub fn union(&self, other: &Set) -> Self {
        self.combine(other, |left, right, effort| {
            effort.spend(left.iter().chain(right).map(|piece| piece.len() + 1).sum())?;
            Some([left, right].concat())
        })
    }

    /// The points that are in both sets.
    #[must_use]
    pub fn intersect(&self, other: &Set) -> Self {
        self.combine(other, |left, right, effort| {
            let mut pieces = Vec::new();
            for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                effort.spend(a.len() + b.len() + 1)?;
                pieces.push([&a[..], b].concat());
            }
            Some(pieces)
        })
    }

    /// The points that are in this set but not in `other`.
    #[must_use]
    pub fn subtract(&self, other: &Set) -> Self {
        self.combine(other, |left, right, effort| {
            let mut pieces = left.to_vec();
            for removed in right {
                for piece in std::mem::take(&mut pieces) {
                    cut(piece, removed, &mut pieces, effort)?;
                }
            }
            Some(pieces)
        })
    }

    /// The points that are not in this set.
    #[must_use]
    pub fn complement(&self) -> Self {
        Self::universe().subtract(self)
    }

    fn combine(&self, other: &Set, build: impl FnOnce(&[Piece], &[Piece], &mut Effort) -> Option<Vec<Piece>>) -> Self {
        Self(self.0.as_ref().zip(other.0.as_ref()).and_then(|(left, right)| build(left, right, &mut Effort::new())))
    }

    /// Whether the set has no point.
    pub fn is_empty(&self) -> Option<bool> {
        let effort = &mut Effort::new();
        for piece in self.0.as_ref()? {
            if !piece::is_empty(piece, effort)? {
                return Some(false);
            }
        }
        Some(true)
    }

    /// Whether each point of this set is in `other`.
    pub fn is_subset_of(&self, other: &Set) -> Option<bool> {
        self.subtract(other).is_empty()
    }

    /// Whether `point` is in the set. It needs a coordinate for each variable that the set names.
    pub fn contains(&self, point: &[i64]) -> Option<bool> {
        let holds = |piece: &Piece| piece.iter().try_fold(true, |all, it| Some(all && it.holds_at(point)?));
        self.0.as_ref()?.iter().try_fold(false, |any, piece| Some(any || holds(piece)?))
    }
}

/// Appends `piece` without `removed` as disjoint parts, one for each constraint that is the first to be violated.
fn cut(mut piece: Piece, removed: &Piece, parts: &mut Vec<Piece>, effort: &mut Effort) -> Option<()> {
    if piece::is_empty(&[&piece[..], removed].concat(), effort)? {
        parts.push(piece);
        return Some(());
    }
    for constraint in removed {
        for violation in constraint.violations()? {
            let part = [&piece[..], &[violation]].concat();
            if !piece::is_empty(&part, effort)? {
                parts.push(part);
            }
        }
        piece.push(constraint.clone());
    }
    Some(())
}
