//! The `custom<...>` pieces of the ops' formats.

use std::marker::PhantomData;

use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;

use crate::ops::{DYNAMIC_INDEX, inline_index};
use crate::{FloatPredicate, IntPredicate, NoWrap, Overflow, nested_type};

/// ` overflow<nsw, nuw>`, or nothing.
pub(crate) struct OverflowFlags;

impl Directive for OverflowFlags {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        if p.eat("overflow") {
            let flags = p.between("<", ">", Parser::flags)?;
            args.set::<BareFlags<Overflow>>(p, 0, flags);
        }
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        if let Some(flags) = args.get::<BareFlags<Overflow>>(0).filter(|flags| !flags.is_empty()) {
            p.text(" overflow<").flags(flags).text(">");
        }
    }
}

/// ` inbounds|nuw`, or nothing.
pub(crate) struct NoWrapFlags;

impl Directive for NoWrapFlags {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        if p.peek_keyword().is_some() {
            let flags = p.flags()?;
            args.set::<BareFlags<NoWrap>>(p, 0, flags);
        }
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        if let Some(flags) = args.get::<BareFlags<NoWrap>>(0).filter(|flags| !flags.is_empty()) {
            p.text(" ").flags(flags);
        }
    }
}

/// A case of an enum as a string.
pub(crate) struct Quoted<E>(PhantomData<E>);
pub(crate) type QuotedIntPredicate = Quoted<IntPredicate>;
pub(crate) type QuotedFloatPredicate = Quoted<FloatPredicate>;

impl<E: Enumeration> Directive for Quoted<E> {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let (loc, text) = (p.loc(), p.string()?.as_str(p));
        let case = E::from_keyword(text).ok_or_else(|| p.error_at(loc, format!("\"{text}\" is no predicate")))?;
        args.set::<Bare<E>>(p, 0, case);
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        p.string(args.get::<Bare<E>>(0).map_or("", E::keyword));
    }
}

/// `%i, 1`: the dynamic indices and the array that has the others.
pub(crate) struct GepIndices;

impl Directive for GepIndices {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let mut dynamics = Vec::new();
        let index = |p: &mut Parser| {
            if let Some(operand) = p.optional_operand()? {
                dynamics.push(operand);
                return Ok(DYNAMIC_INDEX);
            }
            let (loc, index) = (p.loc(), p.integer()?);
            inline_index(index).ok_or_else(|| p.error_at(loc, "an index that needs more than 29 bits must be a value"))
        };
        let constants = if p.at("]") { Vec::new() } else { p.list(index)? };
        args.set_operands(0, dynamics);
        args.set::<Array<i32>>(p, 1, &constants);
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        let mut dynamics = args.values(0).iter();
        p.list(args.get::<Array<i32>>(1).unwrap_or_default(), |p, &index| {
            match (index == DYNAMIC_INDEX).then(|| dynamics.next()).flatten() {
                Some(&value) => p.value(value),
                None => p.int(index.into()),
            }
        });
    }
}

/// No text: the type of the member at a path of a container, whose type and operand it is given.
pub(crate) struct MemberType;

impl Directive for MemberType {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let (container, path) =
            (args.types(1)[0], args.attr(2).and_then(|it| it.as_dense_array(p)).unwrap_or_default());
        let member = nested_type(p, container, path);
        let missing =
            || p.error_at(args.operands(3)[0].loc(p), format!("`{}` has no member at {path:?}", container.display(p)));
        args.set_types(0, [member.ok_or_else(missing)?]);
        Ok(())
    }

    fn print(_: &mut Printer, _: &Arguments) {}
}

/// Reads `(%a, %b : i32, f32)`, which may be `()`.
pub(super) fn parse_typed_list(p: &mut Parser) -> Result<(Vec<Unresolved>, Types)> {
    p.between("(", ")", |p| {
        let operands = p.operands()?;
        let types = if operands.is_empty() { Types::new() } else { p.expect(":").and_then(|()| p.types())? };
        if operands.len() != types.len() {
            return Err(p.error(format!("found {} types for {} values", types.len(), operands.len())));
        }
        Ok((operands, types))
    })
}

/// `[1: ^bb1(%a : i32), 2: ^bb2]`, with a line for each case.
pub(crate) struct SwitchCases;

impl Directive for SwitchCases {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let Some(&ty) = args.types(0).first().filter(|ty| ty.is_int(p)) else {
            return Err(p.error("expected the value to be an integer"));
        };
        let (mut targets, mut lists, mut all_types) = (Vec::new(), Vec::new(), Vec::new());
        let values = p.delimited("[", "]", |p| {
            let (loc, value) = (p.loc(), p.attr_of_type(ty)?);
            if value.as_int(p).is_none() || value.ty(p) != Some(ty) {
                return Err(p.error_at(loc, format!("expected an integer of type `{}`", ty.display(p))));
            }
            p.expect(":")?;
            let (target, operands, types) = parse_edge(p)?;
            targets.push(target);
            lists.push(operands);
            all_types.extend(types);
            Ok(value)
        })?;
        if !values.is_empty() {
            args.set_attr(1, Attr::dense(p, Type::vector(p, &[values.len() as i64], ty), values));
        }
        args.set_successors(2, targets);
        args.set_operand_lists(3, lists);
        args.set_types(4, all_types);
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        let (ctx, values) = (p.ctx(), args.attr(1).and_then(|values| values.as_dense(p.ctx())));
        p.text("[");
        for (case, (&target, operands)) in args.successors(2).iter().zip(args.value_lists(3)).enumerate() {
            let value = values.and_then(|all| all.element(ctx, case).as_int(ctx));
            let value = value.map(|value| value.to_decimal(Signedness::Signed)).unwrap_or_default();
            p.text_if(case > 0, ",").newline().text("  ").text(&value).text(": ").successor_with(target, operands);
        }
        p.newline().text("]");
    }
}

/// `[^bb1(%a : i32), ^bb2]`, with a line for each block.
pub(crate) struct IndirectTargets;

impl Directive for IndirectTargets {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let (mut lists, mut all_types) = (Vec::new(), Vec::new());
        let targets = p.delimited("[", "]", |p| {
            let (target, operands, types) = parse_edge(p)?;
            lists.push(operands);
            all_types.extend(types);
            Ok(target)
        })?;
        args.set_successors(0, targets);
        args.set_operand_lists(1, lists);
        args.set_types(2, all_types);
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        p.text("[");
        for (position, (&target, operands)) in args.successors(0).iter().zip(args.value_lists(1)).enumerate() {
            p.text_if(position > 0, ",").newline().successor_with(target, operands);
        }
        if !args.successors(0).is_empty() {
            p.newline();
        }
        p.text("]");
    }
}

/// Reads `^bb1(%a : i32)` or `^bb1`.
pub(super) fn parse_edge(p: &mut Parser) -> Result<(Block, Vec<Unresolved>, Types)> {
    let target = p.successor()?;
    let (operands, types) = if p.at("(") { parse_typed_list(p)? } else { Default::default() };
    Ok((target, operands, types))
}
