//! Reading and writing the ops of instructions.
//!
//! The regular syntax is `spirv.Name(%a, %b) {attributes} : (types) -> type`. An op that has a template, and fits it,
//! is written as the template says. No template starts with a parenthesis.

use smallvec::SmallVec;
use terrace_ir::prelude::*;

use super::template::{Item, Known, Template, derive};
use super::{Instruction, Part};
use crate::enums::{Kind, STORAGE_CLASS};
use crate::{PointerType, pointee_type, storage_class};

impl Instruction {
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

fn put<T: Copy>(list: &mut SmallVec<[Option<T>; 4]>, position: usize, item: T) {
    list.resize(list.len().max(position + 1), None);
    list[position] = Some(item);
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
                Item::StorageClass(position) => {
                    let attr = STORAGE_CLASS.parse_quoted(parser)?;
                    read.classes[position] = STORAGE_CLASS.value_in(parser, attr);
                }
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
                    self.state.slots[slot] = Some(kind.parse_quoted(parser)?);
                }
                Item::Dictionary => parser.attr_dict(self.state)?,
                Item::Group(ref inner) if self.is_next(parser, inner) => self.items(parser, inner)?,
                Item::Group(_) => {}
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

    fn finish(self, parser: &mut Parser) -> Result<()> {
        let Self { template, state, mut read, .. } = self;
        let unfit = |parser: &Parser| parser.error_at(state.loc, "has types from which the others do not follow");
        read.types.resize(read.types.len().max(read.operands.len()), None);
        for (position, &rule) in template.operand_rules.iter().enumerate().take(read.operands.len()) {
            let pointer = read.classes.get(position).copied().flatten().zip(read.pointee);
            let known = Known { operands: &read.types, result: read.result, slots: &state.slots, pointer };
            if rule != b'_' {
                read.types[position] = derive(parser, rule, &known);
            }
        }
        if let Some(rule) = template.result_rule {
            let known = Known { operands: &read.types, result: None, slots: &state.slots, pointer: None };
            read.result = Some(derive(parser, rule, &known).ok_or_else(|| unfit(parser))?);
        }
        let types: Types = read.types.iter().copied().collect::<Option<_>>().ok_or_else(|| unfit(parser))?;
        if read.implies_class {
            let class = read.result.and_then(|ty| storage_class(parser, ty)).ok_or_else(|| unfit(parser))?;
            state.slots[0] = Some(STORAGE_CLASS.attr(parser, class));
        }
        state.types.extend(read.result);
        let operands: SmallVec<[Unresolved; 4]> = read.operands.into_iter().flatten().collect();
        parser.add_operands(state, &operands, &types)
    }
}

pub(super) fn print(printer: &mut Printer, op: Op) {
    let ir = printer.ir();
    let instruction = Instruction::of(op.def(ir)).expect("the op is an instruction");
    match instruction.template().map(|template| Writing { ir, op, instruction, template }).filter(Writing::fits) {
        Some(writing) => writing.items(printer, &writing.template.items),
        None => {
            printer.text("(").values(op.operands(ir)).text(")").attr_dict(op, &[]);
            printer.text(" : ").functional_type(op.operand_types(ir), op.result_types(ir));
        }
    }
}

struct Writing<'a> {
    ir: &'a Ir<'a>,
    op: Op,
    instruction: &'static Instruction,
    template: &'static Template,
}

impl Writing<'_> {
    /// Whether reading what the template writes would give the op back.
    fn fits(&self) -> bool {
        let (ir, op, template) = (self.ir, self.op, self.template);
        let types: SmallVec<[Option<Type>; 4]> = op.operand_types(ir).map(Some).collect();
        let result = op.result_types(ir).next();
        let pointee = types.first().and_then(|ty| pointee_type(ir, (*ty)?));
        let follows = |rule: u8, ty: Option<Type>| {
            let class = ty.filter(|_| rule == b'c').and_then(|ty| PointerType::cast(ir, ty));
            let pointer = class.map(|it| it.storage_class(ir)).zip(pointee);
            rule == b'_' || derive(ir, rule, &Known { operands: &types, result, slots: op.slots(ir), pointer }) == ty
        };
        (template.has_rest || types.len() <= template.named)
            && self.has_all(&template.items)
            && template.operand_rules.iter().zip(&types).all(|(&rule, &ty)| follows(rule, ty))
            && template.result_rule.is_none_or(|rule| follows(rule, result))
    }

    /// Whether the op has what `item` writes; `None` if that is always so.
    fn has(&self, item: &Item) -> Option<bool> {
        let count = self.op.operands(self.ir).len();
        match *item {
            Item::Operand(position) | Item::Type(position) => Some(position < count),
            Item::Rest | Item::RestTypes => Some(self.template.named < count),
            Item::Attr(slot) | Item::Quoted(slot) => Some(self.op.slots(self.ir)[slot].is_some()),
            _ => None,
        }
    }

    fn has_all(&self, items: &[Item]) -> bool {
        items.iter().all(|item| self.has(item) != Some(false))
    }

    fn items(&self, printer: &mut Printer, items: &[Item]) {
        let (ir, op) = (self.ir, self.op);
        let (operands, attr) = (op.operands(ir), |slot: usize| op.slots(ir)[slot].expect("the op fits"));
        for item in items {
            match *item {
                Item::Text(text, _) => _ = printer.text(text),
                Item::Operand(position) => _ = printer.value(operands[position]),
                Item::Rest => _ = printer.values(&operands[self.template.named..]),
                Item::Type(position) => _ = printer.ty(operands[position].ty(ir)),
                Item::RestTypes => _ = printer.types_of(&operands[self.template.named..]),
                Item::Result => _ = printer.types(op.result_types(ir)),
                Item::StorageClass(position) => {
                    let class = storage_class(ir, operands[position].ty(ir)).expect("the op fits");
                    STORAGE_CLASS.print(printer.text("\""), class);
                    printer.text("\"");
                }
                Item::Pointee => _ = printer.types(pointee_type(ir, operands[0].ty(ir))),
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
                Item::Dictionary => {
                    let name = |&slot: &usize| self.instruction.def.attrs[slot].name;
                    let written: SmallVec<[&str; 4]> = self.template.slots.iter().map(name).collect();
                    printer.attr_dict(op, &written);
                }
                Item::Group(ref inner) if self.has_all(inner) => self.items(printer, inner),
                Item::Group(_) => {}
            }
        }
    }
}
