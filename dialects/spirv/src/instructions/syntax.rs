//! Reading and writing the ops of instructions.
//!
//! The regular syntax is `spirv.Name(%a, %b) {attributes} : (types) -> type`. An op that has a template, and fits it,
//! is written as the template says. No template starts with a parenthesis.

use smallvec::SmallVec;
use terrace_ir::prelude::*;

use super::template::{Item, Known, Needs, Template, derive};
use super::{Instruction, Part};
use crate::enums::{Kind, STORAGE_CLASS};
use crate::{PointerType, storage_class};

impl Instruction {
    #[inline]
    fn template(&self) -> Option<&'static Template> {
        let family = self.family.filter(|family| !family.template.is_empty())?;
        Some(family.compiled.get_or_init(|| Template::compile(family.template, family.types)))
    }

    /// What the attribute in `slot` stands for; `None` for an alignment.
    fn part_in(&self, slot: usize) -> Option<Part> {
        self.parts.iter().map(|part| part.0).find(|part| match *part {
            Part::IdCase(_, own) | Part::Case(_, own) | Part::IdType(own) | Part::Literals(own) => own == slot,
            _ => false,
        })
    }

    fn kind_in(&self, slot: usize) -> Option<&'static Kind> {
        if let Part::IdCase(kind, _) | Part::Case(kind, _) = self.part_in(slot)? { Some(kind) } else { None }
    }
}

pub(super) fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
    let instruction = Instruction::of(state.def).expect("the op is an instruction");
    if let Some(template) = instruction.template().filter(|_| !parser.at("(")) {
        let mut reading = Reading { instruction, template, state, read: Read::default() };
        reading.items(parser, &template.items)?;
        return reading.finish(parser);
    }
    let operands = parser.operands_in("(", ")")?;
    parser.attr_dict(state)?;
    parser.expect(":")?;
    let (inputs, results) = parser.function_type()?;
    state.types = results;
    parser.add_operands(state, &operands, &inputs)
}

#[derive(Default)]
struct Read {
    operands: SmallVec<[Option<Unresolved>; 4]>,
    types: SmallVec<[Option<Type>; 4]>,
    classes: [Option<u32>; 2],
    pointee: Option<Type>,
    result: Option<Type>,
    implies_class: bool,
}

struct Reading<'a> {
    instruction: &'static Instruction,
    template: &'static Template,
    state: &'a mut OpState,
    read: Read,
}

#[inline]
fn put<T: Copy>(list: &mut SmallVec<[Option<T>; 4]>, position: usize, item: T) {
    while list.len() < position {
        list.push(None);
    }
    if position == list.len() { list.push(Some(item)) } else { list[position] = Some(item) }
}

impl Reading<'_> {
    fn items(&mut self, parser: &mut Parser, items: &[Item]) -> Result<()> {
        let named = self.template.named;
        for item in items {
            let read = &mut self.read;
            match *item {
                Item::Text(_, ref tokens) => tokens.iter().try_for_each(|token| parser.expect(token))?,
                Item::Operand(position) => put(&mut read.operands, position, parser.operand()?),
                Item::Rest => {
                    parser.operands()?.into_iter().zip(named..).for_each(|(it, at)| put(&mut read.operands, at, it))
                }
                Item::Type(position) => put(&mut read.types, position, parser.ty()?),
                Item::RestTypes if read.operands.len() == named => {}
                Item::RestTypes => {
                    parser.types()?.into_iter().zip(named..).for_each(|(it, at)| put(&mut read.types, at, it))
                }
                Item::Result => read.result = Some(parser.ty()?),
                Item::StorageClass(position) => read.classes[position] = Some(STORAGE_CLASS.parse_quoted(parser)?),
                Item::Pointee => read.pointee = Some(parser.ty()?),
                Item::ClassOfResult => read.implies_class = true,
                Item::Attr(slot) => {
                    self.state.slots[slot] = Some(match self.instruction.part_in(slot) {
                        Some(Part::IdCase(kind, _) | Part::Case(kind, _)) => kind.parse_stripped(parser)?,
                        Some(_) => parser.attr()?,
                        None => parser.attr_of_type(Type::I32)?,
                    });
                }
                Item::Quoted(slot) => {
                    let kind = self.instruction.kind_in(slot).expect("only cases are quoted");
                    self.state.slots[slot] = Some(kind.parse_quoted_attr(parser)?);
                }
                Item::Dictionary => parser.attr_dict(self.state)?,
                Item::Group(ref inner, _) if self.is_next(parser, inner) => self.items(parser, inner)?,
                Item::Group(..) => {}
            }
        }
        Ok(())
    }

    fn is_next(&self, parser: &Parser, group: &[Item]) -> bool {
        match group {
            [_, Item::Type(position)] => *position < self.read.operands.len(),
            [_, Item::RestTypes] => self.template.named < self.read.operands.len(),
            [Item::Text(_, tokens), ..] => parser.at(tokens.first().unwrap_or(&"%")),
            _ => false,
        }
    }

    fn finish(&mut self, parser: &mut Parser) -> Result<()> {
        let (template, state, read) = (self.template, &mut *self.state, &mut self.read);
        let unfit = |parser: &Parser| parser.error_at(state.loc, "has types from which the others do not follow");
        while read.types.len() < read.operands.len() {
            read.types.push(None);
        }
        let (operands, types) = (&read.operands[..], &mut read.types[..]);
        for (position, (&rule, operand)) in template.operand_rules.iter().zip(operands).enumerate() {
            let pointer = read.classes.get(position).copied().flatten().zip(read.pointee);
            let defined = operand.filter(|_| rule == b'c').and_then(|operand| parser.known_type(operand));
            let known = Known { operands: types, result: read.result, slots: &state.slots, pointer };
            types[position] = match defined {
                _ if rule == b'_' => continue,
                Some(ty) if pointer.is_some() && PointerType::plain_parts(parser, ty) == pointer => Some(ty),
                _ => derive(parser, rule, &known),
            };
        }
        if let Some(rule) = template.result_rule {
            let known = Known { operands: types, result: None, slots: &state.slots, pointer: None };
            read.result = Some(derive(parser, rule, &known).ok_or_else(|| unfit(parser))?);
        }
        if types.contains(&None) {
            return Err(unfit(parser));
        }
        if read.implies_class {
            let class = read.result.and_then(|ty| storage_class(parser, ty)).ok_or_else(|| unfit(parser))?;
            state.slots[0] = Some(STORAGE_CLASS.attr(parser, class));
        }
        if let Some(result) = read.result {
            state.types.push(result);
        }
        if operands.len() != types.len() || operands.iter().any(Option::is_none) {
            // This reports the counts.
            let (operands, types): (Vec<_>, Vec<_>) =
                (operands.iter().flatten().copied().collect(), types.iter().flatten().copied().collect());
            return parser.add_operands(state, &operands, &types);
        }
        for (&operand, &ty) in operands.iter().flatten().zip(types.iter().flatten()) {
            state.operands.push(parser.resolve(operand, ty)?);
        }
        Ok(())
    }
}

pub(super) fn print(printer: &mut Printer, op: Op) {
    let ir = printer.ir();
    let instruction = Instruction::of(op.def(ir)).expect("the op is an instruction");
    if let Some(template) = instruction.template() {
        let (operands, slots, result) = (op.operands(ir), op.slots(ir), op.results(ir).get(0).map(|it| it.ty(ir)));
        let filled = slots.iter().rev().fold(0, |bits, slot| bits << 1 | u32::from(slot.is_some()));
        let mut writing = Writing { ir, op, instruction, template, operands, result, filled, pointers: [None; 2] };
        if writing.fits() {
            return writing.items(printer, &template.items);
        }
    }
    printer.text("(").values(op.operands(ir)).text(")").attr_dict(op, &[]);
    printer.text(" : ").functional_type(op.operand_types(ir), op.result_types(ir));
}

struct Writing<'a> {
    ir: &'a Ir<'a>,
    op: Op,
    instruction: &'static Instruction,
    template: &'static Template,
    operands: &'a [Value],
    result: Option<Type>,
    /// A bit for each slot that holds an attribute.
    filled: u32,
    /// The storage class and pointee of the operands that are written as those, once the op is known to fit.
    pointers: [Option<(u32, Type)>; 2],
}

impl Writing<'_> {
    /// Whether reading what the template writes would give the op back.
    #[inline]
    fn fits(&mut self) -> bool {
        let (ir, template) = (self.ir, self.template);
        if !self.has(template.needs) || !template.has_rest && self.operands.len() > template.named {
            return false;
        }
        // Rules speak only of operands that are named, and no template names more than four.
        let mut types = [None; 4];
        types.iter_mut().zip(self.operands).for_each(|(ty, operand)| *ty = Some(operand.ty(ir)));
        let known = Known { operands: &types, result: self.result, slots: self.op.slots(ir), pointer: None };
        for (position, (&rule, &ty)) in template.operand_rules.iter().zip(&types).enumerate() {
            let follows = match (rule, ty) {
                (b'_', _) | (_, None) => true,
                (b'c', Some(ty)) => {
                    self.pointers[position] = PointerType::plain_parts(ir, ty);
                    self.pointers[position].zip(self.pointers[0]).is_some_and(|(own, first)| own.1 == first.1)
                }
                _ => self.derive(rule, &known) == ty,
            };
            if !follows {
                return false;
            }
        }
        template.result_rule.is_none_or(|rule| self.derive(rule, &known) == self.result)
    }

    #[inline]
    fn derive(&self, rule: u8, known: &Known) -> Option<Type> {
        match self.pointers[0] {
            Some((_, pointee)) if rule == b'p' => Some(pointee),
            _ => derive(self.ir, rule, known),
        }
    }

    #[inline]
    fn has(&self, needs: Needs) -> bool {
        let count = self.operands.len();
        count >= needs.operands && (!needs.rest || count > self.template.named) && needs.slots & !self.filled == 0
    }

    fn items(&self, printer: &mut Printer, items: &[Item]) {
        let (ir, op) = (self.ir, self.op);
        let (operands, attr) = (self.operands, |slot: usize| op.slots(ir)[slot].expect("the op fits"));
        let has_extra = || op.extra_attrs(ir) != Attr::EMPTY_DICTIONARY;
        for item in items {
            match *item {
                Item::Text(text, _) => _ = printer.text(text),
                Item::Operand(position) => _ = printer.value(operands[position]),
                Item::Rest => _ = printer.values(&operands[self.template.named..]),
                Item::Type(position) => _ = printer.ty(operands[position].ty(ir)),
                Item::RestTypes => _ = printer.types_of(&operands[self.template.named..]),
                Item::Result => _ = self.result.map(|ty| printer.ty(ty)),
                Item::StorageClass(position) => {
                    let (class, _) = self.pointers[position].expect("the op fits");
                    STORAGE_CLASS.print(printer.text("\""), class);
                    printer.text("\"");
                }
                Item::Pointee => _ = printer.ty(self.pointers[0].expect("the op fits").1),
                Item::Attr(slot) => match self.instruction.part_in(slot) {
                    Some(Part::IdCase(kind, _) | Part::Case(kind, _)) => kind.print_in(printer, "<", attr(slot), ">"),
                    Some(_) => _ = printer.attr(attr(slot)),
                    None => _ = printer.attr_without_type(attr(slot)),
                },
                Item::Quoted(slot) => {
                    let kind = self.instruction.kind_in(slot).expect("only cases are quoted");
                    kind.print_in(printer, "\"", attr(slot), "\"");
                }
                Item::ClassOfResult => {}
                Item::Dictionary if self.filled & !self.template.slots == 0 && !has_extra() => {}
                Item::Dictionary => {
                    let fields = self.instruction.def.attrs.iter().enumerate();
                    let written = fields.filter(|(slot, _)| self.template.slots >> slot & 1 == 1).map(|it| it.1.name);
                    printer.attr_dict(op, &written.collect::<SmallVec<[&str; 4]>>());
                }
                Item::Group(ref inner, needs) if self.has(needs) => self.items(printer, inner),
                Item::Group(..) => {}
            }
        }
    }
}
