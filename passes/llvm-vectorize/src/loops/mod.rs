//! `llvm-vectorize-loops`: vector loops that run before an innermost loop, and leave it the iterations that remain.
//!
//! The scalar loop stays as it is, and can be entered at any iteration. So it also serves when memory overlaps, and to
//! take an early exit.

mod accesses;
mod assumptions;
mod body;
mod carried;
mod choose;
mod dependences;
mod masks;
mod memory;
mod narrow;
mod positions;
mod reductions;
mod scalar;
mod skeleton;

use terrace_ir::Severity;
use terrace_ir::prelude::*;
use terrace_ir::rewrite::erase_unreachable_blocks;
use terrace_llvm::{LoopAnnotationAttr, LoopUnrollAttr};
use terrace_llvm_passes::internal::analysis::{Flow, Loop, body_of};
use terrace_llvm_passes::internal::edit::{canonical_loops, close_loops, has_cycle, terminator};

use self::scalar::Scalar;

const FALLBACK_UNROLLING: i64 = 4;

/// Vectorizes innermost loops that are rotated, where that is safe and pays.
#[derive(Pass, Debug)]
#[pass(name = "llvm-vectorize-loops", on = "llvm.func")]
#[non_exhaustive]
pub struct VectorizeLoops {
    /// The width of a vector register.
    #[pass(default = 256)]
    pub vector_bits: u32,
    /// The number of vector registers.
    #[pass(default = 16)]
    pub vector_registers: u32,
    /// The lanes of each vector, whatever they cost and as far as that is safe; 0 to choose by cost.
    #[pass(default = 0)]
    pub lanes: u32,
    /// How many vectors a round works on; 0 to choose by the registers that they need.
    #[pass(default = 0)]
    pub interleave: u32,
    /// Whether to print the plan of each loop that is vectorized.
    #[pass(default = false)]
    pub print_plans: bool,
}

/// Why a loop stays scalar, and the op that is to blame.
struct Refusal(&'static str, Option<Op>);

type Verdict<T> = std::result::Result<T, Refusal>;

fn demand(holds: bool, otherwise: &'static str, op: impl Into<Option<Op>>) -> Verdict<()> {
    if holds { Ok(()) } else { Err(Refusal(otherwise, op.into())) }
}

impl Run for VectorizeLoops {
    fn run(&self, ir: &mut Ir, function: Op, cx: &mut PassContext) -> Result<()> {
        let body = has_cycle(ir, function.region_at(ir, 0)).then(|| body_of(ir, function));
        let Some(body) = body.flatten() else { return Ok(()) };
        let is_wanted = |ir: &Ir, it: &Loop| {
            let is_done = it.annotation(ir).and_then(|it| it.is_vectorized(ir)) == Some(true);
            it.is_innermost && !is_done && !it.has_vectors(ir)
        };
        let (flow, loops) = canonical_loops(ir, body, is_wanted);
        let mut legal: Vec<&Loop> = loops.all.iter().filter(|it| is_wanted(ir, it)).collect();
        legal.reverse();
        legal.retain(|it| Scalar::analyse(ir, &flow, it).map_err(|why| refuse(ir, it, why, cx)).is_ok());
        // Closing a loop renames what later loops use of it, so each is analysed again.
        close_loops(ir, body, &flow, legal.iter().copied());
        for &it in &legal {
            self.vectorize(ir, &flow, it, cx).unwrap_or_else(|why| refuse(ir, it, why, cx));
        }
        if !legal.is_empty() {
            erase_unreachable_blocks(ir, body);
        }
        Ok(())
    }
}

impl VectorizeLoops {
    fn vectorize(&self, ir: &mut Ir, flow: &Flow, it: &Loop, cx: &mut PassContext) -> Verdict<()> {
        let scalar = Scalar::analyse(ir, flow, it)?;
        let choice = self.choose(ir, &scalar)?;
        let plan = skeleton::draft(ir, &scalar, &choice.widths);
        if self.print_plans {
            cx.report(&plan.display(ir).to_string());
        }
        cx.remark(|| {
            let (lanes, interleave, checks) = (choice.lanes, choice.widths[0] / choice.lanes, scalar.checks.len());
            let text = format!("loop vectorized: lanes {lanes}, interleave {interleave}, overlap checks {checks}");
            Diagnostic::new(Severity::Remark, location(ir, it), text)
        });
        plan.emit(ir, scalar.entry);
        let mut hints =
            it.annotation(ir).unwrap_or_else(|| LoopAnnotationAttr::new(ir)).with_is_vectorized(ir, Some(true));
        // A loop that is likely to fail its checks runs all its iterations as scalars.
        if scalar.is_likely_to_overlap && hints.unroll(ir).is_none() {
            let count = Attr::int(ir, Type::I32, FALLBACK_UNROLLING);
            hints = hints.with_unroll(ir, Some(LoopUnrollAttr::new(ir).with_count(ir, Some(count))));
        }
        ir.set_attr(terminator(ir, scalar.back_edge.from), "loop_annotation", Some(*hints));
        Ok(())
    }
}

/// Where the source has the loop, or else its back edge.
fn location(ir: &Ir, it: &Loop) -> Loc {
    let start = it.annotation(ir).and_then(|it| it.start_loc(ir));
    start.unwrap_or_else(|| terminator(ir, it.latch().unwrap_or(it.header)).loc(ir))
}

fn refuse(ir: &Ir, it: &Loop, Refusal(reason, op): Refusal, cx: &mut PassContext) {
    cx.remark(|| {
        let remark = Diagnostic::new(Severity::Remark, location(ir, it), format!("loop not vectorized: {reason}"));
        op.into_iter().fold(remark, |remark, op| remark.with_note(op.loc(ir), format!("see this `{}`", op.name(ir))))
    });
}
