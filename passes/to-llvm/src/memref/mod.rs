//! `memref`. Views are lowered directly, so `expand-strided-metadata` need not run first.

mod access;
mod allocation;
mod unranked;
mod views;

use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;

pub(crate) use self::allocation::aligned_patterns;

pub(crate) fn patterns(set: &mut ConversionSet) {
    access::patterns(set);
    allocation::patterns(set);
    views::patterns(set);
    unranked::patterns(set);
}

/// Adds a pattern that replaces an op of one result by what `lower` gives.
fn add<Root: OpView>(set: &mut ConversionSet, lower: fn(&mut Converter, Root) -> Value) {
    set.add_always(move |c, op: Root| {
        let value = lower(c, op);
        c.replace_op(op.op(), &[value]);
        Ok(())
    });
}

/// Adds a pattern that replaces an op without results by what `lower` creates.
fn add_effect<Root: OpView>(set: &mut ConversionSet, lower: fn(&mut Converter, Root)) {
    set.add_always(move |c, op: Root| {
        lower(c, op);
        c.erase_op(op.op());
        Ok(())
    });
}

/// The lowered sizes of the memref type `ty`, whose dynamic sizes are the unconverted `dynamic`.
fn sizes(c: &mut Converter, ty: Type, dynamic: Values) -> Vec<IndexValue> {
    let sizes = IndexValue::merge(ty.shape(c), &dynamic);
    crate::address::converted_indices(c, &sizes)
}
