//! `linalg.pack` and `linalg.unpack` as generics.
//!
//! With static tiles, these are copies whose maps do the cutting, and can be vectorized. Otherwise each element of the
//! result finds its own source.

use terrace_affine as affine;
use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, PackOp, Packing, UnpackOp};
use terrace_scf as scf;
use terrace_tensor as tensor;

use crate::schedule::copy_through;
use crate::shaped::can_slice;

/// Turns each `linalg.pack` and `linalg.unpack` into a `linalg.generic`.
#[derive(Pass, Debug)]
#[pass(name = "linalg-lower-pack")]
#[non_exhaustive]
pub struct LowerPack;

impl Run for LowerPack {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.find_all::<PackOp>(ir) {
            match (op.dest(ir), static_tiles(ir, *op, &op.packing(ir))) {
                (_, Some(tiles)) => pack_by_copy(&mut Builder::before(ir, *op), op, &tiles),
                (dest, None) => replace_by_elements(ir, *op, dest, |b, point| packed_element(b, op, point)),
            }
        }
        for op in scope.find_all::<UnpackOp>(ir) {
            match (op.dest(ir), static_tiles(ir, *op, &op.packing(ir))) {
                (_, Some(tiles)) => unpack_by_copy(&mut Builder::before(ir, *op), op, &tiles),
                (dest, None) => replace_by_elements(ir, *op, dest, |b, point| unpacked_element(b, op, point)),
            }
        }
        Ok(())
    }
}

/// Each tiled dimension with the size of its tiles, if those are static and the tensors are plain.
fn static_tiles(ir: &Ir, op: Op, packing: &Packing) -> Option<Vec<(usize, i64)>> {
    let is_plain = op.operand_types(ir).all(|ty| can_slice(ir, ty) && !ty.shape(ir).contains(&0));
    let tiles = packing.inner_dims.iter().zip(&packing.tiles);
    tiles.map(|(&dim, tile)| Some((dim as usize, tile.as_static()?))).collect::<Option<_>>().filter(|_| is_plain)
}

fn pack_by_copy(b: &mut Builder, op: PackOp, tiles: &[(usize, i64)]) {
    let (packing, mut source, dest) = (op.packing(b), op.source(b), op.dest(b));
    let rank = source.ty(b).rank(b);
    let (mut subscripts, mut high) = (vec![AffineExpr::constant(b, 0); rank], vec![0.into(); rank]);
    (0..rank).for_each(|position| subscripts[packing.outer_dim(position)] = AffineExpr::dim(b, position));
    let padding = op.padding_value(b).filter(|_| !packing.is_exact(b, source.ty(b).shape(b)));
    for (position, &(dim, tile)) in (rank..).zip(tiles) {
        subscripts[dim] = subscripts[dim].mul(b, tile).add(b, AffineExpr::dim(b, position));
        if padding.is_some() {
            let size = tensor::size_of(b, source, dim);
            let count = affine::ceil_div(b, size, tile);
            let whole = affine::mul(b, count, tile);
            high[dim] = affine::sub(b, whole, size);
        }
    }
    if let Some(padding) = padding {
        source = tensor::pad(b, source, &vec![0.into(); rank], &high, padding);
    }
    let maps = [AffineMap::new(b, rank + tiles.len(), 0, &subscripts), AffineMap::identity(b, rank + tiles.len())];
    let packed = copy_through(b, source, dest, maps);
    b.replace_op(*op, &[packed]);
}

fn unpack_by_copy(b: &mut Builder, op: UnpackOp, tiles: &[(usize, i64)]) {
    let (packing, source, dest) = (op.packing(b), op.source(b), op.dest(b));
    let rank = dest.ty(b).rank(b);
    let tile_of = |dim: usize| tiles.iter().find(|tile| tile.0 == dim).map_or(1, |tile| tile.1);
    let outer = (0..rank).map(|it| packing.outer_dim(it)).map(|dim| AffineExpr::dim(b, dim).floor_div(b, tile_of(dim)));
    let subscripts: Vec<_> =
        outer.chain(tiles.iter().map(|&(dim, tile)| AffineExpr::dim(b, dim).modulo(b, tile))).collect();
    let maps = [AffineMap::new(b, rank, 0, &subscripts), AffineMap::identity(b, rank)];
    let plain = copy_through(b, source, dest, maps);
    b.replace_op(*op, &[plain]);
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
