//! Choosing the tensors that structured ops write, so that bufferization neither copies nor allocates without need.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, FillOp, LinalgOp};
use terrace_tensor::{self as tensor, EmptyOp};

use super::nest::{Access, Kind, Nest, moved_input};

/// Gives each structured op a destination of its own, made just before it, in place of a `tensor.empty`, a fill or a
/// broadcast that it shares with others, or of a splat constant. `cse` undoes this.
#[derive(Pass, Debug)]
#[pass(name = "linalg-unshare-destinations")]
#[non_exhaustive]
pub struct UnshareDestinations;

impl Run for UnshareDestinations {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.find_all::<LinalgOp>(ir) {
            for position in op.input_count(ir)..op.operands(ir).len() {
                unshare(&mut Builder::before(ir, *op), *op, position);
            }
        }
        for op in scope.post_order(ir).into_iter().rev() {
            let is_start = |ir: &Ir| op.is::<EmptyOp>(ir) || op.is::<LinalgOp>(ir) || op.has(ir, Trait::ConstantLike);
            if op != scope && !op.is_erased(ir) && is_start(ir) && op.is_trivially_dead(ir) {
                ir.erase_op(op);
            }
        }
        Ok(())
    }
}

fn unshare(b: &mut Builder, user: Op, position: usize) {
    let value = user.operand(b, position);
    let (Some(op), ty) = (value.defining_op(b), value.ty(b)) else { return };
    let splat = value.constant(b).and_then(|it| it.as_splat(b));
    let splat = splat.filter(|_| ty.element(b).is_float(b) || ty.element(b).is_signless_int(b));
    let own = if op.is::<EmptyOp>(b) {
        b.copy(op, &mut Mapping::default())
    } else if let Some(element) = splat {
        let (element, empty) = (arith::constant(b, element), tensor::empty_like(b, value));
        *linalg::fill(b, element, empty)
    } else if let Some(init) = spread_over_empty(b, value) {
        let copy = b.copy(op, &mut Mapping::default());
        b.at(Point::Before(copy), |b| unshare(b, copy, init));
        copy
    } else {
        return;
    };
    let own = own.result_at(b, 0);
    b.set_operand(user, position, own);
}

/// The position of the init, if `value` is a fill or a broadcast into a `tensor.empty`.
fn spread_over_empty(ir: &Ir, value: Value) -> Option<usize> {
    let (op, nest) = Nest::producing(ir, value).ok()?;
    let spreads = op.is::<FillOp>(ir) || !nest.inputs[moved_input(ir, op)?].map.is_permutation(ir);
    let is_new = nest.inits[0].value.defined_by::<EmptyOp>(ir).is_some();
    (spreads && is_new && nest.kind(ir) == Kind::Elementwise).then_some(nest.inputs.len())
}

/// Has each element-wise op overwrite an input that it is the last to read, in place of a `tensor.empty`.
#[derive(Pass, Debug)]
#[pass(name = "linalg-reuse-inputs")]
#[non_exhaustive]
pub struct ReuseInputs;

impl Run for ReuseInputs {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.post_order(ir).into_iter().filter(|&op| op != scope) {
            let Some(op) = op.cast::<LinalgOp>(ir) else { continue };
            let Ok((mut nest, input)) = find_dying_input(ir, op) else { continue };
            nest.inits[0] = nest.inputs.remove(input);
            let b = &mut Builder::before(ir, *op);
            let results = nest.build(b, |b, elements| {
                let mut args = elements.to_vec();
                args.insert(input, elements[elements.len() - 1]);
                op.copy_body(b, &args, |b, dim| linalg::index(b, dim as i64))
            });
            b.replace_op(*op, &results);
        }
        Ok(())
    }
}

fn find_dying_input(ir: &Ir, op: LinalgOp) -> Result<(Nest, usize), Declined> {
    /// A tensor with more uses than this is not looked into.
    const MAX_USES: usize = 8;
    let nest = Nest::of(ir, op)?;
    let [init] = nest.inits[..] else { return Err(Declined("there are several results")) };
    require(nest.kind(ir) == Kind::Elementwise && init.value.defined_by::<EmptyOp>(ir).is_some(), "it has a place")?;
    require(!nest.follows_heavy_op(ir), "the op is to be fused into the one before it")?;
    let is_near = |other: Op| other.parent_block(ir) == op.parent_block(ir);
    let dies = |(position, &Access { value, map }): (usize, &Access)| {
        let is_over = |it: Use| {
            let only_reads = it.op.cast::<LinalgOp>(ir).is_some_and(|user| it.position < user.input_count(ir));
            only_reads
                && is_near(it.op)
                && if it.op == *op { it.position == position } else { it.op.is_before(ir, *op) }
        };
        let is_written = |producer: Op| producer.is::<LinalgOp>(ir) || producer.is::<LoopLikeOp>(ir);
        (map, value.ty(ir)) == (init.map, init.value.ty(ir))
            && value.defining_op(ir).is_some_and(|producer| is_near(producer) && is_written(producer))
            && value.uses(ir).nth(MAX_USES).is_none()
            && value.uses(ir).all(is_over)
    };
    let input = nest.inputs.iter().enumerate().position(dies).ok_or("all inputs live on")?;
    Ok((nest, input))
}

pub(super) fn add_patterns(set: &mut PatternSet) {
    set.add_fn("init that is overwritten", find_overwritten_init, |b, op, (position, earlier)| {
        b.set_operand(*op, position, earlier);
        Ok(())
    });
}

/// An init whose computed elements `op` overwrites unseen, and the destination that they were written to.
fn find_overwritten_init(ir: &Ir, op: LinalgOp) -> Result<(usize, Value), Declined> {
    let earlier = |position: usize| {
        let ValueDef::Result(producer, result) = op.operand(ir, position).def(ir) else { return None };
        let init = producer.cast::<LinalgOp>(ir)?.inits(ir)[result];
        let overwrites = !op.reads_operand(ir, position) && op.indexing_maps(ir)[position].is_permutation(ir);
        overwrites.then_some((position, init))
    };
    (op.input_count(ir)..op.operands(ir).len()).find_map(earlier).ok_or(Declined("no computed init is overwritten"))
}
