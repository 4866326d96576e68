//! Folding, patterns and their drivers, and what they know about early exits.

use terrace_ir::analysis::dataflow::{Backward, Liveness};
use terrace_ir::prelude::*;
use terrace_ir::rewrite::{apply_greedily, apply_once};

use super::calc::*;

fn function(body: &str) -> String {
    format!("calc.func @f (i32, i1) -> () {{ ^entry(%x: i32, %c: i1): {body} end }}")
}

#[track_caller]
fn assert_canonical(before: &str, after: &str) {
    with_ir(&function(before), |ir, root| {
        let patterns = PatternSet::canonicalization(ir);
        apply_greedily(ir, root, &patterns).unwrap();
        assert_ir(ir, &function(after));
        assert_eq!(apply_greedily(ir, root, &patterns), Ok(false));
    });
}

#[test]
fn traits_hooks_and_patterns_work_together() {
    let before = "%0 = neg %x : i32  %1 = neg %0 : i32  %2 = add %1, %0 : i32
        %one = constant 1 : i32  %3 = add %2, %one : i32  %4 = add %3, %x : i32  print %4 : i32";
    assert_canonical(before, "%one = constant 1 : i32  %0 = add %x, %one : i32  print %0 : i32");
}

#[test]
fn an_op_that_control_can_leave_early_is_not_dead() {
    let guarded = "scope { when %c { leave }  print %x : i32  end }";
    assert_canonical(guarded, guarded);
    assert_canonical("scope { when %c { leave }  end }", "");
}

#[test]
fn values_flow_along_early_exits() {
    let body = "%a = neg %x : i32  %b = neg %x : i32
        %0:2 = scope : i32, i32 { when %c { leave %a, %b : i32, i32 }  end %x, %x : i32, i32 }
        print %0#0 : i32";
    with_ir(&function(body), |ir, root| {
        let facts = Liveness.solve(ir, root);
        let live: Vec<bool> = root.find_all::<NegOp>(ir).iter().map(|op| facts.get(op.result(ir)).is_some()).collect();
        assert_eq!(live, [true, false]);

        ir.set_operands(*root.find_all::<LeaveOp>(ir)[0], &[]);
        let error = terrace_ir::verify(ir, root).unwrap_err();
        assert!(error.message.contains("from Operation calc.leave to parent"), "{error}");
    });
}

/// Replaces a negation by a constant that is also its benefit.
struct Rated<const BENEFIT: u16>;

impl<const BENEFIT: u16> Pattern for Rated<BENEFIT> {
    type Root = NegOp;
    type Match = ();
    const BENEFIT: u16 = BENEFIT;

    fn find(&self, _: &Ir, _: NegOp) -> Result<(), Declined> {
        require(BENEFIT < 9, "too good to be true")
    }

    fn apply(&self, b: &mut Builder, neg: NegOp, (): ()) -> Result<()> {
        let value = constant(b, Attr::int(b, Type::I32, BENEFIT.into()));
        b.replace_op(*neg, &[value]);
        Ok(())
    }
}

#[test]
fn the_best_pattern_that_matches_wins() {
    with_ir(&function("%0 = neg %x : i32"), |ir, root| {
        assert_eq!(apply_once(ir, root, PatternSet::new().add(Rated::<1>).add(Rated::<9>).add(Rated::<3>)), Ok(true));
        assert_ir(ir, &function("%0 = constant 3 : i32"));
    });
}

#[test]
fn patterns_that_undo_each_other_are_named() {
    let mut patterns = PatternSet::new();
    patterns.add_fn(
        "NegToAdd",
        |ir, op: NegOp| Ok(op.input(ir)),
        |b, op, x| {
            let sum = add(b, x, x);
            b.replace_op(*op, &[sum]);
            Ok(())
        },
    );
    patterns.add_fn(
        "AddToNeg",
        |ir, op: AddOp| Ok(op.lhs(ir)),
        |b, op, x| {
            let negated = neg(b, x);
            b.replace_op(*op, &[negated]);
            Ok(())
        },
    );
    with_ir(&function("%0 = neg %x : i32  print %0 : i32"), |ir, root| {
        let error = apply_greedily(ir, root, &patterns).unwrap_err();
        assert_eq!(error.message, "rewriting does not converge: these go on applying: AddToNeg, NegToAdd");
    });
}

#[test]
fn a_long_chain_of_folds_is_not_taken_for_a_cycle() {
    let steps: String = (0..20_000).map(|step| format!("%v{} = add %v{step}, %v0 : i32\n", step + 1)).collect();
    assert_canonical(
        &format!("%v0 = constant 1 : i32 {steps} print %v20000 : i32"),
        "%0 = constant 20001 : i32 print %0 : i32",
    );
}
