//! Merging two loops of a kernel that all its operands walk as one, such as the rows and columns of an image.
//!
//! Longer loops leave fewer partial tiles: 14 by 14 elements take 28 vectors of eight as rows, and 25 as one run.

use terrace_affine as affine;
use terrace_ir::indexing::Groups;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, LinalgOp};
use terrace_memref as memref;
use terrace_tensor::{self as tensor, EmptyOp, ExtractSliceOp};

use crate::kernel::{Access, Kernel, RegisterTile, Stage, kernel_roots};
use crate::shaped::sizes_of;

/// Merges the loops of each kernel that its operands allow, by collapsing their dimensions.
#[derive(Pass, Debug)]
#[pass(name = "linalg-collapse-kernel-loops")]
#[non_exhaustive]
pub struct CollapseKernelLoops;

impl Run for CollapseKernelLoops {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let mut claimed = foldhash::HashSet::default();
        for mut op in kernel_roots(ir, scope).into_iter() {
            while let Some(kernel) = Kernel::around(ir, op).filter(|_| !claimed.contains(&*op)) {
                match mergeable_loops(ir, &kernel) {
                    Some(pair) => op = merge(&mut Builder::before(ir, *kernel.last().op), &kernel, pair),
                    // Merging the loops of a neighbour alone would part it from its root.
                    None => claimed.extend(kernel.stages().map(|stage| *stage.op)),
                }
            }
        }
        Ok(())
    }
}

/// A loop, and the one that runs inside it.
#[derive(Clone, Copy)]
struct Pair {
    outer: usize,
    inner: usize,
}

fn mergeable_loops(ir: &Ir, kernel: &Kernel) -> Option<Pair> {
    let nest = &kernel.root;
    let is_internal = |value: Value| kernel.stages().any(|stage| value.defining_op(ir) == Some(*stage.op));
    // Computing into a collapsed view would hide from bufferization that a tensor is updated in place.
    let is_free = |init: &Access| {
        !init.value.ty(ir).is_tensor(ir) || is_internal(init.value) || init.value.defined_by::<EmptyOp>(ir).is_some()
    };
    let is_open = |stage: &Stage| stage.op.index_ops(ir).is_empty() && !RegisterTile::is_recorded(ir, *stage.op);
    let mut pairs =
        nest.parallel.windows(2).chain(nest.reductions.windows(2)).map(|it| Pair { outer: it[0], inner: it[1] });
    pairs.find(|pair| {
        let is_static = [pair.outer, pair.inner].iter().all(|&dim| nest.ranges[dim] != DYNAMIC);
        let allows = |stage: &Stage| {
            let keeps_inits = !nest.parallel.contains(&pair.inner) || stage.inits().iter().all(is_free);
            is_open(stage) && keeps_inits && stage.operands.iter().all(|access| pair.suits(ir, access, is_static))
        };
        kernel.stages().all(allows)
    })
}

/// The groups that merge the dimension at `position` with the next.
fn groups(rank: usize, position: usize) -> Groups {
    Groups::of_lengths((0..rank - 1).map(|group| 1 + usize::from(group == position)))
}

impl Pair {
    /// Whether the operand depends on neither loop, or has the inner one as whole rows which the outer one counts.
    fn suits(self, ir: &Ir, access: &Access, is_static: bool) -> bool {
        let Some(position) = access.position_of(self.outer) else {
            return !access.uses(self.outer) && !access.uses(self.inner);
        };
        let (ty, rank) = (access.value.ty(ir), access.subscripts.len());
        let has_rows = access.position_of(self.inner) == Some(position + 1) && access.exact[position + 1].is_some();
        let is_window = is_static && ty.shape(ir).get(position + 1) != Some(&DYNAMIC);
        let is_dense = || match ty.is_tensor(ir) {
            true => access.value.defined_by::<ExtractSliceOp>(ir).is_none(),
            false => memref::can_collapse(ir, ty, &groups(rank, position)),
        };
        has_rows
            && access.subscripts[position].factor_of(self.outer) == 1
            && (is_window || access.exact[position].is_some())
            && is_dense()
    }
}

/// Replaces the kernel with one that has a single loop for `pair`, and gives its root.
fn merge(b: &mut Builder, kernel: &Kernel, pair: Pair) -> LinalgOp {
    let (mut merged, mut root) = (Mapping::default(), kernel.root.stage.op);
    for stage in kernel.stages() {
        let loc = stage.op.loc(b);
        b.use_loc(loc);
        let new = merge_stage(b, stage, pair, &merged);
        merged.insert_all(stage.op.results(b), new.results(b));
        root = if *stage.op == *root { new.cast(b).expect("a structured op was built") } else { root };
    }
    let (last, mut results) = (kernel.last(), Vec::new());
    for (result, init) in last.op.results(b).iter().zip(last.inits()) {
        let mut value = merged.value(result);
        if let Some(position) = init.position_of(pair.outer) {
            let sizes = sizes_of(b, init.value);
            value = tensor::expand_shape(b, value, &groups(sizes.len(), position), &sizes);
        }
        results.push(tensor::cast_if_needed(b, value, result.ty(b)));
    }
    kernel.replace(b, &results);
    root
}

fn merge_stage(b: &mut Builder, stage: &Stage, pair: Pair, merged: &Mapping) -> Op {
    let (op, own) = (stage.op, |dim: usize| stage.loops.iter().position(|&it| it == Some(dim)));
    let (mut operands, mut maps, mut iterators) = (Vec::new(), op.indexing_maps(b), op.iterator_types(b));
    for (access, map) in stage.operands.iter().zip(&mut maps) {
        let position = access.position_of(pair.outer);
        let collapsed =
            merged.get(access.value).or_else(|| position.map(|position| collapse(b, access.value, position)));
        operands.push(collapsed.unwrap_or(access.value));
        let Some(outer) = own(pair.outer) else { continue };
        let mut results = map.results(b).to_vec();
        if let Some((position, inner)) = position.zip(own(pair.inner)) {
            // What the outer subscript adds to its loop counts whole rows.
            let mut shift = results.remove(position).sub(b, AffineExpr::dim(b, outer)).simplify(b);
            if access.exact[position].is_some() {
                shift = AffineExpr::constant(b, 0);
            }
            results[position] = shift.mul(b, access.shape(b)[position + 1].max(1)).add(b, AffineExpr::dim(b, inner));
        }
        let dropped: Vec<bool> = (0..iterators.len()).map(|dim| dim == outer).collect();
        *map = map.with_results(b, &results).drop_dims(b, &dropped);
    }
    if let Some(outer) = own(pair.outer) {
        iterators.remove(outer);
    }
    let (inputs, inits) = operands.split_at(stage.input_count);
    *linalg::generic(b, inputs, inits, &maps, &iterators, |b, elements| {
        let body = op.body(b);
        b.copy_body(body, elements)
    })
}

fn collapse(b: &mut Builder, value: Value, position: usize) -> Value {
    let (ty, groups) = (value.ty(b), groups(value.ty(b).rank(b), position));
    if !ty.is_tensor(b) {
        return memref::collapse_shape(b, value, &groups);
    }
    let Some(empty) = value.defined_by::<EmptyOp>(b) else { return tensor::collapse_shape(b, value, &groups) };
    let mut sizes = empty.sizes(b);
    let outer = sizes.remove(position);
    sizes[position] = affine::mul(b, outer, sizes[position]);
    tensor::empty(b, &sizes, ty.element(b))
}
