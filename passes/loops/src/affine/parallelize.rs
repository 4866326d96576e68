//! `affine-parallelize`.

use terrace_affine::{ForOp, ParallelOp};
use terrace_arith::AtomicRmwKind;
use terrace_ir::prelude::*;

use super::{loops_in, terminator};
use crate::analysis::{Aliasing, Reference, any_conflict};

/// Turns each `affine.for` whose iterations do not depend on each other into an `affine.parallel`.
#[derive(Pass, Debug)]
#[pass(name = "affine-parallelize")]
#[non_exhaustive]
pub struct AffineParallelize {
    /// The most parallel loops that may be nested.
    #[pass(default = 4294967295)]
    pub max_nested: u32,
    /// Also takes loops that carry reductions, whose terms may then be combined in any order.
    #[pass(default = false)]
    pub parallel_reductions: bool,
}

impl Run for AffineParallelize {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let aliasing = Aliasing::new(ir, root);
        for op in loops_in(ir, root) {
            let depth = op.ancestors(ir).filter(|outer| outer.is::<ParallelOp>(ir)).count();
            if depth < self.max_nested as usize
                && (self.parallel_reductions || op.inits(ir).is_empty())
                && let Some(reductions) = reductions(ir, op)
                && is_independent(ir, &aliasing, op)
            {
                parallelize(&mut Builder::before(ir, *op), op, &reductions);
            }
        }
        Ok(())
    }
}

fn is_independent(ir: &Ir, aliasing: &Aliasing, op: ForOp) -> bool {
    let Some(references) = Reference::all_in(ir, *op) else { return false };
    let all = (*op, &references[..]);
    !any_conflict(ir, aliasing, all, all, |conflict| conflict.advances(op.induction_var(ir)))
}

/// A carried value that is only combined with a term, and yielded.
struct Reduction {
    kind: AtomicRmwKind,
    combiner: Op,
    term_position: usize,
}

fn reductions(ir: &Ir, op: ForOp) -> Option<Vec<Reduction>> {
    let last = terminator(ir, op);
    let reduction = |(position, carried): (usize, &Value)| {
        let Use { op: combiner, position: own } = carried.single_use(ir)?;
        let kind = AtomicRmwKind::of_op(ir, combiner).filter(|kind| kind.suits(ir, carried.ty(ir)))?;
        let is_yielded = combiner.result_at(ir, 0).single_use(ir)? == Use { op: last, position };
        is_yielded.then_some(Reduction { kind, combiner, term_position: 1 - own })
    };
    op.body(ir).args(ir)[1..].iter().enumerate().map(reduction).collect()
}

fn parallelize(b: &mut Builder, op: ForOp, reductions: &[Reduction]) {
    let (last, body, inits) = (terminator(b, op), op.body(b), op.inits(b).to_vec());
    for (position, reduction) in reductions.iter().enumerate() {
        let term = reduction.combiner.operand(b, reduction.term_position);
        b.set_operand(last, position, term);
        b.erase_op(reduction.combiner);
    }
    b.erase_args(body, |position| position > 0);
    let kinds: Vec<_> = reductions.iter().map(|it| it.kind).collect();
    let (lower, upper, step, region) = (op.lower_bound(b), op.upper_bound(b), op.step(b), op.region(b));
    let (types, region): (Types, _) = (op.result_types(b).collect(), b.take_region(region));
    let parallel = ParallelOp::around(b, &lower, &upper, step, &kinds, &types, region);
    let combine = |position: usize| {
        let total = parallel.result_at(b, position);
        kinds[position].combine(b, inits[position], total)
    };
    let results: Values = (0..inits.len()).map(combine).collect();
    b.replace_op(*op, &results);
}
