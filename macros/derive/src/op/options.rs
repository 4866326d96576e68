//! The options in `#[op(...)]`.

use syn::{DeriveInput, Expr, Ident, LitStr, Path, Result, Token};

use crate::syntax::{self, list, optional_value, value};

const KNOWN: &str = "name, dialect, traits, interfaces, parents, terminator, default_dialect, format, syntax, verify, \
                     fold, infer, names, result_name, canonicalize, segment_sizes, builder, no_builder";

/// A hook that is turned on: a function, or else the wrapper's implementation of the hook's trait.
pub(super) struct Hook {
    pub(super) option: Ident,
    pub(super) function: Option<Expr>,
}

#[derive(Default)]
pub(super) struct Options {
    pub(super) name: Option<LitStr>,
    pub(super) dialect: Option<Path>,
    pub(super) traits: Vec<Ident>,
    pub(super) interfaces: Vec<Path>,
    pub(super) parents: Vec<LitStr>,
    pub(super) terminator: Option<LitStr>,
    pub(super) default_dialect: Option<LitStr>,
    pub(super) format: Option<LitStr>,
    /// The option, with no function or with those that parse and print.
    pub(super) syntax: Option<(Ident, Vec<Expr>)>,
    pub(super) verify: Option<Hook>,
    pub(super) fold: Option<Hook>,
    pub(super) infer: Option<Hook>,
    pub(super) names: Option<Hook>,
    pub(super) result_name: Option<LitStr>,
    pub(super) patterns: Vec<Expr>,
    pub(super) pattern_function: Option<Expr>,
    pub(super) segment_sizes: bool,
    pub(super) builder: Option<Ident>,
    pub(super) no_builder: bool,
}

impl Options {
    pub(super) fn parse(input: &DeriveInput) -> Result<Self> {
        let mut this = Self::default();
        syntax::options(&input.attrs, "op", |name, meta| {
            let option = meta.path.require_ident()?.clone();
            let hook = || Ok::<_, syn::Error>(Some(Hook { option: option.clone(), function: optional_value(&meta)? }));
            match name {
                "name" => this.name = Some(value(&meta)?),
                "dialect" => this.dialect = Some(value(&meta)?),
                "traits" => this.traits.extend(list(&meta)?),
                "interfaces" => this.interfaces.extend(list(&meta)?),
                "parents" => this.parents.extend(list(&meta)?),
                "terminator" => this.terminator = Some(value(&meta)?),
                "default_dialect" => this.default_dialect = Some(value(&meta)?),
                "format" => this.format = Some(value(&meta)?),
                "syntax" if meta.input.peek(syn::token::Paren) => match list(&meta)? {
                    functions if functions.len() == 2 => this.syntax = Some((option, functions)),
                    _ => return Err(meta.error("expected `syntax(parse, print)`")),
                },
                "syntax" => this.syntax = Some((option, Vec::new())),
                "verify" => this.verify = hook()?,
                "fold" => this.fold = hook()?,
                "infer" => this.infer = hook()?,
                "names" => this.names = hook()?,
                "result_name" => this.result_name = Some(value(&meta)?),
                "canonicalize" if meta.input.peek(Token![=]) => this.pattern_function = Some(value(&meta)?),
                "canonicalize" => this.patterns.extend(list(&meta)?),
                "segment_sizes" => this.segment_sizes = true,
                "builder" => this.builder = Some(value(&meta)?),
                "no_builder" => this.no_builder = true,
                _ => return Err(syntax::unknown_option(&meta, KNOWN)),
            }
            Ok(())
        })?;
        if let (Some(_), Some((option, _))) = (&this.format, &this.syntax) {
            return Err(syn::Error::new(option.span(), "an op has a `format` or a `syntax`, not both"));
        }
        if let (Some(_), Some(name)) = (&this.names, &this.result_name) {
            return Err(syn::Error::new(name.span(), "an op has `names` or a `result_name`, not both"));
        }
        Ok(this)
    }

    pub(super) fn has_trait(&self, name: &str) -> bool {
        self.traits.iter().any(|it| it == name)
    }
}
