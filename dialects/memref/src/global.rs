//! Buffers that exist for as long as the program runs.

use terrace_ir::prelude::*;

use crate::Alignment;

/// Defines a buffer, or without `initial_value` declares one. The value `unit` stands for `uninitialized`.
#[derive(Op)]
#[op(name = "memref.global", traits(Symbol), verify)]
#[op(
    format = "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<Contents>($ty, $initial_value) attr-dict"
)]
pub struct Global {
    sym_name: SymbolName,
    sym_visibility: Option<Name>,
    #[attr(name = "type")]
    ty: TypeAttr<And<AnyMemRef, StaticShape>>,
    #[attr(build)]
    initial_value: Option<Attr>,
    constant: Flag,
    alignment: Option<Alignment>,
}

impl GlobalOp {
    /// The initial elements, unless the buffer is only declared or is uninitialized.
    pub fn elements(self, ir: &Ir) -> Option<Attr> {
        self.initial_value(ir).filter(|&value| value != Attr::UNIT)
    }
}

impl Verify for GlobalOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(value) = self.elements(ir) else { return Ok(()) };
        let (ty, found) = (self.ty(ir), value.cast::<ElementsAttr>(ir).and_then(|value| value.ty(ir)));
        let fits = found.is_some_and(|found| found.shape(ir) == ty.shape(ir) && found.element(ir) == ty.element(ir));
        ensure!(ir, self, fits, "expects an initial value with the shape and the elements of `{}`", ty.display(ir));
        Ok(())
    }
}

/// `memref<2xf32> = dense<1.0>`: the type of the value is left out.
struct Contents;

impl Directive for Contents {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let (loc, ty) = (p.loc(), p.ty()?);
        if !ty.is::<And<AnyMemRef, StaticShape>>(p) {
            return Err(Diagnostic::error(
                loc,
                format!("expected a memref of static shape, found `{}`", ty.display(p)),
            ));
        }
        args.set::<Type>(p, 0, ty);
        if p.eat("=") {
            let tensor = Type::tensor(p, ty.shape(p), ty.element(p));
            args.set_attr(1, if p.eat("uninitialized") { Attr::UNIT } else { p.attr_of_type(tensor)? });
        }
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        p.attr(args.attr(0).expect("a global has a type"));
        match args.attr(1) {
            Some(Attr::UNIT) => p.text(" = uninitialized"),
            Some(value) => p.text(" = ").attr_without_type(value),
            None => p,
        };
    }
}

/// Gives the buffer of a `memref.global`.
#[derive(Op)]
#[op(name = "memref.get_global", traits(Pure), verify, format = "$symbol `:` type($result) attr-dict")]
pub struct GetGlobal {
    #[attr(name = "name")]
    symbol: SymbolRef,
    result: Output<And<AnyMemRef, StaticShape>>,
}

impl GetGlobalOp {
    /// The global that it names.
    pub fn global(self, ir: &Ir) -> Option<GlobalOp> {
        ir.lookup_symbol(*self, self.symbol(ir))?.cast(ir)
    }
}

impl Verify for GetGlobalOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (name, ty) = (self.symbol(ir).as_str(ir), self.result(ir).ty(ir));
        let global =
            self.global(ir).ok_or_else(|| self.error(ir, format!("names `@{name}`, which is no global memref")))?;
        // The global may be further down, and not verified yet.
        if global.attr(ir, "type") != Some(Attr::of_type(ir, ty)) {
            let error = self.error(ir, format!("gives `{}`, which is not the type of `@{name}`", ty.display(ir)));
            return Err(error.with_note(global.loc(ir), "the global is defined here"));
        }
        Ok(())
    }
}
