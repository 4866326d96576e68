//! The minimum or maximum of the results of a map, as in `affine.min` and in the bounds of loops.

use terrace_ir::LinearForm;
use terrace_ir::prelude::*;

use crate::ranges::Ranges;
use crate::{Applied, MaxOp, MinOp, Scope};

/// Results are compared pairwise, so longer lists are only freed of repeats, and nothing is merged into them.
const MAX_COMPARED: usize = 16;

/// Which of several values is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    /// The smallest.
    Min,
    /// The largest.
    Max,
}

impl Extreme {
    /// `min` or `max`.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
        }
    }

    /// The one of `values` that is taken.
    pub fn of(self, values: impl IntoIterator<Item = i64>) -> Option<i64> {
        match self {
            Self::Min => values.into_iter().min(),
            Self::Max => values.into_iter().max(),
        }
    }

    /// `applied` in [canonical form](Applied::canonical), without the results that can never be the only extreme.
    pub fn canonical(self, ir: &Ir, scope: Scope, applied: &Applied) -> Applied {
        let applied = applied.canonical(ir, scope);
        let (ranges, results) = (Ranges::of(ir, &applied), applied.map.results(ir));
        let covers = |a: AffineExpr, b: AffineExpr| match self {
            Self::Min => ranges.is_at_most(ir, a, b),
            Self::Max => ranges.is_at_most(ir, b, a),
        };
        let mut kept: Vec<AffineExpr> = Vec::new();
        if results.len() > MAX_COMPARED {
            let mut seen = std::collections::HashSet::new();
            kept.extend(results.iter().filter(|&&result| seen.insert(result)));
        } else {
            for &result in results {
                if !kept.iter().any(|&other| covers(other, result)) {
                    kept.retain(|&other| !covers(result, other));
                    kept.push(result);
                }
            }
        }
        if kept == results {
            applied
        } else {
            Applied { map: applied.map.with_results(ir, &kept), ..applied }.canonical(ir, scope)
        }
    }

    /// The canonical form of an `affine.min` or `affine.max`: also merged with the like ops that give whole results,
    /// and with its results sorted by their coefficients.
    pub(crate) fn canonical_op(self, ir: &Ir, scope: Scope, applied: &Applied) -> Applied {
        let mut applied = self.canonical(ir, scope, applied);
        if let Some(merged) = (0..applied.map.results(ir).len()).find_map(|result| self.merged(ir, &applied, result)) {
            applied = self.canonical(ir, scope, &merged);
        }
        let inputs: Vec<_> = (0..applied.operands.len()).map(|position| applied.input(ir, position)).collect();
        let keyed = applied.map.results(ir).iter().map(|&result| {
            let form = LinearForm::of(ir, result).filter(|form| form.terms.iter().all(|it| inputs.contains(&it.0)))?;
            Some((inputs.iter().map(|&input| form.coefficient(input)).chain([form.constant]).collect(), result))
        });
        if let Some(mut keyed) = keyed.collect::<Option<Vec<(Vec<i64>, AffineExpr)>>>() {
            keyed.sort_by(|a, b| a.0.cmp(&b.0));
            applied.map = applied.map.with_results(ir, &keyed.iter().map(|it| it.1).collect::<Vec<_>>());
        }
        applied
    }

    /// Replaces a result that is the value of another op of this kind with the results of that op.
    fn merged(self, ir: &Ir, applied: &Applied, result: usize) -> Option<Applied> {
        let mut results = applied.map.results(ir).to_vec();
        let operand = applied.as_index(ir, results.remove(result))?.as_value()?;
        let inner = match self {
            Self::Min => operand.defined_by::<MinOp>(ir)?.applied(ir),
            Self::Max => operand.defined_by::<MaxOp>(ir)?.applied(ir),
        };
        if inner.operands.contains(&operand) || results.len() + inner.map.results(ir).len() > MAX_COMPARED {
            return None;
        }
        let (Applied { map, operands }, added) = applied.absorb(ir, &inner, false);
        results.extend(added);
        Some(Applied { map: map.with_results(ir, &results), operands })
    }
}
