//! `memref-expand`.

use terrace_affine as affine;
use terrace_arith::{self as arith, AtomicRmwKind};
use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

use super::metadata::{Layout, nested_strides};

/// Rewrites `memref` ops into simpler ones: ranked reshapes, allocations with gaps, atomic products, and DMA transfers.
#[derive(Pass, Debug)]
#[pass(name = "memref-expand")]
#[non_exhaustive]
pub struct MemRefExpand;

impl Run for MemRefExpand {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let ops: Vec<Op> = root.walk(ir).filter(|op| op.belongs_to(ir, &memref::DIALECT)).collect();
        for op in ops {
            let b = &mut Builder::before(ir, op);
            if let Some(op) = op.cast(b) {
                expand_reshape(b, op);
            } else if let Some(op) = op.cast(b) {
                expand_product(b, op);
            } else if let Some(op) = op.cast(b) {
                expand_transfer(b, op)?;
            } else if op.is::<memref::DmaWaitOp>(b) {
                b.erase_op(op);
            } else if op.is::<memref::AllocOp>(b) || op.is::<memref::AllocaOp>(b) {
                expand_allocation(b, op);
            }
        }
        Ok(())
    }
}

fn expand_reshape(b: &mut Builder, op: memref::ReshapeOp) {
    let (Some(shape), entries) = (op.result(b).ty(b).ranked_shape(b), op.shape(b)) else { return };
    let mut load = |dim: usize| {
        let position = arith::const_index(b, dim as i64);
        let size = memref::load(b, entries, &[position]);
        IndexValue::from(arith::cast_int(b, size, Type::INDEX, Signedness::Unsigned))
    };
    let size = |(dim, &size): (usize, &i64)| if size == DYNAMIC { load(dim) } else { size.into() };
    let sizes: Vec<IndexValue> = shape.iter().enumerate().map(size).collect();
    let strides = nested_strides(b, &sizes, 1.into());
    Layout { base: op.source(b), offset: 0.into(), sizes, strides }.replace(b, *op);
}

/// Machines have no atomic multiplication.
fn expand_product(b: &mut Builder, op: memref::AtomicRmwOp) {
    let (kind, factor, buffer, indices) = (op.kind(b), op.value(b), op.memref(b), op.indices(b).to_vec());
    if matches!(kind, AtomicRmwKind::Mulf | AtomicRmwKind::Muli) {
        let body = b.region(&[factor.ty(b)], |b, old| {
            let product = kind.combine(b, old[0], factor);
            memref::AtomicYieldOp::build(b, product);
        });
        let update = memref::GenericAtomicRmwOp::build(b, buffer, &indices, body);
        b.replace_op_with(*op, *update);
    }
}

/// A buffer with static strides that are not those of plain rows becomes a view of a flat one that is long enough.
fn expand_allocation(b: &mut Builder, op: Op) -> Option<()> {
    let ty = op.result_at(b, 0).ty(b);
    let layout = ty.layout(b).and_then(|_| ty.strides(b)).filter(|it| it.offset != 0 || !ty.is_contiguous(b))?;
    (layout.offset >= 0 && layout.strides.iter().all(|&stride| stride >= 0)).then_some(())?;
    let sizes = IndexValue::merge(ty.shape(b), op.operand_group(b, memref::AllocOp::DYNAMIC_SIZES));
    let strides = layout.strides.iter().map(|&stride| stride.into()).collect();
    let mut layout = Layout { base: op.result_at(b, 0), offset: layout.offset.into(), sizes, strides };
    let last = layout.sizes.iter().map(|&size| {
        let last = affine::sub(b, size, 1);
        affine::maximum(b, last, 0)
    });
    let last = last.collect::<Vec<_>>();
    let last = layout.offset_of(b, &last);
    let (shape, length) = IndexValue::split(&[affine::add(b, last, 1)]);
    let flat = memref::type_like(b, ty, &shape, None);
    layout.base =
        if op.is::<memref::AllocOp>(b) { memref::alloc(b, flat, &length) } else { memref::alloca(b, flat, &length) };
    let (allocation, alignment) = (layout.base.defining_op(b)?, op.attr(b, "alignment"));
    b.set_attr(allocation, "alignment", alignment);
    layout.replace(b, op);
    Some(())
}

/// Copies at once, so nothing is left to wait for. A stride applies to the slower memory, whose space has the lower number.
fn expand_transfer(b: &mut Builder, op: memref::DmaStartOp) -> Result<()> {
    let parts = op.parts(b).expect("the op is verified");
    let (count, stride) = (parts.count, parts.stride.to_vec());
    let places = [parts.source, parts.target].map(|(memref, indices)| (memref, indices.to_vec()));
    let types = places.each_ref().map(|place| place.0.ty(b));
    let fit = types[0].element(b) == types[1].element(b) && types.iter().all(|ty| ty.strides(b).is_some());
    ensure!(b, op, fit, "can only be expanded between strided memrefs of the same elements");
    let [from, to] = types.map(|ty| ty.memory_space(b).and_then(|space| space.as_i64(b)).unwrap_or(0));
    let step = |b: &mut Builder, number: Value| match stride[..] {
        [distance, run] => {
            let (runs, rest) = (arith::divui(b, number, run), arith::remui(b, number, run));
            let start = arith::muli(b, runs, distance);
            arith::addi(b, start, rest)
        }
        _ => number,
    };
    let strided = usize::from(from > to);
    let last = arith::subi(b, count, 1);
    let [source, target] = [0, 1].map(|side| {
        let (layout, indices) = (Layout::of(b, places[side].0), places[side].1.iter().map(|&index| index.into()));
        let offset = layout.offset_of(b, &indices.collect::<Vec<_>>());
        let last = if side == strided { step(b, last) } else { last };
        let (offset, length) = (arith::index_value(b, offset), arith::addi(b, last, 1));
        let flat = terrace_ir::Strides { strides: [1][..].into(), offset: DYNAMIC }.attr(b);
        let ty = memref::type_like(b, types[side], &[DYNAMIC], Some(flat));
        memref::reinterpret_cast(b, layout.base, &Slice::new(&[offset.into()], &[length.into()]), ty)
    });
    scf::for_each(b, 0, count, 1, |b, number| {
        let mut positions = [number; 2];
        positions[strided] = step(b, number);
        let element = memref::load(b, source, &positions[..1]);
        memref::store(b, element, target, &positions[1..]);
    });
    b.erase_op(*op);
    Ok(())
}
