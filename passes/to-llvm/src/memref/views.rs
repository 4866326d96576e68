//! The ops that read a descriptor, or make one from another. None touches the elements.

use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::indexing::{Slicing, kept};
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, IntPredicate};
use terrace_memref as memref;

use super::{add, sizes};
use crate::address::{advance_offset, converted_index, converted_indices, i64_value, multiply};
use crate::descriptor::{Unranked, pointers, row_major};
use crate::library::in_space_of;
use crate::types::{lowered, pointer_type};
use crate::{Descriptor, Fields, element_address};

pub(super) fn patterns(set: &mut ConversionSet) {
    add(set, lower_cast);
    add(set, lower_dim);
    add(set, |c, op: memref::RankOp| {
        let memref = op.memref(c);
        let (shape, value) = (memref.ty(c).ranked_shape(c), c.converted(memref));
        match shape {
            Some(shape) => llvm::number(c, Type::I64, shape.len() as i64),
            None => Unranked::of(c, value).rank,
        }
    });
    add(set, |c, op: memref::ExtractAlignedPointerAsIndexOp| {
        let source = op.source(c);
        let [_, aligned] = pointers(c, source);
        llvm::ptrtoint(c, aligned, Type::I64)
    });
    set.add_always(lower_metadata);
    set.add_always(|c, op: memref::DistinctObjectsOp| {
        let objects = c.converted_operands(op.op());
        c.replace_op(op.op(), &objects);
        Ok(())
    });
    add_view(set, subview);
    add_view(set, expand);
    add_view(set, collapse);
    add_view(set, reinterpret);
    add_view(set, reshape);
    add_view(set, view);
    add_view(set, |c, op: memref::TransposeOp| {
        let (source, order) = (source_fields(c, op.op()), op.permutation(c).dim_positions(c).expect("a permutation"));
        let permute = |list: &[IndexValue]| order.iter().map(|&dim| list[dim]).collect();
        Fields { sizes: permute(&source.sizes), strides: permute(&source.strides), ..source }
    });
    add_view(set, |c, op: memref::MemorySpaceCastOp| {
        let (source, ty) = (source_fields(c, op.op()), pointer_type(c, op.dest(c).ty(c)).expect("the type converts"));
        Fields {
            allocated: in_space_of(c, source.allocated, ty),
            aligned: in_space_of(c, source.aligned, ty),
            ..source
        }
    });
}

/// Adds a pattern for an op whose result is a ranked memref with the fields that `view` gives.
fn add_view<Root: OpView>(set: &mut ConversionSet, view: fn(&mut Converter, Root) -> Fields) {
    set.add_fn(
        "View",
        |ir, op: Root, _| require(op.op().result_at(ir, 0).ty(ir).is::<AnyMemRef>(ir), "its result is unranked"),
        move |c, op, ()| {
            let ty = op.op().result_at(c, 0).ty(c);
            let descriptor = view(c, op).pack(c, ty);
            c.replace_op(op.op(), &[descriptor]);
            Ok(())
        },
    );
}

fn source_fields(c: &mut Converter, op: Op) -> Fields {
    let source = op.operand(c, 0);
    Descriptor::of(c, source).fields(c)
}

fn lower_cast(c: &mut Converter, op: memref::CastOp) -> Value {
    let (source, ty) = (op.source(c), op.dest(c).ty(c));
    let value = c.converted(source);
    match (source.ty(c).is::<AnyMemRef>(c), ty.is::<AnyMemRef>(c)) {
        // Packing anew lets those who use the result see what the source's type tells.
        (true, true) => source_fields(c, op.op()).pack(c, ty),
        (true, false) => Descriptor::of(c, source).erase_rank(c),
        (false, true) => {
            let (address, ty) = (Unranked::of(c, value).descriptor, lowered(c, ty));
            llvm::load(c, address, ty)
        }
        (false, false) => value,
    }
}

fn lower_dim(c: &mut Converter, op: memref::DimOp) -> Value {
    let (source, dim) = (op.source(c), op.index(c));
    let (ty, value, dim) = (source.ty(c), c.converted(source), converted_index(c, dim));
    let Some(shape) = ty.ranked_shape(c) else { return Unranked::of(c, value).size(c, dim) };
    let descriptor = Descriptor { ty, value };
    let size = match dim {
        IndexValue::Static(dim) if (0..shape.len() as i64).contains(&dim) => descriptor.size(c, dim as usize),
        IndexValue::Static(_) => llvm::poison(c, Type::I64).into(),
        IndexValue::Dynamic(dim) => (1..shape.len()).fold(descriptor.size(c, 0), |earlier, position| {
            let (is_wanted, size) = (llvm::icmp(c, IntPredicate::Eq, dim, position), descriptor.size(c, position));
            llvm::select(c, is_wanted, size, earlier).into()
        }),
    };
    i64_value(c, size)
}

fn lower_metadata(c: &mut Converter, op: memref::ExtractStridedMetadataOp) -> Result<()> {
    let (source, ty) = (source_fields(c, op.op()), op.base_buffer(c).ty(c));
    let mut results = vec![Fields { offset: 0.into(), sizes: Vec::new(), strides: Vec::new(), ..source }.pack(c, ty)];
    results.extend([source.offset].iter().chain(&source.sizes).chain(&source.strides).map(|&it| i64_value(c, it)));
    c.replace_op(op.op(), &results);
    Ok(())
}

fn subview(c: &mut Converter, op: memref::SubViewOp) -> Fields {
    let (source, slice, dropped) = (source_fields(c, op.op()), op.slice(c), op.dropped_dims(c));
    let offset = advance_offset(c, source.offset, &slice.offsets, &source.strides);
    let (sizes, steps) = (converted_indices(c, &kept(&slice.sizes, &dropped)), kept(&slice.strides, &dropped));
    let pairs = converted_indices(c, &steps).into_iter().zip(kept(&source.strides, &dropped));
    Fields { offset, sizes, strides: pairs.map(|(step, stride)| multiply(c, step, stride)).collect(), ..source }
}

fn expand(c: &mut Converter, op: memref::ExpandShapeOp) -> Fields {
    let (source, sizes) = (source_fields(c, op.op()), op.output_sizes(c));
    let sizes = converted_indices(c, &sizes);
    let mut strides = vec![IndexValue::Static(1); sizes.len()];
    for (group, &innermost) in op.groups(c).iter().zip(&source.strides) {
        strides[group.end - 1] = innermost;
        for dim in (group.start + 1..group.end).rev() {
            strides[dim - 1] = multiply(c, strides[dim], sizes[dim]);
        }
    }
    Fields { sizes, strides, ..source }
}

/// A group has the stride of its innermost dimension whose size is not 1, since that of the others means nothing.
fn collapse(c: &mut Converter, op: memref::CollapseShapeOp) -> Fields {
    let (source, known) = (source_fields(c, op.op()), op.result(c).ty(c).strides(c).expect("the type converts"));
    let (mut sizes, mut strides) = (Vec::new(), Vec::new());
    for (group, &known) in op.groups(c).iter().zip(&known.strides) {
        sizes.push(row_major(c, &source.sizes[group.clone()]).1);
        let refine = |outer: IndexValue, dim: usize| match source.sizes[dim] {
            _ if known != DYNAMIC => known.into(),
            IndexValue::Static(size) => {
                if size == 1 {
                    outer
                } else {
                    source.strides[dim]
                }
            }
            IndexValue::Dynamic(size) => {
                let is_unit = llvm::icmp(c, IntPredicate::Eq, size, 1);
                llvm::select(c, is_unit, outer, source.strides[dim]).into()
            }
        };
        strides.push((group.start + 1..group.end).fold(source.strides[group.start], refine));
    }
    Fields { sizes, strides, ..source }
}

fn reinterpret(c: &mut Converter, op: memref::ReinterpretCastOp) -> Fields {
    let (source, layout) = (op.source(c), op.slice(c));
    let ([allocated, aligned], offset) = (pointers(c, source), converted_index(c, layout.offsets[0]));
    let (sizes, strides) = (converted_indices(c, &layout.sizes), converted_indices(c, &layout.strides));
    Fields { allocated, aligned, offset, sizes, strides }
}

fn reshape(c: &mut Converter, op: memref::ReshapeOp) -> Fields {
    let (source, shape, ty) = (op.source(c), op.shape(c), op.result(c).ty(c));
    let ([allocated, aligned], entry) = (pointers(c, source), lowered(c, shape.ty(c).element(c)));
    let entries = ty.shape(c).iter().zip(0..);
    let read_size = |(&size, dim): (&i64, i64)| {
        if size != DYNAMIC {
            return size.into();
        }
        let dim = llvm::number(c, Type::I64, dim);
        let address = element_address(c, shape, &[dim]);
        let size = llvm::load(c, address, entry);
        llvm::resize(c, size, Type::I64, false).into()
    };
    let sizes: Vec<IndexValue> = entries.map(read_size).collect();
    Fields { allocated, aligned, offset: 0.into(), strides: row_major(c, &sizes).0, sizes }
}

fn view(c: &mut Converter, op: memref::ViewOp) -> Fields {
    let (source, shift, ty, dynamic) = (op.source(c), op.byte_shift(c), op.result(c).ty(c), op.sizes(c).into());
    let (allocated, aligned) = (Descriptor::of(c, source).allocated(c), element_address(c, source, &[shift]));
    let sizes = sizes(c, ty, dynamic);
    Fields { allocated, aligned, offset: 0.into(), strides: row_major(c, &sizes).0, sizes }
}
