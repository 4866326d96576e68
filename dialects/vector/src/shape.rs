//! The dimensions of vector types, and positions in them.

use terrace_ir::prelude::*;

type_constraint!(pub(crate) NonZeroRank, "vector of rank 1 or more", |ctx, ty| ty.is_vector(ctx) && ty.rank(ctx) > 0);
type_constraint!(pub(crate) Fixed, "vector of fixed length", |ctx, ty| {
    ty.is_vector(ctx) && ty.scalable_dims(ctx).is_empty()
});

/// A dimension: its size, and whether that is multiplied by `vscale`.
pub(crate) type Dim = (i64, bool);

/// The dimensions of a vector type; none for a scalar.
pub(crate) fn dims(ctx: &Context, ty: Type) -> Vec<Dim> {
    let scalable = ty.scalable_dims(ctx);
    ty.shape(ctx).iter().enumerate().map(|(i, &size)| (size, scalable.get(i) == Some(&true))).collect()
}

pub(crate) fn vector_of(ctx: &Context, dims: &[Dim], element: Type) -> Type {
    let (shape, scalable): (Vec<i64>, Vec<bool>) = dims.iter().copied().unzip();
    Type::new(ctx, TypeKind::Vector { shape: &shape, scalable: &scalable, element })
}

/// A vector of `dims`, or the element itself if there are none.
pub(crate) fn vector_or_scalar(ctx: &Context, dims: &[Dim], element: Type) -> Type {
    if dims.is_empty() { element } else { vector_of(ctx, dims, element) }
}

/// The element of a vector type; any other type, even a shaped one, is its own.
pub(crate) fn lane_type(ctx: &Context, ty: Type) -> Type {
    if ty.is_vector(ctx) { ty.element(ctx) } else { ty }
}

/// Checks that all of `values` are scalars or vectors with one element type.
pub(crate) fn same_lanes(ir: &Ir, op: Op, values: &[Value]) -> Result<()> {
    for pair in values.windows(2) {
        let [a, b] = [pair[0], pair[1]].map(|value| lane_type(ir, value.ty(ir)));
        ensure!(ir, op, a == b, "mixes the element types {} and {}", a.display(ir), b.display(ir));
    }
    Ok(())
}

/// Checks that `value`, which messages call `what`, has the type `expected`.
pub(crate) fn has_type(ir: &Ir, op: Op, what: &str, value: Value, expected: Type) -> Result<()> {
    let found = value.ty(ir);
    ensure!(ir, op, found == expected, "expected {what} of type {}, found {}", expected.display(ir), found.display(ir));
    Ok(())
}

/// The row-major number of `position` in `shape`.
pub(crate) fn linearize(shape: &[i64], position: &[i64]) -> i64 {
    shape.iter().zip(position).fold(0, |number, (size, index)| number * size + index)
}

/// The position in `shape` that has the row-major number `number`.
pub(crate) fn delinearize(shape: &[i64], mut number: i64) -> Vec<i64> {
    let mut position = vec![0; shape.len()];
    for (index, size) in position.iter_mut().zip(shape).rev() {
        (*index, number) = (number % size, number / size);
    }
    position
}

/// All positions in a static shape, in row-major order. The empty shape has one.
pub fn positions(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    (0..terrace_ir::element_count(shape).unwrap_or(0)).map(|number| delinearize(shape, number))
}
