//! The ops that give a module its shape, and so are not one instruction each.

mod branches;
mod constants;
mod function;
mod globals;
mod module;
mod regions;

use terrace_ir::prelude::*;

pub use self::branches::*;
pub use self::constants::*;
pub use self::function::*;
pub use self::globals::*;
pub use self::module::*;
pub use self::regions::*;

/// The op that `name` stands for as seen from `user`, or the error that there is no such `what`.
fn resolve<T: OpView>(ir: &Ir, user: Op, name: Name, what: &str) -> Result<T> {
    let found = ir.lookup_symbol(user, name).and_then(|op| op.cast(ir));
    found.ok_or_else(|| user.error(ir, format!("expected '@{}' to be {what}", name.as_str(ir))))
}

/// Reads `, item` as often as it is there.
fn parse_more<T>(parser: &mut Parser, mut item: impl FnMut(&mut Parser) -> Result<T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while parser.eat(",") {
        items.push(item(parser)?);
    }
    Ok(items)
}
