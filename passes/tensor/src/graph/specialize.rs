//! From `linalg.generic` back to named ops.
//!
//! No named op is described here: each is built on the generic's operands, and stays if it does the same.

use terrace_ir::LinearForm;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, BroadcastOp, GenericOp, IteratorType, LinalgOp, TransposeOp, TypeFn};

use super::nest::moved_input;

/// Replaces each `linalg.generic` with a named op that has its maps and its body, if there is one.
#[derive(Pass, Debug)]
#[pass(name = "linalg-specialize-generic-ops")]
#[non_exhaustive]
pub struct Specialize;

impl Run for Specialize {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.post_order(ir).into_iter().filter(|&op| op != scope) {
            let only_yields = |op: &LinalgOp| op.inits(ir).len() == 1 && op.body(ir).ops(ir).all(|it| it.is_pure(ir));
            if let Some(op) = op.cast::<LinalgOp>(ir).filter(|op| op.is::<GenericOp>(ir) && only_yields(op)) {
                let b = &mut Builder::before(ir, *op);
                if let Some(named) = as_move(b, op).or_else(|| as_named(b, op)) {
                    b.replace_op_with(*op, named);
                }
            }
        }
        Ok(())
    }
}

fn as_move(b: &mut Builder, op: LinalgOp) -> Option<Op> {
    let (maps, init, yielded) = (op.indexing_maps(b), op.inits(b)[0], op.yielded(b)[0]);
    let written = maps.last().filter(|map| map.is_permutation(b) && op.is_all_parallel(b))?;
    if yielded.parent_block(b) != Some(op.body(b)) {
        return yielded.ty(b).bit_width(b).map(|_| *linalg::fill(b, yielded, init));
    }
    let position = moved_input(b, op)?;
    let (input, read) = (op.operand(b, position), maps[position].compose(b, written.inverse_permutation(b)?));
    let dims = read.dim_positions(b).filter(|_| read.is_projected_permutation(b))?;
    let (from, to) = (linalg::looped_shape(b, input.ty(b)), init.ty(b).shape(b));
    if !input.ty(b).is_shaped(b) {
        Some(*linalg::fill(b, input, init))
    } else if read.is_identity(b) {
        Some(*linalg::copy(b, input, init))
    } else if input.ty(b).is_vector(b) || read.permute(b, to)? != from {
        None
    } else if dims.len() == to.len() {
        let sources = read.inverse_permutation(b)?.dim_positions(b)?;
        Some(*linalg::transpose(b, input, init, &sources.iter().map(|&dim| dim as i64).collect::<Vec<_>>()))
    } else {
        let added: Vec<i64> = (0..to.len()).filter(|dim| !dims.contains(dim)).map(|dim| dim as i64).collect();
        dims.is_sorted().then(|| *linalg::broadcast(b, input, init, &added))
    }
}

fn as_named(b: &mut Builder, op: LinalgOp) -> Option<Op> {
    let (inputs, init, maps) = (op.inputs(b).to_vec(), op.inits(b)[0], op.indexing_maps(b));
    let given = vec![(Name::new(b, "indexing_maps"), Attr::of::<Vec<AffineMap>>(b, &maps))];
    let unsigned = (Name::new(b, "cast"), Attr::of::<TypeFn>(b, TypeFn::CastUnsigned));
    let takes_any_maps = |name: &&str| ["linalg.contract", "linalg.elementwise"].contains(name);
    let fixed = linalg::named_op_names().filter(|name| !takes_any_maps(name));
    let steps = window_steps(b, op).unwrap_or_default();
    let free = ["linalg.matmul", "linalg.batch_matmul", "linalg.contract"].map(|name| (name, &given));
    for (name, attrs) in fixed.map(|name| (name, &steps)).chain(free) {
        for attrs in [attrs.clone(), [&attrs[..], &[unsigned]].concat()] {
            let Ok(named) = linalg::named(b, name, &inputs, init, &attrs) else { continue };
            let knows = attrs.iter().all(|(key, _)| named.def(b).slot_named(key.as_str(b)).is_some());
            if knows && terrace_ir::verify(b, *named).is_ok() && does_the_same(b, named, op) {
                return Some(*named);
            }
            b.erase_op(*named);
        }
    }
    None
}

/// The attributes `strides` and `dilations`, if the first input of `op` is read through windows, and not by steps of one.
fn window_steps(ir: &Ir, op: LinalgOp) -> Option<Vec<(Name, Attr)>> {
    let (map, iterators) = (op.indexing_maps(ir)[0], op.iterator_types(ir));
    let sums = map.results(ir).iter().filter(|expr| expr.as_dim(ir).is_none()).map(|&expr| LinearForm::of(ir, expr));
    let sums: Vec<LinearForm> = sums.collect::<Option<_>>()?;
    let steps = [("strides", IteratorType::Parallel), ("dilations", IteratorType::Reduction)].map(|(name, kind)| {
        let loops = (0..iterators.len()).filter(|&dim| iterators[dim] == kind).map(|dim| AffineExpr::dim(ir, dim));
        let step =
            |sum: &LinearForm| loops.clone().map(|dim| sum.coefficient(dim)).find(|&step| step != 0).unwrap_or(1);
        (name, sums.iter().map(step).collect::<Vec<i64>>())
    });
    let attr = |(name, steps): (&str, Vec<i64>)| {
        let ty = Type::tensor(ir, &[steps.len() as i64], Type::I64);
        (Name::new(ir, name), Attr::dense(ir, ty, steps.iter().map(|&step| Attr::int(ir, Type::I64, step))))
    };
    Some(steps.into_iter().filter(|(_, steps)| steps.iter().any(|&step| step != 1)).map(attr).collect())
}

/// The maps and kinds of the loops of `op`, with those numbered in the order in which the operands, last first, name them.
fn normal_form(ir: &Ir, op: LinalgOp) -> (Vec<AffineMap>, Vec<IteratorType>) {
    let (maps, kinds, mut order) = (op.indexing_maps(ir), op.iterator_types(ir), Vec::new());
    for dim in maps.iter().rev().flat_map(|map| map.results(ir)).filter_map(|expr| expr.as_dim(ir)) {
        if !order.contains(&dim) {
            order.push(dim);
        }
    }
    let renumber = AffineMap::projection(ir, kinds.len(), order.iter().copied()).inverse_with_zeros(ir);
    let maps = maps.iter().map(|map| map.compose(ir, renumber).simplify(ir));
    (maps.collect(), order.iter().map(|&dim| kinds[dim]).collect())
}

fn does_the_same(ir: &Ir, named: LinalgOp, generic: LinalgOp) -> bool {
    generic.index_ops(ir).is_empty()
        && normal_form(ir, named) == normal_form(ir, generic)
        && is_same_value(ir, [named.body(ir), generic.body(ir)], named.yielded(ir)[0], generic.yielded(ir)[0])
}

/// Whether two bodies compute a value alike. The first is a named op's, which bounds the recursion.
fn is_same_value(ir: &Ir, bodies: [Block; 2], own: Value, other: Value) -> bool {
    if let Some(position) = bodies[0].args(ir).iter().position(|&arg| arg == own) {
        return bodies[1].arg(ir, position) == other;
    }
    let Some((first, second)) = own.defining_op(ir).zip(other.defining_op(ir)) else { return false };
    let (firsts, seconds) = (first.operands(ir), second.operands(ir));
    let same = |(&own, &other): (&Value, &Value)| is_same_value(ir, bodies, own, other);
    let commutes = first.has(ir, Trait::Commutative);
    (first.def(ir) == second.def(ir) && own.ty(ir) == other.ty(ir))
        && (0..first.slots(ir).len()).all(|slot| first.slot_or_default(ir, slot) == second.slot_or_default(ir, slot))
        && (firsts.iter().zip(seconds).all(same) || commutes && firsts.iter().zip(seconds.iter().rev()).all(same))
}

/// Has each `linalg.elementwise` read the input of a transpose or a broadcast itself, through its indexing map.
#[derive(Pass, Debug)]
#[pass(name = "linalg-fold-into-elementwise")]
#[non_exhaustive]
pub struct FoldIntoElementwise;

impl Run for FoldIntoElementwise {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let mut set = PatternSet::new();
        set.add_fn("move into an element-wise op", find_moved_input, |b, op, (position, source, maps)| {
            let maps = Attr::of::<Vec<AffineMap>>(b, &maps);
            b.set_operand(*op, position, source);
            b.set_attr(*op, "indexing_maps", Some(maps));
            Ok(())
        });
        terrace_ir::rewrite::apply_greedily(ir, scope, &set).map(drop)
    }
}

fn find_moved_input(ir: &Ir, op: LinalgOp) -> Result<(usize, Value, Vec<AffineMap>), Declined> {
    require(op.name(ir) == "linalg.elementwise", "it is another op")?;
    let fold = |(position, input): (usize, &Value)| {
        let producer =
            input.defined_by::<LinalgOp>(ir).filter(|it| it.is::<TransposeOp>(ir) || it.is::<BroadcastOp>(ir))?;
        let (inner, mut maps) = (producer.indexing_maps(ir), op.indexing_maps(ir));
        maps[position] = inner[0].compose(ir, inner[1].inverse_permutation(ir)?).compose(ir, maps[position]);
        maps.last()?.is_permutation(ir).then(|| (position, producer.operand(ir, 0), maps))
    };
    op.inputs(ir).iter().enumerate().find_map(fold).ok_or(Declined("no input is moved"))
}
