//! Finds neighbours in an op's format that the parser could not tell apart.

use crate::error::{Result, fail};
use crate::schema::{Arity, Schema};
use crate::syntax::{Kind, Literal, Node};

/// Checks every element against each element that can come next.
pub(crate) fn check(nodes: &[Node<'_>], schema: &Schema<'_>) -> Result<()> {
    check_sequence(nodes, &[], schema)
}

fn check_sequence<'n, 'a>(nodes: &'n [Node<'a>], after: &[&'n Node<'a>], schema: &Schema<'_>) -> Result<()> {
    for (position, node) in nodes.iter().enumerate() {
        let next = starts(&nodes[position + 1..], after);
        if let Kind::Group { then, otherwise } = &node.kind {
            check_sequence(then, &next, schema)?;
            check_sequence(otherwise, &next, schema)?;
        } else {
            next.iter().try_for_each(|next| check_pair(node, next, schema))?;
        }
    }
    Ok(())
}

/// The elements that the text of `nodes` can start with, when `after` can follow them.
fn starts<'n, 'a>(nodes: &'n [Node<'a>], after: &[&'n Node<'a>]) -> Vec<&'n Node<'a>> {
    let mut found = Vec::new();
    for node in nodes.iter().filter(|node| !node.is_spacing()) {
        match &node.kind {
            Kind::Group { then, otherwise } => {
                found.extend(starts(then, &[]));
                found.extend(starts(otherwise, &[]));
                if !otherwise.is_empty() {
                    return found;
                }
            }
            Kind::Directive { name: "attr-dict" | "attr-dict-with-keyword" | "prop-dict", .. } => {
                found.push(node);
            }
            _ => {
                found.push(node);
                return found;
            }
        }
    }
    found.extend(after);
    found
}

fn check_pair(node: &Node<'_>, next: &Node<'_>, schema: &Schema<'_>) -> Result<()> {
    let operand = |name: &str| schema.operands.iter().find(|field| field.name == name);
    let problem = match (&node.kind, &next.kind) {
        (Kind::Variable(name), Kind::Literal(Literal::Punctuation(":")))
            if schema.attributes.iter().any(|field| field.name == *name && field.ends_in_type) =>
        {
            format!("this `:` would be read as the type of `${name}`")
        }
        (Kind::Variable(name), Kind::Variable(other))
            if operand(name).is_some_and(|field| matches!(field.arity, Arity::Optional | Arity::Variadic))
                && operand(other).is_some_and(|field| field.arity == Arity::Single)
                && !node.anchor =>
        {
            format!("`${other}` would be read as `${name}` when that is absent; put a literal between them")
        }
        (Kind::Directive { name: "attr-dict", .. }, Kind::Variable(name))
            if schema.regions.iter().any(|field| field.name == *name) =>
        {
            format!("the `{{` of `${name}` would be read as `attr-dict`; use `attr-dict-with-keyword`")
        }
        (Kind::Directive { name: "oilist", arguments, .. }, Kind::Literal(literal))
            if arguments
                .iter()
                .filter_map(|clause| clause.first())
                .any(|first| matches!(first.kind, Kind::Literal(keyword) if keyword == *literal)) =>
        {
            "this literal would be read as a clause of the `oilist` before it".to_owned()
        }
        _ => return Ok(()),
    };
    fail(&next.range, format!("the format is ambiguous: {problem}"))
}
