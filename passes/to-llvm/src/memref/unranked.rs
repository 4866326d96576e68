//! The views whose results are unranked. Each writes a new descriptor to the stack.

use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, IntPredicate};
use terrace_memref as memref;

use crate::address::i64_value;
use crate::descriptor::{Unranked, pointers};
use crate::library::in_space_of;
use crate::types::{lowered, pointer_type};
use crate::{Descriptor, element_address};

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_fn("UnrankedSpaceCast", is_unranked, cast_space);
    set.add_fn("UnrankedReshape", is_unranked_in_a_function, reshape);
}

fn is_unranked<Root: OpView>(ir: &Ir, op: Root, _: &TypeConverter) -> Result<(), Declined> {
    require(op.op().result_at(ir, 0).ty(ir).is::<AnyUnrankedMemRef>(ir), "its result is ranked")
}

fn is_unranked_in_a_function(ir: &Ir, op: memref::ReshapeOp, types: &TypeConverter) -> Result<(), Declined> {
    is_unranked(ir, op, types)?;
    require(op.parent(ir).is_some_and(|parent| parent.is::<FunctionLikeOp>(ir)), "its loop needs blocks of its own")
}

/// Room for a descriptor of `rank` dimensions.
fn new_descriptor(b: &mut Builder, rank: Value) -> Unranked {
    let lists = llvm::mul(b, rank, 2);
    let words = llvm::add(b, lists, 3);
    Unranked { rank, descriptor: llvm::alloca(b, Type::I64, words, None) }
}

fn store_word(b: &mut Builder, value: Value, descriptor: Value, position: impl Into<IndexValue>) {
    let address = llvm::advance(b, Type::I64, descriptor, position.into());
    llvm::store(b, value, address);
}

/// Puts the pointers of the source of `op` into `view`, which replaces `op`.
fn finish(c: &mut Converter, op: Op, view: Unranked) -> Result<()> {
    let (source, ty) = (op.operand(c, 0), op.result_at(c, 0).ty(c));
    let space = pointer_type(c, ty).expect("the type converts");
    for (pointer, position) in pointers(c, source).into_iter().zip(0..) {
        let pointer = in_space_of(c, pointer, space);
        store_word(c, pointer, view.descriptor, IndexValue::Static(position));
    }
    let ty = lowered(c, ty);
    let value = llvm::aggregate(c, ty, &[view.rank, view.descriptor]);
    c.replace_op(op, &[value]);
    Ok(())
}

fn cast_space(c: &mut Converter, op: memref::MemorySpaceCastOp, (): ()) -> Result<()> {
    let source = op.source(c);
    let source = c.converted(source);
    let source = Unranked::of(c, source);
    let (view, bytes) = (new_descriptor(c, source.rank), source.descriptor_size(c));
    llvm::memcpy(c, view.descriptor, source.descriptor, bytes, false);
    finish(c, op.op(), view)
}

/// A loop goes through the dimensions from the last on, and multiplies the sizes into strides.
fn reshape(c: &mut Converter, op: memref::ReshapeOp, (): ()) -> Result<()> {
    let shape = op.shape(c);
    let (entry, rank) = (lowered(c, shape.ty(c).element(c)), Descriptor::of(c, shape).size(c, 0));
    let (rank, [zero, one]) = (i64_value(c, rank), [0, 1].map(|number| llvm::number(c, Type::I64, number)));
    let (view, entries) = (new_descriptor(c, rank), element_address(c, shape, &[zero]));
    store_word(c, zero, view.descriptor, 2);

    let (before, point, loc) = (c.block(), c.point(), c.loc());
    let (region, rest) = (before.parent_region(c).expect("it is in a function"), c.split_block(point));
    let [header, body] = [&[Type::I64; 2][..], &[]].map(|types| c.new_block(region, types, loc));
    [header, body].into_iter().for_each(|block| c.move_block(block, region, Some(rest)));
    let (left, stride) = (header.arg(c, 0), header.arg(c, 1));
    c.at(Point::End(before), |b| llvm::br(b, header, &[rank, one]));
    c.at(Point::End(header), |b| {
        let goes_on = llvm::icmp(b, IntPredicate::Sgt, left, 0);
        llvm::cond_br(b, goes_on, body, &[], rest, &[]);
    });
    c.at(Point::End(body), |b| {
        let dim = llvm::sub(b, left, 1);
        let address = llvm::advance(b, entry, entries, dim);
        let size = llvm::load(b, address, entry);
        let (size, position) = (llvm::resize(b, size, Type::I64, false), llvm::add(b, dim, 3));
        store_word(b, size, view.descriptor, position);
        let (position, outer) = (llvm::add(b, position, rank), llvm::mul(b, stride, size));
        store_word(b, stride, view.descriptor, position);
        llvm::br(b, header, &[dim, outer]);
    });
    finish(c, op.op(), view)
}
