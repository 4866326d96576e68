//! `inline`.
//!
//! Functions are taken callees first, so that a body is simplified once before it is copied. The exception is a private
//! function with one caller: its calls are inlined only after it has been, or a chain of them would take quadratic
//! time. Recursive functions are not inlined.

mod call;

use foldhash::{HashMap, HashSet};
use terrace_ir::analysis::Graph;
use terrace_ir::pass::Pipeline;
use terrace_ir::prelude::*;

pub use self::call::{can_inline, inline_call};

/// How many ops may be copied, beside [`GROWTH`] for each op of the input. Inlining can grow code exponentially.
const BUDGET: usize = 1 << 20;
const GROWTH: usize = 16;
/// Inlining stops short of the nesting that the parser refuses.
const MAX_DEPTH: usize = 900;

/// Replaces calls by the bodies of their callees, and erases the private functions that are then unused.
#[derive(Debug, Pass)]
#[pass(name = "inline")]
#[non_exhaustive]
pub struct Inliner {
    /// What simplifies each function before and after calls in it are inlined.
    #[pass(default = "canonicalize")]
    pub default_pipeline: Pipeline,
    /// Pipelines such as `func.func(cse)`, which replace the default one for their kind of function.
    pub op_pipelines: Option<Vec<Pipeline>>,
    /// How often to simplify a function and look for calls again.
    #[pass(default = 4)]
    pub max_iterations: u32,
    /// A callee is not inlined if it has more than this percentage of the caller's number of ops.
    #[pass(default = u32::MAX)]
    pub inlining_threshold: u32,
}

impl Run for Inliner {
    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        let is_table = op.has(ir, Trait::SymbolTable);
        ensure!(ir, op, is_table, "was scheduled to run under the inliner, but does not define a symbol table");
        let graph = CallGraph::new(ir, op);
        let components = graph.components();
        let recursive: HashSet<Op> = components.iter().filter(|it| graph.is_cycle(it)).flatten().copied().collect();
        let budget = BUDGET + GROWTH * op.walk(ir).count();
        let mut session = Session { pass: self, scope: op, recursive, budget, sizes: HashMap::default() };

        let uses = count_uses(ir, op);
        let waits = |function: &Op| uses.get(function) == Some(&1) && function.is_hidden(ir, op);
        let (later, now): (Vec<Op>, Vec<Op>) = components.into_iter().flatten().partition(waits);
        later.iter().try_for_each(|&function| self.simplify(ir, function, cx))?;
        for function in now {
            self.simplify(ir, function, cx)?;
            session.inline_into(ir, function, cx)?;
        }
        erase_unused(ir, op, &graph.functions);
        for function in later.into_iter().rev() {
            if !function.is_erased(ir) {
                session.inline_into(ir, function, cx)?;
            }
        }
        erase_unused(ir, op, &graph.functions);
        Ok(())
    }
}

impl Inliner {
    fn simplify(&self, ir: &mut Ir, function: Op, cx: &mut PassContext) -> Result<()> {
        let mut pipelines = self.op_pipelines.iter().flatten().chain([&self.default_pipeline]);
        let pipeline = pipelines.find(|pipeline| pipeline.is_for(function.def(ir)));
        pipeline.map_or(Ok(()), |pipeline| cx.run_pipeline(ir, function, pipeline))
    }
}

/// The functions that have a body, and which of them call which.
#[derive(Debug)]
pub struct CallGraph {
    functions: Vec<Op>,
    callees: HashMap<Op, Vec<Op>>,
}

impl CallGraph {
    /// The graph of the functions nested in `scope`.
    pub fn new(ir: &Ir, scope: Op) -> Self {
        let defined = scope.find_all::<FunctionLikeOp>(ir).into_iter().filter(|it| it.definition(ir).is_some());
        let functions: Vec<Op> = defined.map(|function| *function).collect();
        let known: HashSet<Op> = functions.iter().copied().collect();
        let callees = |function: Op| {
            let calls = function.walk(ir).filter_map(|op| op.cast::<CallOp>(ir)?.resolve(ir));
            calls.map(|callee| *callee).filter(|callee| known.contains(callee)).collect()
        };
        Self { callees: functions.iter().map(|&function| (function, callees(function))).collect(), functions }
    }
}

impl Graph for CallGraph {
    type Node = Op;

    fn entries(&self) -> impl Iterator<Item = Op> {
        self.functions.iter().copied()
    }

    fn successors(&self, function: Op) -> impl Iterator<Item = Op> {
        self.callees[&function].iter().copied()
    }
}

/// The number of ops in a function, and how deep they nest.
#[derive(Clone, Copy)]
struct Size {
    ops: usize,
    depth: usize,
}

struct Session<'a> {
    pass: &'a Inliner,
    scope: Op,
    recursive: HashSet<Op>,
    /// How many more ops may be copied.
    budget: usize,
    sizes: HashMap<Op, Size>,
}

impl Session<'_> {
    fn inline_into(&mut self, ir: &mut Ir, caller: Op, cx: &mut PassContext) -> Result<()> {
        for _ in 0..self.pass.max_iterations.max(1) {
            // Last call first, so that splitting a block at a call moves no op twice.
            let (mut calls, mut changed) = (caller.find_all::<CallOp>(ir), false);
            while let Some(call) = calls.pop() {
                if let Some(callee) = call.resolve(ir).filter(|&callee| self.pays(ir, caller, call, callee)) {
                    self.budget -= self.size(ir, *callee).ops;
                    calls.extend(inline_call(ir, call, callee));
                    changed = true;
                }
            }
            if !changed {
                break;
            }
            self.pass.simplify(ir, caller, cx)?;
            self.sizes.remove(&caller);
        }
        Ok(())
    }

    fn pays(&mut self, ir: &Ir, caller: Op, call: CallOp, callee: FunctionLikeOp) -> bool {
        if self.recursive.contains(&callee) || !self.scope.contains(ir, *callee) {
            return false;
        }
        let size = self.size(ir, *callee);
        let percentage = size.ops * 100 / self.size(ir, caller).ops;
        size.ops <= self.budget
            && percentage <= self.pass.inlining_threshold as usize
            && size.depth + call.ancestors(ir).count() <= MAX_DEPTH
            && can_inline(ir, call, callee)
    }

    fn size(&mut self, ir: &Ir, function: Op) -> Size {
        *self.sizes.entry(function).or_insert_with(|| {
            let (mut size, mut level) = (Size { ops: 0, depth: 0 }, vec![function]);
            while !level.is_empty() {
                size = Size { ops: size.ops + level.len(), depth: size.depth + 1 };
                level = level.iter().flat_map(|op| op.regions(ir)).flat_map(|region| region.ops(ir)).collect();
            }
            size
        })
    }
}

/// The symbols that `op` and the ops in it refer to, once per reference.
fn referred_to(ir: &Ir, op: Op) -> Vec<Op> {
    let mut uses = Vec::new();
    op.walk(ir).for_each(|op| op.own_symbol_uses(ir, &mut uses));
    uses.into_iter().filter_map(|usage| ir.resolve_symbol(usage.user, usage.reference)).collect()
}

fn count_uses(ir: &Ir, scope: Op) -> HashMap<Op, usize> {
    let mut counts = HashMap::default();
    referred_to(ir, scope).into_iter().for_each(|symbol| *counts.entry(symbol).or_default() += 1);
    counts
}

/// Erases those of `functions` that are unused and hidden, and those that then are.
fn erase_unused(ir: &mut Ir, scope: Op, functions: &[Op]) {
    let (mut uses, mut pending) = (count_uses(ir, scope), functions.to_vec());
    let candidates: HashSet<Op> = functions.iter().copied().collect();
    while let Some(function) = pending.pop() {
        if !function.is_erased(ir) && uses.get(&function).is_none_or(|&it| it == 0) && function.is_hidden(ir, scope) {
            for symbol in referred_to(ir, function) {
                uses.entry(symbol).and_modify(|count| *count -= 1);
                pending.extend(candidates.get(&symbol));
            }
            ir.erase_op(function);
        }
    }
}
