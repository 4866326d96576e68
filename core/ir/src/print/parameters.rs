//! The types and attributes of dialects, and the fields that formats write.

use terrace_format::{Field, Item, ParameterElement, ParameterFormat};

use super::Printer;
use super::arguments::{Arguments, Source};
use crate::def::{AttrField, AttrSyntax, DirectiveDef, EnumDef, Enumeration, Flags, ParamDef, ParamText, Parametric};
use crate::{Attr, Name};

/// A type or attribute with its format.
struct Instance<'a> {
    format: &'a ParameterFormat,
    directives: &'a [DirectiveDef],
    fields: &'a [AttrField],
    params: &'a [Option<Attr>],
}

/// Whether `text` can follow `#dialect.`, and so needs no `#dialect<...>` around it.
fn is_pretty(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && (rest.is_empty() || (rest.starts_with('<') && rest.ends_with('>')))
}

impl<'a> Printer<'a> {
    /// Writes the keyword of a case.
    pub fn enum_case<E: Enumeration>(&mut self, case: E) -> &mut Self {
        self.keyword_or_string(case.keyword())
    }

    /// Writes the keywords of a set of flags, with the enum's separator between them.
    pub fn flags<E: Enumeration>(&mut self, flags: Flags<E>) -> &mut Self {
        self.enum_keywords(E::DEF, flags.bits())
    }

    /// Writes what follows the name of a dialect's type or attribute, even if it has an alias. Others write nothing.
    pub fn parameters<H: Parametric>(&mut self, handle: H) -> &mut Self {
        match handle.as_params(self.ctx) {
            Some((def, params)) => self.instance(def, handle, params),
            None => self,
        }
    }

    /// Writes the parameters of `handle`, and says whether that came to any text.
    pub(super) fn stripped<H: Parametric>(&mut self, handle: H) -> bool {
        let before = (self.out.len(), self.aliases.holes.len());
        self.one_level(|p| _ = p.parameters(handle));
        before != (self.out.len(), self.aliases.holes.len())
    }

    pub(super) fn qualified<H: Parametric>(
        &mut self,
        sigil: &str,
        def: &'static ParamDef<H>,
        handle: H,
        params: &'a [Option<Attr>],
    ) -> &mut Self {
        let dot = self.text(sigil).out.len() + def.dialect.name.len();
        self.text(def.name).instance(def, handle, params).enclose_unless_pretty(dot)
    }

    pub(super) fn opaque(&mut self, sigil: &str, dialect: Name, text: Name) -> &mut Self {
        let ctx = self.ctx;
        let dot = self.text(sigil).text(dialect.as_str(ctx)).out.len();
        self.text(".").text(&String::from_utf8_lossy(text.bytes(ctx))).enclose_unless_pretty(dot)
    }

    /// Turns the `#dialect.text` whose dot is at `dot` into `#dialect<text>` if the parser could not find its end.
    fn enclose_unless_pretty(&mut self, dot: usize) -> &mut Self {
        if is_pretty(&self.out[dot + 1..]) {
            return self;
        }
        self.out.replace_range(dot..=dot, "<");
        self.text(">")
    }

    pub(super) fn enum_keywords(&mut self, def: &EnumDef, bits: u64) -> &mut Self {
        for (position, keyword) in def.keywords(bits).enumerate() {
            self.text_if(position != 0, def.separator.unwrap_or_default()).keyword_or_string(keyword);
        }
        self
    }

    /// Writes an attribute without what its field already tells.
    pub(super) fn field(&mut self, attr: Attr, syntax: AttrSyntax) -> &mut Self {
        let ctx = self.ctx;
        match syntax {
            AttrSyntax::Number(_) | AttrSyntax::String => self.attr_without_type(attr),
            AttrSyntax::DenseArray(_) | AttrSyntax::Dialect(_) => self.stripped_attr(attr),
            AttrSyntax::Keyword if let Some(name) = attr.as_name(ctx) => self.name(name),
            AttrSyntax::SymbolName if let Some(name) = attr.as_name(ctx) => self.symbol(name),
            AttrSyntax::Type(Some(_)) if let Some(ty) = attr.as_type(ctx) => self.stripped_type(ty),
            AttrSyntax::Type(None) if let Some(ty) = attr.as_type(ctx) => self.ty(ty),
            AttrSyntax::Enum(def) if let Some(bits) = def.decode(ctx, attr) => self.enum_keywords(def, bits),
            AttrSyntax::List(item) if let Some(items) = attr.as_array(ctx) => {
                self.list(items, |p, &attr| p.field(attr, item.syntax))
            }
            _ => self.attr(attr),
        }
    }

    fn instance<H: Parametric>(
        &mut self,
        def: &'static ParamDef<H>,
        handle: H,
        params: &'a [Option<Attr>],
    ) -> &mut Self {
        match def.text {
            ParamText::Custom { print, .. } => print(self, handle),
            ParamText::Format { directives, .. } => {
                if let Some(format) = def.format() {
                    self.parameter_items(&format.items, &Instance { format, directives, fields: def.params, params });
                }
            }
        }
        self
    }

    fn is_present(&self, instance: &Instance, index: usize) -> bool {
        let default = instance.fields[index].default;
        instance.params[index].is_some_and(|value| default.is_none_or(|default| default(self.ctx) != value))
    }

    fn parameter_items(&mut self, items: &[Item<ParameterElement>], instance: &Instance<'a>) -> &mut Self {
        for item in items {
            let has_text = match &item.element {
                &ParameterElement::Parameter { index, .. } => self.is_present(instance, index),
                ParameterElement::Params(indices) => indices.iter().any(|&index| self.is_present(instance, index)),
                ParameterElement::Struct(entries) => entries.iter().any(|entry| self.is_present(instance, entry.0)),
                _ => true,
            };
            if has_text {
                self.text_if(item.space, " ").parameter_element(&item.element, instance);
            }
        }
        self
    }

    fn parameter_element(&mut self, element: &ParameterElement, instance: &Instance<'a>) -> &mut Self {
        match *element {
            ParameterElement::Keyword(ref text) => self.text(text),
            ParameterElement::Punctuation(text) => self.text(text),
            ParameterElement::Space => self.text(" "),
            ParameterElement::Newline => self.newline(),
            ParameterElement::Parameter { index, qualified } => self.parameter(instance, index, qualified),
            ParameterElement::Params(ref indices) => {
                let present: Vec<_> = indices.iter().filter(|&&index| self.is_present(instance, index)).collect();
                self.list(present, |p, &index| p.parameter(instance, index, false))
            }
            ParameterElement::Struct(ref entries) => {
                let present: Vec<_> = entries.iter().filter(|entry| self.is_present(instance, entry.0)).collect();
                self.list(present, |p, (index, value)| {
                    p.text(instance.fields[*index].name).text(" = ").parameter_element(value, instance)
                })
            }
            ParameterElement::Custom(index) => {
                let (list, source) = (&instance.format.customs[index].arguments, Source::Params(instance.params));
                (instance.directives[index].print)(self, &Arguments { ctx: self.ctx, list, source });
                self
            }
            ParameterElement::Optional(ref group) => {
                let is_present = |&field: &Field| matches!(field, Field::Parameter(i) if self.is_present(instance, i));
                let takes_first = group.anchor.iter().any(is_present) != group.inverted;
                self.parameter_items(if takes_first { &group.then } else { &group.otherwise }, instance)
            }
        }
    }

    fn parameter(&mut self, instance: &Instance, index: usize, qualified: bool) -> &mut Self {
        let Some(value) = instance.params[index] else { return self };
        match instance.fields[index].spec.syntax {
            AttrSyntax::List(_) if qualified => {
                self.list(value.as_array(self.ctx).unwrap_or_default(), |p, &item| p.attr(item))
            }
            _ if qualified => self.attr(value),
            syntax => self.field(value, syntax),
        }
    }
}
