//! `affine.apply`, `affine.min` and `affine.max`: the ops that evaluate a map.

use terrace_ir::prelude::*;

use crate::syntax::{parse_map_op, print_map_op};
use crate::validity::verify_count;
use crate::{Applied, Extreme, ForOp, ParallelOp, Scope, build};

macro_rules! map_ops {
    ($($(#[$doc:meta])* $op:ident $wrapper:ident($($options:tt)*);)*) => {$(
        $(#[$doc])*
        #[derive(Op)]
        #[op(traits(Pure), syntax(parse_map_op, print_map_op), verify, fold, $($options)*)]
        pub struct $op {
            map: AffineMap,
            map_operands: Vec<Operand<Index>>,
            result: Output<Index>,
        }

        impl $wrapper {
            /// The map with its operands.
            pub fn applied(self, ir: &Ir) -> Applied {
                Applied::new(self.map(ir), self.map_operands(ir))
            }
        }
    )*};
}

map_ops! {
    /// The one result of an affine map.
    Apply ApplyOp(name = "affine.apply", interfaces(Inlining), canonicalize(SimplifyApply));
    /// The smallest result of an affine map.
    Min MinOp(name = "affine.min", canonicalize = MinOp::add_patterns);
    /// The largest result of an affine map.
    Max MaxOp(name = "affine.max", canonicalize = MaxOp::add_patterns);
}

impl ApplyOp {
    fn symbol_operands<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.map_operands(ir)[self.map(ir).dims(ir)..]
    }
}

impl Verify for ApplyOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_count(ir, self.op(), "map", self.map(ir), self.map_operands(ir))?;
        let results = self.map(ir).results(ir).len();
        ensure!(ir, self, results == 1, "expects a map with one result, found {results}");
        // Outside affine loops any index may be an operand, so only this misuse is refused.
        if let Some(outer) = self.ancestors(ir).find(|&op| is_affine_loop(ir, op)) {
            let scope = Scope::of(ir, outer);
            let varies = |&value: &Value| scope.is_dim(ir, value) && !scope.is_symbol(ir, value);
            ensure!(ir, self, !self.symbol_operands(ir).iter().any(varies), "uses a dimension as a symbol");
        }
        Ok(())
    }
}

fn is_affine_loop(ir: &Ir, op: Op) -> bool {
    op.is::<ForOp>(ir) || op.is::<ParallelOp>(ir)
}

impl Inlining for ApplyOp {
    fn can_inline(self, ir: &Ir, call: Op) -> bool {
        self.symbol_operands(ir).is_empty() || !call.ancestors(ir).any(|op| is_affine_loop(ir, op))
    }
}

/// Folds to the `extreme` of the results of `map` if they are constant, or to the operand that is the only result.
fn fold_map(ir: &Ir, op: Op, map: AffineMap, constants: &[Option<Attr>], extreme: Extreme) -> Option<Folded> {
    if let [only] = *map.results(ir)
        && let Some(position) = only.as_dim(ir).or_else(|| Some(map.dims(ir) + only.as_symbol(ir)?))
    {
        return Some(op.operand(ir, position).into());
    }
    let inputs: Option<Vec<i64>> = constants.iter().map(|constant| constant.as_ref()?.as_i64(ir)).collect();
    Some(Attr::index(ir, extreme.of(map.evaluate(ir, &inputs?)?)?).into())
}

impl Fold for ApplyOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        fold_map(ir, self.op(), self.map(ir), constants, Extreme::Min)
    }
}

macro_rules! extremes {
    ($($wrapper:ident $extreme:ident),*) => {$(
        impl Verify for $wrapper {
            fn verify(self, ir: &Ir) -> Result<()> {
                ensure!(ir, self, !self.map(ir).results(ir).is_empty(), "expects a map with at least one result");
                verify_count(ir, self.op(), "map", self.map(ir), self.map_operands(ir))
            }
        }

        impl $wrapper {
            fn add_patterns(set: &mut PatternSet) {
                simplify_extreme(set, Extreme::$extreme, Self::applied);
            }
        }

        impl Fold for $wrapper {
            fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
                fold_map(ir, self.op(), self.map(ir), constants, Extreme::$extreme)
            }
        }
    )*};
}

extremes!(MinOp Min, MaxOp Max);

/// Brings the map and its operands into [canonical form](Applied::canonical).
struct SimplifyApply;

impl Pattern for SimplifyApply {
    type Root = ApplyOp;
    type Match = Applied;

    fn find(&self, ir: &Ir, apply: ApplyOp) -> Result<Applied, Declined> {
        let applied = apply.applied(ir);
        let canonical = applied.canonical(ir, Scope::of(ir, apply.op()));
        require(canonical != applied, "it is in canonical form")?;
        Ok(canonical)
    }

    fn apply(&self, b: &mut Builder, apply: ApplyOp, canonical: Applied) -> Result<()> {
        apply.set_map(b, canonical.map);
        apply.set_map_operands(b, &canonical.operands);
        Ok(())
    }
}

fn simplify_extreme<T: OpView>(set: &mut PatternSet, extreme: Extreme, applied: fn(T, &Ir) -> Applied) {
    let find = move |ir: &Ir, root: T| {
        let applied = applied(root, ir);
        let canonical = extreme.canonical_op(ir, Scope::of(ir, root.op()), &applied);
        require(canonical != applied || applied.map.results(ir).len() == 1, "it is in canonical form")?;
        Ok(canonical)
    };
    set.add_fn("SimplifyExtreme", find, move |b: &mut Builder, root: T, canonical: Applied| {
        let index = build::evaluate(b, extreme, &canonical);
        let value = terrace_arith::index_value(b, index);
        b.replace_op(root.op(), &[value]);
        Ok(())
    });
}
