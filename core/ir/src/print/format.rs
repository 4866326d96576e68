//! Writes an op by interpreting its assembly format.

use terrace_format::{Element, Field, Format, Item, Values};

use super::arguments::{Arguments, Source};
use super::{Printer, dictionary::Entries};
use crate::def::{Arity, AttrSyntax, DirectiveDef, OpDef};
use crate::{Attr, Block, Ir, Op, Region, Results, Value};

/// An op with what its format needs of it, looked up once.
pub(super) struct Subject<'a> {
    pub(super) ir: &'a Ir<'a>,
    pub(super) op: Op,
    def: &'static OpDef,
    format: &'static Format,
    directives: &'static [DirectiveDef],
    operands: &'a [Value],
    pub(super) slots: &'a [Option<Attr>],
    /// Whether each operand field holds one value.
    is_plain: bool,
}

/// The values that a `type` directive stands for.
pub(super) enum Typed<'a> {
    Operands(&'a [Value]),
    Results(Results),
}

impl Typed<'_> {
    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |position| match self {
            Self::Operands(values) => values.get(position).copied(),
            Self::Results(results) => results.get(position),
        })
    }
}

/// The items of the `index`th of `fields` fields, of which only the last may hold several.
fn trailing_group<T>(items: &[T], fields: usize, index: usize) -> &[T] {
    if index + 1 == fields { items.get(index..) } else { items.get(index..=index) }.unwrap_or_default()
}

impl<'a> Subject<'a> {
    #[inline]
    pub(super) fn operands(&self, group: usize) -> &'a [Value] {
        if self.is_plain {
            return self.operands.get(group..=group).unwrap_or_default();
        }
        &self.operands[self.def.operand_range(self.ir, self.slots, self.operands.len(), group)]
    }

    #[inline]
    fn results(&self, group: usize) -> Results {
        if self.def.results.len() == 1 { self.op.results(self.ir) } else { self.op.result_group(self.ir, group) }
    }

    pub(super) fn regions(&self, group: usize) -> &'a [Region] {
        trailing_group(self.op.regions(self.ir), self.def.regions.len(), group)
    }

    pub(super) fn successors(&self, group: usize) -> &'a [Block] {
        trailing_group(self.op.successors(self.ir), self.def.successors.len(), group)
    }

    #[inline]
    pub(super) fn typed(&self, values: Values) -> Typed<'a> {
        match values {
            Values::Operand(group) => Typed::Operands(self.operands(group)),
            Values::Operands => Typed::Operands(self.operands),
            Values::Result(group) => Typed::Results(self.results(group)),
            Values::Results => Typed::Results(self.op.results(self.ir)),
        }
    }

    fn is_default(&self, slot: usize, value: Attr) -> bool {
        self.def.attrs[slot].default.is_some() && self.ir.default_slots(self.def)[slot] == Some(value)
    }

    fn any_is_present(&self, fields: &[Field]) -> bool {
        fields.iter().any(|&field| match field {
            Field::Operand(group) if self.def.operands[group].arity == Arity::VariadicOfVariadic => {
                !self.def.operands[group].list_sizes(self.ir, self.slots).is_empty()
            }
            Field::Operand(group) => !self.operands(group).is_empty(),
            Field::Result(group) => !self.results(group).is_empty(),
            Field::Attribute(slot) => self.slots[slot].is_some_and(|value| !self.is_default(slot, value)),
            Field::Region(group) => self.regions(group).iter().any(|region| !region.is_empty(self.ir)),
            Field::Successor(group) => !self.successors(group).is_empty(),
            Field::Parameter(_) => false,
        })
    }

    /// Whether a dictionary has to hold the attribute.
    fn is_unwritten(&self, slot: usize, value: Attr) -> bool {
        !self.format.elided_attributes[slot] && !self.is_default(slot, value)
    }
}

impl<'a> Printer<'a> {
    pub(super) fn format(&mut self, op: Op, directives: &'static [DirectiveDef]) {
        let ir = self.ir();
        let def = op.def(ir);
        let Some(format) = def.format() else { return };
        let is_plain = def.operands.iter().all(|field| field.arity == Arity::Single);
        let (operands, slots) = (op.operands(ir), op.slots(ir));
        self.items(&format.items, &Subject { ir, op, def, format, directives, operands, slots, is_plain });
    }

    fn items(&mut self, items: &[Item], subject: &Subject<'a>) -> &mut Self {
        let (ir, op, def) = (subject.ir, subject.op, subject.def);
        for item in items {
            self.text_if(item.space, " ");
            match item.element {
                Element::Keyword(ref text) => self.text(text),
                Element::Punctuation(text) => self.punctuation(text),
                Element::Space => self.text(" "),
                Element::Newline => self.newline(),
                Element::Operand(group) if def.operands[group].arity == Arity::VariadicOfVariadic => {
                    self.list(op.operand_lists(ir, group), |p, list| p.text("(").values(list).text(")"))
                }
                Element::Operand(group) => self.values(subject.operands(group)),
                Element::Operands => self.values(subject.operands),
                Element::Attribute { index, qualified } => match op.slot_or_default(ir, index) {
                    Some(attr) if qualified => self.attr(attr),
                    Some(attr) => self.op_attr(attr, def.attrs[index].spec.syntax),
                    None => continue,
                },
                Element::SetUnit(_) => continue,
                Element::Region(group) => self.list(subject.regions(group), |p, &region| p.region(region)),
                Element::Regions => self.list(op.regions(ir), |p, &region| p.region(region)),
                Element::Successor(group) => self.list(subject.successors(group), |p, &block| p.successor(block)),
                Element::Successors => self.list(op.successors(ir), |p, &block| p.successor(block)),
                Element::Type { of, qualified } => self.type_directive(subject, of, qualified),
                Element::FunctionalType { inputs, results } => {
                    let (inputs, results) = (subject.typed(inputs), subject.typed(results));
                    self.functional_type(inputs.iter().map(|v| v.ty(ir)), results.iter().map(|v| v.ty(ir)))
                }
                Element::AttrDict { keyword } => self.format_attr_dict(subject, keyword),
                Element::PropDict => {
                    let entries = self.inherent_entries(op, |slot, value| subject.is_unwritten(slot, value));
                    self.entries(" <{", &entries, "}>")
                }
                Element::Custom(index) => {
                    let (list, source) = (&subject.format.customs[index].arguments, Source::Op(subject));
                    (subject.directives[index].print)(self, &Arguments { ctx: self.ctx, list, source });
                    &mut *self
                }
                Element::Optional(ref group) => {
                    let takes_first = subject.any_is_present(&group.anchor) != group.inverted;
                    match if takes_first { &group.then } else { &group.otherwise }.as_slice() {
                        [] => continue,
                        branch => self.items(branch, subject),
                    }
                }
                Element::Oilist(ref clauses) => {
                    let present = clauses.iter().filter(|clause| subject.any_is_present(&clause.anchor));
                    present.fold(&mut *self, |p, clause| p.items(&clause.items, subject))
                }
            };
        }
        self
    }

    /// Writes punctuation, most of which is too short to be worth a call to copy it.
    #[inline]
    fn punctuation(&mut self, text: &str) -> &mut Self {
        text.bytes().for_each(|byte| super::text::push_ascii(&mut self.out, byte));
        self
    }

    fn type_directive(&mut self, subject: &Subject<'a>, of: Values, qualified: bool) -> &mut Self {
        let (ir, def) = (subject.ir, subject.def);
        let field = match of {
            Values::Operand(group) if def.operands[group].arity == Arity::VariadicOfVariadic => {
                return self.list(subject.op.operand_lists(ir, group), |p, list| p.text("(").types_of(list).text(")"));
            }
            Values::Operand(group) => Some(&def.operands[group]),
            Values::Result(group) => Some(&def.results[group]),
            Values::Operands | Values::Results => None,
        };
        let strips =
            |field: &crate::def::ValueField| field.arity == Arity::Single && field.constraint.dialect_type.is_some();
        let is_stripped = !qualified && field.is_some_and(strips);
        let values = subject.typed(of);
        self.list(
            values.iter(),
            |p, value| if is_stripped { p.stripped_type(value.ty(ir)) } else { p.ty(value.ty(ir)) },
        )
    }

    #[inline]
    fn format_attr_dict(&mut self, subject: &Subject<'a>, keyword: bool) -> &mut Self {
        let is_unwritten = |slot, value| !subject.format.has_prop_dict && subject.is_unwritten(slot, value);
        let has_inherent =
            subject.slots.iter().zip(0..).any(|(value, slot)| value.is_some_and(|v| is_unwritten(slot, v)));
        if !has_inherent && subject.op.extra_attrs(subject.ir) == Attr::EMPTY_DICTIONARY {
            return self;
        }
        let mut entries: Entries = self.inherent_entries(subject.op, is_unwritten);
        self.add_extra_entries(subject.op, &mut entries);
        self.entries(if keyword { " attributes {" } else { " {" }, &entries, "}")
    }

    fn op_attr(&mut self, attr: Attr, syntax: AttrSyntax) -> &mut Self {
        match syntax {
            AttrSyntax::List(_) => self.attr(attr),
            // Where an op's format holds a plain set of flags, only a single one goes without quotes.
            AttrSyntax::Enum(def) => match def.decode(self.ctx, attr) {
                Some(bits) if def.separator.is_some() && bits.count_ones() > 1 => {
                    self.text("\"").enum_keywords(def, bits).text("\"")
                }
                _ => self.field(attr, syntax),
            },
            _ => self.field(attr, syntax),
        }
    }
}
