//! A conjunction of constraints, and its translation into rows of numbers.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Expr;
use crate::effort::Effort;
use crate::expr::{Sum, Term};
use crate::omega::{Row, System, negated};

/// `sum == 0` or `sum >= 0`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Constraint {
    pub(crate) sum: Arc<Sum>,
    pub(crate) is_equality: bool,
}

impl Constraint {
    pub(crate) fn new(expr: Expr, is_equality: bool) -> Option<Self> {
        Some(Self { sum: Arc::new(expr.0?), is_equality })
    }

    pub(crate) fn holds_at(&self, point: &[i64]) -> Option<bool> {
        self.sum.evaluate(point).map(|value| value == 0 || value > 0 && !self.is_equality)
    }

    /// The constraints of which exactly one holds wherever this one does not.
    pub(crate) fn violations(&self) -> Option<Vec<Constraint>> {
        let expr = Expr(Some(Sum::clone(&self.sum)));
        let (below, above) = (Expr::from(-1).minus(&expr), self.is_equality.then(|| expr.minus(&1.into())));
        [below].into_iter().chain(above).map(|expr| Self::new(expr, false)).collect()
    }
}

/// The points that satisfy all of its constraints.
pub(crate) type Piece = Vec<Constraint>;

pub(crate) fn is_empty(piece: &Piece, effort: &mut Effort) -> Option<bool> {
    let mut columns = BTreeMap::new();
    for constraint in piece {
        number_terms(&constraint.sum, &mut columns, effort)?;
    }
    let width = columns.len() + 1;
    effort.spend((piece.len() + 2 * columns.len()).checked_mul(width)?)?;
    let row = |sum: &Sum| -> Row {
        let mut row = vec![0; width];
        row[0] = sum.constant;
        sum.terms.iter().for_each(|(term, &coefficient)| row[columns[term]] = coefficient);
        row
    };
    let mut system = System::default();
    for Constraint { sum, is_equality } in piece {
        (if *is_equality { &mut system.equalities } else { &mut system.inequalities }).push(row(sum));
    }
    for (&term, &column) in &columns {
        if let Term::Quotient(dividend, divisor) = term {
            // What the division leaves over is at least 0 and less than the divisor.
            let mut remainder = row(dividend);
            remainder[column] = -divisor;
            let mut room = negated(&remainder)?;
            room[0] = room[0].checked_add(divisor - 1)?;
            system.inequalities.extend([remainder, room]);
        }
    }
    system.has_solution(effort).map(|found| !found)
}

/// Gives each variable and each quotient in `sum` a column, from 1 on.
fn number_terms<'a>(sum: &'a Sum, columns: &mut BTreeMap<&'a Term, usize>, effort: &mut Effort) -> Option<()> {
    effort.spend(sum.terms.len())?;
    for term in sum.terms.keys() {
        if !columns.contains_key(term) {
            columns.insert(term, columns.len() + 1);
            if let Term::Quotient(dividend, _) = term {
                number_terms(dividend, columns, effort)?;
            }
        }
    }
    Some(())
}
