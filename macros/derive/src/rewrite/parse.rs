//! The syntax of rules: `Name: Root(operands) if guard => replacement;`.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, FieldPat, Ident, Lit, Member, Pat, Path, Result, Token, Type, Visibility, token};

pub(crate) struct Rules(pub(super) Vec<Rule>);

pub(super) struct Rule {
    pub(super) attrs: Vec<Attribute>,
    pub(super) vis: Visibility,
    pub(super) name: Ident,
    pub(super) root: Node,
    pub(super) guard: Option<TokenStream>,
    pub(super) replacement: Expr,
}

/// `binding @ View(operands, ..) { field: pattern }`.
pub(super) struct Node {
    pub(super) binding: Option<Ident>,
    pub(super) view: Path,
    pub(super) operands: Vec<Operand>,
    /// Whether more operands may follow, and the name for them.
    pub(super) rest: Option<Option<Ident>>,
    pub(super) fields: Vec<(Ident, Pat)>,
}

pub(super) enum Operand {
    Any,
    Value(Ident),
    Constant(Ident, Box<Type>),
    /// With its sign.
    Literal(Option<Token![-]>, Lit),
    Op(Node),
}

impl Parse for Rules {
    fn parse(input: ParseStream) -> Result<Self> {
        Ok(Self(Punctuated::<Rule, Token![;]>::parse_terminated(input)?.into_iter().collect()))
    }
}

impl Parse for Rule {
    fn parse(input: ParseStream) -> Result<Self> {
        let (attrs, vis, name) = (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
        input.parse::<Token![:]>()?;
        let root = input.parse()?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| {
            let next = || (!input.peek(Token![=>])).then(|| input.parse::<TokenTree>().ok()).flatten();
            std::iter::from_fn(next).collect()
        });
        input.parse::<Token![=>]>()?;
        Ok(Self { attrs, vis, name, root, guard, replacement: input.parse()? })
    }
}

impl Parse for Node {
    fn parse(input: ParseStream) -> Result<Self> {
        let binding = binding(input)?;
        let mut this = Self { binding, view: input.parse()?, operands: Vec::new(), rest: None, fields: Vec::new() };
        let list;
        syn::parenthesized!(list in input);
        while !list.is_empty() {
            if this.rest.is_some() {
                return Err(list.error("`..` must come last"));
            } else if list.peek(Token![..]) || list.peek2(Token![@]) && list.peek3(Token![.]) {
                this.rest = Some(self::binding(&list)?);
                list.parse::<Token![..]>()?;
            } else {
                this.operands.push(list.parse()?);
            }
            if !list.is_empty() {
                list.parse::<Token![,]>()?;
            }
        }
        if input.peek(token::Brace) {
            this.fields = fields(input.parse()?)?;
        }
        Ok(this)
    }
}

impl Parse for Operand {
    fn parse(input: ParseStream) -> Result<Self> {
        Ok(if input.parse::<Option<Token![_]>>()?.is_some() {
            Self::Any
        } else if input.parse::<Option<Token![const]>>()?.is_some() {
            let name = variable(input)?;
            let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
            Self::Constant(name, ty.unwrap_or_else(|| syn::parse_quote!(terrace_ir::Attr)))
        } else if input.peek(Token![-]) || input.peek(Lit) {
            match (input.parse()?, input.parse()?) {
                (sign, number @ (Lit::Int(_) | Lit::Float(_))) | (sign @ None, number @ Lit::Bool(_)) => {
                    Self::Literal(sign, number)
                }
                (_, other) => return Err(Error::new(other.span(), "expected a number, `true` or `false`")),
            }
        } else if input.peek2(Token![@]) || input.peek2(token::Paren) || input.peek2(Token![::]) {
            Self::Op(input.parse()?)
        } else {
            Self::Value(variable(input)?)
        })
    }
}

/// The `name` of `name @`.
fn binding(input: ParseStream) -> Result<Option<Ident>> {
    let read = || variable(input).and_then(|name| input.parse::<Token![@]>().map(|_| name));
    input.peek2(Token![@]).then(read).transpose()
}

fn variable(input: ParseStream) -> Result<Ident> {
    let name: Ident = input.parse()?;
    let problem = match name.to_string() {
        text if text == "b" => "`b` is the builder; choose another name".into(),
        text if text == "ir" => "`ir` is the IR; choose another name".into(),
        text if text.starts_with(char::is_uppercase) => format!("an op needs its operands, as in `{text}(..)`"),
        _ => return Ok(name),
    };
    Err(Error::new(name.span(), problem))
}

/// The entries of `{ a, c: Some(1) }`, which are those of a struct pattern.
fn fields(braces: TokenTree) -> Result<Vec<(Ident, Pat)>> {
    let Pat::Struct(pattern) = syn::parse::Parser::parse2(Pat::parse_single, quote::quote!(Fields #braces))? else {
        return Err(Error::new(Span::call_site(), "expected fields"));
    };
    let field = |FieldPat { member, pat, .. }| match member {
        Member::Named(name) => Ok((name, *pat)),
        Member::Unnamed(index) => Err(Error::new(index.span, "expected the name of a field")),
    };
    pattern.fields.into_iter().map(field).collect()
}
