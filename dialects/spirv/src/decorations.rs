//! How decorations are named and held.
//!
//! On an op, a decoration is an attribute with its name in snake case. The value is `unit` if it has no parameter, the
//! parameter if it has one, and otherwise a list. If it is there several times, the value is a list of such lists.
//! In a type, decorations are a list of [`TypeDecoration`]s, so that they keep their order.

use std::sync::LazyLock;

use foldhash::HashMap;
use terrace_ir::prelude::*;

use crate::enums::DECORATION;

/// The attribute with the `OpName` of a value, or of a symbol that could not be given that name.
pub(crate) const DEBUG_NAME: &str = "debug_name";
/// Among a type's decorations, the `OpName` or `OpMemberName`.
pub(crate) const NAME: &str = "Name";
/// Among a type's decorations, a number that tells it from another type which is otherwise the same.
pub(crate) const DISTINCT: &str = "Distinct";
/// What the names of symbols start with if the binary gives them none.
pub(crate) const UNNAMED: [&str; 3] = ["spirv_var_", "spirv_const_", "spirv_fn_"];

/// `FPFastMathMode` as `fp_fast_math_mode`.
fn snake_case(name: &str) -> String {
    let (letters, mut snake) = (name.as_bytes(), String::new());
    for (at, &letter) in letters.iter().enumerate() {
        let ends_acronym = letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if at > 0 && letter.is_ascii_uppercase() && (!letters[at - 1].is_ascii_uppercase() || ends_acronym) {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase().into());
    }
    snake
}

/// The name of the attribute for a decoration.
pub(crate) fn attribute_name(decoration: u32) -> Option<String> {
    DECORATION.spell(decoration).map(|name| snake_case(&name))
}

/// The decoration that an attribute stands for. The name may have the dialect's prefix.
pub(crate) fn of_attribute(name: &str) -> Option<u32> {
    static BY_NAME: LazyLock<HashMap<String, u32>> =
        LazyLock::new(|| DECORATION.table().iter().map(|(name, number)| (snake_case(name), *number)).collect());
    BY_NAME.get(name.strip_prefix("spirv.").unwrap_or(name)).copied()
}

/// A decoration of a type or of a member: `Block`, or `MatrixStride=16`. Numbers are `i64` attributes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TypeDecoration<'c> {
    /// The name in the specification, or `Name` or `Distinct`.
    pub name: &'c str,
    /// The parameters.
    pub parameters: &'c [Attr],
}

impl<'c> TypeDecoration<'c> {
    /// The attribute that holds a decoration in a type.
    pub fn attr(ctx: &Context, name: &str, parameters: &[Attr]) -> Attr {
        let items: Vec<Attr> = [Attr::string(ctx, name)].into_iter().chain(parameters.iter().copied()).collect();
        Attr::array(ctx, &items)
    }

    /// The decoration in an attribute that [`attr`](Self::attr) has made.
    pub fn of(ctx: &Context<'c>, attr: Attr) -> Self {
        let (name, parameters) = attr.as_array(ctx).and_then(<[Attr]>::split_first).expect("it starts with a name");
        Self { name: name.as_str(ctx).unwrap_or_default(), parameters }
    }

    /// The first parameter of the decoration `name` in `list`.
    pub fn find(ctx: &Context<'c>, list: &[Attr], name: &str) -> Option<Attr> {
        list.iter().map(|&attr| Self::of(ctx, attr)).find(|it| it.name == name)?.parameters.first().copied()
    }

    /// Reads `Name`, `Name=value` or `Name=[values]`.
    pub(crate) fn parse(parser: &mut Parser) -> Result<Attr> {
        let (loc, name) = (parser.loc(), parser.keyword()?);
        let name = if name == "stride" { "ArrayStride" } else { name };
        if name != NAME && name != DISTINCT && DECORATION.value_of(name).is_none() {
            return Err(parser.error_at(loc, format!("'{name}' is no decoration")));
        }
        let parameter = |parser: &mut Parser| {
            let attr = parser.attr()?;
            Ok(attr.as_i64(parser).map_or(attr, |number| Attr::int(parser, Type::I64, number)))
        };
        let parameters = match parser.eat("=") {
            true if parser.at("[") => parser.delimited("[", "]", parameter)?,
            true => vec![parameter(parser)?],
            false => Vec::new(),
        };
        Ok(Self::attr(parser, name, &parameters))
    }

    pub(crate) fn print(self, printer: &mut Printer) {
        printer.text(if self.name == "ArrayStride" { "stride" } else { self.name });
        match self.parameters {
            [] => printer,
            [only] => printer.text("=").attr_without_type(*only),
            several => printer.text("=[").list(several, |p, &it| p.attr_without_type(it)).text("]"),
        };
    }
}
