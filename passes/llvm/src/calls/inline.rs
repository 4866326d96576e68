//! `llvm-inline`: inlining where a cost model expects it to pay.
//!
//! Functions are taken callees first. One that has grown and may be inlined in turn is simplified before that, so its size
//! is that of its real work.

use foldhash::{HashMap, HashSet};
use terrace_ir::analysis::Graph;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, AllocaOp, CallOp, FuncOp, Layout, TailCall};
use terrace_transforms::{CallGraph, inline_call};

use super::{is_final, is_internal, members, references};
use crate::analysis::{Flow, Loops, argument_attr, body_of, callee};
use crate::cfg::SimplifyCfg;
use crate::edit::{forget_scopes, has_cycle};
use crate::{Opcode, cost, int_constant};

/// The greatest size of an internal function that is moved into its only caller.
const MAX_MOVED: u32 = 600;
/// A caller of this size takes in only what is no larger than the call.
const MAX_CALLER: u32 = 4000;
/// What a module may grow by, beside twice its size. It bounds `always_inline` too, which can grow code exponentially.
const BUDGET: u64 = 200_000;
/// The most bytes of stack that a callee may bring along, and the most into a recursive caller.
const MAX_FRAME: u64 = 16 << 10;
const MAX_RECURSIVE_FRAME: u64 = 256;

/// Inlines small functions, larger ones in loops or with constant arguments, and internal ones with a single call.
#[derive(Pass, Debug)]
#[pass(name = "llvm-inline", on = "builtin.module")]
#[non_exhaustive]
pub struct Inline {
    /// The greatest size of a callee, in simple instructions. It counts three times for a call in a loop.
    #[pass(default = 24)]
    pub threshold: u32,
}

/// What is known of a function that can be inlined.
#[derive(Clone, Copy)]
struct Callee {
    size: u32,
    ops: u64,
    frame: u64,
}

struct Session {
    threshold: u32,
    callees: HashMap<Op, Callee>,
    /// How many ops refer to each symbol.
    uses: HashMap<Name, usize>,
    /// The functions that have been inlined somewhere.
    copied: HashSet<Op>,
    budget: u64,
}

impl Run for Inline {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let graph = CallGraph::new(ir, module);
        let called: HashSet<Op> = graph.entries().flat_map(|caller| graph.successors(caller)).collect();
        if called.is_empty() {
            return Ok(());
        }
        let (mut names, mut uses) = (Vec::new(), HashMap::default());
        members(ir, module).into_iter().for_each(|member| references(ir, member, &mut names));
        names.into_iter().for_each(|name| *uses.entry(name).or_default() += 1);
        let budget = BUDGET + 2 * module.walk(ir).count() as u64;
        let mut session = Session {
            threshold: self.threshold,
            callees: HashMap::default(),
            copied: HashSet::default(),
            uses,
            budget,
        };
        for component in graph.components() {
            let is_recursive = graph.is_cycle(&component);
            for function in component {
                let Some(body) = body_of(ir, function).filter(|_| function.parent(ir) == Some(module)) else {
                    continue;
                };
                let has_grown = session.inline_into(ir, body, is_recursive);
                if is_recursive || !called.contains(&function) {
                    continue;
                }
                let mut known = function.cast(ir).and_then(|it| describe(ir, it));
                if has_grown && known.is_some_and(|it| it.size <= 8 * self.threshold) {
                    crate::memory::replace_slots(ir, body);
                    crate::combine::combine(ir, body);
                    SimplifyCfg::default().simplify(ir, body);
                    known = function.cast(ir).and_then(|it| describe(ir, it));
                }
                session.callees.extend(known.map(|known| (function, known)));
            }
        }
        Ok(())
    }
}

pub(crate) fn has_passthrough(ir: &Ir, function: FuncOp, name: &str) -> bool {
    function.passthrough(ir).unwrap_or_default().iter().any(|it| it.as_str(ir) == Some(name))
}

/// What inlining `function` costs, unless it cannot be inlined.
fn describe(ir: &Ir, function: FuncOp) -> Option<Callee> {
    let body = function.body(ir);
    let is_special = function.personality(ir).is_some()
        || function.garbage_collector(ir).is_some()
        || has_passthrough(ir, function, "naked");
    if function.no_inline(ir) || function.signature(ir).variadic(ir) || !is_final(function.linkage(ir)) || is_special {
        return None;
    }
    let mut known = Callee { size: 0, ops: 0, frame: 0 };
    for op in body.ops(ir) {
        (known.size, known.ops) = (known.size.saturating_add(cost::size(ir, op)), known.ops + 1);
        if let Some(slot) = op.cast::<AllocaOp>(ir) {
            // Any other slot would be allocated again each time that a loop around the call ran it.
            let count = int_constant(ir, slot.count(ir)).filter(|_| op.parent_block(ir) == body.entry(ir))?;
            known.frame =
                known.frame.checked_add(Layout::of(ir, slot.element(ir))?.size.checked_mul(count.try_into().ok()?)?)?;
        } else if is_tied_to_frame(ir, op) {
            return None;
        }
    }
    Some(known)
}

/// Whether `op` may need its call of the function to have a frame of its own.
pub(super) fn is_tied_to_frame(ir: &Ir, op: Op) -> bool {
    let Some(call) = op.cast::<CallOp>(ir) else {
        return !op.def(ir).is_registered() || op.is::<llvm::CallIntrinsicOp>(ir) && looks_at_frame(ir, op);
    };
    call.tail(ir) == TailCall::MustTail || callee(ir, call).is_some_and(|it| has_passthrough(ir, it, "returns_twice"))
}

fn looks_at_frame(ir: &Ir, intrinsic: Op) -> bool {
    let name = intrinsic.attr(ir, "intrin").and_then(|it| it.as_str(ir)).unwrap_or_default();
    name.contains("address") || name.contains("local")
}

impl Session {
    fn inline_into(&mut self, ir: &mut Ir, body: Region, is_recursive: bool) -> bool {
        let site = |op: Op| {
            let function = callee(ir, op.cast(ir)?)?;
            Some((op.cast::<CallOp>(ir)?, function, *self.callees.get(&function)?))
        };
        let mut sites: Vec<(CallOp, FuncOp, Callee)> = body.ops(ir).filter_map(site).collect();
        if sites.is_empty() {
            return false;
        }
        let loops = has_cycle(ir, body).then(|| {
            let flow = Flow::new(ir, body);
            Loops::new(ir, &flow)
        });
        let mut size = cost::total_size(ir, body.ops(ir));
        sites.retain(|&(call, function, known)| {
            if call.is_erased(ir) || !can_inline(ir, call, function) || known.ops > self.budget {
                return false;
            }
            let is_hot =
                loops.as_ref().zip(call.parent_block(ir)).is_some_and(|(loops, block)| loops.around(block).is_some());
            let fits = known.frame <= if is_recursive { MAX_RECURSIVE_FRAME } else { MAX_FRAME };
            let limit = if size < MAX_CALLER { self.limit(ir, call, function, is_hot) } else { 0 };
            let pays = fits && known.size <= limit.saturating_add(cost::size(ir, *call));
            let is_chosen = pays || function.always_inline(ir) || call.always_inline(ir);
            if is_chosen {
                (size, self.budget) = (size.saturating_add(known.size), self.budget - known.ops);
            }
            is_chosen
        });
        let slots = |ir: &Ir| body.ops(ir).filter_map(|op| op.cast(ir)).collect::<Vec<AllocaOp>>();
        let own: HashSet<Op> = slots(ir).into_iter().map(|slot| *slot).collect();
        // Last call first, so that splitting a block at a call moves no op twice.
        sites.iter().rev().for_each(|&(call, function, _)| self.inline(ir, call, function));
        slots(ir).into_iter().rev().filter(|slot| !own.contains(slot)).for_each(|slot| move_to_entry(ir, body, slot));
        !sites.is_empty()
    }

    /// By how much the code may grow for this call.
    fn limit(&self, ir: &Ir, call: CallOp, function: FuncOp, is_hot: bool) -> u32 {
        if is_internal(ir, *function) && self.uses.get(&function.sym_name(ir)) == Some(&1) {
            return MAX_MOVED;
        }
        if has_passthrough(ir, function, "cold") {
            return 0;
        }
        // A constant may decide branches or name a callee, and a slot may become values once its address goes nowhere.
        let helps = |&(&argument, parameter): &(&Value, &Value)| match Opcode::defining(ir, argument) {
            Opcode::Alloca => true,
            opcode if opcode.is_constant() => {
                parameter.uses(ir).take(16).any(|Use { op, position }| match Opcode::of(ir, op) {
                    Opcode::ICmp | Opcode::Switch | Opcode::CondBr => true,
                    Opcode::Binary(kind) => kind.divides(),
                    _ => position == 0 && op.cast::<CallOp>(ir).is_some_and(|it| it.symbol(ir).is_none()),
                })
            }
            _ => false,
        };
        let helpful = call.arguments(ir).iter().zip(function.body(ir).args(ir)).filter(helps).count().min(2) as u32;
        self.threshold.saturating_mul(if is_hot { 3 } else { 1 } + u32::from(function.inline_hint(ir)) + helpful)
    }

    fn inline(&mut self, ir: &mut Ir, call: CallOp, function: FuncOp) {
        for position in 0..call.arguments(ir).len() {
            if let Some(ty) = argument_attr(ir, call, position, "llvm.byval").and_then(|it| it.as_type(ir)) {
                copy_argument(ir, call, position, ty);
            }
        }
        if self.copied.insert(*function) {
            function.body(ir).ops(ir).collect::<Vec<_>>().into_iter().for_each(|op| forget_scopes(ir, op));
        }
        let generic =
            (call.cast(ir).expect("`llvm.call` is a call"), function.cast(ir).expect("`llvm.func` is a function"));
        for copied in
            inline_call(ir, generic.0, generic.1).into_iter().filter_map(|it| it.cast::<CallOp>(ir)).collect::<Vec<_>>()
        {
            // It may now be handed the caller's stack.
            if copied.tail(ir) == TailCall::Tail {
                copied.set_tail(ir, TailCall::None);
            }
            if let Some(name) = copied.symbol(ir).filter(|_| self.uses.get(&function.sym_name(ir)) != Some(&1)) {
                *self.uses.entry(name).or_default() += 1;
            }
        }
    }
}

/// Moves `slot`, whose count is a constant, to the start of the function.
fn move_to_entry(ir: &mut Ir, body: Region, slot: AllocaOp) {
    let (count, start, loc) = (slot.count(ir), Point::start(ir, body.block(ir)), slot.loc(ir));
    let Some(number) = int_constant(ir, count) else { return };
    let ty = count.ty(ir);
    let count = llvm::number(&mut Builder::new(ir, start, loc), ty, number);
    ir.set_operand(*slot, 0, count);
    ir.move_op(*slot, count.defining_op(ir).map_or(start, |op| Point::after(ir, op)));
}

fn can_inline(ir: &Ir, call: CallOp, function: FuncOp) -> bool {
    let has_size = |position| {
        argument_attr(ir, call, position, "llvm.byval")
            .is_none_or(|it| it.as_type(ir).and_then(|ty| Layout::of(ir, ty)).is_some())
    };
    let caller = call.enclosing::<FuncOp>(ir);
    let features = |it: FuncOp| it.target_features(ir);
    !call.no_inline(ir)
        && call.bundles(ir).is_empty()
        && call.tail(ir) != TailCall::MustTail
        && (features(function).is_none()
            || caller.is_some_and(|it| features(it).is_none_or(|it| Some(it) == features(function)))
            || function.always_inline(ir))
        && (0..call.arguments(ir).len()).all(has_size)
}

/// Passes a fresh copy for the `byval` argument at `position`.
fn copy_argument(ir: &mut Ir, call: CallOp, position: usize, ty: Type) {
    let Some(layout) = Layout::of(ir, ty) else { return };
    let alignment = argument_attr(ir, call, position, "llvm.align").and_then(|it| it.as_i64(ir)).unwrap_or(1);
    let (original, b) = (call.operand(ir, position), &mut Builder::before(ir, *call));
    let (one, size) = (llvm::number(b, Type::I32, 1), llvm::number(b, Type::I64, layout.size as i64));
    let copy = AllocaOp::build(b, one, ty, original.ty(b));
    copy.set_alignment(b, Some(alignment.max(layout.align as i64)));
    let copy = copy.result(b);
    llvm::memcpy(b, copy, original, size, false);
    b.set_operand(*call, position, copy);
}
