//! The fields of an op's struct, sorted into operands, results, attributes, regions and successors.

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Expr, Field, Ident, LitStr, Result, Token, Type, Visibility, parse_quote};
use terrace_format::Arity;

use super::options::Options;
use super::types::{self, Rule};
use crate::attr_field::AttrField;
use crate::syntax::{self, argument_of, head};

/// The constraints that are known to allow just one type.
const FIXED: [&str; 10] = ["Index", "I1", "I8", "I16", "I32", "I64", "F16", "BF16", "F32", "F64"];

pub(super) struct Schema {
    pub(super) name: LitStr,
    pub(super) ident: Ident,
    pub(super) wrapper: Ident,
    pub(super) vis: Visibility,
    pub(super) doc: String,
    pub(super) field_docs: proc_macro2::TokenStream,
    pub(super) options: Options,
    pub(super) operands: Vec<Values>,
    pub(super) results: Vec<Values>,
    pub(super) attrs: Vec<AttrField>,
    pub(super) regions: Vec<Child>,
    pub(super) successors: Vec<Child>,
    /// All fields as they were declared.
    pub(super) order: Vec<Member>,
    /// The attributes that hold sizes, whose slots follow those of `attrs`.
    pub(super) size_attrs: Vec<String>,
    pub(super) operand_segments: Option<usize>,
    pub(super) result_segments: Option<usize>,
    /// What the `type_of` attributes say.
    pub(super) rules: Vec<Rule>,
}

/// A field, as a position in its list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Member {
    Operand(usize),
    Result(usize),
    Attr(usize),
    Region(usize),
    Successor(usize),
}

/// An operand or result field.
pub(super) struct Values {
    pub(super) ident: Ident,
    pub(super) name: String,
    pub(super) doc: String,
    pub(super) arity: Arity,
    pub(super) constraint: Type,
    pub(super) fixed: bool,
    pub(super) effects: Vec<Ident>,
    /// The slot of the sizes of a list of lists.
    pub(super) sizes: Option<usize>,
    sizes_name: Option<String>,
    /// Each field that its type follows from, with the function between them.
    pub(super) type_of: Vec<(Ident, Option<Expr>)>,
}

/// A region or successor field.
pub(super) struct Child {
    pub(super) ident: Ident,
    pub(super) name: String,
    pub(super) doc: String,
    pub(super) variadic: bool,
    /// The last name of its type, such as `SingleBlock`.
    pub(super) kind: String,
}

impl Schema {
    pub(super) fn parse(input: &DeriveInput, wrapper: Ident) -> Result<Self> {
        syntax::refuse(&input.attrs, &["attr", "type_of", "fixed_type", "effects", "sizes"], "the struct")?;
        let mut options = Options::parse(input)?;
        let mut this = Self {
            name: syntax::full_name(options.name.take(), input, "op")?,
            ident: input.ident.clone(),
            wrapper,
            vis: input.vis.clone(),
            doc: syntax::doc_text(&input.attrs),
            field_docs: syntax::field_docs(input)?,
            options,
            operands: Vec::new(),
            results: Vec::new(),
            attrs: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            order: Vec::new(),
            size_attrs: Vec::new(),
            operand_segments: None,
            result_segments: None,
            rules: Vec::new(),
        };
        for (ident, field) in syntax::named_fields(input)? {
            let member = this.add_field(ident, field)?;
            this.order.push(member);
        }
        this.add_size_attrs();
        this.rules = types::declared_rules(&this)?;
        Ok(this)
    }

    fn add_field(&mut self, ident: &Ident, field: &Field) -> Result<Member> {
        fn push<T>(list: &mut Vec<T>, item: T) -> usize {
            list.push(item);
            list.len() - 1
        }
        let (arity, inner) = peel(&field.ty);
        Ok(match head(inner).0.as_str() {
            "Operand" => Member::Operand(push(&mut self.operands, Values::parse(ident, field, "operand")?)),
            "Output" if arity == Arity::VariadicOfVariadic => {
                return Err(Error::new(field.ty.span(), "only operands can be lists of lists"));
            }
            "Output" => Member::Result(push(&mut self.results, Values::parse(ident, field, "result")?)),
            "Region" | "SingleBlock" | "AtMostOneBlock" => {
                let child = Child::parse(ident, field, "region", &self.regions)?;
                Member::Region(push(&mut self.regions, child))
            }
            "Successor" => {
                let child = Child::parse(ident, field, "successor", &self.successors)?;
                Member::Successor(push(&mut self.successors, child))
            }
            _ => Member::Attr(push(&mut self.attrs, AttrField::parse(ident, field)?)),
        })
    }

    fn add_size_attrs(&mut self) {
        let variable = |fields: &[Values]| fields.iter().filter(|field| field.arity != Arity::Single).count();
        let by_operand = variable(&self.operands) > 1 && !self.options.has_trait("SameVariadicOperandSize");
        let by_result = variable(&self.results) > 1 && !self.options.has_trait("SameVariadicResultSize");
        let mut add = |name: &str| {
            self.size_attrs.push(name.to_owned());
            self.attrs.len() + self.size_attrs.len() - 1
        };
        for operand in &mut self.operands {
            operand.sizes = operand.sizes_name.as_deref().map(&mut add);
        }
        self.operand_segments = (by_operand || self.options.segment_sizes).then(|| add("operandSegmentSizes"));
        self.result_segments = by_result.then(|| add("resultSegmentSizes"));
    }

    pub(super) fn values(&self, member: Member) -> Option<&Values> {
        match member {
            Member::Operand(position) => Some(&self.operands[position]),
            Member::Result(position) => Some(&self.results[position]),
            _ => None,
        }
    }

    pub(super) fn ident_of(&self, member: Member) -> &Ident {
        match member {
            Member::Operand(position) => &self.operands[position].ident,
            Member::Result(position) => &self.results[position].ident,
            Member::Attr(position) => &self.attrs[position].ident,
            Member::Region(position) => &self.regions[position].ident,
            Member::Successor(position) => &self.successors[position].ident,
        }
    }
}

/// Takes `Option<...>`, `Vec<...>` or `Vec<Vec<...>>` off a type.
fn peel(ty: &Type) -> (Arity, &Type) {
    match (argument_of(ty, "Option"), argument_of(ty, "Vec")) {
        (Some(inner), _) => (Arity::Optional, inner),
        (_, Some(inner)) => {
            argument_of(inner, "Vec").map_or((Arity::Variadic, inner), |it| (Arity::VariadicOfVariadic, it))
        }
        _ => (Arity::Single, ty),
    }
}

impl Values {
    fn parse(ident: &Ident, field: &Field, what: &str) -> Result<Self> {
        let (arity, inner) = peel(&field.ty);
        syntax::refuse(&field.attrs, &["attr", "op"], "an operand or result")?;
        let constraint = head(inner).1.cloned().unwrap_or_else(|| parse_quote!(terrace_ir::fields::AnyType));
        let name = ident.unraw().to_string();
        let mut this = Self {
            ident: ident.clone(),
            doc: syntax::doc_or(&field.attrs, format!("The {what} `{name}`.")),
            name,
            arity,
            fixed: FIXED.contains(&head(&constraint).0.as_str()),
            constraint,
            effects: Vec::new(),
            sizes: None,
            sizes_name: None,
            type_of: Vec::new(),
        };
        syntax::options(&field.attrs, "effects", |effect, meta| match effect {
            "read" | "write" | "allocate" | "free" => meta.path.require_ident().map(|it| this.effects.push(it.clone())),
            _ => Err(syntax::unknown_option(&meta, "read, write, allocate, free")),
        })?;
        for attr in &field.attrs {
            if attr.path().is_ident("type_of") {
                this.type_of.push(attr.parse_args_with(parse_type_of)?);
            } else if attr.path().is_ident("fixed_type") {
                this.fixed = true;
            } else if attr.path().is_ident("sizes") {
                this.sizes_name = Some(attr.parse_args::<LitStr>()?.value());
            }
        }
        if this.sizes_name.is_some() != (arity == Arity::VariadicOfVariadic) {
            return Err(Error::new(ident.span(), "`Vec<Vec<Operand>>` and `#[sizes(\"name\")]` go together"));
        }
        Ok(this)
    }
}

fn parse_type_of(input: ParseStream) -> Result<(Ident, Option<Expr>)> {
    let source = input.parse()?;
    if input.parse::<Option<Token![,]>>()?.is_none() {
        return Ok((source, None));
    }
    match input.parse::<Ident>()? {
        via if via == "via" => input.parse::<Token![=]>().and_then(|_| Ok((source, Some(input.parse()?)))),
        other => Err(Error::new(other.span(), "expected `via = FUNCTION`")),
    }
}

impl Child {
    fn parse(ident: &Ident, field: &Field, what: &str, earlier: &[Child]) -> Result<Self> {
        let (arity, inner) = peel(&field.ty);
        syntax::refuse(
            &field.attrs,
            &["attr", "type_of", "fixed_type", "effects", "sizes", "op"],
            &format!("a {what}"),
        )?;
        if !matches!(arity, Arity::Single | Arity::Variadic) {
            return Err(Error::new(field.ty.span(), format!("a {what} stands alone or in one `Vec`")));
        }
        if earlier.iter().any(|child| child.variadic) {
            return Err(Error::new(ident.span(), format!("a list must be the last {what} field")));
        }
        let name = ident.unraw().to_string();
        let doc = syntax::doc_or(&field.attrs, format!("The {what} `{name}`."));
        Ok(Self { ident: ident.clone(), name, doc, variadic: arity == Arity::Variadic, kind: head(inner).0 })
    }
}
