//! The plain lowering of `linalg.pack` and `linalg.unpack`: each element of the result finds its own source.

use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, PackOp, UnpackOp};
use terrace_scf as scf;
use terrace_tensor as tensor;

/// Turns each `linalg.pack` and `linalg.unpack` into a `linalg.generic`.
#[derive(Pass)]
#[pass(name = "linalg-lower-pack")]
pub struct LowerPack;

impl Run for LowerPack {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.find_all::<PackOp>(ir) {
            let dest = op.dest(ir);
            replace_by_elements(ir, *op, dest, |b, point| packed_element(b, op, point));
        }
        for op in scope.find_all::<UnpackOp>(ir) {
            let dest = op.dest(ir);
            replace_by_elements(ir, *op, dest, |b, point| unpacked_element(b, op, point));
        }
        Ok(())
    }
}

fn replace_by_elements(ir: &mut Ir, op: Op, dest: Value, element: impl FnOnce(&mut Builder, &[Value]) -> Value) {
    let b = &mut Builder::before(ir, op);
    let rank = dest.ty(b).rank(b);
    let (maps, iterators) = ([AffineMap::identity(b, rank)], vec![IteratorType::Parallel; rank]);
    let generic = linalg::generic(b, &[], &[dest], &maps, &iterators, |b, _| {
        let point: Vec<Value> = (0..rank as i64).map(|dim| linalg::index(b, dim)).collect();
        vec![element(b, &point)]
    });
    b.replace_op_with(op, *generic);
}

fn packed_element(b: &mut Builder, op: PackOp, point: &[Value]) -> Value {
    let (packing, source) = (op.packing(b), op.source(b));
    let (outer, inner) = point.split_at(source.ty(b).rank(b));
    let mut indices = outer.to_vec();
    outer.iter().enumerate().for_each(|(position, &index)| indices[packing.outer_dim(position)] = index);
    let mut inside = arith::const_int(b, Type::I1, 1);
    for ((&dim, &tile), &within) in packing.inner_dims.iter().zip(&packing.tiles).zip(inner) {
        let (start, size) = (arith::muli(b, indices[dim as usize], tile), tensor::size_of(b, source, dim as usize));
        indices[dim as usize] = arith::addi(b, start, within);
        let below = arith::cmpi(b, IntPredicate::Ult, indices[dim as usize], size);
        inside = arith::andi(b, inside, below);
    }
    let read = |b: &mut Builder| tensor::extract(b, source, &indices);
    let Some(padding) = op.padding_value(b) else { return read(b) };
    scf::if_else(b, inside, |b| vec![read(b)], |_| vec![padding]).result_at(b, 0)
}

fn unpacked_element(b: &mut Builder, op: UnpackOp, point: &[Value]) -> Value {
    let (packing, mut indices) = (op.packing(b), Vec::new());
    for dim in (0..point.len()).map(|position| packing.outer_dim(position)) {
        indices.push(packing.tile_of(dim).map_or(point[dim], |tile| arith::divui(b, point[dim], tile)));
    }
    for (&dim, &tile) in packing.inner_dims.iter().zip(&packing.tiles) {
        indices.push(arith::remui(b, point[dim as usize], tile));
    }
    tensor::extract(b, op.source(b), &indices)
}
