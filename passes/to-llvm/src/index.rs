//! `index`, which is 64 bits wide.

use terrace_index as index;
use terrace_ir::conversion::ConversionSet;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::arith::{ceil_div_signed, ceil_div_unsigned, floor_div_signed, lower_scalar};
use crate::elementwise::{Row, add, renamed};

pub(crate) fn patterns(set: &mut ConversionSet) {
    renamed!(set,
        index::AddOp => llvm::AddOp, index::SubOp => llvm::SubOp, index::MulOp => llvm::MulOp,
        index::DivSOp => llvm::SDivOp, index::DivUOp => llvm::UDivOp,
        index::RemSOp => llvm::SRemOp, index::RemUOp => llvm::URemOp,
        index::MinSOp => llvm::SMinOp, index::MaxSOp => llvm::SMaxOp,
        index::MinUOp => llvm::UMinOp, index::MaxUOp => llvm::UMaxOp,
        index::ShlOp => llvm::ShlOp, index::ShrSOp => llvm::AShrOp, index::ShrUOp => llvm::LShrOp,
        index::AndOp => llvm::BitAndOp, index::OrOp => llvm::BitOrOp, index::XOrOp => llvm::BitXorOp,
    );
    add::<index::CeilDivSOp>(set, ceil_div_signed);
    add::<index::CeilDivUOp>(set, ceil_div_unsigned);
    add::<index::FloorDivSOp>(set, floor_div_signed);
    add::<index::CastSOp>(set, |b, row| llvm::resize(b, row.operands[0], row.ty, true));
    add::<index::CastUOp>(set, |b, row| llvm::resize(b, row.operands[0], row.ty, false));
    add::<index::SizeOfOp>(set, |b, row| llvm::number(b, row.ty, 64));
    add::<index::ConstantOp>(set, constant);
    add::<index::BoolConstantOp>(set, constant);
    add::<index::CmpOp>(set, |b, row| {
        let keyword = row.op.cast::<index::CmpOp>(b).map(|op| op.pred(b).keyword());
        let predicate = keyword.and_then(llvm::IntPredicate::from_keyword).expect("both dialects have each predicate");
        llvm::icmp(b, predicate, row.operands[0], row.operands[1])
    });
}

fn constant(b: &mut Builder, row: &Row) -> Value {
    let value = row.op.result_at(b, 0).constant(b).expect("a constant op folds");
    llvm::constant(b, lower_scalar(b, value, row.ty), row.ty)
}
