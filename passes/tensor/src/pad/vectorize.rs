//! `linalg-vectorize-padding`: a transfer that reads beyond the end of a tensor pads it.

use terrace_arith as arith;
use terrace_ir::indexing::kept;
use terrace_ir::prelude::*;
use terrace_tensor::{self as tensor, InsertSliceOp, PadOp};
use terrace_vector::{TransferReadOp, TransferWriteOp};

use super::border_value;

/// Turns each small `tensor.pad` of a static shape, which adds one value at the ends, into a read and a write of a vector.
///
/// Where a `tensor.insert_slice` has the pad as its source, the vector is written straight to its destination.
#[derive(Pass, Debug)]
#[pass(name = "linalg-vectorize-padding")]
#[non_exhaustive]
pub struct VectorizePadding {
    /// The most elements in a vector.
    #[pass(default = 1024)]
    pub max_elements: i64,
}

impl Run for VectorizePadding {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.post_order(ir) {
            if let Some(op) = Some(op).filter(|op| !op.is_erased(ir)).and_then(|op| op.cast(ir))
                && self.fits(ir, op)
            {
                vectorize(&mut Builder::before(ir, *op), op);
            }
        }
        Ok(())
    }
}

impl VectorizePadding {
    fn fits(&self, ir: &Ir, op: PadOp) -> bool {
        let ty = op.result(ir).ty(ir);
        ty.element_count(ir).is_some_and(|count| (1..=self.max_elements).contains(&count))
            && (ty.element(ir).is_int_or_index(ir) || ty.element(ir).is_float(ir))
            && op.low_sizes(ir).iter().all(|low| low.constant(ir) == Some(0))
            && op.uniform_value(ir).is_some()
    }
}

fn vectorize(b: &mut Builder, op: PadOp) {
    let (source, padded, border) = (op.source(b), op.result(b), border_value(b, op));
    let (shape, element) = (padded.ty(b).shape(b), padded.ty(b).element(b));
    let (origin, identity) = (vec![arith::const_index(b, 0); shape.len()], AffineMap::identity(b, shape.len()));
    let is_whole: Vec<bool> = source.ty(b).shape(b).iter().zip(shape).map(|(own, padded)| own == padded).collect();
    let (ty, in_bounds) = (Type::vector(b, shape, element), vec![true; shape.len()]);
    let vector = TransferReadOp::build(b, source, &origin, identity, border, None, &is_whole, ty).vector(b);
    let write = |b: &mut Builder, dest: Value, corner: &[Value], map: AffineMap| {
        TransferWriteOp::build(b, vector, dest, corner, map, None, &in_bounds).result_at(b, 0)
    };
    // An op that has the pad as its destination keeps what lies outside its slice, so it needs the padded tensor.
    let as_source = |it: Use| it.op.cast::<InsertSliceOp>(b).filter(|_| it.position == 0);
    let inserts: Vec<_> = padded.uses(b).filter_map(as_source).filter(|it| it.slice(b).has_unit_strides(b)).collect();
    for insert in inserts {
        let (dest, b) = (insert.dest(b), &mut Builder::before(b, *insert));
        let (offsets, dims) = (insert.slice(b).offsets, (0..dest.ty(b).rank(b)).collect::<Vec<_>>());
        let map = AffineMap::projection(b, dims.len(), kept(&dims, &insert.dropped_dims(b)));
        let corner = arith::index_values(b, &offsets);
        let written = write(b, dest, &corner, map);
        b.replace_op(*insert, &[written]);
    }
    if !padded.is_unused(b) {
        let empty = tensor::empty_like(b, padded);
        let written = write(b, empty, &origin, identity);
        b.replace_all_uses(padded, written);
    }
    b.erase_op(*op);
}
