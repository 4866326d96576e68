//! `remove-dead-values`.
//!
//! A dead value may still be passed on to another dead one. Such operands first become poison, which frees the ops that
//! computed them. Then the arguments and results that only poison reaches are dropped.

use std::sync::OnceLock;

use terrace_ir::analysis::dataflow::{Backward, Liveness};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::def::OpDef;
use terrace_ir::prelude::*;
use terrace_ir::rewrite::{Greedy, erase_dead_values};

/// Removes the ops, block arguments, loop-carried values, and parameters and results of private functions that no
/// effect depends on.
#[derive(Debug, Pass)]
#[pass(name = "remove-dead-values")]
#[non_exhaustive]
pub struct RemoveDeadValues {
    /// Applies the patterns of ops with regions, which drop their dead operands and results.
    #[pass(default = true)]
    pub canonicalize: bool,
    #[pass(skip)]
    patterns: OnceLock<PatternSet>,
}

impl Run for RemoveDeadValues {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let poison = all_ops(ir).find(|def| def.traits.has(Trait::Poison));
        // Most fillers go again, so a cast of nothing can stand in where no dialect has poison.
        let filler = poison.unwrap_or(UnrealizedConversionCastOp::definition());
        let facts = Liveness.solve(ir, scope);
        let is_dead = |value: Value| facts.get(value).is_none();
        let mut functions = Vec::new();
        for function in scope.find_all::<FunctionLikeOp>(ir) {
            if let Some(calls) = facts.callers().calls_of(*function) {
                let parameters = function.region_at(ir, 0).args(ir).iter().map(|&arg| !is_dead(arg)).collect();
                let needed = |at| calls.iter().any(|call| !is_dead(call.result_at(ir, at)));
                let results = (0..function.return_types(ir).len()).map(needed).collect();
                functions.push(Signature { function, calls, parameters, results });
            }
        }

        let (mut dead_ops, mut kept, mut walk) = (Vec::new(), Vec::new(), scope.walk(ir));
        walk.next();
        while let Some(op) = walk.next() {
            if op.results(ir).iter().all(is_dead) && op.is_removable(ir) {
                dead_ops.push(op);
                walk.skip_nested();
            } else {
                kept.push(op);
            }
        }
        let mut fillers = Vec::new();
        for op in kept {
            for position in 0..op.operands(ir).len() {
                let operand = op.operand(ir, position);
                if is_dead(operand) {
                    let mut state = OpState::new(filler, op.loc(ir));
                    state.types.push(operand.ty(ir));
                    let filler = ir.create_op(&state, Point::Before(op));
                    ir.set_operand(op, position, filler.result_at(ir, 0));
                    fillers.push(filler);
                }
            }
        }
        ir.erase_ops(&dead_ops);
        functions.retain(|signature| !signature.function.is_erased(ir));
        functions.iter().for_each(|signature| signature.shrink(ir));

        let regions: Vec<Region> = scope.walk(ir).flat_map(|op| op.regions(ir)).copied().collect();
        for region in regions.into_iter().rev() {
            if region.entry(ir) != region.last_block(ir) {
                erase_dead_values(ir, region);
            }
        }
        fillers.retain(|filler| !filler.is_erased(ir));
        let (unused, used): (Vec<Op>, Vec<Op>) = fillers.into_iter().partition(|filler| filler.is_unused(ir));
        ir.erase_ops(&unused);
        if self.canonicalize {
            let patterns = self.patterns.get_or_init(|| region_patterns(ir));
            Greedy::default().with_fold(false).with_simplify_regions(false).run(ir, scope, patterns)?;
        }
        if let Some(left) = used.iter().find(|filler| poison.is_none() && !filler.is_erased(ir)) {
            let message = "a dead operand needs an op with the trait `Poison`, such as that of the dialect `ub`";
            return Err(Diagnostic::error(left.loc(ir), message));
        }
        Ok(())
    }
}

fn all_ops(ctx: &Context) -> impl Iterator<Item = &'static OpDef> {
    ctx.dialects().iter().flat_map(|dialect| dialect.ops()).copied()
}

fn region_patterns(ctx: &Context) -> PatternSet {
    let mut patterns = PatternSet::new();
    let defs = all_ops(ctx).filter(|def| RegionBranchOp::covers(def));
    defs.filter_map(|def| def.canonicalize).for_each(|add| add(&mut patterns));
    patterns
}

/// A function all of whose calls are known, and which of its parameters and results are needed.
struct Signature<'a> {
    function: FunctionLikeOp,
    calls: &'a [CallOp],
    parameters: Vec<bool>,
    results: Vec<bool>,
}

fn kept<T>(items: impl IntoIterator<Item = T>, keep: &[bool]) -> Vec<T> {
    items.into_iter().zip(keep).filter_map(|(item, &keep)| keep.then_some(item)).collect()
}

impl Signature<'_> {
    fn shrink(&self, ir: &mut Ir) {
        if self.parameters.iter().chain(&self.results).all(|&needed| needed) {
            return;
        }
        let (function, body) = (self.function, self.function.region_at(ir, 0));
        for &call in self.calls {
            if !call.is_erased(ir) {
                self.shrink_call(ir, call);
            }
        }
        for exit in body.blocks(ir).filter_map(|block| block.last_op(ir)).collect::<Vec<_>>() {
            if let Some(range) = exit.returned_range(ir) {
                ir.retain_operands(exit, |at| !range.contains(&at) || self.results[at - range.start]);
            }
        }
        ir.erase_args(body.block(ir), |at| !self.parameters[at]);
        self.shrink_attr_lists(ir, *function);
        let parameters = kept(function.parameter_types(ir), &self.parameters);
        function.set_signature(ir, &parameters, &kept(function.return_types(ir), &self.results));
    }

    fn shrink_call(&self, ir: &mut Ir, call: CallOp) {
        let arguments = call.argument_operands(ir);
        ir.retain_operands(*call, |at| !arguments.contains(&at) || self.parameters[at - arguments.start]);
        let mut state = OpState::of(ir, *call);
        state.types = kept(state.types, &self.results).into();
        let new = ir.create_op(&state, Point::Before(*call));
        self.shrink_attr_lists(ir, new);
        let results = kept(call.results(ir), &self.results);
        results.into_iter().zip(new.results(ir)).for_each(|(old, new)| ir.replace_all_uses(old, new));
        ir.erase_op(*call);
    }

    fn shrink_attr_lists(&self, ir: &mut Ir, op: Op) {
        for (name, keep) in [("arg_attrs", &self.parameters), ("res_attrs", &self.results)] {
            if let Some(lists) = op.attr(ir, name).and_then(|lists| lists.as_array(ir)) {
                ir.set_attr(op, name, Some(Attr::array(ir, &kept(lists.iter().copied(), keep))));
            }
        }
    }
}
