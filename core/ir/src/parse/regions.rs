//! Regions, their blocks and their arguments.

use super::locations::{Located, WrittenLoc};
use super::{Parser, Unresolved};
use crate::def::Trait;
use crate::{Attr, Block, Diagnostic, OpState, Point, Region, Result, Type};

/// An argument of a region that is written before the region, as those of a function and a loop are.
#[derive(Clone, Copy)]
pub struct Argument {
    /// The name, which only the arguments of a function's declaration lack.
    pub name: Option<Unresolved>,
    /// The type.
    pub ty: Type,
    /// The dictionary after the type, which only a [`Signature`](super::Signature) allows.
    pub attrs: Attr,
    pub(super) loc: Option<WrittenLoc>,
}

impl Argument {
    /// The argument called `name`.
    pub fn new(name: Unresolved, ty: Type) -> Self {
        Self { name: Some(name), ty, attrs: Attr::EMPTY_DICTIONARY, loc: None }
    }

    /// An argument for each name, with the matching type. Names without a type are left out.
    pub fn zip(names: &[Unresolved], types: impl IntoIterator<Item = Type>) -> Vec<Self> {
        names.iter().zip(types).map(|(&name, ty)| Self::new(name, ty)).collect()
    }
}

impl Parser<'_, '_> {
    /// Reads `%name : type`, and its location if one follows.
    pub fn argument(&mut self) -> Result<Argument> {
        let name = self.value_name()?;
        self.expect_in(":", "and type for SSA operand")?;
        let ty = self.ty()?;
        Ok(Argument { loc: self.trailing_loc()?, ..Argument::new(name, ty) })
    }

    /// Reads `%name`, and its location if one follows, as an argument of the type `ty`.
    pub fn argument_of_type(&mut self, ty: Type) -> Result<Argument> {
        let name = self.value_name()?;
        Ok(Argument { loc: self.trailing_loc()?, ..Argument::new(name, ty) })
    }

    /// Makes a region without blocks for the op being read, to stand for one that is not written.
    pub fn empty_region(&mut self) -> Region {
        match self.current.def.traits.has(Trait::IsolatedFromAbove) {
            true => self.ir.new_isolated_region(),
            false => self.ir.new_region(self.region),
        }
    }

    /// Reads a region. `{}` has no block.
    pub fn region(&mut self) -> Result<Region> {
        self.region_with(&[])
    }

    /// Reads a region if one is next, and otherwise makes an empty one.
    pub fn region_or_empty(&mut self) -> Result<Region> {
        if self.at("{") { self.region() } else { Ok(self.empty_region()) }
    }

    /// Reads a region whose entry block has `arguments`. Those without names must be declared by its label.
    pub fn region_with(&mut self, arguments: &[Argument]) -> Result<Region> {
        if self.size.regions == self.size.limit {
            return Err(self.too_deep(self.lexer.offset(), "regions"));
        }
        self.expect_in("{", "to begin a region")?;
        let region = self.empty_region();
        if arguments.is_empty() && self.eat("}") {
            return Ok(region);
        }
        let (outer, current) = (std::mem::replace(&mut self.region, region), self.current);
        let isolated = current.def.traits.has(Trait::IsolatedFromAbove);
        let scope = self.names.open(isolated.then_some(current.loc));
        let mut arenas = isolated.then(|| self.arenas.pop().unwrap_or_default());
        if let Some(arenas) = &mut arenas {
            self.ir.exchange_arenas(region, arenas);
        }
        self.size.regions += 1;
        let mut block = self.entry_block(arguments)?;
        loop {
            match self.lexer.peek() {
                b'}' => break,
                b'^' => block = self.block_header()?,
                _ => self.op(block)?,
            }
        }
        self.lexer.bump(1);
        self.size.regions -= 1;
        self.close(scope)?;
        if let Some(mut arenas) = arenas {
            self.ir.exchange_arenas(region, &mut arenas);
            self.arenas.push(arenas);
        }
        (self.region, self.current) = (outer, current);
        Ok(region)
    }

    fn entry_block(&mut self, arguments: &[Argument]) -> Result<Block> {
        if self.at("^") {
            if arguments.iter().any(|argument| argument.name.is_some()) {
                return Err(self.fail(self.lexer.offset(), "invalid block name in region with named arguments"));
            }
            return self.block_header();
        }
        let block = self.ir.new_block(self.region, &[], self.current.loc);
        arguments.iter().try_for_each(|argument| self.add_argument(block, argument))?;
        Ok(block)
    }

    /// Reads `^name(%argument: type):`.
    fn block_header(&mut self) -> Result<Block> {
        let block = self.define_block(self.region)?;
        if self.at("(") {
            self.each_in("(", ")", "", |p| {
                let argument = p.argument()?;
                p.add_argument(block, &argument)
            })?;
        }
        self.expect_in(":", "after block name")?;
        Ok(block)
    }

    fn add_argument(&mut self, block: Block, argument: &Argument) -> Result<()> {
        let Some(name) = argument.name else { return Ok(()) };
        if name.number != 0 {
            return Err(Diagnostic::error(name.loc(self), "result number not allowed in argument list"));
        }
        let loc = name.loc(self);
        let value = self.ir.add_arg(block, argument.ty, loc);
        if let Some(loc) = argument.loc {
            self.relocate(Located::Argument(value), loc);
        }
        self.define(name, value, 1)
    }

    /// Gives `region` a block if it has none, and ends it with the op's implicit terminator if it lacks a terminator.
    pub fn ensure_terminator(&mut self, region: Region) {
        let loc = self.current.loc;
        let block = region.last_block(self).unwrap_or_else(|| self.ir.new_block(region, &[], loc));
        if block.last_op(self).is_some_and(|op| op.has(self, Trait::Terminator)) {
            return;
        }
        let Some(name) = self.current.def.implicit_terminator else { return };
        let def = self.known_op(name).expect("the implicit terminator of an op is a known op");
        let mut state = OpState::new(def, loc);
        state.set_operand_sizes(self, def.operands.iter().map(|_| 0));
        for field in def.regions.iter().filter(|field| !field.variadic) {
            let inner = self.ir.new_region(region);
            if field.blocks.0 > 0 {
                self.ir.new_block(inner, &[], loc);
            }
            state.regions.push(inner);
        }
        self.ir.create_op(&state, Point::End(block));
    }
}
