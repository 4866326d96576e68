//! `llvm-delete-loops`: what a counted loop leaves in its counters is computed without it, and a loop that then does
//! nothing goes.

use terrace_ir::prelude::*;

use super::idioms::Idiom;
use super::{is_inner_scalar, prepare};
use crate::analysis::{Access, Affine, Atom, Evolution, Extension, Flow, Loop, Recurrence, may_not_return};
use crate::edit::{jump, terminator};

/// Each round takes away one level of a nest.
const MAX_ROUNDS: usize = 4;

/// Erases the loops that end, write nothing, and give only values that have a closed form.
#[derive(Pass, Debug)]
#[pass(name = "llvm-delete-loops", on = "llvm.func")]
#[non_exhaustive]
pub struct DeleteLoops;

fn is_idle(ir: &Ir, it: &Loop) -> bool {
    let is_harmless =
        |op: Op| op.has(ir, Trait::NoMemoryEffect) || !Access::of(ir, op).writes() && !may_not_return(ir, op);
    it.exits.len() == 1 && it.is_innermost && it.ops(ir).all(is_harmless) && is_inner_scalar(ir, it)
}

impl Run for DeleteLoops {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            let Some((_, flow, loops)) = prepare(ir, function, is_idle) else { break };
            let mut frees_outer = false;
            for it in &loops.all {
                frees_outer |=
                    it.is_innermost && is_idle(ir, it) && delete(ir, &flow, it).is_some() && it.parent.is_some();
            }
            if !frees_outer {
                break;
            }
        }
        Ok(())
    }
}

fn delete(ir: &mut Ir, flow: &Flow, it: &Loop) -> Option<()> {
    let (exit, preheader, mut evolution) = (it.latch_exit()?, it.preheader?, Evolution::new(it));
    let count = evolution.trip_count(ir, exit);
    let idiom = if count.is_none() { Some(Idiom::find(ir, &mut evolution, exit)?) } else { None };
    it.has_acyclic_body(ir, flow).then_some(())?;
    let is_outside = |user: Op| user.parent_block(ir).is_some_and(|block| !it.contains(block));
    let leaves = |value: &Value| value.users(ir).any(is_outside) || exit.args(ir).contains(value);
    let defined =
        it.blocks.iter().flat_map(|block| block.args(ir)).copied().chain(it.ops(ir).flat_map(|op| op.results(ir)));
    let describe = |value| Some((value, evolution.recurrence(ir, value)?));
    let results = defined.filter(leaves).map(describe).collect::<Option<Vec<(Value, Recurrence)>>>()?;

    let (end, function) = (terminator(ir, preheader), preheader.parent(ir)?);
    let b = &mut Builder::before(ir, end);
    let back_edges = count.map(|it| it.build_back_edges(b)).or_else(|| Some(idiom?.build_back_edges(b, function)))?;
    let back_edges = Affine::from(Atom { value: back_edges, extension: Extension::None });
    for (value, Recurrence { start, step }) in results {
        let ty = value.ty(b);
        let step = match step.as_constant() {
            Some(_) => step,
            None => {
                Atom { value: step.build(b, if ty.is_int(b) { ty } else { Type::I64 }), extension: Extension::None }
                    .into()
            }
        };
        let last = start.plus(&step.times(&back_edges).expect("a product of two atoms"), 1).build(b, ty);
        b.replace_all_uses(value, last);
    }
    let (target, args) = (exit.target(ir), Values::from(exit.args(ir)));
    jump(ir, preheader, target, &args);
    ir.erase_blocks(&it.blocks);
    Some(())
}
