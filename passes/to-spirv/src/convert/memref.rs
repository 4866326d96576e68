//! Buffers, and loads and stores with static strides. Views have been resolved by `spirv-flatten-memrefs`.
//!
//! The type of a memref does not say all about its pointer: a `memref.alloca` is in the class `Function` whatever its
//! memory space, and floats that are updated atomically lie as integers. So an access goes by the pointer that it finds.

use std::sync::atomic::{AtomicUsize, Ordering};

use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_spirv::enums::STORAGE_CLASS;
use terrace_spirv::spec::{Op as Opcode, StorageClass};
use terrace_spirv::{self as spirv, RuntimeArrayType, StructType};

use super::types::{Storage, extent, storage_class};
use super::{arith, index_type};
use crate::emit;

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_always(load).add_always(store).add_always(size);
    set.add_always(|c, op: memref::CastOp| same_buffer(c, *op));
    set.add_always(|c, op: memref::MemorySpaceCastOp| same_buffer(c, *op));
    set.add_always(|c, op: memref::ReinterpretCastOp| same_buffer(c, *op));
    set.add_always(|c, op: memref::AssumeAlignmentOp| same_buffer(c, *op));
    let shared = std::sync::Arc::new(AtomicUsize::new(0));
    let also_shared = shared.clone();
    set.add_always(move |c, op: memref::AllocOp| allocate(c, *op, &shared));
    set.add_always(move |c, op: memref::AllocaOp| allocate(c, *op, &also_shared));
    set.add_always(global);
    super::erase::<memref::DeallocOp>(set);
    super::erase::<memref::PrefetchOp>(set);
}

/// Whether `op` gives its first operand another type, and leaves the start of the buffer where it is.
fn only_retypes(ir: &Ir, op: Op) -> bool {
    op.is::<memref::CastOp>(ir)
        || op.is::<memref::MemorySpaceCastOp>(ir)
        || op.is::<memref::ReinterpretCastOp>(ir)
        || op.is::<memref::AssumeAlignmentOp>(ir)
}

/// The type of the pointer for the buffer `root` in the storage class `class`.
pub(crate) fn pointer_type_of_root(ir: &Ir, root: Value, class: StorageClass, index: Type) -> Option<Type> {
    let (ty, mut pending) = (root.ty(ir), root.users(ir).collect::<Vec<_>>());
    let mut storage = Storage::of(ir, ty.element(ir), class, index)?;
    while let Some(user) = pending.pop() {
        if only_retypes(ir, user) {
            pending.extend(user.result_at(ir, 0).users(ir));
        } else if user.is::<memref::AtomicRmwOp>(ir) || user.is::<memref::GenericAtomicRmwOp>(ir) {
            storage.unit = emit::bits_type(ir, storage.unit);
        }
    }
    storage.pointer(ir, ty)
}

/// The pointer that stands for a memref.
fn pointer_of(c: &mut Converter, memref: Value) -> Value {
    match memref.defined_by::<UnrealizedConversionCastOp>(c).map(|cast| cast.inputs(c)) {
        Some(&[pointer]) if pointer.ty(c).is::<spirv::PointerType>(c) => pointer,
        _ => c.converted(memref),
    }
}

/// Offsets and strides are in the types, which each access reads.
fn same_buffer(c: &mut Converter, op: Op) -> Result<()> {
    let source = op.operand(c, 0);
    let pointer = pointer_of(c, source);
    c.replace_op(op, &[pointer]);
    Ok(())
}

/// One element of a memref.
pub(super) struct Element {
    pointer: Value,
    /// The position of its first unit.
    first: Value,
    pub(super) storage: Storage,
}

impl Element {
    pub(super) fn of(c: &mut Converter, op: Op, memref: Value, indices: &[Value]) -> Result<Self> {
        let (ty, pointer, index) = (memref.ty(c), pointer_of(c, memref), index_type(c));
        let storage = Self::storage(c, op, pointer, ty, index)?;
        let layout = ty.strides(c).expect("the type is convertible");
        let mut first =
            (layout.offset > 0).then(|| emit::number(c, index, layout.offset.saturating_mul(storage.units)));
        for (&position, &stride) in indices.iter().zip(&layout.strides).filter(|it| *it.1 > 0) {
            let mut term = c.converted(position);
            if stride.saturating_mul(storage.units) != 1 {
                let factor = emit::number(c, index, stride.saturating_mul(storage.units));
                term = emit::binary(c, Opcode::IMul, term, factor);
            }
            first = Some(first.map_or(term, |sum| emit::binary(c, Opcode::IAdd, sum, term)));
        }
        Ok(Self { pointer, first: first.unwrap_or_else(|| emit::number(c, index, 0)), storage })
    }

    fn storage(ir: &Ir, op: Op, pointer: Value, ty: Type, index: Type) -> Result<Storage> {
        let found = emit::pointer_parts(ir, pointer.ty(ir)).and_then(|(class, pointee)| {
            let array = StructType::cast(ir, pointee).map_or(Some(pointee), |it| it.members(ir).first().copied())?;
            Some(Storage::of(ir, ty.element(ir), class, index)?.with_unit(spirv::part_type(ir, array, 0)?))
        });
        found.ok_or_else(|| op.error(ir, "works on a pointer that does not suit its memref"))
    }

    /// The address of the element's unit at `position`.
    pub(super) fn address(&self, b: &mut Builder, position: i64) -> Value {
        let mut indices = vec![self.first];
        if position > 0 {
            let further = emit::number(b, self.first.ty(b), position);
            indices[0] = emit::binary(b, Opcode::IAdd, self.first, further);
        }
        if spirv::pointee_type(b, self.pointer.ty(b)).is_some_and(|ty| ty.is::<StructType>(b)) {
            indices.insert(0, emit::number(b, Type::I32, 0));
        }
        emit::access(b, self.pointer, &indices, self.storage.unit)
    }
}

fn load(c: &mut Converter, op: memref::LoadOp) -> Result<()> {
    let (memref, indices) = (op.memref(c), op.indices(c).to_vec());
    let (element, types) = (Element::of(c, *op, memref, &indices)?, c.converted_type_parts(op.result(c).ty(c))?);
    let piece = |(piece, &ty): (usize, &Type)| {
        let address = element.address(c, element.storage.position(piece));
        let unit = emit::load(c, address);
        if ty != Type::I1 || unit.ty(c) == ty {
            return emit::bitcast(c, unit, ty);
        }
        // A device may be able to load a byte, and not to compute with it.
        let word = emit::resize(c, unit, Type::I32, false);
        emit::resize(c, word, ty, false)
    };
    let pieces: Values = types.iter().enumerate().map(piece).collect();
    c.replace_op_parts(*op, &[&pieces]);
    Ok(())
}

fn store(c: &mut Converter, op: memref::StoreOp) -> Result<()> {
    let (value, memref, indices) = (op.value(c), op.memref(c), op.indices(c).to_vec());
    let (element, mut pieces) = (Element::of(c, *op, memref, &indices)?, c.converted_parts(value));
    let Storage { unit, units, .. } = element.storage;
    if value.ty(c) == Type::I1 && unit != Type::I1 {
        let word = emit::resize(c, value, Type::I32, false);
        pieces[0] = emit::resize(c, word, unit, false);
    } else if value.ty(c) == Type::INDEX && units == 2 {
        let distance = emit::number(c, unit, 31);
        pieces.push(emit::binary(c, Opcode::ShiftRightArithmetic, pieces[0], distance));
    }
    for (position, piece) in pieces.into_iter().enumerate() {
        let (address, piece) = (element.address(c, element.storage.position(position)), emit::bitcast(c, piece, unit));
        emit::store(c, address, piece);
    }
    c.erase_op(*op);
    Ok(())
}

/// Only the outermost size can be dynamic here, and it follows from the range that is bound.
fn size(c: &mut Converter, op: memref::DimOp) -> Result<()> {
    let (source, index) = (op.source(c), index_type(c));
    let (ty, pointer, position) = (source.ty(c), pointer_of(c, source), c.converted(op.index(c)));
    let mut sizes = Vec::new();
    for &size in ty.shape(c) {
        if size != DYNAMIC {
            sizes.push(emit::number(c, index, size));
            continue;
        }
        let array = spirv::pointee_type(c, pointer.ty(c)).and_then(|it| spirv::part_type(c, it, 0));
        let is_whole = ty.layout(c).is_none() && array.is_some_and(|it| it.is::<RuntimeArrayType>(c));
        ensure!(c, op, is_whole, "asks for a size that the kernel is not given; `gpu-flatten-kernel-args` passes it");
        let member = [("literal", Attr::int(c, Type::I32, 0))];
        let length = emit::with_attrs(c, Opcode::ArrayLength, &[pointer], &member, Some(Type::I32)).result_at(c, 0);
        let units = Element::storage(c, *op, pointer, ty, index)?.units;
        let row = ty.shape(c)[1..].iter().fold(units, |all, &size| all.saturating_mul(size)).max(1);
        let (length, row) = (emit::resize(c, length, index, false), emit::number(c, index, row));
        sizes.push(emit::binary(c, Opcode::UDiv, length, row));
    }
    let chosen = super::vector::choose(c, position, &sizes);
    c.replace_op(*op, &[chosen]);
    Ok(())
}

fn replace_by_shared(c: &mut Converter, op: Op, name: &str, ty: Type) {
    let name = Name::new(c, name);
    c.declare_symbol(op, name, move |b| _ = emit::global_variable(b, name, ty));
    let address = spirv::address_of(c, name, ty);
    c.replace_op(op, &[address]);
}

fn replace_by_variable(c: &mut Converter, op: Op, initializer: Option<Value>, ty: Type) {
    let class = [("storage_class", STORAGE_CLASS.attr(c, StorageClass::Function as u32))];
    let variable = emit::with_attrs(c, Opcode::Variable, initializer.as_slice(), &class, Some(ty));
    c.replace_op_with(op, variable);
}

/// The pointer for the buffer that `op` gives: to memory of the workgroup if its type says so, and else of the thread.
fn own_pointer(c: &mut Converter, op: Op) -> Result<(bool, Type)> {
    let (buffer, index) = (op.result_at(c, 0), index_type(c));
    let is_shared = storage_class(c, buffer.ty(c).memory_space(c)) == Some(StorageClass::Workgroup);
    let class = if is_shared { StorageClass::Workgroup } else { StorageClass::Function };
    ensure!(c, op, extent(c, buffer.ty(c)) != Some(DYNAMIC), "must have a static size in a kernel");
    let ty = pointer_type_of_root(c, buffer, class, index).ok_or_else(|| op.error(c, "is too large for a kernel"))?;
    Ok((is_shared, ty))
}

/// The name of the function around `op`, which keeps the variables of different functions apart.
fn owner<'c>(ir: &Ir<'c>, op: Op) -> &'c str {
    op.enclosing::<FunctionLikeOp>(ir).and_then(|it| it.symbol_name(ir)).map_or("", |name| name.as_str(ir))
}

fn allocate(c: &mut Converter, op: Op, count: &AtomicUsize) -> Result<()> {
    match own_pointer(c, op)? {
        (true, ty) => {
            let name = format!("__workgroup_mem__{}_{}", owner(c, op), count.fetch_add(1, Ordering::Relaxed));
            replace_by_shared(c, op, &name, ty);
        }
        (false, ty) => replace_by_variable(c, op, None, ty),
    }
    Ok(())
}

/// A constant becomes a variable with an initializer, which drivers turn into a table.
fn global(c: &mut Converter, op: memref::GetGlobalOp) -> Result<()> {
    let global = c.lookup_symbol(*op, op.symbol(c)).and_then(|it| it.cast::<memref::GlobalOp>(c));
    let global = global.ok_or_else(|| op.error(c, "names no global"))?;
    let ((is_shared, ty), contents) = (own_pointer(c, *op)?, global.initial_value(c).filter(|&it| it != Attr::UNIT));
    if is_shared && contents.is_none() {
        let name = format!("__workgroup_mem__{}.{}", owner(c, *op), op.symbol(c).as_str(c));
        replace_by_shared(c, *op, &name, ty);
        return Ok(());
    }
    let is_plain = global.constant(c) && !is_shared && op.result(c).ty(c).layout(c).is_none();
    let Some(dense) = contents.filter(|_| is_plain).and_then(|it| it.as_loaded_dense(c)) else {
        return Err(op.error(c, "can only give a kernel a dense constant, or workgroup memory with no initial value"));
    };
    let array = spirv::pointee_type(c, ty).expect("it is a pointer");
    let (unit, count) = (spirv::part_type(c, array, 0).expect("it is an array"), dense.count(c));
    let numbers = (0..count).map(|at| arith::converted_number(c, *op, dense.element(c, at), unit));
    ensure!(
        c,
        op,
        count <= MAX_CONSTANT_LENGTH,
        "gives more than {MAX_CONSTANT_LENGTH} constants; pass them as an argument"
    );
    let contents = Attr::dense(c, Type::tensor(c, &[count as i64], unit), numbers.collect::<Result<Vec<_>>>()?);
    let initializer = (count > 0).then(|| spirv::constant(c, contents, array));
    replace_by_variable(c, *op, initializer, ty);
    Ok(())
}

/// The most parts that one `OpConstantComposite` can list.
const MAX_CONSTANT_LENGTH: usize = 65_532;
