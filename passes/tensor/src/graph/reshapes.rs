//! Clearing away the reshapes that rewrites put around structured ops, whether their sizes are static or not.

use std::ops::Range;

use terrace_arith as arith;
use terrace_ir::indexing::{Groups, SizeQueryOp};
use terrace_ir::prelude::*;
use terrace_tensor::{self as tensor, CollapseShapeOp, EmptyOp, ExpandShapeOp};

use super::nest::replace;

pub(super) fn add_patterns(set: &mut PatternSet) {
    set.add_fn("collapse of an expansion", find_collapsed_expansion, |b, op, (inner, ends): (ExpandShapeOp, _)| {
        let sizes = inner.output_sizes(b);
        let sizes: Vec<_> = op.groups(b).iter().map(|dims| product(b, &sizes[dims.clone()])).collect();
        reshape_once(b, *op, inner.source(b), ends, &sizes)
    });
    set.add_fn("expansion of a collapse", find_expanded_collapse, |b, op, (source, ends)| {
        reshape_once(b, *op, source, ends, &op.output_sizes(b))
    });
    set.add_fn("expansion of an empty tensor", empty_source::<ExpandShapeOp>, |b, op, _| {
        replace_with_empty(b, *op, &op.output_sizes(b))
    });
    set.add_fn("collapse of an empty tensor", empty_source::<CollapseShapeOp>, |b, op, empty| {
        let sizes = empty.sizes(b);
        let sizes: Vec<_> = op.groups(b).iter().map(|dims| product(b, &sizes[dims.clone()])).collect();
        replace_with_empty(b, *op, &sizes)
    });
    // Asking for a size must not keep a tensor alive.
    let find_collapsed_size = |ir: &Ir, op: SizeQueryOp| {
        let (source, dim) = op.queried(ir).ok_or("the dimension is not known")?;
        let collapse = source.defined_by::<CollapseShapeOp>(ir).ok_or("the tensor is no collapse")?;
        Ok((collapse.source(ir), collapse.groups(ir)[dim].clone()))
    };
    set.add_fn("size of a collapse", find_collapsed_size, |b, op, (source, dims): (Value, Range<usize>)| {
        let sizes: Vec<_> = dims.map(|dim| tensor::size_of(b, source, dim)).collect();
        let size = product(b, &sizes);
        let size = arith::index_value(b, size);
        b.replace_op(*op, &[size]);
        Ok(())
    });
}

fn product(b: &mut Builder, sizes: &[IndexValue]) -> IndexValue {
    let (numbers, values) = IndexValue::split(sizes);
    let known = numbers.iter().filter(|&&size| size != DYNAMIC).fold(1, |all: i64, &size| all.wrapping_mul(size));
    match values.into_iter().reduce(|all, size| arith::muli(b, all, size)) {
        Some(all) if known == 1 => all.into(),
        Some(all) => arith::muli(b, all, known).into(),
        None => known.into(),
    }
}

fn empty_source<T: OpView>(ir: &Ir, op: T) -> Result<EmptyOp, Declined> {
    let (source, op) = (op.op().operand(ir, 0), op.op());
    require(crate::shaped::can_slice(ir, op.result_at(ir, 0).ty(ir)), "the tensor has an encoding")?;
    source.defined_by(ir).ok_or(Declined("the source is not empty"))
}

fn replace_with_empty(b: &mut Builder, op: Op, sizes: &[IndexValue]) -> Result<()> {
    let element = op.result_at(b, 0).ty(b).element(b);
    let empty = tensor::empty(b, sizes, element);
    replace(b, op, &[empty]);
    Ok(())
}

/// The one reshape that does the work of two.
enum Reshape {
    Collapse(Groups),
    Expand(Groups),
}

impl Reshape {
    /// Both tensors are made of the same run of factors, none of which is one. `from` and `to` say, for each of their
    /// dimensions, how many factors have gone by at its end.
    fn between(from: &[usize], to: &[usize]) -> Result<Self, Declined> {
        let reshape = match from.len() >= to.len() {
            true => regroup(from, to).map(Self::Collapse),
            false => regroup(to, from).map(Self::Expand),
        };
        reshape.ok_or(Declined("no single reshape does it"))
    }
}

fn regroup(fine: &[usize], coarse: &[usize]) -> Option<Groups> {
    let (mut lengths, mut rest) = (Vec::new(), fine);
    for end in coarse {
        let length = rest.iter().position(|it| it == end)? + 1;
        lengths.push(length);
        rest = &rest[length..];
    }
    lengths.last_mut().into_iter().for_each(|last| *last += rest.len());
    Some(Groups::of_lengths(lengths))
}

fn reshape_once(b: &mut Builder, op: Op, source: Value, reshape: Reshape, sizes: &[IndexValue]) -> Result<()> {
    let result = match reshape {
        Reshape::Collapse(groups) if groups.len() == source.ty(b).rank(b) => source,
        Reshape::Collapse(groups) => tensor::collapse_shape(b, source, &groups),
        Reshape::Expand(groups) => tensor::expand_shape(b, source, &groups, sizes),
    };
    replace(b, op, &[result]);
    Ok(())
}

fn find_collapsed_expansion(ir: &Ir, op: CollapseShapeOp) -> Result<(ExpandShapeOp, Reshape), Declined> {
    let inner = op.source(ir).defined_by::<ExpandShapeOp>(ir).ok_or("the source is no expansion")?;
    let shape = op.source(ir).ty(ir).shape(ir);
    let ends = |groups: Groups| -> Vec<usize> {
        groups.iter().map(|dims| shape[..dims.end].iter().filter(|&&size| size != 1).count()).collect()
    };
    Ok((inner, Reshape::between(&ends(inner.groups(ir)), &ends(op.groups(ir)))?))
}

fn find_expanded_collapse(ir: &Ir, op: ExpandShapeOp) -> Result<(Value, Reshape), Declined> {
    let inner = op.source(ir).defined_by::<CollapseShapeOp>(ir).ok_or("the source is no collapse")?;
    let source = inner.source(ir);
    let before: Vec<Size> = (0..source.ty(ir).rank(ir)).map(|dim| Size::of(ir, source, dim)).collect();
    let after: Vec<Size> = op.output_sizes(ir).into_iter().map(|size| Size::of_index(ir, size)).collect();
    let (mut ends, mut passed) = ([Vec::new(), Vec::new()], 0);
    for (merged, split) in inner.groups(ir).iter().zip(op.groups(ir).iter()) {
        let sides = [&before[merged.clone()], &after[split.clone()]];
        let is_factor = |size: &&Size| **size != Size::Known(1.into());
        let [old, new] = sides.map(|sizes| sizes.iter().filter(is_factor).collect::<Vec<_>>());
        let count = old.len().max(new.len());
        require(old.len().min(new.len()) == 1 || same_factors(&old, &new), "a group is split anew")?;
        for ((sizes, own), ends) in sides.into_iter().zip([old.len(), new.len()]).zip(&mut ends) {
            ends.extend(sizes.iter().scan(passed, |end, size| {
                *end += if is_factor(&size) { count / own } else { 0 };
                Some(*end)
            }));
        }
        passed += count;
    }
    require(!inner.groups(ir).is_empty(), "there is one element")?;
    Ok((source, Reshape::between(&ends[0], &ends[1])?))
}

/// Whether two lists of sizes that have the same product are equal.
fn same_factors(old: &[&Size], new: &[&Size]) -> bool {
    let number = |size: &Size| if let Size::Known(IndexValue::Static(number)) = *size { Some(number) } else { None };
    let is_fixed = |size: &Size| number(size).is_some_and(|it| it > 0);
    let pairs = || old.iter().zip(new);
    let mut others = pairs().filter(|(old, new)| old != new || !is_fixed(old));
    let one_unknown = others.next().is_some_and(|(old, new)| number(old).or(number(new)).is_none());
    old.len() == new.len() && (old == new || one_unknown && others.next().is_none())
}
