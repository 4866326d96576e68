//! The signatures of functions.

use super::{Argument, Parser};
use crate::{Attr, Context, Diagnostic, Region, Result, Type};

/// `(%a: i32 {attributes}, ...) -> (f32 {attributes})`. The arguments all have names, or none has.
pub struct Signature {
    /// The arguments, to be given to [`Parser::region_with`].
    pub arguments: Vec<Argument>,
    /// Whether `...` follows the arguments.
    pub variadic: bool,
    /// The types of the results.
    pub results: Vec<Type>,
    result_attrs: Vec<Attr>,
}

impl Signature {
    /// The types of the arguments.
    pub fn inputs(&self) -> Vec<Type> {
        self.arguments.iter().map(|argument| argument.ty).collect()
    }

    /// The list of the arguments' dictionaries, unless all are empty.
    pub fn argument_attrs(&self, ctx: &Context) -> Option<Attr> {
        unless_empty(ctx, self.arguments.iter().map(|argument| argument.attrs))
    }

    /// The list of the results' dictionaries, unless all are empty.
    pub fn result_attrs(&self, ctx: &Context) -> Option<Attr> {
        unless_empty(ctx, self.result_attrs.iter().copied())
    }
}

fn unless_empty(ctx: &Context, dictionaries: impl Iterator<Item = Attr> + Clone) -> Option<Attr> {
    let any = dictionaries.clone().any(|dictionary| dictionary != Attr::EMPTY_DICTIONARY);
    any.then(|| Attr::array(ctx, &dictionaries.collect::<Vec<_>>()))
}

impl Parser<'_, '_> {
    /// Reads the signature of a function or of a call.
    pub fn signature(&mut self) -> Result<Signature> {
        self.signature_with(false)
    }

    /// Reads a signature whose arguments may end in `...`.
    pub fn variadic_signature(&mut self) -> Result<Signature> {
        self.signature_with(true)
    }

    /// Reads the body of a function with `signature` if one is next, and otherwise makes an empty region.
    pub fn function_body(&mut self, signature: &Signature) -> Result<Region> {
        if !self.at("{") {
            return Ok(self.empty_region());
        }
        let (loc, body) = (self.loc(), self.region_with(&signature.arguments)?);
        if body.is_empty(self) { Err(self.error_at(loc, "expected non-empty function body")) } else { Ok(body) }
    }

    fn signature_with(&mut self, allow_variadic: bool) -> Result<Signature> {
        let (mut arguments, mut variadic) = (Vec::new(), false);
        self.each_in("(", ")", "", |p| {
            if variadic {
                return Err(p.error("variadic arguments must be in the end of the argument list"));
            }
            variadic = allow_variadic && p.eat("...");
            if !variadic {
                arguments.push(p.signature_argument(arguments.first())?);
            }
            Ok(())
        })?;
        let results = match self.eat("->") {
            true if self.at("(") => self.delimited("(", ")", Self::type_with_attrs)?,
            true => vec![(self.ty()?, Attr::EMPTY_DICTIONARY)],
            false => Vec::new(),
        };
        let (results, result_attrs) = results.into_iter().unzip();
        Ok(Signature { arguments, variadic, results, result_attrs })
    }

    fn signature_argument(&mut self, first: Option<&Argument>) -> Result<Argument> {
        let named = self.at("%");
        if first.is_some_and(|first| first.name.is_some() != named) {
            return Err(self.mixed_arguments(named));
        }
        let name = named.then(|| self.value_name()).transpose()?;
        if named {
            self.expect(":")?;
        }
        let (ty, attrs) = self.type_with_attrs()?;
        Ok(Argument { name, ty, attrs, loc: self.trailing_loc()? })
    }

    fn mixed_arguments(&self, named: bool) -> Diagnostic {
        self.error(if named { "expected type instead of SSA identifier" } else { "expected SSA identifier" })
    }

    fn type_with_attrs(&mut self) -> Result<(Type, Attr)> {
        Ok((self.ty()?, self.optional_dictionary()?))
    }
}
