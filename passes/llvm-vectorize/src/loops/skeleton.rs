//! The control flow of a plan: the count, the checks, a loop for each width, and the ways back to the scalar code.
//!
//! The *state* between these parts is the number of iterations that are done, followed by the scalar value of all that is
//! [carried](super::carried).

use terrace_ir::prelude::*;
use terrace_llvm::IntPredicate;
use terrace_llvm_passes::internal::Binary;
use terrace_llvm_passes::internal::analysis::Recurrence;

use super::body::Body;
use super::carried::Role;
use super::scalar::Scalar;
use crate::plan::{Draft, Id, Join, Kind, Plan};

/// The most iterations whose numbers fit lanes of 32 bits.
const MAX_NUMBERED: i64 = i32::MAX as i64;
/// The most iterations for which the extent of an access cannot wrap. A loop with an early exit may claim any count.
const MAX_CHECKED: i64 = 1 << 31;

/// Drafts vector loops of `widths`, none of which is above the known trip count.
pub(super) fn draft(ir: &Ir, scalar: &Scalar, widths: &[u32]) -> Plan {
    let mut draft = Draft::new(ir, super::location(ir, scalar.of));
    let (mut to_scalar, mut to_exit) = (Join::default(), Join::default());
    let mut state = vec![draft.int(Type::I64, 0)];
    state.extend(scalar.carried.iter().map(|it| draft.given(it.initial)));
    let (trips, all) = count(&mut draft, scalar);

    draft.open("vector", false, &[]);
    let is_short = draft.compare_with(IntPredicate::Ult, trips, widths[widths.len() - 1].into());
    draft.leave_if(is_short, &mut to_scalar, &state, "enough");
    let overlaps = scalar.overlaps(&mut draft, trips, widths[0]);
    draft.leave_if(overlaps, &mut to_scalar, &state, "apart");
    for &width in widths {
        let (mut done, end) = (Join::default(), draft.with_int(Binary::And, trips, -i64::from(width)));
        if widths.len() > 1 {
            let is_skipped = draft.compare(IntPredicate::Eq, state[0], end);
            draft.leave_if(is_skipped, &mut done, &state, "needed");
        }
        let after = vector_loop(&mut draft, scalar, width, &state, end, &mut to_scalar);
        draft.leave(&mut done, &after);
        state = draft.arrive(done, "done");
    }
    let is_over = all.map(|all| draft.compare(IntPredicate::Eq, state[0], all));
    if is_over.is_some_and(|it| draft.as_int(it) == Some(-1)) {
        draft.leave(&mut to_exit, &state);
    } else {
        is_over.into_iter().for_each(|it| draft.leave_if(it, &mut to_exit, &state, "rest"));
        draft.leave(&mut to_scalar, &state);
    }
    draft.close();

    if let Some(exit) = scalar.last_exit(ir).filter(|_| !to_exit.is_empty()) {
        let state = draft.arrive(to_exit, "finish");
        let last = draft.with_int(Binary::Sub, state[0], 1);
        let result = |value: &Value| match scalar.carried.iter().position(|it| it.next == *value) {
            _ if scalar.of.is_invariant(ir, *value) => draft.given(*value),
            Some(position) => state[position + 1],
            None => value_at(&mut draft, &scalar.recurrences[value], value.ty(ir), last),
        };
        let results: Vec<Id> = exit.args(ir).iter().map(result).collect();
        draft.end_at("exit", exit.target(ir), &results);
    }
    if !to_scalar.is_empty() {
        let state = draft.arrive(to_scalar, "resume");
        let resumed = |arg: &Value| match scalar.carried.iter().position(|it| it.value == *arg) {
            Some(position) => state[position + 1],
            None => value_at(&mut draft, &scalar.recurrences[arg], arg.ty(ir), state[0]),
        };
        let args: Vec<Id> = scalar.of.header.args(ir).iter().map(resumed).collect();
        draft.end_at("scalar", scalar.of.header, &args);
    }
    draft.finish()
}

/// The iterations that the vector code may run, and the number after which it may leave by the last exit. A count that
/// wraps to 0 sends all iterations to the scalar loop.
fn count(draft: &mut Draft, scalar: &Scalar) -> (Id, Option<Id>) {
    let (last_exit, mut all, mut limits) = (scalar.last_exit(draft.ir), None, Vec::new());
    for (exit, count) in &scalar.counted {
        let passes = match count.back_edges() {
            Some(passes) => draft.int(Type::I64, passes as i64),
            None => draft.free(Kind::BackEdges(Box::new(count.clone())), Type::I64),
        };
        limits.push(if Some(*exit) == last_exit {
            *all.insert(draft.with_int(Binary::Add, passes, 1))
        } else {
            passes
        });
    }
    for window in scalar.windows.iter().chain(&scalar.assumed) {
        let (offset, last) = (draft.sum(&window.offset, Type::I64), draft.int(Type::I64, window.last));
        let (mut trips, none) = (draft.int(Type::I64, -1), draft.int(Type::I64, 0));
        if window.step != 0 {
            let room = if window.step > 0 { draft.binary(Binary::Sub, last, offset) } else { offset };
            let steps = draft.with_int(Binary::UDiv, room, window.step.abs());
            trips = draft.with_int(Binary::Add, steps, 1);
        }
        let is_inside = draft.compare(IntPredicate::Ule, offset, last);
        limits.push(draft.select(is_inside, trips, none));
    }
    if scalar.carried.iter().any(|it| matches!(it.role, Role::LastOf(_))) {
        limits.push(draft.int(Type::I64, MAX_NUMBERED));
    }
    if !scalar.early.is_empty() && !scalar.checks.is_empty() {
        limits.push(draft.int(Type::I64, MAX_CHECKED));
    }
    let unlimited = draft.int(Type::I64, -1);
    (limits.into_iter().fold(unlimited, |least, limit| draft.binary(Binary::UMin, least, limit)), all)
}

/// Drafts the rounds from `state` up to the iteration `end`, and gives the state after them.
fn vector_loop(draft: &mut Draft, scalar: &Scalar, width: u32, state: &[Id], end: Id, to_scalar: &mut Join) -> Vec<Id> {
    let runs_once = draft.as_int(state[0]).zip(draft.as_int(end)).is_some_and(|(from, to)| to - from == width.into());
    let (loc, mut body) = (draft.loc, Body::new(draft, scalar, width));
    let mut running = vec![state[0]];
    running.extend(scalar.carried.iter().zip(&state[1..]).map(|(it, &start)| body.spread(it, start)));
    let parameters = body.draft.open("loop", true, if runs_once { &[] } else { &running });
    let (header, running) = (body.draft.block(), if runs_once { running } else { parameters });
    body.start_round(running[0], &running[1..]);

    let (mut early, mut after) = (Join::default(), Join::default());
    let leaving = body.leaving_lanes();
    if let Some(leaving) = leaving {
        let leaves = body.draft.add(Kind::Any, &[leaving], Type::I1);
        body.draft.leave_if(leaves, &mut early, &[], "stay");
    }
    body.run_stores();
    let next: Vec<Id> = scalar.carried.iter().map(|it| body.next_round(it)).collect();
    body.draft.loc = loc;
    if !runs_once {
        let index = body.draft.with_int(Binary::Add, running[0], width.into());
        let goes_on = body.draft.compare(IntPredicate::Ne, index, end);
        body.draft.branch_on(goes_on);
        body.draft.jump(header, &[&[index], &next[..]].concat());
    }
    body.draft.leave(&mut after, &[]);
    body.draft.close();

    let gather = |body: &mut Body, index: Id, vectors: &[Id]| -> Vec<Id> {
        [index].into_iter().chain((0..vectors.len()).map(|at| body.gather(at, &state[1..], vectors))).collect()
    };
    if let Some(leaving) = leaving {
        body.draft.arrive(early, "early");
        // The scalar loop does the round again. If that has no effects, it need only do the iteration that leaves.
        let mut index = running[0];
        if scalar.carried.is_empty() && scalar.accesses.iter().all(|it| !it.is_store) {
            let lane = body.draft.add(Kind::FirstLane, &[leaving], Type::I64);
            index = body.draft.binary(Binary::Add, index, lane);
        }
        let state = gather(&mut body, index, &running[1..]);
        body.draft.leave(to_scalar, &state);
    }
    body.draft.arrive(after, "after");
    let state = gather(&mut body, end, &next);
    body.store_totals(&state[1..]);
    state
}

/// Drafts the value of `recurrence`, which is a `ty`, in the iteration `index`.
pub(super) fn value_at(draft: &mut Draft, recurrence: &Recurrence, ty: Type, index: Id) -> Id {
    let start = draft.sum(&recurrence.start, ty);
    let is_pointer = recurrence.start.base.is_some();
    if let Some(step) = recurrence.step.as_constant().filter(|_| is_pointer) {
        return draft.advance(start, index, step);
    }
    let number = if is_pointer { Type::I64 } else { ty };
    let (index, step) = (draft.resize(index, number, false), draft.sum(&recurrence.step, number));
    let added = draft.binary(Binary::Mul, index, step);
    if is_pointer { draft.advance(start, added, 1) } else { draft.binary(Binary::Add, start, added) }
}
