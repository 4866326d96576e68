//! The intrinsics that tie variables and labels of the source to the code.

use terrace_ir::prelude::*;

use super::{DiExpressionAttr, DiLabelAttr, DiLocalVariableAttr};
use crate::{Compatible, PointerType};

/// Says that a variable lies at `address`.
#[derive(Op)]
#[op(name = "llvm.intr.dbg.declare", builder = dbg_declare)]
#[op(format = "qualified($variable) (qualified($expression)^)? `=` $address `:` qualified(type($address)) attr-dict")]
pub struct DbgDeclare {
    address: Operand<PointerType>,
    #[attr(name = "varInfo")]
    variable: DiLocalVariableAttr,
    #[attr(name = "locationExpr", default = DiExpressionAttr::new(ctx, &[]))]
    expression: DiExpressionAttr,
}

/// Says that a variable has `value` from here on.
#[derive(Op)]
#[op(name = "llvm.intr.dbg.value", builder = dbg_value)]
#[op(format = "qualified($variable) (qualified($expression)^)? `=` $value `:` qualified(type($value)) attr-dict")]
pub struct DbgValue {
    value: Operand<Compatible>,
    #[attr(name = "varInfo")]
    variable: DiLocalVariableAttr,
    #[attr(name = "locationExpr", default = DiExpressionAttr::new(ctx, &[]))]
    expression: DiExpressionAttr,
}

/// Says that a label stands here.
#[derive(Op)]
#[op(name = "llvm.intr.dbg.label", format = "$label attr-dict", builder = dbg_label)]
pub struct DbgLabel {
    label: DiLabelAttr,
}

/// Whether `op` only informs a debugger, so that erasing it changes nothing that the program does.
pub fn is_debug_intrinsic(ir: &Ir, op: Op) -> bool {
    op.is::<DbgDeclareOp>(ir) || op.is::<DbgValueOp>(ir) || op.is::<DbgLabelOp>(ir)
}
