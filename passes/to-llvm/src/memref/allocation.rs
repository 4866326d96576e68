//! Where buffers come from: the heap, the stack and globals.

use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, Layout};
use terrace_memref as memref;

use super::{add, add_effect, sizes};
use crate::address::{self, i64_value, multiply};
use crate::descriptor::{pointers, row_major};
use crate::library::{allocate, fill_with_zeros, free, in_space_of};
use crate::types::{convert_type, element_layout, lowered, nested_arrays, pointer_type};
use crate::{Descriptor, Fields};

/// What `malloc` aligns to.
const HEAP_ALIGNMENT: i64 = 16;

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_fn("Alloc", find_layout, |c, op: memref::AllocOp, element| {
        let (ty, dynamic, alignment) = (op.memref(c).ty(c), op.dynamic_sizes(c).into(), op.alignment(c));
        let sizes = sizes(c, ty, dynamic);
        let buffer = heap_buffer(c, ty, sizes, element, alignment).pack(c, ty);
        c.replace_op(op.op(), &[buffer]);
        Ok(())
    });
    set.add_fn("Alloca", find_layout, lower_alloca);
    set.add_fn("Realloc", find_layout, lower_realloc);
    add_effect(set, |c, op: memref::DeallocOp| {
        let memref = op.memref(c);
        let [allocated, _] = pointers(c, memref);
        free(c, allocated);
    });
    set.add_always(lower_scope);
    set.add_fn("Global", find_contents_type, lower_global);
    add(set, lower_get_global);
}

/// Adds a lowering of `memref.alloc` whose two pointers are the same. It has to come before the usual one.
pub(crate) fn aligned_patterns(set: &mut ConversionSet) {
    set.add_fn("AlignedAlloc", find_layout, |c, op: memref::AllocOp, element| {
        let (ty, dynamic) = (op.memref(c).ty(c), op.dynamic_sizes(c).into());
        let alignment = op.alignment(c).unwrap_or(1).max(element.align as i64).max(HEAP_ALIGNMENT);
        let (sizes, pointer) = (sizes(c, ty, dynamic), llvm::ptr_type(c));
        let (strides, count) = row_major(c, &sizes);
        let bytes = multiply(c, count, (element.size as i64).into());
        // The size has to be a multiple of the alignment.
        let bytes = address::add(c, bytes, (alignment - 1).into());
        let bytes = i64_value(c, bytes);
        let arguments = [llvm::number(c, Type::I64, alignment), llvm::and(c, bytes, -alignment)];
        let allocated = crate::call_library(c, "aligned_alloc", &arguments, Some(pointer)).result_at(c, 0);
        let pointer = pointer_type(c, ty).expect("the type converts");
        let allocated = in_space_of(c, allocated, pointer);
        let buffer = Fields { allocated, aligned: allocated, offset: 0.into(), sizes, strides }.pack(c, ty);
        c.replace_op(op.op(), &[buffer]);
        Ok(())
    });
}

fn find_layout<Root: OpView>(ir: &Ir, op: Root, _: &TypeConverter) -> Result<Layout, Declined> {
    let ty = op.op().result_at(ir, 0).ty(ir);
    let is_plain = ty.is_contiguous(ir) && ty.strides(ir).is_some_and(|it| it.offset == 0);
    require(is_plain, "it allocates a memref that is not contiguous from offset 0")?;
    element_layout(ir, ty)
}

fn heap_buffer(b: &mut Builder, ty: Type, sizes: Vec<IndexValue>, element: Layout, alignment: Option<i64>) -> Fields {
    let alignment = alignment.unwrap_or(1).max(element.align as i64);
    let slack = if alignment > HEAP_ALIGNMENT { alignment } else { 0 };
    let (strides, count) = row_major(b, &sizes);
    let bytes = multiply(b, count, (element.size as i64).into());
    let bytes = address::add(b, bytes, slack.into());
    let bytes = i64_value(b, bytes);
    let (allocated, pointer) = (allocate(b, bytes), pointer_type(b, ty).expect("the type converts"));
    let allocated = in_space_of(b, allocated, pointer);
    let aligned = if slack == 0 { allocated } else { align_up(b, allocated, alignment) };
    Fields { allocated, aligned, offset: 0.into(), sizes, strides }
}

/// Steps forward from `pointer` rather than make one from an integer, so that it stays plain what it points into.
fn align_up(b: &mut Builder, pointer: Value, alignment: i64) -> Value {
    let address = llvm::ptrtoint(b, pointer, Type::I64);
    let negated = llvm::sub(b, 0, address);
    let gap = llvm::and(b, negated, alignment - 1);
    llvm::advance(b, Type::I8, pointer, gap)
}

fn lower_alloca(c: &mut Converter, op: memref::AllocaOp, _: Layout) -> Result<()> {
    let (ty, dynamic, alignment) = (op.memref(c).ty(c), op.dynamic_sizes(c).into(), op.alignment(c));
    let (sizes, element) = (sizes(c, ty, dynamic), lowered(c, ty.element(c)));
    let (strides, count) = row_major(c, &sizes);
    let (slot, pointer) = (llvm::alloca(c, element, count, alignment), pointer_type(c, ty).expect("the type converts"));
    let slot = in_space_of(c, slot, pointer);
    let buffer = Fields { allocated: slot, aligned: slot, offset: 0.into(), sizes, strides }.pack(c, ty);
    c.replace_op(op.op(), &[buffer]);
    Ok(())
}

fn lower_realloc(c: &mut Converter, op: memref::ReallocOp, element: Layout) -> Result<()> {
    let (source, ty, alignment) = (op.source(c), op.result(c).ty(c), op.alignment(c));
    let dynamic = op.dynamic_size(c).into_iter().collect();
    let (old, sizes) = (Descriptor::of(c, source).fields(c), sizes(c, ty, dynamic));
    let new = heap_buffer(c, ty, sizes, element, alignment);
    let kept = llvm::umin(c, old.sizes[0], new.sizes[0]);
    let bytes = llvm::mul(c, kept, element.size as i64);
    llvm::memcpy(c, new.aligned, old.aligned, bytes, false);
    free(c, old.allocated);
    let buffer = new.pack(c, ty);
    c.replace_op(op.op(), &[buffer]);
    Ok(())
}

fn lower_scope(c: &mut Converter, op: memref::AllocaScopeOp) -> Result<()> {
    let (body, pointer, point) = (op.body(c).block(c), llvm::ptr_type(c), c.point());
    let (top, end) = (llvm::stacksave(c, pointer), body.terminator(c).expect("the body has been verified"));
    let values = Values::from(end.operands(c));
    c.erase_op(end);
    c.inline_block(body, point, &[]);
    llvm::stackrestore(c, top);
    c.replace_op(op.op(), &values);
    Ok(())
}

fn find_contents_type(ir: &Ir, op: memref::GlobalOp, _: &TypeConverter) -> Result<Type, Declined> {
    let ty = op.ty(ir);
    let element = convert_type(ir, ty).map(|_| lowered(ir, ty.element(ir))).ok_or("its type is no LLVM type")?;
    require(ty.layout(ir).is_none(), "it has a layout")?;
    Ok(nested_arrays(ir, ty.shape(ir), element).ok_or("its rank is too high")?)
}

fn lower_global(c: &mut Converter, op: memref::GlobalOp, contents: Type) -> Result<()> {
    let (name, ty, is_defined) = (op.sym_name(c), op.ty(c), op.initial_value(c).is_some());
    // No other module could define a private global, so even without a value it is defined here.
    let is_private = op.visibility(c) == terrace_ir::analysis::Visibility::Private;
    let linkage = if is_private { llvm::Linkage::Private } else { llvm::Linkage::External };
    let value = op.elements(c).map(|all| if ty.rank(c) == 0 { all.unsplat(c) } else { all });
    let (is_constant, alignment) = (op.constant(c), op.alignment(c));
    let space = pointer_type(c, ty).and_then(|ty| llvm::PointerType::cast(c, ty)).map_or(0, |ty| ty.address_space(c));
    let global = llvm::global(c, name, contents, linkage, value);
    global.set_constant(c, is_constant);
    global.set_alignment(c, alignment);
    global.set_address_space(c, space);
    if (is_defined || is_private) && value.is_none() {
        fill_with_zeros(c, global, contents);
    }
    c.erase_op(op.op());
    Ok(())
}

/// The allocated pointer of a global is null, which `free` ignores.
fn lower_get_global(c: &mut Converter, op: memref::GetGlobalOp) -> Value {
    let (symbol, ty) = (op.symbol(c), op.result(c).ty(c));
    let (pointer, sizes) = (pointer_type(c, ty).expect("the type converts"), sizes(c, ty, Values::new()));
    let (allocated, aligned) = (llvm::zero(c, pointer), llvm::AddressOfOp::build(c, symbol, pointer).result(c));
    let (strides, _) = row_major(c, &sizes);
    Fields { allocated, aligned, offset: 0.into(), sizes, strides }.pack(c, ty)
}
