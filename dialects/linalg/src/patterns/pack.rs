//! Cancels a pack against an unpack, and makes both as static as they are known to be.

use terrace_ir::prelude::*;
use terrace_tensor as tensor;

use super::moves::{replace_with_constant, splat_like_result};
use super::replace_with;
use super::shapes::refine_operand;
use crate::{PackOp, Packing, UnpackOp};

pub(super) fn add(set: &mut PatternSet) {
    set.add_fn("pack of an unpack", repacked, |b, pack: PackOp, packed| replace_with(b, *pack, packed));
    set.add_fn("unpack of a pack", unpacked_again, |b, unpack: UnpackOp, plain| replace_with(b, *unpack, plain));
    set.add_fn("pack of a splat", packed_splat, replace_with_constant);
    set.add_fn("unpack of a splat", |ir, unpack: UnpackOp| splat_like_result(ir, *unpack), replace_with_constant);
    set.add_fn(
        "drop unused padding",
        |ir, pack: PackOp| {
            let exact = || pack.packing(ir).is_exact(ir, pack.source(ir).ty(ir).shape(ir));
            require(pack.padding_value(ir).is_some() && exact(), "a tile may be partial")
        },
        |b, pack, ()| {
            pack.set_padding_value(b, None);
            Ok(())
        },
    );
    set.add_fn("unpack over a computed tensor", overwritten_init, |b, unpack: UnpackOp, init| {
        unpack.set_dest(b, init);
        Ok(())
    });
    set.add_fn(
        "refine a pack",
        |ir, pack: PackOp| {
            let refined = Refined::find(ir, pack.packing(ir), pack.source(ir), pack.dest(ir))?;
            let divides = pack.padding_value(ir).is_some() || refined.packing.misfit(&refined.plain).is_none();
            require(divides, "the tiles would not cover the source").map(|()| refined)
        },
        |b, pack, refined| {
            let (sizes, values) = IndexValue::split(&refined.packing.tiles);
            pack.set_static_inner_tiles(b, &sizes);
            pack.set_inner_tiles(b, &values);
            refine(b, *pack, &refined.plain, &refined.packed)
        },
    );
    set.add_fn(
        "refine an unpack",
        |ir, unpack: UnpackOp| Refined::find(ir, unpack.packing(ir), unpack.dest(ir), unpack.source(ir)),
        |b, unpack, refined| {
            let (sizes, values) = IndexValue::split(&refined.packing.tiles);
            unpack.set_static_inner_tiles(b, &sizes);
            unpack.set_inner_tiles(b, &values);
            refine(b, *unpack, &refined.packed, &refined.plain)
        },
    );
}

fn same_packing(a: &Packing, b: &Packing, rank: usize) -> bool {
    a.inner_dims == b.inner_dims && a.tiles == b.tiles && (0..rank).all(|dim| a.outer_dim(dim) == b.outer_dim(dim))
}

fn repacked(ir: &Ir, pack: PackOp) -> Result<Value, Declined> {
    let unpack = pack.source(ir).defined_by::<UnpackOp>(ir).ok_or("the source is no unpack")?;
    require(pack.padding_value(ir).is_none(), "the padding may differ from what was dropped")?;
    require(unpack.source(ir).ty(ir) == pack.dest(ir).ty(ir), "the packed types differ")?;
    require(same_packing(&pack.packing(ir), &unpack.packing(ir), pack.source(ir).ty(ir).rank(ir)), "the tiles differ")?;
    Ok(unpack.source(ir))
}

fn unpacked_again(ir: &Ir, unpack: UnpackOp) -> Result<Value, Declined> {
    let pack = unpack.source(ir).defined_by::<PackOp>(ir).ok_or("the source is no pack")?;
    let (plain, dest, packing) = (pack.source(ir), unpack.dest(ir), pack.packing(ir));
    let rank = plain.ty(ir).rank(ir);
    require(plain.ty(ir) == dest.ty(ir) && same_packing(&packing, &unpack.packing(ir), rank), "the layouts differ")?;
    // An unpack may drop the end of its last tile, so equal dynamic types are not enough.
    let same_size = |&dim: &i64| Size::of(ir, plain, dim as usize) == Size::of(ir, dest, dim as usize);
    require(packing.inner_dims.iter().all(same_size), "the unpack may give fewer elements")?;
    Ok(plain)
}

fn packed_splat(ir: &Ir, pack: PackOp) -> Result<Attr, Declined> {
    let splat = splat_like_result(ir, *pack)?;
    require(pack.padding_value(ir).is_none_or(|it| it.constant(ir) == splat.as_splat(ir)), "the padding differs")?;
    Ok(splat)
}

/// An unpack writes every element, so its destination need not be computed.
fn overwritten_init(ir: &Ir, unpack: UnpackOp) -> Result<Value, Declined> {
    let ValueDef::Result(producer, position) = unpack.dest(ir).def(ir) else { return Err(Declined("no producer")) };
    let inits = producer.cast::<DestinationStyleOp>(ir).ok_or("the producer has no init")?.init_operands(ir);
    Ok(producer.operand(ir, inits.start + position))
}

/// The most static form of a pack or an unpack.
struct Refined {
    packing: Packing,
    plain: Vec<i64>,
    packed: Vec<i64>,
}

impl Refined {
    fn find(ir: &Ir, old: Packing, plain: Value, packed: Value) -> Result<Refined, Declined> {
        let known = |value: Value| tensor::relaxed_source(ir, value).unwrap_or(value).ty(ir).shape(ir).to_vec();
        let mut new = Refined { packing: old.clone(), plain: known(plain), packed: known(packed) };
        let (outer, inner) = new.packed.split_at_mut(new.plain.len());
        for (tile, size) in new.packing.tiles.iter_mut().zip(inner) {
            let told = tile.constant(ir).or(Some(*size).filter(|&size| size != DYNAMIC));
            require(told.is_none_or(|told| told > 0 && [told, DYNAMIC].contains(size)), "a tile size is invalid")?;
            (*tile, *size) = told.map_or((*tile, *size), |told| (told.into(), told));
        }
        for (position, size) in outer.iter_mut().enumerate() {
            let dim = old.outer_dim(position);
            // `DYNAMIC` is below every size.
            if old.tile_of(dim).is_none() && (*size).min(new.plain[dim]) == DYNAMIC {
                (*size, new.plain[dim]) = ((*size).max(new.plain[dim]), (*size).max(new.plain[dim]));
            }
        }
        let same_shapes = plain.ty(ir).shape(ir) == new.plain && packed.ty(ir).shape(ir) == new.packed;
        require(!same_shapes || new.packing != old, "nothing more is known")?;
        require(terrace_ir::shapes_compatible(&new.packing.packed_shape(&new.plain), &new.packed), "the sizes differ")?;
        Ok(new)
    }
}

fn refine(b: &mut Builder, op: Op, source: &[i64], dest: &[i64]) -> Result<()> {
    refine_operand(b, op, 0, source);
    if refine_operand(b, op, 1, dest) {
        let result = op.result_at(b, 0);
        tensor::refine_result(b, result, dest);
    }
    Ok(())
}
