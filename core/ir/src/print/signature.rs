//! The signatures of functions and calls, with the attributes of their arguments and results.

use super::Printer;
use crate::{Attr, Op, Region, Type};

impl Printer<'_> {
    /// Writes `(%arg0: i32 {a}, ...) -> (f32 {b})` for `op`, whose `arg_attrs` and `res_attrs` hold the dictionaries.
    ///
    /// The arguments get names if the op's first region has a block.
    pub fn signature(&mut self, op: Op, inputs: &[Type], variadic: bool, results: &[Type]) -> &mut Self {
        let ir = self.ir();
        let args = op.regions(ir).first().map_or(&[][..], |body| body.args(ir));
        let dictionaries = |name| {
            let list = op.attr(ir, name).and_then(|list| list.as_array(ir)).unwrap_or_default();
            move |position: usize| list.get(position).copied().unwrap_or(Attr::EMPTY_DICTIONARY)
        };
        let (arg_attrs, result_attrs) = (dictionaries("arg_attrs"), dictionaries("res_attrs"));
        self.text("(").list(inputs.iter().enumerate(), |p, (position, &ty)| match args.get(position) {
            Some(&arg) => p.argument_with_attrs(arg, arg_attrs(position)),
            None => p.ty(ty).optional_dict(arg_attrs(position)),
        });
        self.text_if(variadic && !inputs.is_empty(), ", ").text_if(variadic, "...").text(")");
        if (0..results.len()).all(|position| result_attrs(position) == Attr::EMPTY_DICTIONARY) {
            return self.optional_arrow_types(results.iter().copied());
        }
        self.text(" -> (").list(results.iter().enumerate(), |p, (at, &ty)| p.ty(ty).optional_dict(result_attrs(at)));
        self.text(")")
    }

    /// Writes a space and the body of a function, unless it is only declared.
    pub fn function_body(&mut self, body: Region) -> &mut Self {
        if body.is_empty(self.ir()) { self } else { self.text(" ").body(body) }
    }
}
