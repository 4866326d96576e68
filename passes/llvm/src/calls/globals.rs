//! `llvm-optimize-globals`: what can be done to symbols all of whose uses are in sight.

use foldhash::HashSet;
use terrace_ir::prelude::*;
use terrace_llvm::{AddressOfOp, FuncOp, GlobalOp, Linkage};

use super::{is_internal, linkage, members, references};
use crate::Opcode;
use crate::analysis::Access;

/// Erases the internal functions and globals that nothing needs, and marks the internal globals that are only read as
/// constants.
#[derive(Pass, Debug)]
#[pass(name = "llvm-optimize-globals", on = "builtin.module")]
#[non_exhaustive]
pub struct OptimizeGlobals;

impl Run for OptimizeGlobals {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let all = members(ir, module);
        let may_go = |ir: &Ir, op: Op| {
            let is_copy = matches!(
                linkage(ir, op),
                Some(Linkage::LinkonceOdr | Linkage::Linkonce | Linkage::AvailableExternally)
            );
            (is_internal(ir, op) || is_copy) && op.attr(ir, "comdat").is_none()
        };
        if !all.iter().any(|&op| may_go(ir, op)) {
            return Ok(());
        }
        let mut pending: Vec<Op> = all.iter().copied().filter(|&op| !may_go(ir, op)).collect();
        let mut needed: HashSet<Op> = pending.iter().copied().collect();
        let (mut names, mut changeable) = (Vec::new(), HashSet::default());
        while let Some(member) = pending.pop() {
            references(ir, member, &mut names);
            if member.is::<FuncOp>(ir) {
                let addresses = member.walk(ir).filter_map(|op| op.cast::<AddressOfOp>(ir));
                changeable.extend(addresses.filter(|it| !is_only_read(ir, it.result(ir))).map(|it| it.symbol(ir)));
            } else {
                changeable.extend(&names);
            }
            let symbols = names.drain(..).filter_map(|name| ir.symbol_in(module, name));
            pending.extend(symbols.filter(|&symbol| needed.insert(symbol)));
        }
        for op in all {
            if !needed.contains(&op) {
                ir.erase_op(op);
            } else if let Some(global) = op.cast::<GlobalOp>(ir).filter(|_| is_internal(ir, op)) {
                let is_fixed = !changeable.contains(&global.sym_name(ir)) && !global.externally_initialized(ir);
                if is_fixed
                    && !global.constant(ir)
                    && !global.thread_local(ir)
                    && global.section(ir).is_none()
                    && is_small(ir, global)
                {
                    global.set_constant(ir, true);
                }
            }
        }
        Ok(())
    }
}

/// A large variable that starts as zeros takes no room in an object file, but a constant would.
fn is_small(ir: &Ir, global: GlobalOp) -> bool {
    terrace_llvm::Layout::of(ir, global.ty(ir)).is_some_and(|layout| layout.size <= 1 << 16)
}

fn is_only_read(ir: &Ir, address: Value) -> bool {
    let mut pending = smallvec::SmallVec::<[Value; 8]>::from_slice(&[address]);
    while let Some(pointer) = pending.pop() {
        for Use { op, position } in pointer.uses(ir) {
            match Opcode::of(ir, op) {
                Opcode::Gep => pending.push(op.result_at(ir, 0)),
                Opcode::Load if Access::plain(ir, op).is_some() => {}
                Opcode::Copy if position == 1 && matches!(Access::of(ir, op), Access::Known { is_plain: true, .. }) => {
                }
                _ => return false,
            }
        }
    }
    true
}
