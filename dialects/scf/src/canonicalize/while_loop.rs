//! The canonicalizations of `scf.while`.

use terrace_arith as arith;
use terrace_ir::prelude::*;

use super::Edges;
use crate::WhileOp;
use crate::yielding::types_of;

pub(crate) fn while_loop(set: &mut PatternSet) {
    set.add(AssumeCondition).add(AlignPassedValues);
    Edges::<WhileOp>::add_to(set);
}

/// In the second region, replaces the condition, and comparisons that repeat or negate it, by constants.
struct AssumeCondition;

impl AssumeCondition {
    /// What `user` gives if it compares `arg` as `condition` compares `passed`, which `arg` stands for.
    fn outcome(ir: &Ir, condition: arith::CmpIOp, passed: Value, arg: Value, user: Op) -> Option<(Value, bool)> {
        let comparison = user.cast::<arith::CmpIOp>(ir)?;
        let same = |(&there, &here): (&Value, &Value)| here == there || (there, here) == (passed, arg);
        let (known, asked) = (condition.predicate(ir), comparison.predicate(ir));
        let is_decided = condition.operands(ir).iter().zip(user.operands(ir)).all(same)
            && (asked == known || asked == known.inverted());
        is_decided.then(|| (comparison.result(ir), asked == known))
    }
}

impl Pattern for AssumeCondition {
    type Root = WhileOp;
    type Match = Vec<(Value, bool)>;

    fn find(&self, ir: &Ir, op: WhileOp) -> Result<Self::Match, Declined> {
        let (exit, mut known) = (op.condition_op(ir), Vec::new());
        let condition = exit.condition(ir);
        for (&passed, &arg) in exit.values(ir).iter().zip(op.after(ir).args(ir)) {
            if passed == condition {
                known.push((arg, true));
            } else if let Some(comparison) = condition.defined_by::<arith::CmpIOp>(ir) {
                known.extend(arg.users(ir).filter_map(|user| Self::outcome(ir, comparison, passed, arg, user)));
            }
        }
        known.retain(|(value, _)| !value.is_unused(ir));
        require(!known.is_empty(), "the second region does not ask what the condition tells")?;
        Ok(known)
    }

    fn apply(&self, b: &mut Builder, _: WhileOp, known: Self::Match) -> Result<()> {
        for (value, truth) in known {
            let constant = arith::constant(b, Attr::bool(truth));
            b.replace_all_uses(value, constant);
        }
        Ok(())
    }
}

/// If the first region passes on exactly its arguments, has it do so in their order.
struct AlignPassedValues;

impl Pattern for AlignPassedValues {
    type Root = WhileOp;
    /// For each value that is passed on, its position among the arguments.
    type Match = Vec<usize>;

    fn find(&self, ir: &Ir, op: WhileOp) -> Result<Vec<usize>, Declined> {
        let (args, passed) = (op.before(ir).args(ir), op.condition_op(ir).values(ir));
        require(args != passed && args.len() == passed.len(), "nothing is out of order")?;
        require(args.iter().all(|arg| passed.contains(arg)), "other values are passed on")?;
        Ok(passed.iter().filter_map(|value| args.iter().position(|arg| arg == value)).collect())
    }

    fn apply(&self, b: &mut Builder, op: WhileOp, positions: Vec<usize>) -> Result<()> {
        let (args, old_block) = (Values::from(op.before(b).args(b)), op.after(b).block(b));
        op.condition_op(b).set_values(b, &args);
        let (inits, types) = (Values::from(op.inits(b)), types_of(b, &args));
        let [before, after] = [op.before(b), b.empty_region()].map(|region| b.take_region(region));
        let (aligned, attrs, loc) = (WhileOp::build(b, &inits, &types, before, after), op.extra_attrs(b), b.loc());
        b.set_extra_attrs(*aligned, attrs);
        let block = b.new_block(after, &types, loc);
        let reorder = |values: &[Value]| positions.iter().map(|&position| values[position]).collect::<Values>();
        let (args, results) = (reorder(block.args(b)), reorder(&aligned.results(b).to_vec()));
        b.inline_block(old_block, Point::End(block), &args);
        b.replace_op(*op, &results);
        Ok(())
    }
}
