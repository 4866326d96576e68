//! Rules for loads from constants, and for short copies and fills.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, ArrayType, GepOp, GlobalOp, Layout};

use super::Combiner;
use crate::analysis::Access;
use crate::memory::{alignment_at, load_aligned, repeat_byte, store_aligned};
use crate::{Opcode, gep_offset, int_constant};

impl Combiner<'_, '_> {
    /// One whole number of a constant global that has its contents as an attribute.
    pub(super) fn constant_load(&mut self, load: Op) -> Option<Value> {
        let (ir, address) = (&*self.ir, load.operand(self.ir, 0));
        let (base, offset) = match address.defined_by::<GepOp>(ir) {
            Some(gep) if gep.dynamic_indices(ir).is_empty() => (gep.base(ir), Some(gep)),
            _ => (address, None),
        };
        let symbol = base.defined_by::<llvm::AddressOfOp>(ir)?.symbol(ir);
        let global = ir.lookup_symbol(load, symbol)?.cast::<GlobalOp>(ir)?;
        if !global.constant(ir) || global.externally_initialized(ir) || !crate::calls::is_final(global.linkage(ir)) {
            return None;
        }
        let (contents, ty) = (global.value(ir)?, load.result_at(ir, 0).ty(ir));
        let leaf =
            std::iter::successors(Some(global.ty(ir)), |&ty| Some(ArrayType::cast(ir, ty)?.element(ir))).last()?;
        let offset = u64::try_from(offset.map_or(Some(0), |gep| Some(gep_offset(ir, gep)?.0))?).ok()?;
        let size = Layout::of(ir, ty).filter(|_| leaf == ty && Access::plain(ir, load).is_some())?.size;
        let position = offset.checked_div(size).filter(|_| offset.is_multiple_of(size))? as usize;
        let number = match (contents.as_name(ir), contents.as_dense(ir)) {
            (Some(text), _) => Attr::int(ir, Type::I8, (*text.bytes(ir).get(position)?).into()),
            (_, Some(dense)) => (position < dense.count(ir)).then(|| dense.element(ir, position))?,
            _ => (position == 0).then_some(contents)?,
        };
        (number.ty(ir) == Some(ty) && (ty.is_int(ir) || ty.is_float(ir))).then(|| self.constant(number, ty))
    }

    /// A copy or a fill of nothing goes, and one that fits a register becomes a store.
    pub(super) fn block_operation(&mut self, op: Op) {
        let &[target, source, length] = op.operands(self.ir) else { return };
        if !matches!(Access::of(self.ir, op), Access::Known { is_plain: true, .. }) {
            return;
        }
        match int_constant(self.ir, length) {
            _ if target == source => {}
            Some(0) => {}
            Some(size @ (1 | 2 | 4 | 8)) => {
                let b = &mut Builder::before(self.ir, op);
                let (ty, alignments) = (Type::int(b, 8 * size as u32), [0, 1].map(|it| alignment_at(b, op, it, 0)));
                let value = match Opcode::of(b, op) {
                    Opcode::Copy => load_aligned(b, source, ty, alignments[1]),
                    _ => repeat_byte(b, source, ty),
                };
                store_aligned(b, value, target, alignments[0]);
            }
            _ => return,
        }
        self.erase(op);
    }
}
