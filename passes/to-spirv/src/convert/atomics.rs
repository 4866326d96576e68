//! Atomic updates: one instruction where SPIR-V has it, and else a loop of compare-and-swap on the bits.

use terrace_arith::{self as arith, AtomicRmwKind, IntPredicate};
use terrace_ir::prelude::*;
use terrace_memref::{AtomicRmwOp, GenericAtomicRmwOp};
use terrace_scf as scf;
use terrace_spirv::spec::{MemorySemantics, Op as Opcode, Scope, StorageClass};

use super::memref::Element;
use super::vector::recast;
use crate::emit;

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_always(|c, op: AtomicRmwOp| {
        let (kind, value, memref, indices) = (op.kind(c), op.value(c), op.memref(c), op.indices(c).to_vec());
        let cell = Cell::of(c, *op, memref, &indices)?;
        let old = match (cell.scope, opcode(kind)) {
            (Some(scope), Some(opcode)) => {
                let bits = recast(c, value, cell.unit);
                let attrs = [("memory_scope", scope), ("semantics", relaxed(c))];
                let old = emit::with_attrs(c, opcode, &[cell.address, bits], &attrs, Some(cell.unit)).result_at(c, 0);
                recast(c, old, cell.ty)
            }
            _ => cell.update(c, &|b, old| kind.combine(b, old, value)),
        };
        c.replace_op(*op, &[old]);
        Ok(())
    });
    set.add_always(|c, op: GenericAtomicRmwOp| {
        let (body, memref, indices) = (op.body(c).block(c), op.memref(c), op.indices(c).to_vec());
        let old = Cell::of(c, *op, memref, &indices)?.update(c, &|b, old| b.copy_body(body, &[old])[0]);
        c.replace_op(*op, &[old]);
        Ok(())
    });
}

fn opcode(kind: AtomicRmwKind) -> Option<Opcode> {
    Some(match kind {
        AtomicRmwKind::Addi => Opcode::AtomicIAdd,
        AtomicRmwKind::Andi => Opcode::AtomicAnd,
        AtomicRmwKind::Assign => Opcode::AtomicExchange,
        AtomicRmwKind::Maxs => Opcode::AtomicSMax,
        AtomicRmwKind::Maxu => Opcode::AtomicUMax,
        AtomicRmwKind::Mins => Opcode::AtomicSMin,
        AtomicRmwKind::Minu => Opcode::AtomicUMin,
        AtomicRmwKind::Ori => Opcode::AtomicOr,
        AtomicRmwKind::Xori => Opcode::AtomicXor,
        _ => return None,
    })
}

fn relaxed(ctx: &Context) -> Attr {
    emit::semantics(ctx, MemorySemantics::empty())
}

/// The element that is updated.
struct Cell {
    address: Value,
    /// The type of the element, and the integer as which it lies.
    ty: Type,
    unit: Type,
    /// The threads that can see it; `None` if it is one thread's own.
    scope: Option<Attr>,
}

impl Cell {
    fn of(c: &mut Converter, op: Op, memref: Value, indices: &[Value]) -> Result<Self> {
        let (element, ty) = (Element::of(c, op, memref, indices)?, memref.ty(c).element(c));
        let (unit, scope) = (
            element.storage.unit,
            match element.storage.class {
                StorageClass::StorageBuffer => Some(Scope::Device),
                StorageClass::Workgroup => Some(Scope::Workgroup),
                _ => None,
            },
        );
        ensure!(
            c,
            op,
            element.storage.units == 1,
            "cannot update an `index` in a buffer, which is two words to a kernel"
        );
        let is_word = matches!(unit.int_width(c), Some(32 | 64));
        ensure!(c, op, unit.is_int(c), "updates floats in a buffer that was not declared for it in this function");
        ensure!(
            c,
            op,
            is_word || scope.is_none(),
            "updates '{}', but Vulkan's atomics have 32 or 64 bits",
            ty.display(c)
        );
        Ok(Self { address: element.address(c, 0), ty, unit, scope: scope.map(|scope| emit::scope(c, scope)) })
    }

    /// Replaces the element by what `change` makes of it, and gives what it was.
    fn update(&self, b: &mut Builder, change: &dyn Fn(&mut Builder, Value) -> Value) -> Value {
        let changed = |b: &mut Builder, bits: Value| {
            let old = recast(b, bits, self.ty);
            let new = change(b, old);
            recast(b, new, self.unit)
        };
        let first = emit::load(b, self.address);
        let Some(scope) = self.scope else {
            let new = changed(b, first);
            emit::store(b, self.address, new);
            return recast(b, first, self.ty);
        };
        let attempt = |b: &mut Builder, expected: &[Value]| {
            let operands = [self.address, changed(b, expected[0]), expected[0]];
            let attrs = [("memory_scope", scope), ("equal_semantics", relaxed(b)), ("unequal_semantics", relaxed(b))];
            let swap = emit::with_attrs(b, Opcode::AtomicCompareExchange, &operands, &attrs, Some(self.unit));
            let found = swap.result_at(b, 0);
            (arith::cmpi(b, IntPredicate::Ne, found, expected[0]), [found])
        };
        let old = scf::while_(b, &[first], &[self.unit], attempt, |_, found| [found[0]]).result_at(b, 0);
        recast(b, old, self.ty)
    }
}
