//! Reading an op: its definition, operands, results, regions and place.

use super::body::{ERASED, OpData};
use super::side_table::handle;
use super::{Block, Ir, Region, Results, Value};
use crate::def::{Dialect, OpDef, OpView, Trait};
use crate::{Diagnostic, Loc, Type};

handle! {
    /// An operation. Typed wrappers, such as `AddIOp`, dereference to it.
    Op
}

impl Op {
    /// A handle to nothing, for asking a view about a definition alone.
    pub(crate) const DANGLING: Op = Op { body: super::BodyId::MAX, index: u32::MAX };

    #[inline(always)]
    pub(super) fn data<'a>(self, ir: &'a Ir) -> &'a OpData {
        ir.body(self.body).op(self.index)
    }

    /// Whether the op has been erased. Nothing else may be asked of an erased op.
    #[inline]
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.live_body(self.body).is_none_or(|body| body.ops[self.index as usize].block == ERASED)
    }

    /// The table that defines the op.
    #[inline(always)]
    pub fn def(self, ir: &Ir) -> &'static OpDef {
        self.data(ir).def
    }

    /// The full name, such as `arith.addi`.
    pub fn name<'c>(self, ir: &Ir<'c>) -> &'c str {
        match self.unregistered_name(ir) {
            Some(name) => name.as_str(ir),
            None => self.def(ir).name,
        }
    }

    /// Whether the op has a trait.
    #[inline]
    pub fn has(self, ir: &Ir, op_trait: Trait) -> bool {
        self.def(ir).traits.has(op_trait)
    }

    /// Whether the op is one of `dialect`.
    #[inline]
    pub fn belongs_to(self, ir: &Ir, dialect: &Dialect) -> bool {
        std::ptr::eq(self.def(ir).dialect, dialect)
    }

    /// The op as a typed wrapper or an interface, if it is one.
    #[inline]
    pub fn cast<T: OpView>(self, ir: &Ir) -> Option<T> {
        T::view(self, self.def(ir))
    }

    /// Whether [`cast`](Self::cast) succeeds.
    #[inline]
    pub fn is<T: OpView>(self, ir: &Ir) -> bool {
        self.cast::<T>(ir).is_some()
    }

    /// Where the op came from.
    #[inline]
    pub fn loc(self, ir: &Ir) -> Loc {
        self.data(ir).loc
    }

    /// An error at the op, which names it: `'arith.addi' op MESSAGE`.
    #[cold]
    pub fn error(self, ir: &Ir, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.loc(ir), format!("'{}' op {message}", self.name(ir)))
    }

    /// All operands.
    #[inline(always)]
    pub fn operands<'a>(self, ir: &'a Ir) -> &'a [Value] {
        let body = ir.body(self.body);
        &body.operands[body.op(self.index).operands.range()]
    }

    /// The operand at `position`.
    #[inline]
    pub fn operand(self, ir: &Ir, position: usize) -> Value {
        self.operands(ir)[position]
    }

    /// The types of the operands.
    pub fn operand_types(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Type> + ExactSizeIterator + Clone {
        self.operands(ir).iter().map(|value| value.ty(ir))
    }

    /// The positions of the operands that belong to the definition's `group`th field.
    #[inline]
    pub fn operand_range(self, ir: &Ir, group: usize) -> std::ops::Range<usize> {
        self.def(ir).operand_range(ir, self.slots(ir), self.data(ir).operands.len as usize, group)
    }

    /// The operands of the definition's `group`th field.
    pub fn operand_group<'a>(self, ir: &'a Ir, group: usize) -> &'a [Value] {
        &self.operands(ir)[self.operand_range(ir, group)]
    }

    /// The lists that the definition's `group`th field, a list of lists, holds.
    pub fn operand_lists<'a>(self, ir: &'a Ir, group: usize) -> Vec<&'a [Value]> {
        let mut rest = self.operand_group(ir, group);
        let sizes = self.def(ir).operands[group].list_sizes(ir, self.slots(ir));
        sizes.iter().map(|&size| rest.split_off(..size as usize).unwrap_or_default()).collect()
    }

    /// All results.
    #[inline(always)]
    pub fn results(self, ir: &Ir) -> Results {
        Results::new(self.body, self.data(ir).results)
    }

    /// The result at `position`.
    #[inline]
    pub fn result_at(self, ir: &Ir, position: usize) -> Value {
        self.results(ir).at(position)
    }

    /// The types of the results.
    pub fn result_types(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Type> + ExactSizeIterator + Clone {
        self.results(ir).into_iter().map(|value| value.ty(ir))
    }

    /// The results of the definition's `group`th result field.
    pub fn result_group(self, ir: &Ir, group: usize) -> Results {
        let results = self.results(ir);
        results.slice(self.def(ir).result_range(ir, self.slots(ir), results.len(), group))
    }

    /// Whether no result is used.
    pub fn is_unused(self, ir: &Ir) -> bool {
        self.results(ir).into_iter().all(|result| result.is_unused(ir))
    }

    /// The regions.
    #[inline]
    pub fn regions<'a>(self, ir: &'a Ir) -> &'a [Region] {
        ir.body(self.body).extra(self.index).map_or(&[], |extra| &extra.regions)
    }

    /// The arguments of all blocks that are directly in its regions.
    pub fn block_args(self, ir: &Ir) -> impl Iterator<Item = Value> {
        let blocks = self.regions(ir).iter().flat_map(|region| region.blocks(ir));
        blocks.flat_map(|block| block.args(ir)).copied()
    }

    /// The region at `position`.
    pub fn region_at(self, ir: &Ir, position: usize) -> Region {
        self.regions(ir)[position]
    }

    /// The blocks that the op may branch to.
    #[inline]
    pub fn successors<'a>(self, ir: &'a Ir) -> &'a [Block] {
        ir.body(self.body).extra(self.index).map_or(&[], |extra| &extra.successors)
    }

    /// The block that holds the op.
    #[inline]
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        Block::linked(self.body, self.data(ir).block)
    }

    /// The region that holds the op.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// The op that holds the op.
    #[inline]
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        self.parent_region(ir)?.parent(ir)
    }

    /// The op itself, then the ops around it from the inside out.
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(self), |op| op.parent(ir))
    }

    /// The nearest op around this one that is a `T`.
    pub fn enclosing<T: OpView>(self, ir: &Ir) -> Option<T> {
        self.ancestors(ir).skip(1).find_map(|op| op.cast(ir))
    }

    /// Whether `other` is this op or is nested in it.
    pub fn contains(self, ir: &Ir, other: Op) -> bool {
        other.ancestors(ir).any(|op| op == self)
    }

    /// The op after this one in its block.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Op> {
        Op::linked(self.body, self.data(ir).next)
    }

    /// The op before this one in its block.
    #[inline]
    pub fn prev(self, ir: &Ir) -> Option<Op> {
        Op::linked(self.body, self.data(ir).prev)
    }

    /// Whether this op comes before `other`, which is in the same block. Takes constant time.
    #[inline]
    pub fn is_before(self, ir: &Ir, other: Op) -> bool {
        debug_assert_eq!(self.parent_block(ir), other.parent_block(ir));
        self.data(ir).order < other.data(ir).order
    }
}
