//! Turns copies, and loads and stores of rows, into loads and stores of single elements.
//!
//! A buffer of SPIR-V has one type, and so a vector cannot be loaded from an array of scalars.

use terrace_arith as arith;
use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;
use terrace_vector::{self as vector, CompressStoreOp, ExpandLoadOp, GatherOp, MaskedLoadOp, MaskedStoreOp, ScatterOp};

pub(super) fn scalarize(ir: &mut Ir, root: Op) -> Result<()> {
    for op in root.post_order(ir) {
        if let Some(copy) = op.cast::<memref::CopyOp>(ir) {
            copy_elements(&mut Builder::before(ir, op), copy)?;
        } else if let Some(row) = Row::of(ir, op) {
            row.scalarize(&mut Builder::before(ir, op), op)?;
        }
    }
    Ok(())
}

fn copy_elements(b: &mut Builder, op: memref::CopyOp) -> Result<()> {
    let (source, target) = (op.source(b), op.target(b));
    let is_ranked = op.operand_types(b).all(|ty| ty.ranked_shape(b).is_some());
    ensure!(b, op, is_ranked, "cannot copy a memref of unknown rank in a kernel");
    let bounds = |upper| LoopBounds { lower: 0.into(), upper, step: 1.into() };
    let bounds: Vec<LoopBounds> = memref::sizes_of(b, source).into_iter().map(bounds).collect();
    scf::for_nest(b, &bounds, &[], |b, indices, _| {
        let element = memref::load(b, source, indices);
        memref::store(b, element, target, indices);
        []
    });
    b.erase_op(*op);
    Ok(())
}

/// How far along the last dimension each lane lies.
#[derive(Clone, Copy)]
enum Spread {
    /// As far as in the vector.
    InOrder,
    /// Just behind the last lane that is on.
    Packed,
    /// As far as this vector says.
    By(Value),
}

/// An access to a row of elements.
struct Row {
    base: Value,
    indices: Vec<Value>,
    spread: Spread,
    mask: Option<Value>,
    /// What is stored, or what a load gives in the lanes that are off.
    given: Option<Value>,
}

impl Row {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let group = |field| op.operand_group(ir, field);
        let plain = |base: usize, given| Self {
            base: group(base)[0],
            indices: group(base + 1).to_vec(),
            spread: Spread::InOrder,
            mask: None,
            given,
        };
        let spread = match () {
            () if op.is::<vector::LoadOp>(ir) => return Some(plain(vector::LoadOp::BASE, None)),
            () if op.is::<vector::StoreOp>(ir) => return Some(plain(vector::StoreOp::BASE, Some(op.operand(ir, 0)))),
            () if op.is::<MaskedLoadOp>(ir) || op.is::<MaskedStoreOp>(ir) => Spread::InOrder,
            () if op.is::<ExpandLoadOp>(ir) || op.is::<CompressStoreOp>(ir) => Spread::Packed,
            () if op.is::<GatherOp>(ir) || op.is::<ScatterOp>(ir) => Spread::By(group(GatherOp::INDICES)[0]),
            () => return None,
        };
        let &[.., mask, given] = op.operands(ir) else { return None };
        Some(Self { spread, mask: Some(mask), ..plain(0, Some(given)) })
    }

    fn scalarize(self, b: &mut Builder, op: Op) -> Result<()> {
        let (base, result) = (self.base.ty(b), op.results(b).get(0));
        let ty = result.or(self.given).expect("a vector is loaded or stored").ty(b);
        let is_row = base.is_memref(b) && base.element(b) == ty.element(b) && ty.rank(b) == 1 && base.rank(b) > 0;
        ensure!(b, op, is_row && ty.scalable_dims(b).is_empty(), "must move one row of a memref's own elements");
        let (mut indices, mut lanes) = (self.indices.clone(), Vec::new());
        let (last, mut next) = (indices.len() - 1, self.indices[indices.len() - 1]);
        for lane in 0..ty.shape(b)[0] {
            let mut lane_of = |vector: Value| vector::extract(b, vector, &[lane]);
            let (is_on, given) = (self.mask.map(&mut lane_of), self.given.map(lane_of));
            indices[last] = match self.spread {
                Spread::InOrder => arith::addi(b, next, lane),
                Spread::Packed => {
                    let taken = arith::index_castui(b, is_on.expect("a packed access has a mask"), Type::INDEX);
                    let after = arith::addi(b, next, taken);
                    std::mem::replace(&mut next, after)
                }
                Spread::By(distances) => {
                    let distance = vector::extract(b, distances, &[lane]);
                    let distance = arith::cast_int(b, distance, Type::INDEX, Signedness::Signed);
                    arith::addi(b, next, distance)
                }
            };
            let load = |b: &mut Builder| memref::load(b, self.base, &indices);
            let store = |b: &mut Builder| _ = given.map(|value| memref::store(b, value, self.base, &indices));
            match (result, is_on) {
                (Some(_), None) => lanes.push(load(b)),
                (Some(_), Some(is_on)) => lanes.push(scf::if_else(b, is_on, |b| [load(b)], |_| given).result_at(b, 0)),
                (None, None) => store(b),
                (None, Some(is_on)) => _ = scf::if_then(b, is_on, store),
            }
        }
        let loaded = result.map(|_| vector::from_elements(b, &lanes, ty));
        b.replace_op(op, loaded.as_slice());
        Ok(())
    }
}
