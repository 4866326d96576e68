//! Rewrites that leave a kernel in its own dialects, but without what SPIR-V cannot express.

mod accesses;
mod arguments;
mod branches;
mod views;

use terrace_ir::prelude::*;
use terrace_vector_passes::{ConvertVectorToScf, UnrollVectors};

pub use self::arguments::FlattenKernelArgs;
pub use self::branches::StructureBranches;
pub use self::views::FlattenMemRefs;

/// Leaves of the `vector` dialect only ops on the lanes of values.
pub(crate) fn simplify_vectors(ir: &mut Ir, root: Op, cx: &mut PassContext) -> Result<()> {
    if root.walk(ir).any(|op| op.belongs_to(ir, &terrace_vector::DIALECT)) {
        ConvertVectorToScf::default().run(ir, root, cx)?;
        UnrollVectors::default().run(ir, root, cx)?;
    }
    accesses::scalarize(ir, root)
}

/// The memref type that has one dimension of `length` elements, and is otherwise like `ty`.
fn flat_type(ctx: &Context, ty: Type, length: i64) -> Type {
    terrace_memref::type_like(ctx, ty, &[length], None)
}

/// Builds a view of the first `length` elements of the buffer behind `source`.
fn flat_view(b: &mut Builder, source: Value, length: IndexValue) -> Value {
    let ty = flat_type(b, source.ty(b), length.or_dynamic());
    terrace_memref::reinterpret_cast(b, source, &Slice::from_origin(&[length]), ty)
}

/// Builds the strides of a memref without gaps that has `sizes`, whose last dimension has the stride `innermost`.
fn dense_strides(b: &mut Builder, sizes: &[Value], innermost: Value) -> Vec<Value> {
    let mut strides = vec![innermost; sizes.len()];
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = product(b, strides[dim], sizes[dim]);
    }
    strides
}

fn product(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    let product = terrace_arith::muli(b, lhs, rhs);
    b.folded(product)
}

fn sum(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    let sum = terrace_arith::addi(b, lhs, rhs);
    b.folded(sum)
}
