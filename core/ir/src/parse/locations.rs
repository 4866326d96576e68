//! Locations. The one that trails an op or an argument may be an alias that is defined later in the file.

use super::Parser;
use crate::{Attr, Loc, LocKind, Op, Result, Value};

/// A trailing location.
#[derive(Clone, Copy)]
pub(super) enum WrittenLoc {
    Known(Loc),
    /// An alias, which may not be defined yet, by the offset of its `#`.
    Deferred(usize),
}

/// What has a location.
#[derive(Clone, Copy)]
pub(super) enum Located {
    Op(Op),
    Argument(Value),
}

impl Parser<'_, '_> {
    /// Reads `loc(...)`.
    pub fn location(&mut self) -> Result<Loc> {
        self.expect("loc")?;
        self.expect_in("(", "in location")?;
        let loc = self.location_body()?;
        self.expect_in(")", "in location")?;
        Ok(loc)
    }

    #[inline]
    pub(super) fn trailing_loc(&mut self) -> Result<Option<WrittenLoc>> {
        if self.eat("loc") { self.written_loc().map(Some) } else { Ok(None) }
    }

    fn written_loc(&mut self) -> Result<WrittenLoc> {
        self.expect_in("(", "in location")?;
        let offset = self.lexer.offset();
        let loc = match self.at("#").then(|| self.alias_name(offset)).flatten() {
            Some(name) => {
                self.lexer.bump(1 + name.len());
                WrittenLoc::Deferred(offset)
            }
            None => WrittenLoc::Known(self.location_body()?),
        };
        self.expect_in(")", "in location")?;
        Ok(loc)
    }

    pub(super) fn relocate(&mut self, target: Located, loc: WrittenLoc) {
        match (target, loc) {
            (Located::Op(op), WrittenLoc::Known(loc)) => self.ir.set_loc(op, loc),
            (Located::Argument(value), WrittenLoc::Known(loc)) => self.ir.set_arg_loc(value, loc),
            (_, WrittenLoc::Deferred(offset)) => self.deferred_locs.push((target, offset)),
        }
    }

    pub(super) fn apply_deferred_locs(&mut self) -> Result<()> {
        for (target, offset) in std::mem::take(&mut self.deferred_locs) {
            let attr = self.alias_name(offset).and_then(|name| self.attrs.alias(name));
            let attr = attr.ok_or_else(|| self.fail(offset, "operation location alias was never defined"))?;
            self.relocate(target, WrittenLoc::Known(self.as_location(attr, offset)?));
        }
        Ok(())
    }

    fn as_location(&self, attr: Attr, offset: usize) -> Result<Loc> {
        let refusal = || self.fail(offset, format!("expected location, but found '{}'", attr.display(self)));
        attr.as_loc(self).ok_or_else(refusal)
    }

    /// Reads a location without `loc(` and `)`.
    fn location_body(&mut self) -> Result<Loc> {
        match self.lexer.peek() {
            b'#' => {
                let (offset, attr) = (self.lexer.offset(), self.attr()?);
                self.as_location(attr, offset)
            }
            b'"' => self.file_or_name_loc(),
            _ if self.eat("unknown") => Ok(Loc::UNKNOWN),
            _ if self.eat("callsite") => self.nested(Self::call_site_loc),
            _ if self.eat("fused") => self.nested(Self::fused_loc),
            _ => Err(self.expected("location instance")),
        }
    }

    fn file_or_name_loc(&mut self) -> Result<Loc> {
        const LINE: &str = "integer line number in FileLineColRange";
        const COLUMN: &str = "integer column number in FileLineColRange";
        let name = self.string()?;
        if !self.eat(":") {
            let child = match self.at("(") {
                true => self.nested(|p| p.between("(", ")", Self::location_body))?,
                false => Loc::UNKNOWN,
            };
            return Ok(Loc::new(self, LocKind::Named { name, child }));
        }
        let (file, line) = (name, self.small_unsigned(LINE)?);
        if !self.eat(":") {
            return Ok(Loc::file(self, file, line, 0));
        }
        let column = self.small_unsigned(COLUMN)?;
        if self.eat("to") {
            let end_line = if self.at(":") { line } else { self.small_unsigned(LINE)? };
            self.expect_in(":", "in FileLineColRange")?;
            let end_column = self.small_unsigned(COLUMN)?;
            if (end_line, end_column) != (line, column) {
                return Ok(Loc::new(self, LocKind::Range { file, line, column, end_line, end_column }));
            }
        }
        Ok(Loc::file(self, file, line, column))
    }

    fn call_site_loc(&mut self) -> Result<Loc> {
        self.expect_in("(", "in callsite location")?;
        let callee = self.location_body()?;
        self.expect_in("at", "in callsite location")?;
        let caller = self.location_body()?;
        self.expect_in(")", "in callsite location")?;
        Ok(Loc::new(self, LocKind::CallSite { callee, caller }))
    }

    fn fused_loc(&mut self) -> Result<Loc> {
        let metadata = self.at("<").then(|| self.between("<", ">", Self::attr)).transpose()?;
        let mut locs = Vec::new();
        self.each_in("[", "]", "in fused location", |p| p.location_body().map(|loc| locs.push(loc)))?;
        Ok(Loc::fused(self, &locs, metadata))
    }
}
