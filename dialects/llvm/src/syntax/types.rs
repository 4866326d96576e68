//! Types that hold types. Inside one, those of this dialect go without their `!llvm.`.

use terrace_ir::prelude::*;

use crate::{ArrayType, DIALECT, FunctionType, StructType};

fn print_inner<'p, 'a>(p: &'p mut Printer<'a>, ty: Type) -> &'p mut Printer<'a> {
    match ty.kind(p.ctx()) {
        TypeKind::Dialect { def, .. } if let Some(name) = def.name.strip_prefix("llvm.") => p.text(name).parameters(ty),
        _ => p.ty(ty),
    }
}

impl ParamSyntax for ArrayType {
    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| {
            let loc = p.loc();
            let [count @ 0..=i64::MAX] = p.dimensions()?[..] else {
                return Err(p.error_at(loc, "expected one size, as in `4 x`"));
            };
            let element = p.unprefixed_type(&DIALECT)?;
            Ok(Self::new(p, count, element))
        })
    }

    fn print(self, p: &mut Printer) {
        let ctx = p.ctx();
        print_inner(p.text("<").int(self.count(ctx)).text(" x "), self.element(ctx)).text(">");
    }
}

impl ParamSyntax for StructType {
    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| {
            let name = p.optional_string()?;
            if name.is_some() {
                p.expect(",")?;
                if p.eat("opaque") {
                    return Ok(Self::new(p, name, None, false));
                }
            }
            let (packed, fields) = (p.eat("packed"), p.delimited("(", ")", |p| p.unprefixed_type(&DIALECT))?);
            Ok(Self::new(p, name, Some(&fields), packed))
        })
    }

    fn print(self, p: &mut Printer) {
        let ctx = p.ctx();
        p.text("<");
        if let Some(name) = self.name(ctx) {
            p.string(name.bytes(ctx)).text(", ");
        }
        match self.body(ctx) {
            Some(fields) => p.text_if(self.packed(ctx), "packed ").text("(").list(fields, print_inner).text(")>"),
            None => p.text("opaque>"),
        };
    }
}

impl ParamSyntax for FunctionType {
    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| {
            let (result, mut variadic) = (p.unprefixed_type(&DIALECT)?, false);
            let parameters = p.delimited("(", ")", |p| {
                if variadic {
                    return Err(p.error("`...` must end the parameters"));
                }
                variadic = p.eat("...");
                (!variadic).then(|| p.unprefixed_type(&DIALECT)).transpose()
            })?;
            Ok(Self::new(p, result, &parameters.into_iter().flatten().collect::<Vec<_>>(), variadic))
        })
    }

    fn print(self, p: &mut Printer) {
        let ctx = p.ctx();
        let (parameters, variadic) = (self.parameters(ctx), self.variadic(ctx));
        let needs_comma = variadic && !parameters.is_empty();
        print_inner(p.text("<"), self.result(ctx)).text(" (").list(parameters, print_inner);
        p.text_if(needs_comma, ", ").text_if(variadic, "...").text(")>");
    }
}
