//! What the body of a structured op costs, and whether it can work on many iterations at once.

use foldhash::HashSet;
use terrace_arith::{AddFOp, MulFOp};
use terrace_ir::prelude::*;
use terrace_linalg::{IndexOp, LinalgOp};
use terrace_tensor::ExtractOp;

use super::Stage;
use super::paired::{PAIRED_PRODUCT_OPS, paired_product};

/// About how many instructions a polynomial for `exp` and its kin takes.
const POLYNOMIAL: usize = 20;

/// Whether machines have vectors of `ty`.
pub(crate) fn suits_lanes(ty: Type) -> bool {
    let floats = [Type::F16, Type::BF16, Type::F32, Type::F64];
    floats.contains(&ty) || [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::INDEX].contains(&ty)
}

/// The two factors and the accumulator, if `op` adds a product that nothing else uses to an argument of the body.
pub(crate) fn multiply_add(ir: &Ir, op: Op) -> Option<[Value; 3]> {
    let add = op.cast::<AddFOp>(ir)?;
    [(add.lhs(ir), add.rhs(ir)), (add.rhs(ir), add.lhs(ir))].into_iter().find_map(|(product, acc)| {
        let mul = product.defined_by::<MulFOp>(ir).filter(|_| product.single_use(ir).is_some())?;
        let is_local = mul.parent_block(ir) == op.parent_block(ir);
        (is_local && acc.defining_op(ir).is_none()).then(|| [mul.lhs(ir), mul.rhs(ir), acc])
    })
}

impl Stage {
    /// The values of the body that change from one iteration of the loop `dim` to the next.
    pub(crate) fn varying(&self, ir: &Ir, dim: usize) -> HashSet<Value> {
        let body = self.op.body(ir);
        // An accumulator changes along a reduction too.
        let is_own = self.loops.contains(&Some(dim));
        let varies = |position: usize| self.operands[position].uses(dim) || (is_own && position >= self.input_count);
        let mut varying: HashSet<Value> =
            (0..self.operands.len()).filter(|&it| varies(it)).map(|it| body.arg(ir, it)).collect();
        for op in body.ops(ir) {
            let counts = op.cast::<IndexOp>(ir).is_some_and(|index| self.loops[index.dim(ir) as usize] == Some(dim));
            if counts || op.operands(ir).iter().any(|operand| varying.contains(operand)) {
                varying.extend(op.results(ir));
            }
        }
        varying
    }

    /// Whether the body can run for several iterations of the loop `dim` at once.
    pub(crate) fn widens(&self, ir: &Ir, dim: usize) -> bool {
        let (body, varying) = (self.op.body(ir), self.varying(ir, dim));
        let is_scalar = |ty: Type| suits_lanes(ty) || (ty.is_signless_int(ir) && ty.int_width(ir) <= Some(64));
        let widens = |op: Op| {
            if let Some(extract) = op.cast::<ExtractOp>(ir) {
                return !varying.contains(&extract.tensor(ir)) && suits_lanes(op.result_at(ir, 0).ty(ir));
            }
            // Lanes beyond the end of a loop compute on padding, so nothing may trap.
            op.has(ir, Trait::Elementwise)
                && op.is_pure(ir)
                && op.operand_types(ir).chain(op.result_types(ir)).all(is_scalar)
        };
        let mut ops = body.ops(ir).rev().skip(1).filter(|op| op.operands(ir).iter().any(|it| varying.contains(it)));
        body.args(ir).iter().all(|arg| !varying.contains(arg) || suits_lanes(arg.ty(ir))) && ops.all(widens)
    }

    /// About how many instructions one run of the body takes.
    pub(crate) fn weight(&self, ir: &Ir) -> usize {
        let weigh = |op: Op| match op.name(ir) {
            _ if op.has(ir, Trait::ConstantLike) || op.has(ir, Trait::Terminator) || multiply_add(ir, op).is_some() => {
                0
            }
            "math.absf" | "math.absi" | "math.fma" | "math.floor" | "math.ceil" | "math.roundeven"
            | "math.copysign" => 1,
            "math.sqrt" | "math.rsqrt" | "arith.divf" | "arith.maximumf" | "arith.minimumf" | "tensor.extract" => 3,
            name if name.starts_with("math.") => POLYNOMIAL,
            _ => 1,
        };
        let ops = self.op.body(ir).ops(ir);
        let paired = ops.clone().filter(|&op| paired_product(ir, op).is_some()).count();
        ops.map(weigh).sum::<usize>().saturating_sub(paired * (PAIRED_PRODUCT_OPS - 1))
    }
}

/// What the lanes of a partial result start from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    /// The init, which may be met any number of times.
    Init,
    Zero,
    One,
}

/// The associative and commutative op with which a reduction takes a term into one of its results.
#[derive(Clone, Copy)]
pub(crate) struct Combiner {
    pub(crate) op: Op,
    pub(crate) start: Start,
}

impl Combiner {
    /// The combiner of each result, if the terms may be met in any order. With `strict_fp`, floats that are rounded may
    /// not.
    pub(crate) fn of_each(ir: &Ir, op: LinalgOp, strict_fp: bool) -> Option<Vec<Self>> {
        let accumulators = &op.body(ir).args(ir)[op.input_count(ir)..];
        let combiner = |(acc, result): (&Value, &Value)| {
            let op = acc.single_use(ir)?.op;
            let start = match op.name(ir).strip_prefix("arith.")? {
                "maximumf" | "minimumf" | "maxnumf" | "minnumf" | "maxsi" | "minsi" | "maxui" | "minui" | "andi"
                | "ori" => Start::Init,
                "addf" | "mulf" if strict_fp => return None,
                "addf" | "addi" | "xori" => Start::Zero,
                "mulf" | "muli" => Start::One,
                _ => return None,
            };
            // In another order, a sum might overflow that is promised not to.
            let may_wrap = op.attr(ir, "overflowFlags").is_none();
            (may_wrap && result.defining_op(ir) == Some(op) && result.single_use(ir).is_some())
                .then_some(Self { op, start })
        };
        accumulators.iter().zip(op.yielded(ir)).map(combiner).collect()
    }
}
