//! Bringing loops into the forms that loop passes rely on.

use indexmap::IndexMap;
use terrace_ir::SideTable;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use super::{Edge, Variables, merge_edges, terminator};
use crate::analysis::{Flow, Loop, Loops};

/// Whether `body` may have a cycle: some edge goes back in the order of the text.
pub fn has_cycle(ir: &Ir, body: Region) -> bool {
    let mut seen = SideTable::<Block, bool>::default();
    body.blocks(ir).any(|block| {
        seen.set(block, true);
        block.successors(ir).iter().any(|&next| seen.get(next))
    })
}

/// Makes the loops of `body` that `wanted` picks [canonical](Loop) by adding empty blocks, and gives all loops.
/// `llvm-simplify-cfg` takes the blocks that stay empty out again.
pub fn canonical_loops(ir: &mut Ir, body: Region, wanted: impl Fn(&Ir, &Loop) -> bool) -> (Flow, Loops) {
    let flow = Flow::new(ir, body);
    let loops = Loops::new(ir, &flow);
    let picked: Vec<bool> = loops.all.iter().map(|it| wanted(ir, it)).collect();
    let mut changed = false;
    if picked.contains(&true) {
        flow.order[1..].iter().for_each(|&block| changed |= sort_edges(ir, &loops, &picked, block));
    }
    if !changed {
        return (flow, loops);
    }
    let flow = Flow::new(ir, body);
    let loops = Loops::new(ir, &flow);
    (flow, loops)
}

/// Gives the edges into `block` the exit blocks, the latch and the preheader that they lack.
fn sort_edges(ir: &mut Ir, loops: &Loops, picked: &[bool], block: Block) -> bool {
    let headed = loops.around(block).filter(|&it| picked[it] && loops.all[it].header == block).map(|it| &loops.all[it]);
    // The innermost of the picked loops that an edge leaves.
    let left = |edge: &Edge| {
        let around = std::iter::successors(loops.around(edge.from), |&it| loops.all[it].parent);
        around.take_while(|&it| !loops.all[it].contains(block)).find(|&it| picked[it])
    };
    if headed.is_none() && Edge::into(ir, block).all(|edge| left(&edge).is_none()) {
        return false;
    }
    let mut groups: IndexMap<Option<usize>, Vec<Edge>> = IndexMap::new();
    Edge::into(ir, block).for_each(|edge| groups.entry(left(&edge)).or_default().push(edge));
    let (is_shared, mut changed) = (groups.len() > 1, false);
    let (mut back, mut entries) = (Vec::new(), Vec::new());
    for (left, edges) in groups {
        let goes_back = |edge: &Edge| headed.is_some_and(|it| it.contains(edge.from));
        if left.is_some() && is_shared {
            if goes_back(&edges[0]) { &mut back } else { &mut entries }.push(merge_edges(ir, &edges));
            changed = true;
        } else {
            edges.into_iter().for_each(|edge| if goes_back(&edge) { &mut back } else { &mut entries }.push(edge));
        }
    }
    if headed.is_none() {
        return changed;
    }
    if entries.len() > 1 || entries[0].from.successors(ir).len() > 1 {
        merge_edges(ir, &entries);
        changed = true;
    }
    if back.len() > 1 {
        let hints = back.iter().find_map(|edge| edge.branch(ir).attr(ir, "loop_annotation"));
        let latch = merge_edges(ir, &back).from;
        ir.set_attr(terminator(ir, latch), "loop_annotation", hints);
        changed = true;
    }
    changed
}

/// Makes the values of `loops`, which are canonical and hold none of each other, leave them only as the arguments of
/// their exits. No block or edge changes, so `flow` and `loops` stay right.
pub fn close_loops<'a>(ir: &mut Ir, body: Region, flow: &Flow, loops: impl IntoIterator<Item = &'a Loop>) {
    let mut variables = Variables::new(body);
    for it in loops {
        let targets: indexmap::IndexSet<Block> = it.exits.iter().map(|exit| exit.target(ir)).collect();
        for &home in &it.blocks {
            let results = home.ops(ir).flat_map(|op| op.results(ir));
            for value in home.args(ir).iter().copied().chain(results).collect::<Vec<_>>() {
                let is_outside = |usage: &Use| usage.op.parent_block(ir).is_some_and(|block| !it.contains(block));
                let outside: Vec<Use> = value.uses(ir).filter(is_outside).collect();
                if outside.is_empty() {
                    continue;
                }
                let (ty, loc) = (value.ty(ir), value.loc(ir));
                let slot = variables.declare(ir, ty, loc);
                Variables::read_at(ir, slot, &outside);
                for &target in targets.iter().filter(|&&target| flow.dominates(home, target)) {
                    Edge::into(ir, target).collect::<Vec<_>>().into_iter().for_each(|edge| edge.pass(ir, value));
                    let (arg, start) = (ir.add_arg(target, ty, loc), Point::start(ir, target));
                    llvm::store(&mut Builder::new(ir, start, loc), arg, slot);
                }
            }
        }
    }
    variables.finish(ir);
}
