//! The syntax and rules that function ops share.
//!
//! They expect the attributes `sym_name` and `function_type`, and keep `sym_visibility`, `arg_attrs` and `res_attrs` in
//! fields of those names if the op has them.

use super::FunctionLikeOp;
use crate::parse::{Parser, Signature};
use crate::print::Printer;
use crate::{Attr, Ir, Name, Op, OpState, Result, Type};

/// The attributes that the syntax writes in places of their own.
const IN_SIGNATURE: [&str; 5] = ["sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs"];

/// For `syntax(parse_function, print_function)`: reads `private @f(%x: i32) -> i32 attributes {...} { ... }`.
pub fn parse_function(p: &mut Parser, state: &mut OpState) -> Result<()> {
    let visibility = ["public", "private", "nested"].into_iter().find(|keyword| p.eat(keyword));
    set_named(p, state, "sym_visibility", visibility.map(|keyword| Name::new(p, keyword).attr()));
    let signature = p.function_head(state)?;
    if p.eat("attributes") {
        let (loc, attrs) = (p.loc(), p.dictionary()?);
        if let Some(name) = IN_SIGNATURE[..3].iter().find(|name| attrs.entry(p, name).is_some()) {
            let message = format!(
                "'{name}' is an inferred attribute and should not be specified in the explicit attribute dictionary"
            );
            return Err(p.error_at(loc, message));
        }
        state.add_attrs(p, attrs.as_dictionary(p).unwrap_or_default());
    }
    state.regions.push(p.function_body(&signature)?);
    Ok(())
}

/// Writes what [`parse_function`] reads.
pub fn print_function(p: &mut Printer, op: Op) {
    let ir = p.ir();
    if let Some(visibility) = op.attr(ir, "sym_visibility").and_then(|attr| attr.as_name(ir)) {
        p.text(" ").text(visibility.as_str(ir));
    }
    p.function_head(op).attr_dict_with_keyword(op, &IN_SIGNATURE).function_body(op.region_at(ir, 0));
}

/// For `verify = verify_returned`: checks that the operands of `op` are what the function around it returns.
pub fn verify_returned(ir: &Ir, op: Op) -> Result<()> {
    let Some(function) = op.enclosing::<FunctionLikeOp>(ir) else { return Err(op.error(ir, "must be in a function")) };
    let (operands, results) = (op.operands(ir), function.return_types(ir));
    let name = || function.symbol_name(ir).map_or("", |name| name.as_str(ir));
    let message = if operands.len() != results.len() {
        format!("has {} operands, but enclosing function (@{}) returns {}", operands.len(), name(), results.len())
    } else if let Some(at) = operands.iter().zip(&results).position(|(value, &ty)| value.ty(ir) != ty) {
        let (found, expected) = (operands[at].ty(ir).display(ir), results[at].display(ir));
        format!(
            "type of return operand {at} ('{found}') doesn't match function result type ('{expected}') in function @{}",
            name()
        )
    } else {
        return Ok(());
    };
    Err(op.error(ir, message))
}

/// The types of the parameters and of the results in the attribute `function_type` of `op`.
pub(super) fn declared_signature<'c>(ir: &Ir<'c>, op: Op) -> (&'c [Type], &'c [Type]) {
    op.attr(ir, "function_type").and_then(|attr| attr.as_type(ir)?.as_function(ir)).unwrap_or_default()
}

fn set_named(p: &Parser, state: &mut OpState, name: &str, attr: Option<Attr>) {
    let Some(attr) = attr else { return };
    match state.def.slot_named(name) {
        Some(slot) => state.slots[slot] = Some(attr),
        None => state.add_attrs(p, &[(Name::new(p, name), attr)]),
    }
}

impl Parser<'_, '_> {
    /// Reads `@f(%x: i32) -> i32` into the attributes of a function.
    pub fn function_head(&mut self, state: &mut OpState) -> Result<Signature> {
        let (name, signature) = (self.symbol_name()?, self.signature()?);
        let ty = Type::function(self, &signature.inputs(), &signature.results);
        set_named(self, state, "sym_name", Some(name.attr()));
        set_named(self, state, "function_type", Some(Attr::of_type(self, ty)));
        set_named(self, state, "arg_attrs", signature.argument_attrs(self));
        set_named(self, state, "res_attrs", signature.result_attrs(self));
        Ok(signature)
    }
}

impl Printer<'_> {
    /// Writes a space, and what [`Parser::function_head`] reads.
    pub fn function_head(&mut self, op: Op) -> &mut Self {
        let ir = self.ir();
        let (name, (inputs, results)) =
            (op.symbol_name(ir).expect("a function has a name"), declared_signature(ir, op));
        self.text(" ").symbol(name).signature(op, inputs, false, results)
    }
}
