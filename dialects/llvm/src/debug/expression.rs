//! Programs for DWARF's stack machine, which compute a variable from a value.

use terrace_ir::prelude::*;

use super::{DwarfEncoding, DwarfOperation};

/// A list of operations: `#llvm.di_expression<[DW_OP_plus_uconst(8), DW_OP_deref]>`.
#[derive(Attr)]
#[attribute(name = "llvm.di_expression", syntax)]
pub struct DiExpression {
    operations: Vec<DiOperationAttr>,
}

impl ParamSyntax for DiExpressionAttr {
    fn parse(p: &mut Parser) -> Result<Self> {
        let operations = p.between("<", ">", |p| match p.at("[") {
            true => p.delimited("[", "]", DiOperationAttr::parse),
            false => Ok(Vec::new()),
        })?;
        Ok(Self::new(p, &operations))
    }

    fn print(self, p: &mut Printer) {
        let operations = self.operations(p.ctx());
        p.text("<").text_if(!operations.is_empty(), "[").list(&operations, |p, operation| {
            operation.print(p);
            p
        });
        p.text_if(!operations.is_empty(), "]").text(">");
    }
}

/// One operation. Each argument is an unsigned number or the name of an encoding.
#[derive(Attr)]
#[attribute(name = "llvm.di_expression_elem", syntax)]
pub struct DiOperation {
    opcode: DwarfOperation,
    arguments: ArrayAttr,
}

impl ParamSyntax for DiOperationAttr {
    fn parse(p: &mut Parser) -> Result<Self> {
        let opcode = p.field::<DwarfOperation>()?;
        let argument = |p: &mut Parser| match p.peek_keyword() {
            Some(_) => p.field::<DwarfEncoding>().map(|name| name.attr()),
            None => p.field::<i64>().map(|number| Attr::int(p, Type::I64, number)),
        };
        let arguments = if p.at("(") { p.delimited("(", ")", argument)? } else { Vec::new() };
        Ok(Self::new(p, opcode, &arguments))
    }

    fn print(self, p: &mut Printer) {
        let (ctx, arguments) = (p.ctx(), self.arguments(p.ctx()));
        p.text(self.opcode(ctx).as_str(ctx)).text_if(!arguments.is_empty(), "(");
        p.list(arguments, |p, argument| match argument.as_i64(ctx) {
            Some(number) => p.uint(number as u64),
            None => p.text(argument.as_str(ctx).unwrap_or_default()),
        });
        p.text_if(!arguments.is_empty(), ")");
    }
}
