//! `llvm-widen-inductions`: a narrow counter that is extended in its loop counts in 64 bits instead.
//!
//! That is the same as long as it does not wrap, which its flags promise. The narrow value becomes a truncation with the
//! same promise.

use foldhash::HashMap;
use terrace_ir::prelude::*;
use terrace_llvm::IntPredicate::*;
use terrace_llvm::{self as llvm, Overflow};

use super::{is_scalar, latch_count, prepare};
use crate::analysis::{Evolution, Induction, Loop};
use crate::edit::terminator;
use crate::{
    Binary, Cast, Node, Predicate, extends_non_negative, int_constant, overflow, set_overflow, small_width, wrap,
};

/// The most counters of one loop that are widened.
const MAX_COUNTERS: usize = 8;

/// Replaces narrow induction variables whose values are extended to 64 bits by wide ones.
#[derive(Pass, Debug)]
#[pass(name = "llvm-widen-inductions", on = "llvm.func")]
#[non_exhaustive]
pub struct WidenInductions;

fn is_narrow(ir: &Ir, value: Value) -> bool {
    small_width(ir, value).is_some_and(|width| (2..64).contains(&width))
}

impl Run for WidenInductions {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let is_wanted =
            |ir: &Ir, it: &Loop| it.header.args(ir).iter().any(|&arg| is_narrow(ir, arg)) && is_scalar(ir, it);
        let Some((_, _, loops)) = prepare(ir, function, is_wanted) else { return Ok(()) };
        for it in &loops.all {
            if !is_wanted(ir, it) {
                continue;
            }
            let mut counters = Evolution::new(it).inductions(ir);
            counters.retain(|counter| is_narrow(ir, counter.value));
            for counter in counters.iter().take(MAX_COUNTERS) {
                infer_flags(ir, it, counter);
                let _ = [Cast::SExt, Cast::ZExt].into_iter().any(|cast| widen(ir, it, counter, cast).is_some());
            }
        }
        Ok(())
    }
}

/// A counter that goes up by one and goes on only while it is below a bound cannot wrap, unless it starts at the top.
fn infer_flags(ir: &mut Ir, it: &Loop, counter: &Induction) -> Option<()> {
    let (op, width) = (counter.next.defining_op(ir)?, small_width(ir, counter.value)?);
    let Node::Binary(Binary::Add, lhs, step) = Node::of(ir, counter.next) else { return None };
    let count = latch_count(ir, it).filter(|count| count.counter == counter.next && lhs == counter.value)?;
    let (initial, step) = (int_constant(ir, counter.initial)?, int_constant(ir, step)?);
    let second = wrap(initial.wrapping_add(step), width);
    let flag = match (count.predicate, step) {
        (Ult, 1) => Overflow::Nuw,
        (Slt, 1) | (Sgt, -1) => Overflow::Nsw,
        _ => return None,
    };
    count.predicate.test(initial, second).then(|| set_overflow(ir, op, overflow(ir, counter.next) | flag))
}

/// The ops that can be done on the wide counter, in order, if an extension is among them.
fn find_users(ir: &Ir, it: &Loop, counter: &Induction, cast: Cast, flag: Overflow) -> Option<Vec<Value>> {
    let mut derived: foldhash::HashSet<Value> = [counter.value].into_iter().collect();
    let (mut users, mut pays) = (Vec::new(), false);
    for value in it.ops(ir).filter_map(|op| op.results(ir).get(0)) {
        let has_wide = |value: Value| derived.contains(&value) || it.is_invariant(ir, value);
        let both = |a: Value, b: Value| (derived.contains(&a) || derived.contains(&b)) && has_wide(a) && has_wide(b);
        match Node::of(ir, value) {
            Node::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl, a, b)
                if both(a, b) && overflow(ir, value).contains(flag) =>
            {
                derived.insert(value);
            }
            Node::Compare(predicate, a, b) if both(a, b) && (cast == Cast::SExt || !predicate.is_signed()) => {}
            Node::Cast(kind, input)
                if derived.contains(&input) && (kind == cast || extends_non_negative(ir, value)) =>
            {
                small_width(ir, value)?;
                pays |= value.ty(ir) == Type::I64;
            }
            _ => continue,
        }
        users.push(value);
    }
    (pays && derived.contains(&counter.next)).then_some(users)
}

fn widen(ir: &mut Ir, it: &Loop, counter: &Induction, cast: Cast) -> Option<()> {
    let flag = if cast == Cast::SExt { Overflow::Nsw } else { Overflow::Nuw };
    let (entry, back) = (it.entry()?, it.back_edge?);
    // Widening an earlier counter may have replaced what this one was passed.
    let counter = &Induction {
        initial: entry.args(ir)[counter.position],
        next: back.args(ir)[counter.position],
        ..counter.clone()
    };
    overflow(ir, counter.next).contains(flag).then_some(())?;
    let users = find_users(ir, it, counter, cast, flag)?;
    let (outside, narrow) = (terminator(ir, entry.from), counter.value.ty(ir));
    let variable = ir.add_arg(it.header, Type::I64, counter.value.loc(ir));
    let mut wide: HashMap<Value, Value> = [(counter.value, variable)].into_iter().collect();
    let extend = |ir: &mut Ir, wide: &mut HashMap<Value, Value>, value: Value| {
        *wide.entry(value).or_insert_with(|| {
            let b = &mut Builder::before(ir, outside);
            let extended = cast.build(b, value, Type::I64, Flags::NONE);
            b.folded(extended)
        })
    };
    for value in users {
        let (op, node) = (value.defining_op(ir)?, Node::of(ir, value));
        let operands: Values = Values::from(op.operands(ir)).into_iter().map(|it| extend(ir, &mut wide, it)).collect();
        let b = &mut Builder::before(ir, op);
        match node {
            Node::Binary(kind, ..) => {
                wide.insert(value, kind.build(b, operands[0], operands[1], Flags::from(flag) | Overflow::Nsw));
            }
            Node::Compare(..) => b.set_operands(op, &operands),
            _ => {
                let same = llvm::resize(b, operands[0], value.ty(b), true);
                b.replace_all_uses(value, same);
            }
        }
    }
    let initial = extend(ir, &mut wide, counter.initial);
    entry.pass(ir, initial);
    back.pass(ir, wide[&counter.next]);
    let points = [Point::start(ir, it.header), Point::Before(counter.next.defining_op(ir)?)];
    for (value, point) in [counter.value, counter.next].into_iter().zip(points) {
        let loc = value.loc(ir);
        let cut = Cast::Trunc.build(&mut Builder::new(ir, point, loc), wide[&value], narrow, flag.into());
        ir.replace_all_uses(value, cut);
    }
    Some(())
}
