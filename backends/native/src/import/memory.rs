//! Ops that compute addresses and access memory.

use terrace_ir::def::Enumeration;
use terrace_ir::{Attr, Result, Type, Value};
use terrace_llvm::{
    AllocaOp, AtomicKind, AtomicRmwOp, FenceOp, GepOp, InlineAsmOp, LoadOp, Ordering, PrefetchOp, StoreOp, VoidType,
};

use super::aggregate::Item;
use super::{Importer, types};
use crate::lower::{self, *};

/// The most that the stack is aligned to.
const MAX_ALIGN: u64 = 1 << 20;

/// Where the lanes of a masked access lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lanes {
    /// Each at its place in a vector.
    InPlace,
    /// Each at its own address.
    Scattered,
    /// Those that are on, side by side.
    Compressed,
}

impl Importer<'_, '_> {
    pub(super) fn gep(&mut self, op: GepOp) -> Result<()> {
        let offset =
            op.byte_offset_in(self.ir, &self.module.layout).ok_or_else(|| self.unsupported("a type without a size"))?;
        let mut pointer = self.val(op.base(self.ir))?;
        for (index, scale) in offset.scaled {
            let index = self.val(index)?;
            pointer = self.b.advance(pointer, index, scale as u64);
        }
        let (ty, pointer) = (self.leaf_type(self.result_type())?, self.b.at(pointer, offset.constant as u64));
        let pointer = if pointer.ty == ty { pointer } else { self.b.splat(ty, pointer) };
        self.define(pointer)
    }

    pub(super) fn alloca(&mut self, op: AllocaOp) -> Result<()> {
        let ir = self.ir;
        let layout = self.layout(op.element(ir))?;
        let align = op.alignment(ir).map_or(layout.align, |asked| layout.align.max(asked as u64));
        if align > MAX_ALIGN || !align.is_power_of_two() {
            return Err(self.unsupported(&format!("an alignment of {align} bytes")));
        }
        let count = self.val(op.count(ir))?;
        let count = self.b.resize_int(count, lower::Type::I64, false);
        let runs_once = self.op.parent_block(ir).is_some_and(|block| block.is_entry(ir));
        let pointer = match self.b.known_lanes(count) {
            Some(known) if runs_once => self.b.slot(known[0].saturating_mul(layout.size), align),
            _ => {
                let size = self.b.int_with(IntOp::Mul, count, layout.size as i64);
                self.b.alloca(size, align as u32)
            }
        };
        self.define(pointer)
    }

    fn check_atomic(&self, ty: Type) -> Result<()> {
        if !matches!(self.leaf_type(ty)?.total_bits(), 8 | 16 | 32 | 64) {
            return Err(self.unsupported("atomic operations on other than 1, 2, 4 or 8 bytes"));
        }
        Ok(())
    }

    pub(super) fn load(&mut self, op: LoadOp) -> Result<()> {
        let (pointer, ty, ordering) = (self.val(op.address(self.ir))?, self.result_type(), op.ordering(self.ir));
        if ordering != Ordering::NotAtomic {
            self.check_atomic(ty)?;
            return self.compute(|b, [pointer], ty| b.load_atomically(ty, pointer));
        }
        self.check_size(ty)?;
        let loaded = self.load_item(pointer, ty, op.volatile(self.ir))?;
        self.define(loaded)
    }

    pub(super) fn load_item(&mut self, pointer: Val, ty: Type, volatile: bool) -> Result<Item> {
        if !types::is_aggregate(self.ir, ty) {
            return Ok(self.b.load(self.leaf_type(ty)?, pointer, volatile).into());
        }
        let members = self.placed_members(ty)?.into_iter().map(|(ty, offset)| {
            let pointer = self.b.at(pointer, offset);
            self.load_item(pointer, ty, volatile)
        });
        let members = members.collect::<Result<_>>()?;
        Ok(self.group(members))
    }

    pub(super) fn store(&mut self, op: StoreOp) -> Result<()> {
        let (pointer, value) = (self.val(op.address(self.ir))?, op.value(self.ir));
        let (ty, ordering) = (value.ty(self.ir), op.ordering(self.ir));
        if ordering == Ordering::NotAtomic {
            // Between fences, a builder can neither drop the store nor merge it with another.
            let fence = |this: &mut Self| op.volatile(this.ir).then(|| this.b.fence(Ordering::NotAtomic));
            fence(self);
            self.store_item(pointer, self.items.get(value), ty)?;
            fence(self);
            return Ok(());
        }
        self.check_atomic(ty)?;
        let val = self.val(value)?;
        self.b.store_atomically(pointer, val, ordering);
        Ok(())
    }

    pub(super) fn fence(&mut self, op: FenceOp) -> Result<()> {
        self.b.fence(op.ordering(self.ir));
        Ok(())
    }

    /// Assembly without text or results, with which C keeps the compiler from moving accesses.
    pub(super) fn assembly(&mut self, op: InlineAsmOp) -> Result<()> {
        let ir = self.ir;
        if !op.asm_string(ir).bytes(ir).trim_ascii().is_empty() || !op.result_types(ir).all(|ty| ty.is::<VoidType>(ir))
        {
            return Err(self.unsupported("inline assembly"));
        }
        self.b.fence(Ordering::NotAtomic);
        Ok(())
    }

    /// The `length` of an intrinsic that has it as an attribute.
    pub(super) fn fixed_length(&mut self, length: Attr) -> Result<Val> {
        let length = length.as_i64(self.ir).ok_or_else(|| self.op.error(self.ir, "needs an integer as its length"))?;
        Ok(self.b.ints(lower::Type::I64, length))
    }

    pub(super) fn store_item(&mut self, pointer: Val, item: Item, ty: Type) -> Result<()> {
        match item {
            Item::Leaf(val) => self.b.store(pointer, val),
            Item::Group(_) => {
                for (position, (ty, offset)) in self.placed_members(ty)?.into_iter().enumerate() {
                    let pointer = self.b.at(pointer, offset);
                    self.store_item(pointer, self.member(item, position), ty)?;
                }
            }
            Item::Zero if types::is_aggregate(self.ir, ty) => {
                let size = self.layout(ty)?.store_size;
                let (zero, size) =
                    (self.b.zero(lower::Type::I64.with_int(8)), self.b.ints(lower::Type::I64, size as i64));
                self.b.fill(pointer, zero, size);
            }
            Item::Zero => {
                let zero = self.leaf(item, ty)?;
                self.b.store(pointer, zero);
            }
            Item::Undef => {}
        }
        Ok(())
    }

    fn lane_pointers(&mut self, lanes: Lanes, pointer: Val, mask: Val, ty: lower::Type) -> Vec<Val> {
        match lanes {
            Lanes::Scattered => (0..ty.count()).map(|index| self.b.extract(pointer, index)).collect(),
            _ => self.b.consecutive(pointer, ty, Some(mask)),
        }
    }

    /// Imports an op whose first operands are the address and the mask.
    pub(super) fn masked_load(&mut self, lanes: Lanes, rest: Option<Value>) -> Result<()> {
        let [pointer, mask] = self.operands()?;
        let rest = self.leaf(rest.map_or(Item::Undef, |rest| self.items.get(rest)), self.result_type())?;
        let loaded = if lanes == Lanes::InPlace {
            self.b.masked_load(pointer, mask, rest)
        } else {
            let pointers = self.lane_pointers(lanes, pointer, mask, rest.ty);
            self.b.load_lanes(&pointers, mask, rest)
        };
        self.define(loaded)
    }

    /// Imports an op whose operands are the value, the address and the mask.
    pub(super) fn masked_store(&mut self, lanes: Lanes) -> Result<()> {
        let [val, pointer, mask] = self.operands()?;
        if lanes == Lanes::InPlace {
            self.b.masked_store(pointer, mask, val);
        } else {
            let pointers = self.lane_pointers(lanes, pointer, mask, val.ty);
            self.b.store_lanes(&pointers, mask, val);
        }
        Ok(())
    }

    pub(super) fn prefetch(&mut self, op: PrefetchOp) -> Result<()> {
        const DATA_CACHE: i32 = 1;
        let [pointer] = self.operands()?;
        if op.cache(self.ir) == DATA_CACHE {
            self.b.prefetch(pointer, op.hint(self.ir).clamp(0, 3) as u8);
        }
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self) -> Result<()> {
        self.check_atomic(self.op.operand(self.ir, 1).ty(self.ir))?;
        let [pointer, expected, new] = self.operands()?;
        let old = self.b.compare_exchange(pointer, expected, new);
        let succeeded = self.b.compare(IntCond::Eq, old, expected);
        self.define_leaves([old, succeeded])
    }

    pub(super) fn atomic_update(&mut self, op: AtomicRmwOp) -> Result<()> {
        let kind = op.kind(self.ir);
        self.check_atomic(self.result_type())?;
        let mut is_known = true;
        self.compute(|b, [pointer, val], ty| match kind {
            AtomicKind::Xchg => b.exchange(pointer, val, false),
            AtomicKind::Add if ty.lanes.is_none() => b.exchange(pointer, val, true),
            AtomicKind::Sub if ty.lanes.is_none() => {
                let zero = b.zero(ty);
                let negated = b.int(IntOp::Sub, zero, val);
                b.exchange(pointer, negated, true)
            }
            _ => b.atomically(ty, pointer, |b, old| {
                let new = update(b, kind, old, val);
                is_known = new.is_some();
                new.unwrap_or(old)
            }),
        })?;
        if is_known { Ok(()) } else { Err(self.unsupported(&format!("the atomic update `{}`", kind.keyword()))) }
    }
}

fn update(b: &mut dyn Build, kind: AtomicKind, old: Val, val: Val) -> Option<Val> {
    Some(match kind {
        AtomicKind::Xchg => val,
        AtomicKind::Add => b.int(IntOp::Add, old, val),
        AtomicKind::Sub => b.int(IntOp::Sub, old, val),
        AtomicKind::And => b.int(IntOp::And, old, val),
        AtomicKind::Or => b.int(IntOp::Or, old, val),
        AtomicKind::Xor => b.int(IntOp::Xor, old, val),
        AtomicKind::Max => b.int(IntOp::SMax, old, val),
        AtomicKind::Min => b.int(IntOp::SMin, old, val),
        AtomicKind::Umax => b.int(IntOp::UMax, old, val),
        AtomicKind::Umin => b.int(IntOp::UMin, old, val),
        AtomicKind::UsubSat => b.saturating(IntOp::Sub, false, old, val),
        AtomicKind::Fadd => b.float(FloatOp::Add, old, val),
        AtomicKind::Fsub => b.float(FloatOp::Sub, old, val),
        AtomicKind::Fmax => b.float(FloatOp::MaxNum, old, val),
        AtomicKind::Fmin => b.float(FloatOp::MinNum, old, val),
        AtomicKind::Fmaximum => b.float(FloatOp::Maximum, old, val),
        AtomicKind::Fminimum => b.float(FloatOp::Minimum, old, val),
        AtomicKind::Nand => {
            let both = b.int(IntOp::And, old, val);
            b.int_with(IntOp::Xor, both, -1)
        }
        AtomicKind::UincWrap => {
            let (wraps, zero, next) =
                (b.compare(IntCond::Uge, old, val), b.zero(old.ty), b.int_with(IntOp::Add, old, 1));
            b.select(wraps, zero, next)
        }
        AtomicKind::UdecWrap => {
            let previous = b.int_with(IntOp::Sub, old, 1);
            b.int(IntOp::UMin, previous, val)
        }
        AtomicKind::UsubCond => {
            let (fits, difference) = (b.compare(IntCond::Uge, old, val), b.int(IntOp::Sub, old, val));
            b.select(fits, difference, old)
        }
        _ => return None,
    })
}
