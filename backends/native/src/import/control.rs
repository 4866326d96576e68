//! Branches.

use indexmap::IndexSet;
use terrace_ir::numeric::{Int, Signedness};
use terrace_ir::{Block, Ir, Result, Value};
use terrace_llvm::{self as llvm, BrOp, CondBrOp, IndirectBrOp, IntPredicate, SwitchOp};

use super::Importer;
use crate::lower::*;

/// The weight of all the ways that a value with an expectation can go, and the share of the expected one by default.
const TOTAL_WEIGHT: f64 = 1e6;
const EXPECTED: f64 = 0.9995;
/// How many blocks that only jump are looked through for the tag of a block.
const MAX_JUMPS: usize = 16;

/// A successor, with its arguments.
type Target<'a> = (Block, &'a [Value]);

/// The constant that `value` is expected to be, and the probability of that.
fn expectation(ir: &Ir, value: Value) -> Option<(i64, f64)> {
    let op = value.defining_op(ir)?;
    let probability = match op.cast::<llvm::ExpectWithProbabilityOp>(ir) {
        Some(op) => op.probability(ir),
        None => op.is::<llvm::ExpectOp>(ir).then_some(EXPECTED)?,
    };
    Some((op.operand(ir, 1).constant_i64(ir)?, probability))
}

/// The probability that `condition` holds, if `llvm.intr.expect` tells.
fn probability(ir: &Ir, condition: Value) -> Option<f64> {
    let (holds, probability) = match condition.defined_by::<llvm::ICmpOp>(ir) {
        Some(compare) => {
            let (expected, probability) = expectation(ir, compare.operand(ir, 0))?;
            let is_equal = compare.operand(ir, 1).constant_i64(ir)? == expected;
            match compare.predicate(ir) {
                IntPredicate::Eq => (is_equal, probability),
                IntPredicate::Ne => (!is_equal, probability),
                _ => return None,
            }
        }
        None => expectation(ir, condition).map(|(expected, probability)| (expected != 0, probability))?,
    };
    Some(if holds { probability } else { 1.0 - probability })
}

impl Importer<'_, '_> {
    fn edge(&mut self, (target, args): Target) -> Result<Edge> {
        Ok(Edge { block: self.blocks.get(target), args: self.flatten(args)? })
    }

    pub(super) fn jump(&mut self, op: BrOp) -> Result<()> {
        let edge = self.edge((op.target(self.ir), op.arguments(self.ir)))?;
        self.b.jump(&edge);
        Ok(())
    }

    pub(super) fn branch(&mut self, op: CondBrOp) -> Result<()> {
        let (ir, [condition]) = (self.ir, self.operands()?);
        let yes = self.edge((op.true_target(ir), op.true_arguments(ir)))?;
        let no = self.edge((op.false_target(ir), op.false_arguments(ir)))?;
        let weights = match (op.branch_weights(ir), probability(ir, op.condition(ir))) {
            (Some(&[yes, no]), _) => [yes as u32, no as u32],
            (_, Some(yes)) => [yes, 1.0 - yes].map(|share| (share * TOTAL_WEIGHT) as u32),
            _ => [0, 0],
        };
        self.b.branch(condition, [&yes, &no], &weights);
        Ok(())
    }

    pub(super) fn switch(&mut self, op: SwitchOp) -> Result<()> {
        let (ir, [value]) = (self.ir, self.operands()?);
        let labels = op.cases(ir).into_iter().filter_map(|label| label.as_int(ir));
        let cases = labels.zip(op.case_targets(ir).iter().copied().zip(op.case_arguments(ir))).collect();
        let default = (op.default_target(ir), op.default_arguments(ir));
        self.dispatch(value, cases, default, op.branch_weights(ir).unwrap_or_default())
    }

    /// The address of a block is a small number, which its tag gives.
    pub(super) fn indirect_branch(&mut self, op: IndirectBrOp) -> Result<()> {
        let (ir, [address]) = (self.ir, self.operands()?);
        let mut cases = Vec::new();
        for (&target, args) in op.targets(ir).iter().zip(op.arguments(ir)) {
            let next = |block: &Block| Some(block.last_op(ir)?.cast::<BrOp>(ir)?.target(ir));
            let mut ops = std::iter::successors(Some(target), next).take(MAX_JUMPS).flat_map(|block| block.ops(ir));
            let tag = ops.find_map(|op| op.cast::<llvm::BlockTagOp>(ir));
            let tag = tag.ok_or_else(|| op.error(ir, "goes to a block that has no `llvm.blocktag`"))?.tag(ir);
            cases.push((Int::from_i64(64, crate::module::block_address(ir, tag)), (target, args)));
        }
        // Any other address is undefined, so any target will do for it.
        let Some(&(_, default)) = cases.first() else { return Ok(()) };
        self.dispatch(address, cases, default, &[])
    }

    /// `weights` has that of the default and then those of the cases, or nothing.
    fn dispatch(&mut self, value: Val, cases: Vec<(Int, Target)>, default: Target, weights: &[i32]) -> Result<()> {
        let weight = |position: usize| weights.get(position).map_or(0, |&weight| weight as u32);
        let mut cases: Vec<_> = cases.into_iter().zip((1..).map(weight)).collect();
        cases.sort_by(|a, b| a.0.0.compare(&b.0.0, Signedness::Unsigned));
        cases.dedup_by(|later, earlier| later.0.0 == earlier.0.0);
        let mut targets = IndexSet::from([default]);
        let case = |((label, target), weight): ((Int, _), u32)| Case {
            constant: self.number(&label, value.ty),
            edge: targets.insert_full(target).0,
            weight,
        };
        let cases: Vec<Case> = cases.into_iter().map(case).collect();
        let edges = targets.into_iter().map(|target| self.edge(target)).collect::<Result<Vec<_>>>()?;
        self.b.switch(value, &cases, &edges, weight(0));
        Ok(())
    }
}
