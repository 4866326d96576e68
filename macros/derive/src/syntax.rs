//! Reading pieces of Rust syntax that all the macros meet.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Field, Fields, Ident, Lit, LitStr, Path, Result, Token, Type};

/// The doc comment among `attrs`, as one string.
pub(crate) fn doc_text(attrs: &[Attribute]) -> String {
    let line = |attr: &Attribute| match &attr.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) if attr.path().is_ident("doc") => Some(text.value()),
        _ => None,
    };
    let lines: Vec<String> = attrs.iter().filter_map(line).collect();
    lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// The doc comment among `attrs`, or `fallback` if there is none.
pub(crate) fn doc_or(attrs: &[Attribute], fallback: String) -> String {
    Some(doc_text(attrs)).filter(|doc| !doc.is_empty()).unwrap_or(fallback)
}

/// Calls `option` for each entry of each `#[name(...)]` among `attrs`. Only a list may be given more than once.
pub(crate) fn options(
    attrs: &[Attribute],
    name: &str,
    mut option: impl FnMut(&str, ParseNestedMeta) -> Result<()>,
) -> Result<()> {
    let mut seen = Vec::new();
    attrs.iter().filter(|attr| attr.path().is_ident(name)).try_for_each(|attr| {
        attr.parse_nested_meta(|meta| {
            let key = meta.path.require_ident()?.unraw().to_string();
            if !meta.input.peek(syn::token::Paren) {
                if seen.contains(&key) {
                    return Err(meta.error(format!("`{key}` is given twice")));
                }
                seen.push(key.clone());
            }
            option(&key, meta)
        })
    })
}

/// Refuses each of the helper attributes `names` among `attrs`, where it would have no effect.
pub(crate) fn refuse(attrs: &[Attribute], names: &[&str], place: &str) -> Result<()> {
    let is_misplaced = |ident: &&Ident| names.iter().any(|name| *ident == name);
    match attrs.iter().filter_map(|attr| attr.path().get_ident()).find(is_misplaced) {
        Some(name) => Err(Error::new(name.span(), format!("`#[{name}]` does not go on {place}"))),
        None => Ok(()),
    }
}

/// The `field_docs` entry of a definition.
pub(crate) fn field_docs(input: &DeriveInput) -> Result<TokenStream> {
    let docs = named_fields(input)?.into_iter().map(|(name, field)| (name.unraw().to_string(), doc_text(&field.attrs)));
    let docs = docs.filter(|(_, doc)| !doc.is_empty()).map(|(name, doc)| quote!((#name, #doc)));
    Ok(quote!(&[#(#docs),*]))
}

/// A mistake in `format`. Stable Rust cannot point into a string, so the message shows the place.
pub(crate) fn format_error(format: &LitStr, error: &terrace_format::Error) -> Error {
    const CONTEXT: usize = 40;
    let text = format.value().replace('\n', " ");
    let shown = text.get(error.range.clone()).filter(|part| part.len() < text.len()).map(|part| {
        let (before, after) = (&text[..error.range.start], &text[error.range.end..]);
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..];
        let (indent, carets) = (" ".repeat(before.chars().count()), "^".repeat(part.chars().count().max(1)));
        format!("\n  {before}{part}{}\n  {indent}{carets}", &after[..after.floor_char_boundary(CONTEXT)])
    });
    Error::new(format.span(), format!("{error}{}", shown.unwrap_or_default()))
}

/// Tells the hooks' traits that the definition of `wrapper` has their options, which are among `attrs`.
///
/// It reads past any mistake, so that one slip gives one error.
pub(crate) fn enabled_hooks(attrs: &[Attribute], name: &str, wrapper: &Ident) -> TokenStream {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident(name)).filter_map(|attr| attr.meta.require_list().ok());
    let words: Vec<_> = lists.flat_map(|list| list.tokens.clone()).map(|token| token.to_string()).collect();
    let marks = ["Verify", "Fold", "Infer", "Names", "Syntax", "Alias"].into_iter();
    let marks =
        marks.filter(|mark| words.contains(&mark.to_lowercase())).map(|mark| Ident::new(mark, Span::call_site()));
    quote!(#(impl terrace_ir::__private::enabled::#marks for #wrapper {})*)
}

pub(crate) fn unknown_option(meta: &ParseNestedMeta, known: &str) -> Error {
    meta.error(format!("unknown option; expected one of: {known}"))
}

/// The `VALUE` of `option = VALUE`.
pub(crate) fn value<T: Parse>(meta: &ParseNestedMeta) -> Result<T> {
    meta.value()?.parse()
}

/// The `VALUE` of `option = VALUE`, or `None` for a bare `option`.
pub(crate) fn optional_value<T: Parse>(meta: &ParseNestedMeta) -> Result<Option<T>> {
    meta.input.peek(Token![=]).then(|| value(meta)).transpose()
}

/// The items of `option(A, B)`.
pub(crate) fn list<T: Parse>(meta: &ParseNestedMeta) -> Result<Vec<T>> {
    let content;
    syn::parenthesized!(content in meta.input);
    Ok(Punctuated::<T, Token![,]>::parse_terminated(&content)?.into_iter().collect())
}

/// The fields of a struct that serves as a schema.
pub(crate) fn named_fields(input: &DeriveInput) -> Result<Vec<(&Ident, &Field)>> {
    match &input.data {
        Data::Struct(data) if input.generics.params.is_empty() && !matches!(data.fields, Fields::Unnamed(_)) => {
            Ok(data.fields.iter().filter_map(|field| Some((field.ident.as_ref()?, field))).collect())
        }
        _ => Err(Error::new(input.ident.span(), "expected a struct with named fields and no generics")),
    }
}

/// Keeps the compiler from calling a schema, which is never instantiated, dead code.
pub(crate) fn mark_used(input: &DeriveInput) -> Result<TokenStream> {
    let (schema, fields) = (&input.ident, named_fields(input)?.into_iter().map(|(name, _)| name));
    Ok(quote! {
        const _: () = {
            #[allow(dead_code)]
            fn used(_schema: &#schema) { #(let _ = &_schema.#fields;)* }
        };
    })
}

/// The last name in the path of a type, and its first type argument.
pub(crate) fn head(ty: &Type) -> (String, Option<&Type>) {
    let path = match ty {
        Type::Group(group) => return head(&group.elem),
        Type::Path(path) => &path.path,
        _ => return (String::new(), None),
    };
    let Some(last) = path.segments.last() else { return (String::new(), None) };
    let argument = match &last.arguments {
        syn::PathArguments::AngleBracketed(list) => match list.args.first() {
            Some(syn::GenericArgument::Type(argument)) => Some(argument),
            _ => None,
        },
        _ => None,
    };
    (last.ident.to_string(), argument)
}

/// The `T` of `wrapper<T>`.
pub(crate) fn argument_of<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let (name, argument) = head(ty);
    argument.filter(|_| name == wrapper)
}

/// The name of a definition, which must have a dialect's prefix.
pub(crate) fn full_name(name: Option<LitStr>, input: &DeriveInput, attribute: &str) -> Result<LitStr> {
    let missing = || Error::new(input.ident.span(), format!("needs `#[{attribute}(name = \"dialect.name\")]`"));
    let name = name.ok_or_else(missing)?;
    match name.value().split_once('.') {
        Some((dialect, rest)) if !dialect.is_empty() && !rest.is_empty() => Ok(name),
        _ => Err(Error::new(name.span(), "the name needs its dialect's prefix, as in `toy.add`")),
    }
}

/// A reference to the dialect that the definition `name` belongs to, for a static. It checks the name's prefix.
pub(crate) fn dialect(path: Option<&Path>, name: &LitStr) -> TokenStream {
    let dialect = path.map_or_else(|| quote_spanned!(name.span()=> crate::DIALECT), |path| quote!(#path));
    let prefix = name.value().split('.').next().unwrap_or_default().to_owned();
    let message = format!("`{prefix}` is not the name of this dialect; `dialect = PATH` chooses another");
    quote_spanned!(name.span()=> { assert!(#dialect.is_named(#prefix), #message); &#dialect })
}

/// The table of the hooks that the `custom<...>` directives of `format` name.
pub(crate) fn directives(format: &LitStr, customs: &[terrace_format::Custom]) -> TokenStream {
    let names = customs.iter().map(|custom| Ident::new(&custom.name, format.span()));
    quote_spanned!(format.span()=> &[#(terrace_ir::def::DirectiveDef::of::<#names>()),*])
}

/// `Some(value)` or `None`, as tokens.
pub(crate) fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}

/// An identifier for `name`, with a trailing underscore if it is a keyword.
pub(crate) fn identifier(name: &str, span: Span) -> Ident {
    let plain: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let plain = if plain.starts_with(|c: char| c.is_ascii_digit()) { format!("_{plain}") } else { plain };
    let reserved = plain == "gen" || syn::parse_str::<Ident>(&plain).is_err();
    Ident::new(&if reserved { plain + "_" } else { plain }, span)
}

/// `FooBar` as `foo_bar`.
pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            snake.push('_');
        }
        after_lower = c.is_lowercase() || c.is_ascii_digit();
        snake.extend(c.to_lowercase());
    }
    snake
}

/// The traits that make a newtype stand for the handle in it.
pub(crate) fn handle_wrapper(wrapper: &Ident, handle: &TokenStream, inner: &TokenStream) -> TokenStream {
    quote! {
        impl ::core::ops::Deref for #wrapper {
            type Target = #handle;
            #[inline]
            fn deref(&self) -> &#handle { &self.#inner }
        }

        impl ::core::convert::From<#wrapper> for #handle {
            #[inline]
            fn from(wrapper: #wrapper) -> Self { wrapper.#inner }
        }
    }
}
