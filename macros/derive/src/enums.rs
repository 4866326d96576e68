//! `#[derive(Enum)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Fields, Ident, LitStr, Path, Result, Variant};
use terrace_format::Parameter;

use crate::parametric;
use crate::syntax::{self, optional, value};

#[derive(Default)]
struct Options {
    name: Option<LitStr>,
    dialect: Option<Path>,
    format: Option<LitStr>,
    separator: Option<LitStr>,
    narrow: bool,
}

impl Options {
    fn parse(input: &DeriveInput) -> Result<Self> {
        let mut this = Self::default();
        syntax::options(&input.attrs, "attribute", |option, meta| {
            match option {
                "name" => this.name = Some(syntax::full_name(Some(value(&meta)?), input, "attribute")?),
                "dialect" => this.dialect = Some(value(&meta)?),
                "format" => this.format = Some(value(&meta)?),
                "flags" => this.separator = Some(value(&meta)?),
                "storage" => match value::<Ident>(&meta)? {
                    ty if ty == "i32" || ty == "i64" => this.narrow = ty == "i32",
                    ty => return Err(Error::new(ty.span(), "expected `i32` or `i64`")),
                },
                _ => return Err(syntax::unknown_option(&meta, "name, dialect, format, flags, storage")),
            }
            Ok(())
        })?;
        Ok(this)
    }
}

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let (ident, options) = (&input.ident, Options::parse(input)?);
    let Data::Enum(data) = &input.data else { return Err(Error::new(ident.span(), "expected an enum")) };
    let keywords = data.variants.iter().map(keyword).collect::<Result<Vec<_>>>()?;
    let cases: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let (name, separator) = (ident.to_string(), optional(options.separator.as_ref()));
    let storage = if options.narrow { quote!(I32) } else { quote!(I64) };
    let wrapper = options.name.as_ref().map(|name| wrapper(input, name, &options)).transpose()?;
    let wrapper_ref = optional(wrapper.as_ref().map(|_| quote!(&WRAPPER)));
    let enumeration = quote!(<#ident as terrace_ir::def::Enumeration>);
    let registration = wrapper.as_ref().map(|_| {
        quote!(terrace_ir::__private::inventory::submit!(terrace_ir::def::Registration::Attr(#enumeration::WRAPPER.unwrap()));)
    });
    let as_field = options.separator.is_none().then(|| {
        quote! {
            impl terrace_ir::def::AttrType for #ident {
                type Value<'c> = Self;
                type Arg<'a> = Self;
                const SPEC: &'static terrace_ir::def::AttrSpec = #enumeration::HELD;
                fn decode(ctx: &terrace_ir::Context, attr: terrace_ir::Attr) -> Self {
                    #enumeration::from_bits(#enumeration::decode_bits(ctx, attr)).expect("a case of the enum")
                }
                fn encode(ctx: &terrace_ir::Context, case: Self) -> terrace_ir::Attr {
                    #enumeration::encode_bits(ctx, case as u64)
                }
            }
        }
    });
    Ok(quote! {
        const _: () = {
            #wrapper

            impl terrace_ir::def::Enumeration for #ident {
                const DEF: &'static terrace_ir::def::EnumDef = &terrace_ir::def::EnumDef::new(
                    #name,
                    &[#((#keywords, Self::#cases as u64)),*],
                    terrace_ir::Type::#storage,
                ).with_separator(#separator);
                const WRAPPER: Option<&'static terrace_ir::def::AttrDef> = #wrapper_ref;

                #[inline]
                fn bits(self) -> u64 { self as u64 }

                fn from_bits(bits: u64) -> Option<Self> {
                    [#(Self::#cases),*].into_iter().find(|&case| case as u64 == bits)
                }
            }

            #as_field
        };

        #registration
    })
}

fn keyword(variant: &Variant) -> Result<String> {
    if !matches!(variant.fields, Fields::Unit) {
        return Err(Error::new(variant.ident.span(), "a case cannot have fields"));
    }
    match variant.attrs.iter().find(|attr| attr.path().is_ident("keyword")) {
        Some(attr) => Ok(attr.parse_args::<LitStr>()?.value()),
        None => Ok(syntax::snake_case(&variant.ident.to_string())),
    }
}

/// The dialect attribute whose one parameter is the enum.
fn wrapper(input: &DeriveInput, name: &LitStr, options: &Options) -> Result<TokenStream> {
    let format = options.format.clone().unwrap_or_else(|| LitStr::new("`<` $value `>`", name.span()));
    let text = parametric::format_text(&format, &input.ident, &[Parameter { name: "value", ..Parameter::default() }])?;
    let (ident, doc, dialect) =
        (&input.ident, syntax::doc_text(&input.attrs), syntax::dialect(options.dialect.as_ref(), name));
    Ok(quote! {
        static WRAPPER: terrace_ir::def::AttrDef = terrace_ir::def::AttrDef {
            doc: #doc,
            params: &[terrace_ir::def::AttrField::new::<terrace_ir::fields::BareFlags<#ident>>("value")],
            text: #text,
            ..terrace_ir::def::AttrDef::new(#name, #dialect)
        };
    })
}
