//! Patterns written with `rewrite!`.

use terrace_ir::prelude::*;
use terrace_ir::rewrite::apply_once;

use super::calc::*;

rewrite! {
    Cancel: AddOp(x, NegOp(x)) => 0;
    Reorder: AddOp(AddOp(x, y), NegOp(x)) => y;
    MinusOne: AddOp(x, -1) => neg(b, add(b, neg(b, x), 1));
    Merge: AddOp(inner @ AddOp(x, const c: i64), const d: i64)
        if inner.sum(ir).single_use(ir).is_some() && let Some(sum) = c.checked_add(d)
        => add(b, x, sum);
    DropZero: PrintOp(0, rest @ ..) => print(b, &rest);
    OneValue: op @ PrintOp(_) => b.erase_op(*op);
    Seven: ConstantOp() { value } if value.as_i64(ir) == Some(7) => 8;
    WrongType: NegOp(_) => constant(b, Attr::TRUE);
    OwnNegation: sum @ AddOp(_, NegOp(sum)) => 0;
    Circular: op @ NegOp(op) => op.operand(b, 0);
    Refuse: op @ NegOp(_) => Err::<Value, _>(op.error(b, "is refused"))?;
}

fn function(body: &str) -> String {
    format!("calc.func @f (i32, i32) -> () {{ ^entry(%x: i32, %y: i32): {body} end }}")
}

#[track_caller]
fn rewrites(pattern: impl Pattern, before: &str, after: &str) {
    with_ir(&function(before), |ir, root| {
        assert_eq!(apply_once(ir, root, PatternSet::new().add(pattern)), Ok(before != after));
        assert_ir(ir, &function(after));
    });
}

#[track_caller]
fn keeps(pattern: impl Pattern, body: &str) {
    rewrites(pattern, body, body);
}

#[test]
fn a_repeated_name_is_one_value() {
    let body = |sum: &str| format!("%0 = neg %x : i32  %1 = {sum} : i32  print %1 : i32");
    rewrites(Cancel, &body("add %x, %0"), &body("constant 0"));
    rewrites(Cancel, &body("add %0, %x"), &body("constant 0"));
    keeps(Cancel, &body("add %y, %0"));
}

#[test]
fn a_later_mismatch_goes_back_to_an_inner_order() {
    let start = "%0 = add %y, %x : i32  %1 = neg %x : i32";
    rewrites(Reorder, &format!("{start} %2 = add %1, %0 : i32  print %2 : i32"), &format!("{start} print %y : i32"));
}

#[test]
fn literals_match_constants_and_builders_nest() {
    let after =
        "%c = constant -1 : i32  %0 = neg %x : i32  %1 = constant 1 : i32  %2 = add %0, %1 : i32  %3 = neg %2 : i32";
    rewrites(MinusOne, "%c = constant -1 : i32  %0 = add %x, %c : i32", after);
    keeps(MinusOne, "%c = constant 1 : i32  %0 = add %x, %c : i32");
}

#[test]
fn a_guard_binds_for_the_replacement() {
    let start = "%c = constant 2 : i32  %0 = add %x, %c : i32";
    let merged = format!("{start} %d = constant 4 : i32  %1 = add %x, %d : i32");
    rewrites(Merge, &format!("{start} %1 = add %0, %c : i32"), &merged);
    keeps(Merge, &format!("{start} %1 = add %0, %c : i32  print %0 : i32"));
}

#[test]
fn operands_are_counted_and_fields_are_read() {
    rewrites(
        DropZero,
        "%c = constant 0 : i32  print %c, %x, %y : i32, i32, i32",
        "%c = constant 0 : i32  print %x, %y : i32, i32",
    );
    rewrites(OneValue, "print %x : i32", "");
    keeps(OneValue, "print %x, %y : i32, i32");
    rewrites(Seven, "%c = constant 7 : i32", "%c = constant 8 : i32");
}

#[test]
fn a_cycle_is_declined() {
    with_ir("%0 = calc.neg %1 : i32  %1 = calc.add %1, %0 : i32", |ir, root| {
        assert_eq!(Cancel.find(ir, root.find_all(ir)[0]), Err(Declined("the ops form a cycle")));
    });
}

#[test]
fn a_cycle_matches_a_tree_that_spells_it() {
    let find = |text| with_ir(text, |ir, root| OwnNegation.find(ir, root.find_all(ir)[0]).is_ok());
    assert!(find("%0 = calc.neg %1 : i32  %1 = calc.add %0, %1 : i32"));
    assert!(!find("%0 = calc.neg %0 : i32  %1 = calc.add %0, %1 : i32"));
    let error = with_ir("%0 = calc.neg %0 : i32", |ir, root| apply_once(ir, root, PatternSet::new().add(Circular)));
    assert_eq!(error.unwrap_err().to_string(), "the pattern `Circular` gives a result of 'calc.neg' for itself");
}

#[test]
fn a_bad_replacement_is_an_error() {
    fn message(pattern: impl Pattern) -> String {
        let apply = |ir: &mut Ir, root| apply_once(ir, root, PatternSet::new().add(pattern));
        with_ir(&function("%0 = neg %x : i32"), apply).unwrap_err().to_string()
    }
    assert_eq!(message(WrongType), "the pattern `WrongType` gives (i1) for the results (i32) of 'calc.neg'");
    assert_eq!(message(Refuse), "'calc.neg' op is refused");
}
