//! `#[interface]`: a table of function pointers for a trait, and a view that calls through it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Error, FnArg, GenericParam, Ident, ItemTrait, Pat, Result, TraitItem, TraitItemFn, Visibility, parse_quote};

use crate::syntax;

/// What one method adds to the table's type, to a table, and to the view.
struct Method {
    slot: TokenStream,
    entry: TokenStream,
    call: TokenStream,
}

pub(crate) fn expand(mut item: ItemTrait) -> Result<TokenStream> {
    let (vis, name) = (item.vis.clone(), item.ident.clone());
    let (view, table) = (format_ident!("{name}Op"), format_ident!("{name}Methods"));
    let methods = item.items.iter().map(|member| match member {
        TraitItem::Fn(function) => method(function, &name, &vis),
        other => Err(Error::new(other.span(), "an interface has only methods")),
    });
    let methods = methods.collect::<Result<Vec<_>>>()?;
    let (slots, entries) = (methods.iter().map(|it| &it.slot), methods.iter().map(|it| &it.entry));
    let calls = methods.iter().map(|it| &it.call);
    item.supertraits.push(parse_quote!(terrace_ir::def::OpView));
    item.supertraits.push(parse_quote!(::core::ops::Deref<Target = terrace_ir::Op>));
    item.items.push(parse_quote! {
        /// This type's methods, to list in a definition that is built from data.
        const IMPLEMENTATION: terrace_ir::def::Implementation =
            terrace_ir::def::Implementation { interface: #view::ID, methods: &#table { #(#entries),* } };
    });
    let (text, doc) = (name.to_string(), format!("An op that has the interface [`{name}`]."));
    let handle = syntax::handle_wrapper(&view, &quote!(terrace_ir::Op), &quote!(receiver.op));
    Ok(quote! {
        #item

        #[allow(clippy::type_complexity)]
        struct #table { #(#slots),* }

        #[doc = #doc]
        #[derive(Clone, Copy)]
        #vis struct #view {
            receiver: terrace_ir::__private::Receiver,
            #[allow(dead_code)]
            methods: &'static #table,
        }

        #handle

        #[allow(dead_code, clippy::too_many_arguments, clippy::wrong_self_convention)]
        impl #view {
            const ID: &'static terrace_ir::def::InterfaceId = {
                static ID: terrace_ir::def::InterfaceId = terrace_ir::def::InterfaceId { name: #text };
                &ID
            };

            #(#calls)*
        }

        impl terrace_ir::def::OpView for #view {
            #[inline]
            fn view(op: terrace_ir::Op, def: &'static terrace_ir::def::OpDef) -> Option<Self> {
                Some(Self { receiver: terrace_ir::__private::Receiver { op, def }, methods: def.methods(Self::ID)? })
            }

            #[inline]
            fn op(self) -> terrace_ir::Op { self.receiver.op }

            fn covers_directly(def: &'static terrace_ir::def::OpDef) -> bool { def.lists(Self::ID) }
        }
    })
}

fn method(function: &TraitItemFn, interface: &Ident, vis: &Visibility) -> Result<Method> {
    let signature = &function.sig;
    if signature.receiver().is_none_or(|receiver| receiver.reference.is_some()) {
        return Err(Error::new(signature.ident.span(), "a method of an interface takes `self` by value"));
    }
    if let Some(param) = signature.generics.params.iter().find(|param| !matches!(param, GenericParam::Lifetime(_))) {
        return Err(Error::new(param.span(), "a method of an interface has no type parameters; use `&dyn`"));
    }
    let (mut names, mut types) = (Vec::new(), Vec::new());
    for (position, input) in signature.inputs.iter().enumerate() {
        if let FnArg::Typed(input) = input {
            let given = if let Pat::Ident(pattern) = &*input.pat { Some(pattern.ident.clone()) } else { None };
            names.push(given.unwrap_or_else(|| format_ident!("arg{position}")));
            types.push(&input.ty);
        }
    }
    let (name, lifetimes, output) = (&signature.ident, &signature.generics.params, &signature.output);
    let doc = syntax::doc_or(&function.attrs, format!("See [`{interface}::{name}`]."));
    Ok(Method {
        slot: quote!(#name: for<#lifetimes> fn(terrace_ir::__private::Receiver, #(#types),*) #output),
        entry: quote!(#name: |receiver_, #(#names),*| <Self as #interface>::#name(receiver_.view(), #(#names),*)),
        call: quote! {
            #[doc = #doc]
            #[inline]
            #vis fn #name<#lifetimes>(self, #(#names: #types),*) #output {
                (self.methods.#name)(self.receiver, #(#names),*)
            }
        },
    })
}
