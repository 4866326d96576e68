//! `#[derive(Op)]`: read the schema, work out which types follow from which, then emit.

mod accessors;
mod builder;
mod options;
mod schema;
mod table;
mod types;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Ident, Result};

use self::schema::Schema;
use crate::{interface, syntax};

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let wrapper = format_ident!("{}Op", input.ident);
    let used = syntax::mark_used(input)?;
    let (definition, rest) = match Schema::parse(input, wrapper.clone()) {
        // A faulty format still leaves the accessors, so that one slip gives one error.
        Ok(schema) => {
            let (accessors, builder) = (accessors::expand(&schema), builder::expand(&schema));
            (table::expand(&schema), quote!(#accessors #builder))
        }
        Err(error) => (Err(error), quote!()),
    };
    let definition = definition.unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error static DEFINITION: terrace_ir::def::OpDef = terrace_ir::def::OpDef::new("", &terrace_ir::builtin::DIALECT);)
    });
    let wrapper_type = wrapper_type(input, &wrapper, &definition);
    let hooks = syntax::enabled_hooks(&input.attrs, "op", &wrapper);
    let interfaces = interface::listed_marks(&input.attrs, &wrapper);
    Ok(quote!(#used #wrapper_type #hooks #interfaces #rest))
}

fn wrapper_type(input: &DeriveInput, wrapper: &Ident, definition: &TokenStream) -> TokenStream {
    let (vis, doc) = (&input.vis, syntax::doc_or(&input.attrs, format!("The op that `{}` defines.", input.ident)));
    let handle = syntax::handle_wrapper(wrapper, &quote!(terrace_ir::Op), &quote!(0));
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #vis struct #wrapper(terrace_ir::Op);

        #handle

        const _: () = {
            #definition

            impl #wrapper {
                /// The table that defines the op.
                pub const DEF: &'static terrace_ir::def::OpDef = &DEFINITION;
            }

            impl terrace_ir::def::OpView for #wrapper {
                const ONLY: Option<&'static terrace_ir::def::OpDef> = Some(&DEFINITION);

                #[inline]
                fn view(op: terrace_ir::Op, def: &'static terrace_ir::def::OpDef) -> Option<Self> {
                    ::core::ptr::eq(def, &DEFINITION).then_some(Self(op))
                }

                #[inline]
                fn op(self) -> terrace_ir::Op { self.0 }
            }

            impl terrace_ir::def::ConcreteOp for #wrapper {
                #[inline]
                fn definition() -> &'static terrace_ir::def::OpDef { &DEFINITION }
            }
        };

        terrace_ir::__private::inventory::submit!(terrace_ir::def::Registration::Op(#wrapper::DEF));
    }
}
