//! A field that an attribute holds: an inherent attribute of an op, or a parameter of a type or attribute.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Expr, Field, Ident, LitStr, Result, Type, parse_quote};

use crate::syntax::{self, argument_of, head};

pub(crate) struct AttrField {
    pub(crate) ident: Ident,
    /// The name in Rust and in the format.
    pub(crate) field: String,
    /// The name in the text.
    name: String,
    pub(crate) doc: String,
    /// The type without its `Option`.
    pub(crate) ty: Type,
    pub(crate) presence: Presence,
    default: Option<Expr>,
    /// Whether the slot may stay empty.
    pub(crate) optional: bool,
    pub(crate) implied: bool,
    pub(crate) own_type: bool,
    build: bool,
}

/// How an accessor shows whether the attribute is there.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    /// It is always there, or has a default.
    Always,
    Option,
    Flag,
}

impl AttrField {
    pub(crate) fn parse(ident: &Ident, field: &Field) -> Result<Self> {
        syntax::refuse(
            &field.attrs,
            &["type_of", "fixed_type", "effects", "sizes", "op", "ty", "attribute"],
            "an attribute or parameter",
        )?;
        let inner = argument_of(&field.ty, "Option");
        let ty = inner.unwrap_or(&field.ty).clone();
        let presence = match inner {
            _ if head(&ty).0 == "Flag" => Presence::Flag,
            Some(_) => Presence::Option,
            None => Presence::Always,
        };
        let name = ident.unraw().to_string();
        let mut this = Self {
            ident: ident.clone(),
            doc: syntax::doc_or(&field.attrs, format!("The attribute `{name}`.")),
            field: name.clone(),
            name,
            ty,
            presence,
            default: None,
            optional: presence != Presence::Always,
            implied: false,
            own_type: false,
            build: false,
        };
        syntax::options(&field.attrs, "attr", |option, meta| {
            match option {
                "name" => this.name = syntax::value::<LitStr>(&meta)?.value(),
                "default" => {
                    this.default = syntax::optional_value(&meta)?.or(Some(parse_quote!(Default::default())));
                }
                "optional" => this.optional = true,
                "implied" => this.implied = true,
                "own_type" => (this.own_type, this.implied) = (true, true),
                "build" => this.build = true,
                _ => return Err(syntax::unknown_option(&meta, "name, default, optional, implied, own_type, build")),
            }
            Ok(())
        })?;
        match (presence, this.default.is_some(), this.optional) {
            (Presence::Option | Presence::Flag, true, _) => {
                Err(Error::new(field.ty.span(), "a field with a default always has a value; drop the `Option`"))
            }
            (Presence::Always, false, true) => {
                Err(Error::new(field.ty.span(), "`optional` goes with a default; without one, write `Option<...>`"))
            }
            _ => Ok(this),
        }
    }

    pub(crate) fn has_default(&self) -> bool {
        self.default.is_some()
    }

    /// Whether builders take it.
    pub(crate) fn is_built(&self) -> bool {
        self.build || !(self.optional || self.has_default())
    }

    fn as_attr_type(&self) -> TokenStream {
        let ty = &self.ty;
        quote_spanned!(ty.span()=> <#ty as terrace_ir::def::AttrType>)
    }

    pub(crate) fn table_entry(&self) -> TokenStream {
        let Self { name, field, optional, implied, .. } = self;
        let ty = self.as_attr_type();
        let default = syntax::optional(self.default.as_ref().map(|value| {
            // With the expression's own span, so that it can name `ctx` even where a macro wrote it.
            let ctx = Ident::new("ctx", value.span());
            quote!(|#ctx| #ty::encode(#ctx, #value))
        }));
        quote! {
            terrace_ir::def::AttrField::from_spec(#name, #ty::SPEC)
                .with_field(#field).with_optional(#optional).with_default(#default).with_implied(#implied)
        }
    }

    /// What the accessor gives, which may borrow for `'c`.
    pub(crate) fn value_type(&self) -> TokenStream {
        let ty = self.as_attr_type();
        self.with_presence(quote!(#ty::Value<'c>))
    }

    /// What builders and setters take.
    pub(crate) fn arg_type(&self) -> TokenStream {
        let ty = self.as_attr_type();
        self.with_presence(quote!(#ty::Arg<'_>))
    }

    fn with_presence(&self, ty: TokenStream) -> TokenStream {
        match self.presence {
            Presence::Always => ty,
            Presence::Option => quote!(Option<#ty>),
            Presence::Flag => quote!(bool),
        }
    }

    /// The accessor's value, from the contents of the slot.
    pub(crate) fn decode(&self, ctx: &TokenStream, slot: &TokenStream) -> TokenStream {
        let ty = self.as_attr_type();
        match self.presence {
            Presence::Always => quote!(#ty::decode(#ctx, #slot.expect("the attribute has been verified"))),
            Presence::Option => quote!(#slot.map(|attr| #ty::decode(#ctx, attr))),
            Presence::Flag => quote!(#slot.is_some()),
        }
    }

    /// The contents of the slot, from a builder's argument.
    pub(crate) fn encode(&self, ctx: &TokenStream, arg: &Ident) -> TokenStream {
        let ty = self.as_attr_type();
        match self.presence {
            Presence::Always => quote!(Some(#ty::encode(#ctx, #arg))),
            Presence::Option => quote!(#arg.map(|value| #ty::encode(#ctx, value))),
            Presence::Flag => quote!(#arg.then_some(terrace_ir::Attr::UNIT)),
        }
    }
}
