//! `llvm-dead-stores`: writes that nothing can read.
//!
//! Blocks are walked backwards with the locations that are sure to be overwritten before they are read. A block starts
//! with what its successors agree on, and nothing crosses a back edge, so a value is the same number throughout.

use terrace_ir::SideTable;
use terrace_ir::prelude::*;

use crate::Opcode;
use crate::analysis::{Access, Aliasing, Location, Object, Order, body_of, may_not_return};

/// How many overwritten locations are kept in mind.
const MAX_LOCATIONS: usize = 24;

/// Erases the stores, copies and fills whose bytes are overwritten, or cease to exist, before anything reads them.
#[derive(Pass, Debug)]
#[pass(name = "llvm-dead-stores", on = "llvm.func")]
#[non_exhaustive]
pub struct DeadStores;

/// What does not matter at some point.
#[derive(Clone, Default)]
struct Dead {
    /// A location without a size is a whole stack slot.
    locations: Vec<Location>,
    /// Whether the function returns before it reads any memory that could be a stack slot.
    all_slots: bool,
}

impl Run for DeadStores {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let Some(body) = body_of(ir, function) else { return Ok(()) };
        let (order, mut aliasing) = (Order::new(ir, body), Aliasing::default());
        let (mut at_start, mut erased) = (SideTable::<Block, Dead>::default(), Vec::new());
        for &block in order.order.iter().rev() {
            let mut dead = Dead { locations: Vec::new(), all_slots: block.successors(ir).is_empty() };
            if let Some((&first, others)) = block.successors(ir).split_first() {
                dead = at_start.get(first);
                for other in others.iter().map(|&next| at_start.get_mut(next).clone()) {
                    dead.locations.retain(|location| other.locations.contains(location));
                    dead.all_slots &= other.all_slots;
                }
            }
            erased.extend(block.ops(ir).rev().filter(|&op| dead.step_back(ir, &mut aliasing, op)));
            at_start.set(block, dead);
        }
        erased.into_iter().for_each(|op| ir.erase_op(op));
        let slots: Vec<Op> = body.block(ir).ops(ir).filter(|&op| Opcode::of(ir, op) == Opcode::Alloca).collect();
        for slot in slots {
            if let Some(ops) = only_writers(ir, slot) {
                ir.erase_ops(&ops);
            }
        }
        Ok(())
    }
}

impl Dead {
    /// Goes from after `op` to before it, and tells whether `op` can be erased.
    fn step_back(&mut self, ir: &Ir, aliasing: &mut Aliasing, op: Op) -> bool {
        let access = Access::of(ir, op);
        if access == Access::None {
            return false;
        }
        let is_slot = |object| matches!(object, Object::Local(root) if Opcode::defining(ir, root) != Opcode::Call);
        if let Access::Known { writes: Some(written), is_plain, .. } = access {
            let object = aliasing.object(ir, written.pointer);
            let mut covers = |outer: &Location| match outer.size {
                Some(_) => aliasing.covers(ir, *outer, written),
                None => object == Object::Local(outer.pointer),
            };
            if is_plain && (self.all_slots && is_slot(object) || self.locations.iter().any(&mut covers)) {
                return true;
            }
            if is_plain && written.size.is_some() || Opcode::of(ir, op) == Opcode::Lifetime {
                self.locations.drain(..usize::from(self.locations.len() == MAX_LOCATIONS));
                self.locations.push(written);
            }
        }
        if may_not_return(ir, op) {
            self.locations.retain(|location| {
                let object = aliasing.object(ir, location.pointer);
                is_slot(object) && aliasing.is_private(ir, object)
            });
        }
        if access.reads() {
            self.locations.retain(|&location| !aliasing.may_read(ir, op, access, location));
            self.all_slots &= matches!(access, Access::Known { reads: Some(read), .. }
                if matches!(aliasing.object(ir, read.pointer), Object::Global(_) | Object::Parameter(_) | Object::Restricted(_)));
        }
        false
    }
}

/// `slot` and all ops that use its address, if they only write to it.
fn only_writers(ir: &Ir, slot: Op) -> Option<Vec<Op>> {
    let (mut ops, mut done) = (vec![slot], 0);
    while let Some(&op) = ops.get(done) {
        done += 1;
        for Use { op, position } in op.results(ir).iter().flat_map(|result| result.uses(ir)) {
            let is_target = match Opcode::of(ir, op) {
                Opcode::Gep | Opcode::Lifetime => true,
                Opcode::Store => position == 1 && Access::plain(ir, op).is_some(),
                Opcode::Copy | Opcode::Fill => {
                    position == 0 && matches!(Access::of(ir, op), Access::Known { is_plain: true, .. })
                }
                _ => false,
            };
            ops.push(is_target.then_some(op)?);
        }
    }
    Some(ops)
}
