//! The table that defines a type or an attribute of a dialect.

use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use smallvec::SmallVec;
use terrace_format::{Parameter, ParameterFormat};

use super::{AttrField, Dialect, DirectiveDef};
use crate::parse::Parser;
use crate::print::Printer;
use crate::{Attr, AttrKind, Context, Result, Type, TypeKind};

/// The definition of a dialect's type.
pub type TypeDef = ParamDef<Type>;
/// The definition of a dialect's attribute.
pub type AttrDef = ParamDef<Attr>;

/// A type or attribute that is a name with parameters, each of which is an attribute. `H` is [`Type`](struct@crate::Type) or [`Attr`](struct@crate::Attr).
#[allow(clippy::type_complexity, reason = "each hook's signature reads best in place")]
pub struct ParamDef<H: 'static> {
    /// The full name without its sigil, such as `llvm.ptr`.
    pub name: &'static str,
    /// The description, in Markdown.
    pub doc: &'static str,
    /// The name and description of each field that has one.
    pub field_docs: &'static [(&'static str, &'static str)],
    /// The dialect that it belongs to.
    pub dialect: &'static Dialect,
    /// The parameters.
    pub params: &'static [AttrField],
    /// The parameter that holds an attribute's own type, which is written after a colon.
    pub type_param: Option<usize>,
    /// How what follows the name is written.
    pub text: ParamText<H>,
    /// See [`VerifyParams`](super::VerifyParams).
    pub verify: Option<fn(&Context, H) -> Result<(), String>>,
    /// See [`Alias`](super::Alias).
    pub alias: Option<fn(&Context, H) -> Option<String>>,
    #[doc(hidden)]
    pub compiled: ManuallyDrop<OnceLock<ParameterFormat>>,
}

/// How the parameters of a type or attribute are written.
#[derive(Debug)]
#[non_exhaustive]
pub enum ParamText<H> {
    /// As an assembly format says.
    Format {
        /// The format.
        text: &'static str,
        /// The hook of each `custom<...>`, in the order of the format.
        directives: &'static [DirectiveDef],
    },
    /// By hand; see [`ParamSyntax`](super::ParamSyntax).
    Custom {
        /// Reads what follows the name.
        parse: fn(&mut Parser) -> Result<H>,
        /// Writes what follows the name.
        print: fn(&mut Printer, H),
    },
}

mod sealed {
    pub trait Handle {}
}

/// [`Type`](struct@crate::Type) or [`Attr`](struct@crate::Attr), as far as dialects define them alike.
pub trait Parametric: Copy + 'static + sealed::Handle {
    /// The instance with exactly these parameters. [`ParamDef::instance`] also fills in defaults.
    fn from_params(ctx: &Context, def: &'static ParamDef<Self>, params: &[Option<Attr>]) -> Self;

    /// The definition and the parameters, if a known dialect defines it.
    fn as_params<'c>(self, ctx: &Context<'c>) -> Option<(&'static ParamDef<Self>, &'c [Option<Attr>])>;
}

macro_rules! parametric {
    ($handle:ident $kind:ident) => {
        impl sealed::Handle for $handle {}

        impl Parametric for $handle {
            fn from_params(ctx: &Context, def: &'static ParamDef<Self>, params: &[Option<Attr>]) -> Self {
                Self::new(ctx, $kind::Dialect { def, params })
            }

            #[inline]
            fn as_params<'c>(self, ctx: &Context<'c>) -> Option<(&'static ParamDef<Self>, &'c [Option<Attr>])> {
                match self.kind(ctx) {
                    $kind::Dialect { def, params } => Some((def, params)),
                    _ => None,
                }
            }
        }
    };
}
parametric!(Type TypeKind);
parametric!(Attr AttrKind);

impl<H: Parametric> ParamDef<H> {
    /// The definition of a type or attribute with nothing but a name.
    pub const fn new(name: &'static str, dialect: &'static Dialect) -> Self {
        let (text, compiled) = (ParamText::Format { text: "", directives: &[] }, ManuallyDrop::new(OnceLock::new()));
        Self {
            name,
            doc: "",
            field_docs: &[],
            dialect,
            params: &[],
            type_param: None,
            text,
            verify: None,
            alias: None,
            compiled,
        }
    }

    /// The instance with `params`, where an empty slot stands for the parameter's default if it has one.
    ///
    /// # Panics
    /// Unless `params` has a slot for each parameter.
    pub fn instance(&'static self, ctx: &Context, params: &[Option<Attr>]) -> H {
        assert_eq!(params.len(), self.params.len(), "each parameter of `{}` has a slot", self.name);
        let filled = params.iter().zip(self.params).map(|(param, field)| param.or_else(|| Some(field.default?(ctx))));
        H::from_params(ctx, self, &filled.collect::<SmallVec<[_; 8]>>())
    }

    /// The parameters of `handle`, if it is an instance of this definition.
    #[inline]
    pub fn params_of<'c>(&self, ctx: &Context<'c>, handle: H) -> Option<&'c [Option<Attr>]> {
        handle.as_params(ctx).filter(|(def, _)| *def == self).map(|(_, params)| params)
    }

    /// The compiled format, if there is one.
    pub(crate) fn format(&self) -> Option<&ParameterFormat> {
        let ParamText::Format { text, .. } = self.text else { return None };
        Some(self.compiled.get_or_init(|| {
            let parameter = |field: &AttrField| Parameter {
                name: field.field,
                optional: field.optional || field.default.is_some(),
                implied: field.implied,
            };
            terrace_format::compile_parameters(text, self.name, &self.params.iter().map(parameter).collect::<Vec<_>>())
                .unwrap_or_else(|error| panic!("the format of `{}` is wrong: {error}", self.name))
        }))
    }
}

impl<H> PartialEq for ParamDef<H> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<H> Eq for ParamDef<H> {}

impl<H> std::hash::Hash for ParamDef<H> {
    fn hash<S: std::hash::Hasher>(&self, state: &mut S) {
        std::ptr::hash(self, state);
    }
}

impl<H> std::fmt::Debug for ParamDef<H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
