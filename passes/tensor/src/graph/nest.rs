//! A structured op on tensors as plain data, which a rewrite edits and then builds as a `linalg.generic`.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, LinalgOp, looped_shape};
use terrace_tensor as tensor;

use crate::shaped::can_slice;

/// An operand, with the map that picks its element at each point.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Access {
    pub(crate) value: Value,
    pub(crate) map: AffineMap,
}

impl Access {
    /// The loop that runs along the operand's last dimension.
    pub(crate) fn last_loop(self, ir: &Ir) -> Option<usize> {
        self.map.results(ir).iter().rev().find_map(|expr| expr.as_dim(ir))
    }
}

/// How an op uses its operands, which decides what is worth folding into it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Each point writes an element of its own.
    Elementwise,
    /// Points are combined, and no input that runs along a reduction is reused against another.
    Reduction,
    /// Two inputs share a reduction, and one of them is read many times.
    Contraction,
    /// Some index is computed, as in a convolution.
    Windowed,
}

impl Kind {
    /// Whether the op becomes a kernel that keeps its results in registers, where the op after it can finish them.
    pub(crate) fn is_heavy(self) -> bool {
        matches!(self, Self::Contraction | Self::Windowed)
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Nest {
    pub(crate) inputs: Vec<Access>,
    pub(crate) inits: Vec<Access>,
    pub(crate) iterators: Vec<IteratorType>,
}

impl Nest {
    pub(crate) fn of(ir: &Ir, op: LinalgOp) -> Result<Self, Declined> {
        let plain = op.operand_types(ir).all(|ty| can_slice(ir, ty) && !ty.is_vector(ir));
        require(plain && !op.results(ir).is_empty(), "the op is not on plain tensors")?;
        let accesses = op.operands(ir).iter().zip(op.indexing_maps(ir));
        let mut inputs: Vec<_> = accesses.map(|(&value, map)| Access { value, map }).collect();
        let inits = inputs.split_off(op.input_count(ir));
        Ok(Self { inputs, inits, iterators: op.iterator_types(ir) })
    }

    /// The op that gives `value`, if it is one that [`of`](Self::of) accepts.
    pub(crate) fn producing(ir: &Ir, value: Value) -> Result<(LinalgOp, Self), Declined> {
        let op = value.defined_by::<LinalgOp>(ir).ok_or("no structured op gives the value")?;
        Ok((op, Self::of(ir, op)?))
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = Access> + Clone {
        self.inputs.iter().chain(&self.inits).copied()
    }

    pub(crate) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Access> {
        self.inputs.iter_mut().chain(&mut self.inits)
    }

    pub(crate) fn reduces(&self, dim: usize) -> bool {
        self.iterators[dim] == IteratorType::Reduction
    }

    pub(crate) fn kind(&self, ir: &Ir) -> Kind {
        let loops = 0..self.iterators.len();
        if !self.operands().all(|it| it.map.is_projected_permutation_with_zeros(ir)) {
            return Kind::Windowed;
        }
        if !loops.clone().any(|dim| self.reduces(dim)) && self.inits.iter().all(|it| it.map.is_permutation(ir)) {
            return Kind::Elementwise;
        }
        let contracts = |dim: usize| {
            let mut along = self.inputs.iter().filter(|it| it.map.uses_dim(ir, dim));
            along.clone().count() > 1 && along.any(|it| it.map.unused_dims(ir).contains(&true))
        };
        if loops.filter(|&dim| self.reduces(dim)).any(contracts) { Kind::Contraction } else { Kind::Reduction }
    }

    /// Whether an input that spans all loops is the result of a [heavy](Kind::is_heavy) op.
    pub(crate) fn follows_heavy_op(&self, ir: &Ir) -> bool {
        let is_heavy = |value: Value| Self::producing(ir, value).is_ok_and(|(_, nest)| nest.kind(ir).is_heavy());
        self.inputs.iter().any(|it| it.map.is_permutation(ir) && is_heavy(it.value))
    }

    /// Whether the loop `dim` runs along the last dimension of each operand that has it.
    pub(crate) fn is_contiguous_along(&self, ir: &Ir, dim: usize) -> bool {
        self.operands().all(|it| it.last_loop(ir) == Some(dim) || !it.map.uses_dim(ir, dim))
    }

    /// Whether no loop is contiguous in all operands.
    pub(crate) fn transposes(&self, ir: &Ir) -> bool {
        let mut loops = 0..self.iterators.len();
        !loops.is_empty() && !loops.any(|dim| self.is_contiguous_along(ir, dim))
    }

    /// Whether some operand gives each loop its size, and no two disagree.
    pub(crate) fn sizes_its_loops(&self, ir: &Ir) -> bool {
        let mut sizes = vec![None; self.iterators.len()];
        for access in self.operands() {
            for (expr, &size) in access.map.results(ir).iter().zip(looped_shape(ir, access.value.ty(ir))) {
                match expr.as_dim(ir).map(|dim| &mut sizes[dim]) {
                    Some(known @ (None | Some(DYNAMIC))) => *known = Some(size),
                    Some(&mut Some(known)) if size != known && size != DYNAMIC => return false,
                    _ => {}
                }
            }
        }
        !sizes.contains(&None)
    }

    /// Builds the op and gives its results. What `body` builds and does not need is erased.
    pub(crate) fn build(&self, b: &mut Builder, body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>) -> Vec<Value> {
        let values = |list: &[Access]| list.iter().map(|it| it.value).collect::<Vec<_>>();
        let maps: Vec<_> = self.operands().map(|it| it.map).collect();
        let op = linalg::generic(b, &values(&self.inputs), &values(&self.inits), &maps, &self.iterators, body);
        for inner in op.region(b).ops(b).rev().collect::<Vec<_>>() {
            if inner.is_trivially_dead(b) {
                b.erase_op(inner);
            }
        }
        op.results(b).to_vec()
    }
}

/// Gives `op`, which `nest` describes, one more input, whose elements take the place of a value of its body.
pub(crate) fn add_input(b: &mut Builder, op: LinalgOp, mut nest: Nest, input: Access, replaced: Value) {
    let (body, loc, ty) = (op.body(b), b.loc(), replaced.ty(b));
    let element = b.insert_arg(body, nest.inputs.len(), ty, loc);
    b.replace_all_uses(replaced, element);
    nest.inputs.push(input);
    let results = nest.build(b, |b, elements| op.copy_body(b, elements, |b, dim| linalg::index(b, dim as i64)));
    b.replace_op(*op, &results);
}

/// The index that `expr`, a loop or zero, stands for.
pub(crate) fn index_of(b: &mut Builder, expr: AffineExpr) -> Value {
    match expr.as_dim(b) {
        Some(dim) => linalg::index(b, dim as i64),
        None => arith::const_index(b, 0),
    }
}

/// Replaces the results of `op` with `values`, through casts where those tell more or less about their sizes.
pub(crate) fn replace(b: &mut Builder, op: Op, values: &[Value]) {
    let types: Vec<Type> = op.result_types(b).collect();
    let values: Vec<_> = values.iter().zip(types).map(|(&value, ty)| tensor::cast_if_needed(b, value, ty)).collect();
    b.replace_op(op, &values);
}

/// The position of the input whose elements are all that `op` yields, if it computes nothing.
pub(crate) fn moved_input(ir: &Ir, op: LinalgOp) -> Option<usize> {
    let (body, &[yielded]) = (op.body(ir), op.yielded(ir)) else { return None };
    let position = body.args(ir)[..op.input_count(ir)].iter().position(|&arg| arg == yielded);
    position.filter(|_| body.first_op(ir) == body.last_op(ir))
}
