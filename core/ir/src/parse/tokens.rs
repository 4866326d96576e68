//! Punctuation, keywords, strings and lists, and the errors about them.

use std::borrow::Cow;
use std::fmt::Display;

use super::Parser;
use super::lexer::LexError;
use crate::{Diagnostic, Loc, Name, Result};

impl<'s> Parser<'s, '_> {
    /// The place of the next token.
    #[inline]
    pub fn loc(&self) -> Loc {
        self.loc_at(self.lexer.offset())
    }

    #[inline]
    pub(super) fn loc_at(&self, offset: usize) -> Loc {
        let (line, column) = self.lexer.line_and_column(offset);
        Loc::file(self, self.file, line, column)
    }

    /// An error at the next token. It names the op whose custom syntax is being read.
    #[cold]
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.error_at(self.loc(), message)
    }

    /// An error at a place that [`loc`](Self::loc) gave. It names the op whose custom syntax is being read.
    #[cold]
    pub fn error_at(&self, loc: Loc, message: impl Display) -> Diagnostic {
        match self.current.custom {
            true => Diagnostic::error(loc, format!("custom op '{}' {message}", self.current.def.name)),
            false => Diagnostic::error(loc, message.to_string()),
        }
    }

    /// The error `expected WHAT, found ...`, at the place where it is missing.
    #[cold]
    pub fn expected(&self, what: impl Display) -> Diagnostic {
        self.expected_at(self.lexer.end_of_previous_token(), what)
    }

    /// The error `expected WHAT, found ...`, at the token that was found.
    #[cold]
    pub(super) fn unexpected(&self, what: impl Display) -> Diagnostic {
        self.expected_at(self.lexer.offset(), what)
    }

    fn expected_at(&self, offset: usize, what: impl Display) -> Diagnostic {
        self.fail(offset, format!("expected {what}, found {}", self.lexer.describe_next()))
    }

    #[cold]
    pub(super) fn fail(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.loc_at(offset), message)
    }

    #[cold]
    pub(super) fn malformed(&self, LexError(offset, message): LexError) -> Diagnostic {
        self.fail(offset, message)
    }

    /// Whether `token` is next: punctuation, a keyword, or a sigil such as `%`, `@` or `"`.
    #[inline(always)]
    pub fn at(&self, token: &str) -> bool {
        self.lexer.at(token)
    }

    /// Reads the punctuation or keyword `token` if it is next, and says whether it was.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        self.lexer.eat(token)
    }

    /// Reads the punctuation or keyword `token`.
    #[inline(always)]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        self.expect_in(token, "")
    }

    /// Reads `token`. `context` follows its name in the error.
    #[inline(always)]
    pub(super) fn expect_in(&mut self, token: &str, context: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.missing(token, context)) }
    }

    #[cold]
    fn missing(&self, token: &str, context: &str) -> Diagnostic {
        if context.is_empty() && token.starts_with(char::is_alphabetic) {
            return self.error(format_args!("expected '{token}', found {}", self.lexer.describe_next()));
        }
        self.expected(format!("'{token}' {context}").trim_end())
    }

    /// The next token, if it is a bare word. It is not read.
    pub fn peek_keyword(&self) -> Option<&'s str> {
        Some(self.lexer.peek_word()).filter(|word| !word.is_empty())
    }

    /// Reads a bare word, if one is next.
    pub fn optional_keyword(&mut self) -> Option<&'s str> {
        self.peek_keyword().inspect(|word| self.lexer.bump(word.len()))
    }

    /// Reads a bare word.
    pub fn keyword(&mut self) -> Result<&'s str> {
        self.optional_keyword().ok_or_else(|| self.unexpected("valid keyword"))
    }

    /// Reads a quoted string, if one is next.
    pub fn optional_string(&mut self) -> Result<Option<Name>> {
        self.at("\"").then(|| self.string()).transpose()
    }

    /// Reads a quoted string.
    pub fn string(&mut self) -> Result<Name> {
        let bytes = self.string_bytes()?;
        Ok(Name::from_bytes(self, &bytes))
    }

    /// Reads a quoted string, without making a [`Name`] of it.
    pub fn string_bytes(&mut self) -> Result<Cow<'s, [u8]>> {
        if !self.at("\"") {
            return Err(self.unexpected("string"));
        }
        self.string_from(self.lexer.offset())
    }

    fn string_from(&mut self, quote: usize) -> Result<Cow<'s, [u8]>> {
        let (bytes, end) = self.lexer.string_at(quote).map_err(|error| self.malformed(error))?;
        self.lexer.advance_to(end);
        Ok(bytes)
    }

    /// Reads a bare word or a quoted string.
    pub fn keyword_or_string(&mut self) -> Result<Name> {
        match self.optional_keyword() {
            Some(word) => Ok(Name::new(self, word)),
            None => self.optional_string()?.ok_or_else(|| self.unexpected("valid keyword or string")),
        }
    }

    /// Reads `@name` or `@"name"`, if it is next.
    pub fn optional_symbol_name(&mut self) -> Result<Option<Name>> {
        self.at("@").then(|| self.symbol_name()).transpose()
    }

    /// Reads `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Result<Name> {
        if !self.at("@") {
            return Err(self.error("expected valid '@'-identifier for symbol name"));
        }
        let start = self.lexer.offset() + 1;
        if self.lexer.ahead(1) == b'"' {
            let bytes = self.string_from(start)?;
            return Ok(Name::from_bytes(self, &bytes));
        }
        let end = self.lexer.end_of_word(start);
        if end == start {
            return Err(self.fail(start, "@ identifier expected to start with letter or '_'"));
        }
        self.lexer.advance_to(end);
        Ok(Name::new(self, self.lexer.slice(start, end)))
    }

    /// Reads one or more items, with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.each(|p| item(p).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Reads `open`, any number of items with commas between them, and `close`.
    pub fn delimited<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.each_in(open, close, "", |p| item(p).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Reads `open`, what `inner` reads, and `close`.
    pub fn between<T>(&mut self, open: &str, close: &str, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(open)?;
        let value = inner(self)?;
        self.expect(close)?;
        Ok(value)
    }

    /// Like [`list`](Self::list), but collects nothing.
    #[inline(always)]
    pub(super) fn each(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            item(self)?;
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    /// Like [`delimited`](Self::delimited), but collects nothing.
    #[inline(always)]
    pub(super) fn each_in(
        &mut self,
        open: &str,
        close: &str,
        context: &str,
        item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect_in(open, context)?;
        if !self.at(close) {
            self.each(item)?;
        }
        self.expect_in(close, context)
    }
}
