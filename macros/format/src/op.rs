//! Compiles the format of an op: resolves its names, and checks that everything is written once.

use std::ops::Range;

use crate::ambiguity;
use crate::error::{Result, fail, unknown_field};
use crate::schema::{Arity, Schema};
use crate::spacing::Spacing;
use crate::syntax::{self, Kind, Literal, Node, find_anchor, forbid_anchors};
use crate::tree::{Argument, Clause, Custom, Element, Field, Format, Group, Item, Values};

const DIRECTIVES: &str = "attr-dict, attr-dict-with-keyword, custom, functional-type, oilist, \
    operands, prop-dict, qualified, regions, successors and type";

/// Compiles the format of an op with the fields of `schema`.
pub fn compile(format: &str, schema: &Schema<'_>) -> Result<Format> {
    let nodes = syntax::parse(format)?;
    forbid_anchors(&nodes)?;
    let mut compiler = Compiler { schema, spacing: Spacing::new(), customs: Vec::new(), bound: Vec::new() };
    let items = compiler.sequence(&nodes, None)?;
    compiler.check_complete(&(0..format.len()))?;
    ambiguity::check(&nodes, schema)?;

    let is_bound = |argument| compiler.bound.contains(&argument);
    let written =
        |count, values: fn(usize) -> Values| (0..count).map(|index| is_bound(Argument::Type(values(index)))).collect();
    let attributes = schema.attributes.iter().enumerate();
    Ok(Format {
        items,
        elided_attributes: attributes
            .map(|(index, field)| field.implied || is_bound(Argument::Field(Field::Attribute(index))))
            .collect(),
        operand_types_written: written(schema.operands.len(), Values::Operand),
        result_types_written: written(schema.results.len(), Values::Result),
        has_prop_dict: is_bound(Argument::PropDict),
        customs: compiler.customs,
    })
}

/// Every field of `schema`, with its name.
pub(crate) fn fields<'a>(schema: &Schema<'a>) -> Vec<(&'a str, Field)> {
    let mut all = Vec::new();
    all.extend(schema.operands.iter().zip(0..).map(|(f, i)| (f.name, Field::Operand(i))));
    all.extend(schema.attributes.iter().zip(0..).map(|(f, i)| (f.name, Field::Attribute(i))));
    all.extend(schema.regions.iter().zip(0..).map(|(f, i)| (f.name, Field::Region(i))));
    all.extend(schema.successors.iter().zip(0..).map(|(f, i)| (f.name, Field::Successor(i))));
    all.extend(schema.results.iter().zip(0..).map(|(f, i)| (f.name, Field::Result(i))));
    all
}

struct Compiler<'s, 'a> {
    schema: &'s Schema<'a>,
    spacing: Spacing,
    customs: Vec<Custom>,
    /// What the format has written so far. Types are listed by group.
    bound: Vec<Argument>,
}

impl Compiler<'_, '_> {
    /// Compiles `nodes`, of which `unit` is a unit attribute that gets no text.
    fn sequence(&mut self, nodes: &[Node<'_>], unit: Option<&Node<'_>>) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for node in nodes {
            if unit.is_some_and(|unit| std::ptr::eq(unit, node))
                && let Some(index) = self.unit_attribute(node)
            {
                self.bind(Argument::Field(Field::Attribute(index)), &node.range)?;
                items.push(Item { space: false, element: Element::SetUnit(index) });
            } else {
                items.extend(self.item(node)?);
            }
        }
        Ok(items)
    }

    fn item(&mut self, node: &Node<'_>) -> Result<Option<Item>> {
        let (space, element) = match &node.kind {
            Kind::Literal(literal) => {
                let space = self.spacing.literal(*literal);
                match *literal {
                    Literal::Keyword(text) => (space, Element::Keyword(text.into())),
                    Literal::Punctuation(text) => (space, Element::Punctuation(text)),
                    Literal::Space => (space, Element::Space),
                    Literal::Newline => (space, Element::Newline),
                    Literal::NoSpace => return Ok(None),
                }
            }
            Kind::Group { then, otherwise } => (false, self.group(node, then, otherwise)?),
            Kind::Directive { name: "oilist", arguments, .. } => {
                let clauses = arguments.iter().map(|clause| self.clause(node, clause));
                (false, Element::Oilist(clauses.collect::<Result<_>>()?))
            }
            Kind::Directive { name: name @ ("attr-dict" | "attr-dict-with-keyword"), .. } => {
                self.bind(Argument::AttrDict, &node.range)?;
                self.spacing.dictionary();
                (false, Element::AttrDict { keyword: *name != "attr-dict" })
            }
            Kind::Directive { name: "prop-dict", .. } => {
                self.bind(Argument::PropDict, &node.range)?;
                self.spacing.dictionary();
                (false, Element::PropDict)
            }
            _ => (self.spacing.value(), self.value(node)?),
        };
        Ok(Some(Item { space, element }))
    }

    /// Compiles a variable, or a directive that is spaced like one.
    fn value(&mut self, node: &Node<'_>) -> Result<Element> {
        let range = &node.range;
        let name = match node.kind {
            Kind::Variable(name) => return self.variable(name, range),
            Kind::Directive { name, .. } => name,
            Kind::Text(_) => return fail(range, "a quoted string can only be passed to `custom`"),
            _ => return fail(range, "expected a variable or a directive"),
        };
        match name {
            "operands" => self.all(self.schema.operands.len(), Field::Operand, range, Element::Operands),
            "regions" => self.all(self.schema.regions.len(), Field::Region, range, Element::Regions),
            "successors" => self.all(self.schema.successors.len(), Field::Successor, range, Element::Successors),
            "results" => fail(range, "results have only types; write `type(results)`"),
            "type" => {
                let [of] = node.exactly()?;
                Ok(Element::Type { of: self.bind_types(of)?, qualified: false })
            }
            "functional-type" => {
                let [inputs, results] = node.exactly()?;
                let inputs = self.bind_types(inputs)?;
                Ok(Element::FunctionalType { inputs, results: self.bind_types(results)? })
            }
            "qualified" => match self.value(node.exactly::<1>()?[0])? {
                Element::Type { of, .. } => Ok(Element::Type { of, qualified: true }),
                Element::Attribute { index, .. } => Ok(Element::Attribute { index, qualified: true }),
                _ => fail(range, "`qualified` takes an attribute or `type(...)`"),
            },
            "custom" => self.custom(node),
            "ref" => fail(range, "`ref` can only be passed to `custom`"),
            _ => fail(range, format!("`{name}` is not a directive here; an op has {DIRECTIVES}")),
        }
    }

    fn variable(&mut self, name: &str, range: &Range<usize>) -> Result<Element> {
        let field = self.field(name, range)?;
        self.bind(Argument::Field(field), range)?;
        Ok(match field {
            Field::Operand(index) => Element::Operand(index),
            Field::Attribute(index) => Element::Attribute { index, qualified: false },
            Field::Region(index) => Element::Region(index),
            Field::Successor(index) => Element::Successor(index),
            Field::Result(_) | Field::Parameter(_) => {
                return fail(range, format!("a result has only a type; write `type(${name})`"));
            }
        })
    }

    fn all(
        &mut self,
        count: usize,
        field: fn(usize) -> Field,
        range: &Range<usize>,
        element: Element,
    ) -> Result<Element> {
        (0..count).try_for_each(|index| self.bind(Argument::Field(field(index)), range))?;
        Ok(element)
    }

    fn custom(&mut self, node: &Node<'_>) -> Result<Element> {
        let mut arguments = Vec::new();
        for node in node.arguments()? {
            let argument = self.argument(node)?;
            match &argument {
                Argument::Text(_) => {}
                Argument::Ref(target) => {
                    if !self.parts(target).iter().all(|part| self.bound.contains(part)) {
                        return fail(&node.range, "`ref` needs something that is written earlier in the format");
                    }
                }
                _ => self.bind(argument.clone(), &node.range)?,
            }
            arguments.push(argument);
        }
        self.customs.push(Custom { name: node.custom_name()?, arguments });
        Ok(Element::Custom(self.customs.len() - 1))
    }

    fn argument(&self, node: &Node<'_>) -> Result<Argument> {
        Ok(match node.kind {
            Kind::Text(text) => Argument::Text(text.into()),
            Kind::Variable(name) => match self.field(name, &node.range)? {
                Field::Result(_) => {
                    return fail(&node.range, format!("a result has only a type; write `type(${name})`"));
                }
                field => Argument::Field(field),
            },
            Kind::Directive { name: "attr-dict", .. } => Argument::AttrDict,
            Kind::Directive { name: "prop-dict", .. } => Argument::PropDict,
            Kind::Directive { name: "type", .. } => Argument::Type(self.values(node.exactly::<1>()?[0])?),
            Kind::Directive { name: "ref", .. } => Argument::Ref(Box::new(self.argument(node.exactly::<1>()?[0])?)),
            _ => {
                return fail(
                    &node.range,
                    "`custom` takes variables, `type`, `ref`, `attr-dict`, `prop-dict` and strings",
                );
            }
        })
    }

    fn group(&mut self, node: &Node<'_>, then: &[Node<'_>], otherwise: &[Node<'_>]) -> Result<Element> {
        let (anchor_node, inverted) = find_anchor(&node.range, then, otherwise)?;
        let anchor = self.anchor_fields(anchor_node)?;
        if !anchor.iter().any(|&field| self.can_be_absent(field)) {
            return fail(
                &anchor_node.range,
                "an anchor must be able to be absent: optional, variadic, a region, or an attribute with a default",
            );
        }
        let first = then.iter().find(|node| !node.is_spacing());
        let is_detectable = |node: &Node<'_>| {
            matches!(node.kind, Kind::Literal(_) | Kind::Variable(_))
                || matches!(node.directive(), Some("custom" | "qualified"))
        };
        if !first.is_some_and(is_detectable) {
            return fail(
                &node.range,
                "an optional group must start with a literal, a variable or `custom`, \
                 by which the parser recognizes it",
            );
        }
        for inner in then.iter().chain(otherwise) {
            self.check_can_be_skipped(inner, !otherwise.is_empty())?;
        }
        let leads = [first, otherwise.first()].into_iter().flatten().any(|n| std::ptr::eq(n, anchor_node));
        let unit = (!leads).then_some(anchor_node);
        let then = self.sequence(then, unit)?;
        Ok(Element::Optional(Group { then, otherwise: self.sequence(otherwise, unit)?, anchor, inverted }))
    }

    fn clause(&mut self, oilist: &Node<'_>, nodes: &[Node<'_>]) -> Result<Clause> {
        forbid_anchors(nodes)?;
        let rest = match nodes {
            [first, rest @ ..] if matches!(first.kind, Kind::Literal(_)) && !first.is_spacing() => rest,
            _ => return fail(&oilist.range, "each clause of an `oilist` starts with a literal"),
        };
        let mut anchor = Vec::new();
        for node in rest {
            self.check_can_be_skipped(node, false)?;
            anchor.extend(self.anchor_fields(node)?);
        }
        anchor.dedup();
        let unit = if let [only] = rest { Some(only) } else { None };
        Ok(Clause { items: self.sequence(nodes, unit)?, anchor })
    }

    /// Refuses what an op needs even when the group or clause around `node` is left out.
    fn check_can_be_skipped(&self, node: &Node<'_>, has_other_branch: bool) -> Result<()> {
        if matches!(node.directive(), Some("attr-dict" | "attr-dict-with-keyword" | "prop-dict")) {
            return fail(&node.range, "a dictionary cannot be optional; it already prints nothing when empty");
        }
        if let Kind::Variable(name) = node.kind
            && let field @ (Field::Operand(_) | Field::Attribute(_)) = self.field(name, &node.range)?
            && !self.can_be_absent(field)
            && !has_other_branch
        {
            return fail(&node.range, format!("`${name}` is required, so it cannot be in a part that may be left out"));
        }
        Ok(())
    }

    /// The fields that `node` writes.
    fn anchor_fields(&self, node: &Node<'_>) -> Result<Vec<Field>> {
        let nested: Vec<&Node<'_>> = match &node.kind {
            Kind::Variable(name) => return Ok(vec![self.field(name, &node.range)?]),
            Kind::Literal(_) | Kind::Text(_) | Kind::Directive { name: "ref", .. } => Vec::new(),
            Kind::Directive { name: "operands", .. } => {
                return Ok((0..self.schema.operands.len()).map(Field::Operand).collect());
            }
            Kind::Directive { name: "results", .. } => {
                return Ok((0..self.schema.results.len()).map(Field::Result).collect());
            }
            Kind::Directive { arguments, .. } => arguments.iter().flatten().collect(),
            Kind::Group { then, otherwise } => then.iter().chain(otherwise).collect(),
        };
        let lists = nested.into_iter().map(|node| self.anchor_fields(node));
        Ok(lists.collect::<Result<Vec<_>>>()?.concat())
    }

    fn can_be_absent(&self, field: Field) -> bool {
        match field {
            Field::Operand(index) => self.schema.operands[index].arity != Arity::Single,
            Field::Result(index) => self.schema.results[index].arity != Arity::Single,
            Field::Successor(index) => self.schema.successors[index].arity != Arity::Single,
            Field::Attribute(index) => {
                let attribute = &self.schema.attributes[index];
                attribute.optional || attribute.has_default || attribute.unit
            }
            Field::Region(_) | Field::Parameter(_) => true,
        }
    }

    fn unit_attribute(&self, node: &Node<'_>) -> Option<usize> {
        let Kind::Variable(name) = node.kind else { return None };
        self.schema.attributes.iter().position(|field| field.name == name && field.unit)
    }

    fn field(&self, name: &str, range: &Range<usize>) -> Result<Field> {
        let fields = fields(self.schema);
        match fields.iter().find(|(known, _)| *known == name) {
            Some(&(_, field)) => Ok(field),
            None => {
                let names: Vec<&str> = fields.iter().map(|&(name, _)| name).collect();
                unknown_field(range, name, self.schema.name, &names)
            }
        }
    }

    fn values(&self, node: &Node<'_>) -> Result<Values> {
        match node.kind {
            Kind::Directive { name: "operands", .. } => return Ok(Values::Operands),
            Kind::Directive { name: "results", .. } => return Ok(Values::Results),
            Kind::Variable(name) => match self.field(name, &node.range)? {
                Field::Operand(index) => return Ok(Values::Operand(index)),
                Field::Result(index) => return Ok(Values::Result(index)),
                _ => {}
            },
            _ => {}
        }
        fail(&node.range, "only an operand, a result, `operands` or `results` has a type to write")
    }

    fn bind_types(&mut self, node: &Node<'_>) -> Result<Values> {
        let values = self.values(node)?;
        self.bind(Argument::Type(values), &node.range)?;
        Ok(values)
    }

    /// Splits the types of all operands or results by group.
    fn parts(&self, argument: &Argument) -> Vec<Argument> {
        let each = |count, values: fn(usize) -> Values| (0..count).map(|index| Argument::Type(values(index))).collect();
        match argument {
            Argument::Type(Values::Operands) => each(self.schema.operands.len(), Values::Operand),
            Argument::Type(Values::Results) => each(self.schema.results.len(), Values::Result),
            _ => vec![argument.clone()],
        }
    }

    fn bind(&mut self, argument: Argument, range: &Range<usize>) -> Result<()> {
        for part in self.parts(&argument) {
            if self.bound.contains(&part) {
                return fail(range, format!("{} is written twice", self.describe(&part)));
            }
            self.bound.push(part);
        }
        Ok(())
    }

    fn describe(&self, argument: &Argument) -> String {
        let name = |field| fields(self.schema).into_iter().find(|&(_, f)| f == field).map_or("", |f| f.0);
        match *argument {
            Argument::Field(field) => format!("`${}`", name(field)),
            Argument::Type(Values::Operand(i)) => format!("`type(${})`", name(Field::Operand(i))),
            Argument::Type(Values::Result(i)) => format!("`type(${})`", name(Field::Result(i))),
            Argument::PropDict => "`prop-dict`".to_owned(),
            _ => "`attr-dict`".to_owned(),
        }
    }

    fn check_complete(&self, whole: &Range<usize>) -> Result<()> {
        let require = |argument: Argument, why: &str| {
            if self.bound.contains(&argument) {
                return Ok(());
            }
            fail(whole, format!("the format lacks {}, {why}", self.describe(&argument)))
        };
        for (_, field) in fields(self.schema) {
            if !matches!(field, Field::Attribute(_) | Field::Result(_)) {
                require(Argument::Field(field), "so the op could not be read back")?;
            }
        }
        let operands = self.schema.operands.iter().zip((0..).map(Values::Operand));
        let results = self.schema.results.iter().zip((0..).map(Values::Result));
        for (_, values) in operands.chain(results).filter(|(field, _)| !field.type_known) {
            require(Argument::Type(values), "and that type is neither fixed nor inferred")?;
        }
        require(Argument::AttrDict, "which holds the attributes that have no place of their own")
    }
}
