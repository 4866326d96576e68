//! Taking the terms of an integer contraction two at a time.
//!
//! Machines multiply pairs of 16-bit lanes and add the two products in one instruction. If both factors of a term fit
//! 16 bits, each input is copied with two neighbours of the reduction in each `i32`, and the body works on the halves.

use terrace_arith::{self as arith, AddIOp, ExtSIOp, ExtUIOp, MulIOp, SubIOp};
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, LinalgOp};
use terrace_tensor as tensor;

use crate::kernel::{Nest, RegisterTile, build_paired_product};

/// How many elements of the result have to use each element of an input for its copy to pay.
const MIN_REUSE: f64 = 16.0;

/// Halves a reduction of each contraction that sums the products of narrow integers in `i32`, by pairing its terms.
#[derive(Pass, Debug)]
#[pass(name = "linalg-pair-products")]
#[non_exhaustive]
pub struct PairProducts;

impl Run for PairProducts {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.find_all::<LinalgOp>(ir) {
            let nest = Nest::of(ir, op).filter(|_| op.is_on_tensors(ir) && !RegisterTile::is_recorded(ir, *op));
            if let Some((pairing, nest)) = nest.and_then(|nest| Some((Pairing::of(ir, &nest)?, nest))) {
                pairing.apply(&mut Builder::before(ir, *op), &nest);
            }
        }
        Ok(())
    }
}

/// One side of a product: an input that is widened, less a zero point.
struct Factor {
    input: usize,
    is_signed: bool,
    zero: i64,
}

impl Factor {
    /// What `value` of the body of `op` is, if it is sure to fit 16 bits with a sign.
    fn of(ir: &Ir, op: LinalgOp, value: Value) -> Option<Self> {
        let input = |value: Value| op.body(ir).args(ir)[..op.input_count(ir)].iter().position(|&arg| arg == value);
        let (wide, zero) = match value.defined_by::<SubIOp>(ir) {
            Some(sub) => {
                (sub.lhs(ir), input(sub.rhs(ir)).map_or(sub.rhs(ir), |it| op.operand(ir, it)).constant_i64(ir)?)
            }
            None => (value, 0),
        };
        let widening = wide.defining_op(ir).filter(|it| it.is::<ExtSIOp>(ir) || it.is::<ExtUIOp>(ir))?;
        let (narrow, is_signed) = (widening.operand(ir, 0), widening.is::<ExtSIOp>(ir));
        let count = 1 << narrow.ty(ir).int_width(ir).filter(|bits| [8, 16].contains(bits))?;
        let least = if is_signed { -count / 2 } else { 0 } - zero;
        let fits = i16::try_from(least).is_ok() && i16::try_from(least + count - 1).is_ok();
        Some(Self { input: input(narrow).filter(|_| fits)?, is_signed, zero })
    }

    /// The factor for `element`, as an `i32`.
    fn build(&self, b: &mut Builder, element: Value) -> Value {
        let wide =
            if self.is_signed { arith::extsi(b, element, Type::I32) } else { arith::extui(b, element, Type::I32) };
        arith::subi(b, wide, self.zero)
    }
}

struct Pairing {
    factors: [Factor; 2],
    /// The reduction that is halved.
    dim: usize,
}

impl Pairing {
    fn of(ir: &Ir, nest: &Nest) -> Option<Self> {
        let (op, operands) = (nest.stage.op, &nest.stage.operands);
        let (&[sum], Some(_)) = (op.yielded(ir), nest.right_input(ir)) else { return None };
        let (add, acc) = (
            sum.defined_by::<AddIOp>(ir).filter(|_| sum.ty(ir) == Type::I32)?,
            op.body(ir).arg(ir, op.input_count(ir)),
        );
        let [product] = [add.lhs(ir), add.rhs(ir)].into_iter().filter(|&it| it != acc).collect::<Vec<_>>()[..] else {
            return None;
        };
        let product =
            product.defined_by::<MulIOp>(ir).filter(|_| op.body(ir).ops(ir).all(|inner| inner.has_no_effects(ir)))?;
        let factors = [Factor::of(ir, op, product.lhs(ir))?, Factor::of(ir, op, product.rhs(ir))?];
        let is_factor = |position: usize| factors.iter().any(|factor| factor.input == position);
        // Any other input would have to be halved too.
        let are_all =
            (0..op.input_count(ir)).all(|position| is_factor(position) != operands[position].subscripts.is_empty());
        let pays =
            factors[0].input != factors[1].input && factors.iter().all(|factor| nest.reuse(factor.input) >= MIN_REUSE);
        let halves = |&dim: &usize| {
            let is_plain = |factor: &Factor| {
                let position = operands[factor.input].position_of(dim);
                position.is_some_and(|it| op.indexing_maps(ir)[factor.input].results(ir)[it].as_dim(ir).is_some())
            };
            nest.ranges[dim] != DYNAMIC && nest.ranges[dim] % 2 == 0 && factors.iter().all(is_plain)
        };
        let dim = nest.reductions.iter().copied().rfind(halves).filter(|_| are_all && pays)?;
        Some(Self { factors, dim })
    }

    fn apply(&self, b: &mut Builder, nest: &Nest) {
        let (op, inputs) = (nest.stage.op, self.factors.each_ref().map(|factor| self.pair_up(b, nest, factor)));
        let (all, inits, iterators) = (op.indexing_maps(b), op.inits(b).to_vec(), op.iterator_types(b));
        let maps = [self.factors[0].input, self.factors[1].input, nest.stage.input_count].map(|position| all[position]);
        let paired = linalg::generic(b, &inputs, &inits, &maps, &iterators, |b, elements| {
            let term = build_paired_product(b, elements[0], elements[1]);
            vec![arith::addi(b, elements[2], term)]
        });
        b.replace_op_with(*op, *paired);
    }

    /// The copy of an input that has the factor of each even step in the low half of an element, and the next above it.
    fn pair_up(&self, b: &mut Builder, nest: &Nest, factor: &Factor) -> Value {
        let access = &nest.stage.operands[factor.input];
        let (position, mut sizes) =
            (access.position_of(self.dim).expect("the loop is plain"), tensor::sizes_of(b, access.value));
        sizes[position] = (nest.ranges[self.dim] / 2).into();
        let identity = AffineMap::identity(b, sizes.len());
        let [even, odd] = [0, 1].map(|parity| {
            let mut subscripts = identity.results(b).to_vec();
            subscripts[position] = subscripts[position].mul(b, 2).add(b, parity);
            identity.with_results(b, &subscripts)
        });
        let (empty, iterators) = (tensor::empty(b, &sizes, Type::I32), vec![IteratorType::Parallel; sizes.len()]);
        let pairs =
            linalg::generic(b, &[access.value; 2], &[empty], &[even, odd, identity], &iterators, |b, elements| {
                let [low, high] = [0, 1].map(|parity| factor.build(b, elements[parity]));
                let (low, high) = (arith::andi(b, low, 0xffff), arith::shli(b, high, 16));
                vec![arith::ori(b, low, high)]
            });
        pairs.result_at(b, 0)
    }
}
