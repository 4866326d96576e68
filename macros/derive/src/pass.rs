//! `#[derive(Pass)]`: the description of a pass, its defaults, and the text of its options.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Expr, ExprLit, Field, Ident, Lit, LitStr, Result};

use crate::syntax;

/// A field of the struct.
struct Member<'a> {
    ident: &'a Ident,
    field: &'a Field,
    /// The name of the option; `None` if the field is none.
    option: Option<String>,
    default: Option<Expr>,
}

impl<'a> Member<'a> {
    fn parse((ident, field): (&'a Ident, &'a Field)) -> Result<Self> {
        let mut member =
            Self { ident, field, option: Some(ident.unraw().to_string().replace('_', "-")), default: None };
        syntax::options(&field.attrs, "pass", |option, meta| {
            match option {
                "name" => member.option = Some(syntax::value::<LitStr>(&meta)?.value()),
                "default" => member.default = Some(syntax::value(&meta)?),
                "skip" => member.option = None,
                _ => return Err(syntax::unknown_option(&meta, "name, default, skip")),
            }
            Ok(())
        })?;
        Ok(member)
    }

    fn setter(&self) -> TokenStream {
        let (ident, Field { vis, ty, .. }) = (self.ident, self.field);
        let (name, doc) = (format_ident!("with_{ident}"), format!("The same, but with this `{}`.", ident.unraw()));
        quote! {
            #[doc = #doc]
            #[inline]
            #[must_use]
            #vis fn #name(mut self, #ident: #ty) -> Self {
                self.#ident = #ident;
                self
            }
        }
    }

    fn initializer(&self) -> TokenStream {
        let ident = self.ident;
        match &self.default {
            Some(text @ Expr::Lit(ExprLit { lit: Lit::Str(_), .. })) => quote! {
                #ident: terrace_ir::pass::OptionValue::parse(#text).expect("the default of an option is valid")
            },
            Some(value) => quote!(#ident: #value),
            None => quote_spanned!(self.field.ty.span()=> #ident: ::core::default::Default::default()),
        }
    }
}

/// The name of the pass, and its `Anchor`.
fn header(input: &DeriveInput) -> Result<(LitStr, TokenStream)> {
    let (mut name, mut anchor) = (None, quote!(Any));
    syntax::options(&input.attrs, "pass", |option, meta| {
        match option {
            "name" => name = Some(syntax::value::<LitStr>(&meta)?),
            "on" => {
                anchor = match syntax::value(&meta)? {
                    Expr::Lit(ExprLit { lit: Lit::Str(op), .. }) => quote!(Named(#op)),
                    Expr::Path(view) => quote!(Covered(<#view as terrace_ir::def::OpView>::covers)),
                    other => {
                        return Err(Error::new(other.span(), "expected the name of an op in quotes, or a wrapper"));
                    }
                }
            }
            _ => return Err(syntax::unknown_option(&meta, "name, on")),
        }
        Ok(())
    })?;
    let name = name.ok_or_else(|| Error::new(input.ident.span(), "needs `#[pass(name = \"some-name\")]`"))?;
    if name.value().is_empty() || !name.value().chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) {
        return Err(Error::new(name.span(), "the name of a pass is made of letters, digits and dashes"));
    }
    Ok((name, anchor))
}

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let (name, anchor) = header(input)?;
    let members = syntax::named_fields(input)?.into_iter().map(Member::parse).collect::<Result<Vec<_>>>()?;
    let initializers = members.iter().map(Member::initializer);
    let (mut defs, mut setters, mut getters) = (Vec::new(), Vec::new(), Vec::new());
    for (position, member) in members.iter().filter(|member| member.option.is_some()).enumerate() {
        let Member { ident, field, option, .. } = member;
        let (doc, ty) = (syntax::doc_text(&field.attrs), &field.ty);
        let value = quote_spanned!(ty.span()=> <#ty as terrace_ir::pass::OptionValue>);
        defs.push(quote!(terrace_ir::pass::OptionDef::new(#option, #doc)));
        setters.push(quote!(#position => #value::parse(_text).map(|value| self.#ident = value)));
        getters.push(quote!(#position => #value::text(&self.#ident)));
    }
    let methods = members.iter().filter(|member| member.option.is_some()).map(Member::setter);
    let (pass, type_name, doc) = (&input.ident, input.ident.to_string(), syntax::doc_text(&input.attrs));
    Ok(quote! {
        const _: () = {
            static DEF: terrace_ir::pass::PassDef = terrace_ir::pass::PassDef::new(
                #name,
                #type_name,
                #doc,
                terrace_ir::pass::Anchor::#anchor,
                const { &[#(#defs),*] },
                || ::std::boxed::Box::<#pass>::default(),
            );

            terrace_ir::__private::inventory::submit!(terrace_ir::pass::Registered(&DEF));

            #[allow(dead_code)]
            impl #pass { #(#methods)* }

            #[automatically_derived]
            impl ::core::default::Default for #pass {
                fn default() -> Self { Self { #(#initializers),* } }
            }

            #[automatically_derived]
            impl terrace_ir::pass::Pass for #pass {
                fn def(&self) -> &'static terrace_ir::pass::PassDef { &DEF }

                fn set_option(&mut self, position: usize, _text: &str)
                    -> ::core::result::Result<(), ::std::string::String> {
                    match position { #(#setters,)* _ => panic!("the pass has no option at this position") }
                }

                fn option(&self, position: usize) -> ::core::option::Option<::std::string::String> {
                    match position { #(#getters,)* _ => None }
                }
            }
        };
    })
}
