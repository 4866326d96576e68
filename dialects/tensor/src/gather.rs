//! Reading and replacing the slices at a list of coordinates.

use terrace_ir::prelude::*;

use crate::resized_splat;

/// For each coordinate in `indices`, gives the slice of `source` that lies there in the dimensions `gather_dims`.
#[derive(Op)]
#[op(name = "tensor.gather", traits(NoMemoryEffect), verify, fold, result_name = "gather")]
#[op(format = "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)?
    attr-dict `:` functional-type(operands, results)")]
pub struct Gather {
    source: Operand<AnyRankedTensor>,
    indices: Operand<RankedTensorOf<IntOrIndex>>,
    gather_dims: Array<i64>,
    unique: Flag,
    result: Output<AnyRankedTensor>,
}

/// Gives `dest` with the slice at each coordinate in `indices` replaced by one of `source`: the reverse of a gather.
#[derive(Op)]
#[op(name = "tensor.scatter", traits(NoMemoryEffect), verify, result_name = "scatter")]
#[op(format = "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)?
    attr-dict `:` functional-type(operands, results)")]
pub struct Scatter {
    source: Operand<AnyRankedTensor>,
    dest: Operand<AnyRankedTensor>,
    indices: Operand<RankedTensorOf<IntOrIndex>>,
    scatter_dims: Array<i64>,
    unique: Flag,
    result: Output<AnyRankedTensor>,
}

/// Checks that `slices` is the type of the slices of `whole` at the coordinates `indices` in `dims`.
fn verify_slices(ir: &Ir, op: Op, whole: Type, indices: Type, dims: &[i64], slices: Type) -> Result<()> {
    let in_order = dims.is_sorted_by(|a, b| a < b) && dims.iter().all(|dim| (0..whole.rank(ir) as i64).contains(dim));
    ensure!(ir, op, in_order && !dims.is_empty(), "expects a rising list of dimensions of `{}`", whole.display(ir));
    let batch = indices.shape(ir).strip_suffix(&[dims.len() as i64]);
    let batch = batch.ok_or_else(|| op.error(ir, format!("expects indices whose last size is {}", dims.len())))?;
    let with_units = |unit: Option<i64>| {
        let sizes = whole
            .shape(ir)
            .iter()
            .zip(0..)
            .filter_map(|(&size, dim)| if dims.contains(&dim) { unit } else { Some(size) });
        whole.with_shape(ir, &batch.iter().copied().chain(sizes).collect::<Vec<_>>())
    };
    let (found, expected) = (slices.display(ir), with_units(Some(1)));
    let fits = slices == expected || slices == with_units(None);
    ensure!(
        ir,
        op,
        fits,
        "has slices of type `{found}`, expected `{}` or that without the indexed dimensions",
        expected.display(ir)
    );
    Ok(())
}

impl Verify for GatherOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (whole, indices) = (self.source(ir).ty(ir), self.indices(ir).ty(ir));
        verify_slices(ir, *self, whole, indices, self.gather_dims(ir), self.result(ir).ty(ir))
    }
}

impl Fold for GatherOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        resized_splat(ir, constants[0], self.result(ir).ty(ir))
    }
}

impl Verify for ScatterOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (whole, indices) = (self.dest(ir).ty(ir), self.indices(ir).ty(ir));
        ensure!(ir, self, self.unique(ir), "must promise that its coordinates are `unique`");
        ensure!(ir, self, self.result(ir).ty(ir) == whole, "expects a result of the destination's type");
        verify_slices(ir, *self, whole, indices, self.scatter_dims(ir), self.source(ir).ty(ir))
    }
}
