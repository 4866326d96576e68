//! Interprets the format of a type or attribute.

use smallvec::SmallVec;
use terrace_format::{Item, ParameterElement, ParameterFormat};

use super::{Bindings, Parser};
use crate::def::{AttrField, AttrSyntax, DirectiveDef, ParamDef, ParamText, Parametric};
use crate::did_you_mean;
use crate::{Attr, Result};

/// A type or attribute that is being read.
struct Instance<'a> {
    format: &'a ParameterFormat,
    directives: &'a [DirectiveDef],
    fields: &'a [AttrField],
    params: SmallVec<[Option<Attr>; 8]>,
}

impl Instance<'_> {
    fn is_required(&self, index: usize) -> bool {
        !self.fields[index].optional && self.fields[index].default.is_none()
    }
}

fn is_spacing(item: &Item<ParameterElement>) -> bool {
    matches!(item.element, ParameterElement::Space | ParameterElement::Newline)
}

impl Parser<'_, '_> {
    /// Reads what follows the name of a type or attribute, and does not verify it.
    pub(super) fn parameters_of<H: Parametric>(&mut self, def: &'static ParamDef<H>) -> Result<H> {
        self.nested(|p| match def.text {
            ParamText::Custom { parse, .. } => parse(p),
            ParamText::Format { directives, .. } => {
                let format = def.format().expect("the definition has a format");
                let params = SmallVec::from_elem(None, def.params.len());
                let mut instance = Instance { format, directives, fields: def.params, params };
                p.parameter_items(&format.items, &mut instance)?;
                Ok(def.instance(p, &instance.params))
            }
        })
    }

    /// Whether the parameters of `def` are next. Hand-written ones are taken to start with `<`.
    pub(super) fn at_parameters<H: Parametric>(&self, def: &ParamDef<H>) -> bool {
        def.format().map_or(self.at("<"), |format| self.at_parameter_items(&format.items, def.params))
    }

    fn at_parameter_items(&self, items: &[Item<ParameterElement>], fields: &[AttrField]) -> bool {
        let at_parameter = |index: usize| self.at_field(fields[index].spec.syntax);
        items.iter().find(|item| !is_spacing(item)).is_some_and(|first| match &first.element {
            ParameterElement::Keyword(text) => self.at(text),
            ParameterElement::Punctuation(text) => self.at(text),
            &ParameterElement::Parameter { qualified: true, .. } => self.at_attr(),
            &ParameterElement::Parameter { index, .. } => at_parameter(index),
            ParameterElement::Params(indices) => indices.iter().any(|&index| at_parameter(index)),
            ParameterElement::Struct(entries) => entries.iter().any(|entry| self.at(fields[entry.0].name)),
            ParameterElement::Optional(group) => self.at_parameter_items(&group.then, fields),
            ParameterElement::Custom(_) | ParameterElement::Space | ParameterElement::Newline => self.at("<"),
        })
    }

    fn parameter_items(&mut self, items: &[Item<ParameterElement>], instance: &mut Instance) -> Result<()> {
        items.iter().try_for_each(|item| self.parameter_element(&item.element, instance))
    }

    fn parameter_element(&mut self, element: &ParameterElement, instance: &mut Instance) -> Result<()> {
        match *element {
            ParameterElement::Keyword(ref text) => self.expect(text),
            ParameterElement::Punctuation(text) => self.expect(text),
            ParameterElement::Space | ParameterElement::Newline => Ok(()),
            ParameterElement::Parameter { index, qualified } => {
                let syntax = if qualified { AttrSyntax::Any } else { instance.fields[index].spec.syntax };
                if instance.is_required(index) || self.at_field(syntax) || self.at("{") {
                    self.parameter(instance, index, qualified)?;
                }
                Ok(())
            }
            ParameterElement::Params(ref indices) => self.positional_parameters(indices, instance),
            ParameterElement::Struct(ref entries) => self.named_parameters(entries, instance),
            ParameterElement::Custom(index) => {
                let mut bindings =
                    Bindings::of_parameters(&instance.format.customs[index].arguments, &mut instance.params);
                (instance.directives[index].parse)(self, &mut bindings)
            }
            ParameterElement::Optional(ref group) => {
                let first = group.then.iter().position(|item| !is_spacing(item)).unwrap_or_default();
                let mut rest = &group.then[first..];
                let present = if let ParameterElement::Custom(_) = rest[0].element {
                    let before = self.lexer.offset();
                    self.parameter_element(&rest[0].element, instance)?;
                    rest = &rest[1..];
                    self.lexer.offset() != before
                } else {
                    self.at_parameter_items(rest, instance.fields)
                };
                self.parameter_items(if present { rest } else { &group.otherwise }, instance)
            }
        }
    }

    fn parameter(&mut self, instance: &mut Instance, index: usize, qualified: bool) -> Result<()> {
        instance.params[index] = Some(match instance.fields[index].spec.syntax {
            AttrSyntax::List(_) if qualified => self.list_attr(AttrSyntax::Any)?,
            _ if qualified => self.attr()?,
            syntax => self.field_attr(syntax)?,
        });
        Ok(())
    }

    /// Reads the parameters at `indices` with commas between them. Optional ones may be left out.
    fn positional_parameters(&mut self, indices: &[usize], instance: &mut Instance) -> Result<()> {
        let mut comma_is_due = false;
        for (position, &index) in indices.iter().enumerate() {
            if std::mem::take(&mut comma_is_due) && !self.eat(",") {
                let complete = !indices[position..].iter().any(|&index| instance.is_required(index));
                return if complete { Ok(()) } else { self.expect(",") };
            }
            if instance.is_required(index) || self.at_field(instance.fields[index].spec.syntax) {
                self.parameter(instance, index, false)?;
                comma_is_due = true;
            }
        }
        Ok(())
    }

    /// Reads `name = value` pairs in any order.
    fn named_parameters(&mut self, entries: &[(usize, ParameterElement)], instance: &mut Instance) -> Result<()> {
        let fields = instance.fields;
        let mut more = self.peek_keyword().is_some();
        while more {
            let (offset, key) = (self.lexer.offset(), self.keyword()?);
            let entry =
                entries.iter().find(|(index, _)| fields[*index].name == key && instance.params[*index].is_none());
            let Some((index, value)) = entry else {
                let hint =
                    did_you_mean(key, entries.iter().map(|entry| fields[entry.0].name).filter(|&name| name != key));
                return Err(self.fail(offset, format!("duplicate or unknown struct parameter name: {key}{hint}")));
            };
            self.expect("=")?;
            match *value {
                ParameterElement::Parameter { qualified, .. } => self.parameter(instance, *index, qualified)?,
                _ => self.parameter_element(value, instance)?,
            }
            more = entries.iter().any(|entry| instance.params[entry.0].is_none()) && self.eat(",");
        }
        match entries.iter().find(|entry| instance.is_required(entry.0) && instance.params[entry.0].is_none()) {
            Some(entry) => {
                let message = format!("struct is missing required parameter: {}", fields[entry.0].name);
                Err(self.fail(self.lexer.offset(), message))
            }
            None => Ok(()),
        }
    }
}
