//! The patterns that turn other dialects into `spirv`, a module for each, and the conversion that applies them.
//!
//! A pattern either builds instructions, or spells its op out in simpler ops that are converted in turn. So there is one
//! set of patterns, and the passes differ only in the ops that they start from.

mod arith;
mod atomics;
mod collectives;
mod control;
mod elementwise;
mod expand;
mod functions;
mod gpu;
mod math;
mod memref;
pub(crate) mod types;
mod vector;

use foldhash::HashSet;
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::conversion::{Target, convert_partially, reconcile_casts};
use terrace_ir::prelude::*;

pub(crate) use self::functions::function_like;
pub(crate) use self::gpu::{SIZE_CONSTANTS, declare_size_constants};
pub(crate) use self::memref::pointer_type_of_root;

/// The patterns for each dialect.
pub(crate) fn patterns() -> ConversionSet {
    let mut set = ConversionSet::new();
    // What is spelt out must not reach the patterns that build instructions.
    expand::patterns(&mut set);
    arith::patterns(&mut set);
    math::patterns(&mut set);
    control::patterns(&mut set);
    functions::patterns(&mut set);
    memref::patterns(&mut set);
    atomics::patterns(&mut set);
    vector::patterns(&mut set);
    gpu::patterns(&mut set);
    collectives::patterns(&mut set);
    refuse_the_rest(&mut set);
    set
}

/// Converts the ops in `root` but those that are `kept`, with `index` as the integer type `index`.
pub(crate) fn convert(ir: &mut Ir, root: Op, set: &ConversionSet, index: Type, kept: &HashSet<Op>) -> Result<()> {
    // Canonicalization takes the locations from constants, and an error about one needs a place.
    for op in
        root.walk(ir).filter(|op| op.has(ir, Trait::ConstantLike) && op.loc(ir) == Loc::UNKNOWN).collect::<Vec<_>>()
    {
        let user = op.result_at(ir, 0).users(ir).next().filter(|_| !kept.contains(&op));
        user.into_iter().for_each(|user| ir.set_loc(op, user.loc(ir)));
    }
    let target = Target::new().legal_dialect(&terrace_spirv::DIALECT).otherwise_legal_if(|_, op| kept.contains(&op));
    convert_partially(ir, root, &target, &types::type_converter(index), set)?;
    reconcile_casts_in(ir, root);
    Ok(())
}

/// Removes the casts in `root` that undo each other.
pub(crate) fn reconcile_casts_in(ir: &mut Ir, root: Op) {
    let casts: Vec<Op> = root.walk(ir).filter(|op| op.is::<UnrealizedConversionCastOp>(ir)).collect();
    reconcile_casts(ir, &casts);
}

/// The integer type that `index` becomes.
fn index_type(c: &mut Converter) -> Type {
    c.converted_type(Type::INDEX).expect("`index` is convertible")
}

/// Adds a pattern that refuses each `Root`, and says why.
fn refuse<Root: OpView>(set: &mut ConversionSet, why: &'static str) {
    set.add_always(move |c, root: Root| Err(root.op().error(c, why)));
}

/// Adds the last pattern, which refuses each op. A terminator waits instead, since it goes with the op around it.
pub(crate) fn refuse_the_rest(set: &mut ConversionSet) {
    let find = |ir: &Ir, op: Op, _: &_| require(!op.has(ir, Trait::Terminator), "it is a terminator");
    set.add_fn("Refuse", find, |c, op, ()| Err(op.error(c, "has no lowering to SPIR-V")));
}

/// Adds a pattern that erases each `Root`, which has no result.
pub(crate) fn erase<Root: OpView>(set: &mut ConversionSet) {
    set.add_always(|c, root: Root| {
        c.erase_op(root.op());
        Ok(())
    });
}
