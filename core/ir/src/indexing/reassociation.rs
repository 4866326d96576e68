//! Reshapes that merge or split runs of dimensions.

use std::ops::{Deref, Range};

use super::verify_index_list;
use crate::def::{AttrSpec, AttrType};
use crate::{Attr, Context, DYNAMIC, Ir, Op, Result, Type, Value, element_count, ensure};

/// The field type of `[[0, 1], [2]]`. It reads as [`Groups`].
#[derive(Debug)]
pub struct Reassociation;

/// For each dimension of the collapsed type, the dimensions of the expanded type that make it up.
///
/// The ranges are not empty, and each starts where the one before ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Groups(Vec<Range<usize>>);

impl AttrType for Reassociation {
    type Value<'c> = Groups;
    type Arg<'a> = &'a [Range<usize>];
    const SPEC: &'static AttrSpec = &AttrSpec {
        describe: || "a list of non-empty groups that count up from dimension 0".into(),
        accepts: |ctx, attr| {
            let counts_up = |groups: &[Vec<i64>]| groups.iter().flatten().zip(0..).all(|(&dim, next)| dim == next);
            let groups = attr.cast::<Vec<Vec<i64>>>(ctx);
            groups.is_some_and(|groups| counts_up(&groups) && !groups.iter().any(Vec::is_empty))
        },
        syntax: <Vec<Vec<i64>>>::SPEC.syntax,
    };

    fn decode<'c>(ctx: &Context<'c>, attr: Attr) -> Groups {
        let items = |attr: Attr| attr.as_array(ctx).unwrap_or_default();
        Groups::of_lengths(items(attr).iter().map(|&group| items(group).len()))
    }

    fn encode(ctx: &Context, groups: &[Range<usize>]) -> Attr {
        let group =
            |dims: &Range<usize>| Attr::of::<Vec<i64>>(ctx, &dims.clone().map(|dim| dim as i64).collect::<Vec<_>>());
        Attr::array(ctx, &groups.iter().map(group).collect::<Vec<_>>())
    }
}

impl Deref for Groups {
    type Target = [Range<usize>];

    fn deref(&self) -> &[Range<usize>] {
        &self.0
    }
}

impl Groups {
    /// Groups with these numbers of dimensions.
    pub fn of_lengths(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0;
        let next = |length| {
            end += length;
            end - length..end
        };
        Self(lengths.into_iter().map(next).collect())
    }

    /// Groups that turn one static shape into the other, if there are any.
    pub fn between(expanded: &[i64], collapsed: &[i64]) -> Option<Self> {
        let (mut groups, mut end) = (Vec::<Range<usize>>::new(), 0);
        for &size in collapsed {
            let (start, mut product) = (end, 1i64);
            while end == start || product < size {
                product = product.checked_mul(*expanded.get(end).filter(|&&size| size > 0)?)?;
                end += 1;
            }
            groups.push((product == size).then_some(start..end)?);
        }
        if let Some(last) = groups.last_mut() {
            last.end = expanded.len();
        }
        expanded[end..].iter().all(|&size| size == 1).then_some(Self(groups))
    }

    /// The shape that `expanded` collapses to.
    pub fn collapse(groups: &[Range<usize>], expanded: &[i64]) -> Vec<i64> {
        groups.iter().map(|dims| element_count(&expanded[dims.clone()]).unwrap_or(DYNAMIC)).collect()
    }

    /// The groups of collapsing by `self` and then by `outer`.
    pub fn then(&self, outer: &Groups) -> Self {
        Self(outer.iter().map(|dims| self[dims.start].start..self[dims.end - 1].end).collect())
    }

    /// Whether the sizes of `expanded` follow from those that it collapses to.
    pub fn determines(&self, expanded: &[i64]) -> bool {
        self.iter().all(|dims| {
            let sizes = &expanded[dims.clone()];
            let unknown = sizes.iter().filter(|&&size| size == DYNAMIC).count();
            unknown == 0 || unknown == 1 && !sizes.contains(&0)
        })
    }

    /// The one dimension of `expanded` in `group` whose size is not one, or the only one there is.
    pub fn sole_dim(&self, group: usize, expanded: &[i64]) -> Option<usize> {
        let mut large = self[group].clone().filter(|&dim| expanded[dim] != 1);
        large.next().filter(|_| large.next().is_none())
    }

    /// Checks that `op` may turn either shape into the other.
    pub fn verify(&self, ir: &Ir, op: Op, expanded: &[i64], collapsed: &[i64]) -> Result<()> {
        let (count, rank) = (self.len(), collapsed.len());
        ensure!(ir, op, count == rank, "has {count} groups of dimensions, but the collapsed type has rank {rank}");
        let Some(last) = self.last() else {
            ensure!(ir, op, expanded.iter().all(|&size| size == 1), "expects only unit dimensions opposite rank 0");
            return Ok(());
        };
        let (count, rank) = (last.end, expanded.len());
        ensure!(ir, op, count == rank, "groups {count} dimensions, but the expanded type has rank {rank}");
        for (dim, (&found, expected)) in collapsed.iter().zip(Self::collapse(self, expanded)).enumerate() {
            ensure!(
                ir,
                op,
                found == expected,
                "expects dimension {dim} of the collapsed type to be {}",
                match expected {
                    DYNAMIC => "dynamic".into(),
                    size => size.to_string(),
                }
            );
        }
        Ok(())
    }

    /// Checks the `output_shape` of an op that expands to `shape`.
    pub fn verify_output_shape(ir: &Ir, op: Op, shape: &[i64], numbers: &[i64], values: &[Value]) -> Result<()> {
        verify_index_list(ir, op, "output sizes", shape.len(), numbers, values)?;
        for (dim, (&size, &given)) in shape.iter().zip(numbers).enumerate() {
            let fits = size == DYNAMIC || given == DYNAMIC || size == given;
            ensure!(ir, op, fits, "has the output size {given} in dimension {dim}, but the result has size {size}");
            ensure!(ir, op, given >= 0 || given == DYNAMIC, "has the negative output size {given}");
        }
        Ok(())
    }
}

/// Checks that `op`, which reads the sizes of `result` from a list of type `shape`, has one size per dimension.
pub fn verify_reshape(ir: &Ir, op: Op, shape: Type, result: Type) -> Result<()> {
    let fits = result.ranked_shape(ir).is_none_or(|sizes| shape.shape(ir) == [sizes.len() as i64]);
    ensure!(ir, op, fits, "reads the sizes of `{}` from a `{}`", result.display(ir), shape.display(ir));
    Ok(())
}
