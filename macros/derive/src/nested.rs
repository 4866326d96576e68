//! Lets calls of builder functions nest: `add(b, mul(b, x, y), z)` borrows `b` twice unless the inner call goes first.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Block, Expr, Ident, Stmt, parse_quote_spanned};

/// In each call whose first argument or receiver is a variable, evaluates the other arguments that name it beforehand.
pub(crate) fn hoist(expr: &mut Expr) {
    let span = expr.span();
    let (builder, arguments): (_, Vec<&mut Expr>) = match expr {
        Expr::Call(call) => {
            let builder = call.args.first().and_then(variable);
            let skipped = usize::from(builder.is_some());
            (builder, call.args.iter_mut().skip(skipped).collect())
        }
        Expr::MethodCall(call) => {
            hoist(&mut call.receiver);
            (variable(&call.receiver), call.args.iter_mut().collect())
        }
        other => return hoist_in_parts(other),
    };
    let mut earlier: Vec<Stmt> = Vec::new();
    for argument in arguments {
        hoist(argument);
        // A closure is given a builder of its own, and needs the call to infer its type.
        let stays = matches!(argument, Expr::Closure(_) | Expr::Path(_));
        if !stays && builder.as_ref().is_some_and(|builder| mentions(argument.to_token_stream(), builder)) {
            let name =
                Ident::new(&format!("argument_{}", earlier.len()), Span::mixed_site().located_at(argument.span()));
            earlier.push(parse_quote_spanned!(span=> let #name = #argument;));
            *argument = parse_quote_spanned!(span=> #name);
        }
    }
    if !earlier.is_empty() {
        *expr = syn::parse_quote!(({ #(#earlier)* #expr }));
    }
}

fn hoist_in_parts(expr: &mut Expr) {
    match expr {
        Expr::Array(array) => array.elems.iter_mut().for_each(hoist),
        Expr::Tuple(tuple) => tuple.elems.iter_mut().for_each(hoist),
        Expr::Block(block) => hoist_in_block(&mut block.block),
        Expr::ForLoop(for_loop) => hoist_in_block(&mut for_loop.body),
        Expr::Match(choice) => choice.arms.iter_mut().for_each(|arm| hoist(&mut arm.body)),
        Expr::If(choice) => {
            hoist_in_block(&mut choice.then_branch);
            choice.else_branch.iter_mut().for_each(|(_, otherwise)| hoist(otherwise));
        }
        Expr::Assign(syn::ExprAssign { right: inner, .. })
        | Expr::Closure(syn::ExprClosure { body: inner, .. })
        | Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Group(syn::ExprGroup { expr: inner, .. })
        | Expr::Index(syn::ExprIndex { expr: inner, .. })
        | Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Reference(syn::ExprReference { expr: inner, .. })
        | Expr::Try(syn::ExprTry { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => hoist(inner),
        _ => {}
    }
}

fn hoist_in_block(block: &mut Block) {
    for statement in &mut block.stmts {
        match statement {
            Stmt::Local(local) => local.init.iter_mut().for_each(|init| hoist(&mut init.expr)),
            Stmt::Expr(expr, _) => hoist(expr),
            Stmt::Item(_) | Stmt::Macro(_) => {}
        }
    }
}

fn variable(expr: &Expr) -> Option<Ident> {
    match expr {
        Expr::Path(path) => path.path.get_ident().cloned(),
        Expr::Reference(reference) => variable(&reference.expr),
        _ => None,
    }
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}
