//! `lower-affine`: rewrites the `affine` dialect into `arith`, `scf`, `memref` and `vector`.

use terrace_affine::{self as affine, AccessOp, Applied, Extreme, TransferOp};
use terrace_arith::{self as arith, IntPredicate, Overflow};
use terrace_ir::prelude::*;
use terrace_ir::{AffineKind, AffineOp};
use terrace_memref as memref;
use terrace_scf as scf;
use terrace_vector as vector;

/// Rewrites every `affine` op into `arith`, `scf`, `memref` and `vector` ops.
#[derive(Pass, Debug)]
#[pass(name = "lower-affine")]
#[non_exhaustive]
pub struct LowerAffine {}

impl Run for LowerAffine {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        // Each terminator goes with the op around it.
        let is_lowered = |op: &Op| op.belongs_to(ir, &affine::DIALECT) && !op.is::<affine::YieldOp>(ir);
        let ops: Vec<Op> = root.walk(ir).filter(is_lowered).collect();
        ops.into_iter().try_for_each(|op| lower(&mut Builder::before(ir, op), op))
    }
}

/// Rewrites `affine.delinearize_index` and `affine.linearize_index` into `arith` ops.
#[derive(Pass, Debug)]
#[pass(name = "affine-expand-index-ops")]
#[non_exhaustive]
pub struct AffineExpandIndexOps {}

impl Run for AffineExpandIndexOps {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let is_lowered = |op: &Op| op.is::<affine::DelinearizeIndexOp>(ir) || op.is::<affine::LinearizeIndexOp>(ir);
        let ops: Vec<Op> = root.walk(ir).filter(is_lowered).collect();
        ops.into_iter().try_for_each(|op| lower(&mut Builder::before(ir, op), op))
    }
}

fn lower(b: &mut Builder, op: Op) -> Result<()> {
    let values = if let Some(apply) = op.cast::<affine::ApplyOp>(b) {
        expand(b, &apply.applied(b))?
    } else if let Some(min) = op.cast::<affine::MinOp>(b) {
        vec![expand_extreme(b, Extreme::Min, &min.applied(b))?]
    } else if let Some(max) = op.cast::<affine::MaxOp>(b) {
        vec![expand_extreme(b, Extreme::Max, &max.applied(b))?]
    } else if let Some(access) = op.cast::<AccessOp>(b) {
        lower_access(b, access)?
    } else if let Some(counted) = op.cast::<affine::ForOp>(b) {
        lower_for(b, counted)?
    } else if let Some(branch) = op.cast::<affine::IfOp>(b) {
        lower_if(b, branch)?
    } else if let Some(nest) = op.cast::<affine::ParallelOp>(b) {
        lower_parallel(b, nest)?
    } else if let Some(split) = op.cast::<affine::DelinearizeIndexOp>(b) {
        lower_delinearize(b, split)?
    } else if let Some(join) = op.cast::<affine::LinearizeIndexOp>(b) {
        vec![lower_linearize(b, join)?]
    } else if let Some(transfer) = op.cast::<TransferOp>(b) {
        lower_transfer(b, transfer)?
    } else {
        return Err(op.error(b, "cannot be lowered"));
    };
    b.replace_op(op, &values);
    Ok(())
}

/// Builds each result of a map.
fn expand(b: &mut Builder, applied: &Applied) -> Result<Vec<Value>> {
    let results = applied.map.results(b).iter();
    results.map(|&result| expand_expr(b, result, applied).map(|index| arith::index_value(b, index))).collect()
}

fn expand_extreme(b: &mut Builder, extreme: Extreme, applied: &Applied) -> Result<Value> {
    let values = expand(b, applied)?.into_iter();
    let pick =
        |best, next| if extreme == Extreme::Min { arith::minsi(b, best, next) } else { arith::maxsi(b, best, next) };
    Ok(values.reduce(pick).expect("the map has a result"))
}

fn expand_expr(b: &mut Builder, expr: AffineExpr, applied: &Applied) -> Result<IndexValue> {
    let AffineKind::Binary(op, lhs, rhs) = expr.kind(b) else {
        return Ok(applied.as_index(b, expr).expect("it is a leaf"));
    };
    let (lhs, rhs) = (expand_expr(b, lhs, applied)?, expand_expr(b, rhs, applied)?);
    let lhs = arith::index_value(b, lhs);
    Ok(binary(b, op, lhs, rhs)?.into())
}

/// Builds one affine operator. A divisor or modulus is positive, or the behaviour is undefined.
fn binary(b: &mut Builder, op: AffineOp, lhs: Value, rhs: IndexValue) -> Result<Value> {
    let shift = rhs.as_static().filter(|&rhs| rhs > 0 && rhs.count_ones() == 1).map(|rhs| i64::from(rhs.ilog2()));
    Ok(match (op, shift) {
        (AffineOp::Add, _) => arith::addi(b, lhs, rhs),
        (AffineOp::Mul, _) => {
            let product = arith::MulIOp::build(b, lhs, rhs);
            product.set_overflow(b, Overflow::Nsw.into());
            product.result(b)
        }
        _ if let Some(divisor @ ..=0) = rhs.as_static() => {
            return Err(Diagnostic::error(
                b.loc(),
                format!("cannot lower a division or remainder by {divisor}: it must be positive"),
            ));
        }
        (AffineOp::Mod, Some(shift)) => arith::andi(b, lhs, (1i64 << shift) - 1),
        (AffineOp::FloorDiv, Some(shift)) => arith::shrsi(b, lhs, shift),
        (AffineOp::Mod, None) => {
            let modulus = arith::index_value(b, rhs);
            let remainder = arith::remsi(b, lhs, modulus);
            let negative = arith::cmpi(b, IntPredicate::Slt, remainder, 0);
            let corrected = arith::addi(b, remainder, modulus);
            arith::select(b, negative, corrected, remainder)
        }
        (AffineOp::FloorDiv, None) => {
            // For negative `x` the quotient is `!(!x / d)`, and `!x` cannot overflow as `-x` can.
            let negative = arith::cmpi(b, IntPredicate::Slt, lhs, 0);
            let flipped = arith::subi(b, -1, lhs);
            let dividend = arith::select(b, negative, flipped, lhs);
            let quotient = arith::divsi(b, dividend, rhs);
            let corrected = arith::subi(b, -1, quotient);
            arith::select(b, negative, corrected, quotient)
        }
        (AffineOp::CeilDiv, _) => {
            // Truncation rounds up already unless `x` is positive, and then the quotient is `(x - 1) / d + 1`.
            let positive = arith::cmpi(b, IntPredicate::Sgt, lhs, 0);
            let below = arith::subi(b, lhs, 1);
            let dividend = arith::select(b, positive, below, lhs);
            let quotient = arith::divsi(b, dividend, rhs);
            let corrected = arith::addi(b, quotient, 1);
            arith::select(b, positive, corrected, quotient)
        }
    })
}

fn lower_delinearize(b: &mut Builder, op: affine::DelinearizeIndexOp) -> Result<Vec<Value>> {
    let (mut rest, mut digits) = (op.linear_index(b), Vec::new());
    for radix in op.inner_basis(b).into_iter().rev() {
        digits.push(binary(b, AffineOp::Mod, rest, radix)?);
        rest = binary(b, AffineOp::FloorDiv, rest, radix)?;
    }
    digits.push(rest);
    digits.reverse();
    Ok(digits)
}

fn lower_linearize(b: &mut Builder, op: affine::LinearizeIndexOp) -> Result<Value> {
    let digits = op.multi_index(b).to_vec();
    op.inner_basis(b).into_iter().zip(&digits[1..]).try_fold(digits[0], |index, (radix, &digit)| {
        let scaled = binary(b, AffineOp::Mul, index, radix)?;
        binary(b, AffineOp::Add, scaled, digit.into())
    })
}

fn lower_access(b: &mut Builder, access: AccessOp) -> Result<Vec<Value>> {
    let (op, memref) = (access.op(), access.accessed(b));
    let indices = expand(b, &access.subscripts(b))?;
    let new = if op.is::<affine::LoadOp>(b) {
        memref::LoadOp::build(b, memref, &indices).op()
    } else if let Some(store) = op.cast::<affine::StoreOp>(b) {
        memref::StoreOp::build(b, store.value(b), memref, &indices).op()
    } else if let Some(load) = op.cast::<affine::VectorLoadOp>(b) {
        vector::LoadOp::build(b, memref, &indices, load.result(b).ty(b)).op()
    } else if let Some(store) = op.cast::<affine::VectorStoreOp>(b) {
        vector::StoreOp::build(b, store.value(b), memref, &indices).op()
    } else if let Some(hint) = op.cast::<affine::PrefetchOp>(b) {
        memref::PrefetchOp::build(b, memref, &indices, hint.is_write(b), hint.locality(b), hint.is_data_cache(b)).op()
    } else {
        return Err(op.error(b, "cannot be lowered"));
    };
    Ok(new.results(b).to_vec())
}

fn lower_transfer(b: &mut Builder, op: TransferOp) -> Result<Vec<Value>> {
    let operands = op.sorted_operands(b).expect("the op has been verified");
    let mut places = Vec::new();
    for (memref, subscripts) in &operands.places {
        places.push([vec![*memref], expand(b, subscripts)?].concat());
    }
    let (count, stride) = operands.counts.split_at(1);
    match &places[..] {
        [source, target, tag] => _ = memref::DmaStartOp::build(b, &[source, target, count, tag, stride].concat()),
        tags => _ = memref::DmaWaitOp::build(b, tags[0][0], &tags[0][1..], count[0]),
    }
    Ok(Vec::new())
}

/// Takes `region` from its op, with what `build` makes of the yielded values in place of its `affine.yield`.
fn take_body(b: &mut Builder, region: Region, build: impl FnOnce(&mut Builder, &[Value])) -> Region {
    if let Some(old) = region.entry(b).and_then(|block| block.terminator(b)) {
        let (values, b) = (old.operands(b).to_vec(), &mut Builder::before(b, old));
        build(b, &values);
        b.erase_op(old);
    }
    b.take_region(region)
}

fn take_yielding_body(b: &mut Builder, region: Region) -> Region {
    take_body(b, region, |b, values| _ = scf::YieldOp::build(b, values))
}

fn lower_for(b: &mut Builder, op: affine::ForOp) -> Result<Vec<Value>> {
    let lower = expand_extreme(b, Extreme::Max, &op.lower_bound(b))?;
    let upper = expand_extreme(b, Extreme::Min, &op.upper_bound(b))?;
    let (step, inits) = (op.step(b), op.inits(b).to_vec());
    let body = take_yielding_body(b, op.region(b));
    Ok(scf::ForOp::build(b, lower, upper, step, &inits, body).results(b).to_vec())
}

fn lower_if(b: &mut Builder, op: affine::IfOp) -> Result<Vec<Value>> {
    let mut condition = None;
    for (value, &is_equality) in expand(b, &op.constraints(b))?.into_iter().zip(op.condition(b).equalities(b)) {
        let holds = arith::cmpi(b, if is_equality { IntPredicate::Eq } else { IntPredicate::Sge }, value, 0);
        condition = Some(condition.map_or(holds, |so_far| arith::andi(b, so_far, holds)));
    }
    let condition = condition.unwrap_or_else(|| arith::constant(b, Attr::TRUE));
    let types: Types = op.result_types(b).collect();
    let [then, otherwise] = [op.then_region(b), op.else_region(b)].map(|region| take_yielding_body(b, region));
    Ok(scf::IfOp::build(b, condition, &types, then, otherwise).results(b).to_vec())
}

fn lower_parallel(b: &mut Builder, op: affine::ParallelOp) -> Result<Vec<Value>> {
    let mut bounds = Vec::new();
    for ((lower, upper), step) in op.lower_bounds(b).iter().zip(&op.upper_bounds(b)).zip(op.steps(b)) {
        let (lower, upper) = (expand_extreme(b, Extreme::Max, lower)?, expand_extreme(b, Extreme::Min, upper)?);
        bounds.push(LoopBounds { lower: lower.into(), upper: upper.into(), step: step.into() });
    }
    if bounds.is_empty() {
        return Ok(scf::inline_region(b, op.region(b), &[]).to_vec());
    }
    let (kinds, mut inits) = (op.reductions(b), Vec::new());
    for (kind, result) in kinds.iter().zip(op.outputs(b)) {
        let Some(identity) = kind.identity(b, result.ty(b)) else {
            return Err(op.error(b, format!("cannot be lowered: `{}` has no value to start from", kind.keyword())));
        };
        inits.push(arith::constant(b, identity));
    }
    let body = take_body(b, op.region(b), |b, values| {
        scf::reduce(b, values, |b, position, lhs, rhs| kinds[position].combine(b, lhs, rhs));
    });
    Ok(scf::ParallelOp::around(b, &bounds, &inits, body).results(b).to_vec())
}
