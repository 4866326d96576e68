//! Moves a loop over tasks into a function whose first two parameters are its bounds.

use indexmap::IndexSet;
use terrace_func as func;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;
use terrace_to_llvm::internal::PARALLEL;

/// Replaces `flat`, a loop of `function` without results, by a call.
pub(super) fn outline(ir: &mut Ir, function: func::FuncOp, flat: scf::ForOp, grain: u64) {
    let inner = flat.body(ir).walk(ir).flat_map(|op| op.operands(ir).iter().copied());
    let captured: IndexSet<Value> =
        inner.chain([flat.step(ir)]).filter(|value| !value.is_defined_inside(ir, *flat)).collect();
    // Globals are passed too, so that loops which differ only in their weights can share a function.
    let (remade, passed): (Vec<_>, Vec<_>) = captured.into_iter().partition(|value| value.constant(ir).is_some());
    let arguments = [&[flat.lower_bound(ir), flat.upper_bound(ir)], &passed[..]].concat();
    let types: Types = arguments.iter().map(|value| value.ty(ir)).collect();

    let module = function.parent(ir).expect("the function is in a module");
    let name = ir.fresh_symbol_name(module, &format!("{}.tasks", function.sym_name(ir).as_str(ir)));
    let (text, loc) = (name.as_str(ir), flat.loc(ir));
    let tasks = func::func(&mut Builder::new(ir, Point::Before(*function), loc), text, &types, &[], |b, args| {
        let mut mapping = Mapping::default();
        mapping.insert_all(passed, args[2..].iter().copied());
        for value in remade {
            b.copy(value.defining_op(b).expect("an op makes it"), &mut mapping);
        }
        // The bounds belong to the caller's body, which the copy may not refer to even for a moment.
        let copy = scf::for_each(b, args[0], args[1], mapping.value(flat.step(b)), |b, task| {
            mapping.insert(flat.induction_var(b), task);
            let end = flat.yield_op(b);
            for op in flat.block(b).ops(b).filter(|&op| op != end).collect::<Vec<_>>() {
                b.copy(op, &mut mapping);
            }
        });
        hoist_stack_slots(b, copy);
        []
    });
    let (private, grain) = (Name::new(ir, "private"), Attr::int(ir, Type::I64, grain as i64));
    tasks.set_sym_visibility(ir, Some(private));
    ir.set_attr(*tasks, PARALLEL, Some(grain));
    let b = &mut Builder::before(ir, *flat);
    func::call(b, name, &arguments, &[]);
    b.erase_op(*flat);
}

/// An iteration of a parallel loop gives its stack slots back, and one of `scf.for` does not.
fn hoist_stack_slots(ir: &mut Ir, flat: scf::ForOp) {
    let is_own = |slot: &memref::AllocaOp| {
        let mut around = slot.ancestors(ir).skip(1).take_while(|&op| op != *flat);
        slot.operands(ir).is_empty() && around.all(|op| op.is::<scf::ForOp>(ir) || op.is::<scf::IfOp>(ir))
    };
    let slots: Vec<_> = flat.find_all::<memref::AllocaOp>(ir).into_iter().filter(is_own).collect();
    slots.into_iter().for_each(|slot| ir.move_op(*slot, Point::Before(*flat)));
}
