//! Numbers that are put together from whole bytes: of one number in reverse order, or of neighbouring memory.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, LoadOp};

use super::Combiner;
use crate::analysis::{Access, sum_of};
use crate::{Binary, Cast, Node, int_constant, small_width};

/// How many ops are looked through for one number.
const MAX_OPS: u32 = 48;
/// How far the loads may lie before the op that joins them.
const MAX_DISTANCE: usize = 96;

/// For each byte, from the lowest, the value and the byte of that which it is; none if it is zero.
type Bytes = [Option<(Value, u8)>; 8];

fn bytes_of(ir: &Ir, value: Value, budget: &mut u32) -> Option<Bytes> {
    let size = small_width(ir, value).filter(|width| width % 8 == 0)? as usize / 8;
    *budget = budget.checked_sub(1)?;
    let whole_bytes = |count: Value| int_constant(ir, count).filter(|it| it % 8 == 0 && (0..64).contains(it));
    let mut bytes: Bytes = match Node::of(ir, value) {
        Node::Binary(Binary::Or, lhs, rhs) => {
            let (left, right) = (bytes_of(ir, lhs, budget)?, bytes_of(ir, rhs, budget)?);
            (0..8).all(|at| left[at].is_none() || right[at].is_none()).then_some(())?;
            std::array::from_fn(|at| left[at].or(right[at]))
        }
        Node::Binary(kind @ (Binary::Shl | Binary::LShr), input, count) => {
            let by = whole_bytes(count)? as isize / if kind == Binary::Shl { -8 } else { 8 };
            let inner = bytes_of(ir, input, budget)?;
            std::array::from_fn(|at| *inner.get(at.checked_add_signed(by)?)?)
        }
        Node::Binary(Binary::And, input, mask) => {
            let mask = int_constant(ir, mask)?.to_le_bytes();
            mask.iter().all(|byte| matches!(byte, 0 | 255)).then_some(())?;
            let inner = bytes_of(ir, input, budget)?;
            std::array::from_fn(|at| inner[at].filter(|_| mask[at] != 0))
        }
        Node::Cast(Cast::ZExt | Cast::Trunc, input) => bytes_of(ir, input, budget)?,
        _ if let Some(swap) = value.defined_by::<llvm::ByteSwapOp>(ir) => {
            let mut inner = bytes_of(ir, swap.operand(ir, 0), budget)?;
            inner[..size].reverse();
            inner
        }
        _ => std::array::from_fn(|at| Some((value, at as u8))),
    };
    bytes[size..].fill(None);
    Some(bytes)
}

/// Whether `loads` are all shortly before `op`, and nothing writes after the first.
fn are_current(ir: &Ir, op: Op, mut loads: Vec<Op>) -> bool {
    let earlier = std::iter::successors(op.prev(ir), |op| op.prev(ir)).take(MAX_DISTANCE);
    earlier.take_while(|&op| !Access::of(ir, op).writes()).any(|op| {
        loads.retain(|&load| load != op);
        loads.is_empty()
    })
}

impl Combiner<'_, '_> {
    /// `result`, which is an `or`, as a reversal of bytes, one load, or both.
    pub(super) fn join_bytes(&mut self, result: Value) -> Option<Value> {
        let ir = &*self.ir;
        let bytes = bytes_of(ir, result, &mut { MAX_OPS })?;
        let parts: Vec<(Value, u8)> = bytes.iter().map_while(|&byte| byte).collect();
        let size = parts.len();
        (matches!(size, 2 | 4 | 8) && bytes[size..].iter().all(Option::is_none)).then_some(())?;
        let (ty, narrow) = (result.ty(ir), Type::int(ir, 8 * size as u32));
        let (joined, is_reversed) = if parts.iter().all(|part| part.0 == parts[0].0) {
            parts.iter().rev().zip(0..).all(|(part, at)| part.1 == at).then_some(())?;
            (self.resize(Cast::ZExt, parts[0].0, narrow), true)
        } else {
            let loads = parts.iter().map(|part| part.0.defined_by::<LoadOp>(ir).map(|load| *load));
            let loads: Vec<Op> = loads.collect::<Option<_>>()?;
            let is_big_endian = llvm::DataLayout::at(ir, loads[0]).is_big_endian();
            let offset_in_load = |at: usize| {
                let (last, byte) =
                    (i64::from(small_width(ir, parts[at].0).unwrap_or(8) / 8) - 1, i64::from(parts[at].1));
                if is_big_endian { last - byte } else { byte }
            };
            let address =
                |at: usize| Some(sum_of(ir, Access::plain(ir, loads[at])?.pointer).plus(&offset_in_load(at).into(), 1));
            let first = address(0)?;
            let step = address(1)?.distance_from(&first).filter(|step| step.unsigned_abs() == 1)?;
            let is_next = |at: usize| address(at).and_then(|it| it.distance_from(&first)) == Some(step * at as i64);
            let lowest = if step == 1 { 0 } else { size - 1 };
            let (pointer, offset) = (loads[lowest].operand(ir, 0), offset_in_load(lowest));
            ((2..size).all(is_next) && are_current(ir, result.defining_op(ir)?, loads)).then_some(())?;
            let start = if offset == 0 { pointer } else { self.make(|b| llvm::advance(b, Type::I8, pointer, offset)) };
            let loaded = self.make(|b| {
                let loaded = llvm::load(b, start, narrow);
                loaded.defined_by::<LoadOp>(b).into_iter().for_each(|load| load.set_alignment(b, Some(1)));
                loaded
            });
            (loaded, (step == -1) != is_big_endian)
        };
        let ordered = if is_reversed { self.make(|b| llvm::bswap(b, joined)) } else { joined };
        Some(self.resize(Cast::ZExt, ordered, ty))
    }
}
