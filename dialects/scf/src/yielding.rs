//! `scf.yield`, and what all ops that it ends have in common.

use terrace_ir::prelude::*;

/// Ends a region, and hands its operands to the op around it.
#[derive(Op)]
#[op(
    name = "scf.yield",
    traits(Pure, Terminator, ReturnLike),
    parents("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"),
    format = "attr-dict ($values^ `:` type($values))?",
    builder = yield_
)]
pub struct Yield {
    values: Vec<Operand>,
}

/// The op that ends the first block of `region`, which has been verified.
pub(crate) fn terminator(ir: &Ir, region: Region) -> Op {
    region.block(ir).last_op(ir).expect("the block has a terminator")
}

/// The operands of the op that ends the first block of `region`; none if there is no block.
pub fn yielded<'a>(ir: &'a Ir, region: Region) -> &'a [Value] {
    region.entry(ir).and_then(|block| block.last_op(ir)).map_or(&[], |op| op.operands(ir))
}

/// Whether `region` holds no op but a terminator.
pub(crate) fn only_yields(ir: &Ir, region: Region) -> bool {
    region.entry(ir).is_none_or(|block| block.first_op(ir) == block.last_op(ir))
}

/// Gives `region` a block with arguments of `types`, which `build` fills, and yields what that gives.
pub(crate) fn fill<R: IntoIterator<Item = Value>>(
    b: &mut Builder,
    region: Region,
    types: &[Type],
    build: impl FnOnce(&mut Builder, &[Value]) -> R,
) {
    b.fill(region, types, |b, args| {
        let values: Values = build(b, args).into_iter().collect();
        yield_(b, &values);
    });
}

/// Moves the ops of the one block of `region` to the cursor, with `args` in place of its arguments. The terminator is
/// erased, and its operands are given back. An empty region gives none.
pub fn inline_region(b: &mut Builder, region: Region, args: &[Value]) -> Values {
    let Some(block) = region.entry(b) else { return Values::new() };
    let (last, point) = (terminator(b, region), b.point());
    b.inline_block(block, point, args);
    let values = last.operands(b).into();
    b.erase_op(last);
    values
}

/// Replaces `op`, which the builder stands before, with what one run of `region` on `args` does.
pub(crate) fn replace_with_region(b: &mut Builder, op: Op, region: Region, args: &[Value]) -> Result<()> {
    let values = inline_region(b, region, args);
    b.replace_op(op, &values);
    Ok(())
}

pub(crate) fn types_of(ir: &Ir, values: &[Value]) -> Types {
    values.iter().map(|value| value.ty(ir)).collect()
}
