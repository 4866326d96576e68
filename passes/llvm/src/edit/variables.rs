//! Values that get several definitions. They live in stack slots while a pass copies and rewires blocks, and all go back
//! into SSA form at once.

use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use super::terminator;

/// Temporary stack slots of one function.
#[must_use = "`finish` turns the slots into values"]
pub(crate) struct Variables {
    body: Region,
    slots: Vec<StackSlotOp>,
    one: Option<Value>,
}

impl Variables {
    /// Starts with no slot in the function whose region is `body`.
    pub(crate) fn new(body: Region) -> Self {
        Self { body, slots: Vec::new(), one: None }
    }

    /// The address of a new slot, which must only be loaded and stored as a `ty`.
    pub(crate) fn declare(&mut self, ir: &mut Ir, ty: Type, loc: Loc) -> Value {
        let start = Point::start(ir, self.body.block(ir));
        let one = *self.one.get_or_insert_with(|| llvm::number(&mut Builder::new(ir, start, loc), Type::I32, 1));
        let point = one.defining_op(ir).map_or(start, |op| Point::after(ir, op));
        let slot = llvm::alloca(&mut Builder::new(ir, point, loc), ty, one, None);
        self.slots.extend(slot.defined_by::<StackSlotOp>(ir));
        slot
    }

    /// Whether `op` is a load or store of one of the slots.
    pub(crate) fn is_accessed_by(&self, ir: &Ir, op: Op) -> bool {
        let slot = op.operands(ir).last().and_then(|address| address.defined_by::<llvm::AllocaOp>(ir));
        slot.is_some_and(|slot| Some(slot.count(ir)) == self.one)
    }

    /// Makes each of `uses` read what `slot` holds at that point.
    pub(crate) fn read_at(ir: &mut Ir, slot: Value, uses: &[Use]) {
        for &Use { op, position } in uses {
            let ty = op.operand(ir, position).ty(ir);
            let loaded = llvm::load(&mut Builder::before(ir, op), slot, ty);
            ir.set_operand(op, position, loaded);
        }
    }

    /// Passes the values of `block` that other blocks use through slots, so that `block` can be copied.
    pub(crate) fn isolate(&mut self, ir: &mut Ir, block: Block) {
        let results = block.ops(ir).flat_map(|op| op.results(ir));
        for value in block.args(ir).iter().copied().chain(results).collect::<Vec<_>>() {
            let outside: Vec<Use> = value.uses(ir).filter(|it| it.op.parent_block(ir) != Some(block)).collect();
            if !outside.is_empty() {
                let (slot, end) = (self.declare(ir, value.ty(ir), value.loc(ir)), terminator(ir, block));
                llvm::store(&mut Builder::before(ir, end), value, slot);
                Self::read_at(ir, slot, &outside);
            }
        }
    }

    /// Replaces the slots by values and block arguments. It may erase blocks that cannot be reached.
    pub(crate) fn finish(self, ir: &mut Ir) {
        if !self.slots.is_empty() {
            terrace_ir::rewrite::erase_unreachable_blocks(ir, self.body);
            terrace_transforms::promote_slots(ir, self.body, self.slots);
        }
        if let Some(one) = self.one.filter(|one| one.is_unused(ir)).and_then(|one| one.defining_op(ir)) {
            ir.erase_op(one);
        }
    }
}
