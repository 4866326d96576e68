//! Copying the body of a structured op for one vector. What is the same in all lanes stays scalar.

use foldhash::HashMap;
use terrace_arith::{self as arith, AddIOp, IndexCastOp, SubIOp};
use terrace_ir::prelude::*;
use terrace_linalg::IndexOp;
use terrace_tensor::ExtractOp;
use terrace_vector as vector;

use super::lanes::{Position, Run, Wide};
use super::pieces::Live;
use crate::kernel::{Stage, multiply_add, paired_product};

/// Gives the elements of the operand at a position.
pub(super) type Argument<'a> = &'a mut dyn FnMut(&mut Run, &mut Builder, usize) -> Wide;

impl Run {
    /// Builds the body of `stage`, and gives what it yields. Each operand is read just before its first use.
    ///
    /// With `fuses`, a product that is added to an argument is not rounded.
    pub(super) fn body(
        &mut self,
        b: &mut Builder,
        stage: &Stage,
        position: &Position,
        fuses: bool,
        argument: Argument,
    ) -> Vec<Wide> {
        let (body, mut wide) = (stage.op.body(b), HashMap::default());
        let fused = |ir: &Ir, op: Op| multiply_add(ir, op).filter(|_| fuses);
        for op in body.ops(b).collect::<Vec<_>>() {
            let only_user = op.results(b).get(0).and_then(|result| result.single_use(b));
            let is_product = |&[lhs, rhs, _]: &[Value; 3]| op.operands(b) == [lhs, rhs] && op.is::<arith::MulFOp>(b);
            if only_user.and_then(|it| fused(b, it.op)).is_some_and(|it| is_product(&it)) {
                continue;
            }
            let (factors, mut operands) = (fused(b, op), Vec::new());
            for operand in factors.map_or(op.operands(b).to_vec(), Vec::from) {
                operands.push(match operand.def(b) {
                    ValueDef::Arg(block, number) if block == body => {
                        *wide.entry(operand).or_insert_with(|| argument(self, b, number))
                    }
                    _ => wide.get(&operand).copied().unwrap_or(Wide::Same(operand)),
                });
            }
            let results = if op.has(b, Trait::Terminator) {
                return operands;
            } else if let Some(index) = op.cast::<IndexOp>(b) {
                vec![self.loop_index(b, stage.loops[index.dim(b) as usize], position)]
            } else if factors.is_some() {
                let [lhs, rhs, acc] = [0, 1, 2].map(|it| self.spread(b, operands[it]));
                vec![Wide::Lanes(vector::fma(b, lhs, rhs, acc))]
            } else if let Some(pairs) =
                paired_product(b, op).filter(|_| operands.iter().any(|it| matches!(it, Wide::Lanes(_))))
            {
                // The ops that took the halves apart are left unused.
                let pairs = pairs.map(|pair| wide.get(&pair).copied().unwrap_or(Wide::Same(pair)));
                vec![self.multiply_pairs(b, pairs)]
            } else if let Some(extract) = op.cast::<ExtractOp>(b) {
                vec![self.gather(b, extract, &operands, position.live)]
            } else {
                self.apply(b, op, operands)
            };
            wide.extend(op.results(b).iter().zip(results));
        }
        unreachable!("a body ends with its terminator")
    }

    /// The even plus the odd lanes of a product of widened halves, which is how a back end knows the instruction.
    fn multiply_pairs(&mut self, b: &mut Builder, pairs: [Wide; 2]) -> Wide {
        let [narrow, wide] = [Type::I16, Type::I32].map(|element| Type::vector(b, &[2 * self.width], element));
        let [lhs, rhs] = pairs.map(|pair| {
            let pair = self.spread(b, pair);
            let halves = vector::bitcast(b, pair, narrow);
            arith::extsi(b, halves, wide)
        });
        let products = arith::muli(b, lhs, rhs);
        let lanes = |parity: i64| (0..self.width).map(|lane| 2 * lane + parity).collect::<Vec<_>>();
        let [even, odd] = [0, 1].map(|parity| vector::shuffle(b, products, products, &lanes(parity)));
        Wide::Lanes(arith::addi(b, even, odd))
    }

    fn loop_index(&mut self, b: &mut Builder, dim: Option<usize>, position: &Position) -> Wide {
        match dim {
            None => Wide::Same(self.sum(b, &[], 0)),
            Some(dim) if dim == self.lane => Wide::Ramp(self.index(b, position.at[dim])),
            Some(dim) => Wide::Same(self.index(b, position.at[dim])),
        }
    }

    /// Builds `op`, which has no regions, on other operands.
    pub(super) fn apply(&mut self, b: &mut Builder, op: Op, operands: Vec<Wide>) -> Vec<Wide> {
        let key = (op, operands);
        if let Some(results) = self.results.get(&key) {
            return results.clone();
        }
        let stays_ramp = match key.1[..] {
            [Wide::Ramp(_), Wide::Same(_)] => op.is::<AddIOp>(b) || op.is::<SubIOp>(b),
            [Wide::Same(_), Wide::Ramp(_)] => op.is::<AddIOp>(b),
            [Wide::Ramp(_)] => op.is::<IndexCastOp>(b) && [Type::INDEX, Type::I64].contains(&op.result_at(b, 0).ty(b)),
            _ => false,
        };
        let is_scalar = stays_ramp || key.1.iter().all(|operand| matches!(operand, Wide::Same(_)));
        let mut state = OpState::of(b, op);
        for (operand, &value) in state.operands.iter_mut().zip(&key.1) {
            *operand = match value {
                Wide::Same(scalar) | Wide::Ramp(scalar) if is_scalar => scalar,
                _ => self.spread(b, value),
            };
        }
        state.types.iter_mut().filter(|_| !is_scalar).for_each(|ty| *ty = self.vector_of(b, *ty));
        let kind = match (stays_ramp, is_scalar) {
            (true, _) => Wide::Ramp,
            (_, true) => Wide::Same,
            _ => Wide::Lanes,
        };
        let results: Vec<Wide> = b.create(state).results(b).iter().map(kind).collect();
        self.results.insert(key, results.clone());
        results
    }

    /// A `tensor.extract` is one load if its lanes read one element or a row, and else a load for each.
    fn gather(&mut self, b: &mut Builder, op: ExtractOp, operands: &[Wide], live: Live) -> Wide {
        let scalar = |operand: &Wide| if let Wide::Same(scalar) = *operand { Some(scalar) } else { None };
        let (source, indices) = (scalar(&operands[0]).unwrap_or(op.tensor(b)), &operands[1..]);
        let mut leading: Vec<Value> = indices.iter().map_while(scalar).collect();
        match indices[leading.len()..] {
            [] => Wide::Same(self.element(b, source, leading)),
            [Wide::Ramp(first)] => {
                leading.push(first);
                Wide::Lanes(self.row(b, source, leading, (indices.len() - 1, 1), live))
            }
            _ => Wide::Lanes(self.lane_by_lane(b, live, |run, b, lane| {
                let index = |index: &Wide| match *index {
                    Wide::Same(index) => index,
                    Wide::Ramp(first) => arith::addi(b, first, lane),
                    Wide::Lanes(all) => vector::extract(b, all, &[lane]),
                };
                let indices = indices.iter().map(index).collect();
                run.element(b, source, indices)
            })),
        }
    }
}
