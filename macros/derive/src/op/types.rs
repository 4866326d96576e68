//! Which types of an op follow from which, and in what order to find them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Expr, Result};
use terrace_format::Arity;

use super::schema::{Member, Schema};
use crate::attr_field::Presence;
use crate::syntax;

/// The types of `target` follow from `source`, or from its own constraint if there is no source.
#[derive(Clone)]
pub(super) struct Rule {
    pub(super) target: Member,
    source: Option<Member>,
    map: Option<Expr>,
}

impl Rule {
    pub(super) fn fixed(target: Member) -> Self {
        Self { target, source: None, map: None }
    }

    fn equal(target: Member, source: Member) -> Self {
        Self { target, source: Some(source), map: None }
    }

    pub(super) fn table_entry(&self) -> TokenStream {
        let group = |member| match member {
            Member::Operand(position) => quote!(terrace_ir::def::Group::Operand(#position)),
            Member::Result(position) => quote!(terrace_ir::def::Group::Result(#position)),
            _ => unreachable!("only operands and results have types"),
        };
        let source = match self.source {
            None => quote!(Fixed),
            Some(Member::Attr(slot)) => quote!(Attr(#slot)),
            Some(member) => {
                let group = group(member);
                quote!(Group(#group))
            }
        };
        let (target, map) = (group(self.target), syntax::optional(self.map.as_ref()));
        quote!(terrace_ir::def::TypeRule::new(#target, terrace_ir::def::TypeSource::#source).with_map(#map))
    }
}

/// The rules that `#[type_of(...)]` states.
pub(super) fn declared_rules(schema: &Schema) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    for &target in &schema.order {
        for (name, map) in schema.values(target).map_or(&[][..], |values| &values.type_of) {
            let has_type = |member: &Member| !matches!(member, Member::Region(_) | Member::Successor(_));
            let source = schema.order.iter().copied().filter(has_type).find(|&it| schema.ident_of(it) == name);
            let Some(source) = source.filter(|&source| source != target) else {
                return Err(Error::new(name.span(), format!("`{name}` is no other operand, result or attribute")));
            };
            rules.push(Rule { target, source: Some(source), map: map.clone() });
        }
    }
    Ok(rules)
}

/// All ways to find one field's types: equalities in both directions, traits spelt out, and fixed types.
fn candidates(schema: &Schema) -> Vec<Rule> {
    let fields = || schema.order.iter().copied().filter(|&member| schema.values(member).is_some());
    let mut rules = schema.rules.clone();
    for rule in schema.rules.iter().filter(|rule| rule.map.is_none()) {
        rules.extend(rule.source.filter(|&it| schema.values(it).is_some()).map(|it| Rule::equal(it, rule.target)));
    }
    let with_results = schema.options.has_trait("SameOperandsAndResultType");
    if with_results || schema.options.has_trait("SameTypeOperands") {
        let tied = || fields().filter(|member| with_results || matches!(member, Member::Operand(_)));
        for source in tied().filter(|&source| is_single(schema, source)) {
            rules.extend(tied().filter(|&target| target != source).map(|target| Rule::equal(target, source)));
        }
    }
    rules.extend(fields().filter(|&it| schema.values(it).is_some_and(|values| values.fixed)).map(Rule::fixed));
    rules.retain(|rule| gives_all_types(schema, rule));
    rules
}

fn is_single(schema: &Schema, member: Member) -> bool {
    schema.values(member).is_none_or(|values| values.arity == Arity::Single)
}

/// Whether a rule tells the type of each value of its target, and for results also how many there are.
pub(super) fn gives_all_types(schema: &Schema, rule: &Rule) -> bool {
    let always_there = |source| match source {
        Member::Attr(slot) => schema.attrs[slot].presence == Presence::Always,
        _ => is_single(schema, source),
    };
    match (rule.source, is_single(schema, rule.target)) {
        (source, true) => source.is_none_or(always_there),
        (Some(source @ (Member::Operand(_) | Member::Result(_))), false) if !is_single(schema, source) => {
            // Lists pair up only where a rule says so in this direction; the other way, the list might be empty.
            schema.rules.iter().any(|declared| (declared.target, declared.source) == (rule.target, rule.source))
                || schema.values(source).zip(schema.values(rule.target)).is_some_and(|(a, b)| a.arity == b.arity)
        }
        (_, false) => matches!(rule.target, Member::Operand(_)),
    }
}

/// Rules that, in order, give as many more types as can be found from those of `known`, which they join.
pub(super) fn plan(schema: &Schema, known: &mut Vec<Member>) -> Vec<Rule> {
    let (rules, mut steps) = (candidates(schema), Vec::new());
    while let Some(rule) = rules.iter().find(|rule| !known.contains(&rule.target) && is_ready(rule, known)) {
        known.push(rule.target);
        steps.push(rule.clone());
    }
    steps
}

fn is_ready(rule: &Rule, known: &[Member]) -> bool {
    rule.source.is_none_or(|source| matches!(source, Member::Attr(_)) || known.contains(&source))
}

/// A rule per result that reads only operands and attributes, if each result has one.
pub(super) fn result_rules(schema: &Schema) -> Option<Vec<Rule>> {
    let mut known: Vec<Member> = (0..schema.operands.len()).map(Member::Operand).collect();
    let steps = plan(schema, &mut known);
    let direct = |position| {
        let mut rule = steps.iter().find(|rule| rule.target == Member::Result(position))?.clone();
        while let Some(source @ Member::Result(_)) = rule.source {
            let earlier = steps.iter().find(|rule| rule.target == source)?;
            if earlier.source.is_none() || (rule.map.is_some() && earlier.map.is_some()) {
                return None;
            }
            (rule.source, rule.map) = (earlier.source, rule.map.or_else(|| earlier.map.clone()));
        }
        Some(rule)
    };
    (0..schema.results.len()).map(direct).collect::<Option<_>>().filter(|_| schema.result_segments.is_none())
}
