//! `#[interface]`: a table of function pointers for a trait, and a view that calls through it.
//!
//! The trait needs the mark `Listed` with a key of its own, so an implementation that no table holds does not
//! compile. Whoever lists it knows only the trait's path, and finds the key as an associated type of a supertrait.

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, FnArg, GenericParam, Ident, ItemTrait, Pat, Path, Result, Token, TraitItem, TraitItemFn};
use syn::{Type, Visibility, parse_quote};

use crate::parametric::Kind;
use crate::syntax;

/// What one method adds to the table's type, to a table, and to the view.
struct Method {
    slot: TokenStream,
    entry: TokenStream,
    call: TokenStream,
}

pub(crate) fn expand(subject: Option<Ident>, mut item: ItemTrait) -> Result<TokenStream> {
    let kind = match subject {
        Some(word) if word == "Type" => Some(Kind::Type),
        Some(word) if word == "Attr" => Some(Kind::Attr),
        Some(word) if word != "Op" => return Err(Error::new(word.span(), "expected `Op`, `Type` or `Attr`")),
        _ => None,
    };
    let (vis, name, handle) = (item.vis.clone(), item.ident.clone(), kind.map_or(format_ident!("Op"), Kind::handle));
    let (view, table) = (format_ident!("{name}{handle}"), format_ident!("{name}Methods"));
    let subject = kind.map_or_else(|| for_ops(&view), |kind| for_handles(kind, &name, &view));
    let methods = item.items.iter().map(|member| match member {
        TraitItem::Fn(function) => method(function, &name, &vis, &subject),
        other => Err(Error::new(other.span(), "an interface has only methods")),
    });
    let methods = methods.collect::<Result<Vec<_>>>()?;
    let (slots, entries) = (methods.iter().map(|it| &it.slot), methods.iter().map(|it| &it.entry));
    let calls = methods.iter().map(|it| &it.call);
    let Subject { receiver, handle_field, supertrait, attachment_type, attachment, view_impls, .. } = &subject;
    item.supertraits.push(parse_quote!(#supertrait));
    item.supertraits.push(parse_quote!(::core::ops::Deref<Target = terrace_ir::#handle>));
    let keys = format_ident!("__{}", syntax::snake_case(&name.to_string()));
    item.supertraits.push(parse_quote!(#keys::HasKey));
    item.supertraits.push(parse_quote!(terrace_ir::__private::enabled::Listed<#keys::#name, { #keys::#name::ID }>));
    item.items.push(parse_quote! {
        /// This type's methods, for a definition that is built from data. See `listed!`.
        const IMPLEMENTATION: terrace_ir::def::Implementation =
            terrace_ir::def::Implementation { interface: #view::ID, methods: &#table { #(#entries),* } };
    });
    item.items.push(parse_quote! {
        #[doc(hidden)]
        const ATTACHMENT: #attachment_type = #attachment_type { #attachment, implementation: <Self as #name>::IMPLEMENTATION };
    });
    let (text, doc) = (name.to_string(), format!("Any `{handle}` that has the interface [`{name}`]."));
    let conversions = syntax::handle_wrapper(&view, &quote!(terrace_ir::#handle), handle_field);
    Ok(quote! {
        #item

        #[allow(dead_code, missing_debug_implementations, unreachable_pub)]
        mod #keys {
            #[doc(hidden)]
            pub enum #name {}
            #[doc(hidden)]
            pub trait HasKey { type #name; }
            impl<T> HasKey for T { type #name = #name; }
        }

        impl #keys::#name {
            #[doc(hidden)]
            #[allow(unreachable_pub)]
            pub const ID: u64 = terrace_ir::__private::enabled::id(::core::concat!(::core::module_path!(), "::", #text));
        }

        #[allow(clippy::type_complexity)]
        struct #table { #(#slots),* }

        #[doc = #doc]
        #[derive(Clone, Copy)]
        #vis struct #view {
            receiver: #receiver,
            #[allow(dead_code)]
            methods: &'static #table,
        }

        #conversions

        impl ::core::fmt::Debug for #view {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_tuple(::core::stringify!(#view)).field(&self.#handle_field).finish()
            }
        }

        impl ::core::cmp::PartialEq for #view {
            #[inline]
            fn eq(&self, other: &Self) -> bool { self.#handle_field == other.#handle_field }
        }

        impl ::core::cmp::Eq for #view {}

        impl ::core::hash::Hash for #view {
            fn hash<H: ::core::hash::Hasher>(&self, state: &mut H) { ::core::hash::Hash::hash(&self.#handle_field, state) }
        }

        #[allow(dead_code, clippy::too_many_arguments, clippy::wrong_self_convention)]
        impl #view {
            const ID: &'static terrace_ir::def::InterfaceId = {
                static ID: terrace_ir::def::InterfaceId = terrace_ir::def::InterfaceId { name: #text };
                &ID
            };

            #(#calls)*
        }

        #view_impls
    })
}

/// `View: Interface`, the input of `listed!`.
pub(crate) struct Listing {
    pub(crate) view: Type,
    pub(crate) interface: Path,
}

impl Parse for Listing {
    fn parse(input: ParseStream) -> Result<Self> {
        let (view, _, interface) = (input.parse()?, input.parse::<Token![:]>()?, input.parse()?);
        Ok(Self { view, interface })
    }
}

impl Listing {
    /// The mark that lets the view implement the interface.
    pub(crate) fn mark(&self) -> TokenStream {
        let Self { view, interface } = self;
        let name = interface.segments.last().map(|last| &last.ident);
        // The bound of an alias only resolves the name, where that of a trait would need the very mark.
        let key = quote_spanned!(interface.span()=> T_::#name);
        quote! {
            const _: () = {
                #[allow(type_alias_bounds)]
                type Key_<T_: #interface> = #key;
                #[allow(dead_code, missing_debug_implementations, unreachable_pub)]
                pub enum Here_ {}
                impl terrace_ir::__private::enabled::Listed<Key_<Here_>, { <Key_<Here_>>::ID }> for #view {}
            };
        }
    }
}

/// The marks for the `interfaces(...)` among the options `attrs` of an op. It reads past any mistake in the others.
pub(crate) fn listed_marks(attrs: &[syn::Attribute], wrapper: &Ident) -> TokenStream {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("op")).filter_map(|attr| attr.meta.require_list().ok());
    let tokens: Vec<_> = lists.flat_map(|list| list.tokens.clone()).collect();
    let paths = tokens.windows(2).filter_map(|pair| match pair {
        [TokenTree::Ident(option), TokenTree::Group(list)] if option == "interfaces" => {
            Punctuated::<Path, Token![,]>::parse_terminated.parse2(list.stream()).ok()
        }
        _ => None,
    });
    paths.flatten().map(|interface| Listing { view: parse_quote!(#wrapper), interface }.mark()).collect()
}

/// What differs between the interfaces of ops and those of types and attributes.
struct Subject {
    /// What the functions of a table take first, and how they make `Self` of it.
    receiver: TokenStream,
    as_self: TokenStream,
    handle_field: TokenStream,
    supertrait: TokenStream,
    /// What `attach!` registers, and its fields beside the implementation.
    attachment_type: TokenStream,
    attachment: TokenStream,
    view_impls: TokenStream,
}

fn for_ops(view: &Ident) -> Subject {
    Subject {
        receiver: quote!(terrace_ir::__private::Receiver),
        as_self: quote!(receiver_.view()),
        handle_field: quote!(receiver.op),
        supertrait: quote!(terrace_ir::def::OpView),
        attachment_type: quote!(terrace_ir::def::Attachment),
        attachment: quote!(covers: <Self as terrace_ir::def::OpView>::covers_directly),
        view_impls: quote! {
            impl terrace_ir::def::OpView for #view {
                #[inline]
                fn view(op: terrace_ir::Op, def: &'static terrace_ir::def::OpDef) -> Option<Self> {
                    Some(Self { receiver: terrace_ir::__private::Receiver { op, def }, methods: def.methods(Self::ID)? })
                }

                #[inline]
                fn op(self) -> terrace_ir::Op { self.receiver.op }

                fn covers_directly(def: &'static terrace_ir::def::OpDef) -> bool { def.lists(Self::ID) }
            }
        },
    }
}

/// The view also serves as a field of definitions, and that of types as a constraint.
fn for_handles(kind: Kind, name: &Ident, view: &Ident) -> Subject {
    let handle = kind.handle();
    let handle = quote!(terrace_ir::#handle);
    let supertrait = quote!(terrace_ir::def::HandleView<#handle>);
    let (base, constraint);
    if kind == Kind::Type {
        let text = format!("type with the interface `{name}`");
        base = quote!(terrace_ir::fields::TypeAttr<#view>);
        constraint = quote! {
            impl terrace_ir::def::Constraint for #view {
                fn accepts(ctx: &terrace_ir::Context, ty: #handle) -> bool { Self::cast(ctx, ty).is_some() }
                fn describe() -> String { #text.into() }
            }
        };
    } else {
        let text = format!("an attribute with the interface `{name}`");
        base = quote!(Refined);
        constraint = quote! {
            terrace_ir::attr_constraint!(Refined: #handle, #text, |ctx, attr| #view::cast(ctx, attr).is_some());
        };
    }
    let base = quote!(<#base as terrace_ir::def::AttrType>);
    let view_impls = quote! {
        impl #view {
            /// The view of `handle`, if it has the interface.
            pub fn cast(ctx: &terrace_ir::Context, handle: #handle) -> Option<Self> {
                static ALL: terrace_ir::__private::Implementors<#handle> = terrace_ir::__private::Implementors::new();
                Some(Self { receiver: handle, methods: ALL.methods(Self::ID, ctx, handle)? })
            }
        }

        const _: () = {
            #constraint

            impl terrace_ir::def::AttrType for #view {
                type Value<'c> = Self;
                type Arg<'a> = #handle;
                const SPEC: &'static terrace_ir::def::AttrSpec = #base::SPEC;
                fn decode(ctx: &terrace_ir::Context, attr: terrace_ir::Attr) -> Self {
                    Self::cast(ctx, #base::decode(ctx, attr)).expect("the attribute has been verified")
                }
                fn encode(ctx: &terrace_ir::Context, handle: #handle) -> terrace_ir::Attr { #base::encode(ctx, handle) }
            }
        };
    };
    Subject {
        as_self: quote!(<Self as #supertrait>::wrap(receiver_)),
        handle_field: quote!(receiver),
        attachment_type: quote!(terrace_ir::__private::HandleAttachment::<#handle>),
        attachment: quote!(covers: <Self as #supertrait>::covers, def: <Self as #supertrait>::DEFINITION),
        receiver: handle,
        supertrait,
        view_impls,
    }
}

fn method(function: &TraitItemFn, interface: &Ident, vis: &Visibility, subject: &Subject) -> Result<Method> {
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
    let Subject { receiver, as_self, .. } = subject;
    Ok(Method {
        slot: quote!(#name: for<#lifetimes> fn(#receiver, #(#types),*) #output),
        entry: quote!(#name: |receiver_, #(#names),*| <Self as #interface>::#name(#as_self, #(#names),*)),
        call: quote! {
            #[doc = #doc]
            #[inline]
            #vis fn #name<#lifetimes>(self, #(#names: #types),*) #output {
                (self.methods.#name)(self.receiver, #(#names),*)
            }
        },
    })
}
