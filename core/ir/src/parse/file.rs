//! The top level of a file: ops, the definitions of aliases, and resources.

use super::Parser;
use super::lexer::decode_hex;
use crate::{Attr, Block, Diagnostic, ExternalResource, Loc, Name, OpState, Result, builtin};

impl Parser<'_, '_> {
    /// Reads everything, and sets the root of the IR.
    pub(super) fn file(&mut self) -> Result<()> {
        let loc = Loc::file(self, self.file, 0, 0);
        let block = self.ir.new_block(self.region, &[], loc);
        let scope = self.names.open(Some(loc));
        while matches!(self.lexer.peek(), b'#' | b'!') {
            self.item(block)?;
        }
        self.with_scouts(|p| {
            while p.lexer.peek() != 0 {
                p.item(block)?;
            }
            Ok(())
        })?;
        self.close(scope)?;
        self.apply_deferred_locs()?;
        self.choose_root(block, loc)
    }

    fn item(&mut self, block: Block) -> Result<()> {
        match self.lexer.peek() {
            b'#' => self.define_alias(Self::attr),
            b'!' => self.define_alias(Self::ty),
            b'{' if self.eat("{-#") => self.metadata(),
            _ => self.op(block),
        }
    }

    fn choose_root(&mut self, block: Block, loc: Loc) -> Result<()> {
        let only = block.first_op(self).filter(|op| op.next(self).is_none());
        match only {
            Some(op) if !self.options.implicit_module || op.is::<builtin::ModuleOp>(self) => self.ir.set_root(op),
            _ if self.options.implicit_module => {
                let mut state = OpState::new(builtin::ModuleOp::DEF, loc);
                state.regions.push(self.region);
                self.ir.create_root(&state);
            }
            _ => {
                let count = block.ops(self).count();
                let message = format!("source must contain a single top-level operation, found: {count}");
                return Err(Diagnostic::error(loc, message));
            }
        }
        Ok(())
    }

    /// Reads what follows `{-#`.
    fn metadata(&mut self) -> Result<()> {
        if !self.at("#-}") {
            self.each(Self::resource_section)?;
        }
        self.expect_in("#-}", "to end the file metadata dictionary")
    }

    fn resource_section(&mut self) -> Result<()> {
        let offset = self.lexer.offset();
        let of_dialects = match self.optional_keyword() {
            Some("dialect_resources") => true,
            Some("external_resources") => false,
            Some(key) => return Err(self.fail(offset, format!("unknown key '{key}' in file metadata dictionary"))),
            None => return Err(self.unexpected("identifier key in file metadata dictionary")),
        };
        self.expect(":")?;
        self.each_in("{", "}", "", |p| {
            let (offset, group) = (p.lexer.offset(), p.keyword()?);
            if of_dialects && group != builtin::DIALECT.name {
                let message = match p.find_dialect(group) {
                    Some(_) => format!("unexpected 'resource' section for dialect '{group}'"),
                    None => format!("dialect '{group}' is unknown"),
                };
                return Err(p.fail(offset, message));
            }
            p.expect(":")?;
            p.each_in("{", "}", "", |p| {
                let name = p.keyword_or_string()?;
                p.expect(":")?;
                if of_dialects { p.blob(name) } else { p.external_resource(group, name) }
            })
        })
    }

    fn external_resource(&mut self, group: &str, key: Name) -> Result<()> {
        let truth = ["false", "true"].iter().position(|keyword| self.eat(keyword));
        let value = match truth {
            Some(truth) => Attr::bool(truth == 1),
            None => self.string()?.attr(),
        };
        let resource = ExternalResource { group: Name::new(self, group), key, value };
        self.ir.add_external_resource(resource);
        Ok(())
    }

    /// Reads the hexadecimal string of a resource: its alignment in four bytes, then its contents.
    fn blob(&mut self, name: Name) -> Result<()> {
        let offset = self.lexer.offset();
        let text = if self.at("\"") { self.string_bytes()? } else { Default::default() };
        let fail =
            |rule: &str| self.fail(offset, format!("expected hex string blob for key '{}'{rule}", name.as_str(self)));
        let mut data = decode_hex(&text).ok_or_else(|| fail(""))?;
        let alignment = data.first_chunk().map(|&bytes| u32::from_le_bytes(bytes));
        let alignment = alignment.ok_or_else(|| fail(" to encode alignment in first 4 bytes"))?;
        if alignment != 0 && !alignment.is_power_of_two() {
            return Err(fail(&format!(
                " to encode alignment in first 4 bytes, but got non-power-of-2 value: {alignment}"
            )));
        }
        data.drain(..4);
        self.set_resource(name, alignment, data);
        Ok(())
    }
}
