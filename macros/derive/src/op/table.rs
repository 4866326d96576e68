//! Emits the `OpDef`, and checks the format on the way.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Error, Ident, LitStr, Result};
use terrace_format::{Arity, AttributeField, ListField, ValueField};

use super::options::Hook;
use super::schema::{Child, Member, Schema, Values};
use super::types::{self, Rule};
use crate::attr_field::Presence;
use crate::syntax::{self, optional};

pub(super) fn expand(schema: &Schema) -> Result<TokenStream> {
    let Schema { name, doc, field_docs, wrapper, options, size_attrs, .. } = schema;
    let dialect = syntax::dialect(options.dialect.as_ref(), name);
    let (operands, results) = (schema.operands.iter().map(value_field), schema.results.iter().map(value_field));
    let attrs = schema.attrs.iter().map(|attr| attr.table_entry());
    let regions = schema.regions.iter().map(region_field);
    let successors = schema.successors.iter().map(
        |Child { name, variadic, .. }| quote!(terrace_ir::def::SuccessorField::new(#name).with_variadic(#variadic)),
    );
    let (operand_segments, result_segments) = (optional(schema.operand_segments), optional(schema.result_segments));
    let (traits, interfaces, parents) = (&options.traits, &options.interfaces, &options.parents);
    let (terminator, default_dialect) =
        (optional(options.terminator.as_ref()), optional(options.default_dialect.as_ref()));
    let rules = schema.rules.iter().map(Rule::table_entry);
    let (text, checks) = text(schema)?;
    let hooks = hooks(schema);
    Ok(quote! {
        #checks
        static DEFINITION: terrace_ir::def::OpDef = terrace_ir::def::OpDef {
            doc: #doc,
            field_docs: #field_docs,
            operands: &[#(#operands),*],
            results: &[#(#results),*],
            attrs: &[#(#attrs,)* #(terrace_ir::def::AttrField::sizes(#size_attrs)),*],
            regions: &[#(#regions),*],
            successors: &[#(#successors),*],
            operand_segments: #operand_segments,
            result_segments: #result_segments,
            traits: terrace_ir::def::Traits::of(&[#(terrace_ir::def::Trait::#traits),*]),
            parents: &[#(#parents),*],
            implicit_terminator: #terminator,
            default_dialect: #default_dialect,
            type_rules: &[#(#rules),*],
            text: #text,
            interfaces: &[#(<#wrapper as #interfaces>::IMPLEMENTATION),*],
            #hooks
            ..terrace_ir::def::OpDef::new(#name, #dialect)
        };
    })
}

fn value_field(values: &Values) -> TokenStream {
    let Values { name, constraint, effects, .. } = values;
    let arity = match values.arity {
        Arity::Single => quote!(Single),
        Arity::Optional => quote!(Optional),
        Arity::Variadic => quote!(Variadic),
        Arity::VariadicOfVariadic => quote!(VariadicOfVariadic),
    };
    let plain = quote!(terrace_ir::def::ValueField::new::<#constraint>(#name, terrace_ir::def::Arity::#arity));
    if effects.is_empty() && values.sizes.is_none() {
        return plain;
    }
    let sizes = optional(values.sizes);
    let effects = effects.iter().map(|effect| quote::format_ident!("with_{effect}"));
    quote!(#plain.with_effects(terrace_ir::def::Effects::NONE #(.#effects(true))*).with_sizes(#sizes))
}

fn region_field(Child { name, variadic, kind, .. }: &Child) -> TokenStream {
    let blocks = match kind.as_str() {
        "SingleBlock" => quote!((1, 1)),
        "AtMostOneBlock" => quote!((0, 1)),
        _ => quote!((0, usize::MAX)),
    };
    quote!(terrace_ir::def::RegionField::new(#name).with_variadic(#variadic).with_blocks(#blocks))
}

fn hooks(schema: &Schema) -> TokenStream {
    let (wrapper, options) = (&schema.wrapper, &schema.options);
    let hook = |hook: &Option<Hook>, implemented: TokenStream, method: TokenStream, extra: TokenStream| {
        hook.as_ref().map(|Hook { option, function }| match function {
            Some(function) => quote!(#function),
            None => {
                let located = Ident::new(&wrapper.to_string(), wrapper.span().located_at(option.span()));
                quote!(|ir, op #extra| <#located as terrace_ir::def::#implemented>::#method(#wrapper(op), ir #extra))
            }
        })
    };
    let verify = optional(hook(&options.verify, quote!(Verify), quote!(verify), quote!()));
    let constant = (options.has_trait("ConstantLike") && schema.attrs.len() == 1)
        .then(|| quote!(|ir, op, _| op.slot_or_default(ir, 0).map(terrace_ir::def::Folded::Attr)));
    let fold = optional(hook(&options.fold, quote!(Fold), quote!(fold), quote!(, constants)).or(constant));
    let first_result = options
        .result_name
        .as_ref()
        .map(|name| quote!(|ir, op, names| if let Some(result) = op.results(ir).get(0) { names.set(result, #name) }));
    let by_field = (schema.results.len() > 1).then(|| quote!(terrace_ir::def::ValueNames::from_fields));
    let names = hook(&options.names, quote!(NameValues), quote!(name_values), quote!(, names));
    let names = optional(names.or(first_result).or(by_field));
    let inference =
        match (hook(&options.infer, quote!(InferTypes), quote!(infer_types), quote!()), types::result_rules(schema)) {
            (Some(hook), _) => quote!(Hook(#hook)),
            (None, Some(rules)) if !rules.is_empty() => {
                let rules = rules.iter().map(Rule::table_entry);
                quote!(Rules(&[#(#rules),*]))
            }
            _ => quote!(None),
        };
    let (patterns, function) = (&options.patterns, options.pattern_function.iter());
    let canonicalize = (!patterns.is_empty() || options.pattern_function.is_some())
        .then(|| quote!(|set| { #(set.add(#patterns);)* #(#function(set);)* }));
    let canonicalize = optional(canonicalize);
    quote! {
        verify: #verify, fold: #fold, names: #names, canonicalize: #canonicalize,
        inference: terrace_ir::def::Inference::#inference,
    }
}

/// The `text` entry, and the checks on it that only the compiler can make.
fn text(schema: &Schema) -> Result<(TokenStream, TokenStream)> {
    let wrapper = &schema.wrapper;
    let text = match (&schema.options.format, &schema.options.syntax) {
        (Some(format), _) => return format_text(schema, format),
        (_, Some((_, functions))) if functions.len() == 2 => {
            let (parse, print) = (&functions[0], &functions[1]);
            quote!(Custom { parse: #parse, print: #print })
        }
        (_, Some((option, _))) => {
            let syntax = quote_spanned!(option.span()=> <#wrapper as terrace_ir::def::Syntax>);
            quote!(Custom { parse: #syntax::parse, print: |printer, op| #syntax::print(#wrapper(op), printer) })
        }
        (None, None) => quote!(Generic),
    };
    Ok((quote!(terrace_ir::def::OpText::#text), quote!()))
}

fn format_text(schema: &Schema, text: &LitStr) -> Result<(TokenStream, TokenStream)> {
    let name = schema.ident.to_string();
    let format = terrace_format::compile(&text.value(), &format_schema(schema, &name))
        .map_err(|error| syntax::format_error(text, &error))?;
    let written = |&member: &Member| match member {
        Member::Operand(position) => format.operand_types_written[position],
        Member::Result(position) => format.result_types_written[position],
        _ => false,
    };
    let mut known: Vec<Member> = schema.order.iter().copied().filter(written).collect();
    let mut steps = types::plan(schema, &mut known);
    let hook_infers = schema.options.infer.is_some() && !format.result_types_written.contains(&true);
    if hook_infers {
        steps.retain(|rule| matches!(rule.target, Member::Operand(_)));
    }
    // What is still unknown must have a constraint that allows one type, which shows only when constants are evaluated.
    let mut checks = TokenStream::new();
    for &member in &schema.order {
        let Some(Values { name, constraint, .. }) = schema.values(member) else { continue };
        if known.contains(&member) || (hook_infers && matches!(member, Member::Result(_))) {
            continue;
        }
        let message = format!("the format lacks `type(${name})`, and that type is neither fixed nor inferred");
        if !types::gives_all_types(schema, &Rule::fixed(member)) {
            return Err(Error::new(text.span(), message));
        }
        let fixed = quote!(<#constraint as terrace_ir::def::Constraint>::FIXED);
        checks.extend(quote_spanned!(text.span()=> const _: () = assert!(#fixed.is_some(), #message);));
        known.push(member);
        steps.push(Rule::fixed(member));
        steps.extend(types::plan(schema, &mut known));
    }
    let (directives, steps) = (syntax::directives(text, &format.customs), steps.iter().map(Rule::table_entry));
    Ok((
        quote!(terrace_ir::def::OpText::Format { text: #text, directives: #directives, types: &[#(#steps),*] }),
        checks,
    ))
}

fn format_schema<'a>(schema: &'a Schema, name: &'a str) -> terrace_format::Schema<'a> {
    let values = |fields: &'a [Values]| {
        fields.iter().map(|field| ValueField { name: &field.name, arity: field.arity, type_known: true }).collect()
    };
    let children = |fields: &'a [Child]| {
        let arity = |child: &Child| if child.variadic { Arity::Variadic } else { Arity::Single };
        fields.iter().map(|child| ListField { name: &child.name, arity: arity(child) }).collect()
    };
    let attributes = schema.attrs.iter().map(|attr| AttributeField {
        name: &attr.field,
        optional: attr.optional,
        has_default: attr.has_default(),
        unit: attr.presence == Presence::Flag,
        implied: attr.implied,
        ends_in_type: ["TypedAttr", "IntAttr", "ElementsAttr"].contains(&syntax::head(&attr.ty).0.as_str()),
    });
    terrace_format::Schema {
        name,
        operands: values(&schema.operands),
        results: values(&schema.results),
        attributes: attributes.collect(),
        regions: children(&schema.regions),
        successors: children(&schema.successors),
    }
}
