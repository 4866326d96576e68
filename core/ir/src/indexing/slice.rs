//! Rectangular parts of a tensor or memref, and the unit dimensions that their types may leave out.

use super::verify_index_list;
use crate::fields::Array;
use crate::{Attr, DYNAMIC, IndexValue, Ir, Result, Value, dynamic_add, dynamic_mul, ensure, interface};

/// For each dimension, `size` elements from `offset` on, `stride` apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slice {
    /// The first index in each dimension.
    pub offsets: Vec<IndexValue>,
    /// How many elements are taken in each dimension.
    pub sizes: Vec<IndexValue>,
    /// The step in each dimension.
    pub strides: Vec<IndexValue>,
}

impl Slice {
    /// A slice with unit strides.
    pub fn new(offsets: &[IndexValue], sizes: &[IndexValue]) -> Self {
        Self { offsets: offsets.into(), sizes: sizes.into(), strides: vec![1.into(); sizes.len()] }
    }

    /// The slice of these sizes that starts at the first element.
    pub fn from_origin(sizes: &[IndexValue]) -> Self {
        Self::new(&vec![0.into(); sizes.len()], sizes)
    }

    /// The sizes as a shape.
    pub fn shape(&self) -> Vec<i64> {
        self.sizes.iter().map(|size| size.or_dynamic()).collect()
    }

    /// The operands and the arrays in which an op holds the offsets, the sizes and the strides.
    pub fn split(&self) -> ([Vec<Value>; 3], [Vec<i64>; 3]) {
        let [a, b, c] = [&self.offsets, &self.sizes, &self.strides].map(|list| IndexValue::split(list));
        ([a.1, b.1, c.1], [a.0, b.0, c.0])
    }

    /// The same slice with constant values made static, but for negative offsets and sizes, which no op may hold.
    pub fn folded(&self, ir: &Ir) -> Self {
        Self {
            offsets: self.offsets.iter().map(|it| it.folded_size(ir)).collect(),
            sizes: self.sizes.iter().map(|it| it.folded_size(ir)).collect(),
            strides: self.strides.iter().map(|it| it.folded(ir)).collect(),
        }
    }

    /// Whether two slices are known to be the same.
    pub fn same_as(&self, ir: &Ir, other: &Slice) -> bool {
        self == other || self.folded(ir) == other.folded(ir)
    }

    /// Whether it starts at the first element and has unit strides.
    pub fn is_prefix(&self, ir: &Ir) -> bool {
        self.offsets.iter().all(|offset| offset.constant(ir) == Some(0)) && self.has_unit_strides(ir)
    }

    /// Whether every stride is one.
    pub fn has_unit_strides(&self, ir: &Ir) -> bool {
        self.strides.iter().all(|stride| stride.constant(ir) == Some(1))
    }

    /// Whether it is known to be all of `value`.
    pub fn covers(&self, ir: &Ir, value: Value) -> bool {
        let whole = |(dim, &size)| super::Size::of_index(ir, size) == super::Size::of(ir, value, dim);
        self.is_prefix(ir) && self.sizes.iter().enumerate().all(whole)
    }

    /// Whether it is known to have no element in common with `other`, a slice of the same thing.
    pub fn is_disjoint_from(&self, ir: &Ir, other: &Slice) -> bool {
        let (a, b) = (self.folded(ir), other.folded(ir));
        let apart = |dim| {
            let (a, b) = (a.extent(dim)?, b.extent(dim)?);
            Some(a.0.max(a.1) < b.0.min(b.1) || b.0.max(b.1) < a.0.min(a.1))
        };
        (0..self.sizes.len()).any(|dim| apart(dim) == Some(true))
    }

    /// The first and the last index in a dimension, if they are static and there are any.
    fn extent(&self, dim: usize) -> Option<(i64, i64)> {
        let (first, size) = (self.offsets[dim].as_static()?, self.sizes[dim].as_static().filter(|&size| size > 0)?);
        let last = dynamic_add(first, dynamic_mul(size - 1, self.strides[dim].or_dynamic()));
        (last != DYNAMIC).then_some((first, last))
    }

    /// Says how the static parts of the slice reach outside `shape`, if they do.
    pub fn overrun(&self, shape: &[i64]) -> Option<String> {
        shape.iter().enumerate().filter(|&(_, &size)| size != DYNAMIC).find_map(|(dim, &size)| {
            let first = self.offsets[dim].as_static()?;
            let last = self.extent(dim).map_or(first, |(_, last)| last);
            let outside = [first, last].into_iter().find(|index| !(0..size).contains(index))?;
            Some(format!("reaches index {outside} in dimension {dim}, which has size {size}"))
        })
    }
}

/// An op that holds a [`Slice`]: in its last three operand fields, and in its first three attributes.
#[interface]
pub trait Slicing {
    /// The slice.
    fn slice(self, ir: &Ir) -> Slice {
        let [offsets, sizes, strides] =
            slice_lists(ir, *self).map(|(numbers, values)| IndexValue::merge(numbers, values));
        Slice { offsets, sizes, strides }
    }

    /// Changes the slice, and no type.
    fn set_slice(self, ir: &mut Ir, slice: &Slice) {
        let ((values, numbers), first) = (slice.split(), self.def(ir).operands.len() - 3);
        for list in 0..3 {
            ir.set_operand_group(*self, first + list, &values[list]);
            ir.set_slot(*self, list, Some(Attr::dense_array(ir, &numbers[list])));
        }
    }

    /// Checks that the lists have these lengths and fit their operands, after which [`slice`](Self::slice) is safe.
    fn verify_lists(self, ir: &Ir, lengths: [usize; 3]) -> Result<()> {
        for (list, (numbers, values)) in slice_lists(ir, *self).into_iter().enumerate() {
            let name = ["offsets", "sizes", "strides"][list];
            verify_index_list(ir, *self, name, lengths[list], numbers, values)?;
            let negative = numbers.iter().find(|&&number| number < 0 && number != DYNAMIC).filter(|_| list < 2);
            ensure!(
                ir,
                self,
                negative.is_none(),
                "expects {name} that are not negative, found {}",
                negative.unwrap_or(&0)
            );
        }
        Ok(())
    }

    /// Checks that the op holds a slice of something of this shape, and gives it.
    fn verify_slice(self, ir: &Ir, shape: &[i64]) -> Result<Slice> {
        self.verify_lists(ir, [shape.len(); 3])?;
        let slice = self.slice(ir);
        slice.overrun(shape).map_or(Ok(slice), |problem| Err(self.error(ir, problem)))
    }
}

fn slice_lists<'a>(ir: &'a Ir, op: crate::Op) -> [(&'a [i64], &'a [Value]); 3] {
    let first = op.def(ir).operands.len() - 3;
    let numbers = |slot: usize| op.slots(ir)[slot].and_then(|attr| attr.cast::<Array<i64>>(ir)).unwrap_or_default();
    [0, 1, 2].map(|list| (numbers(list), op.operand_group(ir, first + list)))
}

/// Which unit dimensions of `full` to drop to get `reduced`, if that is possible. Of equal choices, it drops the last.
pub fn dropped_dims(full: &[i64], reduced: &[i64]) -> Option<Vec<bool>> {
    dropped_dims_where(full, reduced, |_, _| true)
}

/// Like [`dropped_dims`], where a dimension of `full` can only become one of `reduced` if they `correspond`.
pub fn dropped_dims_where(
    full: &[i64],
    reduced: &[i64],
    correspond: impl Fn(usize, usize) -> bool,
) -> Option<Vec<bool>> {
    let mut next = 0;
    let drops = |(dim, size): (usize, &i64)| {
        let stays = reduced.get(next) == Some(size) && correspond(dim, next);
        next += usize::from(stays);
        (stays || *size == 1).then_some(!stays)
    };
    let dropped = full.iter().enumerate().map(drops).collect::<Option<_>>()?;
    (next == reduced.len()).then_some(dropped)
}

/// The dimensions that are not dropped.
pub fn kept_dims(dropped: &[bool]) -> Vec<usize> {
    (0..dropped.len()).filter(|&dim| !dropped[dim]).collect()
}

/// The items whose dimensions are not dropped.
pub fn kept<T: Copy>(items: &[T], dropped: &[bool]) -> Vec<T> {
    items.iter().zip(dropped).filter(|&(_, &dropped)| !dropped).map(|(&item, _)| item).collect()
}
