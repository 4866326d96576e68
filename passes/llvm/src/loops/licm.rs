//! `llvm-licm`: what does not change in a loop is done before it.

use terrace_ir::prelude::*;

use super::{prepare, promote};
use crate::Opcode;
use crate::analysis::{Access, Aliasing, Flow, Location, Loop, Loops, may_not_return};
use crate::edit::{Variables, terminator};

/// A loop with more ops that touch memory keeps all of them.
const MAX_ACCESSES: usize = 200;

/// The most that the ops hoisted out of a loop times its blocks may come to. Allocating registers takes that long.
const MAX_LIVE_ACROSS: usize = 1 << 18;

/// Hoists invariant ops and loads out of loops, and keeps memory at an invariant address in a value while a loop runs.
#[derive(Pass, Debug)]
#[pass(name = "llvm-licm", on = "llvm.func")]
#[non_exhaustive]
pub struct Licm;

/// What one loop does beside computing.
pub(super) struct Summary<'a> {
    pub(super) of: &'a Loop,
    /// The ops that touch memory, also in inner loops.
    pub(super) accesses: Vec<(Op, Access)>,
    /// Whether some op may keep control.
    pub(super) may_stop: bool,
    /// The blocks that run in the first iteration unless an op stops it: those on each path through it, up to the first
    /// inner cycle.
    certain: foldhash::HashSet<Block>,
}

impl<'a> Summary<'a> {
    fn new(ir: &Ir, flow: &Flow, of: &'a Loop, variables: &Variables) -> Self {
        let is_real = |&(op, access): &(Op, Access)| access != Access::None && !variables.is_accessed_by(ir, op);
        let accesses: Vec<(Op, Access)> = of.ops(ir).map(|op| (op, Access::of(ir, op))).filter(is_real).collect();
        let may_stop = accesses.iter().any(|&(op, _)| may_not_return(ir, op));
        let ends = of.exits.iter().map(|exit| exit.from).chain(of.latch());
        let last = ends.reduce(|a, b| flow.dominators.common_dominator(a, b).unwrap_or(of.header));
        let acyclic =
            of.blocks.iter().copied().take_while(|&block| block == of.header || !flow.starts_cycle(ir, block));
        let certain = acyclic.filter(|&block| last.is_some_and(|last| flow.dominates(block, last))).collect();
        Self { of, accesses, may_stop, certain }
    }

    /// Whether `op` runs whenever the loop is entered.
    pub(super) fn is_certain(&self, ir: &Ir, op: Op) -> bool {
        let Some(block) = op.parent_block(ir).filter(|block| self.certain.contains(block)) else { return false };
        let comes_first = || {
            let mut earlier = self
                .accesses
                .iter()
                .take(MAX_ACCESSES)
                .take_while(|it| it.0 != op && it.0.parent_block(ir) == Some(block));
            self.accesses.len() <= MAX_ACCESSES && earlier.all(|it| !may_not_return(ir, it.0))
        };
        !self.may_stop || block == self.of.header && comes_first()
    }

    fn may_write(&self, ir: &Ir, aliasing: &mut Aliasing, location: Location) -> bool {
        self.accesses.len() > MAX_ACCESSES
            || self.accesses.iter().any(|&(op, access)| access.writes() && aliasing.may_write(ir, op, access, location))
    }

    fn can_hoist(&self, ir: &Ir, aliasing: &mut Aliasing, op: Op) -> bool {
        if op.results(ir).is_empty() || !op.operands(ir).iter().all(|&operand| self.of.is_invariant(ir, operand)) {
            return false;
        }
        if op.has(ir, Trait::NoMemoryEffect) {
            return op.is_speculatable(ir) || self.is_certain(ir, op);
        }
        if Opcode::of(ir, op) == Opcode::Call {
            let access = Access::of(ir, op);
            let is_stable =
                !access.reads() || self.accesses.len() <= MAX_ACCESSES && !self.accesses.iter().any(|it| it.1.writes());
            let is_free = !access.writes() && !may_not_return(ir, op) && op.attr(ir, "convergent").is_none();
            return is_free && is_stable && self.is_certain(ir, op);
        }
        Access::plain(ir, op).is_some_and(|location| {
            (self.is_certain(ir, op) || is_safe_to_read(ir, aliasing, op, location))
                && !self.may_write(ir, aliasing, location)
        })
    }
}

/// Whether the load or store `op` could read its bytes where it would not have run.
pub(super) fn is_safe_to_read(ir: &Ir, aliasing: &mut Aliasing, op: Op, location: Location) -> bool {
    op.attr(ir, "dereferenceable").is_none() && aliasing.is_readable(ir, location)
}

impl Run for Licm {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let Some((body, flow, loops)) = prepare(ir, function, is_wanted) else { return Ok(()) };
        let (mut aliasing, mut variables) = (Aliasing::default(), Variables::new(body));
        for (number, it) in loops.all.iter().enumerate() {
            if is_wanted(ir, it) {
                let mut summary = Summary::new(ir, &flow, it, &variables);
                hoist(ir, &mut aliasing, &loops, number, &summary, &variables);
                summary.accesses.retain(|(op, _)| op.parent_block(ir).is_some_and(|block| it.contains(block)));
                if summary.accesses.len() <= MAX_ACCESSES {
                    promote::promote(ir, &mut aliasing, &mut variables, &summary);
                }
            }
        }
        variables.finish(ir);
        Ok(())
    }
}

fn is_wanted(ir: &Ir, it: &Loop) -> bool {
    super::is_scalar(ir, it) && !it.annotation(ir).and_then(|it| it.licm(ir)?.disable(ir)).unwrap_or(false)
}

/// What is left in inner loops changes in them, or may not run early, so only the loop's own blocks are searched.
fn hoist(ir: &mut Ir, aliasing: &mut Aliasing, loops: &Loops, number: usize, summary: &Summary, variables: &Variables) {
    let Some(preheader) = summary.of.preheader else { return };
    let end = Point::Before(terminator(ir, preheader));
    let mut left = MAX_LIVE_ACROSS / summary.of.blocks.len();
    for &block in summary.of.blocks.iter().filter(|&&block| loops.around(block) == Some(number)) {
        let mut next = block.first_op(ir);
        while let Some(op) = next.filter(|_| left > 0) {
            next = op.next(ir);
            if !variables.is_accessed_by(ir, op) && summary.can_hoist(ir, aliasing, op) {
                ir.move_op(op, end);
                left -= 1;
            }
        }
    }
}
