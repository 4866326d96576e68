//! Interprets the assembly format of an op: reads its elements into a draft, in the order of the text.

use terrace_format::{Clause, Element, Format, Group, Item, Values};

use super::bindings::Draft;
use super::{Bindings, Parser};
use crate::def::{Arity, AttrSyntax, DirectiveDef, Trait, TypeDef, TypeRule, Types};
use crate::{Attr, OpState, Result};

/// An op that is being read.
struct Subject<'a> {
    format: &'a Format,
    directives: &'a [DirectiveDef],
    state: &'a mut OpState,
    draft: &'a mut Draft,
}

impl Parser<'_, '_> {
    /// Reads what follows the name of an op that has a format. Says whether that gave the types of its results.
    #[inline]
    pub(super) fn formatted_op(
        &mut self,
        state: &mut OpState,
        directives: &[DirectiveDef],
        rules: &[TypeRule],
    ) -> Result<bool> {
        let format = state.def.format().expect("the op has a format");
        let mut draft = self.drafts.pop().unwrap_or_default();
        draft.reset(state.def);
        self.items(&format.items, &mut Subject { format, directives, state, draft: &mut draft })?;
        let has_types = self.assemble(state, &mut draft, format, rules)?;
        self.drafts.push(draft);
        Ok(has_types)
    }

    fn items(&mut self, items: &[Item], op: &mut Subject) -> Result<()> {
        let def = op.state.def;
        for item in items {
            match item.element {
                Element::Keyword(ref text) => self.expect(text)?,
                Element::Punctuation(",") => self.expect(",")?,
                Element::Punctuation(":") => self.expect(":")?,
                Element::Punctuation(text) => self.expect(text)?,
                Element::Space | Element::Newline => {}
                Element::Operand(field) => {
                    self.operand_field(op.draft, Values::Operand(field), def.operands[field].arity)?
                }
                Element::Operands => self.operand_field(op.draft, Values::Operands, Arity::Variadic)?,
                Element::Attribute { index, qualified } => self.attr_field(op.state, index, qualified)?,
                Element::SetUnit(slot) => op.state.slots[slot] = Some(Attr::UNIT),
                Element::Region(field) => self.region_field(op, field)?,
                Element::Regions => self.all_regions(op)?,
                Element::Successor(field) => self.successor_field(op, field, def.successors[field].variadic)?,
                Element::Successors => self.successor_field(op, 0, true)?,
                Element::Type { of, qualified } => self.type_field(op, of, qualified)?,
                Element::FunctionalType { inputs, results } => self.functional_type(op.draft, inputs, results)?,
                Element::AttrDict { keyword: false } => self.attr_dict(op.state)?,
                Element::AttrDict { keyword: true } => self.attr_dict_with_keyword(op.state)?,
                Element::PropDict => self.properties(op.state)?,
                Element::Custom(index) => self.directive(op, index)?,
                Element::Optional(ref group) => self.optional_group(op, group)?,
                Element::Oilist(ref clauses) => self.oilist(op, clauses)?,
            }
        }
        Ok(())
    }

    fn directive(&mut self, op: &mut Subject, index: usize) -> Result<()> {
        let mut bindings = Bindings::of_op(&op.format.customs[index].arguments, &mut op.state.slots, op.draft);
        (op.directives[index].parse)(self, &mut bindings)
    }

    #[inline]
    fn optional_group(&mut self, op: &mut Subject, group: &Group) -> Result<()> {
        let first = group.then.iter().position(|item| !matches!(item.element, Element::Space | Element::Newline));
        let mut rest = &group.then[first.unwrap_or_default()..];
        let present = if let Element::Custom(index) = rest[0].element {
            // A directive that starts a group says that it is absent by reading nothing.
            let before = self.lexer.offset();
            self.directive(op, index)?;
            rest = &rest[1..];
            self.lexer.offset() != before
        } else {
            self.at_element(&rest[0].element, op.state) && !self.is_left_to_next_op(rest, op.state)
        };
        let items = if present { rest } else { &group.otherwise };
        if items.is_empty() { Ok(()) } else { self.items(items, op) }
    }

    /// Whether `group` starts with an optional operand and a colon, while the name that is next starts the results of
    /// another op. That is how an op without its last operand, such as a bare `vector.print`, is followed.
    #[inline]
    fn is_left_to_next_op(&self, group: &[Item], state: &OpState) -> bool {
        let [Item { element: Element::Operand(field), .. }, Item { element: Element::Punctuation(":"), .. }, ..] =
            group
        else {
            return false;
        };
        let ahead = |distance| self.lexer.ahead(distance);
        let is_in_results = |&distance: &usize| match ahead(distance) {
            b':' => ahead(distance + 1).is_ascii_digit(),
            byte => byte.is_ascii_alphanumeric() || b"%_$.-, \t".contains(&byte),
        };
        state.def.operands[*field].arity == Arity::Optional && ahead((0..).take_while(is_in_results).count()) == b'='
    }

    #[inline(always)]
    fn at_element(&self, element: &Element, state: &OpState) -> bool {
        match *element {
            Element::Keyword(ref text) => self.at(text),
            Element::Punctuation(text) => self.at(text),
            Element::Operand(field) if state.def.operands[field].arity == Arity::VariadicOfVariadic => self.at("("),
            Element::Operand(_) | Element::Operands => self.at("%"),
            Element::Attribute { index, qualified } => {
                self.at_attr_field(state.def.attrs[index].spec.syntax, qualified)
            }
            Element::Region(_) | Element::Regions => self.at("{"),
            Element::Successor(_) | Element::Successors => self.at("^"),
            _ => self.at_type(),
        }
    }

    fn oilist(&mut self, op: &mut Subject, clauses: &[Clause]) -> Result<()> {
        let mut seen = smallvec::SmallVec::<[usize; 8]>::new();
        while let Some(next) = clauses.iter().position(|clause| self.at_element(&clause.items[0].element, op.state)) {
            if seen.contains(&next) {
                let name = self.lexer.describe_next().replace('\'', "`");
                let rule = "clause can appear at most once in the expansion of the oilist directive";
                return Err(self.error_at(op.state.loc, format_args!("{name} {rule}")));
            }
            seen.push(next);
            self.items(&clauses[next].items, op)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn operand_field(&mut self, draft: &mut Draft, of: Values, arity: Arity) -> Result<()> {
        let start = draft.operands.len();
        let mut add = |p: &mut Self| p.operand().map(|operand| draft.operands.push(operand));
        match (arity, of) {
            (Arity::VariadicOfVariadic, Values::Operand(field)) => {
                let lists = if self.at("(") { self.list(|p| p.operands_in("(", ")"))? } else { Vec::new() };
                draft.set_operand_lists(field, lists);
            }
            (Arity::Optional | Arity::Variadic, _) if !self.at("%") => {}
            (Arity::Variadic, _) => self.each(add)?,
            _ => add(self)?,
        }
        draft.bind_operands(of, start..draft.operands.len());
        Ok(())
    }

    fn at_attr_field(&self, syntax: AttrSyntax, qualified: bool) -> bool {
        match syntax {
            AttrSyntax::List(_) => self.at("["),
            AttrSyntax::Dialect(_) if qualified => self.at("#"),
            _ => self.at_field(syntax),
        }
    }

    fn attr_field(&mut self, state: &mut OpState, slot: usize, qualified: bool) -> Result<()> {
        let field = &state.def.attrs[slot];
        let syntax = field.spec.syntax;
        let may_be_absent = field.optional || field.default.is_some();
        if may_be_absent && !self.at_attr_field(syntax, qualified) && !self.at_unusual_attr(syntax) {
            return Ok(());
        }
        state.slots[slot] = Some(match syntax {
            AttrSyntax::List(_) => self.attr()?,
            _ => self.field_attr(syntax)?,
        });
        Ok(())
    }

    /// Whether what is next must be an attribute in `syntax`, though it could not start an optional group.
    fn at_unusual_attr(&self, syntax: AttrSyntax) -> bool {
        self.at("#") || self.at("array") || (matches!(syntax, AttrSyntax::Any) && self.at("{") && self.after_operator())
    }

    /// Whether the previous token opens or assigns something, so that a `{` starts neither a region nor `attr-dict`.
    fn after_operator(&self) -> bool {
        matches!(self.lexer.byte_at(self.lexer.end_of_previous_token().wrapping_sub(1)), b'(' | b'=' | b'<' | b'[')
    }

    #[inline]
    fn type_field(&mut self, op: &mut Subject, of: Values, qualified: bool) -> Result<()> {
        let (def, draft) = (op.state.def, &mut *op.draft);
        let field = match of {
            Values::Operand(field) => Some(&def.operands[field]),
            Values::Result(field) => Some(&def.results[field]),
            Values::Operands | Values::Results => None,
        };
        let stripped: Option<&TypeDef> = field.and_then(|field| field.constraint.dialect_type).filter(|_| !qualified);
        let start = draft.types.len();
        let mut add = |p: &mut Self| p.ty().map(|ty| draft.types.push(ty));
        match (field.map_or(Arity::Variadic, |field| field.arity), stripped) {
            (Arity::Single, None) => add(self)?,
            (Arity::Single, Some(def)) => self.stripped_type(def).map(|ty| draft.types.push(ty))?,
            _ if !self.at_type() => {}
            (Arity::Optional, _) => add(self)?,
            (Arity::Variadic, _) => self.each(add)?,
            (Arity::VariadicOfVariadic, _) => self.each(|p| p.each_in("(", ")", "", &mut add))?,
        }
        draft.bind_types(of, start..draft.types.len());
        Ok(())
    }

    fn functional_type(&mut self, draft: &mut Draft, inputs: Values, results: Values) -> Result<()> {
        let (mut input_types, mut result_types) = (Types::new(), Types::new());
        self.function_type_into(&mut input_types, &mut result_types)?;
        draft.set_types(inputs, input_types.iter().copied());
        draft.set_types(results, result_types.iter().copied());
        Ok(())
    }

    fn region_field(&mut self, op: &mut Subject, field: usize) -> Result<()> {
        match op.state.def.regions[field].variadic {
            true if self.at("{") => self.each(|p| p.add_region(op, field)),
            true => Ok(()),
            false => self.add_region(op, field),
        }
    }

    fn all_regions(&mut self, op: &mut Subject) -> Result<()> {
        let last = op.state.def.regions.len().saturating_sub(1);
        if self.at("{") { self.each(|p| p.add_region(op, op.draft.regions.len().min(last))) } else { Ok(()) }
    }

    fn add_region(&mut self, op: &mut Subject, field: usize) -> Result<()> {
        let (def, region) = (op.state.def, self.region()?);
        if def.implicit_terminator.is_some() || def.traits.has(Trait::SingleBlock) {
            self.ensure_terminator(region);
        }
        op.draft.regions.push((field, region));
        Ok(())
    }

    fn successor_field(&mut self, op: &mut Subject, field: usize, variadic: bool) -> Result<()> {
        let mut add = |p: &mut Self| p.successor().map(|block| op.draft.successors.push((field, block)));
        match variadic {
            true if self.at("^") => self.each(add),
            true => Ok(()),
            false => add(self),
        }
    }
}
