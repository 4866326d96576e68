//! `sroa`: scalar replacement of aggregates.

use std::collections::BTreeMap;

use terrace_ir::prelude::*;

/// Splits each stack slot whose parts are only used one at a time into a slot per part, which `mem2reg` can promote.
#[derive(Debug, Pass)]
#[pass(name = "sroa")]
#[non_exhaustive]
pub struct Sroa;

impl Run for Sroa {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let mut pending = op.find_all::<StackSlotOp>(ir);
        while let Some(slot) = pending.pop() {
            let Some(parts) = users_by_part(ir, slot) else { continue };
            for (part, users) in parts {
                let address = slot.build_part(&mut Builder::before(ir, *slot), part);
                users.into_iter().for_each(|user| user.use_part(&mut Builder::before(ir, *user), address));
                pending.extend(address.defined_by::<StackSlotOp>(ir));
            }
            // Only hints are left.
            let hints = slot.result_at(ir, 0).users(ir);
            ir.erase_ops(&hints.chain([*slot]).collect::<Vec<_>>());
        }
        Ok(())
    }
}

fn users_by_part(ir: &Ir, slot: StackSlotOp) -> Option<BTreeMap<usize, Vec<SlotUserOp>>> {
    let (address, mut parts) = (slot.result_at(ir, 0), BTreeMap::<_, Vec<_>>::new());
    for user in address.users(ir) {
        let once = user.operands(ir).iter().filter(|&&operand| operand == address).count() == 1;
        let user = user.cast::<SlotUserOp>(ir).filter(|_| once)?;
        if slot.content_type(ir).and_then(|ty| user.slot_access(ir, address, ty)) != Some(SlotAccess::Hint) {
            parts.entry(user.part_used(ir, address)?).or_default().push(user);
        }
    }
    Some(parts).filter(|parts| !parts.is_empty())
}
