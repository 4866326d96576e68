//! Where the size of a dimension comes from.

use crate::def::{Folded, OpView};
use crate::interfaces::DestinationStyleOp;
use crate::{Attr, DYNAMIC, IndexValue, Ir, Op, Result, Type, Value, ValueDef, ensure, interface};

/// How many producers [`Size::of`] looks through. In unreachable code they may form a cycle.
const MAX_STEPS: usize = 1000;

/// The size of a dimension, in terms of things that exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// A number or a value.
    Known(IndexValue),
    /// That of a dimension of a tensor or memref.
    Of(Value, usize),
}

/// An op that can tell the sizes of its results. An op of destination style need not.
#[interface]
pub trait ResultSizes {
    /// The size of a dynamic dimension of a ranked result, unless it would have to be computed.
    ///
    /// It may only name values that are available before the op. That of a tensor is not told by a memref's.
    fn result_size(self, ir: &Ir, result: usize, dim: usize) -> Option<Size>;
}

impl Size {
    /// The size of a dimension of `value`, traced back as far as its producers tell.
    pub fn of(ir: &Ir, mut value: Value, mut dim: usize) -> Size {
        for _ in 0..MAX_STEPS {
            match Self::step(ir, value, dim) {
                Some(Size::Known(size)) => return Size::Known(size.folded(ir)),
                Some(Size::Of(earlier, position)) => (value, dim) = (earlier, position),
                None => break,
            }
        }
        Size::Of(value, dim)
    }

    /// What `index` is the size of, in the form that [`Size::of`] gives.
    pub fn of_index(ir: &Ir, index: IndexValue) -> Size {
        let op = index.as_value().and_then(|value| value.defined_by::<SizeQueryOp>(ir));
        op.and_then(|op| op.queried(ir)).map_or(Size::Known(index.folded(ir)), |(value, dim)| Self::of(ir, value, dim))
    }

    fn step(ir: &Ir, value: Value, dim: usize) -> Option<Size> {
        let size = *value.ty(ir).shape(ir).get(dim)?;
        if size != DYNAMIC {
            return Some(Size::Known(size.into()));
        }
        let ValueDef::Result(op, result) = value.def(ir) else { return None };
        if let Some(op) = op.cast::<ResultSizesOp>(ir) {
            return op.result_size(ir, result, dim);
        }
        let init = op.cast::<DestinationStyleOp>(ir)?.tensor_inits(ir).nth(result)?;
        Some(Size::Of(op.operand(ir, init), dim))
    }

    /// The size of dimension `dim` of `ty`, whose dynamic sizes are `values`.
    pub fn among(ir: &Ir, ty: Type, values: &[Value], dim: usize) -> Option<Size> {
        let position = ty.shape(ir)[..dim].iter().filter(|&&size| size == DYNAMIC).count();
        values.get(position).map(|&value| Size::Known(value.into()))
    }
}

/// An op that gives the size of the dimension of its first operand that its second operand names.
#[interface]
pub trait SizeQuery {
    /// The tensor or memref and the dimension, if that is a constant and is not known to be out of range.
    fn queried(self, ir: &Ir) -> Option<(Value, usize)> {
        let (source, dim) = (self.operand(ir, 0), usize::try_from(self.operand(ir, 1).constant_i64(ir)?).ok()?);
        source.ty(ir).ranked_shape(ir).is_none_or(|shape| dim < shape.len()).then_some((source, dim))
    }

    /// Another tensor or memref, and a dimension of it that has the same size, if the producers tell of one.
    fn traced(self, ir: &Ir) -> Option<(Value, usize)> {
        let (source, dim) = self.queried(ir)?;
        let Size::Of(origin, position) = Size::of(ir, source, dim) else { return None };
        (origin != source).then_some((origin, position))
    }

    /// Whether the dimension is known to exist.
    fn is_in_range(self, ir: &Ir) -> bool {
        self.queried(ir).is_some_and(|(source, dim)| dim < source.ty(ir).rank(ir))
    }
}

/// The fold of a [`SizeQuery`], which also looks through a `Cast` from a ranked source.
pub fn fold_size_query<Cast: OpView>(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let source = op.operand(ir, 0);
    let dim = constants[1].and_then(|dim| usize::try_from(dim.as_i64(ir)?).ok());
    let origin = match dim.map(|dim| Size::of(ir, source, dim)) {
        Some(Size::Known(IndexValue::Static(size))) => return Some(Attr::index(ir, size).into()),
        Some(Size::Known(IndexValue::Dynamic(size))) => return Some(size.into()),
        Some(Size::Of(origin, position)) if origin != source && Some(position) == dim => origin,
        _ => Some(source.defined_by::<Cast>(ir)?.op().operand(ir, 0)).filter(|it| it.ty(ir).rank(ir) > 0)?,
    };
    (origin != source).then(|| Folded::InPlace(Box::new(move |ir| ir.set_operand(op, 0, origin))))
}

/// The row-major position of an element, if its indices are known and within `shape`.
pub fn element_position(shape: &[i64], indices: impl IntoIterator<Item = Option<i64>>) -> Option<usize> {
    let step = |outer: i64, (&size, index): (&i64, Option<i64>)| {
        outer.checked_mul(size)?.checked_add(index.filter(|index| (0..size).contains(index))?)
    };
    shape.iter().zip(indices).try_fold(0, step)?.try_into().ok()
}

/// The sizes of `ty`, whose dynamic sizes are `values`, if that makes some of them static.
pub fn refined_sizes(ir: &Ir, ty: Type, values: &[Value]) -> Option<Vec<IndexValue>> {
    let is_constant = |&value: &Value| IndexValue::Dynamic(value).folded_size(ir).as_static().is_some();
    if !values.iter().any(is_constant) {
        return None;
    }
    let sizes: Vec<_> = IndexValue::merge(ty.shape(ir), values).iter().map(|size| size.folded_size(ir)).collect();
    let known: Vec<_> = sizes.iter().filter_map(|size| size.as_static()).collect();
    crate::element_count(&known).map(|_| sizes)
}

/// Checks that `op` has a value for each dynamic size of `ty`.
pub fn verify_dynamic_sizes(ir: &Ir, op: Op, ty: Type, values: &[Value]) -> Result<()> {
    let (found, expected) = (values.len(), ty.dynamic_dim_count(ir));
    ensure!(ir, op, found == expected, "has {found} dynamic sizes, but `{}` needs {expected}", ty.display(ir));
    Ok(())
}

/// Checks that `op` has an index for each dimension of `indexed`.
pub fn verify_indices(ir: &Ir, op: Op, indexed: Value, indices: &[Value]) -> Result<()> {
    let (found, ty) = (indices.len(), indexed.ty(ir));
    ensure!(ir, op, found == ty.rank(ir), "has {found} indices, but `{}` has rank {}", ty.display(ir), ty.rank(ir));
    Ok(())
}
