//! The structs that stand for memrefs.
//!
//! A field that the memref's type fixes is read as that number, and one that was inserted in sight as the inserted
//! value. So code that stays within a function never uses the struct, and it dies.

use terrace_ir::conversion::Converter;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::address::{i64_value, multiply};
use crate::types::{lowered, pointer_type};

/// A lowered ranked memref: `{allocated, aligned, offset, sizes[rank], strides[rank]}`.
///
/// Offsets and strides count elements from `aligned`. `allocated` only serves to free the memory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Descriptor {
    /// The type of the memref.
    pub ty: Type,
    /// The struct.
    pub value: Value,
}

/// The fields of a [`Descriptor`]. Each dynamic number is an `i64`.
#[derive(Clone, Debug)]
pub struct Fields {
    /// What `free` is given.
    pub allocated: Value,
    /// What `offset` counts from.
    pub aligned: Value,
    /// The position of the first element.
    pub offset: IndexValue,
    /// The size of each dimension.
    pub sizes: Vec<IndexValue>,
    /// The distance between neighbours in each dimension.
    pub strides: Vec<IndexValue>,
}

impl Descriptor {
    /// The descriptor of a ranked `memref` whose type converts.
    pub fn of(c: &mut Converter, memref: Value) -> Self {
        Self { ty: memref.ty(c), value: c.converted(memref) }
    }

    /// The LLVM type of the elements.
    pub fn element(self, ctx: &Context) -> Type {
        lowered(ctx, self.ty.element(ctx))
    }

    /// See [`Fields::allocated`].
    pub fn allocated(self, b: &mut Builder) -> Value {
        llvm::member(b, self.value, &[0])
    }

    /// See [`Fields::aligned`].
    pub fn aligned(self, b: &mut Builder) -> Value {
        llvm::member(b, self.value, &[1])
    }

    /// See [`Fields::offset`].
    pub fn offset(self, b: &mut Builder) -> IndexValue {
        self.number(b, layout(b, self.ty).offset, &[2])
    }

    /// The size of the dimension `dim`.
    pub fn size(self, b: &mut Builder, dim: usize) -> IndexValue {
        self.number(b, self.ty.shape(b)[dim], &[3, dim as i64])
    }

    /// See [`Fields::sizes`].
    pub fn sizes(self, b: &mut Builder) -> Vec<IndexValue> {
        (0..self.ty.rank(b)).map(|dim| self.size(b, dim)).collect()
    }

    /// See [`Fields::strides`].
    pub fn strides(self, b: &mut Builder) -> Vec<IndexValue> {
        layout(b, self.ty).strides.iter().zip(0..).map(|(&stride, dim)| self.number(b, stride, &[4, dim])).collect()
    }

    /// All fields.
    pub fn fields(self, b: &mut Builder) -> Fields {
        let (allocated, aligned, offset) = (self.allocated(b), self.aligned(b), self.offset(b));
        Fields { allocated, aligned, offset, sizes: self.sizes(b), strides: self.strides(b) }
    }

    fn number(self, b: &mut Builder, known: i64, path: &[i64]) -> IndexValue {
        if known == DYNAMIC { IndexValue::from(llvm::member(b, self.value, path)).folded(b) } else { known.into() }
    }

    /// The unranked form: the rank, and a pointer to a copy of the descriptor on the stack.
    pub(crate) fn erase_rank(self, b: &mut Builder) -> Value {
        let (rank, copy) = (llvm::number(b, Type::I64, self.ty.rank(b) as i64), spill(b, self.value));
        let ty = llvm::struct_type(b, &[Type::I64, llvm::ptr_type(b)]);
        llvm::aggregate(b, ty, &[rank, copy])
    }
}

fn layout(ctx: &Context, memref: Type) -> terrace_ir::Strides {
    memref.strides(ctx).expect("only strided memrefs convert")
}

/// A pointer to a new stack slot that holds `value`.
pub(crate) fn spill(b: &mut Builder, value: Value) -> Value {
    let slot = llvm::alloca(b, value.ty(b), 1, None);
    llvm::store(b, value, slot);
    slot
}

/// The strides of a row-major array of `sizes`, and the number of its elements.
pub(crate) fn row_major(b: &mut Builder, sizes: &[IndexValue]) -> (Vec<IndexValue>, IndexValue) {
    let (mut strides, mut count) = (sizes.to_vec(), IndexValue::Static(1));
    for entry in strides.iter_mut().rev() {
        let size = std::mem::replace(entry, count);
        count = multiply(b, count, size);
    }
    (strides, count)
}

impl Fields {
    /// Builds the descriptor of a memref of type `ty`.
    pub fn pack(&self, b: &mut Builder, ty: Type) -> Value {
        let numbers = [self.offset].into_iter().chain(self.sizes.iter().chain(&self.strides).copied());
        let scalars: Vec<_> =
            [self.allocated, self.aligned].into_iter().chain(numbers.map(|n| i64_value(b, n))).collect();
        pack_scalars(b, ty, &scalars)
    }
}

/// The path to each scalar in the lowered form of the memref type `ty`, ranked or not.
pub(crate) fn scalar_paths(ctx: &Context, ty: Type) -> Vec<Vec<i64>> {
    let Some(shape) = ty.ranked_shape(ctx) else { return vec![vec![0], vec![1]] };
    let lists = [3, 4].into_iter().flat_map(|list| (0..shape.len() as i64).map(move |dim| vec![list, dim]));
    (0..3).map(|field| vec![field]).chain(lists).collect()
}

/// The lowered form of the memref type `ty`, from a value for each of its [`scalar_paths`].
pub(crate) fn pack_scalars(b: &mut Builder, ty: Type, scalars: &[Value]) -> Value {
    let empty = llvm::poison(b, lowered(b, ty));
    scalar_paths(b, ty).iter().zip(scalars).fold(empty, |all, (path, &scalar)| llvm::insertvalue(b, all, scalar, path))
}

/// A lowered unranked memref.
#[derive(Clone, Copy)]
pub(crate) struct Unranked {
    pub(crate) rank: Value,
    /// The address of a ranked descriptor, which is a list of 64-bit words.
    pub(crate) descriptor: Value,
}

impl Unranked {
    pub(crate) fn of(b: &mut Builder, value: Value) -> Self {
        Self { rank: llvm::member(b, value, &[0]), descriptor: llvm::member(b, value, &[1]) }
    }

    pub(crate) fn size(self, b: &mut Builder, dim: IndexValue) -> Value {
        let sizes = llvm::advance(b, Type::I64, self.descriptor, 3);
        let address = llvm::advance(b, Type::I64, sizes, dim);
        llvm::load(b, address, Type::I64)
    }

    /// The size of the descriptor in bytes.
    pub(crate) fn descriptor_size(self, b: &mut Builder) -> Value {
        let lists = llvm::mul(b, self.rank, 16);
        llvm::add(b, lists, 24)
    }
}

/// The allocated and the aligned pointer of `memref`, ranked or not.
pub(crate) fn pointers(c: &mut Converter, memref: Value) -> [Value; 2] {
    let (ty, value) = (memref.ty(c), c.converted(memref));
    if ty.ranked_shape(c).is_some() {
        return [0, 1].map(|field| llvm::member(c, value, &[field]));
    }
    let (descriptor, pointer) = (Unranked::of(c, value).descriptor, pointer_type(c, ty).expect("the type converts"));
    [0, 1].map(|field| {
        let address = llvm::advance(c, pointer, descriptor, field);
        llvm::load(c, address, pointer)
    })
}
