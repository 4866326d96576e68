//! The drivers: one that rewrites until nothing is left to do, and one that makes a single sweep.
//!
//! The greedy driver sweeps over all ops, and between sweeps simplifies regions. Within a sweep, a worklist brings back
//! the ops next to each change. To tell long work from endless work, each op has a *generation*: how many rewrites,
//! each working on the outcome of the last, have led to it.

use super::{ConstantPool, PatternSet, erase_dead_values, erase_unreachable_blocks, fold_op, merge_identical_blocks};
use crate::def::Trait;
use crate::{Change, Diagnostic, Ir, Op, Region, Result, SideTable, Value};

/// The generations allowed, beside one for each op of the input.
const GENERATIONS: u32 = 10_000;
/// For how many of the last generations the rewrites are noted, to be named in the error.
const WATCHED: u32 = 64;

/// The settings of the greedy driver.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Greedy {
    /// Whether to start with the first op and go outside in, rather than with the last.
    pub top_down: bool,
    /// Whether to fold ops, and to gather constants at the top of their function.
    pub fold: bool,
    /// Whether to erase unreachable blocks, dead block arguments and dead cycles.
    pub simplify_regions: bool,
    /// Whether simplifying regions also merges identical blocks.
    pub merge_blocks: bool,
    /// Whether to leave out the ops inside what `for_each_part` has seen to.
    #[doc(hidden)]
    pub skip_functions: bool,
    /// After this many sweeps the driver stops, even if the last one changed something.
    pub max_sweeps: usize,
    /// After this many rewrites by patterns in one sweep, the sweep ends.
    pub max_rewrites: usize,
}

impl Default for Greedy {
    fn default() -> Self {
        Self {
            top_down: true,
            fold: true,
            simplify_regions: true,
            merge_blocks: false,
            skip_functions: false,
            max_sweeps: 10,
            max_rewrites: usize::MAX,
        }
    }
}

/// What a run of the greedy driver came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Whether anything was rewritten, folded or erased.
    pub changed: bool,
    /// Whether the last sweep found nothing to do.
    pub converged: bool,
}

/// Applies `patterns` and folds to the ops nested in `scope`, and erases dead ops, until nothing is left to do. Tells
/// whether anything changed. Patterns that go on undoing each other are an error, which names them.
pub fn apply_greedily(ir: &mut Ir, scope: Op, patterns: &PatternSet) -> Result<bool> {
    Ok(Greedy::default().run(ir, scope, patterns)?.changed)
}

/// Tries `patterns` once on each op nested in `scope`, inner ones first, and not on the ops that they create. Nothing
/// is folded or erased otherwise. Tells whether any applied.
pub fn apply_once(ir: &mut Ir, scope: Op, patterns: &PatternSet) -> Result<bool> {
    let mut changed = false;
    for op in scope.post_order(ir) {
        if op != scope && !op.is_erased(ir) {
            changed |= patterns.rewrite(ir, op)?.is_some();
        }
    }
    Ok(changed)
}

impl Greedy {
    __setters! {
        with_top_down(top_down: bool),
        with_fold(fold: bool),
        with_simplify_regions(simplify_regions: bool),
        with_merge_blocks(merge_blocks: bool),
        with_max_sweeps(max_sweeps: usize),
        with_max_rewrites(max_rewrites: usize),
    }

    /// Does what [`apply_greedily`] does, with these settings.
    pub fn run(&self, ir: &mut Ir, scope: Op, patterns: &PatternSet) -> Result<Progress> {
        let mut driver =
            Driver { settings: self.clone(), scope, patterns, work: Worklist::default(), suspects: Vec::new() };
        let was_recording = ir.record_changes(false);
        let progress = driver.run(ir);
        ir.record_changes(false);
        ir.record_changes(was_recording);
        progress
    }
}

struct Driver<'a> {
    settings: Greedy,
    scope: Op,
    patterns: &'a PatternSet,
    work: Worklist,
    /// The rewrites that were applied near the last generation.
    suspects: Vec<&'static str>,
}

impl Driver<'_> {
    fn run(&mut self, ir: &mut Ir) -> Result<Progress> {
        let mut changed = false;
        for _ in 0..self.settings.max_sweeps {
            if !self.sweep(ir)? {
                return Ok(Progress { changed, converged: true });
            }
            changed = true;
        }
        Ok(Progress { changed, converged: false })
    }

    fn sweep(&mut self, ir: &mut Ir) -> Result<bool> {
        let mut ops = self.nested_ops(ir);
        // In unreachable code a value may depend on itself, which no pattern expects.
        let mut changed = self.simplify_regions(ir, &ops, erase_unreachable_blocks);
        if changed {
            ops.retain(|op| !op.is_erased(ir));
        }
        if self.settings.fold {
            let mut pool = ConstantPool::new(self.scope);
            ops.retain(|&op| !op.has(ir, Trait::ConstantLike) || pool.unique(ir, op) == op);
        }
        self.work.fill(ops, self.settings.top_down);
        ir.record_changes(true);
        let rewritten = self.drain(ir)?;
        ir.record_changes(false);
        let ops = if rewritten { self.nested_ops(ir) } else { std::mem::take(&mut self.work.filled_with) };
        changed |= self.simplify_regions(ir, &ops, |ir, region| {
            erase_unreachable_blocks(ir, region)
                | erase_dead_values(ir, region)
                | (self.settings.merge_blocks && merge_identical_blocks(ir, region))
        });
        Ok(changed || rewritten)
    }

    fn nested_ops(&self, ir: &Ir) -> Vec<Op> {
        let is_skipped = |op: Op| self.settings.skip_functions && op != self.scope && op.is_separate_part(ir);
        let mut ops = Vec::new();
        if self.settings.top_down {
            let mut walk = self.scope.walk(ir);
            walk.next();
            while let Some(op) = walk.next() {
                ops.push(op);
                if is_skipped(op) {
                    walk.skip_nested();
                }
            }
        } else {
            ops = self.scope.post_order(ir);
            ops.pop();
            if self.settings.skip_functions {
                ops.retain(|op| !op.ancestors(ir).skip(1).take_while(|&it| it != self.scope).any(is_skipped));
            }
        }
        ops
    }

    /// Runs `simplify` on those regions of the scope and of `ops` that can hold cycles: graphs, and those of several blocks.
    fn simplify_regions(&self, ir: &mut Ir, ops: &[Op], simplify: impl Fn(&mut Ir, Region) -> bool) -> bool {
        if !self.settings.simplify_regions {
            return false;
        }
        let all = [self.scope]
            .into_iter()
            .chain(ops.iter().copied().filter(|op| !(self.settings.skip_functions && op.is_separate_part(ir))))
            .flat_map(|op| op.regions(ir).iter().map(move |&it| (op, it)));
        let cyclic: Vec<(Op, Region)> =
            all.filter(|(_, region)| region.entry(ir) != region.last_block(ir) || region.is_graph(ir)).collect();
        cyclic.into_iter().fold(false, |changed, (op, region)| (!op.is_erased(ir) && simplify(ir, region)) || changed)
    }

    fn drain(&mut self, ir: &mut Ir) -> Result<bool> {
        let limit = GENERATIONS + self.work.filled_with.len() as u32;
        let (mut changed, mut rewrites) = (false, 0);
        while let Some(op) = self.work.pop(ir, self.scope) {
            if rewrites >= self.settings.max_rewrites {
                continue;
            }
            let (loc, generation) = (op.loc(ir), self.work.states.get(op).generation + 1);
            let rewrite = if op.is_trivially_dead(ir) {
                ir.erase_op(op);
                None
            } else if self.settings.fold && fold_op(ir, op) {
                Some("folding")
            } else if let Some(name) = self.patterns.rewrite(ir, op)? {
                rewrites += 1;
                Some(name)
            } else {
                // A fold may have made a constant and taken it back.
                self.work.discard_changes(ir);
                continue;
            };
            changed = true;
            if let Some(name) = rewrite.filter(|name| generation + WATCHED > limit && !self.suspects.contains(name)) {
                self.suspects.push(name);
            }
            if generation > limit {
                self.suspects.sort_unstable();
                let names = self.suspects.join(", ");
                return Err(Diagnostic::error(
                    loc,
                    format!("rewriting does not converge: these go on applying: {names}"),
                ));
            }
            self.work.follow_changes(ir, op, generation);
        }
        Ok(changed)
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    generation: u32,
    queued: bool,
    /// Something in its regions has changed.
    stale: bool,
}

#[derive(Default)]
struct Worklist {
    stack: Vec<Op>,
    /// Ops whose regions have changed. They wait for the stack to empty, as looking at one can take long.
    parents: Vec<Op>,
    states: SideTable<Op, State>,
    /// The ops that the sweep began with.
    filled_with: Vec<Op>,
    changes: Vec<Change>,
}

impl Worklist {
    fn fill(&mut self, ops: Vec<Op>, first_on_top: bool) {
        ops.iter().for_each(|&op| self.states.get_mut(op).queued = true);
        self.stack.extend(&ops);
        if first_on_top {
            self.stack.reverse();
        }
        self.filled_with = ops;
    }

    fn push(&mut self, op: Op) {
        if !std::mem::replace(&mut self.states.get_mut(op).queued, true) {
            self.stack.push(op);
        }
    }

    fn pop(&mut self, ir: &Ir, scope: Op) -> Option<Op> {
        loop {
            if self.stack.is_empty() {
                while let Some(parent) = self.parents.pop() {
                    self.states.get_mut(parent).stale = false;
                    self.push(parent);
                }
            }
            let op = self.stack.pop()?;
            self.states.get_mut(op).queued = false;
            // Only a scope that is not isolated shares values with ops outside it.
            let inside = || scope.has(ir, Trait::IsolatedFromAbove) || scope.contains(ir, op);
            if op != scope && !op.is_erased(ir) && op.parent_block(ir).is_some() && inside() {
                return Some(op);
            }
        }
    }

    fn discard_changes(&mut self, ir: &mut Ir) {
        ir.take_changes(&mut self.changes);
        self.changes.clear();
    }

    /// Queues the ops that may have become rewritable through the rewriting of `root`.
    fn follow_changes(&mut self, ir: &mut Ir, root: Op, generation: u32) {
        let mut changes = std::mem::take(&mut self.changes);
        ir.take_changes(&mut changes);
        self.states.get_mut(root).generation = generation;
        for change in changes.drain(..) {
            match change {
                Change::Inserted(op) if !op.is_erased(ir) => {
                    let state = self.states.get_mut(op);
                    state.generation = state.generation.max(generation);
                    self.touch(ir, op);
                }
                Change::Modified(op) if !op.is_erased(ir) => self.touch(ir, op),
                Change::LostUse(value) if !value.is_erased(ir) => self.lost_use(ir, value),
                _ => {}
            }
        }
        self.changes = changes;
    }

    fn touch(&mut self, ir: &Ir, op: Op) {
        self.push(op);
        self.revisit(op.parent(ir));
    }

    /// A value with no use may be dead, and one with a single use is what many patterns wait for.
    fn lost_use(&mut self, ir: &Ir, value: Value) {
        if value.uses(ir).nth(1).is_none() {
            match value.defining_op(ir) {
                Some(op) => self.touch(ir, op),
                None => self.revisit(value.parent_block(ir).and_then(|block| block.parent(ir))),
            }
        }
    }

    fn revisit(&mut self, parent: Option<Op>) {
        if let Some(parent) = parent.filter(|&op| !std::mem::replace(&mut self.states.get_mut(op).stale, true)) {
            self.parents.push(parent);
        }
    }
}
