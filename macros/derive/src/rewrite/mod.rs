//! `rewrite!`: a tree of ops becomes nested loops over the orders of commutative operands, with a test per leaf.

mod parse;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Ident, Lit, Result};

pub(crate) use self::parse::Rules;
use self::parse::{Node, Operand, Rule};

pub(crate) fn expand(rules: Rules) -> TokenStream {
    rules.0.into_iter().map(rule).collect()
}

fn rule(Rule { attrs, vis, name, root, guard, mut replacement }: Rule) -> TokenStream {
    let (view, text) = (&root.view, name.to_string());
    let [stage, op, why] = ["stage", "root", "why"].map(|name| Ident::new(name, Span::mixed_site()));
    let mut matcher = Matcher {
        root: op.clone(),
        why: why.clone(),
        steps: Vec::new(),
        names: Vec::new(),
        cycles: cycles(&root, &[]),
        count: 0,
    };
    let outcome = matcher.node(&root, &op);
    crate::nested::hoist(&mut replacement);
    let guard = guard.map(|guard| quote!(if #guard));
    let guarded = guard.as_ref().map(|_| quote!(#why = "the guard does not hold".into();));
    let new = Ident::new("new", Span::mixed_site().located_at(replacement.span()));
    let innermost = quote! {
        #guard {
            let terrace_ir::__private::Stage::Apply(b) = #stage else { return Ok(Ok(())) };
            return Ok((|| {
                let #new = #replacement;
                terrace_ir::__private::replace(b, terrace_ir::def::OpView::op(#op), #text, #new)
            })());
        }
        #guarded
    };
    let body = matcher.steps.into_iter().rev().fold(innermost, |inner, step| match step {
        Step::Statement(statement) => quote!(#statement #inner),
        Step::Loop(head) => quote!(#head { #inner }),
    });
    // A faulty rule still leaves its type, so that one slip gives one error.
    let body = outcome.map_or_else(Error::into_compile_error, |()| body);
    quote! {
        #(#attrs)*
        #vis struct #name;

        impl #name {
            #[allow(unused_assignments, unused_mut, unreachable_code, irrefutable_let_patterns)]
            #[allow(clippy::never_loop, clippy::redundant_closure_call, clippy::let_unit_value, clippy::unit_arg)]
            fn attempt(
                #stage: terrace_ir::__private::Stage,
                #op: #view,
            ) -> terrace_ir::Result<terrace_ir::Result<()>, terrace_ir::rewrite::Declined> {
                let (ir, mut #why) = (#stage.ir(), terrace_ir::rewrite::Declined(""));
                for _ in [()] { #body }
                Err(#why)
            }
        }

        impl terrace_ir::rewrite::Pattern for #name {
            type Root = #view;
            type Match = ();

            fn find(&self, ir: &terrace_ir::Ir, root: #view) -> terrace_ir::Result<(), terrace_ir::rewrite::Declined> {
                Self::attempt(terrace_ir::__private::Stage::Find(ir), root).map(drop)
            }

            fn apply(&self, b: &mut terrace_ir::Builder, root: #view, (): ()) -> terrace_ir::Result<()> {
                Self::attempt(terrace_ir::__private::Stage::Apply(b), root).expect("the guard answers alike each time")
            }
        }
    }
}

enum Step {
    Statement(TokenStream),
    /// The head of a loop around all later steps. A failed test goes on with the innermost loop.
    Loop(TokenStream),
}

struct Matcher {
    root: Ident,
    why: Ident,
    steps: Vec<Step>,
    /// The names bound so far, and whether to one value, which alone may be named again.
    names: Vec<(Ident, bool)>,
    /// The names of the ops whose results come back among their own operands, at any depth.
    cycles: Vec<Ident>,
    count: usize,
}

impl Matcher {
    /// Matches `node` against `op`, a variable that holds its view.
    fn node(&mut self, node: &Node, op: &Ident) -> Result<()> {
        let (view, count, has_rest, why) = (&node.view, node.operands.len(), node.rest.is_some(), self.why.clone());
        let shown = shown(node);
        let message = format!("`{shown}` has another number of operands; `..` stands for the rest");
        self.add(quote_spanned! {view.span()=>
            {
                static _FITS: () = assert!(
                    terrace_ir::__private::can_have_operands(<#view as terrace_ir::def::OpView>::ONLY, #count, #has_rest),
                    #message
                );
            }
        });
        if let Some(name) = &node.binding {
            self.bind(name, false, quote!(let #name = #op;))?;
        }
        for (field, pattern) in &node.fields {
            let decline = self.decline(&format!("`{field}` of `{shown}` does not match"));
            self.add(quote!(let (#pattern,) = (#op.#field(ir),) else #decline;));
        }
        let values: Vec<_> = node.operands.iter().map(|_| self.fresh()).collect();
        let [root, op] = [&self.root, op].map(|view| quote!(terrace_ir::def::OpView::op(#view)));
        let expects_cycle = !self.cycles.is_empty();
        self.steps.push(Step::Loop(quote! {
            for [#(#values),*] in match terrace_ir::__private::orders::<#count>(ir, #op, #root, #has_rest, #expects_cycle) {
                Ok(orders) => orders,
                Err(reason) => { #why = reason; continue }
            }
        }));
        node.operands.iter().zip(&values).try_for_each(|(operand, value)| self.operand(operand, value, &shown))?;
        if let Some(Some(name)) = &node.rest {
            self.bind(name, false, quote!(let #name = terrace_ir::Values::from(&#op.operands(ir)[#count..]);))?;
        }
        Ok(())
    }

    fn operand(&mut self, operand: &Operand, value: &Ident, user: &str) -> Result<()> {
        match operand {
            Operand::Any => self.add(quote!(let _ = #value;)),
            Operand::Value(name) if self.names.contains(&(name.clone(), true)) => {
                let decline = self.decline(&format!("`{name}` stands for two different values"));
                self.add(quote!(if #value != #name #decline));
            }
            Operand::Value(name) if self.cycles.contains(name) && self.names.contains(&(name.clone(), false)) => {
                let decline = self.decline(&format!("an operand of `{user}` is no result of `{name}`"));
                self.add(quote!(if #value.defining_op(ir) != Some(terrace_ir::def::OpView::op(#name)) #decline));
            }
            Operand::Value(name) => self.bind(name, true, quote!(let #name = #value;))?,
            Operand::Constant(name, ty) => {
                let decline = self.decline(&format!("`{name}` is no such constant"));
                let read = quote_spanned!(ty.span()=> <#ty as terrace_ir::rewrite::FromConstant>::from_constant);
                let found = quote!(#value.constant(ir).and_then(|attr| #read(ir, attr)));
                self.bind(name, false, quote!(let Some(#name) = #found else #decline;))?;
            }
            Operand::Literal(sign, literal) => {
                let text = format!("{}{}", sign.map_or("", |_| "-"), literal.to_token_stream());
                let decline = self.decline(&format!("an operand of `{user}` is not {text}"));
                let test = match literal {
                    Lit::Float(_) => quote!(is_float(ir, #value, #sign #literal)),
                    Lit::Bool(_) => quote!(is_integer(ir, #value, #literal.into())),
                    _ => quote!(is_integer(ir, #value, #sign #literal)),
                };
                self.add(quote!(if !terrace_ir::__private::#test #decline));
            }
            Operand::Op(node) => {
                let (op, view) = (self.fresh(), &node.view);
                let decline = self.decline(&format!("an operand of `{user}` comes from no `{}`", shown(node)));
                self.add(quote!(let Some(#op) = #value.defined_by::<#view>(ir) else #decline;));
                self.node(node, &op)?;
            }
        }
        Ok(())
    }

    fn bind(&mut self, name: &Ident, is_value: bool, statement: TokenStream) -> Result<()> {
        if self.names.iter().any(|(known, _)| known == name) {
            return Err(Error::new(
                name.span(),
                format!("`{name}` is bound already, and only a value may be repeated"),
            ));
        }
        self.names.push((name.clone(), is_value));
        self.add(statement);
        Ok(())
    }

    /// The reason that the operands give as they stand is kept, since that is the order a reader has in mind.
    fn decline(&self, reason: &str) -> TokenStream {
        let why = &self.why;
        quote!({ if #why.0.is_empty() { #why = #reason.into(); } continue })
    }

    fn add(&mut self, statement: TokenStream) {
        self.steps.push(Step::Statement(statement));
    }

    fn fresh(&mut self) -> Ident {
        self.count += 1;
        Ident::new(&format!("matched_{}", self.count), Span::mixed_site())
    }
}

/// The operands in `node` that name it or an op above them. `above` has the names of the ops above `node`.
fn cycles(node: &Node, above: &[&Ident]) -> Vec<Ident> {
    let above: Vec<&Ident> = above.iter().copied().chain(&node.binding).collect();
    let found = node.operands.iter().flat_map(|operand| match operand {
        Operand::Value(name) if above.contains(&name) => vec![name.clone()],
        Operand::Op(inner) => cycles(inner, &above),
        _ => Vec::new(),
    });
    found.collect()
}

fn shown(node: &Node) -> String {
    node.view.segments.last().map_or(String::new(), |segment| segment.ident.to_string())
}
