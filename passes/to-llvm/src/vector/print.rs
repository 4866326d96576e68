//! Printing scalars, strings and punctuation, through the run-time support.

use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;
use terrace_vector::{PrintOp, Punctuation};

use crate::{call_library, string_constant};

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_fn("Print", |ir, op: PrintOp, _| op.source(ir).map(|it| function_for(ir, it.ty(ir))).transpose(), print);
}

/// The function that prints a value of type `ty`.
fn function_for(ctx: &Context, ty: Type) -> Result<&'static str, Declined> {
    Ok(match ty {
        Type::F64 => "printF64",
        Type::F32 => "printF32",
        Type::F16 => "printF16",
        Type::BF16 => "printBF16",
        Type::INDEX => "printU64",
        _ => {
            require(ty.int_width(ctx).is_some_and(|width| width <= 64), "no function prints a value of this type")?;
            if ty.is_unsigned_int(ctx) { "printU64" } else { "printI64" }
        }
    })
}

fn print(c: &mut Converter, op: PrintOp, function: Option<&'static str>) -> Result<()> {
    if let Some((source, function)) = op.source(c).zip(function) {
        let (ty, value) = (source.ty(c), c.converted(source));
        // `true` prints as 1, not as -1.
        let is_signed = function == "printI64" && ty.int_width(c) != Some(1);
        let value = match ty {
            Type::F32 | Type::F64 => value,
            Type::F16 | Type::BF16 => llvm::bitcast(c, value, Type::I16),
            _ => llvm::resize(c, value, Type::I64, is_signed),
        };
        call_library(c, function, &[value], None);
    }
    let mark = match op.punctuation(c) {
        Punctuation::NoPunctuation => None,
        Punctuation::Newline => Some("printNewline"),
        Punctuation::Comma => Some("printComma"),
        Punctuation::Open => Some("printOpen"),
        Punctuation::Close => Some("printClose"),
    };
    if let Some(text) = op.string(c).map(|text| text.bytes(c)) {
        let text = string_constant(c, text);
        call_library(c, "printString", &[text], None);
    } else if let Some(mark) = mark {
        call_library(c, mark, &[], None);
    }
    c.erase_op(*op);
    Ok(())
}
