//! Ops that tell bufferization where a tensor is to live.

use terrace_ir::indexing::{refined_sizes, verify_dynamic_sizes};
use terrace_ir::prelude::*;
use terrace_ir::shapes_compatible;

/// Gives a tensor that will have a buffer of its own. Its elements are those of `copy`, or else unspecified.
#[derive(Op)]
#[op(name = "bufferization.alloc_tensor", interfaces(ResultSizes), verify, canonicalize = patterns)]
#[op(format = "`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)?
    attr-dict `:` type($result)")]
pub struct AllocTensor {
    dynamic_sizes: Vec<Operand<Index>>,
    #[type_of(result)]
    copy: Option<Operand<AnyRankedTensor>>,
    size_hint: Option<Operand<Index>>,
    memory_space: Option<Attr>,
    #[effects(allocate)]
    result: Output<AnyRankedTensor>,
}

impl Verify for AllocTensorOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        if self.copy(ir).is_none() {
            return verify_dynamic_sizes(ir, *self, self.result(ir).ty(ir), self.dynamic_sizes(ir));
        }
        ensure!(ir, self, self.dynamic_sizes(ir).is_empty(), "takes its sizes from the tensor that it copies");
        Ok(())
    }
}

impl ResultSizes for AllocTensorOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        let copied = self.copy(ir).map(|source| Size::Of(source, dim));
        copied.or_else(|| Size::among(ir, self.result(ir).ty(ir), self.dynamic_sizes(ir), dim))
    }
}

fn patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: AllocTensorOp| {
        refined_sizes(ir, op.result(ir).ty(ir), op.dynamic_sizes(ir)).ok_or(Declined("no size is constant"))
    };
    set.add_fn("constant sizes of an allocated tensor", find, |b, op: AllocTensorOp, sizes: Vec<IndexValue>| {
        let (shape, values) = IndexValue::split(&sizes);
        op.set_dynamic_sizes(b, &values);
        terrace_tensor::refine_result(b, op.result(b), &shape);
        Ok(())
    });
}

/// Frees the buffer of a tensor, which may not be used afterwards.
#[derive(Op)]
#[op(name = "bufferization.dealloc_tensor", format = "$tensor attr-dict `:` type($tensor)")]
pub struct DeallocTensor {
    tensor: Operand<AnyTensor>,
}

/// Puts `source` into a buffer, or into the future buffer of a tensor, which is then the result.
#[derive(Op)]
#[op(name = "bufferization.materialize_in_destination", traits(SameOperandsElementType), verify)]
#[op(interfaces(DestinationStyle, MemoryEffects))]
#[op(format = "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest
    attr-dict `:` functional-type(operands, results)")]
pub struct MaterializeInDestination {
    source: Operand<AnyTensor>,
    dest: Operand<Or<AnyTensor, AnyRankedOrUnrankedMemRef>>,
    restrict: Flag,
    writable: Flag,
    result: Option<Output<AnyTensor>>,
}

impl DestinationStyle for MaterializeInDestinationOp {
    fn init_operands(self, _: &Ir) -> std::ops::Range<usize> {
        1..2
    }
}

impl MemoryEffects for MaterializeInDestinationOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        effects.extend(self.result(ir).is_none().then(|| Effect::write(self.dest(ir))));
    }
}

impl Verify for MaterializeInDestinationOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (source, dest) = (self.source(ir).ty(ir), self.dest(ir).ty(ir));
        ensure!(
            ir,
            self,
            self.writable(ir) == dest.is_memref(ir),
            "must be `writable` exactly if it writes to a memref"
        );
        ensure!(ir, self, !self.restrict(ir) || dest.is_memref(ir), "can only be `restrict` if it writes to a memref");
        let fits = match (source.ranked_shape(ir), dest.ranked_shape(ir)) {
            (Some(a), Some(b)) => shapes_compatible(a, b),
            (a, b) => a == b,
        };
        ensure!(ir, self, fits, "cannot put a `{}` into a `{}`", source.display(ir), dest.display(ir));
        Ok(())
    }
}
