//! Compiles the format of a type or attribute.

use std::ops::Range;

use crate::error::{Result, fail, unknown_field};
use crate::schema::Parameter;
use crate::spacing::Spacing;
use crate::syntax::{self, Kind, Literal, Node, find_anchor, forbid_anchors};
use crate::tree::{Argument, Custom, Field, Group, Item, ParameterElement, ParameterFormat};

/// Compiles the format of the type or attribute that messages call `name`.
pub fn compile_parameters(format: &str, name: &str, parameters: &[Parameter<'_>]) -> Result<ParameterFormat> {
    let nodes = syntax::parse(format)?;
    forbid_anchors(&nodes)?;
    let mut compiler = Compiler { name, parameters, spacing: Spacing::new(), customs: Vec::new(), bound: Vec::new() };
    let items = compiler.sequence(&nodes)?;
    for (index, parameter) in parameters.iter().enumerate() {
        if !parameter.implied && !parameter.optional && !compiler.bound.contains(&index) {
            let message = format!("the format lacks `${}`, so it could not be read back", parameter.name);
            return fail(&(0..format.len()), message);
        }
    }
    Ok(ParameterFormat { items, customs: compiler.customs })
}

struct Compiler<'a> {
    name: &'a str,
    parameters: &'a [Parameter<'a>],
    spacing: Spacing,
    customs: Vec<Custom>,
    /// The parameters written so far, in order.
    bound: Vec<usize>,
}

impl Compiler<'_> {
    fn sequence(&mut self, nodes: &[Node<'_>]) -> Result<Vec<Item<ParameterElement>>> {
        let mut items = Vec::new();
        for (position, node) in nodes.iter().enumerate() {
            let (space, element) = match &node.kind {
                Kind::Literal(literal) => {
                    let space = self.spacing.literal(*literal);
                    match *literal {
                        Literal::Keyword(text) => (space, ParameterElement::Keyword(text.into())),
                        Literal::Punctuation(text) => (space, ParameterElement::Punctuation(text)),
                        Literal::Space => (space, ParameterElement::Space),
                        Literal::Newline => (space, ParameterElement::Newline),
                        Literal::NoSpace => continue,
                    }
                }
                Kind::Group { then, otherwise } => (false, self.group(node, then, otherwise)?),
                _ => (self.spacing.value(), self.value(node)?),
            };
            if let ParameterElement::Struct(entries) = &element
                && entries.iter().any(|&(index, _)| self.parameters[index].optional)
                && let Some(next) = nodes.get(position + 1)
                && matches!(next.kind, Kind::Literal(Literal::Punctuation(",")))
            {
                return fail(
                    &next.range,
                    "the format is ambiguous: this `,` would be read as part of the `struct` before it",
                );
            }
            items.push(Item { space, element });
        }
        Ok(items)
    }

    fn value(&mut self, node: &Node<'_>) -> Result<ParameterElement> {
        match node.kind {
            Kind::Variable(name) => {
                let index = self.find(name, &node.range)?;
                self.bind(index, &node.range)?;
                Ok(ParameterElement::Parameter { index, qualified: false })
            }
            Kind::Directive { name: "qualified", .. } => match self.value(node.exactly::<1>()?[0])? {
                ParameterElement::Parameter { index, .. } => Ok(ParameterElement::Parameter { index, qualified: true }),
                _ => fail(&node.range, "`qualified` takes a parameter"),
            },
            Kind::Directive { name: "params", .. } => Ok(ParameterElement::Params(self.all(node)?)),
            Kind::Directive { name: "struct", .. } => self.entries(node),
            Kind::Directive { name: "custom", .. } => self.custom(node),
            _ => fail(
                &node.range,
                "expected a variable, or one of the directives `custom`, `params`, `qualified` and `struct`",
            ),
        }
    }

    fn all(&mut self, node: &Node<'_>) -> Result<Vec<usize>> {
        let written = |&index: &usize| !self.parameters[index].implied;
        let indices: Vec<usize> = (0..self.parameters.len()).filter(written).collect();
        indices.iter().try_for_each(|&index| self.bind(index, &node.range))?;
        Ok(indices)
    }

    fn entries(&mut self, node: &Node<'_>) -> Result<ParameterElement> {
        let mut entries = Vec::new();
        for argument in node.arguments()? {
            let before = self.bound.len();
            match (self.value(argument)?, &self.bound[before..]) {
                (ParameterElement::Params(indices), _) => {
                    let entry = |index| (index, ParameterElement::Parameter { index, qualified: false });
                    entries.extend(indices.into_iter().map(entry));
                }
                (element @ (ParameterElement::Parameter { .. } | ParameterElement::Custom(_)), &[index]) => {
                    entries.push((index, element));
                }
                _ => return fail(&argument.range, "each entry of a `struct` writes one parameter"),
            }
        }
        Ok(ParameterElement::Struct(entries))
    }

    fn custom(&mut self, node: &Node<'_>) -> Result<ParameterElement> {
        let arguments = node.arguments()?.into_iter().map(|argument| self.argument(argument));
        let arguments = arguments.collect::<Result<_>>()?;
        self.customs.push(Custom { name: node.custom_name()?, arguments });
        Ok(ParameterElement::Custom(self.customs.len() - 1))
    }

    fn argument(&mut self, node: &Node<'_>) -> Result<Argument> {
        match node.kind {
            Kind::Text(text) => Ok(Argument::Text(text.into())),
            Kind::Variable(name) => {
                let index = self.find(name, &node.range)?;
                self.bind(index, &node.range)?;
                Ok(Argument::Field(Field::Parameter(index)))
            }
            Kind::Directive { name: "ref", .. } => {
                if let Kind::Variable(name) = node.exactly::<1>()?[0].kind
                    && let index = self.find(name, &node.range)?
                    && self.bound.contains(&index)
                {
                    return Ok(Argument::Ref(Box::new(Argument::Field(Field::Parameter(index)))));
                }
                fail(&node.range, "`ref` needs a parameter that is written earlier in the format")
            }
            _ => fail(&node.range, "`custom` takes variables, `ref` and strings"),
        }
    }

    fn group(&mut self, node: &Node<'_>, then: &[Node<'_>], otherwise: &[Node<'_>]) -> Result<ParameterElement> {
        let (anchor_node, inverted) = find_anchor(&node.range, then, otherwise)?;
        if then.iter().all(Node::is_spacing) {
            return fail(&node.range, "an optional group needs an element by which the parser recognizes it");
        }
        let before = self.bound.len();
        let (then, otherwise) = (self.sequence(then)?, self.sequence(otherwise)?);
        if let Some(&index) = self.bound[before..].iter().find(|&&index| !self.parameters[index].optional) {
            let name = self.parameters[index].name;
            return fail(&node.range, format!("`${name}` is required, so it cannot be in a part that may be left out"));
        }
        let anchor = self.anchor_fields(anchor_node)?;
        if anchor.is_empty() {
            return fail(&anchor_node.range, "an anchor must write a parameter");
        }
        Ok(ParameterElement::Optional(Group { then, otherwise, anchor, inverted }))
    }

    fn anchor_fields(&self, node: &Node<'_>) -> Result<Vec<Field>> {
        match node.kind {
            Kind::Variable(name) => Ok(vec![Field::Parameter(self.find(name, &node.range)?)]),
            Kind::Directive { name: "params", .. } => {
                let indices = (0..self.parameters.len()).filter(|&i| !self.parameters[i].implied);
                Ok(indices.map(Field::Parameter).collect())
            }
            Kind::Directive { name: "ref", .. } => Ok(Vec::new()),
            _ => {
                let lists = node.arguments()?.into_iter().map(|node| self.anchor_fields(node));
                Ok(lists.collect::<Result<Vec<_>>>()?.concat())
            }
        }
    }

    fn find(&self, name: &str, range: &Range<usize>) -> Result<usize> {
        let names: Vec<&str> = self.parameters.iter().map(|parameter| parameter.name).collect();
        match names.iter().position(|&known| known == name) {
            Some(index) => Ok(index),
            None => unknown_field(range, name, self.name, &names),
        }
    }

    fn bind(&mut self, index: usize, range: &Range<usize>) -> Result<()> {
        if self.bound.contains(&index) {
            return fail(range, format!("`${}` is written twice", self.parameters[index].name));
        }
        self.bound.push(index);
        Ok(())
    }
}
