//! Text for messages and debugging.

use std::fmt::{self, Display};

use super::{PrintOptions, Printer};
use crate::{AffineExpr, AffineMap, Attr, Context, Ir, Loc, Op, Type};

fn display<'a>(ctx: &'a Context<'a>, write: impl Fn(&mut Printer) + 'a) -> impl Display + 'a {
    fmt::from_fn(move |f| {
        let mut printer = Printer::new(ctx);
        write(&mut printer);
        printer.finish(&mut |text| f.write_str(text))
    })
}

impl Type {
    /// The text of the type.
    pub fn display<'a>(self, ctx: &'a Context<'a>) -> impl Display + 'a {
        display(ctx, move |p| _ = p.ty(self))
    }

    /// The text of a list of types, in parentheses.
    pub fn display_list<'a>(ctx: &'a Context<'a>, types: impl IntoIterator<Item = Type>) -> impl Display + 'a {
        let types: Vec<Type> = types.into_iter().collect();
        display(ctx, move |p| _ = p.text("(").types(types.iter().copied()).text(")"))
    }
}

impl Attr {
    /// The text of the attribute.
    pub fn display<'a>(self, ctx: &'a Context<'a>) -> impl Display + 'a {
        display(ctx, move |p| _ = p.attr(self))
    }
}

impl Loc {
    /// The text of the location: `loc(...)`.
    pub fn display<'a>(self, ctx: &'a Context<'a>) -> impl Display + 'a {
        display(ctx, move |p| _ = p.loc(self))
    }
}

impl AffineExpr {
    /// The text of the expression.
    pub fn display<'a>(self, ctx: &'a Context<'a>) -> impl Display + 'a {
        display(ctx, move |p| _ = p.affine_expr(self))
    }
}

impl AffineMap {
    /// The text of the map, without `affine_map<...>` around it.
    pub fn display<'a>(self, ctx: &'a Context<'a>) -> impl Display + 'a {
        display(ctx, move |p| _ = p.affine_map(self))
    }
}

impl Op {
    /// The text of the op and all that it holds, without a line break at its end. The op may be invalid.
    pub fn display<'a>(self, ir: &'a Ir<'a>) -> impl Display + 'a {
        self.display_with(ir, &PrintOptions::default())
    }

    /// As [`display`](Self::display), with `options`.
    pub fn display_with<'a>(self, ir: &'a Ir<'a>, options: &PrintOptions) -> impl Display + use<'a> {
        let options = options.clone();
        fmt::from_fn(move |f| Printer::run(ir, self, &options).finish(&mut |text| f.write_str(text)))
    }
}
