//! The addresses of elements, and the arithmetic on sizes and strides behind them.
//!
//! An address is a chain with one `llvm.getelementptr` per dimension, outermost first, and then one for all that is
//! constant. So the part that does not change in an inner loop is an op of its own that can be hoisted, neighbouring
//! accesses share all but the last op, and the back end folds that and the innermost index into the access.

use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::conversion::Converter;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::Descriptor;

/// How many additions an index is searched through.
const MAX_ADDITIONS: usize = 16;

/// The address of the element of the ranked `memref` at `indices`. Both are operands of the op being converted.
pub fn element_address(c: &mut Converter, memref: Value, indices: &[Value]) -> Value {
    let descriptor = Descriptor::of(c, memref);
    let (element, base, offset) = (descriptor.element(c), descriptor.aligned(c), descriptor.offset(c));
    let strides = descriptor.strides(c);
    let sum = Sum::of_offset(c, offset).plus(c, indices.iter().map(|&index| index.into()), &strides);
    let address = sum.terms.iter().fold(base, |address, &term| {
        c.shared::<llvm::GepOp>(element, [address.into(), term.into()], |b| llvm::advance(b, element, address, term))
    });
    llvm::advance(c, element, address, sum.constant)
}

/// `offset` plus each of `indices`, which are not converted yet, times its stride.
pub(crate) fn advance_offset(
    c: &mut Converter,
    offset: IndexValue,
    indices: &[IndexValue],
    strides: &[IndexValue],
) -> IndexValue {
    let (offset, constant) = split_constant(c, offset);
    let sum = Sum { terms: offset.into_iter().collect(), constant }.plus(c, indices.iter().copied(), strides);
    let terms = sum.terms.into_iter().map(IndexValue::from).chain([sum.constant.into()]);
    terms.fold(0.into(), |total, term| add(c, total, term))
}

/// A position among the elements of a buffer.
struct Sum {
    terms: Vec<Value>,
    constant: i64,
}

impl Sum {
    /// Takes apart an offset as [`advance_offset`] has put it together.
    fn of_offset(ir: &Ir, offset: IndexValue) -> Self {
        let (mut rest, constant) = split_constant(ir, offset);
        let mut terms = Vec::new();
        while let Some(value) = rest {
            let sum = value.defined_by::<llvm::AddOp>(ir).filter(|_| terms.len() < MAX_ADDITIONS);
            terms.push(sum.map_or(value, |sum| sum.rhs(ir)));
            rest = sum.map(|sum| sum.lhs(ir));
        }
        terms.reverse();
        Self { terms, constant }
    }

    fn plus(mut self, c: &mut Converter, indices: impl Iterator<Item = IndexValue>, strides: &[IndexValue]) -> Self {
        for (index, &stride) in indices.zip(strides) {
            let (variable, constant) = split_constant(c, index);
            for part in variable.map(IndexValue::from).into_iter().chain([constant.into()]) {
                let part = converted_index(c, part);
                match shared_product(c, part, stride) {
                    IndexValue::Static(step) => self.constant = self.constant.wrapping_add(step),
                    IndexValue::Dynamic(step) => self.terms.push(step),
                }
            }
        }
        self
    }
}

/// Writes a 64-bit `index` as a value plus a constant, whether or not the ops that compute it are converted yet.
fn split_constant(ir: &Ir, index: IndexValue) -> (Option<Value>, i64) {
    let Some(mut value) = index.as_value() else { return (None, index.or_dynamic()) };
    let (mut variable, mut constant) = (value, 0i64);
    for _ in 0..MAX_ADDITIONS {
        if let Some(number) = value.constant_i64(ir) {
            return (None, constant.wrapping_add(number));
        }
        let Some(op) = value.defining_op(ir) else { break };
        let is_sum =
            op.is::<llvm::AddOp>(ir) || op.is::<terrace_arith::AddIOp>(ir) || op.is::<terrace_index::AddOp>(ir);
        match *op.operands(ir) {
            [source] if op.is::<UnrealizedConversionCastOp>(ir) && matches!(source.ty(ir), Type::INDEX | Type::I64) => {
                value = source;
            }
            [lhs, rhs] if is_sum => {
                let with_constant = |(other, it): (Value, Value)| Some((other, it.constant_i64(ir)?));
                let Some((other, number)) = [(lhs, rhs), (rhs, lhs)].into_iter().find_map(with_constant) else { break };
                (value, variable, constant) = (other, other, constant.wrapping_add(number));
            }
            _ => break,
        }
    }
    (Some(variable), constant)
}

/// An index that an op being converted holds, as a number if it is constant and else as an `i64`.
pub(crate) fn converted_index(c: &mut Converter, index: impl Into<IndexValue>) -> IndexValue {
    match index.into().folded(c) {
        IndexValue::Dynamic(value) => c.converted(value).into(),
        number => number,
    }
}

/// [`converted_index`] of each.
pub(crate) fn converted_indices(c: &mut Converter, indices: &[IndexValue]) -> Vec<IndexValue> {
    indices.iter().map(|&index| converted_index(c, index)).collect()
}

/// The number as an `i64` value.
pub(crate) fn i64_value(b: &mut Builder, number: IndexValue) -> Value {
    number.as_value().unwrap_or_else(|| llvm::number(b, Type::I64, number.or_dynamic()))
}

pub(crate) fn add(b: &mut Builder, lhs: IndexValue, rhs: IndexValue) -> IndexValue {
    match (lhs, rhs) {
        (IndexValue::Static(lhs), IndexValue::Static(rhs)) => lhs.wrapping_add(rhs).into(),
        (IndexValue::Static(0), other) | (other, IndexValue::Static(0)) => other,
        _ => llvm::add(b, lhs, rhs).into(),
    }
}

fn shared_product(c: &mut Converter, lhs: IndexValue, rhs: IndexValue) -> IndexValue {
    match (lhs, rhs) {
        (IndexValue::Static(_), IndexValue::Static(_))
        | (IndexValue::Static(0 | 1), _)
        | (_, IndexValue::Static(0 | 1)) => multiply(c, lhs, rhs),
        _ => {
            let build = |b: &mut Builder| {
                let product = multiply(b, lhs, rhs);
                i64_value(b, product)
            };
            c.shared::<llvm::MulOp>(Type::I64, [lhs, rhs], build).into()
        }
    }
}

pub(crate) fn multiply(b: &mut Builder, lhs: IndexValue, rhs: IndexValue) -> IndexValue {
    match (lhs, rhs) {
        (IndexValue::Static(lhs), IndexValue::Static(rhs)) => lhs.wrapping_mul(rhs).into(),
        (IndexValue::Static(0), _) | (_, IndexValue::Static(0)) => 0.into(),
        (IndexValue::Static(1), other) | (other, IndexValue::Static(1)) => other,
        (IndexValue::Static(_), _) => llvm::mul(b, rhs, lhs).into(),
        _ => llvm::mul(b, lhs, rhs).into(),
    }
}
