//! Emits an accessor, a setter and a constant for each field.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;
use terrace_format::Arity;

use super::schema::{Child, Member, Schema, Values};
use crate::attr_field::AttrField;

pub(super) fn expand(schema: &Schema) -> TokenStream {
    let wrapper = &schema.wrapper;
    let methods = schema.order.iter().map(|&member| match member {
        Member::Operand(group) => operand(&schema.operands, group),
        Member::Result(group) => result(&schema.results, group),
        Member::Attr(slot) => attribute(&schema.attrs[slot], slot),
        Member::Region(position) => child(&schema.regions[position], position, quote!(Region), quote!(regions)),
        Member::Successor(position) => child(&schema.successors[position], position, quote!(Block), quote!(successors)),
    });
    quote! {
        #[allow(dead_code, clippy::wrong_self_convention, clippy::should_implement_trait, clippy::len_without_is_empty)]
        impl #wrapper { #(#methods)* }
    }
}

/// Whether the field and all before it hold one value each, so that its position is known now.
fn is_static(fields: &[Values], group: usize) -> bool {
    fields[..=group].iter().all(|field| field.arity == Arity::Single)
}

fn constant(name: &str, ident: &Ident) -> Ident {
    Ident::new(&name.to_uppercase(), ident.span())
}

fn operand(fields: &[Values], group: usize) -> TokenStream {
    let Values { ident, name, doc, arity, .. } = &fields[group];
    let (value, values) = (quote!(terrace_ir::Value), quote!(self.0.operand_group(ir, #group)));
    let (ty, read) = match arity {
        Arity::Single if is_static(fields, group) => (value.clone(), quote!(self.0.operand(ir, #group))),
        Arity::Single => (value.clone(), quote!(#values[0])),
        Arity::Optional => (quote!(Option<#value>), quote!(#values.first().copied())),
        Arity::Variadic => (quote!(&'a [#value]), values),
        Arity::VariadicOfVariadic => (quote!(Vec<&'a [#value]>), quote!(self.0.operand_lists(ir, #group))),
    };
    let write = match arity {
        Arity::Single => Some((value, quote!(ir.set_operand(self.0, self.0.operand_range(ir, #group).start, value)))),
        Arity::Optional => Some((ty.clone(), quote!(ir.set_operand_group(self.0, #group, value.as_slice())))),
        Arity::Variadic => Some((quote!(&[#value]), quote!(ir.set_operand_group(self.0, #group, value)))),
        Arity::VariadicOfVariadic => None,
    };
    let setter = write.map(|(ty, write)| setter(name, &ty, &write));
    let (constant, constant_doc) =
        (constant(name, ident), format!("The position of `{name}` among the operand fields."));
    quote! {
        #[doc = #constant_doc]
        pub const #constant: usize = #group;

        #[doc = #doc]
        #[inline]
        #[allow(clippy::needless_lifetimes)]
        pub fn #ident<'a>(self, ir: &'a terrace_ir::Ir) -> #ty { #read }

        #setter
    }
}

fn setter(name: &str, ty: &TokenStream, write: &TokenStream) -> TokenStream {
    let (setter, doc) = (format_ident!("set_{name}"), format!("Changes `{name}`."));
    quote! {
        #[doc = #doc]
        #[inline]
        pub fn #setter(self, ir: &mut terrace_ir::Ir, value: #ty) { #write }
    }
}

fn result(fields: &[Values], group: usize) -> TokenStream {
    let Values { ident, doc, arity, .. } = &fields[group];
    let values = quote!(self.0.result_group(ir, #group));
    let (ty, read) = match arity {
        Arity::Single if is_static(fields, group) => (quote!(terrace_ir::Value), quote!(self.0.result_at(ir, #group))),
        Arity::Single => (quote!(terrace_ir::Value), quote!(#values.at(0))),
        Arity::Optional => (quote!(Option<terrace_ir::Value>), quote!(#values.get(0))),
        _ => (quote!(terrace_ir::Results), values),
    };
    quote! {
        #[doc = #doc]
        #[inline]
        pub fn #ident(self, ir: &terrace_ir::Ir) -> #ty { #read }
    }
}

fn attribute(attr: &AttrField, slot: usize) -> TokenStream {
    let AttrField { ident, field, doc, ty, .. } = attr;
    let contents =
        if attr.has_default() { quote!(self.0.slot_or_default(ir, #slot)) } else { quote!(self.0.slots(ir)[#slot]) };
    let (value_type, read) = (attr.value_type(), attr.decode(&quote!(ir), &contents));
    let encoded = attr.encode(&quote!(ir), &format_ident!("value"));
    let setter = setter(field, &attr.arg_type(), &quote!(ir.set_slot(self.0, #slot, #encoded)));
    let (constant, constant_doc) = (constant(field, ident), format!("The slot of `{field}`."));
    quote! {
        #[doc = #constant_doc]
        pub const #constant: terrace_ir::def::Slot<#ty> = terrace_ir::def::Slot::new(#slot);

        #[doc = #doc]
        #[inline]
        #[allow(clippy::needless_lifetimes)]
        pub fn #ident<'c>(self, ir: &terrace_ir::Ir<'c>) -> #value_type { #read }

        #setter
    }
}

fn child(
    Child { ident, doc, variadic, .. }: &Child,
    position: usize,
    ty: TokenStream,
    list: TokenStream,
) -> TokenStream {
    let signature = if *variadic {
        quote!(<'a>(self, ir: &'a terrace_ir::Ir) -> &'a [terrace_ir::#ty] { &self.0.#list(ir)[#position..] })
    } else {
        quote!((self, ir: &terrace_ir::Ir) -> terrace_ir::#ty { self.0.#list(ir)[#position] })
    };
    quote! {
        #[doc = #doc]
        #[inline]
        pub fn #ident #signature
    }
}
