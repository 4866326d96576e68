//! The traits through which plain Rust adds to a definition. An option of the derive turns each on.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::enabled;
use crate::parse::{Bindings, Parser};
use crate::print::{Arguments, Printer};
use crate::{Attr, Context, Ir, Op, OpState, Result, Type, Value};

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// The option `verify` of an op: rules that its table cannot express.
#[diagnostic::on_unimplemented(message = "the option `verify` needs `impl Verify for {Self}`")]
pub trait Verify: enabled::Verify {
    /// Checks the op. By now it, and every op near it, fits its table, so accessors are safe to call.
    fn verify(self, ir: &Ir) -> Result<()>;
}

/// The option `infer` of an op: result types that follow from the rest of it, regions included.
#[diagnostic::on_unimplemented(message = "the option `infer` needs `impl InferTypes for {Self}`")]
pub trait InferTypes: enabled::Infer {
    /// The types of all results. The op may have no results yet, and has not met its [`Verify`] hook.
    fn infer_types(self, ir: &Ir) -> Result<Types>;
}

/// What one result folds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldResult {
    /// A value that exists already.
    Value(Value),
    /// A constant.
    Attr(Attr),
}

/// What an op folds to.
#[non_exhaustive]
pub enum Folded {
    /// Its one result is a value that exists already.
    Value(Value),
    /// Its one result is a constant.
    Attr(Attr),
    /// What each result is. An op without results folds to the empty list to be erased.
    Results(Vec<FoldResult>),
    /// The op stays, once this has changed its operands or attributes.
    InPlace(Box<dyn FnOnce(&mut Ir)>),
}

impl Folded {
    /// Changes each operand of `op` for which `replacement`, given its position, has another value; `None` if none.
    pub fn with_operands(ir: &Ir, op: Op, replacement: impl Fn(usize, Value) -> Option<Value>) -> Option<Self> {
        let change = |(position, &old)| Some((position, replacement(position, old).filter(|&new| new != old)?));
        let changes: Vec<_> = op.operands(ir).iter().enumerate().filter_map(change).collect();
        let any = !changes.is_empty();
        let apply =
            move |ir: &mut Ir| changes.into_iter().for_each(|(position, new)| ir.set_operand(op, position, new));
        any.then(|| Self::InPlace(Box::new(apply)))
    }
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attr> for Folded {
    fn from(attr: Attr) -> Self {
        Self::Attr(attr)
    }
}

impl From<FoldResult> for Folded {
    fn from(result: FoldResult) -> Self {
        match result {
            FoldResult::Value(value) => Self::Value(value),
            FoldResult::Attr(attr) => Self::Attr(attr),
        }
    }
}

/// The option `fold` of an op: simplifications that need no new op.
#[diagnostic::on_unimplemented(message = "the option `fold` needs `impl Fold for {Self}`")]
pub trait Fold: enabled::Fold {
    /// Folds the op. `constants` has an entry per operand, which is set if the operand is known to be that constant.
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded>;
}

/// Names that an op suggests for values.
#[derive(Debug, Default)]
pub struct ValueNames(pub(crate) SmallVec<[(Value, Cow<'static, str>); 2]>);

impl ValueNames {
    /// Suggests `%name` for `value`. The printer makes names unique.
    pub fn set(&mut self, value: Value, name: impl Into<Cow<'static, str>>) {
        self.0.push((value, name.into()));
    }

    /// Names the first result of each result field of `op` after the field.
    #[doc(hidden)]
    pub fn from_fields(ir: &Ir, op: crate::Op, names: &mut ValueNames) {
        for (group, field) in op.def(ir).results.iter().enumerate() {
            if let Some(first) = op.result_group(ir, group).get(0) {
                names.set(first, field.name);
            }
        }
    }
}

/// The option `names` of an op: names such as `%c0` in place of numbers.
#[diagnostic::on_unimplemented(message = "the option `names` needs `impl NameValues for {Self}`")]
pub trait NameValues: enabled::Names {
    /// Names results of the op, or arguments of its regions.
    fn name_values(self, ir: &Ir, names: &mut ValueNames);
}

/// The option `syntax` of an op: custom syntax that no format can express.
#[diagnostic::on_unimplemented(message = "the option `syntax` needs `impl Syntax for {Self}`")]
pub trait Syntax: enabled::Syntax {
    /// Reads what follows the op's name. Result types that the definition infers may be left out of `state`.
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()>;

    /// Writes what follows the op's name, leading space included.
    fn print(self, printer: &mut Printer);
}

/// A piece of a format written by hand: `custom<Name>($a, type($b))` calls the type `Name`.
pub trait Directive {
    /// Reads the piece, and binds each argument of the directive.
    fn parse(parser: &mut Parser, args: &mut Bindings) -> Result<()>;

    /// Writes the piece.
    fn print(printer: &mut Printer, args: &Arguments);
}

/// A [`Directive`] in a table.
#[derive(Clone, Copy, Debug)]
pub struct DirectiveDef {
    pub(crate) parse: fn(&mut Parser, &mut Bindings) -> Result<()>,
    pub(crate) print: fn(&mut Printer, &Arguments),
}

impl DirectiveDef {
    /// The entry for `D`.
    pub const fn of<D: Directive>() -> Self {
        Self { parse: D::parse, print: D::print }
    }
}

/// The option `syntax` of a type or attribute: syntax that no format can express.
#[diagnostic::on_unimplemented(message = "the option `syntax` needs `impl ParamSyntax for {Self}`")]
pub trait ParamSyntax: Sized + enabled::Syntax {
    /// Reads what follows the name.
    fn parse(parser: &mut Parser) -> Result<Self>;

    /// Writes what follows the name.
    fn print(self, printer: &mut Printer);
}

/// The option `verify` of a type or attribute: rules on its parameters.
#[diagnostic::on_unimplemented(message = "the option `verify` needs `impl VerifyParams for {Self}`")]
pub trait VerifyParams: enabled::Verify {
    /// Says what is wrong, if anything. The parser adds the place.
    fn verify(self, ctx: &Context) -> Result<(), String>;
}

/// The option `alias` of a type or attribute: a short name, defined at the top of the file.
#[diagnostic::on_unimplemented(message = "the option `alias` needs `impl Alias for {Self}`")]
pub trait Alias: enabled::Alias {
    /// The name without `#` or `!`, or `None` to be written in place. The printer makes names unique.
    fn alias(self, ctx: &Context) -> Option<String>;
}
