//! Emits `build`, and the function named for the op.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;
use terrace_format::Arity;

use super::schema::{Member, Schema};
use super::types;
use crate::syntax;

/// A parameter of the builder, and the statement that puts it into the op's state.
struct Parameter {
    ty: TokenStream,
    store: TokenStream,
}

pub(super) fn expand(schema: &Schema) -> TokenStream {
    let Schema { wrapper, vis, name, .. } = schema;
    // These cannot clash with fields, which may well be called `b` or `state`.
    let (b, state) = (Ident::new("builder_", Span::mixed_site()), Ident::new("state_", Span::mixed_site()));
    let inferred = schema.options.infer.is_some() || types::result_rules(schema).is_some();
    let (mut names, mut parameters, mut stores) = (Vec::new(), Vec::new(), Vec::new());
    for &member in schema.order.iter().filter(|member| !(inferred && matches!(member, Member::Result(_)))) {
        if let Some(Parameter { ty, store }) = parameter(schema, member, &b, &state) {
            let name = schema.ident_of(member);
            names.push(name);
            parameters.push(quote!(#name: #ty));
            stores.push(store);
        }
    }
    if schema.result_segments.is_some() && !inferred {
        let sizes = schema.results.iter().map(|field| match (&field.ident, field.arity) {
            (_, Arity::Single) => quote!(1),
            (name, _) => quote!(#name.iter().len()),
        });
        stores.push(quote!(#state.set_result_sizes(#b, [#(#sizes),*]);));
    }
    let operands = schema.operands.iter().map(|field| match (&field.ident, field.arity) {
        (name, Arity::Single) => quote!(One(#name.into())),
        (name, Arity::Optional) => quote!(List(#name.as_slice())),
        (name, Arity::Variadic) => quote!(List(#name)),
        (name, Arity::VariadicOfVariadic) => quote!(Lists(#name)),
    });
    let doc = format!("Creates a `{}` at the builder's cursor.", name.value());
    let function = (!schema.options.no_builder).then(|| {
        let full_name = name.value();
        let short = full_name.split_once('.').map_or("", |(_, short)| short);
        let function = schema
            .options
            .builder
            .clone()
            .unwrap_or_else(|| syntax::identifier(&syntax::snake_case(short), name.span()));
        let built = quote!(#wrapper::build(#b, #(#names),*));
        let (ty, body) = match &schema.results[..] {
            [only] if only.arity == Arity::Single => (quote!(terrace_ir::Value), quote!(#built.0.result_at(#b, 0))),
            _ => (quote!(#wrapper), built),
        };
        quote! {
            #[doc = #doc]
            #[inline]
            #[allow(dead_code, clippy::too_many_arguments)]
            #vis fn #function(#b: &mut terrace_ir::Builder, #(#parameters),*) -> #ty { #body }
        }
    });
    quote! {
        impl #wrapper {
            #[doc = #doc]
            #[inline]
            #[allow(dead_code, unused_mut, clippy::too_many_arguments)]
            pub fn build(#b: &mut terrace_ir::Builder, #(#parameters),*) -> Self {
                let mut #state = terrace_ir::OpState::new(Self::DEF, #b.loc());
                #(#stores)*
                Self(#b.create_with(#state, &[#(terrace_ir::__private::Operands::#operands),*]))
            }
        }

        #function
    }
}

fn parameter(schema: &Schema, member: Member, b: &Ident, state: &Ident) -> Option<Parameter> {
    let name = schema.ident_of(member);
    let listed = |arity: Arity, ty: TokenStream, list: TokenStream| match arity {
        Arity::Single => (quote!(terrace_ir::#ty), quote!(#state.#list.push(#name);)),
        Arity::Optional => (quote!(Option<terrace_ir::#ty>), quote!(#state.#list.extend(#name);)),
        _ => (quote!(&[terrace_ir::#ty]), quote!(#state.#list.extend_from_slice(#name);)),
    };
    let arity = |variadic: bool| if variadic { Arity::Variadic } else { Arity::Single };
    let (ty, store) = match member {
        Member::Operand(group) => {
            let ty = match schema.operands[group].arity {
                Arity::Single => quote!(impl Into<terrace_ir::Arg>),
                Arity::Optional => quote!(Option<terrace_ir::Value>),
                Arity::Variadic => quote!(&[terrace_ir::Value]),
                Arity::VariadicOfVariadic => quote!(&[&[terrace_ir::Value]]),
            };
            (ty, quote!())
        }
        Member::Result(group) => listed(schema.results[group].arity, quote!(Type), quote!(types)),
        Member::Region(position) => listed(arity(schema.regions[position].variadic), quote!(Region), quote!(regions)),
        Member::Successor(position) => {
            listed(arity(schema.successors[position].variadic), quote!(Block), quote!(successors))
        }
        Member::Attr(slot) => {
            let attr = Some(&schema.attrs[slot]).filter(|attr| attr.is_built())?;
            let encoded = attr.encode(&quote!(#b), name);
            (attr.arg_type(), quote!(#state.slots[#slot] = #encoded;))
        }
    };
    Some(Parameter { ty, store })
}
