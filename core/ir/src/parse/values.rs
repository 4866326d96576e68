//! Operands, whose names are read before their types are known.

use super::Parser;
use super::names::{NameId, Place};
use crate::{Block, Diagnostic, Loc, OpState, Result, Type, Value};

/// The name of a value, such as `%x` or `%pair#1`. [`Parser::resolve`] finds the value once its type is known.
#[derive(Clone, Copy)]
pub struct Unresolved {
    pub(super) name: NameId,
    pub(super) number: u32,
    pub(super) place: Place,
}

impl Unresolved {
    /// Where the name is written.
    pub fn loc(self, parser: &Parser) -> Loc {
        parser.loc_of(self.place)
    }
}

impl Parser<'_, '_> {
    /// Reads `%name` without a result number.
    #[inline(always)]
    pub(super) fn value_name(&mut self) -> Result<Unresolved> {
        if !self.at("%") {
            return Err(self.expected("SSA operand"));
        }
        Ok(Unresolved { place: self.place(), name: self.name()?, number: 0 })
    }

    /// Reads the name of a value.
    #[inline]
    pub fn operand(&mut self) -> Result<Unresolved> {
        let mut operand = self.value_name()?;
        if self.at("#") {
            operand.number = self.result_number()?;
        }
        Ok(operand)
    }

    /// Reads `#1`. Any other name after the `#` is an attribute, and is left alone.
    fn result_number(&mut self) -> Result<u32> {
        let offset = self.lexer.offset();
        let (number, end) = self.lexer.decimal_at(offset + 1);
        if end > offset + 1 {
            self.lexer.advance_to(end);
        }
        number.and_then(|it| it.try_into().ok()).ok_or_else(|| self.fail(offset, "invalid SSA value result number"))
    }

    /// Reads the name of a value, if one is next.
    pub fn optional_operand(&mut self) -> Result<Option<Unresolved>> {
        self.at("%").then(|| self.operand()).transpose()
    }

    /// Reads any number of operands, with commas between them.
    pub fn operands(&mut self) -> Result<Vec<Unresolved>> {
        if self.at("%") { self.list(Self::operand) } else { Ok(Vec::new()) }
    }

    /// Reads any number of operands between `open` and `close`.
    pub fn operands_in(&mut self, open: &str, close: &str) -> Result<Vec<Unresolved>> {
        self.delimited(open, close, Self::operand)
    }

    /// Reads `%a, %b : i32, f32`, or nothing if no operand is next.
    pub fn typed_operands(&mut self) -> Result<Vec<Value>> {
        let (operands, mut values) = (self.operands()?, Vec::new());
        if !operands.is_empty() {
            self.expect_in(":", "in operand list")?;
            let types = self.types()?;
            self.resolve_each(&operands, &types, |value| values.push(value))?;
        }
        Ok(values)
    }

    /// Reads `^name`, and the operands that it is passed: `^name(%a, %b : i32, f32)`.
    pub fn successor_with_operands(&mut self) -> Result<(Block, Vec<Value>)> {
        let block = self.successor()?;
        Ok((block, if self.at("(") { self.between("(", ")", Self::typed_operands)? } else { Vec::new() }))
    }

    /// Reads `(%a = %x, %b = %y)`, and gives the names on the left and those on the right.
    pub fn assignments(&mut self) -> Result<(Vec<Unresolved>, Vec<Unresolved>)> {
        let pairs = self.delimited("(", ")", |p| {
            let name = p.value_name()?;
            p.expect("=")?;
            Ok((name, p.operand()?))
        })?;
        Ok(pairs.into_iter().unzip())
    }

    /// Appends `operands` to those of `state`. There must be a type for each.
    #[inline]
    pub fn add_operands(&mut self, state: &mut OpState, operands: &[Unresolved], types: &[Type]) -> Result<()> {
        self.resolve_each(operands, types, |value| state.operands.push(value))
    }

    /// Appends `operands`, which all have the type `ty`, to those of `state`.
    #[inline]
    pub fn add_operands_of(&mut self, state: &mut OpState, operands: &[Unresolved], ty: Type) -> Result<()> {
        for &operand in operands {
            state.operands.push(self.resolve(operand, ty)?);
        }
        Ok(())
    }

    #[inline(always)]
    fn resolve_each(&mut self, operands: &[Unresolved], types: &[Type], mut add: impl FnMut(Value)) -> Result<()> {
        if operands.len() != types.len() {
            return Err(self.count_mismatch(operands, types.len()));
        }
        for (&operand, &ty) in operands.iter().zip(types) {
            add(self.resolve(operand, ty)?);
        }
        Ok(())
    }

    #[cold]
    pub(super) fn count_mismatch(&self, operands: &[Unresolved], types: usize) -> Diagnostic {
        let (loc, count) = (operands.first().map_or(self.current.loc, |first| first.loc(self)), operands.len());
        self.error_at(
            loc,
            format_args!("number of operands and types do not match: got {count} operands and {types} types"),
        )
    }
}
