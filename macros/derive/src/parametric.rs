//! `#[derive(Type)]` and `#[derive(Attr)]`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{DeriveInput, Error, Ident, LitStr, Path, Result};
use terrace_format::Parameter;

use crate::attr_field::AttrField;
use crate::syntax::{self, optional, value};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Type,
    Attr,
}

impl Kind {
    /// The name of the helper attribute that holds the options.
    fn attribute(self) -> &'static str {
        if self == Kind::Type { "ty" } else { "attribute" }
    }

    /// The name of the handle's type, which wrappers end in.
    pub(crate) fn handle(self) -> Ident {
        format_ident!("{}", if self == Kind::Type { "Type" } else { "Attr" })
    }
}

struct Definition {
    kind: Kind,
    name: LitStr,
    wrapper: Ident,
    /// `Type` or `Attr`, which is also the name of the case of `Registration`.
    handle: Ident,
    params: Vec<AttrField>,
    options: Options,
}

#[derive(Default)]
struct Options {
    dialect: Option<Path>,
    format: Option<LitStr>,
    interfaces: Vec<Path>,
    syntax: bool,
    verify: bool,
    alias: bool,
}

pub(crate) fn expand(input: &DeriveInput, kind: Kind) -> Result<TokenStream> {
    let definition = Definition::parse(input, kind)?;
    let Definition { wrapper, handle, .. } = &definition;
    let (vis, doc) = (&input.vis, syntax::doc_or(&input.attrs, format!("`{}`.", definition.name.value())));
    // A faulty format still leaves the accessors, so that one slip gives one error.
    let table = definition.table(input).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!({ #error terrace_ir::def::ParamDef::new("", &terrace_ir::builtin::DIALECT) })
    });
    let (used, interfaces) = (syntax::mark_used(input)?, &definition.options.interfaces);
    let hooks = syntax::enabled_hooks(&input.attrs, kind.attribute(), wrapper);
    let conversions = syntax::handle_wrapper(wrapper, &quote!(terrace_ir::#handle), &quote!(0));
    let (methods, as_field) = (definition.methods(), definition.as_field());
    Ok(quote! {
        #used

        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #vis struct #wrapper(terrace_ir::#handle);

        #conversions
        #hooks
        #(terrace_ir::attach!(#wrapper: #interfaces);)*

        const _: () = {
            static DEFINITION: terrace_ir::def::ParamDef<terrace_ir::#handle> = #table;

            #[allow(dead_code, clippy::needless_lifetimes, clippy::too_many_arguments, clippy::wrong_self_convention)]
            impl #wrapper {
                /// The table that defines it.
                pub const DEF: &'static terrace_ir::def::ParamDef<terrace_ir::#handle> = &DEFINITION;

                /// The typed view of `handle`, if it is one of these.
                #[inline]
                pub fn cast(ctx: &terrace_ir::Context, handle: terrace_ir::#handle) -> Option<Self> {
                    DEFINITION.params_of(ctx, handle).map(|_| Self(handle))
                }

                #[inline]
                fn param_slots<'c>(self, ctx: &terrace_ir::Context<'c>) -> &'c [Option<terrace_ir::Attr>] {
                    DEFINITION.params_of(ctx, self.0).unwrap_or_default()
                }

                #methods
            }

            impl terrace_ir::def::HandleView<terrace_ir::#handle> for #wrapper {
                const DEFINITION: Option<&'static terrace_ir::def::ParamDef<terrace_ir::#handle>> = Some(&DEFINITION);
                #[inline]
                fn covers(ctx: &terrace_ir::Context, handle: terrace_ir::#handle) -> bool { Self::cast(ctx, handle).is_some() }
                #[inline]
                fn wrap(handle: terrace_ir::#handle) -> Self { Self(handle) }
            }

            #as_field
        };

        terrace_ir::__private::inventory::submit!(terrace_ir::def::Registration::#handle(#wrapper::DEF));
    })
}

/// The `text` entry for a format, which is checked against `parameters`.
pub(crate) fn format_text(format: &LitStr, owner: &Ident, parameters: &[Parameter]) -> Result<TokenStream> {
    let compiled = terrace_format::compile_parameters(&format.value(), &owner.to_string(), parameters)
        .map_err(|error| syntax::format_error(format, &error))?;
    let directives = syntax::directives(format, &compiled.customs);
    Ok(quote!(terrace_ir::def::ParamText::Format { text: #format, directives: #directives }))
}

impl Definition {
    fn parse(input: &DeriveInput, kind: Kind) -> Result<Self> {
        let (attribute, handle) = (kind.attribute(), kind.handle());
        syntax::refuse(&input.attrs, &["attr"], &format!("the struct, whose options are in `#[{attribute}(...)]`"))?;
        let (mut name, mut options) = (None, Options::default());
        syntax::options(&input.attrs, attribute, |option, meta| {
            match option {
                "name" => name = Some(value(&meta)?),
                "dialect" => options.dialect = Some(value(&meta)?),
                "format" => options.format = Some(value(&meta)?),
                "interfaces" => options.interfaces.extend(syntax::list(&meta)?),
                "syntax" => options.syntax = true,
                "verify" => options.verify = true,
                "alias" => options.alias = true,
                _ => {
                    return Err(syntax::unknown_option(
                        &meta,
                        "name, dialect, format, interfaces, syntax, verify, alias",
                    ));
                }
            }
            Ok(())
        })?;
        if let (Some(format), true) = (&options.format, options.syntax) {
            return Err(Error::new(format.span(), "a definition has a `format` or a `syntax`, not both"));
        }
        let fields = syntax::named_fields(input)?.into_iter();
        Ok(Self {
            kind,
            name: syntax::full_name(name, input, attribute)?,
            wrapper: format_ident!("{}{handle}", input.ident),
            handle,
            params: fields.map(|(ident, field)| AttrField::parse(ident, field)).collect::<Result<_>>()?,
            options,
        })
    }

    fn table(&self, input: &DeriveInput) -> Result<TokenStream> {
        let Self { name, wrapper, options, .. } = self;
        let dialect = syntax::dialect(options.dialect.as_ref(), name);
        let (doc, field_docs) = (syntax::doc_text(&input.attrs), syntax::field_docs(input)?);
        let params = self.params.iter().map(AttrField::table_entry);
        let type_param = optional(self.params.iter().position(|param| param.own_type));
        let hook =
            |on: bool, method| optional(on.then(|| quote!(|ctx, it| terrace_ir::def::#method(#wrapper(it), ctx))));
        let (verify, alias) =
            (hook(options.verify, quote!(VerifyParams::verify)), hook(options.alias, quote!(Alias::alias)));
        let text = self.text()?;
        Ok(quote! {
            terrace_ir::def::ParamDef {
                doc: #doc, field_docs: #field_docs, params: &[#(#params),*], type_param: #type_param,
                text: #text, verify: #verify, alias: #alias,
                ..terrace_ir::def::ParamDef::new(#name, #dialect)
            }
        })
    }

    fn text(&self) -> Result<TokenStream> {
        let wrapper = &self.wrapper;
        if self.options.syntax {
            let syntax = quote!(<#wrapper as terrace_ir::def::ParamSyntax>);
            return Ok(quote! {
                terrace_ir::def::ParamText::Custom {
                    parse: |parser| Ok(#syntax::parse(parser)?.0),
                    print: |printer, it| #syntax::print(#wrapper(it), printer),
                }
            });
        }
        let parameters = self.params.iter().map(|param| Parameter {
            name: &param.field,
            optional: param.optional || param.has_default(),
            implied: param.implied,
        });
        let plain = if self.params.iter().all(|param| param.implied) { "" } else { "`<` params `>`" };
        let format = self.options.format.clone().unwrap_or_else(|| LitStr::new(plain, self.name.span()));
        format_text(&format, wrapper, &parameters.collect::<Vec<_>>())
    }

    fn methods(&self) -> TokenStream {
        let ctx = Ident::new("ctx_", Span::mixed_site());
        let built = self.params.iter().filter(|param| param.is_built()).map(|param| {
            let (name, ty) = (&param.ident, param.arg_type());
            quote!(#name: #ty)
        });
        let slots = (self.params.iter())
            .map(|param| if param.is_built() { param.encode(&quote!(#ctx), &param.ident) } else { quote!(None) });
        let accessors = self.params.iter().enumerate().map(|(slot, param)| {
            let AttrField { ident, doc, field, .. } = param;
            let (value_type, arg_type) = (param.value_type(), param.arg_type());
            let read = param.decode(&quote!(ctx), &quote!(self.param_slots(ctx)[#slot]));
            let encoded = param.encode(&quote!(ctx), &format_ident!("value"));
            let (with, with_doc) = (format_ident!("with_{field}"), format!("The same, with another `{field}`."));
            quote! {
                #[doc = #doc]
                #[inline]
                pub fn #ident<'c>(self, ctx: &terrace_ir::Context<'c>) -> #value_type { #read }

                #[doc = #with_doc]
                #[inline]
                #[must_use]
                pub fn #with(self, ctx: &terrace_ir::Context, value: #arg_type) -> Self {
                    let mut slots = self.param_slots(ctx).to_vec();
                    slots[#slot] = #encoded;
                    Self(DEFINITION.instance(ctx, &slots))
                }
            }
        });
        quote! {
            /// The instance with these parameters. Those that may be left out have `with_` methods.
            #[inline]
            pub fn new(#ctx: &terrace_ir::Context, #(#built),*) -> Self {
                Self(DEFINITION.instance(#ctx, &[#(#slots),*]))
            }

            #(#accessors)*
        }
    }

    /// Lets the wrapper be a field of other definitions, and a type's wrapper also a constraint.
    fn as_field(&self) -> TokenStream {
        let (wrapper, name) = (&self.wrapper, self.name.value());
        let (spec, decode, encode, constraint);
        if self.kind == Kind::Type {
            let base = quote!(<terrace_ir::fields::TypeAttr<Self> as terrace_ir::def::AttrType>);
            (spec, decode, encode) =
                (quote!(#base::SPEC), quote!(#base::decode(_ctx, attr)), quote!(#base::encode(_ctx, value.0)));
            let (fixed, text) =
                (optional(self.params.is_empty().then(|| quote!(|ctx| Self::new(ctx).0))), format!("!{name}"));
            constraint = quote! {
                impl terrace_ir::def::Constraint for #wrapper {
                    const FIXED: Option<fn(&terrace_ir::Context) -> terrace_ir::Type> = #fixed;
                    const DIALECT_TYPE: Option<&'static terrace_ir::def::TypeDef> = Some(&DEFINITION);
                    #[inline]
                    fn accepts(ctx: &terrace_ir::Context, ty: terrace_ir::Type) -> bool { Self::cast(ctx, ty).is_some() }
                    fn describe() -> String { #text.into() }
                }
            };
        } else {
            let text = format!("a `#{name}` attribute");
            spec = quote! {
                &terrace_ir::def::AttrSpec::new(
                    || #text.into(),
                    |ctx, attr| Self::cast(ctx, attr).is_some(),
                    terrace_ir::def::AttrSyntax::Dialect(&DEFINITION),
                )
            };
            (decode, encode, constraint) = (quote!(attr), quote!(value.0), quote!());
        }
        quote! {
            #constraint

            impl terrace_ir::def::AttrType for #wrapper {
                type Value<'c> = Self;
                type Arg<'a> = Self;
                const SPEC: &'static terrace_ir::def::AttrSpec = #spec;
                #[inline]
                fn decode(_ctx: &terrace_ir::Context, attr: terrace_ir::Attr) -> Self { Self(#decode) }
                #[inline]
                fn encode(_ctx: &terrace_ir::Context, value: Self) -> terrace_ir::Attr { #encode }
            }
        }
    }
}
