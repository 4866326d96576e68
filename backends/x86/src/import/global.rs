//! The initial contents of globals.
//!
//! Plain arrays of numbers are copied from their attribute. Anything else is built like a function that stores the
//! value at address 0; constant folding must leave only stores of constants, which are then read back.

use std::borrow::Cow;

use terrace_ir::{Attr, Op, Result, Type};
use terrace_llvm::{ArrayType, GlobalOp, Layout, is_constant_of};

use super::aggregate::Item;
use super::constant::Numbers;
use super::{Importer, Module, types};
use crate::code::{Global, Pointer, check_size};
use crate::lower::{self, Builder};
use crate::ssa::{self, Function};

impl<'c> Module<'_, 'c> {
    pub(crate) fn global(&self, global: GlobalOp) -> Result<Global<'c>> {
        let (ir, op, ty) = (self.ir, Op::from(global), global.ty(self.ir));
        let Layout { size, align, .. } = types::layout(ir, op, ty)?;
        let align = global.alignment(ir).map_or(align, |asked| align.max(asked as u64));
        let len = check_size(op.loc(ir), size)?;
        let (bytes, pointers) = match global.value(ir).and_then(|value| self.plain_array(value, ty, len)) {
            Some(bytes) => (bytes, Vec::new()),
            None => {
                let unknown = || types::unsupported(ir, op, "an initial value that takes computing");
                read_stores(&self.initializer(global)?, len).ok_or_else(unknown)?
            }
        };
        Ok(Global { size, align, constant: global.constant(ir), bytes, pointers })
    }

    /// The `len` bytes of `value`, if `ty` holds its numbers evenly spaced and at their own width.
    fn plain_array(&self, value: Attr, ty: Type, len: usize) -> Option<Cow<'c, [u8]>> {
        let ir = self.ir;
        let numbers = Numbers::of(ir, value).filter(|_| is_constant_of(ir, value, ty))?;
        let mut leaf = ty;
        while let Some(array) = ArrayType::cast(ir, leaf) {
            leaf = array.element(ir);
        }
        let (scalar, stride) = (leaf.element(ir), Layout::of(ir, leaf.element(ir))?.size as usize);
        let is_even = |lanes: i64| numbers.bits as usize == 8 * stride && (lanes as u64).is_power_of_two();
        if scalar.bit_width(ir) != Some(numbers.bits)
            || (leaf != scalar && !leaf.element_count(ir).is_some_and(is_even))
        {
            None
        } else if numbers.data.iter().all(|&byte| byte == 0) {
            Some(Cow::Borrowed(&[]))
        } else if numbers.data.len() == len {
            Some(Cow::Borrowed(numbers.data))
        } else {
            let mut bytes = vec![0; len];
            for (index, slot) in bytes.chunks_exact_mut(stride).enumerate() {
                slot[..numbers.size()].copy_from_slice(numbers.get(index));
            }
            Some(bytes.into())
        }
    }

    fn initializer(&self, global: GlobalOp) -> Result<Function> {
        let (ir, ty) = (self.ir, global.ty(self.ir));
        let mut importer = Importer::new(self, Builder::new(self.target, global.loc(ir), &[], &[]).0, global.into());
        let item = match (global.value(ir), global.initial_value(ir)) {
            (Some(value), _) => importer.constant(value, ty)?,
            (None, Some(returned)) => {
                let mut ops = global.initializer(ir).ops(ir).filter(|op| op.next(ir).is_some());
                ops.try_for_each(|op| importer.import(op))?;
                importer.op = global.into();
                importer.items.get(returned)
            }
            (None, None) => Item::Undef,
        };
        let start = importer.b.zero(lower::Type::I64);
        importer.store_item(start, item, ty, true)?;
        Ok(importer.b.finish())
    }
}

/// What the stores of `function` leave in `len` bytes at address 0, if all of them store constants.
fn read_stores(function: &Function, len: usize) -> Option<(Cow<'static, [u8]>, Vec<Pointer>)> {
    let (mut bytes, mut pointers) = (Vec::new(), Vec::new());
    for store in function.blocks[0].body.iter().map(|&value| &function[value]).filter(|node| node.op == ssa::Op::Store)
    {
        let (offset, size) = (function.as_int(store.args[0])? as usize, usize::from(store.part.bytes));
        let (value, addend) = function.split_offset(store.args[1]);
        bytes.resize(len, 0);
        let slot = &mut bytes[offset..][..size];
        match function[value].op {
            ssa::Op::Int(bits) => slot.copy_from_slice(&bits.to_le_bytes()[..size]),
            ssa::Op::Bytes(_) => slot.iter_mut().zip(function.as_bytes(value)?).for_each(|(to, from)| *to = *from),
            ssa::Op::Symbol(index) if size == 8 => {
                let symbol = function.symbols.get_index(index as usize)?.0.clone();
                pointers.push(Pointer { offset, symbol, addend: addend as i64 });
            }
            ssa::Op::Undef => {}
            _ => return None,
        }
    }
    Some((bytes.into(), pointers))
}
