//! `llvm-forward-copies`: reading from where a copy came from, and writing to where it goes.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, AllocaOp, CallOp, Layout};

use super::alignment_at;
use crate::Opcode;
use crate::analysis::{Access, Aliasing, Location, Object, Overlap, argument_attr, body_of, is_captured};

/// How many ops before a copy are searched.
const WINDOW: usize = 64;

/// Bypasses temporaries that `memcpy` fills or empties, so that `llvm-dead-stores` can erase them.
#[derive(Pass, Debug)]
#[pass(name = "llvm-forward-copies", on = "llvm.func")]
#[non_exhaustive]
pub struct ForwardCopies;

/// A `memcpy` or `memmove` of a constant length that is not volatile.
#[derive(Clone, Copy)]
struct Transfer {
    op: Op,
    from: Location,
    to: Location,
}

impl Transfer {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        if Opcode::of(ir, op) != Opcode::Copy {
            return None;
        }
        let Access::Known { reads: Some(from), writes: Some(to), is_plain: true } = Access::of(ir, op) else {
            return None;
        };
        from.size.map(|_| Self { op, from, to })
    }
}

impl Run for ForwardCopies {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let has_copies = function.region_at(ir, 0).ops(ir).any(|op| Opcode::of(ir, op) == Opcode::Copy);
        let Some(body) = has_copies.then(|| body_of(ir, function)).flatten() else { return Ok(()) };
        terrace_ir::rewrite::erase_unreachable_blocks(ir, body);
        let aliasing = &mut Aliasing::default();
        for op in
            body.ops(ir).filter(|&op| matches!(Opcode::of(ir, op), Opcode::Copy | Opcode::Call)).collect::<Vec<_>>()
        {
            match (Transfer::of(ir, op), op.cast::<CallOp>(ir)) {
                (Some(copy), _) => {
                    let _ = read_constant_in_place(ir, aliasing, copy)
                        .or_else(|| return_in_place(ir, aliasing, copy))
                        .or_else(|| copy_from_origin(ir, aliasing, copy));
                }
                (_, Some(call)) => (0..call.arguments(ir).len()).for_each(|it| _ = pass_origin(ir, aliasing, call, it)),
                _ => {}
            }
        }
        Ok(())
    }
}

fn earlier(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    std::iter::successors(op.prev(ir), |op| op.prev(ir)).take(WINDOW)
}

/// The nearest op before `op` in its block that may write `location`.
fn last_writer(ir: &Ir, aliasing: &mut Aliasing, op: Op, location: Location) -> Option<Op> {
    earlier(ir, op).find(|&it| aliasing.may_write(ir, it, Access::of(ir, it), location))
}

/// The copy that has put all of `location` there, if its source is still the same at `op`; and where in it `location` starts.
fn origin(ir: &Ir, aliasing: &mut Aliasing, op: Op, location: Location) -> Option<(Transfer, i64)> {
    let first =
        Transfer::of(ir, last_writer(ir, aliasing, op, location)?).filter(|it| aliasing.covers(ir, it.to, location))?;
    let is_changed = last_writer(ir, aliasing, op, first.from).is_some_and(|writer| !writer.is_before(ir, first.op));
    let is_exact = first.op.is::<llvm::MemcpyOp>(ir) && last_writer(ir, aliasing, op, first.from) == Some(first.op);
    (!is_changed || is_exact).then_some((first, aliasing.distance(ir, location.pointer, first.to.pointer)?))
}

/// A copy of a copy reads the original, and a copy of a fill is a fill.
fn copy_from_origin(ir: &mut Ir, aliasing: &mut Aliasing, copy: Transfer) -> Option<()> {
    let (writer, length) = (last_writer(ir, aliasing, copy.op, copy.from)?, copy.op.operand(ir, 2));
    let target = copy.to.pointer;
    if let Access::Known { reads: None, writes: Some(filled), is_plain: true } = Access::of(ir, writer) {
        (Opcode::of(ir, writer) == Opcode::Fill && aliasing.covers(ir, filled, copy.from)).then_some(())?;
        let byte = writer.operand(ir, 1);
        llvm::memset(&mut Builder::before(ir, copy.op), target, byte, length, false);
    } else {
        let (first, offset) = origin(ir, aliasing, copy.op, copy.from)?;
        let b = &mut Builder::before(ir, copy.op);
        let source = llvm::advance(b, Type::I8, first.from.pointer, offset);
        match aliasing.overlap(b, Location { pointer: source, ..copy.from }, copy.to) {
            Overlap::Same => {}
            Overlap::Never => _ = llvm::memcpy(b, target, source, length, false),
            Overlap::Maybe => _ = llvm::memmove(b, target, source, length, false),
        }
    }
    ir.erase_op(copy.op);
    Some(())
}

/// A `byval` argument is copied by the call, so it can be the original.
fn pass_origin(ir: &mut Ir, aliasing: &mut Aliasing, call: CallOp, position: usize) -> Option<()> {
    let layout = Layout::of(ir, argument_attr(ir, call, position, "llvm.byval")?.as_type(ir)?)?;
    let passed = Location { pointer: call.arguments(ir)[position], size: Some(layout.size) };
    let (first, 0) = origin(ir, aliasing, *call, passed)? else { return None };
    let needed =
        argument_attr(ir, call, position, "llvm.align").and_then(|it| it.as_i64(ir)).unwrap_or(layout.align as i64);
    let fits = alignment_at(ir, first.op, 1, 0) >= needed && first.from.pointer.ty(ir) == passed.pointer.ty(ir);
    fits.then(|| ir.set_operand(*call, position + usize::from(call.pointer(ir).is_some()), first.from.pointer))
}

/// The slot that `location` is the whole of.
fn whole_slot(ir: &Ir, location: Location) -> Option<AllocaOp> {
    let slot = location
        .pointer
        .defined_by::<AllocaOp>(ir)
        .filter(|it| it.parent_block(ir).is_some_and(|it| it.is_entry(ir)))?;
    (Layout::of(ir, slot.content_type(ir)?)?.size == location.size?).then_some(slot)
}

fn slot_alignment(ir: &Ir, slot: AllocaOp) -> i64 {
    super::alignment_of(ir, *slot, slot.element(ir))
}

/// A call that fills a temporary, which is then copied to a slot that the call cannot see, fills that slot itself. If the
/// call may keep the temporary's address, what is later read or written through it would change.
fn return_in_place(ir: &mut Ir, aliasing: &mut Aliasing, copy: Transfer) -> Option<()> {
    let (temporary, target) = (whole_slot(ir, copy.from)?, whole_slot(ir, copy.to)?);
    let is_other = |usage: &Use| usage.op != copy.op && Opcode::of(ir, usage.op) != Opcode::Lifetime;
    let [Use { op: call, position }] = copy.from.pointer.uses(ir).filter(is_other).take(2).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let span = earlier(ir, copy.op).position(|op| op == call).filter(|_| call.is::<CallOp>(ir))? + 1;
    // In a loop, the call could read what it left in the temporary the time before.
    let is_result = argument_attr(ir, call.cast(ir)?, position, "llvm.sret").is_some();
    if !is_result || is_captured(ir, copy.from.pointer) || !aliasing.is_private(ir, Object::Local(copy.to.pointer)) {
        return None;
    }
    let touches = |op: Op| {
        let access = Access::of(ir, op);
        op == *target || aliasing.may_read(ir, op, access, copy.to) || aliasing.may_write(ir, op, access, copy.to)
    };
    if earlier(ir, copy.op).take(span).any(touches) || copy.from.pointer.ty(ir) != copy.to.pointer.ty(ir) {
        return None;
    }
    target.set_alignment(ir, Some(slot_alignment(ir, target).max(slot_alignment(ir, temporary))));
    ir.set_operand(call, position, copy.to.pointer);
    ir.erase_op(copy.op);
    Some(())
}

/// A slot that only ever holds a copy of a constant, and is only read, is that constant.
fn read_constant_in_place(ir: &mut Ir, aliasing: &mut Aliasing, copy: Transfer) -> Option<()> {
    let (slot, address) = (whole_slot(ir, copy.to)?, copy.from.pointer.defined_by::<llvm::AddressOfOp>(ir)?);
    let is_alike = alignment_at(ir, copy.op, 1, 0) >= slot_alignment(ir, slot)
        && address.result(ir).ty(ir) == slot.result(ir).ty(ir);
    if !is_alike || !aliasing.is_constant(ir, copy.from.pointer) {
        return None;
    }
    let (mut erased, mut pending) = (vec![copy.op], vec![slot.result(ir)]);
    while let Some(pointer) = pending.pop() {
        for Use { op, position } in pointer.uses(ir).filter(|usage| usage.op != copy.op) {
            match Opcode::of(ir, op) {
                Opcode::Gep => pending.push(op.result_at(ir, 0)),
                Opcode::Lifetime => erased.push(op),
                Opcode::Load => {}
                Opcode::Copy if position == 1 => {}
                _ => return None,
            }
        }
    }
    ir.erase_ops(&erased);
    let b = &mut Builder::before(ir, *slot);
    let constant = b.copy(*address, &mut Mapping::default()).result_at(b, 0);
    // What is known of the addresses in the slot stays true enough: nothing writes them, under either name.
    ir.replace_all_uses(slot.result(ir), constant);
    Some(())
}
